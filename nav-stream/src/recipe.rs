//! A world's description, in the form that leaves are built from.

use crate::format::{LeafRecord, Parts, blocked_parts};
use crate::{Link, Profile, ProfileId, Tag, WorldSpec};
use nav_core::{CellCost, LEAF_SIDE, Leaf, LinkEnd, LinkId, Rules, ShortcutTree};
use std::sync::Arc;

/// For each profile, the links that are cheaper than walking.
pub(crate) type Shortcuts = Arc<[ShortcutTree]>;

/// One end of a link, and who may take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ProfileEnd {
    pub(crate) end: LinkEnd,
    /// A bit for each profile.
    profiles: u32,
    /// That of the link's kind.
    pub(crate) tag: Option<Tag>,
}

impl ProfileEnd {
    /// Both ends of `link`, the one at its start first.
    pub(crate) fn pair(id: LinkId, link: &Link, spec: &WorldSpec) -> [Self; 2] {
        let bits = spec.profiles.iter().map(|profile| u32::from(profile.may_take(link)));
        let profiles = bits.rfold(0, |profiles, bit| profiles << 1 | bit);
        let tag = link.kind.as_deref().map(Tag::new);
        link.ends(id).map(|end| Self { end, profiles, tag })
    }

    /// An end that is one profile's alone.
    pub(crate) fn of(end: LinkEnd, profile: usize) -> Self {
        Self { end, profiles: 1 << profile, tag: None }
    }

    pub(crate) fn for_profile(&self, profile: usize) -> Option<LinkEnd> {
        (self.profiles >> profile & 1 == 1).then_some(self.end)
    }
}

#[derive(Debug)]
pub(crate) struct Recipe {
    /// The format of the world's files. Portals are chosen as that version chose them.
    pub(crate) version: u16,
    /// By profile, as is the next.
    pub(crate) rules: Vec<Rules>,
    pub(crate) min_costs: Vec<CellCost>,
    /// How many cells round a leaf bear on its record.
    pub(crate) halo: i32,
    /// The same in a world that has measured surfaces, or gets some in play.
    pub(crate) measured_halo: i32,
    /// How much farther the cells lie that bear on its jumps and drops; 0 if no profile has any.
    pub(crate) leap_halo: i32,
    /// Whether any surface was measured against a heightmap or a mesh.
    pub(crate) is_measured: bool,
    /// Whether any profile pays for slopes, so that the cells must keep them.
    pub(crate) charges_slopes: bool,
    /// The parts of a leaf in which all is blocked.
    pub(crate) blocked: Parts,
    /// The ends of the baked links, sorted by leaf.
    pub(crate) baked: Vec<ProfileEnd>,
}

impl Recipe {
    /// `spec` must be valid.
    pub(crate) fn new(spec: &WorldSpec, is_measured: bool, version: u16) -> Self {
        let rules: Vec<_> = spec.profiles.iter().map(|profile| spec.rules(profile)).collect();
        let links = (0..).map(LinkId).zip(&spec.links);
        let mut baked: Vec<_> =
            links.flat_map(|(id, link)| ProfileEnd::pair(id, link, spec)).collect();
        baked.sort_by_key(|baked| baked.end.here.leaf());
        let halo = |is_measured| rules.iter().map(|it| it.halo_for(is_measured)).max().unwrap_or(0);
        Self {
            version,
            min_costs: rules.iter().map(Rules::min_cost).collect(),
            halo: halo(is_measured),
            measured_halo: halo(true),
            leap_halo: if spec.profiles.iter().any(Profile::leaps) { 2 * LEAF_SIDE } else { 0 },
            is_measured,
            charges_slopes: spec.profiles.iter().any(|profile| profile.body.slope_cost > 0.0),
            blocked: blocked_parts(rules.len()),
            rules,
            baked,
        }
    }

    /// The ends of baked links in `leaf`.
    pub(crate) fn baked_ends(&self, leaf: Leaf) -> &[ProfileEnd] {
        let rest = &self.baked[self.baked.partition_point(|baked| baked.end.here.leaf() < leaf)..];
        &rest[..rest.partition_point(|baked| baked.end.here.leaf() == leaf)]
    }

    /// How far a leap may pass from either of its ends; 0 if there are none.
    pub(crate) fn leap_reach(&self) -> i32 {
        self.leap_halo / 2
    }

    /// The ends of the jumps and drops that a leaf was built with.
    pub(crate) fn leaps_in(&self, record: LeafRecord) -> impl Iterator<Item = ProfileEnd> {
        let profiles = if self.leap_halo > 0 { self.rules.len() } else { 0 };
        (0..profiles).flat_map(move |profile| {
            let ends = record.tile(ProfileId(profile as u8)).links();
            ends.filter(|end| end.id.leap().is_some()).map(move |end| ProfileEnd::of(end, profile))
        })
    }

    /// The shortcuts of a world whose links have these `ends`.
    pub(crate) fn shortcuts(&self, ends: &[ProfileEnd]) -> Shortcuts {
        let of_profile = |(profile, &min_cost): (usize, &CellCost)| {
            let usable = ends.iter().filter_map(|end| end.for_profile(profile));
            ShortcutTree::new(usable.filter_map(|end| end.shortcut(min_cost)).collect())
        };
        self.min_costs.iter().enumerate().map(of_profile).collect()
    }
}
