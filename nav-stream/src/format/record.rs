//! All that is stored of one leaf, in a chunk and in the overlay alike.
//!
//! A leaf has one part for its cells and one for each profile, each in a slot of its own. So open
//! land shares its tiles and clusters whatever its heights are. A profile's part is the length of
//! its tile, the tile and the cluster.
//!
//! In version 1 a leaf is one slot, which begins with the offset of each tile, each cluster and the
//! cells.

use super::Page;
use super::cells::Cells;
use super::cells_writer::{CellsWriter, ignores_heights};
use crate::ProfileId;
use crate::overlay::PagePatch;
use crate::recipe::{ProfileEnd, Recipe};
use nav_core::{Cell, Leaf, LinkEnd, Malformed, Patch, Surface, Tile};
use nav_hpa::{Cluster, LeafBuilder};

/// The number of the cells' part. Each profile's comes after it.
const CELLS: usize = 0;

/// The words of each part of a leaf.
pub(crate) type Parts = Vec<Vec<u32>>;

/// A view of a leaf in its chunk, under the parts that commits have replaced.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LeafRecord<'a> {
    pub(crate) page: &'a Page,
    pub(crate) patch: Option<&'a PagePatch>,
    /// The leaf's number in its chunk.
    pub(crate) slot: u32,
    /// The leaves in a chunk.
    pub(crate) leaves: u32,
}

/// Whose graph is read. A filtered profile has parts of its own only where it differs from the baked
/// one that it is a form of.
#[derive(Clone, Copy, Debug)]
pub(crate) struct View {
    pub(crate) own: ProfileId,
    pub(crate) baked: ProfileId,
}

impl From<ProfileId> for View {
    #[inline]
    fn from(baked: ProfileId) -> Self {
        Self { own: baked, baked }
    }
}

/// The content of one part: the cells and nothing, or a tile and a cluster.
type Content<'a> = [&'a [u32]; 2];

impl<'a> LeafRecord<'a> {
    #[inline(always)]
    pub(crate) fn tile(self, view: impl Into<View>) -> Tile<'a> {
        Tile::trusted(self.graph(view.into())[0])
    }

    #[inline(always)]
    pub(crate) fn cluster(self, view: impl Into<View>) -> Cluster<'a> {
        Cluster::trusted(self.graph(view.into())[1])
    }

    #[inline(always)]
    fn graph(self, View { own, baked }: View) -> Content<'a> {
        let patch = self.patch.filter(|_| own != baked);
        match patch.and_then(|patch| patch.get(self.slot_of(own.index() + 1))) {
            Some(words) => split(own.index() + 1, words),
            None => self.content(baked.index() + 1),
        }
    }

    #[inline]
    pub(crate) fn cells(self) -> Cells<'a> {
        Cells::new(self.content(CELLS)[0])
    }

    pub(crate) fn surface(self, cell: Cell) -> Surface {
        self.cells().surface(cell)
    }

    /// Whether part number `part` is `words`.
    pub(crate) fn has(self, part: usize, words: &[u32]) -> bool {
        self.content(part) == split(part, words)
    }

    /// The words of all its parts, in a chunk of the current version.
    pub(crate) fn copy_parts(self, profiles: usize, parts: &mut Parts) {
        parts.resize_with(1 + profiles, Vec::new);
        for (part, words) in parts.iter_mut().enumerate() {
            let [first, second] = self.content(part);
            words.clear();
            words.extend((part != CELLS).then_some(first.len() as u32));
            words.extend_from_slice(first);
            words.extend_from_slice(second);
        }
    }

    /// Whether all its parts are `parts`.
    pub(crate) fn equals(self, parts: &Parts) -> bool {
        parts.iter().enumerate().all(|(part, words)| self.has(part, words))
    }

    /// The slot of a part, in a chunk of the current version and in any overlay.
    #[inline(always)]
    pub(crate) fn slot_of(self, part: usize) -> u32 {
        part as u32 * self.leaves + self.slot
    }

    #[inline(always)]
    fn content(self, part: usize) -> Content<'a> {
        if let Some(words) = self.patch.and_then(|patch| patch.get(self.slot_of(part))) {
            return split(part, words);
        }
        match self.page.leaves() {
            Some(leaves) => {
                split(part, self.page.slot(part as u32 * leaves + (self.slot & (leaves - 1))))
            }
            None => joined(part, self.page.slot(self.slot)),
        }
    }
}

/// The tile and the cluster in a profile's part.
pub(crate) fn graph_of(part: &[u32]) -> (Tile<'_>, Cluster<'_>) {
    let [tile, cluster] = split(CELLS + 1, part);
    (Tile::trusted(tile), Cluster::trusted(cluster))
}

