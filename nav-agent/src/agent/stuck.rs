//! Noticing that an agent gets nowhere, as when physics holds it back at something that the grid
//! doesn't know, or another agent can't get out of its way.

use super::body::{Agent, Phase};
use super::shared::Shared;
use super::{AgentEventKind, Motion};
use crate::crowd;
use nav_core::{Cell, Point, Rect};

/// Seconds for which a spot is shunned.
const SHUNNING_TIME: f64 = 15.0;
/// An agent makes progress if it covers a cell, or this share of what its speed allows.
const PROGRESS_SHARE: f64 = 0.2;
/// One that rebounds from a body seems to make progress. It is stuck if it stays within this many
/// cells for that many times its patience, and the time that a walk across them takes.
const MILLING_CELLS: f64 = 3.0;
const MILLING_PATIENCE: f64 = 3.0;
/// A throng takes this many times as long to give ground as one body does.
const TRAFFIC_PATIENCE: f64 = 4.0;
/// In a narrow passage, two files may drive each other to and fro. One that gets no nearer to its
/// goal for this many times its patience squeezes past.
const TUG_PATIENCE: f64 = 8.0;
/// How far an agent goes without regard for others, where nothing else gets it past them.
const SQUEEZE_RADII: f64 = 5.0;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// Where it last made progress, and for how long it has tried since.
    place: Point,
    tried: f64,
    /// For how long since then it has had the right of way to no avail.
    deadlocked: f64,
    /// A place, and for how long it has been hindered near it with no queue to explain that.
    milling: (Point, f64),
    /// For how long it has been close to the start of its link, without getting onto it.
    loitered: f64,
    /// It squeezes past other agents until this time.
    pub squeezes_until: f64,
    /// The cells that it keeps off if it can, and until when.
    pub shunned: Option<(Rect, f64)>,
}

/// How an agent fares in narrow passages.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Tug {
    goal: Option<Cell>,
    /// The least that has remained of its way there, and for how long it has been hindered since.
    least: f64,
    time: f64,
}

impl Agent {
    /// Others were in its way for `dt` seconds. While the jam moves, that is no reason to look for
    /// another.
    pub(super) fn note_hindrance(&mut self, motion: &crowd::Motion, dt: f64, now: f64) {
        // A chaser in the throng round its target has nowhere to go, and home can wait.
        let must_pass = self.phase == Phase::Travelling && !self.is_homing && !self.is_in_throng();
        if must_pass && motion.is_in_file && !self.is_external() {
            self.note_tug(dt, now);
        }
        let progress = &mut self.progress;
        progress.tried = 0.0;
        if must_pass && motion.is_deadlocked {
            progress.deadlocked += if motion.is_in_traffic { dt / TRAFFIC_PATIENCE } else { dt };
        }

        let (place, time) = &mut progress.milling;
        if !must_pass || motion.is_in_traffic || self.position.distance(*place) > MILLING_CELLS {
            (*place, *time) = (self.position, 0.0);
        }
        *time += dt;
    }

    fn note_tug(&mut self, dt: f64, now: f64) {
        let (remaining, patience) = (self.way.remaining(self.position), self.options.stuck_after);
        if self.tug.goal != self.goal || remaining < self.tug.least - 1.0 {
            self.tug = Tug { goal: self.goal, least: remaining, time: 0.0 };
        }
        self.tug.time += dt;
        if self.tug.time > self.allowance(TUG_PATIENCE) {
            // If that doesn't get it through, the next try comes sooner.
            self.tug.time -= patience;
            self.squeeze(now);
        }
    }

    /// So many `times` its patience, and the time that a walk across the spot takes.
    fn allowance(&self, times: f64) -> f64 {
        times * self.options.stuck_after + 2.0 * MILLING_CELLS / self.options.speed
    }

    fn squeeze(&mut self, now: f64) {
        let length = SQUEEZE_RADII * self.options.radius;
        self.progress.squeezes_until = now + length / self.options.speed;
    }

    /// Takes note that it has tried to get to `aim` for `dt` seconds.
    pub(super) fn watch_progress(&mut self, aim: Point, dt: f64, shared: &mut Shared) {
        let is_milling = self.progress.milling.1 > self.allowance(MILLING_PATIENCE);
        let (progress, patience) = (&mut self.progress, self.options.stuck_after);
        progress.tried += dt;
        if self.position.distance(progress.place)
            >= (PROGRESS_SHARE * self.pace * patience).min(1.0)
        {
            (progress.place, progress.tried, progress.deadlocked) = (self.position, 0.0, 0.0);
        }
        if progress.tried.max(progress.deadlocked) <= patience && !is_milling {
            return;
        }
        progress.milling.1 = 0.0;
        let before = self.position.towards(aim, (1.0 / self.position.distance(aim)).min(1.0));
        let before = before.cell().on(self.cell.layer);
        let near = progress.shunned.filter(|(old, _)| old.grown(3).contains(before));
        let is_deadlocked = std::mem::take(&mut progress.deadlocked) > patience || is_milling;
        if is_deadlocked && near.is_some() && self.options.motion == Motion::Simulated {
            // Shunning has found no way round.
            return self.squeeze(shared.now);
        }
        let area = near.map_or(before.into(), |(old, _)| old.union(before.into()));
        let until = shared.now + SHUNNING_TIME;
        (progress.tried, progress.shunned) = (0.0, Some((area, until)));
        // To the coarse level, the way through the spot would look like a shortcut.
        self.temper.calm_at = self.temper.calm_at.max(until);
        self.needs.repair = true;
        self.queue(shared);
        shared.tell(self.id, AgentEventKind::Stuck { before });
    }

    /// How near it must come to the `start` of a link. If somebody stands there who makes no way, it
    /// boards from beside them in the end.
    pub(super) fn boarding_reach(&mut self, start: Point, dt: f64) -> f64 {
        // It may rebound from the other by a whole stride.
        let beside = 1.0 + 2.0 * self.options.radius + (self.options.speed * dt).min(1.0);
        let progress = &mut self.progress;
        let is_close = self.walker.is_some() && self.position.distance(start) <= beside;
        progress.loitered = if is_close { progress.loitered + dt } else { 0.0 };
        if progress.loitered <= self.options.stuck_after + beside / self.options.speed {
            return 0.5;
        }
        progress.loitered = 0.0;
        beside
    }

    /// Whether its marks lead through a spot that it shuns.
    pub(super) fn crosses_shunned(&mut self, now: f64) -> bool {
        self.progress.shunned.take_if(|(_, until)| *until <= now);
        let shunned = self.progress.shunned;
        shunned.is_some_and(|(area, _)| self.way.first_touching(self.position, area).is_some())
    }
}
