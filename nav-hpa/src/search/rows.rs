//! The coarse search's state for 16 portals at a time, and the SIMD kernels over it.

use crate::cluster::OFFSET_MASK;
use crate::toll::{self, FAR};
use crate::{Cluster, Portal};
use fearless_simd::{f32x16, i32x16, prelude::*, u16x16, u32x16};
use nav_core::{Cell, Estimate, Rect};
use std::f32::consts::SQRT_2;

pub(super) const LANES: usize = 16;
/// The cost so far of a closed portal, which nothing improves on.
const CLOSED: f32 = -1.0;

/// 16 portals of a cluster. Lanes past the last portal are never reached.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Block {
    /// The cost to the portal's cell.
    pub(super) so_far: [f32; LANES],
    /// The weighted estimate from there.
    to_go: [f32; LANES],
    /// The closed portal through which the cluster was entered.
    pub(super) via: [u32; LANES],
    /// The cluster's own words, so that leaving it needs no second look at the graph.
    xs: [u32; LANES],
    ys: [u32; LANES],
    tolls: [u16; LANES],
}

/// An [`Estimate`], weighted and in floats.
#[derive(Debug, Default)]
pub(super) struct Guide {
    beacons: Vec<(Rect, f32)>,
    rate: f32,
}

impl Guide {
    pub(super) fn follow(&mut self, estimate: &Estimate, weight: f32) {
        self.rate = estimate.rate().to_f64() as f32 * weight;
        self.beacons.clear();
        let beacons = estimate.beacons().iter();
        self.beacons.extend(beacons.map(|b| (b.area, b.remaining.to_f64() as f32 * weight)));
    }
}

impl Block {
    /// The portals of `cluster` from number `first` on, none of them reached.
    #[inline(always)]
    pub(super) fn new<S: Simd>(
        simd: S,
        cluster: Cluster,
        first: usize,
        origin: Cell,
        guide: &Guide,
    ) -> Self {
        let [xs, ys, tolls] = cluster.columns_at();
        let (xs, ys) = (lanes(cluster.words(), xs + first), lanes(cluster.words(), ys + first));
        let [x, y] = [(xs, origin.x), (ys, origin.y)];
        let x = (u32x16::load_array(simd, x.0) & OFFSET_MASK).cast_signed() + x.1;
        let y = (u32x16::load_array(simd, y.0) & OFFSET_MASK).cast_signed() + y.1;
        let mut to_go = f32x16::splat(simd, FAR);
        for &(area, remaining) in &guide.beacons {
            let dx: f32x16<S> =
                (i32x16::splat(simd, area.x0) - x).max(x - area.x1).max(0).to_float();
            let dy: f32x16<S> =
                (i32x16::splat(simd, area.y0) - y).max(y - area.y1).max(0).to_float();
            to_go = to_go.min((dx.max(dy) + dx.min(dy) * (SQRT_2 - 1.0)) * guide.rate + remaining);
        }
        let tolls = lanes(cluster.halves(), 2 * tolls + first);
        Self { so_far: [FAR; LANES], to_go: to_go.to_array(), via: [0; LANES], xs, ys, tolls }
    }

    #[inline(always)]
    pub(super) fn is_link(&self, lane: usize) -> bool {
        Portal::is_link(self.xs[lane])
    }

    /// The portal in `lane`. Where a link leads, only the cluster can tell.
    #[inline(always)]
    pub(super) fn portal(&self, lane: usize, origin: Cell) -> Portal {
        Portal::decode([self.xs[lane], self.ys[lane]], self.tolls[lane], origin)
    }

    /// The words of the mirror image of a step's portal, which lies on `beyond`.
    #[inline(always)]
    pub(super) fn mirror(&self, lane: usize, beyond: Cell, origin: Cell) -> [u32; 2] {
        Portal::mirror_words(self.xs[lane], beyond, origin)
    }

    #[inline(always)]
    pub(super) fn close<S: Simd>(&mut self, simd: S, lane: usize) {
        set_lane(simd, &mut self.so_far, lane, CLOSED);
    }

