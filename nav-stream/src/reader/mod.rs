//! How searches read a world.

mod floors;
mod pins;
mod slant;

pub use floors::Stand;
pub(crate) use floors::obstruction;
pub use slant::Slant;

use crate::format::{LeafRecord, View};
use crate::paging::Paging;
use crate::{Error, PageKey, Pin, ProfileId, Snapshot};
use nav_core::{Cell, CellCost, Grid, Leaf, Pause, Rect, Shortcut, ShortcutTree, Surface, Tile};
use nav_hpa::{Cluster, ClusterId, Graph, Layout};
use pins::{Held, Pins};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What a blocking reader keeps pinned while the world is over its budget: enough for the chunks
/// round a search's front and the graph pages above them.
const FRUGAL_PINS: usize = 12;

/// Whether a read sees what commits have changed.
const PATCHED: bool = true;
const BAKED: bool = false;

/// The [`Grid`] and [`Graph`] of one snapshot, as one profile sees it.
///
/// A reader pins the pages that it used last, and reads those without a lock. It stops with
/// [`Pause::NotResident`] in one of two cases:
///
/// - It is blocking, as it is at first, and a load has failed. See [`take_error`].
/// - It is not blocking, and a page isn't in memory. Have some thread [load] the [`missing`] page,
///   [`adopt`] the pin, and go on.
///
/// ```
/// use nav_core::{Cell, CellCost, Grid, Pause};
/// use nav_stream::{ProfileId, World};
///
/// # let mut cells = nav_core::Patch::new(nav_core::Rect::new(0, 0, 99, 9));
/// # (0..10).for_each(|y| cells.terrain_row_mut(y, 0).fill(nav_core::Terrain::GROUND));
/// # let folder = tempfile::tempdir()?;
/// # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
/// let world = World::open(&folder)?;
/// let mut reader = world.snapshot().reader(ProfileId::DEFAULT);
/// reader.set_blocking(false);
/// assert_eq!(reader.cost(Cell::new(3, 4)), Err(Pause::NotResident));
///
/// let page = reader.take_missing().ok_or("no page is missing")?;
/// reader.adopt(world.load(page)?);
/// assert_eq!(reader.cost(Cell::new(3, 4))?, Some(CellCost::GROUND));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// [`take_error`]: Self::take_error
/// [`missing`]: Self::missing
/// [`adopt`]: Self::adopt
/// [load]: crate::World::load
#[derive(Debug)]
pub struct Reader {
    pins: Pins,
    /// A copy of the snapshot's, which saves the hot path two pointers.
    paging: Paging,
    view: View,
    snapshot: Snapshot,
    blocking: bool,
    missing: Option<PageKey>,
    error: Option<Error>,
    waited: Duration,
    chunks_loaded: u64,
    flood: floors::Flood,
}

impl Reader {
    pub(crate) fn new(snapshot: Snapshot, profile: ProfileId) -> Self {
        Self {
            pins: Pins::new(),
            paging: snapshot.base().paging,
            view: view_of(&snapshot, profile),
            snapshot,
            blocking: true,
            missing: None,
            error: None,
            waited: Duration::ZERO,
            chunks_loaded: 0,
            flood: floors::Flood::default(),
        }
    }

    /// Turns to another snapshot or profile. Within one world the pins are kept.
    ///
    /// # Panics
    /// If the world has no such profile.
    pub fn rebind(&mut self, snapshot: &Snapshot, profile: ProfileId) {
        self.view = view_of(snapshot, profile);
        if self.snapshot.is(snapshot) {
            return;
        }
        if !Arc::ptr_eq(self.snapshot.base(), snapshot.base()) {
            self.pins.clear();
            self.paging = snapshot.base().paging;
        }
        self.pins.repatch(snapshot.overlay());
        self.snapshot = snapshot.clone();
    }

    /// What it reads.
    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    /// Whose view it reads.
    pub fn profile(&self) -> ProfileId {
        self.view.own
    }

    /// The same, with the baked profile that a filtered one is a form of.
    #[inline]
    pub(crate) fn view(&self) -> View {
        self.view
    }

    /// Whether it may load pages itself. If not, it never calls the storage and never unmaps.
    pub fn set_blocking(&mut self, blocking: bool) {
        self.blocking = blocking;
    }

    /// The page that the last [`Pause::NotResident`] was for, until it is adopted or taken.
    pub fn missing(&self) -> Option<PageKey> {
        self.missing
    }

    /// Returns [`missing`](Self::missing) and forgets it.
    pub fn take_missing(&mut self) -> Option<PageKey> {
        self.missing.take()
    }

    /// Why the last load failed, once. Reading the page again tries again.
    pub fn take_error(&mut self) -> Option<Error> {
        self.error.take()
    }

    /// Holds a loaded page as its most recent, so that a search gets on under any budget. A pin of
    /// another world is dropped.
    pub fn adopt(&mut self, pin: Pin) {
        if pin.world != self.snapshot.base().checksum || self.snapshot.lacks_land(pin.key) {
            return;
        }
        self.missing.take_if(|key| *key == pin.key);
        let held = self.pins.find(pin.key);
        let place = held.unwrap_or_else(|| self.pins.add(pin, self.snapshot.overlay()));
        self.pins.touch(place);
    }

    /// Lets go of all pages. A blocking reader also evicts what is then over the budget.
    pub fn release(&mut self) {
        self.pins.clear();
        if self.blocking {
            self.snapshot.base().cache.trim();
        }
    }

    /// The time that it has spent loading, in all. Zero where there is no clock.
    pub fn waited(&self) -> Duration {
        self.waited
    }

