//! Agents: bodies that follow routes through a changing world.

mod command;
mod event;
mod options;

pub use command::{AgentCommand, AgentError, AgentId};
pub use event::{AgentEvent, AgentEventKind, AgentState, AgentStatus};
pub use options::{AgentOptions, MAX_SPEED, Motion};
