//! The library's debug shapes as they are seen from above: cut where they pass under a floor.

use super::{Exposure, Floor, level_with};
use nav_agent::debug::{Drawing, Layer, Line, Quad, Style, Vertex};
use nav_core::{Cell, Grid, Pause, Point, Rect};
use nav_stream::{Effect, Obstacle, Reader, Shape};
use std::collections::BTreeMap;

/// Floors are told apart in regions, and along lines, of up to this many cells. That reads the land.
const MAX_SIDE: u32 = 8192;
/// A line that follows a floor rises at most this many metres a cell. More is the top of a wall.
const MAX_RISE: f32 = 1.5;

/// A line that is either all seen or all covered.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) ends: [Point; 2],
    pub(crate) style: Style,
    pub(crate) is_covered: bool,
}

/// What there is to draw on the terrain.
#[derive(Debug, Default)]
pub(crate) struct Shapes {
    pub(crate) segments: Vec<Segment>,
    pub(crate) quads: Vec<Quad>,
    pub(crate) is_truncated: bool,
}

/// Collects the [`Shapes`] of one region.
pub(crate) struct Projector<'a> {
    reader: &'a mut Reader,
    floor: Floor,
    area: Rect,
    shapes: Shapes,
}

impl<'a> Projector<'a> {
    pub(crate) fn new(reader: &'a mut Reader, floor: Floor, area: Rect) -> Self {
        Self { reader, floor, area, shapes: Shapes::default() }
    }

    /// Adds `drawing`, which was filled with the [layer](Floor::layer) of this floor.
    pub(crate) fn finish(mut self, drawing: &Drawing) -> Result<Shapes, Pause> {
        drawing.quads().iter().try_for_each(|&quad| self.quad(quad))?;
        drawing.lines().iter().try_for_each(|line| self.line(line))?;
        Ok(Shapes { is_truncated: drawing.is_truncated(), ..self.shapes })
    }

