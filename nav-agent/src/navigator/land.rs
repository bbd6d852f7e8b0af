//! Having geometry built, and land generated round anchors and ahead of agents.

use super::Navigator;
use crate::Event;
use crate::clock::Clock;
use crate::streaming::RETRY_FRAMES;
use nav_core::{Cell, Rect};
use nav_stream::Change;

/// An agent that is short of its goal has land generated this many chunks ahead of it.
const CHUNKS_AHEAD: f64 = 1.5;
/// Each such agent is looked at once in this many updates.
const SCOUTING_PERIOD: u64 = 8;
/// Agents wait for this many chunks at a time.
const MAX_AWAITED: usize = 4;

impl Navigator {
    /// Hands the geometry that a commit waits for to a loader. In lockstep it is waited for.
    pub(super) fn build_geometry(&mut self) {
        if let Some(error) = self.world().take_build_error() {
            self.events.push(Event::LoadFailed { message: error.to_string() });
            if !matches!(error, nav_stream::Error::Invalid(_)) {
                self.commit_due = self.grids.frame() + RETRY_FRAMES;
            }
        } else if self.config.lockstep {
            let clock = Clock::start();
            while self.world().build() {}
            self.counters.waited += clock.elapsed();
        } else if self.world().needs_building() {
            self.pool.queue.ask_building();
        }
    }

    /// A chunk comes into being only once a loader has built it, so no commit waits for a generator.
    pub(super) fn generate_land(&mut self) {
        let (world, snapshot) = (self.grids.world.clone(), self.grids.snapshot().clone());
        if !world.has_generator() {
            return;
        }
        let mut built =
            Vec::from_iter(self.anchors.pinned().filter(|&key| snapshot.lacks_land(key)));
        let (side, mut awaited) = (world.chunk_size(), 0);
        for [from, to] in self.agents.pipeline.short_of_goals(self.grids.frame(), SCOUTING_PERIOD) {
            for key in
                world.chunks_in(ahead(from, to, side)).filter(|&key| snapshot.lacks_land(key))
            {
                if awaited < MAX_AWAITED {
                    let pin = self.grids.pages.fetch(&world, key);
                    awaited += usize::from(pin.is_none() && !self.grids.pages.has_failed(key));
                    built.extend(pin.map(|_| key));
                }
            }
        }
        for rect in built.into_iter().filter_map(|key| world.page_rect(key)) {
            _ = world.apply(Change::Generate { rect });
        }
    }
}

/// The land that one who goes from `from` to `to` may need next, with room for a way round.
fn ahead(from: Cell, to: Cell, side: u32) -> Rect {
    let (start, end) = (from.centre(), to.centre());
    let share = (CHUNKS_AHEAD * f64::from(side) / start.distance(end)).min(1.0);
    Rect::spanning(from, start.towards(end, share).cell()).grown(side as i32 / 2)
}
