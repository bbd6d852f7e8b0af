//! Rectangles of cells.

use crate::{Cell, Leaf};
use serde::{Deserialize, Serialize};

/// The cells from `x0`, `y0` to `x1`, `y1`, both included, on every layer.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Rect {
    /// The first column.
    pub x0: i32,
    /// The first row.
    pub y0: i32,
    /// The last column.
    pub x1: i32,
    /// The last row.
    pub y1: i32,
}

impl Rect {
    /// From the top left cell to the bottom right one.
    #[inline]
    pub const fn new(x0: i32, y0: i32, x1: i32, y1: i32) -> Self {
        Self { x0, y0, x1, y1 }
    }

    /// `width` × `height` cells, cut off at the end of the coordinate range.
    pub fn sized(top_left: Cell, width: u32, height: u32) -> Self {
        let last = |first: i32, count: u32| first.saturating_sub(1).saturating_add_unsigned(count);
        Self::new(top_left.x, top_left.y, last(top_left.x, width), last(top_left.y, height))
    }

    /// The smallest rectangle that holds both cells.
    #[inline]
    pub fn spanning(a: Cell, b: Cell) -> Self {
        Self::new(a.x.min(b.x), a.y.min(b.y), a.x.max(b.x), a.y.max(b.y))
    }

    /// The number of columns; 0 if `x1` is below `x0`.
    #[inline]
    pub fn width(self) -> u32 {
        count(self.x0, self.x1)
    }

    /// The number of rows; 0 if `y1` is below `y0`.
    #[inline]
    pub fn height(self) -> u32 {
        count(self.y0, self.y1)
    }

    /// The number of cells on one layer.
    pub fn area(self) -> u64 {
        u64::from(self.width()) * u64::from(self.height())
    }

    /// Whether `cell` is inside.
    #[inline]
    pub fn contains(self, cell: Cell) -> bool {
        (self.x0..=self.x1).contains(&cell.x) && (self.y0..=self.y1).contains(&cell.y)
    }

    /// The cells in both rectangles, if there are any.
    #[inline]
    pub fn intersection(self, other: Self) -> Option<Self> {
        let (x0, y0) = (self.x0.max(other.x0), self.y0.max(other.y0));
        let (x1, y1) = (self.x1.min(other.x1), self.y1.min(other.y1));
        (x0 <= x1 && y0 <= y1).then_some(Self { x0, y0, x1, y1 })
    }

    /// The smallest rectangle that holds both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        let (x0, y0) = (self.x0.min(other.x0), self.y0.min(other.y0));
        Self::new(x0, y0, self.x1.max(other.x1), self.y1.max(other.y1))
    }

    /// Wider by `margin` cells on each side.
    #[inline]
    pub fn grown(self, margin: i32) -> Self {
        let (x0, y0) = (self.x0.saturating_sub(margin), self.y0.saturating_sub(margin));
        Self::new(x0, y0, self.x1.saturating_add(margin), self.y1.saturating_add(margin))
    }

    /// The cell inside that is nearest to `cell`, on the same layer.
    #[inline]
    pub fn nearest(self, cell: Cell) -> Cell {
        Cell { x: cell.x.max(self.x0).min(self.x1), y: cell.y.max(self.y0).min(self.y1), ..cell }
    }

    /// The cells on layer 0, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        (self.y0..=self.y1).flat_map(move |y| (self.x0..=self.x1).map(move |x| Cell::new(x, y)))
    }

    /// The leaves that the rectangle touches, row by row.
    pub fn leaves(self) -> impl Iterator<Item = Leaf> {
        let leaves = Self::new(self.x0 >> 5, self.y0 >> 5, self.x1 >> 5, self.y1 >> 5);
        leaves.cells().map(|Cell { x, y, .. }| Leaf { x, y })
    }
}

impl From<Cell> for Rect {
    #[inline]
    fn from(cell: Cell) -> Self {
        Self::new(cell.x, cell.y, cell.x, cell.y)
    }
}

#[inline]
fn count(first: i32, last: i32) -> u32 {
    if first <= last { last.abs_diff(first).saturating_add(1) } else { 0 }
}
