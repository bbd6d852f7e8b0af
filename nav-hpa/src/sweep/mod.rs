//! Distances inside one leaf, from up to 16 sources at once.

mod lone;
mod rows;

use crate::bits::ones;
use crate::toll::FAR;
use fearless_simd::{Level, dispatch, f32x16, prelude::*};
pub(crate) use lone::LoneSweep;
use nav_core::{Budget, Cell, CellCost, Cost, Dir, LEAF_CELLS, Path, Tile};
pub(crate) use rows::STRAIGHT;
use rows::{LANES, Narrow, Plain, Weighted, Wide, settle};
use std::f32::consts::SQRT_2;

/// The work of a sweep from one source, for each layer, in units of a budget.
const LAYER_WORK: u64 = 60;

/// Costs are mild if the dearest is at most so many times the cheapest.
const MILD: u32 = 3;
/// The cells whose costs stand for a line's.
const SAMPLES: i32 = 8;

/// Scratch for [`Sweep::distances`].
#[derive(Debug, Default)]
pub(crate) struct Sweep {
    lone: LoneSweep,
    narrow: Vec<Narrow>,
    wide: Vec<Wide>,
    /// For each cell, the cost of each step that stays in the leaf and on the layer, else [`FAR`].
    steps: Vec<[f32; 8]>,
    /// The steps that change layer.
    stairs: Vec<(usize, usize, f32)>,
}

impl Sweep {
    /// Fills `out` with one row for each source: its distance to each target, or [`FAR`] and up.
    pub(crate) fn distances(
        &mut self,
        tile: Tile,
        sources: &[Cell],
        targets: &[Cell],
        out: &mut Vec<f32>,
    ) {
        self.distances_at(Level::new(), tile, sources, targets, out);
    }

    /// Like [`distances`](Self::distances) from one source, but where costs differ only mildly it
    /// takes each walk's length times the mean cost under the straight line.
    pub(crate) fn estimates(
        &mut self,
        tile: Tile,
        source: Cell,
        targets: &[Cell],
        out: &mut Vec<f32>,
    ) {
        let is_mild = tile.max_cost().thousandths() <= MILD * tile.min_cost().thousandths();
        let is_open = tile.is_open_ground() && tile.layers() == 1;
        if has_one_cost(tile)
            || !is_mild
            || !is_open && !self.lone.measure(Level::new(), tile, source)
        {
            return self.distances(tile, &[source], targets, out);
        }
        let length = |to| match self.lone.length(to) {
            _ if is_open => Some(octile(source, to)),
            u16::MAX => None,
            length => Some(f32::from(length) / f32::from(STRAIGHT)),
        };
        out.clear();
        out.extend(
            targets
                .iter()
                .map(|&to| length(to).map_or(FAR, |length| length * mean_cost(tile, source, to))),
        );
    }

    /// Replaces `out` with the shortest walk inside a leaf of one cost. False if there is none, or
    /// if the tile needs another method.
    pub(crate) fn walk(
        &mut self,
        tile: Tile,
        [from, to]: [Cell; 2],
        out: &mut Path,
        budget: &mut Budget,
    ) -> bool {
        let is_found = has_one_cost(tile)
            && self.lone.measure(Level::new(), tile, to)
            && self.lone.length(from) < u16::MAX;
        if is_found {
            self.lone.trace(tile, from, out);
            budget.spend(LAYER_WORK * u64::from(tile.layers()));
        }
        is_found && out.end() == Some(to)
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        use crate::heap_bytes;
        self.lone.heap_bytes()
            + heap_bytes(&self.narrow)
            + heap_bytes(&self.wide)
            + heap_bytes(&self.steps)
    }

