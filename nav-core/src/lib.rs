//! Cells, costs and grid searches of worldnav. This crate knows no files and no threads.
//!
//! Data flows one way. A [`Patch`] holds the [`Surface`]s that designers made, a profile's
//! [`Rules`] turn them into one [`Tile`] per [`Leaf`], and every search reads tiles through the
//! [`Grid`] trait. Searches spend a [`Budget`] and can be resumed after any [`Pause`].
//!
//! ```
//! use nav_core::{Budget, Cell, ExactOptions, ExactSearch, FlatGrid, Path, Rect, Surface};
//!
//! let mut grid = FlatGrid::from_rows(&[".....", ".....", "....."]);
//! grid.fill(Rect::new(2, 0, 2, 1), 0, Surface::default());
//!
//! let (mut search, mut path) = (ExactSearch::default(), Path::default());
//! search.start(Cell::new(0, 0), &[Cell::new(4, 0)], ExactOptions::default());
//! search.step(&mut grid, &mut Budget::unlimited(), &mut path)?;
//! assert!(path.cells().any(|cell| cell == Cell::new(2, 2)));
//! # Ok::<(), nav_core::Pause>(())
//! ```
//!
//! Items that are hidden from these pages serve worldnav's other crates, and may change in any
//! release.

mod budget;
mod cell;
mod cost;
mod dir;
mod dstar;
mod estimate;
mod field;
mod fit;
mod flat;
mod grid;
mod leap;
mod link;
mod patch;
mod path;
#[doc(hidden)]
pub mod plane;
mod pull;
mod rect;
mod rules;
mod search;
mod shortcuts;
mod sight;
mod smooth;
mod stretch;
mod tile;
mod transform;

pub use budget::{Budget, Pause};
pub use cell::{Cell, LEAF_SIDE, Leaf, MAX_COORDINATE, MAX_LAYERS, Point};
pub use cost::{CellCost, Cost};
pub use dir::{Dir, Moves};
pub use dstar::{DStar, Exit, PagePool};
pub use fit::Obstruction;
pub use flat::FlatGrid;
pub use grid::Grid;
pub use leap::Leap;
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
pub use tile::Tile;
pub use transform::{Space, Transform, Up};

#[doc(hidden)]
pub use {
    cell::LEAF_CELLS,
    estimate::{Beacon, Estimate},
    field::Field,
    fit::Fit,
    patch::RowMut,
    pull::{Knot, Puller},
    shortcuts::{ShortcutBound, ShortcutTree},
    tile::Malformed,
};
