//! A world at one moment.

use crate::base::Base;
use crate::overlay::Overlay;
use crate::recipe::Shortcuts;
use crate::{PageKey, ProfileId, Reader, WorldSpec};
use std::sync::Arc;

/// The baked world with all that was committed up to some moment. It never changes, so a search
/// that reads one is safe from commits. Cloning it is one atomic increment.
#[derive(Clone, Debug)]
pub struct Snapshot(Arc<State>);

#[derive(Debug)]
struct State {
    base: Arc<Base>,
    overlay: Overlay,
    shortcuts: Shortcuts,
    revision: u64,
}

impl Snapshot {
    /// The world as it was baked.
    pub(crate) fn baked(base: Arc<Base>) -> Self {
        let shortcuts = base.recipe.shortcuts(&base.recipe.baked);
        Self(Arc::new(State { base, overlay: Overlay::default(), shortcuts, revision: 0 }))
    }

    /// The snapshot that follows this one.
    pub(crate) fn next(&self, overlay: Overlay, shortcuts: Shortcuts) -> Self {
        let (base, revision) = (self.0.base.clone(), self.0.revision + 1);
        Self(Arc::new(State { base, overlay, shortcuts, revision }))
    }

    /// Counts the commits that have changed the world since it was opened.
    pub fn revision(&self) -> u64 {
        self.0.revision
    }

    /// What the world was baked with.
    pub fn spec(&self) -> &WorldSpec {
        self.base().spec()
    }

    /// Whether commits have left a page different from its file.
    pub fn is_changed(&self, key: PageKey) -> bool {
        self.overlay().page(key).is_some()
    }

    /// Reads the cells and the graph as `profile` sees them.
    ///
    /// # Panics
    /// If the world has no such profile.
    pub fn reader(&self, profile: ProfileId) -> Reader {
        Reader::new(self.clone(), profile)
    }

    #[inline]
    pub(crate) fn base(&self) -> &Arc<Base> {
        &self.0.base
    }

    pub(crate) fn overlay(&self) -> &Overlay {
        &self.0.overlay
    }

    #[inline]
    pub(crate) fn shortcuts(&self) -> &Shortcuts {
        &self.0.shortcuts
    }

    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
