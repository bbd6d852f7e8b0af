//! From cells to a leaf's tile and cluster.

use super::entrances::Entrances;
use crate::Portal;
use crate::cluster::Draft;
use crate::sweep::Sweep;
use crate::toll::{self, FAR};
use nav_core::{Cell, Field, Leaf, LinkEnd, Patch, Rules, Tile};

/// Builds leaves. Keep one for each thread: it reuses its memory.
#[derive(Debug, Default)]
pub struct LeafBuilder {
    /// Whether to choose portals as version 1 of the format did, with no regard for roads.
    pub is_version_1: bool,
    field: Field,
    entrances: Entrances,
    sweep: Sweep,
    portals: Vec<Portal>,
    cells: Vec<Cell>,
    distances: Vec<f32>,
    /// Each portal's number, after that of the first portal of its region.
    order: Vec<(usize, usize)>,
    draft: Draft,
}

impl LeafBuilder {
    /// Appends the words of `leaf`'s [`Tile`] to `tile`, and those of its
    /// [`Cluster`](crate::Cluster) to `cluster`.
    ///
    /// Both depend only on the cells within [`Rules::halo`] of the leaf, and on those of `links`
    /// that end in it, in their order.
    pub fn build(
        &mut self,
        patch: &Patch,
        leaf: Leaf,
        rules: &Rules,
        links: &[LinkEnd],
        tile: &mut Vec<u32>,
        cluster: &mut Vec<u32>,
    ) {
        self.field.derive(patch, leaf, rules);
        let start = tile.len();
        Tile::write(&self.field, links, tile);
        let tile = Tile::trusted(&tile[start..]);

        self.portals.clear();
        if tile.layers() > 0 {
            self.entrances.portals(&self.field, self.is_version_1, &mut self.portals);
        }
        // An order that doesn't depend on how the entrances were found.
        self.portals.sort_unstable_by_key(|portal| (portal.cell, portal.beyond));
        self.portals.dedup();
        self.portals.extend(tile.links().map(|end| Portal {
            cell: end.here,
            beyond: end.there,
            link: Some(end.id),
            toll: end.leaves.then(|| end.cost.to_f64() as f32),
        }));
        self.cells.clear();
        self.cells.extend(self.portals.iter().map(|portal| portal.cell));
        self.sweep.distances(tile, &self.cells, &self.cells, &mut self.distances);

        self.draft.clear();
        self.draft.one_way = tile.links().any(|end| end.leaves != end.arrives);
        self.group_regions();
        self.draft.write(leaf.origin(), cluster);
    }

    fn group_regions(&mut self) {
        let count = self.portals.len();
        let row = |portal: usize| &self.distances[portal * count..][..count];
        let first = |portal| row(portal).iter().position(|&cost| cost < FAR).unwrap_or(portal);
        self.order.clear();
        self.order.extend((0..count).map(|portal| (first(portal), portal)));
        self.order.sort_unstable();
        for region in self.order.chunk_by(|a, b| a.0 == b.0) {
            for &(_, from) in region {
                self.draft.portals.push(self.portals[from]);
                self.draft.matrix.extend(region.iter().map(|&(_, to)| toll::pack(row(from)[to])));
            }
            self.draft.region_ends.push(self.draft.portals.len() as u32);
        }
    }
}
