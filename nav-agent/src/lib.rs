//! Requests, agents and crowds of worldnav, under a frame budget.
//!
//! A game opens a [`World`](nav_stream::World), hands it to a [`Navigator`], and calls
//! [`update`](Navigator::update) once a frame. Files are read and long routes are searched on other
//! threads, so the frame takes no more than the [`FrameBudget`] that it is given.
//!
//! ```
//! use nav_agent::{AgentEventKind, AgentOptions, Event, FrameBudget, Navigator, NavigatorConfig};
//! use nav_core::Cell;
//! use nav_stream::World;
//! use std::time::Duration;
//!
//! # let mut cells = nav_core::Patch::new(nav_core::Rect::new(0, 0, 99, 49));
//! # (0..50).for_each(|y| cells.terrain_row_mut(y, 0).fill(nav_core::Terrain::GROUND));
//! # let folder = tempfile::tempdir()?;
//! # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
//! let mut navigator = Navigator::new(World::open(folder.path())?, NavigatorConfig::default())?;
//! let guard = navigator.spawn(Cell::new(2, 2), AgentOptions::with_speed(3.0))?;
//! navigator.send(guard, Cell::new(90, 40))?;
//!
//! let budget = FrameBudget::Time(Duration::from_millis(1));
//! 'game: loop {
//!     for event in navigator.update(1.0 / 60.0, budget)? {
//!         if matches!(event, Event::Agent(it) if it.kind == AgentEventKind::Arrived) {
//!             break 'game;
//!         }
//!     }
//! }
//! assert_eq!(navigator.agents().status(guard).unwrap().position.cell(), Cell::new(90, 40));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Items that are hidden from these pages serve worldnav's own tests, and may change in any release.

mod agent;
mod background;
mod cache_hint;
mod clock;
mod command;
mod config;
mod connectivity;
mod counters;
pub mod debug;
mod error;
mod event;
mod field;
mod grids;
mod history;
mod meter;
mod navigator;
mod queries;
mod request;
mod service;
mod streaming;

pub use agent::{
    AgentCommand, AgentCorner, AgentError, AgentEvent, AgentEventKind, AgentId, AgentOptions,
    AgentPose, AgentState, AgentStatus, Agents, Corner, Formation, GroupOrder, MAX_SPEED,
    MAX_TARGET_POINTS, Motion, OnLink, Order, SavedAgents, Target,
};
pub use background::Helper;
pub use command::{Applied, Command};
pub use config::{NavigatorConfig, Threads};
pub use counters::{Counters, PhaseTimes, RouteCounters};
pub use error::Error;
pub use event::Event;
pub use field::{FieldId, Flow};
pub use meter::FrameBudget;
pub use navigator::Navigator;
pub use queries::QueryId;
pub use request::{Priority, Request, RequestId, RequestState};
pub use streaming::{Anchor, AnchorId};
