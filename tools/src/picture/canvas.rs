//! A palette image of a region of the world, drawn on in cell coordinates.

use super::Color;
use nav_core::{Cell, Point, Rect};
use std::collections::BTreeMap;
use std::io::Write;

/// The longest side of a picture, in pixels. A canvas takes one byte a pixel.
pub(crate) const MAX_SIDE: u32 = 4096;
/// A cell is never drawn larger than this many pixels a side.
const MAX_ZOOM: u32 = 32;

/// Why there can be no picture.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CanvasError {
    /// The size that was asked for is 0 or above [`MAX_SIDE`].
    #[error("a picture's side must be from 1 to {MAX_SIDE} pixels, not {0}")]
    Size(u32),
    /// The region holds no cell.
    #[error("the region to draw is empty")]
    EmptyRegion,
}

/// A picture of a rectangle of cells. Whatever is drawn outside it is cut off.
#[derive(Clone, Debug)]
pub(crate) struct Canvas {
    area: Rect,
    /// Pixels per cell: a whole number, or one over a whole number.
    scale: f64,
    size: [u32; 2],
    pixels: Vec<u8>,
    palette: Vec<Color>,
    /// The ink that a tint makes of another ink.
    tinted: BTreeMap<([u8; 4], u8), u8>,
}

impl Canvas {
    /// A blank picture of `area`, as large as fits `max_side` pixels with all cells of one size.
    ///
    /// # Errors
    /// If `area` is empty or `max_side` is out of range.
    pub(crate) fn new(area: Rect, max_side: u32) -> Result<Self, CanvasError> {
        if !(1..=MAX_SIDE).contains(&max_side) {
            return Err(CanvasError::Size(max_side));
        }
        if area.area() == 0 {
            return Err(CanvasError::EmptyRegion);
        }
        let longest = area.width().max(area.height());
        let (zoom, shrink) = ((max_side / longest).clamp(1, MAX_ZOOM), longest.div_ceil(max_side));
        let size = [area.width(), area.height()].map(|cells| cells.div_ceil(shrink) * zoom);
        Ok(Self {
            area,
            scale: f64::from(zoom) / f64::from(shrink),
            size,
            pixels: vec![0; (size[0] * size[1]) as usize],
            palette: vec![Color::BLOCKED],
            tinted: BTreeMap::new(),
        })
    }

    /// The width and height in pixels.
    pub(crate) fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Pixels per cell; below 1 where a pixel stands for several cells.
    pub(crate) fn scale(&self) -> f64 {
        self.scale
    }

    /// Colours every pixel by the cell in its middle. Cells are asked for block by block, so that
    /// a streamed world needs only a few chunks in memory at a time.
    ///
    /// # Errors
    /// The first that `color_of` returns.
    pub(crate) fn paint<E>(
        &mut self,
        mut color_of: impl FnMut(Cell) -> Result<Color, E>,
    ) -> Result<(), E> {
        let block = (256.0 * self.scale).ceil() as usize;
        let [width, height] = self.size.map(|side| side as usize);
        let blocks = (0..height)
            .step_by(block)
            .flat_map(|top| (0..width).step_by(block).map(move |left| (left, top)));
        for (left, top) in blocks {
            for y in top..height.min(top + block) {
                for x in left..width.min(left + block) {
                    let color = color_of(self.cell_at(x, y))?;
                    self.pixels[y * width + x] = self.ink(color);
                }
            }
        }
        Ok(())
    }

