//! Stage 4 is local avoidance: bodies that keep out of each other and off the walls.
//!
//! Bodies move one after another, each against the newest positions of the rest, in three layers:
//!
//! 1. No step closes more than the gap to a body or wall, so nothing passes through anything.
//! 2. Within that, ORCA steers round what lies ahead.
//! 3. ORCA alone jams in doors. Agents that are held up agree which stream has the right of way,
//!    and the others give ground. Crowds that contend for a passage take turns at it.
//!
//! The world is cut into blocks whose bodies take their turns apart from the rest, on any thread.

mod block;
mod body;
mod boundary;
mod claim;
mod hash;
mod jam;
mod neighbour;
mod orca;
mod outcome;
mod passage;
mod piles;
mod rest;
mod right_of_way;
mod steer;
mod step;
mod sweep;
mod tuning;
mod turns;
mod vector;

use super::behaviour::Goal;
use super::follow::{Company, Corridor};
use super::roster::{Agent, Mover, Place};
use super::slots::{Column, Slot};
use super::tuning::MAX_BLOCKERS;
use crate::cache_hint::warm;
use body::{Body, Order, Role};
use claim::{Rank, Standing};
use hash::{Disc, SpatialHash};
use nav_core::{Point, Rect};
pub(crate) use outcome::{Hindrance, Outcome};
use piles::Piles;
use std::ops::ControlFlow;
use step::Movers;
use tuning::{MAX_COAST, REACTION, ROOM, SQUEEZE_RADII};
use turns::{Leave, Passages};
use vector::{Spot, Vector};

/// How often a cruising agent is steered, in steps: a power of two, less one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Period(u32);

impl Period {
    pub(crate) const EVERY_STEP: Self = Self(0);

    /// Once in [`REACTION`] seconds at least, for steps of `dt`.
    pub(crate) fn of(dt: f64) -> Self {
        Self((1 << ((REACTION / dt as f32) as u32).clamp(1, MAX_COAST + 1).ilog2()) - 1)
    }
}

/// Before each [`step`](Self::step), every agent that is under way is either
/// [placed](Self::place), [steered](Self::steer) or left to [coast](Self::coast). The others rest:
/// they make way when they must, and then go back.
///
/// Calls for an agent that has no body here do nothing.
#[derive(Debug, Default)]
pub(crate) struct Crowd {
    /// Bodies have ids of their own, so that distant agents leave no holes among them.
    ids: Column<Option<u32>>,
    free_ids: Vec<u32>,
    bodies: Vec<Body>,
    /// Whether each was cruising after the last step, and has been told nothing since.
    cruising: Vec<bool>,
    /// The steps that each has coasted since it was last steered.
    coasted: Vec<u8>,
    hash: SpatialHash,
    /// The bodies that the next step looks at.
    awake: Vec<usize>,
    piles: Piles,
    passages: Passages,
    /// How many ranks have been handed out.
    tickets: u32,
    steps: u32,
    /// Boundaries that were read at another count are out of date.
    wall_changes: u32,
    movers: Movers,
    outcomes: Vec<Outcome>,
}