    /// The estimated totals; [`FAR`] or more for portals that aren't open.
    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S) -> f32x16<S> {
        let so_far = f32x16::load_array(simd, self.so_far);
        let total = so_far + f32x16::load_array(simd, self.to_go);
        so_far.simd_lt(0.0).select(f32x16::splat(simd, FAR), total)
    }
}

/// A priority queue that keeps one key for each number and scans them all for the least.
///
/// A search enters some hundred clusters, and at that size a scan that never branches beats a heap.
#[derive(Debug, Default)]
pub(super) struct Queue {
    keys: Vec<[f32; LANES]>,
}

impl Queue {
    pub(super) fn clear(&mut self) {
        self.keys.clear();
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, simd: S, number: usize, key: f32) {
        if number / LANES >= self.keys.len() {
            self.keys.resize(number / LANES + 1, [FAR; LANES]);
        }
        set_lane(simd, &mut self.keys[number / LANES], number % LANES, key);
    }

    /// The least key, [`FAR`] at the most, and its number.
    #[inline(always)]
    pub(super) fn least<S: Simd>(&self, simd: S) -> (f32, usize) {
        let mut least = Least::new(simd);
        for &keys in &self.keys {
            least.see(f32x16::load_array(simd, keys));
        }
        least.finish()
    }

    /// The work of a scan, in units of a budget.
    #[inline(always)]
    pub(super) fn work(&self) -> u64 {
        self.keys.len() as u64 / 32
    }
}

/// The least of the vectors seen so far, lane by lane, and where each came from.
struct Least<S: Simd> {
    keys: f32x16<S>,
    numbers: u32x16<S>,
    next: u32x16<S>,
}

impl<S: Simd> Least<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        Self { keys: f32x16::splat(simd, FAR), numbers: counting(simd), next: counting(simd) }
    }

    #[inline(always)]
    fn see(&mut self, keys: f32x16<S>) {
        self.numbers = keys.simd_lt(self.keys).select(self.next, self.numbers);
        self.keys = self.keys.min(keys);
        self.next += LANES as u32;
    }

    #[inline(always)]
    fn finish(self) -> (f32, usize) {
        let key = self.keys.reduce_min();
        let lane = self.keys.simd_eq(key).to_bitmask().trailing_zeros() as usize;
        (key, self.numbers.to_array()[lane % LANES] as usize)
    }
}

/// The number of the first portal with these words in `xs` and `ys`.
#[inline(always)]
pub(super) fn find<S: Simd>(simd: S, blocks: &[Block], [x, y]: [u32; 2]) -> Option<usize> {
    for (index, block) in blocks.iter().enumerate() {
        let (xs, ys) = (u32x16::load_array(simd, block.xs), u32x16::load_array(simd, block.ys));
        let hits = (xs.simd_eq(x) & ys.simd_eq(y)).to_bitmask();
        if hits != 0 {
            return Some(index * LANES + hits.trailing_zeros() as usize);
        }
    }
    None
}

/// Offers each portal the way from `entry`, which was reached at `so_far` through `via`.
#[inline(always)]
pub(super) fn relax<S: Simd>(
    simd: S,
    blocks: &mut [Block],
    cluster: Cluster,
    entry: usize,
    so_far: f32,
    via: u32,
) {
    let region = cluster.region_of(entry);
    let (start, end) = (region.portals.start, region.portals.end);
    // The row is read in whole blocks. What lies before and after it is masked out.
    let row = region.row(entry) - start % LANES;
    let mut numbers = counting(simd) - (start % LANES) as u32;
    for (index, block) in blocks[start / LANES..end.div_ceil(LANES)].iter_mut().enumerate() {
        let codes = lanes(cluster.halves(), row + index * LANES);
        let (low, high) = u16x16::load_array(simd, codes).widen();
        let codes = low.combine(high);
        let offer = f32x16::from_bits((codes << toll::SHIFT) + toll::BIAS) + so_far;
        let old = f32x16::load_array(simd, block.so_far);
        let better = offer.simd_lt(old) & numbers.simd_lt((end - start) as u32);
        block.so_far = better.select(offer, old).to_array();
        block.via =
            better.select(u32x16::splat(simd, via), u32x16::load_array(simd, block.via)).to_array();
        numbers += LANES as u32;
    }
}