    /// Lays a colour of red, green, blue and opacity over the pixels that stand for `cells`.
    pub(crate) fn tint(&mut self, cells: Rect, tint: [u8; 4]) {
        let along = |first: i32, last: i32, origin: i32, side: u32| {
            let pixel = |cell: f64| ((cell - f64::from(origin)) * self.scale - 0.5).ceil() as u32;
            pixel(first.into())..pixel(f64::from(last) + 1.0).min(side)
        };
        let columns = along(cells.x0, cells.x1, self.area.x0, self.size[0]);
        let rows = along(cells.y0, cells.y1, self.area.y0, self.size[1]);
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let pixel = (y * self.size[0] + x) as usize;
            let under = self.pixels[pixel];
            let known = self.tinted.get(&(tint, under)).copied();
            self.pixels[pixel] = known.unwrap_or_else(|| {
                let ink = self.ink(self.palette[usize::from(under)].under(tint));
                *self.tinted.entry((tint, under)).or_insert(ink)
            });
        }
    }

    /// Whether anything was drawn in `color`.
    pub(crate) fn has(&self, color: Color) -> bool {
        let ink = self.palette.iter().position(|&known| known == color);
        ink.is_some_and(|ink| self.pixels.contains(&(ink as u8)))
    }

    /// Keeps `colors` exact, however many shades fill the palette before they are drawn.
    pub(crate) fn reserve(&mut self, colors: impl IntoIterator<Item = Color>) {
        for color in colors {
            self.ink(color);
        }
    }

    /// A line `width` pixels wide, with round ends.
    pub(crate) fn line(&mut self, from: Point, to: Point, width: f64, color: Color) {
        let ink = self.ink(color);
        let Some([from, to]) = self.clip(self.to_pixels(from), self.to_pixels(to), width) else {
            return;
        };
        let steps = (2.0 * from.distance(to)).ceil().max(1.0);
        for step in 0..=steps as u32 {
            self.stamp(between(from, to, f64::from(step) / steps), width / 2.0, ink);
        }
    }

    /// Lines from each of `points` to the next.
    pub(crate) fn polyline(
        &mut self,
        points: impl IntoIterator<Item = Point>,
        width: f64,
        color: Color,
    ) {
        let mut last = None;
        for point in points {
            self.line(last.replace(point).unwrap_or(point), point, width, color);
        }
    }

    /// A disc with a radius in pixels.
    pub(crate) fn disc(&mut self, centre: Point, radius: f64, color: Color) {
        let ink = self.ink(color);
        self.stamp(self.to_pixels(centre), radius, ink);
    }

    /// Encodes the picture.
    ///
    /// # Errors
    /// If `out` fails.
    pub(crate) fn write_png(&self, out: impl Write) -> std::io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(self.palette.iter().flat_map(|color| color.0).collect::<Vec<u8>>());
        // Filters subtract neighbours, which only scrambles palette indices.
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.pixels)?;
        Ok(writer.finish()?)
    }

    /// Grows to the right and downwards, to at least `size` pixels.
    pub(super) fn grow(&mut self, size: [u32; 2], color: Color) {
        let [width, height] = [0, 1].map(|axis| size[axis].max(self.size[axis]));
        let mut pixels = vec![self.ink(color); (width * height) as usize];
        let rows = self.pixels.chunks(self.size[0] as usize);
        for (new, old) in pixels.chunks_mut(width as usize).zip(rows) {
            new[..old.len()].copy_from_slice(old);
        }
        (self.size, self.pixels) = ([width, height], pixels);
    }

    /// Fills a rectangle that is given in pixels, not cells.
    pub(super) fn fill_pixels(&mut self, pixels: Rect, color: Color) {
        let (ink, [width, height]) = (self.ink(color), self.size.map(|side| side as i32));
        let visible = pixels.intersection(Rect::new(0, 0, width - 1, height - 1));
        for pixel in visible.into_iter().flat_map(Rect::cells) {
            self.pixels[(pixel.y * width + pixel.x) as usize] = ink;
        }
    }

    fn cell_at(&self, x: usize, y: usize) -> Cell {
        let along = |first: i32, pixel: usize| f64::from(first) + (pixel as f64 + 0.5) / self.scale;
        self.area.nearest(Point::new(along(self.area.x0, x), along(self.area.y0, y)).cell())
    }

    fn to_pixels(&self, point: Point) -> Point {
        let (x, y) = (point.x - f64::from(self.area.x0), point.y - f64::from(self.area.y0));
        Point::new(x * self.scale, y * self.scale)
    }

    /// The palette index of `color`, or of the most alike once the palette is full.
    fn ink(&mut self, color: Color) -> u8 {
        if let Some(index) = self.palette.iter().position(|&known| known == color) {
            return index as u8;
        }
        if let Ok(index) = u8::try_from(self.palette.len()) {
            self.palette.push(color);
            return index;
        }
        let unlikeness = |&index: &u8| self.palette[usize::from(index)].difference(color);
        (0..=u8::MAX).min_by_key(unlikeness).unwrap_or(0)
    }

    /// The part of a line, in pixels, that is within `margin` of the picture.
    fn clip(&self, from: Point, to: Point, margin: f64) -> Option<[Point; 2]> {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (start, end, side) in [(from.x, to.x, self.size[0]), (from.y, to.y, self.size[1])] {
            let [low, high] = [-margin, f64::from(side) + margin];
            let (a, b) = ((low - start) / (end - start), (high - start) / (end - start));
            (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
        }
        (enter <= leave).then(|| [between(from, to, enter), between(from, to, leave)])
    }

    /// Inks the pixel under `centre`, and those whose middles are within `radius` of it.
    fn stamp(&mut self, centre: Point, radius: f64, ink: u8) {
        let [width, height] = self.size.map(|side| side as i32);
        // Off the lattice, so that a line between two pixels doesn't take both.
        let centre = Point::new(centre.x + 1e-3, centre.y + 1e-3);
        let under = centre.cell();
        let reach = Rect::from(under).grown(radius.ceil() as i32);
        let visible = reach.intersection(Rect::new(0, 0, width - 1, height - 1));
        for pixel in visible.into_iter().flat_map(Rect::cells) {
            if pixel == under || pixel.centre().distance(centre) <= radius {
                self.pixels[(pixel.y * width + pixel.x) as usize] = ink;
            }
        }
    }
}

