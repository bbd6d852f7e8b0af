//! Upright solids in the engine's coordinates, and their outlines in cells.

use super::{cell_side, finite, invalid};
use nav_agent::Error;
use nav_core::{Point, Up};
use nav_stream::{Shape, WorldSpec};

/// The height of a volume that stands on every floor.
const ENDLESS: f64 = 1e9;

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

    /// The upright solid round a box that may be tilted, with three `edges` as an engine's transform
    /// gives them. A `round` one is as wide as the longest of them is from above. A box without
    /// height stands on every floor.
    pub fn around(centre: [f64; 3], edges: [[f64; 3]; 3], round: bool, up: Up) -> Self {
        let (row, up) = if up == Up::Y { (2, 1) } else { (1, 2) };
        let rise: f64 = edges.iter().map(|edge| edge[up].abs()).sum();
        let height = if rise == 0.0 { ENDLESS } else { rise };
        let shadows = edges.map(|edge| Point::new(edge[0], edge[row]));
        let lengths = shadows.map(|shadow| (shadow.distance(Point::default()), shadow));
        let (length, longest) =
            lengths.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
        if round || length == 0.0 {
            return Self::cylinder(centre, length / 2.0, height);
        }
        let (x, y) = (longest.x / length, longest.y / length);
        let reach = |x: f64, y: f64| {
            shadows.iter().map(|it| (it.x * x + it.y * y).abs()).sum::<f64>() / 2.0
        };
        let (along, across) = (reach(x, y), reach(-y, x));
        let corners = [(along, across), (-along, across), (-along, -across), (along, -across)];
        let base = corners.map(|(along, across)| {
            let mut corner = centre;
            corner[0] += along * x - across * y;
            corner[row] += along * y + across * x;
            corner[up] -= height / 2.0;
            corner
        });
        Self::Prism { base: base.into(), height }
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
