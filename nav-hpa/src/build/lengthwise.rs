//! Keeps the crossings that traffic along a border needs.
//!
//! Dropping a crossing costs a way across the border one short detour. But a road or a valley that
//! winds along the border crosses it again and again, and would pay for each. So the good ways from
//! one end of the border to the other must cost next to nothing more over the kept crossings.

use super::thinning::{Crossing, Verdict};
use crate::Cluster;
use crate::cluster::Region;
use crate::toll::{self, FAR};
use nav_core::{Cell, Dir};

/// A way is good if it costs at most this many times the cheapest from its first portal.
const GOOD: f32 = 1.2;
/// Thinning may make a good way this many times dearer.
const STRETCH: f32 = 1.04;
/// On land of one cost, a way has others nearly as good close by, unless it is a real slalom.
const EVEN_STRETCH: f32 = 1.12;
/// So many ways are followed at once, from the portals that are nearest to the border.
const LANES: usize = 16;

type Lanes = [f32; LANES];

/// A portal of one of the two clusters.
#[derive(Clone, Debug)]
struct Place {
    side: usize,
    portal: usize,
    region: Region,
}

/// Scratch for [`Lengthwise::restore`].
#[derive(Debug, Default)]
pub(super) struct Lengthwise {
    /// The ways out past the border's first and last end, each after how far it is from the border.
    ends: [Vec<(f32, Place)>; 2],
    /// Both cells of each crossing, so that `index ^ 1` is the other.
    cells: Vec<Place>,
    /// For each of those, the costs of getting there without a crossing.
    direct: Vec<Lanes>,
    /// And of having just crossed to it, with all crossings and with those that are kept.
    arrivals: [Vec<Lanes>; 2],
    pending: Vec<bool>,
}

const ALL: usize = 0;
const KEPT: usize = 1;

impl Lengthwise {
    /// Turns the dropped crossings of good ways into kept ones. The second of `pair` lies east or
    /// south of the first, as `dir` says.
    pub(super) fn restore(
        &mut self,
        pair: [Cluster; 2],
        dir: Dir,
        side: u32,
        crossings: &mut [Crossing],
    ) {
        if crossings.iter().all(|crossing| crossing.verdict == Verdict::Kept) {
            return;
        }
        self.list(pair, dir, side, crossings);
        let tolls = pair.iter().flat_map(|cluster| cluster.tolls());
        let stretch = if tolls.clone().min() == tolls.max() { EVEN_STRETCH } else { STRETCH };
        self.settle(pair, crossings, ALL);
        self.settle(pair, crossings, KEPT);
        let costs = self.ends[1].iter().map(|(_, end)| self.costs(pair, end, ALL));
        let cheapest = costs.fold([FAR; LANES], |least, costs| lesser(least, &costs, 0.0));
        for index in 0..self.ends[1].len() {
            let end = self.ends[1][index].1.clone();
            let (best, mut kept) = (self.costs(pair, &end, ALL), self.costs(pair, &end, KEPT));
            for lane in 0..self.ends[0].len() {
                if best[lane] <= cheapest[lane] * GOOD && kept[lane] > best[lane] * stretch {
                    self.keep_way(pair, crossings, lane, &end);
                    self.settle(pair, crossings, KEPT);
                    kept = self.costs(pair, &end, KEPT);
                }
            }
        }
    }

    fn list(&mut self, pair: [Cluster; 2], dir: Dir, length: u32, crossings: &[Crossing]) {
        let place =
            |side: usize, portal| Place { side, portal, region: pair[side].region_of(portal) };
        let axes = |cell: Cell| if dir == Dir::East { (cell.y, cell.x) } else { (cell.x, cell.y) };
        self.ends.iter_mut().for_each(Vec::clear);
        for (side, cluster) in pair.into_iter().enumerate() {
            for (index, portal) in cluster.steps(Cell::default()) {
                let (along, across) = axes(portal.beyond);
                if !(0..length as i32).contains(&along) {
                    let depth = if side == 0 { length as i32 - across } else { across + 1 };
                    let distance = depth as f32 * portal.toll.unwrap_or(FAR);
                    self.ends[usize::from(along > 0)].push((distance, place(side, index)));
                }
            }
        }
        if self.ends[0].len() > LANES {
            let order = |(distance, end): &(f32, Place)| (distance.to_bits(), end.side, end.portal);
            self.ends[0].sort_unstable_by_key(order);
            self.ends[0].truncate(LANES);
        }
        self.cells.clear();
        self.cells
            .extend(crossings.iter().flat_map(|c| [0, 1].map(|side| place(side, c.portals[side]))));
        self.direct.clear();
        self.direct.extend(self.cells.iter().map(|cell| direct(pair, &self.ends[0], cell)));
    }

