//! Turns level files into the cells and the description that a bake needs.
//!
//! [`open`] takes a `world.toml` or one level file: a Moving AI map, a heightmap, a mask, a Tiled
//! map or a mesh. It checks the files and indexes them. Cells are made patch by patch when the
//! bake asks for them, so a large map or heightmap is never held in memory.
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("yard.map");
//! use nav_core::Rect;
//! use nav_stream::CellSource;
//!
//! std::fs::write(&path, "type octile\nheight 2\nwidth 3\nmap\n..@\n...\n")?;
//! let level = worldnav::import::open(&path)?;
//! assert_eq!(level.spec.name, "yard");
//! assert_eq!(level.source.areas(), [Rect::new(0, 0, 2, 1)]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
mod config;
mod error;
mod files;
mod flat;
mod height;
mod hole;
mod image;
mod job;
mod level;
mod load;
mod map;
mod mask;
mod mesh;
mod names;
mod openings;
mod outline;
mod parallel;
mod play;
mod raster;
mod ros;
mod stack;
mod text;
mod tiled;
mod trial;
mod volume;
mod xml;

pub use error::ImportError;
pub use level::Level;
pub(crate) use map::parse_map_row;
pub(crate) use openings::CutOff;
pub use play::source;
pub use stack::LevelSource;
pub(crate) use text::read_text;

use config::CellSize;
use files::Files;
use nav_stream::World;
use std::num::NonZeroUsize;
use std::path::Path;

impl Level {
    /// The rooms and floors that only the size of its cells cuts off in `world`, which it was
    /// baked to. `path` is where it was read from.
    pub(crate) fn cut_off(
        &self,
        path: &Path,
        world: &World,
        options: &ImportOptions,
    ) -> Result<Vec<CutOff>, ImportError> {
        openings::find(path, self, world, options.thread_count())
            .map_err(|error| error.in_file(path))
    }
}

/// How [`open_with`] goes about its work. No option changes the level.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The threads that read files. Default 0: one for each core.
    pub threads: usize,
}

impl ImportOptions {
    fn thread_count(&self) -> usize {
        let cores = NonZeroUsize::new(self.threads).or(std::thread::available_parallelism().ok());
        cores.map_or(1, usize::from)
    }
}

/// Opens a `world.toml` or a single level file.
///
/// # Errors
/// If a file is missing, malformed or past a limit. The error names the file and the cause, and
/// the line and column where there are any.
pub fn open(path: impl AsRef<Path>) -> Result<Level, ImportError> {
    open_with(path, &ImportOptions::default())
}

/// [`open`] with options.
///
/// # Errors
/// As for [`open`].
pub fn open_with(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Level, ImportError> {
    let path = path.as_ref();
    let level =
        Files::read(path, options.thread_count()).and_then(|files| match files.config.cell_size {
            Some(CellSize::Auto) => openings::open_at_best_size(files),
            _ => files.assemble(),
        });
    level.map_err(|error| error.in_file(path))
}
