//! Saving and loading a world's changes.

use crate::game::{Game, with_world};
use crate::memory::{Buffer, array, text};
use crate::status::Outcome;
use crate::{LogLevel, Status, WorldId};
use nav_agent::{Applied, Command};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// Writes every edit, obstacle and link to a file; agents are not saved. A failure or crash leaves
/// the earlier file as it was. `extra` rides along unread: keep the game's names for its handles
/// there, or pass null and 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_save(
    world: WorldId,
    path: *const c_char,
    extra: *const u8,
    extra_length: usize,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (path, extra) = unsafe { (text(path, "path")?, array(extra, extra_length, "extra")?) };
        game.world().save_changes(path, extra)?;
        game.log.write(LogLevel::Info, format_args!("saved the changes to {path}"));
        Ok(())
    })
}

/// Gives what `worldnav_save` would write, for the game's own save system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_save_bytes(
    world: WorldId,
    extra: *const u8,
    extra_length: usize,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (buffer, extra) = unsafe {
            (Buffer::new(buffer, capacity, count)?, array(extra, extra_length, "extra")?)
        };
        buffer.finish(game.world().changes_to_bytes(extra)?)
    })
}

fn load(game: &mut Game, command: Command, misfits: Option<&mut MaybeUninit<usize>>) -> Outcome {
    let Applied::Loaded(loaded) = game.cells().apply(command)? else {
        unreachable!("a load gives what it has loaded")
    };
    loaded.misfits.iter().for_each(|misfit| game.log.write(LogLevel::Warning, misfit));
    game.log.write(LogLevel::Info, "loaded a save");
    if let Some(misfits) = misfits {
        misfits.write(loaded.misfits.len());
    }
    game.loaded_extra = loaded.extra;
    Ok(())
}

/// Replaces every change with those of a save, whose obstacle and link handles are valid again.
/// `misfits`, which may be null, counts the changes that don't fit this bake; the log names them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_load(
    world: WorldId,
    path: *const c_char,
    misfits: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let path = unsafe { text(path, "path") }?;
        load(game, Command::Load(path.into()), misfits)
    })
}

/// Does what `worldnav_load` does, from memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_load_bytes(
    world: WorldId,
    bytes: *const u8,
    length: usize,
    misfits: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let bytes = unsafe { array(bytes, length, "bytes") }?;
        load(game, Command::LoadBytes(bytes.into()), misfits)
    })
}

/// The `extra` bytes of the save that was loaded last.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_loaded_extra(
    world: WorldId,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(game.loaded_extra.iter().copied())
    })
}
