//! Small vectors, and positions that keep their precision anywhere in the world.

use nav_core::{Cell, Point};
use std::ops::{Add, AddAssign, Mul, Neg, Sub};

/// A velocity, or an offset of a few cells.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vector {
    pub x: f32,
    pub y: f32,
}

impl Vector {
    pub(super) const ZERO: Self = Self::new(0.0, 0.0);

    pub(super) const fn new(x: f32, y: f32) -> Self {
        Self { x, y }
    }

    pub(super) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.y * other.y
    }

    pub(super) fn length_squared(self) -> f32 {
        self.dot(self)
    }

    pub(super) fn length(self) -> f32 {
        self.length_squared().sqrt()
    }

    /// Of length 1, unless it is next to nothing.
    pub(super) fn direction(self) -> Self {
        self * (1.0 / self.length().max(1e-6))
    }

    /// A quarter turn to the right, as seen on the map.
    pub(super) fn right(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// Shortened to `limit`, if it is longer.
    pub(super) fn at_most(self, limit: f32) -> Self {
        if self.length_squared() > limit * limit { self * (limit / self.length()) } else { self }
    }
}

impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Vector {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vector {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vector {
    type Output = Self;

    fn neg(self) -> Self {
        Self::new(-self.x, -self.y)
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

impl From<Point> for Vector {
    fn from(point: Point) -> Self {
        Self::new(point.x as f32, point.y as f32)
    }
}

impl From<Vector> for Point {
    fn from(vector: Vector) -> Self {
        Self::new(vector.x.into(), vector.y.into())
    }
}

/// A position as a cell and a place inside it, so that `f32` serves at any coordinate.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Spot {
    pub cell: Cell,
    /// From the cell's top left corner; each part is from 0 to [`Spot::FAR_EDGE`].
    pub within: Vector,
}

impl Spot {
    /// Far enough below 1 to stay in its cell when it is added to the largest coordinate.
    pub(super) const FAR_EDGE: f32 = 0.999_999;

    pub(super) fn new(at: Point, layer: u8) -> Self {
        // `floor` is a library call on baseline x86-64, and this runs for every agent.
        let split = |value: f64| {
            let whole = (value as i32).saturating_sub(i32::from(f64::from(value as i32) > value));
            (whole, ((value - f64::from(whole)) as f32).min(Self::FAR_EDGE))
        };
        let ((x, within_x), (y, within_y)) = (split(at.x), split(at.y));
        Self { cell: Cell { x, y, layer }, within: Vector::new(within_x, within_y) }
    }

    pub(super) fn point(self) -> Point {
        let within = Point::from(self.within);
        Point::new(f64::from(self.cell.x) + within.x, f64::from(self.cell.y) + within.y)
    }

    /// The offset from here to `other`.
    pub(super) fn to(self, other: Self) -> Vector {
        let cells = |from: i32, to: i32| (i64::from(to) - i64::from(from)) as f32;
        Vector::new(cells(self.cell.x, other.cell.x), cells(self.cell.y, other.cell.y))
            + (other.within - self.within)
    }
}
