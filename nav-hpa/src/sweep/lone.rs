//! Lengths from one cell to a whole leaf, over any number of layers. Costs play no part.
//!
//! Each layer's regular cells are swept a row at a time, as flat ground is. The few others, where a
//! floor changes its layer or a thin wall runs, hand their distances on one move at a time.

use super::rows::{DIAGONAL, Lone, STRAIGHT, settle};
use crate::bits::ones;
use fearless_simd::{Level, Simd, dispatch};
use nav_core::{Cell, Dir, Leaf, MAX_LAYERS, Path, Tile};

/// Scratch for [`LoneSweep::measure`].
#[derive(Debug, Default)]
pub(crate) struct LoneSweep {
    /// For each layer, in [`STRAIGHT`]s.
    lengths: Vec<[[u16; 32]; 32]>,
    /// The irregular cells, each with the length that it has last handed on.
    seams: Vec<(Cell, u16)>,
}

impl LoneSweep {
    /// False if the tile doesn't suit the method, or a walk in it is too long to count.
    pub(super) fn measure(&mut self, level: Level, tile: Tile, source: Cell) -> bool {
        self.measure_from(level, tile, [(source, 0)].into_iter().filter(|it| tile.is_open(it.0)))
    }

    /// Like [`measure`](Self::measure), from passable cells that each begin with a length.
    pub(crate) fn measure_from(
        &mut self,
        level: Level,
        tile: Tile,
        sources: impl Iterator<Item = (Cell, u16)>,
    ) -> bool {
        if !tile.knows_regular() {
            return false;
        }
        self.lengths.clear();
        self.lengths.resize(tile.layers().into(), [[u16::MAX; 32]; 32]);
        // For each layer, the rows that have news.
        let mut dirty = [0u32; MAX_LAYERS as usize];
        for (cell, length) in sources {
            let known = &mut self.lengths[usize::from(cell.layer)].as_flattened_mut()[cell.index()];
            *known = length.min(*known);
            dirty[usize::from(cell.layer)] |= 1 << (cell.y & 31);
        }
        dispatch!(level, simd => self.sweep(simd, tile, dirty));
        let is_near_limit = |any, &length| any | (u16::MAX - DIAGONAL..u16::MAX).contains(&length);
        tile.layers() < 2 || !self.lengths().iter().fold(false, is_near_limit)
    }

    /// Of all cells, layer by layer.
    pub(crate) fn lengths(&self) -> &[u16] {
        self.lengths.as_flattened().as_flattened()
    }

    /// [`u16::MAX`] if there is no walk.
    #[inline]
    pub(super) fn length(&self, cell: Cell) -> u16 {
        self.lengths
            .get(usize::from(cell.layer))
            .map_or(u16::MAX, |it| it.as_flattened()[cell.index()])
    }

    /// Walks downhill from `cell` to the source, and turns only where it must.
    pub(super) fn trace(&self, tile: Tile, mut cell: Cell, out: &mut Path) {
        let mut heading = Dir::East;
        out.restart(cell);
        while self.length(cell) > 0 {
            let moves = tile.moves(cell);
            let downhill = |dir: Dir| {
                let next = moves.step(cell, dir).filter(|next| next.leaf() == cell.leaf())?;
                (self.length(next).saturating_add(stride(dir)) <= self.length(cell))
                    .then_some((dir, next))
            };
            let Some(step) = [0, 1, -1, 2, -2, 3, -3, 4]
                .into_iter()
                .find_map(|turn| downhill(heading.turned(turn)))
            else {
                return;
            };
            (heading, cell) = step;
            out.walk_to(cell);
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        crate::heap_bytes(&self.lengths) + crate::heap_bytes(&self.seams)
    }

    #[inline(always)]
    fn sweep<S: Simd>(&mut self, simd: S, tile: Tile, mut dirty: [u32; MAX_LAYERS as usize]) {
        let mut listed = u32::from(tile.is_level());
        self.seams.clear();
        while dirty.iter().any(|&rows| rows != 0) {
            for layer in 0..tile.layers() {
                let news = std::mem::take(&mut dirty[usize::from(layer)]);
                if news == 0 {
                    continue;
                }
                let (open, regular) = (tile.rows(layer), tile.regular(layer));
                let cells = &mut self.lengths[usize::from(layer)];
                settle(&mut Lone { simd, open, regular, cells }, news);
                if listed >> layer & 1 == 0 {
                    listed |= 1 << layer;
                    let row = |y: usize| ones(open[y] & !regular[y]).map(move |x| 32 * y + x);
                    let cells =
                        (0..32).flat_map(row).map(|index| Leaf::default().cell(index, layer));
                    self.seams.extend(cells.map(|cell| (cell, u16::MAX)));
                }
            }
            while self.cross_seams(tile, &mut dirty) {}
        }
    }

    /// Tells whether any length fell.
    fn cross_seams(&mut self, tile: Tile, dirty: &mut [u32; MAX_LAYERS as usize]) -> bool {
        let mut has_news = false;
        for index in 0..self.seams.len() {
            let (cell, length) = (self.seams[index].0, self.length(self.seams[index].0));
            if length == std::mem::replace(&mut self.seams[index].1, length) {
                continue;
            }
            for (dir, next) in tile.moves(cell).steps(cell) {
                let offer = length.saturating_add(stride(dir));
                if next.leaf() == cell.leaf() && offer < self.length(next) && tile.is_open(next) {
                    self.lengths[usize::from(next.layer)].as_flattened_mut()[next.index()] = offer;
                    dirty[usize::from(next.layer)] |= 1 << next.y;
                    has_news = true;
                }
            }
        }
        has_news
    }
}

#[inline]
fn stride(dir: Dir) -> u16 {
    if dir.is_diagonal() { DIAGONAL } else { STRAIGHT }
}
