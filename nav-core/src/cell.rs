//! Cells, positions, and the leaves that cells are grouped in.

use crate::{Dir, Rect};
use serde::{Deserialize, Serialize};
use std::fmt;

/// The side of a [`Leaf`], in cells.
pub const LEAF_SIDE: i32 = 32;
/// The cells in one layer of a [`Leaf`].
pub const LEAF_CELLS: usize = 1024;
/// The most surfaces that can lie above one another.
pub const MAX_LAYERS: u8 = 15;
/// No cell of a world lies farther from zero, so that stepping off its edge overflows nothing.
pub const MAX_COORDINATE: i32 = 2_147_000_000;

/// One square of one floor. `x` grows to the right and `y` down the rows.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
    /// Which of the surfaces above one another this is; 0 is the lowest.
    pub layer: u8,
}

impl Cell {
    /// A cell on layer 0.
    #[inline]
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y, layer: 0 }
    }

    /// The same square on another layer.
    #[inline]
    pub const fn on(self, layer: u8) -> Self {
        Self { layer, ..self }
    }

    /// The cell `dx` columns and `dy` rows away, on the same layer.
    #[inline]
    pub const fn offset(self, dx: i32, dy: i32) -> Self {
        Self { x: self.x.wrapping_add(dx), y: self.y.wrapping_add(dy), layer: self.layer }
    }

    /// The neighbour on the same layer.
    #[inline]
    pub const fn step(self, dir: Dir) -> Self {
        self.offset(dir.dx(), dir.dy())
    }

    /// The moves that it takes to reach `other` over open ground.
    #[inline]
    pub fn steps_to(self, other: Self) -> u32 {
        self.x.abs_diff(other.x).max(self.y.abs_diff(other.y))
    }

    /// The position of the cell's middle.
    #[inline]
    pub fn centre(self) -> Point {
        Point::new(f64::from(self.x) + 0.5, f64::from(self.y) + 0.5)
    }

    /// The leaf that holds the cell.
    #[inline]
    pub const fn leaf(self) -> Leaf {
        Leaf { x: self.x >> 5, y: self.y >> 5 }
    }

    /// The cell's place in one layer of its leaf, row by row: below [`LEAF_CELLS`].
    #[inline]
    #[doc(hidden)]
    pub const fn index(self) -> usize {
        ((self.y & 31) << 5 | self.x & 31) as usize
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.layer {
            0 => write!(f, "[{}, {}]", self.x, self.y),
            layer => write!(f, "[{}, {}, {layer}]", self.x, self.y),
        }
    }
}

/// A position in cells: cell `[3, 4]` covers 3..4 × 4..5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// Along the columns.
    pub x: f64,
    /// Along the rows.
    pub y: f64,
}

impl Point {
    /// The position `x`, `y`.
    #[inline]
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    /// The cell on layer 0 that covers the position.
    #[inline]
    pub fn cell(self) -> Cell {
        // Without SSE4, `floor` is a call into the C library.
        let floor = |at: f64| (at as i32).saturating_sub((at < f64::from(at as i32)).into());
        Cell::new(floor(self.x), floor(self.y))
    }

    /// The straight distance to `other`.
    #[inline]
    pub fn distance(self, other: Self) -> f64 {
        let (dx, dy) = (other.x - self.x, other.y - self.y);
        (dx * dx + dy * dy).sqrt()
    }

    /// The position that lies `share` of the way to `other`: 0 is here, 1 is there.
    #[inline]
    pub fn towards(self, other: Self, share: f64) -> Self {
        Self::new(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)
    }
}

/// A block of 32×32 cells over all layers: the unit that is stored, searched and repaired.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Leaf {
    /// The column, in leaves.
    pub x: i32,
    /// The row, in leaves.
    pub y: i32,
}

impl Leaf {
    /// The top left cell.
    #[inline]
    pub const fn origin(self) -> Cell {
        Cell::new(self.x << 5, self.y << 5)
    }

    /// The cell at a [`Cell::index`].
    #[inline]
    #[doc(hidden)]
    pub const fn cell(self, index: usize, layer: u8) -> Cell {
        self.origin().offset(index as i32 & 31, index as i32 >> 5).on(layer)
    }

    /// The cells that the leaf covers.
    #[inline]
    pub const fn rect(self) -> Rect {
        let origin = self.origin();
        Rect::new(origin.x, origin.y, origin.x | 31, origin.y | 31)
    }
}
