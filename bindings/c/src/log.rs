//! Telling the host what a world is doing.

use crate::game::with_world;
use crate::log_sink::{Log, LogCallback};
use crate::{Status, WorldId};
use std::ffi::c_void;

/// Sets the world's log, or with null removes it. It is called only inside calls on this world,
/// on the caller's thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_set_log(
    world: WorldId,
    callback: LogCallback,
    user: *mut c_void,
) -> Status {
    with_world(world, |game| {
        game.log = Log { callback, user };
        Ok(())
    })
}
