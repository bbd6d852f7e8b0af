//! How an agent is built and how it moves.

use super::id::AgentError;
use nav_stream::Filter;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The highest speed, in cells a second.
pub const MAX_SPEED: f64 = 1e6;

/// Who moves an agent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Motion {
    /// The navigator does, and the game reads the position.
    #[default]
    Simulated,
    /// The game's physics does. It reads the desired velocity or the next corners, and reports
    /// where the agent got to with [`AgentCommand::Report`](super::AgentCommand::Report).
    External,
}

/// The body and manner of an agent. Lengths are in cells and times in seconds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct AgentOptions {
    /// The name of the profile that decides where it can walk. Default none: `default`.
    pub profile: Option<String>,
    /// Its top speed, from 0 to [`MAX_SPEED`]. Default 1.
    pub speed: f64,
    /// How fast it gains and loses speed; above 0. Default none: at once.
    pub acceleration: Option<f64>,
    /// The room that it keeps from walls and other agents, from 0 to 32. Which gaps it fits
    /// through is up to its profile. Default 0.4.
    pub radius: f64,
    /// It has arrived once this much or less of its way is left. Default 0: on the goal's centre.
    pub arrival_radius: f64,
    /// It slows down over this last part of its way. Default 0.
    pub slowing_radius: f64,
    /// Whether it takes part in local avoidance. Default true.
    pub avoid: bool,
    /// Of two agents that avoid each other, the one with the lower priority gives way. Default 0.
    pub priority: u8,
    /// Agents with the same number and profile reserve their way cell by cell, at the speed of
    /// the slowest, so that no two meet in a cell or swap through each other. Default none.
    pub squad: Option<u32>,
    /// Who moves it. Default [`Motion::Simulated`].
    pub motion: Motion,
    /// Whether it walks at any angle, or else from centre to centre of the cells. Default true.
    pub smooth: bool,
    /// With `smooth`, it takes corners in curves that begin up to this far before them, where there
    /// is room. Default 0: it turns on the spot.
    pub rounding: f64,
    /// Whether it stops before each link until
    /// [`AgentCommand::FinishLink`](super::AgentCommand::FinishLink). Default false: it crosses
    /// by itself, in the time that walking the link's cost would take.
    pub wait_at_links: bool,
    /// It counts as stuck after this long without progress; above 0. Default 3.
    pub stuck_after: f64,
    /// The tagged areas and links that it keeps out of, or pays more for. Default: none.
    pub filter: Filter,
    /// How fast its facing turns, in degrees a second; above 0. Default none: at once.
    pub turn_rate: Option<f64>,
    /// Whether `acceleration` also has it slow down for bends. Default false.
    pub brakes_for_bends: bool,
    /// Factors on its speed, from 0.01 to 100, by the name of the terrain under it. They don't
    /// change its route, and a distant agent ignores them. Default: none.
    pub terrain_speeds: BTreeMap<String, f64>,
}

impl Default for AgentOptions {
    fn default() -> Self {
        Self {
            profile: None,
            speed: 1.0,
            acceleration: None,
            radius: 0.4,
            arrival_radius: 0.0,
            slowing_radius: 0.0,
            avoid: true,
            priority: 0,
            squad: None,
            motion: Motion::Simulated,
            smooth: true,
            rounding: 0.0,
            wait_at_links: false,
            stuck_after: 3.0,
            filter: Filter::default(),
            turn_rate: None,
            brakes_for_bends: false,
            terrain_speeds: BTreeMap::new(),
        }
    }
}

impl AgentOptions {
    /// The defaults, at `speed` cells a second.
    pub fn with_speed(speed: f64) -> Self {
        Self { speed, ..Self::default() }
    }

    /// Multiplies every length by `factor`, as for cells of another size.
    pub fn scale(&mut self, factor: f64) {
        let Self { speed, radius, arrival_radius, slowing_radius, rounding, acceleration, .. } =
            self;
        let lengths = [speed, radius, arrival_radius, slowing_radius, rounding];
        lengths.into_iter().chain(acceleration).for_each(|length| *length *= factor);
    }

    /// Its speed on the terrain that suits it best.
    pub(crate) fn top_speed(&self) -> f64 {
        self.speed * self.terrain_speeds.values().copied().fold(1.0, f64::max)
    }

    /// Checks that every number is in its range.
    ///
    /// # Errors
    /// [`AgentError::OutOfRange`] for the first that isn't.
    pub(crate) fn check(&self) -> Result<(), AgentError> {
        let within = AgentError::within;
        within("speed", self.speed, 0.0, MAX_SPEED)?;
        within("acceleration", self.acceleration.unwrap_or(1.0), 1e-6, 1e12)?;
        within("radius", self.radius, 0.0, nav_core::MAX_RADIUS)?;
        within("arrival_radius", self.arrival_radius, 0.0, 1e9)?;
        within("slowing_radius", self.slowing_radius, 0.0, 1e9)?;
        within("rounding", self.rounding, 0.0, 1e9)?;
        within("turn_rate", self.turn_rate.unwrap_or(1.0), 1e-6, 1e12)?;
        for &factor in self.terrain_speeds.values() {
            within("a terrain's speed factor", factor, 0.01, 100.0)?;
        }
        within("stuck_after", self.stuck_after, 1e-3, 1e9)
    }
}