fn between(from: Point, to: Point, t: f64) -> Point {
    Point::new(from.x + (to.x - from.x) * t, from.y + (to.y - from.y) * t)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(canvas: &Canvas) -> Vec<String> {
        let digits = |row: &[u8]| row.iter().map(u8::to_string).collect();
        canvas.pixels.chunks(canvas.size[0] as usize).map(digits).collect()
    }

    #[test]
    fn any_region_fits_the_size_asked_for() {
        let size = |area, side| Canvas::new(area, side).map(|canvas| canvas.size()).ok();
        assert_eq!(size(Rect::new(0, 0, 99, 49), 1024), Some([1000, 500]));
        assert_eq!(size(Rect::new(0, 0, 0, 0), 1024), Some([32, 32]));
        assert_eq!(size(Rect::new(-2_000_000, 0, 1_999_999, 9), 1000), Some([1000, 1]));
        assert_eq!(size(Rect::new(0, 0, 9, 9), 100_000), None);
        assert_eq!(size(Rect::new(5, 0, 4, 9), 100), None);
    }

    #[test]
    fn cells_land_on_their_pixels_left_of_zero_too() {
        let mut canvas = Canvas::new(Rect::new(-2, -1, 0, 0), 6).unwrap();
        let color_of = |cell| if cell == Cell::new(-1, 0) { Color::ROUTE } else { Color::BLOCKED };
        canvas.paint(|cell| anyhow::Ok(color_of(cell))).unwrap();
        assert_eq!(rows(&canvas), ["000000", "000000", "001100", "001100"]);
    }

    #[test]
    fn lines_from_far_outside_are_cut_off() {
        let mut canvas = Canvas::new(Rect::new(0, 0, 3, 2), 4).unwrap();
        canvas.line(Point::new(-1e9, 1.5), Point::new(1e9, 1.5), 1.0, Color::ROUTE);
        canvas.line(Point::new(-1e9, 50.0), Point::new(1e9, 50.0), 1.0, Color::ROUTE);
        assert_eq!(rows(&canvas), ["0000", "1111", "0000"]);
    }
}
