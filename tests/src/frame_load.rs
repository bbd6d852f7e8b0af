//! Measures a navigator under a game's load, on any baked world of a few thousand cells a side.

use nav_agent::{
    AgentOptions, AgentState, Anchor, Counters, Event, FrameBudget, Navigator, NavigatorConfig,
    Request, RequestId, RequestState, Threads,
};
use nav_core::{Cell, Rect};
use nav_hpa::{Mode, Route};
use nav_stream::{Blob, Change, Folder, Obstacle, Searcher, Storage, StreamConfig, World};
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FRAME: Duration = Duration::from_micros(16_667);
const ANCHORS: usize = 4;
const ANCHOR_RADIUS: i32 = 192;
/// An obstacle is removed once this many newer ones stand.
const OBSTACLES: usize = 40;

/// What the game does. The default is a large open world's worst moment.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    /// Agents on long routes.
    pub agents: usize,
    /// Those of them that start near an anchor.
    pub near_agents: usize,
    /// An obstacle is added or removed once in this many frames, every other one near an anchor.
    pub frames_per_change: usize,
    /// The requests of the one frame that comes after half of the run.
    pub storm: usize,
    /// An anchor teleports once in this many frames.
    pub frames_per_teleport: usize,
    /// What is added to each read.
    pub read_delay: Duration,
    /// The world's memory budget.
    pub memory_bytes: usize,
    /// The budget of a frame.
    pub budget: Duration,
    /// The navigator's threads.
    pub threads: Threads,
    /// The frames to run, at 60 a second.
    pub frames: usize,
}

impl Default for Load {
    fn default() -> Self {
        Self {
            agents: 5000,
            near_agents: 500,
            frames_per_change: 3,
            storm: 500,
            frames_per_teleport: 300,
            read_delay: Duration::from_millis(5),
            memory_bytes: 128 << 20,
            budget: Duration::from_millis(1),
            threads: Threads::default(),
            frames: 3600,
        }
    }
}

/// What a [`Load`] did to the game's thread.
#[derive(Clone, Debug)]
pub struct FrameFigures {
    /// The median time of all calls in a frame, as a multiple of the budget.
    pub median: f64,
    /// The 99th percentile of that.
    pub p99: f64,
    /// The 99.9th.
    pub p999: f64,
    /// The reads that the game's thread made.
    pub own_reads: u64,
    /// The most that counted against the memory budget after any frame.
    pub peak_counted_bytes: usize,
    /// The most that the process had in memory, where the system tells.
    pub peak_process_bytes: Option<usize>,
    /// The frames until the storm was answered; none if it outlasted the run.
    pub storm_frames: Option<usize>,
    /// The agents that were moving at the end.
    pub moving: usize,
    /// The navigator's counters at the end.
    pub counters: Counters,
}

