//! Searching the graph: the coarse route, its refinement, and the nearest reachable cell.

mod beeline;
mod coarse;
mod nearest;
mod planner;
mod refine;
mod rows;
mod scope;
mod terminals;

pub use planner::Planner;
