//! The pages that are to be read, and who waits for them.

use super::job::Job;
use super::runnable::Runnable;
use crate::Error;
use hashbrown::HashMap;
use nav_stream::{PageKey, Pin};
use std::collections::VecDeque;
use std::time::Duration;

/// Further hints are dropped while this many wait.
const MAX_PREFETCHES: usize = 256;
/// A search that has waited for this part of the timeout leaves its scratch to others.
const PATIENCE_DIVISOR: u32 = 16;

/// What a page is wanted for, least urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Need {
    Prefetch,
    Search,
    Anchor,
    /// An agent or a commit stands still for it.
    Frame,
}

/// How a read that the game's thread asked for has ended.
pub(crate) type Arrival = (PageKey, Result<Pin, Error>);

#[derive(Debug, Default)]
struct Load {
    /// When something began to wait for it.
    awaited_since: Option<Duration>,
    has_begun: bool,
    /// Whether the game's thread wants to hear of it.
    is_reported: bool,
}

#[derive(Debug)]
struct Parked {
    key: PageKey,
    since: Duration,
    job: Job,
}

#[derive(Debug, Default)]
pub(super) struct Loads {
    pending: HashMap<PageKey, Load>,
    /// These two may name a page twice, or one that is already read.
    awaited: VecDeque<PageKey>,
    prefetches: VecDeque<PageKey>,
    parked: Vec<Parked>,
    pub(super) arrivals: Vec<Arrival>,
    /// Whether pages should be evicted, though none was loaded.
    pub(super) wants_trim: bool,
    /// Whether geometry waits to be built. One loader at a time does that.
    pub(super) wants_building: bool,
    pub(super) is_building: bool,
}

impl Loads {
    pub(super) fn len(&self) -> usize {
        self.pending.len()
    }

    pub(super) fn has_work(&self) -> bool {
        self.wants_trim
            || self.wants_building && !self.is_building
            || !self.awaited.is_empty()
            || !self.prefetches.is_empty()
    }

    /// Queues a read, and returns when the wait for that page began.
    pub(super) fn ask(&mut self, key: PageKey, need: Need, now: Duration) -> Duration {
        if need == Need::Prefetch {
            let has_room = self.prefetches.len() < MAX_PREFETCHES;
            if has_room && self.pending.try_insert(key, Load::default()).is_ok() {
                self.prefetches.push_back(key);
            }
            return now;
        }
        let load = self.pending.entry(key).or_default();
        load.is_reported |= need > Need::Search;
        if need == Need::Frame && !load.has_begun {
            self.awaited.push_front(key);
        } else if load.awaited_since.is_none() {
            self.awaited.push_back(key);
        }
        *load.awaited_since.get_or_insert(now)
    }

    pub(super) fn park(&mut self, job: Job, key: PageKey, now: Duration) {
        let since = self.ask(key, Need::Search, now);
        self.parked.push(Parked { key, since, job });
    }

    /// The page to read next.
    pub(super) fn begin(&mut self) -> Option<PageKey> {
        loop {
            let key = self.awaited.pop_front().or_else(|| self.prefetches.pop_front())?;
            if let Some(load) = self.pending.get_mut(&key).filter(|load| !load.has_begun) {
                load.has_begun = true;
                return Some(key);
            }
        }
    }

    /// Hands a page, or its failure, to all that wait for it.
    pub(super) fn finish(&mut self, (key, loaded): Arrival, runnable: &mut Runnable) {
        for Parked { mut job, .. } in self.parked.extract_if(.., |parked| parked.key == key) {
            match &loaded {
                Ok(pin) => {
                    job.adopt(pin);
                    runnable.add(job, true);
                }
                Err(error) => {
                    job.error = Some(error.clone());
                    runnable.finish(job);
                }
            }
        }
        if self.pending.remove(&key).is_some_and(|load| load.is_reported) {
            self.arrivals.push((key, loaded));
        }
    }

    /// Fails whatever has waited longer than `timeout`. The reads go on, and none is begun twice,
    /// so that one stalled file can't use up the loaders.
    pub(super) fn expire(&mut self, now: Duration, timeout: Duration, runnable: &mut Runnable) {
        let is_older = |since: Duration, age| now.saturating_sub(since) > age;
        for parked in &mut self.parked {
            if is_older(parked.since, timeout / PATIENCE_DIVISOR) {
                runnable.reclaim(&mut parked.job);
            }
        }
        for mut parked in self.parked.extract_if(.., |parked| is_older(parked.since, timeout)) {
            parked.job.error = Some(Error::Stalled { page: parked.key, timeout });
            runnable.finish(parked.job);
        }
        for (&page, load) in &mut self.pending {
            if load.is_reported && load.awaited_since.is_some_and(|at| is_older(at, timeout)) {
                load.is_reported = false;
                self.arrivals.push((page, Err(Error::Stalled { page, timeout })));
            }
        }
    }
}
