//! A* over portals, on whatever levels a [`Scope`] allows.
//!
//! A node is a way out of a cluster, and the queue holds clusters, each under the key of its best
//! open portal. Expanding one crosses that portal, and with it all open ones over the same border:
//! finding the cluster beyond is most of the work, and each portal adds only the relaxation of one
//! row of its matrix. Those others are opened again if a cheaper way to them turns up.

use super::heuristic::{Heuristic, Metric};
use super::rows::{Border, LANES};
use super::scope::Scope;
use super::terminals::{End, Terminals};
use super::visits::{Crossing, Goals, NONE, Visit, Visits};
use crate::graph::uncrowded;
use crate::toll::FAR;
use crate::{Cluster, ClusterId, Graph, Hop, Layout, Portal, heap_bytes};
use fearless_simd::{Level, Simd, dispatch};
use nav_core::{Budget, Cell, CellCost, Estimate, Pause};

/// The work of one expansion, in units of a budget.
const EXPANSION_WORK: u64 = 4;
/// The queue's keys have lost their lowest bits, so costs within this ratio of them count as equal.
const TIE: f32 = 1.0 + 32.0 * f32::EPSILON;

/// The cheapest way to a goal so far.
#[derive(Clone, Copy, Debug)]
struct Arrival {
    cost: f32,
    cluster: ClusterId,
    goal: Cell,
    via: u32,
}

/// What leads a search towards its goals.
#[derive(Clone, Copy, Debug)]
pub(super) enum Guide {
    /// The lower bound on what remains, times this.
    Weight(f32),
    /// This cost for each unit of length to the only goal, which may be too much.
    Rate(f32),
}

impl Default for Guide {
    fn default() -> Self {
        Self::Weight(1.0)
    }
}

/// A resumable search for the coarse route.
#[derive(Debug, Default)]
pub(super) struct Coarse {
    pub(super) scope: Scope,
    from: Cell,
    goals: Vec<Cell>,
    guide: Guide,
    seeded: bool,
    estimate: Estimate,
    heuristic: Heuristic,
    terminals: Terminals,
    visits: Visits,
    /// The cost from a portal to the nearest goal in its cluster, and that goal.
    finishes: Vec<(f32, Cell)>,
    /// The crossings that are links, by their number.
    links: Vec<(u32, Portal)>,
    arrival: Option<Arrival>,
}

impl Coarse {
    /// Begins a search in the scope as it is set.
    pub(super) fn start(&mut self, from: Cell, goals: &[Cell], metric: Metric, guide: Guide) {
        (self.from, self.heuristic.metric, self.guide) = (from, metric, guide);
        (self.seeded, self.arrival) = (false, None);
        self.goals.clear();
        self.goals.extend_from_slice(goals);
        self.visits.clear();
        self.finishes.clear();
        self.links.clear();
    }

    /// Makes room for any usual corridor, so that a route which is being walked allocates nothing.
    pub(super) fn reserve(&mut self) {
        const CLUSTERS: usize = 64;
        const PORTALS: usize = 64;
        if self.finishes.capacity() == 0 {
            self.visits.reserve(CLUSTERS);
            self.finishes.reserve(PORTALS);
            self.terminals.costs.reserve(PORTALS);
            self.estimate.aim(&[self.from], CellCost::GROUND, &[]);
        }
    }

    /// What the route that was found counts for in the search's metric; [`FAR`] if there is none.
    #[inline(always)]
    pub(super) fn cost(&self) -> f32 {
        self.arrival.map_or(FAR, |arrival| arrival.cost)
    }

    /// Searches on, and tells whether there is a route.
    pub(super) fn step(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        dispatch!(Level::new(), simd => self.search(simd, graph, budget))
    }

    /// Fills `hops` with the route that was found. Their costs are those on the grid.
    pub(super) fn trace(&self, hops: &mut Vec<Hop>) {
        hops.clear();
        let Some(Arrival { mut cost, cluster, goal, mut via }) = self.arrival else { return };
        let (from, link, metric) = (self.from, None, self.heuristic.metric);
        hops.push(Hop { cluster, from, to: goal, next: goal, link, cost, toll: 0.0 });
        while let (Some(before), Some(later)) =
            (self.visits.crossings.get(via as usize), hops.last_mut())
        {
            let (cluster, Portal { cell: to, beyond: next, link, toll }) = self.exit(via);
            (later.from, later.cost) = (next, cost - before.cost);
            let toll = toll.unwrap_or(0.0);
            (cost, via) = (before.cost - toll, before.via);
            hops.push(Hop { cluster, from, to, next, link, cost, toll });
        }
        hops.reverse();
        for hop in hops {
            hop.cost = hop.cost.max(0.0) / metric.share(hop.from, hop.to) + hop.toll;
        }
    }

