//! Reading where agents are, and where they are going.

use crate::game::with_world;
use crate::ground::Ground;
use crate::memory::{Buffer, required};
use crate::space::Units;
use crate::{AgentId, LinkId, Status, Vec3, WorldId};
use std::mem::MaybeUninit;

/// What an agent is doing.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AgentState {
    /// It has reached its destination, or has none.
    Arrived,
    /// It is on its way.
    Moving,
    /// It needs a route, a chunk, or the game's word at a link.
    Waiting,
    /// No way leads to its destination.
    Unreachable,
}

/// An agent as of the last update.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct AgentStatus {
    /// Which.
    pub agent: AgentId,
    /// Its feet. Where its chunk is not in memory, it keeps the last height that was read.
    pub position: Vec3,
    /// How it moved in the last update, as seen from above.
    pub velocity: Vec3,
    /// How it wants to move, avoidance included: what external physics should apply.
    pub desired_velocity: Vec3,
    /// The estimated cost of the rest of its way; 0 if it has none.
    pub remaining: f64,
    /// The layer that it stands on.
    pub layer: i32,
    /// What it is doing.
    pub state: AgentState,
    /// Whether it is far from every anchor and moves along its coarse route, through walls too.
    pub coarse: bool,
    /// False until the ground under it has been in memory once. Its height is 0 until then.
    pub has_height: bool,
}

impl AgentStatus {
    #[inline]
    fn new(
        id: nav_agent::AgentId,
        status: nav_agent::AgentStatus,
        units: &Units,
        ground: &mut Ground,
    ) -> Self {
        let height = ground.under(id, status.position, status.layer);
        Self {
            agent: id.into(),
            position: units.position(status.position, height.unwrap_or(0.0)),
            velocity: units.vector(status.velocity),
            desired_velocity: units.vector(status.desired_velocity),
            remaining: status.remaining.unwrap_or(0.0),
            layer: status.layer.into(),
            state: match status.state {
                nav_agent::AgentState::Arrived => AgentState::Arrived,
                nav_agent::AgentState::Moving => AgentState::Moving,
                nav_agent::AgentState::Unreachable => AgentState::Unreachable,
                _ => AgentState::Waiting,
            },
            coarse: status.coarse,
            has_height: height.is_some(),
        }
    }
}

/// A point ahead of an agent.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct Corner {
    /// Where it is. If its chunk is not in memory, it has the height of the point before.
    pub position: Vec3,
    /// The link that leads here; zero for a straight walk.
    pub link: LinkId,
}

/// Reads every agent, in an order that depends only on the calls so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_agents(
    world: WorldId,
    buffer: *mut AgentStatus,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        let (agents, units, ground) = (game.navigator.agents(), game.units, &mut game.ground);
        buffer
            .finish(agents.iter().map(|(id, status)| AgentStatus::new(id, status, &units, ground)))
    })
}

/// Reads one agent.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_get_agent(
    world: WorldId,
    agent: AgentId,
    out: Option<&mut MaybeUninit<AgentStatus>>,
) -> Status {
    with_world(world, |game| {
        let (out, status) = (required(out, "out")?, game.agent(agent)?);
        out.write(AgentStatus::new(agent.into(), status, &game.units, &mut game.ground));
        Ok(())
    })
}

/// The corners ahead of an agent, for about the next 16 to 80 cells.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_agent_corners(
    world: WorldId,
    agent: AgentId,
    buffer: *mut Corner,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        let (status, ground) = (game.agent(agent)?, &mut game.ground);
        let mut height = ground.under(agent.into(), status.position, status.layer).unwrap_or(0.0);
        buffer.finish(game.navigator.agents().corners(agent.into()).map(|corner| {
            height = ground.at(corner.at, corner.layer).unwrap_or(height);
            let link = corner.link.map(LinkId::from).unwrap_or_default();
            Corner { position: game.units.position(corner.at, height), link }
        }))
    })
}
