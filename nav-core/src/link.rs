//! Links as searches see them: doors, ladders, ferries and teleporters.

use crate::{Cell, CellCost, Cost};
use serde::{Deserialize, Serialize};

/// Names a link. Whoever owns the world hands these out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkId(pub u64);

/// A link, seen from one of its two cells. It can be taken only while both are passable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct LinkEnd {
    /// The link.
    pub id: LinkId,
    /// The cell at this end.
    pub here: Cell,
    /// The cell at the other end.
    pub there: Cell,
    /// The whole cost of taking the link.
    pub cost: Cost,
    /// Whether it leads from `here` to `there`.
    pub leaves: bool,
    /// Whether it leads from `there` to `here`.
    pub arrives: bool,
}

impl LinkEnd {
    /// Both ends of a link, the one at `from` first.
    #[doc(hidden)]
    pub fn pair(id: LinkId, from: Cell, to: Cell, cost: Cost, two_way: bool) -> [Self; 2] {
        [
            Self { id, here: from, there: to, cost, leaves: true, arrives: two_way },
            Self { id, here: to, there: from, cost, leaves: two_way, arrives: true },
        ]
    }

    /// The way out through this end, if no walk over cells of `min_cost` could be as cheap.
    #[doc(hidden)]
    pub fn shortcut(&self, min_cost: CellCost) -> Option<Shortcut> {
        let beats_walking = self.cost < Cost::octile(self.here, self.there, min_cost);
        let shortcut = Shortcut { from: self.here, to: self.there, cost: self.cost };
        (self.leaves && beats_walking).then_some(shortcut)
    }
}

/// One direction of a link that is cheaper than its length, which heuristics must allow for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Shortcut {
    /// Where it begins.
    pub from: Cell,
    /// Where it ends.
    pub to: Cell,
    /// What it costs.
    pub cost: Cost,
}
