//! String pulling: from cells to corners. A corridor is made from a new route, extended a leg at a
//! time, rejoined from off the path, and led to a goal that has moved.

use super::corridor::{Corner, drop_front, nearest_step, steps_on_foot};
use super::follower::{Follower, Scratch, Work};
use super::spread::spread;
use crate::agent::cells::{in_one_piece, is_layered, straight_cost};
use crate::agent::paths::Reason;
use crate::agent::tuning::{
    CLEARANCE, LEG_STEPS, LOCAL_REACH, LOOKAHEAD, MAX_DIRECT_COST, REJOIN_STEPS, SIGHT,
};
use nav_core::{BoxSearch, Budget, Cell, Grid, LinkEnd, Pause, Rect, SmoothOptions};
use nav_stream::Reader;

/// Which part of its route an agent pulls corners for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leg {
    /// The short start of a way that thousands may be waiting for. Its turns will do as corners.
    Rough,
    Inner,
    Last,
}

impl Follower {
    /// Swaps its corridor for that of a new route, which begins where it stood when it asked.
    pub(super) fn adopt(&mut self, work: &mut Work) -> Result<(), Pause> {
        let Some(cost) = draft_leg(work)? else {
            self.replan(work, Reason::Cut);
            return Ok(());
        };
        let (draft, cell) = (&work.scratch.draft, work.agent.pose.cell);
        let moved = draft.start().map_or(0, |start| start.steps_to(cell));
        let step = nearest_step(draft, 0, 2 * u64::from(moved), cell);
        let leg =
            match (work.paths.is_last_leg(work.agent.slot), work.paths.is_led(work.agent.slot)) {
                (true, _) => Leg::Last,
                (false, true) => Leg::Rough,
                (false, false) => Leg::Inner,
            };
        if !(join_draft(step, work)? && self.pull_leg(leg, work)?) {
            self.replan(work, Reason::Order);
            return Ok(());
        }
        work.scratch.windows.close(&mut self.window);
        (self.needs.repair, self.needs.shorten, self.needs.rejoin) = (false, false, false);
        self.take_leg(cost, work);
        if leg == Leg::Inner {
            // Room for the legs to come, so that walking on seldom allocates.
            let corners = &mut self.corridor.corners;
            corners.reserve_exact((LEG_STEPS as usize * 3 / 8).saturating_sub(corners.len()));
            self.corridor.cells.reserve(LEG_STEPS as usize);
        }
        Ok(())
    }

    /// Appends the route's next leg.
    pub(super) fn extend(&mut self, work: &mut Work) -> Result<(), Pause> {
        if self.corridor.beyond.is_none()
            || !work.paths.refine(work.agent, work.grids, work.budget)?
        {
            return Ok(());
        }
        let Some(cost) = draft_leg(work)? else {
            self.replan(work, Reason::Cut);
            return Ok(());
        };
        let leg = if work.paths.is_last_leg(work.agent.slot) { Leg::Last } else { Leg::Inner };
        self.find_corners(leg, work)?;
        // A corridor that ends in a lane has to lead on from there, or else back to its cells.
        let (end, mut start) = (self.corridor.corners.last().copied(), work.scratch.corners[0]);
        let skips_start = self.take_lane(end.unwrap_or(start), leg, work)?;
        if let Some(end) = end.filter(|_| !skips_start) {
            let grid = work.grids.get(work.agent.grid);
            start.cost = segment_cost(grid, &end, &start, 0.0, work.budget)?.unwrap_or(0.0);
            start.is_layered = is_layered(grid, end.cell, start.cell)?;
            work.scratch.corners[0] = start;
        }
        let (corridor, scratch) = (&mut self.corridor, &mut *work.scratch);
        let (passed, is_safe) =
            (corridor.next.saturating_sub(1), corridor.safe == corridor.corners.len());
        corridor.corners.drain(..passed);
        (corridor.next, corridor.safe) = (corridor.next - passed, corridor.safe - passed);
        let (dropped, joint) = (corridor.corners[0].step, corridor.corners.len() - 1);
        corridor.corners.iter_mut().for_each(|corner| corner.step -= dropped);
        drop_front(&mut corridor.cells, dropped, &mut scratch.spare[0]);
        let shifted = |it: &Corner| Corner { step: it.step + corridor.cells.steps(), ..*it };
        corridor.corners.extend(scratch.corners[skips_start.into()..].iter().map(shifted));
        corridor.cells.follow(scratch.draft.waypoints());
        let safe = corridor.safe;
        if is_safe && !corridor.corners[joint].is_wide {
            // To keep the joint does no harm.
            _ = self.cut_joint(joint, work);
        }
        self.corridor.sum_up();
        self.corridor.safe = if is_safe { self.corridor.safe } else { safe };
        self.take_leg(cost, work);
        Ok(())
    }

