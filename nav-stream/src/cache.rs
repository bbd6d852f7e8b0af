//! The files that are in memory, and the budget that evicts them.
//!
//! The cache holds a reference to every loaded page and evicts only those that nobody else holds.
//! So whoever lets go of a page never pays for unmapping it, and no lock is held while a file is
//! read or unmapped.

use crate::format::codec::Kind;
use crate::format::{FileId, Page};
use lru::LruCache;
use serde::{Deserialize, Serialize};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// How much of a world may be in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct StreamConfig {
    /// The budget for chunks, graph pages and every [`Share`], in bytes. Default 256 MiB.
    ///
    /// Any value works, since pages in use stay whatever the budget. Answers never depend on it.
    pub memory_bytes: usize,
    /// The most files in memory, and so the most live mappings. Default 16,384: a quarter of what
    /// Linux allows the whole process.
    pub max_files: usize,
}

impl Default for StreamConfig {
    fn default() -> Self {
        Self::with_memory(256 << 20)
    }
}

impl StreamConfig {
    /// The defaults, with a budget of `memory_bytes`.
    pub fn with_memory(memory_bytes: usize) -> Self {
        Self { memory_bytes, max_files: 16_384 }
    }
}

/// Memory that counts against a world's budget, though it can't be evicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Share {
    /// What commits have replaced.
    Edits,
    /// The scratch of searches.
    Searches,
    /// Cached and delivered routes.
    Routes,
    /// Agents and their crowd.
    Agents,
}

/// What a world has in memory now, and what it has loaded since it was opened.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StreamStats {
    /// [`StreamConfig::memory_bytes`].
    pub budget_bytes: usize,
    /// Bytes of chunk files.
    pub chunk_bytes: usize,
    /// Bytes of graph and index pages.
    pub graph_bytes: usize,
    /// Bytes of [`Share::Edits`].
    pub edit_bytes: usize,
    /// Bytes of [`Share::Searches`].
    pub search_bytes: usize,
    /// Bytes of [`Share::Routes`].
    pub route_bytes: usize,
    /// Bytes of [`Share::Agents`].
    pub agent_bytes: usize,
    /// Chunk files in memory.
    pub resident_chunks: usize,
    /// Files of all kinds in memory.
    pub resident_files: usize,
    /// Those of them that are mapped.
    pub mappings: usize,
    /// Files of all kinds that were loaded.
    pub loads: u64,
    /// Those of them that were chunks.
    pub chunk_loads: u64,
    /// Loads that ended in an error.
    pub failed_loads: u64,
    /// Files that were evicted.
    pub evictions: u64,
    /// Times that a file was wanted and found in memory. A reader asks once for each page it pins.
    pub hits: u64,
}

impl StreamStats {
    /// The bytes of all files in memory.
    pub fn resident_bytes(&self) -> usize {
        self.chunk_bytes + self.graph_bytes
    }

    /// All that counts against the budget. It is above the budget only while what is pinned or
    /// charged doesn't fit.
    pub fn total_bytes(&self) -> usize {
        let shares = [self.edit_bytes, self.search_bytes, self.route_bytes, self.agent_bytes];
        shares.into_iter().fold(self.resident_bytes(), usize::saturating_add)
    }

    /// Counts a file in or out, as `apply` adds or subtracts.
    fn count(&mut self, kind: Kind, page: &Page, apply: fn(usize, usize) -> usize) {
        let is_chunk = kind == Kind::Chunk;
        let bytes = if is_chunk { &mut self.chunk_bytes } else { &mut self.graph_bytes };
        *bytes = apply(*bytes, page.blob().footprint());
        self.resident_chunks = apply(self.resident_chunks, is_chunk.into());
        self.resident_files = apply(self.resident_files, 1);
        self.mappings = apply(self.mappings, page.blob().is_mapped().into());
    }
}

