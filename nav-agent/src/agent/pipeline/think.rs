//! What happens between steps: commits, routes, and the work that waits for room in the budget.

use super::Pipeline;
use super::step::CROWD_WORK;
use crate::agent::event::{AgentEvent, AgentEventKind};
use crate::agent::id::AgentId;
use crate::agent::locomotion::{Cause, Support};
use crate::agent::paths::{Delivery, Followed, Lead, Reason};
use crate::agent::roster::Agent;
use crate::agent::slots::Slot;
use crate::agent::tuning::{NEAR_MARGIN, SNAP_REACH};
use crate::grids::Grids;
use crate::history::{Answer, Change};
use crate::request::Request;
use crate::streaming::Anchors;
use nav_core::{Budget, Pause};
use nav_stream::{ProfileId, Snapshot};

impl Pipeline {
    /// `change` has made a new world out of the `earlier` one. What lies near an agent is marked at
    /// once; the routes beyond are judged later, under the budget.
    pub(crate) fn notice(&mut self, change: &Change, earlier: Snapshot) {
        self.crowd.forget_walls(change.areas(ProfileId::DEFAULT));
        self.paths.note_commit(change, &self.roster);
        for slot in self.simulated.iter() {
            let agent = self.roster.get(slot);
            let reach = if agent.pose.is_buried { SNAP_REACH[1] } else { 0 };
            let areas = change.areas(agent.grid.profile);
            if areas.iter().any(|area| area.grown(reach).contains(agent.pose.cell)) {
                self.ground.doubt(slot, Cause::Covered);
            }
            self.follow.notice(agent, change);
        }
        self.review_errands(change);
        self.ground.remember(Some(earlier));
    }

    /// Works until `budget` is spent. True if more budget would get more done now.
    pub(crate) fn think(
        &mut self,
        grids: &mut Grids,
        anchors: &Anchors,
        budget: &mut Budget,
    ) -> bool {
        self.check_ground(grids, anchors, budget);
        let is_placing = self.place_groups(grids, budget) == Err(Pause::Budget);
        let mut share = Budget::new(budget.left().div_ceil(2));
        let is_locating = self.run_errands(grids, &mut share).is_err();
        budget.spend(share.spent());
        // With half of the budget, so that thousands who come near can't hold up those who are.
        let mut share = Budget::new(budget.left().div_ceil(2));
        let is_landing = self.land_distant(grids, anchors, &mut share).is_err();
        budget.spend(share.spent());
        let mut share = Budget::new(budget.left().div_ceil(2));
        let is_leading = self.lead_hosts(grids, &mut share).is_err();
        budget.spend(share.spent());
        let outcome = self.work_on_corridors(grids, budget).and_then(|()| {
            let layout = grids.layout();
            let way = |agent: Agent, change: &Change| Followed {
                remaining: self.follow.remaining(agent),
                outline: self.follow.outline(agent.slot).is_harmed(
                    change,
                    agent.grid.profile,
                    &layout,
                ),
            };
            self.paths.judge(&self.roster, way, budget)?;
            self.squads.reserve(grids, budget)
        });
        grids.note_miss();
        self.paths.begin_reviews(&self.roster);
        is_placing || is_locating || is_landing || is_leading || outcome.is_err()
    }

    /// What moving those would take who are near, and wait to set out with a crowd.
    pub(crate) fn backlog(&self) -> u64 {
        let waiting = self.behaviour.awaiting_places()
            + self.errands.queue.len()
            + self.paths.awaiting_hosts()
            + self.follow.queue.len();
        CROWD_WORK * waiting.min(self.simulated.len()) as u64
    }

    /// The next route that an agent wants. It replaces the agent's earlier request.
    pub(crate) fn next_request(&mut self) -> Option<(AgentId, Request)> {
        loop {
            let (slot, has_start) = self.paths.next_unsent()?;
            if !has_start && self.roster.get(slot).is_adrift() {
                self.distant.landing.push(slot);
            } else if let Some(request) = self.send_request(slot) {
                return Some((self.roster.params[slot].id, request));
            }
        }
    }

    /// Takes note that an agent's request is being answered, from where it is now.
    pub(super) fn send_request(&mut self, slot: Slot) -> Option<Request> {
        let (agent, goal) = (self.roster.get(slot), self.behaviour.goal(slot)?);
        let baseline = self.follow.remaining(agent);
        self.paths.send(agent, goal.place.cell, baseline)
    }

    /// Answers an agent's latest request.
    pub(crate) fn deliver(&mut self, id: AgentId, answer: Answer, grids: &Grids) {
        if let Some(slot) = self.slot(id) {
            self.take_answer(slot, answer, None, grids);
        }
    }