/// Runs `load` in real time, from a world with nothing resident.
pub fn frames(folder: &Path, load: &Load) -> Result<FrameFigures> {
    let mut places = Places::new(folder)?;
    let spots = places.some(ANCHORS, None)?;
    let mut starts = places.some(load.agents - load.near_agents, None)?;
    for &spot in &spots {
        let area = Rect::from(spot).grown(ANCHOR_RADIUS * 2 / 3);
        starts.extend(places.some(load.near_agents / ANCHORS, Some(area))?);
    }
    let [goals, storm] = [load.agents, 2 * load.storm].map(|count| places.some(count, None));
    let (goals, storm, mut rng) = (goals?, storm?, places.rng.fork());
    drop(places);

    let disk = SlowDisk::new(folder, load.read_delay);
    let own_reads = disk.own_reads.clone();
    let world = World::open_with(disk, StreamConfig::with_memory(load.memory_bytes))?;
    let mut navigator = Navigator::new(world, NavigatorConfig::with_threads(load.threads))?;
    let anchor = |at: Cell| Anchor::new(at.centre(), ANCHOR_RADIUS.into());
    let roaming = navigator.add_anchor(anchor(spots[0]))?;
    for &spot in &spots {
        navigator.add_anchor(anchor(spot))?;
    }
    for (&at, &to) in starts.iter().zip(&goals) {
        let agent = navigator.spawn(at, AgentOptions::with_speed(3.0))?;
        navigator.send(agent, to)?;
    }
    own_reads.store(0, Ordering::Relaxed);

    let (mut times, mut obstacles, mut events) = (Vec::new(), VecDeque::new(), Vec::new());
    let (mut answered, mut storm_frames, mut peak_counted_bytes) = (0, None, 0);
    let mut peak_process_bytes = None;
    for frame in 0..load.frames {
        let start = Instant::now();
        if frame % load.frames_per_change == 0 {
            let around = if rng.bool() { &spots } else { &starts };
            let mut offset = || rng.i32(-ANCHOR_RADIUS..ANCHOR_RADIUS) / 2;
            let area =
                Rect::sized(around[frame / 2 % around.len()].offset(offset(), offset()), 4, 4);
            let is_full = obstacles.len() >= OBSTACLES;
            match obstacles.pop_front_if(|_| is_full) {
                Some(oldest) => _ = navigator.apply(Change::RemoveObstacle(oldest))?,
                None => obstacles.push_back(navigator.add_obstacle(Obstacle::new(area))?),
            }
        }
        if frame % load.frames_per_teleport == 0 {
            navigator.move_anchor(roaming, anchor(starts[rng.usize(..starts.len())]))?;
        }
        if frame == load.frames / 2 {
            for ends in storm.chunks_exact(2) {
                navigator.request(request(ends[0], ends[1], Mode::FirstLeg))?;
            }
        }
        navigator
            .update(FRAME.as_secs_f64(), FrameBudget::Time(load.budget))?
            .clone_into(&mut events);
        for request in events.iter().filter_map(ended) {
            navigator.release(request)?;
            answered += 1;
            storm_frames = (answered == load.storm).then(|| frame - load.frames / 2);
        }
        times.push(start.elapsed());
        peak_counted_bytes = navigator.world().stats().total_bytes().max(peak_counted_bytes);
        peak_process_bytes = peak_process_bytes.max(process_bytes());
        thread::sleep(FRAME.saturating_sub(start.elapsed()));
    }
    times.sort_unstable();
    let percentile = |share: f64| {
        times[((times.len() - 1) as f64 * share) as usize].div_duration_f64(load.budget)
    };
    let statuses = navigator.agents().iter();
    Ok(FrameFigures {
        median: percentile(0.5),
        p99: percentile(0.99),
        p999: percentile(0.999),
        own_reads: own_reads.load(Ordering::Relaxed),
        peak_counted_bytes,
        peak_process_bytes,
        storm_frames,
        moving: statuses.filter(|(_, status)| status.state == AgentState::Moving).count(),
        counters: navigator.counters(),
    })
}

/// Armies of 200 that are ordered to one place, against as many separate searches.
#[derive(Clone, Copy, Debug)]
pub struct MergeFigures {
    /// The time of the merged requests, as a share of the separate ones'.
    pub time: f64,
    /// The highest ratio of a merged route's cost to the separate one's, both fully refined.
    pub worst_cost: f64,
}

/// Measures merging on one thread, with every page resident.
pub fn merging(folder: &Path, mode: Mode) -> Result<MergeFigures> {
    let (mut places, world) = (Places::new(folder)?, World::open(folder)?);
    let (mut times, mut worst_cost) = ([Duration::ZERO; 2], 0.0_f64);
    for _ in 0..8 {
        let ends = places.some(2, None)?;
        let army = places.some(200, Some(Rect::from(ends[0]).grown(12)))?;
        let run = |shared| {
            let requests = army.iter().map(|&from| {
                let mut request = request(from, ends[1], mode);
                request.shared = shared;
                request
            });
            answer_all(&world, Threads::None, &requests.collect::<Vec<_>>())
        };
        run(false)?;
        let ((merged_time, merged), (separate_time, separate)) = (run(true)?, run(false)?);
        times = [times[0] + merged_time, times[1] + separate_time];
        let mut searcher = world.searcher();
        for (mut merged, mut separate) in merged.into_iter().zip(separate).step_by(10) {
            searcher.extend(&mut merged, u64::MAX)?;
            searcher.extend(&mut separate, u64::MAX)?;
            worst_cost = worst_cost.max(merged.cost() / separate.cost());
        }
    }
    Ok(MergeFigures { time: times[0].div_duration_f64(times[1]), worst_cost })
}

