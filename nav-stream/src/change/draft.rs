//! The world as a commit under way sees it.

use crate::Reader;
use crate::format::LeafRecord;
use crate::overlay::Overlay;
use nav_core::{CellCost, Grid, Leaf, Pause, Rect, Shortcut, Tile};
use nav_hpa::{Cluster, ClusterId, Graph, GraphMut, Layout};

/// The baked pages under an overlay that no query can see yet, for the reader's profile.
pub(super) struct Draft<'a> {
    pub(super) reader: &'a mut Reader,
    pub(super) overlay: &'a mut Overlay,
}

impl Draft<'_> {
    /// Stores a leaf's record. One that equals the baked record takes no room.
    pub(super) fn replace_record(&mut self, leaf: Leaf, words: &[u32]) -> Result<(), Pause> {
        let is_baked = self.reader.baked_record(leaf)?.words() == words;
        if let Some((key, slot)) = self.reader.snapshot().base().paging.record_slot(leaf) {
            self.overlay.set(key, slot, (!is_baked).then_some(words));
        }
        Ok(())
    }
}

impl Grid for Draft<'_> {
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        let (profile, paging) = (self.reader.profile(), &self.reader.snapshot().base().paging);
        let record = match paging.record_slot(leaf).and_then(|place| self.overlay.get(place)) {
            Some(words) => LeafRecord::trusted(words),
            None => self.reader.baked_record(leaf)?,
        };
        Ok(record.tile(profile))
    }

    fn bounds(&self) -> Rect {
        self.reader.bounds()
    }

    fn min_cost(&self) -> CellCost {
        self.reader.min_cost()
    }

    fn shortcuts(&self) -> &[Shortcut] {
        self.reader.shortcuts()
    }
}

impl Graph for Draft<'_> {
    fn layout(&self) -> Layout {
        self.reader.layout()
    }

    fn cluster(&mut self, id: ClusterId) -> Result<Cluster<'_>, Pause> {
        let (profile, paging) = (self.reader.profile(), &self.reader.snapshot().base().paging);
        match paging.cluster_slot(id, profile).and_then(|place| self.overlay.get(place)) {
            Some(words) if id.level == 0 => Ok(LeafRecord::trusted(words).cluster(profile)),
            Some(words) => Ok(Cluster::trusted(words)),
            None => self.reader.baked_cluster(id),
        }
    }
}

impl GraphMut for Draft<'_> {
    fn replace(&mut self, id: ClusterId, words: &[u32]) -> Result<(), Pause> {
        let is_baked = self.reader.baked_cluster(id)?.words() == words;
        let (profile, paging) = (self.reader.profile(), &self.reader.snapshot().base().paging);
        if let Some((key, slot)) = paging.cluster_slot(id, profile) {
            self.overlay.set(key, slot, (!is_baked).then_some(words));
        }
        Ok(())
    }
}
