//! The movement rules once more, as plainly as they can be written, and Dijkstra over them.
//!
//! It reads raw cells and counts in floats. It shares no tile, cost or search with the product,
//! so that a fault there can't hide here.

use crate::Level;
use nav_core::{Cell, Path, Rect, Surface, Terrain};
use nav_hpa::{Mode, Route, RouteOptions, Status};
use nav_stream::{Link, Profile, ProfileId};
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::SQRT_2;

const AROUND: [(i32, i32); 8] =
    [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

/// A level as one profile sees it.
///
/// Floors above one another must be more than two moves' rise apart, and a profile with a radius
/// must not meet any; slopes must cost nothing extra.
#[derive(Debug)]
pub struct Reference<'a> {
    level: &'a Level,
    profile: &'a Profile,
    /// By [`index`]; none where the cell is impassable.
    costs: Vec<Option<f64>>,
    /// Each way that a link can be taken, sorted by its start.
    links: Vec<(Cell, Cell, f64)>,
    /// For straight moves, then diagonal ones.
    max_rise: [f64; 2],
}

/// The cost of the best path from one cell to every other.
#[derive(Debug)]
pub struct Costs {
    from: Cell,
    area: Rect,
    best: Vec<f64>,
}

impl Costs {
    /// The cost of the best path to `cell`; none if there is no path.
    pub fn to(&self, cell: Cell) -> Option<f64> {
        self.best.get(index(self.area, cell)?).copied().filter(|cost| cost.is_finite())
    }

    /// Every cell that can be reached, with its cost.
    pub fn reached(&self) -> impl Iterator<Item = (Cell, f64)> {
        let layers = 0..(self.best.len() as u64 / self.area.area()) as u8;
        let cells = layers.flat_map(|layer| self.area.cells().map(move |cell| cell.on(layer)));
        cells.zip(self.best.iter().copied()).filter(|(_, cost)| cost.is_finite())
    }
}

impl<'a> Reference<'a> {
    /// Works out which cells `profile` can stand on, and what they cost.
    pub fn new(level: &'a Level, profile: ProfileId) -> Self {
        let (profile, area) = (&level.spec.profiles[profile.index()], level.cells.rect());
        let rise = profile.body.max_slope.to_radians().tan() * level.spec.cell_size;
        let max_rise = [rise, rise * SQRT_2].map(|rise| rise.max(profile.body.max_step));
        let mut this = Self { level, profile, costs: Vec::new(), links: Vec::new(), max_rise };
        let cells =
            || (0..level.cells.layers()).flat_map(|layer| area.cells().map(move |it| it.on(layer)));
        let terrains: Vec<_> = (0..=u8::MAX).map(|id| this.terrain_cost(Terrain(id))).collect();
        let bare = |surface: Surface| {
            let fits = surface.headroom.is_none_or(|room| f64::from(room) >= profile.body.height);
            let cost = terrains[usize::from(surface.terrain.0)].filter(|_| fits)?;
            let raised = (cost * 1000.0).round() * (100.0 + f64::from(surface.surcharge)) / 100.0;
            Some((raised.round() / 1000.0).min(10_000.0))
        };
        this.costs = cells().map(|cell| bare(level.cells.get(cell))).collect();
        let covered = covered_cells(profile.body.radius / level.spec.cell_size);
        let is_clear = |at: Cell| covered.iter().all(|it| this.is_open(at.offset(it.x, it.y)));
        this.costs = cells().map(|cell| this.cost(cell).filter(|_| is_clear(cell))).collect();
        let ways = level.spec.links.iter().flat_map(|link| this.ways(link));
        let mut links: Vec<_> = ways.collect();
        links.sort_by_key(|&(from, ..)| from);
        Self { links, ..this }
    }

    /// What a cell costs for each unit of length; none if it is impassable.
    pub fn cost(&self, cell: Cell) -> Option<f64> {
        *self.costs.get(index(self.level.cells.rect(), cell)?)?
    }

    /// Whether a cell is passable.
    pub fn is_open(&self, cell: Cell) -> bool {
        self.cost(cell).is_some()
    }