    /// Finds the arrivals over the crossings in one of the two sets.
    fn settle(&mut self, pair: [Cluster; 2], crossings: &[Crossing], set: usize) {
        let Self { cells, direct, pending, arrivals, .. } = self;
        let may_cross = |cell: usize| set == ALL || crossings[cell / 2].verdict == Verdict::Kept;
        let toll = |cell: usize| if may_cross(cell) { crossings[cell / 2].toll } else { FAR };
        let arrivals = &mut arrivals[set];
        arrivals.clear();
        arrivals.extend(
            (0..cells.len()).map(|cell| lesser([FAR; LANES], &direct[cell ^ 1], toll(cell))),
        );
        pending.clear();
        pending.extend((0..cells.len()).map(may_cross));
        while pending.contains(&true) {
            for from in 0..cells.len() {
                if !std::mem::take(&mut pending[from]) {
                    continue;
                }
                for to in
                    (from % 2..cells.len()).step_by(2).filter(|&to| to != from && may_cross(to))
                {
                    let cost = distance(pair, &cells[from], &cells[to]) + toll(to);
                    let better = lesser(arrivals[to ^ 1], &arrivals[from], cost);
                    pending[to ^ 1] |= better != arrivals[to ^ 1];
                    arrivals[to ^ 1] = better;
                }
            }
        }
    }

    /// The cost of each way to `end`, over the crossings in one of the two sets.
    fn costs(&self, pair: [Cluster; 2], end: &Place, set: usize) -> Lanes {
        let arrivals = self.cells.iter().zip(&self.arrivals[set]).skip(end.side).step_by(2);
        arrivals.fold(direct(pair, &self.ends[0], end), |least, (cell, arrival)| {
            lesser(least, arrival, distance(pair, cell, end))
        })
    }

    /// Keeps all crossings of the cheapest way in `lane` to `end`.
    fn keep_way(&self, pair: [Cluster; 2], crossings: &mut [Crossing], lane: usize, end: &Place) {
        let mut at = end;
        for _ in 0..self.cells.len() {
            let (mut least, mut last) = (distance(pair, &self.ends[0][lane].1, at), None);
            for (index, cell) in self.cells.iter().enumerate() {
                let cost = self.arrivals[ALL][index][lane] + distance(pair, cell, at);
                if cost < least {
                    (least, last) = (cost, Some(index));
                }
            }
            let Some(last) = last else { return };
            crossings[last / 2].verdict = Verdict::Kept;
            at = &self.cells[last ^ 1];
        }
    }
}

/// The cost of a way that crosses no border.
#[inline]
fn distance(pair: [Cluster; 2], from: &Place, to: &Place) -> f32 {
    if (from.side, from.region.index) != (to.side, to.region.index) {
        return FAR;
    }
    let column = to.portal - from.region.portals.start;
    toll::unpack(pair[from.side].halves()[from.region.row(from.portal) + column])
}

#[inline]
fn direct(pair: [Cluster; 2], starts: &[(f32, Place)], to: &Place) -> Lanes {
    let mut costs = [FAR; LANES];
    for (cost, (_, start)) in costs.iter_mut().zip(starts) {
        *cost = distance(pair, start, to);
    }
    costs
}

/// In each lane, the lesser of `least` and `so_far` plus `cost`.
#[inline]
fn lesser(mut least: Lanes, so_far: &Lanes, cost: f32) -> Lanes {
    for (least, so_far) in least.iter_mut().zip(so_far) {
        *least = if so_far + cost < *least { so_far + cost } else { *least };
    }
    least
}
