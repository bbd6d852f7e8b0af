//! The navigator, driven as a game would drive it.

mod faults;
mod requests;
mod sharing;
mod staleness;
mod streaming;
mod town;
