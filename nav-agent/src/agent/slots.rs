//! The arrays that stages keep their data in. An agent has the same slot in all of them.

use super::id::AgentId;
use slotmap::Key;
use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

/// An agent's index. It is small, and is reused after the agent is removed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Slot(u32);

impl Slot {
    /// The low half of a key is its index.
    pub(crate) fn of(id: AgentId) -> Self {
        Self(id.data().as_ffi() as u32)
    }
}

/// One value for each slot.
#[derive(Debug)]
pub(crate) struct Column<T>(Vec<T>);

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Default> Column<T> {
    /// Gives `slot` the default value, for an agent that comes or goes. The answer is the old one.
    pub(crate) fn reset(&mut self, slot: Slot) -> T {
        let len = self.0.len().max(slot.0 as usize + 1);
        if len > self.0.capacity() {
            // Doubling would leave up to half of a large world's rows unused.
            self.0.reserve_exact(len + len / 16 + 64 - self.0.len());
        }
        self.0.resize_with(len, T::default);
        std::mem::take(&mut self[slot])
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.0.capacity() * size_of::<T>()
    }
}

impl<T> Index<Slot> for Column<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        &self.0[slot.0 as usize]
    }
}

impl<T> IndexMut<Slot> for Column<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.0[slot.0 as usize]
    }
}

/// A large value for some slots. The others read as the default, and get theirs when it is changed.
#[derive(Debug, Default)]
pub(crate) struct Sparse<T> {
    rows: Column<Option<Box<T>>>,
    len: usize,
    blank: T,
}

impl<T: Default> Sparse<T> {
    /// Frees the value of `slot`.
    pub(crate) fn reset(&mut self, slot: Slot) {
        self.len -= usize::from(self.rows.reset(slot).is_some());
    }

    #[inline]
    pub(crate) fn get(&self, slot: Slot) -> Option<&T> {
        self.rows[slot].as_deref()
    }

    #[inline]
    pub(crate) fn get_mut(&mut self, slot: Slot) -> Option<&mut T> {
        self.rows[slot].as_deref_mut()
    }

    pub(crate) fn heap_bytes(&self) -> usize {
        self.rows.heap_bytes() + self.len * size_of::<T>()
    }
}

impl<T> Index<Slot> for Sparse<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        self.rows[slot].as_deref().unwrap_or(&self.blank)
    }
}

impl<T: Default> IndexMut<Slot> for Sparse<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        self.rows[slot].get_or_insert_with(|| {
            self.len += 1;
            Box::default()
        })
    }
}

/// A set of slots. A pass over it reads each column from front to back, and can stop anywhere.
#[derive(Debug, Default)]
pub(crate) struct SlotSet {
    words: Vec<u64>,
    len: usize,
}

/// How far a pass over a [`SlotSet`] has got. The set may change meanwhile.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cursor(u32);

impl SlotSet {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// Puts `slot` in or takes it out. True if that changed the set.
    #[inline]
    pub(crate) fn set(&mut self, slot: Slot, is_in: bool) -> bool {
        let (word, bit) = (slot.0 as usize / 64, 1 << (slot.0 % 64));
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
        }
        let differs = (self.words[word] & bit != 0) != is_in;
        if differs {
            self.words[word] ^= bit;
            self.len = if is_in { self.len + 1 } else { self.len - 1 };
        }
        differs
    }

    #[inline]
    pub(crate) fn next(&self, cursor: &mut Cursor) -> Option<Slot> {
        loop {
            let rest = self.words.get(cursor.0 as usize / 64)? >> (cursor.0 % 64);
            if rest != 0 {
                cursor.0 += rest.trailing_zeros() + 1;
                return Some(Slot(cursor.0 - 1));
            }
            cursor.0 = (cursor.0 | 63) + 1;
        }
    }

    /// One of `parts` shares of the members.
    pub(crate) fn part(&self, part: usize, parts: usize) -> impl Iterator<Item = Slot> {
        let words = (0u32..).zip(&self.words).skip(part).step_by(parts).filter(|it| *it.1 != 0);
        words.flat_map(|(index, &word)| {
            (0..64).filter(move |bit| word >> bit & 1 != 0).map(move |bit| Slot(64 * index + bit))
        })
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Slot> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.next(&mut cursor))
    }
}

/// Slots that wait for their turn, each at most once. One may have lost its agent meanwhile.
#[derive(Debug, Default)]
pub(crate) struct SlotQueue {
    order: VecDeque<Slot>,
    members: SlotSet,
}

impl SlotQueue {
    pub(crate) fn len(&self) -> usize {
        self.order.len()
    }

    pub(crate) fn push(&mut self, slot: Slot) {
        if self.members.set(slot, true) {
            self.order.push_back(slot);
        }
    }

    pub(crate) fn contains(&self, slot: Slot) -> bool {
        self.members
            .words
            .get(slot.0 as usize / 64)
            .is_some_and(|word| word >> (slot.0 % 64) & 1 != 0)
    }

    pub(crate) fn front(&self) -> Option<Slot> {
        self.order.front().copied()
    }

    pub(crate) fn pop(&mut self) -> Option<Slot> {
        self.order.pop_front().inspect(|&slot| _ = self.members.set(slot, false))
    }
}
