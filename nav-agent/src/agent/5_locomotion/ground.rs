//! Keeping agents on passable cells: after they are put somewhere, buried or pushed.

use super::jump;
use crate::agent::cells::cast;
use crate::agent::floor;
use crate::agent::roster::{Place, Roster};
use crate::agent::slots::{Column, Slot, SlotQueue};
use crate::grids::Grids;
use nav_core::{Budget, Cell, Grid, Pause, Point};
use nav_stream::Snapshot;

/// Why an agent may stand on a blocked cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// The world has changed there.
    #[default]
    Covered,
    /// The game has put it there, or has changed its body.
    Placed,
}

/// What a look at the ground has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    Firm,
    /// It has stepped out, or has come free.
    Regained,
    Buried,
}

#[derive(Debug, Default)]
pub(crate) struct Ground {
    /// Those whose ground is to be looked at.
    pub unchecked: SlotQueue,
    causes: Column<Cause>,
    /// The world before the commits that may have covered them.
    earlier: Option<Snapshot>,
    /// What pushes have asked for since the last step.
    pushes: Column<Point>,
}

impl Ground {
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.causes.reset(slot);
        self.pushes.reset(slot);
    }

    pub(crate) fn doubt(&mut self, slot: Slot, cause: Cause) {
        self.causes[slot] = self.causes[slot].max(cause);
        self.unchecked.push(slot);
    }

    /// Keeps the world before a commit while anyone is unchecked; none lets go of it if nobody is.
    pub(crate) fn remember(&mut self, earlier: Option<Snapshot>) {
        self.earlier = self.earlier.take().or(earlier).filter(|_| self.unchecked.len() > 0);
    }

    /// Finds the cell that an agent plans from, and moves it there unless physics does the moving.
    pub(crate) fn check(
        &mut self,
        roster: &mut Roster,
        slot: Slot,
        goal: Option<Cell>,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<Support, Pause> {
        let agent = roster.get(slot);
        let (pose, under) = (*agent.pose, floor::under(agent.pose.position, agent.pose.layer));
        budget.spend(2);
        let mut found = grids.get(agent.grid).cost(under)?.map(|_| under);
        let is_placed = self.causes[slot] == Cause::Placed || agent.is_external();
        if found.is_none() && (self.earlier.is_some() || !is_placed) && !agent.is_external() {
            found = floor::escape(grids, agent.grid, self.earlier.as_ref(), (under, goal), budget)?;
        }
        if found.is_none() && is_placed {
            found = floor::snap(grids.get(agent.grid), under, goal, budget)?;
        }
        self.causes[slot] = Cause::Covered;
        let Some(cell) = found else {
            roster.poses[slot].is_buried = true;
            return Ok(Support::Buried);
        };
        if cell == under || agent.is_external() {
            (roster.poses[slot].cell, roster.poses[slot].is_buried) = (cell, false);
        } else {
            let (centre, play) = (cell.centre(), 0.5 - agent.clearance());
            let near = |at: f64, middle: f64| at.clamp(middle - play, middle + play);
            let at = Point::new(near(pose.position.x, centre.x), near(pose.position.y, centre.y));
            jump(roster, slot, Place { at, cell });
        }
        let is_same = !pose.is_buried && (cell == under || cell == pose.cell);
        Ok(if is_same { Support::Firm } else { Support::Regained })
    }

    pub(crate) fn push(&mut self, slot: Slot, by: Point) {
        self.pushes[slot] = Point::new(self.pushes[slot].x + by.x, self.pushes[slot].y + by.y);
    }

    #[inline]
    pub(crate) fn is_pushed(&self, slot: Slot) -> bool {
        self.pushes[slot] != Point::default()
    }

    /// Moves an agent by the pushes that wait, sliding along the walls that it meets.
    pub(crate) fn take_push(
        &mut self,
        roster: &mut Roster,
        slot: Slot,
        grids: &mut Grids,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let agent = roster.get(slot);
        let (mut here, mut by, grid) = (agent.place(), self.pushes[slot], grids.get(agent.grid));
        for _ in 0..3 {
            let to = Point::new(here.at.x + by.x, here.at.y + by.y);
            let sight = cast(grid, (here.at, here.cell.layer), to, agent.clearance(), budget)?;
            if sight.end.cell() != sight.cell.on(0) {
                break;
            }
            here = Place { at: sight.end, cell: sight.cell };
            let (left, normal) = (Point::new(to.x - here.at.x, to.y - here.at.y), sight.normal);
            let into_wall = left.x * normal.x + left.y * normal.y;
            by = Point::new(left.x - into_wall * normal.x, left.y - into_wall * normal.y);
        }
        self.pushes[slot] = Point::default();
        jump(roster, slot, here);
        Ok(())
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.causes.heap_bytes() + self.pushes.heap_bytes()
    }
}
