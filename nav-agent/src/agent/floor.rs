//! Which floor a point is on. Every such lookup of the agents goes through this file: for a spawn,
//! a report, a change of profile, a chaser's aim, a distant agent's return and a burial.

use super::cells::in_one_piece;
use super::tuning::{ESCAPE_CELLS, MAX_SNAP, SNAP_REACH};
use crate::grids::{GridId, Grids};
use hashbrown::HashSet;
use nav_core::{Budget, Cell, Grid, MAX_LAYERS, NearestPassable, Pause, Point, Rect};
use nav_hpa::island;
use nav_stream::{Reader, Snapshot};

/// The cell that a point on `layer` lies in, passable or not. It reads nothing.
#[inline]
pub(crate) fn under(at: Point, layer: u8) -> Cell {
    at.cell().on(layer)
}

/// The passable cell nearest to `from`, whatever lies between, and on its floor if that has room
/// near by. Of equally near ones it takes one that leads to `goal`.
pub(crate) fn snap(
    grid: &mut Reader,
    from: Cell,
    goal: Option<Cell>,
    budget: &mut Budget,
) -> Result<Option<Cell>, Pause> {
    if grid.cost(from)?.is_some() {
        return Ok(Some(from));
    }
    let height = grid.surface(from)?.height;
    let step = grid.snapshot().spec().profiles[grid.profile().index()].body.height as f32 / 2.0;
    for reach in &SNAP_REACH[..2] {
        let mut choice = Choice::new(grid, from, goal)?;
        for column in Rect::from(from).grown(*reach).cells() {
            for layer in 0..grid.tile(column.leaf())?.layers().min(MAX_LAYERS) {
                let cell = column.on(layer);
                let is_level = match height.zip(grid.surface(cell)?.height) {
                    Some((here, there)) => (here - there).abs() <= step,
                    None => layer == from.layer,
                };
                if is_level {
                    choice.offer(grid, cell, budget)?;
                }
            }
        }
        if choice.cell.is_some() {
            return Ok(choice.cell);
        }
    }
    in_one_piece(budget, |work| NearestPassable::new(from, MAX_SNAP).step(grid, work))
}

/// Where an agent goes that a change has buried at `from`: the nearest passable cell that it could
/// have walked to in the `earlier` world, or could but for the obstacles on top of it. So it never
/// crosses another wall, and there may be no way out.
pub(crate) fn escape(
    grids: &mut Grids,
    id: GridId,
    earlier: Option<&Snapshot>,
    (from, goal): (Cell, Option<Cell>),
    budget: &mut Budget,
) -> Result<Option<Cell>, Pause> {
    let mut is_vast = false;
    if let Some(earlier) = earlier {
        for count in ESCAPE_CELLS {
            let cells = grids.read_at(earlier, id, |grid| walkable(grid, from, count))?;
            let found = Choice::among(&cells, grids.get(id), goal, budget)?;
            is_vast = cells.len() >= count;
            if found.is_some() {
                return Ok(found);
            } else if !is_vast {
                break;
            }
        }
    }
    let world = grids.world.clone();
    for reach in SNAP_REACH {
        let cells = walkable(&mut world.uncovered(from, reach, grids.get(id))?, from, usize::MAX)?;
        let found = Choice::among(&cells, grids.get(id), goal, budget)?;
        if found.is_some() {
            return Ok(found);
        } else if cells.iter().all(|cell| cell.steps_to(from) + 1 < reach as u32) {
            break;
        }
    }
    // Under something vast, the islands have to tell what a flood would.
    let Some(earlier) = earlier.filter(|_| is_vast) else { return Ok(None) };
    let Some(cell) = snap(grids.get(id), from, goal, budget)? else { return Ok(None) };
    let was_joined =
        grids.read_at(earlier, id, |grid| Ok(island(grid, cell)? == island(grid, from)?))?;
    Ok(was_joined.then_some(cell))
}

/// The first `count` cells that moves lead to, in order of steps. `from` is the first.
fn walkable(grid: &mut impl Grid, from: Cell, count: usize) -> Result<Vec<Cell>, Pause> {
    let (mut cells, mut seen, mut next) = (vec![from], HashSet::<Cell>::from([from]), 0);
    while let Some(&cell) = cells.get(next).filter(|_| cells.len() < count) {
        let steps = grid.tile(cell.leaf())?.moves(cell).steps(cell);
        cells.extend(steps.map(|(_, to)| to).filter(|&to| seen.insert(to)));
        next += 1;
    }
    Ok(cells)
}

/// The best passable cell so far: the nearest, then one from which the goal can be reached, then
/// the one nearest to that.
struct Choice {
    from: Cell,
    goal: Cell,
    island: Option<nav_hpa::Island>,
    rank: (f64, bool, f64),
    cell: Option<Cell>,
}

impl Choice {
    fn new(grid: &mut Reader, from: Cell, goal: Option<Cell>) -> Result<Self, Pause> {
        let (goal, rank) = (goal.unwrap_or(from), (f64::INFINITY, true, f64::INFINITY));
        Ok(Self { from, goal, island: island(grid, goal)?, rank, cell: None })
    }

    /// The best of `cells`, which lie round the first.
    fn among(
        cells: &[Cell],
        grid: &mut Reader,
        goal: Option<Cell>,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let mut choice = Self::new(grid, cells[0], goal)?;
        cells.iter().try_for_each(|&cell| choice.offer(grid, cell, budget))?;
        budget.spend(2 * cells.len() as u64);
        Ok(choice.cell)
    }

    fn offer(&mut self, grid: &mut Reader, cell: Cell, budget: &mut Budget) -> Result<(), Pause> {
        let distance = |other: Cell| cell.centre().distance(other.centre());
        if distance(self.from) <= self.rank.0 && grid.cost(cell)?.is_some() {
            budget.spend(16);
            let rank =
                (distance(self.from), island(grid, cell)? != self.island, distance(self.goal));
            if rank < self.rank {
                (self.rank, self.cell) = (rank, Some(cell));
            }
        }
        Ok(())
    }
}
