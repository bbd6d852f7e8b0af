//! Walls and floors, as told by the moves that cells allow. A cliff is a wall like any other.

use super::orca::Limit;
use super::vector::{Spot, Vector};
use nav_core::{Cell, Dir, Grid, Moves, Pause};

/// The most that a body keeps from walls: any passable cell must have room for it, and keeping
/// wider bodies out of narrow places is the job of their profile.
pub(super) const MAX_CLEARANCE: f32 = 0.45;

/// What an agent knows of the cell that it stands in.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LocalBoundary {
    pub cell: Cell,
    pub is_open: bool,
    moves: Moves,
    /// Bit `Dir` is set where a wall, or the corner of one, touches the cell.
    walls: u8,
    /// Whether the ground nearby is all one floor.
    is_level: bool,
}

impl LocalBoundary {
    pub(super) fn read(grid: &mut dyn Grid, cell: Cell) -> Result<Self, Pause> {
        let tile = grid.tile(cell.leaf())?;
        let moves = tile.moves(cell);
        let open = (0..8).fold(0u8, |bits, index| {
            bits | u8::from(moves.layer(Dir::ALL[index]).is_some()) << index
        });
        // A corner matters only between two open sides. A side is no wall to keep away from where
        // a diagonal leads past it, as on slopes too steep to climb straight.
        let (before, after) = (open.rotate_left(1), open.rotate_right(1));
        let walls = !open & (0b1010_1010 & before & after | 0b0101_0101 & !before & !after);
        Ok(Self { cell, is_open: tile.is_open(cell), moves, walls, is_level: tile.is_level() })
    }

    /// The limits that keep a body at `within` off the walls for a step of `1 / rate` seconds.
    pub(super) fn limits(
        &self,
        within: Vector,
        clearance: f32,
        rate: f32,
    ) -> impl Iterator<Item = Limit> + use<> {
        let mut walls = self.walls;
        std::iter::from_fn(move || {
            let dir = *Dir::ALL.get(walls.trailing_zeros() as usize)?;
            walls &= walls - 1;
            let edge = |sign: i32, at: f32| match sign {
                0 => 0.0,
                1 => 1.0 - at,
                _ => -at.max(1.0 - Spot::FAR_EDGE),
            };
            let offset = Vector::new(edge(dir.dx(), within.x), edge(dir.dy(), within.y));
            let distance = offset.length();
            Some(Limit::gap(offset * (1.0 / distance), distance - clearance, rate))
        })
    }

    pub(super) fn has_walls(&self) -> bool {
        self.walls != 0
    }

    /// Whether the cell has no way out on two opposite sides.
    pub(super) fn is_narrow(&self) -> bool {
        let is_shut = |dir: Dir| self.moves.layer(dir).is_none();
        [Dir::East, Dir::South].into_iter().any(|dir| is_shut(dir) && is_shut(dir.reversed()))
    }

    /// The direction away from the walls that touch the cell; zero if there is none.
    pub(super) fn inward(&self) -> Vector {
        let walls = Dir::ALL.into_iter().filter(|&dir| self.walls >> dir as u8 & 1 != 0);
        walls.fold(Vector::ZERO, |sum, dir| sum - along(dir)).direction()
    }

    /// Turns a push into a wall round the bend, if the cell is one. Else a body would be pressed
    /// into the corner, and bar the passage for good.
    pub(super) fn round_bend(&self, push: Vector) -> Vector {
        let sign = |part: f32| part.signum() as i32;
        let (dx, dy) =
            if push.x.abs() > push.y.abs() { (sign(push.x), 0) } else { (0, sign(push.y)) };
        let Some(ahead) = Dir::towards(dx, dy) else { return push };
        let is_open = |turn| self.moves.layer(ahead.turned(turn)).is_some();
        // With the diagonal behind it open, this is the corner of a room, where it bars nobody.
        let way_on = match [0, 2, -2].map(is_open) {
            [false, true, false] if !is_open(3) => ahead.turned(2),
            [false, false, true] if !is_open(-3) => ahead.turned(-2),
            _ => return push,
        };
        along(way_on) * push.length()
    }

