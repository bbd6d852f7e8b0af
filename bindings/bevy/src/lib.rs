//! The Bevy plugin of worldnav.
//!
//! Add [`WorldNavPlugin`], insert a [`Navigation`], and give entities a [`NavAgent`], a
//! [`NavObstacle`] or another of the components. Lengths are in Bevy's units.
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

mod agents;
#[cfg(feature = "asset")]
mod assets;
mod components;
mod fixtures;
#[cfg(feature = "mesh")]
mod geometry;
#[cfg(feature = "gizmos")]
mod gizmos;
mod ledger;
mod messages;
mod navigation;
mod orders;
mod saves;
mod scene;

#[cfg(feature = "asset")]
pub use assets::AssetFolder;
pub use components::{NavAgent, NavBody, NavLevel, NavStatus};
pub use fixtures::{NavAnchor, NavArea, NavLink, NavObstacle};
#[cfg(feature = "mesh")]
pub use geometry::NavGeometry;
#[cfg(feature = "gizmos")]
pub use gizmos::NavGizmos;
pub use messages::{NavEvent, NavFailure, NavWorldEvent};
pub use navigation::Navigation;
pub use orders::{NavGoal, NavOrder, NavTarget};
pub use saves::NavSaveId;
pub use scene::Scene;
pub use worldnav::{self, Way, nav_agent, nav_core, nav_hpa, nav_stream};

use bevy_app::{App, Plugin, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use bevy_transform::TransformSystems;

/// Runs the [`Navigation`] in every frame while there is one. It needs Bevy's `TimePlugin`.
#[derive(Debug, Default)]
pub struct WorldNavPlugin;

/// The plugin's systems. They run in `PostUpdate`, before transforms are propagated.
#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct WorldNavSystems;

impl Plugin for WorldNavPlugin {
    fn build(&self, app: &mut App) {
        use fixtures::sync;
        app.add_message::<NavEvent>().add_message::<NavFailure>().add_message::<NavWorldEvent>();
        let set = WorldNavSystems.before(TransformSystems::Propagate);
        app.configure_sets(PostUpdate, set.run_if(resource_exists::<Navigation>));
        // An agent's filter needs the areas and links that it names.
        let systems = (
            navigation::follow_level,
            (sync::<NavAnchor>, sync::<NavObstacle>, sync::<NavArea>, sync::<NavLink>).chain(),
            agents::sync,
            navigation::update,
            agents::apply_poses,
        );
        app.add_systems(PostUpdate, systems.chain().in_set(WorldNavSystems));
        #[cfg(feature = "mesh")]
        app.add_systems(
            PostUpdate,
            (geometry::sync.run_if(resource_exists::<bevy_asset::Assets<bevy_mesh::Mesh>>))
                .after(navigation::follow_level)
                .before(sync::<NavAnchor>)
                .in_set(WorldNavSystems),
        );
        #[cfg(feature = "gizmos")]
        app.add_systems(
            PostUpdate,
            gizmos::draw.run_if(gizmos::are_on).after(agents::apply_poses).in_set(WorldNavSystems),
        );
    }
}

fn triple(vector: impl Into<Vec3>) -> [f64; 3] {
    vector.into().as_dvec3().into()
}

fn vec3(triple: [f64; 3]) -> Vec3 {
    DVec3::from(triple).as_vec3()
}

/// A value that holds a NaN equals nothing, but is no news the second time.
fn is_same<T: PartialEq>(a: &T, b: &T) -> bool {
    let has_nan = |it: &T| it.ne(it);
    a == b || has_nan(a) && has_nan(b)
}
