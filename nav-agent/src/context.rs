//! The world as the game's thread sees it during a frame.

use crate::streaming::{Anchors, Pages};
use crate::{AgentId, NavigatorConfig, Priority};
use nav_core::{Cell, Point};
use nav_stream::{ProfileId, Reader, Snapshot, World};

/// A route that an agent wants. It replaces the agent's earlier wish.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RouteWish {
    pub(crate) agent: AgentId,
    pub(crate) profile: ProfileId,
    pub(crate) from: Cell,
    pub(crate) to: Cell,
    pub(crate) priority: Priority,
}

/// What agents may ask of the navigator.
#[derive(Debug)]
pub(crate) struct Context {
    world: World,
    snapshot: Snapshot,
    reader: Reader,
    pub(crate) anchors: Anchors,
    pub(crate) pages: Pages,
}

impl Context {
    pub(crate) fn new(world: World, config: &NavigatorConfig) -> Self {
        let snapshot = world.snapshot();
        let mut reader = snapshot.reader(ProfileId::DEFAULT);
        reader.set_blocking(config.lockstep);
        let (anchors, pages) = (Anchors::new(&world), Pages::new(config));
        Self { world, snapshot, reader, anchors, pages }
    }

    /// Reads the current snapshot. A page that it misses is loaded, so try again in a later frame.
    /// In lockstep it waits instead, and pauses only when a read fails.
    #[inline]
    pub(crate) fn graph(&mut self, profile: ProfileId) -> &mut Reader {
        if self.reader.missing().is_some() {
            self.note_miss();
        }
        if self.reader.profile() != profile {
            self.reader.rebind(&self.snapshot, profile);
        }
        &mut self.reader
    }

    /// Lends `read` the graph as it was in an `earlier` snapshot.
    pub(crate) fn look_back<T>(
        &mut self,
        earlier: &Snapshot,
        profile: ProfileId,
        read: impl FnOnce(&mut Reader) -> T,
    ) -> T {
        self.note_miss();
        self.reader.rebind(earlier, profile);
        let found = read(&mut self.reader);
        self.note_miss();
        self.reader.rebind(&self.snapshot, profile);
        found
    }

    /// Asks at once for the page that was just missed, which keeps those that have arrived for the
    /// same step from being let go.
    pub(crate) fn note_miss(&mut self) {
        self.pages.note_miss(&mut self.reader);
    }

    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    /// The number of this update.
    pub(crate) fn frame(&self) -> u64 {
        self.pages.frame()
    }

    /// Whether `at` is within `margin` of an anchor's circle, or no anchor is set.
    pub(crate) fn is_near(&self, at: Point, margin: f64) -> bool {
        self.anchors.is_near(at, margin)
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

    /// Pins what has arrived for the anchors, and asks for more.
    pub(crate) fn warm(&mut self) {
        self.anchors.warm(&self.world, &mut self.pages);
    }

    /// Notes the frame's last miss, and lets go of pages if memory is short.
    pub(crate) fn end_frame(&mut self) {
        self.note_miss();
        if self.world.is_over_budget() {
            self.reader.release();
        }
    }

    /// The time that the game's thread has spent reading for agents and anchors.
    pub(crate) fn waited(&self) -> std::time::Duration {
        self.reader.waited() + self.pages.waited()
    }
}
