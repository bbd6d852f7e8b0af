//! The edited cells of one leaf, as runs of one terrain.

use nav_core::{Cell, Leaf, MAX_LAYERS, Rect, Terrain};
use serde::{Deserialize, Serialize};

/// Edited cells side by side in one row of a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Run {
    pub(crate) layer: u8,
    pub(crate) y: u8,
    pub(crate) x: u8,
    pub(crate) len: u8,
    pub(crate) terrain: Terrain,
}

impl Run {
    /// Whether `leaf` is a real one, and the run stays inside it.
    pub(crate) fn lies_in(self, leaf: Leaf) -> bool {
        let fits_row = self.len > 0 && self.x.saturating_add(self.len) <= 32;
        leaf.origin().leaf() == leaf && self.layer < MAX_LAYERS && self.y < 32 && fits_row
    }

    /// The cells, when the run lies in `leaf`.
    pub(crate) fn rect(self, leaf: Leaf) -> Rect {
        let first = leaf.origin().offset(self.x.into(), self.y.into());
        Rect::spanning(first, first.offset(i32::from(self.len) - 1, 0))
    }

    /// The same cells, on their layer.
    pub(crate) fn cells(self, leaf: Leaf) -> impl Iterator<Item = Cell> {
        self.rect(leaf).cells().map(move |cell| cell.on(self.layer))
    }
}

/// Runs in order and as long as they can be, so that equal edits compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Runs(Vec<Run>);

impl Runs {
    pub(super) const NONE: Self = Self(Vec::new());

    pub(super) fn as_slice(&self) -> &[Run] {
        &self.0
    }

    /// One more than the highest layer with an edit.
    pub(super) fn layers(&self) -> u8 {
        self.0.last().map_or(0, |run| run.layer + 1)
    }

    /// Gives `area`, which lies inside the leaf, a terrain, or takes back its edits.
    pub(crate) fn fill(&mut self, area: Rect, layer: u8, terrain: Option<Terrain>) {
        for y in area.y0..=area.y1 {
            let first = Cell { x: area.x0, y, layer };
            self.rewrite(first, |cells| cells[..area.width() as usize].fill(terrain));
        }
    }

    /// Lets `rewrite` change the row of `first`, from that cell to the leaf's edge. `None` is a
    /// cell that is as it was baked.
    pub(super) fn rewrite(&mut self, first: Cell, rewrite: impl FnOnce(&mut [Option<Terrain>])) {
        let (layer, y) = (first.layer, (first.y & 31) as u8);
        let start = self.0.partition_point(|run| (run.layer, run.y) < (layer, y));
        let end = self.0.partition_point(|run| (run.layer, run.y) <= (layer, y));
        let mut row = [None; 32];
        for run in &self.0[start..end] {
            row[run.x.into()..][..run.len.into()].fill(Some(run.terrain));
        }
        rewrite(&mut row[(first.x & 31) as usize..]);
        let mut next = 0;
        let runs = row.chunk_by(PartialEq::eq).filter_map(|cells| {
            let (x, len) = (next, cells.len() as u8);
            next += len;
            Some(Run { layer, y, x, len, terrain: cells[0]? })
        });
        self.0.splice(start..end, runs);
    }
}
