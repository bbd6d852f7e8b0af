//! Draws routes.

use super::{Canvas, Color};
use nav_core::{Cell, Point, Rect};
use nav_hpa::Route;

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
