//! A guard crosses the yard, and a crate is dropped in the near door. No window is needed.
//!
//! ```sh
//! worldnav bake ../sample/world.toml --output yard
//! cargo run --example yard -- yard
//! ```

use bevy_app::{App, AppExit, ScheduleRunnerPlugin, Startup, Update};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::{Transform, TransformPlugin};
use bevy_worldnav::nav_agent::AgentEventKind;
use bevy_worldnav::{
    NavAgent, NavAnchor, NavEvent, NavFailure, NavObstacle, NavTarget, Navigation, WorldNavPlugin,
};
use std::time::Duration;

const START: Vec3 = Vec3::new(101.25, 3.0, -18.75);
const GOAL: Vec3 = Vec3::new(122.75, 3.0, -18.75);
const NEAR_DOOR: Vec3 = Vec3::new(110.25, 3.0, -18.75);
const FAR_DOOR: Vec3 = Vec3::new(110.25, 3.0, -16.25);

#[derive(Resource, Default)]
struct Story {
    has_crate: bool,
    was_rerouted: bool,
    took_far_door: bool,
}

fn main() -> Result<AppExit> {
    let folder = std::env::args_os().nth(1).ok_or("usage: yard BAKED_WORLD")?;
    let runner = ScheduleRunnerPlugin::run_loop(Duration::from_millis(1));
    Ok(App::new()
        .add_plugins((runner, TimePlugin, TransformPlugin, WorldNavPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
        .insert_resource(Navigation::open(folder)?)
        .init_resource::<Story>()
        .add_systems(Startup, send_guard)
        .add_systems(Update, (drop_crate, listen))
        .run())
}

fn assert_cost(navigation: &mut Navigation, expected: f64) -> Result {
    let way = navigation.scene().route(START.as_dvec3().into(), GOAL.as_dvec3().into(), None)?;
    let cost = way.ok_or("no way leads to the goal")?.cost;
    println!("the route costs {cost:.3}");
    assert!((cost - expected).abs() < 1e-3, "it should cost {expected}");
    Ok(())
}

fn send_guard(mut commands: Commands, mut navigation: ResMut<Navigation>) -> Result {
    commands.spawn((
        Transform::from_translation(START),
        NavAgent::with_speed(3.0),
        NavTarget(GOAL),
        NavAnchor { radius: 50.0 },
    ));
    assert_cost(&mut navigation, 21.5)
}

fn drop_crate(
    mut commands: Commands,
    guard: Single<&Transform, With<NavAgent>>,
    mut story: ResMut<Story>,
) {
    story.took_far_door |= guard.translation.distance(FAR_DOOR) < 0.25;
    if !story.has_crate && guard.translation.x > START.x + 1.0 {
        story.has_crate = true;
        let size = Vec3::splat(0.5);
        commands.spawn((Transform::from_translation(NEAR_DOOR), NavObstacle::cuboid(size)));
    }
}

fn listen(
    mut events: MessageReader<NavEvent>,
    mut failures: MessageReader<NavFailure>,
    transforms: Query<&Transform>,
    mut navigation: ResMut<Navigation>,
    mut story: ResMut<Story>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    if let Some(failure) = failures.read().next() {
        return Err(failure.error.clone().into());
    }
    for event in events.read() {
        let position = transforms.get(event.entity)?.translation;
        println!("{:?} at {position}", event.kind);
        match event.kind {
            AgentEventKind::Rerouted { .. } => story.was_rerouted = true,
            AgentEventKind::Arrived => {
                assert!(story.was_rerouted && story.took_far_door && position == GOAL);
                assert_cost(&mut navigation, 16.5 + 5.0 * std::f64::consts::SQRT_2)?;
                exit.write(AppExit::Success);
            }
            _ => return Err("the guard has lost its way".into()),
        }
    }
    Ok(())
}
