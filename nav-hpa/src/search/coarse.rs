//! A* over portals, on whatever levels a [`Scope`] allows.
//!
//! A node is a way out of a cluster. Expanding it crosses over and relaxes one row of the next
//! cluster's matrix, so a portal that is only entered costs nothing. The queue holds clusters, each
//! under the key of its best open portal.

use super::rows::{self, Block, Guide, LANES, Queue};
use super::scope::Scope;
use super::terminals::{End, Terminals};
use crate::toll::FAR;
use crate::{Cluster, ClusterId, Graph, Hop, Layout, Portal, heap_bytes};
use fearless_simd::{Level, Simd, dispatch};
use hashbrown::HashMap;
use nav_core::{Budget, Cell, Estimate, Pause};
use std::ops::Range;

/// The work of one expansion, in units of a budget.
const EXPANSION_WORK: u64 = 3;
/// What the first hop is reached through.
const START: u32 = u32::MAX;

/// A cluster that the search has entered.
#[derive(Clone, Debug)]
struct Visit {
    id: ClusterId,
    origin: Cell,
    blocks: Range<usize>,
    /// The open portal that gives it its key in the queue.
    best: usize,
    goals: Goals,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Goals {
    None,
    Unmeasured,
    /// Its portals' entries in `finishes` begin here.
    From(usize),
}

/// A portal that the search has left a cluster through.
#[derive(Clone, Copy, Debug)]
struct Closed {
    visit: u32,
    portal: u32,
    /// The cost to the cell beyond.
    cost: f32,
    via: u32,
}

/// The cheapest way to a goal so far.
#[derive(Clone, Copy, Debug)]
struct Arrival {
    cost: f32,
    cluster: ClusterId,
    goal: Cell,
    via: u32,
}

/// A resumable search for the coarse route.
#[derive(Debug, Default)]
pub(super) struct Coarse {
    pub(super) scope: Scope,
    from: Cell,
    goals: Vec<Cell>,
    weight: f32,
    seeded: bool,
    estimate: Estimate,
    guide: Guide,
    terminals: Terminals,
    visits: Vec<Visit>,
    visit_of: HashMap<u64, u32>,
    blocks: Vec<Block>,
    /// The cost from a portal to the nearest goal in its cluster, and that goal.
    finishes: Vec<(f32, Cell)>,
    queue: Queue,
    closed: Vec<Closed>,
    /// The portals among `closed` that are links, by their number there.
    links: Vec<(u32, Portal)>,
    arrival: Option<Arrival>,
}

impl Coarse {
    /// Begins a search in the scope as it is set.
    pub(super) fn start(&mut self, from: Cell, goals: &[Cell], weight: f32) {
        (self.from, self.weight) = (from, weight);
        (self.seeded, self.arrival) = (false, None);
        self.goals.clear();
        self.goals.extend_from_slice(goals);
        self.visits.clear();
        self.visit_of.clear();
        self.blocks.clear();
        self.finishes.clear();
        self.queue.clear();
        self.closed.clear();
        self.links.clear();
    }

    /// Searches on, and tells whether there is a route.
    pub(super) fn step(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        dispatch!(Level::new(), simd => self.search(simd, graph, budget))
    }

    /// Fills `hops` with the route that was found.
    pub(super) fn trace(&self, hops: &mut Vec<Hop>) {
        hops.clear();
        let Some(Arrival { mut cost, cluster, goal, mut via }) = self.arrival else { return };
        let mut hop =
            Hop { cluster, from: self.from, to: goal, next: goal, link: None, cost, toll: 0.0 };
        while let Some(before) = self.closed.get(via as usize) {
            let (cluster, Portal { cell, beyond, link, toll }) = self.exit(via);
            hops.push(Hop { from: beyond, cost: cost - before.cost, ..hop });
            (cost, via) = (before.cost, before.via);
            let toll = toll.unwrap_or(0.0);
            hop = Hop { cluster, from: self.from, to: cell, next: beyond, link, cost, toll };
        }
        hops.push(hop);
        hops.reverse();
    }

    /// The portals expanded so far, each with its level.
    pub(super) fn expanded(&self) -> impl ExactSizeIterator<Item = (Cell, u8)> + '_ {
        (0..self.closed.len() as u32)
            .map(|closed| self.exit(closed))
            .map(|(id, exit)| (exit.cell, id.level))
    }

