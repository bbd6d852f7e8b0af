//! Checks a path step by step against the movement rules, trusting nothing about the search.

use nav_core::{Cell, Dir, Grid, LinkId, Pause, Waypoint};
use std::f64::consts::SQRT_2;

/// What a legal path measures.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Walk {
    /// Its length in cells, with each link as its cost.
    pub(crate) length: f64,
    /// Its cost, terrain included.
    pub(crate) cost: f64,
}

/// Why a path was not accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Flaw {
    /// It is empty, or begins or ends elsewhere.
    #[error("the path does not lead from the start to the goal")]
    WrongEnds,
    /// It stands on an impassable cell.
    #[error("the path enters the blocked cell {0}")]
    Blocked(Cell),
    /// A stretch is neither straight nor diagonal.
    #[error("the stretch from {0} to {1} is neither straight nor diagonal")]
    Crooked(Cell, Cell),
    /// A step cuts a corner, is too steep, or lands on another layer than the path says.
    #[error("the step from {0} to {1} is not allowed")]
    Step(Cell, Cell),
    /// It takes a link that isn't there.
    #[error("no link leads from {0} to {1}")]
    NoLink(Cell, Cell),
    /// The cells couldn't be read, so nothing is known about the path.
    #[error(transparent)]
    Unread(#[from] Pause),
}

/// Walks `waypoints`, which must lead from `from` to `to`, and measures them.
///
/// # Errors
/// The first [`Flaw`].
pub(crate) fn check_path(
    grid: &mut impl Grid,
    waypoints: &[Waypoint],
    from: Cell,
    to: Cell,
) -> Result<Walk, Flaw> {
    let ends = [waypoints.first(), waypoints.last()].map(|end| end.map(|end| end.cell));
    if ends != [Some(from), Some(to)] {
        return Err(Flaw::WrongEnds);
    }
    cost_of(grid, from)?;
    let mut walk = Walk::default();
    for [here, next] in waypoints.array_windows() {
        match next.link {
            Some(link) => walk.take_link(grid, link, here.cell, next.cell)?,
            None => walk.take_stretch(grid, here.cell, next.cell)?,
        }
    }
    Ok(walk)
}

impl Walk {
    fn take_stretch(&mut self, grid: &mut impl Grid, from: Cell, to: Cell) -> Result<(), Flaw> {
        let (dx, dy) = (to.x.saturating_sub(from.x), to.y.saturating_sub(from.y));
        let aligned = dx == 0 || dy == 0 || dx.unsigned_abs() == dy.unsigned_abs();
        let dir = Dir::towards(dx, dy).filter(|_| aligned).ok_or(Flaw::Crooked(from, to))?;
        let length = if dir.is_diagonal() { SQRT_2 } else { 1.0 };
        let mut at = from;
        for left in (0..from.steps_to(to)).rev() {
            let next = if left == 0 { to } else { at.step(dir) };
            self.cost += length * (cost_of(grid, at)? + cost_of(grid, next)?) / 2.0;
            self.length += length;
            if grid.tile(at.leaf())?.moves(at).step(at, dir) != Some(next) {
                return Err(Flaw::Step(at, next));
            }
            at = next;
        }
        Ok(())
    }

    fn take_link(
        &mut self,
        grid: &mut impl Grid,
        link: LinkId,
        from: Cell,
        to: Cell,
    ) -> Result<(), Flaw> {
        cost_of(grid, to)?;
        let mut ends = grid.tile(from.leaf())?.links();
        let end = ends.find(|end| end.leaves && (end.id, end.here, end.there) == (link, from, to));
        let cost = end.ok_or(Flaw::NoLink(from, to))?.cost.to_f64();
        self.length += cost;
        self.cost += cost;
        Ok(())
    }
}

fn cost_of(grid: &mut impl Grid, cell: Cell) -> Result<f64, Flaw> {
    Ok(grid.cost(cell)?.ok_or(Flaw::Blocked(cell))?.to_f64())
}

#[cfg(test)]
mod tests {
    use super::*;
    use nav_core::{Cost, FlatGrid, Path};

    fn check(cells: &[[i32; 2]]) -> Result<Walk, Flaw> {
        let mut path = Path::default();
        cells.iter().for_each(|&[x, y]| path.walk_to(Cell::new(x, y)));
        let mut grid = FlatGrid::from_rows(&["..@.", "....", "...."]);
        check_path(&mut grid, path.waypoints(), Cell::new(0, 0), Cell::new(3, 0))
    }

    #[test]
    fn a_legal_path_is_measured() {
        let walk = check(&[[0, 0], [1, 1], [3, 1], [3, 0]]).unwrap();
        assert!((walk.length - (3.0 + SQRT_2)).abs() < 1e-12 && walk.cost == walk.length);
    }

    #[test]
    fn each_kind_of_flaw_is_found() {
        let cell = Cell::new;
        assert_eq!(check(&[]), Err(Flaw::WrongEnds));
        assert_eq!(check(&[[0, 0], [1, 0]]), Err(Flaw::WrongEnds));
        assert_eq!(check(&[[0, 0], [3, 0]]), Err(Flaw::Blocked(cell(2, 0))));
        assert_eq!(check(&[[0, 0], [3, 1], [3, 0]]), Err(Flaw::Crooked(cell(0, 0), cell(3, 1))));
        let cut = check(&[[0, 0], [1, 1], [2, 1], [3, 0]]);
        assert_eq!(cut, Err(Flaw::Step(cell(2, 1), cell(3, 0))));
    }

    #[test]
    fn a_one_way_link_is_legal_one_way() {
        let mut grid = FlatGrid::from_rows(&[".@."]);
        let (a, b) = (Cell::new(0, 0), Cell::new(2, 0));
        let link = grid.link(a, b, Cost::ONE.times(5), false);
        let mut cross = |from, to| {
            let mut path = Path::default();
            path.restart(from);
            path.link_to(to, link);
            check_path(&mut grid, path.waypoints(), from, to).map(|walk| walk.cost)
        };
        assert_eq!(cross(a, b), Ok(5.0));
        assert_eq!(cross(b, a), Err(Flaw::NoLink(b, a)));
    }
}
