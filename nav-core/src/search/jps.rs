//! Jump point search across leaves, for as long as the land is plain.
//!
//! Each leaf that a jump enters is copied once, so a pause for a missing one loses nothing.

use super::frontier::{Frontier, Rank};
use super::jump::{bend, onward, openings, transpose};
use super::options::{Halt, Outcome, Query, Visit};
use super::pages::{Marks, Pages};
use crate::{Budget, Cell, CellCost, Cost, Dir, Grid, LEAF_CELLS, Path, Tile};

/// A jump that has got a few steps worse than its node waits in the open list. Without that, the
/// first node on an open plain would load the whole world. The allowance grows with the detour
/// that the search has found it needs, between these numbers of steps.
const SLACK: [u64; 2] = [3, 64];
/// Jumps end after about this many steps, so that one expansion is a small piece of work.
const MAX_STRAIGHT: u32 = 128;
const MAX_DIAGONAL: u32 = 32;
/// Work units for copying a leaf and for taking a node; and the scans that make one unit.
const PAGE_WORK: u64 = 6;
const NODE_WORK: u64 = 2;
const SCANS_PER_UNIT: u64 = 4;

#[derive(Debug)]
struct JumpPage {
    /// Rows, then columns, with the rim: line -1 is entry 0 and place -1 is bit 0.
    lines: [[u64; 64]; 2],
    /// Likewise, without the rim.
    goals: [[u32; 32]; 2],
    /// The pages to the east, south, west and north, once they are known.
    beside: [Option<u32>; 4],
    /// The cells that have an entry in `nodes`.
    seen: Marks,
    nodes: [u32; LEAF_CELLS],
}

impl Default for JumpPage {
    fn default() -> Self {
        Self {
            lines: [[0; 64]; 2],
            goals: [[0; 32]; 2],
            beside: [None; 4],
            seen: Marks::default(),
            nodes: [0; LEAF_CELLS],
        }
    }
}

impl JumpPage {
    fn fill(&mut self, tile: Tile<'_>, goals: impl Iterator<Item = Cell>) {
        let [rows, columns] = &mut self.lines;
        for (y, row) in (-1..=32).zip(rows.iter_mut()) {
            *row = tile.wide_row(y);
        }
        *columns = *rows;
        transpose(columns);
        (self.goals, self.beside, self.seen) = Default::default();
        for goal in goals {
            self.goals[0][goal.y as usize % 32] |= 1 << (goal.x & 31);
            self.goals[1][goal.x as usize % 32] |= 1 << (goal.y & 31);
        }
    }

    /// Whether the cell `dx`, `dy` from `cell` is passable, for offsets up to 1.
    #[inline(always)]
    fn is_open(&self, cell: Cell, dx: i32, dy: i32) -> bool {
        self.lines[0][((cell.y & 31) + 1 + dy) as usize % 64] >> ((cell.x & 31) + 1 + dx) & 1 == 1
    }

    #[inline(always)]
    fn is_goal(&self, cell: Cell) -> bool {
        self.goals[0][cell.y as usize % 32] >> (cell.x & 31) & 1 == 1
    }

    /// Looks along `dir` from `cell`, beginning `skip` steps away.
    #[inline(always)]
    fn scan(&self, cell: Cell, dir: Dir, skip: i32) -> Scan {
        let (axis, ascending) = (usize::from(dir.dx() == 0), dir.dx() + dir.dy() > 0);
        let (line, place) = if axis == 0 { (cell.y, cell.x) } else { (cell.x, cell.y) };
        let (line, place) = (line as usize % 32, (place & 31) + 1);
        let lines = &self.lines[axis];
        let open = lines[line + 1];
        let marks = openings(lines[line], lines[line + 2], ascending)
            | u64::from(self.goals[axis][line]) << 1;
        let stops = marks | !open | 1 | 1 << 33;
        let stop = if ascending {
            place + skip + (stops >> (place + skip)).trailing_zeros() as i32
        } else {
            place - skip - (stops << (63 - place + skip)).leading_zeros() as i32
        };
        match stop {
            _ if open >> stop & 1 == 0 => Scan::Wall,
            0 | 33 => Scan::Border((stop - place).abs()),
            _ => Scan::Point((stop - place).abs()),
        }
    }
}

