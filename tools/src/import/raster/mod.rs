//! Grids of samples that are read a window at a time, from a file or from memory.

mod backing;
mod resample;
mod store;

pub(super) use backing::{Backing, Cursor};
pub(super) use store::{RasterWriter, Store};

use super::error::Result;
use super::parallel;
use super::stack::Digest;
use nav_core::Rect;
use resample::{Fit, Spacing};
use std::ops::RangeInclusive;

/// A raster is hashed in blocks of this many rows and [`BLOCK_BYTES`] bytes, so that a rebake
/// can tell which part of it changed.
pub(super) const BAND_ROWS: u32 = 64;
const BLOCK_BYTES: usize = 512;
/// Reading over a gap this long costs about as much as another call of the system.
const LONGEST_SKIP: u64 = 4096;
const LONGEST_READ: u64 = 1 << 18;

/// The columns and rows of a raster, and the bytes in each of its samples: 1, 2 or 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dimensions {
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) sample_bytes: usize,
}

impl Dimensions {
    pub(super) fn row_bytes(self) -> usize {
        self.width as usize * self.sample_bytes
    }

    pub(super) fn bytes(self) -> u64 {
        self.row_bytes() as u64 * u64::from(self.height)
    }

    /// The offsets of rows that follow one another from `start` on.
    fn packed_rows(self, start: u64) -> Vec<u64> {
        (0..u64::from(self.height)).map(|y| start + y * self.row_bytes() as u64).collect()
    }
}

/// Rows of samples, with where each row begins and the hash of each block.
#[derive(Debug)]
pub(super) struct Raster {
    dimensions: Dimensions,
    backing: Backing,
    rows: Vec<u64>,
    blocks: Vec<u128>,
    /// Whether columns and rows are counted from the far end.
    flip: [bool; 2],
    spacing: Option<Spacing>,
    fit: Option<[Fit; 2]>,
}

impl Raster {
    /// `blocks` is what a [`BlockHasher`] made of the rows that begin at the offsets `rows`.
    pub(super) fn new(
        dimensions: Dimensions,
        backing: Backing,
        rows: Vec<u64>,
        blocks: Vec<u128>,
    ) -> Self {
        Self { dimensions, backing, rows, blocks, flip: [false; 2], spacing: None, fit: None }
    }

    /// For a file that is nothing but samples.
    pub(super) fn packed(dimensions: Dimensions, backing: Backing, threads: usize) -> Result<Self> {
        let rows = dimensions.packed_rows(0);
        let bands: Vec<_> = rows.chunks(BAND_ROWS as usize).collect();
        let hash_band = |band: usize| {
            let mut cursor = Cursor::new(&backing, bands[band][0])?;
            let mut hasher = BlockHasher::default();
            for _ in bands[band] {
                hasher.add_row(cursor.peek(dimensions.row_bytes())?);
                cursor.advance(dimensions.row_bytes());
            }
            Ok(hasher.finish())
        };
        let threads = parallel::threads_for(dimensions.bytes(), threads);
        let blocks = parallel::map(bands.len(), threads, hash_band);
        let blocks = blocks.into_iter().collect::<Result<Vec<_>>>()?.concat();
        Ok(Self::new(dimensions, backing, rows, blocks))
    }

    pub(super) fn flipped(self, flip: [bool; 2]) -> Self {
        Self { flip, ..self }
    }

    pub(super) fn size(&self) -> [u32; 2] {
        self.fit.map_or(self.stored_size(), |fit| fit.map(|axis| axis.cells))
    }

    fn stored_size(&self) -> [u32; 2] {
        [self.dimensions.width, self.dimensions.height]
    }

    /// Hands each row of `window` to `visit` with its number, in no promised order.
    pub(super) fn read(&self, window: Rect, mut visit: impl FnMut(i32, &[u8])) -> Result<()> {
        match self.fit {
            Some(fit) => self.read_fitted(fit, window, &mut visit),
            None => self.read_stored(window, &mut visit),
        }
    }

