//! Saves of the changes together with the agents.

use crate::game::{Game, with_world};
use crate::memory::{Buffer, array, text};
use crate::{LogLevel, Status, WorldId};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// What loading a game has found. The log names each thing that it counts.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct LoadedGame {
    /// The changes that don't fit this bake.
    pub misfits: u32,
    /// The saved agents that this bake has no place for.
    pub lost_agents: u32,
    /// Whether the save has replaced the agents. One of the changes alone leaves them.
    pub has_agents: bool,
}

/// Like `worldnav_save`, and also writes every agent with its pose, options and order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_save_game(
    world: WorldId,
    path: *const c_char,
    extra: *const u8,
    extra_length: usize,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (path, extra) = unsafe { (text(path, "path")?, array(extra, extra_length, "extra")?) };
        game.nav.save(path, extra)?;
        game.log.write(LogLevel::Info, format_args!("saved the game to {path}"));
        Ok(())
    })
}

/// Gives what `worldnav_save_game` would write, for the game's own save system.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_save_game_bytes(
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
        buffer.finish(game.nav.save_to_bytes(extra)?)
    })
}

/// Loads a save of either kind, and commits. Its handles are valid again, and its agents walk on.
/// On a later bake, everything is where it was in the engine's coordinates. `out` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_load_game(
    world: WorldId,
    path: *const c_char,
    out: Option<&mut MaybeUninit<LoadedGame>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let loaded = game.nav.load(unsafe { text(path, "path") }?)?;
        report(game, loaded, out);
        Ok(())
    })
}

/// Does what `worldnav_load_game` does, from memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_load_game_bytes(
    world: WorldId,
    bytes: *const u8,
    length: usize,
    out: Option<&mut MaybeUninit<LoadedGame>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let loaded = game.nav.load_from_bytes(unsafe { array(bytes, length, "bytes") }?)?;
        report(game, loaded, out);
        Ok(())
    })
}

fn report(game: &mut Game, loaded: worldnav::Loaded, out: Option<&mut MaybeUninit<LoadedGame>>) {
    loaded.misfits.iter().for_each(|misfit| game.log.write(LogLevel::Warning, misfit));
    for (_, cause) in &loaded.lost_agents {
        game.log.write(LogLevel::Warning, format_args!("a saved agent is lost: {cause}"));
    }
    game.log.write(LogLevel::Info, "loaded a save");
    if let Some(out) = out {
        let (misfits, lost_agents) = (loaded.misfits.len() as u32, loaded.lost_agents.len() as u32);
        out.write(LoadedGame { misfits, lost_agents, has_agents: loaded.has_agents });
    }
    if loaded.has_agents {
        game.grounded.clear();
    }
    game.loaded_extra = loaded.extra;
}
