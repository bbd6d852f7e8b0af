//! The places round which the world stays in memory.

use crate::game::with_world;
use crate::memory::required;
use crate::space::Units;
use crate::status::Outcome;
use crate::{AnchorId, Status, Vec3, WorldId};
use nav_agent::{Anchor, Command};
use std::mem::MaybeUninit;

fn anchor_at(position: Vec3, radius: f64, units: &Units) -> Outcome<Anchor> {
    Ok(Anchor::new(units.point(position)?, radius / units.cell))
}

/// Adds an anchor: a player or camera. The chunks round it stay in memory, and once there is one,
/// only the agents near an anchor are fully simulated.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_anchor_add(
    world: WorldId,
    position: Vec3,
    radius: f64,
    out: Option<&mut MaybeUninit<AnchorId>>,
) -> Status {
    with_world(world, |game| {
        let (out, anchor) = (required(out, "out")?, anchor_at(position, radius, &game.units)?);
        out.write(game.navigator.add_anchor(anchor)?.into());
        Ok(())
    })
}

/// Gives an anchor another place or radius. It is cheap enough for every frame.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_anchor_move(
    world: WorldId,
    anchor: AnchorId,
    position: Vec3,
    radius: f64,
) -> Status {
    with_world(world, |game| {
        game.order(Command::MoveAnchor(anchor.into(), anchor_at(position, radius, &game.units)?))
    })
}

/// Removes an anchor.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_anchor_remove(world: WorldId, anchor: AnchorId) -> Status {
    with_world(world, |game| game.order(Command::RemoveAnchor(anchor.into())))
}