    fn read_stored(&self, window: Rect, visit: &mut dyn FnMut(i32, &[u8])) -> Result<()> {
        let (columns, rows) = self.stored(window);
        let (skip, len) = (*columns.start() as u64, columns.count());
        let reader = self.backing.open()?;
        let mut buffer = Vec::new();
        let (mut y, mut offsets) = (*rows.start() as i32, &self.rows[rows]);
        while let [first, ..] = *offsets {
            let is_near = |pair: &&[u64]| {
                pair[1] - pair[0] <= len as u64 + LONGEST_SKIP && pair[1] - first <= LONGEST_READ
            };
            let run;
            (run, offsets) = offsets.split_at(1 + offsets.windows(2).take_while(is_near).count());
            buffer.resize((run[run.len() - 1] - first) as usize + len, 0);
            reader.read_at(first + skip, &mut buffer)?;
            for offset in run {
                let row = &mut buffer[(offset - first) as usize..][..len];
                if self.flip[0] {
                    row.reverse();
                    row.chunks_exact_mut(self.dimensions.sample_bytes).for_each(<[u8]>::reverse);
                }
                visit(self.mirror(1, y), row);
                y += 1;
            }
        }
        Ok(())
    }

    /// Adds the hashes of the blocks that `window` touches.
    pub(super) fn digest(&self, window: Rect, digest: &mut Digest) {
        let (columns, rows) = self.stored(self.digest_fit(window, digest));
        let columns = columns.start() / BLOCK_BYTES..=columns.end() / BLOCK_BYTES;
        let bands = self.blocks.chunks(self.dimensions.row_bytes().div_ceil(BLOCK_BYTES));
        let band_of = |row: &usize| row / BAND_ROWS as usize;
        digest.add_bytes(&self.flip.map(u8::from));
        for band in bands.take(band_of(rows.end()) + 1).skip(band_of(rows.start())) {
            band[columns.clone()].iter().for_each(|&block| digest.add(block));
        }
    }

    /// The bytes of a row, and the rows, that hold `window`, which must lie inside.
    fn stored(&self, window: Rect) -> (RangeInclusive<usize>, RangeInclusive<usize>) {
        let span = |axis: usize, first: i32, last: i32, scale: usize| {
            let [a, b] = [first, last].map(|index| self.mirror(axis, index) as usize);
            a.min(b) * scale..=(a.max(b) + 1) * scale - 1
        };
        (
            span(0, window.x0, window.x1, self.dimensions.sample_bytes),
            span(1, window.y0, window.y1, 1),
        )
    }

    fn mirror(&self, axis: usize, index: i32) -> i32 {
        if self.flip[axis] { self.stored_size()[axis] as i32 - 1 - index } else { index }
    }
}

/// Hashes rows, given from the top of a band on, in blocks.
#[derive(Default)]
pub(super) struct BlockHasher {
    band: Vec<Digest>,
    rows: u32,
    blocks: Vec<u128>,
}

impl BlockHasher {
    pub(super) fn add_row(&mut self, row: &[u8]) {
        self.band.resize_with(row.len().div_ceil(BLOCK_BYTES), Digest::new);
        for (digest, part) in self.band.iter_mut().zip(row.chunks(BLOCK_BYTES)) {
            digest.add_bytes(part);
        }
        self.rows += 1;
        if self.rows.is_multiple_of(BAND_ROWS) {
            self.end_band();
        }
    }

    pub(super) fn finish(mut self) -> Vec<u128> {
        self.end_band();
        self.blocks
    }

    fn end_band(&mut self) {
        self.blocks.extend(self.band.drain(..).map(|digest| digest.finish()));
    }
}

/// The part of `wanted` that a raster placed on `area` covers: its cells, and its samples.
pub(super) fn window(area: Rect, wanted: Rect) -> Option<(Rect, Rect)> {
    let cells @ Rect { x0, y0, x1, y1 } = area.intersection(wanted)?;
    Some((cells, Rect::new(x0 - area.x0, y0 - area.y0, x1 - area.x0, y1 - area.y0)))
}
