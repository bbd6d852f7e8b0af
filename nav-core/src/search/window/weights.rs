//! The costs and moves of a box of one layer, laid out for vectors.

use super::bitmap::Bitmap;
use crate::{Budget, Dir, Grid, Leaf, Moves, Pause, Rect, Tile};
use fearless_simd::{Level, dispatch};

/// Entries before the first row and after the last, so that a load may overhang.
const PADDING: usize = 16;
/// The cells that one work unit copies.
const CELLS_PER_UNIT: u64 = 64;

/// One number for each cell of a box, by [`slot`].
#[derive(Debug)]
#[repr(align(64))]
pub(super) struct Cells(pub(super) [u32; 64 * 64 + 2 * PADDING]);

impl Default for Cells {
    fn default() -> Self {
        Self([0; _])
    }
}

#[inline(always)]
pub(super) fn slot(x: usize, y: usize) -> usize {
    PADDING + y % 64 * 64 + x % 64
}

#[derive(Debug)]
pub(super) struct Weights {
    pub(super) area: Rect,
    /// In thousandths. The entries of impassable cells mean nothing.
    pub(super) costs: Cells,
    /// For each row, the cells that allow a step east, south-east, south and south-west.
    pub(super) steps: [[u64; 4]; 64],
}

impl Default for Weights {
    fn default() -> Self {
        Self { area: Rect::default(), costs: Cells::default(), steps: [[0; 4]; 64] }
    }
}

impl Weights {
    pub(super) fn load(
        &mut self,
        level: Level,
        grid: &mut (impl Grid + ?Sized),
        map: &Bitmap,
        work: &mut Budget,
    ) -> Result<(), Pause> {
        self.area = map.area;
        for (steps, &[row, below]) in self.steps.iter_mut().zip(map.lines[0][1..].array_windows()) {
            let both = row & below;
            *steps = [row & row >> 1, both & both >> 1, both, both & both << 1];
        }
        for leaf in self.area.leaves() {
            let tile = grid.tile(leaf)?;
            let copies = if tile.is_level() { 1 } else { 5 };
            let cells = self.copy(level, leaf, tile);
            work.spend(copies * cells / CELLS_PER_UNIT);
        }
        Ok(())
    }

    /// Returns the number of cells that the tile has in the box.
    fn copy(&mut self, level: Level, leaf: Leaf, tile: Tile<'_>) -> u64 {
        let Some(part) = leaf.rect().intersection(self.area) else { return 0 };
        dispatch!(level, _ => self.copy_part(part, tile));
        part.area()
    }

    #[inline(always)]
    fn copy_part(&mut self, part: Rect, tile: Tile<'_>) {
        let (first, width) = (part.x0 as usize % 32, part.width() as usize);
        let (x, costs, moves) =
            ((part.x0 - self.area.x0) as usize, tile.costs(0), tile.move_plane(0));
        for y in part.y0..part.y1 + 1 {
            let (source, y) = (y as usize % 32, (y - self.area.y0) as usize);
            let row = &mut self.costs.0[slot(x, y)..][..width];
            match costs {
                Some(plane) => row.copy_from_slice(&plane.row(source)[first..][..width]),
                None => row.fill(tile.min_cost().thousandths()),
            }
            let Some(moves) = moves else { continue };
            let moves = moves.row(source);
            for (steps, dir) in self.steps[y].iter_mut().zip(Dir::ALL) {
                let mut barred = 0u32;
                for (x, &moves) in moves.iter().enumerate() {
                    barred |= u32::from(Moves(moves).layer(dir).is_none()) << x;
                }
                *steps &= !(u64::from(barred >> first) << x);
            }
        }
    }

    /// Whether the cell in column `x` and row `y` allows a step, which then stays in the box.
    #[inline]
    pub(super) fn allows(&self, [x, y]: [i32; 2], dir: Dir) -> bool {
        let (x, y) = if dir < Dir::West { (x, y) } else { (x + dir.dx(), y + dir.dy()) };
        (x | y) & !63 == 0 && self.steps[y as usize][dir as usize % 4] >> x & 1 == 1
    }
}
