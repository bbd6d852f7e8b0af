//! The crates `pathfinding` and `hierarchical_pathfinding`, on a map held in memory.

use crate::maps::Pair;
use anyhow::{Context, Result};
use hierarchical_pathfinding::prelude::{MooreNeighborhood, PathCache, PathCacheConfig};
use nav_core::{Cell, Dir, Rect};
use std::path::Path;

/// Step lengths for `pathfinding`.
const STRAIGHT: u32 = 985;
const DIAGONAL: u32 = 1393;

pub(crate) struct Map {
    side: (usize, usize),
    open: Vec<bool>,
}

pub(crate) type Hierarchy = PathCache<MooreNeighborhood>;

impl Map {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let text = std::fs::read_to_string(path)?;
        let rows: Vec<&str> = text.lines().skip(4).collect();
        let open = rows.iter().flat_map(|row| row.bytes()).map(|cell| cell == b'.').collect();
        Ok(Self { side: (rows[0].len(), rows.len()), open })
    }

    /// The cells of `pathfinding`'s optimal path.
    pub(crate) fn astar(&self, (from, to): Pair) -> Result<usize> {
        let successors = |&(x, y): &(i32, i32)| {
            let is_open = move |dx, dy| self.cost(((x + dx) as usize, (y + dy) as usize)) > 0;
            let legal = move |dir: &Dir| {
                is_open(dir.dx(), dir.dy()) && is_open(dir.dx(), 0) && is_open(0, dir.dy())
            };
            let length = |dir: Dir| if dir.is_diagonal() { DIAGONAL } else { STRAIGHT };
            Dir::ALL
                .into_iter()
                .filter(legal)
                .map(move |dir| ((x + dir.dx(), y + dir.dy()), length(dir)))
        };
        let octile = |&(x, y): &(i32, i32)| {
            let (dx, dy) = (x.abs_diff(to.x), y.abs_diff(to.y));
            dx.max(dy) * STRAIGHT + dx.min(dy) * (DIAGONAL - STRAIGHT)
        };
        let found = pathfinding::prelude::astar(&(from.x, from.y), successors, octile, |&at| {
            at == (to.x, to.y)
        });
        Ok(found.context("pathfinding found no path")?.0.len())
    }

    pub(crate) fn hierarchy(&self) -> Hierarchy {
        let moves = MooreNeighborhood::new(self.side.0, self.side.1);
        PathCache::new(self.side, |at| self.cost(at), moves, PathCacheConfig::with_chunk_size(32))
    }

    /// The cells of `hierarchical_pathfinding`'s path.
    pub(crate) fn route(&self, hierarchy: &Hierarchy, (from, to): Pair) -> Result<usize> {
        let path = hierarchy.find_path(point(from), point(to), |at| self.cost(at));
        Ok(path.context("hierarchical_pathfinding found no path")?.count())
    }

    pub(crate) fn block(&mut self, hierarchy: &mut Hierarchy, area: Rect) {
        let points: Vec<_> = area.cells().map(point).collect();
        points.iter().for_each(|&(x, y)| self.open[y * self.side.0 + x] = false);
        hierarchy.tiles_changed(&points, |at| self.cost(at));
    }

    fn cost(&self, (x, y): (usize, usize)) -> isize {
        if x < self.side.0 && y < self.side.1 && self.open[y * self.side.0 + x] { 1 } else { -1 }
    }
}

fn point(cell: Cell) -> (usize, usize) {
    (cell.x as usize, cell.y as usize)
}