    /// Dijkstra's algorithm.
    pub fn costs_from(&self, from: Cell) -> Costs {
        let area = self.level.cells.rect();
        let mut best = vec![f64::INFINITY; self.costs.len()];
        // The bits of floats that aren't negative sort as the floats do.
        let mut queue = BinaryHeap::from_iter(self.cost(from).map(|_| Reverse((0, from))));
        while let Some(Reverse((bits, cell))) = queue.pop() {
            let (so_far, here) = (f64::from_bits(bits), index(area, cell).expect("it is open"));
            if so_far > best[here] {
                continue;
            }
            best[here] = so_far;
            let steps = AROUND.into_iter().filter_map(|way| self.step(cell, way));
            for (next, cost) in steps.chain(self.links_from(cell)) {
                let known = &mut best[index(area, next).expect("it is open")];
                if so_far + cost < *known {
                    *known = so_far + cost;
                    queue.push(Reverse((known.to_bits(), next)));
                }
            }
        }
        Costs { from, area, best }
    }

    /// Walks `path` step by step, and gives its cost.
    ///
    /// # Errors
    /// The first stretch that breaks a rule.
    pub fn walk(&self, path: &Path) -> Result<f64, String> {
        let mut at = path.start().filter(|&cell| self.is_open(cell)).ok_or("no open start")?;
        let mut total = 0.0;
        for waypoint in &path.waypoints()[1..] {
            let to = waypoint.cell;
            if waypoint.link.is_some() {
                let costs = self.links_from(at).filter(|&(end, _)| end == to).map(|(_, cost)| cost);
                total += costs.reduce(f64::min).ok_or(format!("no link from {at} to {to}"))?;
                at = to;
                continue;
            }
            let (dx, dy) = (to.x - at.x, to.y - at.y);
            if (dx == 0) == (dy == 0) && (dx.abs() != dy.abs() || dx == 0) {
                return Err(format!("{at} to {to} is neither straight nor diagonal"));
            }
            for _ in 0..dx.abs().max(dy.abs()) {
                let step = self.step(at, (dx.signum(), dy.signum()));
                let (next, cost) = step.ok_or_else(|| format!("no step from {at} towards {to}"))?;
                (at, total) = (next, total + cost);
            }
            if at != to {
                return Err(format!("the way to {to} leads to {at}"));
            }
        }
        Ok(total)
    }

    /// Checks the answer to a query from the start of `costs`. Of a complete route it gives the
    /// excess: 0.01 for one that is 1% dearer than the best.
    ///
    /// # Errors
    /// What is wrong with the status, the path, its ends or its cost.
    pub fn judge(
        &self,
        costs: &Costs,
        to: Cell,
        options: RouteOptions,
        route: &Route,
    ) -> Result<Option<f64>, String> {
        let (from, path, status) = (costs.from, route.path(), self.status(costs, to, options));
        let fault = |what: String| Err(format!("{from} to {to}, {options:?}: {what}"));
        if route.status() != status {
            return fault(format!("{:?} in place of {status:?}", route.status()));
        }
        if !status.has_route() {
            return Ok(None);
        }
        let ends = if status == Status::Found { vec![to] } else { nearest(costs, to) };
        if !ends.contains(&route.goal()) || route.waypoints().last() != Some(route.goal()) {
            return fault(format!("it ends on {}, not on one of {ends:?}", route.goal()));
        }
        let walked = match self.walk(path) {
            Ok(walked) if path.start() == Some(from) => walked,
            other => return fault(format!("from {:?}: {other:?}", path.start())),
        };
        if path.end() != Some(route.goal()) || !route.is_complete() {
            let is_leg = options.mode == Mode::FirstLeg && path.steps() >= 32;
            return if is_leg { Ok(None) } else { fault(format!("it stops at {:?}", path.end())) };
        }
        let best = ends.iter().filter_map(|&end| costs.to(end)).fold(f64::INFINITY, f64::min);
        let rounding = 1e-8 * best + 1e-6;
        if (walked - route.cost()).abs() > rounding + 1e-8 * walked {
            return fault(format!("it costs {walked}, and claims {}", route.cost()));
        }
        if walked < best - rounding || options.mode == Mode::Exact && walked > best + rounding {
            return fault(format!("it costs {walked}, and the best costs {best}"));
        }
        Ok(Some(if walked > best + rounding { walked / best - 1.0 } else { 0.0 }))
    }

    fn status(&self, costs: &Costs, to: Cell, options: RouteOptions) -> Status {
        match () {
            () if !costs.area.contains(costs.from) => Status::OutOfBounds,
            () if !costs.area.contains(to) && !options.partial => Status::OutOfBounds,
            () if !self.is_open(costs.from) => Status::StartBlocked,
            () if costs.to(to).is_some() => Status::Found,
            () if options.partial => Status::Partial,
            () if self.is_open(to) => Status::Unreachable,
            () => Status::GoalBlocked,
        }
    }

    fn terrain_cost(&self, terrain: Terrain) -> Option<f64> {
        let name = self.level.spec.terrains.get(usize::from(terrain.0))?;
        let default = (name != "blocked" && name != "water").then_some(1.0);
        self.profile.costs.get(name).copied().or(default).filter(|cost| cost.is_finite())
    }

