//! The coarse search's state for 16 portals at a time, and the SIMD kernels over it.

use super::heuristic::{Heuristic, Metric};
use crate::cluster::{OFFSET_MASK, WAY_SHIFT};
use crate::toll::{self, FAR};
use crate::{Cluster, ClusterId, Layout, Portal};
use fearless_simd::{f32x16, i32x16, mask32x16, prelude::*, u16x16, u32x16};
use nav_core::Cell;
use std::ops::Range;

pub(super) const LANES: usize = 16;

/// 16 portals of a cluster. Lanes past the last portal are never reached.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(super) struct Block {
    /// The cost to the portal's cell.
    pub(super) so_far: [f32; LANES],
    /// The weighted estimate from there.
    to_go: [f32; LANES],
    /// The crossing through which the cluster was entered.
    pub(super) via: [u32; LANES],
    /// The cluster's own words, so that leaving it needs no second look at the graph.
    xs: [u32; LANES],
    ys: [u32; LANES],
    tolls: [u16; LANES],
    /// A bit for each portal that has not been crossed since its cost last fell.
    pub(super) open: u32,
    /// A bit for each portal that is never opened again.
    closed: u32,
}

impl Block {
    pub(super) const BLANK: Self = Self {
        so_far: [FAR; LANES],
        to_go: [0.0; LANES],
        via: [0; LANES],
        xs: [0; LANES],
        ys: [0; LANES],
        tolls: [0; LANES],
        open: 0,
        closed: 0,
    };

    /// Becomes the portals of `cluster` from number `first` on, none of them reached.
    #[inline(always)]
    pub(super) fn load<S: Simd>(
        &mut self,
        simd: S,
        cluster: Cluster,
        first: usize,
        origin: Cell,
        heuristic: &Heuristic,
    ) {
        let [xs, ys, tolls] = cluster.columns_at();
        (self.xs, self.ys) =
            (lanes(cluster.words(), xs + first), lanes(cluster.words(), ys + first));
        self.tolls = lanes(cluster.halves(), 2 * tolls + first);
        let (x, y) = (offsets(simd, self.xs) + origin.x, offsets(simd, self.ys) + origin.y);
        self.to_go = heuristic.at(simd, x, y).to_array();
        (self.so_far, self.open, self.closed) = ([FAR; LANES], 0, 0);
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

    #[inline(always)]
    pub(super) fn toll(&self, lane: usize) -> f32 {
        toll::unpack(self.tolls[lane])
    }

    #[inline(always)]
    pub(super) fn close(&mut self, lanes: u32) {
        (self.open, self.closed) = (self.open & !lanes, self.closed | lanes);
    }

    /// The direction of the step in `lane`, as [`crossing`](Self::crossing) takes it.
    #[inline(always)]
    pub(super) fn way(&self, lane: usize) -> u32 {
        self.xs[lane] >> WAY_SHIFT
    }

    /// A bit for each open portal that leads over `border`.
    #[inline(always)]
    pub(super) fn crossing<S: Simd>(&self, simd: S, border: &Border) -> u32 {
        let (x, y) = (offsets(simd, self.xs), offsets(simd, self.ys));
        let beyond = ((x + border.shift[0]) | (y + border.shift[1])).cast_unsigned();
        let way = u32x16::load_array(simd, self.xs) >> WAY_SHIFT;
        let inside = (beyond & border.side.wrapping_neg() | way ^ border.way).simd_eq(0);
        inside.to_bitmask() as u32 & self.open
    }

    /// The words of the mirror image of a portal that leads over `border`.
    #[inline(always)]
    pub(super) fn mirror(&self, lane: usize, border: &Border) -> [u32; 2] {
        Portal::mirror_words([self.xs[lane], self.ys[lane]], border.shift)
    }

    /// The bits of the estimated totals; those of [`FAR`] for portals that aren't open.
    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S) -> u32x16<S> {
        let total = f32x16::load_array(simd, self.so_far) + f32x16::load_array(simd, self.to_go);
        let open = mask32x16::from_bitmask(simd, self.open.into());
        open.select(total, f32x16::splat(simd, FAR)).to_bits()
    }
}

/// The steps in one direction from one cluster into another.
#[derive(Clone, Copy, Debug)]
pub(super) struct Border {
    way: u32,
    /// From the offsets of a step's first cell in its cluster to those of its second.
    shift: [i32; 2],
    /// Of the cluster beyond.
    side: u32,
}

impl Border {
    /// The steps that go `way` into `beyond`. Such a step from the first cluster's origin ends on
    /// `step`.
    #[inline(always)]
    pub(super) fn new(way: u32, step: Cell, layout: &Layout, beyond: ClusterId) -> Self {
        let far = layout.origin(beyond);
        let shift = [step.x.wrapping_sub(far.x), step.y.wrapping_sub(far.y)];
        Self { way, shift, side: beyond.side() }
    }
}

/// The least of the vectors seen so far, lane by lane, and where each came from.
pub(super) struct Least<S: Simd> {
    keys: u32x16<S>,
    numbers: u32x16<S>,
    next: u32x16<S>,
}

impl<S: Simd> Least<S> {
    #[inline(always)]
    pub(super) fn new(simd: S) -> Self {
        let keys = u32x16::splat(simd, FAR.to_bits());
        Self { keys, numbers: counting(simd), next: counting(simd) }
    }

