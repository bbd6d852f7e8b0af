//! The cost to one goal from the portals of leaves: a backward A* that goes only as far as it is
//! asked to, and that is mended after a change.
//!
//! Each portal remembers the one through which its way leaves the leaf. A change first voids the
//! costs that lean on it, leaf by leaf. The portals round the gap are then opened again, which also
//! carries on whatever has become cheaper.

use hashbrown::{HashMap, HashSet};
use nav_core::{Budget, Cell, Leaf, Pause, Rect};
use nav_hpa::{FlowScratch, Graph, LeafFlow, Portal};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// The work of crossing a portal, and of looking beyond one, in units.
const EXPANSION_WORK: u64 = 10;
const LOOK_WORK: u64 = 2;
/// Cells round a leaf that is asked for which the search aims at too, as they will be next.
const AIM_MARGIN: i32 = 64;
/// In place of a portal's number: the way ends in this leaf, or there is none.
const NO_EXIT: u32 = u32::MAX;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// From the portal's cell.
    cost: f64,
    exit: u32,
}

const UNREACHED: Node = Node { cost: f64::INFINITY, exit: NO_EXIT };

#[derive(Debug)]
struct Reached {
    nodes: Box<[Node]>,
    /// Differs whenever the ways out of the leaf do.
    version: u64,
}

impl Reached {
    fn new(portals: usize, count: &mut usize) -> Self {
        *count += portals;
        Self { nodes: vec![UNREACHED; portals].into(), version: 0 }
    }
}

/// A portal whose cost is yet to be handed across. Costs are kept as bits, which sort as they do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Open {
    key: u64,
    cost: u64,
    cell: Cell,
    portal: u32,
}

#[derive(Debug, Default)]
struct Frontier {
    open: BinaryHeap<Reverse<Open>>,
    /// The cells that have been asked for, and the least that a cell of the way to them costs.
    aim: Option<(Rect, f64)>,
}

impl Frontier {
    fn entry(&self, cell: Cell, portal: u32, cost: f64) -> Reverse<Open> {
        let left = self.aim.map_or(0.0, |(area, rate)| {
            let near = area.nearest(cell);
            let [dx, dy] = [cell.x.abs_diff(near.x), cell.y.abs_diff(near.y)].map(f64::from);
            rate * (dx.max(dy) + 0.41 * dx.min(dy))
        });
        Reverse(Open { key: (cost + left).to_bits(), cost: cost.to_bits(), cell, portal })
    }

    fn push(&mut self, cell: Cell, portal: usize, cost: f64) {
        self.open.push(self.entry(cell, portal as u32, cost));
    }
}

#[derive(Debug, Default)]
pub(super) struct PortalCosts {
    goal: Cell,
    is_seeded: bool,
    leaves: HashMap<Leaf, Reached>,
    nodes: usize,
    versions: u64,
    frontier: Frontier,
    /// Leaves whose costs may lean on one that is void. Nothing is searched until none is left.
    doubted: Vec<Leaf>,
    is_doubted: HashSet<Leaf>,
    /// For each link that a way has taken: the leaf that it leads to, and the one that it leaves.
    links: Vec<[Leaf; 2]>,
    portals: Vec<(Portal, Option<(usize, Node)>)>,
}

impl PortalCosts {
    pub(super) fn new(goal: Cell) -> Self {
        Self { goal, ..Self::default() }
    }

    /// Zero for a leaf that no way has reached.
    #[inline]
    pub(super) fn version(&self, leaf: Leaf) -> u64 {
        self.leaves.get(&leaf).map_or(0, |reached| reached.version)
    }

    /// Has the search make for `leaf` too. No cost in it can then fall below [`floor`](Self::floor).
    pub(super) fn aim_at(&mut self, leaf: Leaf, graph: &dyn Graph, budget: &mut Budget) {
        let aim = self.frontier.aim.map(|(area, _)| area);
        if aim.is_some_and(|area| area.union(leaf.rect()) == area) {
            return;
        }
        let wanted = leaf.rect().grown(AIM_MARGIN);
        // A link may be cheaper than any walk of its length.
        let rate = if graph.shortcuts().is_empty() { graph.min_cost().to_f64() } else { 0.0 };
        self.frontier.aim = Some((aim.map_or(wanted, |area| area.union(wanted)), rate));
        let mut open = std::mem::take(&mut self.frontier.open).into_vec();
        for entry in &mut open {
            *entry =
                self.frontier.entry(entry.0.cell, entry.0.portal, f64::from_bits(entry.0.cost));
        }
        budget.spend(open.len() as u64 / 2);
        self.frontier.open = open.into();
    }

