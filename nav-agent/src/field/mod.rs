//! Flow fields: the cheapest way to one goal from everywhere.
//!
//! One backward search gives the costs at the portals of leaves, and the cells of a leaf are
//! measured from those when somebody stands there. Both go only as far as they are asked to. A
//! field reads one snapshot until it is told to catch up, so no commit makes it start over.

mod held;
mod portals;

pub(crate) use held::HeldFields;
pub use held::{FieldId, Flow};

use crate::history::Change;
use lru::LruCache;
use nav_core::{Budget, Cell, Dir, Leaf, Path, Pause};
use nav_hpa::{FlowScratch, Graph, Layout, LeafFlow, Portal, Route, island};
use nav_stream::{ProfileId, Snapshot};
use portals::PortalCosts;
use std::collections::BTreeMap;

/// The leaves whose cells' costs are kept, at 4 KB for each layer.
const KEPT_LEAVES: usize = 256;
/// The steps of a descent that one unit of work pays for.
const STEPS_PER_UNIT: u64 = 2;

#[derive(Debug, Default)]
struct Measured {
    version: u64,
    flow: LeafFlow,
    outlets: Vec<(Portal, f64)>,
}

impl Measured {
    fn outlet_on(&self, cell: Cell) -> Option<(Portal, f64)> {
        let here = self.outlets.iter().filter(|(portal, _)| portal.cell == cell);
        here.min_by(|a, b| a.1.total_cmp(&b.1)).copied()
    }
}

#[derive(Debug)]
pub(crate) struct Field {
    pub goal: Cell,
    pub profile: ProfileId,
    /// The world that it holds for. Every graph that it is given must read this one.
    pub snapshot: Snapshot,
    layout: Layout,
    portals: PortalCosts,
    leaves: LruCache<Leaf, Measured>,
    /// The leaves that have changed since the snapshot, and whether their clusters have too.
    changed: BTreeMap<Leaf, bool>,
    /// Whether anything at all may have changed.
    is_outdated: bool,
    scratch: Box<FlowScratch>,
    walk: Path,
}

impl Field {
    pub(crate) fn new(goal: Cell, profile: ProfileId, snapshot: Snapshot) -> Self {
        let (changed, scratch, walk) = Default::default();
        let layout = snapshot.reader(profile).layout();
        let (portals, leaves) = (PortalCosts::new(goal), LruCache::unbounded());
        Self {
            goal,
            profile,
            snapshot,
            layout,
            portals,
            leaves,
            changed,
            is_outdated: false,
            scratch,
            walk,
        }
    }

    /// Takes note of a commit, for when it [catches up](Self::catch_up).
    pub(crate) fn notice(&mut self, change: &Change) {
        let Some(commit) = &change.commit else { return self.is_outdated = true };
        for leaf in commit.areas(self.profile).iter().flat_map(|area| area.grown(1).leaves()) {
            // The goal's leaf has costs that its cluster doesn't hold.
            *self.changed.entry(leaf).or_default() |= leaf == self.goal.leaf();
        }
        let leaves = commit.clusters(self.profile).iter().filter(|id| id.level == 0);
        let layout = self.layout;
        self.changed.extend(leaves.map(|&id| (layout.leaf(id), true)));
    }

    /// Whether the world has changed in `leaf` since the snapshot.
    pub(crate) fn is_behind_in(&self, leaf: Leaf) -> bool {
        self.is_outdated || self.changed.contains_key(&leaf)
    }

    pub(crate) fn is_behind(&self) -> bool {
        self.is_outdated || !self.changed.is_empty()
    }

    /// Turns to `snapshot`, all commits up to which it has noticed. True if costs may differ now.
    pub(crate) fn catch_up(&mut self, snapshot: &Snapshot) -> bool {
        if self.is_outdated {
            *self = Self::new(self.goal, self.profile, snapshot.clone());
            return true;
        }
        let mut matters = false;
        for (leaf, is_rebuilt) in std::mem::take(&mut self.changed) {
            self.leaves.pop(&leaf);
            matters |= is_rebuilt && self.portals.forget(leaf);
        }
        if matters {
            self.portals.forget_aim();
        }
        self.snapshot = snapshot.clone();
        matters
    }

