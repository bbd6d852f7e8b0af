//! Levels in memory, and the worlds that they bake to.

use nav_core::{Cell, Patch, Rect, Surface, Terrain};
use nav_stream::{BakeOptions, BakeReport, Error, Folder, StreamConfig, World, WorldSpec, bake};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// All that a bake is given.
#[derive(Clone, Debug)]
pub struct Level {
    /// The raw cells.
    pub cells: Patch,
    /// Everything else.
    pub spec: WorldSpec,
}

impl Level {
    /// Open ground over `area`, with the default profile.
    pub fn meadow(area: Rect) -> Self {
        let mut cells = Patch::new(area);
        (area.y0..=area.y1).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
        Self { cells, spec: WorldSpec::default() }
    }

    /// Gives the cells of `area` on layer 0 another terrain. They keep their heights.
    pub fn paint(&mut self, area: impl Into<Rect>, terrain: Terrain) {
        for cell in area.into().cells() {
            self.alter(cell, |surface| surface.terrain = terrain);
        }
    }

    /// Changes one surface. A cell outside the level is passed over.
    pub fn alter(&mut self, cell: Cell, change: impl FnOnce(&mut Surface)) {
        let mut surface = self.cells.get(cell);
        change(&mut surface);
        self.cells.set(cell, surface);
    }

    /// Bakes into `folder`, on this thread.
    ///
    /// # Errors
    /// Those of [`bake`].
    pub fn bake_into(&self, folder: &Path, chunk_size: u32) -> Result<BakeReport, Error> {
        let mut options = BakeOptions::default();
        (options.chunk_size, options.threads) = (chunk_size, 1);
        bake(&self.cells, &self.spec, folder, &options)
    }

    /// Bakes into a temporary folder.
    pub fn bake(&self, chunk_size: u32) -> Baked {
        let baked = Baked::default();
        self.bake_into(baked.path(), chunk_size).expect("the level bakes");
        baked
    }
}

/// A temporary folder for a world.
#[derive(Debug)]
pub struct Baked(TempDir);

impl Default for Baked {
    fn default() -> Self {
        Self(tempfile::tempdir().expect("there is room for a temporary folder"))
    }
}

impl Baked {
    /// The folder.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Maps the world, with the default budget.
    pub fn open(&self) -> World {
        self.open_within(StreamConfig::default().memory_bytes)
    }

    /// Maps the world, with a budget of `memory_bytes`.
    pub fn open_within(&self, memory_bytes: usize) -> World {
        World::open_with(Folder::mapped(self.path()), StreamConfig::with_memory(memory_bytes))
            .expect("the world opens")
    }

    /// The content of every file, by its name within the world.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for folder in ["", "chunks/", "graph/", "index/"] {
            for entry in fs::read_dir(self.path().join(folder)).into_iter().flatten().flatten() {
                if let Ok(bytes) = fs::read(entry.path()) {
                    files.insert(format!("{folder}{}", entry.file_name().display()), bytes);
                }
            }
        }
        files
    }
}
