//! The multi-level portal graph of worldnav. This crate knows no files and no threads.
//!
//! A [`LeafBuilder`] finds each leaf's portals and the distances between them. A [`ParentBuilder`]
//! groups 4×4 clusters into one with fewer portals, level upon level, and a [`Repair`] does that
//! again where something changed. A [`Planner`] reads the result through the [`Graph`] trait.

#[cfg(target_endian = "big")]
compile_error!("clusters are read in place, as little-endian words");

mod bits;
mod build;
mod cluster;
mod flood;
mod graph;
mod island;
mod layout;
mod memory;
mod options;
mod route;
mod search;
mod splice;
mod sweep;
mod toll;

pub use build::{LeafBuilder, ParentBuilder, Repair};
pub use cluster::{Cluster, Portal};
pub use graph::{Graph, GraphMut};
pub use island::{Island, island, leaf_islands};
pub use layout::{ClusterId, Layout, MAX_WORLD_SIDE};
pub use memory::MemoryGraph;
pub use options::{Mode, RouteOptions};
pub use route::{Hop, Route, Status};
pub use search::Planner;
pub use splice::Splicer;

fn heap_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// The scalar fallback, and each instruction set that this CPU has.
#[cfg(test)]
fn simd_levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let mut levels = vec![Level::fallback(), Level::baseline(), Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels
}
