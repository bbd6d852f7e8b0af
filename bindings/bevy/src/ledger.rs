//! What the world was last told of each entity, so that only changes reach it.

use crate::{NavAnchor, NavArea, NavFailure, NavLink, NavObstacle, is_same};
use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;
use bevy_math::Affine3A;
use worldnav::{Error, Fixture, Handle, Navigation};

/// What rides along on a moving level differs by the rounding of Bevy's floats.
const ROUNDING: f32 = 1e-4;

#[derive(Default)]
pub(crate) struct Ledgers {
    pub(crate) anchors: Ledger<NavAnchor>,
    pub(crate) obstacles: Ledger<NavObstacle>,
    pub(crate) areas: Ledger<NavArea>,
    pub(crate) links: Ledger<NavLink>,
    /// By the version of their mesh, and their terrain.
    pub(crate) sources: Ledger<(u64, String)>,
}

impl Ledgers {
    /// Of all that a save holds, which is all but the anchors.
    pub(crate) fn saved_handles(&self) -> Vec<Handle> {
        let volumes = self.obstacles.handles().chain(self.areas.handles());
        volumes.chain(self.links.handles()).chain(self.sources.handles()).collect()
    }

    /// Forgets the same.
    pub(crate) fn forget_saved(&mut self) {
        *self = Self { anchors: std::mem::take(&mut self.anchors), ..Self::default() };
    }
}

/// `S` is all about an entity but its place.
pub(crate) struct Ledger<S>(EntityIndexMap<Entry<S>>);

struct Entry<S> {
    handle: Option<Handle>,
    told: (Affine3A, S),
    /// The revision of the world that has refused it.
    refused_at: Option<u64>,
}

impl<S> Default for Ledger<S> {
    fn default() -> Self {
        Self(EntityIndexMap::default())
    }
}

impl<S: PartialEq + Clone> Ledger<S> {
    fn handles(&self) -> impl Iterator<Item = Handle> {
        self.0.values().filter_map(|entry| entry.handle)
    }

    /// Removes what stands for the entities that are gone, or have lost their component.
    pub(crate) fn retain(&mut self, nav: &mut Navigation, stays: impl Fn(Entity) -> bool) {
        self.0.retain(|&entity, entry| {
            let stays = stays(entity);
            // It fails only if the game has removed it by its handle.
            _ = entry.handle.filter(|_| !stays).map(|handle| nav.remove(handle));
            stays
        });
    }

    /// Puts the `fixture` into the world if there is news. What was refused is tried again when the
    /// world has changed, and fails silently then.
    pub(crate) fn sync(
        &mut self,
        nav: &mut Navigation,
        entity: Entity,
        (place, state): (Affine3A, &S),
        fixture: impl FnOnce() -> Result<Fixture, Error>,
    ) -> Option<NavFailure> {
        let entry = self.0.get(&entity);
        let unchanged = entry.filter(|Entry { told, .. }| {
            (told.0.abs_diff_eq(place, ROUNDING) || is_same(&told.0, &place))
                && is_same(&told.1, state)
        });
        if unchanged.is_some_and(|it| it.refused_at.is_none_or(|at| at == nav.revision())) {
            return None;
        }
        let (old, is_news) = (entry.and_then(|it| it.handle), unchanged.is_none());
        let outcome = fixture().and_then(|fixture| nav.try_put(old, fixture)).transpose()?;
        let (handle, told) = (outcome.as_ref().ok().copied().or(old), (place, state.clone()));
        let refused_at = outcome.is_err().then(|| nav.revision());
        self.0.insert(entity, Entry { handle, told, refused_at });
        outcome.err().filter(|_| is_news).map(|error| NavFailure { entity, error })
    }
}
