//! The one type that a game owns. It converts units, and leaves all else to a [`Navigator`].

mod agents;
mod changes;
mod crowds;
mod drawing;
mod event;
mod fixtures;
mod placement;
mod queries;
pub(crate) mod recording;
mod saves;
mod sources;
mod tracking;
mod volume;

pub use agents::Agent;
pub use changes::{Link, Role};
pub use drawing::{DebugLine, DebugQuad, Drawing};
pub use event::Event;
pub use fixtures::{Fixture, Handle};
pub use placement::Placement;
pub use queries::Queries;
pub use recording::Recording;
pub use saves::Loaded;
pub use tracking::Way;
pub use volume::Volume;

use nav_agent::{Anchor, AnchorId, Command, Error, FrameBudget, Navigator, NavigatorConfig};
use nav_core::{MAX_COORDINATE, Point, Rect};
use nav_stream::{Filter, ProfileId, Searcher, World, WorldSpec};
use std::path::Path;

/// Takes the value out of the one variant that a call gives.
macro_rules! variant {
    ($variant:path, $result:expr) => {
        $result.map(|given| match given {
            $variant(value) => value,
            other => unreachable!("the call gave {other:?}"),
        })
    };
}
use variant;

/// A baked world with its agents, changes and queries.
///
/// A point is `[x, y, z]` in the engine's coordinates. Lengths and speeds are in its units, times
/// in seconds and angles in degrees. A call that fails changes nothing.
///
/// [`update`](Self::update) keeps to its budget and reads no file. A call that answers at once about
/// a point reads the chunks that it needs, unless an [anchor](Self::add_anchor) keeps them loaded
/// or [`preload`](Self::preload) has brought them in.
#[derive(Debug)]
pub struct Navigation {
    navigator: Navigator,
    searcher: Searcher,
    budget: FrameBudget,
    /// The filters that queries have used, so that a recording names each once.
    filters: Vec<(ProfileId, Filter, ProfileId)>,
    tape: recording::Tape,
}

