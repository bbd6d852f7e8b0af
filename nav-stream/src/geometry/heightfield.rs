//! Closes the cells on and beside the faces of a heightfield that are too steep.
//!
//! Engines split the square between four samples along either diagonal. So a square counts as four
//! wedges, each as steep as the gentler of the two triangles that it may be part of.

use super::face::Polygon;
use super::{Bodies, Body, stored_gradient};
use nav_core::{Cell, Dir, Fit, Obstruction, Patch, Point, Rect};

/// A steep piece of more squares than this is no step, however little it rises.
const LONGEST_STEP: i32 = 16;
/// The wedges of a square, as bits: north, east, south and west.
const ALL_WEDGES: u8 = 15;
/// Off the lines between squares and between wedges, in cells.
const NUDGES: [[f64; 2]; 4] = [[2e-4, 1e-4], [-1e-4, 2e-4], [-2e-4, -1e-4], [1e-4, -2e-4]];

/// A rectangle of a heightmap's samples, and where they lie.
#[derive(Debug)]
pub(super) struct Heightfield<'a> {
    /// In metres, row by row, with NaN for a hole.
    pub(super) heights: &'a [f32],
    /// Which samples those are.
    pub(super) window: Rect,
    /// The position of sample `[0, 0]`.
    pub(super) origin: Point,
    /// Cells from one sample to the next, along a row and along a column.
    pub(super) stride: [f64; 2],
}

/// The steep wedges of a square, and the gradient of its steepest triangle.
type Steep = (u8, f64);

