//! What an update tells the game.

use nav_agent::{AgentEvent, AgentEventKind, AgentId, QueryId};
use nav_core::LinkId;

/// Something that happened in an [`update`](super::Navigation::update).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// It stands on its goal or on a point of its patrol, or has caught up with its target.
    Arrived(AgentId),
    /// It is as near as it can get. It sets off by itself when a way opens.
    Unreachable(AgentId),
    /// A change has put it on another way.
    Rerouted(AgentId),
    /// It has made no progress for a while, and looks for a way round.
    Stuck(AgentId),
    /// The agent that it chased was removed.
    TargetLost(AgentId),
    /// It stands at the start of a link. Its pose has both ends, and [`LinkId::leap`] tells a jump
    /// or a drop.
    LinkReached(AgentId, LinkId),
    /// It has come out at the far end of a link.
    LinkCrossed(AgentId, LinkId),
    /// A request has its [`answer`](super::Navigation::answer), or has failed.
    Answered(QueryId),
    /// A file can't be read, for this reason. What needs it waits, and it is tried again. Or
    /// the generator has failed, or a source can't be built.
    LoadFailed(String),
}

impl Event {
    /// Whom it has happened to, if to an agent.
    pub fn agent(&self) -> Option<AgentId> {
        match *self {
            Self::Arrived(agent)
            | Self::Unreachable(agent)
            | Self::Rerouted(agent)
            | Self::Stuck(agent)
            | Self::TargetLost(agent)
            | Self::LinkReached(agent, _)
            | Self::LinkCrossed(agent, _) => Some(agent),
            Self::Answered(_) | Self::LoadFailed(_) => None,
        }
    }

    pub(super) fn of(event: &nav_agent::Event) -> Option<Self> {
        Some(match *event {
            nav_agent::Event::Agent(AgentEvent { agent, kind, .. }) => match kind {
                AgentEventKind::Arrived => Self::Arrived(agent),
                AgentEventKind::Unreachable => Self::Unreachable(agent),
                AgentEventKind::Rerouted { .. } => Self::Rerouted(agent),
                AgentEventKind::Stuck { .. } => Self::Stuck(agent),
                AgentEventKind::TargetLost => Self::TargetLost(agent),
                AgentEventKind::LinkReached { link, .. } => Self::LinkReached(agent, link),
                AgentEventKind::LinkCrossed { link } => Self::LinkCrossed(agent, link),
                _ => return None,
            },
            nav_agent::Event::QueryDone(query) => Self::Answered(query),
            nav_agent::Event::LoadFailed { ref message } => Self::LoadFailed(message.clone()),
            _ => return None,
        })
    }
}
