//! What a game puts on its entities. Removing one takes the entity out of the navigation.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::{GlobalTransform, Transform};
use nav_agent::{AgentId, AgentOptions, AgentState};
use worldnav_scene::Solid;

/// Leads an entity to its [`NavTarget`]. Lengths in the options are in Bevy's units, and the
/// entity's translation is taken as the world position of its feet.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, NavStatus)]
pub struct NavAgent(pub AgentOptions);

impl NavAgent {
    /// The default options, at `speed` units a second.
    pub fn with_speed(speed: f32) -> Self {
        Self(AgentOptions::with_speed(speed.into()))
    }
}

/// Where a [`NavAgent`] heads for. Without one, it stands.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct NavTarget(pub Vec3);

/// A [`NavAgent`] as of the last frame. The plugin writes it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavStatus {
    /// The navigator's handle, for orders such as a chase. There is none before the first frame.
    pub id: Option<AgentId>,
    /// What it is doing.
    pub state: AgentState,
    /// How it wants to move, avoidance included: what a game's own physics should apply.
    pub velocity: Vec3,
}

impl Default for NavStatus {
    fn default() -> Self {
        Self { id: None, state: AgentState::Waiting, velocity: Vec3::ZERO }
    }
}

/// Keeps the world round an entity in memory. Agents far from every anchor move coarsely.
#[derive(Component, Clone, Copy, Debug)]
#[require(Transform)]
pub struct NavAnchor {
    /// Its reach.
    pub radius: f32,
}

/// Blocks the ground under an entity, and moves, turns and scales with it.
#[derive(Component, Clone, Copy, Debug)]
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

    pub(crate) fn solid(&self, transform: &GlobalTransform) -> Solid {
        let edge = |axis: Vec3| transform.affine().transform_vector3(axis * self.size);
        Solid {
            centre: transform.translation().as_dvec3().into(),
            edges: Vec3::AXES.map(|axis| edge(axis).as_dvec3().into()),
            round: self.round,
            cost: self.cost.map(f64::from),
        }
    }
}
