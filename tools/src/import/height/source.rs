//! A heightmap in its place.

use super::HeightData;
use crate::import::error::{Result, ensure};
use crate::import::play::{on_cells, up_axis};
use crate::import::stack::{Digest, Source, Underlay};
use nav_core::{Cell, Patch, Point, Rect};
use nav_stream::geometry;
use nav_stream::{Geometry, MAX_SOURCE_SIZE, WorldSpec};

/// The samples of a file, and how they lie on the cells.
#[derive(Debug)]
pub(crate) struct Heightmap {
    data: HeightData,
    map: geometry::Heightmap,
    settings: u128,
}

impl Heightmap {
    pub(crate) fn new(data: HeightData, map: geometry::Heightmap) -> Self {
        let settings = (data.scale, map.size, map.lattice, map.terrain, map.water_level);
        Self { settings: Digest::of_settings(settings), data, map }
    }

    fn read(&self, window: Rect, heights: &mut [f32]) -> Result<()> {
        let width = window.width() as usize;
        self.data.raster.read(window, |row, bytes| {
            let heights = &mut heights[(row - window.y0) as usize * width..][..width];
            self.data.scale.decode(bytes, heights);
        })
    }
}

impl Source for Heightmap {
    fn areas(&self) -> Vec<Rect> {
        vec![self.map.area]
    }

    fn reach(&self) -> i32 {
        self.map.bodies.influence()
    }

    fn paint(&self, patch: &mut Patch, _: &mut Underlay) -> Result<()> {
        self.map.paint(patch, &|window, heights| self.read(window, heights))
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        if let Some(cells) = self.map.area.intersection(area) {
            digest.add(self.settings);
            self.data.raster.digest(self.map.window(cells), digest);
        }
    }

    fn in_memory(&self, spec: &WorldSpec) -> Result<nav_stream::Source> {
        let (geometry::Heightmap { size: [columns, rows], lattice, .. }, units) =
            (self.map.clone(), spec.space.units_per_metre);
        let all = Rect::sized(Cell::default(), columns, rows);
        ensure!(
            all.area() <= MAX_SOURCE_SIZE as u64,
            "the heightmap has {columns} × {rows} samples; the most in play is {MAX_SOURCE_SIZE}"
        );
        let mut heights = vec![0.0; all.area() as usize];
        self.read(all, &mut heights)?;
        heights.iter_mut().for_each(|it| *it = if it.is_nan() { Geometry::HOLE } else { *it });
        let geometry = Geometry::heightfield(&heights, columns, lattice.map(|axis| axis.stride))?;
        let [x, y] = lattice.map(|axis| axis.origin + 0.5 + axis.first as f64 * axis.stride);
        let mut source = on_cells(geometry, Point::new(x, y), 0.0, spec);
        source.terrain.clone_from(&spec.terrains[usize::from(self.map.terrain.0)]);
        let zero = spec.space.origin[up_axis(spec)];
        let level = Some(f64::from(self.map.water_level)).filter(|level| level.is_finite());
        source.water_level = level.map(|level| zero + level * units);
        Ok(source)
    }

    fn advice(&self) -> &'static str {
        "a heightmap can be too steep or flooded: check `height_range` against `cell_size`, and \
         `byte_order`, `water_level` and `no_data`"
    }
}
