//! Recording a game's calls as a script for `worldnav run`.

use crate::game::{Tape, with_world};
use crate::memory::text;
use crate::{Status, WorldId};
use std::ffi::c_char;
use std::fs::File;

/// Writes every call that changes something to a script, which `worldnav run` replays. Start right
/// after opening. The replay gives the same results if the world runs in lockstep.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_record_start(world: WorldId, path: *const c_char) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let path = unsafe { text(path, "path") }?;
        let recording = File::create(path).and_then(|file| game.nav.record(file));
        let recording =
            recording.map_err(|error| Status::Io.because(format_args!("{path}: {error}")))?;
        game.recording = Some(Tape { recording, path: path.into(), is_reported: false });
        Ok(())
    })
}

/// Ends the recording, if there is one, and fails if it is not whole.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_record_stop(world: WorldId) -> Status {
    with_world(world, |game| {
        game.cells().clear_recorder();
        match game.recording.take().and_then(|tape| tape.failure()) {
            Some(failure) => Err(Status::Io.because(failure)),
            None => Ok(()),
        }
    })
}
