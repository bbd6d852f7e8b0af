//! Searches and loads, on whichever threads there are.
//!
//! All threads meet at one [`JobQueue`]. Its lock guards only queues: nothing is searched, read or
//! unmapped under it. A search that misses a page is parked, and the loader that brings the page
//! makes it runnable again, so neither a worker nor the game's thread ever waits for a disk.

mod courtesy;
mod crew;
mod job;
mod loads;
mod pool;
mod queue;
mod recheck;
mod round;
mod runnable;

pub(crate) use crew::Crew;
pub(crate) use job::{Job, Task};
pub(crate) use loads::{Arrival, Need};
pub use pool::Helper;
pub(crate) use pool::Pool;
pub(crate) use queue::JobQueue;
pub(crate) use runnable::{MIN_SEARCHES, Turn};
