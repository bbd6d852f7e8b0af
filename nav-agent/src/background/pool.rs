//! The threads that serve a board: the navigator's own, or the engine's.

use super::Board;
use crate::{Error, Threads};
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// How long dropping a pool waits for reads. A loader that is still stalled then ends by itself.
const CLOSING_PATIENCE: Duration = Duration::from_secs(1);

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
pub struct Helper(Weak<Board>);

impl Helper {
    /// Searches for a fraction of a millisecond, and returns false if there was nothing to search.
    /// It reads no file, unless the navigator runs in lockstep.
    pub fn search(&self) -> bool {
        self.0.upgrade().is_some_and(|board| board.help_search())
    }

    /// Reads one page or evicts some, and returns false if there was nothing to do.
    pub fn load(&self) -> bool {
        self.0.upgrade().is_some_and(|board| board.load())
    }
}

/// A board and its threads, which end when this is dropped.
#[derive(Debug)]
pub(crate) struct Pool {
    pub(crate) board: Arc<Board>,
    workers: Vec<JoinHandle<()>>,
    loaders: Vec<JoinHandle<()>>,
}

impl Pool {
    pub(crate) fn start(board: Board, threads: Threads) -> Result<Self, Error> {
        let mut pool = Self { board: Arc::new(board), workers: Vec::new(), loaders: Vec::new() };
        if let Threads::Pool { workers, loaders } = threads {
            for number in 0..workers {
                let name = format!("nav worker {number}");
                pool.workers.push(pool.spawn(name, Board::await_search, Board::help_search)?);
            }
            for number in 0..loaders {
                let name = format!("nav loader {number}");
                pool.loaders.push(pool.spawn(name, Board::await_load, Board::load)?);
            }
        }
        Ok(pool)
    }

    pub(crate) fn helper(&self) -> Helper {
        Helper(Arc::downgrade(&self.board))
    }

    fn spawn(
        &self,
        name: String,
        await_work: fn(&Board) -> bool,
        work: fn(&Board) -> bool,
    ) -> Result<JoinHandle<()>, Error> {
        let board = self.board.clone();
        let serve = move || {
            super::courtesy::wake_without_preempting();
            while await_work(&board) {
                while work(&board) {}
            }
        };
        thread::Builder::new().name(name).spawn(serve).map_err(|cause| Error::Thread(cause.into()))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        if !self.board.close(CLOSING_PATIENCE) {
            self.loaders.clear();
        }
        for thread in self.workers.drain(..).chain(self.loaders.drain(..)) {
            // Their panics were caught and reported where they happened.
            _ = thread.join();
        }
    }
}
