//! What an import gives.

use super::stack::LevelSource;
use nav_stream::WorldSpec;

/// A level that is ready to bake.
#[derive(Debug)]
#[non_exhaustive]
pub struct Level {
    /// Its name, scale, terrains, profiles, links and markers.
    pub spec: WorldSpec,
    /// Its cells. The level's files must stay as they are until the bake is done.
    pub source: LevelSource,
    /// Lines for the user: the defaults that were assumed, and warnings.
    pub notes: Vec<String>,
    pub(super) has_meshes: bool,
}
