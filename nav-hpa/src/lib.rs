//! The multi-level portal graph of worldnav. This crate knows no files and no threads.
//!
//! Each leaf has portals on its borders, and knows the distances between them. Each level above
//! groups 4×4 clusters into one with fewer portals. A [`Planner`] finds [`Route`]s over any
//! [`Graph`]: a [`MemoryGraph`], or the reader of a world that `nav-stream` has baked.
//!
//! ```
//! use nav_core::{Budget, Cell, Patch, Rect, Rules, Surface, Terrain};
//! use nav_hpa::{MemoryGraph, Mode, Planner, Route, Status, island};
//!
//! let area = Rect::new(0, 0, 299, 99);
//! let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
//! graph.fill(area, 0, Surface::of(Terrain::GROUND));
//!
//! let (from, to) = (Cell::new(5, 5), Cell::new(290, 90));
//! let (mut planner, mut route) = (Planner::default(), Route::default());
//! planner.start(from, &[to], Mode::Full.into());
//! assert_eq!(planner.step(&mut graph, &mut Budget::unlimited(), &mut route)?, Status::Found);
//!
//! // A wall across the map repairs the graph round it.
//! graph.fill(Rect::new(150, 0, 150, 99), 0, Surface::default());
//! assert_ne!(island(&mut graph, from)?, island(&mut graph, to)?);
//! # Ok::<(), nav_core::Pause>(())
//! ```
//!
//! Items that are hidden from these pages serve worldnav's other crates, and may change in any
//! release.

#[cfg(target_endian = "big")]
compile_error!("clusters are read in place, as little-endian words");

mod bits;
mod build;
mod cluster;
mod flood;
mod flow;
mod graph;
mod island;
mod layout;
mod memory;
mod options;
mod path;
mod route;
mod search;
mod splice;
mod sweep;
mod toll;

pub use graph::Graph;
#[doc(hidden)]
pub use island::{Connections, connections};
pub use island::{Island, island};
pub use layout::{ClusterId, Layout, MAX_WORLD_SIDE};
pub use memory::MemoryGraph;
pub use options::{Mode, RouteOptions};
pub use route::{Hop, Route, Status};
pub use search::Planner;

#[doc(hidden)]
pub use {
    build::{LeafBuilder, ParentBuilder, Repair},
    cluster::{Cluster, Portal},
    flow::{FlowScratch, LeafFlow},
    graph::GraphMut,
    island::leaf_islands,
    path::PathPlanner,
    splice::Splicer,
};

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
