//! The layers that tint cells: costs and islands.

use super::Style;
use super::sheet::Sheet;
use nav_core::{CellCost, Grid, LEAF_SIDE, Leaf, Pause, Rect};
use nav_hpa::{Island, leaf_islands};
use nav_stream::Reader;
use std::hash::{DefaultHasher, Hash, Hasher};

const ISLAND_COLORS: [u32; 12] = [
    0x7a6ff0, 0xe6194b, 0x3cb44b, 0xffd219, 0x2864e6, 0xf58231, 0x911eb4, 0x28c8e6, 0xf032e6,
    0x9ad200, 0x008080, 0x9a6324,
];

impl Sheet<'_> {
    /// One quad for each run of cells that have one style and height.
    pub(super) fn cells(&mut self, reader: &mut Reader, leaf: Leaf) -> Result<(), Pause> {
        let floors = self
            .options
            .floor
            .map_or(0..reader.tile(leaf)?.layers().max(1), |only| only..only.saturating_add(1));
        let lowest = floors.start;
        for (floor, y) in floors.flat_map(|floor| (0..LEAF_SIDE).map(move |y| (floor, y))) {
            let mut first = leaf.origin().offset(0, y).on(floor);
            let mut row = [(None, None); LEAF_SIDE as usize];
            for (x, look) in (0..).zip(&mut row) {
                let cell = first.offset(x, 0);
                // The empty air of upper floors would hide the floors below.
                let impassable = (floor == lowest).then_some(Style::Impassable);
                let style = reader.cost(cell)?.map(cost_style).or(impassable);
                *look = (style, reader.surface(cell)?.height);
            }
            for run in row.chunk_by(PartialEq::eq) {
                if let (Some(style), _) = run[0] {
                    self.quad(Rect::sized(first, run.len() as u32, 1), floor, style);
                }
                first = first.offset(run.len() as i32, 0);
            }
        }
        Ok(())
    }

    /// Every island in `leaf`, or with `ends` only those of a start and a goal.
    pub(super) fn islands(
        &mut self,
        reader: &mut Reader,
        leaf: Leaf,
        ends: Option<[Option<Island>; 2]>,
    ) -> Result<(), Pause> {
        leaf_islands(reader, leaf, |island, floors| {
            let plain = |style: Style| (style, style.color());
            let (style, color) = match ends {
                None => (Style::Island, island_color(island)),
                Some([start, _]) if start == Some(island) => plain(Style::StartIsland),
                Some([_, goal]) if goal == Some(island) => plain(Style::GoalIsland),
                Some(_) => return,
            };
            for (floor, rows) in (0..).zip(floors) {
                cover(leaf, rows, |rect| self.colored_quad(rect, floor, style, color));
            }
        })
    }
}

fn cost_style(cost: CellCost) -> Style {
    match cost.thousandths() {
        ..1000 => Style::Cheap,
        1000 => Style::Plain,
        1001..=3000 => Style::Dear,
        3001..=10_000 => Style::Dearer,
        _ => Style::Dearest,
    }
}

fn island_color(island: Island) -> [u8; 4] {
    let mut hasher = DefaultHasher::new();
    island.hash(&mut hasher);
    let color = ISLAND_COLORS[(hasher.finish() % ISLAND_COLORS.len() as u64) as usize];
    (color << 8 | u32::from(Style::Island.color()[3])).to_be_bytes()
}

/// Cuts the set bits of a leaf into rectangles: each run of a row, as far down as it is all set.
pub(super) fn cover(leaf: Leaf, rows: &[u32; 32], mut visit: impl FnMut(Rect)) {
    let mut left = *rows;
    for y in 0..left.len() {
        while left[y] != 0 {
            let x = left[y].trailing_zeros();
            let width = (left[y] >> x).trailing_ones();
            let run = u32::MAX >> (32 - width) << x;
            let height = left[y..].iter().take_while(|&&row| row & run == run).count();
            left[y..y + height].iter_mut().for_each(|row| *row &= !run);
            visit(Rect::sized(leaf.origin().offset(x as i32, y as i32), width, height as u32));
        }
    }
}
