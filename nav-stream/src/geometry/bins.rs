//! A sparse grid of lists, to find what lies in an area.

use nav_core::{Cell, Rect};
use std::collections::BTreeMap;

/// Numbers filed under the squares of 2^`SHIFT` cells that they touch.
#[derive(Debug, Default)]
pub struct Bins<const SHIFT: u32> {
    /// By row, then column.
    lists: BTreeMap<(i32, i32), Vec<u32>>,
}

impl<const SHIFT: u32> Bins<SHIFT> {
    /// The side of a square, in cells.
    pub const SIDE: i32 = 1 << SHIFT;

    /// Items must come in rising order. One may come several times in a row.
    pub fn insert(&mut self, area: Rect, item: u32) {
        for Cell { x, y, .. } in Self::squares(area).cells() {
            let list = self.lists.entry((y, x)).or_default();
            if list.last() != Some(&item) {
                list.push(item);
            }
        }
    }

    /// Each square with items that `area` touches: its cells, and its items in rising order.
    pub fn touching(&self, area: Rect) -> impl Iterator<Item = (Rect, &[u32])> {
        let Rect { x0, y0, x1, y1 } = Self::squares(area);
        let lists = (y0..=y1).flat_map(move |y| self.lists.range((y, x0)..=(y, x1)));
        lists.map(|(&(y, x), list)| {
            let corner = Cell::new(x << SHIFT, y << SHIFT);
            (Rect::sized(corner, 1 << SHIFT, 1 << SHIFT), list.as_slice())
        })
    }

    /// The items of the squares that `area` touches, in rising order.
    pub fn items_in(&self, area: Rect) -> Vec<u32> {
        let mut items: Vec<_> = self.touching(area).flat_map(|(_, list)| list).copied().collect();
        items.sort_unstable();
        items.dedup();
        items
    }

    fn squares(Rect { x0, y0, x1, y1 }: Rect) -> Rect {
        Rect::new(x0 >> SHIFT, y0 >> SHIFT, x1 >> SHIFT, y1 >> SHIFT)
    }
}
