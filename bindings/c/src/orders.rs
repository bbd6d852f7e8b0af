//! Agents at points in the engine's coordinates: adding them, and giving them orders.

use crate::game::with_world;
use crate::memory::{Growing, for_each_agent, growing, required};
use crate::space::points;
use crate::status::{Outcome, call};
use crate::{AgentId, AgentOptions, Status, Vec3, WorldId};
use std::mem::MaybeUninit;
use worldnav::Target;

/// Where an order leads.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OrderKind {
    /// Exactly to `point` if the body fits there, and else to the nearest place on that floor.
    Point,
    /// After `target`, wherever that goes.
    Chase,
    /// To whichever of `points` is the cheapest to walk to.
    Nearest,
    /// To a place at `distance` from `point`.
    Flee,
    /// Round `points` for ever, with a stop of `pause` seconds at each.
    Patrol,
}

/// An order to an agent. The fields that its kind doesn't name are not read.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// The size of this struct.
    pub size: u32,
    /// Default: to a point.
    pub kind: OrderKind,
    /// Whether it walks as near as it can to a goal that it can't reach. Default true.
    pub partial: bool,
    /// The goal, or the threat.
    pub point: Vec3,
    /// The direction to turn to on arrival, unless it chases. Default zero: none.
    pub facing: Vec3,
    /// Whom it chases.
    pub target: AgentId,
    /// How far is far enough.
    pub distance: f64,
    /// Default 0.
    pub pause: f64,
    /// They are copied.
    pub points: *const Vec3,
    /// Their number, up to 4,096.
    pub point_count: usize,
}

growing!(Order, kind <= OrderKind::Patrol, partial <= true);

impl Default for Order {
    fn default() -> Self {
        Self { size: Self::SIZE, partial: true, ..Self::ZERO }
    }
}

impl Order {
    unsafe fn mapped(order: *const Self) -> Outcome<worldnav::Order> {
        // SAFETY: the crate's contract.
        let given = required(unsafe { Self::read(order) }?, "order")?;
        // SAFETY: the crate's contract.
        let points = || unsafe { points(given.points, given.point_count, "points") };
        let mut order = worldnav::Order::to(match given.kind {
            OrderKind::Point => Target::Point(given.point.into()),
            OrderKind::Chase => Target::Agent(given.target.into()),
            OrderKind::Nearest => Target::Nearest(points()?),
            OrderKind::Flee => Target::Away { from: given.point.into(), distance: given.distance },
            OrderKind::Patrol => Target::Patrol { points: points()?, pause: given.pause },
        });
        (order.facing, order.partial) = (given.facing.direction(), given.partial);
        Ok(order)
    }
}

/// Writes the defaults. `size` is `sizeof *out`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_order_init(out: *mut Order, size: usize) -> Status {
    // SAFETY: the crate's contract.
    call(|| unsafe { Order::default().write(out, size) })
}

/// Adds an agent exactly at a point if it fits there, and else at the nearest place on that floor.
/// With no floor near it gives `WORLDNAV_STATUS_NOT_FOUND`. It reads the chunk there, unless
/// `worldnav_preload` has said that it is in memory. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agent_add(
    world: WorldId,
    at: Vec3,
    options: *const AgentOptions,
    out: Option<&mut MaybeUninit<AgentId>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let (out, agent) = (required(out, "out")?, unsafe { AgentOptions::mapped(options, game) }?);
        out.write(game.nav.add_agent(at.into(), agent)?.into());
        Ok(())
    })
}

/// Gives an agent any order. It reads no file, and may be repeated in every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agent_order(
    world: WorldId,
    agent: AgentId,
    order: *const Order,
) -> Status {
    // SAFETY: the crate's contract.
    with_world(world, |game| Ok(game.nav.go(agent.into(), unsafe { Order::mapped(order) }?)?))
}

/// Gives each agent the default order to its goal. If one is refused the others still go, and the
/// status is that of the first refusal.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agents_go(
    world: WorldId,
    agents: *const AgentId,
    goals: *const Vec3,
    count: usize,
) -> Status {
    with_world(world, |game| {
        let go = |agent: AgentId, goal: Vec3| Ok(game.nav.go(agent.into(), goal.checked()?)?);
        // SAFETY: the crate's contract.
        unsafe { for_each_agent(agents, (goals, "goals"), count, go) }
    })
}

/// Tells where the game has moved the feet of external agents, or puts any others there. They keep
/// their orders. It finds floors as `worldnav_agent_add` does, and refusals count as for
/// `worldnav_agents_go`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_agents_place(
    world: WorldId,
    agents: *const AgentId,
    positions: *const Vec3,
    count: usize,
) -> Status {
    with_world(world, |game| {
        let place = |agent: AgentId, at: Vec3| Ok(game.nav.place(agent.into(), at.into())?);
        // SAFETY: the crate's contract.
        unsafe { for_each_agent(agents, (positions, "positions"), count, place) }
    })
}

/// Turns an agent at once, as to the way that its character faces when it is added.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_agent_face(world: WorldId, agent: AgentId, direction: Vec3) -> Status {
    with_world(world, |game| Ok(game.nav.face(agent.into(), direction.into())?))
}
