//! Which way an agent faces, and its last step to an exact point.
//!
//! A body may fit where no passable cell is, as on a chair by a wall. So the other stages lead it
//! to the nearest point that cells allow, and from there it *leans* the rest of the way. It takes
//! that step back before it sets off again.

use crate::agent::floor::Spot;
use crate::agent::roster::{Agent, Pose, Roster, velocity_between};
use crate::agent::slots::{Column, Slot, SlotSet};
use crate::agent::tuning::BERTH_PLAY;
use nav_core::Point;

const ZERO: Point = Point::new(0.0, 0.0);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bearing {
    /// Directions of any length above zero, in cells: where it faces, and where it wants to.
    pub facing: Point,
    wanted: Point,
    /// Where it is meant to stand, and the point that it leans there from.
    berth: Option<[Point; 2]>,
    /// How its lean has changed in the last update, in cells a second.
    pub sway: Point,
    /// The height in metres at which the game has last put it.
    pub height: Option<f64>,
}

impl Default for Bearing {
    fn default() -> Self {
        let east = Point::new(1.0, 0.0);
        Self { facing: east, wanted: east, berth: None, sway: ZERO, height: None }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Bearings {
    pub rows: Column<Bearing>,
    /// Those that may have to lean or turn.
    pub unsettled: SlotSet,
}

impl Bearings {
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.rows.reset(slot);
        self.unsettled.set(slot, false);
    }

    /// Has it stand exactly on `spot` while it is at rest there.
    pub(crate) fn moor(&mut self, slot: Slot, spot: Spot) {
        self.rows[slot].berth = Some([spot.exact, spot.body.at]);
        self.unsettled.set(slot, true);
    }

    /// Like [`moor`](Self::moor), for one who is put there.
    pub(crate) fn put(&mut self, slot: Slot, pose: &mut Pose, spot: Spot) {
        self.moor(slot, spot);
        pose.lean = Point::new(spot.exact.x - pose.position.x, spot.exact.y - pose.position.y);
    }

    /// Has it turn to `direction`, unless that is zero.
    #[inline]
    pub(crate) fn turn(&mut self, agent: Agent, direction: Point) {
        let row = &mut self.rows[agent.slot];
        if direction != ZERO {
            row.wanted = direction;
        }
        if agent.options.turn_rate.is_none() || agent.is_distant() {
            row.facing = row.wanted;
        }
        if row.facing != row.wanted || row.berth.is_some() || agent.pose.lean != ZERO {
            self.unsettled.set(agent.slot, true);
        }
    }

    pub(crate) fn face_at_once(&mut self, slot: Slot, direction: Point) {
        (self.rows[slot].facing, self.rows[slot].wanted) = (direction, direction);
    }

    /// Leans and turns for `dt` seconds. True once it has done both.
    pub(crate) fn settle(
        &mut self,
        roster: &mut Roster,
        slot: Slot,
        is_leaving: bool,
        dt: f64,
    ) -> bool {
        let (row, options, pose) =
            (&mut self.rows[slot], &roster.params[slot].options, &mut roster.poses[slot]);
        row.berth.take_if(|_| is_leaving);
        let lean = match row.berth {
            Some([exact, from]) if from.distance(pose.position) <= BERTH_PLAY => {
                Point::new(exact.x - pose.position.x, exact.y - pose.position.y)
            }
            _ => ZERO,
        };
        let stride = (options.speed - pose.velocity.distance(ZERO)).max(0.0) * dt;
        let (before, gap) = (pose.lean, pose.lean.distance(lean));
        pose.lean = if gap <= stride + 1e-9 { lean } else { before.towards(lean, stride / gap) };
        if dt > 0.0 {
            row.sway = velocity_between(before, pose.lean, dt);
        }
        row.facing = match options.turn_rate {
            Some(rate) => turned(row.facing, row.wanted, rate.to_radians() * dt),
            None => row.wanted,
        };
        let is_settled = pose.lean == lean && row.facing == row.wanted;
        self.unsettled.set(slot, !is_settled || row.sway != ZERO);
        is_settled
    }
}

/// `from` turned towards `to` by about `angle` radians, and never more. It uses no function whose
/// last bit differs between platforms.
fn turned(from: Point, to: Point, angle: f64) -> Point {
    let half = angle / 2.0;
    let tangent = half + half * half * half * (1.0 / 3.0 + half * half * 2.0 / 15.0);
    let square = tangent * tangent;
    let (cos, sin) = ((1.0 - square) / (1.0 + square), 2.0 * tangent / (1.0 + square));
    let length = from.distance(ZERO);
    let (x, y) = (from.x / length, from.y / length);
    if angle >= std::f64::consts::PI || x * to.x + y * to.y >= cos * to.distance(ZERO) {
        return to;
    }
    let sin = if x * to.y >= y * to.x { sin } else { -sin };
    Point::new(x * cos - y * sin, x * sin + y * cos)
}
