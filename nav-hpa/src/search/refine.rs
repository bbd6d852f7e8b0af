//! Turns a route's hops into cells, from the front and no farther than is asked for.
//!
//! A run of coarse hops is searched again one level down, together with the finer hops on each
//! side of it, which lets the route leave the portals that thinning forced on it. Each leaf's hop is
//! then searched on cells together with the last steps before it, which straightens the route
//! across the portal between them.

use super::coarse::{Coarse, Guide};
use super::heuristic::{Metric, steps};
use crate::{Graph, Hop, Route, heap_bytes};
use nav_core::{BoxSearch, Budget, Cell, CellCost, Cost, Path, Pause, Rect, straight_walk};
use std::ops::Range;

/// A corridor is up to `RUN` hops of one level, with up to `CONTEXT` finer ones on each side.
const RUN: usize = 2;
const CONTEXT: usize = 2;
/// A corridor is first searched as if all of it cost this share of what its hops do. The lower
/// bound is far less where there are slopes, or one cheap road anywhere, and would lead nowhere.
const GUESS: f32 = 0.9;
/// If that finds nothing within this ratio of the hops' cost, the lower bound has to lead after all.
const SLACK: f32 = 1.01;
/// So many steps stay a draft. With the next leaf they just fit the box of a [`BoxSearch`].
const DRAFT: u64 = 32;
/// A straight walk may skip this many leaves' hops.
const SKIP: usize = 3;

/// Why refinement stopped short.
pub(super) enum Halt {
    Pause(Pause),
    /// The graph no longer has what the route was planned through.
    Stale,
}

impl From<Pause> for Halt {
    fn from(pause: Pause) -> Self {
        Self::Pause(pause)
    }
}

/// A resumable refinement. It changes a route only in whole pieces, so it can be abandoned.
#[derive(Debug, Default)]
pub(super) struct Refiner {
    steps_left: u64,
    weight: f32,
    /// If refinement stops at leaves' hops: how many of those are final.
    final_hops: Option<usize>,
    /// The hops that `coarse` is searching for a finer way through.
    corridor: Option<Range<usize>>,
    /// While the corridor is searched on a guess: the most that the finer way may cost.
    limit: Option<f32>,
    coarse: Coarse,
    finer: Vec<Hop>,
    boxes: BoxSearch,
    walk: Path,
    settled: Path,
}

impl Refiner {
    pub(super) fn start(&mut self, steps: u64, weight: f32) {
        (self.steps_left, self.weight, self.corridor) = (steps, weight, None);
        self.final_hops = None;
    }

    /// Sets out to refine a whole route, but only as far as hops through leaves.
    pub(super) fn start_hops(&mut self, weight: f32) {
        self.start(u64::MAX, weight);
        self.final_hops = Some(0);
    }

