//! Following another agent.

use super::body::{Agent, Phase};
use super::lay::{cast, is_layered};
use super::routes::Purpose;
use super::shared::Shared;
use super::throng::{Post, Throng};
use super::way::Mark;
use super::{AgentEventKind, AgentId};
use crate::context::Context;
use crate::crowd::WalkerId;
use nav_core::{Budget, Cell, Grid, Pause, Point};

/// A chaser has caught up when the gap between the bodies is this small, and sets off again when
/// it has grown by that much.
const CATCHING_GAP: f64 = 0.15;
const ESCAPE_GAP: f64 = 0.5;
/// It aims anew after this share of the time that the way to the target takes, within these limits
/// in seconds.
const AIMING_SHARE: f64 = 0.125;
const AIMING_PERIOD: [f64; 2] = [0.05, 2.0];
/// It looks this many cells ahead of the target at most, and runs straight at what is no farther.
const SIGHT: f64 = 256.0;
/// It doesn't run straight over ground that is this much dearer than the cheapest.
const MAX_DIRECT_COST: f64 = 1.1;
/// D* Lite follows a goal that has moved by up to this many cells, for up to that many seconds.
const MAX_RETARGET: u32 = 8;
const REFRESH_PERIOD: f64 = 5.0;

#[derive(Debug)]
pub(super) struct Chase {
    pub target: AgentId,
    intercept: bool,
    /// As of this step.
    pub quarry: Option<WalkerId>,
    /// When it last aimed, and the target's velocity then.
    aimed: (f64, Point),
    /// When it last asked for a whole route.
    planned_at: f64,
    pub throng: Throng,
}

impl Chase {
    pub(super) fn new(target: AgentId, intercept: bool) -> Self {
        let never = f64::NEG_INFINITY;
        Self {
            target,
            intercept,
            quarry: None,
            aimed: (never, Point::default()),
            planned_at: never,
            throng: Throng::default(),
        }
    }

    pub(super) fn is_like(&self, other: &Self) -> bool {
        (self.target, self.intercept) == (other.target, other.intercept)
    }
}

/// What a chaser knows of its target.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sighting {
    position: Point,
    /// A passable cell at or near `position`.
    cell: Cell,
    velocity: Point,
    /// None while it is on its way.
    post: Option<Post>,
    /// How many chase it.
    pack: u32,
    radius: f64,
    /// How far it is going, as the crow flies.
    range: f64,
    walker: Option<WalkerId>,
    is_distant: bool,
}

impl Agent {
    /// Each of its chasers looks once in every step, of which this is number `step`.
    pub(super) fn sighting(&mut self, step: u64) -> Sighting {
        let pack = self.pack.count_in(step);
        let ahead = self.way.target().filter(|_| self.is_distant());
        let goal = self.goal.filter(|_| self.chase.is_none());
        let rests = self.phase != Phase::Travelling || self.is_homing;
        let home = self.home.filter(|_| rests && !self.is_external());
        let stays = rests || self.options.speed == 0.0;
        Sighting {
            post: stays.then(|| Post {
                at: home.map_or(self.position, |home| home.centre()),
                layer: home.unwrap_or(self.cell).layer,
            }),
            pack,
            position: self.position,
            cell: ahead.map_or(self.cell, |mark| mark.cell),
            velocity: self.velocity,
            radius: self.options.radius,
            range: goal.map_or(SIGHT, |goal| self.position.distance(goal.centre()).min(SIGHT)),
            walker: self.walker,
            is_distant: self.is_distant(),
        }
    }

    /// Whether it has come as near to its target as its profile lets it, and stands there.
    pub(super) fn is_at_bay(&self) -> bool {
        self.chase.is_some()
            && self.velocity == Point::default()
            && self.way.length_ahead(self.position) < CATCHING_GAP
    }

