//! The one type that every change is a value of.

use super::{Obstacle, ObstacleId, Shape};
use crate::{Error, Link, Source, SourceId};
use nav_core::{Cell, LinkId, Rect, Terrain};
use serde::{Deserialize, Serialize};

/// One change to a world. Queries see it after the next commit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// Overwrites the terrain of cells, which keep their heights. All must lie in the world.
    Edit {
        /// The first cell of the first row. Its layer is the one that changes.
        at: Cell,
        /// The new terrains. Rows may differ in length.
        rows: Vec<Vec<Terrain>>,
    },
    /// An [`Edit`](Self::Edit) that gives a whole rectangle one terrain.
    Fill {
        /// The cells.
        rect: Rect,
        /// Their layer.
        layer: u8,
        /// Their new terrain.
        terrain: Terrain,
    },
    /// Takes back the edits in a rectangle, on every layer. Obstacles stay.
    Revert {
        /// The cells. They may reach outside the world.
        rect: Rect,
    },
    /// Adds an obstacle, and gives [`Applied::Obstacle`].
    AddObstacle(Obstacle),
    /// Gives an obstacle another shape or place.
    MoveObstacle {
        /// The obstacle.
        id: ObstacleId,
        /// Its new shape.
        shape: Shape,
    },
    /// Replaces an obstacle, which keeps its handle.
    SetObstacle {
        /// The obstacle.
        id: ObstacleId,
        /// What it becomes.
        obstacle: Obstacle,
    },
    /// Removes an obstacle.
    RemoveObstacle(ObstacleId),
    /// Adds a link, and gives [`Applied::Link`].
    AddLink(Link),
    /// Replaces an added link, which keeps its handle.
    SetLink {
        /// The link.
        id: LinkId,
        /// What it becomes.
        link: Link,
    },
    /// Switches a baked or added link on or off.
    SwitchLink {
        /// The link.
        id: LinkId,
        /// Whether it can be taken.
        enabled: bool,
    },
    /// Removes an added link.
    RemoveLink(LinkId),
    /// Takes back every change, as for a new game. Generated land stays.
    Reset,
    /// Adds geometry, and gives [`Applied::Source`].
    AddSource(Source),
    /// Moves or replaces a source, which keeps its handle and its place in the order.
    SetSource {
        /// The source.
        id: SourceId,
        /// What it becomes.
        source: Source,
    },
    /// Removes a source.
    RemoveSource(SourceId),
    /// Takes away a baked part that was marked removable, or brings it back.
    SwitchPart {
        /// Its name.
        name: String,
        /// Whether it stands.
        present: bool,
    },
    /// Has the [generator](crate::World::set_generator) make the chunks that a rectangle touches.
    Generate {
        /// The cells. They may reach outside the world.
        rect: Rect,
    },
}

impl Change {
    /// An [`Edit`](Self::Edit) from rows of map characters: `.` and `G` are ground, `S` is swamp,
    /// `W` is water, and `@`, `O` and `T` are blocked.
    ///
    /// # Errors
    /// [`Error::Invalid`] for any other character.
    pub fn from_map_rows(at: Cell, rows: &[impl AsRef<str>]) -> Result<Self, Error> {
        let terrain = |row: usize, (column, character): (usize, char)| {
            u8::try_from(character).ok().and_then(Terrain::from_map_char).ok_or_else(|| {
                Error::Invalid(format!(
                    "row {row}, column {column}: {character:?} is no map character; use .GSW@OT"
                ))
            })
        };
        let rows = rows.iter().enumerate().map(|(row, text)| {
            text.as_ref().chars().enumerate().map(|character| terrain(row, character)).collect()
        });
        Ok(Self::Edit { at, rows: rows.collect::<Result<_, _>>()? })
    }
}

/// What applying a [`Change`] gives back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Applied {
    /// The change made no new handle.
    Done,
    /// The handle of the new obstacle.
    Obstacle(ObstacleId),
    /// The handle of the new link.
    Link(LinkId),
    /// The handle of the new source.
    Source(SourceId),
}
