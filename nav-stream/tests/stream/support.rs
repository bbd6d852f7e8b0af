//! Seeded levels, and worlds baked from them.

use fastrand::Rng;
use nav_core::{Cell, Patch, Rect, Surface, Terrain};
use nav_stream::{
    BakeOptions, BakeReport, CellSource, Error, Folder, Link, Profile, StreamConfig, World,
    WorldSpec, bake,
};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use tempfile::TempDir;

/// The content of each file, by its name within the world.
pub(crate) type Files = BTreeMap<String, Vec<u8>>;

pub(crate) fn files_in(folder: &Path) -> Files {
    let mut files = Files::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            let inner = files_in(&entry.path()).into_iter();
            files.extend(inner.map(|(inner, bytes)| (format!("{name}/{inner}"), bytes)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

pub(crate) fn options(chunk_size: u32, threads: usize) -> BakeOptions {
    let mut options = BakeOptions::default();
    (options.chunk_size, options.threads) = (chunk_size, threads);
    options
}

pub(crate) fn bake_to(
    folder: &Path,
    source: &dyn CellSource,
    spec: &WorldSpec,
) -> Result<BakeReport, Error> {
    bake(source, spec, folder, &options(32, 1))
}

pub(crate) fn baked(source: &dyn CellSource, spec: &WorldSpec, chunk_size: u32) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    bake(source, spec, folder.path(), &options(chunk_size, 1)).unwrap();
    folder
}

pub(crate) fn open_within(folder: &TempDir, memory_bytes: usize) -> World {
    World::open_with(Folder::mapped(folder.path()), StreamConfig::with_memory(memory_bytes))
        .unwrap()
}

pub(crate) fn paint(patch: &mut Patch, area: Rect, terrain: Terrain) {
    area.cells().for_each(|cell| patch.set(cell, Surface::of(terrain)));
}

pub(crate) fn meadow(area: Rect) -> Patch {
    let mut patch = Patch::new(area);
    paint(&mut patch, area, Terrain::GROUND);
    patch
}

pub(crate) fn any_cell(rng: &mut Rng, area: Rect) -> Cell {
    Cell::new(rng.i32(area.x0..=area.x1), rng.i32(area.y0..=area.y1))
}

/// A meadow with boxes of wall, swamp and water on it.
pub(crate) fn wilderness(rng: &mut Rng, area: Rect) -> Patch {
    let mut patch = meadow(area);
    for _ in 0..area.area() / 250 {
        let terrain = [Terrain::BLOCKED, Terrain::SWAMP, Terrain::WATER][rng.usize(..3)];
        paint(
            &mut patch,
            Rect::sized(any_cell(rng, area), rng.u32(1..16), rng.u32(1..16)),
            terrain,
        );
    }
    patch
}

/// Adds a sloping deck, with surcharges, on layer 1.
pub(crate) fn add_deck(rng: &mut Rng, patch: &mut Patch) {
    let area = Rect::sized(any_cell(rng, patch.rect()), 50, 20);
    for cell in area.cells() {
        let mut surface = Surface::of(Terrain::GROUND);
        surface.height = Some((cell.x - area.x0) as f32 * 0.3 + rng.f32() * 0.9);
        (surface.headroom, surface.surcharge) = (Some(1.7 + rng.f32()), rng.u16(..3) * 50);
        patch.set(cell.on(1), surface);
    }
}

/// Two profiles, the second wide and able to swim, and a few links of which it may take some.
pub(crate) fn rich_spec(rng: &mut Rng, area: Rect) -> WorldSpec {
    let (mut spec, mut barge) = (WorldSpec::default(), Profile::new("barge"));
    barge.body.radius = 1.5;
    barge.costs.extend([("swamp".into(), 4.0), ("water".into(), 0.5)]);
    barge.link_kinds = Some(vec!["lock".into()]);
    spec.profiles.push(barge);
    for kind in ["lock", "ladder", "lock"] {
        let mut link = Link::new(any_cell(rng, area), any_cell(rng, area), rng.f64() * 60.0);
        (link.kind, link.two_way) = (Some(kind.into()), rng.bool());
        spec.links.extend((link.from != link.to).then_some(link));
    }
    spec
}
