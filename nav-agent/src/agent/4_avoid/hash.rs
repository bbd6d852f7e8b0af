//! The spatial hash. It is kept up as agents move, so those that stand still cost nothing.

use super::vector::{Spot, Vector};
use crate::cache_hint::warm;
use std::ops::ControlFlow;

const NONE: u32 = u32::MAX;
/// For each class of bodies: the widest radius, and the side of its bins as a power of two.
/// With one class, a single giant would widen everybody's search.
const CLASSES: [(f32, u32); 3] = [(1.0, 2), (4.0, 4), (f32::INFINITY, 6)];
/// Buckets for each body. Most bins that a search visits are empty, and should look it.
const SPARSENESS: usize = 4;
/// How many bins, and how many near discs, a search deals with at a time.
const BATCH: usize = 16;

/// The room that an agent takes.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Disc {
    pub spot: Spot,
    pub radius: f32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    disc: Disc,
    /// The next entry in the same bucket.
    next: u32,
}

/// The buckets of one class.
#[derive(Debug, Default)]
struct Table {
    /// The first entry of each bucket. The length is a power of two.
    heads: Vec<u32>,
    len: usize,
    widest: f32,
}

impl Table {
    /// SpatialHash in a row get buckets in a row, which share cache lines.
    fn bucket(&self, x: i32, y: i32) -> usize {
        let row = (y as u32).wrapping_mul(0x9E37_79B9) >> (32 - self.heads.len().ilog2());
        row.wrapping_add(x as u32) as usize & (self.heads.len() - 1)
    }
}

/// A queue of the next entries to look at, one for each bin that has any left.
#[derive(Default)]
struct Chains {
    ring: [(u32, [i32; 2]); BATCH],
    popped: usize,
    pushed: usize,
}

impl Chains {
    /// Queues `entry`, unless it is [`NONE`].
    fn push(&mut self, entry: u32, bin: [i32; 2]) {
        self.ring[self.pushed % BATCH] = (entry, bin);
        self.pushed += usize::from(entry != NONE);
    }

    fn pop(&mut self) -> (u32, [i32; 2]) {
        self.popped += 1;
        self.ring[(self.popped - 1) % BATCH]
    }

    fn is_empty(&self) -> bool {
        self.popped == self.pushed
    }

    fn is_full(&self) -> bool {
        self.pushed - self.popped == BATCH
    }
}

/// Discs by id and by place.
#[derive(Debug, Default)]
pub(super) struct SpatialHash {
    entries: Vec<Entry>,
    tables: [Table; CLASSES.len()],
}

impl SpatialHash {
    pub(super) fn disc(&self, id: usize) -> Disc {
        self.entries[id].disc
    }

    pub(super) fn insert(&mut self, id: usize, disc: Disc) {
        if id >= self.entries.len() {
            self.entries.resize(id + 1, Entry::default());
        }
        let class = class_of(disc);
        let table = &mut self.tables[class];
        table.len += 1;
        table.widest = table.widest.max(disc.radius);
        self.fit(class);
        self.entries[id].disc = disc;
        self.link(id);
    }

    pub(super) fn remove(&mut self, id: usize) {
        self.unlink(id);
        let class = class_of(self.entries[id].disc);
        let table = &mut self.tables[class];
        table.len -= 1;
        if table.len == 0 {
            table.widest = 0.0;
        }
        self.fit(class);
    }

    pub(super) fn relocate(&mut self, id: usize, spot: Spot) {
        let old = self.entries[id].disc.spot.cell;
        let leaves_bin = ((old.x ^ spot.cell.x) | (old.y ^ spot.cell.y)) >> CLASSES[0].1 != 0;
        if leaves_bin {
            self.unlink(id);
        }
        self.entries[id].disc.spot = spot;
        if leaves_bin {
            self.link(id);
        }
    }

    /// Visits every other disc, on any floor, whose rim is less than `gap` from that of `id`,
    /// with its id and the offset of its centre.
    #[inline]
    pub(super) fn near(
        &self,
        id: usize,
        gap: f32,
        mut visit: impl FnMut(usize, &Disc, Vector) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Disc { spot, radius } = self.entries[id].disc;
        let mut chains = Chains::default();
        for (table, (_, shift)) in self.tables.iter().zip(CLASSES) {
            if table.len == 0 {
                continue;
            }
            let range = radius + gap + table.widest;
            let span = |cell: i32, within: f32| {
                let (back, on) = ((range + 1.0 - within) as i32, (range + within) as i32);
                cell.saturating_sub(back) >> shift..(cell.saturating_add(on) >> shift) + 1
            };
            let (columns, rows) =
                (span(spot.cell.x, spot.within.x), span(spot.cell.y, spot.within.y));
            for y in rows {
                for x in columns.clone() {
                    chains.push(table.heads[table.bucket(x, y)], [x, y]);
                    if chains.is_full() {
                        self.follow(&mut chains, shift, id, gap, &mut visit)?;
                    }
                }
            }
            self.follow(&mut chains, shift, id, gap, &mut visit)?;
        }
        ControlFlow::Continue(())
    }

    /// Whether [`near`](Self::near) would visit any disc.
    pub(super) fn any_near(&self, id: usize, gap: f32) -> bool {
        self.near(id, gap, |_, _, _| ControlFlow::Break(())).is_break()
    }

