//! Figures about a whole baked world.

use crate::format::codec::Kind;
use crate::{Error, PageKey, ProfileId, Snapshot, World};
use hashbrown::HashMap;
use nav_core::Grid;
use nav_hpa::leaf_islands;

/// The files of a world. A file that several chunks share counts once.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Inventory {
    /// The chunks that are not wholly blocked, row by row.
    pub chunks: Vec<PageKey>,
    /// Files of all kinds.
    pub files: u64,
    /// Bytes of chunks.
    pub chunk_bytes: u64,
    /// Bytes of graph pages.
    pub graph_bytes: u64,
    /// Bytes of index pages and the manifest.
    pub index_bytes: u64,
    /// Bytes of the triangles that are kept for changes in play.
    pub geometry_bytes: u64,
}

impl Inventory {
    /// The size of all files.
    pub fn bytes(&self) -> u64 {
        self.chunk_bytes + self.graph_bytes + self.index_bytes + self.geometry_bytes
    }
}

/// What one profile can walk on.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Survey {
    /// The share of the world's bounds, from 0 to 1, that is passable on at least one layer.
    pub walkable_share: f64,
    /// The passable cells of each layer, up to the highest that has any.
    pub layers: Vec<u64>,
    /// The passable cells of each island, the largest first. One-way links count as two-way.
    pub islands: Vec<u64>,
}

impl World {
    /// Lists the baked files, from the index alone.
    ///
    /// # Errors
    /// If an index page can't be loaded.
    pub fn inventory(&self) -> Result<Inventory, Error> {
        let base = self.base();
        let mut chunks = Vec::new();
        let files = base.files(|key| chunks.extend(key.is_chunk().then_some(key)))?;
        chunks.sort_unstable();
        let bytes = |kind| -> u64 {
            files
                .iter()
                .filter(|(id, _)| id.kind == kind)
                .map(|(_, file)| u64::from(file.length))
                .sum()
        };
        Ok(Inventory {
            chunks,
            files: files.len() as u64 + 1,
            chunk_bytes: bytes(Kind::Chunk),
            graph_bytes: bytes(Kind::Graph),
            index_bytes: bytes(Kind::Index) + base.manifest.bytes,
            geometry_bytes: bytes(Kind::Geometry),
        })
    }

    /// Reads every chunk as it was baked, and counts what `profile` can walk on.
    ///
    /// # Errors
    /// If a file can't be loaded.
    ///
    /// # Panics
    /// If the world has no such profile.
    pub fn survey(&self, profile: ProfileId) -> Result<Survey, Error> {
        let mut reader = Snapshot::baked(self.base().clone()).reader(profile);
        let (mut layers, mut islands, mut covered) = (Vec::new(), HashMap::new(), 0);
        let count =
            |rows: &[u32; 32]| u64::from(rows.iter().map(|row| row.count_ones()).sum::<u32>());
        let chunks = self.inventory()?.chunks;
        reader.wait_for(|reader| {
            for leaf in chunks.iter().flat_map(|&key| self.base().paging.rect(key).leaves()) {
                let (tile, mut any_layer) = (reader.tile(leaf)?, [0; 32]);
                layers.resize(layers.len().max(tile.layers().into()), 0);
                for (layer, cells) in (0..).zip(&mut layers) {
                    *cells += count(tile.rows(layer));
                    any_layer.iter_mut().zip(tile.rows(layer)).for_each(|(any, row)| *any |= row);
                }
                covered += count(&any_layer);
                leaf_islands(reader, leaf, |island, cells| {
                    *islands.entry(island).or_default() += cells.iter().map(count).sum::<u64>();
                })?;
            }
            Ok(())
        })?;
        let mut islands: Vec<u64> = islands.into_values().collect();
        islands.sort_unstable_by(|a, b| b.cmp(a));
        Ok(Survey { walkable_share: covered as f64 / self.bounds().area() as f64, layers, islands })
    }
}
