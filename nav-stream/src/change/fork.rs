//! The leaves of filtered profiles.
//!
//! A fork stores a leaf or a cluster only where it differs from the baked profile's, and reads that
//! one's everywhere else. So a change far from a filter's areas costs its fork nothing.

use super::leaves::Leaves;
use super::{Effect, split};
use crate::base::Base;
use crate::filter::Fork;
use crate::format::RecordBuilder;
use crate::overlay::Overlay;
use crate::recipe::ProfileEnd;
use nav_core::{Cell, Cost, Leaf, LinkEnd, Patch, Surface};
use std::collections::BTreeSet;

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
            let reach = area.and_then(|area| {
                area.grown(leaves.halo(base).max(base.recipe.leap_reach()))
                    .intersection(base.paging.bounds)
            });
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
        (leaf, leaps): (Leaf, &[(ProfileEnd, Surface)]),
        leaves: &Leaves,
        base: &Base,
    ) -> Option<&[u32]> {
        let ends = leaves.batched(leaf).ends(leaf, base);
        let closes = |effect| fork.factor_of(effect) == Some(f64::INFINITY);
        let open = leaps.iter().filter(|(leap, takeoff)| !leaves.bars(&leap.end, *takeoff, closes));
        let open: Vec<_> = open.map(|(leap, _)| leap).collect();
        let areas = || {
            split(patch.rect()).flat_map(|(leaf, part)| {
                let stamps = leaves.batched(leaf).stamps();
                stamps.filter_map(move |(_, stamp)| {
                    Some((stamp, part, fork.factor_of(stamp.effect)?))
                })
            })
        };
        if areas().next().is_none()
            && open.len() == leaps.len()
            && ends.iter().all(|end| fork.link_factor(end).is_none())
        {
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
        let usable = ends.iter().chain(open).filter_map(|end| {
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
