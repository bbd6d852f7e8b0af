//! From a source of cells to a world's folder.
//!
//! Chunks are baked strip by strip, so that only a few strips are ever in memory. Each level of
//! the graph is then baked from the files of the level below, through the ordinary cache.

mod chunks;
mod folder;
mod graph;
mod jobs;
mod triangles;
mod walkable;

pub(crate) use chunks::{ChunkBuilder, chunk_reach};
pub(crate) use graph::{GraphBuilder, pages_above};
pub(crate) use jobs::run_jobs;

use crate::base::Base;
use crate::error::require;
use crate::format::codec::{self, DECODE_LIMIT, Kind};
use crate::format::{Entry, FileRef, Manifest, Place};
use crate::{
    CellSource, Error, FORMAT_VERSION, Folder, PageKey, Snapshot, StreamConfig, WorldSpec,
};
use folder::Output;
use nav_core::Rect;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

/// The most chunks that the sources of one world may touch.
pub const MAX_CHUNKS: u64 = 1 << 22;
/// The budget for reading written pages back.
const READ_BACK_BYTES: usize = 32 << 20;

/// How to bake. None of it but the chunk size bears on the files.
#[derive(Clone)]
#[non_exhaustive]
pub struct BakeOptions {
    /// The threads to work on; 0, the default, for one a core. With 1, none is started.
    pub threads: usize,
    /// The side of a chunk in cells: a power of two from 32 to 4096. Default 256.
    pub chunk_size: u32,
    /// Called as the work goes on, from any of the threads. Default none.
    pub progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for BakeOptions {
    fn default() -> Self {
        Self { threads: 0, chunk_size: 256, progress: None }
    }
}

impl fmt::Debug for BakeOptions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BakeOptions")
            .field("threads", &self.threads)
            .field("chunk_size", &self.chunk_size)
            .finish_non_exhaustive()
    }
}

/// How far a bake has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// 0 while chunks are baked, which is most of the work; then each level of the graph.
    pub level: u8,
    /// The pages of this level that are done.
    pub done: u64,
    /// All pages of this level.
    pub total: u64,
}

/// What a bake has done.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BakeReport {
    /// The world's bounds.
    pub bounds: Rect,
    /// The chunks that the sources touch.
    pub chunks: u64,
    /// Those of them that were computed. The others were kept from the last bake.
    pub chunks_computed: u64,
    /// The files that the world has now.
    pub files: u64,
    /// Those of them that were written, the manifest aside.
    pub files_written: u64,
    /// The size of all its files.
    pub bytes: u64,
    /// Each profile that can't take a single step anywhere, by name, and why not.
    pub unwalkable: Vec<(String, String)>,
}