    /// The least that a way which is yet to be found can cost.
    #[inline]
    pub(super) fn floor(&self) -> f64 {
        self.frontier.open.peek().map_or(f64::INFINITY, |best| f64::from_bits(best.0.key))
    }

    /// Brings the costs into a state that holds in `graph`, from which the search can go on.
    #[inline]
    pub(super) fn prepare(
        &mut self,
        graph: &mut dyn Graph,
        scratch: &mut FlowScratch,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        while let Some(&leaf) = self.doubted.last() {
            budget.check()?;
            self.look_beyond(leaf, graph, budget)?;
            self.doubted.pop();
            self.is_doubted.remove(&leaf);
            self.mend(leaf);
        }
        if !self.is_seeded {
            budget.check()?;
            self.seed(graph, scratch, budget)?;
        }
        Ok(())
    }

    /// Hands the cheapest open cost across its portal.
    pub(super) fn expand(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let Some(&Reverse(Open { cost, cell, portal, .. })) = self.frontier.open.peek() else {
            return Ok(());
        };
        let node = self.leaves.get(&cell.leaf()).and_then(|it| it.nodes.get(portal as usize));
        if node.is_none_or(|node| node.cost.to_bits() != cost) {
            self.frontier.open.pop();
            budget.spend(1);
            return Ok(());
        }
        let layout = graph.layout();
        let here = graph.cluster(layout.id(cell, 0))?.portal(portal as usize, cell.leaf().origin());
        let (leaf, origin) = (here.beyond.leaf(), here.beyond.leaf().origin());
        let cluster = graph.cluster(layout.id(here.beyond, 0))?;
        self.frontier.open.pop();
        budget.spend(EXPANSION_WORK);
        let Some(exit) = cluster.find(&here.mirrored(), origin) else { return Ok(()) };
        let Some(toll) = cluster.portal(exit, origin).toll else { return Ok(()) };

        let reached =
            self.leaves.entry(leaf).or_insert_with(|| Reached::new(cluster.len(), &mut self.nodes));
        let onward = f64::from_bits(cost) + f64::from(toll);
        // A way out that is no use from its own cell is none from any other.
        if onward > reached.nodes[exit].cost {
            return Ok(());
        } else if onward < reached.nodes[exit].cost {
            self.versions += 1;
            reached.version = self.versions;
            reached.nodes[exit] = Node { cost: onward, exit: exit as u32 };
        }
        for (index, node) in reached.nodes.iter_mut().enumerate() {
            let cost = cluster.distance(index, exit).map_or(f64::INFINITY, f64::from) + onward;
            if cost < node.cost {
                *node = Node { cost, exit: exit as u32 };
                self.frontier.push(cluster.portal(index, origin).cell, index, cost);
            }
        }
        if here.link.is_some() && !self.links.contains(&[cell.leaf(), leaf]) {
            self.links.push([cell.leaf(), leaf]);
        }
        Ok(())
    }

    /// Lists the portals through which ways leave `leaf`, with the cost from each.
    pub(super) fn outlets(
        &self,
        leaf: Leaf,
        graph: &mut dyn Graph,
        outlets: &mut Vec<(Portal, f64)>,
    ) -> Result<(), Pause> {
        outlets.clear();
        let Some(reached) = self.leaves.get(&leaf) else { return Ok(()) };
        let cluster = graph.cluster(graph.layout().id(leaf.origin(), 0))?;
        for (index, node) in reached.nodes.iter().enumerate() {
            if node.exit as usize == index {
                outlets.push((cluster.portal(index, leaf.origin()), node.cost));
            }
        }
        Ok(())
    }

    /// The portal through which the way that enters by `entry` leaves that leaf, and the cost from
    /// there. None if it ends in the leaf.
    pub(super) fn exit_after(
        &self,
        entry: &Portal,
        graph: &mut dyn Graph,
    ) -> Result<Option<(Portal, f64)>, Pause> {
        let leaf = entry.beyond.leaf();
        let cluster = graph.cluster(graph.layout().id(entry.beyond, 0))?;
        let exit = || {
            let nodes = &self.leaves.get(&leaf)?.nodes;
            let exit = nodes.get(cluster.find(&entry.mirrored(), leaf.origin())?)?.exit as usize;
            let cost = nodes.get(exit)?.cost;
            Some((cluster.portal(exit, leaf.origin()), cost))
        };
        Ok(exit())
    }

