//! The places round which the world stays in memory.

use crate::game::with_world;
use crate::memory::required;
use crate::{AnchorId, Status, Vec3, WorldId};
use std::mem::MaybeUninit;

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
        required(out, "out")?.write(game.nav.add_anchor(position.into(), radius)?.into());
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
    with_world(world, |game| Ok(game.nav.move_anchor(anchor.into(), position.into(), radius)?))
}

/// Removes an anchor.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_anchor_remove(world: WorldId, anchor: AnchorId) -> Status {
    with_world(world, |game| Ok(game.nav.remove_anchor(anchor.into())?))
}

/// Tells whether the land within `radius` of a position is in memory, so that adding or placing
/// something there reads no file. If not, the loaders read it: ask again after an update. In
/// lockstep it waits for them.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_preload(
    world: WorldId,
    position: Vec3,
    radius: f64,
    is_loaded: Option<&mut MaybeUninit<bool>>,
) -> Status {
    with_world(world, |game| {
        required(is_loaded, "is_loaded")?.write(game.nav.preload(position.into(), radius)?);
        Ok(())
    })
}
