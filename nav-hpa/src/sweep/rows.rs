//! The SIMD kernels of a sweep.
//!
//! Rows are relaxed downward and upward until none changes, which takes one pass more than the
//! most times that a shortest path turns back.

use crate::bits::{ones, runs};
use crate::toll::FAR;
use fearless_simd::{f32x16, mask16x32, prelude::*, u16x16, u16x32};
use nav_core::Dir;

pub(super) const LANES: usize = 16;
/// Steps on a plain tile. Their ratio is √2 to 0.03%, and no walk in a leaf overflows a `u16`.
pub(crate) const STRAIGHT: u16 = 29;
pub(super) const DIAGONAL: u16 = 41;

#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Narrow(pub(super) [u16; LANES]);

#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Wide(pub(super) [f32; LANES]);

/// One layer's rows, as [`settle`] relaxes them.
pub(super) trait Rows {
    /// Relaxes row `to` from the row next to it, and tells whether it changed.
    fn across(&mut self, from: usize, to: usize) -> bool;
    /// Relaxes a row along itself, both ways.
    fn along(&mut self, y: usize);
}

#[inline(always)]
pub(super) fn settle(rows: &mut impl Rows, dirty: u32) {
    for y in ones(dirty) {
        rows.along(y);
    }
    // The rows that have news for the one below, and for the one above.
    let (mut down, mut up) = (dirty, dirty);
    while down | up != 0 {
        while down != 0 {
            let y = down.trailing_zeros() as usize;
            down ^= 1 << y;
            if y < 31 && rows.across(y, y + 1) {
                rows.along(y + 1);
                (down, up) = (down | 2 << y, up | 2 << y);
            }
        }
        while up != 0 {
            let y = up.ilog2() as usize;
            up ^= 1 << y;
            if y > 0 && rows.across(y, y - 1) {
                rows.along(y - 1);
                (down, up) = (down | 1 << (y - 1), up | 1 << (y - 1));
            }
        }
    }
}

/// A plain tile, with a lane for each source.
pub(super) struct Plain<'a, S> {
    pub(super) simd: S,
    pub(super) open: &'a [u32; 32],
    pub(super) cells: &'a mut [[Narrow; 32]],
}

impl<S: Simd> Rows for Plain<'_, S> {
    #[inline(always)]
    fn across(&mut self, from: usize, to: usize) -> bool {
        let simd = self.simd;
        let Ok([source, row]) = self.cells.get_disjoint_mut([from, to]) else { return false };
        let mut changes = u16x16::splat(simd, 0);
        // A diagonal is legal exactly where both of its columns are open in both rows.
        for (first, last) in runs(self.open[from] & self.open[to]) {
            let mut middle = u16x16::load_array(simd, source[first & 31].0);
            let mut left = middle;
            for x in first..last + 1 {
                let right = u16x16::load_array(simd, source[(x + 1).min(last) & 31].0);
                let diagonal = left.min(right).saturating_add(DIAGONAL);
                let old = u16x16::load_array(simd, row[x & 31].0);
                let new = old.min(middle.saturating_add(STRAIGHT).min(diagonal));
                row[x & 31].0 = new.to_array();
                changes |= old ^ new;
                (left, middle) = (middle, right);
            }
        }
        !changes.simd_eq(0).all_true()
    }

    #[inline(always)]
    fn along(&mut self, y: usize) {
        let (simd, row) = (self.simd, &mut self.cells[y]);
        // The two directions don't wait for each other, so they share the loop.
        for (first, last) in runs(self.open[y]) {
            let mut carried = [u16x16::splat(simd, u16::MAX); 2];
            for step in 0..last + 1 - first {
                for (carry, x) in carried.iter_mut().zip([first + step, last - step]) {
                    let cell = &mut row[x & 31].0;
                    *carry = carry.saturating_add(STRAIGHT).min(u16x16::load_array(simd, *cell));
                    *cell = carry.to_array();
                }
            }
        }
    }
}

/// One layer of one cost with one source, which leaves a lane for each cell of a row.
pub(super) struct Lone<'a, S> {
    pub(super) simd: S,
    pub(super) open: &'a [u32; 32],
    /// The only cells that steps are taken from.
    pub(super) regular: &'a [u32; 32],
    pub(super) cells: &'a mut [[u16; 32]; 32],
}

