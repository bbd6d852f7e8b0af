//! From shapes to the cells that they cover.

use super::shape::{SLACK, box_corners, cells_between, edges};
use super::{Shape, split};
use nav_core::{Cell, Leaf, Point, Rect};

/// Some of the cells of one layer of a leaf: bit x of row y.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Mask(pub(super) [u32; 32]);

impl Mask {
    #[inline]
    pub(super) fn contains(&self, cell: Cell) -> bool {
        self.0[(cell.y & 31) as usize] >> (cell.x & 31) & 1 == 1
    }

    #[inline]
    pub(super) fn insert(&mut self, cell: Cell) {
        self.0[(cell.y & 31) as usize] |= 1 << (cell.x & 31);
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(row, more)| *row |= more);
    }

    /// The rectangle round the cells, if there are any, when the mask lies on `leaf`.
    pub(super) fn bounds(&self, leaf: Leaf) -> Option<Rect> {
        let top = self.0.iter().position(|&row| row != 0)? as i32;
        let bottom = self.0.iter().rposition(|&row| row != 0)? as i32;
        let columns = self.0.iter().fold(0, |columns, row| columns | row);
        let (left, right) = (columns.trailing_zeros() as i32, columns.ilog2() as i32);
        Some(Rect::spanning(leaf.origin().offset(left, top), leaf.origin().offset(right, bottom)))
    }

    /// Visits the cells within `area`, which must lie inside the mask's leaf.
    #[inline]
    pub(super) fn visit(&self, area: Rect, mut visit: impl FnMut(Cell)) {
        let columns = column_bits(area.x0, area.x1);
        for y in area.y0..=area.y1 {
            let mut row = self.0[(y & 31) as usize] & columns;
            while row != 0 {
                visit(Cell::new(area.x0 & !31 | row.trailing_zeros() as i32, y));
                row &= row - 1;
            }
        }
    }
}

/// The bits of the columns `x0` to `x1` of one leaf.
#[inline]
fn column_bits(x0: i32, x1: i32) -> u32 {
    u32::MAX << (x0 & 31) & u32::MAX >> (31 - (x1 & 31))
}

/// Scratch for [`Raster::cover`].
#[derive(Debug, Default)]
pub(super) struct Raster {
    /// One row of leaves.
    band: Vec<Mask>,
}

impl Raster {
    /// Visits each leaf in which `shape` covers cells of `clip`, with the rectangle round those
    /// cells and their mask.
    pub(super) fn cover(
        &mut self,
        shape: &Shape,
        clip: Rect,
        mut visit: impl FnMut(Leaf, Rect, Mask),
    ) {
        let Some(area) = shape.bounds().intersection(clip) else { return };
        let (left, right) = (area.x0 >> 5, area.x1 >> 5);
        for y in area.y0 >> 5..=area.y1 >> 5 {
            self.band.clear();
            self.band.resize((right - left + 1) as usize, Mask::default());
            let rows = Rect { y0: area.y0.max(y << 5), y1: area.y1.min(y << 5 | 31), ..area };
            shape.spans(rows, |span| {
                for (leaf, part) in split(span) {
                    let mask = &mut self.band[(leaf.x - left) as usize];
                    mask.0[(part.y0 & 31) as usize] |= column_bits(part.x0, part.x1);
                }
            });
            for (leaf, &mask) in (left..).map(|x| Leaf { x, y }).zip(&self.band) {
                if let Some(bounds) = mask.bounds(leaf) {
                    visit(leaf, bounds, mask);
                }
            }
        }
    }
}

impl Shape {
    /// Visits the cells of `clip` that the shape covers, from the top, as parts of single rows that
    /// may overlap. A polygon of no area covers the cells that its edges run through.
    pub fn spans(&self, clip: Rect, mut visit: impl FnMut(Rect)) {
        let Some(area) = self.bounds().intersection(clip) else { return };
        let mut crossings = Vec::new();
        for y in area.y0..=area.y1 {
            row_spans(self, y, &mut crossings, |(x0, x1)| {
                Rect::new(x0, y, x1, y).intersection(area).into_iter().for_each(&mut visit);
            });
        }
    }
}

/// Gives the covered columns of row `y`, as spans that may overlap or be empty.
fn row_spans(shape: &Shape, y: i32, crossings: &mut Vec<f64>, mut span: impl FnMut((i32, i32))) {
    let top = f64::from(y);
    match *shape {
        Shape::Rect(rect) => span((rect.x0, rect.x1)),
        Shape::Circle { centre, radius } => {
            let gap = centre.y - centre.y.clamp(top, top + 1.0);
            let half = (radius * radius - gap * gap).max(0.0).sqrt();
            span(cells_between(centre.x - half, centre.x + half));
        }
        Shape::Box { centre, size, angle } => {
            polygon_spans(&box_corners(centre, size, angle), top, crossings, span);
        }
        Shape::Polygon(ref points) => polygon_spans(points, top, crossings, span),
    }
}

/// A polygon overlaps a cell if an edge runs through the cell, or else if it holds the centre.
fn polygon_spans(
    points: &[Point],
    top: f64,
    crossings: &mut Vec<f64>,
    mut span: impl FnMut((i32, i32)),
) {
    let (middle, bottom) = (top + 0.5, top + 1.0);
    crossings.clear();
    for (a, b) in edges(points) {
        let (upper, lower) = if a.y <= b.y { (a, b) } else { (b, a) };
        if lower.y <= top + SLACK || upper.y >= bottom - SLACK {
            continue;
        }
        let x_at = |y: f64| upper.x + (y - upper.y) * (lower.x - upper.x) / (lower.y - upper.y);
        let enters = if upper.y >= top - SLACK { upper.x } else { x_at(top) };
        let leaves = if lower.y <= bottom + SLACK { lower.x } else { x_at(bottom) };
        span(cells_between(enters.min(leaves), enters.max(leaves)));
        if upper.y <= middle && middle < lower.y {
            crossings.push(x_at(middle));
        }
    }
    crossings.sort_unstable_by(f64::total_cmp);
    for &[enters, leaves] in crossings.as_chunks().0 {
        span(cells_between(enters, leaves));
    }
}
