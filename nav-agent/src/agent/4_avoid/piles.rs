//! Goals that are taken. Whoever can't get onto one joins the pile round it, be it a cell that many
//! were sent to or the target of a pack. Where the pile is full, latecomers walk round it.

use super::block::{Block, PileNews};
use super::body::{Body, Role};
use super::hash::Disc;
use super::tuning::{LOPSIDED, PACKING, PILE_PATIENCE, SKIRT, SKIRT_PATIENCE, TOUCH};
use super::vector::{Spot, Vector};
use hashbrown::HashMap;
use nav_core::{Cell, Point};

#[derive(Clone, Copy, Debug, Default)]
struct Pile {
    count: u32,
    /// The sum of the ways from the goal to where each has joined: towards its fuller side.
    bulk: Vector,
    /// How far from the goal a wall has stopped those who walked round it.
    walled: f32,
}

/// Those who have settled round each goal that was taken.
#[derive(Debug, Default)]
pub(super) struct Piles(HashMap<Cell, Pile>);

impl Piles {
    #[inline]
    pub(super) fn leave(&mut self, body: &mut Body) {
        if let Some(goal) = body.pile.take()
            && let Some(pile) = self.0.get_mut(&goal)
        {
            pile.count -= 1;
            if pile.count == 0 {
                self.0.remove(&goal);
            }
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.0.allocation_size()
    }

    /// How far from `goal` a body of `radius` may stand, where it keeps `reach` from the first.
    pub(super) fn rim(&self, goal: Cell, radius: f32, reach: f32) -> f32 {
        let count = self.0.get(&goal).map_or(0, |pile| pile.count);
        reach * (1.0 + TOUCH) + radius * (count as f32 / PACKING).sqrt()
    }

    /// Lets a pile reach a little beyond `disc`, which a wall keeps from getting round it.
    pub(super) fn widen(&mut self, goal: Cell, disc: Disc) {
        let reach = disc.spot.point().distance(goal.centre()) as f32 + 4.0 * disc.radius;
        self.0.get_mut(&goal).into_iter().for_each(|pile| pile.walled = pile.walled.max(reach));
    }

    pub(super) fn join(&mut self, body: &mut Body, goal: Cell, at: Point) {
        self.leave(body);
        body.pile = Some(goal);
        let pile = self.0.entry(goal).or_default();
        pile.count += 1;
        pile.bulk += Spot::new(goal.centre(), 0).to(Spot::new(at, 0));
    }
}

/// The velocity that leads round a pile to `side`, for one that would go straight at it.
#[inline]
pub(super) fn skirt(straight: Vector, side: i8) -> Vector {
    match side {
        0 => straight,
        _ => straight.right() * (0.98 * f32::from(side)) + straight * 0.15,
    }
}

impl Block<'_> {
    /// Whether an agent that has just moved is to join the pile at its goal. Where that is full,
    /// it turns to the emptier side.
    #[inline]
    pub(super) fn meet_pile(&mut self, id: usize) -> bool {
        let (disc, body) = (self.sweep.disc(id), &mut self.bodies[id]);
        body.skirt = 0;
        let Some(home) = body.home.filter(|_| body.is_goal_at_hand && body.has_company) else {
            return self.taken_goal(id).is_some();
        };
        let goal = home.cell().on(body.goal_layer);
        let Some(&pile) = self.scene.piles.0.get(&goal) else {
            return self.taken_goal(id).is_some();
        };
        let (body, way) = (&self.bodies[id], disc.spot.to(Spot::new(home, 0)));
        let rim = self.scene.piles.rim(goal, disc.radius, 2.0 * disc.radius);
        let edge = (rim * LOPSIDED[0] + disc.radius * LOPSIDED[1]).max(pile.walled);
        let beyond = way.length() - edge;
        if beyond <= 0.0 {
            return self.taken_goal(id).is_some();
        }
        let (mut meets_pile, mut meets_skirter) = (false, false);
        for neighbour in &self.steering.neighbours {
            let other = &self.bodies[neighbour.id];
            if neighbour.normal.dot(way) > 0.0 && neighbour.gap() < neighbour.reach {
                meets_pile |= other.pile == Some(goal);
                meets_skirter |= other.skirt != 0;
            }
        }
        let is_walled = body.boundary.is_some_and(|(boundary, _)| boundary.has_walls());
        if meets_pile && is_walled && body.stall >= PILE_PATIENCE {
            self.reports[id].pile = Some((goal, PileNews::Walled));
            return true;
        } else if meets_pile && body.stall >= SKIRT_PATIENCE {
            return true;
        } else if meets_pile || meets_skirter && beyond < SKIRT * disc.radius {
            self.bodies[id].skirt = if way.right().dot(pile.bulk) > 0.0 { -1 } else { 1 };
        }
        false
    }

    /// The goal of an agent that has just moved, if it is taken and the agent is as near as the
    /// pile's size lets it be.
    pub(super) fn taken_goal(&self, id: usize) -> Option<Cell> {
        let (disc, body) = (self.sweep.disc(id), &self.bodies[id]);
        let goal = body.home?;
        let cell = || body.pile.unwrap_or(goal.cell().on(body.goal_layer));
        let distance = |id: usize| self.spot(id).point().distance(goal) as f32;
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
            let is_inside = distance(id) < self.scene.piles.rim(cell(), disc.radius, rival.reach);
            let is_behind = other.role == Role::Resting && distance(rival.id) < distance(id);
            is_inside && is_behind || (is_inside || is_behind) && body.stall >= PILE_PATIENCE
        });
        is_taken.then(cell)
    }
}
