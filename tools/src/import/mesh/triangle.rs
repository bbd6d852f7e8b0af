//! Which cells a triangle passes through, and at what heights.
//!
//! Each cell's answer is worked out from the whole triangle, never from its neighbour's, so that
//! it is the same in every patch.

use super::{Vertex, extent, normal};
use nav_core::{Cell, Rect};

/// A triangle must reach this far into a cell to count there, so that a face that ends on a line
/// between cells doesn't spill over it by rounding.
pub(super) const SLACK: f64 = 1.0 / 256.0;
/// Where a cell is tested for lying inside a solid: near its centre, off any line that the edges
/// of a modelled level would run along.
const PROBE: [f64; 2] = [0.500_141_421_356, 0.500_314_159_265];

/// Columns and rows in cells and heights in metres, anticlockwise as seen from outside.
pub(super) struct Triangle {
    corners: [Vertex; 3],
    normal: Vertex,
    low: Vertex,
    high: Vertex,
}

/// What is left of a triangle between two rows: a convex polygon, as the ends of its edges.
struct Strip {
    edges: [[Vertex; 2]; 6],
    len: usize,
}

impl Triangle {
    pub(super) fn new(corners: [Vertex; 3]) -> Self {
        let [low, high] = extent(corners);
        Self { corners, normal: normal(corners), low, high }
    }

    pub(super) fn faces_up(&self) -> bool {
        self.normal[2] > 0.0
    }

    /// A rectangle that holds all the cells that it counts in.
    pub(super) fn bounds(&self) -> Rect {
        let [[x0, x1], [y0, y1]] = [0, 1].map(|axis| around(self.low[axis], self.high[axis]));
        Rect::new(x0, y0, x1, y1)
    }

    /// Rectangles, one in each band of `side` rows, that hold all the cells that it counts in.
    pub(super) fn bands(&self, side: i32) -> impl Iterator<Item = Rect> {
        let rows @ [first, last] = self.cells(1, self.low[1], self.high[1]);
        (first.div_euclid(side)..=last.div_euclid(side)).map(move |band| {
            let (y0, y1) = (first.max(band * side), last.min(band * side + side - 1));
            let [low, high] = self.strip(y0, y1, rows).extent();
            let [x0, x1] = around(low, high);
            Rect::new(x0, y0, x1, y1)
        })
    }

    /// Visits each cell of `area` that it counts in, with its lowest and highest point there.
    pub(super) fn rasterise(&self, area: Rect, mut visit: impl FnMut(Cell, [f64; 2])) {
        let rows = self.cells(1, self.low[1], self.high[1]);
        let is_level = self.low[2] == self.high[2];
        for y in rows[0].max(area.y0)..=rows[1].min(area.y1) {
            let strip = self.strip(y, y, rows);
            let [low, high] = strip.extent();
            let columns = self.cells(0, low, high);
            for x in columns[0].max(area.x0)..=columns[1].min(area.x1) {
                let heights =
                    if is_level { [self.low[2]; 2] } else { strip.heights(limits(x, x, columns)) };
                visit(Cell::new(x, y), heights);
            }
        }
    }

    /// The height at which it crosses the vertical line through `cell`, if it does.
    pub(super) fn crossing(&self, cell: Cell) -> Option<f64> {
        let (x, y) = (f64::from(cell.x) + PROBE[0], f64::from(cell.y) + PROBE[1]);
        let [a, b, c] = self.corners;
        let weight = |p: Vertex, q: Vertex| (p[0] - x) * (q[1] - y) - (p[1] - y) * (q[0] - x);
        let weights @ [wa, wb, wc] = [weight(b, c), weight(c, a), weight(a, b)];
        let inside = weights.iter().all(|&w| w > 0.0) || weights.iter().all(|&w| w < 0.0);
        inside.then(|| (wa * a[2] + wb * b[2] + wc * c[2]) / (wa + wb + wc))
    }

    /// The first and the last cell along `axis` that the stretch from `low` to `high` counts in.
    /// A wall on a line between cells belongs to the cell behind it, so that a box takes no more
    /// cells than it covers.
    fn cells(&self, axis: usize, low: f64, high: f64) -> [i32; 2] {
        let [first, last] = [low + SLACK, high - SLACK].map(|end| end.floor() as i32);
        match first <= last {
            true => [first, last],
            false if self.normal[axis] > 0.0 => [last; 2],
            false => [first; 2],
        }
    }

    fn strip(&self, y0: i32, y1: i32, rows: [i32; 2]) -> Strip {
        let limits = limits(y0, y1, rows);
        let [a, b, c] = self.corners;
        let mut strip = Strip { edges: Default::default(), len: 0 };
        let kept = [[a, b], [b, c], [c, a]].map(|edge| clip(edge, 1, limits));
        let mut kept = kept.into_iter().flatten().peekable();
        let start = kept.peek().map_or(a, |edge| edge[0]);
        while let Some(edge) = kept.next() {
            strip.push(edge);
            // Where the outline left the strip, it goes on along the strip's side.
            let next = kept.peek().map_or(start, |next| next[0]);
            if next != edge[1] {
                strip.push([edge[1], next]);
            }
        }
        strip
    }
}

impl Strip {
    fn push(&mut self, edge: [Vertex; 2]) {
        self.edges[self.len] = edge;
        self.len += 1;
    }

    fn extent(&self) -> [f64; 2] {
        range(self.edges[..self.len].iter().map(|edge| edge[0][0]))
    }

    fn heights(&self, limits: [f64; 2]) -> [f64; 2] {
        let edges = self.edges[..self.len].iter().filter_map(|&edge| clip(edge, 0, limits));
        range(edges.flatten().map(|end| end[2]))
    }
}

/// The cells that any part of the stretch from `low` to `high` may count in, whichever way it faces.
fn around(low: f64, high: f64) -> [i32; 2] {
    [low - 2.0 * SLACK, high + 2.0 * SLACK].map(|end| end.floor() as i32)
}

/// The sides of the cells `first` to `last`. The outermost of `all` also take what lies beyond.
fn limits(first: i32, last: i32, all: [i32; 2]) -> [f64; 2] {
    [
        if first == all[0] { f64::NEG_INFINITY } else { first.into() },
        if last == all[1] { f64::INFINITY } else { f64::from(last) + 1.0 },
    ]
}

/// The part of an edge whose coordinate on `axis` is from `low` to `high`.
fn clip([a, b]: [Vertex; 2], axis: usize, [low, high]: [f64; 2]) -> Option<[Vertex; 2]> {
    let within = |end: Vertex| {
        let at = end[axis].clamp(low, high);
        if at == end[axis] {
            return end;
        }
        let share = (at - a[axis]) / (b[axis] - a[axis]);
        std::array::from_fn(|other| a[other] + (b[other] - a[other]) * share)
    };
    (a[axis].max(b[axis]) >= low && a[axis].min(b[axis]) <= high).then(|| [within(a), within(b)])
}

fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[low, high], value| {
        [low.min(value), high.max(value)]
    })
}
