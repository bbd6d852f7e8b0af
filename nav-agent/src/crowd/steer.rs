//! One walker's step: whom it sees, which velocity it takes, and whom it shoves.

use super::bins::Disc;
use super::body::{Body, Role, Shove};
use super::orca::{Encounter, Limit, Solver};
use super::vector::{Spot, Vector};
use super::walls::Footing;
use super::{Crowd, Motion};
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
/// A walker that has to deviate leans this far to its right, which breaks every symmetry.
const KEEP_RIGHT: f32 = 0.1;
/// Seconds of warning that a shove gives.
const WARNING: f32 = 0.15;
/// The part of its speed at which a shoved walker backs off. The one that shoves must catch up
/// with it to slide past.
const RETREAT: f32 = 0.6;
/// Bodies overlap when their centres are nearer than this part of their radii,
const OVERLAPPING: f32 = 0.98;
/// and below this part they may pass through each other to get free.
const TANGLED: f32 = 0.7;
/// A walker tangled with this many looks no further, so a heap of any size takes linear time.
const MAX_TANGLED: usize = 8;

/// How far from its rim a walker takes note of others, where they are few.
pub(super) fn full_sight(max_speed: f32, dt: f32) -> f32 {
    (max_speed * FORESIGHT).min(MAX_SIGHT).max(close_sight(max_speed, dt))
}

/// How far it must look to see all that it could touch or shove.
fn close_sight(max_speed: f32, dt: f32) -> f32 {
    (max_speed * dt.max(WARNING)).clamp(super::rest::TOUCH, MAX_STRIDE)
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
}

impl Neighbour {
    pub(super) fn gap(&self) -> f32 {
        self.distance - self.reach
    }

