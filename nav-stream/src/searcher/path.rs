//! Paths from a point to a point, in the engine's coordinates.

use super::Searcher;
use crate::error::require;
use crate::{Error, Reader, Stand};
use nav_core::{Budget, Knot, LinkId, MAX_LAYERS, Pause, Point, Ray, Transform};
use nav_hpa::{RouteOptions, Status};

/// How far beyond the body's radius a place to stand is looked for, in metres, and at the least in
/// cells.
const SNAP_REACH: (f64, f64) = (1.0, 1.5);
/// A point more than this many metres over or under its floor is on none.
const FARTHEST_FLOOR: f64 = 10.0;
/// An end this near to its floor, in metres, keeps its own height.
const ON_FLOOR: f64 = 0.2;
/// How far a segment that follows the ground may stray from the stored heights, in metres.
const STRAY: f64 = 0.06;

/// Options of a path. Start from the default and set the fields that apply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct PathOptions {
    /// If the goal can't be reached, go to the reachable place nearest to it. Default false.
    pub partial: bool,
    /// Add points until no segment strays over 0.25 m from the floor. Default false: there is a
    /// point only where the path turns.
    pub follow_ground: bool,
}

/// A path at any angle, in the engine's coordinates. Reuse one for many queries.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WorldPath {
    status: Status,
    points: Vec<[f64; 3]>,
    links: Vec<(usize, LinkId)>,
    cost: f64,
}

impl WorldPath {
    /// How the query ended.
    pub fn status(&self) -> Status {
        self.status
    }

    /// From the start to the end, on the floor. Empty if there is no path.
    pub fn points(&self) -> &[[f64; 3]] {
        &self.points
    }

    /// Each link that the path takes, with the number of the point where it begins.
    pub fn links(&self) -> &[(usize, LinkId)] {
        &self.links
    }

    /// The length of the line through its points.
    pub fn length(&self) -> f64 {
        let distance = |[a, b]: &[[f64; 3]; 2]| {
            (0..3).map(|it| (b[it] - a[it]) * (b[it] - a[it])).sum::<f64>().sqrt()
        };
        self.points.array_windows().map(distance).fold(0.0, |sum, length| sum + length)
    }

    /// Its length as seen from above, with each stretch times the cost of its ground.
    pub fn cost(&self) -> f64 {
        self.cost
    }
}

impl Reader {
    /// How far from a point a place to stand is looked for unless a caller says, in cells.
    pub fn snap_reach(&self) -> f64 {
        let spec = self.snapshot().spec();
        let radius = spec.profiles[self.profile().index()].body.radius;
        (radius / spec.cell_size + SNAP_REACH.1).max((radius + SNAP_REACH.0) / spec.cell_size)
    }

    /// Where the body stands for a position in the engine's coordinates, if a floor is near.
    fn stand_near(
        &mut self,
        position: [f64; 3],
        transform: &Transform,
    ) -> Result<Option<Stand>, Pause> {
        let height = transform.to_height(position);
        let stand = self.stand(transform.to_point(position), height, self.snap_reach())?;
        Ok(stand.filter(|stand| {
            stand.height.is_none_or(|floor| (floor - height).abs() <= FARTHEST_FLOOR)
        }))
    }
}

impl Searcher {
    /// Writes the path between two points to `path`. Where the body fits at a point, the path
    /// begins or ends exactly there, and else at the nearest place to stand on the same floor.
    ///
    /// ```
    /// # use nav_core::{Patch, Rect, Terrain};
    /// use nav_stream::{PathOptions, World, WorldPath};
    ///
    /// # let mut cells = Patch::new(Rect::new(0, 0, 99, 99));
    /// # (0..100).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
    /// # let folder = tempfile::tempdir().unwrap();
    /// # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
    /// let (mut searcher, mut path) = (World::open(&folder)?.searcher(), WorldPath::default());
    /// searcher.path([10.25, 0.0, 5.0], [40.25, 0.0, 45.0], PathOptions::default(), &mut path)?;
    /// assert_eq!((path.points().len(), path.length()), (2, 50.0));
    /// # Ok::<(), nav_stream::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a point isn't finite, or a file on the way can't be loaded.
    pub fn path(
        &mut self,
        from: [f64; 3],
        to: [f64; 3],
        options: PathOptions,
        path: &mut WorldPath,
    ) -> Result<Status, Error> {
        for point in [from, to] {
            require!(point.iter().all(|axis| axis.is_finite()), "{point:?} is no point");
        }
        let space = self.world.spec().space;
        let transform = self.world.spec().transform();
        let mut planner = self.paths.take().unwrap_or_default();
        let result = self.read(|reader| {
            let stands = [reader.stand_near(from, &transform)?, reader.stand_near(to, &transform)?];
            // No layer is this high, so the planner finds such an end blocked or out of bounds.
            let nowhere = |point| Knot::on(transform.to_point(point).cell().on(MAX_LAYERS), 0.0);
            let knot = |stand: Option<Stand>, point| {
                stand.map_or_else(
                    || nowhere(point),
                    |it| Knot { at: it.at, ..Knot::on(it.cell, 0.0) },
                )
            };
            let mut route_options = RouteOptions::default();
            route_options.partial = options.partial;
            planner.start(knot(stands[0], from), knot(stands[1], to), route_options);
            path.status = planner.step(reader, &mut Budget::unlimited())?;
            let knots = planner.knots();
            path.cost = knots.iter().fold(0.0, |sum, knot| sum + knot.cost)
                * transform.cell_size()
                * space.units_per_metre;
            let ends = [
                stands[0].map(|it| (from, it)),
                stands[1].map(|it| (to, it)).filter(|_| path.status == Status::Found),
            ];
            path.write(reader, knots, ends, options, &transform)
        });
        self.paths = Some(planner);
        result.map(|()| path.status)
    }
}