impl Crowd {
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.ids.reset(slot);
    }

    /// Has an agent join afresh, or leave, as its state demands.
    pub(crate) fn sync(&mut self, agent: Agent) {
        self.remove(agent.slot);
        let is_away = matches!(agent.pose.mover, Mover::Link(_) | Mover::Distant { .. });
        if !agent.options.avoid || is_away || agent.pose.is_buried {
            return;
        }
        let id = self.free_ids.pop().map_or(self.bodies.len(), |id| id as usize);
        self.bodies.resize_with(self.bodies.len().max(id + 1), Body::default);
        self.cruising.resize(self.bodies.len(), false);
        self.coasted.resize(self.bodies.len(), 0);
        (self.cruising[id], self.coasted[id]) = (false, 0);
        let spot = Spot::new(agent.pose.position, agent.pose.layer);
        self.hash.insert(id, Disc { spot, radius: agent.options.radius as f32 });
        self.bodies[id] = Body { is_awake: self.bodies[id].is_awake, ..Body::new(agent) };
        self.ids[agent.slot] = Some(id as u32);
        self.wake(id);
    }

    /// Like [`sync`](Self::sync), unless the agent has a body.
    pub(crate) fn admit(&mut self, agent: Agent) {
        if self.id(agent.slot).is_none() {
            self.sync(agent);
        }
    }

    pub(crate) fn remove(&mut self, slot: Slot) {
        let Some(id) = self.ids[slot].take() else { return };
        self.free_ids.push(id);
        self.hash.remove(id as usize);
        self.piles.leave(&mut self.bodies[id as usize]);
        self.bodies[id as usize].role = Role::Gone;
    }

    /// Asks for the memory that all bodies share, if so many `agents` would use most of it.
    pub(crate) fn warm_shared(&self, agents: usize) {
        self.hash.warm_tables(agents);
    }

    /// Asks for the memory that a call for this agent will need.
    #[inline]
    pub(crate) fn warm_body(&self, slot: Slot) {
        if let Some(id) = self.id(slot) {
            warm(&self.bodies[id]);
            self.hash.warm_entry(id);
        }
    }

    /// Whether an agent can go where it likes for `dt` seconds, even if others do the same.
    #[inline]
    pub(crate) fn company(&self, slot: Slot, dt: f64) -> Company {
        let Some(id) = self.id(slot).filter(|&id| self.bodies[id].squeeze <= 0.0) else {
            return Company::Ignored;
        };
        let (body, Disc { spot, radius }) = (&self.bodies[id], self.hash.disc(id));
        let [_, sight] = steer::sight_range(body.max_speed, radius, 2.0 * dt as f32);
        if body.has_company || self.passages.covers(spot.cell) || self.hash.any_near(id, sight) {
            Company::Crowded
        } else {
            Company::Alone
        }
    }

    /// Puts a body where its agent is. Unless it is also steered, the next step leaves it there.
    #[inline]
    pub(crate) fn place(&mut self, agent: Agent, velocity: Point) {
        let Some(id) = self.id(agent.slot) else { return };
        let (body, spot) = (&mut self.bodies[id], Spot::new(agent.pose.position, agent.pose.layer));
        if body.squeeze > 0.0 {
            body.squeeze -= self.hash.disc(id).spot.to(spot).length();
        }
        self.hash.relocate(id, spot);
        body.velocity = velocity.into();
        body.set_preferred(body.velocity);
        self.order(id, Order::Stay);
    }

    /// Has those at rest make way for a placed agent that takes no notice of them.
    pub(crate) fn clear_way(&mut self, slot: Slot) {
        if let Some(id) = self.id(slot) {
            self.order(id, Order::Barge);
        }
    }

    /// Has the next step move an agent as nearly at its `preferred` velocity as it safely can.
    #[inline]
    pub(crate) fn steer(
        &mut self,
        agent: Agent,
        goal: &Goal,
        corridor: &Corridor,
        preferred: Point,
    ) {
        let Some(id) = self.id(agent.slot) else { return };
        self.order(id, Order::Walk);
        let (disc, body, position) =
            (self.hash.disc(id), &mut self.bodies[id], agent.pose.position);
        let preferred = Vector::from(preferred).at_most(body.max_speed);
        let held = self.passages.admit(id, body, disc.spot, corridor);
        body.set_preferred(held.unwrap_or_else(|| piles::skirt(preferred, body.skirt)));
        let clear_run = agent.options.arrival_radius + f64::from(body.max_speed * 4.0 * REACTION);
        body.is_cruising = body.leave == Leave::Free
            && body.skirt == 0
            && preferred.length_squared() > 0.999 * body.max_speed * body.max_speed
            && corridor.ahead().first().is_some_and(|it| it.at.distance(position) > clear_run)
            && !goal.is_moving()
            && !agent.is_external();
        let rest = goal.rest();
        if body.home != rest.map(|place| place.at) {
            body.retreats = 0;
        }
        let was_arriving = body.is_arriving;
        let to_goal = rest.map(|place| disc.spot.to(Spot::new(place.at, 0)));
        body.set_outlook(to_goal, corridor.passage(position).into(), disc.radius);
        if was_arriving && !body.is_arriving && !body.claim.is_held() {
            // Driven off its goal, it must not outrank the one that it has made way for.
            body.rank = Rank::draw(body.rank.standing, &mut self.tickets);
            body.retreats += 1;
        }
        (body.home, body.quarry) =
            (rest.map(|place| place.at), goal.quarry().map(|it| it.slot).unwrap_or_default());
        body.goal_layer = rest.map_or(0, |place| place.cell.layer);
        body.is_goal_at_hand = corridor.is_nearly_straight(position);
    }

    /// Has the next step move a cruising agent as the last did, unless it is due to be steered.
    /// Each is due once in `period` steps, and an even share of them in each step. The answer is
    /// then the steps since it last was.
    #[inline]
    pub(crate) fn coast(&mut self, slot: Slot, period: Period) -> Option<u8> {
        /// Bodies that are due together, so that their rows are read in runs.
        const RUN: usize = 256;
        let Some(id) = self.id(slot) else { return Some(1) };
        self.cruising[id] &= self.steps.wrapping_add((id / RUN) as u32) & period.0 != 0;
        self.coasted[id] += 1;
        (!self.cruising[id]).then(|| std::mem::take(&mut self.coasted[id]))
    }

    /// Ends an agent's cruise, as its way has changed.
    pub(crate) fn alert(&mut self, slot: Slot) {
        if let Some(id) = self.id(slot) {
            self.cruising[id] = false;
        }
    }

    /// Counts an agent among those who have settled round `goal`.
    pub(crate) fn join_pile(&mut self, slot: Slot, goal: Place) {
        if let Some(id) = self.id(slot) {
            self.piles.join(&mut self.bodies[id], goal.cell, self.hash.disc(id).spot.point());
            self.bodies[id].home = Some(goal.at);
        }
    }

    /// Lets an agent go a little way through other bodies.
    pub(crate) fn squeeze(&mut self, slot: Slot) {
        if let Some(id) = self.id(slot) {
            self.bodies[id].squeeze = SQUEEZE_RADII * self.hash.disc(id).radius;
        }
    }

    /// For each standing body in the wall of them that an agent is up against: the cells on which
    /// the agent would touch it.
    pub(crate) fn blockers(&self, slot: Slot) -> Vec<Rect> {
        let Some(me) = self.id(slot) else { return Vec::new() };
        let (radius, mut found, mut next) = (self.hash.disc(me).radius, vec![me], 0);
        while let Some(&id) = found.get(next) {
            _ = self.hash.near(id, (2.0 + ROOM[0]) * radius, |other| {
                let body = &self.bodies[other];
                let stands = body.is_planted() || body.role == Role::Resting;
                if stands && !self.bodies[me].pursues(body) && !found.contains(&other) {
                    found.push(other);
                }
                if found.len() > MAX_BLOCKERS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            });
            next += if found.len() > MAX_BLOCKERS { found.len() } else { 1 };
        }
        let cells = |&id: &usize| {
            let Disc { spot, radius: own } = self.hash.disc(id);
            let (at, reach) = (spot.point(), f64::from(radius + own - 0.5).max(0.0));
            let [first, last] = [-reach, reach].map(|by| Point::new(at.x + by, at.y + by).cell());
            Rect::spanning(first, last)
        };
        found[1..].iter().map(cells).collect()
    }

    /// What the last step did with those that were steered, and with those that made way.
    pub(crate) fn outcomes(&self) -> &[Outcome] {
        &self.outcomes
    }

    /// To be called when the grids have changed in `areas`.
    pub(crate) fn forget_walls(&mut self, areas: &[Rect]) {
        areas.iter().for_each(|&area| self.passages.forget(area));
        self.wall_changes = self.wall_changes.wrapping_add(1);
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.ids.heap_bytes()
            + self.bodies.capacity() * size_of::<Body>()
            + self.cruising.capacity()
            + self.coasted.capacity()
            + self.awake.capacity() * size_of::<usize>()
            + self.outcomes.capacity() * size_of::<Outcome>()
            + self.hash.heap_bytes()
            + self.piles.heap_bytes()
            + self.passages.heap_bytes()
            + self.movers.heap_bytes()
    }

    #[inline]
    fn id(&self, slot: Slot) -> Option<usize> {
        self.ids[slot].map(|id| id as usize)
    }

    fn wake(&mut self, id: usize) {
        if !std::mem::replace(&mut self.bodies[id].is_awake, true) {
            self.awake.push(id);
        }
    }

    fn order(&mut self, id: usize, order: Order) {
        let body = &mut self.bodies[id];
        self.piles.leave(body);
        if body.role == Role::Resting {
            body.take_rank(Rank::draw(Standing::Travelling(body.priority), &mut self.tickets));
        }
        body.role = if order == Order::Walk { Role::Steered } else { Role::Placed };
        (body.order, body.is_cruising, self.cruising[id]) = (order, false, false);
        self.wake(id);
    }
}
