//! A route: cells near its start, and ever coarser hops farther on.

use crate::{ClusterId, Layout, Portal, heap_bytes};
use nav_core::{Cell, Cost, LinkId, Path};
use serde::{Deserialize, Serialize};

/// How a query ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Status {
    /// The route leads to the goal.
    Found,
    /// The route leads to the reachable cell nearest to the goal.
    Partial,
    /// There is no route.
    Unreachable,
    /// The start is impassable.
    StartBlocked,
    /// The goal is impassable.
    GoalBlocked,
    /// The start or the goal lies outside the world.
    OutOfBounds,
    /// The route is not planned yet, or the world has changed under it. Plan it again.
    #[default]
    Stale,
    /// The search needed more than [`RouteOptions::max_bytes`](crate::RouteOptions).
    OverLimit,
    /// Land on the way to the goal hasn't been generated. The path leads as far as is known.
    NotGenerated,
}

impl Status {
    /// Whether there is a route to follow.
    pub fn has_route(self) -> bool {
        matches!(self, Self::Found | Self::Partial | Self::NotGenerated)
    }
}

/// A way through one cluster and on into the next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hop {
    /// The cluster.
    pub cluster: ClusterId,
    /// The first cell in it.
    pub from: Cell,
    /// The last cell in it.
    pub to: Cell,
    /// Where the next hop begins; at the goal, the same as `to`.
    pub next: Cell,
    /// The link from `to` to `next`, if that is no step.
    pub link: Option<LinkId>,
    /// The estimated cost from `from` to `next`.
    pub cost: f32,
    /// The part of the cost from `to` to `next`.
    #[doc(hidden)]
    pub toll: f32,
}

/// The answer to a query. Reuse one for many queries: it keeps its memory.
#[derive(Debug, Default)]
pub struct Route {
    pub(crate) status: Status,
    pub(crate) goal: Cell,
    pub(crate) path: Path,
    /// The cost of `path`, and of whatever was taken from its front.
    pub(crate) refined_cost: Cost,
    /// Cells from the end of `path` on, which straightening may still move.
    pub(crate) tail: Path,
    pub(crate) hops: Vec<Hop>,
    /// The estimated cost of `tail` and `hops`.
    pub(crate) remaining_cost: f64,
    pub(crate) expanded: u64,
}

impl Clone for Route {
    fn clone(&self) -> Self {
        let mut route = Self::default();
        route.clone_from(self);
        route
    }

    fn clone_from(&mut self, source: &Self) {
        self.path.clone_from(&source.path);
        self.tail.clone_from(&source.tail);
        self.hops.clone_from(&source.hops);
        (self.status, self.goal) = (source.status, source.goal);
        (self.refined_cost, self.remaining_cost) = (source.refined_cost, source.remaining_cost);
        self.expanded = source.expanded;
    }
}

impl Route {
    /// How the query ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// The cost from the start to [`goal`](Self::goal): exact once the route
    /// [is complete](Self::is_complete), and an estimate before.
    pub fn cost(&self) -> f64 {
        self.refined_cost.to_f64() + self.remaining_cost
    }

    /// The estimated cost from the end of [`path`](Self::path) to the goal.
    pub fn remaining_cost(&self) -> f64 {
        self.remaining_cost
    }

    /// Where the route ends: the goal that was chosen, or the cell nearest to it.
    pub fn goal(&self) -> Cell {
        self.goal
    }

    /// The part that is refined to cells.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether [`path`](Self::path) reaches the route's end.
    pub fn is_complete(&self) -> bool {
        self.hops.is_empty()
    }

    /// Moves the first `steps` steps of the path onto the end of `front`, so that a route which is
    /// being walked stays small. [`cost`](Self::cost) goes on counting them.
    pub fn take_front(&mut self, steps: u64, front: &mut Path) {
        self.path.move_front(steps, front);
    }

    /// Cells between the end of [`path`](Self::path) and the first hop, which may still move.
    #[doc(hidden)]
    pub fn draft(&self) -> &Path {
        &self.tail
    }

