//! Positions and cells, and between the engine's units and the runtime's.

use crate::memory::array;
use crate::status::{Outcome, Status};
use nav_core::{MAX_LAYERS, Point, Rect, Space, Transform};
use nav_stream::WorldSpec;

/// A position, direction or velocity in the engine's coordinates.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Vec3 {
    /// Along the columns.
    pub x: f64,
    /// Up, or along the rows in a world whose Z is up.
    pub y: f64,
    /// Along the rows, or up.
    pub z: f64,
}

/// One square of one floor.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Cell {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
    /// Which of the floors above one another, from 0 for the lowest to 14.
    pub layer: i32,
}

/// A rectangle of cells, with both corners included.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Area {
    /// The first column.
    pub x0: i32,
    /// The first row.
    pub y0: i32,
    /// The last column.
    pub x1: i32,
    /// The last row.
    pub y1: i32,
}

impl From<[f64; 3]> for Vec3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<Vec3> for [f64; 3] {
    fn from(Vec3 { x, y, z }: Vec3) -> Self {
        [x, y, z]
    }
}

/// A copy of the caller's array.
pub(crate) unsafe fn points(
    first: *const Vec3,
    count: usize,
    name: &str,
) -> Outcome<Vec<[f64; 3]>> {
    // SAFETY: the crate's contract.
    Ok(unsafe { array(first, count, name) }?.iter().map(|&point| point.into()).collect())
}

impl Vec3 {
    /// None if it is zero.
    pub(crate) fn direction(self) -> Option<[f64; 3]> {
        Some(self.into()).filter(|&axes| axes != [0.0; 3])
    }

    pub(crate) fn checked(self) -> Outcome<[f64; 3]> {
        let axes: [f64; 3] = self.into();
        match axes.iter().all(|axis| axis.is_finite()) {
            true => Ok(axes),
            false => Err(Status::InvalidArgument.because(format_args!("{axes:?} is not finite"))),
        }
    }
}

impl From<nav_core::Cell> for Cell {
    fn from(cell: nav_core::Cell) -> Self {
        Self { x: cell.x, y: cell.y, layer: cell.layer.into() }
    }
}

impl Cell {
    pub(crate) fn checked(self) -> Outcome<nav_core::Cell> {
        Ok(nav_core::Cell::new(self.x, self.y).on(checked_layer(self.layer)?))
    }
}

pub(crate) fn checked_layer(layer: i32) -> Outcome<u8> {
    u8::try_from(layer).ok().filter(|&layer| layer < MAX_LAYERS).ok_or_else(|| {
        let message = format!("the layer is {layer}, but must be from 0 to {}", MAX_LAYERS - 1);
        Status::InvalidArgument.because(message)
    })
}

impl From<Rect> for Area {
    fn from(Rect { x0, y0, x1, y1 }: Rect) -> Self {
        Self { x0, y0, x1, y1 }
    }
}

impl From<Area> for Rect {
    fn from(Area { x0, y0, x1, y1 }: Area) -> Self {
        Self::new(x0, y0, x1, y1)
    }
}

/// How one world's cells lie in the engine, for the functions that mix the two.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Units {
    pub(crate) positions: Transform,
    /// The same about a zero origin.
    vectors: Transform,
    space: Space,
    /// The side of a cell, in engine units.
    pub(crate) cell: f64,
}

impl Units {
    pub(crate) fn of(spec: &WorldSpec) -> Self {
        let mut centred = spec.space;
        centred.origin = [0.0; 3];
        Self {
            positions: spec.transform(),
            vectors: Transform::new(centred, spec.cell_size),
            space: spec.space,
            cell: spec.cell_size * spec.space.units_per_metre,
        }
    }

    pub(crate) fn point(&self, position: Vec3) -> Outcome<Point> {
        Ok(self.positions.to_point(position.checked()?))
    }

    pub(crate) fn offset(&self, vector: Vec3) -> Outcome<Point> {
        Ok(self.vectors.to_point(vector.checked()?))
    }

    /// The height in metres at a value of the engine's vertical axis.
    pub(crate) fn height(&self, up: f64) -> f64 {
        self.positions.to_height([up; 3])
    }

    pub(crate) fn is_z_up(&self) -> bool {
        self.space.up == nav_core::Up::Z
    }

    #[inline]
    pub(crate) fn position(&self, point: Point, height: f64) -> Vec3 {
        self.positions.to_engine(point, height).into()
    }

    #[inline]
    pub(crate) fn vector(&self, offset: Point) -> Vec3 {
        self.vectors.to_engine(offset, 0.0).into()
    }
}
