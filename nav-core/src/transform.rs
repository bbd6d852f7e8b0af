//! Between cells and an engine's 3D coordinates.

use crate::Point;
use serde::{Deserialize, Serialize};

/// The engine's vertical axis.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Up {
    /// The ground is the XZ plane, as in Unity, Godot, Bevy and glTF. Rows run along Z.
    #[default]
    Y,
    /// The ground is the XY plane, as in Unreal, Blender and 2D games. Rows run along Y.
    Z,
}

/// How a world lies in an engine's coordinates. Columns always run along +X.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Space {
    /// The vertical axis. Default [`Up::Y`].
    pub up: Up,
    /// Where the top left corner of cell `[0, 0]` lies at height 0, in engine units. Default zero.
    pub origin: [f64; 3],
    /// Engine units in a metre: 100 for Unreal. Default 1.
    pub units_per_metre: f64,
    /// Whether rows run against their axis, as they do on a map with north up. Default false.
    pub flip_rows: bool,
}

impl Default for Space {
    fn default() -> Self {
        Self { up: Up::Y, origin: [0.0; 3], units_per_metre: 1.0, flip_rows: false }
    }
}

/// Converts positions in cells and heights in metres to an engine's coordinates, and back.
///
/// ```
/// use nav_core::{Cell, Space, Transform};
///
/// let transform = Transform::new(Space::default(), 0.5);
/// assert_eq!(transform.to_engine(Cell::new(3, 4).centre(), 10.0), [1.75, 10.0, 2.25]);
/// assert_eq!(transform.to_point([1.6, 10.0, 2.4]).cell(), Cell::new(3, 4));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    space: Space,
    cell_size: f64,
}

impl Transform {
    /// For cells of `cell_size` metres.
    pub fn new(space: Space, cell_size: f64) -> Self {
        Self { space, cell_size }
    }

    /// The engine's coordinates of `point` at `height` metres.
    pub fn to_engine(&self, point: Point, height: f64) -> [f64; 3] {
        let (rows, up) = self.axes();
        let mut position = self.space.origin;
        position[0] += point.x * self.column_step();
        position[rows] += point.y * self.row_step();
        position[up] += height * self.space.units_per_metre;
        position
    }

    /// The position in cells that lies under or over `position`.
    pub fn to_point(&self, position: [f64; 3]) -> Point {
        let along = |axis: usize| position[axis] - self.space.origin[axis];
        Point::new(along(0) / self.column_step(), along(self.axes().0) / self.row_step())
    }

    /// The height of `position`, in metres.
    pub fn to_height(&self, position: [f64; 3]) -> f64 {
        let up = self.axes().1;
        (position[up] - self.space.origin[up]) / self.space.units_per_metre
    }

    /// The side of a cell, in metres.
    pub fn cell_size(&self) -> f64 {
        self.cell_size
    }

    /// The axis that rows run along, and the vertical one.
    fn axes(&self) -> (usize, usize) {
        match self.space.up {
            Up::Y => (2, 1),
            Up::Z => (1, 2),
        }
    }

    fn column_step(&self) -> f64 {
        self.cell_size * self.space.units_per_metre
    }

    fn row_step(&self) -> f64 {
        if self.space.flip_rows { -self.column_step() } else { self.column_step() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shifted_and_flipped_world_in_centimetres_converts_both_ways() {
        let origin = [1000.0, 2000.0, -50.0];
        let space = Space { up: Up::Z, origin, units_per_metre: 100.0, flip_rows: true };
        let transform = Transform::new(space, 0.5);
        let position = transform.to_engine(Point::new(-3.5, 4.5), 2.0);
        assert_eq!(position, [825.0, 1775.0, 150.0]);
        assert_eq!(transform.to_point(position), Point::new(-3.5, 4.5));
        assert_eq!(transform.to_height(position), 2.0);
    }
}
