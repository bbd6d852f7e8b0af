//! The navigator, driven as a game would drive it.

mod agents;
mod faults;
mod lockstep;
mod requests;
mod sharing;
mod staleness;
mod streaming;
mod town;
