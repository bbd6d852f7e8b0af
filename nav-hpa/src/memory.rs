//! A whole graph in memory.

use crate::{Cluster, ClusterId, Graph, GraphMut, Layout, LeafBuilder, Repair};
use hashbrown::HashMap;
use nav_core::{
    Budget, Cell, CellCost, Cost, Grid, Leaf, LinkEnd, LinkId, Patch, Pause, Rect, Rules, Shortcut,
    Surface, Tile,
};

/// A [`Graph`] that holds all its tiles and clusters, for maps that need no baking or streaming.
#[derive(Debug)]
pub struct MemoryGraph {
    patch: Patch,
    rules: Rules,
    min_cost: CellCost,
    layout: Layout,
    links: Vec<LinkEnd>,
    shortcuts: Vec<Shortcut>,
    tiles: HashMap<Leaf, Vec<u32>>,
    clusters: HashMap<ClusterId, Vec<u32>>,
    builder: LeafBuilder,
    repair: Repair,
}

impl MemoryGraph {
    /// Builds the graph over the cells of `patch`, as `rules` see them.
    pub fn new(patch: Patch, rules: Rules) -> Self {
        let mut graph = Self {
            min_cost: rules.min_cost(),
            layout: Layout::new(patch.rect()),
            patch,
            rules,
            links: Vec::new(),
            shortcuts: Vec::new(),
            tiles: HashMap::new(),
            clusters: HashMap::new(),
            builder: LeafBuilder::default(),
            repair: Repair::default(),
        };
        graph.rebuild(&[graph.bounds()]);
        graph
    }

    /// The surfaces that the graph is built from.
    pub fn patch(&self) -> &Patch {
        &self.patch
    }

    /// Overwrites the cells of `area` on one layer, and repairs the graph.
    pub fn fill(&mut self, area: Rect, layer: u8, surface: Surface) {
        let Some(area) = area.intersection(self.bounds()) else { return };
        area.cells().for_each(|cell| self.patch.set(cell.on(layer), surface));
        self.rebuild(&[area.grown(self.rules.halo())]);
    }

    /// Adds a link between two cells of the graph, and repairs it.
    pub fn link(&mut self, from: Cell, to: Cell, cost: Cost, two_way: bool) -> LinkId {
        let id = LinkId(self.links.len() as u64 / 2);
        let ends = LinkEnd::pair(id, from, to, cost, two_way);
        self.links.extend(ends);
        self.shortcuts.extend(ends.iter().filter_map(|end| end.shortcut(self.min_cost)));
        self.rebuild(&[from.into(), to.into()]);
        id
    }

    fn rebuild(&mut self, areas: &[Rect]) {
        let mut changed = Vec::new();
        let areas = areas.iter().filter_map(|area| area.intersection(self.patch.rect()));
        for leaf in areas.flat_map(Rect::leaves) {
            let (id, mut tile, mut cluster) = (self.layout.id(leaf.origin(), 0), vec![], vec![]);
            self.builder.build(
                &self.patch,
                leaf,
                &self.rules,
                &self.links,
                &mut tile,
                &mut cluster,
            );
            self.tiles.insert(leaf, tile);
            if self.clusters.get(&id) != Some(&cluster) {
                self.clusters.insert(id, cluster);
                changed.push(id);
            }
        }
        let mut repair = std::mem::take(&mut self.repair);
        repair.start(changed);
        let done = repair.step(self, &mut Budget::unlimited());
        debug_assert_eq!(done, Ok(()), "everything is resident, and the budget has no end");
        self.repair = repair;
    }
}

impl Grid for MemoryGraph {
    #[inline]
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        Ok(self.tiles.get(&leaf).map_or(Tile::EMPTY, |words| Tile::trusted(words)))
    }

    fn bounds(&self) -> Rect {
        self.patch.rect()
    }

    fn min_cost(&self) -> CellCost {
        self.min_cost
    }

    fn shortcuts(&self) -> &[Shortcut] {
        &self.shortcuts
    }
}

impl Graph for MemoryGraph {
    fn layout(&self) -> Layout {
        self.layout
    }

    #[inline]
    fn cluster(&mut self, id: ClusterId) -> Result<Cluster<'_>, Pause> {
        Ok(self.clusters.get(&id).map_or(Cluster::EMPTY, |words| Cluster::trusted(words)))
    }
}

impl GraphMut for MemoryGraph {
    fn replace(&mut self, id: ClusterId, words: &[u32]) -> Result<(), Pause> {
        self.clusters.insert(id, words.to_vec());
        Ok(())
    }
}
