//! Finds the files of a level, tells their kinds, and reads each with its importer.

use super::config::{Kind, WorldConfig};
use super::error::{ImportError, Result, ensure, fault};
use super::flat::FlatData;
use super::height::{self, HeightData};
use super::image::Image;
use super::job::{Job, MapFrame};
use super::mesh::{self, Mesh};
use super::raster::{Raster, Store};
use super::{map, mask, parallel, ros, text, tiled};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// What a file holds, before it has a place in the world.
pub(super) enum Content {
    Flat(FlatData),
    Costs(Raster),
    Heights(HeightData),
    Mesh(Mesh),
}

/// One file of a source. A set of tiles has many.
pub(super) struct LoadedFile {
    /// Its source's index in the configuration.
    pub(super) source: usize,
    /// Its column and row in a set of tiles.
    pub(super) tile: Option<[i32; 2]>,
    pub(super) content: Content,
    pub(super) frame: Option<MapFrame>,
    pub(super) notes: Vec<String>,
}

/// Of several faulty files, the first in order is reported.
pub(super) fn load_all(world: &WorldConfig, threads: usize) -> Result<Vec<LoadedFile>> {
    let mut files = Vec::new();
    for (source, config) in world.source.iter().enumerate() {
        let found = find_files(&config.path).map_err(|error| error.in_file(&config.path))?;
        files.extend(found.into_iter().map(|(tile, path)| (source, tile, path)));
    }
    let store = Store::default();
    let load = |index: usize| {
        let (source, tile, ref path) = files[index];
        let config = &world.source[source];
        let mut job =
            Job { path, world, config, store: &store, threads, frame: None, notes: Vec::new() };
        let content = load_file(&mut job).map_err(|error| error.in_file(path))?;
        Ok(LoadedFile { source, tile, content, frame: job.frame, notes: job.notes })
    };
    parallel::map(files.len(), threads, load).into_iter().collect()
}

fn load_file(job: &mut Job) -> Result<Content> {
    text::open_file(job.path)?;
    let kind = kind_of(job)?;
    for key in &job.config.given {
        let (name, kinds) = (key.get_ref(), Kind::taking(key.get_ref()));
        if kinds.first().is_some_and(|_| !kinds.contains(&kind)) {
            let file = job.path.file_name().unwrap_or_default().display();
            let kinds = kinds.iter().map(|kind| kind.name()).collect::<Vec<_>>().join("\", \"");
            let error = fault!(
                "`{name}` doesn't apply to {file}, whose kind is \"{}\"; it is for kind = \"{kinds}\"",
                kind.name()
            );
            return Err(job.world.blame(error, key.span().start));
        }
    }
    Ok(match kind {
        Kind::Map => {
            let mut map = map::load(job.path, job.threads)?;
            map.raster = map.raster.flipped(job.config.flip());
            Content::Flat(map)
        }
        Kind::Heightmap => Content::Heights(height::load(job)?),
        Kind::Occupancy if ["yaml", "yml"].contains(&&*text::ending(job.path)) => {
            Content::Flat(ros::load(job)?)
        }
        Kind::Occupancy => Content::Flat(mask::load_occupancy(job)?),
        Kind::Terrain => Content::Flat(mask::load_terrain(job)?),
        Kind::Cost => Content::Costs(mask::load_costs(job)?),
        Kind::Tiled => Content::Flat(tiled::load(job)?),
        Kind::Mesh => Content::Mesh(mesh::load(job)?),
    })
}

fn kind_of(job: &mut Job) -> Result<Kind> {
    if let Some(kind) = job.config.kind {
        return Ok(kind);
    }
    Ok(match text::ending(job.path).as_str() {
        "map" => Kind::Map,
        "raw" | "r8" | "r16" | "r32" | "tif" | "tiff" | "exr" => Kind::Heightmap,
        "png" if Image::open(job.path)?.largest > 255 => {
            job.notes.push("assumed kind = \"heightmap\", as for any 16-bit PNG".into());
            Kind::Heightmap
        }
        "png" | "pgm" | "ppm" | "bmp" | "tga" => {
            job.notes
                .push("assumed kind = \"occupancy\", as for any image but a 16-bit PNG".into());
            Kind::Occupancy
        }
        "yaml" | "yml" => Kind::Occupancy,
        "tmx" | "tmj" | "json" => Kind::Tiled,
        "obj" | "gltf" | "glb" => Kind::Mesh,
        _ => {
            return Err(fault!(
                "the file's ending doesn't tell its kind; use .toml, .map, .png, .pgm, .yaml, .raw, \
                 .r16, .tif, .exr, .tmx, .tmj, .obj, .gltf or .glb, or set `kind` in a world.toml"
            ));
        }
    })
}

type TileFile = (Option<[i32; 2]>, PathBuf);

/// The one file at `path`, or the tiles that fit a name with `{x}` and `{y}` in it, row by row.
fn find_files(path: &Path) -> Result<Vec<TileFile>> {
    let pattern = path.file_name().unwrap_or_default().to_string_lossy();
    if !pattern.contains("{x}") && !pattern.contains("{y}") {
        return Ok(vec![(None, path.to_owned())]);
    }
    let folder = text::in_its_case(text::folder_of(path));
    let entries = folder.read_dir().map_err(|error| text::explain(&folder, error))?;
    let names = entries.map(|entry| entry.map(|entry| entry.file_name()));
    let names = names.collect::<Result<Vec<_>, _>>().map_err(ImportError::new)?;
    let fitting = |fold: fn(&str) -> String| -> Vec<_> {
        let pattern = fold(&pattern);
        let tile = |name: &OsString| {
            let [x, y] = tile_of(&pattern, &fold(&name.to_string_lossy()))?;
            Some(([y, x], folder.join(name)))
        };
        names.iter().filter_map(tile).collect()
    };
    let mut tiles = fitting(str::to_owned);
    if tiles.is_empty() {
        tiles = fitting(str::to_lowercase);
    }
    ensure!(!tiles.is_empty(), "no file has such a name, with numbers for {{x}} and {{y}}");
    tiles.sort();
    if let Some([(_, a), (_, b)]) = tiles.array_windows().find(|[a, b]| a.0 == b.0) {
        return Err(fault!("{} and {} are the same tile; remove one", a.display(), b.display()));
    }
    Ok(tiles.into_iter().map(|([y, x], path)| (Some([x, y]), path)).collect())
}

fn tile_of(mut pattern: &str, mut name: &str) -> Option<[i32; 2]> {
    let mut tile = [0; 2];
    while let Some(first) = pattern.chars().next() {
        if let Some(axis) = ["{x}", "{y}"].iter().position(|mark| pattern.starts_with(mark)) {
            let after = name
                .strip_prefix('-')
                .unwrap_or(name)
                .trim_start_matches(|c: char| c.is_ascii_digit());
            tile[axis] = name[..name.len() - after.len()].parse().ok()?;
            (pattern, name) = (&pattern[3..], after);
        } else {
            (pattern, name) = (&pattern[first.len_utf8()..], name.strip_prefix(first)?);
        }
    }
    name.is_empty().then_some(tile)
}
