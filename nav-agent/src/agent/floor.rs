//! Which floor a point is on. Every such lookup of the agents goes through this file: for a spawn,
//! a report, a change of profile, a chaser's aim, a distant agent's return and a burial.

use super::cells::{cast, in_one_piece};
use super::options::{AgentOptions, Motion};
use super::roster::Place;
use super::tuning::{CLEARANCE, ESCAPE_CELLS, MAX_SNAP, SNAP_REACH};
use crate::grids::{GridId, Grids};
use hashbrown::HashSet;
use nav_core::{Budget, Cell, Grid, MAX_LAYERS, NearestPassable, Pause, Point, Rect, Space, Up};
use nav_hpa::island;
use nav_stream::{Reader, Snapshot};

/// Where a body stands for a point in the engine's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spot {
    /// The point itself if the body fits there, and the layer of the floor under it.
    pub exact: Point,
    pub layer: u8,
    /// The nearest to that which an agent can be led to.
    pub body: Place,
    /// Whether the cell of `body` is passable.
    pub is_open: bool,
}

impl From<Cell> for Spot {
    fn from(cell: Cell) -> Self {
        Self { exact: cell.centre(), layer: cell.layer, body: cell.into(), is_open: true }
    }
}

/// None if no place to stand is near `point`.
pub(crate) fn locate(
    grid: &mut Reader,
    point: [f64; 3],
    options: &AgentOptions,
) -> Result<Option<Spot>, Pause> {
    let Some(stand) = grid.stand_near(point, None)? else { return Ok(None) };
    let (mut spot, centre) = (Spot { exact: stand.at, ..stand.cell.into() }, stand.cell.centre());
    // A squad goes from centre to centre.
    if options.squad.is_none() {
        let clearance = options.radius.clamp(CLEARANCE[0], CLEARANCE[1]);
        let is_free = stand.at.cell() == stand.cell.on(0)
            && cast(grid, (centre, spot.layer), stand.at, clearance, &mut Budget::unlimited())?
                .clear;
        let play = if is_free { 0.5 } else { 0.5 - clearance };
        let near = |at: f64, middle: f64| at.clamp(middle - play, middle + play);
        spot.body.at = Point::new(near(stand.at.x, centre.x), near(stand.at.y, centre.y));
    }
    Ok(Some(spot))
}

/// Like [`locate`], but a body that the game drives is wherever the game says, over any surface.
pub(crate) fn locate_body(
    grid: &mut Reader,
    point: [f64; 3],
    options: &AgentOptions,
) -> Result<Option<Spot>, Pause> {
    let spot = locate(grid, point, options)?;
    if options.motion != Motion::External {
        return Ok(spot);
    }
    let transform = grid.snapshot().spec().transform();
    let exact = transform.to_point(point);
    let floor = grid.floor_under(exact, transform.to_height(point))?;
    let spot = spot.or(floor.map(|cell| Spot { is_open: false, ..cell.into() }));
    Ok(spot.map(|spot| Spot { exact, layer: floor.map_or(spot.layer, |it| it.layer), ..spot }))
}

/// A goal for a point with no place to stand: in its column, on a layer that no world has.
pub(crate) fn nowhere(grid: &Reader, point: [f64; 3]) -> Spot {
    let cell = grid.snapshot().spec().transform().to_point(point).cell();
    Spot { is_open: false, ..cell.on(MAX_LAYERS).into() }
}

/// One of the engine's directions, along the columns and rows.
pub(crate) fn direction(space: Space, [x, y, z]: [f64; 3]) -> Point {
    let down = if space.up == Up::Y { z } else { y };
    Point::new(x, if space.flip_rows { -down } else { down })
}

/// The cell that a point on `layer` lies in, passable or not. It reads nothing.
#[inline]
pub(crate) fn under(at: Point, layer: u8) -> Cell {
    at.cell().on(layer)
}

/// The passable cell nearest to `from` on its floor. On a flat map, where that is whatever lies
/// between, it takes of equally near ones one that leads to `goal`.
pub(crate) fn snap(
    grid: &mut Reader,
    from: Cell,
    goal: Option<Cell>,
    budget: &mut Budget,
) -> Result<Option<Cell>, Pause> {
    if grid.cost(from)?.is_some() {
        return Ok(Some(from));
    }
    if grid.surface(from)?.height.is_some() {
        for reach in SNAP_REACH.into_iter().chain([MAX_SNAP as i32]) {
            let found = grid.nearest_on_floor(from, from.centre(), reach.into())?;
            budget.spend(reach.pow(2) as u64);
            if found.is_some() {
                return Ok(found);
            }
        }
        return Ok(None);
    }
    for reach in &SNAP_REACH[..2] {
        let mut choice = Choice::new(grid, from, goal)?;
        for column in Rect::from(from).grown(*reach).cells() {
            choice.offer(grid, column.on(from.layer), budget)?;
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
