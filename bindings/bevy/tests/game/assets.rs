//! Worlds and meshes among Bevy's assets, and gizmos.

use crate::Game;
use bevy_app::TaskPoolPlugin;
use bevy_asset::{AssetApp, AssetPlugin, AssetServer, Assets};
use bevy_gizmos::{GizmoAsset, GizmoPlugin};
use bevy_math::Vec3;
use bevy_math::primitives::Cuboid;
use bevy_mesh::{Mesh, Mesh3d, PrimitiveTopology};
use bevy_transform::prelude::Transform;
use bevy_worldnav::nav_stream::WorldSpec;
use bevy_worldnav::*;

impl Game {
    /// Its assets are in the folder above its world.
    fn with_assets() -> Self {
        let mut game = Self::new(None);
        let file_path = game.folder.path().parent().unwrap().to_str().unwrap().into();
        let assets = AssetPlugin { file_path, ..Default::default() };
        game.app.add_plugins((TaskPoolPlugin::default(), assets)).init_asset::<Mesh>();
        game
    }

    fn meshes(&mut self) -> &mut Assets<Mesh> {
        self.app.world_mut().resource_mut::<Assets<Mesh>>().into_inner()
    }

    /// The floor's height at a place, once the entities' geometry is built.
    fn floor(&mut self, x: f64) -> Option<f64> {
        assert_eq!(self.run(3), 0);
        self.navigation().commit().unwrap();
        self.navigation().queries().ground_height([x, 5.0, 0.0]).unwrap().map(f64::round)
    }
}

#[test]
fn a_world_is_found_among_the_assets() {
    let mut game = Game::with_assets();
    let server = game.app.world().resource::<AssetServer>().clone();
    let name = game.folder.path().file_name().unwrap().to_str().unwrap();
    let mut navigation = Navigation::from_assets(&server, name.to_owned()).unwrap();
    let length = navigation.queries().distance([1.0, 0.0, 5.0], [191.0, 0.0, 5.0]).unwrap();
    assert_eq!(length, Some(190.0));
    let error = Navigation::from_assets(&server, format!("{name}/none")).err().unwrap();
    assert!(error.to_string().contains("none/manifest.bin"), "{error}");
    assert_eq!(game.run(1), 0);
}

#[test]
fn a_mesh_comes_moves_changes_and_goes() {
    let mut game = Game::with_assets();
    let empty = worldnav::Navigation::empty(WorldSpec::default(), [[-30.0; 2], [30.0; 2]]);
    game.app.insert_resource(Navigation::from(empty.unwrap()));
    let mesh = game.meshes().add(Cuboid::new(8.0, 2.0, 8.0));
    let slab = game.spawn((Mesh3d(mesh.clone()), NavGeometry::default()));
    assert_eq!(game.floor(0.0), Some(1.0));
    game.position(slab).x = 20.0;
    assert_eq!([game.floor(0.0), game.floor(20.0)], [None, Some(1.0)]);
    game.meshes().insert(&mesh, Cuboid::new(8.0, 6.0, 8.0).into()).unwrap();
    assert_eq!(game.floor(20.0), Some(3.0));
    game.entity(slab).remove::<NavGeometry>();
    assert_eq!(game.floor(20.0), None);

    let lines = Mesh::new(PrimitiveTopology::LineList, Default::default());
    let lines = game.meshes().add(lines);
    game.spawn((Mesh3d(lines), NavGeometry::default()));
    assert_eq!(game.run(5), 1);
}

#[test]
fn gizmos_show_an_obstacle() {
    let mut game = Game::with_assets();
    game.app.add_plugins(GizmoPlugin);
    let mut gizmos = NavGizmos::within(50.0);
    gizmos.layers = vec![worldnav::Layer::Obstacles];
    game.spawn((
        Transform::from_xyz(10.0, 0.0, 5.0),
        NavObstacle::cuboid(Vec3::splat(2.0)),
        gizmos,
    ));
    game.run(3);
    let drawn = game.app.world().resource::<Assets<GizmoAsset>>();
    let ends = Vec::from_iter(drawn.iter().flat_map(|it| it.1.buffer().list_positions.clone()));
    assert!(ends.len() >= 8 && ends.iter().all(|it| it.distance(Vec3::new(10.0, 0.0, 5.0)) < 1.5));
}
