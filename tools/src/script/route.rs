//! The op `route`, which the command `route` shares.

use super::reply::{Reply, Stopwatch};
use super::values::{JsonCell, JsonPoint, Place};
use anyhow::{Context, Result, bail, ensure};
use nav_core::{Cell, Corner, Grid, LinkId};
use nav_hpa::{Mode, Planner, Route, RouteOptions, Status};
use nav_stream::{ProfileId, Reader, Searcher, World, WorldPath, WorldSpec};
use serde::Deserialize;
use serde_json::json;

/// The least distance from an engine position, in cells, at which a floor is looked for.
const SNAP_DISTANCE: f64 = 2.0;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RouteOp {
    pub(crate) from: Place,
    pub(crate) to: Option<Place>,
    pub(crate) goals: Option<Vec<Place>>,
    pub(crate) mode: Option<Mode>,
    pub(crate) profile: Option<String>,
    pub(crate) partial: Option<bool>,
    pub(crate) smooth: Option<bool>,
    pub(crate) engine: Option<bool>,
}

/// A searcher, and the buffers that keep its queries free of allocation.
#[derive(Debug)]
pub(crate) struct Router {
    world: World,
    pub(super) searcher: Searcher,
    pub(super) path: WorldPath,
    route: Route,
    corners: Vec<Corner>,
    positions: Vec<[f64; 3]>,
    /// The start, first goal and profile that `route` answers.
    asked: Option<([Cell; 2], ProfileId)>,
}

/// The last route that a [`Router`] was asked for, to draw.
pub(crate) struct LastRoute<'a> {
    pub(crate) ends: [Cell; 2],
    pub(crate) profile: ProfileId,
    pub(crate) route: &'a Route,
    pub(crate) planner: &'a Planner,
}

/// What a [`RouteOp`] has found.
pub(crate) struct Answer<'a> {
    pub(crate) status: &'static str,
    pub(crate) profile: ProfileId,
    pub(crate) mode: Mode,
    pub(crate) from: Cell,
    /// The first goal that was asked for.
    pub(crate) to: Cell,
    pub(crate) route: &'a Route,
    pub(crate) chunks_loaded: u64,
    pub(crate) corners: Option<&'a [Corner]>,
    pub(crate) positions: Option<&'a [[f64; 3]]>,
}

impl Router {
    pub(crate) fn new(world: &World) -> Self {
        let (path, route, corners, positions, asked) = Default::default();
        Self {
            world: world.clone(),
            searcher: world.searcher(),
            path,
            route,
            corners,
            positions,
            asked,
        }
    }

    pub(super) fn last_route(&self) -> Option<LastRoute<'_>> {
        let (ends, profile) = self.asked?;
        Some(LastRoute { ends, profile, route: &self.route, planner: self.searcher.planner() })
    }

    pub(crate) fn route(&mut self, op: &RouteOp, clock: &mut Stopwatch) -> Result<Answer<'_>> {
        let places = match (&op.to, &op.goals) {
            (Some(to), None) => std::slice::from_ref(to),
            (None, Some(goals)) if !goals.is_empty() => goals,
            (None, Some(_)) => bail!("`goals` is empty"),
            (None, None) => bail!("missing field `to`"),
            (Some(_), Some(_)) => bail!("give `to` or `goals`, not both"),
        };
        let loaded_before = self.searcher.chunks_loaded();
        let profile = self.select(op.profile.as_deref())?;
        let from = self.locate(&op.from, clock)?;
        let goals = places.iter().map(|to| self.locate(to, clock)).collect::<Result<Vec<_>>>()?;
        let options = route_options(op.mode, op.partial);
        let in_engine = |place: &Place| matches!(place, Place::Engine(_));
        let engine = op.engine == Some(true) || in_engine(&op.from) || places.iter().any(in_engine);
        let smooth = op.smooth == Some(true);

        self.asked = Some(([from, goals[0]], profile));
        let Self { searcher, route, corners, positions, .. } = self;
        let status = clock.time(|| searcher.route_to_any(from, &goals, options, route))?;
        if smooth {
            clock.time(|| searcher.smooth(route.path(), corners))?;
        }
        if engine {
            clock.time(|| match smooth {
                true => searcher.corners_to_engine(corners, positions),
                false => searcher.path_to_engine(route.path(), positions),
            })?;
        }
        Ok(Answer {
            status: status_name(status)?,
            profile,
            mode: options.mode,
            from,
            to: goals[0],
            route,
            chunks_loaded: searcher.chunks_loaded() - loaded_before,
            corners: smooth.then_some(corners),
            positions: engine.then_some(positions),
        })
    }

    /// Turns to the profile called `name`, or to the default one.
    pub(super) fn select(&mut self, name: Option<&str>) -> Result<ProfileId> {
        let profile = find_profile(self.world.spec(), name)?;
        self.searcher.set_profile(profile)?;
        Ok(profile)
    }

    /// The cell that `place` stands for. An engine position with no place to stand near it gives an
    /// impassable cell of its column, for the query to find blocked or out of bounds.
    pub(crate) fn locate(&mut self, place: &Place, clock: &mut Stopwatch) -> Result<Cell> {
        let spec = self.world.spec();
        let position = match *place {
            Place::Cell(cell) => return Ok(cell),
            Place::Marker(ref name) => {
                return Ok(spec
                    .marker(name)
                    .with_context(|| format!("the world has no marker {name:?}"))?
                    .at);
            }
            Place::Engine(position) => position,
        };
        let (at, height) =
            (spec.transform().to_point(position), spec.transform().to_height(position));
        let locate = |reader: &mut Reader| {
            let reach = reader.snap_reach().max(SNAP_DISTANCE);
            let mut cell = reader.snap(at, height, reach)?;
            cell = cell.map_or_else(|| reader.floor_under(at, height), |cell| Ok(Some(cell)))?;
            let mut closed = at.cell();
            while cell.is_none() && reader.cost(closed)?.is_some() {
                closed.layer += 1;
            }
            Ok(cell.unwrap_or(closed))
        };
        Ok(clock.time(|| self.searcher.read(locate))?)
    }

    pub(super) fn searcher(&mut self) -> &mut Searcher {
        &mut self.searcher
    }
}

