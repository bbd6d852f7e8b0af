//! A* whose nodes are whole leaves, for terrain of one layer (Block A*, by Yap and others).
//!
//! Expanding a leaf takes in what its neighbours have gained, and sweeps it. A leaf waits in the
//! open list under the best estimate of any such gain, and may be expanded several times.

use super::compass::Compass;
use super::frontier::{Frontier, Rank};
use super::options::{Halt, Outcome, Query, Visit};
use super::pages::Pages;
use super::sweep::{Horizon, Length, Weights, settle};
use crate::{Budget, Cell, Cost, Dir, Grid, LEAF_SIDE, Leaf, LinkId, Path, Rect, Tile, Waypoint};
use fearless_simd::Level;
use hashbrown::HashMap;

/// Below this, costs are exact as `f64`.
const MAX_COST: Cost = Cost::from_raw(1 << 53);
/// Work units for a leaf's borders, and for tracing one step.
const BORDER_WORK: u64 = 60;
const TRACE_WORK: u64 = 1;

#[derive(Debug, Default)]
struct DistancePage {
    leaf: Leaf,
    distances: <f64 as Length>::Cells,
    /// The cells that have gained from outside since the last sweep.
    seeds: [u32; 32],
    /// The neighbours that have gained along the border since then, as a bit for each direction.
    calls: u8,
    /// What it waits under in the open list, if it does.
    queued: Option<Cost>,
}

impl DistancePage {
    #[inline]
    fn distance(&self, cell: Cell) -> f64 {
        self.distances[f64::slot(cell.x as usize, cell.y as usize)]
    }

    /// Says whether `distance` is a gain.
    #[inline]
    fn lower(&mut self, cell: Cell, distance: f64) -> bool {
        let known = &mut self.distances[f64::slot(cell.x as usize, cell.y as usize)];
        let gains = distance < *known;
        *known = if gains { distance } else { *known };
        self.seeds[cell.y as usize % 32] |= u32::from(gains) << (cell.x & 31);
        gains
    }
}

#[derive(Debug, Default)]
pub(super) struct Blocks {
    pages: Pages<DistancePage>,
    frontier: Frontier<Rank>,
    /// The leaf whose expansion a pause has interrupted. Doing it again does no harm.
    in_hand: Option<Rank>,
    weights: Option<Box<Weights<f64>>>,
    /// For each cell that a link has lowered: where that began, and the distance that it gave.
    linked: HashMap<Cell, (Cell, LinkId, f64)>,
    /// Only paths that cost less are of interest: the best so far, or the query's bound.
    bound: Cost,
    /// The path from the best goal backwards, as far as it has been traced.
    trail: Vec<Waypoint>,
    /// The direction of the latest step of the trail, which is kept wherever it ties.
    heading: Option<Dir>,
    pub(super) expanded: u64,
}

impl Blocks {
    pub(super) fn start(&mut self, query: &Query) {
        (self.in_hand, self.heading, self.bound) = (None, None, query.options.max_cost);
        self.expanded = 0;
        self.pages.clear();
        self.frontier.clear();
        self.linked.clear();
        self.trail.clear();
        self.arrive(query, query.from, Cost::ZERO);
    }

    pub(super) fn step(
        &mut self,
        query: &Query,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        out: &mut Path,
    ) -> Result<Outcome, Halt> {
        loop {
            if self.in_hand.is_none() {
                if self.pages.used_bytes() + self.frontier.used_bytes() > query.options.max_bytes {
                    return Ok(Outcome::OverLimit);
                }
                self.in_hand = self.frontier.pop();
            }
            let Some(rank) = self.in_hand.filter(|rank| rank.total() < self.bound) else { break };
            if rank.total() >= MAX_COST {
                return Err(Halt::Unsuited);
            } else if self.pages[rank.node()].queued == Some(rank.total()) {
                budget.check()?;
                budget.spend(self.expand(query, grid, rank.node())?);
            }
            self.in_hand = None;
        }
        if self.trail.is_empty() {
            return Ok(Outcome::Unreachable);
        } else if self.bound >= MAX_COST {
            return Err(Halt::Unsuited);
        }
        while let Some(last) = self.trail.last().filter(|last| last.cell != query.from) {
            budget.check()?;
            self.trace_back(grid, last.cell)?;
            budget.spend(TRACE_WORK);
        }
        out.clear();
        self.trail.iter().rev().for_each(|&waypoint| out.follow(&[waypoint]));
        Ok(Outcome::Found(self.bound))
    }

