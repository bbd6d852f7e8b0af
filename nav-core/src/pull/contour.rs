//! Finds the corner at which a line can pass what has stopped it.

use crate::{Budget, Cell, Dir, Grid, Pause, Point, Tile};

/// The most steps along an obstacle's outline, on both sides together.
const MAX_STEPS: u32 = 100;
/// The steps that one side takes before the other may have its turn.
const TURN: u32 = 8;
/// An outline that has come back so many cells from its apex has shown it. The rest of a large
/// obstacle is left to the next line.
const RETREAT: f64 = 3.0;

/// The line that was stopped.
struct Chord {
    from: Point,
    to: Point,
    /// Its direction, as a unit vector.
    way: [f64; 2],
    /// How far along it the obstacle begins.
    hit: f64,
    /// No way by an apex may be this long.
    limit: f64,
}

impl Chord {
    /// How far along the line a cell lies, and how far to its left where rows run downwards.
    #[inline]
    fn place(&self, cell: Cell) -> (f64, f64) {
        let (x, y) = (cell.centre().x - self.from.x, cell.centre().y - self.from.y);
        (x * self.way[0] + y * self.way[1], x * self.way[1] - y * self.way[0])
    }
}

/// Follows an outline with one hand on it.
#[derive(Clone, Copy)]
struct Tracer {
    cell: Cell,
    /// Where the hand is, and whether it is the right one, which leads to the line's left: 1 or -1.
    wall: Dir,
    hand: i32,
    /// The cell farthest from the line on this side, how far, and how far along the line.
    apex: Cell,
    height: f64,
    progress: f64,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Tracing,
    Round,
    Failed,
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
    let length = from.distance(to);
    let way = [(to.x - from.x) / length, (to.y - from.y) / length];
    let mut chord = Chord { from, to, way, hit: 0.0, limit };
    let (progress, aside) = chord.place(cell);
    chord.hit = progress.min(length - 1e-6);
    let mut tracers = [1, -1].map(|hand| {
        let height = (aside * f64::from(hand)).max(0.0);
        Tracer { cell, wall, hand, apex: cell, height, progress, state: State::Tracing }
    });
    let mut steps = 0;
    while steps < MAX_STEPS.min(2 * TURN + 2 * limit as u32) {
        // The one that has strayed less goes on, so the first that is round has the shorter way.
        let hopeful = tracers.iter_mut().filter(|tracer| tracer.state != State::Failed);
        let Some(tracer) = hopeful.min_by(|a, b| a.height.total_cmp(&b.height)) else { break };
        if tracer.state == State::Round {
            return Ok(Some(tracer.apex));
        }
        steps += tracer.follow(grid.tile(tracer.cell.leaf())?, &chord, (cell, wall));
        budget.spend(2);
    }
    Ok(None)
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
    /// Takes a turn's steps inside one leaf, and tells how many. It began at `start`.
    #[inline]
    fn follow(&mut self, tile: Tile, chord: &Chord, start: (Cell, Dir)) -> u32 {
        let (leaf, height, mut steps) = (self.cell.leaf(), self.height, 0);
        while steps < TURN && self.state == State::Tracing && self.cell.leaf() == leaf {
            steps += 1;
            // It steps towards the hand if the wall has ended there, or else turns away until it can.
            let moves = tile.moves(self.cell);
            let allows = |turns: i32| {
                u32::from(moves.layer(self.wall.turned(-2 * self.hand * turns)).is_some())
            };
            let turns =
                (0..4).fold(0, |open, turns| open | allows(turns) << turns).trailing_zeros();
            let dir = self.wall.turned(-2 * self.hand * turns as i32);
            let Some(next) = moves.step(self.cell, dir) else {
                self.state = State::Failed;
                break;
            };
            (self.cell, self.wall) = (next, dir.turned(2 * self.hand));
            let (progress, aside) = chord.place(next);
            let height = aside * f64::from(self.hand);
            let is_back = height <= 0.0 && progress > chord.hit
                || height < self.height - RETREAT && progress > self.progress;
            if height > self.height {
                (self.apex, self.height, self.progress) = (next, height, progress);
            } else if is_back && self.height > 0.0 {
                self.state = State::Round;
            } else if (self.cell, self.wall) == start {
                self.state = State::Failed;
            }
        }
        // An outline that leads out of reach hardly ever comes back by a short way.
        let is_far = |cell: Cell| {
            chord.from.distance(cell.centre()) + cell.centre().distance(chord.to) >= chord.limit
        };
        if self.height > height && is_far(self.apex)
            || self.state == State::Tracing && self.height > 0.0 && is_far(self.cell)
        {
            self.state = State::Failed;
        }
        steps
    }
}

/// Whether a path that comes from `before` and goes on to `after` turns round a wall at `cell`.
pub(super) fn is_taut(tile: Tile, before: Point, cell: Cell, after: Point) -> bool {
    let (at, moves) = (cell.centre(), tile.moves(cell));
    let [back, on] = [before, after].map(|to| [to.x - at.x, to.y - at.y]);
    let cross = |a: [f64; 2], b: [f64; 2]| a[0] * b[1] - a[1] * b[0];
    let turn = cross(back, on);
    Dir::ALL.into_iter().filter(|dir| dir.is_diagonal() && moves.layer(*dir).is_none()).any(|dir| {
        let wall = [dir.dx().into(), dir.dy().into()];
        cross(back, wall) * turn > 0.0 && cross(wall, on) * turn > 0.0
    })
}
