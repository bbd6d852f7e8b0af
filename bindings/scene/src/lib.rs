//! A navigator in an engine's coordinates: what the Godot and Bevy bindings share.
//!
//! An engine's nodes and components say how things are, while a navigator takes commands. A *slot*
//! lies between the two: it is told the state in every frame, and gives a command when that has
//! changed. So a command that is refused fails once, and not in every frame.

mod agent;
mod anchor;
mod chunks;
mod obstacle;
mod scene;

pub use agent::{AgentSlot, Pose};
pub use anchor::AnchorSlot;
pub use obstacle::{ObstacleSlot, Solid};
pub use scene::{Scene, Way};

/// A position or direction in the engine's units.
pub type Vector = [f64; 3];

/// What stands for one of an engine's objects in one [`Scene`].
pub trait Slot: Default {
    /// The command that takes the object out of the scene, if it is in.
    fn removal(&self) -> Option<nav_agent::Command>;
}
