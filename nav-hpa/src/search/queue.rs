//! The coarse search's priority queue.

use super::rows::{LANES, Least, set_lane};
use crate::heap_bytes;
use crate::toll::FAR;
use fearless_simd::prelude::*;

/// Keeps one key for each number, in groups of 16 that each know their least.
///
/// A search enters some hundred clusters. At that size, two steps that never branch beat a heap.
#[derive(Debug, Default)]
pub(super) struct Queue {
    /// The bits of each key, with its lane in place of the lowest four.
    keys: Vec<[u32; LANES]>,
    /// The least of each group.
    groups: Vec<[u32; LANES]>,
}

const EMPTY: [u32; LANES] = [FAR.to_bits(); LANES];
const LANE_BITS: u32 = LANES as u32 - 1;

impl Queue {
    pub(super) fn clear(&mut self) {
        self.keys.clear();
        self.groups.clear();
    }

    /// Makes room for the next number, which has no key yet.
    #[inline(always)]
    pub(super) fn admit(&mut self, number: usize) {
        if number.is_multiple_of(LANES) {
            self.keys.push(EMPTY);
            self.groups.resize(self.keys.len().div_ceil(LANES), EMPTY);
        }
    }

    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, simd: S, number: usize, key: f32) {
        let (group, lane) = (number / LANES, number % LANES);
        let key = key.to_bits() & !LANE_BITS | lane as u32;
        let least = set_lane(simd, &mut self.keys[group], lane, key).reduce_min();
        set_lane(simd, &mut self.groups[group / LANES], group % LANES, least);
    }

    /// The least key, [`FAR`] if there is none, and its number.
    #[inline(always)]
    pub(super) fn least<S: Simd>(&self, simd: S) -> (f32, usize) {
        if let [keys] = self.groups[..] {
            let keys = fearless_simd::u32x16::load_array(simd, keys);
            let key = keys.reduce_min();
            let group = keys.simd_eq(key).to_bitmask().trailing_zeros();
            return unpack(key, group as usize);
        }
        let mut least = Least::new(simd);
        for &keys in &self.groups {
            least.see(fearless_simd::u32x16::load_array(simd, keys));
        }
        let (key, group) = least.finish();
        unpack(key, group)
    }

    /// The work of finding the least, in units of a budget.
    #[inline(always)]
    pub(super) fn work(&self) -> u64 {
        self.groups.len() as u64 / 32
    }

    pub(super) fn heap_bytes(&self) -> usize {
        heap_bytes(&self.keys) + heap_bytes(&self.groups)
    }
}

#[inline(always)]
fn unpack(key: u32, group: usize) -> (f32, usize) {
    (f32::from_bits(key & !LANE_BITS), group * LANES + (key & LANE_BITS) as usize)
}
