//! Turns a route's hops into cells, from the front and no farther than is asked for.
//!
//! A run of coarse hops is searched again one level down, together with the finer hops on each
//! side of it, which lets the route leave the portals that thinning forced on it. Leaves' hops
//! become cells, and a sliding window straightens those.

use super::coarse::Coarse;
use crate::{Graph, Hop, Route, heap_bytes};
use nav_core::{BoxSearch, Budget, Cell, Cost, Dir, Path, Pause, Rect};
use std::ops::Range;

/// A corridor is up to `RUN` hops of one level, with up to `CONTEXT` finer ones on each side.
const RUN: usize = 4;
const CONTEXT: usize = 2;
/// Straightening looks at `WINDOW` steps, and settles the first `STRIDE` of them.
const WINDOW: u64 = 56;
const STRIDE: u64 = 28;
const BOX_SIDE: u32 = 64;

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
    /// The hops that `coarse` is searching for a finer way through.
    corridor: Option<Range<usize>>,
    coarse: Coarse,
    finer: Vec<Hop>,
    boxes: BoxSearch,
    window: Path,
    rest: Path,
    piece: Path,
}

impl Refiner {
    pub(super) fn start(&mut self, steps: u64, weight: f32) {
        (self.steps_left, self.weight, self.corridor) = (steps, weight, None);
    }

    pub(super) fn step(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<(), Halt> {
        while self.steps_left > 0 && !route.is_complete() {
            if let Some(corridor) = self.corridor.clone() {
                self.search_corridor(graph, budget, route, corridor)?;
                continue;
            }
            budget.check()?;
            let before = route.path.steps();
            if route.tail.steps() < WINDOW && route.link.is_none() && !route.hops.is_empty() {
                match next_corridor(&route.hops) {
                    Some((level, corridor)) => self.open_corridor(graph, route, level, corridor),
                    None => self.refine_leaf(graph, budget, route)?,
                }
            } else if route.tail.steps() > 0 {
                self.straighten(graph, budget, route)?;
            } else if let Some((to, link, cost)) = route.link.take() {
                route.path.link_to(to, link);
                route.tail.restart(to);
                route.refined_cost += cost;
            }
            self.steps_left = self.steps_left.saturating_sub(route.path.steps() - before);
        }
        let tail = route.tail.cost(graph)?.ok_or(Halt::Stale)?;
        let drafted = tail + route.link.map_or(Cost::ZERO, |(.., cost)| cost);
        route.remaining_cost =
            route.hops.iter().fold(drafted.to_f64(), |sum, hop| sum + f64::from(hop.cost));
        Ok(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.coarse.heap_bytes() + heap_bytes(&self.finer) + self.boxes.heap_bytes()
    }

    fn open_corridor(
        &mut self,
        graph: &dyn Graph,
        route: &Route,
        level: u8,
        corridor: Range<usize>,
    ) {
        let (hops, layout) = (&route.hops[corridor.clone()], graph.layout());
        self.coarse.scope.within(level, hops.iter().map(|hop| layout.rect(hop.cluster)));
        self.coarse.start(hops[0].from, &[hops[hops.len() - 1].to], self.weight);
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
        route.expanded += self.coarse.expanded().len() as u64;
        self.corridor = None;
        Ok(())
    }

    fn refine_leaf(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<(), Halt> {
        let hop = route.hops[0];
        let (tile, mut link) = (graph.tile(hop.to.leaf())?, None);
        if let Some(id) = hop.link {
            let end =
                tile.links().find(|end| (end.id, end.here, end.there) == (id, hop.to, hop.next));
            link = Some((hop.next, id, end.filter(|end| end.leaves).ok_or(Halt::Stale)?.cost));
        } else if let Some(dir) = Dir::towards(hop.next.x - hop.to.x, hop.next.y - hop.to.y)
            && tile.moves(hop.to).step(hop.to, dir) != Some(hop.next)
        {
            return Err(Halt::Stale);
        }
        if !self.boxes.solve(
            graph,
            hop.from.leaf().rect(),
            hop.from,
            hop.to,
            &mut self.piece,
            budget,
        )? {
            return Err(Halt::Stale);
        }
        route.tail.follow(self.piece.waypoints());
        if link.is_none() {
            route.tail.walk_to(hop.next);
        }
        route.link = link;
        route.hops.remove(0);
        Ok(())
    }

    /// Replaces the front of the tail with the best way in a box round it, and settles part of that.
    fn straighten(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<(), Halt> {
        let is_last =
            route.tail.steps() <= WINDOW && (route.link.is_some() || route.hops.is_empty());
        self.rest.clone_from(&route.tail);
        self.window.clear();
        self.rest.move_front(WINDOW, &mut self.window);
        let (from, to) = self.window.start().zip(self.window.end()).ok_or(Halt::Stale)?;
        let is_best = self.window.cost(graph)? == Some(Cost::octile(from, to, graph.min_cost()));
        if !is_best
            && !self.boxes.solve(
                graph,
                box_round(&self.window, from),
                from,
                to,
                &mut self.window,
                budget,
            )?
        {
            return Err(Halt::Stale);
        }
        self.piece.clear();
        self.window.move_front(if is_last { u64::MAX } else { STRIDE }, &mut self.piece);
        route.refined_cost += self.piece.cost(graph)?.ok_or(Halt::Stale)?;
        route.path.follow(self.piece.waypoints());
        route.tail.clone_from(&self.window);
        route.tail.follow(self.rest.waypoints());
        budget.spend(8);
        Ok(())
    }
}

/// The hops that must be searched on a finer level, and that level, before the first can become
/// cells. Hops are held back until the coarser run after them has had them as its context.
fn next_corridor(hops: &[Hop]) -> Option<(u8, Range<usize>)> {
    let level = |index: usize| hops[index].cluster.level;
    let (mut first, mut above, mut horizon) = (None, 0, 1 + CONTEXT);
    while let Some(index) = (0..horizon.min(hops.len())).find(|&index| level(index) > above) {
        (first, above, horizon) = (Some(index), level(index), index + RUN + CONTEXT);
    }
    let first = first?;
    let run =
        first + (first..hops.len()).take(RUN).take_while(|&index| level(index) == above).count();
    let is_context = |&index: &usize| level(index) == above - 1;
    let before = (0..first).rev().take(CONTEXT).take_while(is_context).count();
    let after = (run..hops.len()).take(CONTEXT).take_while(is_context).count();
    Some((above - 1, first - before..run + after))
}

/// The largest box that a [`BoxSearch`] takes, with `path` in its middle.
fn box_round(path: &Path, start: Cell) -> Rect {
    let cells = path.waypoints().iter().map(|waypoint| Rect::from(waypoint.cell));
    let used = cells.fold(start.into(), Rect::union);
    let margin = |used: u32| (BOX_SIDE.saturating_sub(used) / 2) as i32;
    let corner = Cell::new(used.x0 - margin(used.width()), used.y0 - margin(used.height()));
    Rect::sized(corner, BOX_SIDE, BOX_SIDE)
}
