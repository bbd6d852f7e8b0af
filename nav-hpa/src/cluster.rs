//! A cluster's portals, the distances between them and its children's labels, read in place.

use crate::toll;
use nav_core::{Cell, Dir, LinkId, Malformed};
use std::ops::Range;

// A cluster is a header of these four words, then in turn:
//   xs, ys    a word for each portal: its offset from the cluster's origin, and the fields below
//   tolls     a packed cost for each portal, padded to a word
//   matrix    packed distances, one square block for each region, padded to a word
//   regions   for each, one past its last portal, and where its block begins
//   links     LINK_WORDS for each portal of a link, sorted by portal
//   labels    above level 0: where each child's labels begin, their end, and the labels
const PORTALS: usize = 0;
const REGIONS: usize = 1;
/// The number of links, and [`ONE_WAY`].
const LINKS: usize = 2;
const MATRIX_WORDS: usize = 3;
const HEADER: usize = 4;
const ONE_WAY: u32 = 1 << 31;
const LINK_WORDS: usize = 5;

pub(crate) const OFFSET_MASK: u32 = (1 << LAYER_SHIFT) - 1;
/// In `xs` the portal's layer; in `ys` the layer beyond it.
const LAYER_SHIFT: u32 = 22;
/// In `xs` the direction out of the cluster, or [`BY_LINK`].
const WAY_SHIFT: u32 = 26;
const BY_LINK: u32 = 8;

/// A way out of a cluster. The cluster beyond has a portal that is its mirror image.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Portal {
    /// The last cell inside.
    pub cell: Cell,
    /// The cell that it leads to: a neighbour, or a link's other end.
    pub beyond: Cell,
    /// The link, if the portal is the end of one.
    pub link: Option<LinkId>,
    /// The cost of going through; none at the far end of a one-way link.
    pub toll: Option<f32>,
}

impl Portal {
    /// The direction of the step, if the portal is no link.
    #[inline]
    pub(crate) fn dir(&self) -> Option<Dir> {
        let delta = |from: i32, to: i32| to.wrapping_sub(from);
        let dir =
            Dir::towards(delta(self.cell.x, self.beyond.x), delta(self.cell.y, self.beyond.y));
        dir.filter(|_| self.link.is_none())
    }

    /// The same crossing, seen from beyond. The toll is not reversed.
    #[inline]
    pub(crate) fn mirrored(&self) -> Self {
        Self { cell: self.beyond, beyond: self.cell, ..*self }
    }

    /// Its words in `xs` and `ys`.
    #[inline]
    pub(crate) fn encode(&self, origin: Cell) -> [u32; 2] {
        let way = self.dir().map_or(BY_LINK, |dir| dir as u32);
        let x = self.cell.x.wrapping_sub(origin.x) as u32;
        let y = self.cell.y.wrapping_sub(origin.y) as u32;
        [
            x | u32::from(self.cell.layer) << LAYER_SHIFT | way << WAY_SHIFT,
            y | u32::from(self.beyond.layer) << LAYER_SHIFT,
        ]
    }

    /// From its words. Where a link's portal leads is in the link table instead.
    #[inline(always)]
    pub(crate) fn decode([x, y]: [u32; 2], toll: u16, origin: Cell) -> Self {
        let layer = |word: u32| (word >> LAYER_SHIFT) as u8 & 15;
        let cell = origin.offset((x & OFFSET_MASK) as i32, (y & OFFSET_MASK) as i32).on(layer(x));
        let beyond = cell.step(Dir::ALL[(x >> WAY_SHIFT) as usize % 8]);
        let toll = toll::way(toll);
        Self { cell, beyond: beyond.on(layer(y)), link: None, toll }
    }

    /// What [`mirrored`](Self::mirrored) would encode to, from a step's own word in `xs`.
    #[inline(always)]
    pub(crate) fn mirror_words(x_word: u32, beyond: Cell, origin: Cell) -> [u32; 2] {
        let (x, y) = (beyond.x.wrapping_sub(origin.x), beyond.y.wrapping_sub(origin.y));
        let back = ((x_word >> WAY_SHIFT) ^ 4) << WAY_SHIFT;
        [
            x as u32 | u32::from(beyond.layer) << LAYER_SHIFT | back,
            y as u32 | x_word & 15 << LAYER_SHIFT,
        ]
    }

