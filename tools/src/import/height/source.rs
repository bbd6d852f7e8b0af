//! A heightmap in its place.

use super::HeightData;
use crate::import::error::Result;
use crate::import::mesh::Solids;
use crate::import::stack::{Digest, Source};
use nav_core::{Cell, Patch, Rect, Surface, Terrain};

/// How the samples of a set of tiles lie on the cells, along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    /// The cell whose centre has the set's first sample.
    pub(crate) origin: i32,
    /// This tile's first sample, counted in the set.
    pub(crate) first: i64,
    /// Cells from one sample to the next: 1 unless the heightmap is resampled.
    pub(crate) stride: f64,
}

impl Lattice {
    /// The first and the last cell that lie among `count` samples.
    pub(crate) fn cells(self, count: u32) -> [i64; 2] {
        let cell = |sample: i64| f64::from(self.origin) + sample as f64 * self.stride;
        let last = self.first + i64::from(count) - 1;
        [(cell(self.first) - 1e-6).ceil() as i64, (cell(last) + 1e-6).floor() as i64]
    }

    /// Where `cell` lies among the tile's `count` samples.
    fn sample(self, cell: i32, count: u32) -> f64 {
        let in_set = (f64::from(cell) - f64::from(self.origin)) / self.stride;
        (in_set - self.first as f64).clamp(0.0, f64::from(count - 1))
    }
}

/// Replaces the cells beneath it, on every layer, except where it has no data.
#[derive(Debug)]
pub(crate) struct Heightmap {
    data: HeightData,
    area: Rect,
    lattice: [Lattice; 2],
    terrain: Terrain,
    water_level: f32,
    settings: u128,
}

impl Heightmap {
    pub(crate) fn new(
        data: HeightData,
        area: Rect,
        lattice: [Lattice; 2],
        terrain: Terrain,
        water_level: Option<f32>,
    ) -> Self {
        let water_level = water_level.unwrap_or(f32::NEG_INFINITY);
        let settings = (data.scale, data.raster.size(), lattice, terrain, water_level);
        Self { data, area, lattice, terrain, water_level, settings: Digest::of_settings(settings) }
    }

    fn sample(&self, axis: usize, cell: i32) -> f64 {
        self.lattice[axis].sample(cell, self.data.raster.size()[axis])
    }

    /// The samples that the heights of `cells` are made of.
    fn samples(&self, cells: Rect) -> Rect {
        let [x0, y0] = [self.sample(0, cells.x0), self.sample(1, cells.y0)].map(|at| at as i32);
        let [x1, y1] = [self.sample(0, cells.x1), self.sample(1, cells.y1)].map(f64::ceil);
        Rect::new(x0, y0, x1 as i32, y1 as i32)
    }

    fn paint_row(&self, patch: &mut Patch, first: Cell, heights: &[f32]) {
        for (dx, &height) in (0..).zip(heights).filter(|(_, height)| !height.is_nan()) {
            let cell = first.offset(dx, 0);
            let flooded = height < self.water_level;
            let mut surface = Surface::of(if flooded { Terrain::WATER } else { self.terrain });
            surface.height = Some(height.max(self.water_level));
            patch.set(cell, surface);
            for layer in 1..patch.layers() {
                patch.set(cell.on(layer), Surface::default());
            }
        }
    }

    /// Blends the four samples round each cell, one row of cells at a time.
    fn paint_resampled(&self, patch: &mut Patch, cells: Rect) -> Result<()> {
        let blend = |a: f32, b: f32, at: f64| a + (b - a) * at.fract() as f32;
        let Rect { x0, x1, .. } = self.samples(cells);
        let mut rows = [(); 2].map(|()| vec![0.0; (x1 - x0 + 1) as usize]);
        let (mut loaded, mut heights) = (None, Vec::new());
        for y in cells.y0..=cells.y1 {
            let window = self.samples(Rect { y0: y, y1: y, ..cells });
            if loaded.replace(window) != Some(window) {
                self.data.raster.read(window, |row, bytes| {
                    self.data.scale.decode(bytes, &mut rows[(row - window.y0) as usize]);
                })?;
            }
            let (above, below) = (&rows[0], &rows[(window.y1 - window.y0) as usize]);
            let down = self.sample(1, y);
            let column = |at: f64| {
                let index = at as usize - x0 as usize;
                blend(above[index], below[index], down)
            };
            heights.clear();
            heights.extend((cells.x0..=cells.x1).map(|x| {
                let across = self.sample(0, x);
                blend(column(across), column(across.ceil()), across)
            }));
            self.paint_row(patch, Cell::new(cells.x0, y), &heights);
        }
        Ok(())
    }
}

impl Source for Heightmap {
    fn areas(&self) -> Vec<Rect> {
        vec![self.area]
    }

    fn paint(&self, patch: &mut Patch, _: &mut Solids) -> Result<()> {
        let Some(cells) = self.area.intersection(patch.rect()) else { return Ok(()) };
        if self.lattice.iter().any(|axis| axis.stride != 1.0) {
            return self.paint_resampled(patch, cells);
        }
        let mut heights = vec![0.0; cells.width() as usize];
        self.data.raster.read(self.samples(cells), |y, bytes| {
            self.data.scale.decode(bytes, &mut heights);
            self.paint_row(patch, Cell::new(cells.x0, self.area.y0 + y), &heights);
        })
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        if let Some(cells) = self.area.intersection(area) {
            digest.add(self.settings);
            self.data.raster.digest(self.samples(cells), digest);
        }
    }

    fn advice(&self) -> &'static str {
        "a heightmap can be too steep or flooded: check `height_range` against `cell_size`, and \
         `byte_order`, `water_level` and `no_data`"
    }
}
