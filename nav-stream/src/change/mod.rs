//! Changing a world while it runs.
//!
//! Applying a change writes it to the [`Ledger`], under each leaf that it touches. A commit is a
//! job that builds those leaves again, repairs the clusters above them, and publishes the result
//! as the overlay of a new snapshot. A source's leaves are first built on other threads.

mod building;
mod command;
mod commit;
mod draft;
mod editor;
mod floors;
mod fork;
mod fork_repair;
mod job;
mod leaves;
mod ledger;
mod links;
mod obstacle;
mod raster;
mod runs;
mod shape;
mod sources;
mod stamp;
mod uncover;

pub use command::{Applied, Change};
pub use commit::{Commit, Impact};
pub use obstacle::{Effect, Floors, MAX_COST_FACTOR, Obstacle, ObstacleId};
pub use shape::{MAX_CHANGE_AREA, MAX_CHANGE_SIDE, MAX_POLYGON_POINTS, Shape};

pub(crate) use editor::Editor;
pub(crate) use ledger::Ledger;
pub(crate) use links::LinkKey;
pub(crate) use runs::Run;
pub(crate) use sources::admit;

use crate::error::require;
use crate::{Error, WorldSpec};
use nav_core::{Leaf, MAX_LAYERS, Rect, Terrain};

/// The leaves that `rect` touches, each with its part of it.
pub(crate) fn split(rect: Rect) -> impl Iterator<Item = (Leaf, Rect)> {
    rect.leaves().filter_map(move |leaf| Some((leaf, rect.intersection(leaf.rect())?)))
}

fn validate_layer(layer: u8) -> Result<(), Error> {
    require!(layer < MAX_LAYERS, "there is no layer {layer}; the highest is {}", MAX_LAYERS - 1);
    Ok(())
}

fn validate_terrain(Terrain(id): Terrain, spec: &WorldSpec) -> Result<(), Error> {
    let count = spec.terrains.len();
    require!(usize::from(id) < count, "there is no terrain {id}; the world has {count}");
    Ok(())
}
