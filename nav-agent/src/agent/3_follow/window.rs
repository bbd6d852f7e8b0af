//! The part of the world that D* Lite searches for one agent, and its ways out.

use super::corridor::{Corridor, drop_front, steps_on_foot};
use crate::agent::tuning::{EXIT_SPACING, LEG_STEPS, LOCAL_REACH, LOOKAHEAD};
use nav_core::{Budget, Cell, DStar, Dir, Exit, LEAF_SIDE, Leaf, PagePool, Path, Pause, Rect};
use nav_stream::Reader;

/// How many windows are kept for reuse, and how many pages for each.
const SPARE_WINDOWS: usize = 64;
const SPARE_PAGES: usize = 6;

/// A search that lasts while the agent is inside it and its corridor still passes `rejoin`.
#[derive(Debug, Default)]
pub(super) struct Window {
    pub search: DStar,
    /// The active chunks when it was opened.
    pub chunks: [Rect; 2],
    /// A cell of the corridor beyond the window, or its last. Each exit is seeded with the cost of
    /// a known walk there, which the rest of the way adds the same to.
    pub rejoin: Cell,
    /// The walk from the exit that the corridor took.
    tail: Path,
}

/// The memory that windows share.
#[derive(Debug, Default)]
pub(super) struct Windows {
    pub pages: PagePool,
    pub expanded: u64,
    #[expect(clippy::vec_box, reason = "agents hold them boxed, and take them from here")]
    spare: Vec<Box<Window>>,
    leaves: Vec<Leaf>,
    exits: Vec<Exit>,
}

/// The chunk that an agent in `cell` stands in, and the next on its corridor if that is another.
pub(super) fn active_chunks(corridor: &Corridor, cell: Cell, side: u32) -> [Rect; 2] {
    let mask = !(side as i32 - 1);
    let chunk = |at: Cell| Rect::sized(Cell::new(at.x & mask, at.y & mask), side, side);
    let mut ahead = corridor.cells.cells().skip(corridor.step_near(cell) as usize).map(chunk);
    [chunk(cell), ahead.find(|&it| it != chunk(cell)).unwrap_or(chunk(cell))]
}

impl Windows {
    /// A window over the active `chunks`, as far as they lie near the next leg of the corridor
    /// from `from` or near an area that has to be `gone_round`.
    pub(super) fn open(
        &mut self,
        corridor: &Corridor,
        (from, chunks): (Cell, [Rect; 2]),
        gone_round: &[Rect],
        [rest, walk]: &mut [Path; 2],
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Box<Window>, Pause> {
        rest.clone_from(&corridor.cells);
        drop_front(rest, corridor.step_near(from), walk);
        let is_active = |cell: &Cell| chunks.iter().any(|chunk| chunk.contains(*cell));
        let leg = rest.cells().take((LEG_STEPS - LOOKAHEAD) as usize).take_while(is_active);
        self.leaves.clear();
        for area in leg.chain([from]).map(Rect::from).chain(gone_round.iter().copied()) {
            for leaf in area.grown(LOCAL_REACH).leaves() {
                if !self.leaves.contains(&leaf) && is_active(&leaf.origin()) {
                    self.leaves.push(leaf);
                }
            }
        }
        let is_inside = |cell: &Cell| self.leaves.contains(&cell.leaf());
        let inside = rest.cells().take_while(is_inside).count() as u64;
        drop_front(rest, inside.saturating_sub(1), walk);
        let outside = rest.cells().skip(1).take_while(|cell| !is_inside(cell)).count() as u64;
        let beyond = outside.min(LOOKAHEAD).min(steps_on_foot(rest));
        let mut window = self.spare.pop().unwrap_or_default();
        window.tail.clear();
        rest.move_front(beyond, &mut window.tail);
        (window.chunks, window.rejoin) = (chunks, rest.start().unwrap_or(from));
        if beyond == 0 {
            window.tail.restart(window.rejoin);
        }
        self.seed(&window, walk, grid)?;
        budget.spend(40 + 4 * self.exits.len() as u64);
        window.search.start(self.leaves.iter().copied(), from, &self.exits, &mut self.pages);
        Ok(window)
    }

    pub(super) fn close(&mut self, window: &mut Option<Box<Window>>) {
        let Some(mut window) = window.take() else { return };
        window.search.release(&mut self.pages);
        self.pages.shrink_to(SPARE_WINDOWS * SPARE_PAGES);
        if self.spare.len() < SPARE_WINDOWS {
            self.spare.push(window);
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.pages.heap_bytes() + self.spare.iter().map(|it| it.heap_bytes()).sum::<usize>()
    }

    /// Lists the corridor's own exit, and those of the rim from which a walk of one turn leads to
    /// where it is rejoined.
    fn seed(&mut self, window: &Window, walk: &mut Path, grid: &mut Reader) -> Result<(), Pause> {
        self.exits.clear();
        let own = window.tail.start().zip(window.tail.cost(grid)?);
        self.exits.extend(own.map(|(cell, cost)| Exit { cell, cost }));
        for (leaf, side) in
            self.leaves.iter().flat_map(|&leaf| Dir::STRAIGHT.map(|side| (leaf, side)))
        {
            for along in (0..LEAF_SIDE).step_by(EXIT_SPACING) {
                let across =
                    |sign: i32| if sign == 0 { along } else { sign.max(0) * (LEAF_SIDE - 1) };
                let cell = leaf
                    .origin()
                    .offset(across(side.dx()), across(side.dy()))
                    .on(window.rejoin.layer);
                let is_inside = |cell: Cell| self.leaves.contains(&cell.leaf());
                let is_near = cell.steps_to(window.rejoin) <= 2 * LOOKAHEAD as u32;
                if !is_near || is_inside(cell.step(side)) || Some(cell) == window.tail.start() {
                    continue;
                }
                window.walk_from(cell, walk);
                if window.tail.steps() > 0
                    && !walk.cells().skip(1).any(is_inside)
                    && let Some(cost) = walk.cost(grid)?
                {
                    self.exits.push(Exit { cell, cost });
                }
            }
        }
        Ok(())
    }
}

impl Window {
    /// Writes the walk from an exit to [`rejoin`](Self::rejoin).
    pub(super) fn walk_from(&self, exit: Cell, walk: &mut Path) {
        if self.tail.start() == Some(exit) {
            return walk.clone_from(&self.tail);
        }
        let (dx, dy) = (self.rejoin.x - exit.x, self.rejoin.y - exit.y);
        let diagonal = dx.abs().min(dy.abs());
        walk.restart(exit);
        walk.walk_to(exit.offset(dx.signum() * diagonal, dy.signum() * diagonal));
        walk.walk_to(self.rejoin);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        size_of::<Self>() + self.search.heap_bytes() + self.tail.heap_bytes()
    }
}
