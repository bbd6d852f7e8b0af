//! How searches read cells.

use crate::{Cell, CellCost, Leaf, Pause, Rect, Shortcut, ShortcutTree, Tile};

/// The cells of a world as one profile sees them. It must not change while a search runs.
///
/// Reading takes `&mut self` so that an implementation can load and pin data. Between two pieces
/// of progress a search reads at most 32 different leaves, so keeping that many is enough.
///
/// Only worldnav's own grids make tiles. Implement this to wrap one of those, say to count reads.
pub trait Grid {
    /// The tile of `leaf`; [`Tile::EMPTY`] outside the world.
    ///
    /// # Errors
    /// [`Pause::NotResident`] if the tile can't be had now. Absent is never the same as blocked.
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause>;

    /// A rectangle that holds every passable cell.
    fn bounds(&self) -> Rect;

    /// No cell is cheaper than this.
    fn min_cost(&self) -> CellCost;

    /// Every link that is cheaper than walking at [`min_cost`](Self::min_cost), in a fixed order.
    fn shortcuts(&self) -> &[Shortcut];

    /// The same shortcuts, grouped by place, if the grid keeps them so.
    #[doc(hidden)]
    fn shortcut_tree(&self) -> Option<&ShortcutTree> {
        None
    }

    /// The cost of `cell`, or none if it is impassable.
    #[inline]
    fn cost(&mut self, cell: Cell) -> Result<Option<CellCost>, Pause> {
        Ok(self.tile(cell.leaf())?.cost(cell))
    }
}
