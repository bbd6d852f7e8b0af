//! Upright boxes, of which everything is built.

use super::Spot;
use std::ops::Range;

/// A building's own coordinates: u and v are level, and y is up.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    origin: Spot,
    sin: f64,
    cos: f64,
}

impl Frame {
    /// Its u axis is turned by `radians` from +X towards +Z.
    pub(super) fn new(origin: Spot, radians: f64) -> Self {
        let (sin, cos) = libm::sincos(radians);
        Self { origin, sin, cos }
    }

    /// The same axes, from another origin.
    pub(super) fn moved(self, u: f64, y: f64, v: f64) -> Self {
        Self { origin: self.spot(u, y, v), ..self }
    }

    pub(super) fn spot(self, u: f64, y: f64, v: f64) -> Spot {
        let Self { origin, sin, cos } = self;
        [origin[0] + u * cos - v * sin, origin[1] + y, origin[2] + u * sin + v * cos]
    }

    pub(super) fn block(self, u: Range<f64>, y: Range<f64>, v: Range<f64>) -> Block {
        Block { frame: self, ends: [u, y, v].map(|range| [range.start, range.end]) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    frame: Frame,
    /// Along u, y and v.
    ends: [[f64; 2]; 3],
}

impl Block {
    /// Indices into [`corners`](Self::corners), anticlockwise as seen from outside.
    pub(super) const FACES: [[usize; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

    /// The bits of a corner's index choose its end of u, y and v.
    pub(super) fn corners(&self) -> [Spot; 8] {
        let [u, y, v] = self.ends;
        std::array::from_fn(|bits| self.frame.spot(u[bits & 1], y[bits >> 1 & 1], v[bits >> 2]))
    }
}
