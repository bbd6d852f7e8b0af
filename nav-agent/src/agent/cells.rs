//! Small questions about cells that several stages ask, each answered in one piece of work.

use super::roster::Place;
use nav_core::{Budget, Cell, Cost, Dir, Grid, Pause, Point, Ray, Rect, Sight};
use nav_stream::Reader;

/// The units of work of looking at the steps from one cell, with tables that are hashed.
pub(crate) const EXPANSION_WORK: u64 = 6;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Step {
    pub dir: Dir,
    pub to: Cell,
    pub cost: Cost,
}

/// The steps that `cell` allows, by direction.
pub(crate) fn steps_from(
    grid: &mut (impl Grid + ?Sized),
    cell: Cell,
) -> Result<[Option<Step>; 8], Pause> {
    let (tile, mut steps) = (grid.tile(cell.leaf())?, [None; 8]);
    if let (Some(here), moves) = (tile.cost(cell), tile.moves(cell)) {
        for (dir, to) in moves.steps(cell) {
            let step = |there| Step { dir, to, cost: Cost::step(dir, here, there) };
            steps[dir as usize] = grid.cost(to)?.map(step);
        }
    }
    Ok(steps)
}

/// Runs a search to its end, and charges `budget` for it afterwards.
pub(crate) fn in_one_piece<T>(
    budget: &mut Budget,
    search: impl FnOnce(&mut Budget) -> Result<T, Pause>,
) -> Result<T, Pause> {
    let mut work = Budget::unlimited();
    let found = search(&mut work)?;
    budget.spend(work.spent());
    Ok(found)
}

pub(crate) fn cast(
    grid: &mut Reader,
    (from, layer): (Point, u8),
    to: Point,
    radius: f64,
    budget: &mut Budget,
) -> Result<Sight, Pause> {
    in_one_piece(budget, |work| Ray::new(from, layer, to, radius).cast(grid, work))
}

/// The cost of going straight from one place to another, if a body of `radius` can.
pub(crate) fn straight_cost(
    grid: &mut Reader,
    [from, to]: [Place; 2],
    radius: f64,
    budget: &mut Budget,
) -> Result<Option<f64>, Pause> {
    let sight = cast(grid, (from.on_cell(), from.cell.layer), to.at, radius, budget)?;
    Ok((sight.clear && sight.cell == to.cell).then_some(sight.cost))
}

/// The offsets to the `right` of `middle` between which a front of `width` cells lies: centred if it
/// can be, pushed off a wall on one side, and narrowed between two.
pub(crate) fn room_across(
    grid: &mut Reader,
    middle: Place,
    right: Point,
    width: f64,
    radius: f64,
    budget: &mut Budget,
) -> Result<[f64; 2], Pause> {
    let Place { at, cell } = middle;
    let mut free = |reach: f64| {
        let to = Point::new(at.x + right.x * reach, at.y + right.y * reach);
        cast(grid, (at, cell.layer), to, radius, budget).map(|sight| at.distance(sight.end))
    };
    let left = free(-width)?;
    let high = free((width / 2.0).max(width - left))?;
    Ok([(high - width).max(-left), high])
}

impl Place {
    /// Its point, or the centre of its cell if the point lies beside that.
    pub(crate) fn on_cell(self) -> Point {
        if self.at.cell() == self.cell.on(0) { self.at } else { self.cell.centre() }
    }
}

/// Whether there are several layers anywhere between two cells.
pub(crate) fn is_layered(grid: &mut Reader, from: Cell, to: Cell) -> Result<bool, Pause> {
    for leaf in Rect::spanning(from, to).leaves() {
        let is_passed = touches(from.centre(), to.centre(), leaf.rect().grown(1));
        if is_passed && grid.tile(leaf)?.layers() > 1 {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the segment from `from` to `to` touches a cell of `area`.
pub(crate) fn touches(from: Point, to: Point, area: Rect) -> bool {
    let (mut enter, mut leave) = (0.0f64, 1.0f64);
    for (from, to, first, last) in
        [(from.x, to.x, area.x0, area.x1), (from.y, to.y, area.y0, area.y1)]
    {
        let (low, high) = (f64::from(first), f64::from(last) + 1.0);
        if from.max(to) < low || from.min(to) > high {
            return false;
        } else if from != to {
            let [a, b] = [low, high].map(|side| (side - from) / (to - from));
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
    }
    enter <= leave
}
