//! Moving the agents through one update. Each step is one pass over the active agents for each
//! stage.

use super::Pipeline;
use crate::agent::avoid::Period;
use crate::agent::behaviour::{GoalKind, Job};
use crate::agent::event::AgentEventKind;
use crate::agent::follow::{Intent, TimeStep};
use crate::agent::locomotion;
use crate::agent::monitor::Verdict;
use crate::agent::paths::Reason;
use crate::agent::roster::{Crossing, Mover};
use crate::agent::slots::{Cursor, Slot};
use crate::agent::tuning::{DISTANT_UPDATES, FAR_MARGIN, MAX_STEP, MAX_STEPS};
use crate::background::Crew;
use crate::cache_hint::AHEAD;
use crate::grids::Grids;
use crate::streaming::Anchors;
use nav_core::{Budget, Point, Rect};

/// What avoidance costs for one body in one step, in units of work.
pub(super) const CROWD_WORK: u64 = 30;

/// What an agent wants to do in this step.
#[derive(Clone, Copy, Debug)]
pub(super) struct Turn {
    slot: Slot,
    intent: Intent,
    /// The seconds that the step lasts for it, and its steps since its last turn.
    dt: f64,
    steps: u8,
}

impl Pipeline {
    /// Moves everyone on by `dt` seconds. It records its work, but never stops for the budget.
    pub(crate) fn advance(
        &mut self,
        dt: f64,
        grids: &mut Grids,
        anchors: &Anchors,
        crew: &dyn Crew,
        budget: &mut Budget,
    ) {
        self.check_ground(grids, anchors, budget);
        let steps = (dt / MAX_STEP - 1e-9).ceil().clamp(1.0, MAX_STEPS);
        let step = TimeStep { dt: dt / steps, update_dt: dt };
        for _ in 0..steps as u32 {
            self.tempo.begin_step(step.dt);
            self.pursue(grids, budget);
            self.march(step.dt, grids, budget);
            self.carry(step.dt, grids, budget);
            self.find_intents(step, grids, budget);
            self.move_bodies(grids, crew, budget);
            for index in 0..self.turns.len() {
                self.warm(index);
                let Turn { slot, intent, dt, steps } = self.turns[index];
                self.conclude(slot, intent, dt * f64::from(steps));
            }
            self.roster.now += step.dt;
        }
        self.move_distant(self.distant.share(dt), anchors, budget);
        self.end_update(dt, steps > 1.0, grids, anchors);
        self.settle(dt);
    }

    /// Asks for the memory of the turns after `index`: first the rows, and then what they point to.
    #[inline]
    fn warm(&self, index: usize) {
        if let Some(later) = self.turns.get(index + 2 * AHEAD) {
            self.follow.warm_row(later.slot);
        }
        if let Some(later) = self.turns.get(index + AHEAD) {
            self.crowd.warm_body(later.slot);
            self.follow.warm(later.slot);
        }
    }

    /// Behaviour: chasers take aim. They can't wait for their turn, as their goals move on.
    fn pursue(&mut self, grids: &mut Grids, budget: &mut Budget) {
        let mut cursor = Cursor::default();
        while let Some(slot) = self.behaviour.chasers().next(&mut cursor) {
            budget.spend(2);
            let Some(target) = self.behaviour.target_of(slot).and_then(|id| self.slot(id)) else {
                self.errands.reset(slot);
                self.stop(slot);
                self.tell(slot, AgentEventKind::TargetLost);
                continue;
            };
            let pair = [slot, target].map(|slot| self.roster.get(slot));
            let bound_for = self.follow.outline(target).next();
            if pair[0].crossing().is_none()
                && self.behaviour.pursue(pair, bound_for, grids, budget) == Ok(true)
            {
                self.retarget(slot);
                if !self.paths.is_unreachable(slot) {
                    self.behaviour.set_off(slot);
                }
                self.work_now(slot, grids, budget);
            }
            if self.behaviour.is_stand_in_stale(slot) {
                self.errands.need(slot, Job::Approach);
            }
            if self.roster.get(slot).is_distant() {
                self.conclude(slot, Intent::Stand, 0.0);
            }
        }
    }

    /// The moves that don't come from a corridor: pushes, links and squads.
    fn carry(&mut self, dt: f64, grids: &mut Grids, budget: &mut Budget) {
        let mut cursor = Cursor::default();
        while let Some(slot) = self.active.next(&mut cursor) {
            if self.roster.get(slot).crossing().is_some() {
                match locomotion::cross(&mut self.roster, slot, dt, grids) {
                    None => {}
                    Some(true) => self.land(slot),
                    Some(false) => {
                        locomotion::release(&mut self.roster, slot);
                        self.has_jumped(slot);
                        self.start_over(slot, Reason::Cut);
                    }
                }
            } else if self.ground.is_pushed(slot)
                && self.ground.take_push(&mut self.roster, slot, grids, budget).is_ok()
            {
                self.has_jumped(slot);
                self.has_left_cell(slot);
                if self.behaviour.goal(slot).is_none() {
                    self.behaviour.rest_here(self.roster.get(slot));
                }
            }
        }
        let Self { roster, squads, active, .. } = self;
        squads.aim(roster, &self.behaviour, &mut self.follow, grids);
        squads
            .advance(dt, roster, &mut self.crowd, grids, budget, |slot| _ = active.set(slot, true));
    }

