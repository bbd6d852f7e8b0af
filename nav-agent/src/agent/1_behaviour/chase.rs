//! Following another agent.

use super::goal::{Contact, Goal, GoalKind, Quarry};
use crate::agent::cells::{cast, straight_cost};
use crate::agent::floor;
use crate::agent::id::AgentId;
use crate::agent::roster::{Agent, Place};
use crate::agent::tuning::{AIM_PERIOD, CATCH_GAP, CLEARANCE, ESCAPE_GAP, GOAL_DRIFT, SIGHT};
use nav_core::{Budget, Cell, Grid, Pause, Point};
use nav_hpa::island;
use nav_stream::Reader;

/// What a chaser is told of its target.
pub(super) struct Target<'a> {
    pub agent: Agent<'a>,
    /// The next passable cell on its way, if it is distant.
    pub bound_for: Option<Cell>,
    pub post: Option<Place>,
    /// Where it is going.
    pub end: Option<Point>,
}

#[derive(Debug)]
pub(super) struct Chase {
    pub target: AgentId,
    intercept: bool,
    /// When it last aimed, and the target's velocity then.
    aimed: Option<(f64, Point)>,
    /// When the target last doubled back. It is not expected to hold its course for longer again.
    turned_at: f64,
    /// The goal that it has arrived at.
    settled: Option<Goal>,
    /// The cell that it last aimed at.
    pub wanted: Option<Cell>,
    /// A cell that it can't get to, and the nearest that it can.
    stand_in: Option<[Cell; 2]>,
}

impl Chase {
    pub(super) fn new(target: AgentId, intercept: bool) -> Self {
        let (aimed, settled, wanted, stand_in) = Default::default();
        Self { target, intercept, aimed, turned_at: f64::NEG_INFINITY, settled, wanted, stand_in }
    }

    pub(super) fn is_after(&self, target: AgentId, intercept: bool) -> bool {
        (self.target, self.intercept) == (target, intercept)
    }

    pub(super) fn has_caught_up(&self) -> bool {
        self.settled_at().is_some_and(|it| !it.is_out_of_reach || it.contact == Contact::Touching)
    }

    pub(super) fn has_fallen_short(&self) -> bool {
        self.settled.is_some() && !self.has_caught_up()
    }

    pub(super) fn make_do(&mut self, wanted: Cell, near: Cell) {
        (self.stand_in, self.aimed) = ((near != wanted).then_some([wanted, near]), None);
    }

    pub(super) fn is_stand_in_stale(&self) -> bool {
        self.stand_in.is_some_and(|[barred, _]| Some(barred) != self.wanted)
    }

    /// Stops at `goal`. True if it has caught up, and isn't just as near as its profile can get.
    pub(super) fn settle(&mut self, goal: &Goal) -> bool {
        self.settled = Some(*goal);
        self.has_caught_up()
    }

    /// From now on only touching the target keeps it from setting off.
    pub(super) fn unsettle(&mut self) {
        let has_caught_up = self.has_caught_up();
        self.settled.take_if(|_| !has_caught_up);
        if let Some(Goal { kind: GoalKind::Chase(quarry), .. }) = &mut self.settled {
            quarry.post = None;
        }
    }

    /// Brings `goal` up to date. True if it was aimed anew.
    pub(super) fn pursue(
        &mut self,
        agent: Agent,
        target: &Target,
        goal: &mut Option<Goal>,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        let (slot, post, contact) =
            (target.agent.slot, target.post, self.contact(agent, target, grid, budget)?);
        if self.has_caught_up() {
            let posts = self.settled_at().and_then(|quarry| quarry.post).zip(post);
            let stays = match posts {
                Some((old, new)) if is_same_spot(old, new) => true,
                Some(_) => contact == Contact::Touching,
                None => contact != Contact::Apart,
            };
            if stays {
                return Ok(false);
            }
            (self.settled, self.aimed) = (None, None);
        }
        if !self.is_due(agent, target.agent) && (goal.is_some() || self.settled.is_some()) {
            if let Some(Goal { kind: GoalKind::Chase(quarry), .. }) = goal {
                (quarry.post, quarry.contact) = (post, contact);
            }
            return Ok(false);
        }
        let velocity = target.agent.pose.velocity;
        if self.aimed.is_some_and(|(_, old)| old.x * velocity.x + old.y * velocity.y < 0.0) {
            self.turned_at = agent.now;
        }
        let (mut place, mut is_out_of_reach) = self.aim(agent, target, grid, budget)?;
        self.wanted = Some(place.cell);
        if let Some([barred, near]) = self.stand_in {
            let land = island(grid, place.cell)?;
            if place.cell == barred || land == island(grid, barred)? && land != island(grid, near)?
            {
                (place, is_out_of_reach) = (near.into(), true);
            } else {
                self.stand_in = None;
            }
        }
        self.aimed = Some((agent.now, velocity));
        if self.settled.is_some_and(|old| old.place == place) && contact != Contact::Touching {
            return Ok(false);
        }
        let kind = GoalKind::Chase(Quarry { slot, post, contact, is_out_of_reach });
        (self.settled, *goal) = (None, Some(Goal { place, kind }));
        Ok(true)
    }

