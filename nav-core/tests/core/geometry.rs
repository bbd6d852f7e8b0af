//! Segments against the squares of cells, by brute force.

use crate::reference::Model;
use nav_core::{Cell, Point, Rect};

/// The shares of the segment between which it is inside the closed square of `cell`.
fn clip(a: Point, b: Point, cell: Cell) -> Option<(f64, f64)> {
    let (mut enter, mut exit) = (0.0f64, 1.0f64);
    for (from, to, low) in [(a.x, b.x, f64::from(cell.x)), (a.y, b.y, f64::from(cell.y))] {
        if from != to {
            let [s, t] = [low, low + 1.0].map(|side| (side - from) / (to - from));
            (enter, exit) = (enter.max(s.min(t)), exit.min(s.max(t)));
        } else if from < low || from > low + 1.0 {
            return None;
        }
    }
    (enter <= exit).then_some((enter, exit))
}

fn distance(a: Point, b: Point, cell: Cell) -> f64 {
    if clip(a, b, cell).is_some() {
        return 0.0;
    }
    let [a, b] = [a, b].map(|p| (p.x - f64::from(cell.x), p.y - f64::from(cell.y)));
    let (dx, dy) = (b.0 - a.0, b.1 - a.1);
    let from_end = |(x, y): (f64, f64)| (x - x.clamp(0.0, 1.0)).hypot(y - y.clamp(0.0, 1.0));
    let from_corner = |(x, y): (f64, f64)| {
        let share = (((x - a.0) * dx + (y - a.1) * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
        (a.0 + dx * share - x).hypot(a.1 + dy * share - y)
    };
    let corners = [(0.0, 0.0), (0.0, 1.0), (1.0, 0.0), (1.0, 1.0)].map(from_corner);
    corners.into_iter().fold(from_end(a).min(from_end(b)), f64::min)
}

/// How near the segment comes to a cell that `is_wall`, up to 3 cells.
pub(crate) fn clearance(a: Point, b: Point, is_wall: impl Fn(Cell) -> bool) -> f64 {
    let walls = Rect::spanning(a.cell(), b.cell()).grown(3).cells().filter(|&cell| is_wall(cell));
    walls.map(|cell| distance(a, b, cell)).fold(3.0, f64::min)
}

/// The cell that the segment ends on and its cost, if each cell that it crosses is a legal step
/// from the one before.
pub(crate) fn follow(model: &Model, a: Point, layer: u8, b: Point) -> Option<(Cell, f64)> {
    // A segment that misses a corner by a rounding error may count as going through it.
    [0.0, 1e-6].into_iter().find_map(|sliver| follow_past(model, a, layer, b, sliver))
}

fn follow_past(model: &Model, a: Point, layer: u8, b: Point, sliver: f64) -> Option<(Cell, f64)> {
    let cells = Rect::spanning(a.cell(), b.cell()).cells();
    let mut crossed: Vec<_> = cells.filter_map(|cell| Some((clip(a, b, cell)?, cell))).collect();
    crossed.retain(|((enter, exit), _)| (exit - enter) * a.distance(b) > sliver);
    crossed.sort_by(|one, other| one.0.0.total_cmp(&other.0.0));
    crossed.push(((1.0, 1.0), b.cell()));
    let (mut at, mut cost) = (a.cell().on(layer), 0.0);
    for ((enter, exit), cell) in crossed {
        if cell != at.on(0) {
            at = model.step(at, cell.x - at.x, cell.y - at.y)?.0;
        }
        cost += (exit - enter) * a.distance(b) * model.passable.get(&at)?;
    }
    Some((at, cost))
}