    /// Following: what each would do alone. Nobody moves yet, so the order doesn't matter.
    fn find_intents(&mut self, step: TimeStep, grids: &mut Grids, budget: &mut Budget) {
        self.turns.clear();
        let (mut moved, period) = (0, Period::of(step.dt));
        for slot in self.active.iter() {
            let Some(dt) = self.tempo.dt_of(&self.roster.poses[slot]) else { continue };
            moved += 1;
            let period = if dt > step.dt { Period::EVERY_STEP } else { period };
            if let Some(steps) = self.crowd.coast(slot, period) {
                self.turns.push(Turn { slot, intent: Intent::Stand, dt, steps });
            }
        }
        self.crowd.warm_shared(self.turns.len());
        budget.spend(2 * moved);
        for index in 0..self.turns.len() {
            self.warm(index);
            let Turn { slot, dt, .. } = self.turns[index];
            let step = TimeStep { dt, update_dt: step.update_dt.max(dt) };
            while self.follow.look_ahead(self.roster.get(slot), step, &self.paths)
                && self.work_now(slot, grids, budget)
            {}
            self.turns[index].intent =
                self.intent(slot, step, grids, budget).unwrap_or_else(|| {
                    self.work_now(slot, grids, budget);
                    self.intent(slot, step, grids, budget).unwrap_or(Intent::Stand)
                });
        }
    }

