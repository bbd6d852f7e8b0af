//! The jobs that can run, and whose turn it is.

use super::job::{Job, Scratch, Stop};
use crate::Priority;
use crate::history::View;
use crate::request::RoundRobin;
use std::collections::VecDeque;

/// At least this many searches of each priority may be under way at once.
pub(crate) const MIN_SEARCHES: usize = 16;

/// The jobs of one priority.
#[derive(Debug, Default)]
struct Class {
    fresh: VecDeque<Job>,
    begun: VecDeque<Job>,
    /// The jobs that hold scratch, wherever they are.
    with_scratch: usize,
    /// Fresh and begun jobs alternate, so that long searches don't hold up short ones.
    is_fresh_turn: bool,
}

#[derive(Debug)]
pub(super) struct Runnable {
    classes: [Class; 3],
    round_robin: RoundRobin,
    max_begun: usize,
    idle: Vec<Box<Scratch>>,
    /// What all scratch holds, as they were last seen.
    pub(super) scratch_bytes: usize,
    pub(super) latest: View,
    pub(super) finished: VecDeque<Job>,
}

/// A job that a thread has taken, with what the queue needs to know when it returns.
#[derive(Debug)]
pub(crate) struct Turn {
    pub(super) job: Job,
    scratch_bytes: usize,
}

impl Runnable {
    pub(super) fn new(latest: View, max_begun: usize) -> Self {
        let (classes, round_robin, idle, finished) = Default::default();
        Self { classes, round_robin, max_begun, idle, scratch_bytes: 0, latest, finished }
    }

    /// Adds a job behind the others of its priority, or before them if it `has_waited` once.
    pub(super) fn add(&mut self, job: Job, has_waited: bool) {
        let class = &mut self.classes[job.request.priority as usize];
        let line = if job.scratch.is_some() { &mut class.begun } else { &mut class.fresh };
        if has_waited { line.push_front(job) } else { line.push_back(job) }
    }

    pub(super) fn has_runnable(&self) -> bool {
        self.classes.iter().any(|class| class.has_runnable(self.max_begun))
    }

    /// The priority whose turn it is.
    pub(super) fn next_priority(&mut self) -> Option<Priority> {
        self.round_robin
            .pick(|priority| self.classes[priority as usize].has_runnable(self.max_begun))
    }

    pub(super) fn take(&mut self, priority: Priority) -> Option<Turn> {
        let class = &mut self.classes[priority as usize];
        class.is_fresh_turn = !class.is_fresh_turn;
        let can_begin = class.with_scratch < self.max_begun && !class.fresh.is_empty();
        if can_begin && (class.is_fresh_turn || class.begun.is_empty()) {
            return class.fresh.pop_front().map(|job| self.begin(job));
        }
        class.begun.pop_front().map(Turn::of)
    }

    /// Gives a fresh job scratch. If none is idle it makes its own, outside the lock.
    pub(super) fn begin(&mut self, mut job: Job) -> Turn {
        self.classes[job.request.priority as usize].with_scratch += 1;
        job.scratch = self.idle.pop();
        job.refresh(&self.latest);
        Turn::of(job)
    }

    /// Takes a job back after its turn. Returns it if it has to wait for a page.
    pub(super) fn put_back(&mut self, turn: Turn, stop: Stop) -> Option<Job> {
        let Turn { job, scratch_bytes } = turn;
        self.scratch_bytes = self.scratch_bytes + bytes_of(&job) - scratch_bytes;
        match stop {
            Stop::Finished => self.finish(job),
            Stop::Budget => self.add(job, false),
            Stop::Missing(_) => return Some(job),
        }
        None
    }

    pub(super) fn finish(&mut self, mut job: Job) {
        self.reclaim(&mut job);
        self.finished.push_back(job);
    }

    pub(super) fn reclaim(&mut self, job: &mut Job) {
        if let Some(scratch) = job.release_scratch() {
            self.classes[job.request.priority as usize].with_scratch -= 1;
            self.idle.push(scratch);
        }
    }
}

impl Class {
    fn has_runnable(&self, max_begun: usize) -> bool {
        !self.begun.is_empty() || self.with_scratch < max_begun && !self.fresh.is_empty()
    }
}

impl Turn {
    fn of(job: Job) -> Self {
        Self { scratch_bytes: bytes_of(&job), job }
    }
}

fn bytes_of(job: &Job) -> usize {
    job.scratch.as_ref().map_or(0, |scratch| scratch.bytes)
}
