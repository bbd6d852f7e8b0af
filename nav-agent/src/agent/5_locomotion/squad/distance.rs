//! True distances to one cell, worked out only as far as they are asked for.

use crate::agent::cells::{EXPANSION_WORK, steps_from};
use hashbrown::HashMap;
use nav_core::{Budget, Cell, Cost, Grid, Pause};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The search gives up on cells that it hasn't reached after this many others.
const MAX_CELLS: usize = 2048;

#[derive(Debug, Default)]
pub(super) struct Distances {
    /// By estimate, then the farthest from the target first.
    open: BinaryHeap<(Reverse<Cost>, Cost, Cell)>,
    known: HashMap<Cell, Cost>,
    around: Cell,
}

impl Distances {
    /// Forgets all, for questions about the way to `target` from the cells near `around`.
    pub(super) fn start(&mut self, target: Cell, around: Cell) {
        self.open.clear();
        self.known.clear();
        self.open.push((Reverse(Cost::ZERO), Cost::ZERO, target));
        self.around = around;
    }

    /// The cost of walking from `cell` to the target; none if there is no short way.
    pub(super) fn get(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        cell: Cell,
        budget: &mut Budget,
    ) -> Result<Option<Cost>, Pause> {
        if let Some(&cost) = self.known.get(&cell) {
            return Ok(Some(cost));
        }
        while self.known.len() < MAX_CELLS
            && let Some(&(_, cost, reached)) = self.open.peek()
        {
            if self.known.contains_key(&reached) {
                self.open.pop();
                continue;
            }
            let steps = steps_from(grid, reached)?;
            self.open.pop();
            self.known.insert(reached, cost);
            budget.spend(EXPANSION_WORK);
            for step in steps.into_iter().flatten() {
                if !self.known.contains_key(&step.to) {
                    let rest = Cost::octile(step.to, self.around, grid.min_cost());
                    self.open.push((Reverse(cost + step.cost + rest), cost + step.cost, step.to));
                }
            }
            if reached == cell {
                return Ok(Some(cost));
            }
        }
        Ok(None)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.known.allocation_size() + self.open.capacity() * size_of::<(Cost, Cost, Cell)>()
    }
}
