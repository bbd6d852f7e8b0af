//! Finding a place away from a threat.

use crate::agent::cells::{EXPANSION_WORK, steps_from};
use crate::agent::roster::Agent;
use crate::agent::slots::Slot;
use crate::agent::tuning::{FLIGHT_CELLS, FLIGHT_URGE};
use hashbrown::HashSet;
use nav_core::{Budget, Cell, Pause, Point};
use nav_stream::Reader;
use std::collections::BinaryHeap;

/// A resumable best-first search that trades the cost of a walk against the distance that it
/// gains. So it runs straight away in the open, and past the threat only out of a dead end.
#[derive(Debug, Default)]
pub(super) struct Flight {
    owner: Option<Slot>,
    /// Each cell between its promise, in thousandths, and the bits of the cost of the walk there.
    open: BinaryHeap<(i64, Cell, u64)>,
    seen: HashSet<Cell>,
    farthest: Cell,
}

impl Flight {
    /// A cell at least `safe` cells from `threat`, or else the farthest of those it has looked at.
    pub(super) fn step(
        &mut self,
        agent: Agent,
        (threat, safe): (Point, f64),
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Cell, Pause> {
        if self.owner.replace(agent.slot) != Some(agent.slot) {
            self.open.clear();
            self.seen.clear();
            self.farthest = agent.start();
            self.open.push((0, self.farthest, 0));
        }
        let distance = |cell: Cell| cell.centre().distance(threat);
        // How far a cell lies beside the line from the threat through the agent.
        let from = agent.pose.position;
        let (x, y, gap) = (from.x - threat.x, from.y - threat.y, from.distance(threat).max(1.0));
        let aside = |at: Point| ((at.x - from.x) * y - (at.y - from.y) * x).abs() / gap;
        while let Some(&(_, cell, walked)) = self.open.peek()
            && distance(self.farthest) < safe
            && self.seen.len() < FLIGHT_CELLS
        {
            budget.check()?;
            let steps = steps_from(grid, cell)?;
            self.open.pop();
            budget.spend(2 * EXPANSION_WORK);
            if distance(cell) > distance(self.farthest) {
                self.farthest = cell;
            }
            for step in steps.into_iter().flatten().filter(|step| self.seen.insert(step.to)) {
                let walked = f64::from_bits(walked) + step.cost.to_f64();
                let gain = distance(step.to) - aside(step.to.centre());
                let promise = (FLIGHT_URGE * gain - walked) * 1000.0;
                self.open.push((promise as i64, step.to, walked.to_bits()));
            }
        }
        self.owner = None;
        Ok(self.farthest)
    }

    pub(super) fn abandon(&mut self, slot: Slot) {
        self.owner.take_if(|owner| *owner == slot);
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.open.capacity() * size_of::<(i64, Cell, u64)>() + self.seen.allocation_size()
    }
}
