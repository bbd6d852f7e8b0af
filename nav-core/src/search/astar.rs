//! A* over cells, with terrain costs, layers and links.

use super::compass::Compass;
use super::frontier::{Frontier, Rank};
use super::options::{ExactOptions, Outcome, Query, Visit};
use super::pages::{Marks, Pages};
use crate::{
    Budget, Cell, CellCost, Cost, Dir, Grid, LEAF_CELLS, Leaf, LinkId, Moves, Path, Pause, Rect,
    Tile, Waypoint,
};
use hashbrown::HashMap;
use std::hint::select_unpredictable;

/// Work units for expanding one cell.
const EXPANSION_WORK: u64 = 4;
/// Node numbers are 32 bits, of which the place in a page takes 10.
const MAX_BYTES: u64 = (size_of::<NodeBlock>() as u64) << 21;

/// Plain A*: it expands cell by cell.
///
/// [`ExactSearch`](crate::ExactSearch) finds equally cheap paths, on most maps much sooner. Keep
/// one value for many searches: its scratch is reused and never cleared.
///
/// ```
/// use nav_core::{AStar, Budget, Cell, Cost, ExactOptions, FlatGrid, Outcome, Path};
///
/// let mut grid = FlatGrid::from_rows(&[".@.", "..."]);
/// let (mut search, mut path) = (AStar::default(), Path::default());
/// search.start(Cell::new(0, 0), &[Cell::new(2, 0)], ExactOptions::default());
/// let outcome = search.step(&mut grid, &mut Budget::unlimited(), &mut path);
/// assert_eq!(outcome, Ok(Outcome::Found(Cost::ONE.times(4))));
/// assert_eq!(search.visits().count(), 5);
/// ```
#[derive(Debug, Default)]
pub struct AStar {
    query: Query,
    /// If set, paths stay inside and take no links.
    fence: Option<Rect>,
    /// How far the weight is above 1, in 1024ths.
    haste: u64,
    phase: Phase,
    pages: Pages<NodeBlock>,
    frontier: Frontier<Rank>,
    /// The node whose expansion a pause has interrupted. Doing it again does no harm.
    in_hand: Option<Rank>,
    /// For each node that was reached by a link, where that began.
    linked: HashMap<u32, (Cell, LinkId)>,
    trail: Vec<Waypoint>,
    expanded: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Asked,
    Searching,
}

#[derive(Debug)]
struct NodeBlock {
    leaf: Leaf,
    layer: u8,
    /// The arrays below mean something only for these cells.
    seen: Marks,
    closed: Marks,
    cost: [Cost; LEAF_CELLS],
    /// The steps back that tie for the cheapest way; none at the start and after a link.
    back: [Moves; LEAF_CELLS],
}

impl Default for NodeBlock {
    fn default() -> Self {
        Self {
            leaf: Leaf::default(),
            layer: 0,
            seen: Marks::default(),
            closed: Marks::default(),
            cost: [Cost::ZERO; LEAF_CELLS],
            back: [Moves::NONE; LEAF_CELLS],
        }
    }
}

impl AStar {
    /// Begins a search from `from` to whichever of `goals` is cheapest to reach.
    pub fn start(&mut self, from: Cell, goals: &[Cell], options: ExactOptions) {
        self.query.ask(from, goals, options);
        self.haste = ((options.weight - 1.0) * 1024.0) as u64;
        (self.fence, self.phase, self.expanded) = (None, Phase::Asked, 0);
        self.pages.clear();
        self.frontier.clear();
        self.in_hand = None;
        self.linked.clear();
    }

    /// Begins a search for a walk inside `area`, where no cell is cheaper than `min_cost`.
    pub(super) fn start_within(&mut self, area: Rect, min_cost: CellCost, from: Cell, to: Cell) {
        self.start(from, &[to], ExactOptions::default());
        self.fence = Some(area);
        self.query.aim(min_cost, &[]);
        self.set_out();
    }

