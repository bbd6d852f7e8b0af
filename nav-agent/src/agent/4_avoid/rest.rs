//! Agents at rest: how they make way and come back.

use super::Crowd;
use super::body::Role;
use super::claim::{Rank, Standing};
use super::hash::Disc;
use super::neighbour::Neighbour;
use super::outcome::Outcome;
use super::tuning::{AT_HOME, FIDGETING, LAST_BIT, LINGER, LOST, STROLL, UNREST};
use super::vector::{Spot, Vector};
use nav_core::{Grid, Point};

impl Crowd {
    /// The step of an agent without an order. False once it has nothing more to do.
    pub(super) fn rest(&mut self, id: usize, dt: f32, grid: &mut dyn Grid) -> bool {
        let (Disc { spot, radius }, body) = (self.hash.disc(id), &mut self.bodies[id]);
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
        body.set_preferred((way * (1.0 / dt)).at_most(pace));

        let is_busy = is_away || body.is_nudged;
        if is_busy || body.unrest > -FIDGETING && self.hash.any_near(id, -0.01) {
            let outcome = self.walk(id, dt, grid);
            let body = &self.bodies[id];
            let gives_up = body.stall > LOST || is_away && body.unrest <= dt;
            let is_lost = gives_up && body.pile.is_none() && way.length() > radius;
            self.outcomes.push(Outcome { is_lost, ..outcome });
            let overlaps = self.steering.neighbours.iter().any(Neighbour::overlaps);
            if overlaps {
                let body = &mut self.bodies[id];
                (body.home, body.unrest) = (Some(outcome.place.at), body.unrest.max(FIDGETING));
            } else if goes_back && let Some(goal) = self.taken_goal(id) {
                self.piles.join(&mut self.bodies[id], goal);
                self.bodies[id].unrest = 0.0;
            }
            if is_busy || overlaps || outcome.place.at != spot.point() {
                return true;
            }
        } else if was_resting {
            // Whoever shows it walking must learn that it has stopped.
            let outcome = self.finish(id, spot, dt);
            self.outcomes.push(outcome);
        }
        self.bodies[id].halt();
        false
    }
}
