//! D* Lite, the frame under load, and crowds.

use crate::report::{self, Target, digits, faster, judge, micros, no_slower, note, quantile};
use crate::{detour, maps, process};
use anyhow::{Result, anyhow};
use nav_agent::Threads;
use nav_core::FlatGrid;
use nav_hpa::Mode;
use std::process::{ExitCode, Stdio};
use worldnav_tests::crowd_load::{CrowdLoad, CrowdScene};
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
            judge(&work, measured, repair.expanded / fresh.expanded, "×", Target::AtMost(0.2));
            if placement == PLACEMENTS[0].1 {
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
        Target::AtMost(1.25),
    );
    judge("p99.9", "", figures.p999, "×", Target::AtMost(2.0));
    judge("reads on the game's thread", "", figures.own_reads as f64, "", Target::AtMost(0.0));
    let storm =
        figures.storm_frames.map_or("more than the run".into(), |frames| frames.to_string());
    note("frames until the storm of 500 requests is answered", storm);
    ExitCode::SUCCESS
}

pub(crate) fn crowd() -> Result<()> {
    let tick_on = |threads, agents: usize, moving: usize| -> Result<f64> {
        let mut load =
            CrowdLoad::new(agents, moving, threads).map_err(|error| anyhow!("{error}"))?;
        let mut times =
            (0..300).map(|_| micros(|| Ok(load.tick()?))).collect::<Result<Vec<_>>>()?;
        Ok(quantile(&mut times, 0.5))
    };
    let tick = |agents, moving| tick_on(Threads::None, agents, moving);
    let (small, large) = (tick(1000, 1000)?, tick(10_000, 10_000)?);
    no_slower("a tick of 10,000 avoiding agents, against 1,000", large, small, 12.0);
    let shared = tick_on(Threads::pool(1), 10_000, 10_000)?;
    faster("a tick of 10,000 on two threads: one thread", shared, large, 1.3);
    note("an avoiding agent", report::time(small / 1000.0));
    note("a tick of 10,000 agents at rest", report::time(tick(10_000, 0)?));

    let (mut scene, map) = (CrowdScene::new(1000), maps::scratch("square.map"));
    let side = scene.side as usize;
    let rows = (".".repeat(side) + "\n").repeat(side);
    std::fs::write(&map, format!("type octile\nheight {side}\nwidth {side}\nmap\n{rows}"))?;
    let pairs: Vec<_> =
        scene.starts.clone().into_iter().map(|from| (from, scene.goal(from))).collect();
    faster("a tick of 1,000: DetourCrowd", small, detour::run("crowd", &map, &pairs)?["tick"], 2.0);
    Ok(())
}
