//! Sets of directions, which let A* pick a cell's neighbours without a branch for each.

use crate::{Cell, Dir, Moves, Rect};
use std::ops::BitAnd;

/// One bit in every four, so that it lines up with [`Moves`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Compass(u32);

impl Compass {
    pub(super) const ALL: Self = Self(0x1111_1111);

    #[inline]
    pub(super) fn allowed(moves: Moves) -> Self {
        let pairs = moves.0 | moves.0 >> 2;
        Self(pairs | pairs >> 1) & Self::ALL
    }

    /// The moves that land on `layer`.
    #[inline]
    pub(super) fn onto(moves: Moves, layer: u8) -> Self {
        let differences = moves.0 ^ (Self::ALL.0 * (u32::from(layer) + 1));
        Self::ALL.without(Self::allowed(Moves(differences)))
    }

    /// The steps from a cell of `area` that stay in it.
    #[inline]
    pub(super) fn inside(cell: Cell, area: Rect) -> Self {
        let side = |at_edge: bool, dir: Dir| {
            u32::from(at_edge) * 0x1000_0011u32.rotate_left(4 * dir as u32)
        };
        let outward = side(cell.x == area.x1, Dir::East)
            | side(cell.y == area.y1, Dir::South)
            | side(cell.x == area.x0, Dir::West)
            | side(cell.y == area.y0, Dir::North);
        Self::ALL.without(Self(outward))
    }

    /// The set bits round the middle of three rows, of which the lowest three bits count.
    #[inline]
    pub(super) fn of_block(rows: [u64; 3]) -> Self {
        let bit = |dir: Dir| (rows[(dir.dy() + 1) as usize] >> (dir.dx() + 1)) as u32 & 1;
        Self(Dir::ALL.into_iter().fold(0, |bits, dir| bits | bit(dir) << (4 * dir as u32)))
    }

    #[inline]
    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitAnd for Compass {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Iterator for Compass {
    type Item = Dir;

    #[inline]
    fn next(&mut self) -> Option<Dir> {
        let dir = *Dir::ALL.get(self.0.trailing_zeros() as usize / 4)?;
        self.0 &= self.0 - 1;
        Some(dir)
    }
}
