//! The cheapest walk over cells of different costs, by sweeping rows of a box with SIMD.
//!
//! Whenever cells get cheaper, the rows above and below hear of it, sixteen cells at a time. On
//! terrain the heuristic of A* is weak and it visits most of the box anyway, far more slowly.
//! Everything is in integers, so every instruction set gives the same walk.

use super::weights::{Cells, Weights, slot};
use crate::{Budget, Cell, CellCost, Dir, Path};
use fearless_simd::{Level, dispatch, mask32x16, prelude::*, u32x16};

/// Step lengths. Their ratio is √2 to within 0.002%.
const STRAIGHT: u32 = 169;
const DIAGONAL: u32 = 239;
/// The distance of a cell that no walk has reached. Adding a step to it doesn't overflow.
const FAR: u32 = 1 << 31;
/// The dearest cell for which a step stays below [`FAR`].
pub(super) const MAX_COST: CellCost = CellCost(FAR / (2 * DIAGONAL));
const LANES: usize = 16;

/// Distances are measured from the goal, so that the walk can be read off from its start.
#[derive(Debug)]
pub(super) struct Sweep {
    pub(super) weights: Weights,
    distances: Cells,
    /// For each row, the cells whose gain the row below has not heard of; and the row above.
    news: [[u64; 64]; 2],
    /// The rows that have such news.
    waiting: [u64; 2],
    /// The start's column and row.
    start: [usize; 2],
    /// The least that a straight step costs, and that a diagonal one costs more.
    least: [u32; 2],
}

impl Default for Sweep {
    fn default() -> Self {
        Self {
            weights: Weights::default(),
            distances: Cells::default(),
            news: [[0; 64]; 2],
            waiting: [0; 2],
            start: [0; 2],
            least: [0; 2],
        }
    }
}

impl Sweep {
    /// False if there is no walk, or none whose cost is in range.
    pub(super) fn solve(
        &mut self,
        level: Level,
        min_cost: CellCost,
        [from, to]: [Cell; 2],
        out: &mut Path,
        work: &mut Budget,
    ) -> bool {
        let area = self.weights.area;
        let place = |cell: Cell| [(cell.x - area.x0) as usize, (cell.y - area.y0) as usize];
        self.start = place(from);
        // Capped, so that 64 steps stay below `FAR`.
        self.least =
            [STRAIGHT, DIAGONAL - STRAIGHT].map(|length| length * 2 * min_cost.0.min(1 << 16));
        work.spend(dispatch!(level, simd => self.settle(simd, place(to))));
        let found = self.best() < FAR;
        if found {
            self.trace(from, to, out);
            work.spend(out.steps() / 4);
        }
        found
    }

    #[inline(always)]
    fn best(&self) -> u32 {
        self.distances.0[slot(self.start[0], self.start[1])]
    }

    /// Returns the work done: one unit for each row that was relaxed.
    #[inline(always)]
    fn settle<S: Simd>(&mut self, simd: S, [x, y]: [usize; 2]) -> u64 {
        self.distances.0[..slot(63, self.weights.area.height() as usize - 1) + 1].fill(FAR);
        self.distances.0[slot(x, y)] = 0;
        self.spread(simd, y, 1 << x);
        // Towards the start first: once it has a distance, that prunes the rest.
        let (mut downward, mut rows) = (y <= self.start[1], 0);
        while self.waiting != [0; 2] {
            let side = usize::from(!downward);
            while self.waiting[side] != 0 {
                let waiting = self.waiting[side];
                let y = if downward { waiting.trailing_zeros() } else { waiting.ilog2() } as usize;
                self.waiting[side] ^= 1 << y;
                let news = std::mem::take(&mut self.news[side][y]);
                let (next, upper) =
                    if downward { (y + 1, y) } else { (y.wrapping_sub(1), y.wrapping_sub(1)) };
                let Some(&[_, falling, straight, rising]) = self.weights.steps.get(upper) else {
                    continue;
                };
                let (left, right) =
                    if downward { (falling << 1, rising >> 1) } else { (rising, falling) };
                let gains = self.across(
                    simd,
                    y,
                    next,
                    [left & news << 1, straight & news, right & news >> 1],
                );
                if gains != 0 {
                    self.spread(simd, next, gains);
                }
                rows += 1;
            }
            downward = !downward;
        }
        rows
    }