#[derive(Debug)]
pub(crate) struct Cache {
    config: StreamConfig,
    state: Mutex<State>,
    /// A copy of what the state says, to be read without the lock.
    over_budget: AtomicBool,
}

#[derive(Debug)]
struct State {
    pages: LruCache<FileId, Arc<Page>>,
    stats: StreamStats,
}

impl Cache {
    pub(crate) fn new(config: StreamConfig) -> Self {
        let stats = StreamStats { budget_bytes: config.memory_bytes, ..StreamStats::default() };
        let state = Mutex::new(State { pages: LruCache::unbounded(), stats });
        Self { config, state, over_budget: AtomicBool::new(false) }
    }

    pub(crate) fn get(&self, id: FileId) -> Option<Arc<Page>> {
        let mut state = self.lock();
        let page = state.pages.get(&id).cloned();
        state.stats.hits += u64::from(page.is_some());
        page
    }

    /// As [`get`](Self::get), but it doesn't count as a use.
    pub(crate) fn peek(&self, id: FileId) -> Option<Arc<Page>> {
        self.lock().pages.peek(&id).cloned()
    }

    /// Adds `page`, unless another thread was quicker, and makes room for it.
    pub(crate) fn insert(&self, id: FileId, page: Page) -> Arc<Page> {
        let page = Arc::new(page);
        let mut state = self.lock();
        if let Some(first) = state.pages.get(&id) {
            return first.clone();
        }
        state.pages.put(id, page.clone());
        state.stats.count(id.kind, &page, usize::wrapping_add);
        state.stats.loads += 1;
        state.stats.chunk_loads += u64::from(id.kind == Kind::Chunk);
        self.note_pressure(&state);
        drop(state);
        self.trim();
        page
    }

    /// Evicts the least recently used pages until the budget is met or all that remain are held.
    pub(crate) fn trim(&self) {
        // Each round takes the lock anew, so that a game's thread never waits long for it.
        const ROUND: usize = 16;
        let mut unseen = if self.is_over_budget() { self.lock().pages.len() } else { 0 };
        while unseen > 0 && self.is_over_budget() {
            let mut evicted = [const { None }; ROUND];
            let _span = tracing::debug_span!("evict").entered();
            let mut state = self.lock();
            for slot in evicted.iter_mut().take(unseen) {
                if self.note_pressure(&state) {
                    *slot = state.evict_oldest();
                }
            }
            self.note_pressure(&state);
            drop(state);
            drop(evicted);
            unseen = unseen.saturating_sub(ROUND);
        }
    }

    pub(crate) fn charge(&self, share: Share, bytes: usize) {
        let mut state = self.lock();
        *match share {
            Share::Edits => &mut state.stats.edit_bytes,
            Share::Searches => &mut state.stats.search_bytes,
            Share::Routes => &mut state.stats.route_bytes,
            Share::Agents => &mut state.stats.agent_bytes,
        } = bytes;
        self.note_pressure(&state);
    }

    pub(crate) fn count_failure(&self) {
        self.lock().stats.failed_loads += 1;
    }

    #[inline]
    pub(crate) fn is_over_budget(&self) -> bool {
        self.over_budget.load(Ordering::Relaxed)
    }

    pub(crate) fn stats(&self) -> StreamStats {
        self.lock().stats
    }

    fn note_pressure(&self, state: &State) -> bool {
        let over = state.stats.total_bytes() > self.config.memory_bytes
            || state.stats.resident_files > self.config.max_files;
        self.over_budget.store(over, Ordering::Relaxed);
        over
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    /// Removes the oldest page. One that is held is in use now, so it becomes the newest instead.
    fn evict_oldest(&mut self) -> Option<Arc<Page>> {
        let (&id, page) = self.pages.peek_lru()?;
        if Arc::strong_count(page) > 1 {
            self.pages.promote(&id);
            return None;
        }
        self.stats.count(id.kind, page, usize::wrapping_sub);
        self.stats.evictions += 1;
        self.pages.pop(&id)
    }
}
