//! Small worlds to change, and short ways to ask them.

use nav_core::{Budget, Cell, Grid, LinkId, Patch, Rect, Surface, Terrain};
use nav_hpa::{Mode, Planner, Route, RouteOptions};
use nav_stream::{Applied, BakeOptions, Change, Folder, Link, Obstacle, ObstacleId, ProfileId};
use nav_stream::{StreamConfig, World, WorldSpec, bake};
use std::ops::Deref;
use tempfile::TempDir;

pub(crate) const DEFAULT: ProfileId = ProfileId::DEFAULT;

/// A world at the smallest chunk size.
pub(crate) struct Baked {
    pub(crate) world: World,
    pub(crate) folder: TempDir,
}

impl Deref for Baked {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

impl Baked {
    pub(crate) fn new(cells: &Patch, spec: &WorldSpec) -> Self {
        Self::with_chunks(cells, spec, 32)
    }

    pub(crate) fn with_chunks(cells: &Patch, spec: &WorldSpec, chunk_size: u32) -> Self {
        let (folder, mut options) = (tempfile::tempdir().unwrap(), BakeOptions::default());
        (options.chunk_size, options.threads) = (chunk_size, 1);
        bake(cells, spec, folder.path(), &options).unwrap();
        Self { world: World::open(folder.path()).unwrap(), folder }
    }

    pub(crate) fn meadow(width: i32, height: i32) -> Self {
        Self::new(&ground(Rect::new(0, 0, width - 1, height - 1)), &WorldSpec::default())
    }

    /// Opens the world again, unchanged, with a budget that evicts all that isn't pinned.
    pub(crate) fn reopen(&mut self) {
        let storage = Folder::plain(self.folder.path());
        self.world = World::open_with(storage, StreamConfig::with_memory(0)).unwrap();
    }

    pub(crate) fn add(&self, obstacle: Obstacle) -> ObstacleId {
        let applied = self.apply(Change::AddObstacle(obstacle)).unwrap();
        let Applied::Obstacle(id) = applied else { panic!("an obstacle gave {applied:?}") };
        id
    }

    pub(crate) fn add_link(&self, link: Link) -> LinkId {
        let applied = self.apply(Change::AddLink(link)).unwrap();
        let Applied::Link(id) = applied else { panic!("a link gave {applied:?}") };
        id
    }

    pub(crate) fn fill(&self, rect: impl Into<Rect>, terrain: Terrain) {
        self.apply(Change::Fill { rect: rect.into(), layer: 0, terrain }).unwrap();
    }

    pub(crate) fn cell_cost(&self, cell: Cell) -> Option<f64> {
        self.snapshot().reader(DEFAULT).cost(cell).unwrap().map(|cost| cost.to_f64())
    }

    pub(crate) fn plan(&self, profile: ProfileId, from: Cell, to: Cell, mode: Mode) -> Route {
        let (mut planner, mut route) = (Planner::default(), Route::default());
        let (mut reader, mut options) = (self.snapshot().reader(profile), RouteOptions::default());
        options.mode = mode;
        planner.start(from, &[to], options);
        planner.step(&mut reader, &mut Budget::unlimited(), &mut route).unwrap();
        reader.release();
        route
    }

    /// Commits, and gives the optimal cost to thousandths. The hierarchy must agree with it.
    #[track_caller]
    pub(crate) fn cost_for(&self, profile: ProfileId, from: Cell, to: Cell) -> Option<f64> {
        self.commit().unwrap();
        let [exact, full] = [Mode::Exact, Mode::Full].map(|it| self.plan(profile, from, to, it));
        assert_eq!(exact.status(), full.status());
        exact.status().has_route().then(|| {
            let walked = full.path().cost(&mut self.snapshot().reader(profile)).unwrap();
            let walked = walked.expect("the route is legal").to_f64();
            assert!((exact.cost()..=exact.cost() * 1.15).contains(&walked), "{walked}, {exact:?}");
            (exact.cost() * 1000.0).round() / 1000.0
        })
    }

    #[track_caller]
    pub(crate) fn cost(&self, from: Cell, to: Cell) -> Option<f64> {
        self.cost_for(DEFAULT, from, to)
    }
}

pub(crate) fn ground(rect: Rect) -> Patch {
    let mut cells = Patch::new(rect);
    paint(&mut cells, rect, Terrain::GROUND);
    cells
}

pub(crate) fn paint(cells: &mut Patch, rect: impl Into<Rect>, terrain: Terrain) {
    rect.into().cells().for_each(|cell| cells.set(cell, Surface::of(terrain)));
}

pub(crate) fn block(x0: i32, y0: i32, x1: i32, y1: i32) -> Obstacle {
    Obstacle::new(Rect::new(x0, y0, x1, y1))
}

pub(crate) fn at(x: i32, y: i32) -> Cell {
    Cell::new(x, y)
}
