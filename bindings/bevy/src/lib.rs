//! The Bevy plugin of worldnav.
//!
//! Add [`WorldNavPlugin`], insert a [`Navigation`], and give entities a [`NavAgent`], a
//! [`NavObstacle`] or a [`NavAnchor`]. Lengths are in Bevy's units.
//!
//! ```no_run
//! use bevy_app::App;
//! use bevy_math::Vec3;
//! use bevy_transform::components::Transform;
//! use bevy_worldnav::{NavAgent, NavTarget, Navigation, WorldNavPlugin};
//!
//! let mut app = App::new();
//! app.add_plugins((bevy_time::TimePlugin, WorldNavPlugin));
//! app.insert_resource(Navigation::open("assets/overworld")?);
//! app.world_mut().spawn((
//!     Transform::from_xyz(1.0, 0.0, 1.0),
//!     NavAgent::with_speed(3.0),
//!     NavTarget(Vec3::new(90.0, 0.0, 40.0)),
//! ));
//! # Ok::<(), bevy_worldnav::nav_agent::Error>(())
//! ```

mod components;
mod messages;
mod navigation;
mod systems;

pub use components::{NavAgent, NavAnchor, NavObstacle, NavStatus, NavTarget};
pub use messages::{NavEvent, NavFailure, NavWorldEvent};
pub use navigation::Navigation;
pub use worldnav_scene::{Scene, Way};
pub use {nav_agent, nav_core, nav_hpa, nav_stream};

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_transform::TransformSystems;

/// Runs the [`Navigation`] in every frame while there is one. It needs Bevy's `TimePlugin`.
#[derive(Debug, Default)]
pub struct WorldNavPlugin;

/// The plugin's systems. They run in `PostUpdate`, before transforms are propagated.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct WorldNavSystems;

impl Plugin for WorldNavPlugin {
    fn build(&self, app: &mut App) {
        use systems::{move_agents, sync_agents, sync_anchors, sync_obstacles, update};
        app.add_message::<NavEvent>().add_message::<NavFailure>().add_message::<NavWorldEvent>();
        app.add_systems(
            PostUpdate,
            (sync_anchors, sync_obstacles, sync_agents, update, move_agents)
                .chain()
                .in_set(WorldNavSystems)
                .before(TransformSystems::Propagate)
                .run_if(resource_exists::<Navigation>),
        );
    }
}
