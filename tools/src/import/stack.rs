//! The sources of a level, laid over one another in order.

use super::error::{Result, fault};
use super::mesh::Meshes;
use nav_core::{Leaf, Patch, Rect};
use nav_stream::geometry::{Bins, TriangleMesh};
use nav_stream::{CellSource, SourceError, WorldSpec};
use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;
use twox_hash::XxHash3_128;

/// Something that is placed in the world and writes cells.
pub(super) trait Source: Debug + Send + Sync {
    /// Rectangles round its cells.
    fn areas(&self) -> Vec<Rect>;

    /// How far beyond its areas it may change cells, and how far into a patch it may paint them
    /// wrongly for want of what lies outside.
    fn reach(&self) -> i32 {
        0
    }

    /// Whether its areas belong to the world even where no other source has cells.
    fn extends_world(&self) -> bool {
        true
    }

    /// Writes over what the sources before it have left in `patch`.
    fn paint(&self, patch: &mut Patch, underlay: &mut Underlay) -> Result<()>;

    /// Adds all that bears on what it paints in `area`, and nothing if it paints nothing there.
    fn digest(&self, area: Rect, digest: &mut Digest);

    /// Whether it stands meshes on the ground.
    fn is_scene(&self) -> bool {
        false
    }

    /// The same as geometry that can be added in play.
    fn in_memory(&self, _spec: &WorldSpec) -> Result<nav_stream::Source> {
        Err(fault!("a cost mask can't be added in play; add volumes with a `cost` instead"))
    }

    /// What to check if it leaves nowhere to walk.
    fn advice(&self) -> &'static str;
}

/// What meshes hand on to later ones with other sources in between: the patch before they stood on
/// it, and after.
pub(super) type Underlay = Option<[Patch; 2]>;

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
    /// The longest reach of any source.
    reach: i32,
    pub(super) extent: Option<Rect>,
    /// The meshes that no later heightmap has replaced, and how many groups of them one has.
    pub(super) standing: Vec<Arc<Meshes>>,
    pub(super) buried: usize,
    /// The name of each removable part, and the cells that it covers.
    pub(super) parts: Vec<(String, Rect)>,
}

impl LevelSource {
    /// What to check in the level's files if a bake finds nothing walkable: a line for each kind.
    pub fn advice(&self) -> Vec<&'static str> {
        let lines: BTreeSet<_> = self.sources.iter().map(|source| source.advice()).collect();
        lines.into_iter().collect()
    }

    pub(super) fn push(&mut self, source: impl Source + 'static) {
        for area in source.areas() {
            self.index.insert(area.grown(source.reach()), self.sources.len() as u32);
        }
        self.reach = self.reach.max(source.reach());
        self.sources.push(Box::new(source));
    }

    /// Whether some source so far has cells in `area`.
    pub(super) fn overlaps(&self, area: Rect) -> bool {
        self.near(area).flat_map(Source::areas).any(|other| other.intersection(area).is_some())
    }

    pub(super) fn only(&self) -> Result<&dyn Source> {
        match &self.sources[..] {
            [only] => Ok(&**only),
            _ => Err(fault!("a set of tiles can't be added in play at once; add each by itself")),
        }
    }

    fn near(&self, area: Rect) -> impl Iterator<Item = &dyn Source> {
        self.index.items_in(area).into_iter().map(|index| &*self.sources[index as usize])
    }

    fn paint(&self, patch: &mut Patch, with_meshes: bool) -> Result<()> {
        let (wanted, underlay) = (patch.rect(), &mut None);
        if self.reach > 0 {
            patch.reset(wanted.grown(self.reach));
        }
        let mut sources =
            self.near(patch.rect()).filter(|source| with_meshes || !source.is_scene());
        sources.try_for_each(|source| source.paint(patch, underlay))?;
        if self.reach > 0 {
            patch.crop(wanted);
            // Meshes mark the void round them, but a leaf that no source touches isn't baked.
            let areas: Vec<_> = self.near(wanted.grown(32)).flat_map(Source::areas).collect();
            let is_covered = |rect| areas.iter().any(|area| area.intersection(rect).is_some());
            let void = wanted.leaves().map(Leaf::rect).filter(|&rect| !is_covered(rect));
            void.flat_map(Rect::cells).for_each(|cell| patch.unmeasure(cell));
        }
        Ok(())
    }
}

impl CellSource for LevelSource {
    fn areas(&self) -> Vec<Rect> {
        let sources = self.sources.iter().filter(|source| source.extends_world());
        sources.flat_map(|source| source.areas()).collect()
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        Ok(self.paint(patch, true)?)
    }

    fn extent(&self) -> Option<Rect> {
        self.extent
    }

    fn meshes(&self) -> Vec<&TriangleMesh> {
        self.standing.iter().map(|meshes| &meshes.triangles).collect()
    }

    fn parts(&self) -> Vec<(String, Rect)> {
        self.parts.clone()
    }

    fn read_ground(&self, patch: &mut Patch) -> Result<(), SourceError> {
        Ok(self.paint(patch, false)?)
    }

    fn fingerprint(&self, area: Rect) -> Option<u128> {
        let (area, mut digest) = (area.grown(self.reach), Digest::new());
        digest.add(self.buried as u128);
        self.near(area).for_each(|source| source.digest(area, &mut digest));
        Some(digest.finish())
    }
}
