//! The one file that opening a world reads, and the root that all others hang from.

use super::FileRef;
use super::codec::{self, FORMAT_VERSION, Fault, Kind};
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
    /// The format of the world's files.
    #[serde(skip)]
    pub(crate) version: u16,
}

type Index = BTreeMap<(u8, u32, u32), FileRef>;

impl Manifest {
    pub(crate) const NAME: &str = "manifest.bin";

    /// The manifest of a world in which all is blocked. It counts as measured until the bake knows.
    pub(crate) fn new(spec: WorldSpec, bounds: Rect, chunk_size: u32) -> Self {
        let (index, version) = (Index::new(), FORMAT_VERSION);
        Self { spec, bounds, chunk_size, index, is_measured: true, version }
    }

    /// Reads a manifest of any version.
    pub(crate) fn decode(file: &[u8]) -> Result<Self, Fault> {
        let version = codec::version(file);
        if version > 1 {
            return Ok(Self { version, ..codec::decode(Kind::Manifest, file)? });
        }
        let (spec, bounds, chunk_size, index) = codec::decode(Kind::Manifest, file)?;
        Ok(Self { spec, bounds, chunk_size, index, is_measured: false, version })
    }

    /// The length of its file.
    pub(crate) fn bytes(&self) -> u64 {
        codec::encode(Kind::Manifest, self).len() as u64 - u64::from(self.version == 1)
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
