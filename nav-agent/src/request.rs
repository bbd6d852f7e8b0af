//! Routes that are asked for now and answered in a later update.

use crate::Error;
use nav_core::Cell;
use nav_hpa::{Route, RouteOptions};
use nav_stream::ProfileId;
use serde::{Deserialize, Serialize};

slotmap::new_key_type! {
    /// Names a request. It is stale once the request is released.
    pub struct RequestId;
    /// Names a search for a route, a game's or an agent's, until it is answered or cancelled.
    pub(crate) struct TicketId;
}

/// How soon a route is wanted. Of 16 turns, high gets 12, normal 3 and low 1, so none starves.
/// A turn that one has no use for goes to the highest that has.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Priority {
    /// Nobody is watching.
    Low,
    /// The default.
    #[default]
    Normal,
    /// The player is waiting.
    High,
}

/// What route is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Request {
    /// The start.
    pub from: Cell,
    /// The goal.
    pub to: Cell,
    /// Who walks. Default [`ProfileId::DEFAULT`].
    pub profile: ProfileId,
    /// The mode and its options.
    pub options: RouteOptions,
    /// Default [`Priority::Normal`].
    pub priority: Priority,
    /// Whether the answer may come from the cache, or share the trunk of a route with nearby ends
    /// and be up to 2% dearer for it. Exact routes share no trunk. Default true.
    pub shared: bool,
}

impl Request {
    /// A request for the full route from `from` to `to`.
    pub fn new(from: Cell, to: Cell) -> Self {
        let (profile, options, priority) = Default::default();
        Self { from, to, profile, options, priority, shared: true }
    }
}

/// How far a request has got.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum RequestState<'a> {
    /// It waits for its turn, for budget or for a file.
    Pending,
    /// The answer, which holds in the world as it is now. Its status may be "unreachable".
    Ready(&'a Route),
    /// It can't be answered. A new request tries again.
    Failed(&'a Error),
}

/// Deals turns to the priorities.
#[derive(Debug, Default)]
pub(crate) struct RoundRobin(u8);

impl RoundRobin {
    /// The next to have a turn, among those that `want` one.
    pub(crate) fn pick(&mut self, want: impl Fn(Priority) -> bool) -> Option<Priority> {
        let turn = (self.0 + 1) % 16;
        let favoured = match turn {
            0 => Priority::Low,
            4 | 8 | 12 => Priority::Normal,
            _ => Priority::High,
        };
        let order = [favoured, Priority::High, Priority::Normal, Priority::Low];
        order.into_iter().find(|&priority| want(priority)).inspect(|_| self.0 = turn)
    }
}
