//! All that is stored of one leaf, in a chunk and in the overlay alike.
//!
//! A record begins with the offset of each of its parts. For each profile there is a tile and a
//! cluster, and the last part holds the cells.

use super::cells::{Cells, CellsWriter};
use crate::ProfileId;
use crate::recipe::{ProfileEnd, Recipe};
use nav_core::{Cell, Leaf, LinkEnd, Malformed, Patch, Surface, Tile};
use nav_hpa::{Cluster, LeafBuilder};

/// A view of a record's words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LeafRecord<'a> {
    words: &'a [u32],
}

impl<'a> LeafRecord<'a> {
    /// Views words that [`RecordBuilder`] made or [`check`](Self::check) has accepted.
    #[inline]
    pub(crate) fn trusted(words: &'a [u32]) -> Self {
        Self { words }
    }

    pub(crate) fn check(words: &'a [u32], profiles: usize) -> Result<Self, Malformed> {
        let parts = 2 * profiles + 1;
        let fits = |offsets: &&[u32]| {
            offsets[0] as usize == parts
                && offsets.is_sorted()
                && (offsets[parts - 1] as usize) < words.len()
        };
        words.get(..parts).filter(fits).ok_or(Malformed("a leaf's parts are out of range"))?;
        let record = Self { words };
        for profile in 0..profiles {
            Tile::check(record.part(2 * profile))?;
            Cluster::check(record.part(2 * profile + 1), 0)?;
        }
        record.cells().check().map(|()| record)
    }

    /// The words of the record of a leaf in which all is blocked.
    pub(crate) fn blocked(profiles: usize) -> Vec<u32> {
        let mut words = vec![0; 2 * profiles + 1];
        let parts = [Tile::EMPTY.words(), Cluster::EMPTY.words()].repeat(profiles);
        for (part, content) in parts.into_iter().chain([&[0][..]]).enumerate() {
            words[part] = words.len() as u32;
            words.extend_from_slice(content);
        }
        words
    }

    pub(crate) fn words(self) -> &'a [u32] {
        self.words
    }

    #[inline]
    pub(crate) fn tile(self, profile: ProfileId) -> Tile<'a> {
        Tile::trusted(self.part(2 * profile.index()))
    }

    #[inline]
    pub(crate) fn cluster(self, profile: ProfileId) -> Cluster<'a> {
        Cluster::trusted(self.part(2 * profile.index() + 1))
    }

    /// One more than the highest layer with a cell that has a terrain or a height.
    pub(crate) fn layers(self) -> u8 {
        self.cells().layers()
    }

    pub(crate) fn surface(self, cell: Cell) -> Surface {
        self.cells().surface(cell)
    }

    /// Writes the surfaces to the part of `patch` that `leaf` covers, which must be blocked.
    pub(crate) fn copy_into(self, leaf: Leaf, patch: &mut Patch) {
        self.cells().copy_into(leaf, patch);
    }

    #[inline]
    fn part(self, part: usize) -> &'a [u32] {
        &self.words[self.words[part] as usize..self.words[part + 1] as usize]
    }

    fn cells(self) -> Cells<'a> {
        let offset = self.words[self.words[0] as usize - 1];
        Cells::new(&self.words[offset as usize..])
    }
}

/// Makes records, for bakes and repairs alike. Reuse one for many leaves.
#[derive(Debug, Default)]
pub(crate) struct RecordBuilder {
    cells: CellsWriter,
    leaves: LeafBuilder,
    links: Vec<LinkEnd>,
    tile: Vec<u32>,
    cluster: Vec<u32>,
}

impl RecordBuilder {
    /// Appends the record of `leaf`. `patch` must hold the world's cells within the recipe's halo
    /// of the leaf, and `ends` the leaf's link ends in any order; others are passed over.
    pub(crate) fn build(
        &mut self,
        patch: &Patch,
        leaf: Leaf,
        recipe: &Recipe,
        ends: &[ProfileEnd],
        out: &mut Vec<u32>,
    ) {
        if !self.cells.gather(patch, leaf) {
            return out.extend_from_slice(&recipe.blocked);
        }
        let (base, profiles) = (out.len(), recipe.rules.len());
        let begin = |out: &mut Vec<u32>, part: usize| out[base + part] = (out.len() - base) as u32;
        out.resize(base + 2 * profiles + 1, 0);
        for (profile, rules) in recipe.rules.iter().enumerate() {
            let usable = ends.iter().filter_map(|end| end.for_profile(profile));
            self.links.clear();
            self.links.extend(usable.filter(|end| end.here.leaf() == leaf));
            self.links.sort_unstable();
            self.tile.clear();
            self.cluster.clear();
            self.leaves.build(patch, leaf, rules, &self.links, &mut self.tile, &mut self.cluster);
            begin(out, 2 * profile);
            out.extend_from_slice(&self.tile);
            begin(out, 2 * profile + 1);
            out.extend_from_slice(&self.cluster);
        }
        begin(out, 2 * profiles);
        self.cells.write(out);
    }
}
