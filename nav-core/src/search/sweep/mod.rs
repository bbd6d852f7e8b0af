//! Distances over cells of different costs, by sweeping rows with SIMD.
//!
//! Whenever cells get cheaper, the rows above and below hear of it, a vector of cells at a time.
//! On terrain the heuristic of A* is weak, so it visits most of the same cells, far more slowly.

mod length;
mod weights;

pub(super) use length::Length;
pub(super) use weights::Weights;

use crate::{Cell, CellCost, Dir, Rect};
use fearless_simd::{Level, dispatch, prelude::*};

/// Which gains are worth passing on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Horizon<T> {
    /// Every walk that matters goes on to here, at no less than `rate`.
    pub(super) aim: Rect,
    pub(super) rate: CellCost,
    /// Walks that cost more don't matter.
    pub(super) limit: T,
    /// Nor do those that cost more than the best so far to this cell of the area.
    pub(super) goal: Option<Cell>,
}

/// Lowers `distances` until no step lowers any, where `seeds` has, for each row, the cells whose
/// neighbours have not been relaxed from them. The cells that gain are added to `seeds`.
///
/// Returns the work that this took.
pub(super) fn settle<T: Length>(
    level: Level,
    weights: &Weights<T>,
    horizon: Horizon<T>,
    distances: &mut T::Cells,
    seeds: &mut [u64; 64],
) -> u64 {
    dispatch!(level, simd => Sweep::new(simd, weights, horizon, distances, seeds).settle())
}

struct Sweep<'a, T: Length, S> {
    simd: S,
    weights: &'a Weights<T>,
    distances: &'a mut T::Cells,
    gained: &'a mut [u64; 64],
    /// For each row, the cells whose gain the row below has not heard of; and the row above.
    news: [[u64; 64]; 2],
    /// The rows that have such news.
    waiting: [u64; 2],
    horizon: Horizon<T>,
    /// How far each column is from the aim.
    columns: [T; 64],
    /// The least that a straight step costs, and that a diagonal one costs more.
    least: [T; 2],
}

impl<'a, T: Length, S: Simd> Sweep<'a, T, S> {
    const LANES: usize = T::Lanes::<S>::LEN;

    #[inline(always)]
    fn new(
        simd: S,
        weights: &'a Weights<T>,
        horizon: Horizon<T>,
        distances: &'a mut T::Cells,
        gained: &'a mut [u64; 64],
    ) -> Self {
        let (mut columns, aim) = ([T::default(); 64], horizon.aim);
        for (x, column) in (weights.area.x0..).zip(&mut columns[..T::SIDE]) {
            *column = x.abs_diff(x.max(aim.x0).min(aim.x1)).into();
        }
        // Capped, so that the way across a box stays below `FAR`.
        let rate = T::from(2 * horizon.rate.0.min(1 << 16));
        let least = [rate * T::STRAIGHT.into(), rate * (T::DIAGONAL - T::STRAIGHT).into()];
        let (news, waiting) = ([[0; 64]; 2], [0; 2]);
        Self { simd, weights, distances, gained, news, waiting, horizon, columns, least }
    }

    #[inline(always)]
    fn settle(&mut self) -> u64 {
        let (mut downward, mut rows) = (true, 0);
        for y in 0..T::SIDE {
            if self.gained[y] != 0 {
                self.spread(y, self.gained[y]);
                // Towards the aim first: once the goal has a distance, that prunes the rest.
                (downward, rows) =
                    (self.weights.area.y0 + y as i32 <= self.horizon.aim.y1, rows + 1);
            }
        }
        while self.waiting != [0; 2] {
            while self.waiting[usize::from(!downward)] != 0 {
                self.pass_on(downward);
                rows += 1;
            }
            downward = !downward;
        }
        rows * 3 / 2
    }

    /// Lets the hindmost row that has news tell the next one.
    #[inline(always)]
    fn pass_on(&mut self, downward: bool) {
        let side = usize::from(!downward);
        let waiting = self.waiting[side];
        let from = if downward { waiting.trailing_zeros() } else { waiting.ilog2() } as usize;
        let to = if downward { from + 1 } else { from.wrapping_sub(1) };
        self.waiting[side] ^= 1 << from;
        let news = std::mem::take(&mut self.news[side][from]);
        if to < T::SIDE {
            let [_, falling, straight, rising] = self.weights.steps[from.min(to)];
            let (left, right) =
                if downward { (falling << 1, rising >> 1) } else { (rising, falling) };
            let gains =
                self.across(from, to, [left & news << 1, straight & news, right & news >> 1]);
            if gains != 0 {
                self.spread(to, gains);
            }
        }
    }

    /// Relaxes row `to` from row `from`, for the cells that `hearing` says can be reached from
    /// the left, straight and from the right. Returns those whose gain is within the horizon.
    #[inline(always)]
    fn across(&mut self, from: usize, to: usize, hearing: [u64; 3]) -> u64 {
        let (y, aim) = (self.weights.area.y0 + to as i32, self.horizon.aim);
        let dy = T::Lanes::simd_from(self.simd, T::from(y.abs_diff(y.max(aim.y0).min(aim.y1))));
        let (mut gains, limit) = (0, self.limit());
        for vector in 0..T::SIDE / Self::LANES {
            let x = vector * Self::LANES;
            if (hearing[0] | hearing[1] | hearing[2]) >> x << (64 - Self::LANES) == 0 {
                continue;
            }
            let (source, target) = (T::slot(x, from), T::slot(x, to));
            let old = self.load(self.distances, target);
            let mut new = old;
            for (side, dir) in [Dir::SouthEast, Dir::South, Dir::SouthWest].into_iter().enumerate()
            {
                let hears =
                    <T::Lanes<S> as SimdBase<S>>::Mask::from_bitmask(self.simd, hearing[side] >> x);
                new = hears.select(new.min(self.offer(source + side - 1, target, dir)), new);
            }
            new.store_slice(&mut self.distances[target..][..Self::LANES]);
            let dx = self.load(&self.columns, x);
            let remaining = dx.max(dy) * self.least[0] + dx.min(dy) * self.least[1];
            gains |= (new.simd_lt(old) & (new + remaining).simd_le(limit)).to_bitmask() << x;
        }
        gains
    }

