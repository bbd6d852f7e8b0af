//! Draws routes.

use super::{Canvas, Color, Floor, draw_terrain};
use anyhow::Result;
use nav_core::{Cell, Grid, Point, Rect};
use nav_hpa::Route;
use nav_stream::{Reader, Searcher, WorldPath};

/// A floor plan is cut this many metres over the floor.
const EYE_LEVEL: f64 = 1.5;

/// The part of `bounds` that shows `cells` with some land round them.
pub(crate) fn frame(cells: impl IntoIterator<Item = Cell>, bounds: Rect) -> Rect {
    let tight = cells.into_iter().map(Rect::from).reduce(Rect::union).unwrap_or(bounds);
    let margin = (tight.width().max(tight.height()) / 8).clamp(32, 1 << 20);
    tight.grown(margin as i32).intersection(bounds).unwrap_or(bounds)
}

/// Draws the refined part of `route`, its links, and fainter the part that is still coarse.
pub(crate) fn draw_route(canvas: &mut Canvas, route: &Route) {
    let width = line_width(canvas);
    let refined = route.path().waypoints();
    let coarse = route.waypoints().skip(refined.len().saturating_sub(1));
    canvas.polyline(coarse.map(Cell::centre), width, Color::FAINT_ROUTE);
    for [from, to] in refined.array_windows() {
        let color = if to.link.is_some() { Color::LINK } else { Color::ROUTE };
        canvas.line(from.cell.centre(), to.cell.centre(), width, color);
    }
}

/// `path` on the land round it, at most `side` pixels wide. Where one of the `ends` that were asked
/// for is indoors, the roof over it is lifted off.
pub(crate) fn picture_of_path(
    searcher: &mut Searcher,
    path: &WorldPath,
    ends: [[f64; 3]; 2],
    side: u32,
) -> Result<Canvas> {
    let (transform, bounds) =
        searcher.read(|it| Ok((it.snapshot().spec().transform(), it.bounds())))?;
    let cells = path.points().iter().chain(&ends).map(|&point| transform.to_point(point).cell());
    let mut canvas = Canvas::new(frame(cells, bounds), side)?;
    searcher.read(|reader: &mut Reader| {
        for end in ends.into_iter().rev() {
            let height = transform.to_height(end);
            if let Some(floor) = reader.floor_under(transform.to_point(end), height)?
                && reader.surface(floor)?.headroom.is_some_and(f32::is_finite)
            {
                return draw_terrain(&mut canvas, reader, Floor::Cut((height + EYE_LEVEL) as f32));
            }
        }
        draw_terrain(&mut canvas, reader, Floor::HighestPassable)
    })?;
    let width = line_width(&canvas);
    for (index, stretch) in path.points().array_windows().enumerate() {
        let [from, to] = stretch.map(|point| transform.to_point(point));
        let is_link = path.links().iter().any(|link| link.0 == index);
        canvas.line(from, to, width, if is_link { Color::LINK } else { Color::ROUTE });
    }
    draw_mark(&mut canvas, transform.to_point(ends[0]), Color::START);
    draw_mark(&mut canvas, transform.to_point(ends[1]), Color::ROUTE);
    Ok(canvas)
}

/// Draws a dot that stands out on any ground, for a start, a goal or an agent.
pub(crate) fn draw_mark(canvas: &mut Canvas, at: Point, color: Color) {
    let radius = 2.0 * line_width(canvas);
    canvas.disc(at, radius + 1.5, Color::WHITE);
    canvas.disc(at, radius, color);
}

/// A width in pixels that suits routes at the canvas's scale.
pub(crate) fn line_width(canvas: &Canvas) -> f64 {
    (canvas.scale() / 4.0).clamp(2.5, 5.0)
}
