//! One agent's step: whom it sees, and which velocity it takes.

use super::Crowd;
use super::body::{Body, Role};
use super::boundary::LocalBoundary;
use super::neighbour::{Neighbour, Turn};
use super::orca::{Encounter, Limit, Solver};
use super::outcome::{Hindrance, Outcome};
use super::tuning::{
    AHEAD, COMPANY, COOLING, FORESIGHT, HORIZON, MAX_SIGHT, MAX_STRIDE, MAX_TANGLED, PADDING, ROOM,
    SQUEEZE,
};
use super::vector::{Spot, Vector};
use crate::agent::roster::Place;
use crate::cache_hint::warm;
use nav_core::Grid;
use std::ops::ControlFlow;

/// How far from its rim an agent looks for others: in a throng, and where they are few.
pub(super) fn sight_range(max_speed: f32, radius: f32, dt: f32) -> [f32; 2] {
    let least = (max_speed * dt).min(MAX_STRIDE).max(3.0 * ROOM[0] * radius);
    [least, (max_speed * FORESIGHT).min(MAX_SIGHT).max(least)]
}

/// Scratch for the agent whose turn it is.
#[derive(Debug, Default)]
pub(super) struct Steering {
    pub neighbours: Vec<Neighbour>,
    solver: Solver,
}

impl Steering {
    pub(super) fn heap_bytes(&self) -> usize {
        self.neighbours.capacity() * size_of::<Neighbour>() + self.solver.heap_bytes()
    }

    /// Starts the solver with the limits that are never broken: walls, and bodies, with this part
    /// of their give.
    fn confine(&mut self, turn: &Turn, preferred: Vector, squeeze: f32) {
        let rate = 1.0 / turn.dt;
        self.solver.start(preferred, turn.max_speed);
        for limit in turn.boundary.limits(turn.disc.spot.within, turn.disc.radius, rate) {
            self.solver.require(limit);
        }
        for other in self.neighbours.iter().filter(|other| !other.is_tangled()) {
            let gap = other.gap() + other.give * squeeze;
            self.solver.require(Limit::gap(other.normal, gap, rate));
        }
    }

    /// The velocity that steers round everyone in sight.
    fn avoid(&mut self, turn: &Turn, bodies: &[Body]) -> Vector {
        let body = &bodies[turn.id];
        self.confine(turn, body.preferred, 0.0);
        for neighbour in &self.neighbours {
            let other = &bodies[neighbour.id];
            if body.pursues(other) || other.pursues(body) {
                continue;
            }
            let share = match other.priority.cmp(&body.priority) {
                _ if other.role != Role::Steered => 1.0,
                std::cmp::Ordering::Less => 0.1,
                std::cmp::Ordering::Equal => 0.5,
                std::cmp::Ordering::Greater => 1.0,
            };
            let encounter = Encounter {
                offset: neighbour.normal * neighbour.distance,
                reach: (neighbour.reach * PADDING).min(neighbour.distance * 0.999),
                closing: body.velocity - other.velocity,
            };
            self.solver.request(encounter.limit(body.velocity, share, HORIZON));
        }
        self.solver.best()
    }
}

impl Crowd {
    /// Moves an agent as nearly by its preferred velocity as it can.
    pub(super) fn walk(&mut self, id: usize, dt: f32, grid: &mut dyn Grid) -> Outcome {
        let is_nudged = std::mem::take(&mut self.bodies[id].is_nudged);
        let Some(mut turn) = self.turn(id, dt, grid) else {
            return self.finish(id, self.hash.disc(id).spot, dt);
        };
        let Turn { disc, max_speed, boundary, .. } = turn;
        if !boundary.is_open {
            // A wall has appeared on it, and its preferred velocity is the way out.
            let shift = self.bodies[id].preferred.at_most(max_speed) * dt;
            let at = Spot { within: disc.spot.within + shift, ..disc.spot }.point();
            return self.finish(id, Spot::new(at, disc.spot.cell.layer), dt);
        }
        let overlaps = self.look(&turn, grid);

        let body = &mut self.bodies[id];
        let is_jammed = is_nudged || overlaps || body.is_held_up();
        body.heat = if is_jammed { COOLING } else { (body.heat - dt).max(0.0) };
        let velocity = if body.heat > 0.0 {
            let intent = self.jostle(&turn);
            self.steering.confine(&turn, intent, 1.0);
            self.steering.solver.best()
        } else {
            body.go_by(body.own_claim(), dt);
            self.steering.avoid(&turn, &self.bodies)
        };
        let spot = turn.boundary.slide(grid, disc, velocity * dt);
        self.bodies[id].boundary = Some((turn.boundary, self.wall_changes));
        self.finish(id, spot, dt)
    }