    /// Adds outlines. Rectangles that touch and do the same, as those of a stroke do, share one.
    pub(crate) fn obstacles(&mut self, obstacles: &[Obstacle]) -> Result<(), Pause> {
        let mut blocks = BTreeMap::<_, Vec<Rect>>::new();
        for obstacle in obstacles {
            let Some(part) = obstacle.shape.bounds().intersection(self.area) else { continue };
            let middle = Cell::new(part.x0.midpoint(part.x1), part.y0.midpoint(part.y1));
            let exposure = match self.is_far() {
                true => Exposure::Seen,
                false => self.floor.exposure_of(self.reader, obstacle, middle)?,
            };
            let (style, factor) = match obstacle.effect {
                Effect::Ground { .. } => (Style::GroundVolume, 0),
                Effect::Cost { factor } => (Style::CostVolume, factor.to_bits()),
                _ => (Style::Obstacle, 0),
            };
            if let Shape::Rect(rect) = obstacle.shape {
                blocks.entry((style, factor, exposure)).or_default().push(rect);
                continue;
            }
            let corners = obstacle.shape.outline();
            for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                self.push([from, to], style, exposure);
            }
        }
        for ((style, _, exposure), rects) in blocks {
            outline(&rects, |ends| self.push(ends, style, exposure));
        }
        Ok(())
    }

    fn is_far(&self) -> bool {
        self.floor.layer().is_none() && self.area.width().max(self.area.height()) > MAX_SIDE
    }

    /// Whether the library's choice of shapes is final.
    fn takes_all(&self) -> bool {
        self.floor.layer().is_some() || self.is_far()
    }

    /// Keeps the cells of a quad that are seen.
    fn quad(&mut self, quad: Quad) -> Result<(), Pause> {
        let is_on_all_floors = quad.style.layer() == Layer::Chunks || quad.style == Style::Window;
        let first = Cell::new(quad.rect.x0, quad.rect.y0);
        if self.takes_all() || is_on_all_floors || self.reader.tile(first.leaf())?.layers() <= 1 {
            self.shapes.quads.push(quad);
            return Ok(());
        }
        let mut seen = Vec::new();
        for cell in quad.rect.cells() {
            if self.floor.exposure(self.reader, cell.on(quad.floor))? == Exposure::Seen {
                seen.push(cell);
            }
        }
        for run in seen.chunk_by(|cell, next| cell.offset(1, 0) == *next) {
            let mut part = quad;
            part.rect = Rect::sized(run[0], run.len() as u32, 1);
            self.shapes.quads.push(part);
        }
        Ok(())
    }

    fn line(&mut self, line: &Line) -> Result<(), Pause> {
        let Line { from, to, style, .. } = *line;
        let [first, last] = [from, to].map(|end: Vertex| end.at.cell().on(end.floor));
        let (steps, mut exposure) = (first.steps_to(last), Exposure::Seen);
        if !self.takes_all() && ![Style::ChunkBorder, Style::ClusterBorder].contains(&style) {
            let walks = style.layer() == Layer::Routes && style != Style::RouteLink;
            if walks && (1..=MAX_SIDE).contains(&steps) {
                return self.walk(line, first, last);
            }
            exposure = self.floor.exposure(self.reader, first)?;
            exposure = exposure.min(self.floor.exposure(self.reader, last)?);
        }
        self.push([from.at, to.at], style, exposure);
        Ok(())
    }

    /// Follows the floor from one end of a line to the other, and cuts it where its exposure changes.
    fn walk(&mut self, line: &Line, first: Cell, last: Cell) -> Result<(), Pause> {
        let steps = first.steps_to(last);
        let at = |step: f64| line.from.at.towards(line.to.at, step / f64::from(steps));
        let mut height = self.reader.surface(first)?.height;
        let (mut start, mut exposure) = (line.from.at, self.floor.exposure(self.reader, first)?);
        for step in 1..=steps {
            let column = at(step.into()).cell().on(first.layer);
            let (cell, found) = level_with(self.reader, column, height)?;
            if found.zip(height).is_some_and(|(new, old)| (new - old).abs() <= MAX_RISE) {
                height = found;
            }
            let next = self.floor.exposure(self.reader, if step == steps { last } else { cell })?;
            if next != exposure {
                let border = at(f64::from(step) - 0.5);
                self.push([start, border], line.style, exposure);
                (start, exposure) = (border, next);
            }
        }
        self.push([start, line.to.at], line.style, exposure);
        Ok(())
    }

    fn push(&mut self, ends: [Point; 2], style: Style, exposure: Exposure) {
        if exposure != Exposure::Hidden {
            let is_covered = exposure == Exposure::Covered;
            self.shapes.segments.push(Segment { ends, style, is_covered });
        }
    }
}

/// Visits the sides of `rects`, but for the parts where one ends and another begins.
fn outline(rects: &[Rect], mut visit: impl FnMut([Point; 2])) {
    for is_upright in [false, true] {
        // By line and then by place on it: how many more rectangles begin there than end.
        let mut changes = BTreeMap::<[i64; 2], i32>::new();
        for rect in rects {
            let [x, y] = [[rect.x0, rect.x1], [rect.y0, rect.y1]]
                .map(|[first, last]| [i64::from(first), i64::from(last) + 1]);
            let (lines, places) = if is_upright { (x, y) } else { (y, x) };
            for (line, place, change) in [(0, 0, 1), (0, 1, -1), (1, 0, -1), (1, 1, 1)] {
                *changes.entry([lines[line], places[place]]).or_default() += change;
            }
        }
        let (mut sum, mut last) = (0, Point::default());
        for (key, change) in changes {
            let [line, place] = key.map(|it| it as f64);
            let here = if is_upright { Point::new(line, place) } else { Point::new(place, line) };
            if sum != 0 {
                visit([last, here]);
            }
            (sum, last) = (sum + change, here);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rectangles_that_touch_share_an_outline() {
        let mut length = 0.0;
        let rects = [Rect::new(0, 0, 3, 0), Rect::new(2, 1, 5, 1)];
        outline(&rects, |[from, to]| length += from.distance(to));
        assert_eq!(length, 16.0);
    }
}
