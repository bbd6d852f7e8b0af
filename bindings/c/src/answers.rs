//! Queries about points in the engine's coordinates, answered at once or by later updates.

use crate::game::with_world;
use crate::memory::{Buffer, Growing, growing, required};
use crate::queries::{SEARCHERS, with_searcher};
use crate::space::points;
use crate::status::{Outcome, call};
use crate::{LinkId, QueryId, RouteStatus, SearcherId, Status, Vec3, WorldId};
use nav_stream::ProfileId;
use std::mem::MaybeUninit;
use worldnav::PathOptions;

/// What a query asks, and where its answer is.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum QueryKind {
    /// The path `from` here `to` there, at any angle: its points, `length` and `cost`.
    Path,
    /// The same to the cheapest of `goals`, which `goal` tells.
    Nearest,
    /// The `point` to stand at that is nearest to `from`, within `radius`.
    Snap,
    /// The `point` that a straight walk `from` here `to` there ends at, and the `normal` of what
    /// has stopped it. It is partial if something has.
    Raycast,
    /// The `height` of the floor under `from`, passable or not.
    GroundHeight,
    /// The `point` and `normal` of the wall or ledge nearest to `from`, and the `length` to it.
    WallDistance,
    /// `count` points, spread evenly over what a walk of at most `radius` reaches.
    RandomPoints,
    /// As points, the middle of every cell that a walk of at most `radius` reaches.
    Within,
}

/// A question about points. The fields that its kind doesn't name are not read.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Query {
    /// The size of this struct.
    pub size: u32,
    /// Default: a path.
    pub kind: QueryKind,
    /// Who walks, with a filter or without. Default 0.
    pub profile: u8,
    /// Whether a path goes as near as it can to a goal that it can't reach.
    pub partial: bool,
    /// Whether a path gets points until no segment strays over 0.25 m from the floor.
    pub follow_ground: bool,
    /// The point that it is about.
    pub from: Vec3,
    /// The goal of a path or ray.
    pub to: Vec3,
    /// Default -1, which for a snap is the body's radius and a metre.
    pub radius: f64,
    /// The same seed gives the same random points.
    pub seed: u64,
    /// Their number, up to 100,000. Default 1.
    pub count: u32,
    /// They are copied.
    pub goals: *const Vec3,
    /// Their number, up to 100,000.
    pub goal_count: usize,
}

growing!(Query, kind <= QueryKind::Within, partial <= true, follow_ground <= true);

impl Default for Query {
    fn default() -> Self {
        Self { size: Self::SIZE, radius: -1.0, count: 1, ..Self::ZERO }
    }
}

impl Query {
    /// The question, and the profile's number.
    unsafe fn mapped(query: *const Self) -> Outcome<(worldnav::Query, u8)> {
        use worldnav::Query::*;
        // SAFETY: the crate's contract.
        let given = required(unsafe { Self::read(query) }?, "query")?;
        let (from, to, Self { radius, count, seed, .. }) =
            (given.from.into(), given.to.into(), given);
        let mut options = PathOptions::default();
        (options.partial, options.follow_ground) = (given.partial, given.follow_ground);
        let query = match given.kind {
            QueryKind::Path => Path { from, to, options },
            QueryKind::Nearest => {
                // SAFETY: the crate's contract.
                let goals = unsafe { points(given.goals, given.goal_count, "goals") }?;
                PathToAny { from, goals, options }
            }
            QueryKind::Snap => Snap { at: from, within: (radius != -1.0).then_some(radius) },
            QueryKind::Raycast => Raycast { from, to },
            QueryKind::GroundHeight => GroundHeight { at: from },
            QueryKind::WallDistance => WallDistance { at: from },
            QueryKind::RandomPoints => RandomPoints { around: from, radius, count, seed },
            QueryKind::Within => Within { around: from, radius },
        };
        Ok((query, given.profile))
    }
}

/// The answer to a query. The fields that its kind doesn't name are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Answer {
    /// Found or partial if there is an answer. Otherwise a path tells why not, and the other kinds
    /// say unreachable.
    pub status: RouteStatus,
    /// The place of a path's goal in their list.
    pub goal: u32,
    /// A place, or the last of the points.
    pub point: Vec3,
    /// A level unit vector.
    pub normal: Vec3,
    /// A value of the vertical axis.
    pub height: f64,
    /// In engine units.
    pub length: f64,
    /// A path's length as seen from above, with each stretch times the cost of its ground.
    pub cost: f64,
}

