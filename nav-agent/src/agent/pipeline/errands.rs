//! Leading agents through their errands, from one goal to the next.

use super::Pipeline;
use crate::agent::behaviour::{GoalKind, Job, Stage};
use crate::agent::event::AgentEventKind;
use crate::agent::floor::{self, Spot};
use crate::agent::id::{AgentError, AgentId};
use crate::agent::locomotion;
use crate::agent::order::{Order, Target};
use crate::agent::roster::Place;
use crate::agent::slots::{Cursor, Slot};
use crate::agent::tuning::{BERTH_PLAY, SNAP_REACH};
use crate::grids::Grids;
use crate::history::Change;
use nav_core::{Budget, Cell, Pause, Point};

impl Pipeline {
    pub(super) fn go(&mut self, agent: AgentId, order: Order) -> Result<(), AgentError> {
        let slot = self.slot(agent).ok_or(AgentError::Stale(agent))?;
        order.check()?;
        order.facing.map(|facing| self.heading(facing)).transpose()?;
        if let Target::Agent(target) = order.target {
            self.chase(agent, target, true)?;
        }
        // Games repeat an order in every frame.
        let position = self.roster.poses[slot].position;
        let has_left =
            |stage| matches!(stage, Stage::Done(at) if at.distance(position) > BERTH_PLAY);
        if self.errands.get(slot).is_some_and(|it| it.order == order && !has_left(it.stage)) {
            return Ok(());
        }
        let is_chase = matches!(order.target, Target::Agent(_));
        if !is_chase && self.behaviour.target_of(slot).is_some() {
            self.stop(slot);
        }
        // After a target out of reach, the next is likely to be so too. To make sure first lets the
        // agent walk on, also if the game moves the target in every frame.
        let was_short =
            self.errands.get(slot).is_some_and(|it| it.is_short() || it.job == Some(Job::Approach));
        let is_doubtful = was_short && order.partial && !is_chase;
        self.errands.begin(slot, order);
        if is_doubtful {
            self.errands.set_stage(slot, Stage::Nearing);
        }
        if !is_chase {
            self.behaviour.leave_group(slot);
            self.errands.need(slot, Job::Locate);
        }
        Ok(())
    }

    /// Does the jobs that wait. Whoever has a goal walks on meanwhile.
    pub(super) fn run_errands(
        &mut self,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        for _ in 0..self.errands.queue.len() {
            let Some(slot) = self.errands.queue.front() else { break };
            budget.check()?;
            // Finding its spot may leave it with the other job.
            let outcome = (0..2).try_for_each(|_| self.run_job(slot, grids, budget));
            if outcome == Err(Pause::Budget) {
                return outcome;
            }
            self.errands.queue.pop();
            if outcome.is_err() {
                self.errands.queue.push(slot);
            }
        }
        Ok(())
    }

    /// No way leads to its goal. True if it will look for the nearest place instead.
    pub(super) fn make_do(&mut self, slot: Slot) -> bool {
        let pose = &self.roster.poses[slot];
        let Some(errand) = self.errands.get(slot).filter(|_| !pose.is_buried) else { return false };
        let is_new = match errand.stage {
            Stage::Heading | Stage::Nearing => true,
            Stage::Stranded(cell) => cell.steps_to(pose.cell) > SNAP_REACH[0] as u32,
            _ => false,
        };
        let makes_do = is_new && errand.order.partial;
        if makes_do {
            self.errands.need(slot, Job::Approach);
            self.halt(slot);
        }
        makes_do
    }

    /// Ends a journey, on its goal or `beside` it.
    pub(super) fn arrive(&mut self, slot: Slot, beside: bool) {
        let (agent, Some(&goal)) = (self.roster.get(slot), self.behaviour.goal(slot)) else {
            return;
        };
        self.bearings.turn(agent, agent.pose.desired_velocity);
        if agent.is_distant() && goal.quarry().is_none() {
            locomotion::jump(&mut self.roster, slot, goal.place);
        }
        let is_news = self.behaviour.arrive(self.roster.get(slot));
        self.halt(slot);
        locomotion::desire(&mut self.roster.poses[slot], Point::default());

        let agent = self.roster.get(slot);
        let errand = self.errands.get(slot).filter(|_| goal.kind != GoalKind::Home);
        match errand.map(|errand| (errand, errand.spot)) {
            // It has a newer order, or one that it has yet to find the place of.
            Some((errand, None)) if errand.job == Some(Job::Locate) => {}
            Some((errand, Some(spot))) if errand.stage == Stage::Nearing => {
                self.strand(slot, spot);
            }
            Some((errand, Some(spot))) => {
                let facing = errand.order.facing.map(|it| floor::direction(self.space, it));
                let stops_short = beside || agent.options.arrival_radius > 0.0;
                if !stops_short && !agent.is_external() && agent.options.speed > 0.0 {
                    self.bearings.moor(slot, spot);
                }
                self.bearings.turn(agent, facing.unwrap_or_default());
                self.bearings.unsettled.set(slot, true);
                self.errands.set_stage(slot, Stage::Settling);
            }
            _ if is_news => self.tell(slot, AgentEventKind::Arrived),
            _ if self.is_kept_off(slot) => self.tell(slot, AgentEventKind::Unreachable),
            _ => {}
        }
    }

    /// Whether it is a chaser that stands as near to its target as it can get.
    pub(crate) fn is_kept_off(&self, slot: Slot) -> bool {
        self.errands.get(slot).is_some() && self.behaviour.has_fallen_short(slot)
    }

