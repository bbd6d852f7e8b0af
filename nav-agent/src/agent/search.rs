//! A search of the portal graph that agents take turns at.

use super::roster::Agent;
use super::slots::Slot;
use crate::grids::Grids;
use nav_core::{Budget, Pause};
use nav_hpa::{Planner, Route, Status};
use nav_stream::Snapshot;

/// It reads the snapshot that it began with to the end, so no commit makes it start over.
#[derive(Debug, Default)]
pub(crate) struct PinnedSearch {
    planner: Planner,
    paused: Option<(Slot, Snapshot)>,
}

impl PinnedSearch {
    pub(crate) fn is_paused_for(&self, slot: Slot) -> bool {
        self.paused.as_ref().is_some_and(|(owner, _)| *owner == slot)
    }

    /// Goes on with the agent's search, or else has `start` begin it.
    pub(crate) fn step(
        &mut self,
        agent: Agent,
        grids: &mut Grids,
        route: &mut Route,
        budget: &mut Budget,
        start: impl FnOnce(&mut Planner),
    ) -> Result<Status, Pause> {
        if !self.is_paused_for(agent.slot) {
            self.paused = None;
            start(&mut self.planner);
        }
        let (_, snapshot) =
            self.paused.get_or_insert_with(|| (agent.slot, grids.snapshot().clone()));
        let status =
            grids.read_at(snapshot, agent.grid, |grid| self.planner.step(grid, budget, route))?;
        self.paused = None;
        Ok(status)
    }

    pub(crate) fn abandon(&mut self, slot: Slot) {
        self.paused.take_if(|(owner, _)| *owner == slot);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.planner.heap_bytes()
    }
}
