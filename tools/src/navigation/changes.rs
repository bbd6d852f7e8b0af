//! Changes as 3D shapes and links between points.

use super::{Navigation, Volume, cell_side, finite, invalid, variant};
use nav_agent::{AgentError, Applied, Error};
use nav_core::{Cell, LinkId, MAX_LAYERS, Rect, Terrain};
use nav_stream::{Change, Effect, Floors, Obstacle, ObstacleId, ProfileId, Tag};

/// Metres within which a floor is level with a volume's top, and so lies on it and not in it.
const FLUSH: f64 = 0.05;

/// What a [`Volume`] does.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    /// It blocks the floors on which a body would meet it: a crate, a cart.
    Obstacle,
    /// It multiplies the cost of those floors by a factor from 1 to 650: a fire.
    Cost(f64),
    /// It gives the floors in it a tag. That affects only the filters that name the tag.
    Area(String),
    /// Its top is a floor of this terrain: a drawbridge, a platform.
    Ground(String),
}

/// A way between two points that is no walk: a ladder, a ferry, a teleporter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Link {
    /// Where it begins.
    pub from: [f64; 3],
    /// Where it ends.
    pub to: [f64; 3],
    /// The length of a walk that takes as long. Default none: the distance between its ends.
    pub cost: Option<f64>,
    /// Whether it also leads back. Default false.
    pub two_way: bool,
    /// What filters and a profile's `link_kinds` know it by. Default none.
    pub tag: Option<String>,
}

impl Link {
    /// A one-way link that everyone may take.
    pub fn new(from: [f64; 3], to: [f64; 3]) -> Self {
        Self { from, to, cost: None, two_way: false, tag: None }
    }
}

/// Changes, which take effect at the next update or commit. Each method fails for a stale handle,
/// and for a number that is NaN or out of range.
impl Navigation {
    /// Adds a volume in any role.
    ///
    /// # Errors
    /// Also for ground of an unknown terrain, or where 15 floors lie above one another already.
    pub fn add_volume(&mut self, volume: Volume, role: Role) -> Result<ObstacleId, Error> {
        let obstacle = self.obstacle(&volume, self.effect(role)?, None)?;
        self.navigator.add_obstacle(obstacle)
    }

    /// Adds a volume that blocks.
    pub fn add_obstacle(&mut self, volume: Volume) -> Result<ObstacleId, Error> {
        self.add_volume(volume, Role::Obstacle)
    }

    /// Adds a volume that filters know by `tag`.
    pub fn add_area(&mut self, volume: Volume, tag: &str) -> Result<ObstacleId, Error> {
        self.add_volume(volume, Role::Area(tag.into()))
    }

    /// Gives a volume another place or shape. It keeps its role.
    pub fn move_volume(&mut self, id: ObstacleId, volume: Volume) -> Result<(), Error> {
        let effect = self.navigator.world().obstacle(id).map(|it| it.effect).unwrap_or_default();
        let obstacle = self.obstacle(&volume, effect, Some(id))?;
        self.order(Change::SetObstacle { id, obstacle })
    }

    /// Replaces a volume and its role.
    pub fn set_volume(&mut self, id: ObstacleId, volume: Volume, role: Role) -> Result<(), Error> {
        let obstacle = self.obstacle(&volume, self.effect(role)?, Some(id))?;
        self.order(Change::SetObstacle { id, obstacle })
    }

    /// Removes a volume.
    pub fn remove_volume(&mut self, id: ObstacleId) -> Result<(), Error> {
        self.order(Change::RemoveObstacle(id))
    }

    /// Adds a link between the nearest places to stand at its ends.
    ///
    /// # Errors
    /// Also if no floor is near an end. Commit the ground that it ends on first.
    pub fn add_link(&mut self, link: Link) -> Result<LinkId, Error> {
        let link = self.link(link)?;
        variant!(Applied::Link, self.navigator.apply(Change::AddLink(link)))
    }

    /// Replaces an added link.
    pub fn set_link(&mut self, id: LinkId, link: Link) -> Result<(), Error> {
        let link = self.link(link)?;
        self.order(Change::SetLink { id, link })
    }

    /// The baked link called `name`.
    pub fn link_named(&self, name: &str) -> Option<LinkId> {
        self.navigator.world().link_named(name)
    }

    /// Switches a baked or added link on or off.
    pub fn switch_link(&mut self, id: LinkId, enabled: bool) -> Result<(), Error> {
        self.order(Change::SwitchLink { id, enabled })
    }

    /// Removes an added link.
    pub fn remove_link(&mut self, id: LinkId) -> Result<(), Error> {
        self.order(Change::RemoveLink(id))
    }