    /// The part that is not refined yet.
    pub fn hops(&self) -> &[Hop] {
        &self.hops
    }

    /// The whole route in outline, from start to end: the turns of the path, then the portals.
    pub fn waypoints(&self) -> impl Iterator<Item = Cell> + '_ {
        let refined = self.path.waypoints().iter().map(|waypoint| waypoint.cell);
        let draft = self.tail.end();
        let coarse =
            self.hops.iter().flat_map(|hop| [hop.to, hop.link.map_or(hop.to, |_| hop.next)]);
        let mut last = None;
        refined.chain(draft).chain(coarse).filter(move |&cell| last.replace(cell) != Some(cell))
    }

    /// The portals, jump points and cells that were expanded to find the route.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// Makes room, so that extending the route and taking its front seldom allocate.
    #[doc(hidden)]
    pub fn reserve(&mut self) {
        const TURNS: usize = 48;
        const FINER_HOPS: usize = 32;
        if !self.is_complete() {
            self.path.reserve(TURNS);
            self.tail.reserve(TURNS);
            self.hops.reserve_exact(FINER_HOPS);
        }
    }

    /// The bytes that the route holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.path.heap_bytes() + self.tail.heap_bytes() + heap_bytes(&self.hops)
    }

    /// Forgets the way, but not the work that went into it.
    pub(crate) fn clear(&mut self) {
        self.path.clear();
        self.tail.clear();
        self.hops.clear();
        self.status = Status::Stale;
        (self.refined_cost, self.remaining_cost) = (Cost::ZERO, 0.0);
    }

    /// Becomes the complete route along `path`.
    pub(crate) fn become_path(&mut self, path: &Path, cost: Cost) {
        self.clear();
        self.path.clone_from(path);
        (self.goal, self.refined_cost) = (path.end().unwrap_or(self.goal), cost);
    }
}

/// Routes that a flow field leads, a piece at a time. No [`Planner`](crate::Planner) extends them.
#[doc(hidden)]
impl Route {
    /// A route to `goal` of which nothing is kept.
    pub fn found(goal: Cell) -> Self {
        Self { status: Status::Found, goal, ..Self::default() }
    }

    /// Becomes a route to `goal` that stands on `from`.
    pub fn set_off(&mut self, from: Cell, goal: Cell) {
        self.clear();
        self.path.restart(from);
        (self.status, self.goal, self.expanded) = (Status::Found, goal, 0);
    }

    /// Goes on along `walk`, which has `cost`. One hop stands for all that is `left`.
    pub fn walk_on(&mut self, walk: &Path, cost: f64, left: f64) {
        self.path.follow(walk.waypoints());
        (self.refined_cost, self.remaining_cost) = (self.refined_cost + Cost::from_f64(cost), left);
        let (cluster, to) = (ClusterId::default(), self.goal);
        let rest =
            |from| Hop { cluster, from, to, next: to, link: None, cost: left as f32, toll: 0.0 };
        self.hops.clear();
        self.hops.reserve_exact(1);
        self.hops.extend(walk.end().filter(|&end| end != to).map(rest));
    }

    /// Counts a `cost` beyond its end.
    pub fn add_rest(&mut self, cost: f64) {
        self.remaining_cost += cost;
    }

    /// Goes on through the leaf of `from` for `cost`: out by a portal, or else to a cell in it. The
    /// route then ends there.
    pub fn hop_to(&mut self, layout: &Layout, from: Cell, end: Result<Portal, Cell>, cost: f64) {
        let (to, next, link, toll) = match end {
            Ok(portal) => (portal.cell, portal.beyond, portal.link, portal.toll.unwrap_or(0.0)),
            Err(cell) => (cell, cell, None, 0.0),
        };
        let cluster = layout.id(from, 0);
        self.hops.push(Hop { cluster, from, to, next, link, cost: cost as f32, toll });
        (self.goal, self.remaining_cost) = (next, self.remaining_cost + cost);
    }
}
