//! What a game needs to show its agents.

use crate::game::with_world;
use crate::memory::{Buffer, required};
use crate::{AgentId, AgentState, LinkId, Status, Vec3, WorldId};
use std::mem::MaybeUninit;

/// Whether a link is one that was found in the geometry.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leap {
    /// It is not.
    None,
    /// Across a gap.
    Jump,
    /// Down from a ledge.
    Drop,
}

/// Where an agent is and which way it faces, as of the last update.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct AgentPose {
    /// Which.
    pub agent: AgentId,
    /// Its feet. They follow slopes and steps smoothly, a link in a line, and a leap in an arc.
    pub position: Vec3,
    /// The level direction that it looks in, of length 1. It is +X until it has moved or turned.
    pub facing: Vec3,
    /// How it has moved, its climb included.
    pub velocity: Vec3,
    /// How it wants to move, avoidance included: what external physics should apply.
    pub desired_velocity: Vec3,
    /// The link that it is on or waits at, or zero.
    pub link: LinkId,
    /// Where it stepped on that link.
    pub link_from: Vec3,
    /// Where it will step off.
    pub link_to: Vec3,
    /// From 0 to 1. It stays 0 while the agent waits for `worldnav_agent_finish_link`.
    pub link_progress: f64,
    /// What it is doing.
    pub state: AgentState,
    /// The kind of its link, for an animation.
    pub leap: Leap,
}

impl AgentPose {
    #[inline]
    fn new(agent: AgentId, pose: worldnav::AgentPose) -> Self {
        Self {
            agent,
            position: pose.at.into(),
            facing: pose.facing.into(),
            velocity: pose.velocity.into(),
            desired_velocity: pose.desired_velocity.into(),
            link: pose.link.map(|on| on.link.into()).unwrap_or_default(),
            link_from: pose.link.map(|on| on.from.into()).unwrap_or_default(),
            link_to: pose.link.map(|on| on.to.into()).unwrap_or_default(),
            link_progress: pose.link.map_or(0.0, |on| on.progress),
            state: pose.state.into(),
            leap: match pose.link.and_then(|on| on.link.leap()) {
                Some(worldnav::Leap::Jump) => Leap::Jump,
                Some(worldnav::Leap::Drop) => Leap::Drop,
                _ => Leap::None,
            },
        }
    }
}

/// Reads every agent's pose, in an order that depends only on the calls so far.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_poses(
    world: WorldId,
    buffer: *mut AgentPose,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(game.nav.poses().map(|(agent, pose)| AgentPose::new(agent.into(), pose)))
    })
}

/// Reads one agent's pose.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_get_pose(
    world: WorldId,
    agent: AgentId,
    out: Option<&mut MaybeUninit<AgentPose>>,
) -> Status {
    with_world(world, |game| {
        required(out, "out")?.write(AgentPose::new(agent, game.nav.pose(agent.into())?));
        Ok(())
    })
}
