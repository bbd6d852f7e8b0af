//! What a game can tell its agents.

use super::id::AgentId;
use super::options::AgentOptions;
use super::order::{GroupOrder, Order};
use nav_core::{Cell, Point};
use serde::{Deserialize, Serialize};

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
    /// Adds an agent at a point in the engine's coordinates: exactly there if it fits, and else at
    /// the nearest place on that floor. It reads the chunk there, if that isn't in memory.
    Add {
        /// Where it stands.
        at: [f64; 3],
        /// Its body and manner.
        options: AgentOptions,
    },
    /// Puts an agent at a point as [`Add`](Self::Add) does, or says where the game's physics has
    /// moved an external one. It keeps its order.
    Place {
        /// Who.
        agent: AgentId,
        /// Where, in the engine's coordinates.
        at: [f64; 3],
    },
    /// Turns an agent at once.
    Face {
        /// Who.
        agent: AgentId,
        /// Which way, in the engine's coordinates.
        direction: [f64; 3],
    },
    /// Gives an agent an order in the engine's coordinates. Repeating one changes nothing.
    Go {
        /// Who.
        agent: AgentId,
        /// What.
        order: Order,
    },
    /// Sends a group to a point in the engine's coordinates, loosely or in formation. It reads the
    /// chunk there, if that isn't in memory.
    GoTogether {
        /// Who.
        agents: Vec<AgentId>,
        /// Where, and how.
        order: GroupOrder,
    },
}