impl<S: Simd> Lone<'_, S> {
    /// Row `y`, with all but the cells in `columns` out of reach.
    #[inline(always)]
    fn row(&self, y: usize, columns: u32) -> u16x32<S> {
        let row = u16x32::load_array(self.simd, self.cells[y % 32]);
        self.mask(columns).select(row, u16x32::splat(self.simd, u16::MAX))
    }

    /// Lowers the cells of row `y` that are in `columns`, and tells whether any changed.
    #[inline(always)]
    fn lower(&mut self, y: usize, columns: u32, offer: u16x32<S>) -> bool {
        let old = u16x32::load_array(self.simd, self.cells[y % 32]);
        let better = offer.simd_lt(old) & self.mask(columns);
        self.cells[y % 32] = better.select(offer, old).to_array();
        better.any_true()
    }

    #[inline(always)]
    fn mask(&self, columns: u32) -> mask16x32<S> {
        mask16x32::from_bitmask(self.simd, columns.into())
    }
}

impl<S: Simd> Rows for Lone<'_, S> {
    #[inline(always)]
    fn across(&mut self, from: usize, to: usize) -> bool {
        let both = self.open[from % 32] & self.open[to % 32];
        let source = self.row(from, both & self.regular[from % 32]);
        let offer =
            source.saturating_add(STRAIGHT).min(beside(self.simd, source).saturating_add(DIAGONAL));
        self.lower(to, both, offer)
    }

    /// One step at a time is quickest: only the shadows of walls gain anything this way.
    #[inline(always)]
    fn along(&mut self, y: usize) {
        while self.lower(
            y,
            self.open[y % 32],
            beside(self.simd, self.row(y, self.regular[y % 32])).saturating_add(STRAIGHT),
        ) {}
    }
}

/// The lesser of each lane's two neighbours.
#[inline(always)]
fn beside<S: Simd>(simd: S, row: u16x32<S>) -> u16x32<S> {
    // The same with `shift_elements_left` takes 700 KB of stack in an unoptimised build.
    let far = u16x32::splat(simd, u16::MAX);
    row.slide::<1>(far).min(far.slide::<31>(row))
}

/// Any layer, with a lane for each source.
pub(super) struct Weighted<'a, S> {
    pub(super) simd: S,
    pub(super) open: &'a [u32; 32],
    pub(super) cells: &'a mut [[Wide; 32]],
    pub(super) steps: &'a [[[f32; 8]; 32]],
}

impl<S: Simd> Rows for Weighted<'_, S> {
    #[inline(always)]
    fn across(&mut self, from: usize, to: usize) -> bool {
        let simd = self.simd;
        let Ok([source, row]) = self.cells.get_disjoint_mut([from, to]) else { return false };
        let (back, turn) = if from < to { (Dir::North, 1) } else { (Dir::South, -1) };
        let [left, middle, right] = [-turn, 0, turn].map(|turn| back.turned(turn) as usize);
        let mut changed = <f32x16<S> as SimdBase<S>>::Mask::splat(simd, false);
        for x in ones(self.open[to]) {
            let steps = &self.steps[to][x & 31];
            // At the ends the index wraps, onto a step that costs FAR.
            let offer = (f32x16::load_array(simd, source[(x + 31) & 31].0) + steps[left & 7])
                .min(f32x16::load_array(simd, source[x & 31].0) + steps[middle & 7])
                .min(f32x16::load_array(simd, source[(x + 1) & 31].0) + steps[right & 7]);
            let old = f32x16::load_array(simd, row[x & 31].0);
            changed |= offer.simd_lt(old);
            row[x & 31].0 = offer.min(old).to_array();
        }
        changed.any_true()
    }

    #[inline(always)]
    fn along(&mut self, y: usize) {
        let (simd, row, steps) = (self.simd, &mut self.cells[y], &self.steps[y]);
        let mut carried = [f32x16::splat(simd, FAR); 2];
        for step in 0..32 {
            for (carry, (x, back)) in
                carried.iter_mut().zip([(step, Dir::West), (31 - step, Dir::East)])
            {
                *carry = (*carry + steps[x][back as usize]).min(f32x16::load_array(simd, row[x].0));
                row[x].0 = carry.to_array();
            }
        }
    }
}