    fn ways(&self, link: &Link) -> impl Iterator<Item = (Cell, Cell, f64)> + use<> {
        let is_allowed = match (&self.profile.link_kinds, &link.kind) {
            (Some(kinds), Some(kind)) => kinds.contains(kind),
            _ => true,
        };
        let is_usable =
            link.enabled && is_allowed && self.is_open(link.from) && self.is_open(link.to);
        let both = [(link.from, link.to, link.cost), (link.to, link.from, link.cost)];
        both.into_iter().take(if is_usable { 1 + usize::from(link.two_way) } else { 0 })
    }

    fn links_from(&self, cell: Cell) -> impl Iterator<Item = (Cell, f64)> {
        let rest = &self.links[self.links.partition_point(|&(from, ..)| from < cell)..];
        rest.iter().take_while(move |link| link.0 == cell).map(|&(_, to, cost)| (to, cost))
    }

    /// Where a move leads and what it costs, if it is allowed.
    fn step(&self, from: Cell, (dx, dy): (i32, i32)) -> Option<(Cell, f64)> {
        let to = self.joined(from, dx, dy)?;
        let mean = (self.cost(from)? + self.cost(to)?) / 2.0;
        if dx == 0 || dy == 0 {
            return Some((to, mean));
        }
        let corners = [
            [self.beside(from, dx, 0)?, self.beside(to, 0, -dy)?],
            [self.beside(from, 0, dy)?, self.beside(to, -dx, 0)?],
        ];
        corners.iter().all(|[one, other]| one == other).then_some((to, mean * SQRT_2))
    }

    /// The passable cell that a diagonal passes. On terrain it may lie up a cliff, but in solid
    /// geometry a cliff is a wall.
    fn beside(&self, from: Cell, dx: i32, dy: i32) -> Option<Cell> {
        let (next, is_terrain) =
            (from.offset(dx, dy), |at| self.level.cells.get(at).headroom.is_none());
        let on_terrain = || self.is_open(next) && is_terrain(from) && is_terrain(next);
        self.joined(from, dx, dy).or_else(|| on_terrain().then_some(next))
    }

    /// The passable neighbour, on any layer, that the body can climb to and fits through to.
    fn joined(&self, from: Cell, dx: i32, dy: i32) -> Option<Cell> {
        let (cells, next) = (&self.level.cells, from.offset(dx, dy));
        if !cells.has_details() {
            return self.is_open(next).then_some(next);
        }
        let here = cells.get(from);
        (0..cells.layers()).map(|layer| next.on(layer)).filter(|&to| self.is_open(to)).find(|&to| {
            let there = cells.get(to);
            let (Some(a), Some(b)) = (here.height, there.height) else {
                return to.layer == from.layer;
            };
            let ceiling = |floor: f32, it: Surface| floor + it.headroom.unwrap_or(f32::INFINITY);
            let opening = ceiling(a, here).min(ceiling(b, there)) - a.max(b);
            let max_rise = self.max_rise[usize::from(dx != 0 && dy != 0)];
            f64::from((a - b).abs()) <= max_rise + 1e-9
                && f64::from(opening) >= self.profile.body.height
        })
    }
}

fn index(area: Rect, cell: Cell) -> Option<usize> {
    area.contains(cell).then(|| {
        let row = usize::from(cell.layer) * area.height() as usize + (cell.y - area.y0) as usize;
        row * area.width() as usize + (cell.x - area.x0) as usize
    })
}

/// The cells with a part that is nearer than `radius` to the centre of `[0, 0]`.
fn covered_cells(radius: f64) -> Vec<Cell> {
    let gap = |offset: i32| (f64::from(offset.abs()) - 0.5).max(0.0);
    let square = Rect::from(Cell::new(0, 0)).grown(radius.ceil() as i32);
    square.cells().filter(|cell| gap(cell.x).hypot(gap(cell.y)) < radius).collect()
}

/// The reachable cells that are nearest to `goal` in a straight line, seen from above.
fn nearest(costs: &Costs, goal: Cell) -> Vec<Cell> {
    let square = |a: i32, b: i32| u128::from(a.abs_diff(b)).pow(2);
    let distance = |cell: &Cell| square(cell.x, goal.x) + square(cell.y, goal.y);
    let cells = || costs.reached().map(|(cell, _)| cell);
    let least = cells().map(|cell| distance(&cell)).min();
    cells().filter(|cell| Some(distance(cell)) == least).collect()
}
