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
            flood.fill(tile, from);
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

    /// Regular cells spread a row at a time. Corners can't be cut, so their straight steps reach all
    /// that diagonal ones do. Any other cell is asked for its moves.
    fn fill(&mut self, tile: Tile, from: Cell) {
        // For each layer, the rows with cells that haven't spread yet, and the cells that have.
        let (mut news, mut spent) = ([0u32; 16], [[0u32; 32]; 16]);
        self.reach(from, &mut news);
        while let Some(layer) = news[..self.layers].iter().position(|&rows| rows != 0) {
            let (open, regular) = (tile.rows(layer as u8), tile.regular(layer as u8));
            while news[layer] != 0 {
                let (rows, y) = (&mut self.rows[layer], news[layer].trailing_zeros() as usize);
                news[layer] ^= 1 << y;
                let runs = spread(rows[y] & regular[y], regular[y]);
                rows[y] |= (runs | runs << 1 | runs >> 1) & open[y];
                for next in [y.saturating_sub(1), (y + 1).min(31)] {
                    news[layer] |= u32::from(runs & open[next] & !rows[next] != 0) << next;
                    rows[next] |= runs & open[next];
                }
                let irregular = rows[y] & !regular[y] & !spent[layer][y];
                spent[layer][y] |= irregular;
                for cell in ones(irregular).map(|x| from.leaf().cell(y * 32 + x, layer as u8)) {
                    for (_, to) in tile.moves(cell).steps(cell) {
                        if to.leaf() == self.leaf && !self.contains(to) && tile.is_open(to) {
                            self.reach(to, &mut news);
                        }
                    }
                }
            }
        }
    }

    #[inline]
    fn reach(&mut self, cell: Cell, news: &mut [u32; 16]) {
        let (layer, y) = (usize::from(cell.layer), (cell.y & 31) as usize);
        self.rows[layer][y] |= 1 << (cell.x & 31);
        news[layer] |= 1 << y;
    }
}

/// The runs of `open` that hold a seed. An addition's carry runs along a run in one direction.
#[inline]
fn spread(seeds: u32, open: u32) -> u32 {
    let upward = |seeds: u32, open: u32| (open.wrapping_add(seeds) ^ open) & open | seeds;
    if open == u32::MAX && seeds != 0 {
        return open;
    }
    upward(upward(seeds, open).reverse_bits(), open.reverse_bits()).reverse_bits()
}
