//! Lays a heightmap's samples on the cells.

use super::Bodies;
use super::heightfield::{Heightfield, cut_seam};
use nav_core::{Cell, Dir, Fit, Obstruction, Patch, Point, Rect, Surface, Terrain};

/// The side of the blocks that a heightmap is read in, in samples or in cells, whichever is less.
const BLOCK: f64 = 512.0;

/// How the samples of a set of tiles lie on the cells, along one axis.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    /// Where the set's first sample lies, counted from the centre of cell 0.
    pub origin: f64,
    /// This tile's first sample, counted in the set.
    pub first: i64,
    /// Cells from one sample to the next: 1 unless the heightmap is resampled.
    pub stride: f64,
}

impl Lattice {
    /// The first and the last cell that lie among `count` samples.
    pub fn cells(self, count: u32) -> [i64; 2] {
        let cell = |sample: i64| self.origin + sample as f64 * self.stride;
        let last = self.first + i64::from(count) - 1;
        [(cell(self.first) - 1e-6).ceil() as i64, (cell(last) + 1e-6).floor() as i64]
    }

    /// Where `cell` lies among the tile's `count` samples.
    fn sample(self, cell: i32, count: u32) -> f64 {
        let in_set = (f64::from(cell) - self.origin) / self.stride;
        (in_set - self.first as f64).clamp(0.0, f64::from(count - 1))
    }
}

/// Replaces the cells beneath it, on every layer, except where it has no data.
#[derive(Clone, Debug)]
pub struct Heightmap {
    /// Its columns and rows of samples.
    pub size: [u32; 2],
    /// The cells that lie among them.
    pub area: Rect,
    /// Along a row, and along a column.
    pub lattice: [Lattice; 2],
    /// What its dry land is.
    pub terrain: Terrain,
    /// In metres. Land below it is water.
    pub water_level: f32,
    /// Those that its slopes are judged for.
    pub bodies: Bodies,
}

/// Writes a window of samples row by row, in metres, with NaN for no data.
type Read<'a, E> = &'a dyn Fn(Rect, &mut [f32]) -> Result<(), E>;

impl Heightmap {
    /// Paints it over what `patch` has.
    ///
    /// # Errors
    /// Those of `read`.
    pub fn paint<E>(&self, patch: &mut Patch, read: Read<E>) -> Result<(), E> {
        let Some(cells) = self.area.intersection(patch.rect()) else { return Ok(()) };
        let has_neighbours = patch.is_measured();
        patch.begin_measuring(self.bodies.count());
        let mut is_own = Mask { area: cells, is_set: vec![false; cells.area() as usize] };
        let flooded = &mut Vec::new();
        self.each_block(cells, read, |block, samples, window| {
            let faces = self.faces(samples, window, flooded);
            self.paint_block(block, samples, &faces, patch, &mut is_own);
        })?;
        self.each_block(cells, read, |block, samples, window| {
            let squares = self.samples(block.grown(1));
            self.faces(samples, window, flooded).close_slopes(squares, &self.bodies, patch);
        })?;
        if has_neighbours {
            self.cut_seams(&is_own, patch);
        }
        Ok(())
    }

    fn cut_seams(&self, is_own: &Mask, patch: &mut Patch) {
        for cell in is_own.area.grown(1).cells() {
            for dir in [Dir::East, Dir::South] {
                if is_own.contains(cell) != is_own.contains(cell.step(dir)) {
                    cut_seam(cell, dir, &self.bodies, patch);
                }
            }
        }
    }

    fn sample(&self, axis: usize, cell: i32) -> f64 {
        self.lattice[axis].sample(cell, self.size[axis])
    }

    /// The samples that the heights of `cells` are made of.
    fn samples(&self, cells: Rect) -> Rect {
        let [x0, y0] = [self.sample(0, cells.x0), self.sample(1, cells.y0)].map(|at| at as i32);
        let [x1, y1] = [self.sample(0, cells.x1), self.sample(1, cells.y1)].map(f64::ceil);
        Rect::new(x0, y0, x1 as i32, y1 as i32)
    }

    /// Reads the samples round each block of `cells`, and hands them to `visit` with the block.
    fn each_block<E>(
        &self,
        cells: Rect,
        read: Read<E>,
        mut visit: impl FnMut(Rect, &[f32], Rect),
    ) -> Result<(), E> {
        let [width, height] = self.lattice.map(|axis| (BLOCK * axis.stride.min(1.0)).ceil() as u32);
        let mut heights = Vec::new();
        for y in (cells.y0..=cells.y1).step_by(height as usize) {
            for x in (cells.x0..=cells.x1).step_by(width as usize) {
                let block = Rect::sized(Cell::new(x, y), width, height)
                    .intersection(cells)
                    .unwrap_or(cells);
                let window = self.window(block);
                heights.resize(window.area() as usize, 0.0);
                read(window, &mut heights)?;
                visit(block, &heights, window);
            }
        }
        Ok(())
    }

    /// The samples that bear on the heights and the slopes of `cells`.
    pub fn window(&self, cells: Rect) -> Rect {
        let [width, height] = self.size;
        let window = self.samples(cells.grown(1)).grown(Heightfield::MARGIN + 1);
        window.intersection(Rect::sized(Cell::default(), width, height)).unwrap_or(window)
    }

