//! An agent's handle, and what can be wrong with a command.

use nav_core::Cell;

slotmap::new_key_type! {
    /// Names an agent. It is stale once the agent is removed.
    pub struct AgentId;
}

/// Why an [`AgentCommand`](crate::AgentCommand) was refused.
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
    /// An agent can't be put at this point.
    #[error("there is no floor to stand on near {0:?}")]
    NoFloor([f64; 3]),
    /// A facing is zero or upright.
    #[error("the facing {0:?} points no way along the ground")]
    NoDirection([f64; 3]),
    /// The world has no terrain of this name.
    #[error("the world has no terrain named {0:?}")]
    UnknownTerrain(String),
    /// The world refuses the agent's filter, for this reason.
    #[error("{0}")]
    Filter(String),
}

impl AgentError {
    pub(super) fn within(name: &'static str, value: f64, min: f64, max: f64) -> Result<(), Self> {
        let is_within = (min..=max).contains(&value);
        if is_within { Ok(()) } else { Err(Self::OutOfRange { name, value, min, max }) }
    }
}
