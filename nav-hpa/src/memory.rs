//! A whole graph in memory.

use crate::{Cluster, ClusterId, Graph, GraphMut, Layout, LeafBuilder, Repair};
use hashbrown::HashMap;
use nav_core::{
    Budget, Cell, CellCost, Cost, FlatGrid, Grid, Leaf, LinkId, Patch, Pause, Rect, Rules,
    Shortcut, Surface, Tile,
};

/// A [`Graph`] that holds all its tiles and clusters, for maps that need no baking or streaming.
#[derive(Debug)]
pub struct MemoryGraph {
    grid: FlatGrid,
    layout: Layout,
    clusters: HashMap<ClusterId, Vec<u32>>,
    builder: LeafBuilder,
    repair: Repair,
}

impl MemoryGraph {
    /// Builds the graph over the cells of `patch`, as `rules` see them.
    pub fn new(patch: Patch, rules: Rules) -> Self {
        let mut graph = Self {
            layout: Layout::new(patch.rect()),
            grid: FlatGrid::new(patch, rules),
            clusters: HashMap::new(),
            builder: LeafBuilder::default(),
            repair: Repair::default(),
        };
        graph.rebuild(&[graph.bounds()]);
        graph
    }

    /// The surfaces that the graph is built from.
    pub fn patch(&self) -> &Patch {
        self.grid.patch()
    }

    /// Overwrites the cells of `area` on one layer, and repairs the graph.
    pub fn fill(&mut self, area: Rect, layer: u8, surface: Surface) {
        self.grid.fill(area, layer, surface);
        self.rebuild(&[area.grown(self.grid.rules().halo())]);
    }

    /// Adds a link between two cells of the graph, and repairs it.
    pub fn link(&mut self, from: Cell, to: Cell, cost: Cost, two_way: bool) -> LinkId {
        let id = self.grid.link(from, to, cost, two_way);
        self.rebuild(&[from.into(), to.into()]);
        id
    }

    fn rebuild(&mut self, areas: &[Rect]) {
        let (grid, mut changed) = (&self.grid, Vec::new());
        let areas = areas.iter().filter_map(|area| area.intersection(grid.bounds()));
        for leaf in areas.flat_map(Rect::leaves) {
            let (id, mut tile, mut cluster) = (self.layout.id(leaf.origin(), 0), vec![], vec![]);
            self.builder.build(
                grid.patch(),
                leaf,
                grid.rules(),
                grid.links(),
                &mut tile,
                &mut cluster,
            );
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
        self.grid.tile(leaf)
    }

    fn bounds(&self) -> Rect {
        self.grid.bounds()
    }

    fn min_cost(&self) -> CellCost {
        self.grid.min_cost()
    }

    fn shortcuts(&self) -> &[Shortcut] {
        self.grid.shortcuts()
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
