//! The sources of a level, laid over one another in order.

use super::bins::Bins;
use super::error::Result;
use super::mesh::Solids;
use nav_core::{Patch, Rect};
use nav_stream::{CellSource, SourceError};
use std::collections::BTreeSet;
use std::fmt::Debug;
use twox_hash::XxHash3_128;

/// Something that is placed in the world and writes cells.
pub(super) trait Source: Debug + Send + Sync {
    /// Rectangles round its cells. It may also change cells up to two away from them.
    fn areas(&self) -> Vec<Rect>;

    /// Whether its areas belong to the world even where no other source has cells.
    fn extends_world(&self) -> bool {
        true
    }

    /// Writes over what the sources before it have left in `patch`. Meshes also hand on their
    /// `solids`, which a patch can't hold.
    fn paint(&self, patch: &mut Patch, solids: &mut Solids) -> Result<()>;

    /// Adds all that bears on what it paints in `area`, and nothing if it paints nothing there.
    fn digest(&self, area: Rect, digest: &mut Digest);

    /// What to check if it leaves nowhere to walk.
    fn advice(&self) -> &'static str;
}

/// A hash of content and settings.
pub(super) struct Digest(XxHash3_128);

impl Digest {
    pub(super) fn new() -> Self {
        Self(XxHash3_128::new())
    }

    /// The hash of a source's settings, which must print without paths or addresses.
    pub(super) fn of_settings(settings: impl Debug) -> u128 {
        XxHash3_128::oneshot(format!("{settings:?}").as_bytes())
    }

    pub(super) fn add(&mut self, hash: u128) {
        self.add_bytes(&hash.to_le_bytes());
    }

    pub(super) fn add_bytes(&mut self, bytes: &[u8]) {
        self.0.write(bytes);
    }

    pub(super) fn finish(&self) -> u128 {
        self.0.finish_128()
    }
}

/// The cells of a [`Level`](super::Level): its files and volumes, each over those before it.
///
/// It keeps none of the level's files open between reads, so there may be any number of them.
#[derive(Debug, Default)]
pub struct LevelSource {
    sources: Vec<Box<dyn Source>>,
    index: Bins<11>,
}

impl LevelSource {
    /// What to check in the level's files if a bake finds nothing walkable: a line for each kind.
    pub fn advice(&self) -> Vec<&'static str> {
        let lines: BTreeSet<_> = self.sources.iter().map(|source| source.advice()).collect();
        lines.into_iter().collect()
    }

    pub(super) fn push(&mut self, source: impl Source + 'static) {
        for area in source.areas() {
            self.index.insert(area.grown(2), self.sources.len() as u32);
        }
        self.sources.push(Box::new(source));
    }

    /// Whether some source so far has cells in `area`.
    pub(super) fn overlaps(&self, area: Rect) -> bool {
        self.near(area).flat_map(Source::areas).any(|other| other.intersection(area).is_some())
    }

    fn near(&self, area: Rect) -> impl Iterator<Item = &dyn Source> {
        let mut near: Vec<_> = self.index.touching(area).flat_map(|(_, list)| list).collect();
        near.sort_unstable();
        near.dedup();
        near.into_iter().map(|&index| &*self.sources[index as usize])
    }
}

impl CellSource for LevelSource {
    fn areas(&self) -> Vec<Rect> {
        let sources = self.sources.iter().filter(|source| source.extends_world());
        sources.flat_map(|source| source.areas()).collect()
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        let solids = &mut Solids::default();
        Ok(self.near(patch.rect()).try_for_each(|source| source.paint(patch, solids))?)
    }

    fn fingerprint(&self, area: Rect) -> Option<u128> {
        let mut digest = Digest::new();
        self.near(area).for_each(|source| source.digest(area, &mut digest));
        Some(digest.finish())
    }
}