    /// Has every change take effect now, however long that takes.
    ///
    /// # Errors
    /// If a file can't be read. The changes then go on waiting.
    pub fn commit(&mut self) -> Result<(), Error> {
        self.navigator.commit()
    }

    /// Ground gets its layer and height later.
    fn effect(&self, role: Role) -> Result<Effect, Error> {
        Ok(match role {
            Role::Obstacle => Effect::Block,
            Role::Cost(factor) => Effect::Cost { factor },
            Role::Area(tag) => Effect::Area { tag: Tag::new(&tag) },
            Role::Ground(name) => {
                let terrain = self.spec().terrain(&name).ok_or(AgentError::UnknownTerrain(name))?;
                Effect::Ground { terrain, layer: 0, height: None }
            }
        })
    }

    /// `own` is the obstacle that it replaces.
    fn obstacle(
        &mut self,
        volume: &Volume,
        effect: Effect,
        own: Option<ObstacleId>,
    ) -> Result<Obstacle, Error> {
        let (shape, [bottom, top]) = volume.in_cells(self.spec())?;
        let body = self.spec().profiles[0].body;
        let under = match effect {
            Effect::Ground { terrain, .. } => {
                let effect = self.ground(shape.bounds(), terrain, top as f32, own)?;
                return Ok(Obstacle::new(shape).with_effect(effect));
            }
            Effect::Block | Effect::Cost { .. } => body.height,
            // A body's middle decides whether it is in an area, so that one upstairs stays there.
            _ => body.max_step.max(body.height / 2.0),
        };
        let highest = (top - FLUSH).max(bottom.midpoint(top) + FLUSH);
        let floors = Floors::Heights { min: (bottom - under) as f32, max: highest as f32 };
        Ok(Obstacle::new(shape).with_effect(effect).on(floors))
    }

    /// Ground at `height` metres, on the lowest layer that no other floor in `area` is on. A flat
    /// map has no heights, so there ground that is level with it replaces it.
    pub(super) fn ground(
        &mut self,
        area: Rect,
        terrain: Terrain,
        height: f32,
        own: Option<ObstacleId>,
    ) -> Result<Effect, Error> {
        let world = self.navigator.world();
        let (mut taken, mut old, mut is_flat) = (0_u16, None, true);
        for (id, other) in world.obstacles() {
            let Effect::Ground { layer, height: level, .. } = other.effect else { continue };
            if Some(id) == own {
                old = Some((layer, level));
            } else if level != Some(height) && other.shape.bounds().intersection(area).is_some() {
                taken |= 1 << layer;
            }
        }
        let near = area.grown(1).intersection(world.bounds());
        self.searcher.read(|reader| {
            for column in near.into_iter().flat_map(Rect::cells) {
                for layer in 0..nav_core::Grid::tile(reader, column.leaf())?.layers() {
                    let surface = reader.surface(column.on(layer))?;
                    let is_floor = surface.height.is_some() || surface.terrain != Terrain::BLOCKED;
                    taken |= u16::from(is_floor && old != Some((layer, surface.height))) << layer;
                    is_flat &= surface.height.is_none();
                }
            }
            Ok(())
        })?;
        if is_flat && f64::from(height.abs()) <= self.spec().profiles[0].body.max_step {
            return Ok(Effect::Ground { terrain, layer: 0, height: None });
        }
        match taken.trailing_ones() as u8 {
            layer @ ..MAX_LAYERS => Ok(Effect::Ground { terrain, layer, height: Some(height) }),
            _ => Err(invalid(format!("{MAX_LAYERS} floors lie above one another there already"))),
        }
    }

    fn link(&mut self, link: Link) -> Result<nav_stream::Link, Error> {
        let (from, to) = (self.cell_at(link.from)?, self.cell_at(link.to)?);
        let gaps = link.from.iter().zip(link.to).map(|(from, to)| (to - from) * (to - from));
        let cost = link.cost.unwrap_or_else(|| gaps.sum::<f64>().sqrt());
        let mut in_cells = nav_stream::Link::new(from, to, cost / cell_side(self.spec()));
        (in_cells.two_way, in_cells.kind) = (link.two_way, link.tag);
        Ok(in_cells)
    }

    /// The cell of the nearest place to stand.
    pub(super) fn cell_at(&mut self, point: [f64; 3]) -> Result<Cell, Error> {
        finite(point)?;
        self.searcher.set_profile(ProfileId::DEFAULT)?;
        let stand = self.searcher.read(|reader| reader.stand_near(point, None))?;
        Ok(stand.ok_or(AgentError::NoFloor(point))?.cell)
    }
}
