//! How a navigator is set up.

use crate::Error;
use crate::clock::IS_BARE;
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// The most threads of each kind in a [`Threads::Pool`].
const MAX_THREADS: usize = 256;
/// The cache is scanned for routes with nearby ends, which is quick only while it is small.
const MAX_CACHED_ROUTES: usize = 4096;

/// Who searches and who reads files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Threads {
    /// [`update`](crate::Navigator::update) does both, so a slow read lengthens its frame.
    None,
    /// The navigator starts threads of its own, up to 256 of each kind.
    Pool {
        /// Threads that search, and help to move large crowds. With none, `update` does both.
        workers: usize,
        /// Threads that read files, and mostly sleep. With none, `update` reads.
        loaders: usize,
    },
    /// The engine's job system does both, through a [`Helper`](crate::Helper).
    Engine,
}

impl Threads {
    /// A pool of `workers`, with the default four loaders.
    pub const fn pool(workers: usize) -> Self {
        Self::Pool { workers, loaders: 4 }
    }

    /// How many threads other than the game's are expected to search.
    pub(crate) fn workers(self) -> usize {
        match self {
            Self::None => 0,
            Self::Pool { workers, .. } => workers,
            Self::Engine => 8,
        }
    }

    pub(crate) fn has_loaders(self) -> bool {
        !matches!(self, Self::None | Self::Pool { loaders: 0, .. })
    }
}

impl Default for Threads {
    /// One worker and four loaders; in a browser, none.
    fn default() -> Self {
        if IS_BARE { Self::None } else { Self::pool(1) }
    }
}

/// How a [`Navigator`](crate::Navigator) works. Start from the default and set what applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct NavigatorConfig {
    /// Who searches and who reads files.
    pub threads: Threads,
    /// Whether the same commands give the same events in the same updates, whatever the threads,
    /// the memory budget and the disk. An update then waits for the files that it needs, and its
    /// budget covers the workers' searches too. Default false.
    pub lockstep: bool,
    /// The most requests that may be held, answered or not. Agents don't count. Default 4,096.
    pub max_requests: usize,
    /// The most routes in the cache, up to 4,096. With 0 nothing is cached or merged. Default 256.
    pub cache_routes: usize,
    /// The most bytes of routes in the cache. Default 4 MiB.
    pub cache_bytes: usize,
    /// What needs a file fails after waiting this long for it; never in lockstep. Default 10 s.
    pub load_timeout: Duration,
}

impl Default for NavigatorConfig {
    fn default() -> Self {
        Self {
            threads: Threads::default(),
            lockstep: false,
            max_requests: 4096,
            cache_routes: 256,
            cache_bytes: 4 << 20,
            load_timeout: Duration::from_secs(10),
        }
    }
}

impl NavigatorConfig {
    /// The defaults, running free on `threads`.
    pub fn with_threads(threads: Threads) -> Self {
        Self { threads, ..Self::default() }
    }

    /// The defaults, in lockstep on `threads`.
    pub fn lockstep(threads: Threads) -> Self {
        Self { threads, lockstep: true, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let at_most =
            |name, value: usize, max: usize| Error::within(name, value as f64, max as f64);
        if let Threads::Pool { workers, loaders } = self.threads {
            at_most("the number of workers", workers, MAX_THREADS)?;
            at_most("the number of loaders", loaders, MAX_THREADS)?;
        }
        at_most("cache_routes", self.cache_routes, MAX_CACHED_ROUTES)
    }
}
