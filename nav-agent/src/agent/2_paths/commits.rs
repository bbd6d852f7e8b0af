//! Holding the agents' routes against each commit, under the budget.

use super::Paths;
use super::plan::Reason;
use crate::agent::roster::{Agent, Roster};
use crate::agent::slots::Cursor;
use crate::agent::tuning::{COST_NOISE, MAX_BACKLOG};
use crate::history::{Change, Journey, Moment};
use nav_core::{Budget, Path, Pause};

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

impl Paths {
    /// To be called before each commit is added to the history.
    pub(crate) fn note_commit(&mut self, change: &Change, roster: &Roster) {
        self.tell_hosts(change);
        if self.sweep.backlog >= MAX_BACKLOG {
            while let Some((_, next)) = self.sweep.moment.next() {
                self.sweep.advance(next.clone());
            }
            for slot in Vec::from_iter(self.watched.iter().chain(self.cut_off.iter())) {
                self.plans[slot].is_stale = self.plans[slot].has_route();
                self.review(roster.get(slot), Reason::Stale);
            }
        }
        self.sweep.backlog += 1;
    }

    /// All routes have been held against the commits before this moment.
    pub(crate) fn judged_until(&self) -> Moment {
        self.sweep.moment.clone()
    }

    /// `corridor` gives the cells that an agent has taken off its route, and the cost to its goal.
    pub(crate) fn judge<'a>(
        &mut self,
        roster: &Roster,
        corridor: impl Fn(Agent) -> (&'a Path, Option<f64>),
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
                    budget.spend(self.judge_one(agent, change, next.number(), corridor(agent)));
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
        (leg, remaining): (&Path, Option<f64>),
    ) -> u64 {
        let (plan, profile) = (&mut self.plans[agent.slot], agent.grid.profile);
        let Some((to, _)) = plan.held.filter(|&(_, held_at)| held_at < number) else { return 1 };
        let work = if plan.has_route() { 6 + plan.route.hops().len() as u64 / 4 } else { 1 };
        // The next stage checks the corridor of a simulated agent on the cells themselves.
        let is_harmed = plan.has_route()
            && match agent.is_distant() {
                true => change.harms(profile, &plan.route) || change.harms_path(profile, leg),
                false => !plan.is_used_up() && change.harms(profile, &plan.route),
            };
        let is_cut = is_harmed
            && !agent.is_distant()
            && change.commit.is_some()
            && change.harms_path(profile, plan.route.path());
        plan.is_stale |= is_harmed;
        let from = if plan.has_route() { agent.pose.position.cell() } else { agent.pose.cell };
        let journey = Journey {
            profile,
            from,
            to,
            cost: remaining.unwrap_or(plan.route.cost()) - COST_NOISE,
        };
        if change.may_improve(journey, plan.route.status()) {
            plan.backoff.note_opening(change.areas(profile), agent.now);
            self.review(agent, Reason::Shortcut);
        }
        if is_harmed {
            self.review(agent, if is_cut { Reason::Cut } else { Reason::Stale });
        }
        work
    }
}
