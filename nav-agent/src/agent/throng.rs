//! Chasers that crowd round a target at rest. Only a few can touch it, so the others settle where
//! they have got to.

use nav_core::{Cell, Point};

/// A lone chaser is in the throng with a gap of up to this between the bodies.
const GAP: f64 = 2.0;
/// A pack widens that by so many radii, times the root of its number.
const SPREAD: f64 = 1.5;
/// Seconds for which a chaser tries to get nearer, beyond those that walking would take.
const PATIENCE: f64 = 3.0;
/// The target has moved on when it is this far from its post.
const POST_SLACK: f64 = 0.5;

/// Where a target stands, though others may have nudged it aside.
#[derive(Clone, Copy, Debug)]
pub(super) struct Post {
    pub at: Point,
    pub layer: u8,
}

/// Counts an agent's chasers as they look at it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pack {
    step: u64,
    so_far: u32,
    in_step_before: u32,
}

impl Pack {
    /// Counts one in `step`, and tells how many there are.
    pub(super) fn count_in(&mut self, step: u64) -> u32 {
        if step != self.step {
            *self = Self { step, so_far: 0, in_step_before: self.so_far };
        }
        self.so_far += 1;
        self.so_far.max(self.in_step_before)
    }
}

/// What a chaser knows of the throng round its target.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Throng {
    /// The room that the rest of the pack takes.
    spread: f64,
    /// Since when it has been in the throng, and the target's post then.
    joined: Option<(f64, Post)>,
    /// The cell that it has given up getting to: the nearest to a target that it can't reach.
    pub bay: Option<Cell>,
}

impl Throng {
    pub(super) fn fit(&mut self, pack: u32, radius: f64) {
        self.spread = SPREAD * radius * f64::from(pack - 1).sqrt();
    }

    /// The widest gap to the target that is in the throng. One that `has_settled` may be jostled
    /// farther out.
    pub(super) fn gap(&self, has_settled: bool) -> f64 {
        GAP + self.spread * if has_settled { 2.0 } else { 1.0 }
    }

    /// Takes note that it is in the throng round `post`, if there is one, and tells whether it has
    /// tried long enough. None if it has only just come, or the target has moved on.
    pub(super) fn wait(&mut self, post: Option<Post>, now: f64, speed: f64) -> Option<bool> {
        match self.joined.zip(post) {
            Some(((since, old), post))
                if post.at.distance(old.at) <= POST_SLACK && post.layer == old.layer =>
            {
                Some(now - since > PATIENCE + self.gap(false) / speed)
            }
            _ => {
                (self.joined, self.bay) = (post.map(|post| (now, post)), None);
                None
            }
        }
    }

    /// Whether `aim` is what it has given up. Any other is worth a new try.
    pub(super) fn keeps_from(&mut self, aim: Cell) -> bool {
        if self.bay.take_if(|bay| *bay != aim).is_some() {
            self.joined = None;
        }
        self.bay.is_some()
    }
}
