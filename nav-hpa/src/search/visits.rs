//! What the coarse search knows of the clusters that it has entered.

use super::heuristic::{Heuristic, Metric};
use super::queue::Queue;
use super::rows::{self, Block, Border, LANES};
use crate::bits::ones;
use crate::{Cluster, ClusterId, Portal, heap_bytes};
use fearless_simd::Simd;
use nav_core::Cell;
use std::ops::Range;
use std::slice;

/// The crossing that the first cluster is entered through, and the end of a chain of visits.
pub(super) const NONE: u32 = u32::MAX;
const BUCKETS: usize = 512;

/// A cluster that the search has entered.
#[derive(Clone, Debug)]
pub(super) struct Visit {
    pub(super) id: ClusterId,
    pub(super) origin: Cell,
    blocks: Range<usize>,
    /// The open portal that gives it its key in the queue.
    pub(super) best: usize,
    /// The visit before it in its bucket.
    older: u32,
    pub(super) goals: Goals,
}

/// The goals in a cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goals {
    None,
    Unmeasured,
    /// The costs from its portals begin here in the search's table.
    From(u32),
    /// The only goal lies on this portal.
    On(u32),
}

/// A way through a portal that was the cheapest to the cell beyond when it was found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub(super) visit: u32,
    pub(super) portal: u32,
    /// The portal's mirror image in the cluster beyond.
    pub(super) entry: u32,
    /// The cost to the cell beyond.
    pub(super) cost: f32,
    pub(super) via: u32,
}

/// The visits, their portals and the queue over them.
///
/// Each kernel is a function of its own, through `vectorize`. Forced into one, they take minutes to
/// compile.
#[derive(Debug)]
pub(super) struct Visits {
    pub(super) list: Vec<Visit>,
    pub(super) crossings: Vec<Crossing>,
    pub(super) queue: Queue,
    /// Those after the last visit's are left over from earlier searches.
    blocks: Vec<Block>,
    /// The newest visit with each hash. Neighbours never share one, so a look-up is seldom more
    /// than one load, which a general hash table can't match.
    buckets: Box<[u32; BUCKETS]>,
}

impl Default for Visits {
    fn default() -> Self {
        let (list, crossings, queue, blocks) = Default::default();
        Self { list, crossings, queue, blocks, buckets: Box::new([NONE; BUCKETS]) }
    }
}

#[inline(always)]
fn bucket(id: ClusterId) -> usize {
    (id.x as usize).wrapping_add((id.y as usize & 0xffff) * 23 + usize::from(id.level) * 197)
        % BUCKETS
}

impl Visits {
    pub(super) fn clear(&mut self) {
        for visit in self.list.drain(..) {
            self.buckets[bucket(visit.id)] = NONE;
        }
        self.crossings.clear();
        self.queue.clear();
    }

    pub(super) fn reserve(&mut self, clusters: usize) {
        self.list.reserve(clusters);
        self.blocks.reserve(clusters);
        self.crossings.reserve(4 * clusters);
    }

    #[inline(always)]
    pub(super) fn find(&self, id: ClusterId) -> Option<usize> {
        let mut number = self.buckets[bucket(id)] as usize;
        while self.list.get(number)?.id != id {
            number = self.list[number].older as usize;
        }
        Some(number)
    }

