//! Upright solids in the engine's coordinates, and their outlines in cells.

use super::{cell_side, finite, invalid};
use nav_agent::Error;
use nav_core::Up;
use nav_stream::{Shape, WorldSpec};

/// An upright solid in the engine's coordinates.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A box.
    Cuboid {
        /// Its middle.
        centre: [f64; 3],
        /// Its whole length along each axis, before it is turned.
        size: [f64; 3],
        /// Its turn round the up axis: anticlockwise from above, in a right-handed space.
        degrees: f64,
    },
    /// A cylinder.
    Cylinder {
        /// Its middle.
        centre: [f64; 3],
        /// Its radius.
        radius: f64,
        /// Its whole height.
        height: f64,
    },
    /// A polygon that is raised.
    Prism {
        /// The corners of its base, in order. Its edges may not cross.
        base: Vec<[f64; 3]>,
        /// How far it reaches above the highest of them.
        height: f64,
    },
}

impl Volume {
    /// A box along the axes.
    pub fn cuboid(centre: [f64; 3], size: [f64; 3]) -> Self {
        Self::Cuboid { centre, size, degrees: 0.0 }
    }

    /// A cylinder round `centre`.
    pub fn cylinder(centre: [f64; 3], radius: f64, height: f64) -> Self {
        Self::Cylinder { centre, radius, height }
    }

    /// Its outline in cells, and the heights of its bottom and top in metres.
    pub(super) fn in_cells(&self, spec: &WorldSpec) -> Result<(Shape, [f64; 2]), Error> {
        let (transform, side, space) = (spec.transform(), cell_side(spec), spec.space);
        let length = |name: &str, length: f64| match length >= 0.0 && length.is_finite() {
            true => Ok(length),
            false => Err(invalid(format!("the {name} is {length:?}; use 0 or more"))),
        };
        let round = |centre: [f64; 3], height: f64| {
            let half = length("height", height)? / 2.0 / space.units_per_metre;
            let middle = transform.to_height(finite(centre)?);
            Ok::<_, Error>([middle - half, middle + half])
        };
        let (shape, heights) = match *self {
            Self::Cuboid { centre, size: [width, y, z], degrees } => {
                let (depth, height) = if space.up == Up::Y { (z, y) } else { (y, z) };
                // Columns, rows and heights are a mirror image of some engines' axes.
                let sense = if (space.up == Up::Y) != space.flip_rows { -1.0 } else { 1.0 };
                let shape = Shape::Box {
                    centre: transform.to_point(centre),
                    size: [length("width", width)? / side, length("depth", depth)? / side],
                    angle: sense * degrees.to_radians(),
                };
                (shape, round(centre, height)?)
            }
            Self::Cylinder { centre, radius, height } => {
                let radius = length("radius", radius)? / side;
                (
                    Shape::Circle { centre: transform.to_point(centre), radius },
                    round(centre, height)?,
                )
            }
            Self::Prism { ref base, height } => {
                let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
                for &corner in base {
                    let level = transform.to_height(finite(corner)?);
                    (low, high) = (low.min(level), high.max(level));
                }
                let corners = base.iter().map(|&corner| transform.to_point(corner)).collect();
                let top = high + length("height", height)? / space.units_per_metre;
                (Shape::Polygon(corners), [low, top])
            }
        };
        shape.validate()?;
        Ok((shape, heights))
    }
}
