//! The commits since a route was planned, which tell whether it still holds.
//!
//! Commits form a chain that only points forward. Whoever holds a route holds the link at which it
//! was last checked, so a commit itself checks nothing, and links that nobody needs are freed.

use crate::Request;
use nav_core::{Budget, Pause, Rect};
use nav_hpa::{Route, Status};
use nav_stream::{Commit, Impact, Snapshot};
use std::sync::{Arc, OnceLock};

/// A route is checked against this many commits in one piece, so that it gains on a world that
/// commits in every frame, however small the budget.
const COMMITS_AT_ONCE: u32 = 4;

/// A place in the chain of commits.
#[derive(Clone, Debug, Default)]
pub(crate) struct Moment(Arc<Link>);

#[derive(Debug, Default)]
struct Link {
    number: u64,
    /// The next commit, or none for a change that the navigator wasn't told about.
    next: OnceLock<(Option<Commit>, Moment)>,
}

impl Drop for Link {
    /// Frees the links that follow in a loop, where recursion could overflow the stack.
    fn drop(&mut self) {
        let mut next = self.next.take();
        while let Some(mut link) = next.and_then(|(_, moment)| Arc::into_inner(moment.0)) {
            next = link.next.take();
        }
    }
}

impl Moment {
    /// How many commits came before.
    pub(crate) fn number(&self) -> u64 {
        self.0.number
    }
}

/// The world at one moment.
#[derive(Clone, Debug)]
pub(crate) struct View {
    pub(crate) snapshot: Snapshot,
    pub(crate) moment: Moment,
}

impl View {
    /// Moves the latest view on by one commit.
    pub(crate) fn advance(&mut self, commit: Option<Commit>, snapshot: Snapshot) {
        let next =
            Moment(Arc::new(Link { number: self.moment.number() + 1, next: OnceLock::new() }));
        let moment = self.moment.0.next.get_or_init(|| (commit, next)).1.clone();
        *self = Self { snapshot, moment };
    }
}

/// How far a route has been checked, and the worst that was found.
#[derive(Clone, Debug)]
pub(crate) struct Watch {
    pub(crate) moment: Moment,
    impact: Impact,
}

impl Watch {
    pub(crate) fn since(moment: Moment) -> Self {
        Self { moment, impact: Impact::None }
    }

    /// What all commits up to now mean for `route`, which answers `request`.
    pub(crate) fn catch_up(
        &mut self,
        request: &Request,
        route: &Route,
        budget: &mut Budget,
    ) -> Result<Impact, Pause> {
        let mut checked = 0;
        while let Some((commit, next)) = self.moment.0.next.get()
            && self.impact < Impact::Harmed
        {
            if checked % COMMITS_AT_ONCE == 0 {
                budget.check()?;
            }
            checked += 1;
            budget.spend(4 + parts(route) / 4);
            let impact = commit.as_ref().map_or(Impact::Harmed, |it| impact(it, request, route));
            (self.impact, self.moment) = (self.impact.max(impact), next.clone());
        }
        Ok(self.impact)
    }
}

/// Without a way to the goal, a route doesn't hold the ends whose blocking would change its status.
fn impact(commit: &Commit, request: &Request, route: &Route) -> Impact {
    let has_end = |area: &Rect| area.contains(request.from) || area.contains(request.to);
    let may_differ =
        route.status() != Status::Found && commit.areas(request.profile).iter().any(has_end);
    let least = if may_differ { Impact::MaybeShorter } else { Impact::None };
    commit.impact(request.profile, route).max(least)
}

/// The turns and hops of a route, which is what copying or checking it costs.
pub(crate) fn parts(route: &Route) -> u64 {
    (route.path().waypoints().len() + route.hops().len()) as u64
}
