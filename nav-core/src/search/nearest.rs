//! The passable cell nearest to any other.

use crate::{Budget, Cell, Grid, LEAF_SIDE, Leaf, Pause, Rect, Tile};

/// Work units for looking through one layer of a leaf.
const LAYER_WORK: u64 = 4;

/// Finds the passable cell nearest to a target, whether or not a path leads there.
///
/// Distances are straight lines between cell centres, seen from above. Ties go to the layer
/// nearest the target's, then to the lowest column, row and layer.
///
/// ```
/// use nav_core::{Budget, Cell, FlatGrid, NearestPassable};
///
/// let mut grid = FlatGrid::from_rows(&[".@@@."]);
/// let mut search = NearestPassable::new(Cell::new(3, 0), 8);
/// assert_eq!(search.step(&mut grid, &mut Budget::unlimited()), Ok(Some(Cell::new(4, 0))));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct NearestPassable {
    target: Cell,
    /// The squared distance that no answer may exceed.
    limit: u128,
    /// With its distance in layers.
    best: Option<(u8, Cell)>,
    /// Leaves are read in square rings, side by side.
    ring: i32,
    side: usize,
    read: u32,
}

impl NearestPassable {
    /// Looks no farther than `max_distance` cells from `target`, which may lie outside the world.
    pub fn new(target: Cell, max_distance: u32) -> Self {
        let limit = u128::from(max_distance).pow(2);
        Self { target, limit, best: None, ring: 0, side: 0, read: 0 }
    }

    /// Searches on. The answer is none if no cell in range is passable.
    ///
    /// # Errors
    /// A [`Pause`], after which the next call goes on with the same grid.
    pub fn step(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        budget: &mut Budget,
    ) -> Result<Option<Cell>, Pause> {
        let bounds = grid.bounds();
        let in_leaves = Rect::new(bounds.x0 >> 5, bounds.y0 >> 5, bounds.x1 >> 5, bounds.y1 >> 5);
        let centre = bounds.nearest(self.target);
        let middle = Rect::from(Cell::new(centre.x >> 5, centre.y >> 5));
        loop {
            let gap = ((self.ring - 1) * LEAF_SIDE + 1).max(0) as u128;
            let beyond_world = self.ring as u32 > in_leaves.width().max(in_leaves.height());
            if beyond_world || self.distance(centre) + gap * gap > self.limit {
                return Ok(self.best.map(|(_, cell)| cell));
            }
            budget.check()?;
            let Rect { x0, y0, x1, y1 } = middle.grown(self.ring);
            let sides = [
                Rect::new(x0, y0, x1, y0),
                Rect::new(x1, y0 + 1, x1, y1),
                Rect::new(x0, y1, x1 - 1, y1),
                Rect::new(x0, y0 + 1, x0, y1 - 1),
            ];
            match sides[self.side].intersection(in_leaves) {
                Some(side) if u64::from(self.read) < side.area() => {
                    let (dx, dy) = (self.read % side.width(), self.read / side.width());
                    let leaf = Leaf { x: side.x0 + dx as i32, y: side.y0 + dy as i32 };
                    if self.distance(leaf.rect().nearest(self.target)) <= self.limit {
                        let tile = grid.tile(leaf)?;
                        self.look_through(leaf, tile);
                        budget.spend(LAYER_WORK * u64::from(tile.layers()));
                    }
                    budget.spend(1);
                    self.read += 1;
                }
                _ if self.side < 3 => (self.side, self.read) = (self.side + 1, 0),
                _ => (self.ring, self.side, self.read) = (self.ring + 1, 0, 0),
            }
        }
    }

    fn look_through(&mut self, leaf: Leaf, tile: Tile<'_>) {
        let column = leaf.rect().nearest(self.target).x & 31;
        for layer in 0..tile.layers() {
            for (y, &row) in (0..).zip(tile.rows(layer)) {
                let left = column - (row << (31 - column)).leading_zeros() as i32;
                let right = column + (row >> column).trailing_zeros() as i32;
                for x in [left, right].into_iter().filter(|x| (0..LEAF_SIDE).contains(x)) {
                    self.consider(leaf.origin().offset(x, y).on(layer));
                }
            }
        }
    }

    fn consider(&mut self, cell: Cell) {
        let (distance, rank) =
            (self.distance(cell), (cell.layer.abs_diff(self.target.layer), cell));
        if distance < self.limit
            || distance == self.limit && self.best.is_none_or(|best| rank < best)
        {
            (self.limit, self.best) = (distance, Some(rank));
        }
    }

    /// Squared.
    fn distance(&self, cell: Cell) -> u128 {
        let square = |a: i32, b: i32| u128::from(u64::from(a.abs_diff(b)).pow(2));
        square(cell.x, self.target.x) + square(cell.y, self.target.y)
    }
}
