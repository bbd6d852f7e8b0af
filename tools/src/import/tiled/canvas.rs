//! The grid that a Tiled map's layers are drawn on.

use super::outline::{Outline, Pixel};
use crate::import::error::{Result, ensure, fault};
use crate::import::flat::FlatData;
use crate::import::job::Job;
use crate::import::raster::Dimensions;
use nav_core::{Cell, Point, Rect};
use nav_stream::Shape;

/// What [`Canvas::draw`] draws with: an index into the canvas's terrains.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Ink(u8);

impl Ink {
    const EMPTY: Self = Self(0);
    pub(super) const GROUND: Self = Self(1);
    pub(super) const BLOCKED: Self = Self(2);
}

/// What a stroke may cover.
#[derive(Clone, Copy)]
pub(super) enum Over {
    Nothing,
    Walkable,
    Everything,
}

/// A shape that reaches less than this many pixels over a line of the grid ends on it.
const SNAP: f64 = 0.01;

pub(super) struct Canvas {
    area: Rect,
    subdivide: i32,
    /// The size of a cell.
    pixels: Pixel,
    cells: Vec<u8>,
    terrains: Vec<String>,
}

impl Canvas {
    pub(super) fn new(tiles: Rect, subdivide: i32, tile_size: Pixel) -> Self {
        let Rect { x0, y0, x1, y1 } = tiles;
        let area = Rect::new(
            x0 * subdivide,
            y0 * subdivide,
            (x1 + 1) * subdivide - 1,
            (y1 + 1) * subdivide - 1,
        );
        let pixels = tile_size.map(|side| side / f64::from(subdivide));
        let terrains = ["", "ground", "blocked"].map(String::from).into();
        Self { area, subdivide, pixels, cells: vec![Ink::EMPTY.0; area.area() as usize], terrains }
    }

    pub(super) fn cell_size(&self) -> Pixel {
        self.pixels
    }

    pub(super) fn ink(&mut self, terrain: &str) -> Result<Ink> {
        let known = self.terrains.iter().skip(1).position(|known| known == terrain);
        let index = known.map_or(self.terrains.len(), |index| index + 1);
        if known.is_none() {
            self.terrains.push(terrain.to_owned());
        }
        index.try_into().map(Ink).map_err(|_| fault!("the map names more than 250 terrains"))
    }

    /// The cells on the canvas that `outlines` overlap.
    pub(super) fn cover(&self, outlines: &[Outline]) -> Result<Vec<Rect>> {
        self.cover_within(outlines, self.area)
    }

    /// The cells that `outlines` overlap if they are those of tile 0, 0, to [`stamp`](Self::stamp).
    pub(super) fn cover_tile(&self, outlines: &[Outline]) -> Result<Vec<Rect>> {
        let (width, height) = (self.area.width() as i32, self.area.height() as i32);
        self.cover_within(outlines, Rect::new(-width, -height, width, height))
    }

    fn cover_within(&self, outlines: &[Outline], clip: Rect) -> Result<Vec<Rect>> {
        let mut spans = Vec::new();
        for outline in outlines {
            let is_sane = outline.as_flattened().iter().all(|value| value.abs() < 1e12);
            ensure!(
                is_sane,
                "an object's position or size is NaN or far too large; correct it in Tiled"
            );
            let along = |axis: usize, pixel: Pixel| {
                let cells = pixel[axis] / self.pixels[axis];
                if (cells - cells.round()).abs() * self.pixels[axis] < SNAP {
                    cells.round()
                } else {
                    cells
                }
            };
            let mut points: Vec<_> =
                outline.iter().map(|&pixel| Point::new(along(0, pixel), along(1, pixel))).collect();
            move_off_grid_lines(&mut points);
            Shape::Polygon(points).spans(clip, |span| spans.push(span));
        }
        Ok(spans)
    }

    /// Draws spans that [`cover_tile`](Self::cover_tile) gave at another tile.
    pub(super) fn stamp(&mut self, tile: Cell, spans: &[Rect], ink: Ink, over: Over) {
        let (dx, dy) = (tile.x * self.subdivide, tile.y * self.subdivide);
        for &Rect { x0, y0, x1, y1 } in spans {
            self.draw(Rect::new(x0 + dx, y0 + dy, x1 + dx, y1 + dy), ink, over);
        }
    }

    /// Draws part of one row.
    pub(super) fn draw(&mut self, span: Rect, ink: Ink, over: Over) {
        let Some(span) = span.intersection(self.area) else { return };
        let row = (span.y0 - self.area.y0) as usize * self.area.width() as usize;
        for cell in
            &mut self.cells[row + (span.x0 - self.area.x0) as usize..][..span.width() as usize]
        {
            let covers = match over {
                Over::Nothing => *cell == Ink::EMPTY.0,
                Over::Walkable => *cell != Ink::BLOCKED.0,
                Over::Everything => true,
            };
            if covers {
                *cell = ink.0;
            }
        }
    }

    pub(super) fn finish(mut self, job: &mut Job) -> Result<FlatData> {
        self.terrains[0] = job.config.empty.clone().unwrap_or_else(|| "ground".into());
        if job.config.empty.is_none() && self.cells.contains(&Ink::EMPTY.0) {
            job.notes.push("assumed empty = \"ground\": cells without a tile are walkable".into());
        }
        let (width, height) = (self.area.width(), self.area.height());
        let mut writer = job.store.writer(Dimensions { width, height, sample_bytes: 1 })?;
        self.cells.chunks(width as usize).try_for_each(|row| writer.push(row))?;
        let advice = "every tile of the Tiled map collides: set tile_shapes = false, or \"ignore\" a \
                      layer in `layers`";
        let mut data = FlatData::new(writer.finish()?, (0..=u8::MAX).zip(self.terrains), advice);
        data.corner = Cell::new(self.area.x0, self.area.y0);
        Ok(data)
    }
}

/// A wall drawn along a line of the grid overlaps no cell. It gets those to its right or below.
fn move_off_grid_lines(points: &mut [Point]) {
    let Some(&first) = points.first() else { return };
    let on_column = first.x.fract() == 0.0 && points.iter().all(|point| point.x == first.x);
    let on_row = first.y.fract() == 0.0 && points.iter().all(|point| point.y == first.y);
    for point in points {
        point.x += if on_column { 0.5 } else { 0.0 };
        point.y += if on_row { 0.5 } else { 0.0 };
    }
}
