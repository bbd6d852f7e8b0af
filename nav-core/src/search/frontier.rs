//! The open list.

use crate::Cost;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A priority queue that gives its least key first.
///
/// The best successor of a node is very often the next node, so it waits outside the heap.
#[derive(Debug, Default)]
pub(super) struct Frontier<K> {
    /// No greater than any key in the heap.
    front: Option<K>,
    heap: BinaryHeap<Reverse<K>>,
}

impl<K: Copy + Ord> Frontier<K> {
    pub(super) fn clear(&mut self) {
        self.front = None;
        self.heap.clear();
    }

    #[inline]
    pub(super) fn push(&mut self, key: K) {
        let behind = match (self.front, self.heap.peek()) {
            (Some(front), _) => {
                self.front = Some(front.min(key));
                front.max(key)
            }
            (None, Some(&Reverse(top))) if top < key => key,
            (None, _) => return self.front = Some(key),
        };
        self.heap.push(Reverse(behind));
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<K> {
        self.front.take().or_else(|| self.heap.pop().map(|Reverse(key)| key))
    }

    /// In no order.
    pub(super) fn iter(&self) -> impl Iterator<Item = K> {
        self.front.into_iter().chain(self.heap.iter().map(|key| key.0))
    }

    pub(super) fn used_bytes(&self) -> usize {
        self.heap.len() * size_of::<K>()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.heap.capacity() * size_of::<K>()
    }
}

/// Orders nodes by the estimate of their whole path, then by what remains of it, then by number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank(u128);

impl Rank {
    #[inline]
    pub(super) fn new(cost: Cost, remaining: Cost, node: u32) -> Self {
        let nearness = (remaining.to_raw() >> 16).min(u32::MAX.into());
        let total = (cost + remaining).to_raw();
        Self(u128::from(total) << 64 | u128::from(nearness << 32 | u64::from(node)))
    }

    #[inline]
    pub(super) fn total(self) -> Cost {
        Cost::from_raw((self.0 >> 64) as u64)
    }

    #[inline]
    pub(super) fn node(self) -> u32 {
        self.0 as u32
    }
}