    pub(super) fn take_answer(
        &mut self,
        slot: Slot,
        answer: Answer,
        lead: Option<Lead>,
        grids: &Grids,
    ) {
        let (agent, Some(goal)) = (self.roster.get(slot), self.behaviour.goal(slot)) else {
            return;
        };
        let has_moved = self.paths.asked_for(slot).is_some_and(|to| to != goal.place.cell);
        let was_cut_off = self.paths.is_unreachable(slot);
        match self.paths.deliver(agent, goal.place.cell, answer, lead) {
            Delivery::Kept => {}
            Delivery::Route { news } => {
                let had_way = self.follow.has_way(slot);
                self.follow.adopt(agent, &self.paths, grids);
                self.behaviour.set_off(slot);
                self.activate(slot);
                if !had_way && self.roster.get(slot).is_distant() {
                    self.distant.add(slot, &mut self.roster.poses[slot], self.roster.now);
                }
                if self.roster.get(slot).is_distant() {
                    self.shelve(slot);
                }
                news.into_iter()
                    .for_each(|remaining| self.tell(slot, AgentEventKind::Rerouted { remaining }));
            }
            Delivery::Outrun => self.stand(slot),
            Delivery::StartBlocked => {
                self.stand(slot);
                self.ground.doubt(slot, Cause::Covered);
            }
            Delivery::Unreachable => self.cut_off(slot, was_cut_off),
        }
        if has_moved && self.paths.pending(slot).is_none() {
            self.retarget(slot);
        }
    }

    /// Frees whoever stands on a blocked cell. This doesn't wait for room in the budget.
    pub(super) fn check_ground(
        &mut self,
        grids: &mut Grids,
        anchors: &Anchors,
        budget: &mut Budget,
    ) {
        for _ in 0..self.ground.unchecked.len() {
            let Some(slot) = self.ground.unchecked.pop() else { break };
            let agent = self.roster.get(slot);
            // The game may carry an external agent over anything while it rides a link.
            let is_riding = agent.is_external() && agent.crossing().is_some();
            if self.slot(self.roster.params[slot].id).is_none() || is_riding {
                continue;
            } else if agent.is_distant() {
                self.distant.landing.push(slot);
            } else if self.is_out_of_range(slot, anchors, NEAR_MARGIN) {
                self.become_distant(slot, grids);
            } else if self.check_support(slot, grids, budget).is_err() {
                self.ground.unchecked.push(slot);
            }
        }
        self.ground.remember(None);
    }

    /// Takes note that something other than walking has moved it, maybe to where a way begins.
    pub(super) fn has_left_cell(&mut self, slot: Slot) {
        if self.paths.is_unreachable(slot) {
            self.paths.review(self.roster.get(slot), Reason::Shortcut);
        }
    }

    /// Sees to an agent's corridor.
    pub(super) fn work_on(
        &mut self,
        slot: Slot,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Some(goal) = self.behaviour.goal(slot) else { return Ok(()) };
        let (agent, events) = (self.roster.params[slot].id, &mut self.events);
        let tell = |remaining| {
            events.push(AgentEvent { agent, kind: AgentEventKind::Rerouted { remaining } })
        };
        self.follow.work((self.roster.get(slot), goal), &mut self.paths, grids, budget, tell)
    }

    fn check_support(
        &mut self,
        slot: Slot,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let goal = self.behaviour.goal(slot).map(|goal| goal.place.cell);
        let was_buried = self.roster.poses[slot].is_buried;
        self.crowd.admit(self.roster.get(slot));
        match self.ground.check(&mut self.roster, slot, goal, grids, budget)? {
            Support::Firm => self.paths.confirm_start(slot),
            Support::Regained => {
                if was_buried || !self.roster.get(slot).is_external() {
                    self.has_jumped(slot);
                }
                if goal.is_none() {
                    self.behaviour.rest_here(self.roster.get(slot));
                } else if self.paths.pending(slot).is_some() || self.paths.is_unreachable(slot) {
                    self.paths.request(slot, Reason::Order);
                }
            }
            Support::Buried => {
                self.crowd.sync(self.roster.get(slot));
                self.give_up(slot);
            }
        }
        Ok(())
    }

    fn work_on_corridors(&mut self, grids: &mut Grids, budget: &mut Budget) -> Result<(), Pause> {
        while let Some(slot) = self.follow.queue.front() {
            match self.work_on(slot, grids, budget) {
                Ok(()) => {}
                Err(Pause::Budget) => return Err(Pause::Budget),
                Err(Pause::NotResident) => self.stalled.push(slot),
            }
            self.follow.queue.pop();
        }
        Ok(())
    }
}
