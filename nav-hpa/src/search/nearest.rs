//! The reachable cells nearest to goals that can't be reached.
//!
//! First everything reachable is flooded at the coarsest levels. Then the clusters that were
//! entered are opened best first, each by a flood of its children, down to the leaves. Floods
//! follow one-way links only forwards, which labels alone could not do.

use super::scope::{Scope, influence};
use crate::flood::Flood;
use crate::graph::uncrowded;
use crate::{Cluster, ClusterId, Graph, Layout};
use hashbrown::HashSet;
use nav_core::{Budget, Cell, Pause, Rect};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A resumable search for the nearest reachable cells.
#[derive(Debug, Default)]
pub(super) struct Nearest {
    from: Option<Cell>,
    goals: Vec<Cell>,
    scope: Scope,
    /// Portals that were reached, and those of them that are still to be crossed.
    reached: HashSet<(ClusterId, usize)>,
    exits: Vec<(ClusterId, usize)>,
    /// Clusters with a cell that is reachable, by the least squared distance that they may hold.
    candidates: BinaryHeap<Reverse<(u128, ClusterId, Cell)>>,
    least: u128,
    /// The cells at the least distance so far.
    pub(super) ties: Vec<Cell>,
}

impl Nearest {
    pub(super) fn start(&mut self, from: Cell, goals: &[Cell]) {
        (self.from, self.least) = (Some(from), u128::MAX);
        self.goals.clear();
        self.goals.extend_from_slice(goals);
        self.reached.clear();
        self.exits.clear();
        self.candidates.clear();
        self.ties.clear();
    }

    pub(super) fn step(&mut self, graph: &mut dyn Graph, budget: &mut Budget) -> Result<(), Pause> {
        let layout = graph.layout();
        if let Some(from) = self.from {
            let (id, flood) = (layout.id(from, 0), Flood::new(graph.tile(from.leaf())?, from));
            let portals = graph.cluster(id)?.portals(layout.origin(id)).enumerate();
            self.exits.extend(
                portals.filter(|(_, p)| flood.contains(p.cell)).map(|(index, _)| (id, index)),
            );
            self.scope.around(&layout, from, &[]);
            self.reached.extend(&self.exits);
            self.propose(&layout, id, from);
            self.from = None;
        }
        loop {
            budget.check()?;
            if let Some(&(id, portal)) = self.exits.last() {
                self.cross(graph, &layout, id, portal)?;
                budget.spend(6);
                continue;
            }
            match self.candidates.peek() {
                Some(&Reverse((distance, id, cell))) if distance <= self.least => {
                    budget.spend(self.open(graph, &layout, id, cell)?);
                }
                _ => break,
            }
        }
        self.ties.sort_unstable();
        self.ties.dedup();
        Ok(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.reached.allocation_size()
            + self.candidates.capacity() * size_of::<(u128, ClusterId, Cell)>()
    }

    /// Goes through the last of the exits.
    fn cross(
        &mut self,
        graph: &mut dyn Graph,
        layout: &Layout,
        id: ClusterId,
        portal: usize,
    ) -> Result<(), Pause> {
        let portal = graph.cluster(id)?.portal(portal, layout.origin(id));
        let last = self.exits.len() - 1;
        if portal.toll.is_some() {
            let entered = match self.scope.cluster_at(layout, portal.beyond, id) {
                Some(next) => {
                    let next = uncrowded(graph, next, portal.beyond)?;
                    let cluster = graph.cluster(next)?;
                    let entry = cluster.find(&portal.mirrored(), layout.origin(next));
                    entry.map(|entry| self.enter(cluster, layout, next, entry)).is_some()
                }
                None => false,
            };
            if !entered {
                // Perhaps a dead end that the coarser level leaves out.
                self.propose(layout, layout.id(portal.beyond, id.level), portal.beyond);
            }
        }
        self.exits.swap_remove(last);
        Ok(())
    }

    fn enter(&mut self, cluster: Cluster, layout: &Layout, id: ClusterId, entry: usize) {
        if !self.reached.contains(&(id, entry)) {
            for exit in cluster.region_of(entry).portals {
                if cluster.distance(entry, exit).is_some() && self.reached.insert((id, exit)) {
                    self.exits.push((id, exit));
                }
            }
            self.propose(layout, id, cluster.portal(entry, layout.origin(id)).cell);
        }
    }

    fn propose(&mut self, layout: &Layout, id: ClusterId, cell: Cell) {
        let area = if id.level == 0 { layout.rect(id) } else { influence(layout, id) };
        let distance = self.distance(area);
        if distance <= self.least {
            self.candidates.push(Reverse((distance, id, cell)));
        }
    }

    /// Looks into the best candidate, from its reachable `cell`. Returns the work done.
    fn open(
        &mut self,
        graph: &mut dyn Graph,
        layout: &Layout,
        id: ClusterId,
        cell: Cell,
    ) -> Result<u64, Pause> {
        if id.level > 0 {
            let child = uncrowded(graph, layout.id(cell, id.level - 1), cell)?;
            let cluster = graph.cluster(child)?;
            self.candidates.pop();
            self.scope.within(id.level - 1, layout.rect(id));
            if let Some(entry) = cluster.find_on(cell, layout.origin(child)) {
                self.enter(cluster, layout, child, entry);
            }
            return Ok(6);
        }
        let flood = Flood::new(graph.tile(cell.leaf())?, cell);
        self.candidates.pop();
        for cell in flood.cells() {
            let distance = self.distance(cell.into());
            if distance < self.least {
                self.least = distance;
                self.ties.clear();
            }
            if distance == self.least {
                self.ties.push(cell);
            }
        }
        Ok(100 * self.goals.len() as u64)
    }

    /// The least squared distance from `area` to a goal.
    fn distance(&self, area: Rect) -> u128 {
        let square = |a: i32, b: i32| u128::from(u64::from(a.abs_diff(b)).pow(2));
        let to = |&goal: &Cell| {
            square(goal.x, area.nearest(goal).x) + square(goal.y, area.nearest(goal).y)
        };
        self.goals.iter().map(to).min().unwrap_or(u128::MAX)
    }
}