    /// Pulls new corners from where it has strayed to. It asks for a route if no short walk will do.
    pub(super) fn rejoin(&mut self, work: &mut Work) -> Result<(), Pause> {
        work.scratch.draft.clone_from(&self.corridor.cells);
        let step = self.corridor.step_near(work.agent.pose.cell);
        if !(join_draft(step, work)? && self.pull(work)?) {
            self.replan(work, Reason::Order);
        }
        Ok(())
    }

    /// Leads the corridor to a goal that has moved, or else leaves that to a new route.
    pub(super) fn retarget(&mut self, work: &mut Work) -> Result<(), Pause> {
        if work.goal.is_moving() && self.run_straight(work)? {
            return Ok(());
        }
        if self.corridor.end().is_some() && self.mend_end(work)? {
            work.paths.note_mend(work.agent, work.goal.place.cell);
        } else {
            work.paths.retarget(work.agent, work.goal, self.corridor.beyond.is_some());
        }
        Ok(())
    }

    /// Makes the draft its corridor, which must begin on its cell. False if the draft isn't legal.
    pub(super) fn pull(&mut self, work: &mut Work) -> Result<bool, Pause> {
        self.pull_leg(if self.corridor.beyond.is_some() { Leg::Inner } else { Leg::Last }, work)
    }

    fn pull_leg(&mut self, leg: Leg, work: &mut Work) -> Result<bool, Pause> {
        let agent = work.agent;
        let Some(cost) = work.scratch.draft.cost(work.grids.get(agent.grid))? else {
            return Ok(false);
        };
        self.find_corners(leg, work)?;
        self.take_lane(work.scratch.corners[0], leg, work)?;
        // The centre of its own cell is always in reach, but seldom worth the visit.
        let skips_centre = match work.scratch.corners.get(1).filter(|it| it.link.is_none()) {
            Some(second) => {
                let (grid, ends) = (work.grids.get(agent.grid), [agent.place(), second.place()]);
                straight_cost(grid, ends, agent.clearance(), work.budget)?.is_some()
            }
            None => false,
        };
        let corridor = &mut self.corridor;
        corridor.cells.clone_from(&work.scratch.draft);
        corridor.corners.clone_from(&work.scratch.corners);
        corridor.sum_up();
        let pulled = corridor.corners[0].cost_left;
        corridor.scale = if pulled > 0.0 { cost.to_f64() / pulled } else { 1.0 };
        (corridor.next, self.on_path) = (skips_centre.into(), Some(agent.pose.position));
        Ok(true)
    }

    /// Leads a corridor that ends in the goal's cell to the very point.
    pub(super) fn end_on_goal(&mut self, work: &mut Work) {
        let (corridor, agent, goal) = (&mut self.corridor, work.agent, work.goal.place);
        let is_due = corridor.safe == corridor.corners.len() && !work.goal.is_moving();
        if !is_due || corridor.end().is_none_or(|end| end.cell != goal.cell || end == goal) {
            return;
        }
        let last = corridor.corners.len() - 1;
        let (end, grid) = (corridor.corners[last], work.grids.get(agent.grid));
        let from =
            if corridor.next >= last { agent.place() } else { corridor.corners[last - 1].place() };
        let is_direct = agent.options.smooth
            && end.link.is_none()
            && straight_cost(grid, [from, goal], agent.clearance(), work.budget)
                .is_ok_and(|cost| cost.is_some());
        if is_direct {
            (corridor.corners[last].at, corridor.next) = (goal.at, corridor.next.min(last));
        } else {
            let cost = end.at.distance(goal.at);
            corridor.corners.push(Corner { step: end.step, cost, ..Corner::at(goal) });
        }
        corridor.sum_up();
    }

