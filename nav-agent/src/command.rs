//! The one type that every call which changes something is a value of.

use crate::{
    AgentCommand, AgentId, Anchor, AnchorId, FieldId, FrameBudget, QueryId, Request, RequestId,
    SavedAgents,
};
use nav_core::LinkId;
use nav_stream::{Change, Filter, Loaded, ObstacleId, ProfileId, Query, SourceId};
use serde::{Deserialize, Serialize};
use std::path::PathBuf;

/// One call of a [`Navigator`](crate::Navigator). In lockstep, the same commands on the same world
/// give the same handles, events, routes and positions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Command {
    /// Notes a change of the world for the next update or commit.
    Change(Change),
    /// Commits every change now, however long that takes, and reads the files that it needs.
    Commit,
    /// Replaces every change with those in a save file, and gives [`Applied::Loaded`]. Like any
    /// change it waits for the next update or commit.
    Load(PathBuf),
    /// [`Load`](Self::Load) from a save's bytes, which a recording then carries along.
    LoadBytes(Vec<u8>),
    /// An order to the agents.
    Agent(AgentCommand),
    /// Asks for a route, and gives [`Applied::Request`].
    Request(Request),
    /// Frees a request's handle, and cancels the request if it is pending.
    Release(RequestId),
    /// Adds an anchor, and gives [`Applied::Anchor`].
    AddAnchor(Anchor),
    /// Gives an anchor another place or radius.
    MoveAnchor(AnchorId, Anchor),
    /// Removes an anchor.
    RemoveAnchor(AnchorId),
    /// One frame. Its events are in [`events`](crate::Navigator::events).
    Update {
        /// The time step, in seconds.
        dt: f64,
        /// What the frame may take.
        budget: FrameBudget,
    },
    /// Gives [`Applied::Profile`]: a profile as it is under a filter.
    Filter(ProfileId, Filter),
    /// Has updates answer a query, and gives [`Applied::Query`].
    Ask(Query, ProfileId),
    /// Frees a query's handle, and cancels the query if it is pending.
    ReleaseQuery(QueryId),
    /// Replaces every agent with those of a save, whose handles are valid again, and gives
    /// [`Applied::Restored`]. It reads the chunks under them, so load and commit the changes first.
    RestoreAgents(SavedAgents),
    /// Adds a flow field that leads to a point in the engine's coordinates, and gives
    /// [`Applied::Field`]. Sample it with [`flow`](crate::Navigator::flow).
    AddField([f64; 3], ProfileId),
    /// Removes a flow field.
    RemoveField(FieldId),
}

impl From<Change> for Command {
    fn from(change: Change) -> Self {
        Self::Change(change)
    }
}

impl From<AgentCommand> for Command {
    fn from(command: AgentCommand) -> Self {
        Self::Agent(command)
    }
}

/// What a [`Command`] gives back.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Applied {
    /// It made no new handle.
    Done,
    /// The handle of the new obstacle.
    Obstacle(ObstacleId),
    /// The handle of the new link.
    Link(LinkId),
    /// The handle of the new agent.
    Agent(AgentId),
    /// The handle of the new request.
    Request(RequestId),
    /// The handle of the new anchor.
    Anchor(AnchorId),
    /// What the save held besides its changes.
    Loaded(Loaded),
    /// The id of the filtered profile.
    Profile(ProfileId),
    /// The handle of the new query.
    Query(QueryId),
    /// The saved agents that this world has no place for, each with the cause.
    Restored(Vec<(AgentId, String)>),
    /// The handle of the new source.
    Source(SourceId),
    /// The handle of the new flow field.
    Field(FieldId),
}

impl From<nav_stream::Applied> for Applied {
    fn from(applied: nav_stream::Applied) -> Self {
        match applied {
            nav_stream::Applied::Obstacle(id) => Self::Obstacle(id),
            nav_stream::Applied::Link(id) => Self::Link(id),
            nav_stream::Applied::Source(id) => Self::Source(id),
            _ => Self::Done,
        }
    }
}
