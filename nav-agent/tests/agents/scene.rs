//! A navigator on a small world, and an observer that checks every move.

use nav_agent::{
    AgentCommand, AgentEventKind, AgentId, AgentOptions, AgentState, AgentStatus, Event,
    FrameBudget, Motion, Navigator, NavigatorConfig, Threads,
};
use nav_core::{Cell, Grid, Patch, Point, Rect, Surface, Terrain};
use nav_hpa::{Mode, Route};
use nav_stream::{BakeOptions, Change, ProfileId, World, WorldSpec};
use std::collections::HashSet;
use tempfile::TempDir;

pub(crate) struct Scene {
    pub nav: Navigator,
    /// Where the cell that [`at`](Self::at) calls 0, 0 lies.
    pub origin: Cell,
    pub time: f64,
    pub budget: FrameBudget,
    pub events: Vec<(AgentId, AgentEventKind)>,
    /// Those that may appear anywhere in the next update.
    pub excused: HashSet<AgentId>,
    /// Whether a change may cover all the ground that an agent could walk to.
    pub may_entomb: bool,
    pub folder: TempDir,
}

pub(crate) fn ground(area: Rect) -> Patch {
    let mut patch = Patch::new(area);
    (area.y0..=area.y1).for_each(|y| patch.terrain_row_mut(y, 0).fill(Terrain::GROUND));
    patch
}

/// An agent that others don't get in the way of.
pub(crate) fn ghost(speed: f64) -> AgentOptions {
    let mut options = AgentOptions::with_speed(speed);
    options.avoid = false;
    options
}

impl Scene {
    pub(crate) fn bake(cells: &Patch, spec: &WorldSpec) -> Self {
        let (folder, mut options) = (tempfile::tempdir().unwrap(), BakeOptions::default());
        (options.chunk_size, options.threads) = (32, 1);
        nav_stream::bake(cells, spec, folder.path(), &options).unwrap();
        let world = World::open(folder.path()).unwrap();
        Self {
            nav: Navigator::new(world, NavigatorConfig::lockstep(Threads::None)).unwrap(),
            origin: Cell::new(cells.rect().x0, cells.rect().y0),
            time: 0.0,
            budget: FrameBudget::default(),
            events: Vec::new(),
            excused: HashSet::new(),
            may_entomb: false,
            folder,
        }
    }

    /// Open ground.
    pub(crate) fn open(width: u32, height: u32) -> Self {
        Self::bake(&ground(Rect::sized(Cell::new(0, 0), width, height)), &WorldSpec::default())
    }

    /// Two floors of 64 × 16 cells that nothing joins. The upper one ends at x = 61.
    pub(crate) fn floors(spec: &WorldSpec) -> Self {
        let mut cells = ground(Rect::new(0, 0, 63, 15));
        for (layer, height, end) in [(0, 0.0, 63), (1, 5.0, 61)] {
            let mut surface = Surface::of(Terrain::GROUND);
            surface.height = Some(height);
            Rect::new(0, 0, end, 15).cells().for_each(|cell| cells.set(cell.on(layer), surface));
        }
        Self::bake(&cells, spec)
    }

    /// Starts afresh on `width` × `height` cells of ground at `origin`, with all else blocked.
    pub(crate) fn reset(&mut self, origin: Cell, width: i32, height: i32) {
        let world = self.nav.world().clone();
        world
            .apply(Change::Fill { rect: world.bounds(), layer: 0, terrain: Terrain::BLOCKED })
            .unwrap();
        self.nav = Navigator::new(world, *self.nav.config()).unwrap();
        (self.origin, self.time) = (origin, 0.0);
        self.events.clear();
        self.fill([0, 0, width - 1, height - 1], Terrain::GROUND);
        self.nav.commit().unwrap();
    }

    pub(crate) fn at(&self, x: i32, y: i32) -> Cell {
        self.origin.offset(x, y)
    }

    pub(crate) fn fill(&mut self, [x0, y0, x1, y1]: [i32; 4], terrain: Terrain) {
        let rect = Rect::spanning(self.at(x0, y0), self.at(x1, y1));
        self.nav.apply(Change::Fill { rect, layer: 0, terrain }).unwrap();
    }

    pub(crate) fn block(&mut self, area: [i32; 4]) {
        self.fill(area, Terrain::BLOCKED);
    }

    pub(crate) fn clear(&mut self, area: [i32; 4]) {
        self.fill(area, Terrain::GROUND);
    }

