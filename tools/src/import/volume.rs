//! Shapes that designers draw over the sources, to change their terrain or cost.

use super::config::VolumeConfig;
use super::error::{Result, ensure, fault};
use super::mask::surcharge;
use super::stack::{Digest, Source, Underlay};
use nav_core::{MAX_LAYERS, Patch, Rect, Surface, Terrain};
use nav_stream::{Shape, WorldSpec};

#[derive(Debug)]
pub(super) struct Volume {
    shape: Shape,
    /// The part of the world that the shape's bounds cover.
    area: Rect,
    effect: Effect,
    settings: u128,
}

#[derive(Debug)]
struct Effect {
    terrain: Option<Terrain>,
    surcharge: u16,
    layer: Option<u8>,
    heights: Option<[f64; 2]>,
    fill: bool,
}

impl Volume {
    /// `terrain` is the one that `config` names.
    pub(super) fn new(
        config: &VolumeConfig,
        terrain: Option<Terrain>,
        world: Rect,
        spec: &WorldSpec,
    ) -> Result<Self> {
        let (shape, heights) = super::outline::of(config, spec)?;
        let Rect { x0, y0, x1, y1 } = world;
        let area = shape.bounds().intersection(world).ok_or_else(|| {
            fault!("the volume lies outside the world, which is [{x0}, {y0}] to [{x1}, {y1}]")
        })?;
        let (layer, fill) = (config.layer, config.fill);
        ensure!(
            terrain.is_some() || config.cost.is_some(),
            "a volume needs a `terrain` or a `cost`"
        );
        ensure!(terrain.is_some() || !fill, "a volume with `fill` needs a `terrain`");
        ensure!(
            layer.is_none_or(|layer| layer < MAX_LAYERS),
            "the layer must be below {MAX_LAYERS}"
        );
        let surcharge = config.cost.map_or(Ok(0), |factor| surcharge(factor.0))?;
        let effect = Effect { terrain, surcharge, layer, heights, fill };
        Ok(Self { settings: Digest::of_settings((&shape, &effect)), shape, area, effect })
    }
}

impl Effect {
    fn apply(&self, mut surface: Surface, layer: u8) -> Option<Surface> {
        let height = f64::from(surface.height.unwrap_or(0.0));
        let within =
            self.heights.is_none_or(|[low, high]| (low - 1e-3..=high + 1e-3).contains(&height));
        let opens = self.fill && layer == self.layer.unwrap_or(0);
        surface.surcharge = surface.surcharge.saturating_add(self.surcharge);
        let before = surface.terrain;
        surface.terrain = self.terrain.unwrap_or(before);
        (within && (opens || before != Terrain::BLOCKED)).then_some(surface)
    }
}

impl Source for Volume {
    fn areas(&self) -> Vec<Rect> {
        vec![self.area]
    }

    fn extends_world(&self) -> bool {
        false
    }

    fn paint(&self, patch: &mut Patch, _: &mut Underlay) -> Result<()> {
        let Some(area) = self.area.intersection(patch.rect()) else { return Ok(()) };
        // Spans may overlap, and a cost must be raised only once.
        let mut spans = Vec::new();
        self.shape.spans(area, |span| spans.push(span));
        spans.sort_unstable_by_key(|span| (span.y0, span.x0));
        spans.dedup_by(|next, kept| {
            let overlaps = kept.intersection(*next).is_some();
            *kept = if overlaps { kept.union(*next) } else { *kept };
            overlaps
        });
        for layer in self.effect.layer.map_or(0..patch.layers(), |layer| layer..layer + 1) {
            for cell in spans.iter().flat_map(|span| span.cells()).map(|cell| cell.on(layer)) {
                if let Some(surface) = self.effect.apply(patch.get(cell), layer) {
                    patch.set(cell, surface);
                }
            }
        }
        Ok(())
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        if let Some(Rect { x0, y0, x1, y1 }) = self.area.intersection(area) {
            digest.add(self.settings);
            digest.add_bytes([x0, y0, x1, y1].map(i32::to_le_bytes).as_flattened());
        }
    }

    fn advice(&self) -> &'static str {
        "a volume of the terrain \"blocked\" closes all that it touches"
    }
}
