//! What a game can tell its agents.

use super::AgentOptions;
use nav_core::{Cell, Point};
use serde::{Deserialize, Serialize};

slotmap::new_key_type! {
    /// Names an agent. It is stale once the agent is removed.
    pub struct AgentId;
}

/// One order to the agents. One that fails changes nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AgentCommand {
    /// Adds an agent that stands on a cell's centre. If the cell is blocked, it steps out.
    Spawn {
        /// Where it stands.
        at: Cell,
        /// Its body and manner.
        options: AgentOptions,
    },
    /// Removes an agent. Those that chase it stop.
    Remove(AgentId),
    /// Replaces an agent's options.
    Configure {
        /// Whose.
        agent: AgentId,
        /// The new ones.
        options: AgentOptions,
    },
    /// Sends an agent to a cell's centre.
    Send {
        /// Who.
        agent: AgentId,
        /// The goal.
        to: Cell,
    },
    /// Sends agents to places of their own round a cell, which can all be walked to from it.
    SendGroup {
        /// Who.
        agents: Vec<AgentId>,
        /// The middle of their places.
        to: Cell,
    },
    /// Has an agent follow another until it gets a new order. To chase a player, spawn an agent
    /// with [`Motion::External`](super::Motion::External) for them.
    Chase {
        /// The chaser.
        agent: AgentId,
        /// Whom it chases.
        target: AgentId,
        /// Whether it aims at where the two will meet, or else at where the target is.
        intercept: bool,
    },
    /// Has an agent stand where it is.
    Stop(AgentId),
    /// Puts an agent on a cell's centre. It keeps its destination.
    Teleport {
        /// Who.
        agent: AgentId,
        /// Where.
        to: Cell,
    },
    /// Shoves an agent at the next update, as far as the walls allow.
    Push {
        /// Who.
        agent: AgentId,
        /// How far along each axis, in cells.
        by: Point,
    },
    /// Says where the game's physics has moved an [external](super::Motion::External) agent.
    Report {
        /// Who.
        agent: AgentId,
        /// Its position.
        at: Point,
        /// The layer that it stands on.
        layer: u8,
    },
    /// Puts an agent that waits at a link on the link's far end.
    FinishLink(AgentId),
}

/// Why an [`AgentCommand`] was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum AgentError {
    /// The agent was removed, or belongs to another navigator.
    #[error("there is no such agent")]
    Stale(AgentId),
    /// A number is NaN or outside its range.
    #[error("{name} is {value}, but must be from {min} to {max}")]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number.
        value: f64,
        /// The least that it may be.
        min: f64,
        /// The most that it may be.
        max: f64,
    },
    /// The world has no profile of this name.
    #[error("the world has no profile named {0:?}")]
    UnknownProfile(String),
    /// An agent can't be put on this cell.
    #[error("cell {0} is outside the world")]
    OutOfBounds(Cell),
    /// An agent was told to chase itself.
    #[error("an agent can't chase itself")]
    ChasesItself,
    /// The agent isn't at a link.
    #[error("the agent is not waiting at a link")]
    NotAtLink(AgentId),
    /// A position was reported for an agent that the navigator moves.
    #[error("the agent's motion is not external: teleport or push it instead")]
    NotExternal(AgentId),
}

impl AgentError {
    pub(super) fn within(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), Self> {
        let is_within = (min..=max).contains(&value);
        if is_within { Ok(()) } else { Err(Self::OutOfRange { name, value, min, max }) }
    }
}