    /// Enters a cluster for the first time, with no portal reached.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        cluster: Cluster,
        (id, origin): (ClusterId, Cell),
        heuristic: &Heuristic,
        goals: Goals,
    ) -> usize {
        simd.vectorize(
            #[inline(always)]
            || {
                let (number, first) =
                    (self.list.len(), self.list.last().map_or(0, |last| last.blocks.end));
                let older = std::mem::replace(&mut self.buckets[bucket(id)], number as u32);
                self.queue.admit(number);
                let blocks = first..first + cluster.len().div_ceil(LANES);
                if self.blocks.len() < blocks.end {
                    self.blocks.resize(blocks.end, Block::BLANK);
                }
                for (index, block) in self.blocks[blocks.clone()].iter_mut().enumerate() {
                    block.load(simd, cluster, index * LANES, origin, heuristic);
                }
                self.list.push(Visit { id, origin, blocks, best: 0, older, goals });
                number
            },
        )
    }

    /// The block and the lane of one of a visit's portals.
    #[inline(always)]
    pub(super) fn lane(&self, visit: usize, portal: usize) -> (&Block, usize) {
        (&self.blocks[self.list[visit].blocks.start + portal / LANES], portal % LANES)
    }

    /// One of a visit's portals. Where a link leads, only the cluster can tell.
    #[inline(always)]
    pub(super) fn portal(&self, visit: usize, portal: usize) -> Portal {
        let (block, lane) = self.lane(visit, portal);
        block.portal(lane, self.list[visit].origin)
    }

    #[inline(always)]
    pub(super) fn blocks(&mut self, visit: usize) -> &mut [Block] {
        &mut self.blocks[self.list[visit].blocks.clone()]
    }

    /// The portals that are open, each with its level.
    pub(super) fn frontier(&self) -> impl Iterator<Item = (Cell, u8)> + '_ {
        self.list.iter().flat_map(|visit| {
            self.blocks[visit.blocks.clone()].iter().flat_map(|block| {
                ones(block.open).map(|lane| (block.portal(lane, visit.origin).cell, visit.id.level))
            })
        })
    }

    /// Closes the best portal of `visit`, and all others that lead over `border`, if there is one.
    #[inline(always)]
    pub(super) fn close<S: Simd>(&mut self, simd: S, visit: usize, border: Option<Border>) {
        simd.vectorize(
            #[inline(always)]
            || {
                let best = self.list[visit].best;
                let blocks = self.blocks(visit);
                blocks[best / LANES].close(1 << (best % LANES));
                if let Some(border) = border {
                    for block in blocks {
                        block.close(block.crossing(simd, &border));
                    }
                }
                self.requeue(simd, visit);
            },
        )
    }

    #[inline(always)]
    pub(super) fn requeue<S: Simd>(&mut self, simd: S, visit: usize) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (key, best) = rows::best(simd, self.blocks(visit));
                self.list[visit].best = best;
                self.queue.set(simd, visit, key);
            },
        )
    }

    /// Takes every open portal that leads over `border` from one visit into another, which is of
    /// `cluster`, and closes the best.
    #[inline(always)]
    pub(super) fn cross<S: Simd>(
        &mut self,
        simd: S,
        numbers: [usize; 2],
        border: &Border,
        cluster: Cluster,
        metric: Metric,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let Self { list, crossings, queue, blocks, .. } = self;
                let [from, to] = [list[numbers[0]].blocks.clone(), list[numbers[1]].blocks.clone()];
                let best = [numbers[0], list[numbers[0]].best];
                // The first arm is the same code, compiled without its loops for the usual size.
                let keys = match blocks.get_disjoint_mut([from, to]) {
                    Ok([[from], [to]]) => {
                        let blocks = [slice::from_mut(from), slice::from_mut(to)];
                        cross(simd, blocks, best, border, cluster, metric, crossings)
                    }
                    Ok(blocks) => cross(simd, blocks, best, border, cluster, metric, crossings),
                    // Only a damaged cluster has a step that leads back into it.
                    Err(_) => return self.close(simd, numbers[0], None),
                };
                for (number, (key, best)) in [(numbers[0], keys[0]), (numbers[1], keys[1])] {
                    list[number].best = best;
                    queue.set(simd, number, key);
                }
            },
        )
    }

    /// Sets out from the cell of one of a visit's portals.
    #[inline(always)]
    pub(super) fn start_on<S: Simd>(
        &mut self,
        simd: S,
        visit: usize,
        portal: usize,
        cluster: Cluster,
        metric: Metric,
    ) {
        simd.vectorize(
            #[inline(always)]
            || rows::relax(simd, self.blocks(visit), cluster, metric, portal, 0.0, NONE),
        );
    }

    /// Comes into `visit` by `crossing`, and tells whether that was the cheapest way so far.
    #[inline(always)]
    pub(super) fn enter<S: Simd>(
        &mut self,
        simd: S,
        visit: usize,
        crossing: Crossing,
        cluster: Cluster,
        metric: Metric,
    ) -> bool {
        simd.vectorize(
            #[inline(always)]
            || {
                let blocks = &mut self.blocks[self.list[visit].blocks.clone()];
                enter(simd, blocks, crossing, cluster, metric, &mut self.crossings)
            },
        )
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let tables = heap_bytes(&self.list) + size_of_val(&*self.buckets);
        tables + heap_bytes(&self.blocks) + heap_bytes(&self.crossings) + self.queue.heap_bytes()
    }
}

/// Returns the new key and best portal of each side.
#[inline(always)]
fn cross<S: Simd>(
    simd: S,
    [from, to]: [&mut [Block]; 2],
    [visit, best]: [usize; 2],
    border: &Border,
    cluster: Cluster,
    metric: Metric,
    crossings: &mut Vec<Crossing>,
) -> [(f32, usize); 2] {
    for (index, block) in from.iter_mut().enumerate() {
        let lanes = block.crossing(simd, border);
        block.open &= !lanes;
        block.close(u32::from(index == best / LANES) << (best % LANES));
        for lane in ones(lanes) {
            let lane = lane % LANES;
            // A coarser cluster may have dropped the portal.
            let entry = rows::find(simd, to, block.mirror(lane, border));
            let Some(entry) = entry.filter(|&entry| entry < cluster.len()) else { continue };
            let crossing = Crossing {
                visit: visit as u32,
                portal: (index * LANES + lane) as u32,
                entry: entry as u32,
                cost: block.so_far[lane] + block.toll(lane),
                via: block.via[lane],
            };
            enter(simd, to, crossing, cluster, metric, crossings);
        }
    }
    [rows::best(simd, from), rows::best(simd, to)]
}

#[inline(always)]
fn enter<S: Simd>(
    simd: S,
    blocks: &mut [Block],
    crossing: Crossing,
    cluster: Cluster,
    metric: Metric,
    crossings: &mut Vec<Crossing>,
) -> bool {
    let entry = crossing.entry as usize;
    // Otherwise a way inside the cluster gets to this portal, and so to all others, for less.
    let is_news = crossing.cost < blocks[entry / LANES].so_far[entry % LANES];
    if is_news {
        rows::relax(simd, blocks, cluster, metric, entry, crossing.cost, crossings.len() as u32);
        crossings.push(crossing);
        // Going back the same way can't help.
        blocks[entry / LANES].open &= !(1 << (entry % LANES));
    }
    is_news
}
