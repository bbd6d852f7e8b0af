//! Which level of the graph a search uses where.

use crate::{ClusterId, Layout};
use nav_core::{Cell, LEAF_SIDE, Rect};

/// Between ends this near, a search uses leaves all the way. A detour through the thinned portals
/// above them would weigh too much on such a route.
const LEAF_RANGE: u32 = 400;

/// A partition into clusters of the part of the world that a search may enter.
#[derive(Debug, Default)]
pub(super) struct Scope {
    /// For each level from 1 on, one block of clusters for each end: those too near it to be used.
    split: Vec<Rect>,
    ends: usize,
    /// The only cells that may be entered, if there are no ends.
    corridor: Rect,
    corridor_level: u8,
}

impl Scope {
    /// The whole world: at each place, the coarsest cluster that is far from `from` and all `goals`.
    pub(super) fn around(&mut self, layout: &Layout, from: Cell, goals: &[Cell]) {
        self.ends = 1 + goals.len();
        self.split.clear();
        let origin = layout.origin(ClusterId::default());
        for level in 1..layout.top() {
            let side = ClusterId { level, x: 0, y: 0 }.side() as i32;
            self.split.extend(goals.iter().chain([&from]).map(|&end| {
                let other = if from.steps_to(end) <= LEAF_RANGE { from } else { end };
                let Rect { x0, y0, x1, y1 } = Rect::spanning(end, other).grown(margin(side));
                let index = |at: i32, origin: i32| (at - origin) >> side.ilog2();
                Rect::new(
                    index(x0, origin.x),
                    index(y0, origin.y),
                    index(x1, origin.x),
                    index(y1, origin.y),
                )
            }));
        }
    }

    /// Only `area`, and all on one level.
    pub(super) fn within(&mut self, level: u8, area: Rect) {
        (self.ends, self.corridor_level, self.corridor) = (0, level, area);
    }

    /// The cluster to use at `cell`. `near` is one that is in use, and best a neighbour.
    #[inline(always)]
    pub(super) fn cluster_at(
        &self,
        layout: &Layout,
        cell: Cell,
        near: ClusterId,
    ) -> Option<ClusterId> {
        if self.ends == 0 {
            return covers(&[self.corridor], cell.x, cell.y)
                .then(|| layout.id(cell, self.corridor_level));
        }
        let is_usable = |level: u8| {
            let (id, end) = (layout.id(cell, level), usize::from(level) * self.ends);
            self.split
                .get(end - self.ends..end)
                .is_some_and(|split| !covers(split, id.x as i32, id.y as i32))
        };
        // A cluster that is far from the ends has only children that are.
        let mut level = near.level;
        while level > 0 && !is_usable(level) {
            level -= 1;
        }
        if level == near.level && layout.id(cell, level).parent() != near.parent() {
            while is_usable(level + 1) {
                level += 1;
            }
        }
        Some(layout.id(cell, level))
    }
}

/// The cells that count as near a cluster above level 0.
pub(super) fn influence(layout: &Layout, id: ClusterId) -> Rect {
    layout.rect(id).grown(margin(id.side() as i32))
}

/// Thinning drops the portals to dead ends up to a quarter of a cluster's side outside it, which
/// have dead ends of their own up to a sixteenth beyond, and so on down to the side of a leaf.
fn margin(side: i32) -> i32 {
    (side - LEAF_SIDE) / 3
}

#[inline(always)]
fn covers(areas: &[Rect], x: i32, y: i32) -> bool {
    areas.iter().fold(false, |any, a| any | (a.x0 <= x) & (x <= a.x1) & (a.y0 <= y) & (y <= a.y1))
}
