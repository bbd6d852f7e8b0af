//! Triangles, heights and tiles that have no place yet.

use crate::Error;
use crate::error::require;
use crate::geometry::{Facet, Triangle, Vertex, mark_solids};
use nav_core::{MAX_LAYERS, Terrain};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The most triangles, vertices, heights or tiles in one [`Geometry`].
pub const MAX_SOURCE_SIZE: usize = 1 << 24;
/// The sides of a cylinder. They lie outside the circle, by at most 0.9% of its radius.
const CYLINDER_SIDES: u32 = 24;

/// A model, in the engine's units. Cloning is free, so one can be placed many times.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Model")]
pub struct Geometry(pub(super) Arc<Model>);

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Model {
    pub(super) form: Form,
    /// The names that its own terrains stand for. With none, all is of its source's terrain.
    pub(super) terrains: Vec<String>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Form {
    Mesh {
        vertices: Vec<Vertex>,
        triangles: Vec<Triangle>,
        /// Whether the second coordinate runs along the world's up axis, whichever that is.
        is_upright: bool,
    },
    /// The heights are the bits of floats, as JSON has no infinity.
    Heights { columns: u32, spacing: [f64; 2], heights: Vec<u32> },
    /// A tile whose number has no terrain leaves the ground as it is.
    Tiles { columns: u32, side: f64, tiles: Vec<u8>, layer: u8, is_raised: bool },
}

impl Geometry {
    /// The height of a sample of a [`heightfield`](Self::heightfield) where it has no ground.
    pub const HOLE: f32 = f32::NEG_INFINITY;

    /// Triangles whose corners run anticlockwise as seen from outside, by the right-hand rule. Closed
    /// surfaces are solid, or rooms if they face inward. Triangles without area are skipped.
    ///
    /// # Errors
    /// For a NaN, a corner that is no vertex, or more than [`MAX_SOURCE_SIZE`] of either.
    pub fn mesh(vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        check_size("vertices", vertices.len())?;
        Self::solids(
            vertices.iter().map(|vertex| vertex.map(f64::from)).collect(),
            triangles,
            false,
        )
    }

    /// A solid box round the origin.
    ///
    /// # Errors
    /// Unless each side is above 0.
    pub fn cuboid(size: [f64; 3]) -> Result<Self, Error> {
        size.into_iter().try_for_each(|side| check_length("a cuboid's side", side))?;
        let [x, y, z] = size.map(|side| side / 2.0);
        Self::prism(&[[x, z], [x, -z], [-x, -z], [-x, z]], y, false)
    }

    /// A solid cylinder round the origin, along the world's up axis.
    ///
    /// # Errors
    /// Unless both are above 0.
    pub fn cylinder(radius: f64, height: f64) -> Result<Self, Error> {
        check_length("a cylinder's radius", radius)
            .and(check_length("a cylinder's height", height))?;
        let turn = std::f64::consts::TAU / f64::from(CYLINDER_SIDES);
        let corner = |number: u32| {
            let (sin, cos) = libm::sincos(turn * f64::from(number));
            [sin, cos].map(|it| it * radius / libm::cos(turn / 2.0))
        };
        Self::prism(&Vec::from_iter((0..CYLINDER_SIDES).map(corner)), height / 2.0, true)
    }

    /// Ground through `heights`, given row by row. The first lies over the origin, a row runs along
    /// X, and `spacing` is the distance from a column and from a row to the next.
    ///
    /// # Errors
    /// For a NaN, fewer than two rows or columns, a row that is cut short, or more than
    /// [`MAX_SOURCE_SIZE`] heights.
    pub fn heightfield(heights: &[f32], columns: u32, spacing: [f64; 2]) -> Result<Self, Error> {
        check_size("heights", heights.len())?;
        let heights = heights.iter().map(|height| height.to_bits()).collect();
        Model { form: Form::Heights { columns, spacing, heights }, terrains: Vec::new() }.try_into()
    }

    /// Squares of terrain, laid out as a heightfield's samples are, such as a dungeon's map. Each is
    /// an index of `terrains`. A higher number, or an empty name, leaves the ground as it is. The
    /// ground keeps its heights, and is flat where it has none.
    ///
    /// # Errors
    /// For a row that is cut short, a side that isn't above 0, or over [`MAX_SOURCE_SIZE`] tiles.
    pub fn tiles(tiles: &[u8], columns: u32, side: f64, terrains: &[&str]) -> Result<Self, Error> {
        let terrains = terrains.iter().map(|&name| name.into()).collect();
        Self::storey(tiles.to_vec(), columns, side, terrains, (0, false))
    }

    /// Tiles on a layer, and whether they lie at their origin's height.
    #[doc(hidden)]
    pub fn storey(
        tiles: Vec<u8>,
        columns: u32,
        side: f64,
        terrains: Vec<String>,
        (layer, is_raised): (u8, bool),
    ) -> Result<Self, Error> {
        Model { form: Form::Tiles { columns, side, tiles, layer, is_raised }, terrains }.try_into()
    }

    /// Triangles whose solids are known, and whose terrains are indices of `terrains`.
    #[doc(hidden)]
    pub fn of_triangles(
        vertices: Vec<Vertex>,
        triangles: Vec<Triangle>,
        terrains: Vec<String>,
    ) -> Result<Self, Error> {
        Model { form: Form::Mesh { vertices, triangles, is_upright: false }, terrains }.try_into()
    }

    /// The same for its clones, and for no other geometry that is alive.
    pub(crate) fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn prism(outline: &[[f64; 2]], half_height: f64, is_upright: bool) -> Result<Self, Error> {
        let count = outline.len() as u32;
        let ends = |&[x, z]: &[f64; 2]| [[x, -half_height, z], [x, half_height, z]];
        let sides = (0..count).flat_map(|corner| {
            let [a, b] = [corner, (corner + 1) % count].map(|it| 2 * it);
            [[a, b, b + 1], [a, b + 1, a + 1]]
        });
        let caps = (2..count).flat_map(|it| [[0, 2 * it, 2 * it - 2], [1, 2 * it - 1, 2 * it + 1]]);
        Self::solids(
            outline.iter().flat_map(ends).collect(),
            &Vec::from_iter(sides.chain(caps)),
            is_upright,
        )
    }

    fn solids(
        vertices: Vec<Vertex>,
        corners: &[[u32; 3]],
        is_upright: bool,
    ) -> Result<Self, Error> {
        check_mesh(&vertices, corners.iter().copied())?;
        let mut facets =
            Vec::from_iter(corners.iter().map(|&corners| Facet { corners, ..Facet::default() }));
        mark_solids(&vertices, &mut facets, true);
        let triangle = |Facet { corners, solid, .. }| Triangle {
            corners,
            terrain: Some(Terrain(0)),
            is_solid: solid,
            is_wall: false,
            part: 0,
        };
        let form = Form::Mesh {
            vertices,
            triangles: facets.into_iter().map(triangle).collect(),
            is_upright,
        };
        Ok(Self(Arc::new(Model { form, terrains: Vec::new() })))
    }
}

impl TryFrom<Model> for Geometry {
    type Error = Error;

    fn try_from(model: Model) -> Result<Self, Error> {
        match &model.form {
            Form::Mesh { vertices, triangles, .. } => {
                check_mesh(vertices, triangles.iter().map(|triangle| triangle.corners))?;
            }
            Form::Heights { columns, spacing, heights } => {
                check_rows("heights", heights.len(), *columns, 2)?;
                spacing.iter().try_for_each(|&it| check_length("a heightfield's spacing", it))?;
                for (index, height) in heights.iter().copied().map(f32::from_bits).enumerate() {
                    require!(
                        height.is_finite() || height == Self::HOLE,
                        "height {index} of the heightfield is {height}; use Geometry::HOLE for a hole"
                    );
                }
            }
            &Form::Tiles { columns, side, ref tiles, layer, .. } => {
                check_rows("tiles", tiles.len(), columns, 1)
                    .and(check_length("a tile's side", side))?;
                require!(layer < MAX_LAYERS, "there is no layer {layer}");
            }
        }
        Ok(Self(Arc::new(model)))
    }
}

fn check_mesh(
    vertices: &[Vertex],
    triangles: impl ExactSizeIterator<Item = [u32; 3]>,
) -> Result<(), Error> {
    check_size("triangles", triangles.len())?;
    require!(triangles.len() > 0, "the mesh has no triangles");
    for (index, vertex) in vertices.iter().enumerate() {
        require!(
            vertex.iter().all(|it| it.is_finite()),
            "vertex {index} of the mesh is {vertex:?}"
        );
    }
    for (index, corners) in triangles.enumerate() {
        require!(
            corners.iter().all(|&corner| (corner as usize) < vertices.len()),
            "triangle {index} has the corners {corners:?}, and the mesh has {} vertices",
            vertices.len()
        );
    }
    Ok(())
}

fn check_rows(what: &str, count: usize, columns: u32, least: usize) -> Result<(), Error> {
    let columns = columns as usize;
    require!(
        columns >= least && count / columns >= least && count.is_multiple_of(columns),
        "{count} {what} don't make whole rows of {columns}, and at least {least} × {least}"
    );
    check_size(what, count)
}

fn check_size(what: &str, count: usize) -> Result<(), Error> {
    require!(count <= MAX_SOURCE_SIZE, "there are {count} {what}; the most is {MAX_SOURCE_SIZE}");
    Ok(())
}

fn check_length(what: &str, length: f64) -> Result<(), Error> {
    require!(length > 0.0 && length.is_finite(), "{what} is {length}; use a length above 0");
    Ok(())
}
