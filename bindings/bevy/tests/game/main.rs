//! Uses the plugin as a game would.

mod assets;
mod entities;
mod orders;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;
use bevy_worldnav::nav_agent::{FrameBudget, Navigator, NavigatorConfig, Threads};
use bevy_worldnav::nav_core::{Cell, Patch, Rect, Space, Terrain};
use bevy_worldnav::nav_stream::{self, BakeOptions, World};
use bevy_worldnav::*;
use std::time::Duration;
use tempfile::TempDir;

/// A meadow of 200 by 20 cells of one metre, in chunks of 32.
struct Game {
    app: App,
    folder: TempDir,
}

impl Game {
    fn new(space: Option<Space>) -> Self {
        Self::with(space, NavigatorConfig::lockstep(Threads::None))
    }

    fn with(space: Option<Space>, config: NavigatorConfig) -> Self {
        let (mut cells, folder) = (Patch::new(Rect::new(0, 0, 199, 19)), TempDir::new().unwrap());
        (0..20).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
        let mut options = BakeOptions::default();
        options.chunk_size = 32;
        nav_stream::bake(&cells, &Default::default(), folder.path(), &options).unwrap();
        let navigator = Navigator::new(World::open(folder.path()).unwrap(), config).unwrap();
        let mut navigation = Navigation::new(navigator, space);
        navigation.budget = FrameBudget::Work(1_000_000);
        let mut app = App::new();
        app.add_plugins((TimePlugin, WorldNavPlugin)).insert_resource(navigation);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)));
        Self { app, folder }
    }

    fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    fn position(&mut self, entity: Entity) -> &mut Vec3 {
        &mut self.app.world_mut().get_mut::<Transform>(entity).unwrap().into_inner().translation
    }

    fn navigation(&mut self) -> &mut Navigation {
        self.app.world_mut().resource_mut::<Navigation>().into_inner()
    }

    fn scene(&mut self) -> &mut Scene {
        self.navigation().scene()
    }

    /// Gives the number of failures.
    fn run(&mut self, frames: usize) -> usize {
        let frame = |_| {
            self.app.update();
            self.app.world_mut().resource_mut::<Messages<NavFailure>>().drain().count()
        };
        (0..frames).map(frame).sum()
    }

    /// A game whose files are read only by [`run_with_jobs`](Self::run_with_jobs).
    fn streamed() -> Self {
        let mut config = NavigatorConfig::with_threads(Threads::Engine);
        config.load_timeout = Duration::from_secs(600);
        Self::with(None, config)
    }

    /// As [`run`](Self::run), for frames that must read no file.
    fn run_alone(&mut self, frames: usize) -> usize {
        let world = self.scene().navigator().world().clone();
        let before = world.stats().resident_bytes();
        let failures = self.run(frames);
        assert_eq!(world.stats().resident_bytes(), before, "a frame has read a file");
        failures
    }

    /// The same, with the engine's jobs between the frames.
    fn run_with_jobs(&mut self, frames: usize) -> usize {
        let helper = self.scene().navigator().helper();
        let frame = |_| {
            while helper.load() || helper.search() {}
            self.run_alone(1)
        };
        (0..frames).map(frame).sum()
    }

    fn status(&mut self, entity: Entity) -> NavStatus {
        *self.entity(entity).get().unwrap()
    }

    fn is_open(&mut self, x: i32, y: i32) -> bool {
        let cell = Cell::new(x, y);
        self.scene().navigator().world().searcher().is_reachable(cell, cell).unwrap()
    }
}