    pub(super) fn overlaps(&self) -> bool {
        self.distance < self.reach * OVERLAPPING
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

    /// Starts the solver with the limits that are never broken: walls, and bodies that are solid.
    fn confine(&mut self, turn: &Turn, wish: Vector, is_solid: impl Fn(&Neighbour) -> bool) {
        self.solver.start(wish, turn.max_speed);
        for limit in turn.footing.limits(turn.disc.spot.within, turn.disc.radius, turn.rate) {
            self.solver.require(limit);
        }
        for other in self.neighbours.iter().filter(|other| !other.is_tangled() && is_solid(other)) {
            self.solver.require(Limit::gap(other.normal, other.gap(), turn.rate));
        }
    }

    /// The velocity that steers round everyone in sight.
    fn avoid(&mut self, turn: &Turn, bodies: &[Body]) -> Vector {
        let body = &bodies[turn.slot];
        self.confine(turn, body.wish, |_| true);
        for neighbour in &self.neighbours {
            let other = &bodies[neighbour.slot];
            if other.id == body.quarry || other.quarry == body.id {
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

    /// The velocity that a walker would take if all of lower rank made way for it.
    fn intend(&mut self, turn: &Turn, bodies: &[Body], shove: Option<Shove>) -> Vector {
        let body = &bodies[turn.slot];
        let stands_firm = |other: &Neighbour| {
            let other = &bodies[other.slot];
            other.force > body.force || other.role == Role::Placed
        };
        let wish = body.wish + body.wish.right() * KEEP_RIGHT + self.untangling(turn);
        let Some(Shove { away, speed, aside }) = shove else {
            self.confine(turn, wish, stands_firm);
            return self.solver.best();
        };
        let speed = speed.min(turn.max_speed * RETREAT);
        let limit = Limit { normal: -away, speed: -speed };
        let wish = if limit.allows(wish) { wish } else { wish * 0.5 + aside * speed };
        self.confine(turn, wish, stands_firm);
        if !self.solver.request(limit) {
            self.confine(turn, (away + aside * 0.5) * turn.max_speed, stands_firm);
        }
        self.solver.best()
    }

    /// A velocity away from the bodies that the walker overlaps.
    fn untangling(&self, turn: &Turn) -> Vector {
        let overlapping = self.neighbours.iter().filter(|other| other.overlaps());
        let depth = overlapping.fold(Vector::ZERO, |sum, other| sum + other.normal * other.gap());
        (depth * (4.0 * turn.max_speed / turn.disc.radius.max(1e-3))).at_most(2.0 * turn.max_speed)
    }
}

/// What stays the same through one walker's step.
struct Turn {
    slot: usize,
    disc: Disc,
    footing: Footing,
    max_speed: f32,
    /// Steps a second.
    rate: f32,
}

impl Crowd {
    /// Moves a walker by its wish, or as it was shoved.
    pub(super) fn walk(&mut self, slot: usize, dt: f32, grid: &mut dyn Grid) -> Motion {
        let disc = self.bins.disc(slot);
        let Some(footing) = self.footing(slot, grid) else {
            self.steering.neighbours.clear();
            return self.finish(slot, disc.spot, dt);
        };
        let max_speed = self.bodies[slot].max_speed.min(MAX_STRIDE / dt);
        let mut turn = Turn { slot, disc, footing, max_speed, rate: 1.0 / dt };
        self.look(&turn, dt, grid);

        let body = &mut self.bodies[slot];
        if !footing.is_open {
            // A wall has appeared on it, and its wish is the way out.
            let shift = body.wish.at_most(max_speed) * dt;
            let mut at = disc.spot.point();
            (at.x, at.y) = (at.x + f64::from(shift.x), at.y + f64::from(shift.y));
            return self.finish(slot, Spot::new(at, disc.spot.cell.layer), dt);
        }
        let shove = body.shove.take();
        if shove.is_none() {
            body.force = body.rank;
        }
        let overlaps = self.steering.neighbours.iter().any(Neighbour::overlaps);
        let (velocity, is_shoving) = if shove.is_some() || overlaps || body.is_impatient() {
            let intent = self.steering.intend(&turn, &self.bodies, shove);
            self.steering.confine(&turn, intent, |_| true);
            (self.steering.solver.best(), self.shove_others(slot, intent, dt))
        } else {
            (self.steering.avoid(&turn, &self.bodies), false)
        };

        let spot = turn.footing.slide(grid, disc.spot.within, velocity * dt);
        self.bodies[slot].footing = Some((turn.footing, self.wall_changes));
        let mut motion = self.finish(slot, spot, dt);
        let body = &mut self.bodies[slot];
        body.note_progress(dt, is_shoving);
        if body.role == Role::Steered {
            motion.settled = self.settle(slot);
        }
        let body = &mut self.bodies[slot];
        if shove.is_some() {
            body.stall = body.stall.min(super::rest::PILE_PATIENCE);
        }
        body.concede_if_stalled(&mut self.tickets);
        motion
    }

    fn footing(&mut self, slot: usize, grid: &mut dyn Grid) -> Option<Footing> {
        let cell = self.bins.disc(slot).spot.cell;
        match self.bodies[slot].footing {
            Some((known, read_at)) if known.cell == cell && read_at == self.wall_changes => {
                Some(known)
            }
            _ => Footing::read(grid, cell).ok(),
        }
    }

    /// Lists the bodies in sight on the walker's floor.
    fn look(&mut self, turn: &Turn, dt: f32, grid: &mut dyn Grid) {
        let (body, neighbours) = (&mut self.bodies[turn.slot], &mut self.steering.neighbours);
        let sight =
            body.sight.clamp(close_sight(body.max_speed, dt), full_sight(body.max_speed, dt));
        let mut tangled = 0;
        neighbours.clear();
        let _ = self.bins.near(turn.slot, sight, |slot, disc, offset| {
            if turn.footing.shares_floor(grid, disc.spot.cell) {
                let distance = offset.length();
                let normal = match distance > 1e-4 {
                    true => offset * (1.0 / distance),
                    false => scatter(turn.slot),
                };
                let reach = turn.disc.radius + disc.radius;
                let neighbour = Neighbour { slot, normal, distance: distance.max(1e-4), reach };
                tangled += usize::from(neighbour.is_tangled());
                neighbours.push(neighbour);
            }
            if tangled < MAX_TANGLED { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        body.sight = sight * if neighbours.len() > COMPANY { 0.9 } else { 1.05 };
        body.has_company = !neighbours.is_empty();
    }

    /// Tells those of lower rank that `intent` runs into to make way. False if there are none.
    fn shove_others(&mut self, slot: usize, intent: Vector, dt: f32) -> bool {
        let Body { force, quarry, .. } = self.bodies[slot];
        let Some(force) = force.handed_on() else { return false };
        let right = intent.right() * (1.0 / intent.length().max(1e-6));
        let mut is_shoving = false;
        for index in 0..self.steering.neighbours.len() {
            let neighbour = self.steering.neighbours[index];
            let other = &mut self.bodies[neighbour.slot];
            let speed = intent.dot(neighbour.normal) - neighbour.gap() / dt.max(WARNING);
            let yields = other.force <= force && other.role != Role::Placed && other.id != quarry;
            if yields && speed > 0.0 && !neighbour.is_tangled() {
                let aside = if neighbour.normal.dot(right) > 0.0 { right } else { -right };
                other.shove = Some(Shove { away: neighbour.normal, speed, aside });
                other.force = force;
                is_shoving = true;
                self.wake(neighbour.slot);
            }
        }
        is_shoving
    }

    pub(super) fn finish(&mut self, slot: usize, spot: Spot, dt: f32) -> Motion {
        let body = &mut self.bodies[slot];
        body.velocity = self.bins.disc(slot).spot.to(spot) * (1.0 / dt);
        self.bins.relocate(slot, spot);
        let shortfall = (body.wish - body.velocity).length_squared();
        Motion {
            id: body.id,
            at: spot.point(),
            layer: spot.cell.layer,
            velocity: body.velocity.into(),
            hindered: body.has_company && shortfall > 0.01 * body.wish.length_squared(),
            settled: false,
        }
    }
}

/// A direction for a body that stands on the very spot of another, different for each slot.
fn scatter(slot: usize) -> Vector {
    let part = |factor: u32| f32::from(((slot as u32).wrapping_mul(factor) >> 16) as i16) + 0.5;
    let direction = Vector::new(part(0xC13F_A9A9), part(0x91E1_0DA5));
    direction * (1.0 / direction.length())
}
