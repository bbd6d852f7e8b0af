//! Masks whose pixels aren't the size of a cell. A pixel is an area, and a cell takes the pixel
//! under its centre.

use super::Raster;
use crate::import::error::{Result, ensure};
use crate::import::stack::Digest;
use nav_core::Rect;
use nav_hpa::MAX_WORLD_SIDE;
use std::ops::RangeInclusive;

/// How large a raster's pixels are.
#[derive(Debug)]
pub(super) struct Spacing {
    metres: [f64; 2],
    /// A cell that holds several pixels takes one of these if it can, so that no thin wall is lost.
    dominant: Vec<u8>,
}

/// How the pixels lie on the cells, along one axis. Both are counted from the corner of the set
/// of tiles.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fit {
    first_pixel: i64,
    pixels: u32,
    first_cell: i64,
    pub(super) cells: u32,
    pixels_per_cell: f64,
}

impl Fit {
    /// The pixel at `position`, in cells from this raster's first.
    fn pixel(self, position: f64) -> i32 {
        let in_set = ((self.first_cell as f64 + position) * self.pixels_per_cell).floor() as i64;
        (in_set - self.first_pixel).clamp(0, i64::from(self.pixels) - 1) as i32
    }

    fn centre(self, cell: i32) -> i32 {
        self.pixel(f64::from(cell) + 0.5)
    }

    /// The pixels whose centres lie in `cell`, and the one under its own.
    fn within(self, cell: i32) -> RangeInclusive<i32> {
        let reach = (0.5 - 0.5 / self.pixels_per_cell).max(0.0) - 1e-9;
        let [low, high] = [-reach, reach].map(|side| self.pixel(f64::from(cell) + 0.5 + side));
        low.min(self.centre(cell))..=high.max(self.centre(cell))
    }
}

impl Raster {
    /// Gives its pixels a size in metres, for [`fit`](Self::fit).
    pub(crate) fn spaced(self, metres: Option<[f64; 2]>, dominant: Vec<u8>) -> Self {
        Self { spacing: metres.map(|metres| Spacing { metres, dominant }), ..self }
    }

    /// Gives its pixels a size in metres, unless they have one.
    pub(crate) fn space_by_default(&mut self, metres: f64) {
        self.spacing.get_or_insert(Spacing { metres: [metres; 2], dominant: Vec::new() });
    }

    /// From now on it has one sample for each cell. `offset` is its place in a set of tiles, in
    /// pixels; the result is that place in cells.
    pub(crate) fn fit(&mut self, offset: [i64; 2], cell_size: f64) -> Result<[i64; 2]> {
        let Some(spacing) = &self.spacing else { return Ok(offset) };
        let strides = spacing.metres.map(|side| side / cell_size);
        ensure!(
            strides.iter().all(|&stride| stride >= 1e-3),
            "`spacing` is too small for the cell size"
        );
        if strides == [1.0; 2] {
            return Ok(offset);
        }
        let along = |axis: usize| {
            let (first_pixel, pixels) = (offset[axis], self.stored_size()[axis]);
            let [start, end] = [first_pixel, first_pixel + i64::from(pixels)]
                .map(|pixel| (pixel as f64 * strides[axis] - 0.5).ceil());
            ensure!(
                end - start <= MAX_WORLD_SIDE.into() && start.abs() < 1e12,
                "with this `spacing` the mask spans more than the limit, {MAX_WORLD_SIDE} cells"
            );
            let (first_cell, cells) = (start as i64, (end - start) as u32);
            Ok(Fit { first_pixel, pixels, first_cell, cells, pixels_per_cell: 1.0 / strides[axis] })
        };
        let fit = [along(0)?, along(1)?];
        self.fit = Some(fit);
        Ok(fit.map(|axis| axis.first_cell))
    }

    pub(super) fn read_fitted(
        &self,
        fit @ [across, down]: [Fit; 2],
        cells: Rect,
        visit: &mut dyn FnMut(i32, &[u8]),
    ) -> Result<()> {
        let dominant = self.spacing.as_ref().map_or(&[][..], |spacing| &spacing.dominant);
        let bytes = self.dimensions.sample_bytes;
        let (mut row, mut loaded) = (vec![0; cells.width() as usize * bytes], None);
        let mut overruling = vec![None; cells.width() as usize];
        for y in cells.y0..=cells.y1 {
            let window = pixels_of(fit, Rect { y0: y, y1: y, ..cells });
            if loaded.replace((window, down.centre(y))) != Some((window, down.centre(y))) {
                overruling.fill(None);
                self.read_stored(window, &mut |number, pixels| {
                    let of = |x: i32| &pixels[(x - window.x0) as usize * bytes..][..bytes];
                    let samples = row.chunks_exact_mut(bytes).zip(&mut overruling);
                    for (x, (sample, overruling)) in (cells.x0..).zip(samples) {
                        if number == down.centre(y) {
                            sample.copy_from_slice(of(across.centre(x)));
                        }
                        let held = across.within(x).map(|x| of(x)[0]);
                        *overruling =
                            held.filter(|it| dominant.contains(it)).max().max(*overruling);
                    }
                })?;
                for (sample, overruling) in row.iter_mut().zip(&overruling) {
                    *sample = overruling.unwrap_or(*sample);
                }
            }
            visit(y, &row);
        }
        Ok(())
    }

    /// Adds how the raster is fitted, and returns the pixels that `cells` are made of.
    pub(super) fn digest_fit(&self, cells: Rect, digest: &mut Digest) -> Rect {
        let Some(fit) = self.fit else { return cells };
        digest.add(Digest::of_settings((fit, &self.spacing)));
        pixels_of(fit, cells)
    }
}

fn pixels_of([across, down]: [Fit; 2], Rect { x0, y0, x1, y1 }: Rect) -> Rect {
    let (left, top) = (*across.within(x0).start(), *down.within(y0).start());
    Rect::new(left, top, *across.within(x1).end(), *down.within(y1).end())
}
