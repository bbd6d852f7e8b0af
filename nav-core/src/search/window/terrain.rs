//! The cheapest walk in a box of one layer whose cells differ in cost.

use super::bitmap::Bitmap;
use crate::search::sweep::{Horizon, Length, Weights, settle};
use crate::{Budget, Cell, CellCost, Dir, Grid, Path, Pause};
use fearless_simd::Level;

/// The dearest cell from which a step can be added to any distance without overflow.
pub(super) const MAX_COST: CellCost = CellCost(u32::FAR / (2 * u32::DIAGONAL));

#[derive(Debug, Default)]
pub(super) struct TerrainSweep {
    weights: Weights<u32>,
    /// Measured from the goal, so that the walk can be read off from its start.
    distances: <u32 as Length>::Cells,
}

impl TerrainSweep {
    /// False if there is no walk, or none whose cost is in range. Both ends must be passable.
    pub(super) fn solve(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        map: &Bitmap,
        min_cost: CellCost,
        [from, to]: [Cell; 2],
        out: &mut Path,
        work: &mut Budget,
    ) -> Result<bool, Pause> {
        let level = Level::new();
        self.weights.reset(map.area, |y| map.lines[0][y + 1]);
        for leaf in map.area.leaves() {
            work.spend(self.weights.copy(level, leaf, grid.tile(leaf)?));
        }
        let ([x, y], mut seeds) = (self.weights.place(to), [0; 64]);
        self.distances[..=u32::slot(63, map.area.height() as usize - 1)].fill(u32::FAR);
        (self.distances[u32::slot(x, y)], seeds[y]) = (0, 1 << x);
        let horizon =
            Horizon { aim: from.into(), rate: min_cost, limit: u32::FAR, goal: Some(from) };
        work.spend(settle(level, &self.weights, horizon, &mut self.distances, &mut seeds));
        let found = self.distances[self.weights.slot(from)] < u32::FAR;
        if found {
            self.trace(from, out);
            work.spend(out.steps() / 4);
        }
        Ok(found)
    }

    /// Walks downhill from `cell`, and turns only where it must.
    fn trace(&self, mut cell: Cell, out: &mut Path) {
        let Self { weights, distances } = self;
        let leads_down = |cell: Cell, dir: Dir| {
            weights.allows(cell, dir) && {
                let (here, there) = (weights.slot(cell), weights.slot(cell.step(dir)));
                let step = (weights.costs[here] + weights.costs[there]) * u32::stride(dir);
                distances[there] + step <= distances[here]
            }
        };
        out.restart(cell);
        while let Some(dir) = Dir::ALL.into_iter().find(|&dir| leads_down(cell, dir)) {
            while leads_down(cell, dir) {
                cell = cell.step(dir);
            }
            out.walk_to(cell);
        }
    }
}