/// The full routes a second of one worker and of two, with every page resident.
pub fn worker_throughput(folder: &Path) -> Result<[f64; 2]> {
    let world = World::open_with(Folder::mapped(folder), StreamConfig::with_memory(usize::MAX))?;
    let ends = Places::new(folder)?.some(2000, None)?;
    let requests: Vec<_> =
        ends.chunks_exact(2).map(|it| request(it[0], it[1], Mode::Full)).collect();
    let rate = |workers| -> Result<f64> {
        let (time, _) = answer_all(&world, Threads::pool(workers), &requests)?;
        Ok(requests.len() as f64 / time.as_secs_f64())
    };
    rate(2)?;
    Ok([rate(1)?, rate(2)?])
}

/// How long a new navigator takes to answer `requests`, and its routes.
fn answer_all(
    world: &World,
    threads: Threads,
    requests: &[Request],
) -> Result<(Duration, Vec<Route>)> {
    let mut navigator = Navigator::new(world.clone(), NavigatorConfig::with_threads(threads))?;
    let start = Instant::now();
    let ids = requests.iter().map(|&request| Ok(navigator.request(request)?));
    let ids = ids.collect::<Result<Vec<_>>>()?;
    while navigator.counters().routes.pending > 0 {
        navigator.update(0.0, FrameBudget::default())?;
        if threads != Threads::None {
            thread::sleep(Duration::from_millis(2));
        }
    }
    let time = start.elapsed();
    let routes = ids.into_iter().map(|id| match navigator.poll(id)? {
        RequestState::Ready(route) => Ok(route.clone()),
        other => Err(format!("a request has ended as {other:?}").into()),
    });
    Ok((time, routes.collect::<Result<_>>()?))
}

fn request(from: Cell, to: Cell, mode: Mode) -> Request {
    let mut request = Request::new(from, to);
    request.options.mode = mode;
    request
}

fn ended(event: &Event) -> Option<RequestId> {
    match *event {
        Event::Answered(request) | Event::Failed(request) => Some(request),
        _ => None,
    }
}

fn process_bytes() -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    Some(line.trim().strip_suffix(" kB")?.parse::<usize>().ok()? << 10)
}

/// Draws cells that can all reach one another, through a world of its own.
struct Places {
    searcher: Searcher,
    bounds: Rect,
    hub: Cell,
    rng: fastrand::Rng,
}

impl Places {
    fn new(folder: &Path) -> Result<Self> {
        let world = World::open_with(Folder::mapped(folder), StreamConfig::with_memory(32 << 20))?;
        let (searcher, bounds, rng) =
            (world.searcher(), world.bounds(), fastrand::Rng::with_seed(5));
        let mut places = Self { searcher, bounds, hub: Cell::default(), rng };
        // Two cells at random that are connected most likely lie on the largest island.
        for _ in 0..10_000 {
            let other = places.draw(bounds);
            places.hub = places.draw(bounds);
            if places.searcher.is_reachable(places.hub, other)? {
                return Ok(places);
            }
        }
        Err("the world has no large island".into())
    }

    /// `count` cells in `area`, or anywhere.
    fn some(&mut self, count: usize, area: Option<Rect>) -> Result<Vec<Cell>> {
        let mut cells = Vec::with_capacity(count);
        while cells.len() < count {
            let cell = self.draw(area.unwrap_or(self.bounds));
            if self.searcher.is_reachable(self.hub, cell)? {
                cells.push(cell);
            }
        }
        Ok(cells)
    }

    fn draw(&mut self, area: Rect) -> Cell {
        Cell::new(self.rng.i32(area.x0..=area.x1), self.rng.i32(area.y0..=area.y1))
    }
}

/// A folder whose reads take longer, and which counts those of the thread that made it.
struct SlowDisk {
    folder: Folder,
    delay: Duration,
    owner: ThreadId,
    own_reads: Arc<AtomicU64>,
}

impl SlowDisk {
    fn new(folder: &Path, delay: Duration) -> Self {
        let (folder, owner) = (Folder::mapped(folder), thread::current().id());
        Self { folder, delay, owner, own_reads: Arc::default() }
    }
}

impl Storage for SlowDisk {
    fn read(&self, name: &str, limit: u64) -> std::io::Result<Blob> {
        self.own_reads
            .fetch_add(u64::from(thread::current().id() == self.owner), Ordering::Relaxed);
        thread::sleep(self.delay);
        self.folder.read(name, limit)
    }
}
