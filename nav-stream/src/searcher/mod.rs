//! The blocking queries of a world.

mod engine;
mod path;

use crate::error::require;
use crate::{Error, ProfileId, QuerySolver, Reader, World};
use nav_core::{
    Budget, Cell, Corner, NearestPassable, Path, Pause, Ray, Sight, SmoothOptions, Smoother,
    Surface,
};
use nav_hpa::{Planner, Route, RouteOptions, Status};

/// Answers queries on one thread, for one profile at a time. Keep it: once warm, it allocates
/// nothing.
///
/// Each query reads the world as the last commit left it, and loads what it needs. A file that
/// can't be loaded is an [`Error`] of that query alone, never a missing route.
///
/// ```
/// # use nav_core::{Patch, Rect, Terrain};
/// use nav_core::Cell;
/// use nav_hpa::{Mode, Route, Status};
/// use nav_stream::World;
///
/// # let mut cells = Patch::new(Rect::new(0, 0, 299, 9));
/// # (0..10).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
/// # let folder = tempfile::tempdir().unwrap();
/// # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
/// let world = World::open(&folder)?;
/// let (mut searcher, mut route) = (world.searcher(), Route::default());
/// let status = searcher.route(Cell::new(0, 4), Cell::new(299, 4), Mode::Exact, &mut route)?;
/// assert_eq!((status, route.cost()), (Status::Found, 299.0));
/// # Ok::<(), nav_stream::Error>(())
/// ```
#[derive(Debug)]
pub struct Searcher {
    world: World,
    reader: Reader,
    planner: Planner,
    smoother: Smoother,
    /// Made when it is first needed.
    solver: Option<Box<QuerySolver>>,
    /// For the queries that give no route.
    scratch: Route,
    /// The start of the search that is under way, which keeps the reader on its snapshot.
    under_way: Option<Cell>,
}

impl World {
    /// A new searcher, for the profile `default`.
    pub fn searcher(&self) -> Searcher {
        Searcher {
            world: self.clone(),
            reader: self.snapshot().reader(ProfileId::DEFAULT),
            planner: Planner::default(),
            smoother: Smoother::default(),
            solver: None,
            scratch: Route::default(),
            under_way: None,
        }
    }

    /// One whole route for the profile `default`. For many, keep a [`Searcher`].
    ///
    /// # Errors
    /// If a file on the way can't be loaded. That there is no route is the route's status.
    pub fn route(&self, from: Cell, to: Cell) -> Result<Route, Error> {
        let mut route = Route::default();
        self.searcher().route(from, to, RouteOptions::default(), &mut route)?;
        Ok(route)
    }
}

impl Searcher {
    /// Answers for `profile` from now on, and gives up a search that is under way.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the world has no such profile.
    pub fn set_profile(&mut self, profile: ProfileId) -> Result<(), Error> {
        let (snapshot, count) = (self.world.snapshot(), self.world.spec().profiles.len());
        require!(
            snapshot.profile(profile).is_some(),
            "{profile:?} is not one of the world's {count} profiles"
        );
        self.under_way = None;
        self.reader.rebind(&snapshot, profile);
        Ok(())
    }

    /// Writes the route between two cells to `route`. `options` may be just a mode.
    pub fn route(
        &mut self,
        from: Cell,
        to: Cell,
        options: impl Into<RouteOptions>,
        route: &mut Route,
    ) -> Result<Status, Error> {
        self.route_to_any(from, &[to], options, route)
    }

    /// Writes the route to whichever of `goals` is the cheapest to reach.
    pub fn route_to_any(
        &mut self,
        from: Cell,
        goals: &[Cell],
        options: impl Into<RouteOptions>,
        route: &mut Route,
    ) -> Result<Status, Error> {
        self.start(from, goals, options);
        self.finish(route)
    }

    /// Refines at least `steps` more of a first leg. [`Status::Stale`] says that a commit has cut
    /// the way.
    pub fn extend(&mut self, route: &mut Route, steps: u64) -> Result<Status, Error> {
        self.begin(route.path().end().unwrap_or_default()).start_extending(steps);
        self.finish(route)
    }

    /// Begins a search that [`step`](Self::step) does in slices, in place of any other.
    ///
    /// Until it ends, this searcher reads the world as it is now, whatever is committed.
    pub fn start(&mut self, from: Cell, goals: &[Cell], options: impl Into<RouteOptions>) {
        self.begin(from).start(from, goals, options.into());
    }

    /// Searches on until `budget` is spent, which gives none, or there is an answer. Pass the same
    /// `route` each time.
    ///
    /// # Errors
    /// If a file can't be loaded, after which the search can go on; or if none is under way.
    pub fn step(
        &mut self,
        budget: &mut Budget,
        route: &mut Route,
    ) -> Result<Option<Status>, Error> {
        let from = self.under_way.ok_or_else(|| Error::Invalid("no search is under way".into()))?;
        let _span = tracing::debug_span!("search").entered();
        let answer =
            self.reader.wait_for(|reader| match self.planner.step(reader, budget, route) {
                Err(Pause::Budget) => Ok(None),
                other => other.map(Some),
            })?;
        if let Some(status) = answer {
            tracing::debug!(%from, to = %route.goal(), expanded = route.expanded(), ?status, "searched");
            self.under_way = None;
            self.ease_pressure();
        }
        Ok(answer)
    }

