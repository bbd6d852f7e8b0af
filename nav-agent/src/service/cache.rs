//! Routes that were found lately, for requests with the same ends or nearby ones.

use crate::history::{Moment, Watch, parts};
use crate::{NavigatorConfig, Request};
use lru::LruCache;
use nav_core::{Budget, Cell, Pause};
use nav_hpa::{Hop, Mode, Route, Splicer};
use nav_stream::{Impact, ProfileId};
use std::num::NonZeroUsize;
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
    let reach = if can_merge(request) { steps / REACH_DIVISOR } else { 0 };
    let is_alike = (request.profile, request.options) == (other.profile, other.options);
    (is_alike && starts.max(goals) <= reach).then_some(starts + goals)
}

type Key = (Cell, Cell, ProfileId, Mode);

fn key(request: &Request) -> Key {
    (request.from, request.to, request.profile, request.options.mode)
}

#[derive(Debug)]
struct Entry {
    request: Request,
    route: Arc<Route>,
    watch: Watch,
}

/// An entry is checked against commits only when it is wanted.
#[derive(Debug)]
pub(super) struct Cache {
    entries: LruCache<Key, Entry>,
    /// Routes of dropped entries, kept for their memory.
    spare: Vec<Arc<Route>>,
    bytes: usize,
    /// Zero if the cache is off.
    max_bytes: usize,
}

impl Cache {
    pub(super) fn new(config: &NavigatorConfig) -> Self {
        let capacity = NonZeroUsize::new(config.cache_routes);
        let entries = LruCache::new(capacity.unwrap_or(NonZeroUsize::MIN));
        Self {
            entries,
            spare: Vec::new(),
            bytes: 0,
            max_bytes: capacity.map_or(0, |_| config.cache_bytes),
        }
    }

    pub(super) fn is_on(&self) -> bool {
        self.max_bytes > 0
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
            let (nearest, work) = self.nearest(request);
            let Some((gap, key, entry)) =
                nearest.and_then(|(gap, key)| Some((gap, key, self.entries.get_mut(&key)?)))
            else {
                budget.spend(work);
                return Ok(None);
            };
            let holds = entry.watch.catch_up(&entry.request, &entry.route, budget)? == Impact::None;
            budget.spend(work);
            if holds {
                return Ok(self.entries.peek(&key).map(|entry| (gap, &entry.route)));
            }
            let dropped = self.entries.pop_entry(&key);
            self.recycle(dropped);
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
        while self.bytes + bytes > self.max_bytes {
            let oldest = self.entries.pop_lru();
            self.recycle(oldest);
        }
        let mut copy = self.spare.pop().unwrap_or_default();
        Arc::make_mut(&mut copy).clone_from(route);
        budget.spend(1 + parts(route) / 16);
        self.bytes += bytes;
        let entry = Entry { request, route: copy, watch: Watch::since(now) };
        let replaced = self.entries.push(key(&request), entry);
        self.recycle(replaced);
    }

    /// Drops the entries that lag too far behind `now`. A use brings an entry up to date, so those
    /// are the least recently used.
    pub(super) fn prune(&mut self, now: &Moment) {
        let lags =
            |(_, entry): (&Key, &Entry)| now.number() - entry.watch.moment.number() > MAX_LAG;
        while self.entries.peek_lru().is_some_and(lags) {
            let oldest = self.entries.pop_lru();
            self.recycle(oldest);
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let routes = self.entries.iter().map(|(_, entry)| &entry.route).chain(&self.spare);
        routes.map(|route| route.heap_bytes()).sum()
    }

    /// The entry with the smallest gap, and the work of finding it.
    fn nearest(&self, request: &Request) -> (Option<(u32, Key)>, u64) {
        let rate = |entry: &Entry| Some((gap(request, &entry.request)?, key(&entry.request)));
        match self.entries.peek(&key(request)).and_then(rate) {
            None if can_merge(request) => {
                let near = self.entries.iter().filter_map(|(_, entry)| rate(entry));
                (near.min_by_key(|&(gap, _)| gap), 1 + self.len() as u64 / 8)
            }
            same => (same, 1),
        }
    }

    fn recycle(&mut self, dropped: Option<(Key, Entry)>) {
        let Some((_, Entry { route, .. })) = dropped else { return };
        self.bytes -= size(&route);
        // A roomy buffer would let the cache hold more memory than it counts.
        if route.heap_bytes() <= 2 * self.max_bytes / self.entries.cap() {
            self.spare.push(route);
        }
    }
}

fn can_merge(request: &Request) -> bool {
    request.from.steps_to(request.to) >= MIN_MERGED_STEPS && request.options.mode != Mode::Exact
}

/// What a route counts as. Its capacity would depend on what the buffer held before.
fn size(route: &Route) -> usize {
    const WAYPOINT_BYTES: usize = 32;
    const HOP_BYTES: usize = 80;
    const { assert!(size_of::<Hop>() <= HOP_BYTES) };
    route.path().waypoints().len() * WAYPOINT_BYTES + route.hops().len() * HOP_BYTES
}
