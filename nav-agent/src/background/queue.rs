//! The jobs that can run, and whose turn it is.

use super::job::{Desk, Job, Stop};
use crate::Priority;
use crate::history::View;
use crate::request::Rota;
use std::collections::VecDeque;

/// At least this many searches of each priority may be under way at once.
pub(crate) const MIN_DESKS: usize = 16;

/// The jobs of one priority.
#[derive(Debug, Default)]
struct Class {
    fresh: VecDeque<Job>,
    begun: VecDeque<Job>,
    /// The jobs that hold a desk, wherever they are.
    seated: usize,
    /// Fresh and begun jobs alternate, so that long searches don't hold up short ones.
    is_fresh_turn: bool,
}

#[derive(Debug)]
pub(super) struct Queue {
    classes: [Class; 3],
    rota: Rota,
    max_seated: usize,
    idle: Vec<Box<Desk>>,
    /// What all desks hold, as they were last seen.
    pub(super) desk_bytes: usize,
    pub(super) latest: View,
    pub(super) finished: VecDeque<Job>,
}

/// A job that a thread has taken, with what the queue needs to know when it returns.
#[derive(Debug)]
pub(crate) struct Turn {
    pub(super) job: Job,
    desk_bytes: usize,
}

impl Queue {
    pub(super) fn new(latest: View, max_seated: usize) -> Self {
        let (classes, rota, idle, finished) = Default::default();
        Self { classes, rota, max_seated, idle, desk_bytes: 0, latest, finished }
    }

    /// Adds a job behind the others of its priority, or before them if it `has_waited` once.
    pub(super) fn add(&mut self, job: Job, has_waited: bool) {
        let class = &mut self.classes[job.request.priority as usize];
        let line = if job.desk.is_some() { &mut class.begun } else { &mut class.fresh };
        if has_waited { line.push_front(job) } else { line.push_back(job) }
    }

    pub(super) fn has_runnable(&self) -> bool {
        self.classes.iter().any(|class| class.has_runnable(self.max_seated))
    }

    /// The priority whose turn it is.
    pub(super) fn next_priority(&mut self) -> Option<Priority> {
        self.rota.pick(|priority| self.classes[priority as usize].has_runnable(self.max_seated))
    }

    pub(super) fn take(&mut self, priority: Priority) -> Option<Turn> {
        let class = &mut self.classes[priority as usize];
        class.is_fresh_turn = !class.is_fresh_turn;
        let can_begin = class.seated < self.max_seated && !class.fresh.is_empty();
        if can_begin && (class.is_fresh_turn || class.begun.is_empty()) {
            return class.fresh.pop_front().map(|job| self.seat(job));
        }
        class.begun.pop_front().map(Turn::of)
    }

    /// Gives a fresh job a desk. If none is idle it makes its own, outside the lock.
    pub(super) fn seat(&mut self, mut job: Job) -> Turn {
        self.classes[job.request.priority as usize].seated += 1;
        job.desk = self.idle.pop();
        job.refresh(&self.latest);
        Turn::of(job)
    }

    /// Takes a job back after its turn. Returns it if it has to wait for a page.
    pub(super) fn put_back(&mut self, turn: Turn, stop: Stop) -> Option<Job> {
        let Turn { job, desk_bytes } = turn;
        self.desk_bytes = self.desk_bytes + bytes_of(&job) - desk_bytes;
        match stop {
            Stop::Finished => self.finish(job),
            Stop::Budget => self.add(job, false),
            Stop::Missing(_) => return Some(job),
        }
        None
    }

    pub(super) fn finish(&mut self, mut job: Job) {
        self.unseat(&mut job);
        self.finished.push_back(job);
    }

    pub(super) fn unseat(&mut self, job: &mut Job) {
        if let Some(desk) = job.leave_desk() {
            self.classes[job.request.priority as usize].seated -= 1;
            self.idle.push(desk);
        }
    }
}

impl Class {
    fn has_runnable(&self, max_seated: usize) -> bool {
        !self.begun.is_empty() || self.seated < max_seated && !self.fresh.is_empty()
    }
}

impl Turn {
    fn of(job: Job) -> Self {
        Self { desk_bytes: bytes_of(&job), job }
    }
}

fn bytes_of(job: &Job) -> usize {
    job.desk.as_ref().map_or(0, |desk| desk.bytes)
}