    /// Whether there is a route. It needs no search unless one-way links have a part in it.
    pub fn is_reachable(&mut self, from: Cell, to: Cell) -> Result<bool, Error> {
        self.begin(from).start_reachable(from, to);
        Ok(self.finish_in_scratch()? == Status::Found)
    }

    /// The cell nearest to `to` that can be reached from `from`; none if there is no such start.
    pub fn nearest_reachable(&mut self, from: Cell, to: Cell) -> Result<Option<Cell>, Error> {
        self.begin(from).start_nearest(from, to);
        Ok(self.finish_in_scratch()?.has_route().then(|| self.scratch.goal()))
    }

    /// The passable cell nearest to `cell`, within `max_distance` cells. On heightmaps and meshes it
    /// is on the same floor.
    pub fn nearest_passable(
        &mut self,
        cell: Cell,
        max_distance: u32,
    ) -> Result<Option<Cell>, Error> {
        if self.world.snapshot().is_measured() {
            return self
                .read(|reader| reader.nearest_on_floor(cell, cell.centre(), max_distance.into()));
        }
        let mut search = NearestPassable::new(cell, max_distance);
        self.read(|reader| search.step(reader, &mut Budget::unlimited()))
    }

    /// Follows `ray` to its target or to the first thing in its way.
    pub fn raycast(&mut self, mut ray: Ray) -> Result<Sight, Error> {
        self.read(|reader| ray.cast(reader, &mut Budget::unlimited()))
    }

    /// Replaces `corners` with `path` straightened at any angle, clear of walls by the profile's
    /// radius. [`smooth_with`](Self::smooth_with) has more settings.
    pub fn smooth(&mut self, path: &Path, corners: &mut Vec<Corner>) -> Result<(), Error> {
        let (spec, mut options) = (self.world.spec(), SmoothOptions::default());
        options.radius = self.reader.body().radius / spec.cell_size;
        self.smooth_with(path, options, corners)
    }

    /// Replaces `corners` with `path` straightened at any angle.
    pub fn smooth_with(
        &mut self,
        path: &Path,
        options: SmoothOptions,
        corners: &mut Vec<Corner>,
    ) -> Result<(), Error> {
        let mut smoother = std::mem::take(&mut self.smoother);
        smoother.start(path, options);
        let result = self.read(|reader| smoother.step(reader, &mut Budget::unlimited(), corners));
        self.smoother = smoother;
        result
    }

    /// What `cell` is made of; blocked outside the world.
    pub fn surface(&mut self, cell: Cell) -> Result<Surface, Error> {
        self.read(|reader| reader.surface(cell))
    }

    /// Runs `query` on the searcher's reader, for what the other methods don't offer.
    ///
    /// # Errors
    /// The failed load behind a [`Pause`] that `query` returns.
    pub fn read<T>(
        &mut self,
        query: impl FnOnce(&mut Reader) -> Result<T, Pause>,
    ) -> Result<T, Error> {
        if self.under_way.is_none() {
            self.reader.rebind(&self.world.snapshot(), self.reader.profile());
        }
        let result = self.reader.wait_for(query);
        self.ease_pressure();
        result
    }

    /// The chunk files that its queries have loaded, in all.
    pub fn chunks_loaded(&self) -> u64 {
        self.reader.chunks_loaded()
    }

    /// The state of the last search, for drawing.
    pub fn planner(&self) -> &Planner {
        &self.planner
    }

    /// The bytes that it holds on the heap, to [charge](World::charge) against the budget.
    pub fn heap_bytes(&self) -> usize {
        let paths = self.solver.as_deref().map_or(0, QuerySolver::heap_bytes);
        paths + self.planner.heap_bytes() + self.smoother.heap_bytes() + self.scratch.heap_bytes()
    }

    fn begin(&mut self, from: Cell) -> &mut Planner {
        self.reader.rebind(&self.world.snapshot(), self.reader.profile());
        self.under_way = Some(from);
        &mut self.planner
    }

    fn finish(&mut self, route: &mut Route) -> Result<Status, Error> {
        let answer = self.step(&mut Budget::unlimited(), route);
        self.under_way = None;
        Ok(answer?.expect("an unlimited budget is never spent"))
    }

    fn finish_in_scratch(&mut self) -> Result<Status, Error> {
        let mut route = std::mem::take(&mut self.scratch);
        let status = self.finish(&mut route);
        self.scratch = route;
        status
    }

    /// Pins are kept from one query to the next only while the budget has room for them.
    fn ease_pressure(&mut self) {
        if self.world.is_over_budget() {
            self.reader.release();
        }
    }
}
