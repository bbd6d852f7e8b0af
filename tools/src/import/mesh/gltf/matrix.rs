//! The transforms of nodes and instances.

use super::document::Node;
use crate::import::mesh::{Vertex, cross, dot};

/// The images of the three axes and of the origin.
#[derive(Clone, Copy)]
pub(super) struct Matrix([Vertex; 4]);

impl Matrix {
    pub(super) const IDENTITY: Self =
        Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);

    pub(super) fn mirror(axis: usize) -> Self {
        let mut matrix = Self::IDENTITY;
        matrix.0[axis][axis] = -1.0;
        matrix
    }

    pub(super) fn of_columns(values: [f64; 16]) -> Self {
        Self([0, 4, 8, 12].map(|first| [values[first], values[first + 1], values[first + 2]]))
    }

    pub(super) fn of_node(node: &Node) -> Self {
        node.matrix.map_or_else(
            || Self::of_parts(node.translation, node.rotation, node.scale),
            Self::of_columns,
        )
    }

    /// Scales, turns by a quaternion, and moves.
    pub(super) fn of_parts(
        translation: Option<Vertex>,
        rotation: Option<[f64; 4]>,
        scale: Option<Vertex>,
    ) -> Self {
        let [x, y, z, w] = rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]);
        // A rounded or quantised quaternion is not quite of length 1.
        let two = 2.0 / (x * x + y * y + z * z + w * w).max(f64::MIN_POSITIVE);
        let axes = [
            [1.0 - two * (y * y + z * z), two * (x * y + z * w), two * (x * z - y * w)],
            [two * (x * y - z * w), 1.0 - two * (x * x + z * z), two * (y * z + x * w)],
            [two * (x * z + y * w), two * (y * z - x * w), 1.0 - two * (x * x + y * y)],
        ];
        let scale = scale.unwrap_or([1.0; 3]);
        let [x, y, z] = [0, 1, 2].map(|axis| axes[axis].map(|value| value * scale[axis]));
        Self([x, y, z, translation.unwrap_or_default()])
    }

    /// `inner`, and then this one.
    pub(super) fn after(self, Self([x, y, z, origin]): Self) -> Self {
        Self([self.turn(x), self.turn(y), self.turn(z), self.apply(origin)])
    }

    pub(super) fn apply(self, vertex: Vertex) -> Vertex {
        let (turned, origin) = (self.turn(vertex), self.0[3]);
        [0, 1, 2].map(|axis| turned[axis] + origin[axis])
    }

    fn turn(self, vector: Vertex) -> Vertex {
        let [x, y, z, _] = self.0;
        [0, 1, 2].map(|axis| dot([x[axis], y[axis], z[axis]], vector))
    }

    pub(super) fn is_mirrored(self) -> bool {
        dot(cross(self.0[0], self.0[1]), self.0[2]) < 0.0
    }
}
