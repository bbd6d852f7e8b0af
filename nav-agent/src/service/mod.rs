//! Takes the requests of the game and of agents to their answers.

mod agents;
mod cache;
mod handles;
mod scheduler;

pub(crate) use agents::AgentTickets;
pub(crate) use handles::Requests;
pub(crate) use scheduler::{Owner, Scheduler};