    /// The cells of a leaf are open for as long as the leaf waits to be swept again.
    pub(super) fn visits(&self) -> impl Iterator<Item = Visit> {
        self.pages.iter().flat_map(|page| {
            page.leaf.rect().cells().filter(|&cell| page.distance(cell) < f64::FAR).map(|cell| {
                Visit {
                    cell,
                    cost: cost(page.distance(cell)),
                    closed: page.queued.is_none(),
                    is_jump_point: false,
                }
            })
        })
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.pages.heap_bytes()
            + self.frontier.heap_bytes()
            + self.weights.as_deref().map_or(0, size_of_val)
            + self.linked.allocation_size()
            + self.trail.capacity() * size_of::<Waypoint>()
    }

    /// Returns the work that it took.
    fn expand(
        &mut self,
        query: &Query,
        grid: &mut (impl Grid + ?Sized),
        number: u32,
    ) -> Result<u64, Halt> {
        let (leaf, level) = (self.pages[number].leaf, Level::new());
        let tile = grid.tile(leaf)?;
        if tile.layers() > 1 {
            return Err(Halt::Unsuited);
        }
        let weights = self.weights.get_or_insert_default();
        weights.reset(leaf.rect(), |y| tile.rows(0).get(y).map_or(0, |&row| row.into()));
        let mut work = BORDER_WORK + weights.copy(level, leaf, tile);
        for side in Dir::ALL {
            let beside = beside(leaf, side);
            if self.pages[number].calls >> side as u8 & 1 == 1 {
                take_in(&mut self.pages, number, weights, beside, grid.tile(beside)?);
            }
        }
        let (tile, page) = (grid.tile(leaf)?, &mut self.pages[number]);
        let mut gained = [0; 64];
        for ((gained, seeds), open) in gained.iter_mut().zip(page.seeds).zip(tile.rows(0)) {
            *gained = (seeds & open).into();
        }
        (page.seeds, page.calls, page.queued) = Default::default();
        let aim = query.estimate.beacons().iter().map(|beacon| beacon.area).reduce(Rect::union);
        let goals = || query.goals_in(leaf).filter(|&goal| tile.is_open(goal));
        let horizon = Horizon {
            aim: aim.unwrap_or_default(),
            rate: query.estimate.rate(),
            limit: self.bound.to_raw() as f64,
            goal: goals().next(),
        };
        work += settle(level, weights, horizon, &mut page.distances, &mut gained);
        for goal in goals() {
            if cost(page.distance(goal)) < self.bound {
                self.bound = cost(page.distance(goal));
                self.trail.clear();
                self.trail.push(Waypoint { cell: goal, link: None });
            }
        }
        self.call_neighbours(query, number, tile, &gained)?;
        self.take_links(query, number, tile, &gained)?;
        self.expanded += gained.iter().map(|row| u64::from(row.count_ones())).sum::<u64>();
        Ok(work)
    }

    /// Queues the leaves that a step from a cell in `gained` leads to.
    fn call_neighbours(
        &mut self,
        query: &Query,
        number: u32,
        tile: Tile<'_>,
        gained: &[u64; 64],
    ) -> Result<(), Halt> {
        let (page, mut estimates) = (&self.pages[number], [Cost::INFINITE; 8]);
        let leaf = page.leaf;
        for y in 0..LEAF_SIDE {
            let mut border = gained[y as usize] & if y % 31 == 0 { u64::MAX } else { 1 << 31 | 1 };
            while border != 0 {
                let cell = leaf.origin().offset(border.trailing_zeros() as i32, y);
                border &= border - 1;
                let (estimate, moves) =
                    (cost(page.distance(cell)) + query.estimate.at(cell), tile.moves(cell));
                for dir in Compass::allowed(moves).without(Compass::inside(cell, leaf.rect())) {
                    let next = cell.step(dir).leaf();
                    let side = Dir::towards(next.x - leaf.x, next.y - leaf.y).unwrap_or(dir);
                    if moves.layer(dir) != Some(0) {
                        return Err(Halt::Unsuited);
                    }
                    estimates[side as usize] = estimates[side as usize].min(estimate);
                }
            }
        }
        for (side, estimate) in Dir::ALL.into_iter().zip(estimates) {
            if estimate < self.bound {
                let next = self.page_of(beside(leaf, side));
                self.pages[next].calls |= 1 << side.reversed() as u8;
                self.queue(next, estimate);
            }
        }
        Ok(())
    }

