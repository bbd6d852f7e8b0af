//! The bake's speed, memory and size.

use crate::maps::{self, LARGE};
use crate::report::{self, Target, faster, judge, mean, micros, no_slower};
use crate::{detour, process, rivals};
use anyhow::Result;
use std::fmt::Write as _;
use std::io::{BufWriter, Write as _};
use std::path::{Path, PathBuf};

/// Microseconds from the file to a world on disk, on one thread, at best.
pub(crate) fn one_thread(input: &Path, rounds: usize) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..rounds {
        let folder = maps::fresh("timed")?;
        best = best.min(micros(|| maps::bake(input, &folder, 1))?);
    }
    Ok(best)
}

/// Bakes with the command line on all cores, and judges its peak memory.
pub(crate) fn peak(work: &str, input: &Path, limit: f64) -> Result<()> {
    let (folder, mut peak) = (maps::fresh("timed")?, 0.0);
    let time =
        micros(|| process::worldnav(&[&"bake", &input, &"-o", &folder]).map(|mb| peak = mb))?;
    judge(
        &format!("{work}, all cores: peak memory"),
        report::time(time),
        peak,
        " MB",
        Target::AtMost(limit),
    );
    Ok(())
}

pub(crate) fn flat() -> Result<()> {
    for name in LARGE {
        let (ours, map) = (one_thread(&maps::map(name), 9)?, rivals::Map::read(&maps::map(name))?);
        faster(
            &format!("{name}: `hierarchical_pathfinding`"),
            ours,
            mean(2, &[()], |()| Ok(map.hierarchy()))?,
            20.0,
        );
        let theirs =
            detour::run("routes", &maps::map(name), &maps::long_pairs(name)?[..1])?["bake"];
        faster(&format!("{name}: Recast"), ours, theirs, 10.0);
    }
    let (small, large) = (maps::mosaic(4096)?, maps::mosaic(16384)?);
    no_slower(
        "16384², against 16 times 4096²",
        one_thread(&large, 2)?,
        16.0 * one_thread(&small, 3)?,
        1.25,
    );
    peak("16384²", &large, 256.0)?;
    let bytes = maps::bake(&large, &maps::fresh("timed")?, 2)?.bytes as f64;
    let size = format!("{:.0} MB", bytes / f64::from(1 << 20));
    judge("16384²: bytes a cell", size, bytes / f64::from(1 << 28), "", Target::AtMost(1.0));
    Ok(())
}

/// A rebake of the 16384² mosaic after a small map placed on it has changed.
pub(crate) fn again() -> Result<()> {
    let (manifest, village, folder) =
        (maps::scratch("rebake.toml"), maps::scratch("village.map"), maps::fresh("rebaked")?);
    let base = serde_json::to_string(&maps::mosaic(16384)?)?;
    std::fs::write(
        &manifest,
        format!(
            "[[source]]\npath = {base}\n[[source]]\npath = \"village.map\"\nat = [5000, 9000]\n"
        ),
    )?;
    let bake_with = |row: &str| {
        std::fs::write(
            &village,
            format!(
                "type octile\nheight 64\nwidth 64\nmap\n{}",
                (row.repeat(16) + "\n").repeat(64)
            ),
        )?;
        micros(|| maps::bake(&manifest, &folder, 1))
    };
    let clean = bake_with("....")?;
    // The first rebake also waits for the clean bake's files to reach the disk.
    let (first, second) = (bake_with("@...")?, bake_with("..@.")?);
    no_slower("16384², one small source changed: the first rebake", first, clean, 0.1);
    no_slower("the next rebake", second, clean, 0.1);
    Ok(())
}

pub(crate) fn levels() -> Result<()> {
    let (small, large) = (one_thread(&hills(1024)?, 3)?, one_thread(&hills(3238)?, 3)?);
    no_slower(
        "a heightmap of 10 times the cells, against 10 times 1024²",
        large,
        10.0 * small,
        1.25,
    );
    let (small, large) = (one_thread(&terraces(200)?, 3)?, one_thread(&terraces(632)?, 3)?);
    no_slower(
        "a mesh of 10 times the triangles, against 10 times 80,000",
        large,
        10.0 * small,
        1.25,
    );
    peak("a 16384² RAW heightmap", &hills(16384)?, 512.0)
}

/// The public 1024² RAW heightmap, mirrored to fill `side`, at its true scale.
fn hills(side: usize) -> Result<PathBuf> {
    let tile =
        std::fs::read(maps::shared("data/heightmap/Terrain-Topology-Algorithms/Heights.raw"))?;
    let mirrored = |at: usize| (at % 2048).min(2047 - at % 2048);
    let mut raw = BufWriter::new(std::fs::File::create(maps::scratch("hills.raw"))?);
    for (x, y) in (0..side).flat_map(|y| (0..side).map(move |x| (x, y))) {
        raw.write_all(&tile[2 * (mirrored(y) * 1024 + mirrored(x))..][..2])?;
    }
    raw.flush()?;
    let manifest = maps::scratch("hills.toml");
    std::fs::write(
        &manifest,
        "cell_size = 10\n[[source]]\npath = \"hills.raw\"\nheight_range = [0, 2000]\n",
    )?;
    Ok(manifest)
}

/// A mesh of `side` × `side` quads of 2 m, with slopes and cliffs.
fn terraces(side: usize) -> Result<PathBuf> {
    let mut obj = String::new();
    for (x, z) in (0..=side).flat_map(|z| (0..=side).map(move |x| (x, z))) {
        writeln!(
            obj,
            "v {} {} {}",
            2 * x,
            (x % 40) as f64 * 0.3 + (z / 25 % 2) as f64 * 5.0,
            2 * z
        )?;
    }
    for first in (0..side).flat_map(|z| (1..=side).map(move |x| z * (side + 1) + x)) {
        writeln!(obj, "f {first} {} {} {}", first + side + 1, first + side + 2, first + 1)?;
    }
    std::fs::write(maps::scratch("terraces.obj"), obj)?;
    let manifest = maps::scratch("terraces.toml");
    std::fs::write(&manifest, "cell_size = 1\n[[source]]\npath = \"terraces.obj\"\n")?;
    Ok(manifest)
}
