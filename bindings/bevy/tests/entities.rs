//! Components come, change and go, and the navigator follows.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::Transform;
use bevy_worldnav::nav_agent::{FrameBudget, Motion, Navigator, NavigatorConfig, Threads};
use bevy_worldnav::nav_core::{Cell, Patch, Rect, Space, Terrain, Up};
use bevy_worldnav::nav_stream::{self, World};
use bevy_worldnav::*;
use std::time::Duration;
use tempfile::TempDir;

/// A meadow of 40 by 20 cells of one metre.
struct Game {
    app: App,
    _folder: TempDir,
}

impl Game {
    fn new(space: Option<Space>) -> Self {
        let (mut cells, folder) = (Patch::new(Rect::new(0, 0, 39, 19)), TempDir::new().unwrap());
        (0..20).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
        nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default()).unwrap();
        let config = NavigatorConfig::lockstep(Threads::None);
        let navigator = Navigator::new(World::open(folder.path()).unwrap(), config).unwrap();
        let mut navigation = Navigation::new(navigator, space);
        navigation.budget = FrameBudget::Work(1_000_000);
        let mut app = App::new();
        app.add_plugins((TimePlugin, WorldNavPlugin)).insert_resource(navigation);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(50)));
        Self { app, _folder: folder }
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
        let velocity = game.entity(sprite).get::<NavStatus>().unwrap().velocity;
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
    assert!(game.entity(lost).get::<NavStatus>().unwrap().id.is_some());
}
