//! What differs between 2D and 3D.

use godot::prelude::*;
use worldnav_scene::Vector;

/// Godot's vector type of one dimension.
pub(crate) trait Dimension: Copy {
    /// The node that has a position.
    type Node: Inherits<Node>;

    fn to_scene(self) -> Vector;
    fn from_scene(vector: Vector) -> Self;
    fn position(node: &Gd<Self::Node>) -> Self;
    fn place(self, node: &mut Gd<Self::Node>);
    /// The edges of a box of this size, turned and scaled as `node` is.
    fn edges(self, node: &Gd<Self::Node>) -> [Vector; 3];
}

impl Dimension for Vector3 {
    type Node = Node3D;

    fn to_scene(self) -> Vector {
        [self.x, self.y, self.z].map(f64::from)
    }

    fn from_scene([x, y, z]: Vector) -> Self {
        Self::new(x as real, y as real, z as real)
    }

    fn position(node: &Gd<Node3D>) -> Self {
        node.get_global_position()
    }

    fn place(self, node: &mut Gd<Node3D>) {
        node.set_global_position(self);
    }

    fn edges(self, node: &Gd<Node3D>) -> [Vector; 3] {
        let basis = node.get_global_transform().basis;
        [basis.col_a() * self.x, basis.col_b() * self.y, basis.col_c() * self.z].map(Self::to_scene)
    }
}

impl Dimension for Vector2 {
    type Node = Node2D;

    fn to_scene(self) -> Vector {
        [self.x.into(), self.y.into(), 0.0]
    }

    fn from_scene([x, y, _]: Vector) -> Self {
        Self::new(x as real, y as real)
    }

    fn position(node: &Gd<Node2D>) -> Self {
        node.get_global_position()
    }

    fn place(self, node: &mut Gd<Node2D>) {
        node.set_global_position(self);
    }

    fn edges(self, node: &Gd<Node2D>) -> [Vector; 3] {
        let transform = node.get_global_transform();
        [transform.a * self.x, transform.b * self.y, Self::ZERO].map(Self::to_scene)
    }
}