    pub(super) fn step(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<(), Halt> {
        while self.steps_left > 0 && self.final_hops.unwrap_or(0) < route.hops.len() {
            if let Some(corridor) = self.corridor.clone() {
                self.search_corridor(graph, budget, route, corridor)?;
                continue;
            }
            budget.check()?;
            let before = route.path.steps();
            let first = self.final_hops.unwrap_or(0);
            match (next_corridor(&route.hops[first..]), &mut self.final_hops) {
                (Some((level, Range { start, end })), _) => {
                    self.open_corridor(graph, route, level, first + start..first + end);
                }
                (None, Some(count)) => *count += SKIP,
                (None, None) => self.refine_leaves(graph, budget, route)?,
            }
            self.steps_left = self.steps_left.saturating_sub(route.path.steps() - before);
        }
        let drafted = match self.final_hops {
            Some(_) => Cost::ZERO,
            None => route.tail.cost(graph)?.ok_or(Halt::Stale)?,
        };
        route.remaining_cost =
            route.hops.iter().fold(drafted.to_f64(), |sum, hop| sum + f64::from(hop.cost));
        Ok(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.coarse.heap_bytes() + heap_bytes(&self.finer) + self.boxes.heap_bytes()
    }

    fn metric(&self) -> Metric {
        if self.final_hops.is_some() { Metric::AnyAngle } else { Metric::Steps }
    }

    fn open_corridor(
        &mut self,
        graph: &dyn Graph,
        route: &Route,
        level: u8,
        corridor: Range<usize>,
    ) {
        let (hops, layout) = (&route.hops[corridor.clone()], graph.layout());
        let areas = hops.iter().map(|hop| layout.rect(hop.cluster));
        self.coarse.scope.within(level, areas.reduce(Rect::union).unwrap_or_default());
        let (from, to) = (hops[0].from, hops[hops.len() - 1].to);
        let planned = hops.iter().map(|hop| hop.cost).sum::<f32>() - hops[hops.len() - 1].toll;
        let length: f32 = hops.iter().map(|hop| steps(hop.from, hop.next)).sum();
        let least = graph.min_cost().to_f64() as f32 * self.weight;
        let rate = least.max(planned / length.max(1.0) * GUESS);
        self.limit = Some(planned * SLACK);
        self.coarse.start(from, &[to], self.metric(), Guide::Rate(rate));
        self.coarse.reserve();
        self.corridor = Some(corridor);
    }

    fn search_corridor(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
        corridor: Range<usize>,
    ) -> Result<(), Halt> {
        self.coarse.step(graph, budget)?;
        route.expanded += self.coarse.expanded().len() as u64;
        if self.limit.take().is_some_and(|limit| self.coarse.cost() > limit) {
            let hops = route.hops.get(corridor).ok_or(Halt::Stale)?;
            let (from, to) = (hops[0].from, hops[hops.len() - 1].to);
            self.coarse.start(from, &[to], self.metric(), Guide::Weight(self.weight));
            return Ok(());
        }
        self.coarse.trace(&mut self.finer);
        let (old, last) = (route.hops.get(corridor.end - 1), self.finer.last_mut());
        let (&old, last) = old.zip(last).ok_or(Halt::Stale)?;
        *last = Hop {
            next: old.next,
            link: old.link,
            toll: old.toll,
            cost: last.cost + old.toll,
            ..*last
        };
        route.hops.splice(corridor, self.finer.iter().copied());
        self.corridor = None;
        Ok(())
    }

    /// Turns the first few hops, which are leaves', into cells.
    fn refine_leaves(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<(), Halt> {
        let from = route.tail.start().ok_or(Halt::Stale)?;
        let linked = route.hops.iter().take(SKIP).position(|hop| hop.link.is_some());
        let hops = &route.hops[..linked.map_or(SKIP, |index| index + 1).min(route.hops.len())];
        let mut work = Budget::unlimited();
        let (count, rate) = if let Some(rate) = self.skip(graph, &route.tail, from, hops)? {
            (hops.len(), Some(rate))
        } else {
            let (area, count) = box_round(&route.tail, hops);
            let found = self.boxes.solve(
                graph,
                area,
                from,
                hops[count - 1].to,
                &mut self.walk,
                &mut work,
            )?;
            found.then_some((count, self.boxes.rate())).ok_or(Halt::Stale)?
        };
        let (last, is_end) = (hops[count - 1], count == route.hops.len());
        match last.link {
            Some(link) => self.walk.link_to(last.next, link),
            None => self.walk.walk_to(last.next),
        }
        let draft = if is_end || last.link.is_some() { 0 } else { DRAFT };
        self.settled.clear();
        self.walk.move_front(self.walk.steps().saturating_sub(draft), &mut self.settled);
        route.refined_cost += match rate {
            Some(rate) if draft > 0 => cost_at(rate, &self.settled),
            // No search has seen the last step, so this also finds out if a link is gone.
            _ => self.settled.cost(graph)?.ok_or(Halt::Stale)?,
        };
        route.path.follow(self.settled.waypoints());
        route.tail.clone_from(&self.walk);
        route.hops.drain(..count);
        budget.spend(8 + work.spent());
        Ok(())
    }

    /// Looks for a straight walk from the start of `draft` past all of `hops`, and no dearer. The
    /// answer is the cost of its cells.
    fn skip(
        &mut self,
        graph: &mut dyn Graph,
        draft: &Path,
        from: Cell,
        hops: &[Hop],
    ) -> Result<Option<CellCost>, Pause> {
        let to = hops[hops.len() - 1].to;
        if !straight_walk(graph, from, to, &mut self.walk)? {
            return Ok(None);
        }
        let rate = graph.cost(from)?;
        if rate <= Some(graph.min_cost()) {
            return Ok(rate);
        }
        let drafted = draft.cost(graph)?.unwrap_or(Cost::INFINITE).to_f64();
        let planned = hops.iter().fold(drafted, |sum, hop| sum + f64::from(hop.cost));
        Ok(rate.filter(|&rate| Cost::octile(from, to, rate).to_f64() <= planned))
    }
}

/// What a walk costs if all its cells cost `rate`.
fn cost_at(rate: CellCost, walk: &Path) -> Cost {
    let stretches = walk.waypoints().array_windows();
    stretches.fold(Cost::ZERO, |sum, [from, to]| sum + Cost::octile(from.cell, to.cell, rate))
}

/// The hops that must be searched on a finer level, and that level, before the first can become
/// cells. Hops are held back until the coarser run after them has had them as its context.
fn next_corridor(hops: &[Hop]) -> Option<(u8, Range<usize>)> {
    let level = |index: usize| hops[index].cluster.level;
    let (mut first, mut above, mut horizon) = (None, 0, SKIP + CONTEXT);
    while let Some(index) = (0..horizon.min(hops.len())).find(|&index| level(index) > above) {
        (first, above, horizon) = (Some(index), level(index), index + RUN + CONTEXT);
    }
    let first = first?;
    // A corridor is the box round its hops, so it ends at a link, which may lead anywhere.
    let walks_on = |index: usize| hops[index].link.is_none();
    let following = |from: usize, most: usize, wanted: u8| {
        let joins = |&index: &usize| level(index) == wanted && walks_on(index - 1);
        (from..hops.len()).take(most).take_while(joins).count()
    };
    let run = first + 1 + following(first + 1, RUN - 1, above);
    let leads_in = |&index: &usize| level(index) == above - 1 && walks_on(index);
    let before = (0..first).rev().take(CONTEXT).take_while(leads_in).count();
    let after = following(run, CONTEXT, above - 1);
    Some((above - 1, first - before..run + after))
}

/// The largest box that a [`BoxSearch`] takes, round `draft` and the leaves of as many of `hops` as
/// fit; and how many those are. The planned way lies inside, so the best one there is no dearer.
fn box_round(draft: &Path, hops: &[Hop]) -> (Rect, usize) {
    const SIDE: u32 = BoxSearch::MAX_SIDE;
    let drafted = draft.waypoints().iter().map(|waypoint| Rect::from(waypoint.cell));
    let (mut used, mut count) = (drafted.fold(hops[0].to.leaf().rect(), Rect::union), 1);
    for hop in &hops[1..] {
        let wider = used.union(hop.to.leaf().rect());
        if wider.width().max(wider.height()) > SIDE {
            break;
        }
        (used, count) = (wider, count + 1);
    }
    let margin = |used: u32| (SIDE.saturating_sub(used) / 2) as i32;
    let corner = Cell::new(used.x0 - margin(used.width()), used.y0 - margin(used.height()));
    (Rect::sized(corner, SIDE, SIDE), count)
}
