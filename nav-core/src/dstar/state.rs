//! g, rhs and the priority queue.
//!
//! A cell is in the queue exactly while its g and rhs differ. So a page keeps one word for each
//! cell: the value that both share, or else the cell's place in the heap, whose entry has both.

use super::pages::{Node, PagePool, Pages, UNREACHED};
use crate::{Cell, Cost, Leaf};

/// Words from here up to [`UNREACHED`] are places in the heap. Costs this high count as infinite.
const QUEUED: u64 = UNREACHED - (1 << 40);

/// The estimated cost of a whole path through a cell, then a tie-break. A grid has thousands of
/// equally good paths, and the paper's tie-break expands them all. Here cells whose cost has risen
/// go first, as they must, and then the one farthest from the exits, which follows a single path.
type Key = (Cost, u64);

#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    /// The first part of the key, as of when it was queued.
    pub(super) estimate: Cost,
    pub(super) g: Cost,
    pub(super) rhs: Cost,
    pub(super) node: Node,
}

impl Entry {
    #[inline]
    fn key(&self) -> Key {
        (
            self.estimate,
            if self.g < self.rhs { self.g.to_raw() >> 1 } else { !(self.rhs.to_raw() >> 1) },
        )
    }

    #[inline]
    fn precedes(&self, other: &Self) -> bool {
        (self.key(), self.node) < (other.key(), other.node)
    }
}

#[derive(Debug, Default)]
pub(super) struct State {
    pub(super) pages: Pages,
    heap: Vec<Entry>,
}

impl State {
    pub(super) fn reset(&mut self, window: impl IntoIterator<Item = Leaf>, pool: &mut PagePool) {
        self.pages.reset(window, pool);
        self.heap.clear();
    }

    /// g and rhs.
    #[inline]
    pub(super) fn get(&self, node: Node) -> (Cost, Cost) {
        let word = self.pages.get(node);
        match place(word) {
            Some(place) => (self.heap[place].g, self.heap[place].rhs),
            None => (Cost::from_raw(word), Cost::from_raw(word)),
        }
    }

    /// Stores g and rhs, and queues the node if they differ, with `lead` added to its key.
    #[inline]
    pub(super) fn set(&mut self, node: Node, g: Cost, rhs: Cost, lead: Cost, pool: &mut PagePool) {
        let rhs = if rhs.to_raw() < QUEUED { rhs } else { Cost::INFINITE };
        let place = place(self.pages.get(node));
        if g == rhs {
            self.pages.set(node, g.to_raw());
            if let Some(place) = place
                && let Some(last) = self.heap.pop()
                && place < self.heap.len()
            {
                self.sift(place, last);
            }
            return;
        }
        let entry = Entry { estimate: g.min(rhs) + lead, g, rhs, node };
        let place = place.unwrap_or_else(|| {
            self.pages.reach(node, pool);
            self.heap.push(entry);
            self.heap.len() - 1
        });
        self.sift(place, entry);
    }

    #[inline]
    pub(super) fn top(&self) -> Option<Entry> {
        self.heap.first().copied()
    }

    /// Gives every queued cell a new key, and returns how many there are.
    pub(super) fn rekey(&mut self, lead: impl Fn(Cell) -> Cost) -> usize {
        for entry in &mut self.heap {
            entry.estimate = entry.g.min(entry.rhs) + lead(self.pages.cell(entry.node));
        }
        self.heap.sort_unstable_by_key(|entry| (entry.key(), entry.node));
        for place in 0..self.heap.len() {
            self.put(place, self.heap[place]);
        }
        self.heap.len()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.pages.heap_bytes() + self.heap.capacity() * size_of::<Entry>()
    }

    /// Puts `entry` where it belongs, starting from the hole at `place`.
    fn sift(&mut self, mut place: usize, entry: Entry) {
        while place > 0 && entry.precedes(&self.heap[(place - 1) / 2]) {
            self.put(place, self.heap[(place - 1) / 2]);
            place = (place - 1) / 2;
        }
        while let Some(left) = self.heap.get(2 * place + 1) {
            let right = self.heap.get(2 * place + 2).is_some_and(|right| right.precedes(left));
            let child = 2 * place + 1 + usize::from(right);
            if !self.heap[child].precedes(&entry) {
                break;
            }
            self.put(place, self.heap[child]);
            place = child;
        }
        self.put(place, entry);
    }

    #[inline]
    fn put(&mut self, place: usize, entry: Entry) {
        self.heap[place] = entry;
        self.pages.set(entry.node, QUEUED + place as u64);
    }
}

#[inline]
fn place(word: u64) -> Option<usize> {
    (QUEUED..UNREACHED).contains(&word).then(|| (word - QUEUED) as usize)
}
