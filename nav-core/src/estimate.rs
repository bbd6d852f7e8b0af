//! The heuristic that all forward searches share.

use crate::{Cell, CellCost, Cost, Grid, Rect, Shortcut, ShortcutBound};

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
    /// The least `remaining` first.
    beacons: Vec<Beacon>,
    rate: CellCost,
    /// Scratch for aiming.
    bounds: Vec<ShortcutBound>,
}

impl Default for Estimate {
    fn default() -> Self {
        Self { beacons: Vec::new(), rate: CellCost::GROUND, bounds: Vec::new() }
    }
}

impl Estimate {
    /// Aims at `goals`, in a world with these `shortcuts` and no cell cheaper than `min_cost`.
    pub fn aim(&mut self, goals: &[Cell], min_cost: CellCost, shortcuts: &[Shortcut]) {
        self.aim_at_goals(goals, min_cost);
        self.bounds.extend(shortcuts.iter().map(ShortcutBound::from));
        self.allow_for_shortcuts();
    }

    /// Aims at `goals` in `grid`, and returns the work done, in units of a budget. Where the grid
    /// has a tree of its shortcuts, that follows the number of those that end near a goal.
    pub fn aim_in(&mut self, goals: &[Cell], grid: &(impl Grid + ?Sized)) -> u64 {
        match grid.shortcut_tree() {
            Some(tree) => {
                self.aim_at_goals(goals, grid.min_cost());
                let is_far = |group: &ShortcutBound| {
                    diagonal(group.to, self.rate) <= from_area(&self.beacons, group.to, self.rate)
                };
                tree.cover(is_far, &mut self.bounds);
                self.allow_for_shortcuts();
            }
            None => self.aim(goals, grid.min_cost(), grid.shortcuts()),
        }
        self.bounds.len() as u64 / 2
    }

    /// The bound from `cell`.
    #[inline]
    pub fn at(&self, cell: Cell) -> Cost {
        let mut least = Cost::INFINITE;
        for &Beacon { remaining, area } in &self.beacons {
            if least <= remaining {
                break;
            }
            least = least.min(Cost::octile(cell, area.nearest(cell), self.rate) + remaining);
        }
        least
    }

    /// The places that the bound is measured to, those with the least remaining first.
    pub fn beacons(&self) -> &[Beacon] {
        &self.beacons
    }

    /// What a unit of length to a beacon counts for.
    pub fn rate(&self) -> CellCost {
        self.rate
    }

    fn aim_at_goals(&mut self, goals: &[Cell], min_cost: CellCost) {
        self.rate = min_cost;
        self.bounds.clear();
        self.beacons.clear();
        let at_goal = |&goal: &Cell| Beacon { remaining: Cost::ZERO, area: goal.into() };
        self.beacons.extend(goals.iter().map(at_goal));
        self.fold();
    }

    /// Adds a beacon for each of `bounds` that may beat the walk to a goal.
    fn allow_for_shortcuts(&mut self) {
        let (walks, rate) = (self.beacons.len(), self.rate);
        let walk = |beacons: &[Beacon], area: Rect| from_area(&beacons[..walks], area, rate);
        // Any path that takes more shortcuts costs at least what its last one leaves.
        let last = self.bounds.iter().map(|link| link.cost + walk(&self.beacons, link.to)).min();
        let Some(last) = last else { return };
        for link in &self.bounds {
            let remaining = link.cost + walk(&self.beacons, link.to).min(last);
            if remaining < walk(&self.beacons, link.from) + diagonal(link.from, rate) {
                self.beacons.push(Beacon { remaining, area: link.from });
            }
        }
        self.fold();
        self.beacons.sort_unstable();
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

/// The least that a walk from anywhere in `area` to one of `goals` costs.
fn from_area(goals: &[Beacon], area: Rect, rate: CellCost) -> Cost {
    let walk = |goal: &Beacon| {
        let here = area.nearest(Cell::new(goal.area.x0, goal.area.y0));
        Cost::octile(here, goal.area.nearest(here), rate)
    };
    goals.iter().map(walk).min().unwrap_or(Cost::INFINITE)
}

fn diagonal(area: Rect, rate: CellCost) -> Cost {
    Cost::octile(Cell::new(area.x0, area.y0), Cell::new(area.x1, area.y1), rate)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Leaf, Pause, ShortcutTree, Tile};

    impl Grid for ShortcutTree {
        fn tile(&mut self, _: Leaf) -> Result<Tile<'_>, Pause> {
            Ok(Tile::EMPTY)
        }

        fn bounds(&self) -> Rect {
            Rect::default()
        }

        fn min_cost(&self) -> CellCost {
            CellCost::GROUND
        }

        fn shortcuts(&self) -> &[Shortcut] {
            self.all()
        }

        fn shortcut_tree(&self) -> Option<&ShortcutTree> {
            Some(self)
        }
    }

    /// Links of up to `reach` cells that begin in `area`.
    fn scattered(rng: &mut fastrand::Rng, count: usize, area: Rect, reach: i32) -> ShortcutTree {
        let link = |_| {
            let from = Cell::new(rng.i32(area.x0..=area.x1), rng.i32(area.y0..=area.y1));
            let to = from.offset(rng.i32(-reach..=reach), rng.i32(-reach..=reach));
            Shortcut { from, to, cost: Cost::ONE.times(rng.u64(..40)) }
        };
        ShortcutTree::new((0..count).map(link).collect())
    }

    #[test]
    fn no_shortcut_beats_the_bound() {
        let (mut rng, mut estimate) = (fastrand::Rng::with_seed(1), Estimate::default());
        for round in 0..200 {
            let (area, reach) = (Rect::new(-900, -200, 300, 700), [60, 2000][round % 2]);
            let tree = scattered(&mut rng, round * 3, area, reach);
            let goal = |_| Cell::new(rng.i32(-2000..2000), rng.i32(-2000..2000));
            let goals: Vec<_> = (0..[1, 3, 12][round % 3]).map(goal).collect();
            estimate.aim_in(&goals, &tree);
            assert!(goals.iter().all(|&goal| estimate.at(goal) == Cost::ZERO));
            for link in tree.all() {
                assert!(estimate.at(link.from) <= link.cost + estimate.at(link.to), "{link:?}");
            }
        }
    }

    #[test]
    fn far_shortcuts_cost_no_work_and_leave_near_bounds_alone() {
        let (mut rng, mut estimate) = (fastrand::Rng::with_seed(2), Estimate::default());
        let tree = scattered(&mut rng, 20_000, Rect::new(2000, -1500, 4000, 1500), 30);
        let (from, goal) = (Cell::new(300, 40), Cell::new(0, 0));
        assert!(estimate.aim_in(&[goal], &tree) < 8);
        assert_eq!(estimate.at(from), Cost::octile(from, goal, CellCost::GROUND));
    }
}
