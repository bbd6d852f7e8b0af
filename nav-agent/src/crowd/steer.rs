//! One walker's step: whom it sees, and which velocity it takes.

use super::bins::Disc;
use super::body::{Body, Role};
use super::claim::Claim;
use super::orca::{Encounter, Limit, Solver};
use super::vector::{Spot, Vector};
use super::walls::Footing;
use super::{Crowd, Motion};
use crate::cache_hint::warm;
use nav_core::Grid;
use std::ops::ControlFlow;

/// Seconds for which ORCA keeps walkers apart.
const HORIZON: f32 = 1.0;
/// Seconds of its own walk that a walker looks ahead.
const FORESIGHT: f32 = 0.8;
/// Cells that it looks ahead at most.
const MAX_SIGHT: f32 = 3.0;
/// Cells that it goes in one step among others at most.
const MAX_STRIDE: f32 = 8.0;
/// Its sight narrows while it sees more than this many.
const COMPANY: usize = 6;
/// ORCA plans for bodies this much wider, so that they pass without brushing.
const PADDING: f32 = 1.1;
/// Seconds that a walker goes on jostling after a jam has let it go.
const COOLING: f32 = 0.6;
/// In a jam, two bodies may be pressed into each other by this part of the smaller radius.
const SQUEEZE: f32 = 0.19;
/// Bodies whose centres are nearer than this part of their radii may pass through each other to
/// get free.
const TANGLED: f32 = 0.7;
/// A walker tangled with this many looks no further, so a heap of any size takes linear time.
const MAX_TANGLED: usize = 8;

/// How far from its rim a walker looks for others: in a throng, and where they are few.
pub(super) fn sight_range(max_speed: f32, radius: f32, dt: f32) -> [f32; 2] {
    let least = (max_speed * dt).min(MAX_STRIDE).max(3.0 * super::jam::ROOM[0] * radius);
    [least, (max_speed * FORESIGHT).min(MAX_SIGHT).max(least)]
}

/// A body in sight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Neighbour {
    pub slot: usize,
    /// Towards it, of length 1.
    pub normal: Vector,
    /// Between the centres.
    pub distance: f32,
    /// The sum of the radii.
    pub reach: f32,
    /// How far the two may be pressed into each other.
    give: f32,
}

impl Neighbour {
    pub(super) fn gap(&self) -> f32 {
        self.distance - self.reach
    }

    pub(super) fn overlaps(&self) -> bool {
        self.gap() < -1.1 * self.give
    }

    fn is_tangled(&self) -> bool {
        self.distance < self.reach * TANGLED
    }
}

