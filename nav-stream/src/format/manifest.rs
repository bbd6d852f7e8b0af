//! The one file that opening a world reads, and the root that all others hang from.

use super::FileRef;
use crate::paging::Paging;
use crate::{Error, PageKey, WorldSpec};
use nav_core::Rect;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) spec: WorldSpec,
    bounds: Rect,
    chunk_size: u32,
    /// The index pages that list anything, by the level, row and column of their first entry.
    index: BTreeMap<(u8, u32, u32), FileRef>,
}

impl Manifest {
    pub(crate) const NAME: &str = "manifest.bin";

    /// The manifest of a world in which all is blocked.
    pub(crate) fn new(spec: WorldSpec, bounds: Rect, chunk_size: u32) -> Self {
        Self { spec, bounds, chunk_size, index: BTreeMap::new() }
    }

    /// Checks every field, and works out how the world is cut into pages.
    pub(crate) fn validate(&self) -> Result<Paging, Error> {
        self.spec.validate()?;
        let paging = Paging::new(self.bounds, self.chunk_size, self.spec.profiles.len())?;
        self.spec.validate_places(self.bounds)?;
        self.spec.validate_exits(paging.layout)?;
        for (corner, _) in self.index_pages() {
            let fits = paging.holds(corner) && corner == corner.index_corner();
            crate::error::require!(fits, "an index page begins at {corner}");
        }
        Ok(paging)
    }

    pub(crate) fn index_page(&self, corner: PageKey) -> Option<FileRef> {
        self.index.get(&(corner.level, corner.y, corner.x)).copied()
    }

    pub(crate) fn index_pages(&self) -> impl Iterator<Item = (PageKey, FileRef)> {
        self.index.iter().map(|(&(level, y, x), &file)| (PageKey { level, x, y }, file))
    }

    pub(crate) fn add_index_page(&mut self, corner: PageKey, file: FileRef) {
        self.index.insert((corner.level, corner.y, corner.x), file);
    }
}
