//! The optimal search: jump points where the land allows them, A* elsewhere.

use super::astar::AStar;
use super::jps::{Halt, Jps};
use super::options::{ExactOptions, Outcome, Quest};
use crate::{Budget, Cell, Grid, Path, Pause};

/// Finds the cheapest path over terrain, layers and links, at any distance.
///
/// It is a jump point search while every tile that it meets is plain, of one cost and free of
/// links. At the first that isn't, it starts again as [`AStar`]. Keep one value for many searches:
/// once warm, it allocates nothing.
///
/// ```
/// use nav_core::{Budget, Cell, Cost, ExactOptions, ExactSearch, FlatGrid, Outcome, Path};
///
/// let mut grid = FlatGrid::from_rows(&[".@.", "..."]);
/// let (mut search, mut path) = (ExactSearch::default(), Path::default());
/// search.start(Cell::new(0, 0), &[Cell::new(2, 0)], ExactOptions::default());
/// let outcome = loop {
///     // A game would wait for its next frame after a pause.
///     if let Ok(outcome) = search.step(&mut grid, &mut Budget::new(10), &mut path) {
///         break outcome;
///     }
/// };
/// assert_eq!(outcome, Outcome::Found(Cost::ONE.times(4)));
/// ```
#[derive(Debug, Default)]
pub struct ExactSearch {
    quest: Quest,
    phase: Phase,
    jps: Jps,
    astar: AStar,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Asked,
    Jumping,
    Stepping,
}

impl ExactSearch {
    /// Begins a search from `from` to whichever of `goals` is cheapest to reach.
    pub fn start(&mut self, from: Cell, goals: &[Cell], options: ExactOptions) {
        self.quest.ask(from, goals, options);
        self.phase = Phase::Asked;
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
        if self.phase == Phase::Asked {
            self.quest.aim(grid.min_cost(), grid.shortcuts());
            self.jps.start(&self.quest);
            self.phase = Phase::Jumping;
        }
        if self.phase == Phase::Jumping {
            match self.jps.step(&self.quest, grid, budget, out) {
                Ok(outcome) => return Ok(outcome),
                Err(Halt::Pause(pause)) => return Err(pause),
                Err(Halt::NotPlain) => self.phase = Phase::Stepping,
            }
            self.astar.start(self.quest.from, &self.quest.goals, self.quest.options);
        }
        self.astar.step(grid, budget, out)
    }

    /// The jump points and cells that the latest search has expanded.
    pub fn expanded(&self) -> u64 {
        match self.phase {
            Phase::Asked => 0,
            Phase::Jumping => self.jps.expanded,
            Phase::Stepping => self.jps.expanded + self.astar.expanded(),
        }
    }

    /// The bytes that the search holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.quest.heap_bytes() + self.jps.heap_bytes() + self.astar.heap_bytes()
    }
}
