//! The floor over one quarter of a cell, which a caller can keep in place of reading it again.

use nav_core::{Cell, Point};

/// The heights from a cell's centre towards one of its corners. It holds for the snapshot and the
/// profile that it was [read](super::Reader::slant) from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slant {
    cell: Cell,
    /// Which way it lies from the centre along each axis: 1, -1, or 0 on the middle line.
    pub(super) side: [i32; 2],
    /// At the centre. None in a world of flat maps.
    pub(super) height: Option<f64>,
    /// To the next centre along each axis.
    pub(super) rises: [f64; 2],
    /// What the centre across the corner lies above the plane of those three.
    pub(super) twist: f64,
}

impl Slant {
    pub(super) fn level(cell: Cell, at: Point, height: Option<f64>) -> Self {
        Self { cell, side: side(cell, at), height, rises: [0.0; 2], twist: 0.0 }
    }

    /// Whether it is the one for this cell and position.
    #[inline]
    pub fn holds(&self, cell: Cell, at: Point) -> bool {
        self.cell == cell && self.side == side(cell, at)
    }

    /// The height in metres at a position that it [`holds`](Self::holds).
    #[inline]
    pub fn height(&self, at: Point) -> Option<f64> {
        let (across, down) = (at.x - self.cell.centre().x, at.y - self.cell.centre().y);
        let plane = self.height? + self.rises[0] * across.abs() + self.rises[1] * down.abs();
        Some(plane + self.twist * (across * down).abs())
    }
}

#[inline]
fn side(cell: Cell, at: Point) -> [i32; 2] {
    let sign = |offset: f64| i32::from(offset > 0.0) - i32::from(offset < 0.0);
    [sign(at.x - cell.centre().x), sign(at.y - cell.centre().y)]
}