impl Heightfield<'_> {
    /// The samples that [`close_slopes`](Self::close_slopes) reads round the squares that it judges.
    pub(super) const MARGIN: i32 = LONGEST_STEP + 1;

    /// The mean slope of the square whose top left sample is `square`, as a patch keeps it.
    #[inline]
    pub(super) fn gradient(&self, square: Cell, bodies: &Bodies) -> u8 {
        let [top, bottom, left, right] = self.rises(square, bodies);
        stored_gradient(
            ((top + bottom) * (top + bottom) + (left + right) * (left + right)).sqrt() / 2.0,
        )
    }

    /// Closes the bare ground of `patch` on and near the steep ones among `squares`, which are
    /// named by their top left samples.
    pub(super) fn close_slopes(&self, squares: Rect, bodies: &Bodies, patch: &mut Patch) {
        let Some(around) = squares.grown(1).intersection(self.window) else { return };
        let index = |at: Cell| {
            (at.y - around.y0) as usize * around.width() as usize + (at.x - around.x0) as usize
        };
        for (profile, body) in bodies.each.iter().enumerate() {
            let judge = |square| {
                let steep = self.steep(square, body, bodies);
                if steep.0 != 0 && !self.is_step(square, body, bodies) { steep } else { (0, 0.0) }
            };
            let steep: Vec<Steep> = around.cells().map(judge).collect();
            let is_steep = |at: Point| {
                let (square, wedge) = self.wedge_at(at);
                around.contains(square) && steep[index(square)].0 >> wedge & 1 == 1
            };
            for square in
                squares.cells().filter(|&it| around.contains(it) && steep[index(it)].0 != 0)
            {
                let (wedges, gradient) = steep[index(square)];
                // A square smaller than a cell could lie between four open centres.
                let least = if self.stride[0].min(self.stride[1]) < 1.0 { 0.71 } else { 0.0 };
                let radius = body.clearance(gradient, bodies.cell_size).max(least);
                self.close_near(square, wedges, radius, |cell, distance| {
                    let surface = patch.get(cell);
                    patch.refit(profile, cell, |fit| {
                        let Point { x, y } = cell.centre();
                        let is_on =
                            || NUDGES.iter().all(|[dx, dy]| is_steep(Point::new(x + dx, y + dy)));
                        match () {
                            () if !fit.is_measured() || surface.headroom.is_some() => fit,
                            () if distance < 1e-3 && is_on() => {
                                fit.obstructed(Obstruction::Steep, 0.0)
                            }
                            () => fit.obstructed(Obstruction::Edge, 0.0),
                        }
                    });
                });
            }
        }
    }

    /// Visits the cells within `radius` of some wedges of a square, with their distances.
    fn close_near(&self, square: Cell, wedges: u8, radius: f64, mut close: impl FnMut(Cell, f64)) {
        let [low, high] = [square, square.offset(1, 1)].map(|sample| self.position(sample));
        let corners = [[low.x, low.y], [high.x, low.y], [high.x, high.y], [low.x, high.y]];
        let (corners, middle) = (corners.map(|[x, y]| [x, y, 0.0]), low.towards(high, 0.5));
        let wedge = |it: usize| {
            Polygon::of(&[corners[it], corners[(it + 1) % 4], [middle.x, middle.y, 0.0]])
        };
        let [first, last] = [(low, 0.5 - radius), (high, radius - 0.5)]
            .map(|(at, reach)| Point::new(at.x + reach, at.y + reach).cell());
        for cell in Rect::spanning(first, last).cells() {
            let at = cell.centre();
            let mut distance =
                at.distance(Point::new(at.x.clamp(low.x, high.x), at.y.clamp(low.y, high.y)));
            if wedges != ALL_WEDGES && distance < radius {
                let own = (0..4).filter(|it| wedges >> it & 1 == 1);
                distance = own.map(|it| wedge(it).distance(at)).fold(f64::INFINITY, f64::min);
            }
            if distance < radius {
                close(cell, distance);
            }
        }
    }

    #[inline]
    fn steep(&self, square: Cell, body: &Body, bodies: &Bodies) -> Steep {
        let [top, bottom, left, right] = self.rises(square, bodies).map(|rise| rise * rise);
        // The triangles at the corners, clockwise from the north-west.
        let corners = [top + left, top + right, bottom + right, bottom + left];
        let (limit, cliff) = (body.gradient * body.gradient, body.cliff * body.cliff);
        if !corners.iter().any(|&corner| corner > limit) {
            return (0, 0.0);
        }
        let is_steep = |a: f64, b: f64| a > limit && b > limit || a > cliff || b > cliff;
        let wedges = (0..4).map(|it| u8::from(is_steep(corners[it], corners[(it + 1) % 4])) << it);
        (wedges.sum(), corners.into_iter().fold(0.0, f64::max).sqrt())
    }

    /// Whether a steep square is part of a piece that rises no more than a step in all.
    fn is_step(&self, square: Cell, body: &Body, bodies: &Bodies) -> bool {
        let corners = self.corners(square);
        let range = |[low, high]: [f64; 2], height: f64| [low.min(height), high.max(height)];
        let [low, high] = corners.into_iter().fold([f64::MAX, f64::MIN], range);
        if high - low > body.step {
            return false;
        }
        let [top, bottom, left, right] = self.rises(square, bodies);
        let is_eastward = (top + bottom).abs() >= (left + right).abs();
        let mut piece = [f64::MAX, f64::MIN];
        for sign in [1, -1] {
            let line = (0..=LONGEST_STEP).map(|n| {
                if is_eastward { square.offset(sign * n, 0) } else { square.offset(0, sign * n) }
            });
            let mut length = 0;
            for next in line.take_while(|&next| self.steep(next, body, bodies).0 != 0) {
                let [a, b, c, d] = self.corners(next);
                let sides = if is_eastward { [a + c, b + d] } else { [a + b, c + d] };
                (piece, length) =
                    (sides.map(|sum| sum / 2.0).into_iter().fold(piece, range), length + 1);
                if piece[1] - piece[0] > body.step || length > LONGEST_STEP {
                    return false;
                }
            }
        }
        true
    }

    /// The gradients of a square's top, bottom, left and right sides. One that ends in a hole has
    /// that of the side opposite, or none.
    #[inline]
    fn rises(&self, square: Cell, bodies: &Bodies) -> [f64; 4] {
        let [a, b, c, d] = self.corners(square);
        let [across, down] = self.stride.map(|cells| 1.0 / (cells * bodies.cell_size));
        let rises = [(b - a) * across, (d - c) * across, (c - a) * down, (d - b) * down];
        if !(a + b + c + d).is_nan() {
            return rises;
        }
        [0, 1, 2, 3].map(|side| {
            [rises[side], rises[side ^ 1]].into_iter().find(|it| !it.is_nan()).unwrap_or(0.0)
        })
    }

    /// Row by row, with NaN outside the window.
    #[inline]
    fn corners(&self, square: Cell) -> [f64; 4] {
        let Rect { x0, y0, .. } = self.window;
        [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(dx, dy)| {
            let at = square.offset(dx, dy);
            let index =
                || (at.y - y0) as usize * self.window.width() as usize + (at.x - x0) as usize;
            if self.window.contains(at) { self.heights[index()].into() } else { f64::NAN }
        })
    }

    fn position(&self, sample: Cell) -> Point {
        let [x, y] =
            [(sample.x, 0), (sample.y, 1)].map(|(at, axis)| f64::from(at) * self.stride[axis]);
        Point::new(self.origin.x + x, self.origin.y + y)
    }

    fn wedge_at(&self, at: Point) -> (Cell, u8) {
        let within = Point::new(
            (at.x - self.origin.x) / self.stride[0],
            (at.y - self.origin.y) / self.stride[1],
        );
        let square = within.cell();
        let (across, down) = (within.x - f64::from(square.x), within.y - f64::from(square.y));
        (square, [[3, 2], [0, 1]][usize::from(across > down)][usize::from(across + down > 1.0)])
    }
}

/// Parts two neighbours on layer 0 for each profile that can't climb between them. They belong to
/// different heightmaps, so neither has the face between them. `dir` is east or south.
pub(super) fn cut_seam(cell: Cell, dir: Dir, bodies: &Bodies, patch: &mut Patch) {
    let Some((a, b)) = patch.get(cell).height.zip(patch.get(cell.step(dir)).height) else { return };
    for (profile, body) in bodies.each.iter().enumerate() {
        if f64::from((a - b).abs()) > body.step.max(body.gradient * bodies.cell_size) {
            let cut = |fit: Fit| if fit.is_measured() { fit.leading(dir, None) } else { fit };
            patch.refit(profile, cell, cut);
        }
    }
}
