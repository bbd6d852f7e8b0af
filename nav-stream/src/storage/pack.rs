//! A world in one file: a zip archive whose entries aren't compressed.

use super::{Blob, Storage};
use crate::Error;
use hashbrown::HashMap;
use rawzip::{
    CompressionMethod, FileReader, MAX_CENTRAL_DIRECTORY_RECORD_SIZE, ReaderAt, ZipArchive,
    ZipArchiveEntryWayfinder, ZipLocator,
};
use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

/// Parts an archive's path from a path inside it, as in Android's and Java's URLs.
const INSIDE: &str = "!/";

/// A world that [`World::pack`](crate::World::pack) has put into one file. Its pages are read as
/// they are needed, as a folder's are.
///
/// The file may itself lie in a zip archive, as an asset does in an Android package, if it isn't
/// compressed there: `base.apk!/assets/overworld.zip`. So may a world's folder.
pub struct Pack {
    path: PathBuf,
    archive: ZipArchive<Window>,
    /// Where each file is; none for one that is compressed.
    entries: HashMap<Box<[u8]>, Option<ZipArchiveEntryWayfinder>>,
}

impl Pack {
    /// Opens the file, and reads its list of contents.
    ///
    /// # Errors
    /// If it can't be read or is no zip archive, or if an archive has it compressed.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let open = || {
            let (outer, inner) =
                split(path).ok_or_else(|| io::Error::other("there is no such file"))?;
            let file = File::open(outer)?;
            let range = 0..file.metadata()?.len();
            let outer = Self::list(path, Window { file: file.into(), range })?;
            match inner {
                Some(inner) => outer.enter(inner),
                None => Ok(outer),
            }
        };
        open().map_err(|cause| Error::io(path, cause))
    }

    /// Whether `path` names a file, or something inside one, and so can't be a world's folder.
    pub fn is_at(path: impl AsRef<Path>) -> bool {
        split(path.as_ref()).is_some()
    }

    fn list(path: &Path, window: Window) -> io::Result<Self> {
        let unreadable = |cause| io::Error::other(format!("this is no packed world: {cause}"));
        let (mut buffer, end) = (vec![0; MAX_CENTRAL_DIRECTORY_RECORD_SIZE], window.len());
        let archive = ZipLocator::new().locate_in_reader(window, &mut buffer, end);
        let archive = archive.map_err(|(_, cause)| unreadable(cause))?;
        let (mut entries, mut records) = (HashMap::new(), archive.entries(&mut buffer));
        while let Some(record) = records.next_entry().map_err(unreadable)? {
            let is_stored = record.compression_method() == CompressionMethod::STORE;
            entries
                .insert(record.file_path().as_ref().into(), is_stored.then(|| record.wayfinder()));
        }
        Ok(Self { path: path.into(), archive, entries })
    }

    /// The pack or folder `name` in this archive.
    fn enter(mut self, name: &str) -> io::Result<Self> {
        if self.entries.contains_key(name.as_bytes()) {
            let range = self.locate(name)?;
            return Self::list(&self.path, Window { range, ..self.archive.into_inner() });
        }
        let folder = format!("{}/", name.trim_end_matches('/'));
        let inside = self.entries.into_iter().filter_map(|(name, entry)| {
            Some((name.strip_prefix(folder.as_bytes())?.into(), entry))
        });
        self.entries = inside.collect();
        match self.entries.is_empty() {
            true => Err(io::Error::other("the archive has no such file or folder")),
            false => Ok(self),
        }
    }

    /// The bytes of the archive that hold the file `name`.
    fn locate(&self, name: &str) -> io::Result<Range<u64>> {
        let entry = self.entries.get(name.as_bytes()).ok_or(io::ErrorKind::NotFound)?;
        let entry = entry.ok_or_else(|| {
            io::Error::other("it is compressed in its archive; store it as it is")
        })?;
        let (start, end) =
            self.archive.get_entry(entry).map_err(io::Error::other)?.compressed_data_range();
        match end <= self.archive.get_ref().len() {
            true => Ok(start..end),
            false => Err(io::Error::other("it reaches past the end of its archive")),
        }
    }
}

impl Storage for Pack {
    fn read(&self, name: &str, limit: u64) -> io::Result<Blob> {
        let Range { start, end } = self.locate(name)?;
        let length = usize::try_from(limit.min(end - start)).map_err(io::Error::other)?;
        Blob::filled(length, |bytes| self.archive.get_ref().read_exact_at(bytes, start))
    }

    fn path(&self, name: &str) -> PathBuf {
        format!("{}{INSIDE}{name}", self.path.display()).into()
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pack").field("path", &self.path).finish_non_exhaustive()
    }
}

/// The regular file that `path` begins with, and the path inside that.
fn split(path: &Path) -> Option<(&Path, Option<&str>)> {
    if path.is_file() {
        return Some((path, None));
    }
    // A folder's name may end in an exclamation mark too.
    let text = path.to_str()?;
    let (at, _) = text.match_indices(INSIDE).find(|&(at, _)| Path::new(&text[..at]).is_file())?;
    Some((Path::new(&text[..at]), Some(&text[at + INSIDE.len()..])))
}

/// A range of a file, which many threads can read at once.
struct Window {
    file: FileReader,
    range: Range<u64>,
}

impl Window {
    fn len(&self) -> u64 {
        self.range.end - self.range.start
    }
}

impl ReaderAt for Window {
    fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let offset = offset.min(self.len());
        let length = (self.len() - offset).min(buffer.len() as u64) as usize;
        self.file.read_at(&mut buffer[..length], self.range.start + offset)
    }
}
