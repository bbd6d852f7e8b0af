//! The rules of jump point search (Harabor and Grastien), for moves that cut no corners.
//!
//! Land is held as lines of bits, both rows and columns, so that a straight jump is a few
//! instructions. Points on a diagonal get no nodes: a node is reached from its parent by a
//! diagonal and then a straight stretch.

use crate::{Cell, Dir};

/// The bits of the middle line at which a jump must stop because a wall beside it has ended.
#[inline(always)]
pub(super) fn openings(before: u64, after: u64, ascending: bool) -> u64 {
    let behind = |line: u64| if ascending { line << 1 } else { line >> 1 };
    before & !behind(before) | after & !behind(after)
}

/// The directions worth taking from a node that lies `dx`, `dy` from its parent, as one bit each.
/// `is_open` tells whether the neighbour in a direction is passable.
#[inline(always)]
pub(super) fn onward(dx: i32, dy: i32, is_open: impl Fn(Dir) -> bool) -> u8 {
    let (along_x, along_y) = (dx.abs() >= dy.abs(), dy.abs() >= dx.abs());
    let Some(dir) = Dir::towards(dx * i32::from(along_x), dy * i32::from(along_y)) else {
        return u8::MAX;
    };
    let bit = |eighths| 1 << dir.turned(eighths) as u8;
    if dir.is_diagonal() {
        return bit(-1) | bit(0) | bit(1);
    }
    let mut dirs = bit(0);
    for side in [1, -1] {
        let opens = is_open(dir.turned(2 * side)) & !is_open(dir.turned(3 * side));
        dirs |= u8::from(opens) * (bit(side) | bit(2 * side));
    }
    dirs
}

/// Where the way from `parent` to `node` leaves its diagonal.
#[inline]
pub(super) fn bend(parent: Cell, node: Cell) -> Cell {
    let (dx, dy) = (node.x - parent.x, node.y - parent.y);
    let diagonal = dx.abs().min(dy.abs());
    parent.offset(dx.signum() * diagonal, dy.signum() * diagonal)
}

/// Turns rows into columns.
#[inline(always)]
pub(super) fn transpose(lines: &mut [u64; 64]) {
    swap_blocks::<32>(lines);
    swap_blocks::<16>(lines);
    swap_blocks::<8>(lines);
    swap_blocks::<4>(lines);
    swap_blocks::<2>(lines);
    swap_blocks::<1>(lines);
}

#[inline(always)]
fn swap_blocks<const SIDE: usize>(lines: &mut [u64; 64]) {
    let low_halves = u64::MAX / ((1 << SIDE) + 1);
    for pair in lines.chunks_exact_mut(2 * SIDE) {
        let (upper, lower) = pair.split_at_mut(SIDE);
        for (upper, lower) in upper.iter_mut().zip(lower) {
            let differing = (*upper >> SIDE ^ *lower) & low_halves;
            *upper ^= differing << SIDE;
            *lower ^= differing;
        }
    }
}
