//! From 16 clusters to the one above them.

use super::min_plus::{LANES, MinPlus};
use super::sets::Sets;
use super::thinning::{Thinning, Verdict};
use crate::cluster::{Draft, Label};
use crate::{Cluster, ClusterId, Graph, Layout, Portal, toll};
use fearless_simd::Level;
use nav_core::{Budget, Dir, LinkId, Pause};

/// A cluster of level 1 is crowded if more links than this lead out of it. Short links leave a
/// cluster in proportion to its side, so the limit doubles with each level, up to [`MOST_LINKS`].
const FEW_LINKS: usize = 32;
const MOST_LINKS: usize = 256;

/// Builds the clusters above level 0. Keep one for each thread: it reuses its memory.
#[derive(Debug, Default)]
pub struct ParentBuilder {
    id: ClusterId,
    /// A bit for each child whose outer borders are thinned afresh. The others keep the verdicts
    /// of the cluster that is being replaced.
    stale: u16,
    /// Whether the distances are left out.
    is_outline: bool,
    stage: Stage,
    /// Copies of the 16 children and then of the 16 clusters round them, so that the graph never
    /// has to hold more than one at a time.
    inputs: Inputs,
    thinning: Thinning,
    network: MinPlus,
    /// Where each child's nodes begin in the network.
    first_nodes: [usize; 17],
    /// For each node, whether the parent keeps its portal.
    kept: Vec<bool>,
    /// The ends of the links that stay inside, each with its node and its toll.
    link_ends: Vec<(LinkId, usize, Option<f32>)>,
    /// For each block, the portal that it is a dead end of.
    pockets: Vec<Option<u32>>,
    components: Sets,
    /// For each block that names a component, what it is in the parent.
    names: Vec<Option<Label>>,
    exits: Vec<Exit>,
    draft: Draft,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Stage {
    #[default]
    Portals,
    /// Measuring 16 rows of each region's matrix, from this one on.
    Rows(usize),
    Packing,
}

/// One of the parent's portals, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Exit {
    component: usize,
    is_unmeasured: bool,
    node: usize,
}

#[derive(Debug, Default)]
struct Inputs {
    words: Vec<u32>,
    ends: Vec<usize>,
}

