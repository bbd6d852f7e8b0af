//! Baked, streamed and editable worlds of worldnav.

mod change;
mod error;
mod overlay;
mod page;
mod source;
mod spec;

pub use change::{
    Applied, Change, Commit, Effect, Floors, Impact, MAX_CHANGE_AREA, MAX_CHANGE_SIDE,
    MAX_COST_FACTOR, MAX_POLYGON_POINTS, Obstacle, ObstacleId, Shape,
};
pub use error::{Error, SourceError};
pub use page::PageKey;
pub use source::CellSource;
pub use spec::{Link, MAX_LINK_COST, MAX_PROFILES, Marker, Profile, ProfileId, WorldSpec};