    #[inline(always)]
    pub(crate) fn is_link(x_word: u32) -> bool {
        x_word >> WAY_SHIFT >= BY_LINK
    }
}

/// What became of one of a child's regions in its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Label {
    /// It is part of this region of the parent.
    Region(u32),
    /// It is part of an island, with this number, that doesn't reach beyond the parent.
    Island(u32),
    /// It is a dead end of whatever lies beyond this portal of the child.
    Pocket(u32),
}

impl Label {
    fn encode(self) -> u32 {
        match self {
            Self::Region(index) => index << 2,
            Self::Island(index) => index << 2 | 1,
            Self::Pocket(index) => index << 2 | 2,
        }
    }

    fn decode(word: u32) -> Self {
        match word & 3 {
            0 => Self::Region(word >> 2),
            1 => Self::Island(word >> 2),
            _ => Self::Pocket(word >> 2),
        }
    }
}

/// Portals that are connected inside their cluster, if one-way links count as two-way.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub(crate) index: usize,
    pub(crate) portals: Range<usize>,
    block: usize,
}

impl Region {
    /// Where in [`Cluster::halves`] the distances from `portal` begin.
    #[inline(always)]
    pub(crate) fn row(&self, portal: usize) -> usize {
        self.block + (portal - self.portals.start) * self.portals.len()
    }
}

/// A view of a cluster's words, wherever they are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster<'a> {
    words: &'a [u32],
}

impl<'a> Cluster<'a> {
    /// The cluster with nothing in it.
    pub const EMPTY: Cluster<'static> = Cluster { words: &[0; HEADER] };

    /// Views words that a builder made or [`check`](Self::check) has accepted. With any others,
    /// searches may panic.
    #[inline]
    pub fn trusted(words: &'a [u32]) -> Self {
        Self { words }
    }

    /// Views words from a file as a cluster of `level`, if no search can fail on them.
    pub fn check(words: &'a [u32], level: u8) -> Result<Self, Malformed> {
        let cluster = Self { words };
        let counts = words.first_chunk::<HEADER>().map(|header| header.map(|n| n & !ONE_WAY));
        let fits = |n: &u32| *n as usize <= words.len();
        if !counts.is_some_and(|counts| counts.iter().all(fits) && counts[..2] == words[..2])
            || words[MATRIX_WORDS] & ONE_WAY != 0
            || words.len() < cluster.labels_at()
        {
            return Err(Malformed("a cluster is cut short"));
        }
        let (mut first, mut block) = (0, 0);
        for &[end, at] in cluster.region_table() {
            if end <= first || u64::from(at) != block {
                return Err(Malformed("a cluster's regions are out of order"));
            }
            (first, block) = (end, block.saturating_add(u64::from(end - first).pow(2)));
        }
        if first != words[PORTALS] || block.div_ceil(2) != u64::from(words[MATRIX_WORDS]) {
            return Err(Malformed("a cluster's regions don't fit its portals"));
        }
        let side = 32u64 << (2 * level.min(16));
        if words[HEADER..cluster.tolls_at()].iter().any(|at| u64::from(at & OFFSET_MASK) >= side) {
            return Err(Malformed("a portal lies outside its cluster"));
        }
        Ok(cluster)
    }

