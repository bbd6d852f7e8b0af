//! Searching the graph: the coarse route, its refinement, and the nearest reachable cell.

mod beeline;
mod coarse;
mod heuristic;
mod nearest;
mod planner;
mod queue;
mod refine;
mod rows;
mod scope;
mod terminals;
mod visits;

pub use planner::Planner;
