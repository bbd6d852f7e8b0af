//! A cluster's portals, the distances between them and its children's labels, read in place.

mod draft;
mod portal;

pub(crate) use draft::Draft;
pub use portal::Portal;
pub(crate) use portal::{OFFSET_MASK, WAY_SHIFT};

use crate::toll;
use nav_core::{Cell, LinkId, Malformed};
use std::ops::Range;

// A cluster is a header of these four words, then in turn:
//   xs, ys    a word for each portal: its offset from the cluster's origin, its layers and its way
//   tolls     a packed cost for each portal, padded to a word
//   matrix    packed distances, one square block for each region, padded to a word
//   regions   for each, one past its last portal, and where its block begins
//   links     LINK_WORDS for each portal of a link, sorted by portal
//   labels    above level 0: where each child's labels begin, their end, and the labels
const PORTALS: usize = 0;
const REGIONS: usize = 1;
/// The number of links, [`ONE_WAY`] and [`CROWDED`].
const LINKS: usize = 2;
const MATRIX_WORDS: usize = 3;
const HEADER: usize = 4;
const ONE_WAY: u32 = 1 << 31;
const CROWDED: u32 = 1 << 30;
const LINK_WORDS: usize = 5;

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
    width: usize,
}

impl Region {
    /// The portals that have distances: all of them, but in a crowded cluster only the steps.
    #[inline(always)]
    pub(crate) fn measured(&self) -> Range<usize> {
        self.portals.start..self.portals.start + self.width
    }

    /// Where in [`Cluster::halves`] the distances from `portal` begin.
    #[inline(always)]
    pub(crate) fn row(&self, portal: usize) -> usize {
        self.block + (portal - self.portals.start) * self.width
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
        let fits = |count: usize| count <= words.len();
        if !fits(HEADER)
            || ![PORTALS, REGIONS, MATRIX_WORDS].into_iter().all(|at| fits(words[at] as usize))
            || !fits(cluster.link_count())
            || words.len() < cluster.labels_at()
        {
            return Err(Malformed("a cluster is cut short"));
        }
        if level == 0 && cluster.is_crowded() {
            return Err(Malformed("a leaf's cluster is marked as crowded"));
        }
        let (mut first, mut block) = (0, 0);
        for &[end, at] in cluster.region_table() {
            if end <= first || end > words[PORTALS] || u64::from(at) != block {
                return Err(Malformed("a cluster's regions are out of order"));
            }
            let width = cluster.width(first as usize..end as usize) as u64;
            (first, block) = (end, block.saturating_add(width.pow(2)));
        }
        if first != words[PORTALS] || block.div_ceil(2) != u64::from(words[MATRIX_WORDS]) {
            return Err(Malformed("a cluster's regions don't fit its portals"));
        }
        // A crowded region's steps must be the ones that its matrix covers.
        let is_sorted =
            |region: Region| cluster.xs()[region.portals].is_sorted_by_key(|&x| Portal::is_link(x));
        if cluster.is_crowded() && !cluster.regions().all(is_sorted) {
            return Err(Malformed("a cluster's links come before its steps"));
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
        let links = self.link_table();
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

    /// The cost from one portal's cell to another's inside the cluster; none if there is no way, or
    /// if the cluster is crowded and either is a link's.
    ///
    /// # Panics
    /// If `from` is not below [`len`](Self::len).
    #[inline]
    pub fn distance(&self, from: usize, to: usize) -> Option<f32> {
        let region = self.region_of(from);
        if !(region.measured().contains(&from) && region.measured().contains(&to)) {
            return None;
        }
        toll::way(self.halves()[region.row(from) + to - region.portals.start])
    }

    /// The number and the words of each portal that is a step.
    #[inline]
    pub(crate) fn step_words(&self) -> impl Iterator<Item = (usize, [u32; 2])> + use<'a> {
        let words = self.xs().iter().zip(self.ys()).map(|(&x, &y)| [x, y]);
        words.enumerate().filter(|(_, [x, _])| !Portal::is_link(*x))
    }

    /// Each portal that is a step, after its number.
    #[inline]
    pub(crate) fn steps(&self, origin: Cell) -> impl Iterator<Item = (usize, Portal)> + use<'a> {
        let tolls = self.tolls();
        self.step_words()
            .map(move |(index, words)| (index, Portal::decode(words, tolls[index], origin)))
    }

