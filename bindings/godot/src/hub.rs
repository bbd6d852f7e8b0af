//! What a world node shares with the nodes in its world.
//!
//! It lies outside every Godot object, and is never borrowed while a signal is emitted, so a
//! signal's handler may call any node.

use crate::storage::GodotFolder;
use nav_agent::{
    AgentEventKind, AgentId, Error, Event, FrameBudget, Navigator, NavigatorConfig, Threads,
};
use nav_core::Space;
use nav_stream::{StreamConfig, World, WorldSpec};
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;
use worldnav_scene::Scene;

pub(crate) type SharedHub = Rc<RefCell<Hub>>;

pub(crate) struct Hub {
    pub(crate) scene: Scene,
    /// The events that agents' nodes have yet to fetch.
    pub(crate) mail: HashMap<AgentId, Vec<AgentEventKind>>,
}

impl Hub {
    /// `place` says where the world lies in Godot.
    pub(crate) fn open(
        path: String,
        memory_mb: u32,
        workers: u32,
        place: impl FnOnce(&WorldSpec) -> Space,
    ) -> Result<SharedHub, Error> {
        let memory = StreamConfig::with_memory((memory_mb as usize).saturating_mul(1 << 20));
        let world = World::open_with(GodotFolder(path), memory)?;
        let space = place(world.spec());
        let config = NavigatorConfig::with_threads(Threads::pool(workers as usize));
        let scene = Scene::new(Navigator::new(world, config)?, Some(space));
        Ok(Rc::new(RefCell::new(Self { scene, mail: HashMap::new() })))
    }

    /// Runs a frame, and gives the events that are for no agent.
    pub(crate) fn update(&mut self, dt: f64, budget_ms: f64) -> Result<Vec<Event>, Error> {
        let time = Duration::try_from_secs_f64(budget_ms / 1000.0).unwrap_or_default();
        self.mail.retain(|&id, _| self.scene.navigator().agents().status(id).is_some());
        let mut others = Vec::new();
        for event in self.scene.update(dt, FrameBudget::Time(time))? {
            match event {
                Event::Agent(event) => self.mail.entry(event.agent).or_default().push(event.kind),
                other => others.push(other.clone()),
            }
        }
        Ok(others)
    }
}
