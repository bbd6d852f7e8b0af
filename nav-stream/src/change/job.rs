//! A commit under way: from a batch of changes to the next snapshot.
//!
//! Each leaf near a change is built again exactly as a bake builds it, from the baked cells with
//! the changes painted over them. The levels above follow, one profile at a time, and
//! the filtered profiles last.

use super::Commit;
use super::commit::{Difference, compare};
use super::draft::Draft;
use super::fork::{ForkBuilder, store_leaf};
use super::fork_repair::ForkRepair;
use super::leaves::{Batch, Leaves};
use super::raster::Mask;
use crate::format::{RecordBuilder, View, graph_of};
use crate::overlay::Overlay;
use crate::recipe::{ProfileEnd, Shortcuts};
use crate::{ProfileId, Reader, Snapshot};
use nav_core::{Budget, Leaf, Patch, Pause, Rect};
use nav_hpa::{Repair, connections};
use std::collections::BTreeMap;
use std::ops::Bound;

/// The units of a budget that it takes to list the leaves round one that changed.
const LISTING_WORK: u64 = 10;

/// Memory that one commit leaves to the next.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    patch: Patch,
    builder: RecordBuilder,
    repair: Repair,
    /// How the leaf changed for each profile. Most forks take their baked profile's.
    masks: Vec<Vec<[Mask; 2]>>,
    forks: ForkBuilder,
    fork_repair: ForkRepair,
}

/// A piece of work changes the job only once it has read all that it needs, so the job can pause
/// at any read, and counts the same work whatever is resident.
#[derive(Debug)]
pub(super) struct Job {
    pub(super) batch: Batch,
    before: Snapshot,
    overlay: Overlay,
    /// The last leaf of the batch that has been listed.
    listed: Bound<Leaf>,
    /// The leaves still to build, each with the part of it that can have changed.
    to_build: BTreeMap<Leaf, Rect>,
    /// The link ends of the leaves whose links changed, before and after.
    ends: [Vec<ProfileEnd>; 2],
    records_changed: bool,
    /// The first profile that the job is for. All before it are known to stay as they are.
    first: usize,
    differences: Vec<Difference>,
    /// How many profiles' upper levels are done, and whether the next one's repair has begun.
    repaired: usize,
    repairing: bool,
}

impl Job {
    pub(super) fn new(batch: Batch, before: Snapshot) -> Self {
        let min_costs = before.profile_ids().map(|id| before.min_cost(id));
        Self {
            batch,
            overlay: before.overlay().clone(),
            listed: Bound::Unbounded,
            to_build: BTreeMap::new(),
            ends: Default::default(),
            records_changed: false,
            first: 0,
            differences: min_costs.map(Difference::new).collect(),
            repaired: 0,
            repairing: false,
            before,
        }
    }

    /// A job that builds the last profile of `before`, a new fork, where it differs in `leaves`.
    pub(super) fn of_fork(before: Snapshot, leaves: impl Iterator<Item = Leaf>) -> Self {
        let (first, to_build) =
            (before.profile_ids().count() - 1, leaves.map(|leaf| (leaf, leaf.rect())).collect());
        Self { first, repaired: first, to_build, ..Self::new(Batch::new(), before) }
    }

    /// The snapshot that a finished job [of a fork](Self::of_fork) has made.
    pub(super) fn into_fork(self) -> Snapshot {
        self.before.amended(self.overlay, None)
    }

    pub(super) fn step(
        &mut self,
        leaves: &Leaves,
        scratch: &mut Scratch,
        reader: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        reader.rebind(&self.before, ProfileId::DEFAULT);
        self.list(leaves, budget)?;
        while let Some((&leaf, &area)) = self.to_build.first_key_value() {
            budget.check()?;
            let built = self.build(leaf, area, leaves, scratch, reader)?;
            self.to_build.pop_first();
            budget.spend(building_work(&scratch.patch) * built);
        }
        self.repair(scratch, reader, budget)
    }

    /// What a finished job changed, and the snapshot to publish unless that is nothing.
    pub(super) fn finish(mut self) -> (Commit, Option<Snapshot>) {
        let shortcuts = self.shortcuts();
        if !self.records_changed && shortcuts.is_none() {
            return (Commit::empty(&self.before), None);
        }
        let shortcuts = shortcuts.unwrap_or_else(|| self.before.shortcuts().clone());
        for (difference, id) in self.differences.iter_mut().zip(self.before.profile_ids()) {
            difference.allow_for(&shortcuts[self.before.baked_id(id).index()]);
        }
        let after = self.before.next(self.overlay, shortcuts);
        (Commit::new(&after, self.differences), Some(after))
    }