    /// The faces that the samples of a `window` make, with water lying level over them.
    fn faces<'a>(
        &self,
        samples: &[f32],
        window: Rect,
        flooded: &'a mut Vec<f32>,
    ) -> Heightfield<'a> {
        flooded.clear();
        flooded.extend(
            samples.iter().map(|&it| if it < self.water_level { self.water_level } else { it }),
        );
        let [x, y] = self.lattice.map(|axis| axis.origin + 0.5 + axis.first as f64 * axis.stride);
        let stride = self.lattice.map(|axis| axis.stride);
        Heightfield { heights: flooded, window, origin: Point::new(x, y), stride }
    }

    /// Blends the four samples round each cell of `block`. Notes in `is_own` which cells of the
    /// patch it has painted.
    fn paint_block(
        &self,
        block: Rect,
        samples: &[f32],
        faces: &Heightfield,
        patch: &mut Patch,
        is_own: &mut Mask,
    ) {
        let (window, width) = (faces.window, faces.window.width() as usize);
        let between = |axis, cell, first: i32| {
            let at = self.sample(axis, cell);
            (at as usize - first as usize, at.ceil() as usize - first as usize, at.fract() as f32)
        };
        let blend = |a: f32, b: f32, share: f32| a + (b - a) * share;
        let columns: Vec<_> = (block.x0..=block.x1).map(|x| between(0, x, window.x0)).collect();
        let (mut line, mut gradients, mut last_row) = (vec![0.0; width], vec![0; width], None);
        let mut heights = Vec::new();
        for y in block.y0..=block.y1 {
            let (above, below, down) = between(1, y, window.y0);
            for (x, height) in line.iter_mut().enumerate() {
                *height = blend(samples[above * width + x], samples[below * width + x], down);
            }
            if last_row.replace(above) != Some(above) {
                // The last row and column of samples have no squares of their own.
                let square = |x| square_at(Cell::new(x, window.y0 + above as i32), window);
                (window.x0..)
                    .zip(&mut gradients)
                    .for_each(|(x, it)| *it = faces.gradient(square(x), &self.bodies));
            }
            heights.clear();
            heights.extend(
                columns.iter().map(|&(left, right, across)| blend(line[left], line[right], across)),
            );
            let mut first = Cell::new(block.x0, y);
            for run in heights.chunk_by(|a, b| a.is_nan() == b.is_nan()) {
                if !run[0].is_nan() {
                    let slopes =
                        columns[(first.x - block.x0) as usize..].iter().map(|it| gradients[it.0]);
                    self.paint_run(first, run, slopes, patch);
                    is_own.insert(first, run.len());
                }
                first.x += run.len() as i32;
            }
        }
    }

    /// Paints cells side by side, from `first` on.
    fn paint_run(
        &self,
        first: Cell,
        heights: &[f32],
        gradients: impl Iterator<Item = u8>,
        patch: &mut Patch,
    ) {
        let (len, inside) = (heights.len(), self.area.grown(-1));
        for profile in 0..self.bodies.count() {
            // The tiles of a set share the cells along their edges, and each knows the faces of one side.
            let stride =
                if inside.contains(Cell { x: inside.x0, ..first }) { len.max(2) - 1 } else { 1 };
            let shared: Vec<_> = (0..len)
                .step_by(stride)
                .filter(|&dx| {
                    let cell = first.offset(dx as i32, 0);
                    !inside.contains(cell)
                        && patch.fit(profile, cell).obstruction() == Some(Obstruction::Edge)
                        && patch.get(cell).height == Some(heights[dx].max(self.water_level))
                })
                .collect();
            let fits = &mut patch.fit_row_mut(profile, first)[..len];
            fits.fill(Fit::CLEAR);
            shared
                .into_iter()
                .for_each(|dx| fits[dx] = Fit::CLEAR.obstructed(Obstruction::Edge, 0.0));
        }
        let row = patch.row_mut(first);
        for ((terrain, height), &own) in row.terrain.iter_mut().zip(row.height).zip(heights) {
            *terrain = if own < self.water_level { Terrain::WATER } else { self.terrain };
            *height = own.max(self.water_level);
        }
        row.gradient[..len].iter_mut().zip(gradients).for_each(|(slot, gradient)| *slot = gradient);
        row.surcharge.iter_mut().take(len).for_each(|percent| *percent = 0);
        row.headroom.iter_mut().take(len).for_each(|headroom| *headroom = f32::NAN);
        for layer in 1..patch.layers() {
            for above in (0..len as i32).map(|dx| first.offset(dx, 0).on(layer)) {
                patch.set(above, Surface::default());
                patch.unmeasure(above);
            }
        }
    }
}

/// The square whose top left sample is `sample`, or the last one of `window`.
fn square_at(sample: Cell, window: Rect) -> Cell {
    Cell::new(
        sample.x.min(window.x1 - 1).max(window.x0),
        sample.y.min(window.y1 - 1).max(window.y0),
    )
}

/// Some of the cells of a rectangle.
struct Mask {
    area: Rect,
    is_set: Vec<bool>,
}

impl Mask {
    fn index(&self, cell: Cell) -> usize {
        (cell.y - self.area.y0) as usize * self.area.width() as usize
            + (cell.x - self.area.x0) as usize
    }

    fn insert(&mut self, first: Cell, len: usize) {
        let index = self.index(first);
        self.is_set[index..index + len].fill(true);
    }

    fn contains(&self, cell: Cell) -> bool {
        self.area.contains(cell) && self.is_set[self.index(cell)]
    }
}
