//! What a world is, apart from its cells.

mod exits;
mod validate;

pub(crate) use exits::LinkExits;

use crate::Error;
use crate::error::require;
use nav_core::{
    Body, Cell, CellCost, Cost, LinkEnd, LinkId, Rect, Rules, Space, Terrain, Transform,
};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The most profiles in one world.
pub const MAX_PROFILES: usize = 32;
/// The most links in one world, baked and added, on or off.
pub const MAX_LINKS: usize = 65_536;
/// The most link ends in one leaf of 32×32 cells. Its table of distances grows with their square.
pub const MAX_LEAF_LINK_ENDS: usize = 256;
/// The most links with just one end in the same cluster, of 128×128 cells or any larger size.
pub const MAX_CLUSTER_LINKS: usize = 4096;
/// The most that a link may cost.
pub const MAX_LINK_COST: f64 = 1e9;

/// The names of the terrains that every world has, by [`Terrain`].
const BUILT_IN_TERRAINS: [&str; 4] = ["blocked", "ground", "swamp", "water"];

/// Picks one of a world's profiles: its index in [`WorldSpec::profiles`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct ProfileId(pub u8);

impl ProfileId {
    /// The profile `default`, which every world has.
    pub const DEFAULT: Self = Self(0);

    /// Its index in [`WorldSpec::profiles`].
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Everything about a world but its cells. A baked world keeps it in its manifest.
///
/// ```
/// use nav_stream::{Profile, WorldSpec};
///
/// let mut spec = WorldSpec::new("overworld");
/// let road = spec.add_terrain("road")?;
/// let mut cart = Profile::new("cart");
/// cart.body.radius = 1.5;
/// cart.costs.insert("road".into(), 0.5);
/// spec.profiles.push(cart);
/// spec.validate()?;
/// assert_eq!(spec.terrain("road"), Some(road));
/// # Ok::<(), nav_stream::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WorldSpec {
    /// The world's identity, which saves carry. Default `world`.
    pub name: String,
    /// The side of a cell, in metres. Default 1.
    pub cell_size: f64,
    /// How the world lies in the engine's coordinates.
    pub space: Space,
    /// The name of each [`Terrain`]: `blocked`, `ground`, `swamp`, `water`, then the world's own.
    pub terrains: Vec<String>,
    /// The kinds of agent, each of which gets a graph of its own. The first is `default`.
    pub profiles: Vec<Profile>,
    /// The baked links. Each one's [`LinkId`] is its index here.
    pub links: Vec<Link>,
    /// Named places.
    pub markers: Vec<Marker>,
}

impl Default for WorldSpec {
    fn default() -> Self {
        Self::new("world")
    }
}

impl WorldSpec {
    /// A world of 1 m cells with the built-in terrains and the profile `default`.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            cell_size: 1.0,
            space: Space::default(),
            terrains: BUILT_IN_TERRAINS.map(String::from).into(),
            profiles: vec![Profile::default()],
            links: Vec::new(),
            markers: Vec::new(),
        }
    }

    /// Converts between cells and the engine's coordinates.
    pub fn transform(&self) -> Transform {
        Transform::new(self.space, self.cell_size)
    }

    /// The cells between two corners on the engine's level axes.
    ///
    /// # Errors
    /// [`Error::Invalid`] for a NaN, or corners that have no room between them.
    pub fn cells_between(&self, corners: [[f64; 2]; 2]) -> Result<Rect, Error> {
        let [a, b] = corners;
        require!(
            (0..2).all(|axis| (a[axis] - b[axis]).is_normal()),
            "the extent {corners:?} has no area; give two opposite corners"
        );
        // Whichever of the last two axes is up is ignored.
        let points = corners.map(|[x, other]| self.transform().to_point([x, other, other]));
        Ok(crate::geometry::cells_under(crate::geometry::extent(
            &points.map(|it| [it.x, it.y, 0.0]),
        )))
    }

    /// The terrain called `name`.
    pub fn terrain(&self, name: &str) -> Option<Terrain> {
        let index = self.terrains.iter().position(|terrain| terrain == name)?;
        index.try_into().ok().map(Terrain)
    }

    /// The terrain called `name`, which is added if it is new.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the world has 256 terrains already.
    pub fn add_terrain(&mut self, name: &str) -> Result<Terrain, Error> {
        if let Some(known) = self.terrain(name) {
            return Ok(known);
        }
        let index = self.terrains.len();
        require!(index < 256, "no room for the terrain {name:?}: a world has at most 256");
        self.terrains.push(name.to_owned());
        Ok(Terrain(index as u8))
    }

    /// The profile called `name`.
    pub fn profile(&self, name: &str) -> Option<ProfileId> {
        let index = self.profiles.iter().position(|profile| profile.name == name)?;
        index.try_into().ok().map(ProfileId)
    }

    /// The ids of all profiles, in order.
    pub fn profile_ids(&self) -> impl Iterator<Item = ProfileId> + use<> {
        (0..self.profiles.len() as u8).map(ProfileId)
    }

    /// The marker called `name`.
    pub fn marker(&self, name: &str) -> Option<&Marker> {
        self.markers.iter().find(|marker| marker.name == name)
    }

    /// The movement rules of `profile` in this world.
    pub fn rules(&self, profile: &Profile) -> Rules {
        let mut rules = Rules::new(&profile.body, self.cell_size);
        rules.set_profile(self.profile(&profile.name).unwrap_or_default().index());
        for (id, name) in (0..=u8::MAX).zip(&self.terrains) {
            match profile.costs.get(name) {
                Some(&cost) => rules.set_cost(Terrain(id), CellCost::new(cost)),
                None if id > Terrain::WATER.0 => {
                    rules.set_cost(Terrain(id), Some(CellCost::GROUND));
                }
                None => {}
            }
        }
        rules
    }
}

