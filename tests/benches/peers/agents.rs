//! D* Lite, and the frame under load.

use crate::report::{self, Target, digits, judge, note};
use crate::{maps, process, valley};
use anyhow::{Result, anyhow};
use nav_core::FlatGrid;
use nav_hpa::Mode;
use std::process::{ExitCode, Stdio};
use worldnav_tests::dstar_load::{self, Placement, Walks};
use worldnav_tests::frame_load::{self, Load};

const PLACEMENTS: [(&str, Placement); 2] =
    [("nearby", Placement::Nearby), ("on the path", Placement::OnPath)];

pub(crate) fn dstar() -> Result<()> {
    for name in maps::LARGE {
        let text = std::fs::read_to_string(maps::map(name))?;
        let mut grid = FlatGrid::from_rows(&text.lines().skip(4).collect::<Vec<_>>());
        for (place, placement) in PLACEMENTS {
            let found = dstar_load::measure(&mut grid, placement, 400, 1);
            let (repair, fresh) = (found.repair, found.fresh);
            let measured = format!(
                "{:.0} cells in {} against {:.0} in {}",
                repair.expanded,
                report::time(repair.micros),
                fresh.expanded,
                report::time(fresh.micros),
            );
            let work = format!("{name}, a change {place}: expansions against a fresh A*");
            // A change on the path voids what lies behind it, so whole walks are the test of those.
            if placement == Placement::OnPath {
                note(&work, measured);
            } else {
                judge(&work, measured, repair.expanded / fresh.expanded, "×", Target::AtMost(0.2));
                let build = format!("first search {}", report::time(found.build.micros));
                judge(
                    &format!("{name}: mean state"),
                    build,
                    found.mean_bytes as f64 / 1024.0,
                    " KB",
                    Target::AtMost(64.0),
                );
            }
        }
        for carts in [2, 8] {
            let Walks { kept, fresh, searches } = dstar_load::walk(&mut grid, carts, 100, 1);
            let work = format!("{name}, whole walks among {carts} carts: time against fresh A*");
            let measured = format!("{} searches a walk", searches / 100);
            judge(&work, measured, kept / fresh, "×", Target::AtMost(1.0));
        }
    }
    Ok(())
}

pub(crate) fn frame() -> Result<()> {
    let folder = maps::baked(&maps::mosaic(16384)?)?;
    let peak = process::run("frame", &[&folder], Stdio::inherit())?;
    judge(
        "peak memory of the process, on a budget of 128 MB",
        "",
        peak,
        " MB",
        Target::AtMost(160.0),
    );
    for (name, mode) in [("first_leg", Mode::FirstLeg), ("full", Mode::Full)] {
        let merged = frame_load::merging(&folder, mode).map_err(|error| anyhow!("{error}"))?;
        let work = format!("200 `{name}` requests to one place, against separate searches");
        judge(&format!("{work}: time"), "", merged.time, "×", Target::AtMost(0.2));
        judge("the dearest of their routes", "", merged.worst_cost, "×", Target::AtMost(1.03));
    }
    let [one, two] = frame_load::worker_throughput(&folder).map_err(|error| anyhow!("{error}"))?;
    let measured = format!("{two:.0} against {one:.0} routes a second");
    judge("two workers against one", measured, two / one, "×", Target::AtLeast(1.7));
    note("in a valley", "");
    process::run("frame", &[&valley::plain_folder()?], Stdio::inherit())?;
    Ok(())
}

/// The frame load, in a process that has done nothing else.
pub(crate) fn serve_frame() -> ExitCode {
    let folder = std::env::args_os().nth(1).unwrap_or_default();
    let figures = match frame_load::frames(folder.as_ref(), &Load::default()) {
        Ok(figures) => figures,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let median = format!("median {}×", digits(figures.median));
    judge(
        "the game's thread against its 1 ms budget: p99",
        median,
        figures.p99,
        "×",
        Target::AtMost(1.1),
    );
    judge("p99.9", "", figures.p999, "×", Target::AtMost(1.5));
    judge("reads on the game's thread", "", figures.own_reads as f64, "", Target::AtMost(0.0));
    let storm =
        figures.storm_frames.map_or("more than the run".into(), |frames| frames.to_string());
    note("frames until the storm of 500 requests is answered", storm);
    ExitCode::SUCCESS
}
