//! Avoidance, groups and squads, through the navigator.

mod armies;
mod bodies;
mod fields;
mod formations;
mod groups;
mod jams;
mod squads;
mod stage;
