//! One `u32` for each cell of a leaf's layer, packed through a palette and read in place.
//!
//! A plane is a word that holds the palette's length, the palette in order of first use, and an
//! index of 0, 1, 2, 4 or 8 bits a cell. With over 256 different values the length is 0 and the
//! 1,024 values follow as they are.
//!
//! A *folded* plane stores a run of equal columns once, and likewise a run of equal rows. Its first
//! word also holds its whole length, from bit 16. Two masks follow, with a bit for the first column
//! and the first row of each run; then the palette, in 16-bit halves if it is `NARROW`, and indices
//! of as few bits as it needs.

use crate::{LEAF_CELLS, Malformed};

const MAX_PALETTE: usize = 256;
/// In the first word of a folded plane.
const NARROW: u32 = 1 << 15;
const LENGTH_SHIFT: u32 = 16;
const CUT_SHORT: Malformed = Malformed("a plane is cut short");

/// A view of a packed plane.
#[derive(Clone, Copy, Debug)]
pub struct Plane<'a> {
    palette: &'a [u32],
    indices: &'a [u32],
    bits: usize,
    is_narrow: bool,
    /// The first column and the first row of each run, if it is folded.
    folds: Option<[u32; 2]>,
}

impl<'a> Plane<'a> {
    /// Reads the plane at the front of `words`, and returns the words after it too.
    #[inline]
    pub fn split(words: &'a [u32]) -> Result<(Self, &'a [u32]), Malformed> {
        let (&head, body) = words.split_first().ok_or(CUT_SHORT)?;
        let (len, length) = ((head % NARROW) as usize, (head >> LENGTH_SHIFT) as usize);
        let dense = || {
            let bits = dense_bits(len);
            let (palette, rest) = body.split_at_checked(len)?;
            let (indices, rest) = rest.split_at_checked(bits * LEAF_CELLS / 32)?;
            Some((Self { palette, indices, bits, is_narrow: false, folds: None }, rest))
        };
        let folded = || {
            let (own, rest) = body.split_at_checked(length - 1).filter(|_| len > 0)?;
            let (&[columns, rows], own) = own.split_first_chunk()?;
            let is_narrow = head & NARROW != 0;
            let (palette, indices) =
                own.split_at_checked(if is_narrow { len.div_ceil(2) } else { len })?;
            let folds = Some([columns | 1, rows | 1]);
            Some((Self { palette, indices, bits: least_bits(len), is_narrow, folds }, rest))
        };
        let parts = if length == 0 { dense() } else { folded() };
        parts.filter(|_| len <= MAX_PALETTE).ok_or(CUT_SHORT)
    }

    /// The value at a [`Cell::index`](crate::Cell::index).
    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        if let Some([columns, rows]) = self.folds {
            let place = run_of(rows, index / 32) * columns.count_ones() as usize;
            return self.folded(place + run_of(columns, index % 32));
        }
        let bit = index * self.bits;
        match self.bits {
            0 => self.palette[0],
            32 => self.indices[index],
            bits => self.entry(self.indices[bit / 32] >> (bit % 32) & ((1 << bits) - 1)),
        }
    }

    /// Values among which every cell's is found.
    #[inline]
    pub fn values(&self) -> impl Iterator<Item = u32> + use<'a> {
        let (words, is_narrow) =
            (if self.bits == 32 { self.indices } else { self.palette }, self.is_narrow);
        words
            .iter()
            .flat_map(move |&word| if is_narrow { [word & 0xFFFF, word >> 16] } else { [word; 2] })
    }

    /// The first column and the first row of each run that is known to be equal.
    #[inline]
    pub fn runs(&self) -> [u32; 2] {
        self.folds.unwrap_or([if self.bits == 0 { 1 } else { u32::MAX }; 2])
    }

    /// Whether row `y` is known to equal the one above it.
    #[inline]
    pub fn repeats(&self, y: usize) -> bool {
        self.runs()[1] >> y & 1 == 0
    }

    /// The 32 values of row `y`.
    #[inline(always)]
    pub fn row(&self, y: usize) -> [u32; 32] {
        if let Some(folds) = self.folds {
            return self.unfold(folds, y);
        }
        let (words, mut row) = (&self.indices[y * self.bits..][..self.bits], [0; 32]);
        let entry = |index: u32| self.entry(index);
        // Small palettes are chosen from and not looked up, so that the loops vectorise.
        match self.bits {
            0 => row.fill(entry(0)),
            1 => {
                let (zero, one) = (entry(0), entry(1));
                unpack::<1>(words, &mut row, |index| if index == 0 { zero } else { one });
            }
            2 => {
                let [a, b, c, d] = [0, 1, 2, 3].map(entry);
                let either = |bit: u32, clear, set| if bit == 0 { clear } else { set };
                unpack::<2>(words, &mut row, |i| {
                    either(i & 2, either(i & 1, a, b), either(i & 1, c, d))
                });
            }
            4 => unpack::<4>(words, &mut row, entry),
            8 => unpack::<8>(words, &mut row, entry),
            _ => row.copy_from_slice(words),
        }
        row
    }

    #[inline(always)]
    fn entry(&self, index: u32) -> u32 {
        self.palette[(index as usize).min(self.palette.len() - 1)]
    }

    #[inline]
    fn folded(&self, place: usize) -> u32 {
        let index = read_bits(self.indices, place, self.bits);
        if self.is_narrow {
            self.entry(index / 2) >> (index % 2 * 16) & 0xFFFF
        } else {
            self.entry(index)
        }
    }

    fn unfold(&self, [columns, rows]: [u32; 2], y: usize) -> [u32; 32] {
        let (mut place, mut value) = (run_of(rows, y) * columns.count_ones() as usize, 0);
        std::array::from_fn(|x| {
            if columns >> x & 1 == 1 {
                (value, place) = (self.folded(place), place + 1);
            }
            value
        })
    }
}

