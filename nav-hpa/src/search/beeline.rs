//! The way of one turn, at any distance. Where it is free, nothing needs a search.

use nav_core::{Budget, Cell, Grid, Path, Pause, straight_walk};

/// The steps that are checked in one piece of work.
const PIECE: i32 = 64;

/// A resumable look along the two walks of one straight and one diagonal stretch.
#[derive(Debug, Default)]
pub(super) struct Beeline {
    ends: [Cell; 2],
    diagonal_first: bool,
    /// The part that was found free.
    pub(super) path: Path,
    piece: Path,
}

impl Beeline {
    pub(super) fn start(&mut self, from: Cell, to: Cell) {
        (self.ends, self.diagonal_first) = ([from, to], true);
        self.path.restart(from);
    }

    /// Tells whether one of the walks is free and lies wholly on the grid's cheapest cells.
    pub(super) fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let [from, to] = self.ends;
        loop {
            budget.check()?;
            let at = self.path.end().unwrap_or(from);
            let (dx, dy) = (to.x - at.x, to.y - at.y);
            let (diagonal, all) = (dx.abs().min(dy.abs()), dx.abs().max(dy.abs()));
            let next = if diagonal == all || self.diagonal_first && diagonal > 0 {
                let steps = diagonal.min(PIECE);
                at.offset(dx.signum() * steps, dy.signum() * steps)
            } else {
                let steps = (all - diagonal).min(PIECE);
                let along =
                    |delta: i32| if delta.abs() == all { delta.signum() * steps } else { 0 };
                at.offset(along(dx), along(dy))
            };
            let next = next.on(to.layer);
            let is_free = straight_walk(grid, at, next, &mut self.piece)?
                && grid.cost(at)? == Some(grid.min_cost());
            budget.spend(3);
            if is_free {
                self.path.follow(self.piece.waypoints());
                if next == to {
                    return Ok(true);
                }
            } else if self.diagonal_first {
                self.diagonal_first = false;
                self.path.restart(from);
            } else {
                return Ok(false);
            }
        }
    }
}