    /// Makes the goal its only corner, if that is in sight over cheap ground.
    fn run_straight(&mut self, work: &mut Work) -> Result<bool, Pause> {
        let (agent, to, grid) = (work.agent, work.goal.place, work.grids.get(work.agent.grid));
        let length = agent.pose.position.distance(to.at);
        if length > SIGHT || self.penalty.is_some() {
            return Ok(false);
        }
        // The last steps go over any ground, and to a target that may lean on a wall.
        let (limit, radius) = match work.goal.quarry() {
            _ if length < 2.0 => (f64::INFINITY, CLEARANCE[0] / 2.0),
            // A formation's trail has weighed the ground.
            None => (f64::INFINITY, agent.clearance()),
            Some(_) => (length * grid.min_cost().to_f64() * MAX_DIRECT_COST, agent.clearance()),
        };
        let cost = straight_cost(grid, [agent.place(), to], radius, work.budget)?;
        let Some(cost) = cost.filter(|&cost| cost <= limit) else { return Ok(false) };
        let is_layered = is_layered(grid, agent.pose.cell, to.cell)?;
        let pace = self.pace;
        self.clear(work.scratch);
        work.paths.forget(agent.slot);
        let corridor = &mut self.corridor;
        corridor
            .corners
            .extend([Corner::at(agent.place()), Corner { cost, is_layered, ..Corner::at(to) }]);
        corridor.sum_up();
        (corridor.next, corridor.scale) = (1, 1.0);
        (self.pace, self.on_path) = (pace, Some(agent.pose.position));
        Ok(true)
    }

    /// Searches the last steps of the corridor again, for a goal near its end. True if it ends at
    /// the goal now.
    fn mend_end(&mut self, work: &mut Work) -> Result<bool, Pause> {
        let (cells, goal) = (&self.corridor.cells, work.goal.place.cell);
        let Some(end) = cells.end().filter(|end| end.steps_to(goal) <= LOCAL_REACH as u32) else {
            return Ok(false);
        };
        if end == goal {
            return Ok(true);
        }
        let here = self.corridor.step_near(work.agent.pose.cell);
        let Scratch { draft, spare: [tail, walk], joiner, .. } = work.scratch;
        tail.clone_from(cells);
        draft.clear();
        tail.move_front(here.max(cells.steps().saturating_sub(LOOKAHEAD)), draft);
        while steps_on_foot(tail) < tail.steps() {
            tail.move_front(steps_on_foot(tail) + 1, draft);
        }
        let (from, grid) = (tail.start().unwrap_or(end), work.grids.get(work.agent.grid));
        if !search_near(joiner, grid, [from, goal], walk, work.budget)? {
            return Ok(false);
        }
        draft.follow(walk.waypoints());
        Ok(join_draft(here, work)? && self.pull(work)?)
    }

    fn take_leg(&mut self, cost: f64, work: &mut Work) {
        let spare = &mut work.scratch.spare[0];
        self.corridor.beyond = work.paths.take_leg(work.agent.slot, cost, spare, work.grids);
        self.needs.retarget |=
            self.corridor.end().is_some_and(|end| end.cell != work.goal.place.cell);
    }

    /// Turns the draft, which must be legal, into the corners of the scratch.
    fn find_corners(&self, leg: Leg, work: &mut Work) -> Result<(), Pause> {
        let Scratch { draft, smoother, pulled, corners, .. } = work.scratch;
        let (agent, grid) = (work.agent, work.grids.get(work.agent.grid));
        corners.clear();
        // The smoother knows nothing of a penalty area, and would cut straight through it.
        if agent.options.smooth && self.penalty.is_none() && leg != Leg::Rough {
            let mut options = SmoothOptions::default();
            (options.radius, options.rounding) = (agent.clearance(), agent.options.rounding);
            smoother.start(draft, options);
            in_one_piece(work.budget, |budget| smoother.step(grid, budget, pulled))?;
            let corner = |it: &nav_core::Corner| Corner {
                at: it.at,
                link: it.link,
                step: it.step,
                ..Corner::at(it.cell)
            };
            corners.extend(pulled.iter().map(corner));
        } else {
            for turn in draft.waypoints() {
                let steps = |last: &Corner| turn.link.map_or(last.cell.steps_to(turn.cell), |_| 1);
                let step = corners.last().map_or(0, |last| last.step + u64::from(steps(last)));
                corners.push(Corner { link: turn.link, step, ..Corner::at(turn.cell) });
            }
        }
        for index in 1..corners.len() {
            let (from, corner) = (corners[index - 1], &mut corners[index]);
            let length = from.at.distance(corner.at);
            corner.cost = segment_cost(grid, &from, corner, 0.0, work.budget)?.unwrap_or(length);
            corner.is_layered = corner.link.is_none() && is_layered(grid, from.cell, corner.cell)?;
        }
        work.budget.spend(if leg == Leg::Rough { 32 } else { 40 + draft.steps() });
        Ok(())
    }

