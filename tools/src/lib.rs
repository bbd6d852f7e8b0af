//! The tools behind the `worldnav` binary: importers, a world generator, scripts, benchmark
//! scenarios and pictures. They use only the public API of the runtime crates.

pub mod commands;
pub mod generate;
pub mod import;
pub mod picture;
pub mod scenario;
pub mod script;
mod view;
