//! The changes, filed under the leaves that they lie in.

use super::raster::Mask;
use super::runs::{Run, Runs};
use super::{Effect, Floors, ObstacleId};
use crate::Reader;
use crate::base::Base;
use crate::recipe::ProfileEnd;
use hashbrown::HashMap;
use nav_core::{Leaf, Patch, Pause, Rect, Surface, Terrain};
use std::collections::BTreeMap;

/// The part of an obstacle that lies in one leaf.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Stamp {
    pub(super) id: ObstacleId,
    pub(super) effect: Effect,
    pub(super) floors: Floors,
    pub(super) mask: Mask,
}

/// Everything in which one leaf differs from the bake.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LeafChanges {
    pub(crate) runs: Runs,
    /// In the order in which they are painted.
    stamps: Vec<Stamp>,
    /// All link ends in the leaf, sorted; none while they are the baked ones.
    pub(super) ends: Option<Vec<ProfileEnd>>,
}

static UNCHANGED: LeafChanges = LeafChanges { runs: Runs::NONE, stamps: Vec::new(), ends: None };

impl LeafChanges {
    /// The ends of the links in `leaf`, also of those that are off.
    pub(super) fn ends<'a>(&'a self, leaf: Leaf, base: &'a Base) -> &'a [ProfileEnd] {
        self.ends.as_deref().unwrap_or_else(|| base.recipe.baked_ends(leaf))
    }

    pub(super) fn stamp(&mut self, stamp: Stamp) {
        let key = |stamp: &Stamp| match stamp.effect {
            Effect::Ground { terrain, height, .. } => (0, height, terrain, stamp.id),
            Effect::Cost { .. } => (1, None, Terrain::BLOCKED, stamp.id),
            Effect::Block => (2, None, Terrain::BLOCKED, stamp.id),
        };
        let at = self.stamps.partition_point(|known| key(known) < key(&stamp));
        // Most leaves hold one obstacle, and stamps are big.
        self.stamps.reserve_exact(usize::from(self.stamps.is_empty()));
        self.stamps.insert(at, stamp);
    }

    pub(super) fn unstamp(&mut self, id: ObstacleId) {
        self.stamps.retain(|stamp| stamp.id != id);
    }

    /// Paints the changes of `leaf` over the baked cells in `patch`.
    fn paint(&self, leaf: Leaf, patch: &mut Patch) {
        let Some(area) = leaf.rect().intersection(patch.rect()) else { return };
        for run in self.runs.as_slice() {
            for cell in run.cells(leaf).filter(|&cell| area.contains(cell)) {
                let mut surface = patch.get(cell);
                surface.terrain = run.terrain;
                patch.set(cell, surface);
            }
        }
        self.stamps.iter().for_each(|stamp| stamp.paint(area, patch));
    }
}

impl Stamp {
    fn paint(&self, area: Rect, patch: &mut Patch) {
        match self.effect {
            Effect::Ground { terrain, layer, height } => {
                let mut ground = Surface::of(terrain);
                ground.height = height;
                self.mask.visit(area, |cell| patch.set(cell.on(layer), ground));
            }
            Effect::Cost { factor } => {
                let percent = ((factor - 1.0) * 100.0).round() as u16;
                self.alter(area, patch, |it| it.surcharge = it.surcharge.saturating_add(percent));
            }
            Effect::Block => self.alter(area, patch, |it| it.terrain = Terrain::BLOCKED),
        }
    }

    /// Alters the surfaces that the obstacle stands on.
    fn alter(&self, area: Rect, patch: &mut Patch, alter: impl Fn(&mut Surface)) {
        for layer in 0..patch.layers() {
            self.mask.visit(area, |cell| {
                let mut surface = patch.get(cell.on(layer));
                if surface.terrain != Terrain::BLOCKED && self.floors.hold(layer, surface) {
                    alter(&mut surface);
                    patch.set(cell.on(layer), surface);
                }
            });
        }
    }
}

/// A leaf that was changed since a commit began.
#[derive(Debug)]
pub(crate) struct Touch {
    /// Its changes when that commit began.
    pub(super) before: LeafChanges,
    /// Holds the cells that were changed since.
    pub(super) area: Rect,
}

/// The leaves that one commit has to look at.
pub(super) type Batch = BTreeMap<Leaf, Touch>;

/// The changes of every leaf, both as they are now and as they were when the last commit began.
/// A suspended commit reads the latter, so the game can go on making changes.
#[derive(Debug, Default)]
pub(crate) struct Leaves {
    /// Holds no leaf without changes.
    now: HashMap<Leaf, LeafChanges>,
    waiting: Batch,
}

impl Leaves {
    /// Changes the cells of `area`, which lies inside `leaf`.
    pub(crate) fn alter(&mut self, leaf: Leaf, area: Rect, alter: impl FnOnce(&mut LeafChanges)) {
        let changes = self.now.entry(leaf).or_default();
        let touch =
            self.waiting.entry(leaf).or_insert_with(|| Touch { before: changes.clone(), area });
        touch.area = touch.area.union(area);
        alter(changes);
        if *changes == touch.before {
            self.waiting.remove(&leaf);
        }
        if *changes == UNCHANGED {
            self.now.remove(&leaf);
        }
    }

    /// Takes over the changes of `other` in place of its own.
    pub(super) fn replace(&mut self, mut other: Self) {
        let gone = self.now.keys().filter(|&leaf| !other.now.contains_key(leaf));
        let gone: Vec<_> = gone.map(|&leaf| (leaf, LeafChanges::default())).collect();
        for (leaf, new) in other.now.drain().chain(gone) {
            self.alter(leaf, leaf.rect(), |changes| *changes = new);
        }
    }

    pub(super) fn latest(&self, leaf: Leaf) -> &LeafChanges {
        self.now.get(&leaf).unwrap_or(&UNCHANGED)
    }

    /// The edited cells of each leaf, in no particular order.
    pub(crate) fn edits(&self) -> impl Iterator<Item = (Leaf, &[Run])> {
        self.now.iter().map(|(&leaf, changes)| (leaf, changes.runs.as_slice()))
    }

    pub(super) fn has_waiting(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Hands the waiting changes to a commit that begins now.
    pub(crate) fn take_batch(&mut self) -> Batch {
        std::mem::take(&mut self.waiting)
    }

    /// The changes of `leaf` when the last batch was taken.
    pub(super) fn batched(&self, leaf: Leaf) -> &LeafChanges {
        self.waiting.get(&leaf).map_or_else(|| self.latest(leaf), |touch| &touch.before)
    }

    /// Makes `patch` the baked cells of `area` under the [`batched`](Self::batched) changes.
    pub(crate) fn compose(
        &self,
        area: Rect,
        reader: &mut Reader,
        patch: &mut Patch,
    ) -> Result<(), Pause> {
        patch.reset(area);
        for leaf in area.leaves() {
            reader.baked_record(leaf)?.copy_into(leaf, patch);
            self.batched(leaf).paint(leaf, patch);
        }
        Ok(())
    }

    /// Takes back the batch of a commit that was given up.
    pub(super) fn return_batch(&mut self, batch: Batch) {
        for (leaf, mut touch) in batch {
            if let Some(later) = self.waiting.remove(&leaf) {
                touch.area = touch.area.union(later.area);
            }
            if *self.latest(leaf) != touch.before {
                self.waiting.insert(leaf, touch);
            }
        }
    }
}
