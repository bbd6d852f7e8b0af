//! A house is built from meshes. A guard waits for its door, walks in and climbs the stairs.
//!
//! It runs with no window. In a game, use `DefaultPlugins`, and add a camera and materials.

use bevy_app::{App, AppExit, ScheduleRunnerPlugin, Startup, TaskPoolPlugin, Update};
use bevy_asset::{AssetApp, AssetPlugin, Assets};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_math::primitives::{Capsule3d, Cuboid};
use bevy_mesh::{Mesh, Mesh3d};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::{Transform, TransformPlugin};
use bevy_worldnav::nav_agent::AgentEventKind;
use bevy_worldnav::nav_stream::WorldSpec;
use bevy_worldnav::*;
use std::time::Duration;

const LOFT: Vec3 = Vec3::new(8.3, 2.5, 2.1);
/// From the guard's feet to the middle of its capsule.
const WAIST: f32 = 0.9;

#[derive(Component)]
struct Door;

fn main() -> Result<AppExit> {
    let mut spec = WorldSpec::new("house");
    (spec.cell_size, spec.profiles[0].body.radius) = (0.25, 0.3);
    let empty = worldnav::Navigation::empty(spec, [[-20.0; 2], [20.0; 2]])?;
    Ok(App::new()
        .add_plugins((
            TaskPoolPlugin::default(),
            AssetPlugin::default(),
            TimePlugin,
            TransformPlugin,
        ))
        .add_plugins((ScheduleRunnerPlugin::run_loop(Duration::from_millis(1)), WorldNavPlugin))
        .init_asset::<Mesh>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(20)))
        .insert_resource(Navigation::from(empty))
        .add_systems(Startup, build)
        .add_systems(Update, listen)
        .run())
}

fn build(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>) {
    let cube = meshes.add(Cuboid::default());
    let house = commands.spawn(NavGeometry::default()).id();
    let mut block = |low: [f32; 3], high: [f32; 3]| {
        let (low, high) = (Vec3::from(low), Vec3::from(high));
        let place = Transform::from_translation(low.midpoint(high)).with_scale(high - low);
        commands.spawn((Mesh3d(cube.clone()), place, ChildOf(house)));
    };
    block([-12.0, -1.0, -6.0], [10.0, 0.0, 4.0]);
    // The front wall, with a doorway.
    block([-2.0, 0.0, -6.0], [-1.75, 2.5, 0.4]);
    block([-2.0, 0.0, 1.6], [-1.75, 2.5, 4.0]);
    block([6.5, 2.3, -6.0], [10.0, 2.5, 4.0]);
    for step in (1..=15u8).map(f32::from) {
        block([1.7 + 0.3 * step, 0.0, -6.0], [6.5, step / 6.0, -4.5]);
    }
    let leaf = NavObstacle::cuboid(Vec3::new(0.25, 2.0, 1.2));
    commands.spawn((Door, leaf, Transform::from_xyz(-1.875, 1.0, 1.0)));
    commands.spawn((
        Mesh3d(meshes.add(Capsule3d::new(0.3, 1.2))),
        Transform::from_xyz(-9.0, WAIST, -4.0),
        NavAgent::with_speed(3.0),
        NavBody::raised(WAIST).turning(),
        NavOrder::to(LOFT).facing(Vec3::NEG_X),
        NavGizmos::within(20.0),
    ));
}

fn listen(
    mut commands: Commands,
    mut events: MessageReader<NavEvent>,
    mut failures: MessageReader<NavFailure>,
    guard: Single<&Transform, With<NavAgent>>,
    door: Option<Single<Entity, With<Door>>>,
    mut exit: MessageWriter<AppExit>,
) -> Result {
    if let Some(failure) = failures.read().next() {
        return Err(failure.error.clone().into());
    }
    for event in events.read() {
        println!("{:?} at {}", event.kind, guard.translation);
        match (event.kind, &door) {
            // It has come as near as it can.
            (AgentEventKind::Unreachable, Some(door)) => commands.entity(**door).despawn(),
            (AgentEventKind::Rerouted { .. }, _) => {}
            (AgentEventKind::Arrived, None) => {
                assert!(guard.translation.abs_diff_eq(LOFT + WAIST * Vec3::Y, 0.02));
                assert!(guard.forward().abs_diff_eq(Vec3::NEG_X, 1e-3));
                exit.write(AppExit::Success);
            }
            _ => return Err("the guard has lost its way".into()),
        }
    }
    Ok(())
}
