//! A flow field over one leaf: the cost from each of its cells to the best of some ways out.

use crate::sweep::{LoneSweep, STRAIGHT, step};
use fearless_simd::Level;
use nav_core::{Budget, Cell, Dir, LEAF_CELLS, Path, Tile};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The work of sweeping a layer of one cost, and of settling one cell of any other, in units.
const LAYER_WORK: u64 = 80;
const CELL_WORK: u64 = 2;
/// An outlet may be this many lengths dearer than the cheapest, and still leave room for any walk.
const MAX_HANDICAP: f64 = 40_000.0;
/// A step leads downhill if it gains this share of what it costs. Sweeps round a little.
const DOWNHILL: f32 = 0.99;

/// Scratch for [`LeafFlow::fill`].
#[derive(Debug, Default)]
pub struct FlowScratch {
    lone: LoneSweep,
    open: BinaryHeap<Reverse<(u32, Cell)>>,
}

/// The costs of one leaf's cells.
#[derive(Debug, Default)]
pub struct LeafFlow {
    /// The cost at the cheapest outlet. The cells' costs count from it, which keeps their digits.
    base: f64,
    costs: Vec<f32>,
}

impl LeafFlow {
    /// Measures `tile` afresh. Each of the `outlets` is a cell, and the cost from there on.
    pub fn fill(
        &mut self,
        tile: Tile,
        outlets: impl Iterator<Item = (Cell, f64)> + Clone,
        scratch: &mut FlowScratch,
        budget: &mut Budget,
    ) {
        let base = outlets.clone().map(|(_, cost)| cost).fold(f64::INFINITY, f64::min);
        let outlets = outlets.filter(|it| tile.is_open(it.0)).map(|it| (it.0, it.1 - base));
        self.base = base;
        self.costs.clear();

        let unit = tile.min_cost().to_f64() / f64::from(STRAIGHT);
        let is_plain = tile.min_cost() == tile.max_cost()
            && outlets.clone().all(|(_, cost)| cost / unit < MAX_HANDICAP);
        let sources = outlets.clone().map(|(cell, cost)| (cell, (cost / unit + 0.5) as u16));
        if is_plain && scratch.lone.measure_from(Level::new(), tile, sources) {
            let cost = |&length: &u16| match length {
                u16::MAX => f32::INFINITY,
                _ => f32::from(length) * unit as f32,
            };
            self.costs.extend(scratch.lone.lengths().iter().map(cost));
            return budget.spend(LAYER_WORK * u64::from(tile.layers()));
        }

        self.costs.resize(usize::from(tile.layers()) * LEAF_CELLS, f32::INFINITY);
        outlets.for_each(|(cell, cost)| self.offer(cell, cost as f32, scratch));
        while let Some(Reverse((bits, cell))) = scratch.open.pop() {
            if bits == self.local(cell).to_bits() {
                budget.spend(CELL_WORK);
                for (dir, next) in tile.moves(cell).steps(cell) {
                    if next.leaf() == cell.leaf() && self.local(next).to_bits() > bits {
                        let cost = f32::from_bits(bits) + step_cost(tile, dir, [cell, next]);
                        self.offer(next, cost, scratch);
                    }
                }
            }
        }
    }

    /// The cost from a cell of the leaf; infinite if it reaches no outlet.
    #[inline]
    pub fn cost(&self, cell: Cell) -> f64 {
        self.base + f64::from(self.local(cell))
    }

    /// Leads `path` downhill from its end for up to `steps` steps, and turns from `heading` only
    /// where it must. False if it has stopped sooner, which is on an outlet.
    pub fn descend(&self, tile: Tile, path: &mut Path, heading: &mut Dir, steps: u64) -> bool {
        let Some(mut cell) = path.end() else { return false };
        for _ in 0..steps {
            let (moves, here) = (tile.moves(cell), self.local(cell));
            let downhill = |dir: Dir| {
                let next = moves.step(cell, dir).filter(|next| next.leaf() == cell.leaf())?;
                let there = self.local(next);
                (there < here && there + DOWNHILL * step_cost(tile, dir, [cell, next]) <= here)
                    .then_some((dir, next))
            };
            let mut turns = [0, 1, -1, 2, -2, 3, -3, 4].into_iter();
            let Some(step) = turns.find_map(|turn| downhill(heading.turned(turn))) else {
                return false;
            };
            (*heading, cell) = step;
            path.walk_to(cell);
        }
        true
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        crate::heap_bytes(&self.costs)
    }

    #[inline]
    fn local(&self, cell: Cell) -> f32 {
        self.costs.get(place(cell)).copied().unwrap_or(f32::INFINITY)
    }

    /// Costs are never negative, so their bits sort as they do.
    fn offer(&mut self, cell: Cell, cost: f32, scratch: &mut FlowScratch) {
        if let Some(known) = self.costs.get_mut(place(cell)).filter(|known| cost < **known) {
            *known = cost;
            scratch.open.push(Reverse((cost.to_bits(), cell)));
        }
    }
}

#[inline]
fn step_cost(tile: Tile, dir: Dir, cells: [Cell; 2]) -> f32 {
    if tile.min_cost() == tile.max_cost() {
        return step(dir, 2 * tile.min_cost().thousandths());
    }
    let [from, to] = cells.map(|cell| tile.cost(cell));
    from.zip(to).map_or(f32::INFINITY, |(a, b)| step(dir, a.thousandths() + b.thousandths()))
}

#[inline]
fn place(cell: Cell) -> usize {
    usize::from(cell.layer) * LEAF_CELLS + cell.index()
}
