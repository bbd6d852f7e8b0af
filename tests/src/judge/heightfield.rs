//! Terrain.

use super::Floor;

/// Heights on a square lattice whose first sample lies at x = z = 0.
#[derive(Clone, Debug)]
pub struct Heightfield {
    /// The samples in a row.
    pub width: usize,
    /// The distance between two samples.
    pub spacing: f64,
    /// Row by row. The squares round a NaN are a hole.
    pub heights: Vec<f64>,
}

impl Heightfield {
    /// From a square of samples, of which the largest possible stands for `relief`.
    pub fn of_samples(samples: &[u16], spacing: f64, relief: f64) -> Self {
        let heights = samples.iter().map(|&sample| f64::from(sample) / 65535.0 * relief).collect();
        Self { width: samples.len().isqrt(), spacing, heights }
    }

    /// Engines split a square along either diagonal, so the slope is the gentler of the two, and
    /// the height lies between them.
    pub(super) fn floor(&self, x: f64, z: f64) -> Option<Floor> {
        let split = |at: f64, count: usize| {
            let (at, last) = (at / self.spacing, (count - 1) as f64);
            let first = at.floor().clamp(0.0, last - 1.0);
            (0.0..=last).contains(&at).then_some((first as usize, at - first))
        };
        let ((i, u), (j, v)) = (split(x, self.width)?, split(z, self.heights.len() / self.width)?);
        let corners @ [a, b, c, d] =
            [0, 1, self.width, self.width + 1].map(|on| self.heights[j * self.width + i + on]);
        let [top, bottom, left, right] = [b - a, d - c, c - a, d - b];
        let rising = if u > v { top.hypot(right) } else { bottom.hypot(left) };
        let falling = if u + v < 1.0 { top.hypot(left) } else { bottom.hypot(right) };
        let extreme = |pick: fn(f64, f64) -> f64| corners.into_iter().fold(a, pick);
        let floor = Floor {
            height: a + top * u + left * v + (bottom - top) * u * v,
            degrees: rising.min(falling).atan2(self.spacing).to_degrees(),
            rise: extreme(f64::max) - extreme(f64::min),
        };
        (!floor.height.is_nan()).then_some(floor)
    }
}
