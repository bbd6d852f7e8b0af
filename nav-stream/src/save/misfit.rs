//! What a save holds that a later bake has no place for.

use crate::{Link, ObstacleId, SourceId};
use nav_core::{Cell, LinkId, Rect, Space};
use std::fmt;

/// Something in a save that doesn't fit the bake that it was loaded onto. The rest is loaded.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Misfit {
    /// Cells have another size now. All changes stay on their cells, so they move in metres.
    CellSize {
        /// The size in the save, in metres.
        saved: f64,
        /// The world's.
        baked: f64,
    },
    /// The cells lie elsewhere in the engine now. All changes stay on their cells, so they move too.
    Space {
        /// Where they lay in the save.
        saved: Space,
        /// Where they lie in the world.
        baked: Space,
    },
    /// Edited cells lie outside the world now, and were dropped.
    EditsOutside {
        /// How many.
        cells: u64,
        /// The rectangle round them.
        area: Rect,
    },
    /// Edited cells have a terrain that the world no longer has, and were dropped.
    EditsOfLostTerrain {
        /// How many.
        cells: u64,
        /// The terrain's name.
        terrain: String,
    },
    /// Ground has a terrain that the world no longer has, and was removed.
    GroundOfLostTerrain {
        /// Its handle, which is stale now.
        id: ObstacleId,
        /// The terrain's name.
        terrain: String,
    },
    /// An obstacle that was on the map lies off it now. It was kept.
    ObstacleOutside(ObstacleId),
    /// An added link was removed: it ends outside the world now, or where too many others do.
    LinkRemoved {
        /// Its handle, which is stale now.
        id: LinkId,
        /// Why it can't be added.
        reason: String,
    },
    /// An added link ends where the bake has no ground. It was kept, but can't be taken.
    LinkWithoutGround {
        /// Its handle.
        id: LinkId,
        /// The end.
        at: Cell,
    },
    /// A baked link that had been switched is no longer baked.
    BakedLinkGone(Link),
    /// A source was removed.
    SourceRemoved {
        /// Its handle, which is stale now.
        id: SourceId,
        /// Why it can't be added.
        reason: String,
    },
    /// The bake has no removable part of this name any more.
    PartGone(String),
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CellSize { saved, baked } => {
                write!(f, "cells were {saved} m wide and are {baked} m now")
            }
            Self::Space { saved, baked } if saved.origin != baked.origin => {
                write!(f, "the origin was {:?} and is {:?} now", saved.origin, baked.origin)
            }
            Self::Space { .. } => write!(f, "the engine's axes or units are not what they were"),
            Self::EditsOutside { cells, area: Rect { x0, y0, x1, y1 } } => write!(
                f,
                "dropped {cells} edited cells from [{x0}, {y0}] to [{x1}, {y1}], outside the world"
            ),
            Self::EditsOfLostTerrain { cells, terrain } => {
                write!(f, "dropped {cells} edited cells, as there is no terrain {terrain:?}")
            }
            Self::GroundOfLostTerrain { id, terrain } => {
                write!(f, "removed obstacle {}, as there is no terrain {terrain:?}", id.to_bits())
            }
            Self::ObstacleOutside(id) => {
                write!(f, "obstacle {} lies outside the world", id.to_bits())
            }
            Self::LinkRemoved { id, reason } => write!(f, "removed link {}: {reason}", id.0),
            Self::LinkWithoutGround { id, at } => {
                write!(f, "link {} ends at {at}, where there is no ground", id.0)
            }
            Self::SourceRemoved { id, reason } => {
                write!(f, "removed source {}: {reason}", id.to_bits())
            }
            Self::PartGone(name) => write!(f, "the removed part {name:?} is no longer removable"),
            Self::BakedLinkGone(Link { name: Some(name), .. }) => {
                write!(f, "the switched link {name:?} is no longer baked")
            }
            Self::BakedLinkGone(Link { from, to, .. }) => {
                write!(f, "the switched link from {from} to {to} is no longer baked")
            }
        }
    }
}
