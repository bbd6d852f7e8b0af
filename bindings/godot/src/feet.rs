//! Where a character touches the ground.

use godot::classes::{Mesh, PrimitiveMesh};
use godot::prelude::*;

/// How far a body's colliders reach below its origin, or else its primitive meshes. A model counts
/// as standing on its origin.
pub(crate) fn depth(body: &Gd<Node3D>) -> real {
    let children = body.get_children();
    let children = children.iter_shared().filter_map(|child| child.try_cast::<Node3D>().ok());
    let parts = Vec::from_iter(children.chain([body.clone()]));
    let height = body.get_global_position().y;
    let deepest = |mesh_of: fn(&Gd<Node3D>) -> Option<Gd<Mesh>>| {
        let bounds =
            |part: &Gd<Node3D>| Some(part.get_global_transform() * mesh_of(part)?.get_aabb());
        parts.iter().filter_map(bounds).map(|it| height - it.position.y).reduce(real::max)
    };
    let colliders = body.is_class("PhysicsBody3D").then(|| deepest(collider)).flatten();
    // A millimetre is rounding, in a body that was built to stand on its origin.
    colliders.or_else(|| deepest(primitive)).filter(|&depth| depth > 1e-3).unwrap_or(0.0)
}

fn collider(part: &Gd<Node3D>) -> Option<Gd<Mesh>> {
    let is_active = part.is_class("CollisionShape3D") && !part.get("disabled").booleanize();
    let mut shape: Gd<Resource> = is_active.then(|| part.get("shape"))?.try_to().ok()?;
    shape.call("get_debug_mesh", &[]).try_to().ok()
}

fn primitive(part: &Gd<Node3D>) -> Option<Gd<Mesh>> {
    let mesh = part.is_class("MeshInstance3D").then(|| part.get("mesh"))?;
    mesh.try_to::<Gd<PrimitiveMesh>>().ok().map(Gd::upcast)
}