    fn distances_at(
        &mut self,
        level: Level,
        tile: Tile,
        sources: &[Cell],
        targets: &[Cell],
        out: &mut Vec<f32>,
    ) {
        out.clear();
        if targets.is_empty() {
            return;
        }
        let rate = tile.min_cost().to_f64() as f32;
        if tile.is_plain() && *tile.rows(0) == [u32::MAX; 32] {
            let row = |&from: &Cell| targets.iter().map(move |&to| octile(from, to) * rate);
            return out.extend(sources.iter().flat_map(row));
        }
        let unit = rate / f32::from(STRAIGHT);
        let cost = |length| if length == u16::MAX { FAR } else { f32::from(length) * unit };
        let mut is_weighed = false;
        for batch in sources.chunks(LANES) {
            let seeds = batch.iter().enumerate().filter(|(_, cell)| tile.is_open(**cell));
            if batch.len() == 1 && has_one_cost(tile) && self.lone.measure(level, tile, batch[0]) {
                out.extend(targets.iter().map(|&to| cost(self.lone.length(to))));
            } else if tile.is_plain() {
                dispatch!(level, simd => self.sweep_plain(simd, tile, seeds));
                for lane in 0..batch.len() {
                    out.extend(targets.iter().map(|to| cost(self.narrow[to.index()].0[lane])));
                }
            } else {
                if !std::mem::replace(&mut is_weighed, true) {
                    self.weigh(tile);
                }
                dispatch!(level, simd => self.sweep_weighted(simd, tile, seeds));
                for lane in 0..batch.len() {
                    let distance = |&to| self.wide.get(place(to)).map_or(FAR, |cell| cell.0[lane]);
                    out.extend(targets.iter().map(distance));
                }
            }
        }
    }

    #[inline(always)]
    fn sweep_plain<'c, S: Simd>(
        &mut self,
        simd: S,
        tile: Tile,
        seeds: impl Iterator<Item = (usize, &'c Cell)>,
    ) {
        self.narrow.clear();
        self.narrow.resize(LEAF_CELLS, Narrow([u16::MAX; LANES]));
        let mut dirty = 0;
        for (lane, cell) in seeds {
            self.narrow[cell.index()].0[lane] = 0;
            dirty |= 1 << (cell.y & 31);
        }
        settle(
            &mut Plain { simd, open: tile.rows(0), cells: self.narrow.as_chunks_mut().0 },
            dirty,
        );
    }

    #[inline(always)]
    fn sweep_weighted<'c, S: Simd>(
        &mut self,
        simd: S,
        tile: Tile,
        seeds: impl Iterator<Item = (usize, &'c Cell)>,
    ) {
        self.wide.clear();
        self.wide.resize(self.steps.len(), Wide([FAR; LANES]));
        let mut dirty = [0u32; 16];
        for (lane, &cell) in seeds {
            self.wide[place(cell)].0[lane] = 0.0;
            dirty[usize::from(cell.layer)] |= 1 << (cell.y & 31);
        }
        while dirty != [0; 16] {
            for layer in 0..tile.layers() {
                let first = usize::from(layer) * LEAF_CELLS;
                let mut rows = Weighted {
                    simd,
                    open: tile.rows(layer),
                    cells: self.wide[first..][..LEAF_CELLS].as_chunks_mut().0,
                    steps: self.steps[first..][..LEAF_CELLS].as_chunks().0,
                };
                settle(&mut rows, std::mem::take(&mut dirty[usize::from(layer)]));
            }
            for &(from, to, cost) in &self.stairs {
                let offer = f32x16::load_array(simd, self.wide[from].0) + cost;
                let old = f32x16::load_array(simd, self.wide[to].0);
                if offer.simd_lt(old).any_true() {
                    self.wide[to].0 = offer.min(old).to_array();
                    dirty[to / LEAF_CELLS] |= 1 << (to / 32 % 32);
                }
            }
        }
    }

    fn weigh(&mut self, tile: Tile) {
        self.steps.clear();
        self.steps.resize(usize::from(tile.layers()) * LEAF_CELLS, [FAR; 8]);
        self.stairs.clear();
        for layer in 0..tile.layers() {
            let plane = tile.costs(layer);
            let costs: [[u32; 32]; 32] = std::array::from_fn(|y| {
                plane.map_or([tile.min_cost().thousandths(); 32], |plane| plane.row(y))
            });
            for (y, &open) in tile.rows(layer).iter().enumerate() {
                for x in ones(open) {
                    let from = Cell::new(x as i32, y as i32).on(layer);
                    let moves = tile.moves(from);
                    for &dir in &Dir::ALL[..4] {
                        let inside = |to: &Cell| (to.x | to.y) & !31 == 0;
                        let Some(to) = moves.step(from, dir).filter(inside) else { continue };
                        if to.layer == layer {
                            let cost = step(dir, costs[y][x] + costs[to.y as usize][to.x as usize]);
                            self.steps[place(from)][dir as usize] = cost;
                            self.steps[place(to)][dir.reversed() as usize] = cost;
                        } else if let Some(there) = tile.cost(to) {
                            let cost = step(dir, costs[y][x] + there.thousandths());
                            let (a, b) = (place(from), place(to));
                            self.stairs.extend([(a, b, cost), (b, a, cost)]);
                        }
                    }
                }
            }
        }
    }
}