    /// Searches on. If it finds a path, that replaces `out`.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on with the same grid. Pauses change neither
    /// the result nor the work that is counted.
    pub fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        out: &mut Path,
    ) -> Result<Outcome, Pause> {
        Ok(self.run(grid, budget, out, u64::MAX)?.unwrap_or(Outcome::OverLimit))
    }

    /// As [`step`](Self::step), but with no answer once it has expanded `patience` cells.
    pub(super) fn run(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        out: &mut Path,
        patience: u64,
    ) -> Result<Option<Outcome>, Pause> {
        if self.phase == Phase::Asked {
            self.query.estimate.aim_in(&self.query.goals, grid);
            self.set_out();
        }
        let max_bytes = MAX_BYTES.min(self.query.options.max_bytes as u64);
        while self.expanded < patience {
            budget.check()?;
            let used = self.pages.used_bytes() + self.frontier.used_bytes();
            if self.in_hand.is_none() && used as u64 > max_bytes {
                return Ok(Some(Outcome::OverLimit));
            }
            self.in_hand = self.in_hand.or_else(|| self.frontier.pop());
            let Some(rank) = self.in_hand else { return Ok(Some(Outcome::Unreachable)) };
            if let Some(goal) = self.visit(grid, rank, budget)? {
                return Ok(Some(Outcome::Found(self.trace(goal, out))));
            }
            self.in_hand = None;
        }
        Ok(None)
    }

    /// Every open and closed cell of the latest search, for drawing it.
    pub fn visits(&self) -> impl Iterator<Item = Visit> + '_ {
        self.pages.iter().flat_map(|page| {
            (0..LEAF_CELLS).filter(|&index| page.seen.has(index)).map(|index| Visit {
                cell: page.leaf.cell(index, page.layer),
                cost: page.cost[index],
                closed: page.closed.has(index),
                is_jump_point: false,
            })
        })
    }

    /// The cells that the latest search has expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// The bytes that the search holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.query.heap_bytes()
            + self.pages.heap_bytes()
            + self.frontier.heap_bytes()
            + self.linked.allocation_size()
            + self.trail.capacity() * size_of::<Waypoint>()
    }

    fn set_out(&mut self) {
        self.phase = Phase::Searching;
        let page = self.page_of(self.query.from);
        self.reach(page, self.query.from, Cost::ZERO, None);
    }

    /// Expands a node, unless it is a goal, which is returned.
    #[inline]
    fn visit(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        rank: Rank,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let (number, index) = (rank.node() >> 10, rank.node() as usize % LEAF_CELLS);
        let page = &self.pages[number];
        if page.closed.has(index) {
            return Ok(None);
        }
        let (cell, cost) = (page.leaf.cell(index, page.layer), page.cost[index]);
        let tile = grid.tile(page.leaf)?;
        // The start and the far ends of links are taken on trust until now.
        let Some(rate) = tile.cost(cell) else { return Ok(None) };
        if rank.total() == cost && self.query.is_goal(cell) {
            return Ok(Some(cell));
        }
        let (moves, plane) = (tile.moves(cell), tile.costs(cell.layer));
        let inside = self.fence.map_or(Compass::ALL, |area| Compass::inside(cell, area));
        let on_page =
            Compass::onto(moves, cell.layer) & inside & Compass::inside(cell, page.leaf.rect());
        for dir in on_page.without(page.closed.around(index)) {
            let next = cell.step(dir);
            let there = plane.map_or(rate, |plane| CellCost(plane.get(next.index())));
            self.reach(number, next, cost + Cost::step(dir, rate, there), Some((dir, cell.layer)));
        }
        if tile.has_links() && self.fence.is_none() {
            self.take_links(tile, cell, cost);
        }
        for dir in (Compass::allowed(moves) & inside).without(on_page) {
            let Some(next) = moves.step(cell, dir) else { continue };
            let Some(there) = grid.cost(next)? else { continue };
            let page = self.page_of(next);
            self.reach(page, next, cost + Cost::step(dir, rate, there), Some((dir, cell.layer)));
        }
        self.pages[number].closed.set(index);
        self.expanded += 1;
        budget.spend(EXPANSION_WORK);
        Ok(None)
    }

    fn take_links(&mut self, tile: Tile<'_>, cell: Cell, cost: Cost) {
        for end in tile.links().filter(|end| end.leaves && end.here == cell) {
            let page = self.page_of(end.there);
            if let Some(node) = self.reach(page, end.there, cost + end.cost, None) {
                self.linked.insert(node, (cell, end.id));
            }
        }
    }

    /// Records a way to `cell`, with the direction and layer of its last step if it is a walk.
    /// Returns the cell's node if the way is the cheapest yet.
    #[inline(always)]
    fn reach(
        &mut self,
        number: u32,
        cell: Cell,
        cost: Cost,
        step: Option<(Dir, u8)>,
    ) -> Option<u32> {
        let (page, index) = (&mut self.pages[number], cell.index());
        let with_step = |back: Moves| match step {
            Some((dir, layer)) if back.layer(dir.reversed()).is_none() => {
                back.with(dir.reversed(), layer)
            }
            _ => back,
        };
        let known = if page.seen.has(index) { page.cost[index] } else { Cost::INFINITE };
        if cost >= known || page.closed.has(index) {
            let back = &mut page.back[index];
            *back = select_unpredictable(cost == known, with_step(*back), *back);
            return None;
        }
        let remaining = self.query.remaining(cell, cost)?;
        let weighted = remaining + Cost::from_raw(remaining.to_raw() >> 10).times(self.haste);
        page.seen.set(index);
        (page.cost[index], page.back[index]) = (cost, with_step(Moves::NONE));
        let node = number << 10 | index as u32;
        self.frontier.push(Rank::new(cost, weighted, node));
        Some(node)
    }

    fn page_of(&mut self, cell: Cell) -> u32 {
        self.pages.find(cell).unwrap_or_else(|| {
            let number = self.pages.open(cell);
            let page = &mut self.pages[number];
            (page.leaf, page.layer) = (cell.leaf(), cell.layer);
            (page.seen, page.closed) = Default::default();
            number
        })
    }

    /// Follows the steps back from `goal`, keeping its heading wherever that ties.
    fn trace(&mut self, goal: Cell, out: &mut Path) -> Cost {
        self.trail.clear();
        let (mut cell, mut heading, mut number) = (goal, Dir::East, self.page_of(goal));
        let cost = self.pages[number].cost[goal.index()];
        while cell != self.query.from {
            let back = self.pages[number].back[cell.index()];
            let ahead = back.step(cell, heading).map(|before| (heading, before));
            let (before, link) = match ahead.or_else(|| back.steps(cell).next()) {
                Some((dir, before)) => {
                    heading = dir;
                    (before, None)
                }
                None => {
                    let (before, link) = self.linked[&(number << 10 | cell.index() as u32)];
                    (before, Some(link))
                }
            };
            self.trail.push(Waypoint { cell, link });
            if (before.leaf(), before.layer) != (cell.leaf(), cell.layer) {
                number = self.page_of(before);
            }
            cell = before;
        }
        self.trail.reverse();
        out.restart(cell);
        out.follow(&self.trail);
        cost
    }
}