    #[inline(always)]
    pub(super) fn see(&mut self, keys: u32x16<S>) {
        self.keys = self.keys.min(keys);
        self.numbers = keys.simd_eq(self.keys).select(self.next, self.numbers);
        self.next += LANES as u32;
    }

    #[inline(always)]
    pub(super) fn finish(self) -> (u32, usize) {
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
    metric: Metric,
    entry: usize,
    so_far: f32,
    via: u32,
) {
    let (Range { start, end }, row) = cluster.row(entry);
    let Block { xs, ys, .. } = &blocks[entry / LANES];
    let (x, y) = (xs[entry % LANES] & OFFSET_MASK, ys[entry % LANES] & OFFSET_MASK);
    let blocks =
        if blocks.len() == 1 { blocks } else { &mut blocks[start / LANES..end.div_ceil(LANES)] };
    // The row is read in whole blocks. What lies before and after it is masked out.
    let row = row - start % LANES;
    let mut numbers = counting(simd) - (start % LANES) as u32;
    for (index, block) in blocks.iter_mut().enumerate() {
        let codes = lanes(cluster.halves(), row + index * LANES);
        let (low, high) = u16x16::load_array(simd, codes).widen();
        let mut costs = f32x16::from_bits((low.combine(high) << toll::SHIFT) + toll::BIAS);
        if metric == Metric::AnyAngle {
            let dx: f32x16<S> = (offsets(simd, block.xs) - x as i32).to_float();
            let dy: f32x16<S> = (offsets(simd, block.ys) - y as i32).to_float();
            costs *= Metric::shares(dx.abs(), dy.abs());
        }
        let (offer, old) = (costs + so_far, f32x16::load_array(simd, block.so_far));
        let better = offer.simd_lt(old) & numbers.simd_lt((end - start) as u32);
        block.so_far = better.select(offer, old).to_array();
        block.via =
            better.select(u32x16::splat(simd, via), u32x16::load_array(simd, block.via)).to_array();
        block.open |= better.to_bitmask() as u32 & !block.closed;
        numbers += LANES as u32;
    }
}

/// The least estimated total of any open portal, [`FAR`] if there is none, and its number.
#[inline(always)]
pub(super) fn best<S: Simd>(simd: S, blocks: &[Block]) -> (f32, usize) {
    // With the lane in a key's lowest bits, one minimum tells both.
    let (mut least, lane_bits) = (u64::from(FAR.to_bits()) << 32, LANES as u32 - 1);
    if let [block] = blocks {
        let key = (block.keys(simd) & !lane_bits | counting(simd)).reduce_min();
        return (f32::from_bits(key), (key & lane_bits) as usize);
    }
    for (index, block) in blocks.iter().enumerate() {
        let key = (block.keys(simd) & !lane_bits | counting(simd)).reduce_min();
        least = least.min(u64::from(key) << 32 | index as u64);
    }
    let key = (least >> 32) as u32;
    (f32::from_bits(key), least as u32 as usize * LANES + (key & lane_bits) as usize)
}

#[inline(always)]
fn offsets<S: Simd>(simd: S, words: [u32; LANES]) -> i32x16<S> {
    (u32x16::load_array(simd, words) & OFFSET_MASK).cast_signed()
}

#[inline(always)]
fn counting<S: Simd>(simd: S) -> u32x16<S> {
    u32x16::load_array(simd, std::array::from_fn(|lane| lane as u32))
}

/// Stores the whole vector, since a load right after a narrower store would have to wait for it.
#[inline(always)]
pub(super) fn set_lane<S: Simd>(
    simd: S,
    values: &mut [u32; LANES],
    lane: usize,
    value: u32,
) -> u32x16<S> {
    let old = u32x16::load_array(simd, *values);
    let new = counting(simd).simd_eq(lane as u32).select(u32x16::splat(simd, value), old);
    *values = new.to_array();
    new
}

/// A value for each lane from `at` on, with zeros for any past the end.
#[inline(always)]
fn lanes<T: Copy + Default>(values: &[T], at: usize) -> [T; LANES] {
    let rest = &values[at..];
    if let Some(lanes) = rest.first_chunk() {
        return *lanes;
    }
    let mut padded = [T::default(); LANES];
    padded[..rest.len()].copy_from_slice(rest);
    padded
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Graph, MemoryGraph};
    use fearless_simd::dispatch;
    use nav_core::{CellCost, Cost, Estimate, Patch, Rect, Rules, Surface, Terrain};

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
        let (mut estimate, mut heuristic) = (Estimate::default(), Heuristic::default());
        estimate.aim(&[goal], CellCost::GROUND, &[]);
        heuristic.follow(&estimate, 1.0);
        let entries: Vec<_> =
            (0..cluster.len()).step_by(2).map(|entry| (entry, rng.f32() * 40.0)).collect();

        let results = crate::simd_levels().into_iter().map(|level| {
            dispatch!(level, simd => {
                let mut blocks = vec![Block::BLANK; cluster.len().div_ceil(LANES)];
                for (index, block) in blocks.iter_mut().enumerate() {
                    block.load(simd, cluster, index * LANES, origin, &heuristic);
                }
                for &(entry, so_far) in &entries {
                    relax(simd, &mut blocks, cluster, Metric::Steps, entry, so_far, entry as u32);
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
        let expected = lanes.iter().map(|(so_far, to_go)| so_far + to_go).fold(FAR, f32::min);
        assert!((least / expected - 1.0).abs() < 1e-5);
    }
}
