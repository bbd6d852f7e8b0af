//! Straight and diagonal runs of steps inside one leaf. A heading is the signs of `dx` and `dy`.

use crate::Cell;

/// How many steps from `from` stay in its leaf.
#[inline(always)]
pub(crate) fn steps_inside_leaf(from: Cell, [dx, dy]: [i32; 2]) -> u32 {
    let room = |at: i32, step: i32| [at & 31, 31, !at & 31][(step + 1) as usize];
    room(from.x, dx).min(room(from.y, dy)) as u32
}

/// Whether `from` and `steps` steps from it are legal, on a level tile that they don't leave.
#[inline(always)]
pub(crate) fn is_clear(rows: &[u32; 32], from: Cell, [dx, dy]: [i32; 2], steps: u32) -> bool {
    let (x, y, steps) = (from.x & 31, from.y & 31, steps as i32);
    let (left, top) = (x.min(x + dx * steps), y.min(y + dy * steps));
    if dy == 0 || steps == 0 {
        let span = u32::MAX >> (31 - steps) << left;
        return rows[y as usize % 32] & span == span;
    }
    let rows = &rows[top as usize..][..=steps as usize];
    if dx == 0 {
        return rows.iter().fold(u32::MAX, |all, row| all & row) >> x & 1 == 1;
    }
    // A diagonal step needs a block of 2×2 cells.
    let (mut block, turn) = if dx == dy { (3 << left, 1) } else { (3 << (left + steps - 1), 31) };
    let mut missing = 0u32;
    for &[upper, lower] in rows.array_windows() {
        missing |= block & !(upper & lower);
        block = block.rotate_left(turn);
    }
    missing == 0
}