/// A kind of agent: its body, what it pays for each terrain, and the links that it may take.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Profile {
    /// Unique in its world.
    pub name: String,
    /// Its size and what it can climb.
    pub body: Body,
    /// Costs by terrain name, from 0.001 to 10,000, or infinite for impassable. A terrain that
    /// isn't listed costs 1, except `water`, which is impassable.
    pub costs: BTreeMap<String, f64>,
    /// The kinds of link that it may take; none for every kind, which is the default. Links of no
    /// kind are open to all.
    pub link_kinds: Option<Vec<String>>,
}

impl Default for Profile {
    fn default() -> Self {
        Self::new("default")
    }
}

impl Profile {
    /// A profile with the default body and costs.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), body: Body::default(), costs: BTreeMap::new(), link_kinds: None }
    }

    /// Whether it jumps or drops.
    pub fn leaps(&self) -> bool {
        self.body.max_jump > 0.0 || self.body.max_drop > self.body.max_step
    }

    /// Whether `link` is enabled and of a kind that the profile may take.
    pub fn may_take(&self, link: &Link) -> bool {
        let allowed = |(kinds, kind): (&Vec<String>, _)| kinds.contains(kind);
        link.enabled && self.link_kinds.as_ref().zip(link.kind.as_ref()).is_none_or(allowed)
    }
}

/// A way between two cells that is no walk: a door, ladder, ferry or teleporter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Link {
    /// Where it begins.
    pub from: Cell,
    /// Where it ends.
    pub to: Cell,
    /// The whole cost of taking it, in steps over plain ground: 0 to [`MAX_LINK_COST`].
    pub cost: f64,
    /// Whether it also leads back. Default false.
    pub two_way: bool,
    /// What [`Profile::link_kinds`] refers to. Default none.
    pub kind: Option<String>,
    /// A name to find it by, unique among baked links. Default none.
    pub name: Option<String>,
    /// Whether it can be taken. Default true.
    pub enabled: bool,
}

impl Link {
    /// A one-way link that every profile may take.
    pub fn new(from: Cell, to: Cell, cost: f64) -> Self {
        Self { from, to, cost, two_way: false, kind: None, name: None, enabled: true }
    }

    /// Both ends as searches see them, the one at `from` first.
    pub(crate) fn ends(&self, id: LinkId) -> [LinkEnd; 2] {
        LinkEnd::pair(id, self.from, self.to, Cost::from_f64(self.cost), self.two_way)
    }
}

/// A named place, such as a spawn point or a quest's goal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Marker {
    /// Unique in its world.
    pub name: String,
    /// Where it stands.
    pub at: Cell,
    /// The markers from which verifying the world must find a route to this one. Default none.
    pub reachable_from: Vec<String>,
    /// The profiles that need those routes. Default: `default` alone.
    pub profiles: Vec<String>,
}

impl Marker {
    /// A marker that needn't be reachable.
    pub fn new(name: impl Into<String>, at: Cell) -> Self {
        let profiles = vec![Profile::default().name];
        Self { name: name.into(), at, reachable_from: Vec::new(), profiles }
    }
}
