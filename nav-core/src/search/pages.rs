//! Scratch that comes in pages of one leaf, so that it grows with the search and not the world.

use super::compass::Compass;
use crate::{Cell, Leaf};
use hashbrown::HashMap;
use std::ops::{Index, IndexMut};

/// One bit for each cell of a page, by [`Cell::index`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks([u32; 32]);

impl Marks {
    #[inline]
    pub(super) fn has(&self, index: usize) -> bool {
        self.0[index / 32 % 32] >> (index % 32) & 1 == 1
    }

    /// The marked neighbours of a cell. It says nothing of those beyond the page.
    #[inline]
    pub(super) fn around(&self, index: usize) -> Compass {
        let row = |dy: usize| u64::from(self.0[(index / 32 + dy) % 32]) << 1 >> (index % 32);
        Compass::of_block([row(31), row(0), row(1)])
    }

    #[inline]
    pub(super) fn set(&mut self, index: usize) {
        self.0[index / 32 % 32] |= 1 << (index % 32);
    }
}

/// A pool of pages, numbered in the order that they were opened, each for one layer of a leaf.
#[derive(Debug)]
pub(super) struct Pages<P> {
    numbers: HashMap<(Leaf, u8), u32>,
    /// Boxed, so that growing moves no page.
    pool: Vec<Box<P>>,
}

impl<P> Default for Pages<P> {
    fn default() -> Self {
        Self { numbers: HashMap::new(), pool: Vec::new() }
    }
}

impl<P: Default> Pages<P> {
    pub(super) fn clear(&mut self) {
        self.numbers.clear();
    }

    /// The number of the page that holds `cell`.
    #[inline]
    pub(super) fn find(&self, cell: Cell) -> Option<u32> {
        self.numbers.get(&(cell.leaf(), cell.layer)).copied()
    }

    /// Gives `cell` a page, which still holds whatever an earlier search left in it.
    pub(super) fn open(&mut self, cell: Cell) -> u32 {
        let number = self.numbers.len();
        if number == self.pool.len() {
            self.pool.push(Box::default());
        }
        self.numbers.insert((cell.leaf(), cell.layer), number as u32);
        number as u32
    }

    /// Two different pages.
    pub(super) fn pair(&mut self, a: u32, b: u32) -> [&mut P; 2] {
        let pages = self.pool.get_disjoint_mut([a as usize, b as usize]);
        pages.expect("two open pages").map(|page| &mut **page)
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &P> {
        self.pool[..self.numbers.len()].iter().map(|page| &**page)
    }

    pub(super) fn used_bytes(&self) -> usize {
        self.numbers.len() * size_of::<P>()
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.pool.len() * size_of::<P>()
            + self.pool.capacity() * size_of::<Box<P>>()
            + self.numbers.allocation_size()
    }
}

impl<P> Index<u32> for Pages<P> {
    type Output = P;

    #[inline]
    fn index(&self, number: u32) -> &P {
        &self.pool[number as usize]
    }
}

impl<P> IndexMut<u32> for Pages<P> {
    #[inline]
    fn index_mut(&mut self, number: u32) -> &mut P {
        &mut self.pool[number as usize]
    }
}
