//! The discs in and round one block, sorted into bands. Those near a body then lie in a few runs
//! of one small array, where the spatial hash would have it chase chains through all memory.

use super::hash::Disc;
use super::vector::{Spot, Vector};
use nav_core::{Cell, Rect};
use std::ops::ControlFlow;

/// The height of a band, in cells. Each is sorted into columns of one cell.
const BAND: f32 = 4.0;
/// How many discs a search sifts at a time.
const BATCH: usize = 32;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entry {
    /// From the corner of the area.
    at: Vector,
    pub radius: f32,
    pub id: u32,
    pub cell: Cell,
    /// Whether it moves in another block, unseen.
    pub is_rival: bool,
}

#[derive(Debug, Default)]
pub(super) struct Sweep {
    origin: Spot,
    columns: usize,
    bands: usize,
    /// With their bins.
    unsorted: Vec<(Entry, u32)>,
    entries: Vec<Entry>,
    /// Where each bin begins among the entries.
    starts: Vec<u32>,
    /// The disc of each of the block's own bodies, and its place among the entries.
    own: Vec<(Disc, u32)>,
    /// The widest radius, and the farthest that any disc has moved since it was sorted.
    widest: f32,
    drift: f32,
    pub has_rivals: bool,
}

impl Sweep {
    /// Starts afresh, for the bodies that will be [added](Self::add) with ids from 0 to `own`.
    /// A disc outside `area` goes into the nearest bin.
    pub(super) fn start(&mut self, area: Rect, own: usize) {
        self.origin = Spot { cell: Cell::new(area.x0, area.y0), within: Vector::ZERO };
        (self.columns, self.bands) =
            (area.width() as usize, area.height().div_ceil(BAND as u32) as usize);
        (self.widest, self.drift, self.has_rivals) = (0.0, 0.0, false);
        self.unsorted.clear();
        self.starts.clear();
        self.starts.resize(self.columns * self.bands + 2, 0);
        self.own.clear();
        self.own.resize(own, Default::default());
    }

    #[inline]
    pub(super) fn add(&mut self, id: usize, disc: Disc, is_rival: bool) {
        let (at, Disc { spot, radius }) = (self.origin.to(disc.spot), disc);
        let bin = self.band(at.y) * self.columns + self.column(at.x);
        self.starts[bin + 2] += 1;
        let entry = Entry { at, radius, id: id as u32, cell: spot.cell, is_rival };
        self.unsorted.push((entry, bin as u32));
        (self.widest, self.has_rivals) = (self.widest.max(radius), self.has_rivals | is_rival);
        self.own.get_mut(id).into_iter().for_each(|own| own.0 = disc);
    }

    pub(super) fn sort(&mut self) {
        let mut sum = 0;
        for start in &mut self.starts {
            sum += *start;
            *start = sum;
        }
        self.entries.resize(self.unsorted.len(), Entry::default());
        for &(entry, bin) in &self.unsorted {
            let next = &mut self.starts[bin as usize + 1];
            self.entries[*next as usize] = entry;
            self.own.get_mut(entry.id as usize).into_iter().for_each(|own| own.1 = *next);
            *next += 1;
        }
    }

    /// Of one of the block's own bodies.
    #[inline]
    pub(super) fn disc(&self, id: usize) -> Disc {
        self.own[id].0
    }

    /// Moves one of the block's own bodies, once at most.
    #[inline]
    pub(super) fn relocate(&mut self, id: usize, spot: Spot) {
        let (disc, place) = &mut self.own[id];
        let (entry, at) = (&mut self.entries[*place as usize], self.origin.to(spot));
        self.drift = self.drift.max((at.x - entry.at.x).abs().max((at.y - entry.at.y).abs()));
        (disc.spot, entry.at, entry.cell) = (spot, at, spot.cell);
    }

    /// Visits every other disc, on any floor, whose rim is less than `gap` from that of `id`, with
    /// the offset of its centre.
    #[inline]
    pub(super) fn near(
        &self,
        id: usize,
        gap: f32,
        mut visit: impl FnMut(&Entry, Vector) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let Entry { at, radius, .. } = self.entries[self.own[id].1 as usize];
        let range = radius + gap + self.widest + self.drift;
        let (first, last) = (self.column(at.x - range), self.column(at.x + range));
        // Which are near is too random for a processor to guess, so they are sifted without a branch.
        let (mut batch, mut len) = ([0; BATCH], 0);
        for band in self.band(at.y - range)..self.band(at.y + range) + 1 {
            let [from, to] = [first, last + 1].map(|it| self.starts[band * self.columns + it]);
            for (other, place) in self.entries[from as usize..to as usize].iter().zip(from..) {
                let limit = radius + gap + other.radius;
                let is_near = (other.at - at).length_squared() < limit * limit;
                batch[len % BATCH] = place;
                len += usize::from(is_near & (other.id as usize != id));
                if len == BATCH {
                    self.visit(&batch[..std::mem::take(&mut len)], at, &mut visit)?;
                }
            }
        }
        self.visit(&batch[..len], at, &mut visit)
    }

    #[inline(always)]
    fn visit(
        &self,
        places: &[u32],
        from: Vector,
        visit: &mut impl FnMut(&Entry, Vector) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        for &place in places {
            let other = &self.entries[place as usize];
            visit(other, other.at - from)?;
        }
        ControlFlow::Continue(())
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.unsorted.capacity() * size_of::<(Entry, u32)>()
            + self.entries.capacity() * size_of::<Entry>()
            + self.starts.capacity() * size_of::<u32>()
            + self.own.capacity() * size_of::<(Disc, u32)>()
    }

    #[inline]
    fn column(&self, x: f32) -> usize {
        (x as i32).max(0).min(self.columns as i32 - 1) as usize
    }

    #[inline]
    fn band(&self, y: f32) -> usize {
        ((y / BAND) as i32).max(0).min(self.bands as i32 - 1) as usize
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use nav_core::Point;

    #[test]
    fn finds_what_a_scan_of_all_discs_finds() {
        let (mut rng, mut sweep) = (fastrand::Rng::with_seed(6), Sweep::default());
        sweep.start(Rect::new(5, 5, 34, 34), 400);
        let mut points = [(); 400].map(|()| Point::new(rng.f64() * 40.0, rng.f64() * 40.0));
        for (id, &at) in points.iter().enumerate() {
            sweep.add(id, Disc { spot: Spot::new(at, 0), radius: rng.f32() * 2.0 }, false);
        }
        sweep.sort();
        for (id, at) in points.iter_mut().enumerate() {
            *at = Point::new(at.x + rng.f64() * 3.0, at.y - rng.f64() * 3.0);
            sweep.relocate(id, Spot::new(*at, 0));
            let (me, gap, mut found) = (sweep.disc(id), rng.f32() * 8.0, Vec::new());
            _ = sweep.near(id, gap, |other, _| {
                found.push(other.id as usize);
                ControlFlow::Continue(())
            });
            found.sort_unstable();
            let is_near = |&other: &usize| {
                let disc = sweep.disc(other);
                other != id && me.spot.to(disc.spot).length() < me.radius + gap + disc.radius
            };
            assert_eq!(found, Vec::from_iter((0..400).filter(is_near)));
        }
    }
}
