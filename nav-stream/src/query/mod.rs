//! What a game asks about points, in the engine's coordinates and units.
//!
//! Every query is resumable, so the same code answers at once and under a frame's budget.

mod path;
mod reach;
mod scatter;
mod wall;

pub use path::{PathOptions, WorldPath};
pub use reach::Reached;
pub use wall::Wall;

use crate::error::require;
use crate::{Error, Reader, WorldSpec};
use nav_core::{Budget, Cell, Pause, Point, Ray};
use path::PathSearch;
use serde::{Deserialize, Serialize};

/// The most goals of a path, and the most random points of one query.
const MAX_POINTS: usize = 100_000;
/// The farthest that a query looks at every cell, in cells.
const MAX_RANGE: f64 = 512.0;
/// The work of finding a point's floor, in units of a budget.
const STANDING_WORK: u64 = 10;

/// A question about points.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Query {
    /// The way from one point to another. Gives [`Answer::Path`].
    Path { from: [f64; 3], to: [f64; 3], options: PathOptions },
    /// The way to the cheapest of up to 100,000 goals. Gives [`Answer::Path`].
    PathToAny { from: [f64; 3], goals: Vec<[f64; 3]>, options: PathOptions },
    /// The nearest place to stand, up to 512 cells away; by default a metre more than the body's
    /// radius, as seen from above. Gives [`Answer::Point`].
    Snap { at: [f64; 3], within: Option<f64> },
    /// How far the body gets along the floor in a straight line. Gives [`Answer::Ray`].
    Raycast { from: [f64; 3], to: [f64; 3] },
    /// The coordinate along the up axis of the floor under a point, passable or not. Gives
    /// [`Answer::Height`].
    GroundHeight { at: [f64; 3] },
    /// The nearest wall, ledge or impassable land within 512 cells. Gives [`Answer::Wall`].
    WallDistance { at: [f64; 3] },
    /// Up to 100,000 points, spread evenly over what a walk of at most `radius` reaches. The same
    /// seed gives the same points. Gives [`Answer::Points`].
    RandomPoints { around: [f64; 3], radius: f64, count: u32, seed: u64 },
    /// Every cell that a walk of at most `radius`, up to 512 cells, reaches. Gives [`Answer::Reach`].
    Within { around: [f64; 3], radius: f64 },
}

/// The answer to a [`Query`]. It is none or empty if no floor is near the point that was given.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Answer {
    /// A path, or the status that says why there is none.
    Path(WorldPath),
    /// A place to stand.
    Point(Option<[f64; 3]>),
    /// Where a ray ended.
    Ray(RayHit),
    /// A coordinate along the up axis.
    Height(Option<f64>),
    /// The nearest wall.
    Wall(Option<Wall>),
    /// Places to stand.
    Points(Vec<[f64; 3]>),
    /// Cells' centres, the nearest first.
    Reach(Vec<Reached>),
}

/// How far a body gets in a straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// Whether it gets to its target, on the target's own floor.
    pub clear: bool,
    /// Where it stops, on the floor.
    pub point: [f64; 3],
    /// The level unit vector away from what stopped it; zero if nothing did.
    pub normal: [f64; 3],
}

impl Query {
    /// # Errors
    /// [`Error::Invalid`] names the point that isn't finite, or the number that is out of range.
    pub fn check(&self, spec: &WorldSpec) -> Result<(), Error> {
        if let Some(point) = self.points().find(|point| !point.iter().all(|axis| axis.is_finite()))
        {
            return Err(Error::Invalid(format!("{point:?} is no point")));
        }
        let range = MAX_RANGE * spec.cell_size * spec.space.units_per_metre;
        match *self {
            Self::PathToAny { ref goals, .. } => {
                require!(
                    (1..=MAX_POINTS).contains(&goals.len()),
                    "there are {} goals; give 1 to {MAX_POINTS}",
                    goals.len()
                );
            }
            Self::Snap { within: Some(radius), .. } | Self::Within { radius, .. } => {
                require!(
                    (0.0..=range).contains(&radius),
                    "the distance is {radius:?}; use 0 to {range}, which is {MAX_RANGE} cells"
                );
            }
            Self::RandomPoints { radius, count, .. } => {
                require!(
                    radius >= 0.0 && radius.is_finite(),
                    "the radius is {radius:?}; use 0 or more"
                );
                require!(
                    count as usize <= MAX_POINTS,
                    "the count is {count}; use at most {MAX_POINTS}"
                );
            }
            _ => {}
        }
        Ok(())
    }

    /// The point that it sets out from, and then its goals.
    fn points(&self) -> impl Iterator<Item = [f64; 3]> {
        let (first, rest) = match self {
            Self::Path { from, to, .. } | Self::Raycast { from, to } => {
                (from, std::slice::from_ref(to))
            }
            Self::PathToAny { from, goals, .. } => (from, &goals[..]),
            Self::Snap { at, .. } | Self::GroundHeight { at } | Self::WallDistance { at } => {
                (at, &[][..])
            }
            Self::RandomPoints { around, .. } | Self::Within { around, .. } => (around, &[][..]),
        };
        std::iter::once(first).chain(rest).copied()
    }
}

/// Answers one [`Query`] at a time, in slices. Keep it: it reuses its memory.
#[derive(Debug, Default)]
pub struct QuerySolver {
    query: Option<Query>,
    pub(crate) path: PathSearch,
    ray: Option<Ray>,
    wall: wall::WallSearch,
    scatter: scatter::Scatter,
    reach: reach::Reach,
}

