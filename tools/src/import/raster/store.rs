//! Keeps decoded images: the first few in memory, the others in one temporary file.

use super::{Backing, BlockHasher, Dimensions, Raster};
use crate::import::error::{Result, ensure, fault};
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MEMORY_BYTES: u64 = 64 << 20;
const WRITE_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Store(Mutex<Usage>);

#[derive(Default)]
struct Usage {
    in_memory: u64,
    spilled: u64,
    /// It has no name, so it vanishes however the process ends.
    spill: Option<Arc<File>>,
}

impl Store {
    pub(crate) fn writer(&self, dimensions: Dimensions) -> Result<RasterWriter<'_>> {
        let mut usage = self.lock();
        let mut spill = None;
        if usage.in_memory + dimensions.bytes() <= MEMORY_BYTES {
            usage.in_memory += dimensions.bytes();
        } else {
            let file = match usage.spill.clone() {
                Some(file) => file,
                None => Arc::new(tempfile::tempfile().map_err(no_room)?),
            };
            spill = Some((Arc::clone(usage.spill.insert(file)), usage.spilled));
            usage.spilled += dimensions.bytes();
        }
        let pending =
            Vec::with_capacity(if spill.is_some() { 0 } else { dimensions.bytes() as usize });
        let hasher = BlockHasher::default();
        Ok(RasterWriter { store: self, dimensions, hasher, pending, spill, written: 0 })
    }

    fn lock(&self) -> MutexGuard<'_, Usage> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Takes the rows of one raster from the top.
pub(crate) struct RasterWriter<'a> {
    store: &'a Store,
    dimensions: Dimensions,
    hasher: BlockHasher,
    pending: Vec<u8>,
    /// The temporary file, and where this raster begins in it.
    spill: Option<(Arc<File>, u64)>,
    written: u64,
}

impl RasterWriter<'_> {
    pub(crate) fn push(&mut self, row: &[u8]) -> Result<()> {
        self.hasher.add_row(row);
        self.pending.extend_from_slice(row);
        if self.pending.len() >= WRITE_BYTES { self.flush() } else { Ok(()) }
    }

    pub(crate) fn finish(mut self) -> Result<Raster> {
        self.flush()?;
        let len = self.written + self.pending.len() as u64;
        ensure!(len == self.dimensions.bytes(), "the image ends early; export it again");
        let (backing, start) = match self.spill {
            Some((file, start)) => (Backing::Spill(file), start),
            None => (Backing::Memory(self.pending), 0),
        };
        let rows = self.dimensions.packed_rows(start);
        Ok(Raster::new(self.dimensions, backing, rows, self.hasher.finish()))
    }

    fn flush(&mut self) -> Result<()> {
        let Some((file, start)) = &self.spill else { return Ok(()) };
        // All writers share the file's position.
        let _alone = self.store.lock();
        let mut file = &**file;
        file.seek(SeekFrom::Start(start + self.written)).map_err(no_room)?;
        file.write_all(&self.pending).map_err(no_room)?;
        self.written += self.pending.len() as u64;
        self.pending.clear();
        Ok(())
    }
}

fn no_room(error: io::Error) -> crate::import::ImportError {
    let folder = std::env::temp_dir();
    fault!(
        "can't keep the decoded image in {}: {error}; set TMPDIR to a folder with room",
        folder.display()
    )
}
