//! The threads that serve a job queue: the navigator's own, or the engine's.

use super::JobQueue;
use crate::{Error, Threads};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

/// Lends the engine's threads to a navigator with [`Threads::Engine`].
///
/// Any number of jobs may call it at once. After the navigator is dropped it has nothing to do.
///
/// ```no_run
/// # fn frame(navigator: &mut nav_agent::Navigator) {
/// # let (spawn_job, spawn_io_job) = (std::thread::spawn, std::thread::spawn);
/// let (searcher, loader) = (navigator.helper(), navigator.helper());
/// spawn_job(move || while searcher.search() {});
/// spawn_io_job(move || while loader.load() {});
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Helper(Weak<JobQueue>);

impl Helper {
    /// Searches for a fraction of a millisecond, and returns false if there was nothing to search.
    /// During an update it helps to move a large crowd. It reads no file, unless the navigator runs
    /// in lockstep.
    pub fn search(&self) -> bool {
        self.0.upgrade().is_some_and(|queue| queue.help_search())
    }

    /// Reads one page or evicts some, and returns false if there was nothing to do.
    pub fn load(&self) -> bool {
        self.0.upgrade().is_some_and(|queue| queue.load())
    }
}

/// A job queue and its threads, which end when this is dropped.
#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) queue: Arc<JobQueue>,
    workers: Vec<JoinHandle<()>>,
    loaders: Vec<JoinHandle<()>>,
    waits_for_reads: bool,
}

impl Pool {
    pub(crate) fn start(queue: JobQueue, threads: Threads) -> Result<Self, Error> {
        let mut pool = Self {
            queue: Arc::new(queue),
            workers: Vec::new(),
            loaders: Vec::new(),
            waits_for_reads: true,
        };
        if let Threads::Pool { workers, loaders } = threads {
            for number in 0..workers {
                let name = format!("nav worker {number}");
                pool.workers.push(pool.spawn(
                    name,
                    JobQueue::await_search,
                    JobQueue::help_search,
                )?);
            }
            for number in 0..loaders {
                let name = format!("nav loader {number}");
                pool.loaders.push(pool.spawn(name, JobQueue::await_load, JobQueue::load)?);
            }
        }
        Ok(pool)
    }

    pub(crate) fn helper(&self) -> Helper {
        Helper(Arc::downgrade(&self.queue))
    }

    /// Has the drop leave the reads that are under way to end by themselves.
    pub(crate) fn detach_loaders(&mut self) {
        self.loaders.clear();
        self.waits_for_reads = false;
    }

    fn spawn(
        &self,
        name: String,
        await_work: fn(&JobQueue) -> bool,
        work: fn(&JobQueue) -> bool,
    ) -> Result<JoinHandle<()>, Error> {
        let queue = self.queue.clone();
        let serve = move || {
            super::courtesy::wake_without_preempting();
            while await_work(&queue) {
                while work(&queue) {}
            }
        };
        thread::Builder::new().name(name).spawn(serve).map_err(|cause| Error::Thread(cause.into()))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.queue.close(self.waits_for_reads);
        for thread in self.workers.drain(..).chain(self.loaders.drain(..)) {
            // Their panics were caught and reported where they happened.
            _ = thread.join();
        }
    }
}