impl QuerySolver {
    /// Begins `query` in a world of `spec`, in place of any other.
    ///
    /// # Errors
    /// As [`Query::check`].
    pub fn start(&mut self, query: Query, spec: &WorldSpec) -> Result<(), Error> {
        query.check(spec)?;
        match query {
            Query::Path { options, .. } | Query::PathToAny { options, .. } => {
                self.path.start(&[], options)
            }
            Query::Raycast { .. } => self.ray = None,
            Query::WallDistance { .. } => self.wall.start(),
            Query::RandomPoints { count, seed, .. } => self.scatter.start(count as usize, seed),
            Query::Within { .. } => self.reach = reach::Reach::default(),
            Query::Snap { .. } | Query::GroundHeight { .. } => {}
        }
        self.query = Some(query);
        Ok(())
    }

    /// Works on. With no query under way, it gives an empty path.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on with a reader of the same snapshot.
    pub fn step(&mut self, reader: &mut Reader, budget: &mut Budget) -> Result<Answer, Pause> {
        budget.check()?;
        let mut path = WorldPath::default();
        let answer = match self.query {
            None => Answer::Path(path),
            Some(ref query @ (Query::Path { .. } | Query::PathToAny { .. })) => {
                self.path.step(reader, query.points(), budget, &mut path)?;
                Answer::Path(path)
            }
            Some(Query::Snap { at, within }) => Answer::Point(snap(reader, at, within)?),
            Some(Query::Raycast { from, to }) => {
                Answer::Ray(raycast(reader, &mut self.ray, [from, to], budget)?)
            }
            Some(Query::GroundHeight { at }) => Answer::Height(ground_height(reader, at)?),
            Some(Query::WallDistance { at }) => Answer::Wall(self.wall.step(reader, at, budget)?),
            Some(Query::RandomPoints { around, radius, .. }) => Answer::Points(self.scatter.step(
                reader,
                &mut self.path,
                (around, radius),
                budget,
            )?),
            Some(Query::Within { around, radius }) => {
                Answer::Reach(self.reach.step(reader, around, radius, budget)?)
            }
        };
        budget.spend(STANDING_WORK);
        self.query = None;
        Ok(answer)
    }

    /// The bytes that it holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.path.heap_bytes()
            + self.wall.heap_bytes()
            + self.scatter.heap_bytes()
            + self.reach.heap_bytes()
    }
}

fn snap(reader: &mut Reader, at: [f64; 3], within: Option<f64>) -> Result<Option<[f64; 3]>, Pause> {
    // The reach is measured between centres, so a cell more makes sure of the whole distance.
    let reach = within.map(|within| within / cell_length(reader) + 1.0);
    let Some(stand) = reader.stand_near(at, reach)? else { return Ok(None) };
    let transform = reader.snapshot().spec().transform();
    let moved = stand.at.distance(transform.to_point(at)) * cell_length(reader);
    let point = transform.to_engine(stand.at, stand.height.unwrap_or(transform.to_height(at)));
    Ok(within.is_none_or(|within| moved <= within).then_some(point))
}

fn ground_height(reader: &mut Reader, at: [f64; 3]) -> Result<Option<f64>, Pause> {
    let (transform, space) = (reader.snapshot().spec().transform(), reader.snapshot().spec().space);
    let (point, up) = (transform.to_point(at), if space.up == nav_core::Up::Z { 2 } else { 1 });
    let Some(floor) = reader.own_floor(point, transform.to_height(at))? else { return Ok(None) };
    Ok(Some(transform.to_engine(point, reader.height_at(floor, point)?.unwrap_or(0.0))[up]))
}

fn raycast(
    reader: &mut Reader,
    ray: &mut Option<Ray>,
    [from, to]: [[f64; 3]; 2],
    budget: &mut Budget,
) -> Result<RayHit, Pause> {
    let transform = reader.snapshot().spec().transform();
    let target = transform.to_point(to);
    let ray = match ray {
        Some(ray) => ray,
        None => {
            let Some(stand) = reader.stand_near(from, None)? else {
                return Ok(RayHit { clear: false, point: from, normal: [0.0; 3] });
            };
            ray.insert(Ray::new(on_cell(stand.cell, stand.at), stand.cell.layer, target, 0.0))
        }
    };
    let sight = ray.cast(reader, budget)?;
    let floor = reader.floor_under(target, transform.to_height(to))?;
    Ok(RayHit {
        clear: sight.clear && floor.is_none_or(|floor| floor == sight.cell),
        point: position(reader, sight.cell, sight.end, from)?,
        normal: direction(reader, sight.normal),
    })
}

/// `at` if it lies over `cell`, and else the cell's centre. A ray must start in an open cell.
fn on_cell(cell: Cell, at: Point) -> Point {
    if at.cell() == cell.on(0) { at } else { cell.centre() }
}

/// The engine's coordinates of a point on the floor of `cell`. A flat map is level with `asked`.
fn position(
    reader: &mut Reader,
    cell: Cell,
    at: Point,
    asked: [f64; 3],
) -> Result<[f64; 3], Pause> {
    let transform = reader.snapshot().spec().transform();
    Ok(transform.to_engine(at, reader.height_at(cell, at)?.unwrap_or(transform.to_height(asked))))
}

/// A unit vector over the cells, in the engine's axes.
fn direction(reader: &Reader, unit: Point) -> [f64; 3] {
    let transform = reader.snapshot().spec().transform();
    let [from, to] = [Point::default(), unit].map(|point| transform.to_engine(point, 0.0));
    [0, 1, 2].map(|axis| (to[axis] - from[axis]) / cell_length(reader))
}

/// The side of a cell in the engine's units.
fn cell_length(reader: &Reader) -> f64 {
    let spec = reader.snapshot().spec();
    spec.cell_size * spec.space.units_per_metre
}

fn distance(from: [f64; 3], to: [f64; 3]) -> f64 {
    (0..3).map(|axis| (to[axis] - from[axis]) * (to[axis] - from[axis])).sum::<f64>().sqrt()
}
