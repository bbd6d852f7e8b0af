//! Filters: what one query or agent may not enter, and what it would rather avoid.

use crate::error::require;
use crate::{Error, MAX_COST_FACTOR, ProfileId};
use nav_core::CellCost;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use twox_hash::XxHash3_128;

/// The lowest factor of a filter's cost.
const MIN_FACTOR: f64 = 0.01;

/// What a [`Filter`] knows an area by. A link's tag is that of its kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tag(u64);

impl Tag {
    /// The tag called `name`. It is the same in every world and on every machine.
    pub fn new(name: &str) -> Self {
        // Every JSON reader holds a number of 53 bits exactly.
        Self(XxHash3_128::oneshot(name.as_bytes()) as u64 >> 11)
    }
}

/// Closes the areas and links of some tags, and weights others. See
/// [`World::filtered`](crate::World::filtered).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Filter {
    /// A body keeps its radius from these areas, as from obstacles, and takes none of these links.
    pub closed: BTreeSet<String>,
    /// Factors from 0.01 to [`MAX_COST_FACTOR`]. Those of different tags multiply where their areas
    /// overlap. A link never gets cheaper.
    pub costs: BTreeMap<String, f64>,
}

impl Filter {
    /// The same filter, which also closes `tag`.
    #[must_use]
    pub fn closing(mut self, tag: impl Into<String>) -> Self {
        self.closed.insert(tag.into());
        self
    }

    /// The same filter, which also multiplies the costs of `tag` by `factor`.
    #[must_use]
    pub fn weighting(mut self, tag: impl Into<String>, factor: f64) -> Self {
        self.costs.insert(tag.into(), factor);
        self
    }

    /// Whether it names no tag.
    pub fn is_empty(&self) -> bool {
        self.closed.is_empty() && self.costs.is_empty()
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        self.closed.iter().chain(self.costs.keys())
    }
}

/// A profile under a filter.
#[derive(Debug)]
pub(crate) struct Fork {
    pub(crate) profile: ProfileId,
    pub(crate) filter: Filter,
    /// Each tag's factor, which is infinite if it is closed.
    pub(crate) factors: BTreeMap<Tag, f64>,
    pub(crate) min_cost: CellCost,
}

impl Fork {
    /// `min_cost` is that of the profile by itself.
    pub(crate) fn new(
        profile: ProfileId,
        filter: &Filter,
        min_cost: CellCost,
    ) -> Result<Self, Error> {
        for (name, factor) in &filter.costs {
            require!(
                (MIN_FACTOR..=MAX_COST_FACTOR).contains(factor),
                "the factor of the tag {name:?} is {factor:?}; use {MIN_FACTOR} to {MAX_COST_FACTOR}"
            );
        }
        let weighted = filter.costs.iter().map(|(name, &factor)| (Tag::new(name), factor));
        let closed = filter.closed.iter().map(|name| (Tag::new(name), f64::INFINITY));
        let factors: BTreeMap<_, _> = weighted.chain(closed).collect();
        let discount: f64 = factors.values().filter(|&&factor| factor < 1.0).product();
        // A thousandth less allows for the rounding of each cell's cost.
        let lowest = CellCost::new(min_cost.to_f64() * discount - 0.001).unwrap_or(CellCost::MIN);
        Ok(Self {
            profile,
            filter: filter.clone(),
            factors,
            min_cost: if discount < 1.0 { lowest } else { min_cost },
        })
    }
}
