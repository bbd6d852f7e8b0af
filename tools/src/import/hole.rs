//! Shapes that are cut out of heightmaps, for the way into a cellar or a cave.

use super::config::WorldConfig;
use super::error::{Result, ensure};
use super::stack::{Digest, Source, Underlay};
use nav_core::{Cell, Patch, Point, Rect, Surface};
use nav_stream::{Shape, WorldSpec};

/// Takes away the ground of the heightmap just before it.
#[derive(Debug)]
pub(super) struct Hole {
    shape: Shape,
    area: Rect,
}

impl Hole {
    /// The volumes that are holes.
    pub(super) fn all_in(config: &WorldConfig, spec: &WorldSpec) -> Result<Vec<Self>> {
        let holes = config.volume.iter().filter(|volume| volume.get_ref().hole).map(|volume| {
            let (offset, volume) = (volume.span().start, volume.get_ref());
            let hole = || {
                let has_effect = volume.terrain.is_some() || volume.cost.is_some() || volume.fill;
                ensure!(
                    !has_effect && volume.layer.is_none() && volume.heights.is_none(),
                    "a volume with `hole` takes only a shape"
                );
                super::outline::of(volume, spec)
                    .map(|(shape, _)| Self { area: shape.bounds(), shape })
            };
            hole().map_err(|error| config.blame(error, offset))
        });
        holes.collect()
    }

    /// The part of it that lies in a heightmap's `area`.
    pub(super) fn within(&self, area: Rect) -> Option<Self> {
        Some(Self { area: self.area.intersection(area)?, shape: self.shape.clone() })
    }
}

impl Source for Hole {
    fn areas(&self) -> Vec<Rect> {
        vec![self.area]
    }

    fn paint(&self, patch: &mut Patch, _: &mut Underlay) -> Result<()> {
        let Some(area) = self.area.intersection(patch.rect()) else { return Ok(()) };
        self.shape.spans(area, |span| {
            // A cell keeps its ground unless its centre is cut out, and not merely on the rim.
            let is_inside = |cell: &Cell| {
                let Point { x, y } = cell.centre();
                [-1e-3, 1e-3]
                    .iter()
                    .all(|by| self.shape.distance(Point::new(x + by, y + by)) == 0.0)
            };
            for cell in span.cells().filter(is_inside) {
                patch.set(cell, Surface::default());
                patch.unmeasure(cell);
            }
        });
        Ok(())
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        if self.area.intersection(area).is_some() {
            digest.add(Digest::of_settings(self));
        }
    }

    fn advice(&self) -> &'static str {
        "a volume with `hole` takes away a heightmap's ground"
    }
}
