//! Searches from cell to cell.

mod astar;
mod blocks;
mod compass;
mod exact;
mod frontier;
mod jps;
mod jump;
mod nearest;
mod options;
mod pages;
mod straight;
mod sweep;
mod window;

pub use astar::AStar;
pub use exact::ExactSearch;
pub use nearest::NearestPassable;
pub use options::{ExactOptions, Outcome, Visit};
pub use straight::straight_walk;
pub use window::BoxSearch;
