//! Routes that were found lately, for requests with the same ends or nearby ones.

use crate::history::{Moment, Watch, parts};
use crate::{NavigatorConfig, Request};
use nav_core::{Budget, Pause};
use nav_hpa::{Hop, Mode, Route, Splicer};
use nav_stream::Impact;
use std::sync::Arc;

/// An entry that has gone unused for this many commits is dropped, since it keeps them all alive.
const MAX_LAG: u64 = 1024;
/// Ends may be apart by this part of the way. On a shorter route the detour would weigh too much.
const REACH_DIVISOR: u32 = 16;
/// Shorter routes are as quickly searched as spliced.
const MIN_MERGED_STEPS: u32 = 128;

/// How far the ends of `request` are from those of `other`, if it may build on the other's route.
pub(super) fn gap(request: &Request, other: &Request) -> Option<u32> {
    let (starts, goals) = (request.from.steps_to(other.from), request.to.steps_to(other.to));
    let is_level = (request.from.layer, request.to.layer) == (other.from.layer, other.to.layer);
    if !is_level || starts.max(goals) > Splicer::REACH {
        return None;
    }
    let steps = request.from.steps_to(request.to);
    let can_merge = steps >= MIN_MERGED_STEPS && request.options.mode != Mode::Exact;
    let reach = if can_merge { steps / REACH_DIVISOR } else { 0 };
    let is_alike = (request.profile, request.options) == (other.profile, other.options);
    (is_alike && starts.max(goals) <= reach).then_some(starts + goals)
}

#[derive(Debug)]
struct Entry {
    request: Request,
    route: Arc<Route>,
    watch: Watch,
    last_used: u64,
}

/// A least recently used cache. An entry is checked against commits only when it is wanted.
#[derive(Debug, Default)]
pub(super) struct Cache {
    entries: Vec<Entry>,
    /// Routes of dropped entries, kept for their memory.
    spare: Vec<Arc<Route>>,
    clock: u64,
    bytes: usize,
    max_routes: usize,
    max_bytes: usize,
}

impl Cache {
    pub(super) fn new(config: &NavigatorConfig) -> Self {
        Self { max_routes: config.cache_routes, max_bytes: config.cache_bytes, ..Self::default() }
    }

    pub(super) fn is_on(&self) -> bool {
        self.max_routes > 0 && self.max_bytes > 0
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The route that still holds and has the nearest ends, with their [`gap`].
    pub(super) fn find(
        &mut self,
        request: &Request,
        budget: &mut Budget,
    ) -> Result<Option<(u32, &Arc<Route>)>, Pause> {
        loop {
            let entries = self.entries.iter().enumerate();
            let near = entries.filter_map(|(place, it)| Some((gap(request, &it.request)?, place)));
            let Some((gap, place)) = near.min() else {
                budget.spend(self.scan_work());
                return Ok(None);
            };
            let entry = &mut self.entries[place];
            let holds = entry.watch.catch_up(&entry.request, &entry.route, budget)? == Impact::None;
            budget.spend(self.scan_work());
            if holds {
                self.clock += 1;
                self.entries[place].last_used = self.clock;
                return Ok(Some((gap, &self.entries[place].route)));
            }
            self.remove(place);
        }
    }

    /// Keeps a copy of a route that holds at `now`.
    pub(super) fn insert(
        &mut self,
        request: Request,
        route: &Route,
        now: Moment,
        budget: &mut Budget,
    ) {
        let bytes = size(route);
        if !self.is_on() || bytes > self.max_bytes {
            return;
        }
        while self.entries.len() >= self.max_routes || self.bytes + bytes > self.max_bytes {
            let oldest = (0..self.entries.len()).min_by_key(|&at| self.entries[at].last_used);
            budget.spend(self.scan_work());
            self.remove(oldest.unwrap_or_default());
        }
        let mut copy = self.spare.pop().unwrap_or_default();
        Arc::make_mut(&mut copy).clone_from(route);
        budget.spend(parts(route) / 16);
        (self.clock, self.bytes) = (self.clock + 1, self.bytes + bytes);
        let (watch, last_used) = (Watch::since(now), self.clock);
        self.entries.push(Entry { request, route: copy, watch, last_used });
    }

    /// Drops the entries that lag too far behind `now`.
    pub(super) fn prune(&mut self, now: &Moment) {
        for place in (0..self.entries.len()).rev() {
            if now.number() - self.entries[place].watch.moment.number() > MAX_LAG {
                self.remove(place);
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let routes = self.entries.iter().map(|entry| &entry.route).chain(&self.spare);
        routes.map(|route| route.heap_bytes()).sum()
    }

    fn remove(&mut self, place: usize) {
        let Entry { route, .. } = self.entries.swap_remove(place);
        self.bytes -= size(&route);
        // A roomy buffer would let the cache hold more memory than it counts.
        if route.heap_bytes() <= 2 * self.max_bytes / self.max_routes {
            self.spare.push(route);
        }
    }

    fn scan_work(&self) -> u64 {
        1 + self.entries.len() as u64 / 8
    }
}

/// What a route counts as. Its capacity would depend on what the buffer held before.
fn size(route: &Route) -> usize {
    const WAYPOINT_BYTES: usize = 32;
    const HOP_BYTES: usize = 80;
    const { assert!(size_of::<Hop>() <= HOP_BYTES) };
    route.path().waypoints().len() * WAYPOINT_BYTES + route.hops().len() * HOP_BYTES
}