    /// For each portal that is a link's: its number, the link, and the far end without its layer.
    pub(crate) fn links(&self) -> impl Iterator<Item = (usize, LinkId, Cell)> + use<'a> {
        let count = self.len();
        let links = self.link_table().iter().filter(move |link| (link[0] as usize) < count);
        links.map(|&[index, low, high, x, y]| {
            (
                index as usize,
                LinkId(u64::from(high) << 32 | u64::from(low)),
                Cell::new(x as i32, y as i32),
            )
        })
    }

    /// The number of the portal that is `portal`, whatever its toll.
    #[inline]
    pub fn find(&self, portal: &Portal, origin: Cell) -> Option<usize> {
        let [x, y] = portal.encode(origin);
        match portal.link {
            None => self.find_step([x, y]),
            link => self.xs().iter().zip(self.ys()).enumerate().position(|(index, (&a, &b))| {
                [a, b] == [x, y] && self.portal(index, origin).link == link
            }),
        }
    }

    /// The number of the step with these words in `xs` and `ys`.
    #[inline]
    pub(crate) fn find_step(&self, [x, y]: [u32; 2]) -> Option<usize> {
        self.xs().iter().zip(self.ys()).position(|(&a, &b)| (a ^ x) | (b ^ y) == 0)
    }

    #[inline]
    pub(crate) fn toll(&self, portal: usize) -> Option<f32> {
        toll::way(self.tolls()[portal])
    }

    /// The number of a portal on `cell`. All such have the same distances.
    pub(crate) fn find_on(&self, cell: Cell, origin: Cell) -> Option<usize> {
        let words = Portal { cell, beyond: cell, link: None, toll: None }.encode(origin);
        self.xs().iter().zip(self.ys()).position(|(&x, &y)| Portal::share_cell([x, y], words))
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

    /// The portals of the region that `portal` is in, and where in [`halves`](Self::halves) the
    /// distances from it to them begin. The cluster must not be crowded.
    #[inline(always)]
    pub(crate) fn row(&self, portal: usize) -> (Range<usize>, usize) {
        if self.words[REGIONS] == 1 {
            return (0..self.len(), 2 * self.matrix_at() + portal * self.len());
        }
        let table = self.region_table();
        let index = match table {
            &[[end, _], _] => usize::from(end as usize <= portal),
            _ => table.partition_point(|&[end, _]| end as usize <= portal),
        };
        let region = self.region(index);
        (region.portals.clone(), region.row(portal))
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

    /// Whether so many links lead out of it, or out of a cluster in it, that a matrix of all its
    /// portals would take too long to repair. It then has distances only between its steps, and
    /// over no link of a crowded child. Those serve thinning, and searches use its children instead.
    #[inline(always)]
    pub(crate) fn is_crowded(&self) -> bool {
        self.words[LINKS] & CROWDED != 0
    }

    /// All but the distances and the labels.
    pub(crate) fn outline(&self) -> [&'a [u32]; 2] {
        [&self.words[..self.matrix_at()], &self.words[self.regions_at()..self.labels_at()]]
    }

    /// All that the levels above and the clusters beside depend on: everything but the labels.
    pub fn interface(&self) -> &'a [u32] {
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
    pub(crate) fn region(&self, index: usize) -> Region {
        let table = self.region_table();
        let first = index.checked_sub(1).map_or(0, |before| table[before][0]);
        let [end, block] = table[index];
        let block = 2 * self.matrix_at() + block as usize;
        let portals = first as usize..end as usize;
        Region { index, width: self.width(portals.clone()), portals, block }
    }

    /// How many of a region's `portals` its matrix covers.
    #[inline(always)]
    fn width(&self, portals: Range<usize>) -> usize {
        if self.is_crowded() {
            return self.xs()[portals].partition_point(|&x| !Portal::is_link(x));
        }
        portals.len()
    }

    #[inline]
    fn link_table(&self) -> &'a [[u32; LINK_WORDS]] {
        self.words[self.links_at()..self.labels_at()].as_chunks().0
    }

    #[inline]
    fn link_count(&self) -> usize {
        (self.words[LINKS] & !(ONE_WAY | CROWDED)) as usize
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
        self.links_at() + LINK_WORDS * self.link_count()
    }
}
