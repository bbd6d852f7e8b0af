//! Where the game's thread, the workers and the loaders meet.

use super::crew::{Board, Crew, Help};
use super::job::{Job, Stop};
use super::loads::{Arrival, Loads, Need};
use super::round::Round;
use super::runnable::{MIN_SEARCHES, Runnable, Turn};
use crate::clock::Clock;
use crate::history::View;
use crate::{Error, NavigatorConfig};
use nav_core::Budget;
use nav_stream::{PageKey, World};
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// A worker looks for cancellation and more urgent jobs after this much work.
const WORKER_SLICE: u64 = 8192;
/// What passing a job through the job queue counts as.
const TURN_WORK: u64 = 32;

#[derive(Debug)]
pub(crate) struct JobQueue {
    world: World,
    config: NavigatorConfig,
    clock: Clock,
    state: Mutex<State>,
    board: Board,
    can_search: Condvar,
    can_load: Condvar,
    /// Wakes the game's thread at the end of a round, or of the last read before it closes.
    is_settled: Condvar,
}

#[derive(Debug)]
struct State {
    runnable: Runnable,
    loads: Loads,
    round: Round,
    /// The threads that are inside the storage.
    reading: usize,
    /// How often work has been put on the board, while the latest may have parts left.
    posted: Option<u64>,
    posts: u64,
    is_closed: bool,
}

type Locked<'a> = MutexGuard<'a, State>;

/// The game thread's calls.
impl JobQueue {
    pub(crate) fn new(world: World, latest: View, config: NavigatorConfig) -> Self {
        let workers = if config.lockstep { 0 } else { config.threads.workers() };
        let runnable = Runnable::new(latest, MIN_SEARCHES.max(2 * workers));
        let (loads, round, board, can_search, can_load, is_settled) = Default::default();
        let state = Mutex::new(State {
            runnable,
            loads,
            round,
            reading: 0,
            posted: None,
            posts: 0,
            is_closed: false,
        });
        Self {
            world,
            config,
            clock: Clock::start(),
            state,
            board,
            can_search,
            can_load,
            is_settled,
        }
    }

    /// Makes `latest` what searches read that haven't begun.
    pub(crate) fn publish(&self, latest: View) {
        let replaced = std::mem::replace(&mut self.lock().runnable.latest, latest);
        drop(replaced);
    }

    /// Adds jobs, each with whether it has waited its turn before.
    pub(crate) fn submit(&self, jobs: impl Iterator<Item = (Job, bool)>) {
        let mut state = self.lock();
        jobs.for_each(|(job, has_waited)| state.runnable.add(job, has_waited));
        self.wake(state);
    }

    /// Moves the finished jobs to the end of `jobs`.
    pub(crate) fn collect_jobs(&self, jobs: &mut VecDeque<Job>) {
        jobs.append(&mut self.lock().runnable.finished);
    }

    /// Begins a job's turn out of order, for this thread to [`hurry`](Self::hurry).
    pub(crate) fn begin(&self, job: Job) -> Turn {
        self.lock().runnable.begin(job)
    }

    /// Works on a turn, and returns it if it only ran out of budget. Not for lockstep.
    pub(crate) fn hurry(&self, mut turn: Turn, budget: &mut Budget) -> Option<Turn> {
        match turn.job.run(false, budget, &mut Duration::default()) {
            Stop::Budget => return Some(turn),
            stop => self.end_turn(turn, stop),
        }
        None
    }

    /// Leaves a hurried job to the workers.
    pub(crate) fn hand_over(&self, turn: Turn) {
        self.end_turn(turn, Stop::Budget);
    }

    pub(crate) fn ask(&self, pages: impl Iterator<Item = (PageKey, Need)>) {
        let (now, mut state) = (self.clock.elapsed(), self.lock());
        pages.for_each(|(key, need)| _ = state.loads.ask(key, need, now));
        self.wake(state);
    }

    /// Has a loader evict what is over the memory budget.
    pub(crate) fn ask_trim(&self) {
        let mut state = self.lock();
        state.loads.wants_trim = true;
        self.wake(state);
    }

    /// Has a loader build the geometry that waits.
    pub(crate) fn ask_building(&self) {
        let mut state = self.lock();
        state.loads.wants_building = true;
        self.wake(state);
    }

    /// Fails what has waited too long, and moves the reads that have ended to `arrivals`.
    pub(crate) fn collect_pages(&self, arrivals: &mut Vec<Arrival>) {
        let (now, mut state) = (self.clock.elapsed(), self.lock());
        let State { runnable, loads, .. } = &mut *state;
        let was_runnable = runnable.has_runnable();
        loads.expire(now, self.config.load_timeout, runnable);
        arrivals.append(&mut loads.arrivals);
        if !was_runnable && runnable.has_runnable() {
            self.wake(state);
        }
    }

    /// Runs one lockstep round, with whatever help there is. False if no job was there to run.
    pub(crate) fn run_round(&self, budget: &mut Budget, waited: &mut Duration) -> bool {
        let mut state = self.lock();
        let State { runnable, round, .. } = &mut *state;
        match round.open(runnable, budget.left()) {
            0 => return false,
            1 => drop(state),
            _ => self.wake(state),
        }
        while self.help_round(waited) {}
        let clock = Clock::start();
        let mut state = self.wait(&self.is_settled, |state| state.round.is_done());
        *waited += clock.elapsed();
        let State { runnable, round, .. } = &mut *state;
        round.close(runnable, budget);
        true
    }

