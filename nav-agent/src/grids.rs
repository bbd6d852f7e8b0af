//! The world as the game's thread reads it during a frame.

use crate::NavigatorConfig;
use crate::streaming::Pages;
use nav_core::Cell;
use nav_hpa::{Graph, Layout};
use nav_stream::{ProfileId, Reader, Snapshot, World};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

/// Names one way to see the world. Agents hold one and never pick a snapshot themselves, so this
/// file alone decides which cells and which graph each of them reads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct GridId {
    pub(crate) profile: ProfileId,
}

/// Lends out grids. Reading one changes nothing but which pages are asked for.
#[derive(Debug)]
pub(crate) struct Grids {
    pub(crate) world: World,
    snapshot: Snapshot,
    reader: Reader,
    is_blocking: bool,
    pub(crate) pages: Pages,
}

impl Grids {
    pub(crate) fn new(world: World, config: &NavigatorConfig) -> Self {
        let snapshot = world.snapshot();
        let mut reader = snapshot.reader(ProfileId::DEFAULT);
        reader.set_blocking(config.lockstep);
        Self { world, snapshot, reader, is_blocking: config.lockstep, pages: Pages::new(config) }
    }

    /// Reads the current snapshot. A page that it misses is loaded, so try again in a later frame.
    /// In lockstep it waits instead, and pauses only when a read fails.
    #[inline]
    pub(crate) fn get(&mut self, id: GridId) -> &mut Reader {
        if self.reader.missing().is_some() {
            self.note_miss();
        }
        if self.reader.profile() != id.profile {
            self.reader.rebind(&self.snapshot, id.profile);
        }
        &mut self.reader
    }

    /// Lends `read` a grid as it was in `snapshot`.
    pub(crate) fn read_at<T>(
        &mut self,
        snapshot: &Snapshot,
        id: GridId,
        read: impl FnOnce(&mut Reader) -> T,
    ) -> T {
        // A filter may be newer than the snapshot.
        if snapshot.revision() == self.snapshot.revision() || snapshot.profile(id.profile).is_none()
        {
            return read(self.get(id));
        }
        self.note_miss();
        self.reader.rebind(snapshot, id.profile);
        let found = read(&mut self.reader);
        self.note_miss();
        self.reader.rebind(&self.snapshot, id.profile);
        found
    }

    /// Asks at once for the page that was just missed, which keeps those that have arrived for the
    /// same step from being let go.
    pub(crate) fn note_miss(&mut self) {
        self.pages.note_miss(&mut self.reader);
    }

    /// Lets other threads read the current snapshot, until it is [taken back](Self::take_back).
    pub(crate) fn lender(&self) -> Lender {
        let (snapshot, is_blocking) = (self.snapshot.clone(), self.is_blocking);
        Lender { snapshot, is_blocking, missed: Mutex::default() }
    }

    /// Asks for the pages that the other threads have missed.
    pub(crate) fn take_back(&mut self, lender: Lender) {
        for mut reader in lender.missed.into_inner().unwrap_or_else(PoisonError::into_inner) {
            self.pages.note_miss(&mut reader);
        }
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub(crate) fn layout(&self) -> Layout {
        self.reader.layout()
    }

    /// The number of this update.
    pub(crate) fn frame(&self) -> u64 {
        self.pages.frame()
    }

    /// Hints that the chunk of `cell` will be needed soon.
    pub(crate) fn prefetch(&mut self, cell: Cell) {
        if let Some(key) = self.world.chunk_at(cell) {
            self.pages.prefetch(&self.world, key);
        }
    }

    /// Turns to `snapshot`, and hands back the one before.
    pub(crate) fn rebind(&mut self, snapshot: &Snapshot) -> Snapshot {
        self.reader.rebind(snapshot, self.reader.profile());
        std::mem::replace(&mut self.snapshot, snapshot.clone())
    }

    /// Notes the frame's last miss, and lets go of pages if memory is short.
    pub(crate) fn end_frame(&mut self) {
        self.note_miss();
        if self.world.is_over_budget() {
            self.reader.release();
        }
    }

    /// The time that the game's thread has spent reading for agents and anchors.
    pub(crate) fn waited(&self) -> Duration {
        self.reader.waited() + self.pages.waited()
    }
}

/// The grids of one thread.
pub(crate) trait GridSource {
    fn grid(&mut self, id: GridId) -> &mut Reader;
}

impl GridSource for Grids {
    fn grid(&mut self, id: GridId) -> &mut Reader {
        self.get(id)
    }
}

/// Lends grids to threads other than the game's.
pub(crate) struct Lender {
    snapshot: Snapshot,
    is_blocking: bool,
    missed: Mutex<Vec<Reader>>,
}

impl Lender {
    pub(crate) fn lend<T>(&self, read: impl FnOnce(&mut dyn GridSource) -> T) -> T {
        let mut loan = Loan(&self.snapshot, self.snapshot.reader(ProfileId::DEFAULT));
        loan.1.set_blocking(self.is_blocking);
        let found = read(&mut loan);
        if loan.1.missing().is_some() {
            self.missed.lock().unwrap_or_else(PoisonError::into_inner).push(loan.1);
        }
        found
    }
}

struct Loan<'a>(&'a Snapshot, Reader);

impl GridSource for Loan<'_> {
    fn grid(&mut self, id: GridId) -> &mut Reader {
        if self.1.profile() != id.profile {
            self.1.rebind(self.0, id.profile);
        }
        &mut self.1
    }
}