/// Scratch for the walker whose turn it is.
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
    fn confine(&mut self, turn: &Turn, wish: Vector, squeeze: f32) {
        let rate = 1.0 / turn.dt;
        self.solver.start(wish, turn.max_speed);
        for limit in turn.footing.limits(turn.disc.spot.within, turn.disc.radius, rate) {
            self.solver.require(limit);
        }
        for other in self.neighbours.iter().filter(|other| !other.is_tangled()) {
            let gap = other.gap() + other.give * squeeze;
            self.solver.require(Limit::gap(other.normal, gap, rate));
        }
    }

    /// The velocity that steers round everyone in sight.
    fn avoid(&mut self, turn: &Turn, bodies: &[Body]) -> Vector {
        let body = &bodies[turn.slot];
        self.confine(turn, body.wish, 0.0);
        for neighbour in &self.neighbours {
            let other = &bodies[neighbour.slot];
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

/// What stays the same through one walker's step.
pub(super) struct Turn {
    pub slot: usize,
    pub dt: f32,
    pub max_speed: f32,
    disc: Disc,
    pub footing: Footing,
}

impl Crowd {
    /// Moves a walker as nearly by its wish as it can.
    pub(super) fn walk(&mut self, slot: usize, dt: f32, grid: &mut dyn Grid) -> Motion {
        let is_nudged = std::mem::take(&mut self.bodies[slot].is_nudged);
        let Some(mut turn) = self.turn(slot, dt, grid) else {
            return self.finish(slot, self.bins.disc(slot).spot, dt);
        };
        let Turn { disc, max_speed, footing, .. } = turn;
        if !footing.is_open {
            // A wall has appeared on it, and its wish is the way out.
            let shift = self.bodies[slot].wish.at_most(max_speed) * dt;
            let at = Spot { within: disc.spot.within + shift, ..disc.spot }.point();
            return self.finish(slot, Spot::new(at, disc.spot.cell.layer), dt);
        }
        let overlaps = self.look(&turn, grid);

        let body = &mut self.bodies[slot];
        let is_jammed = is_nudged || overlaps || body.is_held_up();
        body.heat = if is_jammed { COOLING } else { (body.heat - dt).max(0.0) };
        let velocity = if body.heat > 0.0 {
            let intent = self.jostle(&turn);
            self.steering.confine(&turn, intent, 1.0);
            self.steering.solver.best()
        } else {
            body.go_by(Claim::of(body), dt);
            self.steering.avoid(&turn, &self.bodies)
        };
        let spot = turn.footing.slide(grid, disc, velocity * dt);
        self.bodies[slot].footing = Some((turn.footing, self.wall_changes));
        self.finish(slot, spot, dt)
    }

    /// Begins a walker's turn; none if its cell is not resident.
    pub(super) fn turn(&mut self, slot: usize, dt: f32, grid: &mut dyn Grid) -> Option<Turn> {
        self.steering.neighbours.clear();
        let (disc, body) = (self.bins.disc(slot), &self.bodies[slot]);
        let footing = match body.footing {
            Some((known, read_at))
                if (known.cell, read_at) == (disc.spot.cell, self.wall_changes) =>
            {
                known
            }
            _ => Footing::read(grid, disc.spot.cell).ok()?,
        };
        Some(Turn { slot, dt, max_speed: body.max_speed.min(MAX_STRIDE / dt), disc, footing })
    }

    /// Lists the bodies in sight on the walker's floor, and tells whether it overlaps any.
    pub(super) fn look(&mut self, turn: &Turn, grid: &mut dyn Grid) -> bool {
        let (body, neighbours) = (&self.bodies[turn.slot], &mut self.steering.neighbours);
        let [least, most] = sight_range(body.max_speed, turn.disc.radius, turn.dt);
        let sight = body.sight.clamp(least, most);
        let (mut tangled, mut overlaps) = (0, false);
        let _ = self.bins.near(turn.slot, sight, |slot, disc, offset| {
            if turn.footing.shares_floor(grid, disc.spot.cell) {
                warm(&self.bodies[slot].role);
                let distance = offset.length();
                let normal = match distance > 1e-4 {
                    true => offset * (1.0 / distance),
                    false => scatter(turn.slot),
                };
                let reach = (turn.disc.radius + disc.radius).max(1e-4);
                let give = turn.disc.radius.min(disc.radius) * SQUEEZE;
                let neighbour =
                    Neighbour { slot, normal, distance: distance.max(1e-4), reach, give };
                overlaps |= neighbour.overlaps();
                tangled += usize::from(neighbour.is_tangled());
                neighbours.push(neighbour);
            }
            if tangled < MAX_TANGLED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        let body = &mut self.bodies[turn.slot];
        body.sight = sight * if neighbours.len() > COMPANY { 0.9 } else { 1.05 };
        body.has_company = !neighbours.is_empty();
        overlaps
    }

    pub(super) fn finish(&mut self, slot: usize, spot: Spot, dt: f32) -> Motion {
        let body = &mut self.bodies[slot];
        body.note_move(self.bins.disc(slot).spot.to(spot), dt);
        self.bins.relocate(slot, spot);
        let body = &self.bodies[slot];
        let shortfall = (body.wish - body.velocity).length_squared();
        let hindered = body.has_company && shortfall > 0.01 * body.wish.length_squared();
        let others = self.steering.neighbours.iter().map(|other| &self.bodies[other.slot]);
        let mut walking = others.filter(|other| other.role == Role::Steered);
        Motion {
            id: body.id,
            at: spot.point(),
            layer: spot.cell.layer,
            velocity: body.velocity.into(),
            hindered,
            is_deadlocked: body.claim.is_deadlocked(),
            is_in_traffic: hindered && walking.nth(1).is_some(),
            is_in_file: hindered && body.footing.is_some_and(|(footing, _)| footing.is_narrow()),
            settled: false,
            is_lost: false,
        }
    }
}

/// A direction for a body that stands on the very spot of another, different for each slot.
fn scatter(slot: usize) -> Vector {
    let part = |factor: u32| f32::from(((slot as u32).wrapping_mul(factor) >> 16) as i16) + 0.5;
    let direction = Vector::new(part(0xC13F_A9A9), part(0x91E1_0DA5));
    direction * (1.0 / direction.length())
}
