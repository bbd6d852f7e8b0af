//! The navigator, and where its world lies in the engine.

use crate::chunks::Chunks;
use crate::{Slot, Vector};
use nav_agent::{AgentError, AgentId, Error, Event, FrameBudget, Navigator};
use nav_core::{Cell, Point, Rect, Space, Transform};
use nav_hpa::{Mode, Route};
use nav_stream::{ProfileId, Reader, Searcher};

/// A position in a wall or off the map counts as a passable cell this many cells away, at most.
const SNAP_CELLS: u32 = 4;

/// A whole route, in the engine's units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Way {
    /// The cost of the cells that it was smoothed from. On plain ground, that is their length.
    pub cost: f64,
    /// The corners, from the start to the goal.
    pub points: Vec<Vector>,
}

/// A [`Navigator`] whose world has a place in an engine.
pub struct Scene {
    pub(crate) navigator: Navigator,
    pub(crate) transform: Transform,
    /// The side of a cell, in the engine's units.
    pub(crate) unit: f64,
    searcher: Searcher,
    /// Reads heights in every frame, so it never waits for a file.
    ground: Reader,
    chunks: Chunks,
}

impl Scene {
    /// Places the navigator's world in `space`, or else where it was baked to lie.
    pub fn new(navigator: Navigator, space: Option<Space>) -> Self {
        let world = navigator.world();
        let (space, cell_size) = (space.unwrap_or(world.spec().space), world.spec().cell_size);
        let mut ground = world.snapshot().reader(ProfileId::DEFAULT);
        ground.set_blocking(false);
        Self {
            transform: Transform::new(space, cell_size),
            unit: cell_size * space.units_per_metre,
            searcher: world.searcher(),
            ground,
            chunks: Chunks::default(),
            navigator,
        }
    }

    /// The navigator, which counts in cells: for requests, links, edits, groups and saves.
    pub fn navigator(&mut self) -> &mut Navigator {
        &mut self.navigator
    }

    /// Converts between the navigator's cells and the engine's coordinates.
    pub fn transform(&self) -> Transform {
        self.transform
    }

    /// Runs one frame, as [`Navigator::update`] does.
    ///
    /// # Errors
    /// If `dt` is out of range.
    pub fn update(
        &mut self,
        dt: f64,
        budget: FrameBudget,
    ) -> Result<impl Iterator<Item = &Event>, Error> {
        self.chunks.prune(&mut self.navigator);
        self.navigator.update(dt, budget)?;
        self.ground.release();
        self.ground.rebind(&self.navigator.world().snapshot(), ProfileId::DEFAULT);
        Ok(self.navigator.events().iter().filter(|event| !self.chunks.owns(event)))
    }

    /// Takes an object out of the scene.
    pub fn remove(&mut self, slot: &impl Slot) {
        if let Some(command) = slot.removal() {
            // It fails only if the game has removed the object through the navigator already.
            self.navigator.apply(command).ok();
        }
    }

    /// The cell that a body of `profile` at `position` stands on, or a passable one close by, or
    /// else the blocked one that is there. It reads the chunk if that is not in memory.
    ///
    /// # Errors
    /// For an unknown profile, a position that is not finite, or a file that can't be read.
    pub fn snap(&mut self, position: Vector, profile: Option<&str>) -> Result<Cell, Error> {
        let (world, name) = (self.navigator.world(), profile.unwrap_or("default"));
        let unknown = || AgentError::UnknownProfile(name.to_owned());
        self.searcher.set_profile(world.profile(name).ok_or_else(unknown)?)?;
        let point = self.transform.to_point(finite(position)?);
        let baked = world.spec().transform().to_engine(point, self.transform.to_height(position));
        Ok(self.searcher.snap(baked, SNAP_CELLS)?.unwrap_or(point.cell()))
    }

    /// As [`snap`](Self::snap), but none while the chunks round `position` are on disk. The loaders
    /// then fetch them, for as long as it is called in every frame. In lockstep it reads at once.
    ///
    /// # Errors
    /// The same.
    pub fn try_snap(
        &mut self,
        position: Vector,
        profile: Option<&str>,
    ) -> Result<Option<Cell>, Error> {
        let cell = self.transform.to_point(finite(position)?).cell();
        let area = Rect::from(cell).grown(SNAP_CELLS as i32);
        let is_ready = self.chunks.are_ready(&mut self.navigator, area)?;
        is_ready.then(|| self.snap(position, profile)).transpose()
    }

    /// The route between two positions; none if there is no way. It searches and reads files now,
    /// outside the frame's budget.
    ///
    /// # Errors
    /// As for [`snap`](Self::snap).
    pub fn route(
        &mut self,
        from: Vector,
        to: Vector,
        profile: Option<&str>,
    ) -> Result<Option<Way>, Error> {
        let (from, to) = (self.snap(from, profile)?, self.snap(to, profile)?);
        let (mut route, mut corners, mut points) = (Route::default(), Vec::new(), Vec::new());
        if !self.searcher.route(from, to, Mode::Full, &mut route)?.has_route() {
            return Ok(None);
        }
        self.searcher.smooth(route.path(), &mut corners)?;
        self.searcher.corners_to_engine(&corners, &mut points)?;
        let baked = self.navigator.world().spec().transform();
        for point in &mut points {
            *point = self.transform.to_engine(baked.to_point(*point), baked.to_height(*point));
        }
        Ok(Some(Way { cost: route.cost() * self.unit, points }))
    }

    /// The engine's position of `point` on the ground of `layer`. Where the ground has no height
    /// or is not in memory, it is as high as `level`.
    pub fn on_ground(&mut self, point: Point, layer: u8, level: Vector) -> Vector {
        let surface = self.ground.surface(point.cell().on(layer)).ok();
        let height = surface.and_then(|surface| surface.height).map(f64::from);
        self.transform.to_engine(point, height.unwrap_or(self.transform.to_height(level)))
    }

    /// The next corners of an agent. For `level`, see [`on_ground`](Self::on_ground).
    pub fn corners(&mut self, agent: AgentId, level: Vector) -> Vec<Vector> {
        let corners: Vec<_> = self.navigator.agents().corners(agent).collect();
        corners.iter().map(|corner| self.on_ground(corner.at, corner.layer, level)).collect()
    }

    /// A direction in cells, in the engine's units.
    pub(crate) fn direction(&self, along: Point) -> Vector {
        let [from, to] = [Point::default(), along].map(|at| self.transform.to_engine(at, 0.0));
        std::array::from_fn(|axis| to[axis] - from[axis])
    }
}

fn finite(position: Vector) -> Result<Vector, Error> {
    match position.iter().all(|axis| axis.is_finite()) {
        true => Ok(position),
        false => Err(nav_stream::Error::Invalid(format!("{position:?} is no position")).into()),
    }
}

/// Whether two lists of numbers are the same, even where they hold a NaN.
pub(crate) fn same(a: &[f64], b: &[f64]) -> bool {
    a.iter().map(|number| number.to_bits()).eq(b.iter().map(|number| number.to_bits()))
}
