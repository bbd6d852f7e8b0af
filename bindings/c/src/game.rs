//! What a world's handle stands for.

use crate::ground::Ground;
use crate::handles::{Table, WorldId};
use crate::log_sink::{Log, LogLevel};
use crate::recorder::Recording;
use crate::space::Units;
use crate::status::{Outcome, Status, call};
use nav_agent::debug::Drawing;
use nav_agent::{Command, Helper, Navigator};
use nav_stream::{ProfileId, World};
use slotmap::SecondaryMap;

pub(crate) static WORLDS: Table<Game, Shared> = Table::new("world");

pub(crate) struct Game {
    pub(crate) navigator: Navigator,
    pub(crate) units: Units,
    pub(crate) ground: Ground,
    pub(crate) drawing: Drawing,
    pub(crate) log: Log,
    pub(crate) recording: Option<Recording>,
    /// What the game had put in the save that was loaded last.
    pub(crate) loaded_extra: Vec<u8>,
    /// Whom each held request is for, which smoothing its route has to know.
    pub(crate) request_profiles: SecondaryMap<nav_agent::RequestId, ProfileId>,
}

/// The parts that other threads use while an update runs.
pub(crate) struct Shared {
    pub(crate) world: World,
    pub(crate) helper: Helper,
}

impl Game {
    /// Applies a command that makes no handle.
    pub(crate) fn order(&mut self, command: impl Into<Command>) -> Outcome {
        self.navigator.apply(command)?;
        Ok(())
    }
}

/// The body of a function that takes its turn on a world.
pub(crate) fn with_world(world: WorldId, work: impl FnOnce(&mut Game) -> Outcome) -> Status {
    call(|| {
        WORLDS.with(world.into(), |game| {
            work(game).inspect_err(|failure| {
                if failure.status != Status::ShortBuffer {
                    game.log.write(LogLevel::Error, &failure.message);
                }
            })
        })
    })
}

/// The body of a function that needs no turn.
pub(crate) fn with_shared(world: WorldId, work: impl FnOnce(&Shared) -> Outcome) -> Status {
    call(|| work(&WORLDS.slot(world.into())?.shared))
}