/// The coarse cost of a step between two cells whose costs add up to `thousandths`.
#[inline]
pub(crate) fn step(dir: Dir, thousandths: u32) -> f32 {
    thousandths as f32 / 2000.0 * if dir.is_diagonal() { SQRT_2 } else { 1.0 }
}

#[inline]
fn has_one_cost(tile: Tile) -> bool {
    tile.min_cost() == tile.max_cost()
}

/// Of the line between two cells of a tile, on the floor of the first. Closed cells count as that.
fn mean_cost(tile: Tile, from: Cell, to: Cell) -> f32 {
    let Some(costs) = tile.costs(from.layer) else { return tile.min_cost().to_f64() as f32 };
    let cost = |sample: i32| {
        let along = |span: i32| (span * (2 * sample + 1) + SAMPLES).div_euclid(2 * SAMPLES);
        let cell = from.offset(along(to.x - from.x), along(to.y - from.y));
        costs.get(if tile.is_open(cell) { cell } else { from }.index())
    };
    (0..SAMPLES).map(cost).sum::<u32>() as f32 / (1000 * SAMPLES) as f32
}

#[inline]
fn octile(a: Cell, b: Cell) -> f32 {
    Cost::octile(a, b, CellCost::GROUND).to_f64() as f32
}

#[inline]
fn place(cell: Cell) -> usize {
    usize::from(cell.layer) * LEAF_CELLS + cell.index()
}

#[cfg(test)]
mod tests {
    use super::*;
    use nav_core::{FlatGrid, Grid, Leaf, Patch, Rules, Surface, Terrain};

    fn random_grid(rng: &mut fastrand::Rng, kind: u64) -> FlatGrid {
        let mut patch = Patch::new(Leaf::default().rect());
        let blocked = rng.f32() * 0.35;
        for layer in 0..if kind == 3 { 2 } else { 1 } {
            for cell in patch.rect().cells().filter(|_| rng.f32() >= blocked).collect::<Vec<_>>() {
                let mut surface = Surface::of(Terrain::GROUND);
                surface.surcharge = if kind == 1 { rng.u16(..4).pow(8) } else { 0 };
                surface.height = (kind >= 2).then(|| rng.f32() * 2.5 + f32::from(layer));
                patch.set(cell.on(layer), surface);
            }
        }
        FlatGrid::new(patch, Rules::default())
    }

    /// Bellman-Ford, one step at a time.
    fn scalar(tile: Tile, source: Cell, cells: &[Cell]) -> Vec<f32> {
        let mut best = vec![FAR; 2 * LEAF_CELLS];
        best[place(source)] = 0.0;
        let mut queue = std::collections::VecDeque::from([source]);
        while let Some(from) = queue.pop_front() {
            for (dir, to) in tile.moves(from).steps(from) {
                let sum = [from, to].map(|cell| tile.cost(cell).unwrap().thousandths());
                let offer = best[place(from)] + step(dir, sum[0] + sum[1]);
                if offer < best[place(to)] {
                    best[place(to)] = offer;
                    queue.push_back(to);
                }
            }
        }
        cells.iter().map(|&cell| best[place(cell)]).collect()
    }

    #[test]
    fn every_instruction_set_equals_the_scalar_search() {
        for seed in 0..24 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut grid = random_grid(&mut rng, seed % 4);
            let tile = grid.tile(Leaf::default()).unwrap();
            let all = (0..2)
                .flat_map(|layer| (0..LEAF_CELLS).map(move |i| Leaf::default().cell(i, layer)));
            let cells: Vec<Cell> = all.filter(|&cell| tile.is_open(cell)).collect();
            let sources = rng.choose_multiple(cells.iter().copied(), [17, 19][seed as usize / 12]);
            let results = crate::simd_levels().into_iter().map(|level| {
                let mut out = Vec::new();
                Sweep::default().distances_at(level, tile, &sources, &cells, &mut out);
                out
            });
            let results: Vec<_> = results.collect();
            assert!(results.iter().all(|result| *result == results[0]));
            let expected = sources.iter().flat_map(|&source| scalar(tile, source, &cells));
            let tolerance = if tile.is_plain() { 0.0004 } else { 0.0 };
            for (found, expected) in results[0].iter().zip(expected) {
                assert!((found - expected).abs() <= expected * tolerance, "seed {seed}");
            }
        }
    }
}