    pub(crate) fn walker(
        &mut self,
        from: [i32; 2],
        to: [i32; 2],
        options: AgentOptions,
    ) -> AgentId {
        let agent = self.nav.spawn(self.at(from[0], from[1]), options).unwrap();
        self.nav.send(agent, self.at(to[0], to[1])).unwrap();
        agent
    }

    pub(crate) fn order(&mut self, command: AgentCommand) {
        self.nav.apply(command).unwrap();
    }

    pub(crate) fn status(&self, agent: AgentId) -> AgentStatus {
        self.nav.agents().status(agent).unwrap()
    }

    pub(crate) fn count(&self, agent: AgentId, is_it: impl Fn(&AgentEventKind) -> bool) -> usize {
        self.events.iter().filter(|(whose, kind)| *whose == agent && is_it(kind)).count()
    }

    pub(crate) fn reroutes(&self, agent: AgentId) -> usize {
        self.count(agent, |kind| matches!(kind, AgentEventKind::Rerouted { .. }))
    }

    pub(crate) fn profile(&self, agent: AgentId) -> ProfileId {
        let name = self.nav.agents().options(agent).unwrap().profile.as_deref();
        self.nav.world().profile(name.unwrap_or("default")).unwrap()
    }

    /// The cost of the best route for an agent from where it stands.
    pub(crate) fn optimum(&self, agent: AgentId, to: Cell) -> Option<f64> {
        let (mut searcher, mut route) = (self.nav.world().searcher(), Route::default());
        let status = self.status(agent);
        searcher.set_profile(self.profile(agent)).unwrap();
        searcher
            .route(status.position.cell().on(status.layer), to, Mode::Exact, &mut route)
            .unwrap();
        route.status().has_route().then(|| route.cost())
    }

    /// Updates once, and checks that nobody ran too fast, stands in a wall or went through one.
    pub(crate) fn tick(&mut self, dt: f64) {
        let before: Vec<_> = self.nav.agents().iter().collect();
        for event in self.nav.update(dt, self.budget).unwrap() {
            if let Event::Agent(event) = event {
                self.events.push((event.agent, event.kind));
                if let AgentEventKind::LinkCrossed { .. } = event.kind {
                    self.excused.insert(event.agent);
                }
            }
        }
        self.time += dt;
        let snapshot = self.nav.world().snapshot();
        for (agent, old) in before {
            let (new, options) = (self.status(agent), self.nav.agents().options(agent).unwrap());
            if new.coarse || options.motion == Motion::External {
                continue;
            }
            let mut grid = snapshot.reader(self.profile(agent));
            let story = || format!("{agent:?} at {}: from {old:?} to {new:?}", self.time);
            let mut is_open = |cell: Cell| grid.cost(cell).unwrap().is_some();
            let is_entombed = self.may_entomb && old.position == new.position;
            let is_free = is_open(new.position.cell().on(new.layer));
            assert!(is_free || is_entombed, "in a wall: {}", story());
            let was_buried = !is_open(old.position.cell().on(old.layer));
            if old.coarse || was_buried || self.excused.contains(&agent) {
                continue;
            }
            let stride = options.speed * dt;
            assert!(old.position.distance(new.position) <= stride + 1e-5, "too fast: {}", story());
            let mut crossed = cells_cut(old.position, new.position);
            let is_clear = crossed.all(|cell| (0..3).any(|layer| is_open(cell.on(layer))));
            assert!(is_clear || stride > 4.0, "through a wall: {}", story());
        }
        self.excused.clear();
    }

    pub(crate) fn run(&mut self, seconds: f64) {
        (0..(seconds * 10.0).round() as u32).for_each(|_| self.tick(0.1));
    }

    /// Updates until the agent has arrived, and returns how long that took.
    pub(crate) fn finish(&mut self, agent: AgentId, dt: f64, limit: f64) -> f64 {
        let start = self.time;
        while self.status(agent).state != AgentState::Arrived {
            assert!(self.time - start <= limit, "late: {:?}", self.status(agent));
            self.tick(dt);
        }
        self.time - start
    }
}

/// The cells whose inside a segment passes through.
fn cells_cut(from: Point, to: Point) -> impl Iterator<Item = Cell> {
    Rect::spanning(from.cell(), to.cell()).cells().filter(move |cell| {
        let side = |[dx, dy]: [i32; 2]| {
            let (x, y) = (f64::from(cell.x + dx) - from.x, f64::from(cell.y + dy) - from.y);
            x * (to.y - from.y) - y * (to.x - from.x)
        };
        let sides = [[0, 0], [1, 0], [0, 1], [1, 1]].map(side);
        sides.iter().any(|&side| side > 1e-9) && sides.iter().any(|&side| side < -1e-9)
    })
}
