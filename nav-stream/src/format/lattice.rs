//! The heights of smooth ground, kept only where its slope changes.
//!
//! A lattice picks some of a leaf's columns and rows, and has a height where they cross. All
//! others are blended from those. Its words are its length and, from bit 16, the bits of a height;
//! the masks of its columns and rows; the lowest height and the unit, as floats; the tilt of the
//! plane that the heights are measured from, as two halves; and the heights.

use nav_core::plane::{ones, read_bits, run_of, write_bits};
use nav_core::{LEAF_CELLS, Malformed};
use std::ops::RangeInclusive;

/// How far a stored height may be from the true one, in metres.
pub(super) const TOLERANCE: f32 = 0.03;
/// The share of that which leaving out columns may use, and then leaving out rows.
const SLACK: f32 = 0.01;
/// The coarsest unit of a height, in metres.
const UNIT: f32 = 1.0 / 64.0;
/// The unit of a tilt, in metres for each cell.
const TILT: f32 = 1.0 / 512.0;
const HEADER: usize = 6;
const ENDS: u32 = 1 << 31 | 1;

type Lines = [[f32; 32]; 32];

/// A view of a lattice's words.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lattice<'a> {
    pub(super) words: &'a [u32],
}

impl<'a> Lattice<'a> {
    /// The words that stand for no lattice.
    pub(super) const NONE: &'static [u32] = &[1];

    /// Reads the lattice at the front of `words`, and returns the words after it too.
    #[inline]
    pub(super) fn split(words: &'a [u32]) -> Result<(Option<Self>, &'a [u32]), Malformed> {
        let head = words.first().copied().filter(|&head| head as u16 > 0 && head >> 16 <= 32);
        let parts = head.and_then(|head| words.split_at_checked(usize::from(head as u16)));
        let (words, rest) = parts.ok_or(Malformed("a lattice of heights is cut short"))?;
        Ok(((words.len() >= HEADER).then_some(Self { words }), rest))
    }

    /// The height at a [`Cell::index`](nav_core::Cell::index).
    #[inline]
    pub(super) fn get(self, index: usize) -> f32 {
        let (x, y) = (index % 32, index / 32);
        let ((column, across), (row, down)) =
            (between(self.words[1], x), between(self.words[2], y));
        let [above, below] = [row, row + 1]
            .map(|row| blend(self.knot(column, row), self.knot(column + 1, row), across));
        self.metres(blend(above, below, down), x, y)
    }

    /// The heights of each of `rows`, exactly as [`get`](Self::get) gives them.
    pub(super) fn rows(self, rows: RangeInclusive<usize>) -> impl Iterator<Item = [f32; 32]> {
        let columns: [_; 32] = std::array::from_fn(|x| between(self.words[1], x));
        let line = move |row: usize| {
            let mut knots = [0.0; 33];
            for (column, knot) in knots[..columns[31].0 + 2].iter_mut().enumerate() {
                *knot = self.knot(column, row);
            }
            columns
                .map(|(column, across)| blend(knots[column % 32], knots[column % 32 + 1], across))
        };
        let (mut known, mut lines) = (None, [[0.0; 32]; 2]);
        rows.map(move |y| {
            let (row, down) = between(self.words[2], y);
            match known.replace(row) {
                Some(before) if before == row => {}
                Some(_) => lines = [lines[1], line(row + 1)],
                None => lines = [line(row), line(row + 1)],
            }
            std::array::from_fn(|x| self.metres(blend(lines[0][x], lines[1][x], down), x, y))
        })
    }

    #[inline]
    fn knot(self, column: usize, row: usize) -> f32 {
        let (columns, bits) = ((self.words[1] | ENDS).count_ones() as usize, self.words[0] >> 16);
        read_bits(&self.words[HEADER..], row * columns + column, bits as usize) as f32
    }

    #[inline]
    fn metres(self, units: f32, x: usize, y: usize) -> f32 {
        let tilt = [self.words[5] as i16, (self.words[5] >> 16) as i16];
        f32::from_bits(self.words[3]) + (f32::from_bits(self.words[4]) * units + rise(tilt, x, y))
    }
}

#[inline]
fn rise([across, down]: [i16; 2], x: usize, y: usize) -> f32 {
    (i32::from(across) * x as i32 + i32::from(down) * y as i32) as f32 * TILT
}

/// The number of the knot at or before `place`, but never the last, and the share of the way on.
#[inline]
fn between(knots: u32, place: usize) -> (usize, f32) {
    let (knots, within) = (knots | ENDS, place.min(30));
    let first = within - (knots << (31 - within)).leading_zeros() as usize;
    let last = within + 1 + (knots >> (within + 1)).trailing_zeros() as usize;
    (run_of(knots, within), (place - first) as f32 / (last - first) as f32)
}

#[inline]
fn blend(a: f32, b: f32, share: f32) -> f32 {
    a + (b - a) * share
}

