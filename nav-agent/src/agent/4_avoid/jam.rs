//! How agents move in a jam, where ORCA would have them all stand still.
//!
//! Each keeps a little room round it, and minds those with the better claim far more than they
//! mind it. Nobody presses on the one in front, so no arch forms across a door.

use super::block::Block;
use super::body::{Body, Role};
use super::claim::Claim;
use super::neighbour::{Neighbour, Turn};
use super::tuning::{
    AHEAD, DAMPING, FOLLOW, INERTIA, INSIST, KEEP_RIGHT, LEAD, MINGLE, OFF_WALL, OPPOSED,
    QUEUE_PACE, ROOM, SIDESTEP, THRONG, UNREST, YIELD,
};
use super::vector::Vector;

/// How an agent stands to a neighbour.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Relation {
    GivesWay,
    /// It is behind the other in one stream, or before it.
    Follows,
    Leads,
    GoesFirst,
}

impl Relation {
    fn between(body: &Body, other: &Body, neighbour: &Neighbour) -> Self {
        let (ours, theirs) = (body.claim, other.claim);
        let shares_claim = ours.is_held() && theirs.is_held() && ours.rank == theirs.rank;
        if shares_claim && body.is_travelling() && body.facing.dot(other.facing) > OPPOSED {
            let is_second = neighbour.normal.dot(body.facing + other.facing) > 0.0;
            if is_second { Self::Follows } else { Self::Leads }
        } else if other.role == Role::Placed || other.precedence() > body.precedence() {
            Self::GivesWay
        } else {
            Self::GoesFirst
        }
    }
}

impl Block<'_> {
    /// The velocity that an agent in a jam wants, before walls and contacts limit it.
    pub(super) fn jostle(&mut self, turn: &Turn) -> Vector {
        let Turn { id, dt, max_speed, .. } = *turn;
        let neighbours = self.steering.neighbours.iter().map(|other| &self.bodies[other.id]);
        let others = neighbours.filter(|other| other.role != Role::Placed);
        let claim = Claim::agreed(&self.bodies[id], others, dt);
        self.bodies[id].go_by(claim, dt);

        self.reports[id].contends = turn.boundary.has_walls() && self.is_contending(id);

        let body = &self.bodies[id];
        let (mut pace, mut push, mut stiffness) = (1f32, Vector::ZERO, 0.0);
        let mut is_mixed = false;
        for neighbour in &self.steering.neighbours {
            let other = &self.bodies[neighbour.id];
            let relation = Relation::between(body, other, neighbour);
            is_mixed |= matches!(relation, Relation::GivesWay | Relation::GoesFirst);
            pace = pace.min(pace_behind(body, other, neighbour, relation));
            let room = room_between(body, other, neighbour);
            if neighbour.gap() < room {
                let (mut away, strength) = repulsion(body, other, neighbour, relation);
                if relation == Relation::GivesWay {
                    away = turn.boundary.round_bend(away);
                }
                push += away * (strength * (1.0 - neighbour.gap() / room).min(1.0));
                stiffness += strength * max_speed / room;
            }
        }
        let wanted = (body.preferred + body.preferred.right() * KEEP_RIGHT[usize::from(is_mixed)])
            * pace
            + push * max_speed;
        let wanted = wanted * (1.0 / (stiffness * dt * DAMPING).max(1.0));
        let change = (wanted - body.velocity) * (dt / INERTIA).min(1.0);
        let intent = body.velocity + change + self.untangling(turn);
        self.nudge_others(id, intent);
        intent
    }

    /// Whether an agent is held up among several others, of whom one comes the other way.
    fn is_contending(&self, id: usize) -> bool {
        let (body, neighbours) = (&self.bodies[id], &self.steering.neighbours);
        let is_opposed =
            |other: &Body| other.is_travelling() && other.facing.dot(body.facing) < OPPOSED;
        body.is_travelling()
            && body.is_held_up()
            && neighbours.len() >= THRONG
            && neighbours.iter().any(|other| is_opposed(&self.bodies[other.id]))
    }

    /// A velocity away from the bodies that the agent overlaps.
    fn untangling(&self, turn: &Turn) -> Vector {
        let overlapping = self.steering.neighbours.iter().filter(|other| other.overlaps());
        let depth = |other: &Neighbour| other.normal * (other.gap() / other.reach);
        let away = overlapping.fold(Vector::ZERO, |sum, other| sum + depth(other));
        let away = (away * 8.0).at_most(2.0);
        // Bodies in a row along a wall would only ever push each other along it.
        (away + turn.boundary.inward() * (OFF_WALL * away.length())) * turn.max_speed
    }

    /// Draws into the jam those who ought to make way for `intent`.
    pub(super) fn nudge_others(&mut self, id: usize, intent: Vector) {
        let body = &self.bodies[id];
        let unrest = if body.role == Role::Resting { body.unrest } else { UNREST };
        if unrest <= 0.0 {
            return;
        }
        for index in 0..self.steering.neighbours.len() {
            let neighbour = self.steering.neighbours[index];
            let (body, other) = (&self.bodies[id], &self.bodies[neighbour.id]);
            if neighbour.gap() < room_between(body, other, &neighbour)
                && intent.dot(neighbour.normal) > 0.0
                && other.role != Role::Placed
                && (body.role == Role::Placed
                    || other.precedence() < body.precedence()
                    || is_wedged(body, other, &neighbour))
            {
                match self.bodies.is_own(neighbour.id) {
                    true => self.bodies[neighbour.id].nudge(unrest),
                    false => self.nudges.push((self.bodies.crowd_id(neighbour.id), unrest)),
                }
            }
        }
    }
}