/// Which of the runs that begin at the bits of `starts` holds `place`. Bit 0 must be set.
#[inline]
pub fn run_of(starts: u32, place: usize) -> usize {
    (starts << (31 - place % 32)).count_ones() as usize - 1
}

/// Number `place` of the values that [`write_bits`] has packed; 0 beyond their end.
#[inline]
pub fn read_bits(words: &[u32], place: usize, bits: usize) -> u32 {
    let word = |at: usize| u64::from(words.get(at).copied().unwrap_or(0));
    let (at, shift) = (place * bits / 32, place * bits % 32);
    ((word(at + 1) << 32 | word(at)) >> shift & ((1 << bits) - 1)) as u32
}

/// Packs values of up to 32 bits each onto the end of `out`.
pub fn write_bits(values: impl Iterator<Item = u32>, bits: usize, out: &mut Vec<u32>) {
    let (mut pending, mut filled) = (0u64, 0);
    for value in values {
        (pending, filled) = (pending | u64::from(value) << filled, filled + bits);
        if filled >= 32 {
            out.push(pending as u32);
            (pending, filled) = (pending >> 32, filled - 32);
        }
    }
    out.extend((filled > 0).then_some(pending as u32));
}

/// The numbers of the set bits, lowest first.
#[inline(always)]
pub fn ones(mut bits: u32) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[inline(always)]
fn unpack<const BITS: usize>(words: &[u32], row: &mut [u32; 32], value: impl Fn(u32) -> u32) {
    for (group, word) in row.chunks_exact_mut(32 / BITS).zip(&words[..BITS]) {
        for (x, slot) in group.iter_mut().enumerate() {
            *slot = value(word >> (x * BITS) & ((1 << BITS) - 1));
        }
    }
}

/// Packs `values` onto the end of `out`, unfolded.
pub fn write(values: &[u32; LEAF_CELLS], out: &mut Vec<u32>) {
    if write_two(values, out) {
        return;
    }
    let mut palette = Palette::default();
    if palette.index(values.iter().copied()) {
        out.push(palette.len as u32);
        out.extend_from_slice(palette.values());
        write_bits(palette.indices(), dense_bits(palette.len), out);
    } else {
        out.push(0);
        out.extend_from_slice(values);
    }
}

/// Packs `values` onto the end of `out`, folded if that is shorter.
pub fn write_folded(values: &[u32; LEAF_CELLS], out: &mut Vec<u32>) {
    let lines = values.as_chunks::<32>().0;
    let rows = (1..32).fold(1u32, |rows, y| rows | u32::from(lines[y] != lines[y - 1]) << y);
    let mut steps = [0; 31];
    for line in ones(rows).map(|y| &lines[y]) {
        (0..31).for_each(|x| steps[x] |= line[x] ^ line[x + 1]);
    }
    let columns = (0..31).fold(1u32, |columns, x| columns | u32::from(steps[x] != 0) << (x + 1));
    if columns | rows == 1 {
        return out.extend([1, values[0]]);
    }
    let mut palette = Palette::default();
    let fits = palette.index(ones(rows).flat_map(|y| ones(columns).map(move |x| lines[y][x])));
    let index_words = (palette.count * least_bits(palette.len)).div_ceil(32);
    let is_narrow = palette.values().iter().all(|&value| value <= 0xFFFF);
    let length = 3 + if is_narrow { palette.len.div_ceil(2) } else { palette.len } + index_words;
    if !fits || length > palette.len + dense_bits(palette.len) * LEAF_CELLS / 32 {
        return write(values, out);
    }
    let head = palette.len as u32 | (length as u32) << LENGTH_SHIFT;
    out.extend([if is_narrow { head | NARROW } else { head }, columns, rows]);
    // The last word's spare half repeats a value, so that no other seems to be among them.
    let pair = |pair: &[u32]| pair[0] | pair[pair.len() - 1] << 16;
    match is_narrow {
        true => out.extend(palette.values().chunks(2).map(pair)),
        false => out.extend_from_slice(palette.values()),
    }
    write_bits(palette.indices(), least_bits(palette.len), out);
}

