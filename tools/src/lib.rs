//! The tools behind the `worldnav` binary, for build pipelines and games that want them in process.
//!
//! [`import`] reads level files for a bake, [`generate`] makes up a world, and [`script`] runs and
//! records scripts. They use only the public API of the runtime crates.
//!
//! Items that are hidden from these pages serve the binary and its tests, and may change in any
//! release.

#[doc(hidden)]
pub mod commands;
pub mod generate;
pub mod import;
#[doc(hidden)]
pub mod picture;
#[doc(hidden)]
pub mod scenario;
pub mod script;
mod view;
