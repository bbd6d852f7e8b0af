//! Agents at rest: how they make way and come back.

use super::block::{Block, PileNews};
use super::body::{Body, Order, Role};
use super::claim::{Rank, Standing};
use super::hash::Disc;
use super::neighbour::Neighbour;
use super::outcome::Outcome;
use super::tuning::{AT_HOME, FIDGETING, LAST_BIT, LINGER, LOST, STROLL, UNREST};
use super::vector::{Spot, Vector};
use nav_core::{Grid, Point};
use std::ops::ControlFlow;

impl Body {
    /// Readies a body at `spot` for a step without an order.
    pub(super) fn prepare_to_rest(&mut self, spot: Spot, tickets: &mut u32) {
        if self.role != Role::Resting {
            // One that has stopped just short of its goal takes the last bit at its leisure.
            let is_near = |goal: &Point| goal.distance(spot.point()) < f64::from(LAST_BIT);
            let goal = self.home.filter(is_near);
            if self.pile.is_none() {
                self.home = goal.or(Some(spot.point()));
            }
            self.halt();
            self.unrest = if goal.is_some() { FIDGETING } else { 0.0 };
            self.order = Order::Settle;
        }
        if self.rank.standing != Standing::Astir {
            self.take_rank(Rank::draw(Standing::Astir, tickets));
        }
    }
}

impl Block<'_> {
    /// The step of an agent without an order. False once it has nothing more to do.
    pub(super) fn rest(
        &mut self,
        id: usize,
        was_resting: bool,
        dt: f32,
        grid: &mut dyn Grid,
    ) -> bool {
        let (Disc { spot, radius }, body) = (self.sweep.disc(id), &mut self.bodies[id]);
        body.unrest -= dt;
        let way = body.home.map_or(Vector::ZERO, |home| spot.to(Spot::new(home, 0)));
        let leeway =
            body.pile.map_or(AT_HOME, |goal| self.scene.piles.rim(goal, radius, 2.0 * radius));
        let is_away = way.length() > leeway && body.unrest > 0.0;
        let goes_back = is_away && body.unrest < UNREST - LINGER;
        let pace = if goes_back { body.max_speed * STROLL } else { 0.0 };
        body.set_preferred((way * (1.0 / dt)).at_most(pace));

        let is_busy = is_away || body.is_nudged;
        let is_touched = || self.sweep.near(id, -0.01, |_, _| ControlFlow::Break(())).is_break();
        if is_busy || body.unrest > -FIDGETING && is_touched() {
            let outcome = self.walk(id, dt, grid);
            let body = &self.bodies[id];
            let gives_up = body.stall > LOST || is_away && body.unrest <= dt;
            let is_lost = gives_up && body.pile.is_none() && way.length() > radius;
            self.reports[id].outcome = Some(Outcome { is_lost, ..outcome });
            let overlaps = self.steering.neighbours.iter().any(Neighbour::overlaps);
            if overlaps {
                let body = &mut self.bodies[id];
                (body.home, body.unrest) = (Some(outcome.place.at), body.unrest.max(FIDGETING));
            } else if goes_back && let Some(goal) = self.taken_goal(id) {
                self.reports[id].pile = Some((goal, PileNews::Joined));
                self.bodies[id].unrest = 0.0;
            }
            if is_busy || overlaps || outcome.place.at != spot.point() {
                return true;
            }
        } else if was_resting {
            // Whoever shows it walking must learn that it has stopped.
            self.reports[id].outcome = Some(self.finish(id, spot, dt));
        }
        self.bodies[id].halt();
        false
    }
}
