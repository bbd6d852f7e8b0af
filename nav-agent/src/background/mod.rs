//! Searches and loads, on whichever threads there are.
//!
//! All threads meet at one [`Board`]. Its lock guards only queues: nothing is searched, read or
//! unmapped under it. A search that misses a page is parked, and the loader that brings the page
//! makes it runnable again, so neither a worker nor the game's thread ever waits for a disk.

mod board;
mod courtesy;
mod job;
mod loads;
mod pool;
mod queue;
mod recheck;
mod round;

pub(crate) use board::Board;
pub(crate) use job::{Job, Task};
pub(crate) use loads::{Arrival, Need};
pub use pool::Helper;
pub(crate) use pool::Pool;
pub(crate) use queue::{MIN_DESKS, Turn};