    /// Whether it chases, and has only a few steps left.
    pub(super) fn is_in_throng(&self) -> bool {
        self.chase.as_ref().is_some_and(|chase| {
            let bodies = 2.0 * self.options.radius + self.options.arrival_radius;
            self.way.is_last
                && self.way.length_ahead(self.position) <= bodies + chase.throng.gap(false)
        })
    }

    /// Its straight run at the target may no longer be legal.
    pub(super) fn lose_sight(&mut self) {
        self.way.clear();
        if let Some(chase) = &mut self.chase {
            chase.aimed.0 = f64::NEG_INFINITY;
        }
    }

    /// Keeps its way aimed at the target, or stops if that is gone.
    pub(super) fn pursue(
        &mut self,
        target: Option<Sighting>,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (Some(target), Some(chase)) = (target, &mut self.chase) else {
            self.stop(shared);
            shared.tell(self.id, AgentEventKind::TargetLost);
            return Ok(());
        };
        chase.quarry = target.walker;
        let (aimed_at, known_velocity) = chase.aimed;
        let distance = self.position.distance(target.position);
        let slack = if self.phase == Phase::Resting { ESCAPE_GAP } else { 0.0 };
        let bodies = self.options.radius + target.radius;
        let gap = distance - bodies - self.options.arrival_radius;
        if self.crossing.is_some() {
            return Ok(());
        } else if self.settle_in_throng(&target, gap, shared)
            || gap <= CATCHING_GAP + slack && self.can_touch(&target, context, budget)?
        {
            if self.phase != Phase::Resting {
                self.arrive(shared);
            }
            return Ok(());
        } else if self.phase == Phase::Resting {
            self.phase = Phase::Travelling;
            self.lose_sight();
        }
        let [shortest, longest] = AIMING_PERIOD;
        let mut period = (AIMING_SHARE * distance / self.options.speed).min(longest).max(shortest);
        if target.velocity.distance(known_velocity) > 0.25 * self.options.speed {
            period /= 4.0;
        }
        if shared.now >= aimed_at + period || self.way.is_finished() && !self.is_at_bay() {
            self.aim(&target, shared, context, budget)?;
            self.chase.iter_mut().for_each(|chase| chase.aimed = (shared.now, target.velocity));
        }
        Ok(())
    }

    /// Whether others keep it from a target that is `gap` away, and it has caught up as far as it
    /// can. If they keep it from the nearest cell to one that it can't reach, it stands at bay.
    fn settle_in_throng(&mut self, target: &Sighting, gap: f64, shared: &mut Shared) -> bool {
        let (is_resting, is_in_throng) = (self.phase == Phase::Resting, self.is_in_throng());
        let Some(Chase { throng, .. }) = self.chase.as_deref_mut() else { return false };
        throng.fit(target.pack, self.options.radius);
        let is_close = gap <= throng.gap(is_resting);
        let reach = 2.0 * self.options.radius + throng.gap(true);
        let is_by_bay = throng.bay.is_some_and(|bay| self.position.distance(bay.centre()) <= reach);
        let is_among = self.walker.is_some() && (is_close || is_in_throng || is_by_bay);
        let post = target.post.filter(|_| is_among);
        let Some(has_tried) = throng.wait(post, shared.now, self.options.speed) else {
            return false;
        };
        if is_close {
            return is_resting || has_tried && is_in_throng;
        } else if has_tried && is_in_throng && self.velocity != Point::default() {
            throng.bay = self.goal;
            self.drop_way(shared);
        }
        false
    }

    fn can_touch(
        &self,
        target: &Sighting,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        if self.is_distant() || target.is_distant {
            return Ok(self.cell.layer == target.cell.layer);
        }
        let is_on_cell = target.position.cell() == target.cell.on(0);
        let at = if is_on_cell { target.position } else { target.cell.centre() };
        let mark = Mark { at, ..Mark::on(target.cell) };
        Ok(self.sees(&mark, 0.0, context.graph(self.profile), budget)?.is_some())
    }

