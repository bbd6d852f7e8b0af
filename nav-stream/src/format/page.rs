//! Chunks, graph pages and index pages: a place, and words that are read where they lie.
//!
//! The words of a chunk or graph page begin with a table that gives each slot's first word and
//! the one after its last. Slots with equal content share it.

use super::codec::{self, Fault, HEADER_BYTES, Kind};
use super::record::{Parts, check_joined, check_part};
use super::{Entry, FileRef};
use crate::paging::Paging;
use crate::{Blob, PageKey};
use hashbrown::{DefaultHashBuilder, HashTable};
use nav_core::Malformed;
use nav_hpa::Cluster;
use serde::{Deserialize, Serialize};
use std::hash::BuildHasher;
use std::ops::Range;

/// What lies between the header and the words. The length makes them a bincode byte slice.
type Front = (Place, u64);
/// Where the words begin, in words: after the header, the place and the length.
const WORDS_AT: usize = (HEADER_BYTES + 12 + 8) / 4;

/// Where in a world a file belongs: its level and its top left cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Place {
    level: u32,
    x: i32,
    y: i32,
}

impl Place {
    /// For a chunk whose leaves are all alike, so that one file serves all such chunks.
    const ANY_CHUNK: Self = Self { level: 0, x: i32::MIN, y: i32::MIN };

    pub(crate) fn of(key: PageKey, paging: &Paging) -> Self {
        let rect = paging.rect(key);
        Self { level: key.level.into(), x: rect.x0, y: rect.y0 }
    }

    /// Makes `file` a page at this place, and returns its checksum.
    pub(crate) fn encode(self, kind: Kind, words: &[u32], file: &mut Vec<u8>) -> u128 {
        let bytes = bytemuck::cast_slice(words);
        let front: Front = (self, bytes.len() as u64);
        codec::encode_into(kind, &front, bytes, file)
    }
}

/// A file that has passed every check, so that reading it can't fail.
#[derive(Debug)]
pub(crate) struct Page {
    blob: Blob,
    place: Place,
    /// See [`leaves`](Self::leaves).
    leaves: Option<u32>,
}

impl Page {
    /// Checks that `blob` is the file `expected`, and that all its indices are in range.
    pub(crate) fn check(
        blob: Blob,
        kind: Kind,
        expected: FileRef,
        paging: &Paging,
        profiles: usize,
    ) -> Result<Self, Fault> {
        if codec::check(kind, blob.bytes())? != expected.checksum {
            return Err(Fault::misnamed());
        }
        let ((place, length), bytes): (Front, _) = codec::decode_front(blob.bytes())?;
        if length != bytes.len() as u64 || length % 4 != 0 {
            return Err(Fault::damaged("the length of its words is wrong"));
        }
        let level = u8::try_from(place.level).ok().filter(|&level| level <= paging.layout.top());
        let level = level.ok_or(Malformed("its level is not one of this world's"))?;
        let leaves = (codec::version(blob.bytes()) > 1).then_some(paging.leaves());
        let page = Self { blob, place, leaves };
        match (kind, leaves) {
            (Kind::Chunk, Some(leaves)) => (0..=profiles).try_for_each(|part| {
                let slots = part * leaves as usize..(part + 1) * leaves as usize;
                page.check_slots(slots, |words| check_part(part, words, profiles))
            })?,
            (Kind::Chunk, None) => {
                page.check_slots(0..paging.leaves() as usize, |it| check_joined(it, profiles))?
            }
            (Kind::Graph, _) => {
                let check = |words: &[u32]| Cluster::check(words, level).map(drop);
                page.check_slots(0..paging.slots(level), check)?
            }
            _ => {}
        }
        Ok(page)
    }

    /// A graph page in memory whose `slots` all hold `content`, to stand in where there is no file.
    pub(crate) fn filled(slots: usize, content: &[u32]) -> Self {
        Self::in_memory(std::iter::repeat_n(content, slots))
    }

    /// A chunk in memory whose leaves all have these `parts`.
    pub(crate) fn of_one_leaf(parts: &Parts) -> Self {
        Self::in_memory(parts.iter().map(Vec::as_slice))
    }

