//! What an update tells the game.

use crate::{AgentEvent, QueryId, RequestId};
use serde::{Deserialize, Serialize};

/// Something that happened in an [`update`](crate::Navigator::update).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Something happened to an agent.
    Agent(AgentEvent),
    /// A request has its answer. [`poll`](crate::Navigator::poll) it, then release it.
    Answered(RequestId),
    /// A request can't be answered. Polling it gives the cause; release it and ask again to retry.
    Failed(RequestId),
    /// One or more commits have changed the world since the last update.
    Committed {
        /// The world's revision now.
        revision: u64,
    },
    /// A file that an agent, an anchor or a commit needs can't be read. They wait, and the read is
    /// tried again 60 updates later. Or a generator has failed, or a source can't be built.
    LoadFailed {
        /// The file and the cause.
        message: String,
    },
    /// A query has its [`answer`](crate::Navigator::answer), or has failed.
    QueryDone(QueryId),
}
