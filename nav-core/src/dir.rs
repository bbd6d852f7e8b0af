//! The eight directions, and the moves that a cell allows.

use crate::Cell;

/// One of the eight directions. South is down the rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[expect(missing_docs, reason = "the points of the compass")]
pub enum Dir {
    East,
    SouthEast,
    South,
    SouthWest,
    West,
    NorthWest,
    North,
    NorthEast,
}

impl Dir {
    /// Clockwise from east; `dir as usize` is the index here.
    pub const ALL: [Self; 8] = [
        Self::East,
        Self::SouthEast,
        Self::South,
        Self::SouthWest,
        Self::West,
        Self::NorthWest,
        Self::North,
        Self::NorthEast,
    ];
    /// The four that are not diagonal.
    pub const STRAIGHT: [Self; 4] = [Self::East, Self::South, Self::West, Self::North];

    /// The direction whose steps have the signs of `dx` and `dy`; none if both are 0.
    #[inline]
    pub fn towards(dx: i32, dy: i32) -> Option<Self> {
        let index = [5, 6, 7, 4, 8, 0, 3, 2, 1][(dy.signum() * 3 + dx.signum() + 4) as usize];
        Self::ALL.get(index).copied()
    }

    /// The change of column in one step.
    #[inline]
    pub const fn dx(self) -> i32 {
        [1, 1, 0, -1, -1, -1, 0, 1][self as usize]
    }

    /// The change of row in one step.
    #[inline]
    pub const fn dy(self) -> i32 {
        [0, 1, 1, 1, 0, -1, -1, -1][self as usize]
    }

    /// Whether a step has length √2.
    #[inline]
    pub const fn is_diagonal(self) -> bool {
        self as u8 & 1 == 1
    }

    /// Turned clockwise by eighths of a circle; anticlockwise if negative.
    #[inline]
    pub const fn turned(self, eighths: i32) -> Self {
        Self::ALL[((self as i32 + eighths) & 7) as usize]
    }

    /// The opposite direction.
    #[inline]
    pub const fn reversed(self) -> Self {
        self.turned(4)
    }
}

/// For each direction, the layer that a step from one cell lands on, if the step is allowed.
///
/// Moves are symmetric: the cell that a step reaches allows the step back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Moves(
    /// Four bits a direction: 0, or the layer plus one.
    pub(crate) u32,
);

impl Moves {
    /// No step is allowed.
    pub const NONE: Self = Self(0);

    /// The layer that a step lands on.
    #[inline]
    pub const fn layer(self, dir: Dir) -> Option<u8> {
        ((self.0 >> (dir as u32 * 4)) as u8 & 15).checked_sub(1)
    }

    /// The cell that a step from `cell` lands on.
    #[inline]
    pub fn step(self, cell: Cell, dir: Dir) -> Option<Cell> {
        self.layer(dir).map(|layer| cell.step(dir).on(layer))
    }

    /// Every allowed step from `cell`, clockwise from east.
    #[inline]
    pub fn steps(self, cell: Cell) -> impl Iterator<Item = (Dir, Cell)> {
        Dir::ALL.into_iter().filter_map(move |dir| Some((dir, self.step(cell, dir)?)))
    }

    #[inline]
    pub(crate) const fn with(self, dir: Dir, layer: u8) -> Self {
        Self(self.0 | (layer as u32 + 1) << (dir as u32 * 4))
    }

    /// The moves on flat ground from the middle of three rows of passability bits, of which the
    /// lowest three count.
    #[inline]
    pub(crate) fn flat(above: u64, row: u64, below: u64) -> Self {
        FLAT[(above & 7 | (row & 7) << 3 | (below & 7) << 6) as usize]
    }
}

static FLAT: [Moves; 512] = {
    const fn open(block: usize, dx: i32, dy: i32) -> bool {
        block >> (dy * 3 + dx + 4) & 1 == 1
    }
    let mut table = [Moves::NONE; 512];
    let mut entry = 0;
    while entry < 512 * 8 {
        let (block, dir) = (entry / 8, Dir::ALL[entry % 8]);
        let (dx, dy) = (dir.dx(), dir.dy());
        if open(block, 0, 0) && open(block, dx, dy) && open(block, dx, 0) && open(block, 0, dy) {
            table[block] = table[block].with(dir, 0);
        }
        entry += 1;
    }
    table
};
