//! How often the agents in each block of the world are moved.
//!
//! While moving them all fits the budget, that is in every step. Otherwise the blocks beyond some
//! reach of the anchors take every third or sixth step, which lasts as long as those that it stands
//! for. Neighbours thus move together, and nobody loses time.

use super::roster::Pose;
use super::tuning::{LEAST_REACH, MAX_STEP, MOVING_SHARE};
use crate::streaming::Anchors;
use nav_core::{Cell, Point};

/// The side of a block, as a power of two.
pub(crate) const BLOCK_SHIFT: u32 = 6;
/// The steps that one stands for: within the reach, within twice that, and beyond. Each divides
/// the last.
const STRIDES: [usize; 3] = [1, 3, 6];
const CYCLE: usize = STRIDES[2];

#[derive(Debug, Default)]
pub(crate) struct Tempo {
    /// In cells from an anchor; none while all move in every step.
    reach: Option<f64>,
    anchors: Vec<Point>,
    /// The share of the budget that moving has taken of late.
    load: f64,
    /// The seconds in the last steps, the latest first, and in those that each stride stands for.
    recent: [f64; CYCLE],
    spans: [f64; STRIDES.len()],
    /// The longest stride that leaves a step short enough to steer well.
    longest: usize,
    steps: usize,
}

impl Tempo {
    /// Takes note that moving has taken a `share` of an update's budget.
    pub(crate) fn adapt(&mut self, share: f64, anchors: &Anchors) {
        // One frame that the system has interrupted must not weigh much.
        self.load += (share.min(1.0) - self.load) / CYCLE as f64;
        self.anchors.clear();
        self.anchors.extend(anchors.iter().map(|(_, anchor)| anchor.at));
        let widest = anchors.iter().map(|(_, anchor)| anchor.radius).reduce(f64::max);
        self.reach = widest.map(|it| it.max(LEAST_REACH)).and_then(|widest| match self.load {
            load if load > MOVING_SHARE[1] => {
                Some((self.reach.unwrap_or(widest) * 0.95).max(LEAST_REACH))
            }
            load if load > MOVING_SHARE[0] => self.reach,
            _ => self.reach.map(|reach| reach * 1.01).filter(|&reach| reach < 2.0 * widest),
        });
    }

    pub(crate) fn begin_step(&mut self, dt: f64) {
        self.recent.rotate_right(1);
        self.recent[0] = dt;
        self.spans = STRIDES.map(|stride| self.recent[..stride].iter().sum());
        self.longest = self.spans.iter().rposition(|&it| it <= 1.05 * MAX_STEP).unwrap_or(0);
        self.steps += usize::from(dt > 0.0);
    }

    /// Of this step.
    #[inline]
    pub(crate) fn dt(&self) -> f64 {
        self.recent[0]
    }

    /// [`dt_at`](Self::dt_at) where a pose is, which it reads only if it has to.
    #[inline]
    pub(crate) fn dt_of(&self, pose: &Pose) -> Option<f64> {
        self.reach.map_or(Some(self.dt()), |_| self.dt_at(pose.position.cell()))
    }

    /// The seconds by which this step moves those on `cell`; none if it isn't their turn.
    #[inline]
    pub(crate) fn dt_at(&self, cell: Cell) -> Option<f64> {
        let Some(reach) = self.reach.filter(|_| self.dt() > 0.0) else { return Some(self.dt()) };
        let [x, y] = [cell.x, cell.y].map(|at| at >> BLOCK_SHIFT);
        let gap = |block: i32, at: f64| {
            let half = f64::from(1 << (BLOCK_SHIFT - 1));
            ((f64::from(block << BLOCK_SHIFT) + half - at).abs() - half).max(0.0)
        };
        let gaps = self.anchors.iter().map(|at| gap(x, at.x).max(gap(y, at.y)));
        let class = ((gaps.fold(f64::INFINITY, f64::min) / reach) as usize).min(self.longest);
        let phase = x.wrapping_add(y.wrapping_mul(2)).rem_euclid(CYCLE as i32) as usize;
        (self.steps + phase).is_multiple_of(STRIDES[class]).then_some(self.spans[class])
    }

    /// The seconds in which every block has had a turn, if this step ends them.
    pub(crate) fn round(&self) -> Option<f64> {
        let class = if self.reach.is_some() { self.longest } else { 0 };
        self.steps.is_multiple_of(STRIDES[class]).then_some(self.spans[class])
    }
}
