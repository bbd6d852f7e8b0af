//! The Godot 4 extension of worldnav: nodes for 3D and 2D over one [`worldnav::Navigation`].
//!
//! Each node is written once, as a macro that is given what differs between the two. They work in
//! Godot's internal physics notification, so a script's `_physics_process` doesn't replace them.

mod agent;
mod anchor;
mod bake;
mod collect;
mod crowds;
mod debug;
mod dimension;
mod engine;
mod export;
mod feet;
mod geometry;
mod hub;
mod link;
mod member;
mod queries;
mod saves;
mod storage;
mod volumes;
mod walker;
mod waypoints;
mod world;

use godot::init::{ExtensionLibrary, gdextension};

/// The order within a physics frame, all before the game's scripts. An agent's filter needs the
/// areas that it names, and the world needs the agents' orders.
mod priority {
    pub(crate) const PARTS: i32 = -4;
    pub(crate) const AGENTS: i32 = -3;
    pub(crate) const WORLD: i32 = -2;
}

struct WorldNav;

// SAFETY: the only calls into Godot from other threads are those in `storage`, on objects that no
// other thread sees.
#[gdextension]
unsafe impl ExtensionLibrary for WorldNav {}
