//! Stage 5 moves the agents. Nothing else writes a pose, and [`Mover`] says who moves which.

mod bearing;
mod distant;
mod ground;
mod pace;
mod reserved;
mod squad;

use super::avoid::Outcome;
use super::follow::Corner;
use super::options::Motion;
use super::roster::{Crossing, Mover, Place, Pose, Roster, velocity_between};
use super::slots::Slot;
use crate::grids::Grids;
pub(crate) use bearing::Bearings;
pub(crate) use distant::Distant;
pub(crate) use ground::{Cause, Ground, Support};
use nav_core::{Grid, LinkId, Point};
pub(crate) use pace::speed_factor;
pub(crate) use reserved::Squads;

/// Puts an agent somewhere without its having walked there.
pub(crate) fn jump(roster: &mut Roster, slot: Slot, to: Place) {
    let pose = &mut roster.poses[slot];
    put(pose, to);
    (pose.origin, pose.is_buried) = ((to.at, to.cell.layer), false);
}

/// Hands an agent back to its own legs, or to the game's physics.
pub(crate) fn release(roster: &mut Roster, slot: Slot) {
    let is_external = roster.params[slot].options.motion == Motion::External;
    roster.poses[slot].mover = if is_external { Mover::External } else { Mover::Walking };
}

#[inline]
pub(crate) fn walk(pose: &mut Pose, to: Place, velocity: Point) {
    put(pose, to);
    pose.desired_velocity = velocity;
}

/// Has it want to move at `velocity`, which is left to avoidance or physics.
#[inline]
pub(crate) fn desire(pose: &mut Pose, velocity: Point) {
    pose.desired_velocity = velocity;
}

/// Takes on what avoidance has decided. One that makes way while at rest desires nothing.
#[inline]
pub(crate) fn take_outcome(pose: &mut Pose, outcome: &Outcome, has_goal: bool) {
    if pose.mover != Mover::External {
        put(pose, outcome.place);
    }
    if has_goal {
        pose.desired_velocity = outcome.velocity;
    }
}

/// Takes the game's word for where physics has moved it.
pub(crate) fn report(pose: &mut Pose, at: Point, layer: u8) {
    (pose.position, pose.layer) = (at, layer);
}

/// Steps onto `link`, which leads to the corner `to`.
pub(crate) fn board(roster: &mut Roster, slot: Slot, link: LinkId, to: &Corner) {
    let agent = roster.get(slot);
    let waits = agent.options.wait_at_links || agent.is_external();
    let crossing = Crossing { link, to: to.cell, left: (!waits).then_some(to.cost), cost: to.cost };
    (roster.poses[slot].mover, roster.poses[slot].desired_velocity) =
        (Mover::Link(crossing), Point::default());
}

/// Spends `dt` seconds on its link. Once the time is over, it tells whether the far end is open.
pub(crate) fn cross(roster: &mut Roster, slot: Slot, dt: f64, grids: &mut Grids) -> Option<bool> {
    let (params, Mover::Link(Crossing { to, left: Some(left), .. })) =
        (&roster.params[slot], &mut roster.poses[slot].mover)
    else {
        return None;
    };
    // It lost part of a step at the near end, and gains one here.
    let stride = params.options.speed * dt;
    *left = (*left - stride).max(0.0);
    (*left < stride).then(|| grids.get(params.grid).cost(*to).ok())?.map(|cost| cost.is_some())
}

/// Works out how it has moved in an update of `dt` seconds. True if it hasn't come to rest.
#[inline]
pub(crate) fn end_update(pose: &mut Pose, dt: f64) -> bool {
    let has_moved = pose.origin.0 != pose.position;
    if dt > 0.0 {
        pose.velocity = velocity_between(pose.origin.0, pose.position, dt);
        pose.origin = (pose.position, pose.layer);
    }
    has_moved || pose.velocity != Point::default()
}

#[inline]
fn put(pose: &mut Pose, to: Place) {
    (pose.position, pose.layer, pose.cell) = (to.at, to.cell.layer, to.cell);
}