    /// The chunk files that it has loaded, in all.
    pub fn chunks_loaded(&self) -> u64 {
        self.chunks_loaded
    }

    /// What `cell` is made of, whatever the profile; blocked outside the world.
    pub fn surface(&mut self, cell: Cell) -> Result<Surface, Pause> {
        Ok(self.record(cell.leaf())?.surface(cell))
    }

    /// A leaf as commits have left it.
    #[inline(always)]
    pub(crate) fn record(&mut self, leaf: Leaf) -> Result<LeafRecord<'_>, Pause> {
        self.read_record::<PATCHED>(leaf)
    }

    /// A leaf as it was baked.
    pub(crate) fn baked_record(&mut self, leaf: Leaf) -> Result<LeafRecord<'_>, Pause> {
        self.read_record::<BAKED>(leaf)
    }

    /// A cluster as it was baked.
    pub(crate) fn baked_cluster(&mut self, id: ClusterId) -> Result<Cluster<'_>, Pause> {
        self.read_cluster::<BAKED>(id)
    }

    /// Runs `read` with blocking on, and gives a failed load as the error that it was.
    #[doc(hidden)]
    pub fn wait_for<T>(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<T, Pause>,
    ) -> Result<T, Error> {
        let was_blocking = std::mem::replace(&mut self.blocking, true);
        let result = read(self);
        self.blocking = was_blocking;
        result
            .map_err(|pause| self.take_error().unwrap_or_else(|| Error::Invalid(pause.to_string())))
    }

    #[inline(always)]
    fn read_record<const IS_PATCHED: bool>(&mut self, leaf: Leaf) -> Result<LeafRecord<'_>, Pause> {
        let leaves = self.paging.leaves();
        Ok(match self.paging.record_slot(leaf) {
            Some((key, slot)) => self.page(key)?.record(slot, leaves, IS_PATCHED),
            None => self.snapshot.base().blocked_leaf(),
        })
    }

    #[inline(always)]
    fn read_cluster<const IS_PATCHED: bool>(
        &mut self,
        id: ClusterId,
    ) -> Result<Cluster<'_>, Pause> {
        let view = self.view;
        let Some((key, slot)) = self.paging.cluster_slot(id, view.baked) else {
            return Ok(Cluster::EMPTY);
        };
        let leaves = self.paging.leaves();
        let page = self.page(key)?;
        Ok(match id.level {
            0 => page.record(slot, leaves, IS_PATCHED).cluster(view),
            _ if IS_PATCHED && view.own != view.baked => {
                let own = page.patched(Paging::graph_slot(slot, view.own));
                Cluster::trusted(own.unwrap_or_else(|| page.slot(slot, IS_PATCHED)))
            }
            _ => Cluster::trusted(page.slot(slot, IS_PATCHED)),
        })
    }

    #[inline(always)]
    fn page(&mut self, key: PageKey) -> Result<&Held, Pause> {
        let place = match self.pins.hinted(key) {
            Some(place) => place,
            None => self.seek(key)?,
        };
        Ok(self.pins.touch(place))
    }

    #[cold]
    #[inline(never)]
    fn seek(&mut self, key: PageKey) -> Result<usize, Pause> {
        if let Some(place) = self.pins.find(key) {
            return Ok(place);
        }
        let mut pin = match self.snapshot.lacks_land(key) {
            true => Some(self.snapshot.base().without_file(key, None)),
            false => self.snapshot.base().try_pin(key),
        };
        if pin.is_none() && self.blocking {
            pin = self.load(key).map_err(|error| self.error = Some(error)).ok();
        }
        let Some(pin) = pin else {
            self.missing = Some(key);
            return Err(Pause::NotResident);
        };
        Ok(self.pins.add(pin, self.snapshot.overlay()))
    }

    fn load(&mut self, key: PageKey) -> Result<Pin, Error> {
        let base = self.snapshot.base();
        if base.cache.is_over_budget() {
            self.pins.keep_recent(FRUGAL_PINS);
        }
        let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
        let start = has_clock.then(Instant::now);
        let loaded = base.load(key);
        self.waited += start.map_or(Duration::ZERO, |start| start.elapsed());
        let (pin, loaded_chunk) = loaded?;
        self.chunks_loaded += u64::from(loaded_chunk);
        Ok(pin)
    }
}

impl Grid for Reader {
    #[inline(always)]
    fn tile(&mut self, leaf: Leaf) -> Result<Tile<'_>, Pause> {
        let view = self.view;
        Ok(self.record(leaf)?.tile(view))
    }

    #[inline]
    fn bounds(&self) -> Rect {
        self.paging.bounds
    }

    #[inline]
    fn min_cost(&self) -> CellCost {
        self.snapshot.min_cost(self.view.own)
    }

    #[inline]
    fn shortcuts(&self) -> &[Shortcut] {
        self.snapshot.shortcuts()[self.view.baked.index()].all()
    }

    #[inline]
    fn shortcut_tree(&self) -> Option<&ShortcutTree> {
        Some(&self.snapshot.shortcuts()[self.view.baked.index()])
    }
}

impl Graph for Reader {
    #[inline]
    fn layout(&self) -> Layout {
        self.paging.layout
    }

    fn format_version(&self) -> u16 {
        self.snapshot.base().recipe.version
    }

    #[inline]
    fn cluster(&mut self, id: ClusterId) -> Result<Cluster<'_>, Pause> {
        self.read_cluster::<PATCHED>(id)
    }
}

fn view_of(snapshot: &Snapshot, own: ProfileId) -> View {
    let (baked, count) = (snapshot.baked_id(own), snapshot.spec().profiles.len());
    assert!(baked.index() < count, "{own:?} is not one of the world's {count} profiles");
    View { own, baked }
}
