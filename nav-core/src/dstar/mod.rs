//! D* Lite (Koenig and Likhachev, 2002), confined to a window of leaves.
//!
//! It departs from the paper in four ways. Ties go to the cell nearest the start. There may be many goals, each with a cost of its own.
//! Changes are told by area and not by edge, so the cells there have their rhs worked out afresh.
//! And a cell whose rhs may have risen waits in a list until it is looked at, which lets the
//! search stop between any two cells.

mod edges;
mod pages;
mod state;
#[cfg(test)]
mod tests;

use crate::{Budget, Cell, CellCost, Cost, Dir, Grid, Leaf, Path, Pause, Rect, Tile};
use edges::{Edge, Side};
use pages::Node;
pub use pages::PagePool;
use state::{Entry, State};

/// A cell at which a [`DStar`] search may end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Exit {
    /// Where it is.
    pub cell: Cell,
    /// What the rest of the way costs from there; zero for the goal itself.
    pub cost: Cost,
}

/// An incremental search for the cheapest way from a moving start to any of some [`Exit`]s.
///
/// It searches backward, and keeps what it has learnt when the start moves, cells change or the
/// exits do. It reads no tile outside its window.
///
/// ```
/// use nav_core::{Budget, Cell, Cost, DStar, Exit, FlatGrid, Grid, PagePool, Rect, Surface};
///
/// let mut grid = FlatGrid::from_rows(&["........"; 4]);
/// let (mut search, mut pool) = (DStar::default(), PagePool::default());
/// let goal = Exit { cell: Cell::new(7, 0), cost: Cost::ZERO };
/// search.start(grid.bounds().leaves(), Cell::new(0, 0), &[goal], &mut pool);
/// let cost = search.step(&mut grid, &mut pool, &mut Budget::unlimited())?;
/// assert_eq!(cost, Some(Cost::ONE.times(7)));
///
/// let wall = Rect::new(4, 0, 4, 3);
/// grid.fill(wall, 0, Surface::default());
/// search.move_to(Cell::new(1, 0));
/// search.changed(wall);
/// assert_eq!(search.step(&mut grid, &mut pool, &mut Budget::unlimited())?, None);
/// # Ok::<(), nav_core::Pause>(())
/// ```
#[derive(Debug, Default)]
pub struct DStar {
    state: State,
    /// Sorted, so that the cheapest entry of a cell comes first.
    exits: Vec<Exit>,
    /// The areas in which a step costs extra, and how much.
    tolled: Vec<Rect>,
    toll: Cost,
    heuristic: Heuristic,
    /// How many leaves have been looked over for costs and links since the last change.
    surveyed: usize,
    /// Changed areas, each inside one leaf, whose cells are not yet in `stale`.
    changes: Vec<Rect>,
    /// Cells whose rhs must be worked out again.
    stale: Vec<Node>,
    edges: Vec<Edge>,
    expanded: u64,
    repaired: Option<Rect>,
}

/// The octile distance from the start, at a rate that no move or link in the window undercuts.
/// That is a metric, as the key modifier needs.
#[derive(Clone, Copy, Debug, Default)]
struct Heuristic {
    start: Cell,
    /// In thousandths of plain ground.
    rate: u64,
    /// The paper's k_m: the distance that the start has moved, added to new keys so that the
    /// queued ones stay lower bounds.
    modifier: Cost,
}

impl Heuristic {
    /// What a key adds to a cell's own cost.
    #[inline]
    fn lead(&self, cell: Cell) -> Cost {
        Cost::octile(self.start, cell, CellCost::MIN).times(self.rate) + self.modifier
    }
}

impl DStar {
    /// Forgets everything and begins a search from `from` inside the leaves of `window`.
    /// Exits outside the window are ignored.
    pub fn start(
        &mut self,
        window: impl IntoIterator<Item = Leaf>,
        from: Cell,
        exits: &[Exit],
        pool: &mut PagePool,
    ) {
        self.state.reset(window, pool);
        let rate = CellCost::MAX.thousandths().into();
        self.heuristic = Heuristic { start: from, rate, modifier: Cost::ZERO };
        (self.surveyed, self.expanded, self.repaired) = (0, 0, None);
        self.tolled.clear();
        self.changes.clear();
        self.stale.clear();
        self.exits.clear();
        self.set_exits(exits);
    }

