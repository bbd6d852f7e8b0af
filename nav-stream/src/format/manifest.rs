//! The one file that opening a world reads, and the root that all others hang from.

use super::codec::{self, FORMAT_VERSION, Fault, Kind};
use super::{FileRef, version_1};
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
    index: Index,
    /// Whether any surface was measured against a heightmap or a mesh.
    pub(crate) is_measured: bool,
    /// The file of triangles of each chunk that has any, by its row and column.
    pub(crate) geometry: BTreeMap<(u32, u32), FileRef>,
    /// The name of each removable part, and the cells that it covers.
    pub(crate) parts: Vec<(String, Rect)>,
    /// The format of the world's files.
    #[serde(skip)]
    pub(crate) version: u16,
    /// The length of its own file, once that is read.
    #[serde(skip)]
    pub(crate) bytes: u64,
}

pub(super) type Index = BTreeMap<(u8, u32, u32), FileRef>;

impl Manifest {
    pub(crate) const NAME: &str = "manifest.bin";

    /// The manifest of a world in which all is blocked. It counts as measured until the bake knows.
    pub(crate) fn new(spec: WorldSpec, bounds: Rect, chunk_size: u32) -> Self {
        let ((index, geometry, parts, bytes), version) = (Default::default(), FORMAT_VERSION);
        Self { spec, bounds, chunk_size, index, is_measured: true, geometry, parts, version, bytes }
    }

    /// Reads a manifest of any version.
    pub(crate) fn decode(file: &[u8]) -> Result<Self, Fault> {
        let (version, bytes) = (codec::version(file), file.len() as u64);
        if version > 1 {
            return Ok(Self { version, bytes, ..codec::decode(Kind::Manifest, file)? });
        }
        let (spec, bounds, chunk_size, index): version_1::Manifest =
            codec::decode(Kind::Manifest, file)?;
        let empty = Self::new(version_1::spec(spec), bounds, chunk_size);
        Ok(Self { index, is_measured: false, version, bytes, ..empty })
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
        for (name, area) in &self.parts {
            let fits = area.area() > 0 && area.union(self.bounds) == self.bounds;
            crate::error::require!(fits, "the part {name:?} lies outside the world");
        }
        Ok(paging)
    }

    /// Whether it has no page at all.
    pub(crate) fn is_empty(&self) -> bool {
        self.index.is_empty()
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
