//! The heuristic that all forward searches share.

use crate::{Cell, CellCost, Cost, Rect, Shortcut};

/// More beacons than this are folded into the last one, so that an estimate stays cheap.
const MAX_BEACONS: usize = 8;

/// A place from which a goal costs at least `remaining`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Beacon {
    /// The least that the rest of the way costs.
    pub remaining: Cost,
    /// Where it lies.
    pub area: Rect,
}

/// A consistent lower bound on the cost to the nearest goal.
///
/// A path either walks to a goal or walks to its first shortcut, so the bound is the cheapest
/// walk to any of those beacons plus the least that remains from there.
#[derive(Clone, Debug)]
pub struct Estimate {
    beacons: Vec<Beacon>,
    rate: CellCost,
}

impl Default for Estimate {
    fn default() -> Self {
        Self { beacons: Vec::new(), rate: CellCost::GROUND }
    }
}

impl Estimate {
    /// Aims at `goals`, in a world with these `shortcuts` and no cell cheaper than `min_cost`.
    pub fn aim(&mut self, goals: &[Cell], min_cost: CellCost, shortcuts: &[Shortcut]) {
        self.rate = min_cost;
        self.beacons.clear();
        let at_goal = |&goal: &Cell| Beacon { remaining: Cost::ZERO, area: goal.into() };
        self.beacons.extend(goals.iter().map(at_goal));
        self.fold();
        let walks = self.beacons.len();
        let through = |this: &Self, link: &Shortcut, cap: Cost| {
            link.cost + lowest(&this.beacons[..walks], link.to, min_cost).min(cap)
        };
        // Any path that takes more shortcuts costs at least what its last one leaves.
        let last = shortcuts.iter().map(|link| through(self, link, Cost::INFINITE)).min();
        for link in shortcuts {
            let remaining = through(self, link, last.unwrap_or_default());
            if remaining < lowest(&self.beacons[..walks], link.from, min_cost) {
                self.beacons.push(Beacon { remaining, area: link.from.into() });
            }
        }
        self.fold();
    }

    /// The bound from `cell`.
    #[inline]
    pub fn at(&self, cell: Cell) -> Cost {
        lowest(&self.beacons, cell, self.rate)
    }

    /// The places that the bound is measured to.
    pub fn beacons(&self) -> &[Beacon] {
        &self.beacons
    }

    /// What a unit of length to a beacon counts for.
    pub fn rate(&self) -> CellCost {
        self.rate
    }

    fn fold(&mut self) {
        if self.beacons.len() > MAX_BEACONS {
            self.beacons.select_nth_unstable(MAX_BEACONS - 1);
            let rest = self.beacons[MAX_BEACONS - 1..].iter().map(|beacon| beacon.area);
            self.beacons[MAX_BEACONS - 1].area = rest.reduce(Rect::union).unwrap_or_default();
            self.beacons.truncate(MAX_BEACONS);
        }
    }
}

#[inline]
fn lowest(beacons: &[Beacon], cell: Cell, rate: CellCost) -> Cost {
    let via =
        |beacon: &Beacon| Cost::octile(cell, beacon.area.nearest(cell), rate) + beacon.remaining;
    beacons.iter().map(via).min().unwrap_or(Cost::INFINITE)
}
