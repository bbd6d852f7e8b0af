//! What an update tells the game.

use crate::game::with_world;
use crate::memory::Buffer;
use crate::{AgentId, Cell, LinkId, QueryId, RequestId, Status, WorldId};
use nav_agent::{AgentEvent, AgentEventKind, Event};
use std::mem::MaybeUninit;

/// What has happened. Later versions may add kinds: pass over those that you don't know.
#[repr(u8)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EventKind {
    /// `agent` has reached its goal, or caught up with its target.
    #[default]
    Arrived,
    /// No way leads to the destination of `agent`. It sets off by itself when one opens.
    Unreachable,
    /// A change has put `agent` on another way, which costs `remaining`.
    Rerouted,
    /// `agent` stands at `link`, which leads `from` here `to` there.
    LinkReached,
    /// `agent` has come out at the far end of `link`.
    LinkCrossed,
    /// `agent` can't get `to` a cell, and looks for a way round.
    Stuck,
    /// The agent that `agent` chased was removed.
    TargetLost,
    /// `request` has its answer.
    Answered,
    /// `request` can't be answered. Polling it gives the cause.
    RequestFailed,
    /// Changes have been committed.
    Committed,
    /// A file can't be read, and will be tried again. The log has the cause.
    LoadFailed,
    /// A query has its answer, or has failed. The bits of its handle are in `request`.
    QueryDone,
}

/// Something that happened in an update. The fields that its kind doesn't name are zero.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct WorldEvent {
    /// What.
    pub kind: EventKind,
    /// To which agent.
    pub agent: AgentId,
    /// To which request.
    pub request: RequestId,
    /// At which link.
    pub link: LinkId,
    /// The link's near end.
    pub from: Cell,
    /// The link's far end, or the cell that the agent is stuck before.
    pub to: Cell,
    /// The cost of the agent's new way.
    pub remaining: f64,
}

impl WorldEvent {
    fn of(event: &Event) -> Option<Self> {
        let plain = |kind| Self { kind, ..Self::default() };
        Some(match *event {
            Event::Agent(event) => Self::of_agent(event)?,
            Event::Answered(id) => Self { request: id.into(), ..plain(EventKind::Answered) },
            Event::Failed(id) => Self { request: id.into(), ..plain(EventKind::RequestFailed) },
            Event::QueryDone(id) => {
                let request = RequestId { bits: QueryId::from(id).bits };
                Self { request, ..plain(EventKind::QueryDone) }
            }
            Event::Committed { .. } => plain(EventKind::Committed),
            Event::LoadFailed { .. } => plain(EventKind::LoadFailed),
            _ => return None,
        })
    }

    fn of_agent(event: AgentEvent) -> Option<Self> {
        use AgentEventKind::*;
        let plain = |kind| Self { kind, agent: event.agent.into(), ..Self::default() };
        Some(match event.kind {
            Arrived => plain(EventKind::Arrived),
            Unreachable => plain(EventKind::Unreachable),
            Rerouted { remaining } => Self { remaining, ..plain(EventKind::Rerouted) },
            LinkReached { link, from, to } => {
                let (link, from, to) = (link.into(), from.into(), to.into());
                Self { link, from, to, ..plain(EventKind::LinkReached) }
            }
            LinkCrossed { link } => Self { link: link.into(), ..plain(EventKind::LinkCrossed) },
            Stuck { before } => Self { to: before.into(), ..plain(EventKind::Stuck) },
            TargetLost => plain(EventKind::TargetLost),
            _ => return None,
        })
    }
}

/// Copies the events of the last update. They can be read until the next.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn worldnav_get_events(
    world: WorldId,
    buffer: *mut WorldEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> Status {
    with_world(world, |game| {
        // SAFETY: the crate's contract.
        let buffer = unsafe { Buffer::new(buffer, capacity, count) }?;
        buffer.finish(game.nav.navigator().events().iter().filter_map(WorldEvent::of))
    })
}
