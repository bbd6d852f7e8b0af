//! The cheapest walk inside a small box, which is what refines and straightens long routes.

mod bitmap;
mod jumps;
mod terrain;

use super::astar::AStar;
use super::options::Outcome;
use super::straight::Walk;
use crate::{Budget, Cell, CellCost, Grid, Path, Pause, Rect};
use bitmap::Bitmap;
use jumps::Jumps;
use terrain::TerrainSweep;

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
    bitmap: Bitmap,
    jumps: Option<Box<Jumps>>,
    sweep: Option<Box<TerrainSweep>>,
    astar: AStar,
    rate: Option<CellCost>,
}

impl BoxSearch {
    /// The most columns and rows that a box may have.
    pub const MAX_SIDE: u32 = 64;

    /// Says whether a walk from `from` to `to` stays inside `area`, and if so replaces `out` with
    /// the cheapest. Links are not taken. Where cells differ in cost, walks that are within
    /// 0.002% of each other may count as equal.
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
        let straight = Walk::find(grid, from, to)?;
        if let Some(walk) = straight.filter(|walk| walk.rate == grid.min_cost()) {
            walk.write(out);
            self.rate = Some(walk.rate);
            budget.spend(STRAIGHT_WORK);
            return Ok(true);
        }
        let (land, mut work) = (self.bitmap.load(grid, area)?, Budget::unlimited());
        let straight = straight.filter(|walk| walk.rate == land.min_cost);
        self.rate = (straight.is_some() || land.min_cost >= land.max_cost).then_some(land.min_cost);
        let found = straight.inspect(|walk| walk.write(out)).is_some()
            || self.search(grid, land, [from, to], out, &mut work)?;
        budget.spend(STRAIGHT_WORK + LOAD_WORK + work.spent());
        Ok(found)
    }

    /// The cost of every cell on the walk that was found last, if they are known to cost the same.
    #[doc(hidden)]
    pub fn rate(&self) -> Option<CellCost> {
        self.rate
    }

    /// The bytes that the search holds on the heap.
    pub fn heap_bytes(&self) -> usize {
        self.jumps.as_deref().map_or(0, Jumps::heap_bytes)
            + self.sweep.as_deref().map_or(0, size_of_val)
            + self.astar.heap_bytes()
    }

    /// Picks the quickest method that suits the land.
    fn search(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        land: Land,
        [from, to]: [Cell; 2],
        out: &mut Path,
        work: &mut Budget,
    ) -> Result<bool, Pause> {
        let (map, is_uniform) = (&mut self.bitmap, land.min_cost >= land.max_cost);
        if land.layers <= 1 {
            if !(map.is_open(from) && map.is_open(to)) {
                return Ok(false);
            } else if is_uniform && land.is_level {
                return Ok(self.jumps.get_or_insert_default().solve(map, from, to, out, work));
            } else if !is_uniform && land.max_cost <= terrain::MAX_COST {
                let sweep = self.sweep.get_or_insert_default();
                // A failed sweep may only have run out of range, so A* has the last word.
                if sweep.solve(grid, map, land.min_cost, [from, to], out, work)? {
                    return Ok(true);
                }
            }
        }
        self.astar.start_within(map.area, land.min_cost, from, to);
        Ok(matches!(self.astar.step(grid, work, out)?, Outcome::Found(_)))
    }
}

/// What the tiles under a box have in common.
#[derive(Clone, Copy, Debug)]
struct Land {
    min_cost: CellCost,
    max_cost: CellCost,
    is_level: bool,
    layers: u8,
}
