//! Holding the agents' routes against each commit, under the budget.

use super::Paths;
use super::plan::Reason;
use crate::agent::roster::{Agent, Roster};
use crate::agent::slots::Cursor;
use crate::agent::tuning::{COST_NOISE, MAX_BACKLOG};
use crate::history::{Change, Journey, Moment};
use nav_core::{Budget, Pause};
use nav_hpa::Status;

/// How far the routes have been judged.
#[derive(Debug, Default)]
pub(super) struct Sweep {
    /// The next change is the one at work.
    moment: Moment,
    /// The commits after `moment`.
    backlog: u64,
    /// Over the watched agents, and over those that are cut off.
    cursors: [Cursor; 2],
}

impl Sweep {
    pub(super) fn new(moment: Moment) -> Self {
        Self { moment, ..Self::default() }
    }

    fn advance(&mut self, next: Moment) {
        *self = Self { moment: next, backlog: self.backlog - 1, ..Self::default() };
    }
}

/// What the next stage knows of an agent's way.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Followed {
    /// The cost to the goal.
    pub remaining: Option<f64>,
    /// Whether a change may have harmed the outline of a distant agent, and the work of finding out.
    pub outline: (bool, u64),
}

impl Paths {
    /// To be called before each commit is added to the history.
    pub(crate) fn note_commit(&mut self, change: &Change, roster: &Roster) {
        self.tell_hosts(change);
        if self.sweep.backlog >= MAX_BACKLOG {
            while let Some((_, next)) = self.sweep.moment.next() {
                self.sweep.advance(next.clone());
            }
            for slot in Vec::from_iter(self.watched.iter().chain(self.cut_off.iter())) {
                let plan = &mut self.plans[slot];
                plan.is_stale = plan.has_route();
                self.review(roster.get(slot), Reason::Stale);
            }
        }
        self.sweep.backlog += 1;
    }

    /// All routes have been held against the commits before this moment.
    pub(crate) fn judged_until(&self) -> Moment {
        self.sweep.moment.clone()
    }

    /// `way` tells what a change means for the part of an agent's way that the next stage holds.
    pub(crate) fn judge(
        &mut self,
        roster: &Roster,
        way: impl Fn(Agent, &Change) -> Followed,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        loop {
            let moment = self.sweep.moment.clone();
            let Some((change, next)) = moment.next() else { return Ok(()) };
            for pass in 0..1 + usize::from(change.connects != 0) {
                let mut cursor = self.sweep.cursors[pass];
                while let Some(slot) = [&self.watched, &self.cut_off][pass].next(&mut cursor) {
                    budget.check()?;
                    self.sweep.cursors[pass] = cursor;
                    let agent = roster.get(slot);
                    budget
                        .spend(self.judge_one(agent, change, next.number(), || way(agent, change)));
                }
            }
            self.sweep.advance(next.clone());
        }
    }

    /// Schedules a replan if the change that led to moment `number` calls for one. The answer is
    /// the work done.
    fn judge_one(
        &mut self,
        agent: Agent,
        change: &Change,
        number: u64,
        way: impl FnOnce() -> Followed,
    ) -> u64 {
        let (slot, profile) = (agent.slot, agent.grid.profile);
        let held = self.plans.held(slot).filter(|&((_, held_at), _)| held_at < number);
        let Some(((to, _), status)) = held else { return 1 };
        let (plan, has_route, way) = (&self.plans[slot], status == Status::Found, way());
        // The next stage checks the corridor of a simulated agent on the cells themselves.
        let (is_harmed, work) = match agent.is_distant() {
            _ if !has_route => (false, 1),
            true => way.outline,
            false => (
                !plan.is_used_up() && change.harms(profile, &plan.route),
                6 + plan.route.hops().len() as u64 / 4,
            ),
        };
        let is_cut = is_harmed
            && !agent.is_distant()
            && change.commit.is_some()
            && change.harms_path(profile, plan.route.path());
        let from = if has_route { agent.pose.position.cell() } else { agent.pose.cell };
        let cost = way.remaining.unwrap_or(plan.route.cost()) - COST_NOISE;
        if change.may_improve(Journey { profile, from, to, cost }, status) {
            self.plans[slot].backoff.note_opening(change.areas(profile), agent.now);
            self.review(agent, Reason::Shortcut);
        }
        if is_harmed {
            self.plans[slot].is_stale = true;
            self.review(agent, if is_cut { Reason::Cut } else { Reason::Stale });
        }
        work
    }
}
