//! The rules that a world's description must keep.

use super::{
    BUILT_IN_TERRAINS, Link, LinkExits, MAX_LEAF_LINK_ENDS, MAX_LINK_COST, MAX_LINKS, MAX_PROFILES,
    Profile, WorldSpec,
};
use crate::Error;
use crate::error::require;
use crate::geometry::MAX_JUMP;
use hashbrown::{HashMap, HashSet};
use nav_core::{Cell, CellCost, MAX_LAYERS, MAX_RADIUS, Rect, Terrain};
use nav_hpa::Layout;

impl WorldSpec {
    /// Checks every rule that doesn't depend on the cells. A bake does so too.
    ///
    /// # Errors
    /// [`Error::Invalid`], naming the first value that breaks a rule.
    pub fn validate(&self) -> Result<(), Error> {
        require!(!self.name.is_empty(), "the world's name is empty");
        let scales =
            [("cell_size", self.cell_size), ("units_per_metre", self.space.units_per_metre)];
        for (name, value) in scales {
            require!((1e-6..=1e6).contains(&value), "{name} is {value}; use 0.000001 to 1000000");
        }
        let origin = self.space.origin;
        require!(origin.iter().all(|axis| axis.is_finite()), "the origin {origin:?} is not finite");

        require!(
            self.terrains.iter().take(4).eq(BUILT_IN_TERRAINS) && self.terrains.len() <= 256,
            "the terrains must begin with {BUILT_IN_TERRAINS:?}, and be at most 256"
        );
        distinct("terrain", &self.terrains)?;

        let count = self.profiles.len();
        require!(count <= MAX_PROFILES, "there are {count} profiles; the most is {MAX_PROFILES}");
        require!(
            self.profiles.first().is_some_and(|first| first.name == "default"),
            "the first profile must be called \"default\""
        );
        distinct("profile", self.profiles.iter().map(|profile| &profile.name))?;
        self.profiles.iter().try_for_each(|profile| self.validate_profile(profile))?;

        distinct("link", self.links.iter().filter_map(|link| link.name.as_ref()))?;
        self.validate_markers()
    }

    /// Checks the links and markers against the `bounds` of the cells. A bake does so too.
    ///
    /// # Errors
    /// [`Error::Invalid`], naming the first link or marker that breaks a rule.
    pub fn validate_places(&self, bounds: Rect) -> Result<(), Error> {
        for marker in &self.markers {
            inside(marker.at, bounds, || format!("the marker {:?}", marker.name))?;
        }
        let count = self.links.len();
        require!(count <= MAX_LINKS, "there are {count} links; the most is {MAX_LINKS}");
        let mut ends = HashMap::new();
        for cell in self.links.iter().flat_map(|link| [link.from, link.to]) {
            Link::validate_crowding(
                cell,
                *ends.entry(cell.leaf()).and_modify(|n| *n += 1).or_insert(1),
            )?;
        }
        self.links.iter().try_for_each(|link| link.validate(bounds))
    }

    /// Checks that no cluster has too many links that leave it.
    pub(crate) fn validate_exits(&self, layout: Layout) -> Result<(), Error> {
        let exits = LinkExits::of(&self.links, layout);
        self.links.iter().try_for_each(|link| exits.validate(link))
    }

    fn validate_profile(&self, profile: &Profile) -> Result<(), Error> {
        let (name, body) = (&profile.name, &profile.body);
        let widest = (MAX_JUMP * self.cell_size - 2.0 * body.radius).max(0.0);
        for (field, value, most) in [
            ("radius", body.radius, MAX_RADIUS * self.cell_size),
            ("height", body.height, 1e6),
            ("max_slope", body.max_slope, 90.0),
            ("max_step", body.max_step, 1e6),
            ("slope_cost", body.slope_cost, 1e4),
            ("max_drop", body.max_drop, 1e3),
            ("max_jump", body.max_jump, (widest * 1e3).round() / 1e3),
        ] {
            require!(
                (0.0..=most).contains(&value),
                "profile {name:?}: {field} is {value}; use 0 to {most}"
            );
        }
        for (terrain, &cost) in &profile.costs {
            require!(
                self.terrain(terrain).is_some_and(|known| known != Terrain::BLOCKED),
                "profile {name:?} gives a cost to {terrain:?}; the terrains that can have one are {}",
                self.terrains[1..].join(", ")
            );
            require!(
                cost == f64::INFINITY || CellCost::new(cost).is_some(),
                "profile {name:?}: {terrain:?} costs {cost}; use {} to {}, or inf for impassable",
                CellCost::MIN.to_f64(),
                CellCost::MAX.to_f64()
            );
        }
        Ok(())
    }

    fn validate_markers(&self) -> Result<(), Error> {
        let names = distinct("marker", self.markers.iter().map(|marker| &marker.name))?;
        for marker in &self.markers {
            let name = &marker.name;
            for start in &marker.reachable_from {
                require!(
                    names.contains(start),
                    "the marker {name:?} must be reachable from {start:?}, which is no marker"
                );
            }
            for profile in &marker.profiles {
                require!(
                    self.profile(profile).is_some(),
                    "the marker {name:?} names {profile:?}, which is no profile"
                );
            }
        }
        Ok(())
    }
}

impl Link {
    /// Checks that the leaf of `cell` has room for `ends` link ends.
    pub(crate) fn validate_crowding(cell: Cell, ends: usize) -> Result<(), Error> {
        require!(
            ends <= MAX_LEAF_LINK_ENDS,
            "more than {MAX_LEAF_LINK_ENDS} links end in the 32 × 32 cells round {cell}"
        );
        Ok(())
    }

    /// Checks the cost, and that the ends are two cells within `bounds`.
    pub(crate) fn validate(&self, bounds: Rect) -> Result<(), Error> {
        let this = || match &self.name {
            Some(name) => format!("the link {name:?}"),
            None => format!("the link from {} to {}", self.from, self.to),
        };
        require!(
            (0.0..=MAX_LINK_COST).contains(&self.cost),
            "{} costs {}; use 0 to {MAX_LINK_COST}",
            this(),
            self.cost
        );
        require!(self.from != self.to, "{} ends where it begins", this());
        inside(self.from, bounds, this)?;
        inside(self.to, bounds, this)
    }
}

fn inside(cell: Cell, bounds: Rect, owner: impl Fn() -> String) -> Result<(), Error> {
    let Rect { x0, y0, x1, y1 } = bounds;
    require!(
        bounds.contains(cell),
        "{}: {cell} lies outside the world, which is [{x0}, {y0}] to [{x1}, {y1}]",
        owner()
    );
    let top = MAX_LAYERS - 1;
    require!(cell.layer <= top, "{}: {cell} lies above the highest layer, {top}", owner());
    Ok(())
}

fn distinct<'a>(
    kind: &str,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<HashSet<&'a String>, Error> {
    let mut seen = HashSet::new();
    for name in names {
        require!(!name.is_empty(), "a {kind} has an empty name");
        require!(seen.insert(name), "two {kind}s are called {name:?}");
    }
    Ok(seen)
}
