//! Levels of detail: who is simulated and who is distant, and the moves of the distant.

use super::Pipeline;
use crate::agent::behaviour::Goal;
use crate::agent::follow::Intent;
use crate::agent::locomotion::{self, Cause, Distant};
use crate::agent::paths::Reason;
use crate::agent::roster::{Mover, Place};
use crate::agent::slots::Slot;
use crate::agent::tuning::{MANY_DISTANT, NEAR_MARGIN};
use crate::grids::Grids;
use crate::streaming::Anchors;
use nav_core::{Budget, Cell, Pause};

/// What moving a distant agent costs, in units of work.
const DRIFT_WORK: u64 = 4;

impl Pipeline {
    /// Looks at so many distant agents that an anchor which has spread by `shift` cells reaches
    /// none that is still coarse: at all of them after a jump.
    pub(crate) fn follow_anchors(&mut self, shift: f64, anchors: &Anchors, budget: &mut Budget) {
        self.move_distant(shift / NEAR_MARGIN, anchors, budget);
    }

    /// Brings a `share` of the distant agents up to the present, each in its turn.
    pub(super) fn move_distant(&mut self, share: f64, anchors: &Anchors, budget: &mut Budget) {
        for _ in 0..(self.distant.len() as f64 * share.min(1.0)).ceil() as usize {
            let Some(slot) = self.distant.next() else { return };
            budget.spend(DRIFT_WORK);
            // One that waits for its cell stays where it is, and makes up for the time later.
            if !self.distant.landing.contains(slot) {
                self.drift(slot);
            }
            if !self.is_out_of_range(slot, anchors, NEAR_MARGIN) {
                self.distant.landing.push(slot);
            }
        }
    }

    pub(super) fn is_out_of_range(&self, slot: Slot, anchors: &Anchors, margin: f64) -> bool {
        let agent = self.roster.get(slot);
        let is_held = agent.is_external() || agent.crossing().is_some() || agent.pose.is_buried;
        !is_held && !anchors.is_near(agent.pose.position, margin)
    }

    pub(super) fn become_distant(&mut self, slot: Slot, grids: &Grids) {
        self.distant.add(slot, &mut self.roster.poses[slot], self.roster.now);
        self.simulated.set(slot, false);
        self.ground.reset(slot);
        self.has_jumped(slot);
        let has_goal = self.behaviour.goal(slot).is_some();
        self.follow.coarsen(self.roster.get(slot), has_goal, &mut self.paths, grids);
        self.paths.abandon_refining(slot);
    }

    /// Gives back the memory that a distant agent doesn't need.
    #[inline]
    pub(super) fn shelve(&mut self, slot: Slot) {
        if self.distant.len() >= MANY_DISTANT {
            self.paths.shelve(self.roster.get(slot));
            self.follow.shelve(slot);
        }
    }

    /// Finds the cells that distant agents wait for. Near an anchor they are then simulated again.
    pub(super) fn land_distant(
        &mut self,
        grids: &mut Grids,
        anchors: &Anchors,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        while let Some(slot) = self.distant.landing.front() {
            budget.check()?;
            let agent = self.roster.get(slot);
            match agent.is_distant().then(|| self.distant.find_cell(agent, grids, budget)) {
                None => {}
                Some(Err(Pause::Budget)) => return Err(Pause::Budget),
                Some(Err(Pause::NotResident)) => self.stalled.push(slot),
                Some(Ok(cell)) => self.land_on(slot, cell, anchors),
            }
            budget.spend(DRIFT_WORK);
            self.distant.landing.pop();
        }
        Ok(())
    }

    fn land_on(&mut self, slot: Slot, found: Option<Cell>, anchors: &Anchors) {
        let agent = self.roster.get(slot);
        let (cell, position) = (found.unwrap_or(agent.pose.cell), agent.pose.position);
        let stays = agent.is_external() || position.cell() == cell.on(0);
        let place = if stays { Place { at: position, cell } } else { cell.into() };
        if !self.is_out_of_range(slot, anchors, NEAR_MARGIN) {
            self.distant.remove(slot);
            self.simulated.set(slot, true);
            locomotion::release(&mut self.roster, slot);
            self.jump(slot, place);
            // The search has read the world as it was when it began.
            self.ground.doubt(slot, Cause::Placed);
            self.start_over(slot, Reason::Order);
        } else if !self.follow.has_way(slot) {
            locomotion::jump(&mut self.roster, slot, place);
        } else {
            Distant::land(&mut self.roster.poses[slot], cell);
        }
        if self.behaviour.goal(slot).is_none() {
            self.behaviour.moved_home(self.roster.get(slot));
        }
        match found {
            Some(_) => self.paths.confirm_start(slot),
            None => self.give_up(slot),
        }
    }

    fn drift(&mut self, slot: Slot) {
        let (agent, now) = (self.roster.get(slot), self.roster.now);
        let Mover::Distant { since } = agent.pose.mover else { return };
        let (drift, is_stale) = (self.follow.drift(agent, now - since), self.paths.is_stale(slot));
        Distant::advance(&mut self.roster.poses[slot], drift, now - since, now, is_stale);
        self.shelve(slot);
        let Some(end) = self.follow.outline(slot).finished_at() else { return };
        self.conclude(slot, Intent::Stand, 0.0);
        let is_short = |goal: &Goal| is_stale || end != goal.place.cell;
        if self.behaviour.goal(slot).is_some_and(is_short) && self.paths.pending(slot).is_none() {
            self.paths.request(slot, if is_stale { Reason::Stale } else { Reason::Order });
        }
    }
}
