//! The step between reading a level's files and putting them together.

use super::assemble;
use super::config::{Axis, CellSize, List, Number, WorldConfig};
use super::error::ImportError;
use super::level::Level;
use super::load::{self, Content, LoadedFile};
use nav_core::Cell;
use std::path::Path;

/// A level's files, before they are put on cells.
pub(super) struct Files {
    pub(super) config: WorldConfig,
    pub(super) files: Vec<LoadedFile>,
    pub(super) threads: usize,
}

impl Files {
    pub(super) fn read(path: &Path, threads: usize) -> Result<Self, ImportError> {
        let mut config = WorldConfig::read(path)?;
        let mut files = load::load_all(&config, threads)?;
        adopt_frame(&mut config, &mut files);
        Ok(Self { config, files, threads })
    }

    pub(super) fn assemble(self) -> Result<Level, ImportError> {
        assemble::assemble(&self.config, self.files, self.threads)
    }
}

/// A world that begins with a ROS map takes its cell size and coordinates, where it gives none
/// of its own. Later ROS maps without an `at` go where they belong beside the first.
fn adopt_frame(world: &mut WorldConfig, files: &mut [LoadedFile]) {
    let Some((first, file)) = files.first_mut().and_then(|file| Some((file.frame?, file))) else {
        return note_unplaced(world, files);
    };
    if world.cell_size.is_none() {
        world.cell_size = Some(CellSize::Metres(first.resolution));
        file.notes.push(format!("assumed cell_size = {} m, its resolution", first.resolution));
    }
    if world.origin.is_some() || world.up.is_some() || world.source[0].at.is_some() {
        return note_unplaced(world, files);
    }
    let units = world.units_per_metre.map_or(1.0, |units| units.0);
    let origin = [first.top_left[0] * units, first.top_left[1] * units, 0.0];
    (world.up, world.flip_rows) = (Some(Axis::Z), true);
    world.origin = Some(List(origin.map(Number)));
    file.notes.push(format!(
        "assumed up = \"z\", flip_rows = true and origin = {:?}, so that positions are the map's",
        origin.map(|value| value as f32)
    ));
    for file in files.iter_mut().filter(|file| world.source[file.source].at.is_none()) {
        if let (Some(own), Content::Flat(data)) = (file.frame, &mut file.content) {
            let along = |axis: usize| (own.top_left[axis] - first.top_left[axis]) / own.resolution;
            data.corner = Cell::new(along(0).round() as i32, (-along(1)).round() as i32);
        }
    }
}

fn note_unplaced(world: &WorldConfig, files: &mut [LoadedFile]) {
    for file in files.iter_mut().filter(|file| file.frame.is_some()) {
        if world.source[file.source].at.is_none() {
            file.notes
                .push("assumed at = [0, 0]: the world has its own origin, not the map's".into());
        }
    }
}
