//! Obstacles: shapes that block cells, make them dearer, or lay ground over them.

use super::{Shape, validate_layer, validate_terrain};
use crate::error::require;
use crate::{Error, Tag, WorldSpec};
use nav_core::{Surface, Terrain};
use serde::{Deserialize, Serialize};
use slotmap::{Key, KeyData};

/// The highest factor of an [`Effect::Cost`].
pub const MAX_COST_FACTOR: f64 = 650.0;

slotmap::new_key_type! {
    /// The handle of an obstacle. It goes stale when the obstacle is removed, and survives saves.
    pub struct ObstacleId;
}

impl ObstacleId {
    /// The handle as a number, which is never 0.
    pub fn to_bits(self) -> u64 {
        self.data().as_ffi()
    }

    /// The handle that [`to_bits`](Self::to_bits) gave `bits` for.
    pub fn from_bits(bits: u64) -> Self {
        KeyData::from_ffi(bits).into()
    }
}

/// A shape and what it does to the cells that it covers.
///
/// Obstacles may overlap and lie off the map. The order in which they came never matters: ground
/// is laid first, then costs are raised, then cells are blocked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Obstacle {
    /// Where it is.
    pub shape: Shape,
    /// What it does. Default: it blocks.
    pub effect: Effect,
    /// The floors that it blocks or makes dearer. Default: all. Ground names its own layer.
    pub floors: Floors,
}

impl Obstacle {
    /// Blocks `shape` on every floor.
    pub fn new(shape: impl Into<Shape>) -> Self {
        Self { shape: shape.into(), effect: Effect::Block, floors: Floors::All }
    }

    /// The same obstacle with another effect.
    #[must_use]
    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// The same obstacle on other floors.
    #[must_use]
    pub fn on(self, floors: Floors) -> Self {
        Self { floors, ..self }
    }

    pub(crate) fn validate(&self, spec: &WorldSpec) -> Result<(), Error> {
        self.shape.validate()?;
        match self.floors {
            Floors::All => {}
            Floors::Layer(layer) => validate_layer(layer)?,
            Floors::Heights { min, max } => {
                require!(min <= max, "{min} to {max} is no range of heights");
            }
        }
        match self.effect {
            Effect::Block | Effect::Area { .. } => {}
            Effect::Cost { factor } => {
                require!(
                    (1.0..=MAX_COST_FACTOR).contains(&factor),
                    "the cost factor is {factor:?}; use 1 to {MAX_COST_FACTOR}"
                );
            }
            Effect::Ground { terrain, layer, height } => {
                validate_terrain(terrain, spec)?;
                validate_layer(layer)?;
                require!(terrain != Terrain::BLOCKED, "ground needs a terrain other than blocked");
                let height = height.unwrap_or_default();
                require!(height.is_finite(), "the ground's height is {height}");
            }
        }
        Ok(())
    }
}

/// What an [`Obstacle`] does to the cells that it covers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Effect {
    /// Makes them impassable for every profile: a crate, a wall.
    #[default]
    Block,
    /// Makes them dearer: a fire, a crowd. Raises add up, so two factors of 3 give 5.
    Cost {
        /// From 1 to [`MAX_COST_FACTOR`], kept to hundredths.
        factor: f64,
    },
    /// Replaces one layer with walkable ground: a drawbridge, a platform. Where two overlap on a
    /// layer the higher one counts, then the one of the later terrain.
    Ground {
        /// What it is made of.
        terrain: Terrain,
        /// The layer that it replaces. Take a free one to keep what lies beneath.
        layer: u8,
        /// Metres above zero. With a height it joins neighbours on any layer that slope and step
        /// allow; without one, its neighbours on the same layer.
        height: Option<f32>,
    },
    /// Does nothing, except for a [`Filter`](crate::Filter) that names its tag: a locked room, a
    /// faction's camp.
    Area {
        /// What filters know it by.
        tag: Tag,
    },
}

/// Which of the surfaces above one another an [`Obstacle`] stands on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Floors {
    /// Every one.
    #[default]
    All,
    /// Those of one layer.
    Layer(u8),
    /// Those whose height is in a range, ends included. A surface without a height is at 0.
    Heights {
        /// The lowest, in metres.
        min: f32,
        /// The highest, in metres.
        max: f32,
    },
}

impl Floors {
    pub(super) fn hold(self, layer: u8, surface: Surface) -> bool {
        match self {
            Self::All => true,
            Self::Layer(only) => layer == only,
            Self::Heights { min, max } => (min..=max).contains(&surface.height.unwrap_or(0.0)),
        }
    }
}