    /// Shifts the corners of the scratch into its lane, if it has one. True if it can go to the
    /// second straight `from` where it will be.
    fn take_lane(&self, from: Corner, leg: Leg, work: &mut Work) -> Result<bool, Pause> {
        let (agent, Scratch { corners, shifts, .. }) = (work.agent, &mut *work.scratch);
        let lane =
            work.paths.lane(agent.slot).filter(|_| leg != Leg::Rough && self.penalty.is_none());
        let Some(lane) = lane else { return Ok(!from.is_wide) };
        let (manner, grid) =
            ((lane, agent.clearance(), leg == Leg::Last), work.grids.get(agent.grid));
        spread((from, corners), manner, shifts, grid, work.budget)
    }

    /// Drops the corner at which a leg happened to end, if the agent can do without it.
    fn cut_joint(&mut self, joint: usize, work: &mut Work) -> Result<(), Pause> {
        let (corridor, agent) = (&mut self.corridor, work.agent);
        let Some(&[corner, after]) = corridor.corners.get(joint..).and_then(<[_]>::first_chunk)
        else {
            return Ok(());
        };
        let is_free = agent.options.smooth
            && self.penalty.is_none()
            && self.on_path == Some(agent.pose.position);
        if !is_free || joint < corridor.next.max(1) || corner.link.or(after.link).is_some() {
            return Ok(());
        }
        let (mut from, grid) = (corridor.corners[joint - 1], work.grids.get(agent.grid));
        if joint == corridor.next {
            from =
                Corner { step: corridor.step_near(agent.pose.cell), ..Corner::at(agent.place()) };
        }
        let old = segment_cost(grid, &from, &corner, 0.0, work.budget)?.unwrap_or(0.0) + after.cost;
        let new = segment_cost(grid, &from, &after, agent.clearance(), work.budget)?;
        if let Some(cost) = new.filter(|&cost| cost <= old) {
            let is_layered = is_layered(grid, from.cell, after.cell)?;
            corridor.corners[joint - 1] = from;
            corridor.corners[joint + 1] = Corner { cost, is_layered, ..after };
            corridor.corners.remove(joint);
        }
        Ok(())
    }
}

/// Copies the route's next leg to the draft. Its cost, if it is still legal.
fn draft_leg(work: &mut Work) -> Result<Option<f64>, Pause> {
    let Scratch { draft, spare: [spare, _], .. } = work.scratch;
    work.paths.peek_leg(work.agent.slot, draft, spare);
    Ok(draft.cost(work.grids.get(work.agent.grid))?.map(|cost| cost.to_f64()))
}

/// Cuts the draft off before `step`, and leads it there from the agent's cell.
fn join_draft(step: u64, work: &mut Work) -> Result<bool, Pause> {
    let Scratch { draft, spare: [scrap, walk], joiner, .. } = work.scratch;
    let (from, grid) = (work.agent.pose.cell, work.grids.get(work.agent.grid));
    drop_front(draft, step, scrap);
    if draft.start() == Some(from) {
        return Ok(true);
    }
    drop_front(draft, REJOIN_STEPS.min(steps_on_foot(draft)), scrap);
    let Some(to) = draft.start() else { return Ok(false) };
    if !search_near(joiner, grid, [from, to], walk, work.budget)? {
        return Ok(false);
    }
    walk.follow(draft.waypoints());
    draft.clone_from(walk);
    Ok(true)
}

/// Whether a walk between two cells keeps near them.
fn search_near(
    search: &mut BoxSearch,
    grid: &mut Reader,
    [from, to]: [Cell; 2],
    walk: &mut nav_core::Path,
    budget: &mut Budget,
) -> Result<bool, Pause> {
    let area = Rect::spanning(from, to).grown(LOCAL_REACH);
    let fits = area.width().max(area.height()) <= BoxSearch::MAX_SIDE;
    Ok(fits && search.solve(grid, area, from, to, walk, budget)?)
}

/// The cost of the walk or link from one corner to the next, if it is legal.
pub(super) fn segment_cost(
    grid: &mut Reader,
    from: &Corner,
    to: &Corner,
    radius: f64,
    budget: &mut Budget,
) -> Result<Option<f64>, Pause> {
    let Some(link) = to.link else {
        return straight_cost(grid, [from.place(), to.place()], radius, budget);
    };
    let is_it = |end: &LinkEnd| (end.id, end.here, end.there) == (link, from.cell, to.cell);
    let end = grid.tile(from.cell.leaf())?.links().find(is_it);
    let cost = end.filter(|end| end.leaves).map(|end| end.cost.to_f64());
    Ok(grid.cost(to.cell)?.and(cost))
}
