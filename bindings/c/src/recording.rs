//! Recording a game's calls as a script for `worldnav run`.

use crate::game::with_world;
use crate::memory::text;
use crate::recorder::Recording;
use crate::{Status, WorldId};
use std::ffi::c_char;

/// Writes every call that changes something to a script, which `worldnav run` replays. Start right
/// after opening. The replay gives the same results if the world runs in lockstep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_record_start(world: WorldId, path: *const c_char) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let path = unsafe { text(path, "path") }?;
        let recording = Recording::start(&mut game.navigator, path);
        game.recording =
            Some(recording.map_err(|error| Status::Io.because(format_args!("{path}: {error}")))?);
        Ok(())
    })
}

/// Ends the recording, if there is one, and fails if it is not whole.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_record_stop(world: WorldId) -> Status {
    with_world(world, |game| {
        game.navigator.clear_recorder();
        match game.recording.take().as_ref().and_then(|recording| recording.failure.get()) {
            Some(failure) => Err(Status::Io.because(failure)),
            None => Ok(()),
        }
    })
}