/// The parts of a leaf in which all is blocked.
pub(crate) fn blocked_parts(profiles: usize) -> Parts {
    let (tile, cluster) = (Tile::EMPTY.words(), Cluster::EMPTY.words());
    let graph = [&[tile.len() as u32], tile, cluster].concat();
    [Cells::BLOCKED.to_vec()].into_iter().chain(vec![graph; profiles]).collect()
}

#[inline(always)]
fn split(part: usize, words: &[u32]) -> Content<'_> {
    if part == CELLS { [words, &[]] } else { words[1..].split_at(words[0] as usize).into() }
}

/// A part of a record of version 1.
#[inline]
fn joined(part: usize, words: &[u32]) -> Content<'_> {
    let piece = |piece: usize| &words[words[piece] as usize..words[piece + 1] as usize];
    match part {
        CELLS => [&words[words[words[0] as usize - 1] as usize..], &[]],
        _ => [piece(2 * part - 2), piece(2 * part - 1)],
    }
}

/// Checks that no read of part number `part` can fail.
pub(super) fn check_part(part: usize, words: &[u32], profiles: usize) -> Result<(), Malformed> {
    if part != CELLS && words.first().is_none_or(|&tile| tile as usize >= words.len()) {
        return Err(Malformed("a leaf's tile is out of range"));
    }
    check_content(part, split(part, words), profiles)
}

/// The same for a whole record of version 1.
pub(super) fn check_joined(words: &[u32], profiles: usize) -> Result<(), Malformed> {
    let pieces = 2 * profiles + 1;
    let fits = |offsets: &&[u32]| {
        offsets[0] as usize == pieces
            && offsets.is_sorted()
            && (offsets[pieces - 1] as usize) < words.len()
    };
    words.get(..pieces).filter(fits).ok_or(Malformed("a leaf's parts are out of range"))?;
    (0..=profiles).try_for_each(|part| check_content(part, joined(part, words), profiles))
}

fn check_content(part: usize, [first, second]: Content, profiles: usize) -> Result<(), Malformed> {
    if part == CELLS {
        return Cells::new(first).check(profiles);
    }
    Tile::check(first).and(Cluster::check(second, 0)).map(drop)
}

/// Makes the parts of leaves, for bakes and repairs alike. Reuse one for many leaves.
#[derive(Debug, Default)]
pub(crate) struct RecordBuilder {
    cells: CellsWriter,
    leaves: LeafBuilder,
    links: Vec<LinkEnd>,
    cluster: Vec<u32>,
    parts: Parts,
}

impl RecordBuilder {
    /// Builds `leaf`. `patch` must hold the world's cells within the recipe's halo of the leaf, and
    /// `ends` the leaf's link ends in any order; others are passed over. If the patch was read from
    /// a baked world, `baked` must be that world's cells of the leaf.
    pub(crate) fn build<'a>(
        &'a mut self,
        patch: &Patch,
        leaf: Leaf,
        recipe: &'a Recipe,
        ends: &[ProfileEnd],
        baked: Option<Cells>,
    ) -> &'a Parts {
        if !self.cells.gather(patch, leaf, recipe) {
            return &recipe.blocked;
        }
        self.parts.resize_with(1 + recipe.rules.len(), Vec::new);
        self.parts[CELLS].clear();
        let may_round = baked.is_none()
            && self.cells.is_measured()
            && ignores_heights(patch, leaf, recipe.measured_halo);
        self.cells.write(baked, may_round, &mut self.parts[CELLS]);
        let mut parts = std::mem::take(&mut self.parts);
        for (profile, part) in parts[1..].iter_mut().enumerate() {
            let usable = ends.iter().filter_map(|end| end.for_profile(profile));
            self.build_graph(patch, leaf, recipe, profile, usable, part);
        }
        self.parts = parts;
        &self.parts
    }

    /// Replaces `part` with that of one profile, which may take the links of `ends`.
    pub(crate) fn build_graph(
        &mut self,
        patch: &Patch,
        leaf: Leaf,
        recipe: &Recipe,
        profile: usize,
        ends: impl Iterator<Item = LinkEnd>,
        part: &mut Vec<u32>,
    ) {
        self.links.clear();
        self.links.extend(ends.filter(|end| end.here.leaf() == leaf));
        self.links.sort_unstable();
        self.cluster.clear();
        part.clear();
        part.push(0);
        self.leaves.is_version_1 = recipe.version == 1;
        self.leaves.build(
            patch,
            leaf,
            &recipe.rules[profile],
            &self.links,
            part,
            &mut self.cluster,
        );
        part[0] = part.len() as u32 - 1;
        part.extend_from_slice(&self.cluster);
    }
}

/// Whether any surface of a leaf was measured.
pub(crate) fn is_measured(parts: &Parts) -> bool {
    Cells::new(&parts[CELLS]).is_measured()
}