    /// Where each agent is that can't reach its errand's spot, and where that is. Each has its `turn`
    /// once in a `period`.
    pub(crate) fn short_of_goals(&self, turn: u64, period: u64) -> Vec<[Cell; 2]> {
        let mut cursor = Cursor::default();
        let slots = std::iter::from_fn(|| self.errands.short.next(&mut cursor));
        let ends =
            |slot| Some([self.roster.poses[slot].cell, self.errands.get(slot)?.spot?.body.cell]);
        slots.skip((turn % period) as usize).step_by(period as usize).filter_map(ends).collect()
    }

    /// A change may have moved an errand's spot, or opened a way to it.
    pub(super) fn review_errands(&mut self, change: &Change) {
        let mut cursor = Cursor::default();
        while let Some(slot) = self.errands.all.next(&mut cursor) {
            let Some(errand) = self.errands.get(slot).filter(|it| it.is_under_way()) else {
                continue;
            };
            let profile = self.roster.params[slot].grid.profile;
            let is_touched = |spot: Spot| {
                let holds =
                    |cell| change.areas(profile).iter().any(|it| it.grown(1).contains(cell));
                holds(spot.body.cell) || holds(spot.exact.cell())
            };
            if errand.spot.is_some_and(is_touched) {
                self.errands.need(slot, Job::Locate);
            } else if errand.is_short() && change.connects(profile) {
                self.errands.need(slot, Job::Approach);
            }
        }
    }

    /// Turns and leans the agents for an update of `dt` seconds, and ends what waits for that.
    pub(super) fn settle(&mut self, dt: f64) {
        let mut cursor = Cursor::default();
        while let Some(slot) = self.bearings.unsettled.next(&mut cursor) {
            let is_leaving = self.follow.has_way(slot);
            if self.bearings.settle(&mut self.roster, slot, is_leaving, dt)
                && self.errands.get(slot).is_some_and(|errand| errand.stage == Stage::Settling)
            {
                self.tell(slot, AgentEventKind::Arrived);
                self.end_leg(slot);
            }
        }
        cursor = Cursor::default();
        while let Some(slot) = self.errands.pausing.next(&mut cursor) {
            if let Some(errand) = self.errands.get_mut(slot)
                && let (Stage::Pausing(until), Target::Patrol { points, .. }) =
                    (errand.stage, &errand.order.target)
                && until <= self.roster.now
            {
                (errand.leg, errand.spot) = ((errand.leg + 1) % points.len(), None);
                self.errands.set_stage(slot, Stage::Heading);
                self.errands.need(slot, Job::Locate);
            }
        }
    }

    fn run_job(&mut self, slot: Slot, grids: &mut Grids, budget: &mut Budget) -> Result<(), Pause> {
        let (agent, Some(errand)) = (self.roster.get(slot), self.errands.get(slot)) else {
            return Ok(());
        };
        let (job, old, stage) = (errand.job, errand.spot, errand.stage);
        let wanted = old.map(|spot| spot.body.cell).or(self.behaviour.aim_of(slot));
        match (job.filter(|_| errand.is_under_way()), wanted) {
            (Some(Job::Locate), _) => {
                let spot = self.errands.locate(agent, grids, budget)?;
                self.errands
                    .get_mut(slot)
                    .into_iter()
                    .for_each(|it| (it.spot, it.job) = (spot, None));
                if stage != Stage::Heading {
                    self.errands.need(slot, Job::Approach);
                } else if let Some(spot) = spot {
                    self.errands.set_stage(slot, Stage::Heading);
                    self.head_for(slot, spot.body);
                }
                return Ok(());
            }
            (Some(Job::Approach), Some(wanted)) => {
                let near = self.errands.approach(agent, wanted, grids, budget)?;
                self.take_nearest(slot, old, [wanted, near]);
            }
            _ => {}
        }
        self.errands.get_mut(slot).into_iter().for_each(|errand| errand.job = None);
        budget.spend(1);
        Ok(())
    }

    /// `near` is as near to the `wanted` cell as it can get.
    fn take_nearest(&mut self, slot: Slot, spot: Option<Spot>, [wanted, near]: [Cell; 2]) {
        self.errands.set_stage(slot, if near == wanted { Stage::Heading } else { Stage::Nearing });
        match spot {
            None => self.behaviour.stand_in(slot, wanted, near),
            Some(spot) if near == wanted => self.head_for(slot, spot.body),
            Some(spot) if near == self.roster.poses[slot].cell => self.strand(slot, spot),
            Some(_) => self.head_for(slot, near.into()),
        }
    }

    /// It is as near as it can get. With the spot for its goal, it is found unreachable, and sets
    /// off when a way opens. A patrol goes on.
    fn strand(&mut self, slot: Slot, spot: Spot) {
        if self.errands.get(slot).is_some_and(|it| matches!(it.order.target, Target::Patrol { .. }))
        {
            self.stop(slot);
            self.tell(slot, AgentEventKind::Unreachable);
            return self.end_leg(slot);
        }
        self.errands.set_stage(slot, Stage::Stranded(self.roster.poses[slot].cell));
        self.head_for(slot, spot.body);
    }

    fn end_leg(&mut self, slot: Slot) {
        let stage = match self.errands.get(slot).map(|errand| &errand.order.target) {
            Some(Target::Patrol { pause, .. }) => Stage::Pausing(self.roster.now + pause),
            _ => Stage::Done(self.roster.poses[slot].position),
        };
        self.errands.set_stage(slot, stage);
    }

    fn head_for(&mut self, slot: Slot, place: Place) {
        let is_idle = self.paths.pending(slot).is_none()
            && !self.paths.is_unreachable(slot)
            && !self.follow.has_way(slot);
        if self.behaviour.send(slot, place) || is_idle {
            self.leave_link(slot);
            self.retarget(slot);
        }
    }
}
