//! The graphs of filtered profiles.
//!
//! A fork stores a leaf or a cluster only where it differs from the baked profile's, and reads that
//! one's everywhere else. So a change far from a filter's areas costs its fork nothing.

use super::draft::Draft;
use super::leaves::Leaves;
use super::{Effect, split};
use crate::base::Base;
use crate::filter::Fork;
use crate::format::RecordBuilder;
use crate::overlay::Overlay;
use crate::recipe::ProfileEnd;
use nav_core::{Budget, Cell, Cost, Dir, Leaf, LinkEnd, Patch, Pause};
use nav_hpa::{ClusterId, Graph, ParentBuilder};
use std::collections::BTreeSet;

/// The work of finding out whether a fork differs under a cluster, in units of a budget.
const LOOKING_WORK: u64 = 10;

impl Fork {
    fn factor_of(&self, effect: Effect) -> Option<f64> {
        if let Effect::Area { tag } = effect { self.factors.get(&tag).copied() } else { None }
    }

    fn link_factor(&self, end: &ProfileEnd) -> Option<f64> {
        self.factors.get(&end.tag?).copied()
    }
}

/// The leaves in which a new fork may differ.
pub(super) fn leaves_of(fork: &Fork, leaves: &Leaves, base: &Base) -> BTreeSet<Leaf> {
    let (mut found, baked_links) =
        (BTreeSet::new(), base.recipe.baked.iter().map(|it| it.end.here.leaf()));
    for leaf in leaves.changed().chain(baked_links) {
        let changes = leaves.batched(leaf);
        for (_, stamp) in
            changes.stamps().filter(|(_, stamp)| fork.factor_of(stamp.effect).is_some())
        {
            let area = stamp.outline.as_ref().map(|it| it.1).or(stamp.mask.bounds(leaf));
            let reach =
                area.and_then(|area| area.grown(base.recipe.halo).intersection(base.paging.bounds));
            found.extend(reach.into_iter().flat_map(|reach| reach.leaves()));
        }
        found.extend(
            changes
                .ends(leaf, base)
                .iter()
                .any(|end| fork.link_factor(end).is_some())
                .then_some(leaf),
        );
    }
    found
}

/// Scratch for the leaves of forks.
#[derive(Debug, Default)]
pub(super) struct ForkBuilder {
    builder: RecordBuilder,
    weighted: Vec<(crate::Tag, Cell)>,
    part: Vec<u32>,
}

impl ForkBuilder {
    /// The fork's part of the leaf whose cells `patch` holds; none if its filter names nothing there.
    pub(super) fn build(
        &mut self,
        fork: &Fork,
        patch: &Patch,
        leaf: Leaf,
        leaves: &Leaves,
        base: &Base,
    ) -> Option<&[u32]> {
        let ends = leaves.batched(leaf).ends(leaf, base);
        let areas = || {
            split(patch.rect()).flat_map(|(leaf, part)| {
                let stamps = leaves.batched(leaf).stamps();
                stamps.filter_map(move |(_, stamp)| {
                    Some((stamp, part, fork.factor_of(stamp.effect)?))
                })
            })
        };
        if areas().next().is_none() && ends.iter().all(|end| fork.link_factor(end).is_none()) {
            return None;
        }
        let mut patch = patch.clone();
        self.weighted.clear();
        for (stamp, part, factor) in areas() {
            match stamp.effect {
                Effect::Area { tag } if factor.is_finite() => stamp.mask.visit(part, |column| {
                    let cells = (0..patch.layers()).map(|layer| column.on(layer));
                    let floors =
                        cells.filter(|&cell| stamp.floors.hold(cell.layer, patch.get(cell)));
                    self.weighted.extend(floors.map(|cell| (tag, cell)));
                }),
                _ => stamp.block(part, &mut patch, base),
            }
        }
        // A tag counts once, however many of its areas overlap.
        self.weighted.sort_unstable();
        self.weighted.dedup();
        self.weighted
            .iter()
            .for_each(|&(tag, cell)| patch.scale_cost(cell, fork.factors[&tag] as f32));
        let usable = ends.iter().filter_map(|end| {
            let mut usable: LinkEnd = end.for_profile(fork.profile.index())?;
            if let Some(factor) = fork.link_factor(end) {
                usable.cost = Cost::from_f64(
                    (usable.cost.to_f64() * factor.max(1.0)).min(crate::MAX_LINK_COST),
                );
            }
            (fork.link_factor(end) != Some(f64::INFINITY)).then_some(usable)
        });
        self.builder.build_graph(
            &patch,
            leaf,
            &base.recipe,
            fork.profile.index(),
            usable,
            &mut self.part,
        );
        Some(&self.part)
    }
}

