//! What a world's handle stands for.

use crate::handles::{Table, WorldId};
use crate::log_sink::{Log, LogLevel};
use crate::space::Units;
use crate::status::{Outcome, Status, call};
use nav_agent::{Command, Helper, Navigator};
use nav_stream::{ProfileId, World};
use slotmap::SecondaryMap;
use std::collections::BTreeMap;
use worldnav::{Drawing, Filter, Navigation, Recording};

pub(crate) static WORLDS: Table<Game, Shared> = Table::new("world");

/// A [`Navigation`], and what C can't be handed to hold itself.
pub(crate) struct Game {
    pub(crate) nav: Navigation,
    pub(crate) units: Units,
    pub(crate) drawing: Drawing,
    pub(crate) log: Log,
    pub(crate) recording: Option<Tape>,
    /// What the game had put in the save that was loaded last.
    pub(crate) loaded_extra: Vec<u8>,
    /// Whom each held request is for, which smoothing its route has to know.
    pub(crate) request_profiles: SecondaryMap<nav_agent::RequestId, ProfileId>,
    /// The baked profile and the filter behind each number that C was given for the pair.
    pub(crate) filters: BTreeMap<u8, (Option<String>, Filter)>,
    /// The agents whose ground has been in memory.
    pub(crate) grounded: SecondaryMap<nav_agent::AgentId, ()>,
}

/// A recording under way.
pub(crate) struct Tape {
    pub(crate) recording: Recording,
    pub(crate) path: String,
    /// Whether the log has had its failure.
    pub(crate) is_reported: bool,
}

impl Tape {
    pub(crate) fn failure(&self) -> Option<String> {
        Some(format!("{}: the recording has ended: {}", self.path, self.recording.error()?))
    }
}

/// The parts that other threads use while an update runs.
pub(crate) struct Shared {
    pub(crate) world: World,
    pub(crate) helper: Helper,
}

impl Game {
    pub(crate) fn new(nav: Navigation) -> Self {
        Self {
            units: Units::of(nav.navigator().world().spec()),
            nav,
            drawing: Drawing::default(),
            log: Log::default(),
            recording: None,
            loaded_extra: Vec::new(),
            request_profiles: SecondaryMap::new(),
            filters: BTreeMap::new(),
            grounded: SecondaryMap::new(),
        }
    }

    pub(crate) fn world(&self) -> &World {
        self.nav.navigator().world()
    }

    /// For the functions that take cells.
    pub(crate) fn cells(&mut self) -> &mut Navigator {
        self.nav.navigator_mut()
    }

    /// Applies a command in cells that makes no handle.
    pub(crate) fn order(&mut self, command: impl Into<Command>) -> Outcome {
        self.cells().apply(command)?;
        Ok(())
    }

    /// The name of the baked profile and the filter that a profile's number stands for.
    pub(crate) fn walker(&self, profile: u8) -> Outcome<(Option<String>, Filter)> {
        let baked = self.world().spec().profiles.get(usize::from(profile));
        let baked = baked.map(|it| ((profile != 0).then(|| it.name.clone()), Filter::default()));
        let walker = baked.or_else(|| self.filters.get(&profile).cloned());
        Ok(walker.ok_or(nav_agent::Error::UnknownProfile(ProfileId(profile)))?)
    }

    /// The reverse of [`walker`](Self::walker).
    pub(crate) fn profile_of(&mut self, name: Option<String>, filter: Filter) -> Outcome<u8> {
        let ProfileId(profile) = self.nav.queries_for(name.as_deref(), &filter)?.profile();
        self.filters.insert(profile, (name, filter));
        Ok(profile)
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
