//! Baked, streamed and editable worlds of worldnav.
//!
//! [`bake()`] turns a [`CellSource`] and a [`WorldSpec`] into a folder of files. A [`World`] opens
//! that folder and loads its pages as they are needed, under a memory budget. A [`Searcher`]
//! answers queries on a [`Snapshot`], which a commit of [`Change`]s replaces.
//!
//! ```
//! use nav_core::Cell;
//! use nav_stream::World;
//!
//! # let mut cells = nav_core::Patch::new(nav_core::Rect::new(0, 0, 999, 19));
//! # (0..20).for_each(|y| cells.terrain_row_mut(y, 0).fill(nav_core::Terrain::GROUND));
//! # let folder = tempfile::tempdir()?;
//! # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
//! let world = World::open(&folder)?;
//! let route = world.route(Cell::new(10, 10), Cell::new(900, 10))?;
//! assert!(route.status().has_route());
//! assert_eq!(route.cost(), 890.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bake;
mod base;
mod cache;
mod cell_source;
mod change;
mod error;
mod filter;
mod format;
#[doc(hidden)]
pub mod geometry;
mod overlay;
mod packing;
mod paging;
mod query;
mod reader;
mod recipe;
mod save;
mod searcher;
mod snapshot;
mod sources;
mod spec;
mod storage;
mod survey;
mod verify;
mod world;

pub use bake::{BakeOptions, BakeReport, MAX_CHUNKS, Progress, bake};
pub use base::{PageState, Pin};
pub use cache::{Share, StreamConfig, StreamStats};
pub use cell_source::CellSource;
pub use change::{
    Applied, Change, Commit, Effect, Floors, Impact, MAX_CHANGE_AREA, MAX_CHANGE_SIDE,
    MAX_COST_FACTOR, MAX_POLYGON_POINTS, Obstacle, ObstacleId, Shape,
};
pub use error::{Error, SourceError};
pub use filter::{Filter, Tag};
pub use format::codec::FORMAT_VERSION;
pub use paging::PageKey;
pub use query::{Answer, PathOptions, Query, QuerySolver, RayHit, Reached, Wall, WorldPath};
pub use reader::{Reader, Slant, Stand};
pub use save::{Loaded, MAX_SAVE_BYTES, Misfit};
pub use searcher::Searcher;
pub use snapshot::Snapshot;
pub use sources::{Geometry, Level, MAX_SOURCE_SIDE, MAX_SOURCE_SIZE, Plot, Source, SourceId};
pub use spec::{
    Link, MAX_CLUSTER_LINKS, MAX_LEAF_LINK_ENDS, MAX_LINK_COST, MAX_LINKS, MAX_PROFILES, Marker,
    Profile, ProfileId, WorldSpec,
};
pub use storage::{Blob, Folder, Pack, Storage};
pub use survey::{Inventory, Survey};
pub use world::World;
