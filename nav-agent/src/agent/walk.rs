//! One agent's step. With nobody near, it moves exactly along its marks and reads no cells. In
//! company, or under the game's physics, it only says where it wants to go.

use super::body::{Agent, Phase};
use super::lay::{cast, segment_cost};
use super::motion::{Step, rate_between};
use super::shared::Shared;
use super::way::{Mark, touches};
use crate::context::Context;
use crate::crowd::{self, Wish};
use nav_core::{Budget, Grid, Pause, Point};
use nav_stream::Reader;

/// More marks are laid when fewer than this many cells or seconds of them are left.
const LOOKAHEAD_CELLS: f64 = 16.0;
const LOOKAHEAD_SECONDS: f64 = 0.5;
/// Games draw a straight line between the positions of two updates. Where those are at most this
/// many cells apart, an agent waits at a corner rather than let that line cut a wall.
const MAX_CHORD: f64 = 4.0;
/// A steered agent has reached a corner when it is this near.
const CORNER_REACH: f64 = 0.2;
/// The same for its goal: the crowd can get it all but exactly there, and physics can't.
const CROWD_REACH: f64 = 0.03;
const PHYSICS_REACH: f64 = 0.25;
/// A steered agent looks for its marks in each new cell, and after this many seconds in one.
const ORIENTING_PERIOD: f64 = 0.25;

impl Agent {
    #[inline]
    pub(super) fn take_step(
        &mut self,
        step: Step,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        if self.is_external() {
            if self.position.cell() != self.cell.on(0) {
                self.check_footing(shared, context, budget)?;
            }
            self.place(self.velocity, shared);
        } else if self.shove != Point::default() && self.crossing.is_none() {
            self.take_shove(shared, context.graph(self.profile), budget)?;
        }
        if self.phase != Phase::Travelling && self.crossing.is_none() {
            self.stand();
            return Ok(());
        }
        self.look_ahead(step, shared, context, budget);
        if self.crossing.is_none() && self.must_steer(step, shared, context, budget)? {
            return self.steer(step, shared, context.graph(self.profile), budget);
        }
        if self.is_astray && self.crossing.is_none() {
            self.orient(self.clearance(), shared, context.graph(self.profile), budget)?;
            self.is_astray = self.way.target().is_none();
        }
        self.set_pace(self.distance_left(), step.dt);
        let outcome = self.walk(step, shared, context, budget);
        if self.phase == Phase::Travelling && self.pace > 0.0 {
            self.place(self.desired_velocity, shared);
        } else if self.position != self.origin {
            self.refresh_walker(shared);
        }
        outcome
    }

    #[inline]
    fn must_steer(
        &self,
        step: Step,
        shared: &Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let walker = self.walker.filter(|_| shared.now >= self.progress.squeezes_until);
        Ok(self.is_external()
            || walker.is_some_and(|id| !shared.crowd.is_alone(id, step.dt))
            || walker.is_some()
                && self.is_astray
                && self.is_threading(context.graph(self.profile), budget)?)
    }

    /// Whether its way leads through the very corners of cells, as on a slope that is too steep to
    /// climb straight. No ray from beside that line is clear, but the crowd slides a body through.
    fn is_threading(&self, grid: &mut Reader, budget: &mut Budget) -> Result<bool, Pause> {
        let Some(mark) = self.way.target().filter(|mark| mark.link.is_none()) else {
            return Ok(false);
        };
        let (here, there) = (self.cell, mark.cell);
        Ok(here.x.abs_diff(there.x) == here.y.abs_diff(there.y)
            && !grid.tile(here.leaf())?.is_level()
            && self.sees(mark, self.clearance(), grid, budget)?.is_none()
            && segment_cost(grid, &Mark::on(here), mark, 0.0, budget)?.is_some())
    }

    /// Takes on what the crowd has made of its wish, or where others have shoved it.
    pub(super) fn follow_crowd(&mut self, motion: &crowd::Motion, dt: f64, shared: &mut Shared) {
        if motion.hindered {
            self.note_hindrance(motion, dt, shared.now);
        }
        if !self.is_external() {
            (self.position, self.cell) = (motion.at, motion.at.cell().on(motion.layer));
            self.is_astray = true;
            self.activate(shared);
        }
        if self.phase == Phase::Travelling {
            self.desired_velocity = motion.velocity;
            if motion.settled && self.chase.is_none() && self.is_level_with_goal() {
                self.arrive(shared);
            }
        } else if let Some(home) = self.home.filter(|_| motion.is_lost && self.chase.is_none())
            && self.phase == Phase::Resting
        {
            self.send(home, shared);
            (self.home, self.is_homing) = (None, true);
        }
    }