/// Gives a fork its own part of a leaf, or takes that away. Tells whether that changed anything.
pub(super) fn store_leaf(
    overlay: &mut Overlay,
    base: &Base,
    leaf: Leaf,
    slot: u32,
    part: Option<&[u32]>,
) -> bool {
    let key = base.paging.record_slot(leaf).map(|(key, _)| key);
    let key = key.filter(|&key| overlay.get((key, slot)) != part);
    key.inspect(|&key| overlay.set(key, slot, part)).is_some()
}

/// A resumable repair of a fork's upper levels, once those of its baked profile are done.
#[derive(Debug, Default)]
pub(super) struct ForkRepair {
    /// That of the clusters whose parents are listed next.
    level: u8,
    parents: Vec<ClusterId>,
    is_building: bool,
    is_built: bool,
    builder: ParentBuilder,
    words: Vec<u32>,
}

impl ForkRepair {
    pub(super) fn start(&mut self) {
        (self.level, self.is_building, self.is_built) = (0, false, false);
        self.parents.clear();
    }

    /// `shared` are the clusters that changed for the baked profile. `changed` holds the leaves that
    /// did for the fork, and gains the clusters above them.
    pub(super) fn step(
        &mut self,
        draft: &mut Draft,
        shared: &[ClusterId],
        changed: &mut Vec<ClusterId>,
        budget: &mut Budget,
    ) -> Result<(), Pause> {
        let layout = draft.layout();
        loop {
            while let Some(&id) = self.parents.last() {
                budget.check()?;
                changed.extend(self.rebuild(draft, id, budget)?.then_some(id));
                self.parents.pop();
            }
            if self.level == layout.top() {
                changed.sort_unstable();
                return Ok(());
            }
            // A parent reads its children and the clusters that border them.
            for &id in shared.iter().chain(&*changed).filter(|id| id.level == self.level) {
                let beside = Dir::STRAIGHT.map(|dir| id.offset(dir.dx(), dir.dy()));
                self.parents.extend(
                    beside
                        .into_iter()
                        .chain([id])
                        .filter(|&it| layout.holds(it))
                        .map(ClusterId::parent),
                );
            }
            self.parents.sort_unstable();
            self.parents.dedup();
            self.level += 1;
        }
    }

    /// Tells whether the levels above can see a change in the cluster.
    fn rebuild(
        &mut self,
        draft: &mut Draft,
        id: ClusterId,
        budget: &mut Budget,
    ) -> Result<bool, Pause> {
        if !self.is_building && differs_under(draft, id) {
            self.builder.start(id);
            self.words.clear();
            self.is_building = true;
        }
        if self.is_building && !self.is_built {
            self.builder.step(draft, budget, &mut self.words)?;
            self.is_built = true;
        }
        // This read pins the page, so the ones after it can't pause.
        draft.reader.cluster(id)?;
        let Some((key, slot)) =
            draft.reader.snapshot().base().paging.cluster_slot(id, draft.reader.profile())
        else {
            return Ok(false);
        };
        if draft.overlay.get((key, slot)).is_some() {
            draft.overlay.set(key, slot, None);
        }
        if self.is_built && draft.cluster(id)?.words() != self.words {
            draft.overlay.set(key, slot, Some(&self.words));
        }
        (self.is_building, self.is_built) = (false, false);
        budget.spend(LOOKING_WORK);
        self.words.clear();
        self.words.extend_from_slice(draft.cluster(id)?.interface());
        Ok(draft.reader.cluster(id)?.interface() != self.words)
    }
}

/// Whether the fork has a cluster of its own among those that `id` is built from.
fn differs_under(draft: &Draft, id: ClusterId) -> bool {
    let (own, paging) = (draft.reader.profile(), &draft.reader.snapshot().base().paging);
    let first = id.children().next().unwrap_or(id);
    let mut page = None;
    (-1..5).flat_map(|dy| (-1..5).map(move |dx| first.offset(dx, dy))).any(|child| {
        let Some((key, slot)) = paging.cluster_slot(child, own) else { return false };
        let slot =
            if child.level == 0 { (u32::from(own.0) + 1) * paging.leaves() + slot } else { slot };
        let (_, patch) = *page.insert(
            page.filter(|&(known, _)| known == key)
                .unwrap_or_else(|| (key, draft.overlay.page(key))),
        );
        patch.is_some_and(|patch| patch.get(slot).is_some())
    })
}
