//! The pieces that a world is loaded in, and where each leaf and cluster lies among them.

use crate::error::require;
use crate::{Error, ProfileId};
use nav_core::{Cell, LEAF_SIDE, Leaf, MAX_COORDINATE, Rect};
use nav_hpa::{ClusterId, Layout, MAX_WORLD_SIDE};
use std::fmt;

/// The side of an index page, in entries.
const INDEX_SIDE: u32 = 32;
/// A graph page holds the 4×4 clusters under one parent.
const GRAPH_PAGE_SHIFT: u32 = 2;

/// Names a chunk, or a page of the graph above the chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PageKey {
    /// 0 for a chunk; for a graph page, the level of its clusters.
    pub(crate) level: u8,
    /// Counted in pages of this level, from the layout's origin. Rows come first in the order.
    pub(crate) y: u32,
    pub(crate) x: u32,
}

impl PageKey {
    /// Whether this is a chunk of cells, not a graph page.
    pub(crate) fn is_chunk(self) -> bool {
        self.level == 0
    }

    /// The first of the pages that share an index page with this one.
    pub(crate) fn index_corner(self) -> Self {
        Self { x: self.x - self.x % INDEX_SIDE, y: self.y - self.y % INDEX_SIDE, ..self }
    }

    /// Distinct for all keys of a world, whose sides are below 2^28 pages.
    #[inline]
    pub(crate) fn packed(self) -> u64 {
        u64::from(self.level) << 56 | u64::from(self.y) << 28 | u64::from(self.x)
    }
}

impl fmt::Display for PageKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.level {
            0 => write!(f, "chunk {}, {}", self.x, self.y),
            level => write!(f, "graph page {}, {} of level {level}", self.x, self.y),
        }
    }
}

/// How one world is cut into pages, and its pages into slots.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Paging {
    pub(crate) layout: Layout,
    pub(crate) bounds: Rect,
    /// The bounds' top left corner, rounded down to a chunk.
    origin: Cell,
    /// Leaves from the origin to the far edges.
    leaves: [u32; 2],
    /// A chunk's side is `1 << chunk_shift` leaves.
    chunk_shift: u32,
    profiles: usize,
}

impl Paging {
    pub(crate) fn new(bounds: Rect, chunk_size: u32, profiles: usize) -> Result<Self, Error> {
        require!(
            chunk_size.is_power_of_two() && (32..=4096).contains(&chunk_size),
            "the chunk size is {chunk_size}; use a power of two from 32 to 4096"
        );
        let Rect { x0, y0, x1, y1 } = bounds;
        require!(bounds.area() > 0, "the world has no cells");
        require!(
            [x0, y0, x1, y1].iter().all(|edge| (-MAX_COORDINATE..=MAX_COORDINATE).contains(edge)),
            "the world is [{x0}, {y0}] to [{x1}, {y1}]; no cell may lie beyond ±{MAX_COORDINATE}"
        );
        let mask = -(chunk_size as i32);
        let area = Rect::new(x0 & mask, y0 & mask, x1, y1);
        let (width, height) = (area.width(), area.height());
        require!(
            width.max(height) <= MAX_WORLD_SIDE,
            "the world is {width} × {height} cells; a side may be at most {MAX_WORLD_SIDE}"
        );
        Ok(Self {
            layout: Layout::new(area),
            bounds,
            origin: Cell::new(area.x0, area.y0),
            leaves: [width, height].map(|cells| cells.div_ceil(LEAF_SIDE as u32)),
            chunk_shift: (chunk_size / LEAF_SIDE as u32).ilog2(),
            profiles,
        })
    }

    pub(crate) fn chunk_size(&self) -> u32 {
        1 << self.cell_shift(0)
    }

    /// A leaf's chunk, and its number there; none outside the world.
    #[inline]
    pub(crate) fn record_slot(&self, leaf: Leaf) -> Option<(PageKey, u32)> {
        let first = self.origin.leaf();
        self.leaf_slot(leaf.x.wrapping_sub(first.x) as u32, leaf.y.wrapping_sub(first.y) as u32)
    }

    /// The page and slot of a cluster; none outside the world. At level 0 that is the leaf's number,
    /// whatever the profile.
    #[inline]
    pub(crate) fn cluster_slot(&self, id: ClusterId, profile: ProfileId) -> Option<(PageKey, u32)> {
        if id.level == 0 {
            return self.leaf_slot(id.x, id.y);
        }
        let (key, place) = split(id.level, id.x, id.y, GRAPH_PAGE_SHIFT);
        self.layout
            .holds(id)
            .then_some((key, u32::from(profile.0) << (2 * GRAPH_PAGE_SHIFT) | place))
    }

