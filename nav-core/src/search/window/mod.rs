//! The cheapest walk inside a small box, which is what refines and straightens long routes.

mod bitmap;
mod jumps;

use super::astar::AStar;
use super::options::Outcome;
use super::straight::straight_walk_rate;
use crate::{Budget, Cell, CellCost, Grid, Path, Pause, Rect};
use bitmap::Bitmap;
use jumps::Jumps;

/// Work units for trying a straight walk, and for copying the box.
const STRAIGHT_WORK: u64 = 3;
const LOAD_WORK: u64 = 6;

/// Finds the cheapest walk inside a box of at most 64×64 cells. Once warm, it allocates nothing.
///
/// ```
/// use nav_core::{BoxSearch, Budget, Cell, FlatGrid, Grid, Path};
///
/// let mut grid = FlatGrid::from_rows(&[".@.", "..."]);
/// let (area, from, to) = (grid.bounds(), Cell::new(0, 0), Cell::new(2, 0));
/// let (mut search, mut path) = (BoxSearch::default(), Path::default());
/// let found = search.solve(&mut grid, area, from, to, &mut path, &mut Budget::unlimited());
/// assert_eq!((found, path.steps()), (Ok(true), 4));
/// ```
#[derive(Debug, Default)]
pub struct BoxSearch {
    plain: Option<Box<(Bitmap, Jumps)>>,
    astar: AStar,
}

impl BoxSearch {
    /// The most columns and rows that a box may have.
    pub const MAX_SIDE: u32 = 64;

    /// Says whether a walk from `from` to `to` stays inside `area`, and if so replaces `out` with
    /// the cheapest. Links are not taken.
    ///
    /// This is one piece of work: it spends `budget` but never checks it.
    ///
    /// # Errors
    /// [`Pause::NotResident`] if a tile of the area is. Nothing is spent then.
    ///
    /// # Panics
    /// If a side of `area` is above [`MAX_SIDE`](Self::MAX_SIDE).
    pub fn solve(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        area: Rect,
        from: Cell,
        to: Cell,
        out: &mut Path,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        assert!(area.width().max(area.height()) <= Self::MAX_SIDE, "{area:?} is too large a box");
        if !(area.contains(from) && area.contains(to)) {
            return Ok(false);
        }
        let straight = straight_walk_rate(grid, from, to, out)?;
        if straight == Some(grid.min_cost()) {
            budget.spend(STRAIGHT_WORK);
            return Ok(true);
        }
        let (bitmap, jumps) = &mut **self.plain.get_or_insert_default();
        let land = bitmap.load(grid, area)?;
        let mut work = Budget::unlimited();
        let found = if straight == Some(land.min_cost) {
            true
        } else if land.is_plain() {
            bitmap.is_open(from)
                && bitmap.is_open(to)
                && jumps.solve(bitmap, from, to, out, &mut work)
        } else {
            self.astar.start_within(area, land.min_cost, from, to);
            matches!(self.astar.step(grid, &mut work, out)?, Outcome::Found(_))
        };
        budget.spend(STRAIGHT_WORK + LOAD_WORK + work.spent());
        Ok(found)
    }

    /// The bytes that the search holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        let plain = self.plain.as_deref().map(|plain| size_of_val(plain) + plain.1.heap_bytes());
        plain.unwrap_or(0) + self.astar.heap_bytes()
    }
}

/// What the tiles under a box have in common.
#[derive(Clone, Copy, Debug)]
struct Land {
    min_cost: CellCost,
    max_cost: CellCost,
    is_level: bool,
}

impl Land {
    fn is_plain(self) -> bool {
        self.is_level && self.min_cost >= self.max_cost
    }
}