impl Navigation {
    /// Opens the baked world in a folder or [pack](nav_stream::Pack), with one thread that searches
    /// and four that read.
    ///
    /// # Errors
    /// If the folder holds no world that this build reads, or a thread can't be started.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_with(folder, NavigatorConfig::default())
    }

    /// Like [`open`](Self::open), with other threads or in lockstep.
    ///
    /// # Errors
    /// The same, and for an option that is out of range.
    pub fn open_with(folder: impl AsRef<Path>, config: NavigatorConfig) -> Result<Self, Error> {
        Self::new(World::open(folder)?, config)
    }

    /// Takes charge of a world that was opened with its own storage or memory budget.
    ///
    /// # Errors
    /// If an option is out of range, or a thread can't be started.
    pub fn new(world: World, config: NavigatorConfig) -> Result<Self, Error> {
        Navigator::new(world, config).map(Self::from)
    }

    /// Runs a frame of `dt` seconds: commits changes, answers requests, moves the agents, and tells
    /// what happened.
    ///
    /// # Errors
    /// If `dt` is NaN, negative or above a million.
    pub fn update(&mut self, dt: f64) -> Result<Vec<Event>, Error> {
        Ok(self.navigator.update(dt, self.budget)?.iter().filter_map(Event::of).collect())
    }

    /// What an update may take. It is about a millisecond at first.
    pub fn budget(&self) -> FrameBudget {
        self.budget
    }

    /// Sets what an update may take.
    pub fn set_budget(&mut self, budget: FrameBudget) {
        self.budget = budget;
    }

    /// Keeps the land round a player or camera in memory. While there is any anchor, agents far
    /// from all of them move along coarse routes, at next to no cost.
    ///
    /// # Errors
    /// For a NaN or a negative radius.
    pub fn add_anchor(&mut self, at: [f64; 3], radius: f64) -> Result<AnchorId, Error> {
        self.navigator.add_anchor(self.anchor(at, radius)?)
    }

    /// Gives an anchor another place or radius. It is cheap enough for every frame.
    ///
    /// # Errors
    /// For a stale handle, a NaN or a negative radius.
    pub fn move_anchor(&mut self, id: AnchorId, at: [f64; 3], radius: f64) -> Result<(), Error> {
        self.navigator.move_anchor(id, self.anchor(at, radius)?)
    }

    /// Removes an anchor.
    ///
    /// # Errors
    /// For a stale handle.
    pub fn remove_anchor(&mut self, id: AnchorId) -> Result<(), Error> {
        self.order(Command::RemoveAnchor(id))
    }

    /// Whether the land within `radius` of a point is in memory, and so much more that adding or
    /// placing something there reads no file. If not, the loaders read it: ask again after an
    /// update. In lockstep it waits for them.
    ///
    /// # Errors
    /// For a NaN or a negative radius.
    pub fn preload(&mut self, at: [f64; 3], radius: f64) -> Result<bool, Error> {
        let area = self.cells_around(at, radius)?;
        Ok(self.navigator.preload(area))
    }

    /// The place of the marker called `name`, if the world was baked with one.
    ///
    /// # Errors
    /// If its chunk can't be read.
    pub fn marker(&mut self, name: &str) -> Result<Option<[f64; 3]>, Error> {
        let cell = self.spec().marker(name).map(|marker| marker.at);
        Ok(cell.map(|cell| self.searcher.position(cell)).transpose()?)
    }

    /// The cells under the square that reaches `radius` from a point.
    ///
    /// # Errors
    /// For a NaN or a negative radius.
    pub fn cells_around(&self, at: [f64; 3], radius: f64) -> Result<Rect, Error> {
        if radius.is_nan() || radius < 0.0 {
            return Err(invalid(format!("the radius is {radius:?}; use 0 or more")));
        }
        let (at, reach) =
            (self.spec().transform().to_point(finite(at)?), radius / self.cell_size());
        let limit = f64::from(MAX_COORDINATE);
        let [first, last] = [-reach, reach].map(|by| {
            Point::new((at.x + by).clamp(-limit, limit), (at.y + by).clamp(-limit, limit)).cell()
        });
        Ok(Rect::spanning(first, last))
    }

    /// The side of a cell, in the engine's units.
    pub fn cell_size(&self) -> f64 {
        cell_side(self.spec())
    }

    /// The cell-level navigator inside: for counters, drawing and the world itself.
    pub fn navigator(&self) -> &Navigator {
        &self.navigator
    }

    /// The navigator, for commands in cells. Its handles are the same as this type's.
    pub fn navigator_mut(&mut self) -> &mut Navigator {
        &mut self.navigator
    }

    fn anchor(&self, at: [f64; 3], radius: f64) -> Result<Anchor, Error> {
        let at = self.spec().transform().to_point(finite(at)?);
        Ok(Anchor::new(at, radius / cell_side(self.spec())))
    }

    fn order(&mut self, command: impl Into<Command>) -> Result<(), Error> {
        self.navigator.apply(command).map(drop)
    }

    fn spec(&self) -> &WorldSpec {
        self.navigator.world().spec()
    }

    /// The profile called `name`, or the default one.
    fn profile(&self, name: Option<&str>) -> Result<ProfileId, Error> {
        let Some(name) = name else { return Ok(ProfileId::DEFAULT) };
        self.spec().profile(name).ok_or_else(|| {
            let known = Vec::from_iter(self.spec().profiles.iter().map(|it| &it.name));
            invalid(format!("the world has no profile {name:?}, only {known:?}"))
        })
    }
}

impl From<Navigator> for Navigation {
    fn from(navigator: Navigator) -> Self {
        let searcher = navigator.world().searcher();
        Self {
            navigator,
            searcher,
            budget: FrameBudget::default(),
            filters: Vec::new(),
            tape: recording::Tape::default(),
        }
    }
}

/// The side of a cell in the engine's units.
fn cell_side(spec: &WorldSpec) -> f64 {
    spec.cell_size * spec.space.units_per_metre
}

fn finite(point: [f64; 3]) -> Result<[f64; 3], Error> {
    let is_finite = point.iter().all(|axis| axis.is_finite());
    if is_finite { Ok(point) } else { Err(invalid(format!("{point:?} is no point"))) }
}

fn invalid(message: String) -> Error {
    nav_stream::Error::Invalid(message).into()
}
