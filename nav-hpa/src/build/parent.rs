//! From 16 clusters to the one above them.

use super::min_plus::{Block, LANES, MinPlus, Node};
use super::sets::Sets;
use super::thinning::{Thinning, Verdict};
use crate::cluster::{Draft, Label};
use crate::{Cluster, ClusterId, Graph, Layout, Portal, toll};
use fearless_simd::Level;
use nav_core::{Dir, Pause};

/// Builds the clusters above level 0. Keep one for each thread: it reuses its memory.
#[derive(Debug, Default)]
pub struct ParentBuilder {
    id: ClusterId,
    /// Copies of the 16 children and then of the 16 clusters round them, so that the graph never
    /// has to hold more than one at a time.
    inputs: Inputs,
    thinning: Thinning,
    network: MinPlus,
    /// Where each child's nodes begin in the network.
    first_nodes: [usize; 17],
    /// For each node, its portal if the parent keeps it.
    kept: Vec<Option<Portal>>,
    /// For each block, the portal that it is a dead end of.
    pockets: Vec<Option<u32>>,
    components: Sets,
    /// For each block that names a component, what it is in the parent.
    names: Vec<Option<Label>>,
    /// The component and node of each of the parent's portals.
    exits: Vec<(usize, usize)>,
    draft: Draft,
    work: u64,
}

#[derive(Debug, Default)]
struct Inputs {
    words: Vec<u32>,
    ends: Vec<usize>,
}

impl Inputs {
    fn start(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn get(&self, index: usize) -> Cluster<'_> {
        Cluster::trusted(&self.words[self.start(index)..self.ends[index]])
    }
}

/// The slot of the child at one of the 16 places round a parent's edge, and the way out of it.
fn rim(place: usize) -> (usize, Dir) {
    let along = place % 4;
    ([along * 4 + 3, 12 + along, along * 4, along][place / 4], Dir::STRAIGHT[place / 4])
}

impl ParentBuilder {
    /// Sets out to build `id`, which is above level 0.
    pub fn start(&mut self, id: ClusterId) {
        self.id = id;
        self.inputs.words.clear();
        self.inputs.ends.clear();
    }

    /// Appends the cluster's words to `out`. They depend only on its 16 children and on the 16
    /// clusters that border them.
    ///
    /// # Errors
    /// [`Pause::NotResident`], after which another call goes on.
    pub fn step(&mut self, graph: &mut dyn Graph, out: &mut Vec<u32>) -> Result<(), Pause> {
        self.gather(graph)?;
        let layout = graph.layout();
        self.draft.clear();
        self.list_nodes();
        self.connect(&layout);
        self.thin();
        self.label();
        self.measure();
        self.draft.write(layout.origin(self.id), out);
        Ok(())
    }

    /// The work that the last cluster took, in units of a budget.
    pub(super) fn work(&self) -> u64 {
        self.work
    }

    fn gather(&mut self, graph: &mut dyn Graph) -> Result<(), Pause> {
        for index in self.inputs.ends.len()..32 {
            let cluster = match index.checked_sub(16).map(rim) {
                None => graph.cluster(self.id.child(index))?,
                Some((slot, _)) if self.inputs.get(slot).is_empty() => Cluster::EMPTY,
                Some((slot, dir)) => {
                    graph.cluster(self.id.child(slot).offset(dir.dx(), dir.dy()))?
                }
            };
            self.inputs.words.extend_from_slice(cluster.interface());
            self.inputs.ends.push(self.inputs.words.len());
        }
        Ok(())
    }

    fn list_nodes(&mut self) {
        let MinPlus { nodes, blocks, .. } = &mut self.network;
        nodes.clear();
        blocks.clear();
        for slot in 0..16 {
            let child = self.inputs.get(slot);
            self.draft.one_way |= child.has_one_way();
            for region in child.regions() {
                let matrix = 2 * self.inputs.start(slot) + region.row(region.portals.start);
                let span = nodes.len()..nodes.len() + region.portals.len();
                nodes.resize(span.end, Node { block: blocks.len(), onward: None });
                blocks.push(Block { nodes: span, matrix });
            }
            self.first_nodes[slot + 1] = nodes.len();
            self.draft.label_starts[slot + 1] = blocks.len() as u32;
        }
        self.work = 20 + 2 * nodes.len() as u64;
    }