impl Answer<'_> {
    pub(crate) fn reply(&self, link_name: impl Fn(LinkId) -> Option<String>) -> Reply {
        let mut reply =
            describe(Reply::new(self.status), self.route, self.mode == Mode::FirstLeg, link_name);
        if let Some(corners) = self.corners {
            reply = reply.with_each("points", corners.iter().map(|corner| JsonPoint(corner.at)));
        }
        if let Some(positions) = self.positions {
            reply = reply.with("positions", positions);
        }
        reply.with("chunks_loaded", self.chunks_loaded)
    }
}

/// Adds the fields that tell of `route`.
pub(super) fn describe(
    reply: Reply,
    route: &Route,
    with_waypoints: bool,
    link_name: impl Fn(LinkId) -> Option<String>,
) -> Reply {
    let waypoints = route.path().waypoints();
    let mut reply = reply
        .with("cost", route.status().has_route().then(|| route.cost()))
        .with_each("path", waypoints.iter().map(|waypoint| JsonCell(waypoint.cell)));
    if with_waypoints {
        reply = reply.with_each("waypoints", route.waypoints().map(JsonCell));
    }
    if waypoints.iter().any(|waypoint| waypoint.link.is_some()) {
        let links = waypoints.array_windows().enumerate().filter_map(|(index, [_, next])| {
            Some(json!({ "index": index, "id": link_name(next.link?) }))
        });
        reply = reply.with_each("links", links);
    }
    reply.with("expanded", route.expanded())
}

pub(super) fn route_options(mode: Option<Mode>, partial: Option<bool>) -> RouteOptions {
    let mut options = RouteOptions::from(mode.unwrap_or_default());
    options.partial = partial == Some(true);
    options
}

/// The status as scripts spell it, if it is an answer.
pub(crate) fn status_name(status: Status) -> Result<&'static str> {
    let limit = RouteOptions::default().max_bytes >> 20;
    ensure!(status != Status::OverLimit, "the search needs over {limit} MB; use the mode `full`");
    Ok(match status {
        Status::Found => "found",
        Status::Partial => "partial",
        Status::Unreachable => "unreachable",
        Status::StartBlocked => "start_blocked",
        Status::GoalBlocked => "goal_blocked",
        Status::OutOfBounds => "out_of_bounds",
        Status::NotGenerated => "not_generated",
        other => bail!("the search ended as {other:?}"),
    })
}

/// The profile called `name`, or the default one.
pub(crate) fn find_profile(spec: &WorldSpec, name: Option<&str>) -> Result<ProfileId> {
    let Some(name) = name else { return Ok(ProfileId::DEFAULT) };
    spec.profile(name).with_context(|| {
        let known: Vec<_> = spec.profiles.iter().map(|profile| &profile.name).collect();
        format!("the world has no profile {name:?}, only {known:?}")
    })
}
