//! How one profile's body fits on a surface, as it was measured against the true geometry.

use crate::Dir;

/// Why a profile can't stand on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Obstruction {
    /// A ledge, a steep face or impassable land is nearer than the body's radius.
    Edge,
    /// A wall or an obstacle is nearer than the body's radius.
    Wall,
    /// The ceiling is too low.
    Low,
    /// The face is too steep.
    Steep,
    /// The terrain is blocked, or the profile has no cost for it.
    Terrain,
}

/// What the bake has measured of one surface for one profile. Cells of maps and masks have none,
/// and their rules are derived from the cells alone.
///
/// A surface knows where a step east and a step south lead. The other two sides are its
/// neighbours' to know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fit(
    /// Three bits of state, three of overlap, one for a [post](Self::has_post), and from bit 8 two layers.
    pub u16,
);

const STATE: u16 = 7;
const OVERLAP_SHIFT: u16 = 3;
const SQUARE_CUT: u16 = 1 << 6;
const NO_LAYER: u16 = 15;

impl Fit {
    /// Nothing was measured.
    pub const UNKNOWN: Self = Self(0);
    /// The body fits, and both steps lead to layer 0.
    pub const CLEAR: Self = Self(1);
    /// A place without a floor, round which the clearance has been measured.
    pub const VOID: Self = Self(Obstruction::Wall as u16 + 2);
    /// A body too narrow to close the cells round a thin post is tested halfway between their
    /// centres too, with this much less radius. Both are in cells.
    pub const NARROW: f64 = 0.92;
    /// An [`overlap`](Self::overlap) is rounded down to a multiple of this, in cells.
    const OVERLAP_ERROR: f64 = 0.25;
    /// See [`NARROW`](Self::NARROW).
    const MIDWAY_SLACK: f64 = 0.15;

    /// Whether it is anything but [`UNKNOWN`](Self::UNKNOWN).
    #[inline]
    pub fn is_measured(self) -> bool {
        self.0 & STATE != 0
    }

    /// Whether it is measured, and the body fits.
    #[inline]
    pub fn is_clear(self) -> bool {
        self.0 & STATE == 1
    }

    /// What keeps the body off.
    #[inline]
    pub fn obstruction(self) -> Option<Obstruction> {
        match self.0 & STATE {
            0 | 1 => None,
            2 => Some(Obstruction::Edge),
            3 => Some(Obstruction::Wall),
            4 => Some(Obstruction::Low),
            _ => Some(Obstruction::Steep),
        }
    }

    /// At least how far the body reaches into a wall, in cells.
    #[inline]
    pub fn overlap(self) -> f64 {
        f64::from(self.0 >> OVERLAP_SHIFT & 7) * Self::OVERLAP_ERROR
    }

    /// The same, with the graver of the two obstructions.
    #[must_use]
    #[inline]
    pub fn obstructed(self, by: Obstruction, overlap: f64) -> Self {
        let steps = ((overlap / Self::OVERLAP_ERROR) as u16).min(7);
        let known = (self.0 & STATE, self.0 >> OVERLAP_SHIFT & 7);
        let (state, steps) = known.max((by as u16 + 2, steps));
        Self(self.0 & !63 | steps << OVERLAP_SHIFT | state)
    }

    /// The same, with no obstruction.
    #[must_use]
    #[inline]
    pub fn cleared(self) -> Self {
        Self(self.0 & !63 | 1)
    }

    /// The layer that a step east or south leads to, if the floor goes on there.
    #[inline]
    pub fn onward(self, dir: Dir) -> Option<u8> {
        let layer = self.0 >> shift(dir) & 15;
        (layer != NO_LAYER).then_some(layer as u8)
    }

    /// The same, with a step east or south that leads to `layer`.
    #[must_use]
    #[inline]
    pub fn leading(self, dir: Dir, layer: Option<u8>) -> Self {
        Self(self.0 & !(15 << shift(dir)) | layer.map_or(NO_LAYER, u16::from) << shift(dir))
    }

    /// Whether something stands on the cell's south-east corner, and bars both diagonals there.
    #[inline]
    pub fn has_post(self) -> bool {
        self.0 & SQUARE_CUT != 0
    }

    /// The same, with a [post](Self::has_post).
    #[must_use]
    #[inline]
    pub fn with_post(self) -> Self {
        Self(self.0 | SQUARE_CUT)
    }

    /// The same, kept `radius` from a wall. `distance` measures to it from an offset to the cell's
    /// centre. All are in cells.
    #[must_use]
    #[inline]
    pub fn clear_of(mut self, radius: f64, mut distance: impl FnMut(f64, f64) -> f64) -> Self {
        let overlap = radius - distance(0.0, 0.0);
        if overlap > 0.0 {
            self = self.obstructed(Obstruction::Wall, overlap);
        } else if radius < Self::NARROW && overlap > -1.0 {
            let mut touches = |dx, dy| distance(dx, dy) < radius - Self::MIDWAY_SLACK;
            self = if touches(0.5, 0.0) { self.leading(Dir::East, None) } else { self };
            self = if touches(0.0, 0.5) { self.leading(Dir::South, None) } else { self };
            self = if touches(0.5, 0.5) { self.with_post() } else { self };
        }
        self
    }
}

#[inline]
fn shift(dir: Dir) -> u16 {
    if dir == Dir::East { 8 } else { 12 }
}