/// Whether an agent queues behind `other`. Then it is for that one to be stuck, if anybody is.
pub(super) fn queues_behind(body: &Body, other: &Body, neighbour: &Neighbour) -> bool {
    other.role == Role::Steered
        && neighbour.normal.dot(body.facing) > AHEAD
        && Relation::between(body, other, neighbour) == Relation::Follows
}

/// Whether two that both give way are pressed together. Each must then let the other out.
fn is_wedged(body: &Body, other: &Body, neighbour: &Neighbour) -> bool {
    neighbour.gap() < 0.0 && !body.claim.is_held() && !other.claim.is_held()
}

fn room_between(body: &Body, other: &Body, neighbour: &Neighbour) -> f32 {
    if body.pursues(other) || other.pursues(body) {
        return f32::NEG_INFINITY;
    }
    let at_ease = match body.is_travelling() {
        true => 0,
        false => 1 + usize::from(!other.is_travelling()),
    };
    ROOM[at_ease] * neighbour.reach
}

/// The part of its preferred velocity that an agent goes on with, with `other` in sight.
fn pace_behind(body: &Body, other: &Body, neighbour: &Neighbour, relation: Relation) -> f32 {
    if !body.is_travelling() || neighbour.normal.dot(body.facing) < AHEAD {
        return 1.0;
    }
    let gap = neighbour.gap() / neighbour.reach;
    let is_opposed = !body.claim.is_held() || body.facing.dot(other.facing) < OPPOSED;
    match relation {
        Relation::Follows => QUEUE_PACE + gap / ROOM[0],
        Relation::GivesWay if is_opposed => (gap / (1.5 * ROOM[0])).max(0.0),
        _ => 1.0,
    }
}

/// Which way an agent backs off from `other`, and how hard.
fn repulsion(
    body: &Body,
    other: &Body,
    neighbour: &Neighbour,
    relation: Relation,
) -> (Vector, f32) {
    let away = -neighbour.normal;
    match relation {
        Relation::GivesWay if other.claim.is_held() && other.facing.dot(away) > 0.0 => {
            let right = other.facing.right();
            (away + right * if right.dot(away) > 0.0 { SIDESTEP } else { -SIDESTEP }, YIELD)
        }
        Relation::GivesWay => (away, YIELD),
        Relation::Follows => (away, FOLLOW),
        Relation::Leads => (away, LEAD),
        Relation::GoesFirst if is_wedged(body, other, neighbour) => (away, MINGLE),
        Relation::GoesFirst => (away, if other.is_travelling() { INSIST } else { 0.0 }),
    }
}
