//! The handle that a game opens.

use crate::base::Base;
use crate::change::Editor;
use crate::format::Manifest;
use crate::format::codec::{self, Kind};
use crate::{
    BakeOptions, Error, Folder, Pack, PageKey, PageState, Pin, ProfileId, Share, Snapshot, Storage,
    StreamConfig, StreamStats, WorldSpec,
};
use nav_core::{Cell, Rect};
use nav_hpa::Layout;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A baked world, whose files are loaded as they are needed and evicted under a budget.
///
/// Clones share one world, and any number of threads may query it.
#[derive(Clone, Debug)]
pub struct World(pub(crate) Arc<Shared>);

#[derive(Debug)]
pub(crate) struct Shared {
    base: Arc<Base>,
    current: Mutex<Snapshot>,
    pub(crate) editor: Mutex<Editor>,
}

impl World {
    /// Opens the world in the folder or [`Pack`] at `path`, with the default budget. A folder's
    /// files are mapped.
    ///
    /// # Errors
    /// If the manifest is missing, damaged, foreign or of another version. No other file is read.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::open_at(path, StreamConfig::default())
    }

    /// Like [`open`](Self::open), with another budget.
    ///
    /// # Errors
    /// The same.
    pub fn open_at(path: impl AsRef<Path>, config: StreamConfig) -> Result<Self, Error> {
        match path.as_ref() {
            path if Pack::is_at(path) => Self::open_with(Pack::open(path)?, config),
            path => Self::open_with(Folder::mapped(path), config),
        }
    }

    /// Opens the world in `storage`.
    ///
    /// ```
    /// use nav_stream::{Folder, StreamConfig, World};
    ///
    /// # let mut cells = nav_core::Patch::new(nav_core::Rect::new(0, 0, 99, 9));
    /// # (0..10).for_each(|y| cells.terrain_row_mut(y, 0).fill(nav_core::Terrain::GROUND));
    /// # let folder = tempfile::tempdir()?;
    /// # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
    /// let world = World::open_with(Folder::plain(folder.path()), StreamConfig::with_memory(8 << 20))?;
    /// assert_eq!((world.stats().budget_bytes, world.stats().resident_chunks), (8 << 20, 0));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_with(storage: impl Storage, config: StreamConfig) -> Result<Self, Error> {
        let base = Arc::new(Base::open(Box::new(storage), config)?);
        let current = Mutex::new(Snapshot::baked(base.clone()));
        Ok(Self(Arc::new(Shared { base, current, editor: Mutex::default() })))
    }

    /// A world with no land and no files, for sources and a generator to fill. `extent` is two
    /// corners on the engine's level axes.
    ///
    /// # Errors
    /// If `spec` or the extent breaks a rule.
    pub fn empty(
        spec: WorldSpec,
        extent: [[f64; 2]; 2],
        config: StreamConfig,
    ) -> Result<Self, Error> {
        spec.validate()?;
        let (bounds, chunk_size) = (spec.cells_between(extent)?, BakeOptions::default().chunk_size);
        let manifest = Manifest::new(spec, bounds, chunk_size);
        let file = manifest.validate().map(|_| codec::encode(Kind::Manifest, &manifest))?;
        Self::open_with(move |_: &str| Ok(file.clone()), config)
    }

    /// What the world was baked with.
    pub fn spec(&self) -> &WorldSpec {
        self.base().spec()
    }

    /// The smallest rectangle round its sources. All outside is blocked.
    pub fn bounds(&self) -> Rect {
        self.base().paging.bounds
    }

    /// The side of a chunk, in cells.
    pub fn chunk_size(&self) -> u32 {
        self.base().paging.chunk_size()
    }

    /// How the clusters of the graph lie.
    pub fn layout(&self) -> Layout {
        self.base().paging.layout
    }

    /// A hash of all baked files. Two bakes of the same input have the same one.
    pub fn checksum(&self) -> u128 {
        self.base().checksum
    }

    /// The profile called `name`.
    pub fn profile(&self, name: &str) -> Option<ProfileId> {
        self.spec().profile(name)
    }

    /// The world as the last commit left it.
    pub fn snapshot(&self) -> Snapshot {
        self.current().clone()
    }

    /// What is in memory, and what has been loaded.
    pub fn stats(&self) -> StreamStats {
        self.base().cache.stats()
    }

    /// The chunk that holds `cell`; none outside the world.
    pub fn chunk_at(&self, cell: Cell) -> Option<PageKey> {
        self.chunks_in(cell.into()).next()
    }

    /// The chunks that `area` touches, row by row.
    pub fn chunks_in(&self, area: Rect) -> impl Iterator<Item = PageKey> + use<> {
        self.base().paging.pages_in(0, area)
    }

    /// The chunks that `area` touches, then the graph pages above them.
    pub fn pages_in(&self, area: Rect) -> impl Iterator<Item = PageKey> + use<> {
        let paging = self.base().paging;
        (0..=paging.layout.top()).flat_map(move |level| paging.pages_in(level, area))
    }

    /// The cells under a page; none if the world has no such page.
    pub fn page_rect(&self, key: PageKey) -> Option<Rect> {
        let paging = &self.base().paging;
        paging.holds(key).then(|| paging.rect(key))
    }

    /// Brings a page into memory, on this thread: maps it, checks it and faults it in. It evicts
    /// others to make room.
    ///
    /// # Errors
    /// If its file or index page can't be read or fails a check. Calling again tries again.
    pub fn load(&self, key: PageKey) -> Result<Pin, Error> {
        self.base().load(key).map(|(pin, _)| pin)
    }

    /// Pins a page if it is in memory. It never calls the storage, nor waits for a call to it.
    pub fn try_pin(&self, key: PageKey) -> Option<Pin> {
        self.base().try_pin(key)
    }

    /// Where a page is. Asking loads nothing, and has no effect on what is evicted next.
    pub fn page_state(&self, key: PageKey) -> PageState {
        self.base().state(key)
    }

    /// Sets how many `bytes` of the budget a share takes. It evicts nothing.
    pub fn charge(&self, share: Share, bytes: usize) {
        self.base().cache.charge(share, bytes);
    }

    /// Whether more is in memory than the budget allows. If so after a [`trim`](Self::trim), the
    /// budget is too small for what is pinned and charged.
    pub fn is_over_budget(&self) -> bool {
        self.base().cache.is_over_budget()
    }

    /// Evicts and unmaps, on this thread, until the budget is met or all that remains is pinned.
    pub fn trim(&self) {
        self.base().cache.trim();
    }

    pub(crate) fn base(&self) -> &Arc<Base> {
        &self.0.base
    }

    /// Makes `snapshot` what new queries read. `built` is the size of the ledger's built leaves.
    pub(crate) fn publish(&self, snapshot: Snapshot, built: usize) {
        self.charge(Share::Edits, snapshot.overlay().bytes() + built);
        let replaced = std::mem::replace(&mut *self.current(), snapshot);
        // Freeing an old overlay can take a while, so it happens after the lock is let go.
        drop(replaced);
    }

    fn current(&self) -> MutexGuard<'_, Snapshot> {
        self.0.current.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