    /// The portals reached but not expanded, each with its level.
    pub(super) fn frontier(&self) -> impl Iterator<Item = (Cell, u8)> + '_ {
        self.visits.iter().flat_map(|visit| {
            self.blocks[visit.blocks.clone()].iter().flat_map(|block| {
                let open = (0..LANES).filter(|&lane| (0.0..FAR).contains(&block.so_far[lane]));
                open.map(|lane| (block.portal(lane, visit.origin).cell, visit.id.level))
            })
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let tables = heap_bytes(&self.visits) + self.visit_of.allocation_size();
        tables + heap_bytes(&self.blocks) + heap_bytes(&self.closed) + self.terminals.heap_bytes()
    }

    #[inline(always)]
    fn search<S: Simd>(
        &mut self,
        simd: S,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let layout = graph.layout();
        if !self.seeded {
            budget.check()?;
            budget.spend(self.seed(simd, graph, &layout)?);
            self.seeded = true;
        }
        loop {
            let (key, visit) = self.queue.least(simd);
            if self.arrival.map_or(FAR, |arrival| arrival.cost) <= key {
                break;
            }
            budget.check()?;
            budget.spend(self.expand(simd, graph, &layout, visit)? + self.queue.work());
        }
        Ok(self.arrival.is_some())
    }

    #[inline(always)]
    fn seed<S: Simd>(
        &mut self,
        simd: S,
        graph: &mut dyn Graph,
        layout: &Layout,
    ) -> Result<u64, Pause> {
        let Some(id) = self.scope.cluster_at(layout, self.from, 0) else { return Ok(0) };
        self.estimate.aim(&self.goals, graph.min_cost(), graph.shortcuts());
        self.guide.follow(&self.estimate, self.weight);
        let goals_here = self.goals.iter().copied().filter(|&goal| layout.id(goal, id.level) == id);
        let work =
            self.terminals.measure(graph, id, (End::Start, self.from), goals_here.clone())?;
        let cluster = graph.cluster(id)?;
        for (goal, &cost) in goals_here.zip(&self.terminals.costs[cluster.len()..]) {
            offer(&mut self.arrival, Arrival { cost, cluster: id, goal, via: START });
        }
        let visit = self.visit(simd, cluster, id, layout);
        for (portal, &cost) in self.terminals.costs[..cluster.len()].iter().enumerate() {
            let block = &mut self.blocks[portal / LANES];
            (block.so_far[portal % LANES], block.via[portal % LANES]) = (cost, START);
        }
        self.requeue(simd, visit);
        Ok(work + graph.shortcuts().len() as u64 / 4)
    }

    /// Goes through a visit's best portal, and returns the work done. A pause changes nothing that
    /// the next try won't.
    #[inline(always)]
    fn expand<S: Simd>(
        &mut self,
        simd: S,
        graph: &mut dyn Graph,
        layout: &Layout,
        visit: usize,
    ) -> Result<u64, Pause> {
        let Visit { id, origin, ref blocks, best, .. } = self.visits[visit];
        let (block, lane) = (blocks.start + best / LANES, best % LANES);
        let is_link = self.blocks[block].is_link(lane);
        let exit = if is_link {
            graph.cluster(id)?.portal(best, origin)
        } else {
            self.blocks[block].portal(lane, origin)
        };
        let (so_far, via) = (self.blocks[block].so_far[lane], self.blocks[block].via[lane]);
        let beyond = exit.toll.zip(self.scope.cluster_at(layout, exit.beyond, id.level));
        let Some((toll, id)) = beyond else {
            self.close(simd, visit, block, lane);
            return Ok(EXPANSION_WORK);
        };
        let cluster = graph.cluster(id)?;
        let next = self.visit(simd, cluster, id, layout);
        if self.visits[next].goals == Goals::Unmeasured {
            // The portal stays the best, so the next round comes back to it.
            return self.measure_goals(graph, layout, next);
        }
        // This comes first since nothing below depends on it, so the processor does both at once.
        self.close(simd, visit, block, lane);

        let Visit { origin, ref blocks, .. } = self.visits[next];
        let mirror = if is_link {
            cluster.find(&exit.mirrored(), origin)
        } else {
            let words = self.blocks[block].mirror(lane, exit.beyond, origin);
            rows::find(simd, &self.blocks[blocks.clone()], words)
        };
        // A coarser cluster may have dropped the portal, and a link's far end may be blocked.
        if let Some(mirror) = mirror.filter(|&mirror| mirror < cluster.len()) {
            let cost = so_far + toll;
            self.enter(simd, cluster, next, mirror, cost);
            if is_link {
                self.links.push((self.closed.len() as u32, exit));
            }
            self.closed.push(Closed { visit: visit as u32, portal: best as u32, cost, via });
        }
        Ok(EXPANSION_WORK)
    }

    #[inline(always)]
    fn close<S: Simd>(&mut self, simd: S, visit: usize, block: usize, lane: usize) {
        self.blocks[block].close(simd, lane);
        self.requeue(simd, visit);
    }

    /// Comes in through portal `entry`, by way of the portal that will be closed next.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, simd: S, cluster: Cluster, visit: usize, entry: usize, cost: f32) {
        let (Visit { id, blocks, goals, best, .. }, via) =
            (self.visits[visit].clone(), self.closed.len() as u32);
        let blocks = &mut self.blocks[blocks];
        // Otherwise a way inside the cluster gets to this portal, and so to all others, for less.
        let is_news = cost < blocks[entry / LANES].so_far[entry % LANES];
        if is_news {
            rows::relax(simd, blocks, cluster, entry, cost, via);
            if let Goals::From(first) = goals {
                let (rest, goal) = self.finishes[first + entry];
                offer(&mut self.arrival, Arrival { cost: cost + rest, cluster: id, goal, via });
            }
        }
        // Going back the same way can't help.
        blocks[entry / LANES].close(simd, entry % LANES);
        if is_news || best == entry {
            self.requeue(simd, visit);
        }
    }

