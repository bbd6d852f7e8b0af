//! Tests one jump or drop against the true geometry.

use super::Body;
use super::face::Face;
use nav_core::{Leap, Obstruction, Patch, Point, Terrain};

/// The most from one place at which the floor's edge is looked for to the next: in cells, and in metres.
const EDGE_STRIDE: (f64, f64) = (0.125, 0.02);
/// Cells from one place at which the body is tested to the next.
const BODY_STRIDE: f64 = 0.5;
/// How far the body may reach into a face, in cells, as it may between two centres.
const GRAZE: f64 = 0.15;

/// A body's way through the air, from one place to stand to another.
pub(super) struct Arc<'a> {
    pub(super) patch: &'a Patch,
    /// All that it may touch.
    pub(super) faces: Vec<&'a Face>,
    pub(super) profile: usize,
    pub(super) body: Body,
    pub(super) cell_size: f64,
    /// Each is a position and a height.
    pub(super) ends: [(Point, f64); 2],
}

impl Arc<'_> {
    /// The metres between the edge that it leaves and the one that it lands behind.
    pub(super) fn gap(&self) -> f64 {
        let [from, to] = self.ends;
        let firm = self.floor_towards(from, to.0) + self.floor_towards(to, from.0);
        (from.0.distance(to.0) - firm) * self.cell_size
    }

    /// Whether nothing is in the body's way. Its rim may brush the ledge that it falls from.
    pub(super) fn is_clear(&self) -> bool {
        let ([(from, start), (to, end)], Body { step, height, .. }) = (self.ends, self.body);
        let (length, radius) = (from.distance(to), self.body.radius - GRAZE);
        let is_free = |at: Point, [feet, top]: [f64; 2], radius: f64| {
            let (low, high) = (feet + step, top + height - 1e-3);
            let mut level = self.faces.iter().filter(|it| it.high[2] > low && it.low[2] < high);
            level.all(|face| face.slice(low, high).distance(at) >= radius)
        };
        let is_underground = self.ground(from).is_some_and(|ground| ground > start + step);
        let pieces = (length / BODY_STRIDE).ceil();
        let flies = (1..pieces as u32).map(|piece| f64::from(piece) / pieces).all(|share| {
            let at = from.towards(to, share);
            let [feet, top] = [end - start, (end - start).max(0.0)]
                .map(|rise| start + Leap::arc(length * self.cell_size, rise, share));
            (is_underground || self.ground(at).is_none_or(|ground| ground <= feet + step))
                && is_free(at, [top, top], radius)
                && is_free(at, [feet, top], BODY_STRIDE / 2.0)
        });
        flies && is_free(to, [end, start.max(end)], radius)
    }

    /// The height of the bare ground. Blocked land is a wall.
    fn ground(&self, at: Point) -> Option<f64> {
        let mut surfaces = (0..self.patch.layers()).map(|it| self.patch.get(at.cell().on(it)));
        let bare = surfaces.find(|it| it.height.is_some() && it.headroom.is_none())?;
        if bare.terrain == Terrain::BLOCKED {
            Some(f64::INFINITY)
        } else {
            bare.height.map(f64::from)
        }
    }

    /// For how many cells the floor under `from` goes on towards `to`.
    fn floor_towards(&self, (from, start): (Point, f64), to: Point) -> f64 {
        let length = from.distance(to);
        let way = [(to.x - from.x) / length, (to.y - from.y) / length];
        let is_floor =
            |face: &&&Face| face.terrain.is_some() && face.steepness <= self.body.gradient;
        // Off the line between centres, which the edges of a modelled level may run along.
        let aside = Point::new(from.x + 1e-4, from.y + 3e-4);
        let sections: Vec<_> =
            self.faces.iter().filter(is_floor).filter_map(|it| it.section(aside, way)).collect();
        let stride = EDGE_STRIDE.0.min(EDGE_STRIDE.1 / self.cell_size);
        let (mut along, mut height) = (0.0, start);
        while along + stride < length {
            let next = along + stride;
            let faces = sections.iter().filter(|[a, b]| a[0] <= next && next < b[0]);
            let faces = faces.map(|[a, b]| a[1] + (b[1] - a[1]) * (next - a[0]) / (b[0] - a[0]));
            let mut floors = faces.chain(self.gentle_ground(from.towards(to, next / length)));
            let Some(floor) = floors.find(|it| (it - height).abs() <= self.body.step) else {
                break;
            };
            (along, height) = (next, floor);
        }
        // The body stands at `from`, so the edge is no nearer than its radius.
        (along + stride).max(self.body.radius)
    }

    fn gentle_ground(&self, at: Point) -> Option<f64> {
        let is_steep =
            self.patch.fit(self.profile, at.cell()).obstruction() == Some(Obstruction::Steep);
        self.ground(at).filter(|_| !is_steep && self.patch.get(at.cell()).terrain != Terrain::WATER)
    }
}
