//! One step along the corridor. It reads one agent and writes only that agent's row, so the agents
//! can be taken in any order, in slices or at once.

use super::corridor::{Corner, nearest_step};
use super::follower::Follower;
use super::pull::segment_cost;
use crate::agent::behaviour::Goal;
use crate::agent::cells::{cast, straight_cost, touches};
use crate::agent::roster::{Agent, Place, velocity_between};
use crate::agent::tuning::{
    CORNER_REACH, CREEP, CROWD_REACH, LOOK_PERIOD, LOOKAHEAD, MAX_CHORD, PHYSICS_REACH,
};
use nav_core::{Budget, Cell, Grid, Pause, Point};
use nav_stream::Reader;

/// One of the equal parts of an update, in seconds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TimeStep {
    pub dt: f64,
    /// Of the whole update.
    pub update_dt: f64,
}

/// What avoidance has to do with an agent in this step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Company {
    /// It avoids nobody.
    Ignored,
    /// Nobody is in sight.
    Alone,
    Crowded,
}

/// What an agent would do in one step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Intent {
    Stand,
    /// With nobody near, it goes exactly along its corners.
    Walk {
        to: Place,
        velocity: Point,
    },
    /// In company, or under the game's physics, it only has a preferred velocity.
    Steer {
        velocity: Point,
    },
}

