//! Everything that can go wrong in a navigator.

use crate::{AgentError, AnchorId, FieldId, QueryId, RequestId};
use nav_stream::{PageKey, ProfileId};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

/// Why a command was refused, or why a request failed. Its text is complete, causes included.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The world refused a change, or a file can't be read.
    #[error(transparent)]
    World(#[from] nav_stream::Error),
    /// An order to an agent was refused.
    #[error(transparent)]
    Agent(#[from] AgentError),
    /// As many requests are held as [`max_requests`](crate::NavigatorConfig::max_requests) allows.
    #[error("the queue is full with {0} requests; release those that are answered")]
    QueueFull(usize),
    /// The request was released, or belongs to another navigator.
    #[error("there is no such request")]
    StaleRequest(RequestId),
    /// The anchor was removed, or belongs to another navigator.
    #[error("there is no such anchor")]
    StaleAnchor(AnchorId),
    /// The world has fewer profiles.
    #[error("the world has no profile number {}", .0.index())]
    UnknownProfile(ProfileId),
    /// A number is NaN or outside its range.
    #[error("{name} is {value}, but must be from 0 to {max}")]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// The number.
        value: f64,
        /// The most that it may be.
        max: f64,
    },
    /// A read outlasted the [`load_timeout`](crate::NavigatorConfig::load_timeout). It goes on,
    /// so trying again later may work.
    #[error("reading {page} has stalled for more than {timeout:?}")]
    Stalled {
        /// What was to be read.
        page: PageKey,
        /// How long it was given.
        timeout: Duration,
    },
    /// A search or the storage panicked, with this message. Other work is unharmed.
    #[error("a worker panicked: {0}")]
    Panicked(String),
    /// The system refused a thread.
    #[error("a thread can't be started: {0}")]
    Thread(Arc<std::io::Error>),
    /// The query was released, or belongs to another navigator.
    #[error("there is no such query")]
    StaleQuery(QueryId),
    /// A query needs a page whose read has failed, as an event has told.
    #[error("{0} can't be read")]
    Unreadable(PageKey),
    /// The flow field was removed, or belongs to another navigator.
    #[error("there is no such field")]
    StaleField(FieldId),
}

impl Error {
    /// Checks that `value` is from 0 to `max`.
    pub(crate) fn within(name: &'static str, value: f64, max: f64) -> Result<(), Self> {
        match (0.0..=max).contains(&value) {
            true => Ok(()),
            false => Err(Self::OutOfRange { name, value, max }),
        }
    }

    /// Runs `work`, and gives its panic as an error. Discard whatever it was changing then.
    pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Self> {
        catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let message = formatted.or(panic.downcast_ref::<&str>().copied());
            Self::Panicked(message.unwrap_or("no message").into())
        })
    }
}