#[inline]
fn dense_bits(palette_len: usize) -> usize {
    match palette_len {
        0 => 32,
        1 => 0,
        2 => 1,
        3..=4 => 2,
        5..=16 => 4,
        _ => 8,
    }
}

#[inline]
fn least_bits(palette_len: usize) -> usize {
    (usize::BITS - palette_len.saturating_sub(1).leading_zeros()) as usize
}

/// The common case of one or two values, in loops that vectorise.
fn write_two(values: &[u32; LEAF_CELLS], out: &mut Vec<u32>) -> bool {
    let first = values[0];
    let rows = values.as_chunks::<32>().0;
    let mask = |row: &[u32; 32]| (0..32).fold(0, |mask, x| mask | u32::from(row[x] != first) << x);
    let masks: [u32; 32] = std::array::from_fn(|y| mask(&rows[y]));
    let Some(y) = masks.iter().position(|&mask| mask != 0) else {
        out.extend([1, first]);
        return true;
    };
    let second = rows[y][masks[y].trailing_zeros() as usize];
    let two = values.iter().fold(true, |two, &value| two & ((value == first) | (value == second)));
    if two {
        out.extend([2, first, second]);
        out.extend(masks);
    }
    two
}

/// Different values in order of first use, and which of them each cell has.
struct Palette {
    values: [u32; MAX_PALETTE],
    len: usize,
    indices: [u8; LEAF_CELLS],
    count: usize,
}

impl Default for Palette {
    fn default() -> Self {
        Self { values: [0; MAX_PALETTE], len: 0, indices: [0; LEAF_CELLS], count: 0 }
    }
}

impl Palette {
    /// Takes up to a leaf's worth of values, and tells whether few enough of them differ.
    fn index(&mut self, values: impl Iterator<Item = u32>) -> bool {
        const FREE: u16 = u16::MAX;
        let mut table = [FREE; 2 * MAX_PALETTE];
        for value in values {
            let mut slot = (value.wrapping_mul(0x9E37_79B1) >> 23) as usize;
            while table[slot] != FREE && self.values[usize::from(table[slot])] != value {
                slot = (slot + 1) % table.len();
            }
            if table[slot] == FREE {
                if self.len == MAX_PALETTE {
                    return false;
                }
                (table[slot], self.values[self.len]) = (self.len as u16, value);
                self.len += 1;
            }
            self.indices[self.count] = table[slot] as u8;
            self.count += 1;
        }
        true
    }

    fn values(&self) -> &[u32] {
        &self.values[..self.len]
    }

    fn indices(&self) -> impl Iterator<Item = u32> {
        self.indices[..self.count].iter().map(|&index| index.into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_reads_back(values: &[u32; LEAF_CELLS], words: &[u32]) {
        let (plane, rest) = Plane::split(words).unwrap();
        assert!(rest.is_empty());
        assert_eq!(&std::array::from_fn(|i| plane.get(i)), values);
        assert_eq!((0..32).flat_map(|y| plane.row(y)).collect::<Vec<_>>(), values);
        assert!(Plane::split(&words[..words.len() - 1]).is_err());
    }

    #[test]
    fn every_palette_size_reads_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for distinct in [1, 2, 3, 4, 5, 16, 17, 256, 257, 1024] {
            let mut values = std::array::from_fn(|i| (i % distinct) as u32 * 7919 + 3);
            rng.shuffle(&mut values);
            for write in [write, write_folded] {
                let mut words = Vec::new();
                write(&values, &mut words);
                assert_reads_back(&values, &words);
            }
        }
    }

    #[test]
    fn blocks_of_equal_values_fold_to_a_fraction() {
        let mut rng = fastrand::Rng::with_seed(2);
        for (side, distinct) in [(4, 2), (4, 11), (5, 40), (16, 3)] {
            let blocks: Vec<_> = (0..LEAF_CELLS).map(|_| rng.u32(..distinct)).collect();
            let values = std::array::from_fn(|i| blocks[(i / 32 + 1) / side * 32 + i % 32 / side]);
            let (mut dense, mut folded) = (Vec::new(), Vec::new());
            write(&values, &mut dense);
            write_folded(&values, &mut folded);
            assert_reads_back(&values, &folded);
            assert!(folded.len() * 4 < dense.len(), "{} of {}", folded.len(), dense.len());
        }
    }
}