    /// The cost from `cell` to the goal; none if no way leads there. It looks at the budget only
    /// where it has to search.
    pub(crate) fn cost(
        &mut self,
        cell: Cell,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<Option<f64>, Pause> {
        let leaf = cell.leaf();
        self.portals.prepare(graph, &mut self.scratch, budget)?;
        self.portals.aim_at(leaf, graph, budget);
        loop {
            let version = self.portals.version(leaf);
            let cost = match version {
                0 => f64::INFINITY,
                _ => self.measure(leaf, graph, budget)?.flow.cost(cell),
            };
            if cost <= self.portals.floor() {
                return Ok(cost.is_finite().then_some(cost));
            }
            budget.check()?;
            if cost.is_infinite() && island(graph, cell)? != island(graph, self.goal)? {
                return Ok(None);
            }
            while self.portals.floor() < cost
                && (cost.is_finite() || self.portals.version(leaf) == version)
            {
                self.portals.expand(graph, budget)?;
                budget.check()?;
            }
        }
    }

    /// The first `steps` steps of the way from a cell that has a [`cost`](Self::cost), and the
    /// cost from their end.
    pub(crate) fn descend(
        &mut self,
        from: Cell,
        steps: u64,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<(&Path, f64), Pause> {
        let (mut walk, goal) = (std::mem::take(&mut self.walk), self.goal);
        let mut heading = bearing(from, goal);
        walk.restart(from);
        let left = loop {
            let leaf = walk.end().unwrap_or(from).leaf();
            let (measured, steps) = (self.measure(leaf, graph, budget)?, steps - walk.steps());
            let is_whole = measured.flow.descend(graph.tile(leaf)?, &mut walk, &mut heading, steps);
            let end = walk.end().unwrap_or(from);
            match measured.outlet_on(end).filter(|_| !is_whole && end != goal) {
                Some((Portal { beyond, link: Some(link), .. }, _)) => walk.link_to(beyond, link),
                Some((Portal { beyond, .. }, _)) => walk.walk_to(beyond),
                None => break measured.flow.cost(end),
            }
        };
        budget.spend(walk.steps() / STEPS_PER_UNIT);
        self.walk = walk;
        Ok((&self.walk, left))
    }

    /// Makes `route`, which stands on a cell that has a `cost`, the way through the next `leaves`
    /// leaves. It reads the cells of only the first.
    pub(crate) fn outline(
        &mut self,
        route: &mut Route,
        (mut from, mut cost): (Cell, f64),
        leaves: usize,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (mut walk, goal, layout) = (std::mem::take(&mut self.walk), self.goal, self.layout);
        let measured = self.measure(from.leaf(), graph, budget)?;
        walk.restart(from);
        let tile = graph.tile(from.leaf())?;
        measured.flow.descend(tile, &mut walk, &mut bearing(from, goal), u64::MAX);
        let mut exit = walk.end().filter(|&end| end != goal).and_then(|it| measured.outlet_on(it));
        budget.spend(walk.steps() / STEPS_PER_UNIT);
        self.walk = walk;
        for _ in 0..leaves {
            let Some((portal, onward)) = exit else {
                route.hop_to(&layout, from, Err(goal), cost);
                return Ok(());
            };
            let beyond = onward - portal.toll.map_or(0.0, f64::from);
            route.hop_to(&layout, from, Ok(portal), cost - beyond);
            (from, cost) = (portal.beyond, beyond);
            exit = self.portals.exit_after(&portal, graph)?;
            budget.spend(2);
        }
        route.add_rest(cost);
        Ok(())
    }

    /// How many portals it has reached.
    pub(crate) fn size(&self) -> usize {
        self.portals.nodes()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        let of = |(_, it): (_, &Measured)| {
            it.flow.heap_bytes() + it.outlets.capacity() * size_of::<(Portal, f64)>()
        };
        self.portals.heap_bytes() + self.leaves.iter().map(of).sum::<usize>()
    }

    fn measure(
        &mut self,
        leaf: Leaf,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<&Measured, Pause> {
        let version = self.portals.version(leaf);
        if self.leaves.peek(&leaf).is_none_or(|known| known.version != version) {
            let is_full = self.leaves.len() >= KEPT_LEAVES;
            let spare = self.leaves.pop(&leaf);
            let spare = spare.or_else(|| Some(is_full.then(|| self.leaves.pop_lru())??.1));
            let mut measured = Measured { version, ..spare.unwrap_or_default() };
            self.portals.outlets(leaf, graph, &mut measured.outlets)?;
            let outlets = measured.outlets.iter().map(|(portal, cost)| (portal.cell, *cost));
            let goal = (self.goal.leaf() == leaf).then_some((self.goal, 0.0));
            measured.flow.fill(graph.tile(leaf)?, outlets.chain(goal), &mut self.scratch, budget);
            self.leaves.push(leaf, measured);
        }
        budget.spend(1);
        Ok(self.leaves.get_or_insert(leaf, Measured::default))
    }
}

/// The direction that comes nearest to the straight line.
fn bearing(from: Cell, to: Cell) -> Dir {
    let [dx, dy] = [to.x.saturating_sub(from.x), to.y.saturating_sub(from.y)];
    let part = |own: i32, other: i32| if own.abs() > other.abs() / 2 { own } else { 0 };
    Dir::towards(part(dx, dy), part(dy, dx)).unwrap_or(Dir::East)
}
