//! What a navigator has done, for profilers and debug overlays.

use serde::Serialize;
use std::time::Duration;

/// A navigator's counters. They count from its start, unless they say "now". Memory, loads and
/// page hits are in [`World::stats`](nav_stream::World::stats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Counters {
    /// Updates.
    pub frames: u64,
    /// Units of work that updates counted.
    pub work: u64,
    /// Commits that changed the world.
    pub commits: u64,
    /// The routes of requests and agents.
    pub routes: RouteCounters,
    /// Pages that are being read or wait to be, now.
    pub loads_pending: usize,
    /// Pages that anchors pin, now.
    pub anchor_pages: usize,
    /// Pages in reach of an anchor that aren't pinned now: they are on their way, can't be read,
    /// or don't fit half of the memory budget.
    pub anchor_pages_missing: usize,
    /// Updates at whose end more was in memory than the budget allows.
    pub frames_over_memory: u64,
    /// The time that updates have waited for files and workers. Zero for a navigator that runs
    /// free and has loaders.
    pub waited: Duration,
    /// The time of the last update, waits included.
    pub last_frame: PhaseTimes,
}

/// What became of the routes that requests and agents asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RouteCounters {
    /// Routes that are asked for and not yet answered, now: the depth of the queue.
    pub pending: usize,
    /// Answers, "unreachable" included.
    pub answered: u64,
    /// Those of them that were copied from the cache.
    pub cache_hits: u64,
    /// Those of them that share another route's trunk.
    pub merged: u64,
    /// Results that a commit overtook, and that were searched or checked again.
    pub retried: u64,
    /// Searches that ended in an error.
    pub failed: u64,
    /// Portals, jump points and cells that finished searches expanded.
    pub expanded: u64,
    /// Units of work of finished searches, on whichever thread.
    pub work: u64,
    /// Routes in the cache, now.
    pub cached: usize,
}

/// Where the time of an update went. All zero where there is no clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct PhaseTimes {
    /// Taking in loaded pages, and asking for those of anchors.
    pub streaming: Duration,
    /// Repairing the graph.
    pub commit: Duration,
    /// Handing out, searching and delivering routes.
    pub requests: Duration,
    /// Agents refining and repairing their routes.
    pub thinking: Duration,
    /// Agents moving.
    pub moving: Duration,
}
