//! The same level on finer cells.

use crate::import::config::{
    CellSize, CellValue, List, Number, Placed, ProfileConfig, SourceConfig, VolumeConfig,
    WorldConfig,
};
use crate::import::error::Result;
use crate::import::files::Files;
use crate::import::level::Level;
use crate::import::load::{Content, LoadedFile};
use nav_core::Cell;
use nav_stream::{ProfileId, WorldSpec};
use std::path::Path;

/// The level at `path`, which `spec` describes, with each cell split `zoom` times along a side.
/// It has one profile, and no links, leaps or markers.
pub(super) fn open(
    path: &Path,
    spec: &WorldSpec,
    profile: ProfileId,
    zoom: i32,
    threads: usize,
) -> Result<Level> {
    let mut level = Files::read(path, threads)?;
    let WorldConfig { source: sources, volume: volumes, .. } = &mut level.config;
    let mut has_survey = false;
    for file in &mut level.files {
        keep_scale(file, &mut sources[file.source], spec.cell_size);
    }
    for files in level.files.chunk_by(|a, b| a.source == b.source) {
        keep_place(&files[0].content, &mut sources[files[0].source], spec, zoom, &mut has_survey);
    }
    volumes.iter_mut().for_each(|volume| keep_volume(volume.get_mut(), zoom));

    let config = &mut level.config;
    let own = config.profile.remove(&spec.profiles[profile.index()].name);
    let own = own.map(|own| ProfileConfig { max_drop: None, max_jump: None, ..own });
    config.profile = own.map(|own| ("default".to_owned(), own)).into_iter().collect();
    config.cell_size = Some(CellSize::Metres(spec.cell_size / f64::from(zoom)));
    config.origin = Some(List(spec.space.origin.map(Number)));
    (config.link, config.marker) = Default::default();
    level.assemble()
}

/// What had a sample for each cell keeps that distance between its samples.
fn keep_scale(file: &mut LoadedFile, source: &mut SourceConfig, cell_size: f64) {
    match &mut file.content {
        Content::Flat(data) => data.raster.space_by_default(cell_size),
        Content::Costs(raster) => raster.space_by_default(cell_size),
        Content::Heights(_) => _ = source.spacing.get_or_insert(List([Number(cell_size); 2])),
        Content::Mesh(_) => {}
    }
}

fn keep_place(
    content: &Content,
    source: &mut SourceConfig,
    spec: &WorldSpec,
    zoom: i32,
    has_survey: &mut bool,
) {
    match (content, source.at) {
        (_, Some(Placed::Engine(_))) => {}
        // A later GeoTIFF is placed by the first.
        (Content::Heights(data), None) if data.geo.is_some() && *has_survey => {}
        (Content::Heights(_), _) => {
            let position =
                spec.transform().to_engine(source.cell().unwrap_or_default().centre(), 0.0);
            source.at = Some(Placed::Engine(List(position.map(Number))));
        }
        (_, Some(Placed::Cells(CellValue(at)))) => {
            let [x, y] = [at.x, at.y].map(|along| along.saturating_mul(zoom));
            source.at = Some(Placed::Cells(CellValue(Cell { x, y, ..at })));
        }
        (_, None) => {}
    }
    *has_survey |= matches!(content, Content::Heights(data) if data.geo.is_some());
}

fn keep_volume(volume: &mut VolumeConfig, zoom: i32) {
    let scale = |number: &mut Number| number.0 *= f64::from(zoom);
    if let Some(Placed::Cells(List(sides))) = &mut volume.rect {
        let within = [0, 0, zoom - 1, zoom - 1];
        *sides =
            std::array::from_fn(|it| sides[it].saturating_mul(zoom).saturating_add(within[it]));
    }
    if let Some(Placed::Cells(List(circle))) = &mut volume.circle {
        circle.iter_mut().for_each(scale);
    }
    if let Some(Placed::Cells(corners)) = &mut volume.polygon {
        corners.iter_mut().flat_map(|corner| &mut corner.0).for_each(scale);
    }
}
