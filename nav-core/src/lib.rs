//! Cells, costs and grid searches of worldnav. This crate knows no files and no threads.
//!
//! Data flows one way. A [`Patch`] holds the [`Surface`]s that designers made, a profile's
//! [`Rules`] turn them into one [`Tile`] per [`Leaf`], and every search reads tiles through the
//! [`Grid`] trait. Searches spend a [`Budget`] and can be resumed after any [`Pause`].

mod budget;
mod cell;
mod cost;
mod dir;
mod dstar;
mod estimate;
mod field;
mod flat;
mod grid;
mod link;
mod patch;
mod path;
pub mod plane;
mod rect;
mod rules;
mod search;
mod sight;
mod smooth;
mod stretch;
mod tile;
mod transform;

pub use budget::{Budget, Pause};
pub use cell::{Cell, LEAF_CELLS, LEAF_SIDE, Leaf, MAX_COORDINATE, MAX_LAYERS, Point};
pub use cost::{CellCost, Cost};
pub use dir::{Dir, Moves};
pub use dstar::{DStar, Exit, PagePool};
pub use estimate::{Beacon, Estimate};
pub use field::Field;
pub use flat::FlatGrid;
pub use grid::Grid;
pub use link::{LinkEnd, LinkId, Shortcut};
pub use patch::{Patch, Surface, Terrain};
pub use path::{Path, Waypoint};
pub use rect::Rect;
pub use rules::{Body, MAX_RADIUS, Rules};
pub use search::{
    AStar, BoxSearch, ExactOptions, ExactSearch, NearestPassable, Outcome, Visit, straight_walk,
};
pub use sight::{Ray, Sight, line_of_sight};
pub use smooth::{Corner, SmoothOptions, Smoother};
pub use tile::{Malformed, Tile};
pub use transform::{Space, Transform, Up};