/// What a scan met, and after how many steps.
enum Scan {
    Wall,
    /// A jump point or a goal.
    Point(i32),
    /// A passable cell of the next leaf.
    Border(i32),
}

#[derive(Clone, Copy, Debug)]
struct Node {
    cell: Cell,
    cost: Cost,
    parent: u32,
    /// None until the search has had a reason to read the leaf.
    page: Option<u32>,
    closed: bool,
}

#[derive(Debug, Default)]
pub(super) struct Jps {
    /// The cost of every cell met so far.
    rate: Option<CellCost>,
    /// A straight step and a diagonal one.
    strides: [Cost; 2],
    first_estimate: Cost,
    /// Work is spent only between expansions, so that a budget runs out at the same node whichever
    /// leaves were resident.
    unpaid: u64,
    pages: Pages<JumpPage>,
    nodes: Vec<Node>,
    frontier: Frontier<Rank>,
    /// What the expansion in hand has found. It becomes nodes only if nothing interrupts it.
    found: Vec<(Cell, Cost, Cost, Option<u32>)>,
    trail: Vec<Cell>,
    /// Whether the tile that ended the search has cells that the heuristic underrates.
    pub(super) met_dearer_cells: bool,
    pub(super) expanded: u64,
}

impl Jps {
    pub(super) fn start(&mut self, query: &Query) {
        (self.rate, self.expanded, self.unpaid) = (None, 0, 0);
        self.pages.clear();
        self.nodes.clear();
        self.frontier.clear();
        if let Some(remaining) = query.remaining(query.from, Cost::ZERO) {
            self.first_estimate = remaining;
            self.reach(0, query.from, Cost::ZERO, remaining, None);
        }
    }

    pub(super) fn step(
        &mut self,
        query: &Query,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        out: &mut Path,
    ) -> Result<Outcome, Halt> {
        loop {
            budget.check()?;
            if self.used_bytes() > query.options.max_bytes || self.nodes.len() >> 31 > 0 {
                return Ok(Outcome::OverLimit);
            }
            let Some(rank) = self.frontier.pop() else { return Ok(Outcome::Unreachable) };
            let mut jumps = Jumps { jps: self, query, grid, horizon: rank.total(), scans: 0 };
            let at_goal = jumps.visit(rank.node());
            if !matches!(at_goal, Ok(false)) {
                // The next call then finds the search as it is now.
                self.frontier.push(rank);
            }
            if !matches!(at_goal, Err(Halt::Pause(_))) {
                budget.spend(std::mem::take(&mut self.unpaid));
            }
            if at_goal? {
                return Ok(Outcome::Found(self.trace(rank.node(), out)));
            }
        }
    }

    pub(super) fn visits(&self) -> impl Iterator<Item = Visit> {
        let mut waits = vec![false; self.nodes.len()];
        self.frontier.iter().for_each(|rank| waits[rank.node() as usize] = true);
        // A node that left the open list without a page stood on a wall, or had a cheaper rival.
        let nodes = self.nodes.iter().zip(waits);
        nodes.filter(|&(node, waits)| !node.closed && (waits || node.page.is_some())).map(
            |(node, waits)| Visit {
                cell: node.cell,
                cost: node.cost,
                closed: !waits,
                is_jump_point: true,
            },
        )
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.pages.heap_bytes()
            + self.frontier.heap_bytes()
            + self.nodes.capacity() * size_of::<Node>()
            + self.found.capacity() * size_of::<(Cell, Cost, Cost, Option<u32>)>()
            + self.trail.capacity() * size_of::<Cell>()
    }

