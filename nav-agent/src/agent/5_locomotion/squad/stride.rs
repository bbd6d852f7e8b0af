//! The steps of squad members, timed in beats.

use crate::agent::cells::Step;
use nav_core::{Cell, Dir, Point};

/// The beats of a straight step. A diagonal takes one more, which is near enough to √2 times.
pub(super) const STEP_BEATS: u64 = 2;

/// A step from one beat to another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stride {
    pub from: Cell,
    pub to: Cell,
    /// The cells that a diagonal passes between; `to` for a straight step.
    sides: [Cell; 2],
    pub start: u64,
    pub end: u64,
}

impl Stride {
    /// The stride that takes `step`, one of the `steps` from `from`, at beat `start`.
    pub(super) fn new(from: Cell, step: Step, steps: &[Option<Step>; 8], start: u64) -> Self {
        let side = |dir: Dir| steps[dir as usize].map_or(from.step(dir), |side| side.to);
        let is_diagonal = step.dir.is_diagonal();
        let sides =
            [-1, 1].map(|turn| if is_diagonal { side(step.dir.turned(turn)) } else { step.to });
        Self { from, to: step.to, sides, start, end: start + STEP_BEATS + u64::from(is_diagonal) }
    }

    pub(super) fn is_diagonal(&self) -> bool {
        self.end - self.start > STEP_BEATS
    }

    /// The cells that the body touches on the way, `from` first.
    pub(super) fn cells(&self) -> [Cell; 4] {
        [self.from, self.to, self.sides[0], self.sides[1]]
    }

    /// The position and layer at `phase` of the way through beat `now`.
    pub(super) fn position(&self, now: u64, phase: f64) -> (Point, u8) {
        /// On the very edge, one that leaves a cell and one that enters it could both count as in.
        const PAST_EDGE: f64 = 1e-5;
        let part = ((now - self.start) as f64 + phase) / (self.end - self.start) as f64;
        let part = if (part - 0.5).abs() < PAST_EDGE { 0.5 + PAST_EDGE } else { part };
        let (from, to) = (self.from.centre(), self.to.centre());
        let at = Point::new(from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part);
        (at, if part < 0.5 { self.from.layer } else { self.to.layer })
    }
}