impl Follower {
    #[inline]
    pub(super) fn step(
        &mut self,
        (agent, goal): (Agent, &Goal),
        company: Company,
        step: TimeStep,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Intent, Pause> {
        let is_off_path = self.on_path != Some(agent.pose.position);
        let is_steered = agent.is_external()
            || company == Company::Crowded
            || company == Company::Alone
                && is_off_path
                && self.is_threading(agent, grid, budget)?;
        if is_steered {
            let (cell, time) = self.looked;
            if cell != agent.pose.cell || agent.now >= time + LOOK_PERIOD {
                // The crowd slides a body round corners, so a thin line of sight will do for it.
                let radius = if company == Company::Ignored { agent.clearance() } else { 0.0 };
                if !self.is_threading(agent, grid, budget)? {
                    self.look(agent, radius, grid, budget)?;
                }
                self.looked = (agent.pose.cell, agent.now);
            }
            return Ok(self.steer(agent, goal, step));
        }
        if is_off_path {
            self.look(agent, agent.clearance(), grid, budget)?;
        }
        self.walk(agent, goal, step, grid, budget)
    }

    /// The way to where it stops.
    #[inline]
    pub(super) fn distance_left(&self, agent: Agent, goal: &Goal, position: Point) -> f64 {
        let runs_on = goal.is_moving() || self.corridor.end() != Some(goal.place);
        let more = match runs_on {
            true => self.corridor.beyond.unwrap_or(0.0).max(LOOKAHEAD as f64),
            false => -agent.options.arrival_radius,
        };
        (self.corridor.length_ahead(position) + more).max(0.0)
    }

    /// Speeds up or slows down over `dt` seconds, with `left` cells to go before it stops.
    #[inline]
    fn set_pace(&mut self, agent: Agent, goal: &Goal, left: f64, dt: f64) {
        let (options, mut wanted) = (agent.options, agent.speed().min(goal.pace()));
        if left < options.slowing_radius {
            wanted *= (left / options.slowing_radius).max(CREEP);
        }
        self.pace = options.acceleration.map_or(wanted, |rate| {
            // The fastest from which steps that are each slower by `change` stop in time.
            let change = rate * dt;
            let stoppable = (0.25 * change * change + 2.0 * rate * left).sqrt() - 0.5 * change;
            let wanted = wanted.min(stoppable.max(change));
            wanted.clamp(self.pace - change, self.pace + change).min(options.top_speed())
        });
    }

    /// Goes exactly along its corners, up to a link at most. On one floor it reads no cells.
    #[inline]
    fn walk(
        &mut self,
        agent: Agent,
        goal: &Goal,
        step: TimeStep,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Intent, Pause> {
        let (mut here, origin) = (agent.place(), agent.pose.origin);
        let left = self.distance_left(agent, goal, here.at);
        self.set_pace(agent, goal, left, step.dt);
        let stops_short = agent.options.arrival_radius > 0.0
            && self.corridor.end() == Some(goal.place)
            && !goal.is_moving();
        let mut stride = (self.pace * step.dt).min(if stops_short { left } else { f64::INFINITY });
        let (mut next, mut turned_at, mut velocity) =
            (self.corridor.next, self.turned_at, Point::default());
        while let Some(corner) =
            self.corridor.corners[..self.corridor.safe].get(next).filter(|it| it.link.is_none())
        {
            let gap = here.at.distance(corner.at);
            if gap > 0.0 && self.pace > 0.0 {
                velocity = velocity_between(here.at, corner.at, gap / self.pace);
            }
            let mut to = corner.place();
            if stride < gap {
                to.at = here.at.towards(corner.at, stride / gap);
                to.cell = to.at.cell().on(here.cell.layer);
                if corner.is_layered && to.cell != here.cell {
                    let sight = cast(grid, (here.at, here.cell.layer), to.at, 0.0, budget)?;
                    to.cell.layer = if sight.clear { sight.cell.layer } else { corner.cell.layer };
                }
            }
            let may_cut = turned_at == origin.0
                && here.at != origin.0
                && (agent.clearance()..=MAX_CHORD)
                    .contains(&(agent.options.speed * step.update_dt));
            if may_cut && !cast(grid, origin, to.at, 0.0, budget)?.clear {
                break;
            }
            here = to;
            if stride < gap {
                break;
            }
            (next, turned_at, stride) = (next + 1, origin.0, stride - gap);
        }
        if self.corridor.ahead().is_empty() {
            self.pace = 0.0;
            return Ok(Intent::Stand);
        }
        (self.corridor.next, self.turned_at, self.on_path) = (next, turned_at, Some(here.at));
        Ok(Intent::Walk { to: here, velocity })
    }

    /// Ticks off the corners that it is near enough to, and heads for the next.
    fn steer(&mut self, agent: Agent, goal: &Goal, TimeStep { dt, update_dt }: TimeStep) -> Intent {
        let (corridor, position) = (&mut self.corridor, agent.pose.position);
        while let Some(corner) = corridor.ahead().first().filter(|it| it.link.is_none()) {
            let reach = match corridor.corners.get(corridor.next + 1) {
                Some(after) if after.link.is_some() => 0.5,
                None if agent.is_external() => PHYSICS_REACH,
                None if corridor.beyond.is_none() => CROWD_REACH.min(agent.options.speed * dt),
                _ => CORNER_REACH,
            };
            if position.distance(corner.at) > reach {
                let to = corner.at;
                self.set_pace(agent, goal, self.distance_left(agent, goal, position), dt);
                // Physics keeps a velocity for a whole update, and must not overshoot with it.
                let least = if agent.is_external() { update_dt } else { dt };
                let time = (position.distance(to) / self.pace).max(least).max(1e-9);
                return Intent::Steer { velocity: velocity_between(position, to, time) };
            }
            corridor.next += 1;
        }
        self.pace = 0.0;
        Intent::Stand
    }

    /// Makes its next corner the last of those that a body of `radius` can go straight to at no
    /// more cost. If it sees none, it stands until it has rejoined its corridor.
    fn look(
        &mut self,
        agent: Agent,
        radius: f64,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (position, Some(corner)) = (agent.pose.position, self.corridor.ahead().first()) else {
            return Ok(());
        };
        let mut sees =
            |corner: &Corner| straight_cost(grid, [agent.place(), corner.place()], radius, budget);
        let mut cost = match corner.link {
            None => sees(corner)?,
            Some(_) => (self.corridor.corners[self.corridor.next - 1].cell == agent.pose.cell)
                .then_some(0.0),
        };
        while let Some(&[corner, after]) = self.corridor.ahead().first_chunk()
            && agent.options.smooth
            && corner.link.or(after.link).is_none()
            && (!corner.is_wide || cost.is_none() || is_level_with(position, corner.at, after.at))
            && !self.penalties().iter().any(|area| touches(position, after.at, area.grown(1)))
            && let Some(direct) = sees(&after)?
            && cost.is_none_or(|cost| direct <= cost + after.cost)
        {
            (self.corridor.next, cost) = (self.corridor.next + 1, Some(direct));
            self.corridor.corners[self.corridor.next].is_layered |= corner.is_layered;
        }
        if cost.is_none() {
            (self.corridor.safe, self.needs.rejoin) = (self.corridor.next, true);
        }
        Ok(())
    }

    /// Whether its way leads through the very corners of cells, as on a slope that is too steep to
    /// climb straight. No ray from beside that line is clear, but the crowd slides a body through.
    fn is_threading(
        &self,
        agent: Agent,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let Some(corner) = self.corridor.ahead().first().filter(|it| it.link.is_none()) else {
            return Ok(false);
        };
        let (here, there) = (agent.pose.cell, corner.cell);
        Ok(here.x.abs_diff(there.x) == here.y.abs_diff(there.y)
            && !grid.tile(here.leaf())?.is_level()
            && straight_cost(grid, [agent.place(), corner.place()], agent.clearance(), budget)?
                .is_none()
            && segment_cost(grid, &Corner::at(here), corner, 0.0, budget)?.is_some())
    }

    /// For a squad's member, which goes from cell to cell: ticks off the corners that it has
    /// passed in `cell`, and gives the cell `steps` farther on.
    pub(super) fn cell_ahead(&mut self, cell: Cell, steps: u64) -> Cell {
        let (stop, corridor) = (self.next_stop(), &mut self.corridor);
        let step_of = |index: usize| corridor.corners[index.min(stop)].step;
        let (first, last) =
            (step_of(corridor.next.saturating_sub(1)), step_of(corridor.next) + steps);
        let last = last.min(step_of(stop));
        let nearest = nearest_step(&corridor.cells, first, last, cell);
        // A corridor may turn back on itself, and the member then skips the loop.
        let visits = (0..=last).zip(corridor.cells.cells()).filter(|&(_, on)| on == cell);
        let here = visits.last().map_or(nearest, |(step, _)| step.max(nearest));
        let target = corridor
            .cells
            .cells()
            .nth((here + steps) as usize)
            .filter(|_| here + steps < step_of(stop));
        corridor.next =
            (corridor.next..stop).find(|&it| step_of(it) > here).unwrap_or(stop.max(corridor.next));
        target.unwrap_or(corridor.corners[stop].cell)
    }

    /// Ticks off the end of the route or the start of a link, if a member stands on its centre.
    pub(super) fn pass_stop(&mut self, here: Place) {
        if !self.corridor.ahead().is_empty() {
            let (stop, corridor) = (self.next_stop(), &mut self.corridor);
            let is_end = stop + 1 == corridor.corners.len() && corridor.beyond.is_none();
            if here == corridor.corners[stop].cell.into() && (is_end || stop + 1 < corridor.safe) {
                corridor.next = stop + 1;
            }
        }
    }

    /// The corner at which the next link starts, or else the last that is safe.
    fn next_stop(&self) -> usize {
        let corridor = &self.corridor;
        let mut ahead = corridor.next.max(1)..corridor.safe;
        ahead.find(|&index| corridor.corners[index].link.is_some()).unwrap_or(corridor.safe) - 1
    }
}

/// Whether one who heads for `corner` has about drawn level with it, on the way to `after`.
fn is_level_with(position: Point, corner: Point, after: Point) -> bool {
    const PLAY: f64 = 3.0;
    position.distance(corner) < PLAY || position.distance(after) < corner.distance(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn along(turns: &[i32]) -> Follower {
        let mut follower = Follower::default();
        let corridor = &mut follower.corridor;
        for cell in turns.iter().map(|&x| Cell::new(x, 0)) {
            corridor.cells.walk_to(cell);
            corridor.corners.push(Corner { step: corridor.cells.steps(), ..Corner::at(cell) });
        }
        (corridor.next, corridor.safe) = (1, turns.len());
        follower
    }

    #[test]
    fn a_member_on_its_last_corner_has_finished() {
        for turns in [&[4][..], &[0, 4]] {
            let mut follower = along(turns);
            follower.pass_stop(Cell::new(4, 0).into());
            assert!(follower.corridor.is_finished());
        }
    }

    #[test]
    fn a_member_skips_a_loop_of_its_corridor() {
        assert_eq!(along(&[0, 10, -30]).cell_ahead(Cell::new(0, 0), 20), Cell::new(-20, 0));
    }
}