/// The least estimated total of any open portal, [`FAR`] if there is none, and its number.
#[inline(always)]
pub(super) fn best<S: Simd>(simd: S, blocks: &[Block]) -> (f32, usize) {
    let mut least = Least::new(simd);
    for block in blocks {
        least.see(block.keys(simd));
    }
    least.finish()
}

#[inline(always)]
fn counting<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::load_array(simd, std::array::from_fn(|lane| lane as u32))
}

/// Stores the whole vector, since a load right after a narrower store would have to wait for it.
#[inline(always)]
fn set_lane<S: Simd>(simd: S, values: &mut [f32; LANES], lane: usize, value: f32) {
    let old = f32x16::load_array(simd, *values);
    *values =
        counting(simd).simd_eq(lane as u32).select(f32x16::splat(simd, value), old).to_array();
}

/// A value for each lane from `at` on, with zeros for any past the end.
#[inline(always)]
fn lanes<T: Copy + Default>(values: &[T], at: usize) -> [T; LANES] {
    let rest = &values[at..];
    match rest.first_chunk() {
        Some(values) => *values,
        None => std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or_default()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ClusterId, Graph, MemoryGraph};
    use fearless_simd::dispatch;
    use nav_core::{CellCost, Cost, Patch, Rules, Surface, Terrain};

    #[test]
    fn every_instruction_set_equals_the_scalar_relaxation() {
        let mut rng = fastrand::Rng::with_seed(3);
        let mut patch = Patch::new(Rect::new(0, 0, 95, 95));
        for cell in patch.rect().cells().filter(|_| rng.f32() > 0.3) {
            patch.set(cell, Surface::of(Terrain::GROUND));
        }
        let mut graph = MemoryGraph::new(patch, Rules::default());
        let (origin, goal) = (Cell::new(32, 32), Cell::new(90, 7));
        let cluster = graph.cluster(ClusterId { level: 0, x: 1, y: 1 }).unwrap();
        assert!(cluster.len() > LANES && cluster.regions().len() > 1);
        let (mut estimate, mut guide) = (Estimate::default(), Guide::default());
        estimate.aim(&[goal], CellCost::GROUND, &[]);
        guide.follow(&estimate, 1.0);
        let entries: Vec<_> =
            (0..cluster.len()).step_by(2).map(|entry| (entry, rng.f32() * 40.0)).collect();

        let results = crate::simd_levels().into_iter().map(|level| {
            dispatch!(level, simd => {
                let firsts = (0..cluster.len()).step_by(LANES);
                let mut blocks: Vec<_> = firsts.map(|first| Block::new(simd, cluster, first, origin, &guide)).collect();
                for &(entry, so_far) in &entries {
                    relax(simd, &mut blocks, cluster, entry, so_far, entry as u32);
                }
                let lane = |i: usize| (blocks[i / LANES].so_far[i % LANES], blocks[i / LANES].to_go[i % LANES]);
                ((0..cluster.len()).map(lane).collect::<Vec<_>>(), best(simd, &blocks).0)
            })
        });
        let results: Vec<_> = results.collect();
        assert!(results.iter().all(|result| *result == results[0]));
        let (lanes, least) = &results[0];
        for (index, &(so_far, to_go)) in lanes.iter().enumerate() {
            let offer =
                |&(entry, so_far): &(usize, f32)| Some(cluster.distance(entry, index)? + so_far);
            assert_eq!(so_far, entries.iter().filter_map(offer).fold(FAR, f32::min));
            let octile = Cost::octile(cluster.portal(index, origin).cell, goal, CellCost::GROUND);
            assert!((f64::from(to_go) - octile.to_f64()).abs() < 1e-4);
        }
        assert_eq!(*least, lanes.iter().map(|(so_far, to_go)| so_far + to_go).fold(FAR, f32::min));
    }
}
