//! The outlines of obstacles, and which of them make sense.

use crate::Error;
use crate::error::require;
use nav_core::{MAX_COORDINATE, Point, Rect};
use serde::{Deserialize, Serialize};

/// The most cells in the rectangle round one change: 8192 × 8192.
pub const MAX_CHANGE_AREA: u64 = 1 << 26;
/// The longest side of the rectangle round one change, in cells.
pub const MAX_CHANGE_SIDE: u32 = 1 << 18;
/// The most corners of a [`Shape::Polygon`].
pub const MAX_POLYGON_POINTS: usize = 1024;

/// An overlap thinner than this many cells is rounding, and doesn't count.
pub(super) const SLACK: f64 = 1e-6;

/// An outline, in cells. It covers each cell that it overlaps; touching an edge is not enough.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Shape {
    /// Whole cells, both corners included.
    Rect(Rect),
    /// A box at any position and angle.
    Box {
        /// Its middle.
        centre: Point,
        /// Its whole width and height before it is turned.
        size: [f64; 2],
        /// Radians, turning from the x axis towards the y axis.
        angle: f64,
    },
    /// A disc.
    Circle {
        /// Its middle.
        centre: Point,
        /// Its radius.
        radius: f64,
    },
    /// Corners in order, either way round. It may be concave, but its edges may not cross.
    Polygon(Vec<Point>),
}

impl Shape {
    /// The smallest rectangle that holds every cell that the shape covers.
    pub fn bounds(&self) -> Rect {
        let [low, high] = self.extent();
        let (x0, x1) = cells_between(low.x, high.x);
        let (y0, y1) = cells_between(low.y, high.y);
        Rect::new(x0, y0, x1, y1)
    }

    /// The corners of a closed line to draw the shape with. A circle gets 32.
    pub fn outline(&self) -> Vec<Point> {
        match *self {
            Self::Rect(_) => {
                let [low, high] = self.extent();
                vec![low, Point::new(high.x, low.y), high, Point::new(low.x, high.y)]
            }
            Self::Box { centre, size, angle } => box_corners(centre, size, angle).into(),
            Self::Circle { centre, radius } => (0..32)
                .map(|step| libm::sincos(f64::from(step) * std::f64::consts::TAU / 32.0))
                .map(|(sin, cos)| Point::new(centre.x + radius * cos, centre.y + radius * sin))
                .collect(),
            Self::Polygon(ref points) => points.clone(),
        }
    }

    /// The distance from `at` to the shape; 0 inside it.
    pub fn distance(&self, at: Point) -> f64 {
        match *self {
            Self::Rect(_) => {
                let [low, high] = self.extent();
                at.distance(Point::new(at.x.max(low.x).min(high.x), at.y.max(low.y).min(high.y)))
            }
            Self::Box { centre, size, angle } => {
                polygon_distance(&box_corners(centre, size, angle), at)
            }
            Self::Circle { centre, radius } => (at.distance(centre) - radius).max(0.0),
            Self::Polygon(ref points) => polygon_distance(points, at),
        }
    }

    /// Checks that an obstacle can have this shape.
    ///
    /// # Errors
    /// [`Error::Invalid`] if it has no area, crosses itself, is too large or isn't finite.
    pub fn validate(&self) -> Result<(), Error> {
        match *self {
            Self::Rect(rect) => return validate_rect(rect),
            Self::Box { centre, size, angle } => {
                validate_point(centre)?;
                require!(angle.is_finite(), "the box's angle is {angle}");
                validate_length("the box's width", size[0])?;
                validate_length("the box's height", size[1])?;
            }
            Self::Circle { centre, radius } => {
                validate_point(centre)?;
                validate_length("the circle's radius", radius)?;
            }
            Self::Polygon(ref points) => validate_polygon(points)?,
        }
        validate_size(self.bounds())
    }

    /// The least and the greatest coordinates.
    fn extent(&self) -> [Point; 2] {
        match *self {
            Self::Rect(Rect { x0, y0, x1, y1 }) => [
                Point::new(x0.into(), y0.into()),
                Point::new(f64::from(x1) + 1.0, f64::from(y1) + 1.0),
            ],
            Self::Box { centre, size, angle } => extent(&box_corners(centre, size, angle)),
            Self::Circle { centre, radius } => {
                [-radius, radius].map(|reach| Point::new(centre.x + reach, centre.y + reach))
            }
            Self::Polygon(ref points) => extent(points),
        }
    }
}

