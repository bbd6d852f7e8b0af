//! Counters for profilers and debug overlays.

use crate::game::with_world;
use crate::memory::{Growing, growing};
use crate::{Status, WorldId};

/// What a world holds now, and what it has done since it was opened.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Stats {
    /// The size of this struct.
    pub size: u32,
    /// Agents, now.
    pub agents: u32,
    /// Updates.
    pub frames: u64,
    /// Commits that changed the world.
    pub commits: u64,
    /// The bytes that count against the memory budget, now.
    pub memory_bytes: u64,
    /// Those of them that are files.
    pub resident_bytes: u64,
    /// Chunks in memory, now.
    pub resident_chunks: u64,
    /// Files that were read.
    pub loads: u64,
    /// Files that are being read or wait to be, now.
    pub loads_pending: u64,
    /// Reads that failed.
    pub failed_loads: u64,
    /// Files that were evicted.
    pub evictions: u64,
    /// Routes of requests and agents that wait for an answer, now.
    pub routes_pending: u64,
    /// Routes that were answered.
    pub routes_answered: u64,
    /// Those of them that came from the cache.
    pub cache_hits: u64,
    /// The nodes that their searches expanded.
    pub expanded: u64,
    /// The seconds that updates have waited for files and workers.
    pub waited: f64,
    /// The last update's seconds for streaming.
    pub streaming_time: f64,
    /// Its seconds for commits.
    pub commit_time: f64,
    /// Its seconds for requests.
    pub request_time: f64,
    /// Its seconds for agents' thinking.
    pub thinking_time: f64,
    /// Its seconds for agents' moving.
    pub moving_time: f64,
}

growing!(Stats);

/// Reads the counters. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_stats(
    world: WorldId,
    out: *mut Stats,
    size: usize,
) -> Status {
    with_world(world, |game| {
        let (counters, memory) = (game.nav.navigator().counters(), game.world().stats());
        let (routes, times) = (counters.routes, counters.last_frame);
        let stats = Stats {
            size: Stats::SIZE,
            agents: game.nav.navigator().agents().len() as u32,
            frames: counters.frames,
            commits: counters.commits,
            memory_bytes: memory.total_bytes() as u64,
            resident_bytes: memory.resident_bytes() as u64,
            resident_chunks: memory.resident_chunks as u64,
            loads: memory.loads,
            loads_pending: counters.loads_pending as u64,
            failed_loads: memory.failed_loads,
            evictions: memory.evictions,
            routes_pending: routes.pending as u64,
            routes_answered: routes.answered,
            cache_hits: routes.cache_hits,
            expanded: routes.expanded,
            waited: counters.waited.as_secs_f64(),
            streaming_time: times.streaming.as_secs_f64(),
            commit_time: times.commit.as_secs_f64(),
            request_time: times.requests.as_secs_f64(),
            thinking_time: times.thinking.as_secs_f64(),
            moving_time: times.moving.as_secs_f64(),
        };
        // SAFETY: the crate's contract.
        unsafe { stats.write(out, size) }
    })
}