    fn used_bytes(&self) -> usize {
        self.pages.used_bytes() + self.frontier.used_bytes() + self.nodes.len() * size_of::<Node>()
    }

    #[inline]
    fn reach(&mut self, parent: u32, cell: Cell, cost: Cost, remaining: Cost, page: Option<u32>) {
        let number = self.nodes.len() as u32;
        if page.is_none_or(|page| self.claim(page, cell, cost, number)) {
            self.nodes.push(Node { cell, cost, parent, page, closed: false });
            self.frontier.push(Rank::new(cost, remaining, number));
        }
    }

    /// Makes `number` the node of `cell`, unless that has one which is no dearer.
    #[inline]
    fn claim(&mut self, page: u32, cell: Cell, cost: Cost, number: u32) -> bool {
        let (page, index) = (&mut self.pages[page], cell.index());
        if page.seen.has(index) {
            let rival = &mut self.nodes[page.nodes[index] as usize];
            if rival.cost <= cost {
                return false;
            }
            rival.closed = true;
        }
        page.seen.set(index);
        page.nodes[index] = number;
        true
    }

    fn trace(&mut self, goal: u32, out: &mut Path) -> Cost {
        self.trail.clear();
        let mut number = goal;
        while number != 0 {
            let node = self.nodes[number as usize];
            self.trail.extend([node.cell, bend(self.nodes[node.parent as usize].cell, node.cell)]);
            number = node.parent;
        }
        out.restart(self.nodes[0].cell);
        self.trail.iter().rev().for_each(|&cell| out.walk_to(cell));
        self.nodes[goal as usize].cost
    }
}

/// The expansion of one node.
struct Jumps<'a, G: ?Sized> {
    jps: &'a mut Jps,
    query: &'a Query,
    grid: &'a mut G,
    /// The estimate of a whole path above which a jump is put off.
    horizon: Cost,
    scans: u64,
}