    /// The crowd sees goals from above. On a ramp, though, the layers differ within one floor.
    fn is_level_with_goal(&self) -> bool {
        self.goal.is_some_and(|goal| {
            let direct = self.position.distance(goal.centre());
            goal.layer == self.cell.layer || self.way.remaining(self.position) <= 2.0 * direct + 2.0
        })
    }

    /// The way to where it stops.
    #[inline]
    fn distance_left(&self) -> f64 {
        let rest = if self.way.is_last { 0.0 } else { self.way.beyond.max(LOOKAHEAD_CELLS) };
        let short =
            if self.chase.is_some() { -LOOKAHEAD_CELLS } else { self.options.arrival_radius };
        (self.way.length_ahead(self.position) + rest - short).max(0.0)
    }

    #[inline]
    fn place(&self, velocity: Point, shared: &mut Shared) {
        if let Some(id) = self.walker {
            shared.crowd.place(id, self.position, self.cell.layer, velocity);
        }
    }

    /// Sees to it that its marks don't run out.
    #[inline]
    pub(super) fn look_ahead(
        &mut self,
        step: Step,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) {
        let (way, speed) = (&self.way, self.options.speed);
        let wanted = (speed * LOOKAHEAD_SECONDS).clamp(LOOKAHEAD_CELLS, 4.0 * LOOKAHEAD_CELLS);
        let runs_out = !way.is_last && way.length_ahead(self.position) < wanted;
        if !(runs_out && way.revision.is_some() && way.route.status().has_route()) {
            return;
        }
        self.needs.extend = true;
        self.queue(shared);
        // In an update so long that it would outrun them, it can't wait for its turn.
        if speed * step.update_dt > wanted / 2.0 {
            let mut work = Budget::unlimited();
            let _ = self.think(shared, context, &mut work);
            budget.spend(work.spent());
        }
    }

    /// Moves exactly along its marks.
    #[inline]
    fn walk(
        &mut self,
        step: Step,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let mut time = step.dt;
        loop {
            if self.crossing.is_some() {
                let Some(spare) = self.cross(time, shared, context) else { break };
                time = spare;
            }
            if self.way.next == self.way.marks.len() {
                self.look_ahead(step, shared, context, budget);
            }
            let left = self.distance_left();
            if self.chase.is_none() && left <= 1e-9 && self.may_stop_short() || self.has_come() {
                self.arrive(shared);
            }
            let Some(&mark) = self.way.target() else { break };
            if let Some(link) = mark.link {
                self.board(link, shared);
                continue;
            }
            let (gap, stride) = (self.position.distance(mark.at), self.pace * time);
            let is_short = self.may_stop_short() && left < stride.min(gap);
            let stride = if is_short { left } else { stride };
            let to =
                if stride < gap { self.position.towards(mark.at, stride / gap) } else { mark.at };
            if gap > 0.0 && self.pace > 0.0 {
                self.desired_velocity = rate_between(self.position, mark.at, gap / self.pace);
            }
            if !self.move_to(to, &mark, step, context, budget)? || stride < gap && !is_short {
                return Ok(());
            } else if is_short {
                self.arrive(shared);
                break;
            }
            (self.way.next, self.turned_at) = (self.way.next + 1, self.origin);
            time = if gap > 0.0 { (time - gap / self.pace).max(0.0) } else { time };
        }
        self.stand();
        Ok(())
    }

    #[inline]
    fn may_stop_short(&self) -> bool {
        self.options.arrival_radius > 0.0 && self.way.safe > 0
    }

    #[inline]
    fn has_come(&self) -> bool {
        self.way.is_finished() && self.chase.is_none()
    }

    /// Moves to a point on the way to `mark`, unless the update's chord would then cut a wall.
    #[inline]
    fn move_to(
        &mut self,
        to: Point,
        mark: &Mark,
        step: Step,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let (stride, layer) = (self.options.speed * step.update_dt, self.cell.layer);
        let may_cut = self.turned_at == self.origin && self.position != self.origin;
        if may_cut && (self.clearance()..=MAX_CHORD).contains(&stride) {
            let start = (self.origin, self.origin_layer);
            if !cast(context.graph(self.profile), start, to, 0.0, budget)?.clear {
                return Ok(false);
            }
        }
        let mut cell = to.cell().on(layer);
        if to == mark.at {
            cell = mark.cell;
        } else if mark.is_layered && cell != self.cell {
            let sight = cast(context.graph(self.profile), (self.position, layer), to, 0.0, budget)?;
            cell.layer = if sight.clear { sight.cell.layer } else { mark.cell.layer };
        }
        (self.position, self.cell) = (to, cell);
        Ok(true)
    }

