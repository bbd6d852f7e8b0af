//! What agents tell the game.

use super::id::AgentId;
use nav_core::{Cell, LinkId, Point};
use serde::{Deserialize, Serialize};

/// What an agent is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AgentState {
    /// It is on its way.
    Moving,
    /// It needs a route, a chunk, or the game's word at a link.
    Waiting,
    /// It has reached its destination, or has none.
    Arrived,
    /// No way leads to its destination. It sets off by itself when one opens.
    Unreachable,
}

/// Something that happened to an agent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentEvent {
    /// To whom.
    pub agent: AgentId,
    /// What.
    pub kind: AgentEventKind,
}

/// What an [`AgentEvent`] reports.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum AgentEventKind {
    /// It has reached its goal, or caught up with its target.
    Arrived,
    /// It has found that no way leads to its destination.
    Unreachable,
    /// A change of the world has put it on another way, or has opened the first.
    Rerouted {
        /// The cost of the new way: exact nearby, an estimate farther on.
        remaining: f64,
    },
    /// It stands at the start of a link.
    LinkReached {
        /// The link.
        link: LinkId,
        /// The near end.
        from: Cell,
        /// The far end.
        to: Cell,
    },
    /// It has come out at the far end of a link.
    LinkCrossed {
        /// The link.
        link: LinkId,
    },
    /// It has made no progress for a while, and looks for a way round.
    Stuck {
        /// The cell that it couldn't get to.
        before: Cell,
    },
    /// The agent that it chased was removed, and it has stopped.
    TargetLost,
}

/// An agent as of the last update.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentStatus {
    /// Where it is, in cells.
    pub position: Point,
    /// The layer that it stands on.
    pub layer: u8,
    /// How it moved in the last update, in cells a second.
    pub velocity: Point,
    /// How it wants to move, avoidance included: what external physics should apply.
    pub desired_velocity: Point,
    /// What it is doing.
    pub state: AgentState,
    /// Whether it is far from every anchor and moves along its coarse route, through walls too.
    pub coarse: bool,
    /// The cell that it heads for.
    pub goal: Option<Cell>,
    /// The estimated cost of the rest of its way, while it has one.
    pub remaining: Option<f64>,
}

/// An agent in the engine's coordinates and units, as of the last update.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AgentPose {
    /// Where its feet are. The height follows slopes and steps without a jump.
    pub at: [f64; 3],
    /// The level direction that it looks in, of length 1. It is +X until it has moved or turned.
    pub facing: [f64; 3],
    /// How it has moved, in units a second.
    pub velocity: [f64; 3],
    /// How it wants to move, avoidance included: what the game's physics should apply.
    pub desired_velocity: [f64; 3],
    /// What it is doing.
    pub state: AgentState,
    /// The link that it is on. `at` then moves straight between its ends, or in a leap's arc.
    pub link: Option<OnLink>,
}

/// A point ahead of an agent, in the engine's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Corner {
    /// Where it is. If its chunk isn't in memory, it has the height of the point before.
    pub at: [f64; 3],
    /// The link that leads here from the corner before, if the way here is no walk.
    pub link: Option<LinkId>,
}

/// How far along a link an agent is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct OnLink {
    /// The link.
    pub link: LinkId,
    /// Its kind, if it is a jump or a drop.
    #[serde(rename = "kind", skip_serializing_if = "Option::is_none")]
    pub leap: Option<nav_core::Leap>,
    /// Where the agent stepped on it.
    pub from: [f64; 3],
    /// Where it will step off.
    pub to: [f64; 3],
    /// From 0 to 1. It stays 0 for an agent that waits for the game's word.
    pub progress: f64,
}