    /// Relaxes row `to` from row `from`, for the cells that `hearing` says can be reached from
    /// the left, straight and from the right. Returns those whose gain may matter to the start.
    #[inline(always)]
    fn across<S: Simd>(&mut self, simd: S, from: usize, to: usize, hearing: [u64; 3]) -> u64 {
        let (mut gains, best) = (0, self.best());
        let dy = to.abs_diff(self.start[1]) as u32;
        for x in [0, 16, 32, 48] {
            if ((hearing[0] | hearing[1] | hearing[2]) >> x) as u16 == 0 {
                continue;
            }
            let (source, target) = (slot(x, from), slot(x, to));
            let old = load(simd, &self.distances, target);
            let mut new = old;
            for (side, length) in [DIAGONAL, STRAIGHT, DIAGONAL].into_iter().enumerate() {
                let offer = self.offer(simd, source + side - 1, target, length);
                new = mask32x16::from_bitmask(simd, hearing[side] >> x).select(new.min(offer), new);
            }
            new.store_slice(&mut self.distances.0[target..][..LANES]);
            let dx = load_array(simd, &OFFSETS[63 + x - self.start[0] % 64..]);
            let remaining = dx.max(dy) * self.least[0] + dx.min(dy) * self.least[1];
            gains |= (new.simd_lt(old) & (new + remaining).simd_le(best)).to_bitmask() << x;
        }
        gains
    }

    /// Carries `gains` along their row, and tells the rows beside it.
    ///
    /// A diagonal from the row before has nearly always done as well, so vectors only look for
    /// the places where a run of gains begins.
    #[inline(always)]
    fn spread<S: Simd>(&mut self, simd: S, y: usize, mut gains: u64) {
        let east = self.weights.steps[y % 64][0];
        let (hearing, mut runs) = ([(gains & east) << 1, gains >> 1 & east], [0; 2]);
        for x in [0, 16, 32, 48] {
            if ((hearing[0] | hearing[1]) >> x) as u16 == 0 {
                continue;
            }
            let target = slot(x, y);
            let old = load(simd, &self.distances, target);
            for (runs, source) in runs.iter_mut().zip([target - 1, target + 1]) {
                *runs |= self.offer(simd, source, target, STRAIGHT).simd_lt(old).to_bitmask() << x;
            }
        }
        let (mut eastward, mut westward) = (runs[0] & hearing[0], runs[1] & hearing[1]);
        while eastward != 0 {
            let x = eastward.trailing_zeros() as usize;
            let run = self.run::<true>(x, y, (east >> x).trailing_ones() as usize + 1);
            let cells = ((1 << run) - 1) << x;
            (gains, eastward) = (gains | cells, eastward & !(cells | 1 << x));
        }
        while westward != 0 {
            let x = westward.ilog2() as usize;
            let run = self.run::<false>(x, y, (east << (63 - x)).leading_ones() as usize);
            let cells = ((1 << run) - 1) << (x + 1 - run) % 64;
            (gains, westward) = (gains | cells, westward & !(cells | 1 << x));
        }
        for side in 0..2 {
            self.news[side][y % 64] |= gains;
            self.waiting[side] |= 1 << y;
        }
    }

    /// Lowers up to `room` cells of a row from column `x` on, each from the one before it, for as
    /// long as they gain. Returns how many did.
    #[inline(always)]
    fn run<const EASTWARD: bool>(&mut self, x: usize, y: usize, room: usize) -> usize {
        let at = |steps: usize| slot(if EASTWARD { x + steps - 1 } else { x + 1 - steps }, y);
        let (costs, best) = (&self.weights.costs.0, self.best());
        let mut distance = self.distances.0[at(0)];
        for steps in 0..room {
            distance += (costs[at(steps)] + costs[at(steps + 1)]) * STRAIGHT;
            if distance >= self.distances.0[at(steps + 1)].min(best) {
                return steps;
            }
            self.distances.0[at(steps + 1)] = distance;
        }
        room
    }