impl WorldPath {
    /// Gives each knot its height. `ends` are the positions that were asked for.
    fn write(
        &mut self,
        reader: &mut Reader,
        knots: &[Knot],
        ends: [Option<([f64; 3], Stand)>; 2],
        options: PathOptions,
        transform: &Transform,
    ) -> Result<(), Pause> {
        self.points.clear();
        self.links.clear();
        let mut behind: Option<(&Knot, f64)> = None;
        for (index, knot) in knots.iter().enumerate() {
            let end =
                ends[0].filter(|_| index == 0).or(ends[1].filter(|_| index + 1 == knots.len()));
            let floor = match end {
                Some((_, stand)) => stand.height,
                None => reader.height_at(knot.cell, knot.at)?,
            };
            // A flat map is level with whatever is asked of it.
            let asked = end.map(|(position, _)| transform.to_height(position));
            let height = floor.or(asked).or(behind.map(|it| it.1)).unwrap_or(0.0);
            match (behind, knot.link) {
                (_, Some(link)) => self.links.push((self.points.len() - 1, link)),
                (Some(from), None) if options.follow_ground => {
                    self.follow(reader, from, (knot.at, height), transform)?
                }
                _ => {}
            }
            let is_exact = |&(position, stand): &([f64; 3], Stand)| {
                stand.at == transform.to_point(position)
                    && (transform.to_height(position) - height).abs() <= ON_FLOOR
            };
            self.points.push(
                end.filter(is_exact)
                    .map_or_else(|| transform.to_engine(knot.at, height), |it| it.0),
            );
            behind = Some((knot, height));
        }
        Ok(())
    }

    /// Adds the points between two knots. Each segment goes as far as some slope keeps it near
    /// all the heights that it passes.
    fn follow(
        &mut self,
        reader: &mut Reader,
        (from, start_height): (&Knot, f64),
        (to, end_height): (Point, f64),
        transform: &Transform,
    ) -> Result<(), Pause> {
        let pieces = (2.0 * from.at.distance(to)).ceil().max(1.0) as u32;
        let (mut at, mut cell, mut height) = (from.at, from.cell, start_height);
        let (mut first, mut slopes) = ((0, height), [f64::NEG_INFINITY, f64::INFINITY]);
        for piece in 1..=pieces {
            let next = from.at.towards(to, f64::from(piece) / f64::from(pieces));
            if next.cell() != cell.on(0) {
                let start = if at.cell() == cell.on(0) { at } else { cell.centre() };
                cell = Ray::new(start, cell.layer, next, 0.0)
                    .cast(reader, &mut Budget::unlimited())?
                    .cell;
            }
            let floor = if piece == pieces {
                end_height
            } else {
                reader.height_at(cell, next)?.unwrap_or(height)
            };
            if !(slopes[0]..=slopes[1]).contains(&((floor - first.1) / f64::from(piece - first.0)))
            {
                self.points.push(transform.to_engine(at, height));
                (first, slopes) = ((piece - 1, height), [f64::NEG_INFINITY, f64::INFINITY]);
            }
            let [low, high] =
                [-STRAY, STRAY].map(|stray| (floor + stray - first.1) / f64::from(piece - first.0));
            (slopes, at, height) = ([slopes[0].max(low), slopes[1].min(high)], next, floor);
        }
        Ok(())
    }
}
