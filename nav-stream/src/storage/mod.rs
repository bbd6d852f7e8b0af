//! Where the files of a world come from.

mod blob;
mod mapping;
mod pack;

pub use blob::Blob;
pub use pack::Pack;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

/// Hands out the files of one world: a [`Folder`], a [`Pack`], or a game's own pak files.
///
/// Any `Fn(&str) -> io::Result<Vec<u8>>` is a storage:
///
/// ```no_run
/// use nav_stream::{StreamConfig, World};
///
/// let read = |name: &str| std::fs::read(format!("assets/overworld/{name}"));
/// let world = World::open_with(read, StreamConfig::default())?;
/// # Ok::<(), nav_stream::Error>(())
/// ```
pub trait Storage: Send + Sync + 'static {
    /// The content of the file `name`, such as `manifest.bin` or `chunks/….bin`. Only the first
    /// `limit` bytes are looked at, so the rest of a longer file may be left out.
    ///
    /// It may be called from many threads at once, and no lock is held meanwhile.
    ///
    /// # Errors
    /// An error fails only what needs this file, and the next need asks again.
    fn read(&self, name: &str, limit: u64) -> io::Result<Blob>;

    /// What errors call the file `name`.
    fn path(&self, name: &str) -> PathBuf {
        name.into()
    }
}

impl<F: Fn(&str) -> io::Result<Vec<u8>> + Send + Sync + 'static> Storage for F {
    fn read(&self, name: &str, _limit: u64) -> io::Result<Blob> {
        self(name).map(|bytes| Blob::copy_of(&bytes))
    }
}

/// A world's folder in the file system.
#[derive(Clone, Debug)]
pub struct Folder {
    /// As it was given, for messages.
    path: PathBuf,
    /// Files are read long after the world was opened, when the working directory may be another.
    absolute: PathBuf,
    mapped: bool,
}

impl Folder {
    /// Maps the files into memory. Nothing may write to them in place or cut them short while the
    /// world is open; a bake never does. Where that can't be promised, use [`plain`](Self::plain).
    pub fn mapped(path: impl Into<PathBuf>) -> Self {
        Self { mapped: true, ..Self::plain(path) }
    }

    /// Reads the files into memory of its own.
    pub fn plain(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let absolute = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
        Self { path, absolute, mapped: false }
    }
}

impl Storage for Folder {
    fn read(&self, name: &str, limit: u64) -> io::Result<Blob> {
        let path = self.absolute.join(name);
        // Asked before opening, because opening a pipe waits for a writer.
        if !fs::metadata(&path)?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let mut file = File::open(path)?;
        let length =
            usize::try_from(file.metadata()?.len().min(limit)).map_err(io::Error::other)?;
        if self.mapped && length > 0 {
            return mapping::map(&file, length).map(Blob::mapped);
        }
        Blob::filled(length, |bytes| file.read_exact(bytes))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }
}
