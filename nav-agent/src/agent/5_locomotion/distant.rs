//! Agents far from every anchor. They follow the outline of their route and read no cells.

use crate::agent::floor;
use crate::agent::follow::Drift;
use crate::agent::roster::{Agent, Mover, Pose, velocity_between};
use crate::agent::search::PinnedSearch;
use crate::agent::slots::{Cursor, Slot, SlotQueue, SlotSet};
use crate::agent::tuning::{DISTANT_PATIENCE, DISTANT_QUOTA, DISTANT_SECONDS, DISTANT_UPDATES};
use crate::grids::Grids;
use nav_core::{Budget, Cell, Grid, Pause};
use nav_hpa::Route;

#[derive(Debug, Default)]
pub(crate) struct Distant {
    pub agents: SlotSet,
    turn: Cursor,
    /// Those that need a passable cell near their position: to plan from, or to be simulated on.
    pub landing: SlotQueue,
    search: PinnedSearch,
    answer: Route,
}

impl Distant {
    pub(crate) fn len(&self) -> usize {
        self.agents.len()
    }

    /// The share of them that an update of `dt` seconds moves.
    pub(crate) fn share(&self, dt: f64) -> f64 {
        let wanted = (dt / DISTANT_SECONDS).max(1.0 / DISTANT_UPDATES as f64);
        wanted.min((DISTANT_QUOTA / self.len().max(1) as f64).max(dt / DISTANT_PATIENCE))
    }

    pub(crate) fn add(&mut self, slot: Slot, pose: &mut Pose, now: f64) {
        self.agents.set(slot, true);
        pose.mover = Mover::Distant { since: now };
    }

    pub(crate) fn remove(&mut self, slot: Slot) {
        self.agents.set(slot, false);
        self.abandon(slot);
    }

    /// Forgets the search for the cell of an agent that is no longer where it was.
    pub(crate) fn abandon(&mut self, slot: Slot) {
        self.search.abandon(slot);
    }

    /// Whose turn it is to be moved.
    pub(crate) fn next(&mut self) -> Option<Slot> {
        self.agents.next(&mut self.turn).or_else(|| {
            self.turn = Cursor::default();
            self.agents.next(&mut self.turn)
        })
    }

    /// Takes on `time` seconds of `drift`. The replan of a stale route may be long in coming, and
    /// is mostly a false alarm. So the agent moves on, but its cell stays the last that is certain.
    pub(crate) fn advance(pose: &mut Pose, drift: Drift, time: f64, now: f64, is_stale: bool) {
        (pose.position, pose.layer, pose.mover) =
            (drift.position, drift.layer, Mover::Distant { since: now });
        pose.cell = drift.reached.filter(|_| !is_stale).unwrap_or(pose.cell);
        if time > 0.0 {
            pose.velocity = velocity_between(drift.from, drift.position, time);
        }
        (pose.origin, pose.desired_velocity) = ((pose.position, pose.layer), pose.velocity);
    }

    /// The cell nearest to an agent's position that it could have walked to.
    pub(crate) fn find_cell(
        &mut self,
        agent: Agent,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let (from, under) = (agent.pose.cell, floor::under(agent.pose.position, agent.pose.layer));
        let to = grids.get(agent.grid).bounds().nearest(under);
        let status = self
            .search
            .step(agent, grids, &mut self.answer, budget, |it| it.start_nearest(from, to))?;
        match status.has_route() {
            true => Ok(Some(self.answer.goal())),
            false => floor::snap(grids.get(agent.grid), under, None, budget),
        }
    }

    /// Has it plan from `cell`.
    pub(crate) fn land(pose: &mut Pose, cell: Cell) {
        (pose.cell, pose.layer) = (cell, cell.layer);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.search.heap_bytes()
    }
}
