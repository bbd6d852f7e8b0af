//! The pages that one reader has used last.

use crate::format::LeafRecord;
use crate::overlay::{Overlay, PagePatch};
use crate::{PageKey, Pin};

/// Building one cluster reads 32 others, which at the smallest chunk size lie in as many pages.
const CAPACITY: usize = 48;

#[derive(Debug)]
pub(super) struct Held {
    /// The pin's key, [packed](PageKey::packed).
    key: u64,
    last_used: u64,
    pin: Pin,
    patch: Option<PagePatch>,
}

impl Held {
    /// Leaf number `slot` of a chunk of so many `leaves`, as commits have left it or as it was baked.
    #[inline(always)]
    pub(super) fn record(&self, slot: u32, leaves: u32, is_patched: bool) -> LeafRecord<'_> {
        let patch = self.patch.as_ref().filter(|_| is_patched);
        LeafRecord { page: &self.pin.page, patch, slot, leaves }
    }

    /// A slot that commits have replaced, or that only a filtered profile has.
    #[inline]
    pub(super) fn patched(&self, slot: u32) -> Option<&[u32]> {
        self.patch.as_ref()?.get(slot)
    }

    /// A slot as commits have left it, or else as it was baked.
    #[inline(always)]
    pub(super) fn slot(&self, slot: u32, is_patched: bool) -> &[u32] {
        match self.patch.as_ref().filter(|_| is_patched).and_then(|patch| patch.get(slot)) {
            Some(words) => words,
            None => self.pin.page.slot(slot),
        }
    }
}

#[derive(Debug)]
pub(super) struct Pins {
    held: Vec<Held>,
    /// Where in `held` to look first. No two pages of a level within 4×4 share a hint.
    hints: [u8; 256],
    clock: u64,
}

impl Pins {
    pub(super) fn new() -> Self {
        Self { held: Vec::with_capacity(CAPACITY), hints: [0; 256], clock: 0 }
    }

    /// The quick look: where the page is held, if its hint is right.
    #[inline]
    pub(super) fn hinted(&self, key: PageKey) -> Option<usize> {
        let place = usize::from(self.hints[hint(key)]);
        self.held.get(place).is_some_and(|held| held.key == key.packed()).then_some(place)
    }

    /// The thorough look.
    pub(super) fn find(&mut self, key: PageKey) -> Option<usize> {
        let place = self.held.iter().position(|held| held.key == key.packed())?;
        self.hints[hint(key)] = place as u8;
        Some(place)
    }

    /// The page at `place`, which becomes the most recent.
    #[inline]
    pub(super) fn touch(&mut self, place: usize) -> &Held {
        self.clock += 1;
        let held = &mut self.held[place];
        held.last_used = self.clock;
        held
    }

    /// Holds a page that isn't held yet, and returns its place.
    pub(super) fn add(&mut self, pin: Pin, overlay: &Overlay) -> usize {
        self.keep_recent(CAPACITY - 1);
        let (key, place) = (pin.key, self.held.len());
        let patch = overlay.page(key).cloned();
        self.held.push(Held { key: key.packed(), last_used: self.clock, pin, patch });
        self.hints[hint(key)] = place as u8;
        place
    }

    /// Lets go of all but the `count` most recent pages.
    pub(super) fn keep_recent(&mut self, count: usize) {
        while self.held.len() > count {
            let oldest = (0..self.held.len()).min_by_key(|&place| self.held[place].last_used);
            self.held.swap_remove(oldest.unwrap_or_default());
        }
    }

    pub(super) fn clear(&mut self) {
        self.held.clear();
    }

    /// Keeps the pages, under another overlay. Land may have been generated since, or not yet.
    pub(super) fn repatch(&mut self, overlay: &Overlay) {
        self.held.retain(|held| held.pin.is_generated == overlay.land.contains(&held.pin.key));
        for held in &mut self.held {
            held.patch = overlay.page(held.pin.key).cloned();
        }
    }
}

#[inline]
fn hint(key: PageKey) -> usize {
    usize::from(key.level << 4 | (key.y as u8 & 3) << 2 | key.x as u8 & 3)
}
