//! The world as a commit under way sees it.

use crate::Reader;
use crate::format::{LeafRecord, Parts};
use crate::overlay::Overlay;
use nav_core::{CellCost, Grid, Leaf, Pause, Rect, Shortcut, Tile};
use nav_hpa::{Cluster, ClusterId, Graph, GraphMut, Layout};

/// The baked pages under an overlay that no query can see yet, for the reader's profile.
pub(super) struct Draft<'a> {
    pub(super) reader: &'a mut Reader,
    pub(super) overlay: &'a mut Overlay,
}

impl Draft<'_> {
    /// Stores a leaf's parts. One that equals the baked part takes no room.
    pub(super) fn replace_record(&mut self, leaf: Leaf, parts: &Parts) -> Result<(), Pause> {
        let place = self.reader.snapshot().base().paging.record_slot(leaf);
        let baked = self.reader.baked_record(leaf)?;
        for ((part, words), (key, _)) in parts.iter().enumerate().zip(place.iter().cycle()) {
            self.overlay.set(*key, baked.slot_of(part), (!baked.has(part, words)).then_some(words));
        }
        Ok(())
    }

    fn record(&mut self, leaf: Leaf) -> Result<LeafRecord<'_>, Pause> {
        let place = self.reader.snapshot().base().paging.record_slot(leaf);
        let patch = place.and_then(|(key, _)| self.overlay.page(key));
        Ok(LeafRecord { patch, ..self.reader.baked_record(leaf)? })
    }
}

impl Grid for Draft<'_> {
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        let view = self.reader.view();
        Ok(self.record(leaf)?.tile(view))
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

    fn format_version(&self) -> u16 {
        self.reader.format_version()
    }

    fn cluster(&mut self, id: ClusterId) -> Result<Cluster<'_>, Pause> {
        let (view, paging) = (self.reader.view(), &self.reader.snapshot().base().paging);
        if id.level == 0 && paging.layout.holds(id) {
            let leaf = paging.layout.leaf(id);
            return Ok(self.record(leaf)?.cluster(view));
        }
        let replaced = |profile| self.overlay.get(paging.cluster_slot(id, profile)?);
        match replaced(view.own)
            .or_else(|| Some(view.baked).filter(|&it| it != view.own).and_then(replaced))
        {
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
