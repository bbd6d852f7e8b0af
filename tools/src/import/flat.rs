//! Sources that give each cell a terrain and nothing else: maps, masks and tile maps.

use super::error::Result;
use super::raster::{Raster, window};
use super::stack::{Digest, Source, Underlay};
use nav_core::{Cell, Patch, Rect, Terrain};

/// Stands where a terrain's name could, for "leave the cell as it is".
pub(super) const KEEP: &str = "keep";

/// A byte for each cell, and the terrain that each byte stands for.
#[derive(Debug)]
pub(super) struct FlatData {
    pub(super) raster: Raster,
    /// A byte that isn't listed leaves its cell as it is.
    pub(super) legend: Vec<(u8, String)>,
    /// Where the first sample lies in the file's own coordinates.
    pub(super) corner: Cell,
    advice: &'static str,
}

impl FlatData {
    pub(super) fn new(
        raster: Raster,
        legend: impl IntoIterator<Item = (u8, String)>,
        advice: &'static str,
    ) -> Self {
        let legend = legend.into_iter().filter(|(_, name)| name != KEEP).collect();
        Self { raster, legend, corner: Cell::default(), advice }
    }
}

/// Paints terrain on one layer. Cells keep their height, unless the source has one of its own.
#[derive(Debug)]
pub(super) struct Flat {
    data: FlatData,
    terrains: Box<[Option<Terrain>; 256]>,
    area: Rect,
    layer: u8,
    height: Option<f32>,
    settings: u128,
}

impl Flat {
    pub(super) fn new(
        data: FlatData,
        area: Rect,
        layer: u8,
        height: Option<f32>,
        mut terrain: impl FnMut(&str) -> Result<Terrain>,
    ) -> Result<Self> {
        let mut terrains = Box::new([None; 256]);
        for (byte, name) in &data.legend {
            terrains[usize::from(*byte)] = Some(terrain(name)?);
        }
        let settings = Digest::of_settings(("flat", &terrains, area, layer, height));
        Ok(Self { data, terrains, area, layer, height, settings })
    }

    fn paint_details(&self, patch: &mut Patch, first: Cell, row: &[u8]) {
        for (dx, &byte) in (0..).zip(row) {
            let Some(terrain) = self.terrains[usize::from(byte)] else { continue };
            let cell = first.offset(dx, 0);
            let mut surface = patch.get(cell);
            (surface.terrain, surface.surcharge) = (terrain, 0);
            surface.height = self.height.or(surface.height);
            if self.height.is_some() {
                patch.unmeasure(cell);
            }
            patch.set(cell, surface);
        }
    }
}

impl Source for Flat {
    fn areas(&self) -> Vec<Rect> {
        vec![self.area]
    }

    fn paint(&self, patch: &mut Patch, _: &mut Underlay) -> Result<()> {
        let Some((cells, samples)) = window(self.area, patch.rect()) else { return Ok(()) };
        let skip = (cells.x0 - patch.rect().x0) as usize;
        self.data.raster.read(samples, |y, row| {
            let y = self.area.y0 + y;
            if patch.has_details() || self.height.is_some() {
                return self.paint_details(patch, Cell::new(cells.x0, y).on(self.layer), row);
            }
            let terrains = &*self.terrains;
            for (cell, &byte) in patch.terrain_row_mut(y, self.layer)[skip..].iter_mut().zip(row) {
                if let Some(terrain) = terrains[usize::from(byte)] {
                    *cell = terrain;
                }
            }
        })
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        if let Some((_, samples)) = window(self.area, area) {
            digest.add(self.settings);
            self.data.raster.digest(samples, digest);
        }
    }

    fn advice(&self) -> &'static str {
        self.data.advice
    }
}