    /// The words that the cluster is stored as.
    #[inline]
    pub fn words(&self) -> &'a [u32] {
        self.words
    }

    /// The number of portals.
    #[inline]
    pub fn len(&self) -> usize {
        self.words[PORTALS] as usize
    }

    /// Whether there is no portal.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Portal number `index` of a cluster whose top left cell is `origin`.
    ///
    /// # Panics
    /// If `index` is not below [`len`](Self::len).
    #[inline(always)]
    pub fn portal(&self, index: usize, origin: Cell) -> Portal {
        let words = [self.xs()[index], self.ys()[index]];
        let portal = Portal::decode(words, self.tolls()[index], origin);
        if !Portal::is_link(words[0]) {
            return portal;
        }
        let links = self.words[self.links_at()..self.labels_at()].as_chunks::<LINK_WORDS>().0;
        let Ok(found) = links.binary_search_by_key(&index, |link| link[0] as usize) else {
            return Portal { toll: None, ..portal };
        };
        let [_, low, high, x, y] = links[found];
        let beyond = Cell::new(x as i32, y as i32).on(portal.beyond.layer);
        Portal { beyond, link: Some(LinkId(u64::from(high) << 32 | u64::from(low))), ..portal }
    }

    /// Every portal, in order.
    pub fn portals(&self, origin: Cell) -> impl Iterator<Item = Portal> + use<'a> {
        let cluster = *self;
        (0..self.len()).map(move |index| cluster.portal(index, origin))
    }

    /// The cost from one portal's cell to another's inside the cluster; none if there is no way.
    ///
    /// # Panics
    /// If `from` is not below [`len`](Self::len).
    #[inline]
    pub fn distance(&self, from: usize, to: usize) -> Option<f32> {
        let region = self.region_of(from);
        let column = to.checked_sub(region.portals.start).filter(|_| to < region.portals.end)?;
        toll::way(self.halves()[region.row(from) + column])
    }

    /// The number of the portal that is `portal`, whatever its toll.
    #[inline]
    pub(crate) fn find(&self, portal: &Portal, origin: Cell) -> Option<usize> {
        let [x, y] = portal.encode(origin);
        let mut words = self.xs().iter().zip(self.ys());
        match portal.link {
            None => words.position(|(&a, &b)| (a ^ x) | (b ^ y) == 0),
            link => words.enumerate().position(|(index, (&a, &b))| {
                [a, b] == [x, y] && self.portal(index, origin).link == link
            }),
        }
    }

    #[inline]
    pub(crate) fn toll(&self, portal: usize) -> Option<f32> {
        toll::way(self.tolls()[portal])
    }

    /// The number of a portal on `cell`. All such have the same distances.
    pub(crate) fn find_on(&self, cell: Cell, origin: Cell) -> Option<usize> {
        let [x, y] = Portal { cell, beyond: cell, link: None, toll: None }.encode(origin);
        let on_cell =
            |(a, b): (&u32, &u32)| (a ^ x) << (32 - WAY_SHIFT) | (b ^ y) & OFFSET_MASK == 0;
        self.xs().iter().zip(self.ys()).position(on_cell)
    }

    #[inline(always)]
    pub(crate) fn region_of(&self, portal: usize) -> Region {
        let table = self.region_table();
        let index = match table.first() {
            Some(&[end, _]) if portal < end as usize => 0,
            _ => table.partition_point(|&[end, _]| end as usize <= portal),
        };
        self.region(index)
    }

    pub(crate) fn regions(&self) -> impl ExactSizeIterator<Item = Region> + use<'a> {
        let cluster = *self;
        (0..self.words[REGIONS] as usize).map(move |index| cluster.region(index))
    }

    /// The label of a region of the child in `slot`.
    pub(crate) fn label(&self, slot: usize, region: usize) -> Option<Label> {
        let (starts, labels) = self.words[self.labels_at()..].split_first_chunk::<17>()?;
        let labels = labels.get(starts[slot] as usize..starts[slot + 1] as usize)?;
        labels.get(region).copied().map(Label::decode)
    }

    /// Whether a one-way link ends anywhere inside.
    pub(crate) fn has_one_way(&self) -> bool {
        self.words[LINKS] & ONE_WAY != 0
    }

    /// All that the levels above and the clusters beside depend on: everything but the labels.
    pub(crate) fn interface(&self) -> &'a [u32] {
        &self.words[..self.labels_at()]
    }

    /// The words as 16-bit halves, which is how [`Region::row`] counts.
    #[inline(always)]
    pub(crate) fn halves(&self) -> &'a [u16] {
        bytemuck::cast_slice(self.words)
    }

    #[inline(always)]
    pub(crate) fn xs(&self) -> &'a [u32] {
        &self.words[HEADER..][..self.len()]
    }

    #[inline(always)]
    pub(crate) fn ys(&self) -> &'a [u32] {
        &self.words[HEADER + self.len()..][..self.len()]
    }

    #[inline(always)]
    pub(crate) fn tolls(&self) -> &'a [u16] {
        &self.halves()[2 * self.tolls_at()..][..self.len()]
    }

    /// Where `xs`, `ys` and the tolls begin, in words.
    #[inline(always)]
    pub(crate) fn columns_at(&self) -> [usize; 3] {
        [HEADER, HEADER + self.len(), self.tolls_at()]
    }

    #[inline(always)]
    fn region(&self, index: usize) -> Region {
        let table = self.region_table();
        let first = index.checked_sub(1).map_or(0, |before| table[before][0]);
        let [end, block] = table[index];
        let block = 2 * self.matrix_at() + block as usize;
        Region { index, portals: first as usize..end as usize, block }
    }

    #[inline(always)]
    fn region_table(&self) -> &'a [[u32; 2]] {
        self.words[self.regions_at()..self.links_at()].as_chunks().0
    }

    #[inline(always)]
    fn tolls_at(&self) -> usize {
        HEADER + 2 * self.len()
    }

    #[inline(always)]
    fn matrix_at(&self) -> usize {
        self.tolls_at() + self.len().div_ceil(2)
    }

    #[inline(always)]
    fn regions_at(&self) -> usize {
        self.matrix_at() + self.words[MATRIX_WORDS] as usize
    }

    #[inline(always)]
    fn links_at(&self) -> usize {
        self.regions_at() + 2 * self.words[REGIONS] as usize
    }

    #[inline]
    fn labels_at(&self) -> usize {
        self.links_at() + LINK_WORDS * (self.words[LINKS] & !ONE_WAY) as usize
    }
}

