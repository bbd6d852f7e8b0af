//! Finding a route at once, and reading the route that a searcher holds.

use crate::memory::{Buffer, Growing, array, growing, required};
use crate::queries::with_searcher;
use crate::status::call;
use crate::{Cell, LinkId, SearcherId, Status, Vec3};
use nav_stream::ProfileId;
use std::mem::MaybeUninit;

/// How much of a route is worked out, and how well.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RouteMode {
    /// The hierarchical route, in cells from end to end.
    Full,
    /// The coarse route and its first steps. It loads few chunks; `worldnav_extend_route` goes on.
    FirstLeg,
    /// The optimal route, by a search of cells.
    Exact,
}

/// How soon a request is answered.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// Nobody is watching.
    Low,
    /// The default.
    Normal,
    /// The player is waiting.
    High,
}

/// What is asked of a route.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct RouteOptions {
    /// The size of this struct.
    pub size: u32,
    /// The coarse search's greed, from 1 to 10. Default 1.02.
    pub weight: f32,
    /// Who walks. Default 0.
    pub profile: u8,
    /// Default: full.
    pub mode: RouteMode,
    /// If the goal can't be reached, go as near as possible.
    pub partial: bool,
    /// For requests. Default: normal.
    pub priority: Priority,
    /// For requests: whether the answer may share another's trunk, and be up to 2% dearer for it.
    /// Default true.
    pub shared: bool,
}

growing!(
    RouteOptions,
    mode <= RouteMode::Exact,
    partial <= true,
    priority <= Priority::High,
    shared <= true
);

impl Default for RouteOptions {
    fn default() -> Self {
        Self {
            size: Self::SIZE,
            weight: nav_hpa::RouteOptions::default().weight,
            profile: 0,
            mode: RouteMode::Full,
            partial: false,
            priority: Priority::Normal,
            shared: true,
        }
    }
}

impl From<RouteOptions> for nav_hpa::RouteOptions {
    fn from(given: RouteOptions) -> Self {
        let mut options = Self::from(match given.mode {
            RouteMode::Full => nav_hpa::Mode::Full,
            RouteMode::FirstLeg => nav_hpa::Mode::FirstLeg,
            RouteMode::Exact => nav_hpa::Mode::Exact,
        });
        (options.partial, options.weight) = (given.partial, given.weight);
        options
    }
}

/// What became of a query.
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RouteStatus {
    /// The request has no answer yet.
    #[default]
    Pending,
    /// The route leads to the goal.
    Found,
    /// The route leads to the reachable cell nearest to the goal.
    Partial,
    /// There is no route.
    Unreachable,
    /// The start is impassable.
    StartBlocked,
    /// The goal is impassable.
    GoalBlocked,
    /// The start or the goal lies outside the world.
    OutOfBounds,
    /// An exact search needed too much memory.
    OverLimit,
    /// A commit has cut the first leg that was to be extended. Find the route again.
    Stale,
}

/// A route in brief.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Route {
    /// The other fields count only if this is found or partial.
    pub status: RouteStatus,
    /// Whether its cells reach the goal. If not, the cost is an estimate.
    pub complete: bool,
    /// Where it ends.
    pub goal: Cell,
    /// In steps over plain ground.
    pub cost: f64,
}

impl From<nav_hpa::Status> for RouteStatus {
    fn from(status: nav_hpa::Status) -> Self {
        use nav_hpa::Status::*;
        match status {
            Found => Self::Found,
            Partial => Self::Partial,
            Unreachable => Self::Unreachable,
            StartBlocked => Self::StartBlocked,
            GoalBlocked => Self::GoalBlocked,
            OutOfBounds => Self::OutOfBounds,
            OverLimit => Self::OverLimit,
            _ => Self::Stale,
        }
    }
}

impl From<&nav_hpa::Route> for Route {
    fn from(route: &nav_hpa::Route) -> Self {
        Self {
            status: route.status().into(),
            complete: route.is_complete(),
            goal: route.goal().into(),
            cost: route.cost(),
        }
    }
}

/// A cell where a route begins, turns or ends.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Waypoint {
    /// The cell.
    pub cell: Cell,
    /// The link that leads here; zero for a walk.
    pub link: LinkId,
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_route_options_init(
    out: *mut RouteOptions,
    size: usize,
) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { RouteOptions::default().write(out, size) })
}

/// Finds the route to the cheapest of the goals, which the searcher then holds. `options` may be
/// null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_find_route(
    searcher: SearcherId,
    from: Cell,
    goals: *const Cell,
    goal_count: usize,
    options: *const RouteOptions,
    out: Option<&mut MaybeUninit<Route>>,
) -> Status {
    with_searcher(searcher, |scout| {
        // SAFETY: the crate's contract.
        let (goals, options) =
            unsafe { (array(goals, goal_count, "goals")?, RouteOptions::read(options)?) };
        let (out, from, options) =
            (required(out, "out")?, from.checked()?, options.unwrap_or_default());
        scout.goals.clear();
        for goal in goals {
            scout.goals.push(goal.checked()?);
        }
        scout.searcher.set_profile(ProfileId(options.profile))?;
        scout.route_profile = ProfileId(options.profile);
        // A search that fails leaves no half of a route behind.
        let mut route = std::mem::take(&mut scout.route);
        scout.searcher.route_to_any(from, &scout.goals, options, &mut route)?;
        out.write(Route::from(&route));
        scout.route = route;
        Ok(())
    })
}

/// Works out at least `steps` more steps of the held route, or as many as a first leg has left.
/// The cells that it has already are not checked against later commits.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_extend_route(
    searcher: SearcherId,
    steps: u32,
    out: Option<&mut MaybeUninit<Route>>,
) -> Status {
    with_searcher(searcher, |scout| {
        let out = required(out, "out")?;
        if !scout.route.status().has_route() {
            return Err(Status::InvalidArgument.because("the searcher holds no route to extend"));
        }
        if !scout.route.is_complete() {
            scout.searcher.set_profile(scout.route_profile)?;
            // As in a search, a failure leaves no half of a route behind.
            let mut route = std::mem::take(&mut scout.route);
            scout.searcher.extend(&mut route, steps.into())?;
            scout.route = route;
        }
        out.write(Route::from(&scout.route));
        Ok(())
    })
}

/// The held route as a line on the ground. With `smooth` it runs at any angle, and otherwise from
/// centre to centre of its cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_route_points(
    searcher: SearcherId,
    smooth: bool,
    buffer: *mut Vec3,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_searcher(searcher, |scout| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        let (searcher, path) = (&mut scout.searcher, scout.route.path());
        searcher.set_profile(scout.route_profile)?;
        if smooth {
            searcher.smooth(path, &mut scout.corners)?;
            searcher.corners_to_engine(&scout.corners, &mut scout.points)?;
        } else {
            searcher.path_to_engine(path, &mut scout.points)?;
        }
        buffer.finish(scout.points.iter().map(|&point| point.into()))
    })
}

/// The held route in cells, with its links. It reads no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_route_waypoints(
    searcher: SearcherId,
    buffer: *mut Waypoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_searcher(searcher, |scout| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(scout.route.path().waypoints().iter().map(|waypoint| Waypoint {
            cell: waypoint.cell.into(),
            link: waypoint.link.map(LinkId::from).unwrap_or_default(),
        }))
    })
}
