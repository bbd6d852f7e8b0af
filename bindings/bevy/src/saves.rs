//! Saves that give agents back to their entities.

use crate::Navigation;
use crate::agents::Walkers;
use bevy_ecs::prelude::*;
use worldnav::nav_stream::Error::Invalid;
use worldnav::{AgentId, Error, Handle};

/// What a save knows an agent's entity by, since entities differ from run to run. The game gives each
/// its own number.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NavSaveId(pub u64);

/// What stood for entities: the agents with their ids, and all else.
type Owned = (Vec<(Option<u64>, AgentId)>, Vec<Handle>);

impl Navigation {
    /// The place and order of every agent with a [`NavSaveId`], and all that was added by a call
    /// and not by a component.
    ///
    /// # Errors
    /// If a chunk can't be read.
    pub fn save_state(&mut self) -> Result<Vec<u8>, Error> {
        let agents =
            self.walkers.each.values().filter_map(|it| Some((it.save_id.map(|id| id.0), it.id?)));
        let owned: Owned = (agents.collect(), self.ledgers.saved_handles());
        self.save_to_bytes(&serde_json::to_vec(&owned).map_err(|cause| Invalid(cause.to_string()))?)
    }

    /// Brings back what [`save_state`](Self::save_state) gave. The entities that have the saved ids
    /// at the plugin's next run are put where their agents were, and walk on unless they have an
    /// order of their own. All other components are added anew, as they are.
    ///
    /// # Errors
    /// If the save is damaged or another world's, or a chunk can't be read.
    pub fn load_state(&mut self, save: &[u8]) -> Result<(), Error> {
        let loaded = self.load_from_bytes(save)?;
        self.ledgers.forget_saved();
        self.walkers = Walkers::default();
        let (agents, mut unowned): Owned = serde_json::from_slice(&loaded.extra)
            .map_err(|cause| Invalid(format!("the save is not from `save_state`: {cause}")))?;
        for (save_id, agent) in agents {
            let twin = match save_id.filter(|_| self.pose(agent).is_ok()) {
                Some(id) => self.walkers.restored.insert(NavSaveId(id), agent),
                None => Some(agent),
            };
            unowned.extend(twin.map(Handle::Agent));
        }
        // One is stale only if this bake has no place for it.
        unowned.into_iter().for_each(|handle| _ = self.remove(handle));
        Ok(())
    }
}