    /// Takes note that the portals of `leaf`, or the distances in it, have changed. True if that
    /// bears on any cost.
    pub(super) fn forget(&mut self, leaf: Leaf) -> bool {
        let known = self.leaves.remove(&leaf).inspect(|it| self.nodes -= it.nodes.len());
        self.is_seeded &= leaf != self.goal.leaf();
        let linked = self.links.iter().filter(|[to, _]| *to == leaf).map(|&[_, from]| from);
        let around = Vec::from_iter(leaf.rect().grown(1).leaves().chain(linked));
        let mut matters = known.is_some();
        for other in around {
            if self.leaves.contains_key(&other) {
                matters = true;
                self.doubt(other);
            }
        }
        // It may have gained a link to a leaf that is reached.
        self.doubt(leaf);
        matters
    }

    /// Lets the next search make straight for whoever asks then.
    pub(super) fn forget_aim(&mut self) {
        self.frontier.aim = None;
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.leaves.allocation_size()
            + self.nodes * size_of::<Node>()
            + self.frontier.open.capacity() * size_of::<Open>()
    }

    /// A measure of its memory that is the same on every platform.
    pub(super) fn nodes(&self) -> usize {
        self.nodes
    }

    fn seed(
        &mut self,
        graph: &mut dyn Graph,
        scratch: &mut FlowScratch,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let (leaf, mut flow) = (self.goal.leaf(), LeafFlow::default());
        flow.fill(graph.tile(leaf)?, [(self.goal, 0.0)].into_iter(), scratch, budget);
        let cluster = graph.cluster(graph.layout().id(self.goal, 0))?;
        let reached =
            self.leaves.entry(leaf).or_insert_with(|| Reached::new(cluster.len(), &mut self.nodes));
        for (index, portal) in cluster.portals(leaf.origin()).enumerate() {
            let cost = flow.cost(portal.cell);
            if cost < reached.nodes[index].cost {
                reached.nodes[index] = Node { cost, exit: NO_EXIT };
                self.frontier.push(portal.cell, index, cost);
            }
        }
        self.versions += 1;
        reached.version = self.versions;
        self.is_seeded = true;
        Ok(())
    }

    fn doubt(&mut self, leaf: Leaf) {
        if self.is_doubted.insert(leaf) {
            self.doubted.push(leaf);
        }
    }

    /// Lists the portals of `leaf`, each with its mirror image if a way leads on from that.
    fn look_beyond(
        &mut self,
        leaf: Leaf,
        graph: &mut dyn Graph,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let layout = graph.layout();
        let portals = graph.cluster(layout.id(leaf.origin(), 0))?.portals(leaf.origin());
        self.portals.clear();
        self.portals.extend(portals.map(|portal| (portal, None)));
        for (portal, mirror) in &mut self.portals {
            let beyond = portal.beyond.leaf();
            if let Some(reached) = self.leaves.get(&beyond).filter(|_| portal.toll.is_some()) {
                let cluster = graph.cluster(layout.id(portal.beyond, 0))?;
                let index = cluster.find(&portal.mirrored(), beyond.origin());
                *mirror = index.map(|index| (index, reached.nodes[index]));
                mirror.take_if(|(_, node)| node.cost.is_infinite());
            }
        }
        budget.spend(LOOK_WORK * (1 + self.portals.len() as u64));
        Ok(())
    }

    /// Voids the costs in `leaf` that have lost their way on, and opens the portals that face it.
    fn mend(&mut self, leaf: Leaf) {
        let (portals, mut has_lost) = (std::mem::take(&mut self.portals), true);
        if let Some(reached) = self.leaves.get_mut(&leaf) {
            let is_void = |node: &Node| {
                portals.get(node.exit as usize).is_some_and(|(_, mirror)| mirror.is_none())
            };
            has_lost = reached.nodes.iter().any(is_void);
            if has_lost {
                reached
                    .nodes
                    .iter_mut()
                    .filter(|node| is_void(node))
                    .for_each(|it| *it = UNREACHED);
                self.versions += 1;
                reached.version = self.versions;
                self.is_seeded &= leaf != self.goal.leaf();
                for (portal, _) in &portals {
                    if self.leaves.contains_key(&portal.beyond.leaf()) {
                        self.doubt(portal.beyond.leaf());
                    }
                }
            }
        }
        for (portal, mirror) in portals.iter().filter(|_| has_lost) {
            mirror.inspect(|&(index, node)| self.frontier.push(portal.beyond, index, node.cost));
        }
        self.portals = portals;
    }
}