    /// The portals crossed so far, each with its level.
    pub(super) fn expanded(&self) -> impl ExactSizeIterator<Item = (Cell, u8)> + '_ {
        (0..self.visits.crossings.len() as u32)
            .map(|crossing| self.exit(crossing))
            .map(|(id, exit)| (exit.cell, id.level))
    }

    /// The portals that are open, each with its level.
    pub(super) fn frontier(&self) -> impl Iterator<Item = (Cell, u8)> + '_ {
        self.visits.frontier()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.visits.heap_bytes() + heap_bytes(&self.finishes) + self.terminals.heap_bytes()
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
            let (key, visit) = self.visits.queue.least(simd);
            if self.cost() <= key * TIE {
                return Ok(self.arrival.is_some());
            }
            budget.check()?;
            let work = self.expand(simd, graph, &layout, visit)?;
            budget.spend(work + self.visits.queue.work());
        }
    }

    fn seed<S: Simd>(
        &mut self,
        simd: S,
        graph: &mut dyn Graph,
        layout: &Layout,
    ) -> Result<u64, Pause> {
        let (from, metric) = (self.from, self.heuristic.metric);
        let Some(id) = self.scope.cluster_at(layout, from, layout.id(from, 0)) else {
            return Ok(0);
        };
        let mut work = EXPANSION_WORK;
        match (self.guide, &self.goals[..]) {
            (Guide::Rate(rate), &[goal, ..]) => self.heuristic.guess(goal, rate),
            (Guide::Weight(weight) | Guide::Rate(weight), goals) => {
                work += self.estimate.aim_in(goals, graph);
                self.heuristic.follow(&self.estimate, weight);
            }
        }
        let id = uncrowded(graph, id, from)?;
        let cluster = graph.cluster(id)?;
        let (visit, count) = (self.visit(simd, cluster, id, layout), cluster.len());
        let Visit { origin, goals, .. } = self.visits.list[visit];
        if let Some(entry) = cluster.find_on(from, origin).filter(|_| goals != Goals::Unmeasured) {
            self.visits.start_on(simd, visit, entry, cluster, metric);
            self.arrive(visit, 0);
            self.visits.requeue(simd, visit);
            return Ok(work);
        }
        let goals_here = self.goals.iter().copied().filter(|&goal| layout.id(goal, id.level) == id);
        work +=
            self.terminals.measure(graph, id, (End::Start, from), goals_here.clone(), metric)?;
        let (exits, arrivals) = self.terminals.costs.split_at(count);
        for (goal, &cost) in goals_here.zip(arrivals).filter(|&(_, &cost)| cost < FAR) {
            let cost = cost * metric.share(from, goal);
            offer(&mut self.arrival, Arrival { cost, cluster: id, goal, via: NONE });
        }
        let blocks = self.visits.blocks(visit);
        for (portal, &cost) in exits.iter().enumerate().filter(|&(_, &cost)| cost < FAR) {
            let (block, lane) = (&mut blocks[portal / LANES], portal % LANES);
            block.so_far[lane] = cost * metric.share(from, block.portal(lane, origin).cell);
            (block.via[lane], block.open) = (NONE, block.open | 1 << lane);
        }
        self.visits.requeue(simd, visit);
        Ok(work)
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
        let Visit { id: here, origin, best, .. } = self.visits.list[visit];
        let (block, lane) = self.visits.lane(visit, best);
        if block.is_link(lane) {
            return self.follow_link(simd, graph, layout, visit);
        }
        let (Portal { cell, beyond, .. }, way) = (block.portal(lane, origin), block.way(lane));
        let step = origin.offset(beyond.x - cell.x, beyond.y - cell.y);
        let Some(mut id) = self.scope.cluster_at(layout, beyond, here) else {
            let border = Border::new(way, step, layout, layout.id(beyond, here.level));
            self.visits.close(simd, visit, Some(border));
            return Ok(EXPANSION_WORK);
        };
        let mut cluster = graph.cluster(id)?;
        if cluster.is_crowded() {
            id = uncrowded(graph, id, beyond)?;
            cluster = graph.cluster(id)?;
        }
        let next = self.visit(simd, cluster, id, layout);
        let metric = self.heuristic.metric;
        let (goals, first) = (self.visits.list[next].goals, self.visits.crossings.len());
        if goals == Goals::Unmeasured {
            // The portal stays the best, so the next round comes back to it.
            return self.measure_goals(graph, next);
        }
        self.visits.cross(
            simd,
            [visit, next],
            &Border::new(way, step, layout, id),
            cluster,
            metric,
        );
        if goals != Goals::None {
            self.arrive(next, first);
        }
        Ok(EXPANSION_WORK)
    }

    /// [`expand`](Self::expand), where the best portal is a link's.
    #[cold]
    fn follow_link<S: Simd>(
        &mut self,
        simd: S,
        graph: &mut dyn Graph,
        layout: &Layout,
        visit: usize,
    ) -> Result<u64, Pause> {
        let Visit { id: here, origin, best, .. } = self.visits.list[visit];
        let exit = graph.cluster(here)?.portal(best, origin);
        if let Some((toll, id)) = exit.toll.zip(self.scope.cluster_at(layout, exit.beyond, here)) {
            let id = uncrowded(graph, id, exit.beyond)?;
            let cluster = graph.cluster(id)?;
            let next = self.visit(simd, cluster, id, layout);
            if self.visits.list[next].goals == Goals::Unmeasured {
                return self.measure_goals(graph, next);
            }
            let ((block, lane), number) =
                (self.visits.lane(visit, best), self.visits.crossings.len());
            let (cost, via) = (block.so_far[lane] + toll, block.via[lane]);
            self.visits.close(simd, visit, None);
            // The far end may be blocked.
            if let Some(entry) = cluster.find(&exit.mirrored(), layout.origin(id)) {
                let [visit, portal, entry] = [visit, best, entry].map(|index| index as u32);
                let crossing = Crossing { visit, portal, entry, cost, via };
                if self.visits.enter(simd, next, crossing, cluster, self.heuristic.metric) {
                    self.links.push((number as u32, exit));
                    self.arrive(next, number);
                    self.visits.requeue(simd, next);
                }
            }
        } else {
            self.visits.close(simd, visit, None);
        }
        Ok(EXPANSION_WORK)
    }

    /// Goes on to the goals of a visit, from the crossings into it since number `first`.
    fn arrive(&mut self, visit: usize, first: usize) {
        let Visit { id: cluster, goals, .. } = self.visits.list[visit];
        match goals {
            Goals::None | Goals::Unmeasured => {}
            Goals::From(table) => {
                for (via, crossing) in (first as u32..).zip(&self.visits.crossings[first..]) {
                    let (rest, goal) = self.finishes[(table + crossing.entry) as usize];
                    let cost = crossing.cost + rest;
                    offer(&mut self.arrival, Arrival { cost, cluster, goal, via });
                }
            }
            Goals::On(portal) => {
                let (block, lane) = self.visits.lane(visit, portal as usize);
                let (cost, via) = (block.so_far[lane], block.via[lane]);
                offer(&mut self.arrival, Arrival { cost, cluster, goal: self.goals[0], via });
            }
        }
    }

    /// The cluster and portal that a crossing leaves through.
    #[inline(always)]
    fn exit(&self, crossing: u32) -> (ClusterId, Portal) {
        let Crossing { visit, portal, .. } = self.visits.crossings[crossing as usize];
        let mut exit = self.visits.portal(visit as usize, portal as usize);
        if let Ok(link) = self.links.binary_search_by_key(&crossing, |&(crossing, _)| crossing) {
            (exit.beyond, exit.link) = (self.links[link].1.beyond, self.links[link].1.link);
        }
        (self.visits.list[visit as usize].id, exit)
    }

    #[inline(always)]
    fn visit<S: Simd>(
        &mut self,
        simd: S,
        cluster: Cluster,
        id: ClusterId,
        layout: &Layout,
    ) -> usize {
        if let Some(visit) = self.visits.find(id) {
            return visit;
        }
        let origin = layout.origin(id);
        let goals = match self.goals[..] {
            _ if self.goals.iter().all(|&goal| layout.id(goal, id.level) != id) => Goals::None,
            [goal] => {
                cluster.find_on(goal, origin).map_or(Goals::Unmeasured, |on| Goals::On(on as u32))
            }
            _ => Goals::Unmeasured,
        };
        self.visits.add(simd, cluster, (id, origin), &self.heuristic, goals)
    }

    fn measure_goals(&mut self, graph: &mut dyn Graph, visit: usize) -> Result<u64, Pause> {
        let (id, layout) = (self.visits.list[visit].id, graph.layout());
        let (first, mut work) = (self.finishes.len(), 0);
        for &goal in self.goals.iter().filter(|&&goal| layout.id(goal, id.level) == id) {
            work += self.terminals.measure(
                graph,
                id,
                (End::Goal, goal),
                std::iter::empty(),
                self.heuristic.metric,
            )?;
            let costs = &self.terminals.costs;
            self.finishes.resize(first + costs.len(), (FAR, goal));
            for (portal, (finish, &cost)) in
                self.finishes[first..].iter_mut().zip(costs).enumerate()
            {
                let entry = self.visits.portal(visit, portal).cell;
                let rest = cost * self.heuristic.metric.share(entry, goal);
                if cost < FAR && rest < finish.0 {
                    *finish = (rest, goal);
                }
            }
        }
        self.visits.list[visit].goals = Goals::From(first as u32);
        Ok(work)
    }
}

#[inline]
fn offer(best: &mut Option<Arrival>, arrival: Arrival) {
    if arrival.cost < best.map_or(FAR, |best| best.cost) {
        *best = Some(arrival);
    }
}