    /// Ends the search and hands its pages back.
    pub fn release(&mut self, pool: &mut PagePool) {
        self.start([], Cell::default(), &[], pool);
    }

    /// Moves the start, by a step or by any distance.
    pub fn move_to(&mut self, cell: Cell) {
        self.heuristic.modifier = self.heuristic.lead(cell);
        self.heuristic.start = cell;
    }

    /// Replaces the exits, as when a target has moved.
    pub fn set_exits(&mut self, exits: &[Exit]) {
        if self.exits != exits {
            let nodes = self.exits.iter().chain(exits).map(|exit| self.state.pages.node(exit.cell));
            self.stale.extend(nodes.flatten());
            exits.clone_into(&mut self.exits);
            self.exits.sort_unstable();
        }
    }

    /// Charges extra for each step onto a cell of an area, on any layer, in place of the last toll.
    pub fn set_toll(&mut self, toll: Option<(Rect, Cost)>) {
        self.set_tolls(
            toll.map(|(area, _)| area).as_slice(),
            toll.map_or(Cost::ZERO, |(_, cost)| cost),
        );
    }

    /// As [`set_toll`](Self::set_toll), for several areas. To slip diagonally between two of their
    /// cells is charged too.
    pub fn set_tolls(&mut self, areas: &[Rect], toll: Cost) {
        if self.tolled != areas || self.toll != toll && !areas.is_empty() {
            let old = std::mem::replace(&mut self.tolled, areas.to_vec());
            old.iter().chain(areas).for_each(|&area| self.changed(area));
            self.toll = toll;
        }
    }

    /// Notes that the cells of `area` have changed, on any layer: their passability, cost or
    /// height, or a link that ends there. For a wide profile, include the cells that lost or
    /// gained clearance. The grid may change between any two calls of [`step`](Self::step), paused
    /// or not, if this is told.
    pub fn changed(&mut self, area: Rect) {
        // A cell bears on the moves of its neighbours, and on none farther away.
        let area = area.grown(1);
        for leaf in self.state.pages.leaves() {
            let Some(part) = leaf.rect().intersection(area) else { continue };
            (self.surveyed, self.repaired) = (0, None);
            // Merging keeps the list short however long the search goes without a step.
            match self.changes.iter_mut().find(|old| old.intersection(part).is_some()) {
                Some(old) => *old = old.union(part),
                None => self.changes.push(part),
            }
        }
    }

