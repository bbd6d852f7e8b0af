//! From cells to marks: taking on a route, a leg at a time, and finding back to it.
//!
//! Each function here reads all that it needs before it changes the agent, so one that meets an
//! absent page can simply be called again.

use super::body::Agent;
use super::routes::Purpose;
use super::shared::{Shared, Tools};
use super::way::{Mark, nearest_step, touches};
use crate::context::Context;
use nav_core::{
    BoxSearch, Budget, Cell, Corner, Grid, LinkEnd, Path, Pause, Point, Ray, Rect, Sight,
    SmoothOptions,
};
use nav_stream::Reader;

/// The steps that are moved from the route to the leg at a time.
const LEG_STEPS: u64 = 64;
/// A stray agent joins its leg this many steps on, by a walk that keeps within the margin.
const JOIN_AHEAD: u64 = 6;
const JOIN_MARGIN: i32 = 8;
/// How far ahead chunks are fetched, in cost.
const PREFETCH_COST: f32 = 160.0;

impl Agent {
    /// Swaps its marks for those of a new route, which begins where it stood when it asked.
    pub(super) fn adopt(
        &mut self,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (grid, tools) = (context.graph(self.profile), &mut shared.tools);
        let Some(taken) = self.draft_from_route(grid, tools)? else {
            self.ask_anew(Purpose::Mend, shared);
            return Ok(());
        };
        let moved = tools.draft.start().map_or(0, |start| start.steps_to(self.cell));
        let step = nearest_step(&tools.draft, 0, 2 * u64::from(moved), self.cell);
        if !(self.join_draft(step, grid, tools, budget)? && self.lay(grid, tools, budget)?) {
            self.ask_anew(Purpose::Order, shared);
            return Ok(());
        }
        self.way.taken = 0.0;
        self.consume_route(taken, shared, context);
        self.way.reserve();
        Ok(())
    }

    /// Appends the route's next steps to the leg, refining them first if need be.
    pub(super) fn extend(
        &mut self,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (grid, tools) = (context.graph(self.profile), &mut shared.tools);
        let route = &mut self.way.route;
        let missing = LEG_STEPS.saturating_sub(route.path().steps());
        if tools.planning == Some(self.id) || missing > 0 && !route.is_complete() {
            if tools.planning.replace(self.id) != Some(self.id) {
                tools.planner.start_extending(missing);
            }
            tools.planner.step(grid, budget, route)?;
            tools.planning = None;
        }
        if !route.status().has_route() {
            self.ask(Purpose::Refit, shared);
            return Ok(());
        }
        let Some(taken) = self.draft_from_route(grid, tools)? else {
            self.ask_anew(Purpose::Mend, shared);
            return Ok(());
        };
        self.smooth_draft(grid, tools, budget)?;

        let (passed, way) = (self.way.next.saturating_sub(1), &mut self.way);
        way.marks.drain(..passed);
        way.next -= passed;
        let (dropped, joint) = (way.marks[0].step, way.marks.len() - 1);
        way.marks.iter_mut().for_each(|mark| mark.step -= dropped);
        drop_front(&mut way.leg, dropped, &mut tools.spare[0]);
        let shifted = |mark: &Mark| Mark { step: mark.step + way.leg.steps(), ..*mark };
        way.marks.extend(tools.marks[1..].iter().map(shifted));
        way.leg.follow(tools.draft.waypoints());
        // The joint is a corner only because the leg happened to end there. Keeping it is safe.
        let _ = self.cut_joint(joint, grid, budget);
        self.way.settle();
        self.consume_route(taken, shared, context);
        Ok(())
    }

    /// Lays new marks from where it has strayed to. It asks for a route if no short walk will do.
    pub(super) fn rejoin(
        &mut self,
        shared: &mut Shared,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (step, tools) = (self.way.step_near(self.cell), &mut shared.tools);
        tools.draft.clone_from(&self.way.leg);
        if !(self.join_draft(step, grid, tools, budget)? && self.lay(grid, tools, budget)?) {
            self.ask_anew(Purpose::Order, shared);
        }
        Ok(())
    }

