//! The triangles of a scene, as Godot's own navigation reads them from each kind of node.

use crate::engine;
use godot::prelude::*;
use std::collections::BTreeMap;
use worldnav::{Error, Geometry};

/// The metadata that names the terrain of a node and all under it.
const TERRAIN: &str = "worldnav_terrain";
/// The group that nodes are in while Godot parses them.
const GROUP: &str = "_worldnav_parsed";
/// The classes that are no scenery.
const MOVING: [&str; 5] = [
    "AnimatableBody3D",
    "CharacterBody3D",
    "RigidBody3D",
    "WorldNavObstacle3D",
    "WorldNavGeometry3D",
];

/// Which shapes count. The numbers are those of Godot's `NavigationMesh`.
#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub(crate) enum Collect {
    Meshes = 0,
    #[default]
    StaticColliders = 1,
    Both = 2,
}

/// The nodes from `root` down that stay where they are, by the terrain that they name.
pub(crate) fn scenery(root: &Gd<Node>) -> BTreeMap<String, Vec<Gd<Node>>> {
    let (mut found, mut open) =
        (BTreeMap::<_, Vec<_>>::new(), vec![(root.clone(), "ground".into())]);
    while let Some((node, inherited)) = open.pop() {
        let terrain: String =
            if node.has_meta(TERRAIN) { node.get_meta(TERRAIN).to_string() } else { inherited };
        let children = node.get_children();
        open.extend(children.iter_shared().filter(|it| !moves(it)).map(|it| (it, terrain.clone())));
        found.entry(terrain).or_default().push(node);
    }
    found
}

fn moves(node: &Gd<Node>) -> bool {
    MOVING.into_iter().any(|kind| node.is_class(kind))
        || node.get_children().iter_shared().any(|child| child.is_class("WorldNavAgent3D"))
}

/// The shapes of `nodes` in the coordinates of `root`; none if they have none.
pub(crate) fn geometry(
    root: &Gd<Node>,
    nodes: &[Gd<Node>],
    collect: Collect,
    collision_mask: u32,
) -> Result<Option<Geometry>, Error> {
    let settings = [
        ("geometry_parsed_geometry_type", collect.to_variant()),
        ("geometry_collision_mask", collision_mask.to_variant()),
        ("geometry_source_geometry_mode", 2.to_variant()), // the group's members alone
        ("geometry_source_group_name", StringName::from(GROUP).to_variant()),
    ];
    let settings = engine::create::<Resource>("NavigationMesh", &settings);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    // A mirrored node's faces would come out facing inward, which makes a room of a solid.
    for is_mirrored in [false, true] {
        let mut part = Vec::from_iter(
            nodes.iter().filter(|it| (mirrors(it) != mirrors(root)) == is_mirrored).cloned(),
        );
        part.iter_mut().for_each(|node| {
            // CSG makes its mesh only at the end of the frame in which it has changed.
            if node.is_class("CSGShape3D") {
                node.call("_update_shape", &[]);
            }
            node.add_to_group(GROUP);
        });
        let mut data = engine::create::<Resource>("NavigationMeshSourceGeometryData3D", &[]);
        engine::call(
            "NavigationServer3D",
            "parse_source_geometry_data",
            vslice![settings, data, *root],
        );
        part.iter_mut().for_each(|node| node.remove_from_group(GROUP));

        let indices: PackedInt32Array = data.call("get_indices", &[]).to();
        triangles.extend(indices.as_slice().as_chunks().0.iter().map(|&[a, b, c]| {
            (if is_mirrored { [a, c, b] } else { [a, b, c] })
                .map(|it| vertices.len() as u32 + it as u32)
        }));
        vertices.extend(
            data.call("get_vertices", &[]).to::<PackedFloat32Array>().as_slice().as_chunks::<3>().0,
        );
    }
    Ok((!triangles.is_empty()).then(|| Geometry::mesh(&vertices, &triangles)).transpose()?)
}

fn mirrors(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<Node3D>().is_ok_and(|it| it.get_global_basis().determinant() < 0.0)
}
