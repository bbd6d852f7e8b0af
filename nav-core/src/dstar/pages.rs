//! The memory of a search: one word for each cell, in pages of one leaf.

use crate::{Cell, LEAF_CELLS, Leaf, MAX_LAYERS};

type CostPage = [u64; LEAF_CELLS];

/// The word of a cell that the search hasn't reached.
pub(super) const UNREACHED: u64 = u64::MAX;

/// Spare pages, shared by any number of [`DStar`](super::DStar) searches. A page holds one layer
/// of one leaf in 8 KB.
#[derive(Debug, Default)]
pub struct PagePool {
    spare: Vec<Box<CostPage>>,
}

impl PagePool {
    /// The bytes of the pages that no search holds.
    pub fn heap_bytes(&self) -> usize {
        self.spare.len() * size_of::<CostPage>()
    }

    /// Frees all spare pages but `pages` of them.
    pub fn shrink_to(&mut self, pages: usize) {
        self.spare.truncate(pages);
    }

    fn take(&mut self) -> Box<CostPage> {
        let Some(mut page) = self.spare.pop() else { return Box::new([UNREACHED; LEAF_CELLS]) };
        page.fill(UNREACHED);
        page
    }
}

/// A cell of the window: its leaf's rank, its layer and its index, from the high bits down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node(u64);

/// The slots for pages that each leaf has.
const LAYER_SLOTS: usize = MAX_LAYERS as usize + 1;

impl Node {
    #[inline]
    fn new(rank: usize, cell: Cell) -> Self {
        let slot = rank * LAYER_SLOTS + usize::from(cell.layer) % LAYER_SLOTS;
        Self(slot as u64 * LEAF_CELLS as u64 + cell.index() as u64)
    }

    /// Another cell of the same leaf.
    #[inline]
    pub(super) fn beside(self, cell: Cell) -> Self {
        Self::new(self.slot() / LAYER_SLOTS, cell)
    }

    #[inline]
    fn slot(self) -> usize {
        (self.0 / LEAF_CELLS as u64) as usize
    }

    #[inline]
    fn index(self) -> usize {
        (self.0 % LEAF_CELLS as u64) as usize
    }
}

/// The leaves of a window, and a page for each layer of them that the search has reached.
#[derive(Debug, Default)]
pub(super) struct Pages {
    /// Sorted.
    leaves: Vec<Leaf>,
    slots: Vec<Option<Box<CostPage>>>,
}

impl Pages {
    pub(super) fn reset(&mut self, window: impl IntoIterator<Item = Leaf>, pool: &mut PagePool) {
        pool.spare.extend(self.slots.drain(..).flatten());
        self.leaves.clear();
        self.leaves.extend(window);
        self.leaves.sort_unstable();
        self.leaves.dedup();
        self.slots.resize(self.leaves.len() * LAYER_SLOTS, None);
    }

    pub(super) fn leaves(&self) -> &[Leaf] {
        &self.leaves
    }

    /// None outside the window.
    #[inline]
    pub(super) fn node(&self, cell: Cell) -> Option<Node> {
        let rank = self.leaves.binary_search(&cell.leaf()).ok()?;
        (cell.layer < MAX_LAYERS).then(|| Node::new(rank, cell))
    }

    #[inline]
    pub(super) fn cell(&self, node: Node) -> Cell {
        let slot = node.slot();
        self.leaves[slot / LAYER_SLOTS].cell(node.index(), (slot % LAYER_SLOTS) as u8)
    }

    /// One more than the highest layer of `node`'s leaf that has a page.
    pub(super) fn layers(&self, node: Node) -> u8 {
        let slots = &self.slots[node.slot() / LAYER_SLOTS * LAYER_SLOTS..][..LAYER_SLOTS];
        slots.iter().rposition(Option::is_some).map_or(0, |layer| layer as u8 + 1)
    }

    #[inline]
    pub(super) fn get(&self, node: Node) -> u64 {
        self.slots[node.slot()].as_ref().map_or(UNREACHED, |page| page[node.index()])
    }

    #[inline]
    pub(super) fn is_reached(&self, node: Node) -> bool {
        self.get(node) != UNREACHED
    }

    /// Makes sure that `node` has a page.
    #[inline]
    pub(super) fn reach(&mut self, node: Node, pool: &mut PagePool) {
        self.slots[node.slot()].get_or_insert_with(|| pool.take());
    }

    /// Writes the word of a node that was [reached](Self::reach).
    #[inline]
    pub(super) fn set(&mut self, node: Node, word: u64) {
        if let Some(page) = &mut self.slots[node.slot()] {
            page[node.index()] = word;
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.slots.iter().flatten().count() * size_of::<CostPage>()
            + self.slots.capacity() * size_of::<Option<Box<CostPage>>>()
            + self.leaves.capacity() * size_of::<Leaf>()
    }
}