    /// Makes the draft its leg, which must begin on its cell. False if the draft is not legal.
    pub(super) fn lay(
        &mut self,
        grid: &mut Reader,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let Some(cost) = tools.draft.cost(grid)? else { return Ok(false) };
        self.smooth_draft(grid, tools, budget)?;
        // The centre of its own cell is always in reach, but seldom worth the visit.
        let skips_centre = match tools.marks.get(1).filter(|second| second.link.is_none()) {
            Some(second) => self.sees(second, self.clearance(), grid, budget)?.is_some(),
            None => false,
        };
        let way = &mut self.way;
        way.leg.clone_from(&tools.draft);
        way.marks.clone_from(&tools.marks);
        way.settle();
        let smoothed = way.marks[0].cost_left;
        way.scale = if smoothed > 0.0 { cost.to_f64() / smoothed } else { 1.0 };
        (way.next, self.is_astray) = (skips_centre.into(), false);
        Ok(true)
    }

    /// The cost of going straight to `mark`, if a body of `radius` can.
    pub(super) fn sees(
        &self,
        mark: &Mark,
        radius: f64,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Option<f64>, Pause> {
        let is_on_cell = self.position.cell().on(self.cell.layer) == self.cell;
        let eye = if is_on_cell { self.position } else { self.cell.centre() };
        reach(grid, (eye, self.cell.layer), mark, radius, budget)
    }

    /// Copies the front of the route to the draft. Its cost, if it is still legal.
    fn draft_from_route(&self, grid: &mut Reader, tools: &mut Tools) -> Result<Option<f64>, Pause> {
        tools.spare[0].clone_from(self.way.route.path());
        tools.draft.clear();
        tools.spare[0].move_front(LEG_STEPS, &mut tools.draft);
        Ok(tools.draft.cost(grid)?.map(|cost| cost.to_f64()))
    }

    /// Takes off the route what [`draft_from_route`](Self::draft_from_route) copied.
    fn consume_route(&mut self, cost: f64, shared: &mut Shared, context: &mut Context) {
        let (way, spare) = (&mut self.way, &mut shared.tools.spare[0]);
        spare.clear();
        way.route.take_front(LEG_STEPS, spare);
        way.taken += cost;
        way.is_last = way.route.is_complete() && way.route.path().steps() == 0;
        way.beyond = if way.is_last { 0.0 } else { (way.route.cost() - way.taken).max(0.0) };

        let mut ahead = 0.0;
        context.prefetch(way.route.path().end().unwrap_or(self.cell));
        for hop in way.route.hops() {
            context.prefetch(hop.next);
            ahead += hop.cost;
            if ahead > PREFETCH_COST {
                break;
            }
        }
        self.close_window(shared);
        self.needs.repair |= self.crosses_shunned(shared.now);
        self.activate(shared);
    }

    /// Cuts the draft off before `step`, and leads it there from the agent's cell.
    fn join_draft(
        &self,
        step: u64,
        grid: &mut Reader,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let Tools { draft, spare: [scrap, walk], joiner, .. } = tools;
        drop_front(draft, step, scrap);
        if draft.start() == Some(self.cell) {
            return Ok(true);
        }
        let stretches = draft.waypoints().array_windows().take_while(|[_, to]| to.link.is_none());
        let before_link = stretches.map(|[from, to]| u64::from(from.cell.steps_to(to.cell))).sum();
        drop_front(draft, JOIN_AHEAD.min(before_link), scrap);
        let Some(to) = draft.start() else { return Ok(false) };
        let area = Rect::spanning(self.cell, to).grown(JOIN_MARGIN);
        let fits = area.width().max(area.height()) <= BoxSearch::MAX_SIDE;
        if !(fits && joiner.solve(grid, area, self.cell, to, walk, budget)?) {
            return Ok(false);
        }
        walk.follow(draft.waypoints());
        draft.clone_from(walk);
        Ok(true)
    }

    /// Turns the draft, which must be legal, into the marks of `tools`.
    fn smooth_draft(
        &self,
        grid: &mut Reader,
        tools: &mut Tools,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Tools { draft, smoother, corners, marks, .. } = tools;
        marks.clear();
        // The smoother knows nothing of a shunned spot, and would cut straight through it.
        if self.options.smooth && self.progress.shunned.is_none() {
            let (mut options, mut work) = (SmoothOptions::default(), Budget::unlimited());
            (options.radius, options.rounding) = (self.clearance(), self.options.rounding);
            smoother.start(draft, options);
            smoother.step(grid, &mut work, corners)?;
            budget.spend(work.spent());
            let on =
                |it: &Corner| Mark { at: it.at, link: it.link, step: it.step, ..Mark::on(it.cell) };
            marks.extend(corners.iter().map(on));
        } else {
            for waypoint in draft.waypoints() {
                let steps =
                    |last: &Mark| waypoint.link.map_or(last.cell.steps_to(waypoint.cell), |_| 1);
                let step = marks.last().map_or(0, |last| last.step + u64::from(steps(last)));
                marks.push(Mark { link: waypoint.link, step, ..Mark::on(waypoint.cell) });
            }
        }
        for index in 1..marks.len() {
            let (from, mark) = (marks[index - 1], &mut marks[index]);
            let length = from.at.distance(mark.at);
            mark.cost = segment_cost(grid, &from, mark, 0.0, budget)?.unwrap_or(length);
            mark.is_layered = mark.link.is_none() && is_layered(grid, from.cell, mark.cell)?;
        }
        budget.spend(40 + draft.steps());
        Ok(())
    }

    /// Drops the mark at `joint` if the agent can do without it at no more cost.
    fn cut_joint(
        &mut self,
        joint: usize,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (way, radius) = (&self.way, self.clearance());
        let Some(&[mark, after]) = way.marks.get(joint..).and_then(<[_]>::first_chunk) else {
            return Ok(());
        };
        let is_free = self.options.smooth && self.progress.shunned.is_none() && !self.is_astray;
        if !is_free || joint < way.next.max(1) || mark.link.or(after.link).is_some() {
            return Ok(());
        }
        let mut from = way.marks[joint - 1];
        if joint == way.next {
            from =
                Mark { at: self.position, step: way.step_near(self.cell), ..Mark::on(self.cell) };
        }
        let old = segment_cost(grid, &from, &mark, 0.0, budget)?.unwrap_or(0.0) + after.cost;
        let new = segment_cost(grid, &from, &after, radius, budget)?;
        if let Some(cost) = new.filter(|&cost| cost <= old) {
            let is_layered = is_layered(grid, from.cell, after.cell)?;
            self.way.marks[joint - 1] = from;
            self.way.marks[joint + 1] = Mark { cost, is_layered, ..after };
            self.way.marks.remove(joint);
        }
        Ok(())
    }
}

/// The cost of the walk or link from one mark to the next, if it is legal.
pub(super) fn segment_cost(
    grid: &mut Reader,
    from: &Mark,
    to: &Mark,
    radius: f64,
    budget: &mut Budget,
) -> Result<Option<f64>, Pause> {
    let Some(link) = to.link else {
        return reach(grid, (from.at, from.cell.layer), to, radius, budget);
    };
    let is_it = |end: &LinkEnd| (end.id, end.here, end.there) == (link, from.cell, to.cell);
    let end = grid.tile(from.cell.leaf())?.links().find(is_it);
    let cost = end.filter(|end| end.leaves).map(|end| end.cost.to_f64());
    Ok(grid.cost(to.cell)?.and(cost))
}

/// Casts a ray in one piece.
pub(super) fn cast(
    grid: &mut Reader,
    (from, layer): (Point, u8),
    to: Point,
    radius: f64,
    budget: &mut Budget,
) -> Result<Sight, Pause> {
    let mut work = Budget::unlimited();
    let sight = Ray::new(from, layer, to, radius).cast(grid, &mut work)?;
    budget.spend(work.spent());
    Ok(sight)
}

/// Whether there are several layers anywhere between two cells.
pub(super) fn is_layered(grid: &mut Reader, from: Cell, to: Cell) -> Result<bool, Pause> {
    for leaf in Rect::spanning(from, to).leaves() {
        let is_passed = touches(from.centre(), to.centre(), leaf.rect().grown(1));
        if is_passed && grid.tile(leaf)?.layers() > 1 {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn drop_front(path: &mut Path, steps: u64, scrap: &mut Path) {
    scrap.clear();
    path.move_front(steps, scrap);
}

fn reach(
    grid: &mut Reader,
    from: (Point, u8),
    to: &Mark,
    radius: f64,
    budget: &mut Budget,
) -> Result<Option<f64>, Pause> {
    let sight = cast(grid, from, to.at, radius, budget)?;
    Ok((sight.clear && sight.cell == to.cell).then_some(sight.cost))
}
