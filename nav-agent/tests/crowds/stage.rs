//! A navigator whose every tick is checked by plain geometry.

use nav_agent::{
    AgentId, AgentOptions, AgentState, AgentStatus, FrameBudget, Navigator, NavigatorConfig,
    Threads,
};
use nav_core::{Cell, Patch, Point, Rect, Surface, Terrain};
use nav_stream::{BakeOptions, World, WorldSpec, bake};
use tempfile::TempDir;

pub(crate) const SPEED: f64 = 3.0;
pub(crate) const TICKS: [f64; 4] = [0.1, 0.05, 1.0 / 30.0, 1.0 / 60.0];

/// Ground on those cells of `area` that are `open`.
pub(crate) fn ground(area: Rect, open: impl Fn(Cell) -> bool) -> Patch {
    let mut cells = Patch::new(area);
    for cell in area.cells().filter(|&cell| open(cell)) {
        cells.set(cell, Surface::of(Terrain::GROUND));
    }
    cells
}

/// Two rooms side by side, parted by a wall with a door in it.
pub(crate) struct Rooms {
    pub width: i32,
    pub height: i32,
    pub wall: i32,
    pub door: std::ops::Range<i32>,
}

impl Rooms {
    pub(crate) fn cells(&self) -> Patch {
        let wall = self.width..self.width + self.wall;
        let area = Rect::new(0, 0, wall.end + self.width - 1, self.height - 1);
        ground(area, |cell| !wall.contains(&cell.x) || self.door.contains(&cell.y))
    }

    /// The cells `depth` from the wall in row `y`, left and right.
    pub(crate) fn facing(&self, depth: i32, y: i32) -> [Cell; 2] {
        [Cell::new(self.width - 1 - depth, y), Cell::new(self.width + self.wall + depth, y)]
    }
}

pub(crate) struct Actor {
    pub id: AgentId,
    pub options: AgentOptions,
    pub at: Point,
    pub layer: u8,
    /// When it first counted as arrived.
    pub arrival: Option<f64>,
}

pub(crate) struct Stage {
    pub navigator: Navigator,
    pub actors: Vec<Actor>,
    pub time: f64,
    /// The deepest that two bodies on one layer have overlapped, as a part of the smaller radius.
    pub overlap: f64,
    cells: Patch,
    _folder: TempDir,
}

impl Stage {
    pub(crate) fn new(cells: Patch) -> Self {
        Self::with_spec(cells, &WorldSpec::new("stage"))
    }

    pub(crate) fn with_spec(cells: Patch, spec: &WorldSpec) -> Self {
        Self::build(cells, spec, Threads::None)
    }

    pub(crate) fn with_threads(cells: Patch, threads: Threads) -> Self {
        Self::build(cells, &WorldSpec::new("stage"), threads)
    }

    fn build(cells: Patch, spec: &WorldSpec, threads: Threads) -> Self {
        let folder = tempfile::tempdir().unwrap();
        bake(&cells, spec, folder.path(), &BakeOptions::default()).unwrap();
        let world = World::open(folder.path()).unwrap();
        let navigator = Navigator::new(world, NavigatorConfig::lockstep(threads)).unwrap();
        Self { navigator, actors: Vec::new(), time: 0.0, overlap: 0.0, cells, _folder: folder }
    }

    pub(crate) fn spawn(&mut self, at: Cell, options: AgentOptions) -> AgentId {
        let id = self.navigator.spawn(at, options.clone()).unwrap();
        self.actors.push(Actor { id, options, at: at.centre(), layer: at.layer, arrival: None });
        id
    }

    pub(crate) fn send(&mut self, from: Cell, to: Cell, options: AgentOptions) -> AgentId {
        let id = self.spawn(from, options);
        self.navigator.send(id, to).unwrap();
        id
    }

    pub(crate) fn send_all(&mut self, trips: &[[Cell; 2]], options: &AgentOptions) {
        trips.iter().for_each(|&[from, to]| _ = self.send(from, to, options.clone()));
    }

    pub(crate) fn status(&self, id: AgentId) -> AgentStatus {
        self.navigator.agents().status(id).unwrap()
    }

    /// Fails if an agent goes too fast or stands in a blocked cell.
    pub(crate) fn tick(&mut self, dt: f64) {
        self.navigator.update(dt, FrameBudget::default()).unwrap();
        self.time += dt;
        for actor in &mut self.actors {
            let status = self.navigator.agents().status(actor.id).unwrap();
            let (at, cell) = (status.position, status.position.cell().on(status.layer));
            assert!(actor.at.distance(at) <= actor.options.speed * dt + 1e-4, "too fast at {at:?}");
            assert_ne!(self.cells.get(cell).terrain, Terrain::BLOCKED, "in a wall at {at:?}");
            (actor.at, actor.layer) = (at, status.layer);
            if status.state == AgentState::Arrived {
                actor.arrival.get_or_insert(self.time);
            }
        }
        let mut by_x: Vec<&Actor> = self.actors.iter().collect();
        by_x.sort_by(|a, b| a.at.x.total_cmp(&b.at.x));
        let widest = by_x.iter().map(|actor| actor.options.radius).fold(0.0, f64::max);
        for (index, a) in by_x.iter().enumerate() {
            let near = by_x[index + 1..].iter().take_while(|b| b.at.x - a.at.x < 2.0 * widest);
            for b in near.filter(|b| b.layer == a.layer) {
                let radii = [a.options.radius, b.options.radius];
                let depth = radii[0] + radii[1] - a.at.distance(b.at);
                self.overlap = self.overlap.max(depth / radii[0].min(radii[1]));
            }
        }
    }

    /// Ticks until every agent has arrived, which must be within `limit` seconds of the start.
    pub(crate) fn run(&mut self, dt: f64, limit: f64) {
        while let Some(late) = self.actors.iter().find(|actor| actor.arrival.is_none()) {
            assert!(self.time < limit, "not there after {limit} s: {:?}", self.status(late.id));
            self.tick(dt);
        }
    }

    pub(crate) fn pass(&mut self, dt: f64, seconds: f64) {
        (0..(seconds / dt) as usize).for_each(|_| self.tick(dt));
    }

    pub(crate) fn positions(&self) -> Vec<Point> {
        self.actors.iter().map(|actor| actor.at).collect()
    }
}
