//! Crowds on open ground, and armies on the mosaic and in a valley.

use crate::report::{self, Target, faster, judge, micros, no_slower, note, quantile};
use crate::{detour, maps, valley};
use anyhow::{Result, anyhow};
use nav_agent::{FrameBudget, Navigator, Threads};
use nav_stream::World;
use worldnav_tests::army_load::Theatre;
use worldnav_tests::crowd_load::{CrowdLoad, CrowdScene, TICK};

const ARMY: usize = 10_000;
const NEAR: usize = 1000;
const DISTANT: usize = 99_000;
/// How many times as fast as DetourCrowd an army's tick is to be, for each agent.
const LEAD: f64 = 15.0;

pub(crate) fn crowd() -> Result<()> {
    let detour = open_ground()?;
    let mosaic = maps::world(&maps::mosaic(4096)?)?;
    for (name, world, scale) in
        [("mosaic", mosaic, 1), ("valley", World::open(valley::plain_folder()?)?, 3)]
    {
        let (from, to) = maps::crossings(&world, 1)?[0];
        let theatre = Theatre { world, ends: [from, to], scale };
        campaign(name, &theatre, detour).map_err(|error| anyhow!("{error}"))?;
    }
    Ok(())
}

/// The answer is DetourCrowd's microseconds for an agent.
fn open_ground() -> Result<f64> {
    let tick = |threads, agents: usize, moving: usize| -> Result<f64> {
        let mut load =
            CrowdLoad::new(agents, moving, threads).map_err(|error| anyhow!("{error}"))?;
        median_tick(|| Ok(load.tick()?))
    };
    let (small, large) = (tick(Threads::None, NEAR, NEAR)?, tick(Threads::None, ARMY, ARMY)?);
    no_slower("open ground: a tick of 10,000 avoiding agents, against 1,000", large, small, 12.0);
    note("a tick of 10,000 agents at rest", report::time(tick(Threads::None, ARMY, 0)?));

    let (mut scene, map) = (CrowdScene::new(NEAR), maps::scratch("square.map"));
    let side = scene.side as usize;
    let rows = (".".repeat(side) + "\n").repeat(side);
    std::fs::write(&map, format!("type octile\nheight {side}\nwidth {side}\nmap\n{rows}"))?;
    let pairs: Vec<_> =
        scene.starts.clone().into_iter().map(|from| (from, scene.goal(from))).collect();
    let detour = detour::run("crowd", &map, &pairs)?["tick"];
    faster("a tick of 1,000: DetourCrowd", small, detour, 2.0);
    let (shared, detour) = (tick(Threads::pool(1), ARMY, ARMY)?, detour / NEAR as f64);
    faster("each of 10,000 on two threads: DetourCrowd", shared / ARMY as f64, detour, LEAD);
    Ok(detour)
}

fn campaign(name: &str, theatre: &Theatre, detour: f64) -> Result<(), Box<dyn std::error::Error>> {
    let tick = |navigator: &mut Navigator| {
        median_tick(|| Ok(navigator.update(TICK, FrameBudget::Work(u64::MAX)).map(drop)?))
    };
    let trips = theatre.milling(ARMY)?;
    let alone = tick(&mut theatre.under_way(&trips, Threads::None)?)?;
    note(&format!("{name}: a tick of 10,000 on one thread"), report::time(alone));
    let shared = tick(&mut theatre.under_way(&trips, Threads::pool(1))?)?;
    faster("each of them on two threads: DetourCrowd", shared / ARMY as f64, detour, LEAD);

    let work = "10,000 who are ordered across it are all under way";
    judge(work, "", theatre.setting_off(ARMY)?, " s", Target::AtMost(0.5));

    let trips = theatre.milling(NEAR)?;
    let [alone, among] = [0, DISTANT].map(|count| -> Result<_, Box<dyn std::error::Error>> {
        let mut navigator = theatre.under_way(&trips, Threads::None)?;
        theatre.populate(&mut navigator, count)?;
        Ok((tick(&mut navigator)?, navigator.agents().heap_bytes()))
    });
    let ((alone, few_bytes), (among, bytes)) = (alone?, among?);
    no_slower("a tick of 1,000 beside 99,000 distant agents, against none", among, alone, 2.0);
    let each = bytes.saturating_sub(few_bytes) as f64 / DISTANT as f64;
    judge("a distant agent", "", each, " bytes", Target::AtMost(1024.0));
    Ok(())
}

fn median_tick(mut tick: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times = (0..300).map(|_| micros(&mut tick)).collect::<Result<Vec<_>>>()?;
    Ok(quantile(&mut times, 0.5))
}
