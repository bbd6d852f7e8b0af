//! A seeded town on a disk that can be slow, fail and tell who read it.

use nav_agent::{
    Error, Event, FrameBudget, Navigator, NavigatorConfig, Request, RequestId, RequestState,
    Threads,
};
use nav_core::{Budget, Cell, Grid, Patch, Rect, Terrain};
use nav_hpa::{Mode, Planner, Route, Status};
use nav_stream::{BakeOptions, Obstacle, ObstacleId, ProfileId, StreamConfig, World, WorldSpec};
use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

pub(crate) const SIDE: i32 = 1536;
pub(crate) const DT: f64 = 1.0 / 60.0;
/// A wall from top to bottom, and its only two gates.
pub(crate) const WALL_X: i32 = 768;
pub(crate) const GATES: [Rect; 2] =
    [Rect::new(WALL_X, 96, WALL_X, 99), Rect::new(WALL_X, 1440, WALL_X, 1443)];
/// On each side of the first gate, with no straight walk between them.
pub(crate) const WEST: Cell = Cell::new(97, 97);
pub(crate) const EAST: Cell = Cell::new(1393, 145);

/// Blocks of houses between streets four cells wide, which lie at multiples of 48.
static FILES: LazyLock<HashMap<String, Vec<u8>>> = LazyLock::new(|| {
    let (mut cells, mut rng) = (Patch::new(Rect::new(0, 0, SIDE - 1, SIDE - 1)), rng(1));
    let mut fill = |area: Rect, terrain| {
        for y in area.y0..=area.y1 {
            cells.terrain_row_mut(y, 0)[area.x0 as usize..=area.x1 as usize].fill(terrain);
        }
    };
    fill(Rect::new(0, 0, SIDE - 1, SIDE - 1), Terrain::GROUND);
    for block in Rect::new(0, 0, SIDE / 48 - 1, SIDE / 48 - 1).cells() {
        for _ in 0..4 {
            let corner = Cell::new(block.x * 48 + rng.i32(4..36), block.y * 48 + rng.i32(4..36));
            fill(Rect::sized(corner, rng.u32(4..12), rng.u32(4..12)), Terrain::BLOCKED);
        }
    }
    fill(Rect::new(WALL_X, 0, WALL_X, SIDE - 1), Terrain::BLOCKED);
    GATES.into_iter().for_each(|gate| fill(gate, Terrain::GROUND));

    let (folder, mut options) = (tempfile::tempdir().unwrap(), BakeOptions::default());
    options.chunk_size = 64;
    nav_stream::bake(&cells, &WorldSpec::default(), folder.path(), &options).unwrap();
    let mut names = vec!["manifest.bin".to_owned()];
    for part in ["chunks", "graph", "index"] {
        let files = fs::read_dir(folder.path().join(part)).unwrap();
        names.extend(files.map(|file| format!("{part}/{}", file.unwrap().file_name().display())));
    }
    names
        .into_iter()
        .map(|name| (name.clone(), fs::read(folder.path().join(name)).unwrap()))
        .collect()
});

type Hook = Arc<dyn Fn(&str) -> io::Result<()> + Send + Sync>;

/// The town's files, behind a hook that is called before each read.
#[derive(Clone, Default)]
pub(crate) struct Disk(Arc<Mutex<Option<Hook>>>);

impl Disk {
    pub(crate) fn slow(delay: Duration) -> Self {
        let disk = Self::default();
        disk.before_read(move |_| {
            thread::sleep(delay);
            Ok(())
        });
        disk
    }

    pub(crate) fn before_read(
        &self,
        hook: impl Fn(&str) -> io::Result<()> + Send + Sync + 'static,
    ) {
        *self.0.lock().unwrap() = Some(Arc::new(hook));
    }

    pub(crate) fn open(&self, memory_bytes: usize) -> World {
        let disk = self.clone();
        let read = move |name: &str| {
            let hook = disk.0.lock().unwrap().clone();
            hook.map_or(Ok(()), |hook| hook(name)).map(|()| FILES[name].clone())
        };
        World::open_with(read, StreamConfig::with_memory(memory_bytes)).unwrap()
    }

    pub(crate) fn navigator(&self, config: NavigatorConfig) -> Navigator {
        Navigator::new(self.open(256 << 20), config).unwrap()
    }
}

/// The name of the file that holds `cell`.
pub(crate) fn chunk_file(cell: Cell) -> String {
    let (disk, last) = (Disk::default(), Arc::new(Mutex::new(String::new())));
    let (world, seen) = (disk.open(1 << 20), last.clone());
    disk.before_read(move |name| {
        name.clone_into(&mut seen.lock().unwrap());
        Ok(())
    });
    world.load(world.chunk_at(cell).unwrap()).unwrap();
    last.lock().unwrap().clone()
}

