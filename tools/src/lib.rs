//! Navigation for open-world games, in the engine's coordinates and units.
//!
//! A game owns one [`Navigation`], which has a method for each order, query and change.
//!
//! ```
//! use worldnav::{Agent, Event, Navigation};
//!
//! # let mut cells = nav_core::Patch::new(nav_core::Rect::new(0, 0, 39, 9));
//! # (0..10).for_each(|y| cells.terrain_row_mut(y, 0).fill(nav_core::Terrain::GROUND));
//! # let folder = tempfile::tempdir()?;
//! # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
//! let mut nav = Navigation::open(&folder)?;
//! let guard = nav.add_agent([2.0, 0.0, 3.0], Agent::new(1.5))?;
//! nav.go(guard, [30.25, 0.0, 6.5])?;
//! let is_end = |event: &Event| matches!(event, Event::Arrived(_) | Event::Unreachable(_));
//! while !nav.update(1.0 / 60.0)?.iter().any(is_end) {}
//! assert_eq!(nav.pose(guard)?.at, [30.25, 0.0, 6.5]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `tools` adds the command line and what is behind it: `import` reads level
//! files for a bake, `generate` makes up a world, and `script` runs scripts. A game that only opens
//! baked worlds turns it off. Grid games find the cell-level crates re-exported here.
//!
//! Items that are hidden from these pages serve the binary and its tests, and may change in any
//! release.

mod navigation;

pub use nav_agent::debug::Layer;
pub use nav_agent::{
    AgentError, AgentId, AgentPose, AgentState, AnchorId, Corner, Error, FieldId, Flow, Formation,
    FrameBudget, GroupOrder, NavigatorConfig as Config, OnLink, Order, QueryId, Target, Threads,
};
pub use nav_core::{Leap, LinkId};
pub use nav_hpa::Status;
pub use nav_stream::{
    Answer, Filter, Geometry, Level, Misfit, ObstacleId, PathOptions, Plot, Query, RayHit, Reached,
    Source, SourceError, SourceId, Wall, WorldPath, WorldSpec,
};
pub use navigation::{
    Agent, DebugLine, DebugQuad, Drawing, Event, Fixture, Handle, Link, Loaded, Navigation,
    Placement, Queries, Recording, Role, Volume, Way,
};
pub use {nav_agent, nav_core, nav_hpa, nav_stream};

#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod commands;
#[cfg(feature = "tools")]
pub mod generate;
#[cfg(feature = "tools")]
pub mod import;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod picture;
#[cfg(feature = "tools")]
#[doc(hidden)]
pub mod scenario;
#[cfg(feature = "tools")]
pub mod script;
#[cfg(feature = "tools")]
mod view;
