//! The spatial hash. It is kept up as agents move, so those that stand still cost nothing.

use super::vector::Spot;
use crate::cache_hint::warm;
use nav_core::{Cell, Rect};
use std::ops::ControlFlow;

const NONE: u32 = u32::MAX;
/// For each class of bodies: the widest radius, and the side of its bins as a power of two.
/// With one class, a single giant would widen everybody's search.
const CLASSES: [(f32, u32); 3] = [(1.0, 2), (4.0, 4), (f32::INFINITY, 6)];
/// Buckets for each body. Most bins that a search visits are empty, and should look it.
const SPARSENESS: usize = 4;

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
    /// Bins in a row get buckets in a row, which share cache lines.
    fn bucket(&self, x: i32, y: i32) -> usize {
        let row = (y as u32).wrapping_mul(0x9E37_79B9) >> (32 - self.heads.len().ilog2());
        row.wrapping_add(x as u32) as usize & (self.heads.len() - 1)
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

    /// Visits the discs, on any floor, whose rims may be less than `gap` from `area`, and others.
    #[inline]
    pub(super) fn round(&self, area: Rect, gap: f32, mut visit: impl FnMut(usize, Disc)) {
        let span = |range: f32| area.grown(range as i32 + 1);
        _ = self.scan(gap, span, |id, disc| {
            visit(id, disc);
            ControlFlow::Continue(())
        });
    }

    /// Visits every other disc, on any floor, whose rim is less than `gap` from that of `id`.
    #[inline]
    pub(super) fn near(
        &self,
        id: usize,
        gap: f32,
        mut visit: impl FnMut(usize) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Disc { spot, radius } = self.entries[id].disc;
        let span = |range: f32| {
            let back = |cell: i32, within: f32| cell.saturating_sub((range + 1.0 - within) as i32);
            let on = |cell: i32, within: f32| cell.saturating_add((range + within) as i32);
            let Spot { cell: Cell { x, y, .. }, within } = spot;
            Rect::new(back(x, within.x), back(y, within.y), on(x, within.x), on(y, within.y))
        };
        self.scan(radius + gap, span, |other, disc| {
            let limit = radius + gap + disc.radius;
            let is_near = (other != id) & (spot.to(disc.spot).length_squared() < limit * limit);
            if is_near { visit(other) } else { ControlFlow::Continue(()) }
        })
    }

    /// Whether [`near`](Self::near) would visit any disc.
    pub(super) fn any_near(&self, id: usize, gap: f32) -> bool {
        self.near(id, gap, |_| ControlFlow::Break(())).is_break()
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

    /// Visits the bins that meet the `span` for centres up to `gap` and a radius away.
    #[inline]
    fn scan(
        &self,
        gap: f32,
        span: impl Fn(f32) -> Rect,
        mut visit: impl FnMut(usize, Disc) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for (table, (_, shift)) in self.tables.iter().zip(CLASSES).filter(|it| it.0.len > 0) {
            let area = span(gap + table.widest);
            for y in area.y0 >> shift..(area.y1 >> shift) + 1 {
                for x in area.x0 >> shift..(area.x1 >> shift) + 1 {
                    let mut id = table.heads[table.bucket(x, y)] as usize;
                    while let Some(&Entry { disc, next }) = self.entries.get(id) {
                        // Other bins may share the bucket.
                        if (disc.spot.cell.x >> shift == x) & (disc.spot.cell.y >> shift == y) {
                            visit(id, disc)?;
                        }
                        id = next as usize;
                    }
                }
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
                let _ = bins.near(id, gap, |other| {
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
