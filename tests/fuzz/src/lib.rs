//! What the fuzz targets share.

mod exercise;
mod forge;
mod numbers;

pub use exercise::{change, import, query};
pub use forge::{Files, damage, forge, seal};
pub use numbers::mutate_text;

use nav_stream::{Error, StreamConfig, World};
use std::io::ErrorKind;
use std::sync::LazyLock;
use worldnav_tests::sample;

/// The files of the sample world.
pub static SAMPLE: LazyLock<Files> =
    LazyLock::new(|| sample::level().bake(sample::CHUNK_SIZE).files());

/// Opens a world from memory.
pub fn open(files: Files) -> Result<World, Error> {
    let read = move |name: &str| files.get(name).cloned().ok_or(ErrorKind::NotFound.into());
    World::open_with(read, StreamConfig::default())
}

/// The sample world, unchanged.
pub fn sample_world() -> World {
    open(SAMPLE.clone()).expect("the sample opens")
}
