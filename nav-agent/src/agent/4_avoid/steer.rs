//! One agent's step: whom it sees, and which velocity it takes.

use super::block::{Block, Bodies};
use super::body::{Body, Role};
use super::boundary::{LocalBoundary, MAX_CLEARANCE};
use super::jam::queues_behind;
use super::neighbour::{Neighbour, Turn};
use super::orca::{Encounter, Limit, Solver};
use super::outcome::{Hindrance, Outcome};
use super::tuning::{
    AHEAD, COMPANY, COOLING, FORESIGHT, HORIZON, MAX_SIGHT, MAX_STRIDE, MAX_TANGLED, PADDING, ROOM,
    SQUEEZE, WALL_SQUEEZE,
};
use super::turns::Leave;
use super::vector::{Spot, Vector};
use crate::agent::roster::Place;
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
        for limit in turn.boundary.limits(turn.disc.spot.within, turn.clearance, rate) {
            self.solver.require(limit);
        }
        for other in self.neighbours.iter().filter(|other| !other.is_tangled()) {
            let gap = (other.gap() + other.give * squeeze) * other.share;
            self.solver.require(Limit::gap(other.normal, gap, rate));
        }
    }

    /// The velocity that steers round everyone in sight.
    fn avoid(&mut self, turn: &Turn, bodies: &Bodies) -> Vector {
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

impl Block<'_> {
    /// Moves an agent as nearly by its preferred velocity as it can.
    pub(super) fn walk(&mut self, id: usize, dt: f32, grid: &mut dyn Grid) -> Outcome {
        let is_nudged = std::mem::take(&mut self.bodies[id].is_nudged);
        let Some(mut turn) = self.turn(id, dt, grid) else {
            return self.finish(id, self.sweep.disc(id).spot, dt);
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
        let is_jammed = is_nudged || overlaps || body.is_held_up() || body.awaits_turn();
        if body.is_knotted() && !overlaps {
            turn.clearance *= 1.0 - WALL_SQUEEZE;
        }
        body.heat = if is_jammed { COOLING } else { (body.heat - dt).max(0.0) };
        let velocity = if body.heat > 0.0 {
            let intent = self.jostle(&turn);
            self.steering.confine(&turn, intent, 1.0);
            self.steering.solver.best()
        } else {
            body.go_by(body.own_claim(), dt);
            self.steering.avoid(&turn, &self.bodies)
        };
        let spot = turn.boundary.slide(grid, (disc.spot, turn.clearance), velocity * dt);
        self.bodies[id].boundary = Some((turn.boundary, self.scene.wall_changes));
        self.finish(id, spot, dt)
    }

    /// Moves an agent as in its last step. False if it has to steer, as something is in the way.
    #[inline]
    pub(super) fn coast(&mut self, id: usize, dt: f32, grid: &mut dyn Grid) -> bool {
        let Some(Turn { disc, mut boundary, max_speed, clearance, .. }) = self.turn(id, dt, grid)
        else {
            return false;
        };
        let body = &self.bodies[id];
        let velocity = body.velocity.at_most(max_speed);
        let mut walls = boundary.limits(disc.spot.within, clearance, 1.0 / dt);
        // Twice its stride, since another block's body may come as far.
        let is_clear = boundary.is_open
            && !body.is_nudged
            && walls.all(|wall| wall.allows(velocity))
            && self
                .sweep
                .near(id, 2.0 * max_speed * dt, |_, _| ControlFlow::Break(()))
                .is_continue();
        if is_clear {
            let spot = boundary.slide(grid, (disc.spot, clearance), velocity * dt);
            self.bodies[id].boundary = Some((boundary, self.scene.wall_changes));
            self.reports[id].outcome = Some(self.finish(id, spot, dt));
        }
        is_clear
    }

    /// Begins an agent's turn; none if its cell is not resident.
    #[inline]
    pub(super) fn turn(&mut self, id: usize, dt: f32, grid: &mut dyn Grid) -> Option<Turn> {
        self.steering.neighbours.clear();
        let (disc, body) = (self.sweep.disc(id), &self.bodies[id]);
        let boundary = match body.boundary {
            Some((known, read_at))
                if (known.cell, read_at) == (disc.spot.cell, self.scene.wall_changes) =>
            {
                known
            }
            _ => LocalBoundary::read(grid, disc.spot.cell).ok()?,
        };
        let (clearance, max_speed) =
            (disc.radius.min(MAX_CLEARANCE), body.max_speed.min(MAX_STRIDE / dt));
        Some(Turn { id, dt, max_speed, disc, boundary, clearance })
    }

    /// Lists the bodies in sight on the agent's floor, and tells whether it overlaps any.
    pub(super) fn look(&mut self, turn: &Turn, grid: &mut dyn Grid) -> bool {
        let (body, neighbours) = (&self.bodies[turn.id], &mut self.steering.neighbours);
        let [least, most] = sight_range(body.max_speed, turn.disc.radius, turn.dt);
        let sight = body.sight.clamp(least, most);
        let (mut tangled, mut overlaps) = (0, false);
        // Where another block's bodies move too, each must see all whom both strides can reach.
        let range =
            if self.sweep.has_rivals { sight.max(2.0 * turn.max_speed * turn.dt) } else { sight };
        _ = self.sweep.near(turn.id, range, |other, offset| {
            if turn.boundary.shares_floor(grid, other.cell) {
                let (id, distance) = (other.id as usize, offset.length());
                let scatter = |id| scatter(self.bodies.crowd_id(id));
                let normal = match distance > 1e-4 {
                    true => offset * (1.0 / distance),
                    false => (scatter(turn.id) - scatter(id)).direction(),
                };
                let neighbour = Neighbour {
                    id,
                    normal,
                    distance: distance.max(1e-4),
                    reach: (turn.disc.radius + other.radius).max(1e-4),
                    give: turn.disc.radius.min(other.radius) * SQUEEZE,
                    share: if other.is_rival { 0.5 } else { 1.0 },
                };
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
        body.note_move(self.sweep.disc(id).spot.to(spot), dt);
        self.sweep.relocate(id, spot);
        self.reports[id].spot = spot;
        let body = &self.bodies[id];
        let shortfall = (body.preferred - body.velocity).length_squared();
        let is_hindered = body.has_company && shortfall > 0.01 * body.preferred.length_squared();
        let is_diverted = body.awaits_turn() || body.skirt != 0;
        Outcome {
            slot: body.owner,
            place: Place { at: spot.point(), cell: spot.cell },
            velocity: body.velocity.into(),
            hindrance: match is_diverted {
                true => Some(Hindrance::Queue),
                false => is_hindered.then(|| self.hindrance(body)),
            },
            is_goal_taken: false,
            is_lost: false,
        }
    }

    fn hindrance(&self, body: &Body) -> Hindrance {
        let is_narrow = body.boundary.is_some_and(|(boundary, _)| boundary.is_narrow());
        let [mut is_in_traffic, mut is_barred, mut is_queueing, mut is_wading] = [false; 4];
        for neighbour in &self.steering.neighbours {
            let other = &self.bodies[neighbour.id];
            is_in_traffic |= other.role == Role::Steered && other.max_speed > 0.0;
            is_wading |= other.role == Role::Resting && other.unrest > 0.0;
            is_queueing |= body.heat > 0.0 && queues_behind(body, other, neighbour);
            is_barred |= other.is_planted()
                && neighbour.gap() < ROOM[0] * neighbour.reach
                && neighbour.normal.dot(body.facing) > AHEAD;
        }
        if is_barred || !is_in_traffic && (is_narrow || !is_wading) {
            Hindrance::Standing
        } else if is_queueing && !is_narrow
            || matches!(body.leave, Leave::Pass | Leave::Clear) && is_in_traffic
        {
            Hindrance::Queue
        } else if body.claim.is_deadlocked() {
            Hindrance::Deadlock
        } else if is_narrow || !is_in_traffic {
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
