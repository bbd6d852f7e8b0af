//! Reading where agents are, and where they are going.

use crate::game::{Game, with_world};
use crate::memory::{Buffer, required};
use crate::status::Outcome;
use crate::{AgentId, LinkId, Status, Vec3, WorldId};
use nav_stream::PageState;
use std::mem::MaybeUninit;
use worldnav::{AgentError, Error};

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

impl From<worldnav::AgentState> for AgentState {
    fn from(state: worldnav::AgentState) -> Self {
        match state {
            worldnav::AgentState::Arrived => Self::Arrived,
            worldnav::AgentState::Moving => Self::Moving,
            worldnav::AgentState::Unreachable => Self::Unreachable,
            _ => Self::Waiting,
        }
    }
}

/// An agent on its cells, as of the last update.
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

impl Game {
    pub(crate) fn status(&self, agent: AgentId) -> Outcome<nav_agent::AgentStatus> {
        let status = self.nav.navigator().agents().status(agent.into());
        Ok(status.ok_or(Error::Agent(AgentError::Stale(agent.into())))?)
    }

    /// Hands `take` every agent, or `only` one.
    fn describe(&mut self, only: Option<AgentId>, mut take: impl FnMut(AgentStatus)) -> Outcome {
        let one = only.map(|id| self.status(id).map(|status| (id.into(), status))).transpose()?;
        let Self { nav, units, grounded, .. } = self;
        let (navigator, world) = (nav.navigator(), nav.navigator().world());
        let all = one.is_none().then(|| navigator.agents().iter());
        for (id, status) in all.into_iter().flatten().chain(one) {
            let is_absent = |chunk| world.page_state(chunk) == PageState::OnDisk;
            let has_height = navigator.config().lockstep
                || grounded.contains_key(id)
                || !world.chunk_at(status.position.cell()).is_some_and(is_absent);
            if has_height {
                grounded.insert(id, ());
            }
            let pose = nav.pose(id)?;
            take(AgentStatus {
                agent: id.into(),
                position: pose.link.map_or(pose.at, |link| link.from).into(),
                velocity: units.vector(status.velocity),
                desired_velocity: pose.desired_velocity.into(),
                remaining: status.remaining.unwrap_or(0.0),
                layer: status.layer.into(),
                state: status.state.into(),
                coarse: status.coarse,
                has_height,
            });
        }
        Ok(())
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
        let mut buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        game.describe(None, |status| buffer.push(status))?;
        buffer.finish([])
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
        let out = required(out, "out")?;
        game.describe(Some(agent), |status| _ = out.write(status))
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
        buffer.finish(game.nav.corners(agent.into())?.into_iter().map(|corner| Corner {
            position: corner.at.into(),
            link: corner.link.map(LinkId::from).unwrap_or_default(),
        }))
    })
}