    /// Begins an agent's turn; none if its cell is not resident.
    pub(super) fn turn(&mut self, id: usize, dt: f32, grid: &mut dyn Grid) -> Option<Turn> {
        self.steering.neighbours.clear();
        let (disc, body) = (self.hash.disc(id), &self.bodies[id]);
        let boundary = match body.boundary {
            Some((known, read_at))
                if (known.cell, read_at) == (disc.spot.cell, self.wall_changes) =>
            {
                known
            }
            _ => LocalBoundary::read(grid, disc.spot.cell).ok()?,
        };
        Some(Turn { id, dt, max_speed: body.max_speed.min(MAX_STRIDE / dt), disc, boundary })
    }

    /// Lists the bodies in sight on the agent's floor, and tells whether it overlaps any.
    pub(super) fn look(&mut self, turn: &Turn, grid: &mut dyn Grid) -> bool {
        let (body, neighbours) = (&self.bodies[turn.id], &mut self.steering.neighbours);
        let [least, most] = sight_range(body.max_speed, turn.disc.radius, turn.dt);
        let sight = body.sight.clamp(least, most);
        let (mut tangled, mut overlaps) = (0, false);
        let _ = self.hash.near(turn.id, sight, |id, disc, offset| {
            if turn.boundary.shares_floor(grid, disc.spot.cell) {
                warm(&self.bodies[id].role);
                let distance = offset.length();
                let normal = match distance > 1e-4 {
                    true => offset * (1.0 / distance),
                    false => (scatter(turn.id) - scatter(id)).direction(),
                };
                let reach = (turn.disc.radius + disc.radius).max(1e-4);
                let give = turn.disc.radius.min(disc.radius) * SQUEEZE;
                let neighbour = Neighbour { id, normal, distance: distance.max(1e-4), reach, give };
                overlaps |= neighbour.overlaps();
                tangled += usize::from(neighbour.is_tangled());
                neighbours.push(neighbour);
            }
            if tangled < MAX_TANGLED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let body = &mut self.bodies[turn.id];
        body.sight = sight * if neighbours.len() > COMPANY { 0.9 } else { 1.05 };
        body.has_company = !neighbours.is_empty();
        overlaps
    }

    pub(super) fn finish(&mut self, id: usize, spot: Spot, dt: f32) -> Outcome {
        let body = &mut self.bodies[id];
        body.note_move(self.hash.disc(id).spot.to(spot), dt);
        self.hash.relocate(id, spot);
        let body = &self.bodies[id];
        let shortfall = (body.preferred - body.velocity).length_squared();
        let is_hindered = body.has_company && shortfall > 0.01 * body.preferred.length_squared();
        Outcome {
            slot: body.owner,
            place: Place { at: spot.point(), cell: spot.cell },
            velocity: body.velocity.into(),
            hindrance: is_hindered.then(|| self.hindrance(body)),
            is_goal_taken: false,
            is_lost: false,
        }
    }

    fn hindrance(&self, body: &Body) -> Hindrance {
        let (mut is_in_traffic, mut is_barred) = (false, false);
        for neighbour in &self.steering.neighbours {
            let other = &self.bodies[neighbour.id];
            is_in_traffic |= other.role == Role::Steered && other.max_speed > 0.0;
            is_barred |= other.is_planted()
                && neighbour.gap() < ROOM[0] * neighbour.reach
                && neighbour.normal.dot(body.facing) > AHEAD;
        }
        if is_barred || !is_in_traffic {
            Hindrance::Standing
        } else if body.claim.is_deadlocked() {
            Hindrance::Deadlock
        } else if body.boundary.is_some_and(|(boundary, _)| boundary.is_narrow()) {
            Hindrance::File
        } else {
            Hindrance::Queue
        }
    }
}

/// A direction for a body that stands on the very spot of another, different for each id. Two
/// bodies take the difference of theirs, so that in a corner one of them is pushed out of it.
fn scatter(id: usize) -> Vector {
    let part = |factor: u32| f32::from(((id as u32).wrapping_mul(factor) >> 16) as i16) + 0.5;
    let direction = Vector::new(part(0xC13F_A9A9), part(0x91E1_0DA5));
    direction * (1.0 / direction.length())
}