    /// Carries `gains` along their row, and makes them news for the rows beside it.
    ///
    /// A diagonal from the row before has nearly always done as well, so vectors only look for
    /// the places where a run of gains begins.
    #[inline(always)]
    fn spread(&mut self, y: usize, mut gains: u64) {
        let east = self.weights.steps[y % 64][0];
        let (hearing, mut runs) = ([(gains & east) << 1, gains >> 1 & east], [0; 2]);
        for vector in 0..T::SIDE / Self::LANES {
            let x = vector * Self::LANES;
            if (hearing[0] | hearing[1]) >> x << (64 - Self::LANES) == 0 {
                continue;
            }
            let target = T::slot(x, y);
            let old = self.load(self.distances, target);
            for (runs, source) in runs.iter_mut().zip([target - 1, target + 1]) {
                *runs |= self.offer(source, target, Dir::East).simd_lt(old).to_bitmask() << x;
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
            let cells = ((1 << run) - 1) << (x + 1 - run);
            (gains, westward) = (gains | cells, westward & !(cells | 1 << x));
        }
        self.gained[y % 64] |= gains;
        for side in 0..2 {
            self.news[side][y % 64] |= gains;
            self.waiting[side] |= 1 << y;
        }
    }

    /// Lowers up to `room` cells of a row from column `x` on, each from the one before it, for as
    /// long as they gain. Returns how many did.
    #[inline(always)]
    fn run<const EASTWARD: bool>(&mut self, x: usize, y: usize, room: usize) -> usize {
        let at = |steps: usize| T::slot(if EASTWARD { x + steps - 1 } else { x + 1 - steps }, y);
        let (costs, limit) = (&self.weights.costs, self.limit());
        let mut distance = self.distances[at(0)];
        for steps in 0..room {
            distance = distance + (costs[at(steps)] + costs[at(steps + 1)]) * T::STRAIGHT.into();
            if distance >= self.distances[at(steps + 1)] || distance > limit {
                return steps;
            }
            self.distances[at(steps + 1)] = distance;
        }
        room
    }

    #[inline(always)]
    fn limit(&self) -> T {
        match self.horizon.goal.map(|goal| self.distances[self.weights.slot(goal)]) {
            Some(best) if best < self.horizon.limit => best,
            _ => self.horizon.limit,
        }
    }

    /// What the cells from `target` on would cost by a step from those at `source`.
    #[inline(always)]
    fn offer(&self, source: usize, target: usize, dir: Dir) -> T::Lanes<S> {
        let costs = self.load(&self.weights.costs, source) + self.load(&self.weights.costs, target);
        self.load(self.distances, source) + costs * T::stride(dir)
    }

    #[inline(always)]
    fn load(&self, values: &[T], first: usize) -> T::Lanes<S> {
        T::Lanes::from_slice(self.simd, &values[first..][..Self::LANES])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{FlatGrid, Grid, Leaf, Patch, Rules, Surface, Terrain, Tile};

    fn sweep<T: Length>(level: Level, tile: Tile<'_>) -> (Vec<T>, u64) {
        let (mut weights, mut distances) = (Weights::<T>::default(), T::Cells::default());
        let (leaf, goal, mut seeds) = (Leaf::default(), Cell::new(30, 2), [0; 64]);
        weights.reset(leaf.rect(), |y| tile.rows(0).get(y).map_or(0, |&row| row.into()));
        weights.copy(level, leaf, tile);
        distances.fill(T::FAR);
        (distances[T::slot(3, 27)], seeds[27]) = (T::default(), 1 << 3);
        let horizon =
            Horizon { aim: goal.into(), rate: CellCost::GROUND, limit: T::FAR, goal: Some(goal) };
        let work = settle(level, &weights, horizon, &mut distances, &mut seeds);
        assert!(distances[weights.slot(goal)] < T::FAR);
        (distances.to_vec(), work)
    }

    #[test]
    fn every_instruction_set_gives_the_scalar_distances_and_work() {
        let mut levels = vec![Level::baseline(), Level::new()];
        #[cfg(target_arch = "x86_64")]
        levels.extend(Level::new().as_avx2().map(Level::Avx2));
        for seed in 0..20 {
            let (mut rng, area) = (fastrand::Rng::with_seed(seed), Leaf::default().rect());
            let mut patch = Patch::new(area);
            for cell in area.cells().filter(|cell| (cell.x * 7 + cell.y * 3) % 23 != 0) {
                let surcharge = rng.u16(..2 + seed as u16).pow(2);
                let height = (seed % 2 == 1).then(|| rng.f32() * 1.5);
                patch.set(cell, Surface { surcharge, height, ..Surface::of(Terrain::GROUND) });
            }
            let mut grid = FlatGrid::new(patch, Rules::default());
            let tile = grid.tile(Leaf::default()).unwrap();
            for &level in &levels {
                assert_eq!(sweep::<u32>(level, tile), sweep(Level::fallback(), tile));
                assert_eq!(sweep::<f64>(level, tile), sweep(Level::fallback(), tile));
            }
        }
    }
}
