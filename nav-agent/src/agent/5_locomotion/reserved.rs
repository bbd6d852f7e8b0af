//! Agents that a [`Squad`] moves. Their corridors tell it where each is going; it decides which
//! cells they take, and when.

use super::squad::{Squad, WindowSearch};
use super::{release, walk};
use crate::agent::avoid::Crowd;
use crate::agent::behaviour::Behaviour;
use crate::agent::follow::Follow;
use crate::agent::roster::{Agent, Mover, Place, Roster, velocity_between};
use crate::agent::slots::Slot;
use crate::grids::{GridId, Grids};
use nav_core::{Budget, Cell, Grid, Pause, Point};

/// A member aims this many steps down its corridor, which is farther than it reserves.
const AIM_STEPS: u64 = 20;
/// What moving a member through one step costs, in units of work.
const MEMBER_WORK: u64 = 6;

#[derive(Clone, Copy, Debug, Default)]
struct Member {
    slot: Option<Slot>,
    /// Where the squad last put it. If it is elsewhere, something else has moved it.
    at: Point,
    /// How far it still is from where the squad takes it to be, having joined off a cell's centre.
    lag: Point,
    /// Its goal and its cell when it last took aim.
    aimed: Option<(Cell, Cell)>,
}

/// The agents with one squad number and grid.
#[derive(Debug, Default)]
struct Team {
    name: (u32, GridId),
    squad: Squad,
    members: Vec<Member>,
}

#[derive(Debug, Default)]
pub(crate) struct Squads {
    teams: Vec<Team>,
    search: WindowSearch,
}

fn name_of(agent: Agent) -> Option<(u32, GridId)> {
    agent.options.squad.map(|number| (number, agent.grid))
}

impl Squads {
    /// Adds `agent` to the squad that its options name, unless it is in it.
    pub(crate) fn enrol(&mut self, agent: Agent) {
        let Some(name) = name_of(agent) else { return };
        let index = self.teams.iter().position(|it| it.name == name).unwrap_or_else(|| {
            self.teams.push(Team { name, ..Team::default() });
            self.teams.len() - 1
        });
        let members = &mut self.teams[index].members;
        if members.iter().all(|member| member.slot != Some(agent.slot)) {
            let member = Member { slot: Some(agent.slot), ..Member::default() };
            match members.iter_mut().find(|member| member.slot.is_none()) {
                Some(free) => *free = member,
                None => members.push(member),
            }
        }
    }

    /// Takes `agent` out of the squad that its options name.
    pub(crate) fn discharge(&mut self, agent: Agent) {
        for team in self.teams.iter_mut().filter(|team| Some(team.name) == name_of(agent)) {
            if let Some(index) = team.members.iter().position(|it| it.slot == Some(agent.slot)) {
                team.members[index].slot = None;
                team.squad.leave(index);
            }
        }
        self.teams.retain(|team| team.members.iter().any(|member| member.slot.is_some()));
    }

    /// Renews the reservations that are due. A squad that meets an absent page tries again later.
    pub(crate) fn reserve(&mut self, grids: &mut Grids, budget: &mut Budget) -> Result<(), Pause> {
        for index in 0..self.teams.len() {
            let Team { name, squad, .. } = &mut self.teams[index];
            if squad.plan(grids.get(name.1), &mut self.search, budget) == Err(Pause::Budget) {
                self.teams.rotate_left(index);
                return Err(Pause::Budget);
            }
        }
        Ok(())
    }

    /// Has members join or leave the reservations as their state demands, and aims those that are in.
    pub(crate) fn aim(
        &mut self,
        roster: &mut Roster,
        behaviour: &Behaviour,
        follow: &mut Follow,
        grids: &mut Grids,
    ) {
        for Team { squad, members, .. } in &mut self.teams {
            for (index, member) in members.iter_mut().enumerate() {
                let Some(slot) = member.slot else { continue };
                let is_free = behaviour.target_of(slot).is_none();
                if member.keep(roster.get(slot), is_free, squad, index, grids) {
                    roster.poses[slot].mover = Mover::Reserved;
                    let goal = behaviour.goal(slot).map(|goal| goal.place.cell);
                    member.aim(roster.get(slot), goal, follow, squad, index);
                } else if roster.poses[slot].mover == Mover::Reserved {
                    release(roster, slot);
                }
            }
        }
    }

