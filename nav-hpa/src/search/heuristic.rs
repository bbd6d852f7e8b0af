//! How the coarse search measures lengths, and what it expects the rest of a way to cost.

use crate::toll::FAR;
use fearless_simd::{f32x16, i32x16, prelude::*};
use nav_core::{Cell, Estimate, Rect};
use std::f32::consts::SQRT_2;

/// No straight line is shorter than this share of the steps between its ends.
const SHORTEST_LINE: f32 = 0.92;

/// What a way between two portals counts for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Metric {
    /// Its cost on the grid.
    #[default]
    Steps,
    /// That, less what a straight line saves over the steps between its ends. Many chains of
    /// portals have the same cost on the grid, and this tells which is the straightest.
    AnyAngle,
}

impl Metric {
    /// The share of its cost on the grid that a way from `a` to `b` counts for.
    #[inline(always)]
    pub(super) fn share(self, a: Cell, b: Cell) -> f32 {
        let (dx, dy) = (a.x.abs_diff(b.x) as f32, a.y.abs_diff(b.y) as f32);
        match self {
            Self::Steps => 1.0,
            Self::AnyAngle => (dx * dx + dy * dy).max(1.0).sqrt() / steps(a, b).max(1.0),
        }
    }

    /// [`share`](Self::share) under [`AnyAngle`](Self::AnyAngle), for 16 ways.
    #[inline(always)]
    pub(super) fn shares<S: Simd>(dx: f32x16<S>, dy: f32x16<S>) -> f32x16<S> {
        Self::AnyAngle.lengths(dx, dy).max(1.0) / Self::Steps.lengths(dx, dy).max(1.0)
    }

    #[inline(always)]
    fn lengths<S: Simd>(self, dx: f32x16<S>, dy: f32x16<S>) -> f32x16<S> {
        match self {
            Self::Steps => dx.max(dy) + dx.min(dy) * (SQRT_2 - 1.0),
            Self::AnyAngle => (dx * dx + dy * dy).sqrt(),
        }
    }
}

/// The length of the shortest walk from `a` to `b` over open ground.
#[inline(always)]
pub(super) fn steps(a: Cell, b: Cell) -> f32 {
    let (dx, dy) = (a.x.abs_diff(b.x), a.y.abs_diff(b.y));
    dx.max(dy) as f32 + dx.min(dy) as f32 * (SQRT_2 - 1.0)
}

/// An [`Estimate`], weighted and in floats.
#[derive(Debug, Default)]
pub(super) struct Heuristic {
    pub(super) metric: Metric,
    /// Each with what remains from it, the least first.
    beacons: Vec<(Rect, f32)>,
    rate: f32,
}

impl Heuristic {
    pub(super) fn follow(&mut self, estimate: &Estimate, weight: f32) {
        self.rate = estimate.rate().to_f64() as f32 * weight;
        let weight = if self.metric == Metric::AnyAngle { weight * SHORTEST_LINE } else { weight };
        self.beacons.clear();
        let beacons = estimate.beacons().iter();
        self.beacons.extend(beacons.map(|b| (b.area, b.remaining.to_f64() as f32 * weight)));
    }

    /// Expects a walk to `goal` at `rate`, which is a guess and no bound.
    pub(super) fn guess(&mut self, goal: Cell, rate: f32) {
        self.rate = rate;
        self.beacons.clear();
        self.beacons.push((goal.into(), 0.0));
    }

    /// What remains from each of 16 cells.
    #[inline(always)]
    pub(super) fn at<S: Simd>(&self, simd: S, x: i32x16<S>, y: i32x16<S>) -> f32x16<S> {
        let mut least = f32x16::splat(simd, FAR);
        for &(area, remaining) in &self.beacons {
            if remaining > 0.0 && least.simd_le(remaining).all_true() {
                break;
            }
            let dx = (i32x16::splat(simd, area.x0) - x).max(x - area.x1).max(0).to_float();
            let dy = (i32x16::splat(simd, area.y0) - y).max(y - area.y1).max(0).to_float();
            least = least.min(self.metric.lengths(dx, dy) * self.rate + remaining);
        }
        least
    }
}
