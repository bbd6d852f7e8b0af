//! Sources that give each cell a terrain and nothing else: maps, masks and tile maps.

use super::error::{Result, ensure};
use super::play::on_cells;
use super::raster::{Raster, window};
use super::stack::{Digest, Source, Underlay};
use nav_core::{Cell, Patch, Point, Rect, Terrain};
use nav_stream::{Geometry, MAX_SOURCE_SIZE, WorldSpec};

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
            if let Some(terrain) = self.terrains[usize::from(byte)] {
                patch.paint(first.offset(dx, 0), terrain, self.height);
            }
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

    fn in_memory(&self, spec: &WorldSpec) -> Result<nav_stream::Source> {
        let (Rect { x0, y0, .. }, columns, rows) =
            (self.area, self.area.width(), self.area.height());
        ensure!(
            self.area.area() <= MAX_SOURCE_SIZE as u64,
            "the source has {columns} × {rows} cells; the most in play is {MAX_SOURCE_SIZE}"
        );
        let mut tiles = vec![0; self.area.area() as usize];
        self.data.raster.read(Rect::sized(Cell::default(), columns, rows), |y, row| {
            tiles[y as usize * row.len()..][..row.len()].copy_from_slice(row);
        })?;
        let name = |it: Option<Terrain>| it.map(|it| spec.terrains[usize::from(it.0)].clone());
        let names = self.terrains.iter().map(|&it| name(it).unwrap_or_default()).collect();
        let geometry =
            Geometry::storey(tiles, columns, 1.0, names, (self.layer, self.height.is_some()))?;
        Ok(on_cells(
            geometry,
            Point::new(x0.into(), y0.into()),
            self.height.unwrap_or(0.0).into(),
            spec,
        ))
    }

    fn advice(&self) -> &'static str {
        self.data.advice
    }
}
