//! Agents and their orders.

use crate::Game;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::Transform;
use bevy_worldnav::nav_agent::AgentState;
use bevy_worldnav::nav_core::Space;
use bevy_worldnav::worldnav::{Formation, GroupOrder};
use bevy_worldnav::*;

const START: Vec3 = Vec3::new(2.2, 0.0, 3.1);
const GOAL: Vec3 = Vec3::new(12.3, 0.0, 4.4);

impl Game {
    fn agent(&mut self, at: Vec3, speed: f32, more: impl Bundle) -> Entity {
        self.spawn((Transform::from_translation(at), NavAgent::with_speed(speed), more))
    }
}

#[test]
fn the_same_target_counts_again_once_the_entity_is_moved() {
    let mut game = Game::new(None);
    let guard = game.agent(START, 10.0, ());
    for _ in 0..2 {
        *game.position(guard) = START;
        game.run(3);
        assert_eq!(*game.position(guard), START);
        game.entity(guard).insert(NavTarget(GOAL));
        game.run(30);
        assert_eq!(*game.position(guard), GOAL);
    }
}

#[test]
fn it_keeps_up_with_a_target_that_is_set_in_every_frame() {
    let mut game = Game::streamed();
    let (guard, mut runner) = (game.agent(START, 5.0, NavTarget(GOAL)), GOAL + 5.0 * Vec3::X);
    game.run_with_jobs(10);
    for _ in 0..200 {
        let before = *game.position(guard);
        runner.x += 4.0 * 0.05;
        game.entity(guard).insert(NavTarget(runner));
        game.run_with_jobs(1);
        assert!(game.position(guard).distance(before) > 0.2, "it stands at {before}");
    }
}

#[test]
fn a_disabled_entity_walks_on_from_where_it_stood() {
    let mut game = Game::new(None);
    let guard = game.agent(START, 4.0, NavTarget(GOAL));
    game.run(10);
    let before = *game.position(guard);
    game.entity(guard).insert(Disabled);
    game.run(100);
    game.entity(guard).remove::<Disabled>();
    game.run(2);
    assert!((0.1..0.5).contains(&game.position(guard).distance(before)));
}

#[test]
fn one_outside_the_world_is_unreachable() {
    let mut game = Game::new(None);
    let lost = game.agent(-100.0 * START, 4.0, NavTarget(GOAL));
    assert_eq!((game.run(1), game.status(lost).state), (1, AgentState::Unreachable));
    assert_eq!(game.app.world().resource::<Messages<NavEvent>>().len(), 1);
}

#[test]
fn every_length_of_its_options_is_in_the_games_units() {
    let mut space = Space::default();
    space.units_per_metre = 16.0;
    let (mut game, mut agent) = (Game::new(Some(space)), NavAgent::with_speed(64.0));
    agent.0.rounding = 32.0;
    let guard = game.spawn((Transform::from_translation(16.0 * START), agent));
    game.run(1);
    let id = game.status(guard).id.unwrap();
    let options = game.navigation().navigator().agents().options(id).unwrap();
    assert_eq!((options.speed, options.rounding), (4.0, 2.0));
}

#[test]
fn a_dog_chases_a_guard_and_a_group_forms_a_line() {
    let mut game = Game::new(None);
    let guard = game.agent(START, 4.0, NavOrder::to(GOAL).facing(Vec3::Z));
    let dog = game.agent(2.0 * GOAL, 8.0, NavOrder::new(NavGoal::Chase(guard)));
    assert_eq!(game.run(100), 0);
    assert!(game.position(dog).distance(GOAL) < 1.6 && game.status(guard).facing == Vec3::Z);

    let ids = [guard, dog].map(|it| game.navigation().agent_of(it).unwrap());
    let order = GroupOrder::to([30.0, 0.0, 10.0]).keeping(Formation::Line).spaced(4.0);
    game.navigation().go_together(&ids, order.facing([1.0, 0.0, 0.0])).unwrap();
    game.run(200);
    let [a, b] = [guard, dog].map(|it| *game.position(it));
    assert!(a.midpoint(b).distance(Vec3::new(30.0, 0.0, 10.0)) < 0.8 && a.distance(b) > 3.0);
}

#[test]
fn a_save_gives_agents_to_the_entities_of_another_run() {
    let mut game = Game::new(None);
    let guard = game.agent(START, 4.0, (NavTarget(GOAL), NavSaveId(7)));
    game.agent(2.0 * GOAL, 4.0, ());
    game.spawn((Transform::from_xyz(40.5, 0.0, 5.5), NavObstacle::cuboid(Vec3::ONE)));
    game.run(20);
    let (saved_at, save) = (*game.position(guard), game.navigation().save_state().unwrap());

    let mut game = Game::new(None);
    assert!(game.navigation().load_state(&save[1..]).is_err());
    game.navigation().load_state(&save).unwrap();
    let guard = game.agent(Vec3::ZERO, 4.0, NavSaveId(7));
    assert_eq!(game.run(1), 0);
    assert!(game.position(guard).distance(saved_at) < 0.3);
    game.run(60);
    assert_eq!(*game.position(guard), GOAL);
    assert!(game.navigation().poses().count() == 1 && game.is_open(40, 5));
}
