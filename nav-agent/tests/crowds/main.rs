//! Avoidance, groups and squads, through the navigator.

mod armies;
mod bodies;
mod groups;
mod jams;
mod squads;
mod stage;
