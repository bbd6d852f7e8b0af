//! Paths from a point to a point, in the engine's coordinates.

use crate::{Reader, Stand, WorldSpec};
use nav_core::{Budget, Cell, Knot, LinkId, MAX_LAYERS, Pause, Point, Ray, Transform};
use nav_hpa::{PathPlanner, Planner, Route, RouteOptions, Status};
use serde::{Deserialize, Serialize};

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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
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
    goal: usize,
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

    /// Which of several goals it leads to, by its place in their list.
    pub fn goal(&self) -> usize {
        self.goal
    }

    /// The length of the line through its points.
    pub fn length(&self) -> f64 {
        self.points.array_windows().fold(0.0, |sum, &[from, to]| sum + super::distance(from, to))
    }

    /// Its length as seen from above, with each stretch times the cost of its ground.
    pub fn cost(&self) -> f64 {
        self.cost
    }
}

impl WorldSpec {
    /// How far from a point a place to stand is looked for, in cells, for a body of `radius` metres.
    pub fn snap_reach(&self, radius: f64) -> f64 {
        (radius / self.cell_size + SNAP_REACH.1).max((radius + SNAP_REACH.0) / self.cell_size)
    }
}

impl Reader {
    /// How far from a point a place to stand is looked for unless a caller says, in cells.
    pub fn snap_reach(&self) -> f64 {
        self.snapshot().spec().snap_reach(self.body().radius)
    }

    /// Where the body stands for a position in the engine's coordinates, if a floor is near: within
    /// `reach` cells, or else [`snap_reach`](Self::snap_reach).
    pub fn stand_near(
        &mut self,
        position: [f64; 3],
        reach: Option<f64>,
    ) -> Result<Option<Stand>, Pause> {
        let transform = self.snapshot().spec().transform();
        let (at, height) = (transform.to_point(position), transform.to_height(position));
        let stand = self.stand(at, height, reach.unwrap_or_else(|| self.snap_reach()))?;
        if reach.is_none()
            && stand.is_some_and(|stand| stand.at != at)
            && self.is_shut_out(at, height)?
        {
            return Ok(None);
        }
        let farthest = FARTHEST_FLOOR.max(reach.unwrap_or(0.0) * transform.cell_size());
        Ok(stand
            .filter(|stand| stand.height.is_none_or(|floor| (floor - height).abs() <= farthest)))
    }

    /// Whether only the reader's filter keeps the body from a point, which lies inside a closed area
    /// and not merely against it. A place outside is then no stand-in for it.
    fn is_shut_out(&mut self, at: Point, height: f64) -> Result<bool, Pause> {
        let view = self.view();
        let floor = if view.own == view.baked { None } else { self.floor_under(at, height)? };
        let Some(floor) = floor else {
            return Ok(false);
        };
        let rim = self.rules().clearance() + 1.0;
        Ok(self.record(floor.leaf())?.tile(view.baked).is_open(floor)
            && self.nearest_on_floor(floor, at, rim)?.is_none())
    }
}

/// A position that was asked for, and where a body stands for it.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub(super) position: [f64; 3],
    pub(super) stand: Option<Stand>,
}

impl End {
    pub(super) fn new(reader: &mut Reader, position: [f64; 3]) -> Result<Self, Pause> {
        Ok(Self { position, stand: reader.stand_near(position, None)? })
    }

    fn knot(&self, transform: &Transform) -> Knot {
        match self.stand {
            Some(stand) => Knot { at: stand.at, ..Knot::on(stand.cell, 0.0) },
            // No layer is this high, so the planner finds the end blocked or out of bounds.
            None => Knot::on(transform.to_point(self.position).cell().on(MAX_LAYERS), 0.0),
        }
    }
}

/// A resumable search for a path to one of some goals.
#[derive(Debug, Default)]
pub(crate) struct PathSearch {
    options: PathOptions,
    /// The start, and then the goals whose floors have been found.
    ends: Vec<End>,
    stage: Stage,
    /// Whether land between the start and the goal is still to be generated.
    lacks_land: bool,
    cells: Vec<Cell>,
    chooser: Planner,
    route: Route,
    planner: PathPlanner,
}

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Standing,
    Choosing,
    /// With the number of the goal.
    Planning(usize),
}

impl PathSearch {
    /// `known` are the first of the ends, if the caller has their floors.
    pub(super) fn start(&mut self, known: &[End], options: PathOptions) {
        (self.options, self.stage) = (options, Stage::Standing);
        self.ends.clear();
        self.ends.extend_from_slice(known);
    }

    /// `positions` are the start and the goals, the same in each call.
    pub(crate) fn step(
        &mut self,
        reader: &mut Reader,
        positions: impl Iterator<Item = [f64; 3]>,
        budget: &mut Budget,
        path: &mut WorldPath,
    ) -> Result<(), Pause> {
        let transform = reader.snapshot().spec().transform();
        for position in positions.skip(self.ends.len()) {
            budget.check()?;
            self.ends.push(End::new(reader, position)?);
            budget.spend(super::STANDING_WORK);
        }
        let goal = loop {
            self.stage = match self.stage {
                Stage::Standing if self.ends.len() == 2 => self.plan(0, reader),
                Stage::Standing => {
                    self.cells.clear();
                    self.cells.extend(self.ends.iter().map(|end| end.knot(&transform).cell));
                    self.chooser.start_hops(
                        self.cells[0],
                        &self.cells[1..],
                        RouteOptions::default(),
                    );
                    Stage::Choosing
                }
                Stage::Choosing => {
                    let is_found =
                        self.chooser.step(reader, budget, &mut self.route)? == Status::Found;
                    // Several goals may share a cell, and then the nearest is meant.
                    let rank = |&goal: &usize| {
                        let is_other = is_found && self.cells[goal + 1] != self.route.goal();
                        let end = self.ends[goal + 1];
                        (
                            is_other,
                            end.stand.is_none(),
                            super::distance(self.ends[0].position, end.position).to_bits(),
                        )
                    };
                    let goal = (0..self.ends.len() - 1).min_by_key(rank).unwrap_or(0);
                    self.plan(goal, reader)
                }
                Stage::Planning(goal) => break goal,
            };
        };
        (path.status, path.goal) = (self.planner.step(reader, budget)?, goal);
        if self.lacks_land && path.status == Status::Partial {
            path.status = Status::NotGenerated;
        }
        let knots = self.planner.knots();
        path.cost =
            knots.iter().fold(0.0, |sum, knot| sum + knot.cost) * super::cell_length(reader);
        let [from, to] =
            [0, goal + 1].map(|end| self.ends[end].stand.map(|it| (self.ends[end].position, it)));
        let ends = [from, to.filter(|_| path.status == Status::Found)];
        path.write(reader, knots, ends, self.options, &transform)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let lists =
            self.ends.capacity() * size_of::<End>() + self.cells.capacity() * size_of::<Cell>();
        lists + self.chooser.heap_bytes() + self.route.heap_bytes() + self.planner.heap_bytes()
    }

    fn plan(&mut self, goal: usize, reader: &Reader) -> Stage {
        let (snapshot, mut options) = (reader.snapshot(), RouteOptions::default());
        let [from, to] = [0, goal + 1].map(|end| self.ends[end].knot(&snapshot.spec().transform()));
        self.lacks_land = snapshot.lacks_land_between(from.at, to.at);
        options.partial = self.options.partial || self.lacks_land;
        self.planner.start(from, to, options);
        Stage::Planning(goal)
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
