//! Walkers at rest: how they make way and come back, and how many share one goal.

use super::bins::Disc;
use super::body::{Body, Role};
use super::claim::{Rank, Standing};
use super::steer::Neighbour;
use super::vector::{Spot, Vector};
use super::{Crowd, Motion};
use hashbrown::HashMap;
use nav_core::{Cell, Grid, Point};

/// Bodies touch when their gap is below this part of their radii.
const TOUCH: f32 = 0.35;
/// The part of a pile's area that its bodies cover.
const PACKING: f32 = 0.6;
/// Seconds that a walker tries to get farther into a pile that walls keep from being round.
const PILE_PATIENCE: f32 = 0.5;
/// Seconds after a nudge before a resting walker starts back,
const LINGER: f32 = 0.4;
/// and before it stays where it is.
pub(super) const UNREST: f32 = 15.0;
/// Seconds for which one that sorts itself out may nudge those round it.
const FIDGETING: f32 = 1.0;
/// The part of its speed at which it goes back.
const STROLL: f32 = 0.7;
/// It is back when it is this near, in cells.
const AT_HOME: f32 = 0.001;
/// A walker that comes to rest this near its goal, in cells, is at home on the goal.
const LAST_BIT: f32 = 0.15;
/// It is lost if it gets nowhere for this many seconds while more than its radius from home.
const LOST: f32 = 1.5;

/// How many walkers have settled round each goal that was taken.
#[derive(Debug, Default)]
pub(super) struct Piles(HashMap<Cell, u32>);

impl Piles {
    pub(super) fn leave(&mut self, body: &mut Body) {
        if let Some(goal) = body.pile.take()
            && let Some(count) = self.0.get_mut(&goal)
        {
            *count -= 1;
            if *count == 0 {
                self.0.remove(&goal);
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.0.allocation_size()
    }

    /// How far from `goal` a body of `radius` may stand, where it keeps `reach` from the first.
    fn rim(&self, goal: Cell, radius: f32, reach: f32) -> f32 {
        let count = self.0.get(&goal).copied().unwrap_or(0);
        reach * (1.0 + TOUCH) + radius * (count as f32 / PACKING).sqrt()
    }

    fn join(&mut self, body: &mut Body, goal: Cell) {
        self.leave(body);
        body.pile = Some(goal);
        *self.0.entry(goal).or_default() += 1;
    }
}

impl Crowd {
    /// The step of a walker without an order. False once it has nothing more to do.
    pub(super) fn rest(&mut self, slot: usize, dt: f32, grid: &mut dyn Grid) -> bool {
        let (Disc { spot, radius }, body) = (self.bins.disc(slot), &mut self.bodies[slot]);
        let was_resting = body.role == Role::Resting;
        if !was_resting {
            // One that has stopped just short of its goal takes the last bit at its leisure.
            let is_near = |goal: &Point| goal.distance(spot.point()) < f64::from(LAST_BIT);
            let goal = body.home.filter(is_near);
            if body.pile.is_none() {
                body.home = goal.or(Some(spot.point()));
            }
            body.halt();
            body.unrest = if goal.is_some() { FIDGETING } else { 0.0 };
        }
        if body.rank.standing != Standing::Astir {
            body.take_rank(Rank::draw(Standing::Astir, &mut self.tickets));
        }
        body.unrest -= dt;
        let way = body.home.map_or(Vector::ZERO, |home| spot.to(Spot::new(home, 0)));
        let leeway = body.pile.map_or(AT_HOME, |goal| self.piles.rim(goal, radius, 2.0 * radius));
        let is_away = way.length() > leeway && body.unrest > 0.0;
        let goes_back = is_away && body.unrest < UNREST - LINGER;
        let pace = if goes_back { body.max_speed * STROLL } else { 0.0 };
        body.set_wish((way * (1.0 / dt)).at_most(pace));

        let is_busy = is_away || body.is_nudged;
        if is_busy || body.unrest > -FIDGETING && self.bins.any_near(slot, -0.01) {
            let motion = self.walk(slot, dt, grid);
            let body = &self.bodies[slot];
            let gives_up = body.stall > LOST || is_away && body.unrest <= dt;
            let is_lost = gives_up && body.pile.is_none() && way.length() > radius;
            self.motions.push(Motion { is_lost, ..motion });
            let overlaps = self.steering.neighbours.iter().any(Neighbour::overlaps);
            if overlaps {
                let body = &mut self.bodies[slot];
                (body.home, body.unrest) = (Some(motion.at), body.unrest.max(FIDGETING));
            } else if goes_back && self.settle(slot) {
                self.bodies[slot].unrest = 0.0;
            }
            if is_busy || overlaps || motion.at != spot.point() {
                return true;
            }
        } else if was_resting {
            // Whoever shows it walking must learn that it has stopped.
            let motion = self.finish(slot, spot, dt);
            self.motions.push(motion);
        }
        self.bodies[slot].halt();
        false
    }

    /// Has a walker that just moved join the pile round its goal, if the goal is taken and the
    /// walker is as near as the pile's size lets it be.
    pub(super) fn settle(&mut self, slot: usize) -> bool {
        let (disc, body) = (self.bins.disc(slot), &self.bodies[slot]);
        let Some(goal) = body.home else { return false };
        let distance = |slot: usize| self.bins.disc(slot).spot.point().distance(goal) as f32;
        let mut touching = self.steering.neighbours.iter().filter(|it| it.gap() < TOUCH * it.reach);
        let settles = touching.any(|rival| {
            let other = &self.bodies[rival.slot];
            if other.is_planted() && distance(rival.slot) < rival.reach {
                return true;
            } else if other.home.is_none_or(|home| home.distance(goal) >= f64::from(rival.reach)) {
                return false;
            }
            let is_inside = distance(slot) < self.piles.rim(goal.cell(), disc.radius, rival.reach);
            let is_behind = other.role == Role::Resting && distance(rival.slot) < distance(slot);
            is_inside && is_behind || (is_inside || is_behind) && body.stall >= PILE_PATIENCE
        });
        if settles {
            self.piles.join(&mut self.bodies[slot], goal.cell());
        }
        settles
    }
}
