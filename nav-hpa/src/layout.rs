//! Which square of the world each cluster covers.

use nav_core::{Cell, Leaf, Rect};
use serde::{Deserialize, Serialize};

/// The most cells along a side of a world.
pub const MAX_WORLD_SIDE: u32 = 1 << 22;

/// A square of the hierarchy. Level 0 is a leaf, and each level above groups 4×4 clusters.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ClusterId {
    /// How many times leaves were grouped.
    pub level: u8,
    /// The column, in clusters of this level from the layout's origin.
    pub x: u32,
    /// The row, likewise.
    pub y: u32,
}

impl ClusterId {
    /// The length of a side, in cells.
    #[inline]
    pub const fn side(self) -> u32 {
        1 << shift(self.level)
    }

    /// The cluster one level up that holds this one.
    #[inline]
    pub const fn parent(self) -> Self {
        Self { level: self.level + 1, x: self.x >> 2, y: self.y >> 2 }
    }

    /// The 16 clusters one level down, row by row. A leaf has none.
    pub fn children(self) -> impl Iterator<Item = Self> {
        (0..if self.level > 0 { 16 } else { 0 }).map(move |slot| self.child(slot))
    }

    /// This cluster's place among its parent's [`children`](Self::children).
    #[inline]
    #[doc(hidden)]
    pub const fn slot(self) -> usize {
        ((self.y & 3) << 2 | self.x & 3) as usize
    }

    #[inline]
    pub(crate) const fn child(self, slot: usize) -> Self {
        let (dx, dy) = (slot as u32 & 3, slot as u32 >> 2);
        Self { level: self.level - 1, x: self.x << 2 | dx, y: self.y << 2 | dy }
    }

    /// Wraps round to a cluster that no layout holds, left of or above the origin.
    #[inline]
    #[doc(hidden)]
    pub const fn offset(self, dx: i32, dy: i32) -> Self {
        Self { x: self.x.wrapping_add_signed(dx), y: self.y.wrapping_add_signed(dy), ..self }
    }
}

/// How a world is cut into clusters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    area: Rect,
    top: u8,
}

impl Layout {
    /// The hierarchy over `area`, whose top left corner is rounded down to a leaf's and becomes the
    /// origin. Whatever lies beyond [`MAX_WORLD_SIDE`] is left out.
    pub fn new(area: Rect) -> Self {
        let origin = Cell::new(area.x0, area.y0).leaf().origin();
        let area = area.union(origin.into());
        let [width, height] = [area.width(), area.height()].map(|side| side.min(MAX_WORLD_SIDE));
        let top = (1..).find(|&level| width.max(height) <= 1 << shift(level)).unwrap_or(1);
        Self { area: Rect::sized(origin, width, height), top }
    }

    /// The level of the one cluster that holds all the others; at least 1.
    #[inline]
    pub fn top(&self) -> u8 {
        self.top
    }

    /// The cluster of `level` that covers `cell`. Outside the world that is one which the layout
    /// doesn't [hold](Self::holds).
    #[inline]
    pub fn id(&self, cell: Cell, level: u8) -> ClusterId {
        let along = |at: i32, origin: i32| at.wrapping_sub(origin) as u32 >> shift(level);
        ClusterId { level, x: along(cell.x, self.area.x0), y: along(cell.y, self.area.y0) }
    }

    /// The top left cell of a cluster.
    #[inline]
    #[doc(hidden)]
    pub fn origin(&self, id: ClusterId) -> Cell {
        let along = |index: u32| (index << shift(id.level)) as i32;
        Cell::new(self.area.x0, self.area.y0).offset(along(id.x), along(id.y))
    }

    /// The leaf at a cluster's top left corner: at level 0, the cluster itself.
    #[inline]
    #[doc(hidden)]
    pub fn leaf(&self, id: ClusterId) -> Leaf {
        self.origin(id).leaf()
    }

    /// The cells that a cluster covers, which may reach beyond the world.
    #[inline]
    pub fn rect(&self, id: ClusterId) -> Rect {
        Rect::sized(self.origin(id), id.side(), id.side())
    }

    /// Whether the cluster is part of the world.
    #[inline]
    #[doc(hidden)]
    pub fn holds(&self, id: ClusterId) -> bool {
        id.level <= self.top && {
            let [columns, rows] = self.span(id.level);
            id.x < columns && id.y < rows
        }
    }

    /// How many columns and rows of clusters a level has.
    #[inline]
    #[doc(hidden)]
    pub fn span(&self, level: u8) -> [u32; 2] {
        let count = |first: i32, last: i32| (last.abs_diff(first) >> shift(level)) + 1;
        [count(self.area.x0, self.area.x1), count(self.area.y0, self.area.y1)]
    }
}

#[inline]
const fn shift(level: u8) -> u32 {
    5 + 2 * level as u32
}
