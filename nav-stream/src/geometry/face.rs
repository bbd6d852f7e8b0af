//! One triangle, and the exact questions that are asked of it.

use super::{Triangle, Vertex};
use nav_core::{Point, Terrain};

/// A face steeper than this has no inside as seen from above.
const UPRIGHT: f64 = 1e4;
/// A steep face narrower than this many metres, as seen from above, was upright before its corners
/// were rounded.
pub(super) const SLIVER: f64 = 2e-3;

/// A triangle with what follows from its corners.
#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub(super) corners: [Vertex; 3],
    pub(super) low: Vertex,
    pub(super) high: Vertex,
    /// For the edge from each corner, the unit vector into the face as seen from above.
    inward: [[f64; 2]; 3],
    /// Metres of rise for each column and each row.
    pub(super) rise: [f64; 2],
    /// Rise over run.
    pub(super) gradient: f64,
    /// The same, or infinite if it is a wall for everyone.
    pub(super) steepness: f64,
    /// Whether a walk meets it as an upright edge, at whatever angle.
    pub(super) is_sliver: bool,
    /// None for the underside of a solid, too.
    pub(super) terrain: Option<Terrain>,
    /// 1 if a line going up enters a solid here, -1 if it leaves one.
    pub(super) entry: i32,
}

impl Face {
    pub(super) fn new(triangle: &Triangle, corners: [Vertex; 3], cell_size: f64) -> Self {
        let ([x, y, up], [low, high]) = (normal(corners), extent(&corners));
        let inward = [0, 1, 2].map(|edge| {
            let (a, b) = (corners[edge], corners[(edge + 1) % 3]);
            let length = flat(a).distance(flat(b)).copysign(up);
            [(a[1] - b[1]) / length, (b[0] - a[0]) / length]
        });
        let gradient = (x * x + y * y).sqrt() / up.abs() / cell_size;
        let span = (high[0] - low[0]).max(high[1] - low[1]);
        Self {
            is_sliver: gradient > 10.0 && up.abs() * cell_size < SLIVER * span,
            corners,
            low,
            high,
            inward,
            rise: [-x / up, -y / up],
            gradient,
            steepness: if triangle.is_wall { f64::INFINITY } else { gradient },
            terrain: triangle.terrain.filter(|_| !triangle.is_solid || up > 0.0),
            entry: if !triangle.is_solid {
                0
            } else if up > 0.0 {
                -1
            } else {
                1
            },
        }
    }

    pub(super) fn is_upright(&self) -> bool {
        self.gradient > UPRIGHT
    }

    /// The height of its plane over `at`, kept within its own heights.
    #[inline]
    pub(super) fn height(&self, at: Point) -> f64 {
        let [x, y, height] = self.corners[0];
        (height + self.rise[0] * (at.x - x) + self.rise[1] * (at.y - y))
            .clamp(self.low[2], self.high[2])
    }

    /// How far inside its nearest edge `at` lies, which is negative outside; and the way in.
    #[inline]
    pub(super) fn depth(&self, at: Point) -> (f64, [f64; 2]) {
        let edges = [0, 1, 2].map(|edge| (self.inside(edge, at), self.inward[edge]));
        edges.into_iter().fold(edges[0], |least, edge| if edge.0 < least.0 { edge } else { least })
    }

    /// Where it cuts the upright plane through `from` along the unit vector `way`: two ends, each a
    /// distance along the line and a height, the nearer first.
    #[inline]
    pub(super) fn section(&self, from: Point, way: [f64; 2]) -> Option<[[f64; 2]; 2]> {
        let corners = self.corners.map(|[x, y, height]| {
            let (x, y) = (x - from.x, y - from.y);
            [x * way[0] + y * way[1], height, x * way[1] - y * way[0]]
        });
        let mut ends = [0, 1, 2].into_iter().filter_map(|edge| {
            let (a, b) = (corners[edge], corners[(edge + 1) % 3]);
            // Both faces of an edge must get the same point.
            let (a, b) = if a[2] < 0.0 { (a, b) } else { (b, a) };
            let share = a[2] / (a[2] - b[2]);
            (a[2] < 0.0 && b[2] >= 0.0).then(|| [0, 1].map(|it| a[it] + (b[it] - a[it]) * share))
        });
        let (a, b) = (ends.next()?, ends.next()?);
        Some(if a[0] <= b[0] { [a, b] } else { [b, a] })
    }

    /// The stretch of the same line that lies within about `margin` of it, as seen from above.
    pub(super) fn overhang(&self, from: Point, way: [f64; 2], margin: f64) -> Option<[f64; 2]> {
        let (mut first, mut last) = (f64::NEG_INFINITY, f64::INFINITY);
        let along = |[x, y]: [f64; 2]| x * way[0] + y * way[1];
        let edges = [0, 1, 2].map(|edge| (self.inside(edge, from), along(self.inward[edge])));
        // The bounds keep a sharp corner from reaching far beyond the margin.
        let bounds = [
            (from.x - self.low[0], way[0]),
            (self.high[0] - from.x, -way[0]),
            (from.y - self.low[1], way[1]),
            (self.high[1] - from.y, -way[1]),
        ];
        for (inside, gain) in edges.into_iter().chain(bounds) {
            let crossing = -(inside + margin) / gain;
            if gain > 0.0 {
                first = first.max(crossing);
            } else if gain < 0.0 {
                last = last.min(crossing);
            } else if inside + margin < 0.0 {
                return None;
            }
        }
        (first < last).then_some([first, last])
    }

