//! Goals that are taken. Whoever can't get onto one joins the pile round it, be it a cell that many
//! were sent to or the target of a pack.

use super::Crowd;
use super::body::{Body, Role};
use super::tuning::{PACKING, PILE_PATIENCE, TOUCH};
use hashbrown::HashMap;
use nav_core::Cell;

/// How many agents have settled round each goal that was taken.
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
    pub(super) fn rim(&self, goal: Cell, radius: f32, reach: f32) -> f32 {
        let count = self.0.get(&goal).copied().unwrap_or(0);
        reach * (1.0 + TOUCH) + radius * (count as f32 / PACKING).sqrt()
    }

    pub(super) fn join(&mut self, body: &mut Body, goal: Cell) {
        self.leave(body);
        body.pile = Some(goal);
        *self.0.entry(goal).or_default() += 1;
    }
}

impl Crowd {
    /// The goal of an agent that has just moved, if it is taken and the agent is as near as the
    /// pile's size lets it be.
    pub(super) fn taken_goal(&self, id: usize) -> Option<Cell> {
        let (disc, body) = (self.hash.disc(id), &self.bodies[id]);
        let goal = body.home?;
        let cell = || body.pile.unwrap_or(goal.cell().on(body.goal_layer));
        let distance = |id: usize| self.hash.disc(id).spot.point().distance(goal) as f32;
        let mut touching = self.steering.neighbours.iter().filter(|it| it.gap() < TOUCH * it.reach);
        let is_taken = touching.any(|rival| {
            let other = &self.bodies[rival.id];
            // Seen from above, a body may be on a goal that lies on another floor.
            if body.pursues(other) || !body.is_goal_at_hand && other.pile != Some(cell()) {
                return false;
            } else if other.is_planted() && distance(rival.id) < rival.reach {
                return true;
            } else if other.home.is_none_or(|home| home.distance(goal) >= f64::from(rival.reach)) {
                return false;
            }
            let is_inside = distance(id) < self.piles.rim(cell(), disc.radius, rival.reach);
            let is_behind = other.role == Role::Resting && distance(rival.id) < distance(id);
            is_inside && is_behind || (is_inside || is_behind) && body.stall >= PILE_PATIENCE
        });
        is_taken.then(cell)
    }
}