    /// Whether a body in the nearby cell `other` is on the same floor. Layer numbers alone don't
    /// tell, since they change along a ramp: the floor is what a direct walk reaches.
    pub(super) fn shares_floor(&self, grid: &mut dyn Grid, other: Cell) -> bool {
        if self.is_level && other.layer == 0 {
            return true;
        }
        let (mut at, mut moves) = (self.cell, self.moves);
        while let Some(dir) = Dir::towards(other.x - at.x, other.y - at.y) {
            let turns: &[i32] = if dir.is_diagonal() { &[0, 1, -1] } else { &[0] };
            let Some(next) = turns.iter().find_map(|&turn| moves.step(at, dir.turned(turn))) else {
                return at.layer == other.layer;
            };
            at = next;
            if (at.x, at.y) != (other.x, other.y) {
                moves = grid.tile(at.leaf()).map_or(Moves::NONE, |tile| tile.moves(at));
            }
        }
        at.layer == other.layer
    }

    /// Moves a body in this cell by `shift`, which must obey its [`limits`](Self::limits). It takes
    /// allowed moves only, and stops short of the walls of other cells. The boundary follows it.
    pub(super) fn slide(
        &mut self,
        grid: &mut dyn Grid,
        (spot, clearance): (Spot, f32),
        shift: Vector,
    ) -> Spot {
        let mut within = spot.within;
        // No piece crosses more than one edge each way.
        let pieces = (shift.x.abs().max(shift.y.abs()) * 2.0) as u32 + 1;
        let piece = shift * (1.0 / pieces as f32);
        for _ in 0..pieces {
            let mut share = 1f32;
            if self.cell != spot.cell {
                for wall in self.limits(within, clearance, 1.0).filter(|it| !it.allows(piece)) {
                    share = share.min(wall.speed / piece.dot(wall.normal));
                }
            }
            within += piece * share;
            let beyond = |at: f32| i32::from(at >= 1.0) - i32::from(at < 0.0);
            if let Some(dir) = Dir::towards(beyond(within.x), beyond(within.y))
                && let Some(dir) = self.cross(grid, dir, piece)
            {
                within = within - along(dir);
            }
            let inside = |at: f32| at.clamp(0.0, Spot::FAR_EDGE);
            within = Vector::new(inside(within.x), inside(within.y));
        }
        Spot { cell: self.cell, within }
    }

    /// Steps towards `dir`, or failing that along one side of it, and tells which way it went.
    fn cross(&mut self, grid: &mut dyn Grid, dir: Dir, heading: Vector) -> Option<Dir> {
        let turns: &[i32] = match dir.is_diagonal() {
            true => &[0, 1, -1],
            false if self.awaits_corner(heading) => &[],
            false => &[0],
        };
        turns.iter().map(|&turn| dir.turned(turn)).find(|&dir| {
            let next = self.moves.step(self.cell, dir).and_then(|cell| Self::read(grid, cell).ok());
            next.filter(|next| next.is_open).map(|next| *self = next).is_some()
        })
    }

    /// Whether `heading` is for a diagonal that can be taken only through the very corner.
    fn awaits_corner(&self, heading: Vector) -> bool {
        let sign = |part: f32, other: f32| {
            if part.abs() * 2.0 > other.abs() { part.signum() as i32 } else { 0 }
        };
        let allows = |dir: Dir| self.moves.layer(dir).is_some();
        Dir::towards(sign(heading.x, heading.y), sign(heading.y, heading.x)).is_some_and(|dir| {
            dir.is_diagonal() && allows(dir) && !(allows(dir.turned(1)) && allows(dir.turned(-1)))
        })
    }
}

/// From the centre of a cell to that of its neighbour.
fn along(dir: Dir) -> Vector {
    Vector::new(dir.dx() as f32, dir.dy() as f32)
}