/// A point of a path, a random point, or a cell within reach.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct AnswerPoint {
    /// Where it is, on the floor.
    pub position: Vec3,
    /// The link that leads here; zero for a walk.
    pub link: LinkId,
    /// The walk to a cell within reach; zero for the other kinds.
    pub distance: f64,
}

impl Answer {
    /// Replaces `held` with its points.
    fn of(given: &worldnav::Answer, held: &mut Vec<AnswerPoint>) -> Self {
        use worldnav::Answer::*;
        let at = |point: &[f64; 3], distance| AnswerPoint {
            position: (*point).into(),
            link: LinkId::default(),
            distance,
        };
        let mut it = Self { status: RouteStatus::Found, ..Self::default() };
        held.clear();
        match given {
            Path(path) => {
                held.extend(path.points().iter().map(|point| at(point, 0.0)));
                path.links().iter().for_each(|&(start, link)| held[start + 1].link = link.into());
                (it.status, it.goal) = (path.status().into(), path.goal() as u32);
                (it.length, it.cost) = (path.length(), path.cost());
            }
            Point(Some(point)) => it.point = (*point).into(),
            Ray(hit) => {
                it.status = if hit.clear { RouteStatus::Found } else { RouteStatus::Partial };
                (it.point, it.normal) = (hit.point.into(), hit.normal.into());
            }
            Height(Some(height)) => it.height = *height,
            Wall(Some(wall)) => {
                (it.point, it.normal) = (wall.point.into(), wall.normal.into());
                it.length = wall.distance;
            }
            Points(all) if !all.is_empty() => held.extend(all.iter().map(|point| at(point, 0.0))),
            Reach(all) if !all.is_empty() => {
                held.extend(all.iter().map(|cell| at(&cell.point, cell.distance)));
            }
            _ => it.status = RouteStatus::Unreachable,
        }
        Self { point: held.last().map_or(it.point, |last| last.position), ..it }
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_query_init(out: *mut Query, size: usize) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { Query::default().write(out, size) })
}

/// Answers a query at once, and reads the files that it needs. The searcher then holds its points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_ask(
    searcher: SearcherId,
    query: *const Query,
    out: Option<&mut MaybeUninit<Answer>>,
) -> Status {
    with_searcher(searcher, |scout| {
        // SAFETY: the crate's contract.
        let (out, (query, profile)) = (required(out, "out")?, unsafe { Query::mapped(query) }?);
        scout.searcher.set_profile(ProfileId(profile))?;
        out.write(Answer::of(&scout.searcher.ask(query)?, &mut scout.answer));
        Ok(())
    })
}

/// Has later updates answer a query within their budgets, in the order of asking. It reads no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_query_add(
    world: WorldId,
    query: *const Query,
    out: Option<&mut MaybeUninit<QueryId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (out, (query, profile)) = (required(out, "out")?, unsafe { Query::mapped(query) }?);
        let (name, filter) = game.walker(profile)?;
        out.write(game.nav.queries_for(name.as_deref(), &filter)?.request(query)?.into());
        Ok(())
    })
}

/// Gives a query's answer, which is pending until an update has found it. One that has failed
/// gives its cause as the status. The points are copied to the searcher `into`, unless that is zero.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_query_poll(
    world: WorldId,
    query: QueryId,
    into: SearcherId,
    out: Option<&mut MaybeUninit<Answer>>,
) -> Status {
    with_world(world, |game| {
        let out = required(out, "out")?.write(Answer::default());
        let Some(answer) = game.nav.answer(query.into())? else { return Ok(()) };
        if into.bits == 0 {
            *out = Answer::of(answer, &mut Vec::new());
            return Ok(());
        }
        SEARCHERS.with(into.into(), |scout| {
            scout.check_world(world)?;
            *out = Answer::of(answer, &mut scout.answer);
            Ok(())
        })
    })
}

/// Frees a query, and cancels it if it is pending.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_query_release(world: WorldId, query: QueryId) -> Status {
    with_world(world, |game| Ok(game.nav.release(query.into())?))
}

/// The points of the answer that a searcher holds. It reads no file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_answer_points(
    searcher: SearcherId,
    buffer: *mut AnswerPoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_searcher(searcher, |scout| {
        // SAFETY: the crate's contract.
        unsafe { Buffer::new(buffer, capacity, count) }?.finish(scout.answer.iter().copied())
    })
}