impl<G: Grid + ?Sized> Jumps<'_, G> {
    /// Expands a node, unless it is a goal, and says which.
    #[inline]
    fn visit(&mut self, number: u32) -> Result<bool, Halt> {
        let Node { cell, cost, parent, page, closed } = self.jps.nodes[number as usize];
        if closed {
            return Ok(false);
        }
        let page = match page {
            Some(page) => page,
            None => {
                let page = self.page_of(cell)?;
                let open = cell.layer == 0 && self.jps.pages[page].is_open(cell, 0, 0);
                if !(open && self.jps.claim(page, cell, cost, number)) {
                    return Ok(false);
                }
                self.jps.nodes[number as usize].page = Some(page);
                page
            }
        };
        let (land, before) = (&self.jps.pages[page], self.jps.nodes[parent as usize].cell);
        if land.is_goal(cell) {
            return Ok(true);
        }
        let is_open = |dir: Dir| land.is_open(cell, dir.dx(), dir.dy());
        let dirs = onward(cell.x - before.x, cell.y - before.y, is_open);
        let [least, most] = SLACK.map(|steps| self.jps.strides[0].times(steps));
        self.horizon += (self.horizon - self.jps.first_estimate + least).min(most);
        self.jps.found.clear();
        self.fan(dirs, Dir::SouthEast, page, cell, cost)?;
        self.fan(dirs, Dir::SouthWest, page, cell, cost)?;
        self.fan(dirs, Dir::NorthWest, page, cell, cost)?;
        self.fan(dirs, Dir::NorthEast, page, cell, cost)?;
        for index in 0..self.jps.found.len() {
            let (cell, cost, remaining, page) = self.jps.found[index];
            self.jps.reach(number, cell, cost, remaining, page);
        }
        self.jps.expanded += 1;
        self.jps.unpaid +=
            NODE_WORK + self.jps.found.len() as u64 / 2 + self.scans / SCANS_PER_UNIT;
        Ok(false)
    }

    /// Jumps along `diagonal` and the direction before it, where `dirs` has them.
    #[inline(always)]
    fn fan(
        &mut self,
        dirs: u8,
        diagonal: Dir,
        page: u32,
        cell: Cell,
        cost: Cost,
    ) -> Result<(), Halt> {
        if dirs >> diagonal.turned(-1) as u8 & 1 == 1 {
            self.straight(diagonal.turned(-1), page, cell, cost)?;
        }
        if dirs >> diagonal as u8 & 1 == 1 {
            self.diagonal(diagonal, page, cell, cost)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn straight(&mut self, dir: Dir, mut page: u32, from: Cell, cost: Cost) -> Result<(), Halt> {
        let (mut cell, mut skip) = (from, 1);
        loop {
            self.scans += 1;
            let scan = self.jps.pages[page].scan(cell, dir, skip);
            let (Scan::Point(steps) | Scan::Border(steps)) = scan else { return Ok(()) };
            (cell, skip) = (cell.offset(dir.dx() * steps, dir.dy() * steps), 0);
            let steps = from.steps_to(cell);
            let cost = cost + self.jps.strides[0].times(steps.into());
            let Some(remaining) = self.query.remaining(cell, cost) else { return Ok(()) };
            if let Scan::Point(_) = scan {
                self.jps.found.push((cell, cost, remaining, Some(page)));
                return Ok(());
            }
            if steps >= MAX_STRAIGHT || cost + remaining > self.horizon {
                self.jps.found.push((cell, cost, remaining, None));
                return Ok(());
            }
            page = match self.jps.pages[page].beside[dir as usize / 2] {
                Some(next) => next,
                None => {
                    let next = self.page_of(cell)?;
                    *self.jps.pages[page].beside[dir as usize / 2].insert(next)
                }
            };
        }
    }

    #[inline(always)]
    fn diagonal(
        &mut self,
        dir: Dir,
        mut page: u32,
        from: Cell,
        mut cost: Cost,
    ) -> Result<(), Halt> {
        let (mut cell, dx, dy) = (from, dir.dx(), dir.dy());
        loop {
            let land = &self.jps.pages[page];
            if !(land.is_open(cell, dx, 0) & land.is_open(cell, 0, dy) & land.is_open(cell, dx, dy))
            {
                return Ok(());
            }
            let leaves_page = cell.step(dir).leaf() != cell.leaf();
            (cell, cost) = (cell.step(dir), cost + self.jps.strides[1]);
            let Some(remaining) = self.query.remaining(cell, cost) else { return Ok(()) };
            if cost + remaining > self.horizon || leaves_page && from.steps_to(cell) >= MAX_DIAGONAL
            {
                self.jps.found.push((cell, cost, remaining, (!leaves_page).then_some(page)));
                return Ok(());
            } else if leaves_page {
                page = self.page_of(cell)?;
            }
            if self.jps.pages[page].is_goal(cell) {
                self.jps.found.push((cell, cost, remaining, Some(page)));
                return Ok(());
            }
            self.straight(dir.turned(-1), page, cell, cost)?;
            self.straight(dir.turned(1), page, cell, cost)?;
        }
    }

    #[inline(never)]
    fn page_of(&mut self, cell: Cell) -> Result<u32, Halt> {
        let jps = &mut *self.jps;
        if let Some(number) = jps.pages.find(cell) {
            return Ok(number);
        }
        let tile = self.grid.tile(cell.leaf())?;
        let rate = *jps.rate.get_or_insert(tile.min_cost());
        if !tile.is_plain() || tile.has_links() || tile.min_cost() != rate {
            jps.met_dearer_cells = tile.max_cost() > self.query.estimate.rate();
            return Err(Halt::Unsuited);
        }
        jps.strides = [Dir::East, Dir::SouthEast].map(|dir| Cost::step(dir, rate, rate));
        let number = jps.pages.open(cell);
        jps.pages[number].fill(tile, self.query.goals_in(cell.leaf()));
        jps.unpaid += PAGE_WORK;
        Ok(number)
    }
}
