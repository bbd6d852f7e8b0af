//! Finds the corner at which a line can pass what has stopped it.

use crate::{Budget, Cell, Dir, Grid, Pause, Point};

/// The most steps along an obstacle's outline, on both sides together.
const MAX_STEPS: u32 = 240;

/// Follows an outline with one hand on it.
#[derive(Clone, Copy)]
struct Tracer {
    cell: Cell,
    /// Where the hand is, and whether it is the right one: 1 or -1.
    wall: Dir,
    hand: i32,
    /// The cell farthest from the line on this side, and how far, times the line's length.
    apex: Cell,
    height: f64,
    is_over: bool,
}

/// The cell that lies farthest from the line on the nearer side of an obstacle. The line was stopped
/// ahead of `corner`, in the directions of `signs`. None if a way by that cell is `limit` or longer.
pub(super) fn apex(
    grid: &mut (impl Grid + ?Sized),
    [from, to]: [Point; 2],
    (corner, signs): (Cell, [i32; 2]),
    limit: f64,
    budget: &mut Budget,
) -> Result<Option<Cell>, Pause> {
    let Some((cell, wall)) = touch(grid, corner, signs)? else { return Ok(None) };
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let along = |at: Point| (at.x - from.x) * dx + (at.y - from.y) * dy;
    // With the wall on its right a tracer passes on the line's left, where rows run downwards.
    let aside = |at: Point| (at.x - from.x) * dy - (at.y - from.y) * dx;
    let beyond = along(cell.centre()).min(along(to) - 1e-9);
    let mut tracers = [1, -1].map(|hand| {
        let height = (aside(cell.centre()) * f64::from(hand)).max(0.0);
        Tracer { cell, wall, hand, apex: cell, height, is_over: false }
    });
    for step in 0..MAX_STEPS {
        // The one that has strayed less goes first, so the first to get round has the shorter way.
        let [left, right] = &mut tracers;
        let tracer = match (left.is_over, right.is_over) {
            (true, true) => break,
            (false, is_over) if is_over || left.height <= right.height => left,
            _ => right,
        };
        budget.spend(u64::from(step % 4 == 0));
        tracer.advance(grid)?;
        let at = tracer.cell.centre();
        let height = aside(at) * f64::from(tracer.hand);
        if height > tracer.height {
            (tracer.apex, tracer.height) = (tracer.cell, height);
            tracer.is_over |= from.distance(at) + at.distance(to) >= limit;
        } else if tracer.height > 0.0
            && (height <= 0.0 && along(at) > beyond
                || is_past(tracer, height, along(at), &along, from.distance(to)))
        {
            return Ok(Some(tracer.apex));
        }
        tracer.is_over |= tracer.cell == cell && tracer.wall == wall;
    }
    Ok(None)
}

/// Whether an outline has come well back from its apex, farther along the line. The rest of a large
/// obstacle is then left to the next line.
#[inline]
fn is_past(
    tracer: &Tracer,
    height: f64,
    progress: f64,
    along: &impl Fn(Point) -> f64,
    length: f64,
) -> bool {
    height < tracer.height - 3.0 * length && progress > along(tracer.apex.centre())
}

/// A cell of the stopped square, and a side of it that has no move.
fn touch(
    grid: &mut (impl Grid + ?Sized),
    corner: Cell,
    [dx, dy]: [i32; 2],
) -> Result<Option<(Cell, Dir)>, Pause> {
    let (moves, dirs) =
        (grid.tile(corner.leaf())?.moves(corner), [Dir::towards(dx, 0), Dir::towards(0, dy)]);
    if let Some(wall) = dirs.into_iter().flatten().find(|&dir| moves.layer(dir).is_none()) {
        return Ok(Some((corner, wall)));
    }
    let [Some(across), Some(down)] = dirs else { return Ok(None) };
    for (first, second) in [(across, down), (down, across)] {
        if let Some(side) = moves.step(corner, first)
            && grid.tile(side.leaf())?.moves(side).layer(second).is_none()
        {
            return Ok(Some((side, second)));
        }
    }
    Ok(None)
}

impl Tracer {
    /// Steps towards the hand if the wall has ended there, or else turns away until it can step.
    #[inline]
    fn advance(&mut self, grid: &mut (impl Grid + ?Sized)) -> Result<(), Pause> {
        let moves = grid.tile(self.cell.leaf())?.moves(self.cell);
        let mut dirs = (0..4).map(|turns| self.wall.turned(-2 * self.hand * turns));
        match dirs.find_map(|dir| Some((dir, moves.step(self.cell, dir)?))) {
            Some((dir, next)) => (self.cell, self.wall) = (next, dir.turned(2 * self.hand)),
            None => self.is_over = true,
        }
        Ok(())
    }
}
