//! The reading of one file.

use super::config::{SourceConfig, WorldConfig};
use super::raster::Store;
use std::path::Path;

/// What an importer is given, and the notes that it leaves for the user.
pub(super) struct Job<'a> {
    pub(super) path: &'a Path,
    pub(super) world: &'a WorldConfig,
    pub(super) config: &'a SourceConfig,
    pub(super) store: &'a Store,
    pub(super) threads: usize,
    /// Set by a file that says where it lies.
    pub(super) frame: Option<MapFrame>,
    pub(super) notes: Vec<String>,
}

/// Where a ROS map lies in the robot's frame, in which Z is up and the image's rows run against Y.
#[derive(Clone, Copy, Debug)]
pub(super) struct MapFrame {
    pub(super) resolution: f64,
    pub(super) top_left: [f64; 2],
}
