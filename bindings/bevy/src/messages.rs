//! What the plugin tells a game. Read each with a `MessageReader`.

use bevy_ecs::prelude::*;
use worldnav::nav_agent::{AgentEventKind, Error, Event};

/// Something has happened to an entity with a [`NavAgent`](crate::NavAgent).
#[derive(Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavEvent {
    /// To whom.
    pub entity: Entity,
    /// What. Its places and costs are in cells.
    pub kind: AgentEventKind,
}

/// Any other event of the navigator: a commit, an answer to a request, or a file that failed.
#[derive(Message, Clone, Debug, PartialEq)]
pub struct NavWorldEvent(pub Event);

/// A component was refused. It is tried again when it or the world changes.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct NavFailure {
    /// Whose.
    pub entity: Entity,
    /// Why.
    pub error: Error,
}