    /// Heads for its next mark from wherever it is.
    fn steer(
        &mut self,
        Step { dt, update_dt }: Step,
        shared: &mut Shared,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (cell, time) = self.oriented;
        if cell != self.cell || shared.now >= time + ORIENTING_PERIOD {
            // The crowd slides a body round corners, so a thin line of sight will do for it.
            let radius = if self.walker.is_some() { 0.0 } else { self.clearance() };
            if !self.is_threading(grid, budget)? {
                self.orient(radius, shared, grid, budget)?;
            }
            self.oriented = (self.cell, shared.now);
        }
        self.pass_marks(dt, shared);
        let Some(mark) = self.way.target().filter(|_| self.crossing.is_none()).copied() else {
            self.stand();
            return Ok(());
        };
        self.set_pace(self.distance_left(), dt);
        // Physics keeps a velocity for a whole update, and must not overshoot the mark with it.
        let least = if self.is_external() { update_dt } else { dt };
        let time = (self.position.distance(mark.at) / self.pace).max(least).max(1e-9);
        self.desired_velocity = rate_between(self.position, mark.at, time);
        if let Some(id) = self.walker {
            let goal = self.goal.filter(|_| self.chase.is_none()).map(|goal| goal.centre());
            let quarry = self.chase.as_ref().and_then(|chase| chase.quarry);
            let passage = self.way.passage(self.position);
            shared.crowd.steer(id, Wish { velocity: self.desired_velocity, goal, passage, quarry });
        }
        self.watch_progress(mark.at, dt, shared);
        Ok(())
    }

    /// Ticks off the marks that a steered agent is near enough to.
    fn pass_marks(&mut self, dt: f64, shared: &mut Shared) {
        while let Some(&mark) = self.way.target() {
            if let Some(link) = mark.link {
                return self.board(link, shared);
            }
            let reach = match self.way.marks.get(self.way.next + 1) {
                Some(after) if after.link.is_some() => self.boarding_reach(mark.at, dt),
                None if self.is_external() => PHYSICS_REACH,
                None if self.way.is_last => CROWD_REACH.min(self.options.speed * dt),
                _ => CORNER_REACH,
            };
            if self.position.distance(mark.at) > reach {
                break;
            }
            self.way.next += 1;
        }
        if self.has_come() || self.may_stop_short() && self.distance_left() == 0.0 {
            self.arrive(shared);
        }
    }

    /// Makes its next mark the last of those that a body of `radius` can go straight to at no more
    /// cost. If it sees none, it lays new ones.
    fn orient(
        &mut self,
        radius: f64,
        shared: &mut Shared,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Some(mark) = self.way.target() else { return Ok(()) };
        let mut cost = match mark.link {
            None => self.sees(mark, radius, grid, budget)?,
            Some(_) => Some(0.0).filter(|_| self.way.marks[self.way.next - 1].cell == self.cell),
        };
        let shunned = self.progress.shunned.filter(|&(_, until)| shared.now < until);
        while let Some([mark, after]) =
            self.way.marks[..self.way.safe][self.way.next..].first_chunk()
            && self.options.smooth
            && mark.link.or(after.link).is_none()
            && shunned.is_none_or(|(area, _)| !touches(self.position, after.at, area.grown(1)))
            && let Some(direct) = self.sees(after, radius, grid, budget)?
            && cost.is_none_or(|cost| direct <= cost + after.cost)
        {
            let is_layered = mark.is_layered || after.is_layered;
            (self.way.next, cost) = (self.way.next + 1, Some(direct));
            self.way.marks[self.way.next].is_layered = is_layered;
        }
        if cost.is_some() {
            Ok(())
        } else if self.needs.adopt || self.needs.repair {
            // Either of them lays new marks, once it is the agent's turn.
            self.way.safe = self.way.next;
            Ok(())
        } else if self.way.leg.start().is_none() {
            self.lose_sight();
            Ok(())
        } else {
            self.rejoin(shared, grid, budget)
        }
    }
}