    fn in_memory<'a>(slots: impl ExactSizeIterator<Item = &'a [u32]>) -> Self {
        let mut page = PageWriter::default();
        page.start(slots.len());
        slots.for_each(|content| page.push(|out| out.extend_from_slice(content)));
        Self::of_words(page.words(), 1)
    }

    /// A page that has no file. As a chunk, it has slots for so many `leaves`.
    pub(crate) fn of_words(words: &[u32], leaves: u32) -> Self {
        let blob = Blob::copy_of(bytemuck::cast_slice(&[&[0; WORDS_AT], words].concat()));
        Self { blob, place: Place::ANY_CHUNK, leaves: Some(leaves) }
    }

    /// How many slots a chunk has for each part of its leaves: a power of two. None in version 1,
    /// where a leaf is one slot.
    #[inline(always)]
    pub(crate) fn leaves(&self) -> Option<u32> {
        self.leaves
    }

    /// Whether the page may be used at `place`.
    pub(crate) fn belongs(&self, place: Place) -> bool {
        self.place == place || self.place == Place::ANY_CHUNK && place.level == 0
    }

    #[inline]
    pub(crate) fn words(&self) -> &[u32] {
        &self.blob.words()[WORDS_AT..]
    }

    /// The content of a slot of a chunk or graph page.
    #[inline(always)]
    pub(crate) fn slot(&self, slot: u32) -> &[u32] {
        let words = self.words();
        let [start, end] = words.as_chunks().0[slot as usize];
        &words[start as usize..end as usize]
    }

    /// An entry of an index page.
    pub(crate) fn entry(&self, place: usize) -> Option<Entry> {
        self.words().as_chunks().0.get(place).map(Entry::from_words)
    }

    pub(crate) fn blob(&self) -> &Blob {
        &self.blob
    }

    fn check_slots(
        &self,
        slots: Range<usize>,
        check: impl Fn(&[u32]) -> Result<(), Malformed>,
    ) -> Result<(), Malformed> {
        let words = self.words();
        let table = words.as_chunks().0.get(slots).ok_or(Malformed("its table is cut short"))?;
        table.chunk_by(PartialEq::eq).try_for_each(|same| {
            let [start, end] = same[0];
            check(
                words
                    .get(start as usize..end as usize)
                    .ok_or(Malformed("a slot is out of range"))?,
            )
        })
    }
}

/// Lays out the words of a chunk or graph page, slot by slot.
#[derive(Debug, Default)]
pub(crate) struct PageWriter {
    words: Vec<u32>,
    filled: usize,
    /// The hash and range of each different content so far.
    distinct: HashTable<(u64, usize, usize)>,
    hasher: DefaultHashBuilder,
}

impl PageWriter {
    pub(crate) fn start(&mut self, slots: usize) {
        self.words.clear();
        self.words.resize(2 * slots, 0);
        self.filled = 0;
        self.distinct.clear();
    }

    /// Fills the next slot with what `append` adds to the words that it is given.
    pub(crate) fn push<T>(&mut self, append: impl FnOnce(&mut Vec<u32>) -> T) -> T {
        self.fill(self.filled, append)
    }

    /// Fills any slot that is still empty.
    pub(crate) fn put(&mut self, slot: usize, words: &[u32]) {
        self.fill(slot, |out| out.extend_from_slice(words));
    }

    fn fill<T>(&mut self, slot: usize, append: impl FnOnce(&mut Vec<u32>) -> T) -> T {
        let first = self.words.len();
        let result = append(&mut self.words);
        let (words, new) = (&self.words, &self.words[first..]);
        let hash = self.hasher.hash_one(new);
        let same = |&(_, start, end): &(u64, usize, usize)| words[start..end] == *new;
        let known = self.distinct.entry(hash, same, |&(hash, ..)| hash);
        let (_, start, end) = *known.or_insert((hash, first, words.len())).get();
        self.words.truncate(end.max(first));
        self.words[2 * slot..][..2].copy_from_slice(&[start as u32, end as u32]);
        self.filled += 1;
        result
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }

    /// The place to write in the file of `key`. `blank` is what each part of a leaf, or each
    /// cluster, holds where there is nothing. A page of only that needs no file, and has no place.
    pub(crate) fn place(
        &self,
        key: PageKey,
        paging: &Paging,
        blank: &[impl AsRef<[u32]>],
    ) -> Option<Place> {
        let parts =
            self.words[..2 * self.filled].as_chunks::<2>().0.chunks(self.filled / blank.len());
        let is_even = parts.clone().all(|slots| slots.iter().all(|slot| *slot == slots[0]));
        let content = |[start, end]: [u32; 2]| &self.words[start as usize..end as usize];
        if is_even && parts.zip(blank).all(|(slots, blank)| content(slots[0]) == blank.as_ref()) {
            return None;
        }
        Some(if key.is_chunk() && is_even { Place::ANY_CHUNK } else { Place::of(key, paging) })
    }
}
