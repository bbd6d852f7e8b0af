//! The coarse search's state for eight portals at a time, and the SIMD kernels over it.

use crate::cluster::OFFSET_MASK;
use crate::toll::{self, FAR};
use crate::{Cluster, Portal};
use fearless_simd::{f32x8, i32x8, prelude::*, u32x8};
use nav_core::{Cell, Estimate, Rect};
use std::f32::consts::SQRT_2;

pub(super) const LANES: usize = 8;
/// The cost so far of a closed portal, which nothing improves on.
const CLOSED: f32 = -1.0;

/// Eight portals of a cluster. Lanes past the last portal are never reached.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(super) struct Block {
    /// The cost to the portal's cell.
    pub(super) so_far: [f32; LANES],
    /// The weighted estimate from there; [`FAR`] once closed.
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
        let (xs, ys) = (eight(cluster.words(), xs + first), eight(cluster.words(), ys + first));
        let [x, y] = [(xs, origin.x), (ys, origin.y)];
        let x = (u32x8::load_array(simd, x.0) & OFFSET_MASK).cast_signed() + x.1;
        let y = (u32x8::load_array(simd, y.0) & OFFSET_MASK).cast_signed() + y.1;
        let mut to_go = f32x8::splat(simd, FAR);
        for &(area, remaining) in &guide.beacons {
            let dx: f32x8<S> = (i32x8::splat(simd, area.x0) - x).max(x - area.x1).max(0).to_float();
            let dy: f32x8<S> = (i32x8::splat(simd, area.y0) - y).max(y - area.y1).max(0).to_float();
            to_go = to_go.min((dx.max(dy) + dx.min(dy) * (SQRT_2 - 1.0)) * guide.rate + remaining);
        }
        let tolls = eight(cluster.halves(), 2 * tolls + first);
        Self { so_far: [FAR; LANES], to_go: to_go.to_array(), via: [0; LANES], xs, ys, tolls }
    }

    /// The portal in `lane`; none if it is a link's, which takes the cluster to tell.
    #[inline(always)]
    pub(super) fn portal(&self, lane: usize, origin: Cell) -> Option<Portal> {
        let words = [self.xs[lane], self.ys[lane]];
        (!Portal::is_link(words[0])).then(|| Portal::decode(words, self.tolls[lane], origin))
    }

    #[inline(always)]
    pub(super) fn close(&mut self, lane: usize) {
        (self.so_far[lane], self.to_go[lane]) = (CLOSED, 2.0 * FAR);
    }

    #[inline(always)]
    fn keys<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array(simd, self.so_far) + f32x8::load_array(simd, self.to_go)
    }
}

/// The number of the first portal with these words in `xs` and `ys`.
#[inline(always)]
pub(super) fn find<S: Simd>(simd: S, blocks: &[Block], [x, y]: [u32; 2]) -> Option<usize> {
    for (index, block) in blocks.iter().enumerate() {
        let (xs, ys) = (u32x8::load_array(simd, block.xs), u32x8::load_array(simd, block.ys));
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
    let mut numbers = i32x8::from_fn(simd, |lane| lane as i32) - (start % LANES) as i32;
    for (index, block) in blocks[start / LANES..end.div_ceil(LANES)].iter_mut().enumerate() {
        let codes = eight(cluster.halves(), row + index * LANES);
        let codes = u32x8::from_fn(simd, |lane| u32::from(codes[lane]));
        let offer = f32x8::from_bits((codes << toll::SHIFT) + toll::BIAS) + so_far;
        let old = f32x8::load_array(simd, block.so_far);
        let better = offer.simd_lt(old) & numbers.cast_unsigned().simd_lt((end - start) as u32);
        block.so_far = better.select(offer, old).to_array();
        block.via =
            better.select(u32x8::splat(simd, via), u32x8::load_array(simd, block.via)).to_array();
        numbers += LANES as i32;
    }
}

/// The least estimated total of any open portal; [`FAR`] or more if there is none.
#[inline(always)]
pub(super) fn least_key<S: Simd>(simd: S, blocks: &[Block]) -> f32 {
    let mut least = f32x8::splat(simd, FAR);
    for block in blocks {
        least = least.min(block.keys(simd));
    }
    least.reduce_min()
}

/// The number of the first portal whose estimated total is `key`.
#[inline(always)]
pub(super) fn with_key<S: Simd>(simd: S, blocks: &[Block], key: f32) -> Option<usize> {
    for (index, block) in blocks.iter().enumerate() {
        let hits = block.keys(simd).simd_eq(key).to_bitmask();
        if hits != 0 {
            return Some(index * LANES + hits.trailing_zeros() as usize);
        }
    }
    None
}

/// Eight values from `at` on, with zeros for any past the end.
#[inline(always)]
fn eight<T: Copy + Default>(values: &[T], at: usize) -> [T; LANES] {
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
        for cell in patch.rect().cells().filter(|_| rng.f32() > 0.36) {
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
                ((0..cluster.len()).map(lane).collect::<Vec<_>>(), least_key(simd, &blocks))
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
