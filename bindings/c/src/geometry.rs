//! Models that belong to no world, and have no place yet.

use crate::handles::Table;
use crate::memory::{array, required, text};
use crate::status::{Outcome, call_anywhere};
use crate::{GeometryId, Status, Vec3};
use std::ffi::c_char;
use std::mem::MaybeUninit;
use worldnav::Geometry;

pub(crate) static GEOMETRIES: Table<(), Geometry> = Table::new("geometry");

fn create(
    out: Option<&mut MaybeUninit<GeometryId>>,
    make: impl FnOnce() -> Outcome<Geometry>,
) -> Status {
    call_anywhere(|| {
        let out = required(out, "out")?.write(GeometryId::default());
        *out = GEOMETRIES.insert((), make()?).into();
        Ok(())
    })
}

/// Copies a mesh, with three numbers for each vertex and three for each triangle. The cross product
/// of a triangle's first two edges points outward. Closed surfaces are solid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_geometry_mesh(
    vertices: *const f32,
    vertex_count: usize,
    triangles: *const u32,
    triangle_count: usize,
    out: Option<&mut MaybeUninit<GeometryId>>,
) -> Status {
    create(out, || {
        // SAFETY: the crate's contract.
        let vertices = unsafe { array(vertices.cast(), vertex_count, "vertices") }?;
        // SAFETY: the crate's contract.
        let triangles = unsafe { array(triangles.cast(), triangle_count, "triangles") }?;
        Ok(Geometry::mesh(vertices, triangles)?)
    })
}

/// Copies ground, row by row, with minus infinity for a hole. The first height lies over the origin,
/// and a row runs along X.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_geometry_heightfield(
    heights: *const f32,
    columns: u32,
    rows: u32,
    column_spacing: f64,
    row_spacing: f64,
    out: Option<&mut MaybeUninit<GeometryId>>,
) -> Status {
    create(out, || {
        // SAFETY: the crate's contract.
        let heights = unsafe { array(heights, area(columns, rows), "heights") }?;
        Ok(Geometry::heightfield(heights, columns, [column_spacing, row_spacing])?)
    })
}

/// Copies squares of terrain, laid out as a heightfield's samples are. Each is an index of the names
/// in `terrains`; a higher one leaves the ground as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_geometry_tiles(
    tiles: *const u8,
    columns: u32,
    rows: u32,
    side: f64,
    terrains: *const *const c_char,
    terrain_count: usize,
    out: Option<&mut MaybeUninit<GeometryId>>,
) -> Status {
    create(out, || {
        // SAFETY: the crate's contract.
        let (tiles, terrains) = unsafe {
            let names = array(terrains, terrain_count, "terrains")?.iter();
            let names: Outcome<Vec<_>> = names.map(|&name| text(name, "terrains")).collect();
            (array(tiles, area(columns, rows), "tiles")?, names?)
        };
        Ok(Geometry::tiles(tiles, columns, side, &terrains)?)
    })
}

/// Makes a solid box round the origin.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_geometry_box(
    extent: Vec3,
    out: Option<&mut MaybeUninit<GeometryId>>,
) -> Status {
    create(out, || Ok(Geometry::cuboid(extent.into())?))
}

/// Makes a solid cylinder round the origin, along the world's vertical axis.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_geometry_cylinder(
    radius: f64,
    height: f64,
    out: Option<&mut MaybeUninit<GeometryId>>,
) -> Status {
    create(out, || Ok(Geometry::cylinder(radius, height)?))
}

/// Frees a geometry's handle. The sources that were made of it stay.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_geometry_destroy(geometry: GeometryId) -> Status {
    call_anywhere(|| GEOMETRIES.destroy(geometry.into()))
}

fn area(columns: u32, rows: u32) -> usize {
    (columns as usize).saturating_mul(rows as usize)
}