    fn settled_at(&self) -> Option<&Quarry> {
        self.settled.as_ref().and_then(Goal::quarry)
    }

    fn contact(
        &self,
        agent: Agent,
        target: &Target,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<Contact, Pause> {
        let (options, other) = (agent.options, target.agent);
        let slack = if self.has_caught_up() { ESCAPE_GAP } else { 0.0 };
        let reach = options.radius + other.options.radius + options.arrival_radius + CATCH_GAP;
        if agent.pose.position.distance(other.pose.position) > reach + slack {
            return Ok(Contact::Apart);
        } else if agent.is_distant() || other.is_distant() {
            return Ok(Contact::Unseen);
        }
        let there = Place { at: other.place().on_cell(), cell: other.pose.cell };
        let is_clear = straight_cost(grid, [agent.place(), there], 0.0, budget)?.is_some();
        Ok(if is_clear { Contact::Touching } else { Contact::Apart })
    }

    fn is_due(&self, agent: Agent, target: Agent) -> bool {
        let (Some((time, velocity)), speed) = (self.aimed, agent.options.speed) else {
            return true;
        };
        let distance = agent.pose.position.distance(target.pose.position);
        let period = (GOAL_DRIFT * distance / speed.max(1e-9)).clamp(AIM_PERIOD[0], AIM_PERIOD[1]);
        let has_turned = target.pose.velocity.distance(velocity) > speed / 4.0;
        agent.now >= time + if has_turned { period / 4.0 } else { period }
    }

    /// Where to head, and whether that is only the nearest to where the target stands.
    fn aim(
        &self,
        agent: Agent,
        target: &Target,
        grid: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(Place, bool), Pause> {
        let Place { at, cell } = target.agent.place();
        if agent.is_distant() || target.agent.is_distant() {
            return Ok((target.bound_for.unwrap_or(cell).into(), false));
        }
        let ahead = self.meeting_point(agent, target);
        let sight = cast(grid, (at, cell.layer), ahead, CLEARANCE[0], budget)?;
        if sight.end.cell() == sight.cell.on(0) && grid.cost(sight.cell)?.is_some() {
            return Ok((Place { at: sight.end, cell: sight.cell }, false));
        }
        let nearest = floor::snap(grid, cell, Some(agent.pose.cell), budget)?.unwrap_or(cell);
        Ok((nearest.into(), nearest != cell))
    }

    /// Where the target will be when the chaser gets there, if both go straight.
    fn meeting_point(&self, agent: Agent, target: &Target) -> Point {
        let (at, v) = (target.agent.pose.position, target.agent.pose.velocity);
        let (speed, pace) = (agent.options.speed, v.distance(Point::default()));
        if pace == 0.0 || !self.intercept {
            return at;
        }
        // The first root of |offset + v t| = speed × t, in the form that holds at equal speeds.
        let (dx, dy) = (at.x - agent.pose.position.x, at.y - agent.pose.position.y);
        let (away, gap) = (dx * v.x + dy * v.y, dx * dx + dy * dy);
        let closing = (away * away + (speed * speed - pace * pace) * gap).sqrt() - away;
        let time = if closing > 0.0 { gap / closing } else { gap.sqrt() / speed };
        let time = time.min(target.end.map_or(SIGHT, |end| at.distance(end).min(SIGHT)) / pace);
        let time = time.min(agent.now - self.turned_at);
        Point::new(at.x + v.x * time, at.y + v.y * time)
    }
}

/// One column with another layer is another floor.
fn is_same_spot(a: Place, b: Place) -> bool {
    a.at.distance(b.at) <= ESCAPE_GAP && (a.cell == b.cell || a.cell.steps_to(b.cell) > 0)
}