/// Bakes the cells of `source` into the world `folder`, which is made if need be.
///
/// Where the folder holds a world already, only what has changed or is damaged is computed and
/// written, and the result equals a clean bake. Until the last step the old world stays whole.
///
/// ```
/// use nav_core::{Patch, Rect, Terrain};
/// use nav_stream::{BakeOptions, World, WorldSpec, bake};
///
/// let mut cells = Patch::new(Rect::new(0, 0, 99, 49));
/// (0..50).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
/// # let folder = tempfile::tempdir().unwrap();
/// bake(&cells, &WorldSpec::new("meadow"), folder.path(), &BakeOptions::default())?;
/// assert_eq!(World::open(folder.path())?.bounds(), cells.rect());
/// # Ok::<(), nav_stream::Error>(())
/// ```
///
/// # Errors
/// If the spec, the options or the world's size break a rule, the source fails, another bake has
/// the folder, or a file can't be written. A failed bake removes what it wrote.
pub fn bake(
    source: &dyn CellSource,
    spec: &WorldSpec,
    folder: &Path,
    options: &BakeOptions,
) -> Result<BakeReport, Error> {
    let _span = tracing::info_span!("bake", world = spec.name, threads = options.threads).entered();
    let areas: Vec<_> = source.areas().into_iter().filter(|area| area.area() > 0).collect();
    let bounds = areas.iter().copied().chain(source.extent()).reduce(Rect::union);
    let bounds = bounds.ok_or_else(|| Error::Invalid("the world has no cells".into()))?;
    let mut manifest = Manifest::new(spec.clone(), bounds, options.chunk_size);
    manifest.parts = source.parts();
    let so_far = |manifest: &Manifest| {
        let config = StreamConfig::with_memory(READ_BACK_BYTES);
        Base::new(manifest.clone(), Box::new(Folder::mapped(folder)), config).map(Arc::new)
    };
    let empty = so_far(&manifest)?;
    let chunks = covered_chunks(&empty, &areas)?;

    let output = Output::claim(folder)?;
    let run = Run::new(&empty, &output, folder, options);
    let mut level = run.bake_chunks(source, &chunks)?;
    let chunks_computed = run.computed.load(Ordering::Relaxed);
    manifest.is_measured = source.extent().is_some()
        || level.values().any(|entry| entry.inputs & Entry::MEASURED != 0);
    manifest.geometry = run.geometry.lock().unwrap_or_else(PoisonError::into_inner).clone();
    run.write_index(&level, &mut manifest)?;
    let stored = level.iter().filter(|(_, entry)| entry.file.is_some()).map(|(&key, _)| key);
    let unwalkable = match chunks.is_empty() {
        true => Vec::new(),
        false => walkable::diagnose(&Snapshot::baked(so_far(&manifest)?), stored)?,
    };
    for _ in 0..empty.paging.layout.top() {
        level = run.bake_level_above(&level, &Snapshot::baked(so_far(&manifest)?))?;
        run.write_index(&level, &mut manifest)?;
    }
    drop(run);

    let file = codec::encode(Kind::Manifest, &manifest);
    require!(
        file.len() <= DECODE_LIMIT,
        "the manifest takes more than {} MB; use fewer markers or shorter names",
        DECODE_LIMIT >> 20
    );
    let written = output.publish(&file, options.threads)?;
    Ok(BakeReport { bounds, chunks: chunks.len() as u64, chunks_computed, unwalkable, ..written })
}

fn covered_chunks(base: &Base, areas: &[Rect]) -> Result<Vec<PageKey>, Error> {
    let mut chunks = BTreeSet::new();
    for &area in areas {
        let fits = base.paging.count_in(0, area) <= MAX_CHUNKS;
        if fits {
            chunks.extend(base.paging.pages_in(0, area));
        }
        require!(
            fits && chunks.len() as u64 <= MAX_CHUNKS,
            "the sources touch more than {MAX_CHUNKS} chunks of {} cells a side; \
             use larger chunks or a smaller world",
            base.paging.chunk_size()
        );
    }
    Ok(chunks.into_iter().collect())
}

/// The pages of one level that have been baked.
type Level = BTreeMap<PageKey, Entry>;

/// What the threads of one bake share.
struct Run<'a> {
    /// The new world, with no page in it.
    base: &'a Base,
    /// The world that was in the folder, if it can be opened.
    old: Option<Base>,
    output: &'a Output,
    options: &'a BakeOptions,
    /// A hash of all that bears on every page.
    settings: u128,
    /// Pages of the current level that are done.
    done: AtomicU64,
    computed: AtomicU64,
    /// The file of triangles of each chunk that has one.
    geometry: Mutex<BTreeMap<(u32, u32), FileRef>>,
}

impl<'a> Run<'a> {
    fn new(base: &'a Base, output: &'a Output, folder: &Path, options: &'a BakeOptions) -> Self {
        let (spec, config) = (base.spec(), StreamConfig::with_memory(READ_BACK_BYTES));
        let build = (FORMAT_VERSION, env!("CARGO_PKG_VERSION"));
        Self {
            base,
            old: Base::open(Box::new(Folder::plain(folder)), config).ok(),
            output,
            options,
            settings: codec::fingerprint(&(build, spec.cell_size, &spec.terrains, &spec.profiles)),
            done: AtomicU64::new(0),
            computed: AtomicU64::new(0),
            geometry: Mutex::default(),
        }
    }

