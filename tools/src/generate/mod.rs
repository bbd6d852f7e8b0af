//! A seeded world of any size, with rivers, bridges, roads, swamps, forests and towns.

mod land;
mod noise;
mod settlement;
#[doc(hidden)]
pub mod valley;

use land::Land;
use nav_core::{Cell, Patch, Rect, Terrain};
use nav_stream::{CellSource, SourceError, WorldSpec};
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

/// The names of the terrains from [`ROAD`] on, and what they cost.
const TERRAINS: [(&str, f64); 4] =
    [("road", 0.8), ("bridge", 0.8), ("forest", f64::INFINITY), ("building", f64::INFINITY)];
const SWAMP_COST: f64 = 3.0;

/// Makes any part of a world on demand, so a bake of any size needs little memory.
///
/// A cell depends on the seed and its place alone: a smaller world is the top left corner of a
/// larger one, on every platform.
///
/// ```
/// use nav_stream::{BakeOptions, bake};
/// use worldnav::generate::Generator;
///
/// # let folder = tempfile::tempdir()?;
/// let generator = Generator::new(7, 300, 200);
/// bake(&generator, &generator.spec(), folder.path(), &BakeOptions::default())?;
/// # anyhow::Ok(())
/// ```
#[derive(Clone, Debug)]
pub struct Generator {
    seed: u64,
    bounds: Rect,
    settlements: Settlements,
}

impl Generator {
    /// A world of `width` × `height` cells, whose first is `[0, 0]`.
    pub fn new(seed: u64, width: u32, height: u32) -> Self {
        let noise = Noise::new(seed);
        Self {
            seed,
            bounds: Rect::sized(Cell::new(0, 0), width, height),
            settlements: Settlements { noise: noise.fork(0), land: Land(noise.fork(1)) },
        }
    }

    /// The description to bake the world with: its terrains, and what `default` pays for them.
    pub fn spec(&self) -> WorldSpec {
        let mut spec = WorldSpec::new(format!("generated-{}", self.seed));
        spec.terrains.extend(TERRAINS.map(|(name, _)| name.to_owned()));
        let costs = TERRAINS.into_iter().chain([("swamp", SWAMP_COST)]);
        spec.profiles[0].costs.extend(costs.map(|(name, cost)| (name.to_owned(), cost)));
        spec
    }

    /// The market squares of the towns in `area`, row by row.
    pub fn towns(&self, area: Rect) -> impl Iterator<Item = Cell> {
        area.intersection(self.bounds).into_iter().flat_map(|area| {
            let centres = self.settlements.towns(area).map(|town| town.centre);
            centres.filter(move |&centre| area.contains(centre))
        })
    }
}

impl CellSource for Generator {
    fn areas(&self) -> Vec<Rect> {
        vec![self.bounds]
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        if let Some(area) = patch.rect().intersection(self.bounds) {
            self.settlements.land.paint(area, patch);
            self.settlements.paint(area, patch);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use twox_hash::XxHash3_128;

    fn read(generator: &Generator, area: Rect) -> Patch {
        let mut patch = Patch::new(area);
        generator.read(&mut patch).unwrap();
        patch
    }

    fn terrains(patch: &Patch, area: Rect) -> Vec<u8> {
        area.cells().map(|cell| patch.get(cell).terrain.0).collect()
    }

    #[test]
    fn a_cell_is_the_same_in_every_patch_and_world_size() {
        let whole = read(&Generator::new(3, 1000, 900), Rect::new(0, 0, 1200, 1200));
        let larger = Generator::new(3, 4_000_000, 900);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let corner = Cell::new(random.i32(-20..880), random.i32(-20..950));
            let area = Rect::sized(corner, random.u32(1..120), random.u32(1..120));
            assert_eq!(terrains(&read(&larger, area), area), terrains(&whole, area), "{area:?}");
        }
    }

    #[test]
    fn every_terrain_occurs_also_at_the_far_end_of_the_largest_world() {
        for corner in [0, (1 << 22) - 1500] {
            let area = Rect::sized(Cell::new(corner, corner), 1500, 1500);
            let generator = Generator::new(1, 1 << 22, 1 << 22);
            let patch = read(&generator, area);
            let cells = terrains(&patch, area);
            for terrain in 0..=BUILDING.0 {
                assert!(cells.contains(&terrain), "no terrain {terrain} at {corner}");
            }
            assert!(generator.towns(area).count() > 3);
            assert!(generator.towns(area).all(|square| patch.get(square).terrain == ROAD));
        }
    }

    #[test]
    fn a_seed_gives_the_same_world_on_every_platform() {
        let area = Rect::new(0, 0, 799, 799);
        let hash = |seed| {
            XxHash3_128::oneshot(&terrains(&read(&Generator::new(seed, 800, 800), area), area))
        };
        assert_eq!(hash(1), 0xb67c41d27111e64b433f736d01bd330e);
        assert_ne!(hash(1), hash(2));
    }
}
