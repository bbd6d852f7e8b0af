//! Components come, change and go, and the navigator follows.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;
use bevy_worldnav::nav_agent::{
    AgentState, FrameBudget, Motion, Navigator, NavigatorConfig, Threads,
};
use bevy_worldnav::nav_core::{Cell, Patch, Rect, Space, Terrain, Up};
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

    fn scene(&mut self) -> &mut Scene {
        self.app.world_mut().resource_mut::<Navigation>().into_inner().scene()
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

    /// As [`run`](Self::run), for frames that must read no file and tell of no request.
    fn run_alone(&mut self, frames: usize) -> usize {
        let world = self.scene().navigator().world().clone();
        let before = world.stats().resident_bytes();
        let failures = self.run(frames);
        assert_eq!(world.stats().resident_bytes(), before, "a frame has read a file");
        assert!(self.app.world().resource::<Messages<NavWorldEvent>>().is_empty());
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

#[test]
fn a_turned_obstacle_is_not_mirrored_and_leaves_with_its_entity() {
    let mut game = Game::new(None);
    // A positive turn about +Y takes +X towards -Z.
    let turned = Transform::from_xyz(10.5, 0.0, 10.5).with_rotation(Quat::from_rotation_y(0.78));
    let beam = game.spawn((turned, NavObstacle::cuboid(Vec3::new(12.0, 1.0, 0.5))));
    game.spawn((Transform::from_xyz(30.5, 9.0, 5.5), NavObstacle::cylinder(Vec3::ONE)));
    assert_eq!(game.run(2), 0);
    assert!(!game.is_open(13, 7) && game.is_open(13, 13));
    assert!(game.is_open(30, 5), "what hangs high above blocks nothing");
    game.entity(beam).despawn();
    game.run(2);
    assert!(game.is_open(13, 7));
}

#[test]
fn an_agent_follows_its_components() {
    let mut game = Game::new(None);
    let goal = Vec3::new(30.5, 0.0, 4.5);
    let start = Transform::from_xyz(1.5, 0.0, 1.5);
    let guard = game.spawn((start, NavAgent::with_speed(4.0), NavTarget(goal)));
    game.run(10);
    game.entity(guard).remove::<NavTarget>();
    let stop = *game.position(guard);
    game.run(10);
    assert!(stop.x > 2.0 && *game.position(guard) == stop);

    *game.position(guard) = Vec3::new(30.5, 0.0, 8.5);
    game.entity(guard).insert(NavTarget(goal));
    assert_eq!(game.run(30), 0);
    assert_eq!(*game.position(guard), goal);

    game.entity(guard).remove::<NavAgent>();
    game.run(1);
    assert!(game.scene().navigator().agents().is_empty());
}

#[test]
fn a_game_in_pixels_can_move_its_own_agents() {
    let mut space = Space::default();
    (space.up, space.flip_rows, space.units_per_metre) = (Up::Z, true, 16.0);
    let (mut game, mut agent) = (Game::new(Some(space)), NavAgent::with_speed(64.0));
    agent.0.motion = Motion::External;
    let goal = Vec3::new(168.0, -72.0, 5.0);
    let sprite = game.spawn((Transform::from_xyz(8.0, -8.0, 5.0), agent, NavTarget(goal)));
    for _ in 0..80 {
        assert_eq!(game.run(1), 0);
        let velocity = game.status(sprite).velocity;
        *game.position(sprite) += velocity * 0.05;
    }
    assert!(game.position(sprite).distance(goal) <= 4.0);
}

#[test]
fn a_bad_component_fails_once_and_can_be_mended() {
    let mut game = Game::new(None);
    let lost = game.spawn((Transform::from_xyz(-500.0, 0.0, 0.0), NavAgent::default()));
    game.spawn(NavAgent::with_speed(f32::NAN));
    game.spawn((NavAgent::default(), NavTarget(Vec3::NAN)));
    game.spawn(NavObstacle::cuboid(Vec3::ZERO));
    game.spawn(NavAnchor { radius: f32::NAN });
    assert_eq!(game.run(5), 5);
    *game.position(lost) = Vec3::new(5.5, 0.0, 5.5);
    assert_eq!(game.run(1), 0);
    assert!(game.status(lost).id.is_some());
}

#[test]
fn a_spawn_a_teleport_and_a_target_wait_for_their_chunks() {
    let mut game = Game::streamed();
    let guard = game.spawn((Transform::from_xyz(1.5, 0.0, 1.5), NavAgent::with_speed(40.0)));
    game.run_alone(5);
    assert_eq!(game.status(guard).id, None);
    game.run_with_jobs(10);
    assert_eq!(game.status(guard).state, AgentState::Arrived);

    let border = Vec3::new(96.5, 0.0, 8.5);
    *game.position(guard) = border;
    game.run_alone(5);
    assert_eq!(*game.position(guard), border, "the agent doesn't pull it back meanwhile");
    game.run_with_jobs(10);
    assert_eq!(*game.position(guard), border);

    let goal = Vec3::new(190.5, 0.0, 4.5);
    game.entity(guard).insert(NavTarget(goal));
    game.run_alone(5);
    assert_eq!(game.status(guard).state, AgentState::Waiting);
    assert_eq!(game.run_with_jobs(100), 0);
    assert_eq!(*game.position(guard), goal);
}

#[test]
fn a_spawn_on_a_lost_file_fails_once() {
    let mut game = Game::streamed();
    game.folder = TempDir::new().unwrap();
    game.spawn((Transform::from_xyz(1.5, 0.0, 1.5), NavAgent::default()));
    assert_eq!(game.run_with_jobs(20), 1);
}
