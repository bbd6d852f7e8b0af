//! Walks with at most one turn, read straight from the tiles' rows.

use super::jump::bend;
use crate::stretch::{is_clear, steps_inside_leaf};
use crate::{Cell, CellCost, Dir, Grid, Path, Pause};
use fearless_simd::{Level, dispatch};

const DIAGONALS: [[Dir; 2]; 2] =
    [[Dir::NorthWest, Dir::NorthEast], [Dir::SouthWest, Dir::SouthEast]];

/// Looks for a walk of one straight and one diagonal stretch, in either order, over plain tiles
/// that all have the same cost. If there is one, it replaces `out`.
///
/// No walk over cells of that cost is cheaper. Ends at most 64 steps apart need at most 9 leaves.
///
/// ```
/// use nav_core::{Cell, FlatGrid, Path, straight_walk};
///
/// let (mut grid, mut path) = (FlatGrid::from_rows(&["....", "@..."]), Path::default());
/// assert_eq!(straight_walk(&mut grid, Cell::new(0, 0), Cell::new(3, 1), &mut path), Ok(true));
/// assert_eq!(path.waypoints()[1].cell, Cell::new(2, 0));
/// ```
///
/// # Errors
/// [`Pause::NotResident`] if a tile on the way is.
#[inline]
pub fn straight_walk(
    grid: &mut (impl Grid + ?Sized),
    from: Cell,
    to: Cell,
    out: &mut Path,
) -> Result<bool, Pause> {
    Ok(Walk::find(grid, from, to)?.inspect(|walk| walk.write(out)).is_some())
}

/// What [`straight_walk`] looks for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Walk {
    /// The start, the turn and the end.
    cells: [Cell; 3],
    /// The cost of every cell on it.
    pub(super) rate: CellCost,
}

impl Walk {
    #[inline]
    pub(super) fn find(
        grid: &mut (impl Grid + ?Sized),
        from: Cell,
        to: Cell,
    ) -> Result<Option<Self>, Pause> {
        if from.layer != 0 || to.layer != 0 || from.steps_to(to) > i32::MAX as u32 {
            return Ok(None);
        }
        let turns = [bend(from, to), bend(to, from)];
        let distinct = if turns[0] == from || turns[0] == to { 1 } else { 2 };
        for &turn in &turns[..distinct] {
            if let Some(rate) = dispatch!(Level::new(), _ => rate_along(grid, [from, turn, to]))? {
                return Ok(Some(Self { cells: [from, turn, to], rate }));
            }
        }
        Ok(None)
    }

    #[inline]
    pub(super) fn write(&self, out: &mut Path) {
        out.restart(self.cells[0]);
        out.walk_to(self.cells[1]);
        out.walk_to(self.cells[2]);
    }
}

/// The one cost of the tiles along two stretches, if they are plain and the way is free.
#[inline(always)]
fn rate_along(
    grid: &mut (impl Grid + ?Sized),
    [mut at, mut target, last]: [Cell; 3],
) -> Result<Option<CellCost>, Pause> {
    let mut rate = None;
    loop {
        let tile = grid.tile(at.leaf())?;
        if !tile.is_plain() || *rate.get_or_insert(tile.min_cost()) != tile.min_cost() {
            return Ok(None);
        }
        let rows = tile.rows(0);
        loop {
            let (dx, dy) = ((target.x - at.x).signum(), (target.y - at.y).signum());
            let steps = at.steps_to(target).min(steps_inside_leaf(at, [dx, dy]));
            if !is_clear(rows, at, [dx, dy], steps) {
                return Ok(None);
            }
            at = at.offset(dx * steps as i32, dy * steps as i32);
            if at == last {
                return Ok(rate);
            } else if at == target {
                target = last;
                continue;
            }
            // Only a diagonal step out of the leaf passes cells that neither tile's walk covers.
            let diagonal = DIAGONALS[usize::from(dy > 0)][usize::from(dx > 0)];
            if dx * dy != 0 && tile.moves(at).layer(diagonal).is_none() {
                return Ok(None);
            }
            at = at.offset(dx, dy);
            break;
        }
    }
}
