//! Which of the surfaces above one another a picture shows, and what that hides.

use nav_core::{Cell, Grid, MAX_LAYERS, Pause, Terrain};
use nav_stream::{Effect, Floors, Obstacle, Reader};

/// How the surface to show is chosen in each column of cells.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Floor {
    /// The highest that the profile can stand on.
    HighestPassable,
    /// The one with this layer number.
    Layer(u8),
    /// The highest that is not above this many metres. Where all are, the lowest.
    Cut(f32),
}

/// How something lies in relation to the surface on show.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exposure {
    Seen,
    /// Under it.
    Covered,
    /// Above the cut, or on another layer than the chosen one.
    Hidden,
}

impl Floor {
    /// The world as it looks from the sky.
    pub(crate) const TOP: Self = Self::Cut(f32::INFINITY);

    pub(crate) fn layer(self) -> Option<u8> {
        if let Self::Layer(layer) = self { Some(layer) } else { None }
    }

    /// The surface on show in a column.
    pub(crate) fn shown(self, reader: &mut Reader, column: Cell) -> Result<Cell, Pause> {
        let layer = match self {
            Self::Layer(layer) => Some(layer),
            Self::HighestPassable => {
                let tile = reader.tile(column.leaf())?;
                (0..tile.layers()).rfind(|&layer| tile.is_open(column.on(layer)))
            }
            Self::Cut(_) => {
                let mut shown = None;
                for_each_surface(reader, column, |layer, height| {
                    if shown.is_none() || !self.cuts_off(height) {
                        shown = Some(layer);
                    }
                })?;
                shown
            }
        };
        Ok(column.on(layer.unwrap_or(0)))
    }

    /// Whether a surface at `height` lies above the cut.
    pub(crate) fn cuts_off(self, height: Option<f32>) -> bool {
        matches!((self, height), (Self::Cut(cut), Some(height)) if height > cut)
    }

    pub(crate) fn exposure(self, reader: &mut Reader, cell: Cell) -> Result<Exposure, Pause> {
        let shown = self.shown(reader, cell)?;
        Ok(match self {
            _ if cell == shown => Exposure::Seen,
            Self::Layer(_) => Exposure::Hidden,
            _ if cell.layer < shown.layer => Exposure::Covered,
            _ if self.cuts_off(reader.surface(cell)?.height) => Exposure::Hidden,
            _ => Exposure::Seen,
        })
    }

    /// That of the best seen surface which `obstacle` stands on in a column.
    pub(crate) fn exposure_of(
        self,
        reader: &mut Reader,
        obstacle: &Obstacle,
        column: Cell,
    ) -> Result<Exposure, Pause> {
        let mut layers = Vec::new();
        match (obstacle.effect, obstacle.floors) {
            (Effect::Ground { layer, .. }, _) | (_, Floors::Layer(layer)) => layers.push(layer),
            (_, Floors::All) => {}
            _ => for_each_surface(reader, column, |layer, height| {
                layers.extend(stands_on(obstacle, layer, height).then_some(layer));
            })?,
        }
        let each = layers.into_iter().map(|layer| self.exposure(reader, column.on(layer)));
        Ok(each.collect::<Result<Vec<_>, _>>()?.into_iter().min().unwrap_or(Exposure::Seen))
    }
}

/// Whether `obstacle` applies to a surface under its shape.
pub(crate) fn stands_on(obstacle: &Obstacle, layer: u8, height: Option<f32>) -> bool {
    match obstacle.floors {
        Floors::Layer(only) => layer == only,
        Floors::Heights { min, max } => (min..=max).contains(&height.unwrap_or(0.0)),
        _ => true,
    }
}

/// Visits the layer and height of each surface in a column, passable or not, from the lowest.
pub(crate) fn for_each_surface(
    reader: &mut Reader,
    column: Cell,
    mut visit: impl FnMut(u8, Option<f32>),
) -> Result<(), Pause> {
    // A tile's count leaves out layers that are all impassable, such as that of a steep roof.
    let counted = reader.tile(column.leaf())?.layers();
    for layer in 0..MAX_LAYERS {
        let surface = reader.surface(column.on(layer))?;
        if surface.height.is_some() || surface.terrain != Terrain::BLOCKED {
            visit(layer, surface.height);
        } else if layer >= counted {
            break;
        }
    }
    Ok(())
}

/// The surface in the column of `cell` that is nearest to `height`, and its own height. Without
/// heights it is `cell`.
pub(crate) fn level_with(
    reader: &mut Reader,
    cell: Cell,
    height: Option<f32>,
) -> Result<(Cell, Option<f32>), Pause> {
    let (mut best, mut least) = ((cell, None), f32::INFINITY);
    for_each_surface(reader, cell, |layer, other| {
        let gap = height.zip(other).map_or(f32::INFINITY, |(a, b)| (a - b).abs());
        if gap < least {
            (best, least) = ((cell.on(layer), other), gap);
        }
    })?;
    Ok(best)
}
