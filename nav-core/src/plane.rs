//! One `u32` for each cell of a leaf's layer, packed through a palette and read in place.
//!
//! A plane is a word that holds the palette's length, the palette in order of first use, and an
//! index of 0, 1, 2, 4 or 8 bits a cell. With over 256 different values the length is 0 and the
//! 1,024 values follow as they are.

use crate::{LEAF_CELLS, Malformed};

/// A view of a packed plane.
#[derive(Clone, Copy, Debug)]
pub struct Plane<'a> {
    palette: &'a [u32],
    indices: &'a [u32],
    bits: usize,
}

impl<'a> Plane<'a> {
    /// Reads the plane at the front of `words`, and returns the words after it too.
    #[inline]
    pub fn split(words: &'a [u32]) -> Result<(Self, &'a [u32]), Malformed> {
        let parts = || {
            let (&len, rest) = words.split_first().filter(|(len, _)| **len <= 256)?;
            let bits = bits_for(len as usize);
            let (palette, rest) = rest.split_at_checked(len as usize)?;
            let (indices, rest) = rest.split_at_checked(bits * LEAF_CELLS / 32)?;
            Some((Self { palette, indices, bits }, rest))
        };
        parts().ok_or(Malformed("a plane is cut short"))
    }

    /// The value at a [`Cell::index`](crate::Cell::index).
    #[inline]
    pub fn get(&self, index: usize) -> u32 {
        let bit = index * self.bits;
        match self.bits {
            0 => self.palette[0],
            32 => self.indices[index],
            bits => {
                let entry = self.indices[bit / 32] >> (bit % 32) & ((1 << bits) - 1);
                self.palette[(entry as usize).min(self.palette.len() - 1)]
            }
        }
    }

    /// Values among which every cell's is found.
    #[inline]
    pub fn values(&self) -> &'a [u32] {
        if self.bits == 32 { self.indices } else { self.palette }
    }

    /// The 32 values of row `y`.
    #[inline(always)]
    pub fn row(&self, y: usize) -> [u32; 32] {
        let (words, mut row) = (&self.indices[y * self.bits..][..self.bits], [0; 32]);
        let entry = |index: u32| self.palette[(index as usize).min(self.palette.len() - 1)];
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
}

#[inline(always)]
fn unpack<const BITS: usize>(words: &[u32], row: &mut [u32; 32], value: impl Fn(u32) -> u32) {
    for (group, word) in row.chunks_exact_mut(32 / BITS).zip(&words[..BITS]) {
        for (x, slot) in group.iter_mut().enumerate() {
            *slot = value(word >> (x * BITS) & ((1 << BITS) - 1));
        }
    }
}

/// Packs `values` onto the end of `out`.
pub fn write(values: &[u32; LEAF_CELLS], out: &mut Vec<u32>) {
    if !write_two(values, out) && !write_palette(values, out) {
        out.push(0);
        out.extend_from_slice(values);
    }
}

#[inline]
fn bits_for(palette_len: usize) -> usize {
    match palette_len {
        0 => 32,
        1 => 0,
        2 => 1,
        3..=4 => 2,
        5..=16 => 4,
        _ => 8,
    }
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

fn write_palette(values: &[u32; LEAF_CELLS], out: &mut Vec<u32>) -> bool {
    const FREE: u16 = u16::MAX;
    let mut table = [FREE; 512];
    let (mut palette, mut len) = ([0; 256], 0);
    let mut indices = [0u8; LEAF_CELLS];
    for (index, &value) in indices.iter_mut().zip(values) {
        let mut slot = (value.wrapping_mul(0x9E37_79B1) >> 23) as usize;
        while table[slot] != FREE && palette[usize::from(table[slot])] != value {
            slot = (slot + 1) % table.len();
        }
        if table[slot] == FREE {
            if len == palette.len() {
                return false;
            }
            (table[slot], palette[len]) = (len as u16, value);
            len += 1;
        }
        *index = table[slot] as u8;
    }
    let bits = bits_for(len);
    out.push(len as u32);
    out.extend_from_slice(&palette[..len]);
    let pack = |group: &[u8]| group.iter().rfold(0, |word, &index| word << bits | u32::from(index));
    out.extend(indices.chunks(32 / bits).map(pack));
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_palette_size_reads_back() {
        let mut rng = fastrand::Rng::with_seed(1);
        for distinct in [1, 2, 3, 4, 5, 16, 17, 256, 257, 1024] {
            let mut values = std::array::from_fn(|i| (i % distinct) as u32 * 7919 + 3);
            rng.shuffle(&mut values);
            let mut words = Vec::new();
            write(&values, &mut words);
            let (plane, rest) = Plane::split(&words).unwrap();
            assert!(rest.is_empty());
            assert_eq!(std::array::from_fn(|i| plane.get(i)), values);
            assert_eq!(plane.row(7), values[7 * 32..8 * 32]);
            assert!(Plane::split(&words[..words.len() - 1]).is_err());
        }
    }
}