    fn list(&mut self, leaves: &Leaves, budget: &mut Budget) -> Result<(), Pause> {
        let base = self.before.base();
        for (&changed, touch) in self.batch.range((self.listed, Bound::Unbounded)) {
            budget.check()?;
            let reach = touch.area.grown(base.recipe.halo).intersection(base.paging.bounds);
            for (leaf, area) in reach.into_iter().flat_map(super::split) {
                let known = self.to_build.entry(leaf).or_insert(area);
                *known = known.union(area);
            }
            let ends = [&touch.before, leaves.batched(changed)].map(|it| it.ends(changed, base));
            if ends[0] != ends[1] {
                self.ends.iter_mut().zip(ends).for_each(|(all, ends)| all.extend(ends));
            }
            self.listed = Bound::Excluded(changed);
            budget.spend(LISTING_WORK);
        }
        Ok(())
    }

    /// Tells for how many profiles it had to build the leaf.
    fn build(
        &mut self,
        leaf: Leaf,
        area: Rect,
        leaves: &Leaves,
        scratch: &mut Scratch,
        reader: &mut Reader,
    ) -> Result<u64, Pause> {
        let (base, Scratch { patch, builder, masks, forks, .. }) = (self.before.base(), scratch);
        leaves.compose(leaf.rect().grown(base.recipe.halo), reader, patch)?;
        let (ends, baked) = (leaves.batched(leaf).ends(leaf, base), reader.baked_record(leaf)?);
        let parts = builder.build(patch, leaf, &base.recipe, ends, Some(baked.cells()));
        let (is_changed, mut built) =
            (!reader.record(leaf)?.equals(parts), base.recipe.rules.len() as u64);
        if is_changed {
            Draft { reader, overlay: &mut self.overlay }.replace_record(leaf, parts)?;
            self.records_changed = true;
        }
        // The read just above has pinned the page, so this one can't pause.
        let old = reader.record(leaf)?;
        masks.resize_with(self.differences.len(), Vec::new);
        let profiles = self.before.profile_ids().zip(&mut self.differences).skip(self.first);
        for (own, difference) in profiles {
            let view = View { own, baked: self.before.baked_id(own) };
            let mut part = &parts[view.baked.index() + 1][..];
            let (mut differs, mut like) = (is_changed, own);
            if let Some(fork) = self.before.fork(own) {
                let filtered = forks.build(fork, patch, leaf, leaves, base);
                built += u64::from(filtered.is_some());
                let filtered = filtered.filter(|&filtered| filtered != part);
                let slot = old.slot_of(own.index() + 1);
                let is_stored = store_leaf(&mut self.overlay, base, leaf, slot, filtered);
                differs |= is_stored;
                like = if is_stored || filtered.is_some() { own } else { view.baked };
                part = filtered.unwrap_or(part);
            }
            if differs {
                let (tile, cluster) = graph_of(part);
                self.records_changed = true;
                if like == own {
                    compare(old.tile(view), tile, area, &mut masks[own.index()]);
                }
                difference.note(leaf, &masks[like.index()]);
                if old.cluster(view) != cluster {
                    difference.clusters.push(base.paging.layout.id(leaf.origin(), 0));
                }
            }
        }
        Ok(built)
    }

    fn repair(
        &mut self,
        scratch: &mut Scratch,
        reader: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        while let (done, [Difference { clusters, reshaped, rewired, .. }, ..]) =
            self.differences.split_at_mut(self.repaired)
        {
            let (id, is_new) =
                (ProfileId(self.repaired as u8), !std::mem::replace(&mut self.repairing, true));
            reader.rebind(&self.before, id);
            let draft = &mut Draft { reader, overlay: &mut self.overlay };
            if let Some(fork) = self.before.fork(id) {
                if is_new {
                    scratch.fork_repair.start();
                }
                scratch.fork_repair.step(draft, &done[fork.profile.index()], clusters, budget)?;
            } else {
                if is_new {
                    scratch.repair.start(clusters.drain(..));
                }
                scratch.repair.step(draft, budget)?;
                rewired.clear();
                let has_forks =
                    self.before.profile_ids().count() > self.before.spec().profiles.len();
                for &id in scratch.repair.reshaped().iter().filter(|_| has_forks) {
                    let before = connections(draft.reader, id)?;
                    rewired.extend((before != connections(draft, id)?).then_some(id));
                }
                clusters.extend_from_slice(scratch.repair.changed());
                reshaped.extend_from_slice(scratch.repair.reshaped());
            }
            (self.repaired, self.repairing) = (self.repaired + 1, false);
        }
        Ok(())
    }

    /// The new shortcuts, if they differ from the old.
    fn shortcuts(&self) -> Option<Shortcuts> {
        if self.ends[0] == self.ends[1] {
            return None;
        }
        let [lost, gained] = self.ends.each_ref().map(|it| self.before.base().recipe.shortcuts(it));
        let profiles = self.before.shortcuts().iter().zip(lost.iter().zip(gained.iter()));
        (lost != gained)
            .then(|| profiles.map(|(all, (lost, gained))| all.exchange(lost, gained)).collect())
    }
}

/// The units of a budget that it takes to build the leaf in `patch` for one profile.
fn building_work(patch: &Patch) -> u64 {
    if patch.is_measured() && patch.layers() == 1 {
        1200
    } else if patch.has_heights() || patch.layers() > 1 {
        5000 * u64::from(patch.layers())
    } else if patch.has_details() {
        1500
    } else {
        400
    }
}
