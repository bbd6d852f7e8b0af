//! Moving the agents through one update.

use super::body::{Agent, Phase};
use super::distant::{FAR_MARGIN, PERIOD_UPDATES};
use super::{AgentId, Agents};
use crate::cache_hint::{AHEAD, warm};
use crate::context::Context;
use crate::crowd::{Crowd, Grids};
use nav_core::{Budget, Grid, Point};
use nav_stream::ProfileId;
use slotmap::DenseSlotMap;

/// An update is cut into steps that the crowd steers well in, but into no more than this.
const MAX_STEPS: f64 = 100.0;
/// What avoidance costs for one walker in one step, in units of work.
const CROWD_WORK: u64 = 30;

/// One of the equal parts of an update.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    pub dt: f64,
    /// Of the whole update.
    pub update_dt: f64,
}

impl Grids for Context {
    fn grid(&mut self, index: usize) -> &mut dyn Grid {
        self.graph(ProfileId(index as u8))
    }
}

impl Agents {
    /// Moves everyone on by `dt` seconds. It records its work, but never stops for the budget.
    pub(crate) fn advance(&mut self, dt: f64, context: &mut Context, budget: &mut Budget) {
        self.check_footings(context, budget);
        let steps = (dt / Crowd::MAX_STEP - 1e-9).ceil().clamp(1.0, MAX_STEPS);
        for _ in 0..steps as u32 {
            self.step(Step { dt: dt / steps, update_dt: dt }, context, budget);
        }
        self.advance_distant(dt, context, budget);
        self.end_update(dt, steps > 1.0, context);
        let shared = &mut self.shared;
        shared.thinking.extend(shared.stalled.drain(..));
        shared.reviews.renew_allowance(dt);
    }

    /// Keeps those active that the next update has to move. A few in each update may become distant,
    /// or all after one that `was_long`.
    fn end_update(&mut self, dt: f64, was_long: bool, context: &Context) {
        let (mut active, mut kept) = (std::mem::take(&mut self.shared.active), 0);
        for index in 0..active.len() {
            let later = active.get(index + AHEAD).and_then(|&id| self.agents.get(id));
            later.inspect(|agent| agent.warm_motion());
            let Some(agent) = self.agents.get_mut(active[index]) else { continue };
            let turn = context.frame() as usize + index + 1;
            if (turn.is_multiple_of(PERIOD_UPDATES) || was_long) && agent.is_out_of_range(context) {
                agent.become_distant(&mut self.shared);
            }
            active[kept] = active[index];
            kept += usize::from(agent.end_update(dt));
        }
        active.truncate(kept);
        self.shared.active = active;
    }

    fn step(&mut self, step: Step, context: &mut Context, budget: &mut Budget) {
        self.step_squads(step, context, budget);
        let Self { agents, shared, .. } = self;
        shared.crowd.warm_shared(shared.active.len());
        for index in 0..shared.active.len() {
            warm_ahead(index, agents, &shared.crowd, |ahead| shared.active.get(index + ahead));
            let id = shared.active[index];
            let Some(mut agent) = agents.get_mut(id).filter(|it| !it.in_squad) else { continue };
            // Whoever meets an absent page stands still, and tries again in the next step.
            if let Some(target) = agent.chase.as_ref().map(|chase| chase.target) {
                let target = agents.get_mut(target).map(|it| it.sighting(shared.steps));
                agent = &mut agents[id];
                let _ = agent.pursue(target, shared, context, budget);
            }
            if !agent.is_distant() && agent.take_step(step, shared, context, budget).is_err() {
                agent.desired_velocity = Point::default();
            }
        }
        budget.spend(2 * shared.active.len() as u64);

        shared.crowd.step(step.dt, context);
        budget.spend(CROWD_WORK * shared.crowd.motions().len() as u64);
        for index in 0..shared.crowd.motions().len() {
            let later = shared.crowd.motions().get(index + AHEAD);
            later
                .and_then(|it| agents.get(*shared.walkers.get(it.id)?))
                .inspect(|it| it.warm_motion());
            let motion = shared.crowd.motions()[index];
            if let Some(agent) = shared.walkers.get(motion.id).and_then(|&id| agents.get_mut(id)) {
                agent.follow_crowd(&motion, step.dt, shared);
            }
        }
        (shared.now, shared.steps) = (shared.now + step.dt, shared.steps + 1);
    }
}

impl Agent {
    fn is_out_of_range(&self, context: &Context) -> bool {
        !self.is_distant() && self.can_be_distant() && !context.is_near(self.position, FAR_MARGIN)
    }

    /// Says whether the next update has to move it.
    fn end_update(&mut self, dt: f64) -> bool {
        let has_moved = self.origin != self.position;
        if dt > 0.0 && !self.is_distant() {
            self.velocity = rate_between(self.origin, self.position, dt);
            (self.origin, self.origin_layer) = (self.position, self.cell.layer);
        }
        let is_busy = self.phase == Phase::Travelling
            || self.crossing.is_some()
            || self.is_external()
            || self.shove != Point::default()
            || self.velocity != Point::default();
        self.in_active = self.chase.is_some() || !self.is_distant() && (has_moved || is_busy);
        self.in_active
    }

    /// Speeds up or slows down over `dt` seconds, with `left` cells to go before it stops.
    #[inline]
    pub(super) fn set_pace(&mut self, left: f64, dt: f64) {
        /// Slowing down never goes below this share of the speed, so that the agent gets there.
        const CREEP: f64 = 0.1;
        let mut wanted = self.options.speed;
        if left < self.options.slowing_radius {
            wanted *= (left / self.options.slowing_radius).max(CREEP);
        }
        self.pace = match self.options.acceleration {
            None => wanted,
            Some(rate) => {
                // The fastest from which steps that are each slower by `change` stop in time.
                let change = rate * dt;
                let stoppable = (0.25 * change * change + 2.0 * rate * left).sqrt() - 0.5 * change;
                let wanted = wanted.min(stoppable.max(change));
                wanted.clamp(self.pace - change, self.pace + change).min(self.options.speed)
            }
        };
    }

    pub(super) fn stand(&mut self) {
        (self.pace, self.desired_velocity) = (0.0, Point::default());
    }
}

/// Asks for the memory of the agents whose turns come next, where `in_line` names the one that is
/// so many turns away: first for an agent itself, and once that has come, for what it points to.
#[inline]
pub(super) fn warm_ahead<'a>(
    turn: usize,
    agents: &DenseSlotMap<AgentId, Agent>,
    crowd: &Crowd,
    in_line: impl Fn(usize) -> Option<&'a AgentId>,
) {
    let due = |last: usize| {
        let first = if turn == 0 { 0 } else { last };
        (first..last + 1).filter_map(|ahead| agents.get(*in_line(ahead)?))
    };
    due(2 * AHEAD).for_each(Agent::warm_step);
    for Agent { way, walker, .. } in due(AHEAD) {
        way.marks.iter().skip(way.next.saturating_sub(1)).take(2).for_each(warm);
        walker.iter().for_each(|&id| crowd.warm_body(id));
    }
}

/// The velocity that leads from one position to another in `time`.
#[inline]
pub(super) fn rate_between(from: Point, to: Point, time: f64) -> Point {
    Point::new((to.x - from.x) / time, (to.y - from.y) / time)
}
