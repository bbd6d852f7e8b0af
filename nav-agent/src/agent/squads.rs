//! Agents that a [`Squad`] moves. They keep their routes and marks, which tell the squad where
//! each is going; it decides which cells they take, and when.

use super::body::{Agent, Phase};
use super::motion::{Step, rate_between};
use super::shared::Shared;
use super::way::nearest_step;
use super::{AgentId, Agents};
use crate::context::Context;
use crate::group::{Squad, WindowSearch};
use nav_core::{Budget, Cell, Grid, Pause, Point};
use nav_stream::ProfileId;

/// A member aims this many steps down its leg, which is farther than it reserves.
const AIM_STEPS: u64 = 20;
/// What moving a member through one step costs, in units of work.
const MEMBER_WORK: u64 = 6;

/// An agent's place in a squad.
#[derive(Clone, Copy, Debug, Default)]
struct Seat {
    agent: Option<AgentId>,
    /// Where the squad last put it. If it is elsewhere, something else has moved it.
    at: Point,
    /// How far it still is from where the squad takes it to be, having joined off a cell's centre.
    lag: Point,
    /// Its goal and its cell when it last took aim.
    aimed: Option<(Cell, Cell)>,
}

/// The agents with one squad number and profile.
#[derive(Debug, Default)]
struct Roster {
    name: (u32, ProfileId),
    squad: Squad,
    seats: Vec<Seat>,
}

#[derive(Debug, Default)]
pub(super) struct Squads {
    rosters: Vec<Roster>,
    search: WindowSearch,
}

impl Squads {
    /// Seats `agent` in the squad that its options name, unless it has a seat there.
    pub(super) fn enrol(&mut self, agent: &Agent) {
        let Some(name) = agent.squad_name() else { return };
        let index = self.rosters.iter().position(|it| it.name == name).unwrap_or_else(|| {
            self.rosters.push(Roster { name, ..Roster::default() });
            self.rosters.len() - 1
        });
        let seats = &mut self.rosters[index].seats;
        if seats.iter().all(|seat| seat.agent != Some(agent.id)) {
            let seat = Seat { agent: Some(agent.id), ..Seat::default() };
            match seats.iter_mut().find(|seat| seat.agent.is_none()) {
                Some(free) => *free = seat,
                None => seats.push(seat),
            }
        }
    }

    /// Renews the reservations that are due. A squad that meets an absent page tries again later.
    pub(super) fn reserve(
        &mut self,
        context: &mut Context,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        for index in 0..self.rosters.len() {
            let Roster { name, squad, .. } = &mut self.rosters[index];
            if squad.plan(context.graph(name.1), &mut self.search, budget) == Err(Pause::Budget) {
                self.rosters.rotate_left(index);
                return Err(Pause::Budget);
            }
        }
        Ok(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let of = |it: &Roster| it.squad.heap_bytes() + it.seats.capacity() * size_of::<Seat>();
        self.rosters.iter().map(of).sum()
    }
}

impl Agents {
    /// Moves the members of all squads, and marks them so that nothing else does.
    pub(super) fn step_squads(&mut self, step: Step, context: &mut Context, budget: &mut Budget) {
        let Self { agents, shared, squads, .. } = self;
        squads.rosters.retain_mut(|Roster { name, squad, seats }| {
            let mut speed = f64::INFINITY;
            for (index, seat) in seats.iter_mut().enumerate() {
                let agent = seat.agent.and_then(|id| agents.get_mut(id));
                let Some(agent) = agent.filter(|agent| agent.squad_name() == Some(*name)) else {
                    seat.agent = None;
                    squad.leave(index);
                    continue;
                };
                agent.in_squad = seat.keep(agent, squad, index, context);
                if agent.in_squad {
                    speed = speed.min(agent.options.speed);
                    agent.look_ahead(step, shared, context, budget);
                    seat.aim(agent, squad, index);
                }
            }
            if speed.is_finite() && step.dt > 0.0 {
                squad.advance(context.graph(name.1), speed * step.dt);
                for (index, seat) in seats.iter_mut().enumerate() {
                    if let (Some(id), Some(place)) = (seat.agent, squad.position(index)) {
                        seat.carry(&mut agents[id], place, step.dt, shared, context);
                    }
                }
            }
            budget.spend(MEMBER_WORK * seats.len() as u64);
            seats.iter().any(|seat| seat.agent.is_some())
        });
    }
}

impl Seat {
    /// Has the agent join or leave the reservations as its state demands. True if it is in.
    fn keep(
        &mut self,
        agent: &Agent,
        squad: &mut Squad,
        index: usize,
        context: &mut Context,
    ) -> bool {
        let mut is_fit = !(agent.is_distant() || agent.is_external())
            && agent.crossing.is_none()
            && agent.chase.is_none()
            && agent.shove == Point::default()
            && agent.options.speed > 0.0;
        let bound_for = squad.cell(index).filter(|_| agent.position == self.at);
        if is_fit && (bound_for.is_none() || agent.velocity != Point::default()) {
            is_fit = context.graph(agent.profile).cost(bound_for.unwrap_or(agent.cell)) != Ok(None);
        }
        if is_fit && bound_for.is_some() {
            return true;
        }
        squad.leave(index);
        let (at, centre) = (agent.position, agent.cell.centre());
        (self.at, self.lag, self.aimed) = (at, Point::new(at.x - centre.x, at.y - centre.y), None);
        is_fit && squad.join(index, agent.cell)
    }