impl From<Rect> for Shape {
    fn from(rect: Rect) -> Self {
        Self::Rect(rect)
    }
}

/// The first and the last cell that the stretch from `low` to `high` reaches into. The last is
/// below the first if the stretch lies on a line between cells.
pub(super) fn cells_between(low: f64, high: f64) -> (i32, i32) {
    ((low + SLACK).floor() as i32, ((high - SLACK).ceil() - 1.0) as i32)
}

pub(super) fn box_corners(centre: Point, size: [f64; 2], angle: f64) -> [Point; 4] {
    let (sin, cos) = libm::sincos(angle);
    [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(|(along, across)| {
        let (x, y) = (along * size[0], across * size[1]);
        Point::new(centre.x + (x * cos - y * sin), centre.y + (x * sin + y * cos))
    })
}

/// Each corner with the next one.
pub(super) fn edges(points: &[Point]) -> impl Iterator<Item = (Point, Point)> + '_ {
    points.iter().copied().zip(points.iter().copied().cycle().skip(1))
}

fn polygon_distance(points: &[Point], at: Point) -> f64 {
    crate::geometry::nearest_of(edges(points), at)
        .map_or(f64::INFINITY, |nearest| nearest.distance(at))
}

fn extent(points: &[Point]) -> [Point; 2] {
    let first = points.first().copied().unwrap_or_default();
    points.iter().fold([first; 2], |[low, high], point| {
        let low = Point::new(low.x.min(point.x), low.y.min(point.y));
        [low, Point::new(high.x.max(point.x), high.y.max(point.y))]
    })
}

pub(super) fn validate_rect(rect: Rect) -> Result<(), Error> {
    let Rect { x0, y0, x1, y1 } = rect;
    require!(
        x0 <= x1 && y0 <= y1,
        "the rectangle [{x0}, {y0}, {x1}, {y1}] is empty; give its top left cell first"
    );
    validate_size(rect)
}

fn validate_size(rect: Rect) -> Result<(), Error> {
    let (width, height) = (rect.width(), rect.height());
    require!(
        width.max(height) <= MAX_CHANGE_SIDE && rect.area() <= MAX_CHANGE_AREA,
        "the change spans {width} × {height} cells; the most is {MAX_CHANGE_AREA} cells, and \
         {MAX_CHANGE_SIDE} on a side"
    );
    Ok(())
}

fn validate_point(Point { x, y }: Point) -> Result<(), Error> {
    let most = f64::from(MAX_COORDINATE);
    require!(
        x.abs() <= most && y.abs() <= most,
        "[{x:?}, {y:?}] is no position; use numbers from -{most} to {most}"
    );
    Ok(())
}

fn validate_length(name: &str, length: f64) -> Result<(), Error> {
    require!(
        length > 0.0 && length <= MAX_CHANGE_SIDE.into(),
        "{name} is {length:?}; it must be above 0, and at most {MAX_CHANGE_SIDE} cells"
    );
    Ok(())
}

fn validate_polygon(points: &[Point]) -> Result<(), Error> {
    let count = points.len();
    require!(
        (3..=MAX_POLYGON_POINTS).contains(&count),
        "the polygon has {count} corners; use 3 to {MAX_POLYGON_POINTS}"
    );
    points.iter().copied().try_for_each(validate_point)?;
    for (index, (a, b)) in edges(points).enumerate() {
        let parts = |p, q, r, s| turn(p, q, r) * turn(p, q, s) < 0.0;
        let crosses = |(c, d)| parts(a, b, c, d) && parts(c, d, a, b);
        if let Some(other) = edges(points).take(index).position(crosses) {
            let text = format!("the polygon's edges from corners {other} and {index} cross");
            return Err(Error::Invalid(text));
        }
    }
    let area: f64 = edges(points).map(|(a, b)| turn(points[0], a, b) / 2.0).sum();
    let perimeter: f64 = edges(points).map(|(a, b)| a.distance(b)).sum();
    require!(area.abs() > SLACK * perimeter, "the polygon has no area");
    Ok(())
}

/// Twice the triangle's area, with a sign that tells which side of `a`–`b` `c` lies on.
fn turn(a: Point, b: Point, c: Point) -> f64 {
    (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)
}