    #[inline]
    pub(super) fn warm_entry(&self, id: usize) {
        warm(&self.entries[id]);
    }

    /// Asks for each table that so many `searches` would read most of.
    pub(super) fn warm_tables(&self, searches: usize) {
        /// A search reads about three cache lines of buckets, and two of entries.
        const BUCKETS_PER_SEARCH: usize = 48;
        const ENTRIES_PER_SEARCH: usize = 4;
        if self.entries.len() <= searches * ENTRIES_PER_SEARCH {
            warm(&self.entries[..]);
        }
        let is_worth = |table: &&Table| table.heads.len() <= searches * BUCKETS_PER_SEARCH;
        self.tables.iter().filter(is_worth).for_each(|table| warm(&table.heads[..]));
    }

    pub(super) fn heap_bytes(&self) -> usize {
        let heads: usize = self.tables.iter().map(|table| table.heads.capacity()).sum();
        heads * size_of::<u32>() + self.entries.capacity() * size_of::<Entry>()
    }

    /// Walks all `chains` to their ends. Which entries are near is too random for a processor to
    /// guess, so this gathers them without a branch, and visits them in batches.
    #[inline]
    fn follow(
        &self,
        chains: &mut Chains,
        shift: u32,
        id: usize,
        gap: f32,
        visit: &mut impl FnMut(usize, &Disc, Vector) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Disc { spot, radius } = self.entries[id].disc;
        while !chains.is_empty() {
            let (mut batch, mut len) = ([(0, Vector::ZERO); BATCH], 0);
            while len < BATCH && !chains.is_empty() {
                let (other, bin) = chains.pop();
                let Entry { disc, next } = &self.entries[other as usize];
                chains.push(*next, bin);
                let (cell, offset) = (disc.spot.cell, spot.to(disc.spot));
                let limit = radius + gap + disc.radius;
                // Two bins of one search may share a bucket.
                let in_bin = (cell.x >> shift == bin[0]) & (cell.y >> shift == bin[1]);
                let is_near = offset.length_squared() < limit * limit;
                batch[len] = (other, offset);
                len += usize::from(in_bin & is_near & (other as usize != id));
            }
            for &(other, offset) in &batch[..len] {
                visit(other as usize, &self.entries[other as usize].disc, offset)?;
            }
        }
        ControlFlow::Continue(())
    }

    fn head(&mut self, id: usize) -> &mut u32 {
        let disc = self.entries[id].disc;
        let class = class_of(disc);
        let (table, shift) = (&mut self.tables[class], CLASSES[class].1);
        let bucket = table.bucket(disc.spot.cell.x >> shift, disc.spot.cell.y >> shift);
        &mut table.heads[bucket]
    }

    fn link(&mut self, id: usize) {
        self.entries[id].next = std::mem::replace(self.head(id), id as u32);
    }

    fn unlink(&mut self, id: usize) {
        let next = self.entries[id].next;
        let head = self.head(id);
        let mut before = *head as usize;
        if before == id {
            *head = next;
            return;
        }
        while self.entries[before].next as usize != id {
            before = self.entries[before].next as usize;
        }
        self.entries[before].next = next;
    }

    /// Resizes a table that has become too full, or so empty that it wastes the cache.
    fn fit(&mut self, class: usize) {
        let Table { heads, len, .. } = &mut self.tables[class];
        let wanted = (*len * SPARSENESS).next_power_of_two().max(64);
        if (wanted..=4 * wanted).contains(&heads.len()) {
            return;
        }
        for mut id in std::mem::replace(heads, vec![NONE; wanted]) {
            while id != NONE {
                let next = self.entries[id as usize].next;
                self.link(id as usize);
                id = next;
            }
        }
    }
}

fn class_of(disc: Disc) -> usize {
    CLASSES.iter().filter(|&&(widest, _)| disc.radius > widest).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use nav_core::Point;

    #[test]
    fn finds_what_a_scan_of_all_discs_finds() {
        let mut rng = fastrand::Rng::with_seed(6);
        for origin in [-40.0, 2e9] {
            let spot = |rng: &mut fastrand::Rng| {
                Spot::new(Point::new(origin + rng.f64() * 80.0, origin + rng.f64() * 80.0), 0)
            };
            let mut bins = SpatialHash::default();
            for id in 0..2000 {
                let radius = rng.f32() * [1.0, 1.0, 1.0, 4.0, 9.0][id % 5];
                bins.insert(id, Disc { spot: spot(&mut rng), radius });
                bins.relocate(rng.usize(..=id), spot(&mut rng));
            }
            (200..2000).for_each(|id| bins.remove(id));
            for id in 0..200 {
                let (me, gap) = (bins.disc(id), rng.f32() * 8.0);
                let mut found = Vec::new();
                let _ = bins.near(id, gap, |other, _, _| {
                    found.push(other);
                    ControlFlow::Continue(())
                });
                found.sort_unstable();
                let is_near = |&other: &usize| {
                    let disc = bins.disc(other);
                    other != id && me.spot.to(disc.spot).length() < me.radius + gap + disc.radius
                };
                assert_eq!(found, (0..200).filter(is_near).collect::<Vec<_>>());
            }
        }
    }
}