    /// The pages that are to be read, and the bytes of search scratch.
    pub(crate) fn gauges(&self) -> (usize, usize) {
        let state = self.lock();
        (state.loads.len(), state.runnable.scratch_bytes)
    }

    /// Lets no more work begin.
    pub(super) fn close(&self, waits_for_reads: bool) {
        self.lock().is_closed = true;
        self.can_search.notify_all();
        self.can_load.notify_all();
        if waits_for_reads {
            drop(self.wait(&self.is_settled, |state| state.reading == 0));
        }
    }
}

impl Crew for JobQueue {
    fn share(&self, help: Help, own: &mut dyn FnMut()) {
        self.board.post(help, || {
            let mut state = self.lock();
            state.posts += 1;
            state.posted = Some(state.posts);
            self.wake(state);
            own();
            self.lock().posted = None;
        });
    }
}

/// The calls of any thread.
impl JobQueue {
    /// Does one slice of moving or searching, as a worker. False if there was none to do.
    pub(super) fn help_search(&self) -> bool {
        let posted = self.lock().posted;
        if let Some(number) = posted {
            if !self.board.help() {
                self.lock().posted.take_if(|latest| *latest == number);
            }
            return true;
        }
        match self.config.lockstep {
            true => self.help_round(&mut Duration::default()),
            false => self.search(&mut Budget::new(WORKER_SLICE)),
        }
    }

    /// Gives the next job a turn. False if there was none. Not for lockstep.
    pub(crate) fn search(&self, budget: &mut Budget) -> bool {
        let mut state = self.lock();
        let priority = if state.is_closed { None } else { state.runnable.next_priority() };
        let turn = priority.and_then(|priority| state.runnable.take(priority));
        drop(state);
        let Some(mut turn) = turn else { return false };
        let stop = turn.job.run(false, budget, &mut Duration::default());
        budget.spend(TURN_WORK);
        self.end_turn(turn, stop);
        true
    }

    /// Reads the most urgent page, or else evicts or builds. False if there was nothing to do.
    pub(crate) fn load(&self) -> bool {
        let mut state = self.lock();
        let Some(key) = (if state.is_closed { None } else { state.loads.begin() }) else {
            if !std::mem::take(&mut state.loads.wants_trim) {
                return self.build(state);
            }
            drop(state);
            self.world.trim();
            return true;
        };
        state.reading += 1;
        drop(state);
        let loaded = Error::catch(|| self.world.load(key)).and_then(|loaded| Ok(loaded?));
        let mut state = self.lock();
        let State { runnable, loads, reading, is_closed, .. } = &mut *state;
        *reading -= 1;
        loads.finish((key, loaded), runnable);
        if *is_closed {
            self.is_settled.notify_all();
        }
        self.wake(state);
        true
    }

    /// Sleeps until there is something to search. False once the job queue is closed.
    pub(super) fn await_search(&self) -> bool {
        let has_work = |state: &State| state.is_closed || self.has_searches(state);
        !self.wait(&self.can_search, has_work).is_closed
    }

    /// Sleeps until there is something to load. False once the job queue is closed.
    pub(super) fn await_load(&self) -> bool {
        !self.wait(&self.can_load, |state| state.is_closed || state.loads.has_work()).is_closed
    }

    /// Builds one piece of geometry. That reads files, so it counts as a read.
    fn build(&self, mut state: Locked) -> bool {
        let loads = &mut state.loads;
        if loads.is_building || !std::mem::take(&mut loads.wants_building) || state.is_closed {
            return false;
        }
        (state.loads.is_building, state.reading) = (true, state.reading + 1);
        drop(state);
        let has_built = self.world.build();
        let mut state = self.lock();
        (state.loads.is_building, state.reading) = (false, state.reading - 1);
        state.loads.wants_building |= has_built;
        if state.is_closed {
            self.is_settled.notify_all();
        }
        has_built
    }

    fn end_turn(&self, turn: Turn, stop: Stop) {
        let (now, mut state) = (self.clock.elapsed(), self.lock());
        if let (Some(job), Stop::Missing(key)) = (state.runnable.put_back(turn, stop), stop) {
            state.loads.park(job, key, now);
        }
        self.wake(state);
    }

    fn help_round(&self, waited: &mut Duration) -> bool {
        let mut state = self.lock();
        let Some((place, mut turn)) = state.round.open.pop() else { return false };
        let mut budget = Budget::new(state.round.share);
        drop(state);
        let stop = turn.job.run(true, &mut budget, waited);
        let mut state = self.lock();
        state.round.hand_in(place, turn, stop, budget.spent() + TURN_WORK);
        if state.round.is_done() && self.config.threads.workers() > 0 {
            self.is_settled.notify_one();
        }
        true
    }

    fn has_searches(&self, state: &State) -> bool {
        if state.posted.is_some() {
            true
        } else if self.config.lockstep {
            !state.round.open.is_empty()
        } else {
            state.runnable.has_runnable()
        }
    }

    /// Unlocks, then wakes the threads that have work.
    fn wake(&self, state: Locked) {
        let can_search = self.config.threads.workers() > 0 && self.has_searches(&state);
        let can_load = self.config.threads.has_loaders() && state.loads.has_work();
        drop(state);
        if can_search {
            self.can_search.notify_all();
        }
        if can_load {
            self.can_load.notify_all();
        }
    }

    fn wait(&self, signal: &Condvar, until: impl Fn(&State) -> bool) -> Locked<'_> {
        signal
            .wait_while(self.lock(), |state| !until(state))
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn lock(&self) -> Locked<'_> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