    /// Searches until the cost from the start is known: none if no exit can be reached.
    ///
    /// # Errors
    /// A [`Pause`] if the budget is spent or a tile is absent. Call it again to go on.
    pub fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        pool: &mut PagePool,
        budget: &mut Budget,
    ) -> Result<Option<Cost>, Pause> {
        let Some(start) = self.state.pages.node(self.heuristic.start) else { return Ok(None) };
        loop {
            if let Some(&node) = self.stale.last() {
                budget.check()?;
                self.look_ahead(grid, node, pool)?;
                self.stale.pop();
                budget.spend(1);
            } else if let Some(&area) = self.changes.last() {
                self.mark_stale(grid, area)?;
                self.changes.pop();
            } else if let Some(&leaf) = self.state.pages.leaves().get(self.surveyed) {
                budget.check()?;
                budget.spend(self.survey(grid, leaf)?);
                self.surveyed += 1;
            } else {
                let (g, rhs) = self.state.get(start);
                let estimate = g.min(rhs) + self.heuristic.modifier;
                let is_due = |top: &Entry| {
                    top.estimate < estimate || top.estimate == estimate && top.g < top.rhs
                };
                match self.state.top() {
                    Some(top) if is_due(&top) || g != rhs => {
                        budget.check()?;
                        self.expand(grid, top, pool)?;
                        budget.spend(3);
                    }
                    _ => return Ok((g < Cost::INFINITE).then_some(g)),
                }
            }
        }
    }

    /// Writes the cheapest path from the start to `out`, and returns the exit where it ends.
    /// Call it once [`step`](Self::step) has found a cost; otherwise it may find none.
    ///
    /// # Errors
    /// [`Pause::NotResident`] if a tile along the path is absent.
    pub fn path(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        out: &mut Path,
    ) -> Result<Option<Exit>, Pause> {
        let mut here = self.heuristic.start;
        out.restart(here);
        let Some(mut node) = self.state.pages.node(here) else { return Ok(None) };
        let mut heading = None;
        loop {
            let (g, _) = self.state.get(node);
            if g == Cost::INFINITE {
                return Ok(None);
            }
            if self.exit_cost(here) == g {
                return Ok(Some(Exit { cell: here, cost: g }));
            }
            // Among equally good steps, going straight on makes for the fewest turns.
            if let Some(dir) = heading.take().filter(|_| self.tolled.is_empty()) {
                let end = self.run_straight(grid.tile(here.leaf())?, node, dir);
                if end != here {
                    out.walk_to(end);
                    (here, node, heading) = (end, node.beside(end), Some(dir));
                    continue;
                }
                heading = Some(dir);
            }
            self.list_edges(grid, node, Side::Out)?;
            let ahead = heading.map(|dir| here.step(dir));
            let descents = self.edges.iter().filter(|e| self.state.get(e.node).0 + e.cost == g);
            let Some(edge) = descents.min_by_key(|edge| Some(edge.cell) != ahead) else {
                return Ok(None);
            };
            match edge.link {
                Some(link) => out.link_to(edge.cell, link),
                None => out.walk_to(edge.cell),
            }
            let (dx, dy) = (edge.cell.x.wrapping_sub(here.x), edge.cell.y.wrapping_sub(here.y));
            (here, node, heading) = (edge.cell, edge.node, Dir::towards(dx, dy));
        }
    }

    /// How far the cheapest path from `node` goes on towards `dir`, on its layer of its `tile`.
    fn run_straight(&self, tile: Tile, node: Node, dir: Dir) -> Cell {
        let (mut here, mut g) = (self.state.pages.cell(node), self.state.get(node).0);
        while let next = here.step(dir)
            && next.leaf() == here.leaf()
            && tile.moves(here).step(here, dir) == Some(next)
            && let Some((from, to)) = tile.cost(here).zip(tile.cost(next))
            && let rest = self.state.get(node.beside(next)).0
            && rest + Cost::step(dir, from, to) == g
        {
            (here, g) = (next, rest);
        }
        here
    }

    /// The leaves of the window, sorted.
    pub fn window(&self) -> &[Leaf] {
        self.state.pages.leaves()
    }

    /// The exits, sorted.
    pub fn exits(&self) -> &[Exit] {
        &self.exits
    }

    /// The g of `cell`, if the search has reached it. It is exact along the cheapest path, and
    /// may be out of date elsewhere.
    pub fn cost_from(&self, cell: Cell) -> Option<Cost> {
        let (g, _) = self.state.get(self.state.pages.node(cell)?);
        (g < Cost::INFINITE).then_some(g)
    }

    /// A rectangle round the cells expanded since the last change in the window, for drawing.
    pub fn repaired(&self) -> Option<Rect> {
        self.repaired
    }

    /// The expansions since [`start`](Self::start).
    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// The bytes that the search holds on the heap, its pages included.
    pub fn heap_bytes(&self) -> usize {
        self.state.heap_bytes()
            + self.exits.capacity() * size_of::<Exit>()
            + self.changes.capacity() * size_of::<Rect>()
            + self.stale.capacity() * size_of::<Node>()
            + self.edges.capacity() * size_of::<Edge>()
    }

    /// Says whether `node` is passable.
    #[inline]
    fn list_edges(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        node: Node,
        side: Side,
    ) -> Result<bool, Pause> {
        let is_open = edges::list(grid, &self.state.pages, node, side, &mut self.edges)?;
        if !self.tolled.is_empty() {
            let here = self.state.pages.cell(node);
            let is_tolled = |x, y| self.tolled.iter().any(|area| area.contains(Cell::new(x, y)));
            for Edge { cell, cost, link, .. } in &mut self.edges {
                let to = if side == Side::Out { *cell } else { here };
                let is_diagonal = link.is_none() && cell.x != here.x && cell.y != here.y;
                if is_tolled(to.x, to.y)
                    || is_diagonal && is_tolled(here.x, cell.y) && is_tolled(cell.x, here.y)
                {
                    *cost += self.toll;
                }
            }
        }
        Ok(is_open)
    }

    fn exit_cost(&self, cell: Cell) -> Cost {
        let first = self.exits.get(self.exits.partition_point(|exit| exit.cell < cell));
        first.filter(|exit| exit.cell == cell).map_or(Cost::INFINITE, |exit| exit.cost)
    }

    /// Lowers the heuristic's rate to suit `leaf`, and marks where its links start: their far
    /// ends may lie in a changed area, and a blocked cell no longer lists its links.
    fn survey(&mut self, grid: &mut (impl Grid + ?Sized), leaf: Leaf) -> Result<u64, Pause> {
        let (tile, pages) = (grid.tile(leaf)?, &self.state.pages);
        let mut rate = if tile.layers() > 0 { tile.min_cost().thousandths().into() } else { !0 };
        for end in tile.links().filter(|end| end.leaves && pages.node(end.there).is_some()) {
            let length = Cost::octile(end.here, end.there, CellCost::MIN).to_raw();
            rate = rate.min(edges::link_cost(&end).to_raw().checked_div(length).unwrap_or(!0));
            self.stale.extend(pages.node(end.here));
        }
        if rate >= self.heuristic.rate {
            return Ok(1);
        }
        self.heuristic = Heuristic { rate, modifier: Cost::ZERO, ..self.heuristic };
        Ok(1 + self.state.rekey(|cell| self.heuristic.lead(cell)) as u64)
    }

    /// Marks the cells of `area` as stale, on the layers that exist now or did before.
    fn mark_stale(&mut self, grid: &mut (impl Grid + ?Sized), area: Rect) -> Result<(), Pause> {
        let corner = Cell::new(area.x0, area.y0);
        let Some(first) = self.state.pages.node(corner) else { return Ok(()) };
        let tile = grid.tile(corner.leaf())?;
        let layers = tile.layers().max(self.state.pages.layers(first));
        // A cell can get a cost only from an exit, a link or a neighbour that has one, and most
        // changes lie beside the narrow band that the search has reached.
        let is_plain = layers <= 1 && !tile.has_links();
        for cell in (0..layers).flat_map(|layer| area.cells().map(move |cell| cell.on(layer))) {
            let is_inner = corner.leaf().rect().grown(-1).contains(cell);
            let is_reached = |cell: Cell| self.state.pages.is_reached(first.beside(cell));
            let is_apart = is_plain
                && is_inner
                && !Rect::from(cell).grown(1).cells().any(is_reached)
                && self.exit_cost(cell) == Cost::INFINITE;
            if !is_apart {
                self.stale.push(first.beside(cell));
            }
        }
        Ok(())
    }

    /// Works out the rhs of `node` from its successors.
    fn look_ahead(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        node: Node,
        pool: &mut PagePool,
    ) -> Result<(), Pause> {
        let cell = self.state.pages.cell(node);
        let (mut g, mut rhs) = (Cost::INFINITE, Cost::INFINITE);
        // All that led to an impassable cell is stale as well, so it needs no expansion.
        if self.list_edges(grid, node, Side::Out)? {
            let onward = self.edges.iter().map(|edge| self.state.get(edge.node).0 + edge.cost);
            (g, rhs) = (self.state.get(node).0, onward.fold(self.exit_cost(cell), Cost::min));
        }
        self.state.set(node, g, rhs, self.heuristic.lead(cell), pool);
        Ok(())
    }

    fn expand(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        top: Entry,
        pool: &mut PagePool,
    ) -> Result<(), Pause> {
        let Entry { g, rhs, node, .. } = top;
        let cell = self.state.pages.cell(node);
        let lead = self.heuristic.lead(cell);
        if top.estimate < g.min(rhs) + lead {
            self.state.set(node, g, rhs, lead, pool);
            return Ok(());
        }
        if !self.list_edges(grid, node, Side::In)? {
            self.state.set(node, Cost::INFINITE, Cost::INFINITE, lead, pool);
        } else if rhs < g {
            self.state.set(node, rhs, rhs, lead, pool);
            for edge in &self.edges {
                let (far_g, far_rhs) = self.state.get(edge.node);
                if rhs + edge.cost < far_rhs {
                    let lead = self.heuristic.lead(edge.cell);
                    self.state.set(edge.node, far_g, rhs + edge.cost, lead, pool);
                }
            }
        } else {
            self.state.set(node, Cost::INFINITE, rhs, lead, pool);
            let relied = |edge: &&Edge| self.state.get(edge.node).1 == g + edge.cost;
            self.stale.extend(self.edges.iter().filter(relied).map(|edge| edge.node));
        }
        self.expanded += 1;
        self.repaired = Some(self.repaired.map_or(cell.into(), |area| area.union(cell.into())));
        Ok(())
    }
}
