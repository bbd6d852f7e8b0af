//! The Godot 4 extension of worldnav: world, anchor, agent and obstacle nodes for 3D and 2D.
//!
//! Each node is written once, as a macro that is given what differs between the two. They work in
//! Godot's internal physics notification, so a script's `_physics_process` doesn't replace them.

mod agent;
mod anchor;
mod dimension;
mod hub;
mod member;
mod obstacle;
mod storage;
mod waypoints;
mod world;

use godot::init::{ExtensionLibrary, gdextension};

struct WorldNav;

// SAFETY: the only calls into Godot from other threads are those in `storage`, on objects that no
// other thread sees.
#[gdextension]
unsafe impl ExtensionLibrary for WorldNav {}
