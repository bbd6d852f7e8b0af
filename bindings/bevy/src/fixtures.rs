//! The components that follow their entity's place. Removing one takes it out of the world.

use crate::ledger::{Ledger, Ledgers};
use crate::{NavFailure, Navigation, triple};
use bevy_ecs::prelude::*;
use bevy_math::{Affine3A, Vec3};
use bevy_transform::prelude::{Transform, TransformHelper};
use worldnav::nav_core::Up;
use worldnav::{Fixture, Link, Placement, Role, Volume};

/// Keeps the world round an entity in memory. Agents far from every anchor move coarsely.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
pub struct NavAnchor {
    /// Its reach.
    pub radius: f32,
}

/// Blocks the ground under an entity, and moves, turns and scales with it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavObstacle {
    /// Its whole extent, round the entity's origin. Without height it stands on every floor.
    pub size: Vec3,
    /// Whether it is an upright cylinder, or else a box.
    pub round: bool,
    /// The factor by which it makes the ground dearer, from 1 to 650. With none, it blocks.
    pub cost: Option<f32>,
}

impl NavObstacle {
    /// A box.
    pub fn cuboid(size: Vec3) -> Self {
        Self { size, round: false, cost: None }
    }

    /// An upright cylinder as wide as `size` is on its longer side.
    pub fn cylinder(size: Vec3) -> Self {
        Self { round: true, ..Self::cuboid(size) }
    }

    /// The same shape, which makes the ground dearer and doesn't block it.
    #[must_use]
    pub fn with_cost(self, factor: f32) -> Self {
        Self { cost: Some(factor), ..self }
    }
}

/// Gives the floors in a box a tag. That affects only the filters that name the tag.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavArea {
    /// What filters know it by. Many areas may share one.
    pub tag: String,
    /// As for a [`NavObstacle`].
    pub size: Vec3,
    /// Whether it is an upright cylinder, or else a box. Default false.
    pub round: bool,
}

impl NavArea {
    /// A box round the entity's origin.
    pub fn new(tag: impl Into<String>, size: Vec3) -> Self {
        Self { tag: tag.into(), size, round: false }
    }
}

/// A way between two points that is no walk: a ladder, a jump, a teleporter.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct NavLink {
    /// Where it begins, relative to the entity.
    pub from: Vec3,
    /// Where it ends.
    pub to: Vec3,
    /// Whether it also leads back. Default false.
    pub two_way: bool,
    /// The length of a walk that takes as long. Default none: the distance between its ends.
    pub cost: Option<f32>,
    /// What filters know it by. Default none.
    pub tag: Option<String>,
}

impl NavLink {
    /// A one-way link that everyone may take.
    pub fn new(from: Vec3, to: Vec3) -> Self {
        Self { from, to, two_way: false, cost: None, tag: None }
    }
}

/// An entity's place, as the world sees it.
pub(crate) struct Place {
    pub(crate) global: Affine3A,
    pub(crate) inward: Placement,
    pub(crate) up: Up,
}

impl Place {
    pub(crate) fn point(&self, local: Vec3) -> [f64; 3] {
        self.inward.point(triple(self.global.transform_point3(local)))
    }

    pub(crate) fn edges(&self, size: Vec3) -> [[f64; 3]; 3] {
        Vec3::AXES
            .map(|axis| self.inward.vector(triple(self.global.transform_vector3(axis * size))))
    }

    fn volume(&self, size: Vec3, round: bool) -> Volume {
        Volume::around(self.point(Vec3::ZERO), self.edges(size), round, self.up)
    }
}

pub(crate) trait Fixed: Component + Clone + PartialEq {
    fn ledger(ledgers: &mut Ledgers) -> &mut Ledger<Self>;
    fn fixture(&self, place: &Place) -> Fixture;
}

impl Fixed for NavAnchor {
    fn ledger(ledgers: &mut Ledgers) -> &mut Ledger<Self> {
        &mut ledgers.anchors
    }

    fn fixture(&self, place: &Place) -> Fixture {
        Fixture::Anchor(place.point(Vec3::ZERO), place.inward.length(self.radius.into()))
    }
}

impl Fixed for NavObstacle {
    fn ledger(ledgers: &mut Ledgers) -> &mut Ledger<Self> {
        &mut ledgers.obstacles
    }

    fn fixture(&self, place: &Place) -> Fixture {
        let role = self.cost.map_or(Role::Obstacle, |factor| Role::Cost(factor.into()));
        Fixture::Volume(place.volume(self.size, self.round), role)
    }
}

impl Fixed for NavArea {
    fn ledger(ledgers: &mut Ledgers) -> &mut Ledger<Self> {
        &mut ledgers.areas
    }

    fn fixture(&self, place: &Place) -> Fixture {
        Fixture::Volume(place.volume(self.size, self.round), Role::Area(self.tag.clone()))
    }
}

impl Fixed for NavLink {
    fn ledger(ledgers: &mut Ledgers) -> &mut Ledger<Self> {
        &mut ledgers.links
    }

    fn fixture(&self, place: &Place) -> Fixture {
        let mut link = Link::new(place.point(self.from), place.point(self.to));
        link.cost = self.cost.map(|cost| place.inward.length(cost.into()));
        (link.two_way, link.tag) = (self.two_way, self.tag.clone());
        Fixture::Link(link)
    }
}

pub(crate) fn sync<C: Fixed>(
    navigation: ResMut<Navigation>,
    query: Query<(Entity, &C)>,
    transforms: TransformHelper,
    mut failures: MessageWriter<NavFailure>,
) {
    let Navigation { scene, ledgers, to_level, .. } = navigation.into_inner();
    let (ledger, inward, up) = (C::ledger(ledgers), scene.inward, scene.baked_space().up);
    ledger.retain(&mut scene.nav, |entity| query.contains(entity));
    for (entity, component) in &query {
        // An entity's `GlobalTransform` is a frame old here, and at the origin if it is new.
        let Ok(transform) = transforms.compute_global_transform(entity) else { continue };
        let place = Place { global: transform.affine(), inward, up };
        let state = (*to_level * place.global, component);
        failures.write_batch(
            ledger.sync(&mut scene.nav, entity, state, || Ok(component.fixture(&place))),
        );
    }
}