pub(crate) fn rng(seed: u64) -> fastrand::Rng {
    fastrand::Rng::with_seed(seed)
}

/// A cell where two streets cross.
pub(crate) fn crossing(rng: &mut fastrand::Rng) -> Cell {
    Cell::new(rng.i32(0..SIDE / 48) * 48 + 1, rng.i32(0..SIDE / 48) * 48 + 1)
}

pub(crate) fn lockstep() -> Navigator {
    Disk::default().navigator(NavigatorConfig::lockstep(Threads::None))
}

/// Each way to run that needs no help from an engine.
pub(crate) fn configs() -> [NavigatorConfig; 5] {
    let [none, loaders, workers] = [Threads::None, Threads::pool(0), Threads::pool(2)];
    let (free, lockstep) = (NavigatorConfig::with_threads, NavigatorConfig::lockstep);
    [free(none), free(loaders), free(workers), lockstep(none), lockstep(workers)]
}

pub(crate) fn request(from: Cell, to: Cell, mode: Mode) -> Request {
    let mut request = Request::new(from, to);
    request.options.mode = mode;
    request
}

pub(crate) fn block(navigator: &mut Navigator, area: Rect) -> ObstacleId {
    navigator.add_obstacle(Obstacle::new(area)).unwrap()
}

/// Updates until `is_done`, which is called before each update, and returns all events.
pub(crate) fn run_until(
    navigator: &mut Navigator,
    budget: FrameBudget,
    mut is_done: impl FnMut(&mut Navigator) -> bool,
) -> Vec<Event> {
    let (mut events, start) = (Vec::new(), Instant::now());
    while !is_done(navigator) {
        assert!(start.elapsed().as_secs() < 60, "no end in sight: {navigator:#?}");
        events.extend_from_slice(navigator.update(DT, budget).unwrap());
        if !navigator.config().lockstep {
            thread::sleep(Duration::from_micros(100));
        }
    }
    events
}

pub(crate) fn is_pending(navigator: &Navigator, id: RequestId) -> bool {
    matches!(navigator.poll(id).unwrap(), RequestState::Pending)
}

/// Updates until a request has ended, and releases it.
pub(crate) fn finish(navigator: &mut Navigator, id: RequestId) -> Result<Route, Error> {
    run_until(navigator, FrameBudget::default(), |navigator| !is_pending(navigator, id));
    let result = match navigator.poll(id).unwrap() {
        RequestState::Ready(route) => Ok(route.clone()),
        RequestState::Failed(error) => Err(error.clone()),
        _ => unreachable!(),
    };
    navigator.release(id).unwrap();
    result
}

pub(crate) fn ask(navigator: &mut Navigator, request: Request) -> Result<Route, Error> {
    let id = navigator.request(request).unwrap();
    finish(navigator, id)
}

/// The answer of a planner that has the world to itself, and the work that it took.
pub(crate) fn plan(world: &World, request: Request) -> (Route, u64) {
    let (mut planner, mut route, mut work) =
        (Planner::default(), Route::default(), Budget::unlimited());
    planner.start(request.from, &[request.to], request.options);
    planner.step(&mut world.snapshot().reader(request.profile), &mut work, &mut route).unwrap();
    (route, work.spent())
}

/// Refines `route` to its end, checks each step in the world as it is now, and returns its cost.
pub(crate) fn walk(world: &World, route: &Route, request: Request) -> f64 {
    let (mut planner, mut route) = (Planner::default(), route.clone());
    let mut reader = world.snapshot().reader(request.profile);
    planner.start_extending(u64::MAX);
    let status = planner.step(&mut reader, &mut Budget::unlimited(), &mut route);
    assert_eq!(status, Ok(Status::Found), "{request:?}");
    assert_eq!((route.path().start(), route.path().end()), (Some(request.from), Some(request.to)));
    let cost = route.path().cost(&mut reader).unwrap().expect("an illegal step").to_f64();
    assert!((cost - route.cost()).abs() < 1e-6, "it costs {cost}, not {}", route.cost());
    cost
}

/// The first `count` open cells in a square round `centre`.
pub(crate) fn crowd_at(world: &World, centre: Cell, count: usize) -> Vec<Cell> {
    let mut reader = world.snapshot().reader(ProfileId::DEFAULT);
    let mut cells: Vec<_> = Rect::from(centre).grown(12).cells().collect();
    cells.retain(|&cell| reader.cost(cell).unwrap().is_some());
    cells.sort_by_key(|cell| cell.steps_to(centre));
    cells[..count].to_vec()
}
