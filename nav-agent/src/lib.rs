//! Requests, agents and crowds of worldnav, under a frame budget.
//!
//! A game opens a [`World`](nav_stream::World), hands it to a [`Navigator`], and calls
//! [`update`](Navigator::update) once a frame. Files are read and long routes are searched on other
//! threads, so the frame takes no more than the [`FrameBudget`] that it is given.

mod agent;
mod background;
mod clock;
mod command;
mod config;
mod context;
mod counters;
mod crowd;
mod error;
mod event;
mod group;
mod history;
mod meter;
mod navigator;
mod request;
mod streaming;

pub use agent::{
    AgentCommand, AgentCorner, AgentError, AgentEvent, AgentEventKind, AgentId, AgentOptions,
    AgentState, AgentStatus, Agents, MAX_SPEED, Motion,
};
pub use background::Helper;
pub use command::{Applied, Command};
pub use config::{NavigatorConfig, Threads};
pub use counters::{Counters, PhaseTimes, RouteCounters};
pub use error::Error;
pub use event::Event;
pub use meter::FrameBudget;
pub use navigator::Navigator;
pub use request::{Priority, Request, RequestId, RequestState};
pub use streaming::{Anchor, AnchorId};
