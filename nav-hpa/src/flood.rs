//! The cells of a leaf that can be reached from one of them without leaving it.

use crate::bits::ones;
use nav_core::{Cell, Leaf, Tile};

/// One bit for each cell of each layer.
#[derive(Debug)]
pub(crate) struct Flood {
    leaf: Leaf,
    layers: usize,
    rows: [[u32; 32]; 16],
}

impl Flood {
    pub(crate) fn new(tile: Tile, from: Cell) -> Self {
        let mut flood =
            Self { leaf: from.leaf(), layers: tile.layers().into(), rows: [[0; 32]; 16] };
        if tile.is_open(from) {
            if tile.is_level() {
                flood.fill_level(tile.rows(0), from);
            } else {
                flood.fill_rough(tile, from);
            }
        }
        flood
    }

    /// Whether a cell of the leaf was reached.
    #[inline]
    pub(crate) fn contains(&self, cell: Cell) -> bool {
        self.rows[usize::from(cell.layer & 15)][(cell.y & 31) as usize] >> (cell.x & 31) & 1 == 1
    }

    /// The cells reached, layer by layer and row by row.
    pub(crate) fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.rows[..self.layers].as_flattened().iter().enumerate().flat_map(move |(row, &bits)| {
            ones(bits).map(move |x| self.leaf.cell(row % 32 * 32 + x, (row / 32) as u8))
        })
    }

    /// The bits of each layer, row by row.
    pub(crate) fn rows(&self) -> &[[u32; 32]] {
        &self.rows[..self.layers]
    }

    /// Corners can't be cut, so straight steps reach all that diagonal ones do.
    fn fill_level(&mut self, open: &[u32; 32], from: Cell) {
        let (rows, y) = (&mut self.rows[0], (from.y & 31) as usize);
        rows[y] = spread(1 << (from.x & 31), open[y]);
        let mut news = 1u32 << y;
        while news != 0 {
            let y = news.trailing_zeros() as usize;
            news ^= 1 << y;
            for next in [y.saturating_sub(1), (y + 1).min(31)] {
                let seeds = rows[y] & open[next] & !rows[next];
                if seeds != 0 {
                    rows[next] |= spread(seeds, open[next]);
                    news |= 1 << next;
                }
            }
        }
    }

    fn fill_rough(&mut self, tile: Tile, from: Cell) {
        // The cells whose moves are still to be tried, and for each layer the rows that have any.
        let (mut fresh, mut news) = ([[0u32; 32]; 16], [0u32; 16]);
        let mut reach = |cell: Cell, fresh: &mut [[u32; 32]; 16], news: &mut [u32; 16]| {
            if cell.leaf() == self.leaf && !self.contains(cell) && tile.is_open(cell) {
                let (layer, y) = (usize::from(cell.layer), (cell.y & 31) as usize);
                self.rows[layer][y] |= 1 << (cell.x & 31);
                fresh[layer][y] |= 1 << (cell.x & 31);
                news[layer] |= 1 << y;
            }
        };
        reach(from, &mut fresh, &mut news);
        while let Some(layer) = news.iter().position(|&rows| rows != 0) {
            let y = news[layer].trailing_zeros() as usize;
            news[layer] ^= 1 << y;
            for x in ones(std::mem::take(&mut fresh[layer][y])) {
                let cell = from.leaf().cell(y * 32 + x, layer as u8);
                tile.moves(cell).steps(cell).for_each(|(_, to)| reach(to, &mut fresh, &mut news));
            }
        }
    }
}

/// The runs of `open` that hold a seed. An addition's carry runs along a run in one direction.
#[inline]
fn spread(seeds: u32, open: u32) -> u32 {
    let upward = |seeds: u32, open: u32| (open.wrapping_add(seeds) ^ open) & open | seeds;
    if open == u32::MAX {
        return open;
    }
    upward(upward(seeds, open).reverse_bits(), open.reverse_bits()).reverse_bits()
}