    fn take_links(
        &mut self,
        query: &Query,
        number: u32,
        tile: Tile<'_>,
        gained: &[u64; 64],
    ) -> Result<(), Halt> {
        let has_gained = |cell: Cell| gained[cell.y as usize % 32] >> (cell.x & 31) & 1 == 1;
        for end in tile.links().filter(|end| end.leaves && has_gained(end.here)) {
            if end.there.layer != 0 {
                return Err(Halt::Unsuited);
            }
            let total = cost(self.pages[number].distance(end.here)) + end.cost;
            if self.arrive(query, end.there, total) {
                self.linked.insert(end.there, (end.here, end.id, total.to_raw() as f64));
            }
        }
        Ok(())
    }

    /// Reaches `cell` other than by walking. Says whether that is a gain.
    fn arrive(&mut self, query: &Query, cell: Cell, cost: Cost) -> bool {
        let estimate = cost + query.estimate.at(cell);
        if estimate >= self.bound {
            return false;
        }
        let number = self.page_of(cell.leaf());
        let gains = self.pages[number].lower(cell, cost.to_raw() as f64);
        if gains {
            self.queue(number, estimate);
        }
        gains
    }

    fn queue(&mut self, number: u32, estimate: Cost) {
        let page = &mut self.pages[number];
        if page.queued.is_none_or(|queued| estimate < queued) {
            page.queued = Some(estimate);
            self.frontier.push(Rank::new(estimate, Cost::ZERO, number));
        }
    }

    fn page_of(&mut self, leaf: Leaf) -> u32 {
        self.pages.find(leaf.origin()).unwrap_or_else(|| {
            let number = self.pages.open(leaf.origin());
            let page = &mut self.pages[number];
            page.distances.fill(f64::FAR);
            (page.leaf, page.seeds, page.calls, page.queued) = (leaf, [0; 32], 0, None);
            number
        })
    }

    /// Adds the cell before `cell` to the trail.
    fn trace_back(&mut self, grid: &mut (impl Grid + ?Sized), cell: Cell) -> Result<(), Halt> {
        let distance =
            |cell| self.pages.find(cell).map_or(f64::FAR, |page| self.pages[page].distance(cell));
        let (here, tile) = (distance(cell), grid.tile(cell.leaf())?);
        let (moves, rate) = (tile.moves(cell), tile.cost(cell).ok_or(Halt::Unsuited)?);
        if let Some(&(before, link, _)) = self.linked.get(&cell).filter(|link| link.2 == here) {
            self.trail.pop();
            self.trail.extend([
                Waypoint { cell, link: Some(link) },
                Waypoint { cell: before, link: None },
            ]);
            return Ok(());
        }
        for dir in self.heading.into_iter().chain(Dir::ALL) {
            let Some(before) = moves.step(cell, dir) else { continue };
            let there = distance(before);
            if there < here
                && let Some(other) = grid.cost(before)?
                && cost(there) + Cost::step(dir, rate, other) <= cost(here)
            {
                self.trail.push(Waypoint { cell: before, link: None });
                self.heading = Some(dir);
                return Ok(());
            }
        }
        // Only a damaged tile has moves that can't be taken back.
        Err(Halt::Unsuited)
    }
}

/// Relaxes the steps from the leaf `beside` into the page whose weights are loaded.
fn take_in(
    pages: &mut Pages<DistancePage>,
    number: u32,
    weights: &Weights<f64>,
    beside: Leaf,
    tile: Tile<'_>,
) {
    let edge = beside.rect().intersection(weights.area.grown(1));
    let Some((edge, other)) = edge.zip(pages.find(beside.origin())) else { return };
    let ([page, other], plane) = (pages.pair(number, other), tile.costs(0));
    for cell in edge.cells().filter(|&cell| other.distance(cell) < f64::FAR) {
        let rate = plane.map_or(tile.min_cost().0, |plane| plane.get(cell.index()));
        let outward =
            Compass::onto(tile.moves(cell), 0).without(Compass::inside(cell, beside.rect()));
        for dir in outward.filter(|&dir| weights.area.contains(cell.step(dir))) {
            let rates = f64::from(rate) + weights.costs[weights.slot(cell.step(dir))];
            page.lower(cell.step(dir), other.distance(cell) + rates * f64::stride(dir));
        }
    }
}

fn beside(leaf: Leaf, side: Dir) -> Leaf {
    Leaf { x: leaf.x + side.dx(), y: leaf.y + side.dy() }
}

#[inline]
fn cost(distance: f64) -> Cost {
    Cost::from_raw(distance as u64)
}
