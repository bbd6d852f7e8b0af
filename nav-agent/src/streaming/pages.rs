//! The pages that the game's thread waits for.

use crate::background::{Arrival, JobQueue, Need};
use crate::clock::Clock;
use crate::{Error, Event, NavigatorConfig};
use hashbrown::HashMap;
use nav_stream::{PageKey, Pin, Reader, World};
use std::collections::VecDeque;
use std::time::Duration;

/// What has failed is left alone for this many updates.
pub(crate) const RETRY_FRAMES: u64 = 60;
/// A page that has arrived is held for at least this many updates, so that it is used before a
/// tight budget evicts it.
const HOLD_FRAMES: u64 = 3;
const MAX_HELD: usize = 128;

/// Gathers a frame's requests for pages, so that the loaders' lock is taken once for all of them.
#[derive(Debug, Default)]
pub(crate) struct Pages {
    lockstep: bool,
    has_loaders: bool,
    frame: u64,
    /// What is on its way, and what for.
    asked: HashMap<PageKey, Need>,
    /// The update in which each failed page may be tried again.
    failed: HashMap<PageKey, u64>,
    outbox: Vec<(PageKey, Need)>,
    inbox: Vec<Arrival>,
    held: VecDeque<(u64, Pin)>,
    events: Vec<Event>,
    waited: Duration,
}

impl Pages {
    pub(crate) fn new(config: &NavigatorConfig) -> Self {
        let (lockstep, has_loaders) = (config.lockstep, config.threads.has_loaders());
        Self { lockstep, has_loaders, ..Self::default() }
    }

    pub(crate) fn frame(&self) -> u64 {
        self.frame
    }

    pub(crate) fn waited(&self) -> Duration {
        self.waited
    }

    /// Begins a frame with what the loaders have finished.
    pub(crate) fn receive(&mut self, queue: &JobQueue) {
        self.frame += 1;
        self.failed.retain(|_, retry| *retry > self.frame);
        queue.collect_pages(&mut self.inbox);
        while let Some((key, loaded)) = self.inbox.pop() {
            self.asked.remove(&key);
            match loaded {
                Ok(pin) => self.held.push_back((self.frame, pin)),
                Err(error) => self.fail(key, &error),
            }
        }
    }

    /// Hands the frame's requests to the loaders.
    pub(crate) fn send(&mut self, queue: &JobQueue) {
        if !self.outbox.is_empty() {
            queue.ask(self.outbox.drain(..));
        }
        // One step may need several pages at once, and finds out about them one by one.
        let is_gathering = self.asked.values().any(|&need| need == Need::Frame);
        while let Some(&(arrived, _)) = self.held.front()
            && (self.held.len() > MAX_HELD || !is_gathering && arrived + HOLD_FRAMES <= self.frame)
        {
            self.held.pop_front();
        }
    }

    /// Asks for the page that `reader` has missed, if any. True if that page can't be read.
    pub(crate) fn note_miss(&mut self, reader: &mut Reader) -> bool {
        let Some(key) = reader.take_missing() else { return false };
        match reader.take_error() {
            Some(error) => self.fail(key, &error.into()),
            None => self.ask(key, Need::Frame),
        }
        self.has_failed(key)
    }

    /// Pins a page for an anchor, or else asks for it. In lockstep it waits for the page.
    pub(crate) fn fetch(&mut self, world: &World, key: PageKey) -> Option<Pin> {
        let pin = world.try_pin(key);
        if pin.is_some() || self.has_failed(key) {
            return pin;
        }
        if !self.lockstep {
            self.ask(key, Need::Anchor);
            return None;
        }
        let clock = Clock::start();
        let loaded = world.load(key);
        self.waited += clock.elapsed();
        loaded.map_err(|error| self.fail(key, &error.into())).ok()
    }

    /// Has a page read when the loaders have nothing more urgent. Nothing is reported back.
    pub(crate) fn prefetch(&mut self, world: &World, key: PageKey) {
        if self.has_loaders && world.try_pin(key).is_none() {
            self.outbox.push((key, Need::Prefetch));
        }
    }

    pub(crate) fn has_failed(&self, key: PageKey) -> bool {
        self.failed.contains_key(&key)
    }

    pub(crate) fn drain_events(&mut self) -> impl Iterator<Item = Event> {
        self.events.drain(..)
    }

    fn ask(&mut self, key: PageKey, need: Need) {
        if !self.has_failed(key) && self.asked.get(&key).is_none_or(|&known| known < need) {
            self.asked.insert(key, need);
            self.outbox.push((key, need));
        }
    }

    fn fail(&mut self, key: PageKey, error: &Error) {
        if self.failed.try_insert(key, self.frame + RETRY_FRAMES).is_ok() {
            self.events.push(Event::LoadFailed { message: error.to_string() });
        }
    }
}
