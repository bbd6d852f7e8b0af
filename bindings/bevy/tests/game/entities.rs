//! Components come, change and go, and the world follows.

use crate::Game;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::Transform;
use bevy_worldnav::nav_agent::{AgentState, Motion};
use bevy_worldnav::nav_core::{Space, Up};
use bevy_worldnav::*;
use tempfile::TempDir;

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

#[test]
fn a_filter_keeps_out_of_an_area_and_takes_a_link() {
    let mut game = Game::new(None);
    let fence = NavArea::new("private", Vec3::new(2.0, 0.0, 30.0));
    game.spawn((Transform::from_xyz(10.0, 0.0, 10.0), fence));
    let (mut thief, goal) = (NavAgent::with_speed(10.0), Vec3::new(15.2, 0.0, 2.1));
    thief.0.filter = worldnav::Filter::default().closing("private");
    let thief = game.spawn((Transform::from_xyz(5.0, 0.0, 2.0), thief, NavTarget(goal)));
    assert_eq!((game.run(10), game.status(thief).state), (0, AgentState::Unreachable));
    game.spawn((Transform::from_xyz(10.5, 0.0, 8.5), NavLink::new(-3.0 * Vec3::X, 3.0 * Vec3::X)));
    game.run(22);
    assert_eq!(game.status(thief).link.unwrap()[1], Vec3::new(13.5, 0.0, 8.5));
    game.run(40);
    assert_eq!(*game.position(thief), goal);
}

#[test]
fn the_world_goes_along_with_its_level() {
    use bevy_ecs::hierarchy::ChildOf;
    let mut game = Game::new(None);
    let place = Transform::from_xyz(-50.0, 4.0, 0.0).with_rotation(Quat::from_rotation_y(1.0));
    let (level, goal) = (game.spawn((NavLevel, place)), Vec3::new(12.3, 0.0, 5.4));
    let order = (NavAgent::with_speed(10.0), NavTarget(place.transform_point(goal)));
    let guard = game.spawn((Transform::from_xyz(2.0, 0.0, 5.0), order, ChildOf(level)));
    let beam = NavObstacle::cuboid(Vec3::new(1.0, 1.0, 4.0));
    game.spawn((Transform::from_xyz(7.5, 0.0, 5.0), beam, ChildOf(level)));
    game.run(2);
    let revision = game.navigation().revision();
    for _ in 0..40 {
        game.position(level).z += 2.1;
        assert_eq!(game.run(1), 0);
    }
    assert!(game.position(guard).abs_diff_eq(goal, 1e-3) && !game.is_open(7, 6));
    assert_eq!(game.navigation().revision(), revision);
}