impl Inputs {
    fn get(&self, index: usize) -> Cluster<'_> {
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        Cluster::trusted(&self.words[start..self.ends[index]])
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
        (self.id, self.stale, self.stage) = (id, u16::MAX, Stage::Portals);
        self.is_outline = false;
        self.inputs.words.clear();
        self.inputs.ends.clear();
    }

    /// Makes the build that was just started keep only what tells islands apart. The cluster is
    /// marked as crowded, so that searches go through its children, and its distances are all zero.
    #[doc(hidden)]
    pub fn leave_out_distances(&mut self) {
        self.is_outline = true;
    }

    /// Sets out to build `id` again, now that some clusters of the level below have changed.
    #[doc(hidden)]
    pub fn restart(&mut self, id: ClusterId, has_changed: impl Fn(ClusterId) -> bool) {
        self.start(id);
        self.stale = (0..16).map(rim).fold(0, |stale, (slot, dir)| {
            let child = id.child(slot);
            let is_stale = has_changed(child) || has_changed(child.offset(dir.dx(), dir.dy()));
            stale | u16::from(is_stale) << slot
        });
    }

    /// Appends the cluster's words to `out`. They depend only on its 16 children and on the 16
    /// clusters that border them.
    ///
    /// # Errors
    /// A [`Pause`], after which another call goes on.
    pub fn step(
        &mut self,
        graph: &mut dyn Graph,
        budget: &mut Budget,
        out: &mut Vec<u32>,
    ) -> Result<(), Pause> {
        let layout = graph.layout();
        if self.stage == Stage::Portals {
            budget.check()?;
            self.gather(graph)?;
            let is_version_1 = graph.format_version() == 1;
            let old =
                if self.stale == u16::MAX { Cluster::EMPTY } else { graph.cluster(self.id)? };
            self.draft.clear();
            self.draft.is_crowded = self.is_outline;
            self.list_nodes();
            self.connect(&layout, is_version_1);
            self.recall(old, &layout);
            let borders = self.thin(is_version_1);
            self.label(&layout);
            self.stage = self.start_rows(0);
            budget.spend(20 + self.kept.len() as u64 + 20 * borders);
        }
        while let Stage::Rows(first) = self.stage {
            self.network.settle(Level::new(), budget)?;
            budget.spend(self.store_rows(first) / 32);
            self.stage = self.start_rows(first + LANES);
        }
        self.draft.write(layout.origin(self.id), out);
        Ok(())
    }

    fn is_stale(&self, slot: usize) -> bool {
        self.stale >> slot & 1 == 1
    }

    fn gather(&mut self, graph: &mut dyn Graph) -> Result<(), Pause> {
        for index in self.inputs.ends.len()..32 {
            let cluster = match index.checked_sub(16).map(rim) {
                None => graph.cluster(self.id.child(index))?,
                Some((slot, dir)) if self.is_stale(slot) && !self.inputs.get(slot).is_empty() => {
                    graph.cluster(self.id.child(slot).offset(dir.dx(), dir.dy()))?
                }
                Some(_) => Cluster::EMPTY,
            };
            self.inputs.words.extend_from_slice(cluster.interface());
            self.inputs.ends.push(self.inputs.words.len());
        }
        Ok(())
    }

    fn list_nodes(&mut self) {
        self.network.clear();
        for slot in 0..16 {
            let child = self.inputs.get(slot);
            self.draft.one_way |= child.has_one_way();
            self.draft.is_crowded |= child.is_crowded();
            for region in child.regions() {
                let matrix = &child.halves()[region.row(region.portals.start)..];
                self.network.add_block(region.portals.len(), region.measured().len(), matrix);
            }
            self.first_nodes[slot + 1] = self.network.nodes.len();
            self.draft.label_starts[slot + 1] = self.network.blocks.len() as u32;
        }
    }

    /// Pairs up the portals that stay inside the parent. Of the others it keeps the links, and for
    /// now the steps of stale children.
    fn connect(&mut self, layout: &Layout, is_version_1: bool) {
        self.components.reset(self.network.blocks.len());
        let (inputs, network, components) = (&self.inputs, &mut self.network, &mut self.components);
        let mut pair = |(a, a_toll): (usize, Option<f32>), (b, b_toll): (usize, _)| {
            components.join(network.nodes[a].block, network.nodes[b].block);
            network.connect([a, b], [a_toll, b_toll]);
        };
        let (side, mut leaving) = (self.id.side() / 4, 0);
        self.kept.clear();
        self.kept.resize(self.first_nodes[16], false);
        self.link_ends.clear();
        for slot in 0..16 {
            let (child, first) = (inputs.get(slot), self.first_nodes[slot]);
            for (index, words) in child.step_words() {
                let ([dx, dy], mirror) = Portal::across(words, side);
                let (x, y) = (slot as i32 % 4 + dx, slot as i32 / 4 + dy);
                let beyond = (y * 4 + x) as usize;
                if (x | y) & !3 != 0 {
                    self.kept[first + index] = self.stale >> slot & 1 == 1;
                // Each pair is found once, from the later of its children.
                } else if beyond < slot
                    && let Some(mirror) = inputs.get(beyond).find_step(mirror)
                {
                    let back = (self.first_nodes[beyond] + mirror, inputs.get(beyond).toll(mirror));
                    pair((first + index, child.toll(index)), back);
                }
            }
            for (index, id, beyond) in child.links() {
                if layout.id(beyond, self.id.level) == self.id {
                    self.link_ends.push((id, first + index, child.toll(index)));
                } else {
                    (self.kept[first + index], leaving) = (true, leaving + 1);
                }
            }
        }
        self.link_ends.sort_unstable_by_key(|&(id, node, _)| (id, node));
        for [a, b] in self.link_ends.array_windows().filter(|[a, b]| a.0 == b.0) {
            pair((a.1, a.2), (b.1, b.2));
        }
        let most = (FEW_LINKS << (self.id.level - 1)).min(MOST_LINKS);
        self.draft.is_crowded |= !is_version_1 && leaving > most;
    }

    /// Takes the verdicts on the children that aren't stale from `old`.
    fn recall(&mut self, old: Cluster, layout: &Layout) {
        for (_, portal) in old.steps(layout.origin(self.id)) {
            let child = layout.id(portal.cell, self.id.level - 1);
            if !self.is_stale(child.slot())
                && let Some(index) =
                    self.inputs.get(child.slot()).find(&portal, layout.origin(child))
            {
                self.kept[self.first_nodes[child.slot()] + index] = true;
            }
        }
        self.pockets.clear();
        for (slot, [first, end]) in self.draft.label_starts.array_windows().enumerate() {
            let is_stale = self.is_stale(slot);
            self.pockets.extend((0..end - first).map(
                |region| match old.label(slot, region as usize) {
                    Some(Label::Pocket(portal)) if !is_stale => Some(portal),
                    _ => None,
                },
            ));
        }
    }

    /// Judges the outer borders of the stale children, and returns their number.
    fn thin(&mut self, is_version_1: bool) -> u64 {
        let (stale, side, mut borders) = (self.stale, self.id.side() / 4, 0);
        for place in (0..16).filter(|&place| stale >> rim(place).0 & 1 == 1) {
            let (slot, dir) = rim(place);
            let pair = [slot, 16 + place].map(|index| self.inputs.get(index));
            for crossing in self.thinning.judge(pair, dir, side, is_version_1) {
                let node = self.first_nodes[slot] + crossing.portals[0];
                self.kept[node] = crossing.verdict == Verdict::Kept;
                if crossing.verdict == Verdict::Pocket(0) {
                    self.pockets[self.network.nodes[node].block] = Some(crossing.portals[0] as u32);
                }
            }
            borders += 1;
        }
        borders
    }

    /// Sorts the kept portals into regions, and says where each child's regions went.
    fn label(&mut self, layout: &Layout) {
        let locate = |node: usize| {
            let slot = self.first_nodes.partition_point(|&first| first <= node) - 1;
            (slot, node - self.first_nodes[slot])
        };
        self.exits.clear();
        for node in (0..self.kept.len()).filter(|&node| self.kept[node]) {
            let is_link =
                |(slot, index): (usize, usize)| Portal::is_link(self.inputs.get(slot).xs()[index]);
            let component = self.components.find(self.network.nodes[node].block);
            let is_unmeasured = self.draft.is_crowded && is_link(locate(node));
            self.exits.push(Exit { component, is_unmeasured, node });
        }
        self.exits.sort_unstable();
        self.names.clear();
        self.names.resize(self.network.blocks.len(), None);
        for region in self.exits.chunk_by(|a, b| a.component == b.component) {
            self.names[region[0].component] =
                Some(Label::Region(self.draft.region_ends.len() as u32));
            self.draft.portals.extend(region.iter().map(|exit| {
                let (slot, index) = locate(exit.node);
                let origin = layout.origin(self.id.child(slot));
                self.inputs.get(slot).portal(index, origin)
            }));
            self.draft.region_ends.push(self.draft.portals.len() as u32);
        }
        for (block, pocket) in self.pockets.iter().enumerate() {
            let component = self.components.find(block);
            let name = self.names[component].unwrap_or(Label::Island(component as u32));
            self.draft.labels.push(pocket.map_or(name, Label::Pocket));
        }
        self.exits.retain(|exit| !exit.is_unmeasured);
        self.draft.matrix.resize(regions(&self.exits).map(|region| region.len().pow(2)).sum(), 0);
    }

    /// Regions never meet, so each batch measures 16 rows of every one.
    fn start_rows(&mut self, first: usize) -> Stage {
        let regions = || regions(&self.exits).filter(|region| region.len() > first.max(1));
        if self.is_outline || regions().next().is_none() {
            return Stage::Packing;
        }
        let sources = regions().flat_map(|region| region[first..].iter().zip(0..LANES));
        self.network.start(sources.map(|(exit, lane)| (exit.node, lane)));
        Stage::Rows(first)
    }

    /// Returns the number of distances.
    fn store_rows(&mut self, first: usize) -> u64 {
        let (mut block, mut count) = (0, 0);
        for region in regions(&self.exits) {
            for row in first..region.len().min(first + LANES) {
                let cells = &mut self.draft.matrix[block + row * region.len()..];
                for (cell, exit) in cells.iter_mut().zip(region) {
                    *cell = toll::pack(self.network.distance(row % LANES, exit.node));
                }
                cells[row] = 0;
                count += region.len() as u64;
            }
            block += region.len().pow(2);
        }
        count
    }
}

fn regions(exits: &[Exit]) -> impl Iterator<Item = &[Exit]> {
    exits.chunk_by(|a, b| a.component == b.component)
}