    #[inline]
    fn intent(
        &mut self,
        slot: Slot,
        step: TimeStep,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Option<Intent> {
        let Some(goal) = self.behaviour.goal(slot) else { return Some(Intent::Stand) };
        let agent = self.roster.get(slot);
        if agent.pose.lean != Point::default() {
            return Some(Intent::Stand);
        } else if agent.options.brakes_for_bends || !agent.options.terrain_speeds.is_empty() {
            let (ahead, grid) = (self.follow.corridor(slot).ahead(), grids.get(agent.grid));
            let factor = locomotion::speed_factor(agent, ahead, grid).unwrap_or(1.0);
            self.roster.poses[slot].drag = 1.0 - factor;
        }
        let company = self.crowd.company(slot, step.dt);
        self.follow.step((self.roster.get(slot), goal), company, step, grids, budget)
    }

    /// Sees to a corridor that can't wait for its turn. False if a page is absent.
    pub(super) fn work_now(&mut self, slot: Slot, grids: &mut Grids, budget: &mut Budget) -> bool {
        let mut work = Budget::unlimited();
        let is_done = self.work_on(slot, grids, &mut work).is_ok();
        budget.spend(work.spent());
        is_done && work.spent() > 0
    }

    /// Avoidance and locomotion. Those who are alone go first, so that the others steer round where
    /// they really are.
    fn move_bodies(&mut self, grids: &mut Grids, crew: &dyn Crew, budget: &mut Budget) {
        for index in 0..self.turns.len() {
            self.warm(index);
            let Self { roster, behaviour, crowd, .. } = self;
            let Turn { slot, intent, .. } = self.turns[index];
            if roster.poses[slot].mover == Mover::External {
                crowd.place(roster.get(slot), roster.poses[slot].velocity);
            }
            let pose = &mut roster.poses[slot];
            match (intent, behaviour.goal(slot)) {
                (Intent::Walk { to, velocity }, _) => {
                    locomotion::walk(pose, to, velocity);
                    crowd.place(roster.get(slot), velocity);
                }
                (Intent::Steer { velocity }, Some(goal)) => {
                    locomotion::desire(pose, velocity);
                    crowd.steer(roster.get(slot), goal, self.follow.corridor(slot), velocity);
                }
                _ if pose.mover == Mover::Reserved => {}
                _ => locomotion::desire(pose, Point::default()),
            }
        }
        self.crowd.step(&self.tempo, grids, crew);
        budget.spend(CROWD_WORK * self.crowd.outcomes().len() as u64);
        for index in 0..self.crowd.outcomes().len() {
            let outcome = self.crowd.outcomes()[index];
            let (slot, has_goal) = (outcome.slot, self.behaviour.goal(outcome.slot).is_some());
            locomotion::take_outcome(&mut self.roster.poses[slot], &outcome, has_goal);
            self.active.set(slot, true);
            if has_goal {
                self.monitor.observe(&outcome);
            } else if outcome.is_lost && self.behaviour.return_home(slot) {
                self.retarget(slot);
            }
        }
    }

    /// The monitor: acts on its verdict for an agent that has moved.
    #[inline]
    pub(super) fn conclude(&mut self, slot: Slot, intent: Intent, dt: f64) {
        let (agent, Some(goal)) = (self.roster.get(slot), self.behaviour.goal(slot)) else {
            return;
        };
        match self.monitor.judge((agent, goal), (&self.paths, &self.follow), intent, dt) {
            Verdict::Moving | Verdict::Queueing if self.follow.is_at_link(slot) => {
                _ = self.board(slot, 0.0)
            }
            Verdict::Moving | Verdict::Queueing => {}
            Verdict::Stuck { .. } if goal.kind == GoalKind::Home => self.stop(slot),
            Verdict::Stuck { by_bodies } => self.unstick(slot, by_bodies),
            Verdict::Arrived { beside } => {
                goal.rest().filter(|_| beside).inspect(|&place| self.crowd.join_pile(slot, place));
                self.arrive(slot, beside);
            }
        }
    }

    /// A stuck agent boards its link from beside whoever stands on it, or else looks for a way
    /// round. If it has looked and found none, it squeezes through.
    fn unstick(&mut self, slot: Slot, by_bodies: bool) {
        let agent = self.roster.get(slot);
        let beside = 1.0 + 2.0 * agent.options.radius + (agent.options.speed * MAX_STEP).min(1.0);
        if by_bodies && self.board(slot, beside) {
            return;
        }
        let agent = self.roster.get(slot);
        if by_bodies && self.follow.has_no_way_round(slot) && !agent.is_external() {
            return self.crowd.squeeze(slot);
        }
        let (position, Some(corner)) =
            (agent.pose.position, self.follow.corridor(slot).ahead().first())
        else {
            return;
        };
        let ahead = position.towards(corner.at, (1.0 / position.distance(corner.at)).min(1.0));
        let before = crate::agent::floor::under(ahead, agent.pose.layer);
        let mut areas = self.crowd.blockers(slot);
        if areas.is_empty() {
            areas.push(Rect::from(before));
        }
        let until = self.follow.penalise(agent, &areas);
        // To the coarse level, the way through the spot would look like a shortcut.
        self.paths.hold_shortcuts(slot, until);
        self.tell(slot, AgentEventKind::Stuck { before });
    }

    /// Takes the link that it has come to, or is within `reach` of, unless it has a new order.
    #[inline]
    fn board(&mut self, slot: Slot, reach: f64) -> bool {
        let agent = self.roster.get(slot);
        let Some([from, to]) = self.follow.link_ahead(agent, reach) else { return false };
        let is_free = agent.crossing().is_none()
            && !agent.is_distant()
            && self.paths.pending(slot) < Some(Reason::Order);
        let Some(link) = to.link.filter(|_| is_free) else { return false };
        locomotion::board(&mut self.roster, slot, link, &to);
        self.has_jumped(slot);
        self.tell(slot, AgentEventKind::LinkReached { link, from: from.cell, to: to.cell });
        true
    }

    /// Comes out at the far end of its link.
    pub(super) fn land(&mut self, slot: Slot) {
        let Some(Crossing { link, to, .. }) = self.roster.get(slot).crossing() else { return };
        locomotion::release(&mut self.roster, slot);
        self.jump(slot, to.into());
        self.follow.land(self.roster.get(slot), link);
        self.tell(slot, AgentEventKind::LinkCrossed { link });
    }

    /// Keeps those active that the next update has to move. A few in each update may become
    /// distant, or all after one that `was_long`.
    fn end_update(&mut self, dt: f64, was_long: bool, grids: &Grids, anchors: &Anchors) {
        let (mut cursor, mut turn) = (Cursor::default(), grids.frame() as usize);
        while let Some(slot) = self.active.next(&mut cursor) {
            // One whose turn it wasn't keeps its velocity.
            let pose = &mut self.roster.poses[slot];
            let time = match pose.mover {
                Mover::Walking => self.tempo.dt_at(pose.origin.0.cell()).map(|it| it.max(dt)),
                _ => Some(dt),
            };
            let is_moving = time.is_none_or(|time| locomotion::end_update(pose, time));
            let agent = self.roster.get(slot);
            let is_under_way = self.behaviour.goal(slot).is_some()
                && (is_moving || !self.paths.is_unreachable(slot));
            // One who is nudged while at rest doesn't turn.
            let turns = is_under_way || agent.is_external() && self.errands.get(slot).is_none();
            self.bearings.turn(agent, if turns { agent.pose.velocity } else { Point::default() });
            let is_busy = is_under_way
                || agent.crossing().is_some()
                || agent.is_external()
                || self.ground.is_pushed(slot);
            self.active.set(slot, is_moving || is_busy);
            turn += 1;
            if (turn.is_multiple_of(DISTANT_UPDATES) || was_long)
                && self.is_out_of_range(slot, anchors, FAR_MARGIN)
            {
                self.become_distant(slot, grids);
            }
        }
        for slot in self.stalled.drain(..) {
            let queue = if self.roster.get(slot).is_distant() {
                &mut self.distant.landing
            } else {
                &mut self.follow.queue
            };
            queue.push(slot);
        }
        self.paths.end_update(dt);
    }
}
