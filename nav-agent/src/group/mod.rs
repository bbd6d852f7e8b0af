//! Agents that move together: spreading round a goal, and squads that reserve their way.

mod distance;
mod leg;
mod marshal;
mod spread;
mod squad;
mod window;

pub(crate) use spread::{Spread, assign};
pub(crate) use squad::Squad;
pub(crate) use window::WindowSearch;

use nav_core::{Cell, Cost, Dir, Grid, Pause};

/// The units of work of looking at the steps from one cell, with tables that are hashed.
const EXPANSION_WORK: u64 = 6;

#[derive(Clone, Copy, Debug)]
struct Step {
    dir: Dir,
    to: Cell,
    cost: Cost,
}

/// The steps that `cell` allows, by direction.
fn steps_from(grid: &mut (impl Grid + ?Sized), cell: Cell) -> Result<[Option<Step>; 8], Pause> {
    let (tile, mut steps) = (grid.tile(cell.leaf())?, [None; 8]);
    if let (Some(here), moves) = (tile.cost(cell), tile.moves(cell)) {
        for (dir, to) in moves.steps(cell) {
            let step = |there| Step { dir, to, cost: Cost::step(dir, here, there) };
            steps[dir as usize] = grid.cost(to)?.map(step);
        }
    }
    Ok(steps)
}
