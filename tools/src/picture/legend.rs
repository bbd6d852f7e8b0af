//! The strip under a picture that says what it shows.

use super::{Canvas, Color};
use embedded_graphics::mono_font::{MonoTextStyle, iso_8859_1::FONT_7X14};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, Drawable, OriginDimensions, Pixel, Point, Size};
use embedded_graphics::text::{Baseline, Text};
use nav_agent::debug::Style;
use nav_core::{Cell, Rect};
use std::convert::Infallible;

const TEXT: Color = Color([32, 32, 40]);
/// In pixels, as are the other lengths.
const MARGIN: u32 = 10;
const ROW: u32 = 20;
const LETTER: u32 = 7;
const SWATCH: u32 = 14;
/// A narrower picture is widened for its legend.
const MIN_WIDTH: u32 = 560;

/// One entry of a legend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Key {
    /// What the colour means.
    pub(crate) label: String,
    /// The colour.
    pub(crate) color: Color,
    /// How thick the swatch is, in pixels.
    pub(crate) thickness: u32,
}

impl Key {
    /// The entry for a colour that fills areas.
    pub(crate) fn area(label: &str, color: Color) -> Self {
        Self { label: label.to_owned(), color, thickness: SWATCH }
    }
}

impl From<Style> for Key {
    fn from(style: Style) -> Self {
        let area = Self::area(style.label(), Color::GROUND.under(style.color()));
        let thickness = if style.pixels() > 0.0 { style.pixels() as u32 + 1 } else { SWATCH };
        Self { thickness, ..area }
    }
}

/// Adds a strip below the picture, with lines of `caption` and then `keys`. Draw nothing after it.
/// Letters beyond Latin-1 come out as question marks.
pub(crate) fn add_legend(canvas: &mut Canvas, caption: &[String], keys: &[Key]) {
    let [width, height] = canvas.size();
    let width = width.max(MIN_WIDTH);
    let top = height + MARGIN;
    let (mut x, mut y) = (MARGIN, top + ROW * caption.len() as u32);
    let mut place = |key: &Key| {
        let length = SWATCH + LETTER * (key.label.chars().count() as u32 + 1);
        if x + length + MARGIN > width {
            (x, y) = (MARGIN, y + ROW);
        }
        let corner = Cell::new(x as i32, y as i32);
        x += length + 2 * LETTER;
        corner
    };
    let corners: Vec<_> = keys.iter().map(&mut place).collect();
    canvas.grow([width, y + ROW + MARGIN / 2], Color::WHITE);
    for (line, y) in caption.iter().zip((top..).step_by(ROW as usize)) {
        write(canvas, Cell::new(MARGIN as i32, y as i32), line);
    }
    for (key, corner) in keys.iter().zip(corners) {
        let swatch = corner.offset(0, SWATCH.saturating_sub(key.thickness) as i32 / 2);
        canvas.fill_pixels(Rect::sized(swatch, SWATCH, key.thickness), key.color);
        write(canvas, corner.offset((SWATCH + LETTER) as i32, 0), &key.label);
    }
}

fn write(canvas: &mut Canvas, corner: Cell, text: &str) {
    let (text, style) =
        (text.replace(char::is_control, " "), MonoTextStyle::new(&FONT_7X14, BinaryColor::On));
    let text = Text::with_baseline(&text, Point::new(corner.x, corner.y), style, Baseline::Top);
    let Ok(_) = text.draw(&mut Pen(canvas));
}

struct Pen<'a>(&'a mut Canvas);

impl OriginDimensions for Pen<'_> {
    fn size(&self) -> Size {
        self.0.size().into()
    }
}

impl DrawTarget for Pen<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), Infallible>
    where
        I: IntoIterator<Item = Pixel<BinaryColor>>,
    {
        for Pixel(at, _) in pixels {
            self.0.fill_pixels(Cell::new(at.x, at.y).into(), TEXT);
        }
        Ok(())
    }
}
