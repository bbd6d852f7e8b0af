//! Where a raster's bytes lie, and reads at any position of them.

use crate::import::error::{ImportError, Result, ensure};
use crate::import::text::open_file;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// Bytes that many threads can read at once.
pub(crate) enum Backing {
    Memory(Vec<u8>),
    /// A level file, which is open only while it is read.
    Named {
        path: PathBuf,
        stamp: Stamp,
    },
    /// The temporary file that large decoded images share.
    Spill(Arc<File>),
}

/// Tells whether a file was written to after it was indexed. It is no part of any fingerprint.
#[derive(PartialEq)]
pub(crate) struct Stamp {
    len: u64,
    modified: Option<SystemTime>,
}

impl Stamp {
    fn of(file: &File) -> Result<Self> {
        let metadata = file.metadata().map_err(ImportError::new)?;
        Ok(Self { len: metadata.len(), modified: metadata.modified().ok() })
    }
}

impl Backing {
    pub(crate) fn named(path: &Path) -> Result<Self> {
        Ok(Self::Named { path: path.to_owned(), stamp: Stamp::of(&open_file(path)?)? })
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Named { stamp, .. } => stamp.len,
            Self::Spill(file) => file.metadata().map_or(0, |metadata| metadata.len()),
        }
    }

    pub(super) fn open(&self) -> Result<Reader<'_>> {
        match self {
            Self::Memory(bytes) => Ok(Reader::Memory(bytes)),
            Self::Spill(file) => Ok(Reader::Shared(file)),
            Self::Named { path, stamp } => {
                let reopen = || {
                    let file = File::open(path).map_err(ImportError::new)?;
                    ensure!(
                        Stamp::of(&file)? == *stamp,
                        "the file changed during the bake; bake again"
                    );
                    Ok(Reader::Own(file, path))
                };
                reopen().map_err(|error| error.in_file(path))
            }
        }
    }
}

impl std::fmt::Debug for Backing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Named { path, .. } => path.fmt(f),
            _ => f.write_str("decoded"),
        }
    }
}

pub(super) enum Reader<'a> {
    Memory(&'a [u8]),
    Own(File, &'a Path),
    Shared(&'a File),
}

impl Reader<'_> {
    /// Fills `buffer` with bytes that the backing is known to have.
    pub(super) fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let (result, path) = match self {
            Self::Memory(bytes) => {
                buffer.copy_from_slice(&bytes[offset as usize..][..buffer.len()]);
                return Ok(());
            }
            Self::Own(file, path) => (read_exact_at(file, offset, buffer), Some(*path)),
            Self::Shared(file) => (read_exact_at(file, offset, buffer), None),
        };
        result
            .map_err(|error| ImportError::new(error).in_file(path.unwrap_or(&std::env::temp_dir())))
    }
}

#[cfg(unix)]
fn read_exact_at(file: &File, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset)
}

#[cfg(windows)]
fn read_exact_at(file: &File, mut offset: u64, mut buffer: &mut [u8]) -> io::Result<()> {
    while !buffer.is_empty() {
        let count = std::os::windows::fs::FileExt::seek_read(file, buffer, offset)?;
        if count == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        (offset, buffer) = (offset + count as u64, &mut buffer[count..]);
    }
    Ok(())
}

/// Reads a backing from some offset on, through a buffer that stays in the processor's cache.
pub(crate) struct Cursor<'a> {
    reader: Reader<'a>,
    end: u64,
    offset: u64,
    buffer: Vec<u8>,
    buffer_offset: u64,
}

impl<'a> Cursor<'a> {
    const READ_AHEAD: usize = 1 << 16;

    pub(crate) fn new(backing: &'a Backing, offset: u64) -> Result<Self> {
        let (reader, end) = (backing.open()?, backing.len());
        let offset = offset.min(end);
        Ok(Self { reader, end, offset, buffer: Vec::new(), buffer_offset: offset })
    }

    pub(crate) fn offset(&self) -> u64 {
        self.offset
    }

    /// The next `count` bytes, or all that are left.
    pub(crate) fn peek(&mut self, count: usize) -> Result<&[u8]> {
        let left = self.end - self.offset;
        let count = left.min(count as u64) as usize;
        if (self.offset - self.buffer_offset) as usize + count > self.buffer.len() {
            self.buffer.resize(left.min((count + Self::READ_AHEAD) as u64) as usize, 0);
            self.buffer_offset = self.offset;
            self.reader.read_at(self.offset, &mut self.buffer)?;
        }
        Ok(&self.buffer[(self.offset - self.buffer_offset) as usize..][..count])
    }

    /// Moves past bytes that [`peek`](Self::peek) gave.
    pub(crate) fn advance(&mut self, count: usize) {
        self.offset += count as u64;
    }
}
