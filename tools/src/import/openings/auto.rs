//! `cell_size = "auto"`.

use crate::import::config::{CellSize, List, Number, Placed, WorldConfig};
use crate::import::error::{Result, fault};
use crate::import::files::Files;
use crate::import::level::Level;
use crate::import::load::Content;
use crate::import::trial::Trial;
use nav_core::{MAX_RADIUS, Rect};
use nav_stream::CellSource;
use nav_stream::geometry::MAX_JUMP;

/// For a body of no width.
const USUAL_SIZE: f64 = 0.25;
/// No opening is worth more cells than this along the level's side.
const LONGEST_SIDE: f64 = 16_384.0;
/// Nor is one that leads to fewer square metres.
const LEAST_AREA: f64 = 3.0;

/// Begins with a size that suits the profiles, bakes the level on the side, and takes finer cells
/// if they open any room.
pub(in crate::import) fn open_at_best_size(mut files: Files) -> Result<Level> {
    let (path, threads) = (files.config.path.clone(), files.threads);
    check_places(&files.config)?;
    let ((first, mut reason), least) = (first_size(&mut files)?, least_size(&files.config));
    let open = |mut files: Files, size| {
        files.config.cell_size = Some(CellSize::Metres(size));
        files.assemble()
    };
    let mut level = open(files, first)?;
    let areas = if level.has_meshes { level.source.areas() } else { Vec::new() };
    let bounds = areas.iter().copied().reduce(Rect::union).unwrap_or_default();
    if let Some(trial) = Trial::bake(&level.source, &level.spec, areas, threads)? {
        let finest = first * f64::from(bounds.width().max(bounds.height())) / LONGEST_SIDE;
        let finest = finest.max(least);
        let mut rooms = super::find(&path, &level, &trial.world, threads)?;
        rooms.retain(|room| room.area >= LEAST_AREA && room.cell_size >= finest);
        if let Some(room) = rooms.iter().min_by(|a, b| a.cell_size.total_cmp(&b.cell_size)) {
            let mut files = Files::read(&path, threads)?;
            first_size(&mut files)?;
            level = open(files, room.cell_size)?;
            reason = format!("for the opening at {:.1?}", room.opening);
        }
    }
    let size = level.spec.cell_size;
    level.notes.push(format!("chose cell_size = {size}, {reason}; write it down to bake sooner"));
    Ok(level)
}

/// The size and the reason for it. GeoTIFFs get the `spacing` that they state.
fn first_size(Files { config, files, .. }: &mut Files) -> Result<(f64, String)> {
    let (mut closest, mut has_meshes) = (f64::INFINITY, false);
    for file in files {
        let source = &mut config.source[file.source];
        let own = match &file.content {
            Content::Mesh(_) => {
                has_meshes = true;
                continue;
            }
            Content::Heights(data) => data.geo.map(|geo| geo.spacing),
            _ => file.frame.map(|frame| [frame.resolution; 2]),
        };
        let Some(spacing) = source.spacing.map(List::numbers).or(own) else {
            let (name, offset) =
                (source.path.file_name().unwrap_or_default().display(), source.text_offset());
            let error = fault!(
                "{name} has a sample for each cell, so cell_size = \"auto\" would change its scale; \
                 give it a `spacing` if it is an image or a heightmap, or else give a cell size"
            );
            return Err(config.blame(error, offset));
        };
        source.spacing = Some(List(spacing.map(Number)));
        closest = closest.min(spacing[0]).min(spacing[1]);
    }
    let default = config.profile.get("default").map_or(Some(0.0), |_| None);
    let radii = config.profile.values().map(|profile| profile.radius.unwrap_or(0.0)).chain(default);
    let least = least_size(config);
    if !has_meshes {
        return Ok((closest.max(least), "the finest `spacing`".into()));
    }
    let suited = radii.map(|it| if it > 0.0 { it } else { USUAL_SIZE }).fold(1.0, f64::min);
    let halvings = std::iter::successors(Some(1.0), |size| Some(size / 2.0));
    let size = halvings.take(6).take_while(|&size| size >= least && 2.0 * size > suited).last();
    Ok((size.unwrap_or(least), "for the narrowest profile".into()))
}

/// The smallest cells on which no body is too wide, and no jump too long.
fn least_size(config: &WorldConfig) -> f64 {
    let sizes = config.profile.values().map(|profile| {
        let radius = profile.radius.unwrap_or(0.0);
        let jump = profile.max_jump.map_or(0.0, |gap| (gap + 2.0 * radius) / MAX_JUMP);
        jump.max(radius / MAX_RADIUS)
    });
    sizes.fold(0.0, f64::max)
}

/// A place in cells would move with their size.
fn check_places(config: &WorldConfig) -> Result<()> {
    fn is_in_cells<C, E>(value: Option<&Placed<C, E>>) -> bool {
        matches!(value, Some(Placed::Cells(_)))
    }
    let sources = config.source.iter().map(|it| (it.cell().is_some(), it.text_offset()));
    let volumes = config.volume.iter().map(|text| {
        let it = text.get_ref();
        let shapes = [
            is_in_cells(it.rect.as_ref()),
            is_in_cells(it.circle.as_ref()),
            is_in_cells(it.polygon.as_ref()),
        ];
        (shapes.contains(&true), text.span().start)
    });
    let links = config.link.iter().map(|text| {
        let it = text.get_ref();
        let has_cell = is_in_cells(Some(&it.from)) || is_in_cells(Some(&it.to));
        (has_cell || is_in_cells(it.cost.as_ref()), text.span().start)
    });
    let markers =
        config.marker.iter().map(|it| (is_in_cells(Some(&it.get_ref().at)), it.span().start));
    let first =
        sources.chain(volumes).chain(links).chain(markers).find(|(is_in_cells, _)| *is_in_cells);
    first.map_or(Ok(()), |(_, offset)| {
        let error = fault!("with cell_size = \"auto\", give places and links' costs as {{ engine = … }}, not in cells");
        Err(config.blame(error, offset))
    })
}
