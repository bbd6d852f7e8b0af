//! Baked, streamed and editable worlds of worldnav.

mod error;
mod page;
mod source;
mod spec;

pub use error::{Error, SourceError};
pub use page::PageKey;
pub use source::CellSource;
pub use spec::{Link, MAX_LINK_COST, MAX_PROFILES, Marker, Profile, ProfileId, WorldSpec};
