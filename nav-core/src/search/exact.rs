//! The optimal search, which picks its method by the land that it meets.

use super::astar::AStar;
use super::blocks::Blocks;
use super::jps::Jps;
use super::options::{ExactOptions, Halt, Outcome, Query, Visit};
use super::straight::Walk;
use crate::{Budget, Cell, Cost, Grid, Path, Pause};

/// Work units for trying a straight walk, which is done for ends up to this many steps apart.
const STRAIGHT_WORK: u64 = 4;
const MAX_STRAIGHT: u32 = 64;
/// Where the heuristic is good, A* may finish before a few leaves would have been swept. It gets
/// this many expansions to do so.
const PATIENCE: u64 = 400;

/// Finds the cheapest path over terrain, layers and links, at any distance.
///
/// It is a jump point search while every tile that it meets is plain, of one cost and free of
/// links. At the first that isn't, it starts again: with SIMD sweeps of whole leaves on terrain,
/// and as [`AStar`] where there are several layers or a weight is set. Keep one value for many
/// searches: once warm, it allocates nothing.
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
    query: Query,
    phase: Phase,
    jps: Jps,
    blocks: Blocks,
    astar: AStar,
    /// By the methods that were given up.
    expanded: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Asked,
    Jumping,
    /// A*, for as long as it is within [`PATIENCE`].
    Trying,
    Sweeping,
    Stepping,
}

impl ExactSearch {
    /// Begins a search from `from` to whichever of `goals` is cheapest to reach.
    pub fn start(&mut self, from: Cell, goals: &[Cell], options: ExactOptions) {
        self.query.ask(from, goals, options);
        (self.phase, self.expanded) = (Phase::Asked, 0);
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
        loop {
            let answer = match self.phase {
                Phase::Asked => self.try_straight(grid, budget, out),
                Phase::Jumping => self.jps.step(&self.query, grid, budget, out),
                Phase::Trying => self.astar.run(grid, budget, out, PATIENCE)?.ok_or(Halt::Unsuited),
                Phase::Sweeping => self.blocks.step(&self.query, grid, budget, out),
                Phase::Stepping => return self.astar.step(grid, budget, out),
            };
            match answer {
                Ok(outcome) => return Ok(outcome),
                Err(Halt::Pause(pause)) => return Err(pause),
                Err(Halt::Unsuited) => self.change_method(grid),
            }
        }
    }

    /// The jump points and cells that the latest search has expanded.
    pub fn expanded(&self) -> u64 {
        self.expanded
            + match self.phase {
                Phase::Asked => 0,
                Phase::Jumping => self.jps.expanded,
                Phase::Sweeping => self.blocks.expanded,
                Phase::Trying | Phase::Stepping => self.astar.expanded(),
            }
    }

    /// What the latest search's last method has reached. A straight walk reaches nothing.
    pub fn visits(&self) -> impl Iterator<Item = Visit> {
        let visits: Box<dyn Iterator<Item = Visit>> = match self.phase {
            Phase::Asked => Box::new(std::iter::empty()),
            Phase::Jumping => Box::new(self.jps.visits()),
            Phase::Sweeping => Box::new(self.blocks.visits()),
            Phase::Trying | Phase::Stepping => Box::new(self.astar.visits()),
        };
        visits
    }

    /// The bytes that the search holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.query.heap_bytes()
            + self.jps.heap_bytes()
            + self.blocks.heap_bytes()
            + self.astar.heap_bytes()
    }

    /// Answers with a walk of one turn, if nothing could be cheaper.
    fn try_straight(
        &self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
        out: &mut Path,
    ) -> Result<Outcome, Halt> {
        let (from, rate) = (self.query.from, grid.min_cost());
        let [to] = self.query.goals[..] else { return Err(Halt::Unsuited) };
        let cost = Cost::octile(from, to, rate);
        if from.steps_to(to) > MAX_STRAIGHT
            || cost >= self.query.options.max_cost
            || !grid.shortcuts().is_empty()
        {
            return Err(Halt::Unsuited);
        }
        let walk = Walk::find(grid, from, to)?.filter(|walk| walk.rate == rate);
        budget.spend(STRAIGHT_WORK);
        walk.ok_or(Halt::Unsuited)?.write(out);
        Ok(Outcome::Found(cost))
    }

    fn change_method(&mut self, grid: &(impl Grid + ?Sized)) {
        let query = &self.query;
        let next = match self.phase {
            Phase::Asked => Phase::Jumping,
            Phase::Jumping if query.options.weight > 1.0 || query.from.layer > 0 => Phase::Stepping,
            Phase::Jumping if !self.jps.met_dearer_cells => Phase::Trying,
            Phase::Jumping | Phase::Trying => Phase::Sweeping,
            Phase::Sweeping | Phase::Stepping => Phase::Stepping,
        };
        (self.expanded, self.phase) = (self.expanded(), next);
        match next {
            Phase::Asked | Phase::Jumping => {
                self.query.estimate.aim_in(&self.query.goals, grid);
                self.jps.start(&self.query);
            }
            Phase::Sweeping => self.blocks.start(query),
            Phase::Trying | Phase::Stepping => {
                self.astar.start(query.from, &query.goals, query.options)
            }
        }
    }
}
