//! The one place where shapes are culled and counted.

use super::{DrawOptions, Drawing, Layer, Line, Quad, Style, Vertex};
use nav_core::{Point, Rect};

/// A drawing that is being added to under one set of options.
pub(super) struct Sheet<'a> {
    drawing: &'a mut Drawing,
    pub(super) options: &'a DrawOptions,
}

impl<'a> Sheet<'a> {
    pub(super) fn new(drawing: &'a mut Drawing, options: &'a DrawOptions) -> Self {
        Self { drawing, options }
    }

    pub(super) fn shows(&self, layer: Layer) -> bool {
        self.options.layers.contains(layer)
    }

    pub(super) fn shows_floor(&self, floor: u8) -> bool {
        self.options.floor.is_none_or(|only| only == floor)
    }

    /// The floor for what belongs to all floors.
    pub(super) fn floor(&self) -> u8 {
        self.options.floor.unwrap_or(0)
    }

    /// Calls `draw` for each of `items`, as far as the limit allows.
    pub(super) fn each<T, E>(
        &mut self,
        items: impl Iterator<Item = T>,
        mut draw: impl FnMut(&mut Self, T) -> Result<(), E>,
    ) -> Result<(), E> {
        for (seen, item) in items.enumerate() {
            self.drawing.truncated |= seen == self.options.limit;
            if seen == self.options.limit || !self.has_room() {
                break;
            }
            draw(self, item)?;
        }
        Ok(())
    }

    pub(super) fn line(&mut self, from: impl Into<Vertex>, to: impl Into<Vertex>, style: Style) {
        let (from, to) = (from.into(), to.into());
        let span = Rect::spanning(from.at.cell(), to.at.cell());
        if span.grown(1).intersection(self.options.area).is_some()
            && (self.shows_floor(from.floor) || self.shows_floor(to.floor))
            && self.has_room()
        {
            self.drawing.lines.push(Line { from, to, style });
        }
    }

    pub(super) fn polyline(&mut self, points: impl Iterator<Item: Into<Vertex>>, style: Style) {
        let mut last = None;
        for point in points.map(Into::into) {
            if let Some(from) = last.replace(point) {
                self.line(from, point, style);
            }
        }
    }

    /// A closed line through `corners`.
    pub(super) fn outline(&mut self, corners: &[Point], floor: u8, style: Style) {
        let round = corners.iter().chain(corners.first());
        self.polyline(round.map(|&at| Vertex::new(at, floor)), style);
    }

    pub(super) fn quad(&mut self, rect: Rect, floor: u8, style: Style) {
        self.colored_quad(rect, floor, style, style.color());
    }

    pub(super) fn colored_quad(&mut self, rect: Rect, floor: u8, style: Style, color: [u8; 4]) {
        if let Some(rect) = rect.intersection(self.options.area)
            && self.shows_floor(floor)
            && self.has_room()
        {
            self.drawing.quads.push(Quad { rect, floor, height: 0.0, style, color });
        }
    }

    fn has_room(&mut self) -> bool {
        let is_full = self.drawing.lines.len() + self.drawing.quads.len() >= self.options.limit;
        self.drawing.truncated |= is_full;
        !is_full
    }
}