    /// The cluster and portal of an entry in `closed`.
    fn exit(&self, closed: u32) -> (ClusterId, Portal) {
        let Closed { visit, portal, .. } = self.closed[closed as usize];
        let (visit, portal) = (&self.visits[visit as usize], portal as usize);
        let link = self.links.binary_search_by_key(&closed, |&(closed, _)| closed);
        let step = || {
            self.blocks[visit.blocks.start + portal / LANES].portal(portal % LANES, visit.origin)
        };
        (visit.id, link.map_or_else(|_| step(), |link| self.links[link].1))
    }

    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        cluster: Cluster,
        id: ClusterId,
        layout: &Layout,
    ) -> usize {
        let fresh = self.visits.len();
        let visit = *self.visit_of.entry(id.key()).or_insert(fresh as u32) as usize;
        if visit == fresh {
            let (origin, first) = (layout.origin(id), self.blocks.len());
            for portal in (0..cluster.len()).step_by(LANES) {
                self.blocks.push(Block::new(simd, cluster, portal, origin, &self.guide));
            }
            let has_goal = self.goals.iter().any(|&goal| layout.id(goal, id.level) == id);
            let goals = if has_goal { Goals::Unmeasured } else { Goals::None };
            self.visits.push(Visit {
                id,
                origin,
                blocks: first..self.blocks.len(),
                best: 0,
                goals,
            });
        }
        visit
    }

    #[inline(always)]
    fn requeue<S: Simd>(&mut self, simd: S, number: usize) {
        let visit = &mut self.visits[number];
        let (key, best) = rows::best(simd, &self.blocks[visit.blocks.clone()]);
        visit.best = best;
        self.queue.set(simd, number, key);
    }

    fn measure_goals(
        &mut self,
        graph: &mut dyn Graph,
        layout: &Layout,
        visit: usize,
    ) -> Result<u64, Pause> {
        let (id, first, mut work) = (self.visits[visit].id, self.finishes.len(), 0);
        for &goal in self.goals.iter().filter(|&&goal| layout.id(goal, id.level) == id) {
            work += self.terminals.measure(graph, id, (End::Goal, goal), std::iter::empty())?;
            self.finishes.resize(first + self.terminals.costs.len(), (FAR, goal));
            for (finish, &cost) in self.finishes[first..].iter_mut().zip(&self.terminals.costs) {
                if cost < finish.0 {
                    *finish = (cost, goal);
                }
            }
        }
        self.visits[visit].goals = Goals::From(first);
        Ok(work)
    }
}

#[inline]
fn offer(best: &mut Option<Arrival>, arrival: Arrival) {
    if arrival.cost < best.map_or(FAR, |best| best.cost) {
        *best = Some(arrival);
    }
}
