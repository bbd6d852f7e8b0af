//! What a search is asked, and what it answers.

use crate::{Cell, CellCost, Cost, Estimate, Leaf, Pause, Shortcut};

/// Bounds on an [`ExactSearch`](crate::ExactSearch) or an [`AStar`](crate::AStar).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExactOptions {
    /// Multiplies the heuristic. A path then costs at most this many times the optimum, and is
    /// found sooner. Default 1; anything less, and NaN, counts as 1.
    pub weight: f64,
    /// Paths that cost this much or more are not looked for, and the land that only they could
    /// cross is not read. With a weight, a path within that factor of the bound may be missed.
    /// Default [`Cost::INFINITE`].
    pub max_cost: Cost,
    /// The search gives up once its method uses more bytes than this. Memory kept from
    /// earlier methods and searches doesn't count. Default unlimited.
    pub max_bytes: usize,
}

impl Default for ExactOptions {
    fn default() -> Self {
        Self { weight: 1.0, max_cost: Cost::INFINITE, max_bytes: usize::MAX }
    }
}

/// How a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// There is a path to a goal, at this cost.
    Found(Cost),
    /// No path costs less than [`ExactOptions::max_cost`], or the start is impassable.
    Unreachable,
    /// The search needed more than [`ExactOptions::max_bytes`].
    OverLimit,
}

/// A cell that a search has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Visit {
    /// Where it is.
    pub cell: Cell,
    /// The cheapest way to it so far.
    pub cost: Cost,
    /// Whether it was expanded. If not, it is in the open list.
    pub closed: bool,
    /// Whether it is one of the few cells at which a jump point search stops.
    pub is_jump_point: bool,
}

/// Why one of the quick methods broke off.
#[derive(Clone, Copy, Debug)]
pub(super) enum Halt {
    Pause(Pause),
    /// It met land on which it might miss the cheapest path.
    Unsuited,
}

impl From<Pause> for Halt {
    fn from(pause: Pause) -> Self {
        Self::Pause(pause)
    }
}

/// One question: the ends, the bounds, and the heuristic that follows from them.
#[derive(Debug, Default)]
pub(super) struct Query {
    pub(super) from: Cell,
    /// Sorted.
    pub(super) goals: Vec<Cell>,
    pub(super) options: ExactOptions,
    pub(super) estimate: Estimate,
}

impl Query {
    pub(super) fn ask(&mut self, from: Cell, goals: &[Cell], options: ExactOptions) {
        (self.from, self.options) = (from, options);
        self.goals.clear();
        self.goals.extend_from_slice(goals);
        self.goals.sort_unstable();
    }

    pub(super) fn aim(&mut self, min_cost: CellCost, shortcuts: &[Shortcut]) {
        self.estimate.aim(&self.goals, min_cost, shortcuts);
    }

    /// The least that remains from `cell`, unless a path that gets there for `cost` is too dear.
    #[inline]
    pub(super) fn remaining(&self, cell: Cell, cost: Cost) -> Option<Cost> {
        let remaining = self.estimate.at(cell);
        (cost + remaining < self.options.max_cost).then_some(remaining)
    }

    #[inline]
    pub(super) fn is_goal(&self, cell: Cell) -> bool {
        self.goals.binary_search(&cell).is_ok()
    }

    /// The goals on layer 0 of `leaf`.
    pub(super) fn goals_in(&self, leaf: Leaf) -> impl Iterator<Item = Cell> {
        let area = leaf.rect();
        let first = self.goals.partition_point(|goal| goal.x < area.x0);
        let column = self.goals[first..].iter().copied().take_while(move |goal| goal.x <= area.x1);
        column.filter(move |&goal| goal.layer == 0 && area.contains(goal))
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.goals.capacity() * size_of::<Cell>()
    }
}