    /// Moves the members on by `dt` seconds. `moved` hears of each that didn't stand still.
    pub(crate) fn advance(
        &mut self,
        dt: f64,
        roster: &mut Roster,
        crowd: &mut Crowd,
        grids: &mut Grids,
        budget: &mut Budget,
        mut moved: impl FnMut(Slot),
    ) {
        for Team { name, squad, members } in &mut self.teams {
            budget.spend(MEMBER_WORK * members.len() as u64);
            let agents = members.iter().filter_map(|member| Some(roster.get(member.slot?)));
            let speeds =
                agents.filter(|it| it.pose.mover == Mover::Reserved).map(|it| it.options.speed);
            let Some(speed) = speeds.reduce(f64::min).filter(|_| dt > 0.0) else { continue };
            squad.advance(grids.get(name.1), speed * dt);
            for (index, member) in members.iter_mut().enumerate() {
                let (Some(slot), Some((at, layer))) = (member.slot, squad.position(index)) else {
                    continue;
                };
                let (none, from) = (Point::default(), roster.poses[slot].position);
                let (lag, stride) =
                    (member.lag.distance(none), roster.get(slot).options.speed * dt);
                member.lag =
                    if lag > stride { member.lag.towards(none, stride / lag) } else { none };
                member.at = Point::new(at.x + member.lag.x, at.y + member.lag.y);
                let velocity = velocity_between(from, member.at, dt);
                walk(
                    &mut roster.poses[slot],
                    Place { at: member.at, cell: at.cell().on(layer) },
                    velocity,
                );
                crowd.place(roster.get(slot), velocity);
                if from != member.at {
                    crowd.clear_way(slot);
                    moved(slot);
                }
            }
        }
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let of = |it: &Team| it.squad.heap_bytes() + it.members.capacity() * size_of::<Member>();
        self.teams.iter().map(of).sum()
    }
}

impl Member {
    /// True if the agent is in the reservations afterwards.
    fn keep(
        &mut self,
        agent: Agent,
        is_free: bool,
        squad: &mut Squad,
        index: usize,
        grids: &mut Grids,
    ) -> bool {
        let pose = agent.pose;
        let mut is_fit = is_free
            && matches!(pose.mover, Mover::Walking | Mover::Reserved)
            && agent.options.speed > 0.0;
        let bound_for = squad.cell(index).filter(|_| pose.position == self.at);
        if is_fit && (bound_for.is_none() || pose.velocity != Point::default()) {
            is_fit = grids.get(agent.grid).cost(bound_for.unwrap_or(pose.cell)) != Ok(None);
        }
        if is_fit && bound_for.is_some() {
            return true;
        }
        squad.leave(index);
        let (at, centre) = (pose.position, pose.cell.centre());
        (self.at, self.lag, self.aimed) = (at, Point::new(at.x - centre.x, at.y - centre.y), None);
        is_fit && squad.join(index, pose.cell)
    }

    /// Tells the squad where the agent wants to go.
    fn aim(
        &mut self,
        agent: Agent,
        goal: Option<Cell>,
        follow: &mut Follow,
        squad: &mut Squad,
        index: usize,
    ) {
        let corridor = follow.corridor(agent.slot);
        let is_ready = self.lag == Point::default() && !corridor.ahead().is_empty();
        let aim = goal.zip(squad.cell(index)).filter(|_| is_ready);
        if aim.map(|(goal, _)| goal) != self.aimed.map(|(goal, _)| goal) {
            squad.park(index);
        }
        if let Some((_, cell)) = aim
            && (aim != self.aimed || agent.pose.velocity == Point::default())
        {
            squad.aim(index, follow.cell_ahead(agent.slot, cell, AIM_STEPS));
        }
        self.aimed = aim;
    }
}
