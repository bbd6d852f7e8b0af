//! The records that commits have replaced, laid over the baked pages.
//!
//! An overlay is persistent: a clone is free, and changing it copies only the way down to one
//! record. It lives outside the page cache, so eviction never touches it.

use crate::PageKey;
use hashbrown::DefaultHashBuilder;
use rpds::{HashTrieMapSync, RedBlackTreeSetSync};
use std::sync::Arc;

/// Replaced leaf records and upper clusters, by page and by slot in the page.
#[derive(Clone, Debug)]
pub(crate) struct Overlay {
    pages: HashTrieMapSync<PageKey, PagePatch, DefaultHashBuilder>,
    /// The chunks that have been generated. All others of a generator's world are blank.
    pub(crate) land: RedBlackTreeSetSync<PageKey>,
    /// Whether sources have ever been built.
    pub(crate) has_geometry: bool,
    bytes: usize,
}

impl Default for Overlay {
    fn default() -> Self {
        let hasher = DefaultHashBuilder::default();
        let pages = HashTrieMapSync::new_with_hasher_and_degree_and_ptr_kind(hasher, DEGREE);
        Self { pages, land: RedBlackTreeSetSync::new_sync(), has_geometry: false, bytes: 0 }
    }
}

/// The trie's fan-out. A change copies one node of each depth, so narrow nodes are cheaper.
const DEGREE: u8 = 16;

impl Overlay {
    /// What is replaced in one page. A reader keeps a clone beside the page that it pins.
    #[inline]
    pub(crate) fn page(&self, key: PageKey) -> Option<&PagePatch> {
        if self.pages.is_empty() { None } else { self.pages.get(&key) }
    }

    /// The words that replace a page's slot, if any do.
    pub(crate) fn get(&self, (key, slot): (PageKey, u32)) -> Option<&[u32]> {
        self.page(key)?.get(slot)
    }

    /// Replaces a slot, or with `None` uncovers the baked one.
    pub(crate) fn set(&mut self, key: PageKey, slot: u32, words: Option<&[u32]>) {
        if !self.pages.contains_key(&key) {
            self.pages.insert_mut(key, PagePatch::default());
        }
        let Some(patch) = self.pages.get_mut(&key) else { return };
        self.bytes -= patch.get(slot).map_or(0, size_of_val);
        self.bytes += words.map_or(0, size_of_val);
        patch.set(slot, words);
        if patch.groups.is_empty() {
            self.pages.remove_mut(&key);
        }
    }

    /// The size of all replaced records.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }
}

/// The replaced slots of one page. Cloning it is one atomic increment.
#[derive(Clone, Debug, Default)]
pub(crate) struct PagePatch {
    /// Slots come in groups of 64, so that a change in a huge chunk copies little.
    groups: Arc<Vec<Option<Arc<Group>>>>,
}

#[derive(Clone, Debug, Default)]
struct Group {
    present: u64,
    /// One for each bit of `present`, in order.
    records: Vec<Arc<[u32]>>,
}

impl Group {
    /// Where a slot's record is, or else where it would go.
    #[inline]
    fn find(&self, slot: u32) -> Result<usize, usize> {
        let bit = 1 << (slot % 64);
        let rank = (self.present & (bit - 1)).count_ones() as usize;
        if self.present & bit != 0 { Ok(rank) } else { Err(rank) }
    }
}

impl PagePatch {
    /// The words that replace `slot`, if any do.
    #[inline]
    pub(crate) fn get(&self, slot: u32) -> Option<&[u32]> {
        let group = self.groups.get(slot as usize / 64)?.as_ref()?;
        Some(&group.records[group.find(slot).ok()?])
    }

    fn set(&mut self, slot: u32, words: Option<&[u32]>) {
        let (groups, index) = (Arc::make_mut(&mut self.groups), slot as usize / 64);
        if groups.len() <= index {
            groups.resize(index + 1, None);
        }
        let group = Arc::make_mut(groups[index].get_or_insert_default());
        match (group.find(slot), words) {
            (Ok(at), Some(words)) => group.records[at] = words.into(),
            (Err(at), Some(words)) => group.records.insert(at, words.into()),
            (Ok(at), None) => drop(group.records.remove(at)),
            (Err(_), None) => {}
        }
        group.present &= !(1 << (slot % 64));
        group.present |= u64::from(words.is_some()) << (slot % 64);
        if group.present == 0 {
            groups[index] = None;
        }
        while groups.pop_if(|group| group.is_none()).is_some() {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn clones_keep_their_records_and_emptied_pages_go() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut overlay, mut model) = (Overlay::default(), BTreeMap::new());
        let mut history = Vec::new();
        for round in 0..2000 {
            let key = PageKey { level: 0, x: rng.u32(..3), y: 0 };
            let (slot, words) = (rng.u32(..200), rng.bool().then_some([round]));
            overlay.set(key, slot, words.as_ref().map(|words| &words[..]));
            model.insert((key, slot), words);
            if round % 100 == 0 {
                history.push((overlay.clone(), model.clone()));
            }
        }
        for (overlay, model) in &history {
            for (&(key, slot), words) in model {
                let found = overlay.page(key).and_then(|page| page.get(slot));
                assert_eq!(found, words.as_ref().map(|words| &words[..]));
            }
        }
        model.keys().for_each(|&(key, slot)| overlay.set(key, slot, None));
        assert!(overlay.pages.is_empty());
        assert_eq!(overlay.bytes(), 0);
    }
}
