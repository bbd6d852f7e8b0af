//! What makes an entity an agent, and what it learns. Removing a component undoes it.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::components::Transform;
use worldnav::nav_agent::{AgentId, AgentOptions, AgentState};

/// Leads an entity to its [`NavTarget`](crate::NavTarget) or [`NavOrder`](crate::NavOrder). Lengths
/// in the options are in Bevy's units.
#[derive(Component, Clone, Debug, Default)]
#[require(Transform, NavStatus)]
pub struct NavAgent(pub AgentOptions);

impl NavAgent {
    /// The default options, at `speed` units a second.
    pub fn with_speed(speed: f32) -> Self {
        Self(AgentOptions::with_speed(speed.into()))
    }
}

/// How a [`NavAgent`]'s entity sits on its agent. Without one, its origin is at its feet.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NavBody {
    /// How far its origin lies above its feet: half the height of a `Capsule3d`.
    pub height: f32,
    /// Whether it is turned the way that its agent faces: its −Z, or its +X in a world with Z up.
    pub turns: bool,
}

impl NavBody {
    /// One whose origin lies `height` above its feet.
    pub fn raised(height: f32) -> Self {
        Self { height, turns: false }
    }

    /// The same, and it is turned.
    #[must_use]
    pub fn turning(self) -> Self {
        Self { turns: true, ..self }
    }
}

/// A [`NavAgent`] as of the last frame. The plugin writes it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavStatus {
    /// Its handle in the [`Navigation`](crate::Navigation). There is none before the first frame.
    pub id: Option<AgentId>,
    /// What it is doing. One that was refused is `Unreachable`.
    pub state: AgentState,
    /// How it wants to move, avoidance included: what a game's own physics should apply.
    pub velocity: Vec3,
    /// The level direction that it looks in.
    pub facing: Vec3,
    /// The near and the far end of the link that it is on.
    pub link: Option<[Vec3; 2]>,
}

impl Default for NavStatus {
    fn default() -> Self {
        Self {
            id: None,
            state: AgentState::Waiting,
            velocity: Vec3::ZERO,
            facing: Vec3::X,
            link: None,
        }
    }
}

/// Puts the world into this entity's coordinates, so that it moves and turns with the level.
#[derive(Component, Clone, Copy, Debug, Default)]
#[require(Transform)]
pub struct NavLevel;