    /// The part of it between two heights.
    pub(super) fn slice(&self, low: f64, high: f64) -> Polygon {
        Polygon::of(&self.corners).clipped(2, low, high)
    }

    #[inline]
    fn inside(&self, edge: usize, at: Point) -> f64 {
        let ([x, y, _], inward) = (self.corners[edge], self.inward[edge]);
        (at.x - x) * inward[0] + (at.y - y) * inward[1]
    }
}

/// What is left of a triangle or a rectangle between two planes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Polygon {
    corners: [Vertex; 6],
    len: usize,
}

impl Polygon {
    /// From up to four corners.
    pub(super) fn of(corners: &[Vertex]) -> Self {
        let mut polygon = Self::default();
        corners.iter().for_each(|&corner| polygon.push(corner));
        polygon
    }

    /// Its point nearest to `at` as seen from above; none if it is empty.
    pub(super) fn nearest(&self, at: Point) -> Option<Point> {
        nearest_of(self.edges().map(|(a, b)| (flat(a), flat(b))), at)
    }

    /// The distance to it as seen from above; infinite if it is empty.
    pub(super) fn distance(&self, at: Point) -> f64 {
        self.nearest(at).map_or(f64::INFINITY, |nearest| nearest.distance(at))
    }

    fn clipped(self, axis: usize, low: f64, high: f64) -> Self {
        self.beyond(axis, low, 1.0).beyond(axis, high, -1.0)
    }

    fn beyond(self, axis: usize, limit: f64, sign: f64) -> Self {
        if self.corners[..self.len].iter().all(|corner| (corner[axis] - limit) * sign >= 0.0) {
            return self;
        }
        let mut kept = Self::default();
        for (a, b) in self.edges() {
            let [from, to] = [a, b].map(|corner| (corner[axis] - limit) * sign);
            if from >= 0.0 {
                kept.push(a);
            }
            if (from >= 0.0) != (to >= 0.0) {
                kept.push([0, 1, 2].map(|it| a[it] + (b[it] - a[it]) * (from / (from - to))));
            }
        }
        kept
    }

    fn push(&mut self, corner: Vertex) {
        if let Some(slot) = self.corners.get_mut(self.len) {
            (*slot, self.len) = (corner, self.len + 1);
        }
    }

    fn edges(&self) -> impl Iterator<Item = (Vertex, Vertex)> {
        (0..self.len)
            .map(|at| (self.corners[at], self.corners[if at + 1 < self.len { at + 1 } else { 0 }]))
    }
}

/// The point nearest to `at` of the polygon with these `edges`, inside it or on them.
#[inline]
pub(crate) fn nearest_of(edges: impl Iterator<Item = (Point, Point)>, at: Point) -> Option<Point> {
    let (mut best, mut least, mut is_inside) = (None, f64::INFINITY, false);
    for (a, b) in edges {
        let (dx, dy) = (b.x - a.x, b.y - a.y);
        let along = ((at.x - a.x) * dx + (at.y - a.y) * dy) / (dx * dx + dy * dy);
        let foot = a.towards(b, if along > 0.0 { along.min(1.0) } else { 0.0 });
        let square = (foot.x - at.x) * (foot.x - at.x) + (foot.y - at.y) * (foot.y - at.y);
        if square < least {
            (best, least) = (Some(foot), square);
        }
        is_inside ^= (a.y > at.y) != (b.y > at.y) && at.x < a.x + (at.y - a.y) / dy * dx;
    }
    if is_inside { Some(at) } else { best }
}

/// The first and the last column in which a triangle comes within about `margin` of the cells of
/// two `rows` and those between them.
pub(super) fn cells_near(corners: &[Vertex; 3], rows: [i32; 2], margin: f64) -> Option<[i32; 2]> {
    let (top, bottom) = (f64::from(rows[0]) - margin, f64::from(rows[1]) + 1.0 + margin);
    let strip = Polygon::of(corners).clipped(1, top, bottom);
    let [low, high] = extent(&strip.corners[..strip.len]);
    (strip.len > 0).then(|| [low[0] - margin, high[0] + margin].map(|x| x.floor() as i32))
}

/// The least and the greatest coordinates of some points.
pub fn extent(points: &[Vertex]) -> [Vertex; 2] {
    points.iter().fold([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]], |[low, high], point| {
        [[0, 1, 2].map(|it| low[it].min(point[it])), [0, 1, 2].map(|it| high[it].max(point[it]))]
    })
}

/// Twice as long as the triangle's area.
#[inline]
pub fn normal([a, b, c]: [Vertex; 3]) -> Vertex {
    let [u, v] = [b, c].map(|corner| [0, 1, 2].map(|axis| corner[axis] - a[axis]));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

#[inline]
fn flat([x, y, _]: Vertex) -> Point {
    Point::new(x, y)
}
