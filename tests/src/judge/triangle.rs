//! What a vertical line or cylinder meets of one triangle.

use super::{Floor, Spot};
use fastrand::Rng;

/// A face that is steeper holds nobody up, even for a moment.
const UPRIGHT: f64 = 89.0;

#[derive(Clone, Debug)]
pub(super) struct Triangle {
    corners: [Spot; 3],
    /// Twice as long as its area.
    normal: Spot,
    pub(super) bounds: [Spot; 2],
    pub(super) degrees: f64,
}

impl Triangle {
    /// None if it has no area.
    pub(super) fn new(corners @ [a, b, c]: [Spot; 3]) -> Option<Self> {
        let [p, q] = [b, c].map(|corner| [0, 1, 2].map(|axis| corner[axis] - a[axis]));
        let normal = [(1, 2), (2, 0), (0, 1)].map(|(i, j)| p[i] * q[j] - p[j] * q[i]);
        let bounds = [f64::min, f64::max]
            .map(|pick| [0, 1, 2].map(|axis| pick(a[axis], pick(b[axis], c[axis]))));
        let degrees = normal[0].hypot(normal[2]).atan2(normal[1].abs()).to_degrees();
        (normal != [0.0; 3]).then_some(Self { corners, normal, bounds, degrees })
    }

    /// Zero if it faces down.
    pub(super) fn area_from_above(&self) -> f64 {
        self.normal[1].max(0.0) / 2.0
    }

    pub(super) fn random_spot(&self, rng: &mut Rng) -> Spot {
        let [a, b, c] = self.corners;
        between(a, between(b, c, rng.f64()), rng.f64().sqrt())
    }

    /// Its point that is nearest to a vertical line, if that is within `reach`.
    pub(super) fn floor(&self, x: f64, z: f64, reach: f64) -> Option<Floor> {
        let ([a, ..], [nx, ny, nz]) = (self.corners, self.normal);
        let [near_x, near_z] = nearest(&self.corners, x, z).filter(|_| self.degrees < UPRIGHT)?;
        ((near_x - x).hypot(near_z - z) <= reach).then(|| Floor {
            height: a[1] - (nx * (near_x - a[0]) + nz * (near_z - a[2])) / ny,
            degrees: self.degrees,
            rise: self.bounds[1][1] - self.bounds[0][1],
        })
    }

    /// From a vertical line to the part of it that lies between two heights; infinite if none does.
    pub(super) fn gap(&self, x: f64, z: f64, low: f64, high: f64) -> f64 {
        if self.bounds[1][1] < low || self.bounds[0][1] > high {
            return f64::INFINITY;
        }
        let part = clip(&clip(&self.corners, |y| y - low), |y| high - y);
        nearest(&part, x, z).map_or(f64::INFINITY, |near| (near[0] - x).hypot(near[1] - z))
    }
}

fn between(a: Spot, b: Spot, share: f64) -> Spot {
    [0, 1, 2].map(|axis| a[axis] + (b[axis] - a[axis]) * share)
}

fn edges(polygon: &[Spot]) -> impl Iterator<Item = (Spot, Spot)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// The part of a convex polygon at whose heights `inside` is not negative.
fn clip(polygon: &[Spot], inside: impl Fn(f64) -> f64) -> Vec<Spot> {
    let mut kept = Vec::new();
    for (a, b) in edges(polygon) {
        let (here, there) = (inside(a[1]), inside(b[1]));
        kept.extend((here >= 0.0).then_some(a));
        kept.extend(((here < 0.0) != (there < 0.0)).then(|| between(a, b, here / (here - there))));
    }
    kept
}

/// The point of a convex polygon that is nearest to `x`, `z`, as seen from above.
fn nearest(polygon: &[Spot], x: f64, z: f64) -> Option<[f64; 2]> {
    let side = |(a, b): (Spot, Spot)| (b[0] - a[0]) * (z - a[2]) - (b[2] - a[2]) * (x - a[0]);
    let has_area = edges(polygon).map(side).sum::<f64>().abs() > 1e-7;
    let is_all_on = |sign: f64| edges(polygon).all(|edge| side(edge) * sign > -1e-12);
    if has_area && (is_all_on(1.0) || is_all_on(-1.0)) {
        return Some([x, z]);
    }
    let on_edges = edges(polygon).map(|(a, b)| {
        let (dx, dz) = (b[0] - a[0], b[2] - a[2]);
        let along = ((x - a[0]) * dx + (z - a[2]) * dz) / (dx * dx + dz * dz).max(1e-30);
        let [x, _, z] = between(a, b, along.clamp(0.0, 1.0));
        [x, z]
    });
    on_edges.min_by(|a, b| (a[0] - x).hypot(a[1] - z).total_cmp(&(b[0] - x).hypot(b[1] - z)))
}
