//! Walking a finished route again, in the world as it is now.
//!
//! A commit only tells that it may have harmed a route. A cart that crossed the way and drove on has
//! not, and to search again for every such cart could go on for ever.

use nav_core::{Budget, Cost, Path, Pause};
use nav_hpa::Route;
use nav_stream::Reader;

/// So many steps are priced at once, which need few chunks.
const PIECE_STEPS: u64 = 32;
const PIECE_WORK: u64 = 12;

#[derive(Debug, Default)]
pub(super) struct Recheck {
    /// The stretches of the path that have been begun.
    begun: usize,
    /// What is left of the last of those, after `piece`.
    rest: Path,
    piece: Path,
    cost: Cost,
}

impl Recheck {
    pub(super) fn start(&mut self) {
        (self.begun, self.cost) = (0, Cost::ZERO);
        self.rest.clear();
        self.piece.clear();
    }

    /// Whether every step of the complete `route` is legal, and it costs what it says.
    pub(super) fn step(
        &mut self,
        grid: &mut Reader,
        route: &Route,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        loop {
            budget.check()?;
            let Some(cost) = self.piece.cost(grid)? else { return Ok(false) };
            budget.spend(PIECE_WORK);
            self.cost += cost;
            if self.rest.steps() == 0 {
                let Some(&[from, to]) = route.path().waypoints()[self.begun..].first_chunk() else {
                    return Ok(self.cost.to_f64() == route.cost());
                };
                self.rest.restart(from.cell);
                self.rest.follow(&[to]);
                self.begun += 1;
            }
            self.piece.clear();
            self.rest.move_front(PIECE_STEPS, &mut self.piece);
        }
    }
}
