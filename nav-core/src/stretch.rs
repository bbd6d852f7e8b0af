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
    // Every row is looked at, under masks from tables, since that vectorises and never branches.
    let window = |table: &'static [u32; 96], at: i32| &table[at as usize..][..32];
    let band = match dx * dy {
        0 => window(&FROM_ROW, 32),
        1 => window(&FALLING, 32 + left - top),
        _ => window(&RISING, 63 - (left + top + steps)),
    };
    let (first, after) = (window(&FROM_ROW, 32 - top), window(&FROM_ROW, 31 - top - steps));
    let missing =
        (0..32).fold(0, |missing, y| missing | band[y] & first[y] & !(after[y] | rows[y]));
    missing & u32::MAX >> (31 - steps * dx.abs()) << left == 0
}

/// All ones from entry 32 on.
static FROM_ROW: [u32; 96] = table(Band::Full);
/// Entry 32 + n has bit n and the two beside it: a diagonal step needs a block of 2×2 cells.
static FALLING: [u32; 96] = table(Band::Falling);
/// Entry 63 - n has those.
static RISING: [u32; 96] = table(Band::Rising);

#[derive(Clone, Copy)]
enum Band {
    Full,
    Falling,
    Rising,
}

const fn table(band: Band) -> [u32; 96] {
    let (mut table, mut n) = ([0; 96], 0);
    while n < 32 {
        let bits = (7u64 << n >> 1) as u32;
        match band {
            Band::Full => (table[32 + n], table[64 + n]) = (u32::MAX, u32::MAX),
            Band::Falling => table[32 + n] = bits,
            Band::Rising => table[63 - n] = bits,
        }
        n += 1;
    }
    table
}
