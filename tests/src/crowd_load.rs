//! The load that crowds are timed under: avoiding agents that cross each other on open ground.

use nav_agent::{
    AgentEventKind, AgentId, AgentOptions, Event, FrameBudget, Navigator, NavigatorConfig, Threads,
};
use nav_core::{Cell, Patch, Rect, Terrain};
use nav_stream::{BakeOptions, World, WorldSpec, bake};
use std::error::Error;
use tempfile::TempDir;

/// Cells of ground for each agent, at any number of them.
pub const CELLS_PER_AGENT: usize = 10;
/// In cells a second.
pub const SPEED: f64 = 3.0;
/// The seconds of one tick.
pub const TICK: f64 = 1.0 / 60.0;
/// A goal is at most this many cells away along each axis, so ways are as long in any world.
const TRIP: i32 = 48;

/// Who starts where and goes where, so that a peer can be given the same scene.
#[derive(Clone, Debug)]
pub struct CrowdScene {
    /// The side of the open square, whose first cell is `[0, 0]`.
    pub side: i32,
    /// A cell of its own for each agent.
    pub starts: Vec<Cell>,
    rng: fastrand::Rng,
}

impl CrowdScene {
    /// The scene for `agents`, the same on every call.
    pub fn new(agents: usize) -> Self {
        let side = (agents * CELLS_PER_AGENT).isqrt() as i32;
        let mut rng = fastrand::Rng::with_seed(6);
        let mut starts: Vec<Cell> = Rect::new(0, 0, side - 1, side - 1).cells().collect();
        rng.shuffle(&mut starts);
        starts.truncate(agents);
        Self { side, starts, rng }
    }

    /// The next goal of an agent that stands on `from`. The edges reflect, which keeps the
    /// density even.
    pub fn goal(&mut self, from: Cell) -> Cell {
        let [x, y] = [from.x, from.y].map(|at| {
            let folded = (at + self.rng.i32(-TRIP..=TRIP)).rem_euclid(2 * self.side);
            folded.min(2 * self.side - 1 - folded)
        });
        Cell::new(x, y)
    }
}

/// A [`CrowdScene`] in a navigator that runs in lockstep, so that a tick waits for all of its work.
#[derive(Debug)]
pub struct CrowdLoad {
    /// The navigator that runs it.
    pub navigator: Navigator,
    scene: CrowdScene,
    arrived: Vec<AgentId>,
    _folder: TempDir,
}

impl CrowdLoad {
    /// Spawns `agents`, of which the first `moving` keep walking, and runs them for two seconds.
    pub fn new(agents: usize, moving: usize, threads: Threads) -> Result<Self, Box<dyn Error>> {
        let scene = CrowdScene::new(agents);
        let mut cells = Patch::new(Rect::new(0, 0, scene.side - 1, scene.side - 1));
        (0..scene.side).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
        let folder = tempfile::tempdir()?;
        bake(&cells, &WorldSpec::new("crowd"), folder.path(), &BakeOptions::default())?;
        let config = NavigatorConfig::lockstep(threads);
        let mut navigator = Navigator::new(World::open(folder.path())?, config)?;
        let spawn = |&at: &Cell| navigator.spawn(at, AgentOptions::with_speed(SPEED));
        let mut arrived = scene.starts.iter().map(spawn).collect::<Result<Vec<_>, _>>()?;
        arrived.truncate(moving);
        let mut load = Self { navigator, scene, arrived, _folder: folder };
        for _ in 0..120 {
            load.tick()?;
        }
        Ok(load)
    }

    /// Sends on those that have arrived, and runs one update with no limit on its work.
    pub fn tick(&mut self) -> Result<(), nav_agent::Error> {
        for agent in self.arrived.drain(..) {
            if let Some(status) = self.navigator.agents().status(agent) {
                self.navigator.send(agent, self.scene.goal(status.position.cell()))?;
            }
        }
        let events = self.navigator.update(TICK, FrameBudget::Work(u64::MAX))?;
        self.arrived.extend(events.iter().filter_map(|event| match event {
            Event::Agent(event) if event.kind == AgentEventKind::Arrived => Some(event.agent),
            _ => None,
        }));
        Ok(())
    }
}
