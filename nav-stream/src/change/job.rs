//! A commit under way: from a batch of changes to the next snapshot.
//!
//! Each leaf near a change is built again exactly as a bake builds it, from the baked cells with
//! the changes painted over them. The levels above follow, one profile at a time, and
//! the filtered profiles last.

use super::Commit;
use super::commit::{Difference, compare};
use super::draft::Draft;
use super::floors::moved_floors;
use super::fork::{ForkBuilder, store_leaf};
use super::fork_repair::ForkRepair;
use super::leaves::{Batch, Leaves};
use super::raster::Mask;
use crate::base::Base;
use crate::format::{Cells, Parts, RecordBuilder, View, graph_of};
use crate::overlay::Overlay;
use crate::recipe::{ProfileEnd, Shortcuts};
use crate::{PageKey, ProfileId, Reader, Snapshot};
use hashbrown::HashMap;
use nav_core::{Budget, Leaf, Patch, Pause, Rect};
use nav_hpa::{Repair, connections};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;

/// The units of a budget that it takes to list the leaves round one that changed.
const LISTING_WORK: u64 = 10;
/// The same to take over a leaf that another thread has built, for each profile and layer.
const ADOPTING_WORK: u64 = 250;

/// Memory that one commit leaves to the next.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    patch: Patch,
    builder: RecordBuilder,
    generated: Parts,
    ends: Vec<ProfileEnd>,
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
    /// The chunks that it generates, and how many of them have been listed.
    pub(super) land: (Vec<PageKey>, usize),
    /// What other threads have built. It holds where nothing else is changed.
    pub(super) ready: HashMap<Leaf, Parts>,
    before: Snapshot,
    overlay: Overlay,
    /// The last leaf of the batch that has been listed.
    listed: Bound<Leaf>,
    /// The leaves still to build, each with the part of it that can have changed.
    to_build: BTreeMap<Leaf, Rect>,
    /// The link ends of the leaves whose links changed, before and after.
    ends: [Vec<ProfileEnd>; 2],
    records_changed: bool,
    /// Whether the batch has geometry, and the cells whose floors that has moved.
    has_geometry: bool,
    moved: Vec<((Leaf, u8), Mask)>,
    /// The leaves whose leaps may pass an obstacle that changed.
    leaping: BTreeSet<Leaf>,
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
            land: Default::default(),
            ready: HashMap::new(),
            overlay: before.overlay().clone(),
            listed: Bound::Unbounded,
            to_build: BTreeMap::new(),
            ends: Default::default(),
            records_changed: false,
            has_geometry: false,
            moved: Vec::new(),
            leaping: BTreeSet::new(),
            first: 0,
            differences: min_costs.map(Difference::new).collect(),
            repaired: 0,
            repairing: false,
            before,
        }
    }

    /// The same, and it generates those of the chunks in `land` that are lacking.
    pub(super) fn generating(mut self, land: BTreeSet<PageKey>) -> Self {
        self.land.0.extend(land.into_iter().filter(|&key| self.before.lacks_land(key)));
        self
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
        self.list_land(leaves, budget)?;
        reader.rebind(&self.before, ProfileId::DEFAULT);
        self.list(leaves, budget)?;
        self.list_leaping(leaves, reader, budget)?;
        self.overlay.has_geometry = leaves.has_had_geometry();
        while let Some((&leaf, &area)) = self.to_build.first_key_value() {
            budget.check()?;
            budget.spend(self.build(leaf, area, leaves, scratch, reader)?);
            self.to_build.pop_first();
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
        let mut commit = Commit::new(&after, self.differences);
        (commit.has_new_land, commit.moved) = (!self.land.0.is_empty(), self.moved);
        (commit, Some(after))
    }

    /// Makes the new chunks readable, but covers them with blocked leaves. So the world before the
    /// job looks as it did, and building the leaves uncovers them.
    fn list_land(&mut self, leaves: &Leaves, budget: &mut Budget) -> Result<(), Pause> {
        while let Some(&key) = self.land.0.get(self.land.1) {
            budget.check()?;
            let (base, count) = (self.before.base(), self.before.base().paging.leaves());
            for (part, words) in (0..).zip(&base.recipe.blocked) {
                for slot in part * count..(part + 1) * count {
                    if self.overlay.get((key, slot)).is_none() {
                        self.overlay.set(key, slot, Some(words));
                    }
                }
            }
            self.overlay.land.insert_mut(key);
            include(&mut self.to_build, base.paging.rect(key), leaves, base);
            budget.spend(LISTING_WORK * u64::from(count));
            (self.land.1, self.records_changed) = (self.land.1 + 1, true);
            if self.land.1 == self.land.0.len() {
                self.before = self.before.amended(self.overlay.clone(), None);
            }
        }
        Ok(())
    }

    fn list(&mut self, leaves: &Leaves, budget: &mut Budget) -> Result<(), Pause> {
        let base = self.before.base();
        for (&changed, touch) in self.batch.range((self.listed, Bound::Unbounded)) {
            budget.check()?;
            include(&mut self.to_build, touch.area, leaves, base);
            self.has_geometry |= touch.before.built != leaves.batched(changed).built;
            let reach = Some(base.recipe.leap_reach()).filter(|&reach| reach > 0);
            let around =
                reach.and_then(|reach| touch.area.grown(reach).intersection(base.paging.bounds));
            self.leaping.extend(around.into_iter().flat_map(Rect::leaves));
            let ends = [&touch.before, leaves.batched(changed)].map(|it| it.ends(changed, base));
            if ends[0] != ends[1] {
                self.ends.iter_mut().zip(ends).for_each(|(all, ends)| all.extend(ends));
            }
            self.listed = Bound::Excluded(changed);
            budget.spend(LISTING_WORK);
        }
        Ok(())
    }

    fn list_leaping(
        &mut self,
        leaves: &Leaves,
        reader: &mut Reader,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        while let Some(&leaf) = self.leaping.first() {
            budget.check()?;
            let (recipe, baked) = (&self.before.base().recipe, reader.baked_record(leaf)?);
            let built = leaves.batched(leaf).built.as_ref();
            if built
                .map_or_else(|| recipe.leaps_in(baked).next().is_some(), |it| !it.leaps.is_empty())
            {
                self.to_build.entry(leaf).or_insert(leaf.origin().into());
            }
            self.leaping.pop_first();
            budget.spend(LISTING_WORK);
        }
        Ok(())
    }

    /// Tells what work that was.
    fn build(
        &mut self,
        leaf: Leaf,
        area: Rect,
        leaves: &Leaves,
        scratch: &mut Scratch,
        reader: &mut Reader,
    ) -> Result<u64, Pause> {
        let Scratch { patch, builder, generated, ends, masks, forks, .. } = scratch;
        let (base, changes) = (self.before.base(), leaves.batched(leaf));
        let (around, profiles) = (leaf.rect().grown(leaves.halo(base)), base.recipe.rules.len());
        let is_generated = base.generator.get().is_some();
        let is_plain = (is_generated || self.ready.contains_key(&leaf))
            && around
                .grown(base.recipe.leap_reach())
                .leaves()
                .all(|it| leaves.batched(it).is_bare())
            && base.paging.pages_in(0, around).all(|key| !self.before.lacks_land(key));
        let ready = self.ready.get(&leaf).filter(|_| is_plain);
        let is_as_generated = is_plain
            && is_generated
            && around.leaves().all(|it| leaves.batched(it).built.is_none());
        if ready.is_none() && !is_as_generated || self.differences.len() > profiles {
            leaves.compose(around, reader, patch)?;
        }
        let leaps =
            if base.recipe.leap_halo > 0 { leaves.leaps(leaf, reader)? } else { Vec::new() };
        let baked = reader.baked_record(leaf)?;
        ends.clear();
        ends.extend(changes.ends(leaf, base).iter().chain(leaps.iter().map(|(end, _)| end)));
        let adopting = ADOPTING_WORK * u64::from(changes.cells(baked).layers().max(1));
        let (parts, work) = match ready {
            Some(parts) => (parts, adopting),
            None if is_as_generated => {
                baked.copy_parts(profiles, generated);
                (&*generated, adopting)
            }
            None => {
                let parts =
                    builder.build(patch, leaf, &base.recipe, ends, Some(changes.cells(baked)));
                (parts, building_work(patch))
            }
        };
        let (is_changed, mut work) = (!reader.record(leaf)?.equals(parts), work * profiles as u64);
        if is_changed {
            Draft { reader, overlay: &mut self.overlay }.replace_record(leaf, parts)?;
            self.records_changed = true;
        }
        // The read just above has pinned the page, so this one can't pause.
        let old = reader.record(leaf)?;
        let moved = match self.has_geometry && is_changed {
            true => moved_floors(old.cells(), Cells::new(&parts[0]), area, base),
            false => Vec::new(),
        };
        work += moved.len() as u64 * area.area() / 2;
        masks.resize_with(self.differences.len(), Vec::new);
        let profiles = self.before.profile_ids().zip(&mut self.differences).skip(self.first);
        for (own, difference) in profiles {
            let view = View { own, baked: self.before.baked_id(own) };
            let mut part = &parts[view.baked.index() + 1][..];
            let (mut differs, mut like) = (is_changed, own);
            if let Some(fork) = self.before.fork(own) {
                let filtered = forks.build(fork, patch, (leaf, &leaps), leaves, base);
                work += filtered.map_or(0, |_| building_work(patch));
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
                    masks[own.index()]
                        .iter_mut()
                        .zip(&moved)
                        .for_each(|([worse, _], it)| worse.add(it));
                }
                difference.note(leaf, &masks[like.index()]);
                if old.cluster(view) != cluster {
                    difference.clusters.push(base.paging.layout.id(leaf.origin(), 0));
                }
            }
        }
        let moved = (0..).zip(moved).filter(|(_, mask)| *mask != Mask::default());
        self.moved.extend(moved.map(|(layer, mask)| ((leaf, layer), mask)));
        Ok(work)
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

/// Lists the leaves that a change of the cells in `area` bears on.
fn include(to_build: &mut BTreeMap<Leaf, Rect>, area: Rect, leaves: &Leaves, base: &Base) {
    let reach = area.grown(leaves.halo(base)).intersection(base.paging.bounds);
    for (leaf, area) in reach.into_iter().flat_map(super::split) {
        let known = to_build.entry(leaf).or_insert(area);
        *known = known.union(area);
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
