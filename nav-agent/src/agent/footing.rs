//! Keeping agents on passable cells: stepping out of new obstacles, and pushes.

use super::Agents;
use super::body::{Agent, Phase};
use super::distant::NEAR_MARGIN;
use super::lay::cast;
use super::routes::Purpose;
use super::shared::{Shared, Tools};
use crate::context::Context;
use nav_core::{Budget, Cell, Grid, NearestPassable, Pause, Point, Rect};
use nav_hpa::island;
use nav_stream::Reader;

/// An agent that is buried deeper than this many cells stays where it is.
const MAX_ESCAPE: u32 = 256;
/// The goal's side is looked for when the way out is no longer than this.
const MAX_CHOICE: u32 = 16;
/// How many of the cells that a buried agent could have walked to are looked at: first a few, which
/// get it out from under a crate, and then more.
const ESCAPE_CELLS: [usize; 3] = [64, 512, 4096];

impl Agents {
    /// Frees whoever stands on a blocked cell. This doesn't wait for room in the budget.
    pub(super) fn check_footings(&mut self, context: &mut Context, budget: &mut Budget) {
        let mut unsure = std::mem::take(&mut self.shared.unsure);
        unsure.retain(|&id| {
            let agent = self.agents.get_mut(id);
            agent.is_some_and(|it| it.check_footing(&mut self.shared, context, budget).is_err())
        });
        self.shared.earlier.take_if(|_| unsure.is_empty());
        self.shared.unsure = unsure;
    }
}

impl Agent {
    pub(super) fn check_footing(
        &mut self,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        // The game may carry an external agent over anything while it rides a link.
        if self.is_distant() || self.is_external() && self.crossing.is_some() {
            return Ok(());
        } else if self.can_be_distant() && !context.is_near(self.position, NEAR_MARGIN) {
            self.become_distant(shared);
        } else {
            let (grid, under) =
                (context.graph(self.profile), self.position.cell().on(self.cell.layer));
            budget.spend(2);
            if grid.cost(under)?.is_some() {
                self.cell = under;
            } else if let Some(cell) = self.escape(under, shared, context, budget)? {
                if cell != self.cell {
                    self.step_out(cell, shared);
                }
            } else {
                self.give_up(shared);
            }
        }
        if self.ask.is_some() {
            shared.wishing.push_back(self.id);
        }
        Ok(())
    }

    /// Where it goes when a commit has buried it at `from`. It keeps to the cells that it could
    /// have walked to before, so that it doesn't come out behind a wall that was always there.
    fn escape(
        &self,
        from: Cell,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let Shared { earlier, tools: Tools { spread, .. }, .. } = shared;
        if let Some(earlier) = earlier {
            for count in ESCAPE_CELLS {
                let mut work = Budget::unlimited();
                spread.start(from, count, 0.0);
                let cells = context
                    .look_back(earlier, self.profile, |grid| spread.step(grid, &mut work))?;
                budget.spend(work.spent());
                let best = self.best_footing(
                    from,
                    cells.iter().copied(),
                    context.graph(self.profile),
                    budget,
                )?;
                if best.is_some() {
                    return Ok(best);
                } else if cells.len() < count {
                    break;
                }
            }
        }
        let grid = context.graph(self.profile);
        match self.is_external() {
            // Its game may well have reported the wrong layer.
            true => self.way_out(from, grid, budget),
            false => self.way_out_on_floor(from, grid, budget),
        }
    }

    /// The passable cell nearest to `from`, whatever lies between.
    pub(super) fn way_out(
        &self,
        from: Cell,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let mut work = Budget::unlimited();
        let nearest = NearestPassable::new(from, MAX_ESCAPE).step(grid, &mut work)?;
        budget.spend(work.spent());
        let Some(nearest) = nearest else { return Ok(None) };
        let reach @ 1..=MAX_CHOICE = from.steps_to(nearest) else { return Ok(Some(nearest)) };
        let around = Rect::from(from).grown(reach as i32 + 1);
        self.best_footing(from, around.cells().map(|it| it.on(nearest.layer)), grid, budget)
    }

    /// As [`way_out`](Self::way_out), but it stays on its floor if that has room near by.
    pub(super) fn way_out_on_floor(
        &self,
        from: Cell,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let nearest = self.way_out(from, grid, budget)?;
        if nearest.is_none_or(|cell| cell.layer == from.layer) {
            return Ok(nearest);
        }
        for reach in [1, 4, MAX_CHOICE as i32] {
            let around = Rect::from(from).grown(reach).cells().map(|it| it.on(from.layer));
            if let Some(cell) = self.best_footing(from, around, grid, budget)? {
                return Ok(Some(cell));
            }
        }
        Ok(nearest)
    }

    /// The passable one of `cells` that is nearest to `from`. Of several, one from which the goal
    /// can be reached, and then the one nearest to it.
    fn best_footing(
        &self,
        from: Cell,
        cells: impl Iterator<Item = Cell>,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let goal = self.goal.unwrap_or(from);
        let home = island(grid, goal)?;
        let distance = |a: Cell, b: Cell| a.centre().distance(b.centre());
        let mut best = (f64::INFINITY, true, f64::INFINITY, None);
        for cell in cells {
            let away = distance(from, cell);
            if away <= best.0 && grid.cost(cell)?.is_some() {
                budget.spend(16);
                let choice = (away, island(grid, cell)? != home, distance(cell, goal), Some(cell));
                best = if choice < best { choice } else { best };
            }
        }
        Ok(best.3)
    }

    fn step_out(&mut self, cell: Cell, shared: &mut Shared) {
        if self.is_external() {
            (self.cell, self.is_astray) = (cell, true);
        } else {
            let (centre, play) = (cell.centre(), 0.5 - self.clearance());
            let near = |at: f64, middle: f64| at.clamp(middle - play, middle + play);
            let at = Point::new(near(self.position.x, centre.x), near(self.position.y, centre.y));
            self.jump(at, cell, shared);
        }
        if self.ask.is_some() || self.phase == Phase::CutOff {
            self.ask(Purpose::Order, shared);
        }
    }

    /// Moves by the pushes that wait, sliding along the walls that it meets.
    pub(super) fn take_shove(
        &mut self,
        shared: &mut Shared,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (mut at, mut cell, mut by) = (self.position, self.cell, self.shove);
        for _ in 0..3 {
            let to = Point::new(at.x + by.x, at.y + by.y);
            let sight = cast(grid, (at, cell.layer), to, self.clearance(), budget)?;
            if sight.end.cell().on(sight.cell.layer) != sight.cell {
                break;
            }
            (at, cell) = (sight.end, sight.cell);
            let (left, normal) = (Point::new(to.x - at.x, to.y - at.y), sight.normal);
            let into_wall = left.x * normal.x + left.y * normal.y;
            by = Point::new(left.x - into_wall * normal.x, left.y - into_wall * normal.y);
        }
        (self.shove, self.home) = (Point::default(), Some(cell));
        self.jump(at, cell, shared);
        if self.phase == Phase::CutOff {
            self.review(Purpose::Shortcut, shared);
        }
        Ok(())
    }
}