/// A cluster before it is packed into words.
#[derive(Debug, Default)]
pub(crate) struct Draft {
    /// Region by region.
    pub(crate) portals: Vec<Portal>,
    /// One past each region's last portal.
    pub(crate) region_ends: Vec<u32>,
    /// Each region's square block of packed distances, in turn.
    pub(crate) matrix: Vec<u16>,
    pub(crate) label_starts: [u32; 17],
    pub(crate) labels: Vec<Label>,
    pub(crate) one_way: bool,
}

impl Draft {
    pub(crate) fn clear(&mut self) {
        self.portals.clear();
        self.region_ends.clear();
        self.matrix.clear();
        self.labels.clear();
        self.one_way = false;
    }

    pub(crate) fn write(&self, origin: Cell, out: &mut Vec<u32>) {
        let links = self.portals.iter().enumerate().filter_map(|(index, portal)| {
            let (LinkId(id), Cell { x, y, .. }) = (portal.link?, portal.beyond);
            Some([index as u32, id as u32, (id >> 32) as u32, x as u32, y as u32])
        });
        out.extend([
            self.portals.len() as u32,
            self.region_ends.len() as u32,
            links.clone().count() as u32 | if self.one_way { ONE_WAY } else { 0 },
            self.matrix.len().div_ceil(2) as u32,
        ]);
        for axis in 0..2 {
            out.extend(self.portals.iter().map(|portal| portal.encode(origin)[axis]));
        }
        write_halves(&self.portals, |portal| portal.toll.map_or(toll::NO_WAY, toll::pack), out);
        write_halves(&self.matrix, |&code| code, out);
        let (mut first, mut block) = (0, 0);
        for &end in &self.region_ends {
            out.extend([end, block]);
            (first, block) = (end, block + (end - first).pow(2));
        }
        out.extend(links.flatten());
        if !self.labels.is_empty() {
            out.extend(self.label_starts);
            out.extend(self.labels.iter().map(|label| label.encode()));
        }
    }
}

fn write_halves<T>(items: &[T], half: impl Fn(&T) -> u16, out: &mut Vec<u32>) {
    let word = |pair: &[T]| pair.iter().rfold(0, |word, item| word << 16 | u32::from(half(item)));
    out.extend(items.chunks(2).map(word));
}
