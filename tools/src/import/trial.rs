//! Bakes windows of a level on the side, to ask the runtime's own rules about them.

use super::error::{Result, fault};
use nav_core::{Patch, Rect};
use nav_stream::{BakeOptions, CellSource, Folder, SourceError, StreamConfig, World, WorldSpec};
use tempfile::TempDir;

/// Small, so that little is baked beside a window.
const CHUNK_SIZE: u32 = 64;

/// A world of some windows, without links or markers, which lasts as long as this does.
pub(super) struct Trial {
    pub(super) world: World,
    _folder: TempDir,
}

impl Trial {
    /// None if all `windows` lie outside the level.
    pub(super) fn bake(
        source: &dyn CellSource,
        spec: &WorldSpec,
        windows: impl IntoIterator<Item = Rect>,
        threads: usize,
    ) -> Result<Option<Self>> {
        let bounds = source.areas().into_iter().reduce(Rect::union).unwrap_or_default();
        let areas: Vec<_> = windows.into_iter().filter_map(|it| it.intersection(bounds)).collect();
        if areas.is_empty() {
            return Ok(None);
        }
        let (mut spec, mut options) = (spec.clone(), BakeOptions::default());
        (spec.links, spec.markers) = Default::default();
        (options.threads, options.chunk_size) = (threads, CHUNK_SIZE);
        let folder = tempfile::tempdir().map_err(|error| fault!("no temporary folder: {error}"))?;
        nav_stream::bake(&Windows { source, areas }, &spec, folder.path(), &options)?;
        let world =
            World::open_with(Folder::plain(folder.path()), StreamConfig::with_memory(64 << 20))?;
        Ok(Some(Self { world, _folder: folder }))
    }
}

struct Windows<'a> {
    source: &'a dyn CellSource,
    areas: Vec<Rect>,
}

impl CellSource for Windows<'_> {
    fn areas(&self) -> Vec<Rect> {
        self.areas.clone()
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        self.source.read(patch)
    }
}
