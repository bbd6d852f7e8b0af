//! Which level of the graph a search uses where.

use crate::{ClusterId, Layout};
use nav_core::{Cell, Rect};

/// A partition of the part of the world that a search may enter into clusters.
#[derive(Debug, Default)]
pub(super) struct Scope {
    /// The search's ends, round which it uses finer levels; none in a corridor.
    ends: Vec<Cell>,
    corridor: Vec<Rect>,
    corridor_level: u8,
}

impl Scope {
    /// The whole world: at each place, the coarsest cluster that is far from all `ends`.
    pub(super) fn around(&mut self, ends: impl IntoIterator<Item = Cell>) {
        self.corridor.clear();
        self.ends.clear();
        self.ends.extend(ends);
    }

    /// Only `areas`, and all on one level.
    pub(super) fn within(&mut self, level: u8, areas: impl IntoIterator<Item = Rect>) {
        self.ends.clear();
        self.corridor.clear();
        self.corridor.extend(areas);
        self.corridor_level = level;
    }

    /// The cluster to use at `cell`. `likely` is a guess at its level, such as a neighbour's.
    #[inline]
    pub(super) fn cluster_at(&self, layout: &Layout, cell: Cell, likely: u8) -> Option<ClusterId> {
        if self.ends.is_empty() {
            let inside =
                self.corridor.iter().fold(false, |inside, area| inside | area.contains(cell));
            return inside.then(|| layout.id(cell, self.corridor_level));
        }
        let is_far = |level| {
            let id = layout.id(cell, level);
            let near = influence(layout, id);
            level < layout.top() && !self.ends.iter().any(|&end| near.contains(end))
        };
        // A cluster that is far from the ends has only children that are.
        let mut level = likely;
        while level > 0 && !is_far(level) {
            level -= 1;
        }
        while level >= likely && is_far(level + 1) {
            level += 1;
        }
        Some(layout.id(cell, level))
    }
}

/// The cells that count as near a cluster above level 0: within a third of its side.
///
/// Thinning drops the portals to dead ends up to a quarter of the side outside it, which have dead
/// ends of their own up to a sixteenth beyond, and so on. A third covers them all.
#[inline]
pub(super) fn influence(layout: &Layout, id: ClusterId) -> Rect {
    let (origin, side) = (layout.origin(id), id.side() as i32);
    let margin = side / 3 + 1;
    let last = |first: i32| first.saturating_add(side - 1 + margin);
    Rect::new(
        origin.x.saturating_sub(margin),
        origin.y.saturating_sub(margin),
        last(origin.x),
        last(origin.y),
    )
}
