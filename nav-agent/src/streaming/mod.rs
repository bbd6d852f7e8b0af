//! The game thread's side of streaming: which pages it wants, and keeping them once they are in.

mod anchors;
mod pages;

pub(crate) use anchors::Anchors;
pub use anchors::{Anchor, AnchorId};
pub(crate) use pages::{Pages, RETRY_FRAMES};
