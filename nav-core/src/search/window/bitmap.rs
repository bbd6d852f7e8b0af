//! The passability of a box, as one word a line.

use super::Land;
use crate::search::jump::transpose;
use crate::{Cell, CellCost, Grid, Leaf, Pause, Rect};

/// Layer 0 of a box. All outside it counts as blocked.
#[derive(Debug)]
pub(super) struct Bitmap {
    pub(super) area: Rect,
    /// Rows, then columns. Line 0 is entry 1, so that every line has two neighbours.
    pub(super) lines: [[u64; 66]; 2],
}

impl Default for Bitmap {
    fn default() -> Self {
        Self { area: Rect::default(), lines: [[0; 66]; 2] }
    }
}

impl Bitmap {
    /// Copies the rows of `area`.
    pub(super) fn load(
        &mut self,
        grid: &mut (impl Grid + ?Sized),
        area: Rect,
    ) -> Result<Land, Pause> {
        self.area = area;
        let rows = &mut self.lines[0];
        rows.fill(0);
        let mut land =
            Land { min_cost: CellCost::MAX, max_cost: CellCost::MIN, is_level: true, layers: 0 };
        let inside = u64::MAX >> (64 - area.width());
        for y in area.y0 >> 5..=area.y1 >> 5 {
            let (top, bottom) = (area.y0.max(y << 5), area.y1.min(y << 5 | 31));
            let rows = &mut rows[(top - area.y0 + 1) as usize..][..=(bottom - top) as usize];
            for x in area.x0 >> 5..=area.x1 >> 5 {
                let tile = grid.tile(Leaf { x, y })?;
                if tile.layers() == 0 {
                    continue;
                }
                land.min_cost = land.min_cost.min(tile.min_cost());
                land.max_cost = land.max_cost.max(tile.max_cost());
                land.layers = land.layers.max(tile.layers());
                land.is_level &= tile.is_level();
                let shift = (x << 5) - area.x0;
                let (up, down) = (shift.max(0), (-shift).max(0));
                for (row, &bits) in rows.iter_mut().zip(&tile.rows(0)[top as usize % 32..]) {
                    *row |= u64::from(bits) >> down << up & inside;
                }
            }
        }
        Ok(land)
    }

    /// Derives the columns from the rows.
    #[inline(always)]
    pub(super) fn add_columns(&mut self) {
        self.lines[1] = self.lines[0];
        if let Some(columns) = self.lines[1][1..].first_chunk_mut() {
            transpose(columns);
        }
    }

    /// The column and row of a cell of the box.
    #[inline]
    pub(super) fn place(&self, cell: Cell) -> [i32; 2] {
        [cell.x - self.area.x0, cell.y - self.area.y0]
    }

    #[inline]
    pub(super) fn is_open(&self, cell: Cell) -> bool {
        let [x, y] = self.place(cell);
        cell.layer == 0 && self.lines[0][y as usize + 1] >> x & 1 == 1
    }
}