    /// Runs the `jobs` that bake the `total` pages of a level, each thread with its own scratch.
    fn bake_level<Job: Sync, Scratch>(
        &self,
        jobs: &[Job],
        total: usize,
        scratch: impl Fn() -> Scratch + Sync,
        bake: impl Fn(&mut Scratch, &Job) -> Result<Vec<(PageKey, Entry)>, Error> + Sync,
    ) -> Result<Level, Error> {
        self.done.store(0, Ordering::Relaxed);
        let baked = run_jobs(jobs, self.options.threads, scratch, |scratch, job| {
            let pages = bake(scratch, job)?;
            let count = pages.len() as u64;
            let done = self.done.fetch_add(count, Ordering::Relaxed) + count;
            if let (Some(report), Some((key, _))) = (&self.options.progress, pages.first()) {
                report(Progress { level: key.level, done, total: total as u64 });
            }
            Ok(pages)
        })?;
        Ok(baked.into_iter().flatten().collect())
    }

    /// The old world's entry for `key`, if it came from the same `inputs` and its file is whole.
    fn reuse(&self, key: PageKey, inputs: u128) -> Option<Entry> {
        let ((.., entry), kind) = (self.unchanged(key, inputs)?, Kind::of_level(key.level));
        entry.file.is_none_or(|file| self.output.keep(kind, file)).then_some(entry)
    }

    /// The old world with its key and entry for a page, if that came from the same `inputs`.
    fn unchanged(&self, key: PageKey, inputs: u128) -> Option<(&Base, PageKey, Entry)> {
        let old = self.old.as_ref()?;
        let key = old.paging.pages_in(key.level, self.base.paging.rect(key)).next()?;
        let entry = old.entry(key).ok().filter(|entry| entry.inputs ^ inputs <= Entry::MEASURED)?;
        Some((old, key, entry))
    }

    /// Stores a computed page, unless it has no `place` because nothing is in it.
    fn store(
        &self,
        key: PageKey,
        place: Option<Place>,
        words: &[u32],
        inputs: u128,
    ) -> Result<Entry, Error> {
        self.computed.fetch_add(1, Ordering::Relaxed);
        let file = place.map(|place| self.write(Kind::of_level(key.level), place, words));
        Ok(Entry { file: file.transpose()?, inputs })
    }

    fn write_index(&self, level: &Level, manifest: &mut Manifest) -> Result<(), Error> {
        let paging = &self.base.paging;
        let corners: BTreeSet<_> = level.keys().map(|key| key.index_corner()).collect();
        for corner in corners {
            let mut words = Vec::new();
            for key in paging.indexed(corner) {
                level.get(&key).copied().unwrap_or_default().write(&mut words);
            }
            let file = self.write(Kind::Index, Place::of(corner, paging), &words)?;
            manifest.add_index_page(corner, file);
        }
        Ok(())
    }

    fn write(&self, kind: Kind, place: Place, words: &[u32]) -> Result<FileRef, Error> {
        let mut bytes = Vec::new();
        place.encode(kind, words, &mut bytes);
        self.put(kind, &bytes)
    }

    fn put(&self, kind: Kind, bytes: &[u8]) -> Result<FileRef, Error> {
        let checksum = codec::claimed_checksum(bytes).unwrap_or_default();
        let too_large = |_| Error::Invalid("a chunk takes over 4 GiB; use smaller chunks".into());
        let file = FileRef { checksum, length: bytes.len().try_into().map_err(too_large)? };
        self.output.put(file.id(kind), bytes)?;
        Ok(file)
    }
}
