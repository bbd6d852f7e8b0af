//! Compiles the program in `docs/bevy.md`.
#![cfg(feature = "asset")]

use bevy::prelude::*;
use bevy_worldnav::{nav_agent::AgentEventKind, *};

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WorldNavPlugin))
        .add_systems(Startup, spawn)
        .add_systems(Update, listen)
        .run()
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    commands.insert_resource(Navigation::from_assets(&assets, "overworld")?);
    let order = NavOrder::to(Vec3::new(90.0, 0.0, 40.0));
    commands.spawn((Transform::from_xyz(1.0, 0.0, 1.0), NavAgent::with_speed(3.0), order));
    Ok(())
}

fn listen(mut events: MessageReader<NavEvent>) {
    for event in events.read().filter(|event| event.kind == AgentEventKind::Arrived) {
        info!("{} has arrived", event.entity);
    }
}

/// Stands in for the crate `bevy`, which would bring in a renderer and a logger.
mod bevy {
    pub(crate) mod prelude {
        pub(crate) use bevy_app::prelude::*;
        pub(crate) use bevy_asset::prelude::*;
        pub(crate) use bevy_ecs::prelude::*;
        pub(crate) use bevy_math::prelude::*;
        pub(crate) use bevy_time::TimePlugin as DefaultPlugins;
        pub(crate) use bevy_transform::prelude::*;
        pub(crate) use std::println as info;
    }
}

#[test]
fn the_manual_shows_this_program() {
    for block in include_str!("../../../docs/bevy.md").split("```rust\n").skip(1) {
        let shown = block.split("```").next().unwrap();
        assert!(include_str!("manual.rs").contains(shown), "not compiled:\n{shown}");
    }
}