    /// What sixteen cells from `target` on would cost by a step from those at `source`.
    #[inline(always)]
    fn offer<S: Simd>(&self, simd: S, source: usize, target: usize, length: u32) -> u32x16<S> {
        let costs = &self.weights.costs;
        load(simd, &self.distances, source)
            + (load(simd, costs, source) + load(simd, costs, target)) * length
    }

    /// Walks downhill from the start, and turns only where it must.
    fn trace(&self, from: Cell, to: Cell, out: &mut Path) {
        let (area, costs, distances) =
            (self.weights.area, &self.weights.costs.0, &self.distances.0);
        let leads_down = |cell: Cell, dir: Dir| {
            let (x, y) = (cell.x - area.x0, cell.y - area.y0);
            self.weights.allows([x, y], dir) && {
                let here = slot(x as usize, y as usize);
                let there = slot((x + dir.dx()) as usize, (y + dir.dy()) as usize);
                let length = if dir.is_diagonal() { DIAGONAL } else { STRAIGHT };
                distances[there] + (costs[here] + costs[there]) * length <= distances[here]
            }
        };
        let mut cell = from;
        out.restart(from);
        while let Some(dir) = Dir::ALL.into_iter().find(|&dir| leads_down(cell, dir)) {
            while leads_down(cell, dir) {
                cell = cell.step(dir);
            }
            out.walk_to(cell);
        }
        debug_assert_eq!(cell, to);
    }
}

/// How far each entry is from the middle one.
static OFFSETS: [u32; 127] = {
    let (mut offsets, mut index) = ([0; 127], 0);
    while index < 127 {
        offsets[index] = index.abs_diff(63) as u32;
        index += 1;
    }
    offsets
};

#[inline(always)]
fn load<S: Simd>(simd: S, cells: &Cells, first: usize) -> u32x16<S> {
    load_array(simd, &cells.0[first..])
}

#[inline(always)]
fn load_array<S: Simd>(simd: S, values: &[u32]) -> u32x16<S> {
    u32x16::from_slice(simd, &values[..LANES])
}

#[cfg(test)]
mod tests {
    use super::super::bitmap::Bitmap;
    use super::*;
    use crate::{FlatGrid, Patch, Rect, Rules, Surface, Terrain};

    #[test]
    fn every_instruction_set_gives_the_scalar_walk_and_work() {
        let mut levels = vec![Level::fallback(), Level::baseline(), Level::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        for seed in 0..20 {
            let (mut rng, area) = (fastrand::Rng::with_seed(seed), Rect::new(-5, 9, 58, 72));
            let (mut patch, ends) = (Patch::new(area), [Cell::new(-5, 60), Cell::new(58, 12)]);
            for cell in area.cells().filter(|cell| (cell.x * 7 + cell.y * 3) % 23 != 0) {
                let surcharge = rng.u16(..2 + seed as u16).pow(2);
                let height = (seed % 2 == 1).then(|| rng.f32() * 1.5);
                patch.set(cell, Surface { surcharge, height, ..Surface::of(Terrain::GROUND) });
            }
            let (mut grid, mut map) = (FlatGrid::new(patch, Rules::default()), Bitmap::default());
            map.load(&mut grid, area).unwrap();
            let answers = levels.iter().map(|&level| {
                let (mut sweep, mut path) = (Box::<Sweep>::default(), Path::default());
                let mut work = Budget::unlimited();
                sweep.weights.load(level, &mut grid, &map, &mut work).unwrap();
                assert!(sweep.solve(level, CellCost::GROUND, ends, &mut path, &mut work));
                (path, work, sweep.distances.0)
            });
            let answers: Vec<_> = answers.collect();
            assert!(answers.iter().all(|answer| *answer == answers[0]), "seed {seed}");
        }
    }
}