    /// The slot in which `profile` has the cluster that any other profile has in `slot`.
    #[inline]
    pub(crate) fn graph_slot(slot: u32, profile: ProfileId) -> u32 {
        u32::from(profile.0) << (2 * GRAPH_PAGE_SHIFT) | slot & 15
    }

    /// The clusters of a graph page, in the order of one profile's slots.
    pub(crate) fn clusters(key: PageKey) -> impl Iterator<Item = ClusterId> {
        (0..16).map(move |i| ClusterId {
            level: key.level,
            x: key.x << GRAPH_PAGE_SHIFT | i & 3,
            y: key.y << GRAPH_PAGE_SHIFT | i >> 2,
        })
    }

    /// The number of leaves in a chunk.
    #[inline]
    pub(crate) fn leaves(&self) -> u32 {
        1 << (2 * self.chunk_shift)
    }

    /// The number of slots in each page of `level`.
    pub(crate) fn slots(&self, level: u8) -> usize {
        match level {
            0 => (self.profiles + 1) * self.leaves() as usize,
            _ => self.profiles << (2 * GRAPH_PAGE_SHIFT),
        }
    }

    /// Whether `key` is one of this world's.
    pub(crate) fn holds(&self, key: PageKey) -> bool {
        key.level <= self.layout.top() && {
            let [columns, rows] = self.span(key.level);
            key.x < columns && key.y < rows
        }
    }

    /// The cells under a page, cut off at the end of the coordinate range.
    pub(crate) fn rect(&self, key: PageKey) -> Rect {
        let shift = self.cell_shift(key.level);
        let corner = self.origin.offset((key.x << shift) as i32, (key.y << shift) as i32);
        Rect::sized(corner, 1 << shift, 1 << shift)
    }

    /// The pages of `level` that `area` touches within the bounds, in order.
    pub(crate) fn pages_in(&self, level: u8, area: Rect) -> impl Iterator<Item = PageKey> + use<> {
        let pages = self.page_range(level, area).into_iter().flat_map(Rect::cells);
        pages.map(move |page| PageKey { level, x: page.x as u32, y: page.y as u32 })
    }

    /// How many pages [`pages_in`](Self::pages_in) gives.
    pub(crate) fn count_in(&self, level: u8, area: Rect) -> u64 {
        self.page_range(level, area).map_or(0, Rect::area)
    }

    /// The pages that an index page lists, in its order.
    pub(crate) fn indexed(&self, corner: PageKey) -> impl Iterator<Item = PageKey> + use<> {
        let [columns, rows] = self.index_span(corner);
        (0..columns * rows).map(move |place| PageKey {
            x: corner.x + place % columns,
            y: corner.y + place / columns,
            ..corner
        })
    }

    /// Where its index page lists `key`.
    pub(crate) fn index_place(&self, key: PageKey) -> usize {
        let corner = key.index_corner();
        ((key.y - corner.y) * self.index_span(corner)[0] + key.x - corner.x) as usize
    }

    /// The columns and rows of an index page, which ends where the world does.
    pub(crate) fn index_span(&self, corner: PageKey) -> [u32; 2] {
        let [columns, rows] = self.span(corner.level);
        [(columns - corner.x).min(INDEX_SIDE), (rows - corner.y).min(INDEX_SIDE)]
    }

    #[inline]
    fn leaf_slot(&self, x: u32, y: u32) -> Option<(PageKey, u32)> {
        (x < self.leaves[0] && y < self.leaves[1]).then(|| split(0, x, y, self.chunk_shift))
    }

    /// A rectangle in pages, not cells.
    fn page_range(&self, level: u8, area: Rect) -> Option<Rect> {
        let Rect { x0, y0, x1, y1 } = area.intersection(self.bounds)?;
        let (shift, Cell { x, y, .. }) = (self.cell_shift(level), self.origin);
        Some(Rect::new((x0 - x) >> shift, (y0 - y) >> shift, (x1 - x) >> shift, (y1 - y) >> shift))
    }

    fn span(&self, level: u8) -> [u32; 2] {
        self.leaves.map(|leaves| leaves.div_ceil(1 << self.leaf_shift(level)))
    }

    fn leaf_shift(&self, level: u8) -> u32 {
        if level == 0 { self.chunk_shift } else { 2 * u32::from(level) + GRAPH_PAGE_SHIFT }
    }

    fn cell_shift(&self, level: u8) -> u32 {
        self.leaf_shift(level) + LEAF_SIDE.ilog2()
    }
}

#[inline]
fn split(level: u8, x: u32, y: u32, shift: u32) -> (PageKey, u32) {
    let mask = (1 << shift) - 1;
    (PageKey { level, x: x >> shift, y: y >> shift }, (y & mask) << shift | x & mask)
}
