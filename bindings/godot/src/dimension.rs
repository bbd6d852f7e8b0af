//! What differs between 2D and 3D.

use crate::engine;
use godot::meta::PackedElement;
use godot::prelude::*;
use worldnav::Placement;

/// A point or direction as the library takes it. In 2D its Z is zero.
pub(crate) type Triple = [f64; 3];

/// Godot's vector type of one dimension.
pub(crate) trait Dimension: Copy + PackedElement + ToGodot {
    /// The node that has a position.
    type Node: Inherits<Node>;
    /// The node that shows a mesh.
    const MESH_NODE: &str;

    fn triple(self) -> Triple;
    fn of(triple: Triple) -> Self;
    fn position(node: &Gd<Self::Node>) -> Self;
    fn place(self, node: &mut Gd<Self::Node>);
    /// The way that a node looks: along its −Z in 3D, and its +X in 2D.
    fn facing(node: &Gd<Self::Node>) -> Self;
    fn face(self, node: &mut Gd<Self::Node>);
    /// How far a body's feet lie below its origin.
    fn depth_of_feet(node: &Gd<Self::Node>) -> f64;
    /// The edges of a box of this size, turned and scaled as `node` is.
    fn edges(self, node: &Gd<Self::Node>) -> [Triple; 3];
    /// A node's position and rotation, without its scale.
    fn placement(node: &Gd<Self::Node>) -> Placement;
    /// What the camera looks at, about `distance` ahead.
    fn focus(node: &Node, distance: f64) -> Option<Self>;
}

impl Dimension for Vector3 {
    type Node = Node3D;
    const MESH_NODE: &str = "MeshInstance3D";

    fn triple(self) -> Triple {
        [self.x, self.y, self.z].map(f64::from)
    }

    fn of([x, y, z]: Triple) -> Self {
        Self::new(x as real, y as real, z as real)
    }

    fn position(node: &Gd<Node3D>) -> Self {
        node.get_global_position()
    }

    fn place(self, node: &mut Gd<Node3D>) {
        node.set_global_position(self);
    }

    fn facing(node: &Gd<Node3D>) -> Self {
        -node.get_global_basis().col_c()
    }

    fn face(self, node: &mut Gd<Node3D>) {
        let rotation = node.get_global_rotation();
        node.set_global_rotation(Self { y: (-self.x).atan2(-self.z), ..rotation });
    }

    fn depth_of_feet(node: &Gd<Node3D>) -> f64 {
        crate::feet::depth(node).into()
    }

    fn edges(self, node: &Gd<Node3D>) -> [Triple; 3] {
        let basis = node.get_global_basis();
        [basis.col_a() * self.x, basis.col_b() * self.y, basis.col_c() * self.z].map(Self::triple)
    }

    fn placement(node: &Gd<Node3D>) -> Placement {
        let Transform3D { basis, origin } = node.get_global_transform();
        let is_sound = basis.determinant().abs() > 1e-4;
        let turn = if is_sound { basis.orthonormalized() } else { Basis::IDENTITY };
        Placement::new(turn.to_cols().map(Self::triple), origin.triple())
    }

    fn focus(node: &Node, distance: f64) -> Option<Self> {
        let mut viewport: Gd<Object> = match engine::is_editor() {
            true => engine::call("EditorInterface", "get_editor_viewport_3d", &[]).try_to().ok()?,
            false => node.get_viewport()?.upcast(),
        };
        let camera: Gd<Node3D> = viewport.call("get_camera_3d", &[]).try_to().ok()?;
        Some(Self::position(&camera) + Self::facing(&camera) * distance as real)
    }
}

impl Dimension for Vector2 {
    type Node = Node2D;
    const MESH_NODE: &str = "MeshInstance2D";

    fn triple(self) -> Triple {
        [self.x.into(), self.y.into(), 0.0]
    }

    fn of([x, y, _]: Triple) -> Self {
        Self::new(x as real, y as real)
    }

    fn position(node: &Gd<Node2D>) -> Self {
        node.get_global_position()
    }

    fn place(self, node: &mut Gd<Node2D>) {
        node.set_global_position(self);
    }

    fn facing(node: &Gd<Node2D>) -> Self {
        node.get_global_transform().a
    }

    fn face(self, node: &mut Gd<Node2D>) {
        node.set_global_rotation(self.angle());
    }

    fn depth_of_feet(_: &Gd<Node2D>) -> f64 {
        0.0
    }

    fn edges(self, node: &Gd<Node2D>) -> [Triple; 3] {
        let transform = node.get_global_transform();
        [transform.a * self.x, transform.b * self.y, Self::ZERO].map(Self::triple)
    }

    fn placement(node: &Gd<Node2D>) -> Placement {
        let (sin, cos) = f64::from(node.get_global_rotation()).sin_cos();
        let axes = [[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]];
        Placement::new(axes, Self::position(node).triple())
    }

    fn focus(node: &Node, _: f64) -> Option<Self> {
        let viewport = node.get_viewport()?;
        let view = viewport.get_global_canvas_transform() * viewport.get_canvas_transform();
        Some(view.affine_inverse() * viewport.get_visible_rect().center())
    }
}
