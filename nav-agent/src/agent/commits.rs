//! Finding the agents that a commit concerns.
//!
//! What lies near an agent is marked at once, so that nobody walks into a new wall. The routes
//! beyond are compared with the commit later, under the budget.

use super::Agents;
use super::body::{Agent, Phase};
use super::repair::{COST_NOISE, WINDOW_MARGIN};
use super::routes::Purpose;
use super::shared::Shared;
use nav_core::{Budget, Pause, Rect};
use nav_stream::{Commit, Impact, ProfileId, Snapshot};
use std::collections::VecDeque;

/// With more commits than this waiting, every route is reviewed instead.
const MAX_BACKLOG: usize = 64;

/// The commits that routes are still to be compared with.
#[derive(Debug, Default)]
pub(super) struct Backlog {
    commits: VecDeque<Commit>,
    /// The agents from this index up have seen the oldest. Going down, a removal skips nobody.
    cursor: Option<usize>,
}

impl Agents {
    /// `commit` has made a new world out of the `earlier` one.
    pub(crate) fn on_commit(&mut self, commit: &Commit, earlier: Snapshot) {
        self.note_new_world(commit.revision());
        self.notify(|profile| commit.areas(profile));
        if !self.shared.unsure.is_empty() {
            self.shared.earlier.get_or_insert(earlier);
        }
        if self.backlog.commits.len() < MAX_BACKLOG {
            self.backlog.commits.push_back(commit.clone());
        } else {
            self.review_all();
        }
    }

    /// The world has changed, and nobody knows where.
    pub(crate) fn on_reset(&mut self) {
        self.note_new_world(self.revision);
        let everywhere = [Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX)];
        self.notify(|_| &everywhere);
        self.review_all();
    }

    /// Compares routes with the commits that wait.
    pub(super) fn work_off_backlog(&mut self, budget: &mut Budget) -> Result<(), Pause> {
        let (agents, backlog) = (self.agents.values_as_mut_slice(), &mut self.backlog);
        while let Some(commit) = backlog.commits.front() {
            let cursor = backlog.cursor.insert(backlog.cursor.unwrap_or(!0).min(agents.len()));
            while *cursor > 0 {
                budget.check()?;
                *cursor -= 1;
                budget.spend(agents[*cursor].weigh(commit, &mut self.shared));
            }
            backlog.cursor = None;
            backlog.commits.pop_front();
        }
        Ok(())
    }

    fn notify<'a>(&mut self, areas: impl Fn(ProfileId) -> &'a [Rect]) {
        let simulated = std::mem::take(&mut self.shared.simulated);
        for id in simulated.keys() {
            let agent = &mut self.agents[id];
            agent.notice(areas(agent.profile), &mut self.shared);
        }
        self.shared.simulated = simulated;
    }

    fn note_new_world(&mut self, revision: u64) {
        self.revision = revision;
        self.shared.crowd.forget_walls();
        self.shared.tools.planning = None;
    }

    fn review_all(&mut self) {
        self.backlog.commits.clear();
        self.backlog.cursor = None;
        for agent in self.agents.values_mut().filter(|agent| agent.goal.is_some()) {
            agent.way.is_doubted = true;
            agent.review(Purpose::Doubt, &mut self.shared);
        }
    }
}

impl Agent {
    #[inline]
    fn notice(&mut self, areas: &[Rect], shared: &mut Shared) {
        let mut reach = Rect::from(self.cell);
        if !self.way.marks.is_empty() {
            reach = reach.union(self.way.bounds).grown(WINDOW_MARGIN);
        }
        if areas.iter().any(|area| area.contains(self.cell)) {
            shared.unsure.push(self.id);
        }
        for &area in areas {
            if let Some(window) = &mut self.window {
                window.changed(area);
            }
            if reach.intersection(area).is_none()
                || self.way.first_touching(self.position, area.grown(WINDOW_MARGIN)).is_none()
            {
                continue;
            }
            // A cell bears on the moves beside it, and the body reaches into the cells beyond.
            if let Some(index) = self.way.first_touching(self.position, area.grown(2)) {
                self.way.safe = self.way.safe.min(index);
            }
            self.needs.repair = true;
            self.queue(shared);
        }
    }

    /// Puts its route up for review if `commit` may bear on it. The answer is the work done.
    fn weigh(&mut self, commit: &Commit, shared: &mut Shared) -> u64 {
        let (way, profile) = (&self.way, self.profile);
        if self.phase == Phase::CutOff && commit.opened(profile) {
            self.review(Purpose::Shortcut, shared);
            return 2;
        }
        let is_older = way.revision.is_some_and(|revision| revision < commit.revision());
        let Some(goal) = self.goal.filter(|_| is_older) else { return 1 };
        let work = 6 + way.route.hops().len() as u64 / 4;
        let is_used_up = way.is_last && !self.is_distant();
        let is_harmed = !is_used_up && commit.impact(profile, &way.route) == Impact::Harmed;
        let to_beat = || way.remaining(self.position) - COST_NOISE;
        if commit.opened(profile)
            && commit.may_shorten(profile, self.position.cell(), goal, to_beat())
        {
            self.temper.note_opening(commit.areas(profile), shared.now);
            self.review(Purpose::Shortcut, shared);
        }
        if is_harmed {
            self.way.is_doubted = true;
            let is_cut = !self.is_distant() && commit.harms_path(profile, self.way.route.path());
            self.review(if is_cut { Purpose::Mend } else { Purpose::Doubt }, shared);
        }
        work
    }
}
