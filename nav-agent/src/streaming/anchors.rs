//! Anchors, and the pages that they keep in memory.

use super::Pages;
use crate::Error;
use hashbrown::HashMap;
use nav_core::{Point, Rect};
use nav_stream::{PageKey, Pin, World};
use serde::{Deserialize, Serialize};
use slotmap::DenseSlotMap;
use std::cmp::Reverse;

/// No anchor's position or radius is farther from zero.
const MAX_LENGTH: f64 = 1e10;
/// An anchor keeps chunks warm that are at most this many chunks from its own.
const MAX_RINGS: i32 = 16;
/// Anchors wait for this many pages at a time, and leave the loaders free for searches.
const MAX_AWAITED: usize = 8;

slotmap::new_key_type! {
    /// Names an anchor. It is stale once the anchor is removed.
    pub struct AnchorId;
}

/// A player or camera. The chunks round it stay in memory, and once any anchor is set, only the
/// agents near one are fully simulated.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Anchor {
    /// Its position, in cells. It may lie outside the world.
    pub at: Point,
    /// Its reach, in cells.
    pub radius: f64,
}

impl Anchor {
    /// An anchor that reaches `radius` cells round `at`.
    pub fn new(at: Point, radius: f64) -> Self {
        Self { at, radius }
    }

    fn check(self) -> Result<Self, Error> {
        Error::within("the size of an anchor's x", self.at.x.abs(), MAX_LENGTH)?;
        Error::within("the size of an anchor's y", self.at.y.abs(), MAX_LENGTH)?;
        Error::within("an anchor's radius", self.radius, MAX_LENGTH)?;
        Ok(self)
    }

    /// The whole chunks that it keeps warm, for chunks of `side` cells.
    fn area(self, side: i32) -> Rect {
        let (at, reach) = (self.at, self.radius.min(f64::from(MAX_RINGS * side)));
        let [first, last] = [-reach, reach].map(|by| Point::new(at.x + by, at.y + by).cell());
        Rect::new(first.x & -side, first.y & -side, last.x | (side - 1), last.y | (side - 1))
    }
}

#[derive(Debug)]
pub(crate) struct Anchors {
    anchors: DenseSlotMap<AnchorId, Anchor>,
    chunk_side: i32,
    /// Whether other pages are wanted than when they were last listed.
    has_moved: bool,
    /// The most that one move has spread a circle since [`take_shift`](Self::take_shift), in cells.
    shift: f64,
    /// The pages that are wanted and not pinned, with their distances; the nearest is last.
    missing: Vec<(u32, PageKey)>,
    pins: HashMap<PageKey, Pin>,
    /// Scratch for the pins of before a move.
    old_pins: HashMap<PageKey, Pin>,
    pinned_bytes: usize,
    /// Half of the memory budget: searches need room too.
    max_bytes: usize,
}

impl Anchors {
    pub(crate) fn new(world: &World) -> Self {
        Self {
            anchors: DenseSlotMap::default(),
            chunk_side: world.chunk_size() as i32,
            has_moved: false,
            shift: 0.0,
            missing: Vec::new(),
            pins: HashMap::new(),
            old_pins: HashMap::new(),
            pinned_bytes: 0,
            max_bytes: world.stats().budget_bytes / 2,
        }
    }

    pub(crate) fn add(&mut self, anchor: Anchor) -> Result<AnchorId, Error> {
        let id = self.anchors.insert(anchor.check()?);
        (self.has_moved, self.shift) = (true, f64::INFINITY);
        Ok(id)
    }

    pub(crate) fn replace(&mut self, id: AnchorId, anchor: Anchor) -> Result<(), Error> {
        let known = self.anchors.get_mut(id).ok_or(Error::StaleAnchor(id))?;
        self.has_moved |= anchor.check()?.area(self.chunk_side) != known.area(self.chunk_side);
        self.shift = self.shift.max(anchor.at.distance(known.at) + anchor.radius - known.radius);
        *known = anchor;
        Ok(())
    }

    pub(crate) fn remove(&mut self, id: AnchorId) -> Result<(), Error> {
        self.anchors.remove(id).ok_or(Error::StaleAnchor(id))?;
        self.has_moved = true;
        self.shift += if self.anchors.is_empty() { f64::INFINITY } else { 0.0 };
        Ok(())
    }

    pub(crate) fn take_shift(&mut self) -> f64 {
        std::mem::take(&mut self.shift)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (AnchorId, Anchor)> {
        self.anchors.iter().map(|(id, &anchor)| (id, anchor))
    }

    /// Whether `at` is within `margin` of an anchor's circle, or no anchor is set.
    pub(crate) fn is_near(&self, at: Point, margin: f64) -> bool {
        let reaches = |anchor: &Anchor| anchor.at.distance(at) <= anchor.radius + margin;
        self.anchors.is_empty() || self.anchors.values().any(reaches)
    }

    /// The pages that are pinned, and those that should be.
    pub(crate) fn page_counts(&self) -> (usize, usize) {
        (self.pins.len(), self.missing.len())
    }

    /// The pages that are pinned, in no particular order.
    pub(crate) fn pinned(&self) -> impl Iterator<Item = PageKey> {
        self.pins.keys().copied()
    }

    /// Pins missing pages, nearest first, while they fit.
    pub(crate) fn warm(&mut self, world: &World, pages: &mut Pages) {
        if std::mem::take(&mut self.has_moved) {
            self.list_pages(world);
        }
        let mut awaited = 0;
        for place in (0..self.missing.len()).rev() {
            if awaited == MAX_AWAITED || self.pinned_bytes >= self.max_bytes {
                break;
            }
            let (_, key) = self.missing[place];
            match pages.fetch(world, key) {
                Some(pin) => {
                    self.pinned_bytes += pin.bytes();
                    self.pins.insert(key, pin);
                    self.missing.remove(place);
                }
                None => awaited += usize::from(!pages.has_failed(key)),
            }
        }
    }

    fn list_pages(&mut self, world: &World) {
        self.missing.clear();
        for anchor in self.anchors.values() {
            let at = anchor.at.cell();
            let distance = |key| world.page_rect(key).map_or(0, |it| it.nearest(at).steps_to(at));
            let keys = world.pages_in(anchor.area(self.chunk_side));
            self.missing.extend(keys.map(|key| (distance(key), key)));
        }
        self.missing.sort_unstable_by_key(|&(distance, key)| (key, distance));
        self.missing.dedup_by_key(|&mut (_, key)| key);
        self.missing.sort_unstable_by_key(|&page| Reverse(page));

        // If the pins filled their share, all must earn their place anew, or far ones would keep
        // near ones out.
        std::mem::swap(&mut self.pins, &mut self.old_pins);
        if std::mem::take(&mut self.pinned_bytes) < self.max_bytes {
            self.missing.retain(|(_, key)| {
                let Some(pin) = self.old_pins.remove(key) else { return true };
                self.pinned_bytes += pin.bytes();
                self.pins.insert(*key, pin);
                false
            });
        }
        self.old_pins.clear();
    }
}
