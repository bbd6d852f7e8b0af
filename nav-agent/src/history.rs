//! The commits since a route was planned, and the one judge of whether it still holds.
//!
//! Commits form a chain that only points forward. Whoever holds a route holds the link at which it
//! was last checked, so a commit itself checks nothing, and links that nobody needs are freed.

use crate::Request;
use nav_core::{Budget, Cell, Path, Pause, Rect};
use nav_hpa::{Route, Status};
use nav_stream::{Commit, Impact, ProfileId, Snapshot};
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
    next: OnceLock<(Change, Moment)>,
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

    /// The change that followed, and the moment after it.
    pub(crate) fn next(&self) -> Option<&(Change, Self)> {
        self.0.next.get()
    }

    /// Whether any later commit may have cut `path`.
    pub(crate) fn is_cut_since(&self, profile: ProfileId, path: &Path) -> bool {
        let mut later = std::iter::successors(self.next(), |(_, moment)| moment.next());
        path.start().is_some() && later.any(|(change, _)| change.harms_path(profile, path))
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
    pub(crate) fn advance(&mut self, change: Change, snapshot: Snapshot) {
        let next =
            Moment(Arc::new(Link { number: self.moment.number() + 1, next: OnceLock::new() }));
        let moment = self.moment.0.next.get_or_init(|| (change, next)).1.clone();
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
        while let Some((change, next)) = self.moment.next()
            && self.impact < Impact::Harmed
        {
            if checked % COMMITS_AT_ONCE == 0 {
                budget.check()?;
            }
            checked += 1;
            budget.spend(4 + parts(route) / 4);
            let Request { profile, from, to, .. } = *request;
            let impact = change.impact(Journey { profile, from, to, cost: route.cost() }, route);
            (self.impact, self.moment) = (self.impact.max(impact), next.clone());
        }
        Ok(self.impact)
    }
}

/// A search's result as it is delivered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Answer<'a> {
    pub(crate) route: &'a Route,
    pub(crate) now: &'a Moment,
    /// Whether it held only when its search began, and should be asked for again.
    pub(crate) is_stale: bool,
}

/// What a route is still needed for, and the cost that another would have to beat.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Journey {
    pub(crate) profile: ProfileId,
    pub(crate) from: Cell,
    pub(crate) to: Cell,
    pub(crate) cost: f64,
}

/// How the world differs from the moment before. It may raise a false alarm, but misses nothing.
#[derive(Debug)]
pub(crate) struct Change {
    /// None if the world was committed behind the navigator's back, so anything may differ.
    pub(crate) commit: Option<Commit>,
    /// A bit for each profile, or for several: whether a way may now lead between cells that had none.
    pub(crate) connects: u64,
}

impl Change {
    pub(crate) fn connects(&self, profile: ProfileId) -> bool {
        self.connects >> (profile.index() % 64) & 1 != 0
    }

    /// Rectangles round the cells that differ.
    pub(crate) fn areas(&self, profile: ProfileId) -> &[Rect] {
        const EVERYWHERE: &[Rect] = &[Rect::new(i32::MIN, i32::MIN, i32::MAX, i32::MAX)];
        self.commit.as_ref().map_or(EVERYWHERE, |commit| commit.areas(profile))
    }

    pub(crate) fn impact(&self, journey: Journey, route: &Route) -> Impact {
        if self.harms(journey.profile, route) {
            Impact::Harmed
        } else if self.may_improve(journey, route.status()) {
            Impact::MaybeShorter
        } else {
            Impact::None
        }
    }

    pub(crate) fn harms(&self, profile: ProfileId, route: &Route) -> bool {
        self.commit.as_ref().is_none_or(|it| it.impact(profile, route) == Impact::Harmed)
    }

    pub(crate) fn harms_path(&self, profile: ProfileId, path: &Path) -> bool {
        self.commit.as_ref().is_none_or(|commit| commit.harms_path(profile, path))
    }

    /// Whether a search that ended in `status` may now find a cheaper route, or end otherwise.
    pub(crate) fn may_improve(&self, journey: Journey, status: Status) -> bool {
        let (Some(commit), Journey { profile, from, to, cost }) = (&self.commit, journey) else {
            return true;
        };
        let has_end = |area: &Rect| area.contains(from) || area.contains(to);
        let touches_end = || commit.areas(profile).iter().any(has_end);
        match status {
            Status::Found => commit.may_shorten(profile, from, to, cost),
            Status::Unreachable => self.connects(profile) || touches_end(),
            Status::StartBlocked | Status::GoalBlocked | Status::OutOfBounds => touches_end(),
            _ => commit.opened(profile) || touches_end(),
        }
    }
}

/// The turns and hops of a route, which is what copying or checking it costs.
pub(crate) fn parts(route: &Route) -> u64 {
    (route.path().waypoints().len() + route.hops().len()) as u64
}
