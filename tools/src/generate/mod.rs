//! A seeded world of any size, with rivers, bridges, roads, swamps, forests and towns.

mod land;
mod noise;
mod settlement;

use land::Land;
use nav_core::{Cell, Patch, Rect, Terrain};
use noise::Noise;
use settlement::Settlements;

/// Cheaper than open ground.
pub const ROAD: Terrain = Terrain(4);
/// A road over water.
pub const BRIDGE: Terrain = Terrain(5);
/// Impassable.
pub const FOREST: Terrain = Terrain(6);
/// Houses and town walls: impassable.
pub const BUILDING: Terrain = Terrain(7);

/// Makes any part of a world on demand, so a bake of any size needs little memory.
///
/// A cell depends on the seed and its place alone: a smaller world is the top left corner of a
/// larger one, on every platform.
#[derive(Clone, Debug)]
pub struct Generator {
    bounds: Rect,
    settlements: Settlements,
}

impl Generator {
    /// A world of `width` × `height` cells, whose first is `[0, 0]`.
    pub fn new(seed: u64, width: u32, height: u32) -> Self {
        let noise = Noise::new(seed);
        Self {
            bounds: Rect::sized(Cell::new(0, 0), width, height),
            settlements: Settlements { noise: noise.fork(0), land: Land(noise.fork(1)) },
        }
    }

    /// The market squares of the towns in `area`, row by row.
    pub fn towns(&self, area: Rect) -> impl Iterator<Item = Cell> {
        area.intersection(self.bounds).into_iter().flat_map(|area| {
            let centres = self.settlements.towns(area).map(|town| town.centre);
            centres.filter(move |&centre| area.contains(centre))
        })
    }

    /// Fills the part of `patch` that lies in the world.
    pub fn paint(&self, patch: &mut Patch) {
        if let Some(area) = patch.rect().intersection(self.bounds) {
            self.settlements.land.paint(area, patch);
            self.settlements.paint(area, patch);
        }
    }
}
