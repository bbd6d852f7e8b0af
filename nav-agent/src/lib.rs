//! Requests, agents and crowds of worldnav, under a frame budget.

mod agent;
mod crowd;

pub use agent::{
    AgentCommand, AgentError, AgentEvent, AgentEventKind, AgentId, AgentOptions, AgentState,
    AgentStatus, MAX_SPEED, Motion,
};