    /// Pairs up the portals that stay inside the parent, and keeps the others for now.
    fn connect(&mut self, layout: &Layout) {
        self.components.reset(self.network.blocks.len());
        self.kept.clear();
        for child in self.id.children() {
            for portal in self.inputs.get(child.slot()).portals(layout.origin(child)) {
                let (node, beyond) = (self.kept.len(), layout.id(portal.beyond, child.level));
                let inside = beyond.parent() == self.id;
                self.kept.push((!inside).then_some(portal));
                // Each pair is found once, from the later of its children.
                if !inside || beyond.slot() > child.slot() {
                    continue;
                }
                let (other, origin) = (self.inputs.get(beyond.slot()), layout.origin(beyond));
                if let Some(index) = other.find(&portal.mirrored(), origin) {
                    let (nodes, mirror) =
                        (&mut self.network.nodes, self.first_nodes[beyond.slot()] + index);
                    nodes[node].onward = portal.toll.map(|toll| (mirror, toll));
                    nodes[mirror].onward = other.toll(index).map(|toll| (node, toll));
                    self.components.join(nodes[node].block, nodes[mirror].block);
                }
            }
        }
    }

    fn thin(&mut self) {
        self.pockets.clear();
        self.pockets.resize(self.network.blocks.len(), None);
        for place in 0..16 {
            let (slot, dir) = rim(place);
            let (child, neighbour) = (self.inputs.get(slot), self.inputs.get(16 + place));
            for crossing in self.thinning.judge(child, neighbour, dir, self.id.side() / 4) {
                let node = self.first_nodes[slot] + crossing.portals[0];
                if crossing.verdict != Verdict::Kept {
                    self.kept[node] = None;
                }
                if crossing.verdict == Verdict::Pocket(0) {
                    self.pockets[self.network.nodes[node].block] = Some(crossing.portals[0] as u32);
                }
            }
        }
    }

    /// Sorts the kept portals into regions, and says where each child's regions went.
    fn label(&mut self) {
        self.exits.clear();
        for (node, _) in self.kept.iter().enumerate().filter(|(_, portal)| portal.is_some()) {
            self.exits.push((self.components.find(self.network.nodes[node].block), node));
        }
        self.exits.sort_unstable();
        self.names.clear();
        self.names.resize(self.network.blocks.len(), None);
        for region in self.exits.chunk_by(|a, b| a.0 == b.0) {
            self.names[region[0].0] = Some(Label::Region(self.draft.region_ends.len() as u32));
            self.draft.portals.extend(region.iter().filter_map(|&(_, node)| self.kept[node]));
            self.draft.region_ends.push(self.draft.portals.len() as u32);
        }
        for (block, pocket) in self.pockets.iter().enumerate() {
            let component = self.components.find(block);
            let name = self.names[component].unwrap_or(Label::Island(component as u32));
            self.draft.labels.push(pocket.map_or(name, Label::Pocket));
        }
    }

    /// Fills the matrix. Regions never meet, so each batch measures 16 rows of every one.
    fn measure(&mut self) {
        let regions = || self.exits.chunk_by(|a, b| a.0 == b.0);
        let halves = bytemuck::cast_slice(&self.inputs.words);
        self.draft.matrix.resize(regions().map(|region| region.len().pow(2)).sum(), 0);
        let widest = regions().map(<[_]>::len).max().unwrap_or(0);
        for first in (0..widest).step_by(LANES) {
            let rows = |region: &[(usize, usize)]| first..region.len().min(first + LANES);
            let sources = regions().filter(|region| region.len() > 1);
            let sources =
                sources.flat_map(|region| rows(region).map(|row| (region[row].1, row % LANES)));
            self.work += self.network.relax(Level::new(), halves, sources) / 32;
            let mut block = 0;
            for region in regions() {
                for row in rows(region) {
                    let cells = &mut self.draft.matrix[block + row * region.len()..];
                    for (column, (cell, &(_, node))) in cells.iter_mut().zip(region).enumerate() {
                        if column != row {
                            *cell = toll::pack(self.network.distance(row % LANES, node));
                        }
                    }
                }
                block += region.len().pow(2);
            }
        }
    }
}
