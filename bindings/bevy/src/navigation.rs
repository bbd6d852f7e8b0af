//! The resource that owns the navigator.

use bevy_ecs::entity::EntityIndexMap;
use bevy_ecs::prelude::*;
use bevy_platform::cell::SyncCell;
use nav_agent::{AgentId, Error, FrameBudget, Navigator, NavigatorConfig};
use nav_core::Space;
use nav_stream::World;
use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;
use worldnav_scene::{AgentSlot, AnchorSlot, ObstacleSlot, Scene};

/// The world that entities navigate. Insert another to change levels: they all move over to it.
#[derive(Resource)]
pub struct Navigation {
    /// What one frame's navigation may take. Default 1 ms.
    pub budget: FrameBudget,
    pub(crate) scene: SyncCell<Scene>,
    pub(crate) anchors: EntityIndexMap<AnchorSlot>,
    pub(crate) obstacles: EntityIndexMap<ObstacleSlot>,
    pub(crate) agents: EntityIndexMap<AgentSlot>,
    pub(crate) entities: HashMap<AgentId, Entity>,
}

impl Navigation {
    /// Opens the baked world in the folder `path`, with the default memory budget and threads.
    ///
    /// # Errors
    /// If its manifest can't be read, or a thread can't be started.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self::new(Navigator::new(World::open(path)?, NavigatorConfig::default())?, None))
    }

    /// Takes a navigator that the game has set up. Its world lies in `space`, or else where it
    /// was baked to lie.
    pub fn new(navigator: Navigator, space: Option<Space>) -> Self {
        Self {
            budget: FrameBudget::Time(Duration::from_millis(1)),
            scene: SyncCell::new(Scene::new(navigator, space)),
            anchors: EntityIndexMap::default(),
            obstacles: EntityIndexMap::default(),
            agents: EntityIndexMap::default(),
            entities: HashMap::new(),
        }
    }

    /// For routes between positions, and for the navigator itself.
    pub fn scene(&mut self) -> &mut Scene {
        self.scene.get()
    }
}
