//! The costs and moves of a rectangle of one layer, laid out for vectors.

use super::Length;
use crate::{Cell, Dir, Leaf, Moves, Rect, Tile};
use fearless_simd::{Level, dispatch};

/// The cells of a level tile that one work unit copies. Moves take five times as long.
const CELLS_PER_UNIT: u64 = 48;

#[derive(Debug)]
pub(in crate::search) struct Weights<T: Length> {
    pub(in crate::search) area: Rect,
    /// In thousandths. The entries of impassable cells mean nothing.
    pub(in crate::search) costs: T::Cells,
    /// For each row, the cells that allow a step east, south-east, south and south-west.
    pub(super) steps: [[u64; 4]; 64],
}

impl<T: Length> Default for Weights<T> {
    fn default() -> Self {
        Self { area: Rect::default(), costs: T::Cells::default(), steps: [[0; 4]; 64] }
    }
}

impl<T: Length> Weights<T> {
    /// Begins on `area`, whose passable cells `row` gives. Each of its tiles must then be copied.
    pub(in crate::search) fn reset(&mut self, area: Rect, row: impl Fn(usize) -> u64) {
        self.area = area;
        for (y, steps) in self.steps[..T::SIDE].iter_mut().enumerate() {
            let (row, both) = (row(y), row(y) & row(y + 1));
            *steps = [row & row >> 1, both & both >> 1, both, both & both << 1];
        }
    }

    /// Takes the costs and moves of one tile. Returns the work that this took.
    pub(in crate::search) fn copy(&mut self, level: Level, leaf: Leaf, tile: Tile<'_>) -> u64 {
        let Some(part) = leaf.rect().intersection(self.area) else { return 0 };
        dispatch!(level, _ => self.copy_part(part, tile));
        part.area() * if tile.is_level() { 1 } else { 6 } / CELLS_PER_UNIT
    }

    /// The column and row of a cell of the area.
    #[inline(always)]
    pub(in crate::search) fn place(&self, cell: Cell) -> [usize; 2] {
        [(cell.x - self.area.x0) as usize, (cell.y - self.area.y0) as usize]
    }

    #[inline(always)]
    pub(in crate::search) fn slot(&self, cell: Cell) -> usize {
        let [x, y] = self.place(cell);
        T::slot(x, y)
    }

    /// Whether a cell of the area allows a step that stays in it.
    #[inline(always)]
    pub(in crate::search) fn allows(&self, cell: Cell, dir: Dir) -> bool {
        let [x, y] = self.place(if dir < Dir::West { cell } else { cell.step(dir) });
        x | y < T::SIDE && self.steps[y][dir as usize % 4] >> x & 1 == 1
    }

    #[inline(always)]
    fn copy_part(&mut self, part: Rect, tile: Tile<'_>) {
        let (first, width) = (part.x0 as usize % 32, part.width() as usize);
        let (costs, moves) = (tile.costs(0), tile.move_plane(0));
        for row in part.y0..part.y1 + 1 {
            let ([x, y], source) = (self.place(Cell::new(part.x0, row)), row as usize % 32);
            let target = &mut self.costs[T::slot(x, y)..][..width];
            match costs {
                Some(plane) => {
                    for (target, &cost) in target.iter_mut().zip(&plane.row(source)[first..]) {
                        *target = cost.into();
                    }
                }
                None => target.fill(tile.min_cost().thousandths().into()),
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
}