/// Appends a lattice that follows `heights`. Those that are NaN don't count, but not all may be.
pub(super) fn write(heights: &[f32; LEAF_CELLS], out: &mut Vec<u32>) {
    let known: Lines = std::array::from_fn(|y| heights.as_chunks().0[y]);
    let transposed = |lines: &Lines| std::array::from_fn(|x| std::array::from_fn(|y| lines[y][x]));
    let mut by_row = known;
    by_row.iter_mut().for_each(bridge_gaps);
    let mut by_column: Lines = transposed(&by_row);
    by_column.iter_mut().for_each(bridge_gaps);
    let by_row = transposed(&by_column);
    let columns = ENDS | bends(&by_column, &transposed(&known), 0, 31);
    let rows = ENDS | bends(&by_row, &known, 0, 31);

    let knots = |tilt| {
        ones(rows).flat_map(move |y| ones(columns).map(move |x| by_row[y][x] - rise(tilt, x, y)))
    };
    let range = |tilt| (knots(tilt).fold(f32::MAX, f32::min), knots(tilt).fold(f32::MIN, f32::max));
    let [[a, b], [c, d]] = [0, 31].map(|y| [by_row[y][0], by_row[y][31]]);
    let slant = [b - a + d - c, c - a + d - b].map(|rise| (rise / 62.0 / TILT) as i16);
    let span = |tilt| range(tilt).1 - range(tilt).0;
    let tilt = if span(slant) < 0.7 * span([0; 2]) { slant } else { [0; 2] };
    let (low, high) = range(tilt);
    // A whole number of units keeps the highest knot as exact as the lowest.
    let most = ((high - low) / UNIT).ceil().clamp(1.0, (1 << 24) as f32);
    let (unit, bits, first) = ((high - low) / most, (most as u32).ilog2() + 1, out.len());
    out.extend([bits << 16, columns, rows, low.to_bits(), unit.to_bits()]);
    out.push(u32::from(tilt[0] as u16) | u32::from(tilt[1] as u16) << 16);
    write_bits(
        knots(tilt).map(|height| ((height - low) / unit + 0.5).min(most) as u32),
        bits as usize,
        out,
    );
    out[first] |= (out.len() - first) as u32;
}

/// Fills in the NaNs of a line from the heights on each side, if it has any.
fn bridge_gaps(line: &mut [f32; 32]) {
    let known = (0..32).fold(0u32, |known, at| known | u32::from(!line[at].is_nan()) << at);
    for at in ones(!known).filter(|_| known != 0) {
        let before =
            (known << (31 - at) != 0).then(|| at - (known << (31 - at)).leading_zeros() as usize);
        let after = (known >> at != 0).then(|| at + (known >> at).trailing_zeros() as usize);
        line[at] = match (before, after) {
            (Some(a), Some(b)) => blend(line[a], line[b], (at - a) as f32 / (b - a) as f32),
            (end, other) => line[end.or(other).unwrap_or(at)],
        };
    }
}

/// The lines between `first` and `last` that can't be blended from others, as Douglas and Peucker
/// choose them: the worst first, which is where a heightmap has a sample.
fn bends(lines: &Lines, known: &Lines, first: usize, last: usize) -> u32 {
    let (mut worst, mut most) = (None, SLACK);
    for (at, line) in known.iter().enumerate().take(last).skip(first + 1) {
        let share = (at - first) as f32 / (last - first) as f32;
        // Errors order as their bits do, and the comparison skips a NaN.
        let error = (0..32).fold(0, |most: i32, along| {
            let error = (line[along] - blend(lines[first][along], lines[last][along], share)).abs();
            most.max(if error > 0.0 { error.to_bits() as i32 } else { 0 })
        });
        if f32::from_bits(error as u32) > most {
            (worst, most) = (Some(at), f32::from_bits(error as u32));
        }
    }
    worst.map_or(0, |at| 1 << at | bends(lines, known, first, at) | bends(lines, known, at, last))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resampled_hills_keep_their_heights_in_a_few_words() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (stride, offset) in [(4.0, 0.0), (4.0, 1.0), (3.3, 0.4), (8.0, 5.0)] {
            let samples: Vec<f32> = (0..144).map(|_| 120.0 + rng.f32()).collect();
            let mut heights = std::array::from_fn(|index| {
                let [x, y] = [index % 32, index / 32].map(|at| (at as f32 + offset) / stride);
                let at = |dx, dy| samples[(y as usize + dy) * 12 + x as usize + dx];
                let [top, bottom] = [0, 1].map(|dy| blend(at(0, dy), at(1, dy), x.fract()));
                blend(top, bottom, y.fract())
            });
            heights[5 * 32 + 6..][..2].fill(f32::NAN);
            let mut words = Vec::new();
            write(&heights, &mut words);
            let lattice = Lattice::split(&words).unwrap().0.unwrap();
            for (index, height) in heights.iter().enumerate().filter(|(_, height)| !height.is_nan())
            {
                assert!((lattice.get(index) - height).abs() <= TOLERANCE, "{stride} {index}");
            }
            assert!(
                lattice.rows(3..=31).flatten().eq((3 * 32..LEAF_CELLS).map(|it| lattice.get(it)))
            );
            assert!(words.len() < if stride.fract() == 0.0 { 33 } else { 100 }, "{}", words.len());
        }
    }
}
