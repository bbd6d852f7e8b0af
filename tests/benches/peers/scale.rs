//! Large worlds: how routes, opening and memory grow, warm and cold.

use crate::maps::{self, Pair};
use crate::report::{self, Target, faster, judge, mean, micros, no_slower, note, quantile};
use crate::{detour, process, routes};
use anyhow::Result;
use nav_hpa::{Mode, Route, Status};
use nav_stream::World;
use std::fs::File;
use std::path::Path;

pub(crate) fn run() -> Result<()> {
    let small = maps::baked(&maps::mosaic(4096)?)?;
    let large = maps::baked(&maps::mosaic(16384)?)?;
    let first_leg = |folder: &Path| {
        let world = World::open(folder)?;
        let pairs = maps::crossings(&world, 1000)?;
        anyhow::Ok((routes::time(&world, &pairs, Mode::FirstLeg, Status::Found)?, pairs))
    };
    let ((base, _), (ours, pairs)) = (first_leg(&small)?, first_leg(&large)?);
    no_slower("`first_leg` across 16384², against 4096²", ours, base, 3.0);
    let full = routes::time(&World::open(&large)?, &pairs, Mode::Full, Status::Found)?;
    note("`full` across 16384²", report::time(full));
    let open = |folder: &Path| mean(5, &[(); 200], |()| Ok(World::open(folder)?));
    no_slower("opening 16384², against 4096²", open(&large)?, open(&small)?, 1.25);
    first_queries(&large, &pairs[..15])?;
    small_budget(&large, &pairs)?;

    let map = maps::mosaic(8192)?;
    let world = maps::world(&map)?;
    let pairs = maps::crossings(&world, 200)?;
    let theirs = detour::run("routes", &map, &pairs)?;
    for (name, mode, target) in [("full", Mode::Full, 3.0), ("first_leg", Mode::FirstLeg, 20.0)] {
        let work = format!(
            "`{name}` across 8192²: Detour, {:.0}% of its paths whole",
            theirs["whole"] * 100.0
        );
        faster(&work, routes::time(&world, &pairs, mode, Status::Found)?, theirs["route"], target);
    }
    Ok(())
}

/// The first query of a world that was just opened.
fn first_queries(folder: &Path, pairs: &[Pair]) -> Result<()> {
    // Only pages that are on the disk can be dropped.
    #[cfg(target_os = "linux")]
    rustix::fs::syncfs(File::open(folder)?)?;
    let mut most_chunks = 0;
    for (files, is_cold) in [("in the page cache", false), ("read from disk", true)] {
        for (name, mode) in [("first_leg", Mode::FirstLeg), ("full", Mode::Full)] {
            let mut times = Vec::new();
            for &(from, to) in pairs {
                if is_cold {
                    forget(folder)?;
                }
                let mut searcher = World::open(folder)?.searcher();
                times
                    .push(micros(|| Ok(searcher.route(from, to, mode, &mut Route::default())?))?);
                if mode == Mode::FirstLeg {
                    most_chunks = most_chunks.max(searcher.chunks_loaded());
                }
            }
            let work = format!("`{name}` across 16384², nothing resident, files {files}");
            note(&work, report::time(quantile(&mut times, 0.5)));
        }
    }
    judge(
        "the most chunks that a `first_leg` loads",
        "",
        most_chunks as f64,
        "",
        Target::AtMost(32.0),
    );
    Ok(())
}

/// Drops the files under `path` from the operating system's page cache.
fn forget(path: &Path) -> Result<()> {
    if path.is_dir() {
        return path.read_dir()?.try_for_each(|entry| forget(&entry?.path()));
    }
    let file = File::open(path)?;
    #[cfg(target_os = "linux")]
    rustix::fs::fadvise(file, 0, None, rustix::fs::Advice::DontNeed)?;
    Ok(())
}

fn small_budget(folder: &Path, pairs: &[Pair]) -> Result<()> {
    let script = maps::scratch("routes.jsonl");
    let op = |(a, b): &Pair| format!("{{\"op\":\"route\",\"from\":{a},\"to\":{b}}}\n");
    std::fs::write(&script, pairs.iter().map(op).collect::<String>())?;
    let mut peak = 0.0;
    let total = micros(|| {
        process::worldnav(&[&"run", &folder, &script, &"--memory-mb", &"32"]).map(|mb| peak = mb)
    })?;
    let measured = format!("{} a route", report::time(total / pairs.len() as f64));
    judge(
        "1,000 `full` routes across 16384² with `--memory-mb 32`",
        measured,
        peak,
        " MB",
        Target::AtMost(64.0),
    );
    Ok(())
}
