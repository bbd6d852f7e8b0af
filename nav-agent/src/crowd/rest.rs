//! Walkers at rest: how they make way and come back, and how many share one goal.

use super::Crowd;
use super::body::{Body, Rank, Role};
use super::steer::Neighbour;
use super::vector::{Spot, Vector};
use hashbrown::HashMap;
use nav_core::{Cell, Grid};

/// Bodies whose rims are this near, in cells, touch.
pub(super) const TOUCH: f32 = 0.2;
/// Seconds that a walker tries to get further into a pile that walls keep from being round.
pub(super) const PILE_PATIENCE: f32 = 0.5;
/// The part of a pile's area that its bodies cover.
const PACKING: f32 = 0.7;
/// Seconds after a shove before a resting walker starts back,
const LINGER: f32 = 0.4;
/// and before it stays where it is.
const RESIGN: f32 = 12.0;
/// The part of its speed at which it goes back.
const STROLL: f32 = 0.7;
/// It is back when it is this near, in cells.
const AT_HOME: f32 = 0.01;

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

    fn join(&mut self, body: &mut Body, goal: Cell) {
        self.leave(body);
        body.pile = Some(goal);
        *self.0.entry(goal).or_default() += 1;
    }
}

impl Crowd {
    /// The step of a walker without an order. False once it has nothing more to do.
    pub(super) fn rest(&mut self, slot: usize, dt: f32, grid: &mut dyn Grid) -> bool {
        let (spot, body) = (self.bins.disc(slot).spot, &mut self.bodies[slot]);
        if body.role != Role::Resting {
            (body.role, body.quarry, body.calm) = (Role::Resting, Default::default(), RESIGN);
            body.velocity = Vector::ZERO;
            body.take_rank(Rank::LOWEST);
            if body.pile.is_none() {
                body.home = Some(spot.point());
            }
        }
        let is_shoved = body.shove.is_some();
        body.calm = if is_shoved { 0.0 } else { body.calm + dt };
        let way = body.home.map_or(Vector::ZERO, |home| spot.to(Spot::new(home, 0)));
        let is_away = way.length() > AT_HOME && body.calm < RESIGN;
        let goes_back = is_away && body.calm > LINGER;
        let pace = if goes_back { body.max_speed * STROLL } else { 0.0 };
        body.wish = (way * (1.0 / dt)).at_most(pace);

        let motion = if body.wish == Vector::ZERO && !is_shoved && !self.is_overlapped(slot) {
            self.steering.neighbours.clear();
            None
        } else {
            let body = &mut self.bodies[slot];
            if body.rank == Rank::LOWEST {
                body.rank = Rank::draw(None, &mut self.tickets);
            }
            Some(self.walk(slot, dt, grid))
        };
        let has_settled = goes_back && self.settle(slot);
        let body = &mut self.bodies[slot];
        let moved = motion.is_some_and(|motion| motion.at != spot.point());
        if let Some(motion) = motion {
            self.motions.push(motion);
        } else if std::mem::take(&mut body.velocity) != Vector::ZERO {
            let motion = self.finish(slot, spot, dt);
            self.motions.push(motion);
        }
        let body = &mut self.bodies[slot];
        if has_settled || body.stall > 2.0 {
            body.calm = RESIGN;
        }
        if is_shoved || is_away || moved {
            if !is_shoved && self.steering.neighbours.iter().any(Neighbour::overlaps) {
                body.calm = RESIGN;
            }
            return true;
        }
        if body.pile.is_none() {
            body.home = Some(spot.point());
        }
        body.has_company = false;
        body.take_rank(Rank::LOWEST);
        false
    }

    fn is_overlapped(&self, slot: usize) -> bool {
        self.bins.near(slot, -0.02, |_, _, _| std::ops::ControlFlow::Break(())).is_break()
    }

    /// Has a walker that just moved join the pile round its goal, if the goal is taken and the
    /// walker is as near as the pile's size lets it be.
    pub(super) fn settle(&mut self, slot: usize) -> bool {
        let (disc, body) = (self.bins.disc(slot), &self.bodies[slot]);
        let Some(goal) = body.home else { return false };
        let holds_goal = |neighbour: &&Neighbour| {
            let other = &self.bodies[neighbour.slot];
            neighbour.gap() < TOUCH
                && other.role == Role::Resting
                && other.home.is_some_and(|home| {
                    let theirs = self.bins.disc(neighbour.slot).spot.point();
                    home.distance(goal) < f64::from(neighbour.reach)
                        && theirs.distance(goal) < disc.spot.point().distance(goal)
                })
        };
        let Some(holder) = self.steering.neighbours.iter().find(holds_goal) else { return false };
        let count = self.piles.0.get(&goal.cell()).copied().unwrap_or(0);
        let rim = holder.reach + TOUCH + disc.radius * (count as f32 / PACKING).sqrt();
        let settles =
            disc.spot.point().distance(goal) < f64::from(rim) || body.stall >= PILE_PATIENCE;
        if settles {
            self.piles.join(&mut self.bodies[slot], goal.cell());
        }
        settles
    }
}
