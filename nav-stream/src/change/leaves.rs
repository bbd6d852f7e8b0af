//! The changes, filed under the leaves that they lie in.

use super::Effect;
use super::runs::{Run, Runs};
use super::stamp::{Stamp, StampKey};
use crate::Reader;
use crate::base::Base;
use crate::format::{Cells, LeafRecord};
use crate::recipe::ProfileEnd;
use crate::sources::Built;
use hashbrown::HashMap;
use nav_core::{Leaf, LinkEnd, Patch, Pause, Rect, Surface};
use std::collections::BTreeMap;
use std::sync::Arc;

/// Everything in which one leaf differs from the bake.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct LeafChanges {
    /// The sum of the stamps' digests. It comes first, and spares most comparisons the stamps.
    digest: u64,
    pub(crate) runs: Runs,
    /// In the order in which they are painted.
    stamps: BTreeMap<StampKey, Arc<Stamp>>,
    /// All link ends in the leaf, sorted; none while they are the baked ones.
    pub(super) ends: Option<Vec<ProfileEnd>>,
    /// What all the rest is painted over, where sources or missing parts have changed that.
    pub(super) built: Option<Arc<Built>>,
}

static UNCHANGED: LeafChanges =
    LeafChanges { digest: 0, runs: Runs::NONE, stamps: BTreeMap::new(), ends: None, built: None };

impl LeafChanges {
    /// The ends of the links in `leaf`, also of those that are off.
    pub(super) fn ends<'a>(&'a self, leaf: Leaf, base: &'a Base) -> &'a [ProfileEnd] {
        self.ends.as_deref().unwrap_or_else(|| base.recipe.baked_ends(leaf))
    }

    /// The cells that the changes are painted over.
    pub(super) fn cells<'a>(&'a self, baked: LeafRecord<'a>) -> Cells<'a> {
        self.built.as_ref().map_or_else(|| baked.cells(), |built| Cells::new(&built.cells))
    }

    /// Whether it has no edit, obstacle or changed link.
    pub(super) fn is_bare(&self) -> bool {
        self.stamps.is_empty() && self.runs == Runs::NONE && self.ends.is_none()
    }

    /// Puts a stamp in its place, or takes it away.
    pub(super) fn set_stamp(&mut self, key: StampKey, stamp: Option<Stamp>) {
        self.digest = self.digest.wrapping_add(stamp.as_ref().map_or(0, Stamp::digest));
        let old = match stamp {
            Some(stamp) => self.stamps.insert(key, Arc::new(stamp)),
            None => self.stamps.remove(&key),
        };
        self.digest = self.digest.wrapping_sub(old.map_or(0, |old| old.digest()));
    }

    pub(super) fn stamps(&self) -> impl Iterator<Item = (StampKey, &Stamp)> {
        self.stamps.iter().map(|(&key, stamp)| (key, &**stamp))
    }

    /// Paints the changes of `leaf` over the baked cells in `patch`.
    pub(super) fn paint(&self, leaf: Leaf, patch: &mut Patch, base: &Base) {
        let Some(area) = leaf.rect().intersection(patch.rect()) else { return };
        for run in self.runs.as_slice() {
            for cell in run.cells(leaf).filter(|&cell| area.contains(cell)) {
                let mut surface = patch.get(cell);
                surface.terrain = run.terrain;
                patch.set(cell, surface);
            }
        }
        self.stamps.values().for_each(|stamp| stamp.paint(area, patch, base));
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
    /// The size of the built leaves, if there has ever been one.
    built_bytes: Option<usize>,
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

    pub(super) fn set_built(&mut self, leaf: Leaf, area: Rect, built: Option<Arc<Built>>) {
        let bytes =
            |built: &Option<Arc<Built>>| built.as_ref().map_or(0, |it| size_of_val(&it.cells[..]));
        self.built_bytes =
            Some(self.built_bytes() + bytes(&built) - bytes(&self.latest(leaf).built));
        self.alter(leaf, area, |changes| changes.built = built);
    }

    pub(super) fn built_bytes(&self) -> usize {
        self.built_bytes.unwrap_or(0)
    }

    pub(super) fn has_had_geometry(&self) -> bool {
        self.built_bytes.is_some()
    }

    /// Whether an obstacle whose effect `closes` stands in the way of a leap from `takeoff`.
    pub(super) fn bars(
        &self,
        end: &LinkEnd,
        takeoff: Surface,
        closes: impl Fn(Effect) -> bool,
    ) -> bool {
        let [from, to] = if end.leaves { [end.here, end.there] } else { [end.there, end.here] };
        let pieces = 2 * from.steps_to(to);
        (1..pieces).any(|piece| {
            let cell =
                from.centre().towards(to.centre(), f64::from(piece) / f64::from(pieces)).cell();
            self.batched(cell.leaf()).stamps.values().any(|stamp| {
                stamp.mask.contains(cell)
                    && closes(stamp.effect)
                    && stamp.floors.hold(from.layer, takeoff)
            })
        })
    }

    /// How many cells round a leaf bear on its record.
    pub(super) fn halo(&self, base: &Base) -> i32 {
        self.built_bytes.map_or(base.recipe.halo, |_| base.recipe.measured_halo)
    }

    /// Takes over the changes of `other` in place of its own. What is built stays until its sources
    /// have been built again.
    pub(super) fn replace(&mut self, mut other: Self) {
        let gone = self.now.keys().filter(|&leaf| !other.now.contains_key(leaf));
        let gone: Vec<_> = gone.map(|&leaf| (leaf, LeafChanges::default())).collect();
        for (leaf, new) in other.now.drain().chain(gone) {
            self.alter(leaf, leaf.rect(), |changes| {
                *changes = LeafChanges { built: changes.built.take(), ..new }
            });
        }
    }

    pub(super) fn latest(&self, leaf: Leaf) -> &LeafChanges {
        self.now.get(&leaf).unwrap_or(&UNCHANGED)
    }

    /// Each leaf that has changes now, or had any when the last batch was taken.
    pub(super) fn changed(&self) -> impl Iterator<Item = Leaf> {
        self.now.keys().chain(self.waiting.keys()).copied()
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

    /// The ends of the jumps and drops in `leaf` that no obstacle bars, each with the surface that it
    /// takes off from.
    pub(super) fn leaps(
        &self,
        leaf: Leaf,
        reader: &mut Reader,
    ) -> Result<Vec<(ProfileEnd, Surface)>, Pause> {
        let (snapshot, mut leaps) = (reader.snapshot().clone(), Vec::new());
        let ends = match &self.batched(leaf).built {
            Some(built) => built.leaps.clone(),
            None => snapshot.base().recipe.leaps_in(reader.baked_record(leaf)?).collect(),
        };
        for leap @ ProfileEnd { end, .. } in ends {
            let from = if end.leaves { end.here } else { end.there };
            let takeoff =
                self.batched(from.leaf()).cells(reader.baked_record(from.leaf())?).surface(from);
            leaps.extend(
                (!self.bars(&end, takeoff, |it| it == Effect::Block)).then_some((leap, takeoff)),
            );
        }
        Ok(leaps)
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
            let changes = self.batched(leaf);
            changes.cells(reader.baked_record(leaf)?).copy_into(leaf, patch);
            changes.paint(leaf, patch, reader.snapshot().base());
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