    fn aim(
        &mut self,
        target: &Sighting,
        shared: &mut Shared,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let mut aim = Mark::on(target.cell);
        if !(self.is_distant() || target.is_distant) {
            let (grid, ahead) = (context.graph(self.profile), self.meeting_point(target));
            let sight = cast(grid, (target.position, target.cell.layer), ahead, 0.1, budget)?;
            if sight.end.cell() == sight.cell.on(0) && grid.cost(sight.cell)?.is_some() {
                aim = Mark { at: sight.end, ..Mark::on(sight.cell) };
            } else if let Some(cell) = self.way_out_on_floor(target.cell, grid, budget)? {
                // The target may stand where the chaser's profile can't.
                aim = Mark::on(cell);
            }
            if self.chase.as_mut().is_some_and(|chase| chase.throng.keeps_from(aim.cell)) {
                return Ok(());
            }
            let length = self.position.distance(aim.at);
            let limit = length * grid.min_cost().to_f64() * MAX_DIRECT_COST;
            let limit = if length < 2.0 { f64::INFINITY } else { limit };
            let radius = if length < 2.0 { 0.05 } else { self.clearance() };
            if length <= SIGHT
                && self.progress.shunned.is_none_or(|(_, until)| until <= shared.now)
                && let Some(cost) = self.sees(&aim, radius, grid, budget)?.filter(|&it| it <= limit)
            {
                let is_layered = is_layered(grid, self.cell, aim.cell)?;
                self.run_at(Mark { cost, is_layered, ..aim }, shared);
                return Ok(());
            }
        }
        self.route_to(aim.cell, shared);
        Ok(())
    }

    /// Where the target will be when the chaser gets there, if both go straight.
    fn meeting_point(&self, target: &Sighting) -> Point {
        let (at, v, speed) = (target.position, target.velocity, self.options.speed);
        let pace = v.distance(Point::default());
        if pace == 0.0 || !self.chase.as_ref().is_some_and(|chase| chase.intercept) {
            return at;
        }
        // The first root of |offset + v t| = speed × t, in the form that holds at equal speeds.
        let (dx, dy) = (at.x - self.position.x, at.y - self.position.y);
        let (away, gap) = (dx * v.x + dy * v.y, dx * dx + dy * dy);
        let closing = (away * away + (speed * speed - pace * pace) * gap).sqrt() - away;
        let time = if closing > 0.0 { gap / closing } else { gap.sqrt() / speed };
        let time = time.min(target.range / pace);
        Point::new(at.x + v.x * time, at.y + v.y * time)
    }

    fn run_at(&mut self, aim: Mark, shared: &mut Shared) {
        self.drop_way(shared);
        let way = &mut self.way;
        way.marks.extend([Mark { at: self.position, ..Mark::on(self.cell) }, aim]);
        (way.next, way.is_last, way.scale, way.beyond) = (1, true, 1.0, 0.0);
        way.settle();
        (self.phase, self.goal, self.is_astray) = (Phase::Travelling, Some(aim.cell), false);
    }

    /// Moves its goal to `cell`, if that is worth a search and the last one is answered.
    fn route_to(&mut self, cell: Cell, shared: &mut Shared) {
        let (way, Some(chase)) = (&self.way, &mut self.chase) else { return };
        let has_plan = way.revision.is_some() || self.phase == Phase::CutOff;
        let moved = self.goal.filter(|_| has_plan).map_or(u32::MAX, |old| old.steps_to(cell));
        let is_fresh = shared.now < chase.planned_at + REFRESH_PERIOD;
        let tolerance = if is_fresh { self.cell.steps_to(cell) / 8 } else { 0 };
        let is_same = moved <= tolerance && self.goal.is_some_and(|old| old.layer == cell.layer);
        if is_same || self.ask.is_some() || self.needs.adopt {
            return;
        }
        self.goal = Some(cell);
        if is_fresh && moved <= MAX_RETARGET && way.is_last && way.leg.start().is_some() {
            self.needs.repair = true;
            self.queue(shared);
        } else {
            chase.planned_at = shared.now;
            self.ask(Purpose::Order, shared);
        }
    }
}
