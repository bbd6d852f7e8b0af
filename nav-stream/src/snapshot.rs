//! A world at one moment.

use crate::base::Base;
use crate::filter::Fork;
use crate::overlay::Overlay;
use crate::recipe::Shortcuts;
use crate::{PageKey, Profile, ProfileId, Reader, WorldSpec};
use nav_core::Point;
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
    /// The filtered profiles, whose ids follow the baked ones.
    forks: Arc<[Arc<Fork>]>,
    revision: u64,
}

impl Snapshot {
    /// The world as it was baked.
    pub(crate) fn baked(base: Arc<Base>) -> Self {
        let shortcuts = base.recipe.shortcuts(&base.recipe.baked);
        let (overlay, forks) = Default::default();
        Self(Arc::new(State { base, overlay, shortcuts, forks, revision: 0 }))
    }

    /// The snapshot that follows this one.
    pub(crate) fn next(&self, overlay: Overlay, shortcuts: Shortcuts) -> Self {
        let (base, revision) = (self.0.base.clone(), self.0.revision + 1);
        Self(Arc::new(State { base, overlay, shortcuts, forks: self.0.forks.clone(), revision }))
    }

    /// The same world with another overlay, and perhaps one more fork.
    pub(crate) fn amended(&self, overlay: Overlay, fork: Option<Fork>) -> Self {
        let State { base, shortcuts, forks, revision, .. } = &*self.0;
        let forks = forks.iter().cloned().chain(fork.map(Arc::new)).collect();
        Self(Arc::new(State {
            base: base.clone(),
            overlay,
            shortcuts: shortcuts.clone(),
            forks,
            revision: *revision,
        }))
    }

    /// The baked profile that `id` is, or is a [filtered](crate::World::filtered) form of. None if
    /// there is no such id.
    pub fn profile(&self, id: ProfileId) -> Option<&Profile> {
        self.spec().profiles.get(self.baked_id(id).index())
    }

    /// The ids of all profiles, the baked ones and then the filtered ones.
    pub fn profile_ids(&self) -> impl Iterator<Item = ProfileId> + use<> {
        (0..self.spec().profiles.len() + self.0.forks.len()).map(|index| ProfileId(index as u8))
    }

    #[inline]
    pub(crate) fn fork(&self, id: ProfileId) -> Option<&Arc<Fork>> {
        self.0.forks.get(id.index().checked_sub(self.spec().profiles.len())?)
    }

    #[inline]
    pub(crate) fn baked_id(&self, id: ProfileId) -> ProfileId {
        self.fork(id).map_or(id, |fork| fork.profile)
    }

    /// No cell is cheaper for a profile.
    #[inline]
    pub(crate) fn min_cost(&self, id: ProfileId) -> nav_core::CellCost {
        self.fork(id).map_or_else(|| self.base().recipe.min_costs[id.index()], |fork| fork.min_cost)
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

    /// Whether any surface may have been measured against a heightmap or a mesh.
    pub(crate) fn is_measured(&self) -> bool {
        self.base().recipe.is_measured || self.overlay().has_geometry
    }

    /// Whether the world has a generator, and this chunk's land isn't there yet.
    #[inline]
    pub fn lacks_land(&self, key: PageKey) -> bool {
        self.base().generator_of(key).is_some() && !self.overlay().land.contains(&key)
    }

    /// Whether land is [lacking](Self::lacks_land) anywhere along a straight line.
    pub(crate) fn lacks_land_between(&self, from: Point, to: Point) -> bool {
        let paging = &self.base().paging;
        let is_inside = |at: Point| paging.bounds.contains(at.cell());
        self.base().generator.get().is_some() && is_inside(from) && is_inside(to) && {
            let pieces = (4.0 * from.distance(to) / f64::from(paging.chunk_size())).ceil().max(1.0);
            let cells =
                (0..=pieces as u32).rev().map(|it| from.towards(to, f64::from(it) / pieces).cell());
            cells.flat_map(|cell| paging.pages_in(0, cell.into())).any(|key| self.lacks_land(key))
        }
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