    /// Tells the squad where the agent wants to go.
    fn aim(&mut self, agent: &mut Agent, squad: &mut Squad, index: usize) {
        let is_ready = self.lag == Point::default() && agent.way.target().is_some();
        let aim = agent.goal.zip(squad.cell(index)).filter(|_| is_ready);
        if aim.map(|(goal, _)| goal) != self.aimed.map(|(goal, _)| goal) {
            squad.park(index);
        }
        if let Some((_, cell)) = aim
            && (aim != self.aimed || agent.velocity == Point::default())
        {
            squad.aim(index, agent.aim_from(cell));
        }
        self.aimed = aim;
    }

    /// Puts the agent where the squad has it.
    fn carry(
        &mut self,
        agent: &mut Agent,
        (at, layer): (Point, u8),
        dt: f64,
        shared: &mut Shared,
        context: &mut Context,
    ) {
        let (none, lag) = (Point::default(), self.lag.distance(Point::default()));
        let stride = agent.options.speed * dt;
        self.lag = if lag > stride { self.lag.towards(none, stride / lag) } else { none };
        self.at = Point::new(at.x + self.lag.x, at.y + self.lag.y);
        agent.desired_velocity = rate_between(agent.position, self.at, dt);
        let moves = agent.position != self.at;
        if moves {
            (agent.position, agent.cell) = (self.at, at.cell().on(layer));
            agent.is_astray = true;
            agent.activate(shared);
        }
        if let Some(id) = agent.walker {
            shared.crowd.place(id, agent.position, layer, agent.desired_velocity);
            if moves {
                shared.crowd.clear_way(id, dt, context);
            }
        }
        if agent.phase == Phase::Travelling && agent.position == agent.cell.centre() {
            agent.reach_centre(shared);
        }
    }
}

impl Agent {
    fn squad_name(&self) -> Option<(u32, ProfileId)> {
        self.options.squad.map(|number| (number, self.profile))
    }

    /// The mark that it stops at: the start of the next link, or else the last.
    fn stopping_mark(&self) -> usize {
        let mut ahead = self.way.next.max(1)..self.way.safe;
        ahead.find(|&index| self.way.marks[index].link.is_some()).unwrap_or(self.way.safe) - 1
    }

    /// Ticks off the marks that a member in `cell` has passed, and gives the cell to make for.
    fn aim_from(&mut self, cell: Cell) -> Cell {
        let stop = self.stopping_mark();
        let way = &mut self.way;
        let step_of = |index: usize| way.marks[index.min(stop)].step;
        let (first, last) = (step_of(way.next.saturating_sub(1)), step_of(way.next) + AIM_STEPS);
        let last = last.min(step_of(stop));
        let nearest = nearest_step(&way.leg, first, last, cell);
        // A leg may turn back on itself, and the member then skips the loop.
        let visits = (0..=last).zip(way.leg.cells()).filter(|&(_, on)| on == cell);
        let here = visits.last().map_or(nearest, |(step, _)| step.max(nearest));
        let on_leg = way.leg.cells().nth((here + AIM_STEPS) as usize);
        let target = on_leg.filter(|_| here + AIM_STEPS < step_of(stop));
        way.next =
            (way.next..stop).find(|&index| step_of(index) > here).unwrap_or(stop.max(way.next));
        target.unwrap_or(way.marks[stop].cell)
    }

    /// Arrives or takes a link, if the cell whose centre it stands on is the place to.
    fn reach_centre(&mut self, shared: &mut Shared) {
        if self.way.is_finished() && self.goal == Some(self.cell) {
            // A link has ended on its goal.
            return self.arrive(shared);
        } else if self.way.target().is_none() {
            return;
        }
        let stop = self.stopping_mark();
        if self.way.marks[stop].cell == self.cell {
            match self.way.marks[..self.way.safe].get(stop + 1).and_then(|mark| mark.link) {
                Some(link) => {
                    self.way.next = stop + 1;
                    self.board(link, shared);
                }
                None if self.goal == Some(self.cell) => self.arrive(shared),
                None => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::way::Mark;
    use super::*;

    #[test]
    fn a_member_that_has_passed_its_last_mark_arrives() {
        let mut agent =
            Agent { phase: Phase::Travelling, goal: Some(Cell::default()), ..Agent::default() };
        agent.way.marks.push(Mark::on(agent.cell));
        (agent.way.next, agent.way.safe, agent.way.is_last) = (1, 1, true);
        agent.reach_centre(&mut Shared::default());
        assert_eq!(agent.phase, Phase::Resting);
    }

    #[test]
    fn a_member_skips_a_loop_of_its_leg() {
        let mut agent = Agent::default();
        for x in [0, 10, -30] {
            let (cell, way) = (Cell::new(x, 0), &mut agent.way);
            way.leg.walk_to(cell);
            way.marks.push(Mark { step: way.leg.steps(), ..Mark::on(cell) });
        }
        (agent.way.next, agent.way.safe) = (1, 3);
        assert_eq!(agent.aim_from(Cell::new(0, 0)), Cell::new(-20, 0));
    }
}
