//! Everything that can go wrong with a world.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What a [`CellSource`](crate::CellSource) reports when it can't be read.
pub type SourceError = Box<dyn std::error::Error + Send + Sync>;

/// A failure to bake, open, read or change a world. Its text is complete, causes included.
///
/// It is cheap to clone, because one failed read can fail many requests.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file can't be read or written. Trying again may work.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What the system or the storage reported.
        cause: Arc<io::Error>,
    },
    /// A file was cut short or altered.
    #[error("{}: the file is damaged: {reason}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// The check that it failed.
        reason: String,
    },
    /// A file is not of the kind that belongs in its place.
    #[error("{}: this is not a worldnav {expected}", path.display())]
    Foreign {
        /// The file.
        path: PathBuf,
        /// The kind of file that belongs there.
        expected: &'static str,
    },
    /// A file is in a version of the format that this build doesn't read.
    #[error(
        "{}: the file has format version {found}, and this worldnav reads up to version \
         {supported}; use the worldnav that wrote it, or a later one",
        path.display()
    )]
    Version {
        /// The file.
        path: PathBuf,
        /// Its version.
        found: u16,
        /// The latest version that this build reads.
        supported: u16,
    },
    /// Another bake is writing to the folder.
    #[error("{}: another bake is writing to this folder", path.display())]
    Locked {
        /// The folder.
        path: PathBuf,
    },
    /// A save was made in a world of another name.
    #[error("{}: this is a save of the world {saved:?}, not of {open:?}", path.display())]
    OtherWorld {
        /// The file.
        path: PathBuf,
        /// The name in the save.
        saved: String,
        /// The name of the world that it was to be loaded onto.
        open: String,
    },
    /// A handle names something that was removed, or that never was.
    #[error("the {kind} handle {handle} is stale: there is no such {kind}")]
    StaleHandle {
        /// What it should name.
        kind: &'static str,
        /// The handle, as a number.
        handle: u64,
    },
    /// A marker that must be reachable is not.
    #[error("the marker {marker:?} is cut off from {from:?} for the profile {profile:?}: {reason}")]
    CutOff {
        /// The marker's name.
        marker: String,
        /// The name of the marker that it must be reachable from.
        from: String,
        /// The profile's name.
        profile: String,
        /// What stands in the way.
        reason: &'static str,
    },
    /// A description, option or argument breaks a rule. The text names the value and the rule.
    #[error("{0}")]
    Invalid(String),
    /// A [`CellSource`](crate::CellSource) failed.
    #[error("{0}")]
    Source(Arc<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(crate) fn io(path: impl AsRef<Path>, cause: io::Error) -> Self {
        Self::Io { path: path.as_ref().to_owned(), cause: Arc::new(cause) }
    }
}

/// Returns [`Error::Invalid`] with a formatted text, unless a condition holds.
macro_rules! require {
    ($condition:expr, $($text:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($text)+)));
        }
    };
}
pub(crate) use require;
