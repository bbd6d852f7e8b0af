//! Routes from one corner of the world to the other, and between its towns.

use super::{Stage, median_and_tail};
use crate::commands::output::{bytes, count, counted, time};
use crate::picture::{Color, draw_mark, draw_route};
use anyhow::{Context, Result};
use nav_core::Cell;
use nav_hpa::{Mode, Route};
use nav_stream::World;
use std::time::Instant;

/// The routes between random towns that are timed.
const SAMPLES: usize = 200;

/// Returns the long route.
pub(super) fn play(stage: &mut Stage, towns: &[Cell]) -> Result<Route> {
    let [from, to] = far_apart(&stage.world, towns)?
        .context("this world has no two towns with a way between them; try a larger --size")?;
    let (mut searcher, mut route) = (stage.world.searcher(), Route::default());
    let mut timed = |from, to, mode: Mode, route: &mut Route| {
        let began = Instant::now();
        searcher.route(from, to, mode, route).map(|_| began.elapsed())
    };

    stage.title(format!("A route from the town at {from} to the one at {to}"))?;
    for (label, mode) in [("first leg", Mode::FirstLeg), ("full route", Mode::Full)] {
        let before = stage.world.stats().chunk_loads;
        let cold = time(timed(from, to, mode, &mut route)?);
        let chunks = counted(stage.world.stats().chunk_loads - before, "chunk");
        let warm = time(timed(from, to, mode, &mut route)?);
        stage.figure(label, format!("{warm} ({cold} the first time, loading {chunks})"))?;
    }
    stage
        .figure("cost", format!("{:.1}, in {} steps", route.cost(), count(route.path().steps())))?;
    stage.figure("in memory", bytes(stage.world.stats().resident_bytes() as u64))?;

    let mut canvas = stage.backdrop(stage.world.bounds())?;
    draw_route(&mut canvas, &route);
    draw_mark(&mut canvas, from.centre(), Color::START);
    draw_mark(&mut canvas, to.centre(), Color::ROUTE);
    stage.save(&canvas, "route.png")?;

    stage.title(format!("{SAMPLES} routes between random towns"))?;
    for (label, mode) in [("full route", Mode::Full), ("first leg", Mode::FirstLeg)] {
        let (mut random, mut scratch) = (fastrand::Rng::with_seed(1), Route::default());
        let mut town = || towns[random.usize(..towns.len())];
        let times = (0..SAMPLES).map(|_| timed(town(), town(), mode, &mut scratch));
        stage.figure(label, median_and_tail(times.collect::<Result<_, _>>()?))?;
    }
    Ok(route)
}

/// Two towns with a way between them, from as near to opposite corners as there are any.
fn far_apart(world: &World, towns: &[Cell]) -> Result<Option<[Cell; 2]>> {
    let (mut towns, mut searcher) = (towns.to_vec(), world.searcher());
    towns.sort_by_key(|town| town.x + town.y);
    for gap in (1..towns.len()).rev() {
        for (&from, &to) in towns.iter().zip(&towns[gap..]) {
            if searcher.is_reachable(from, to)? {
                return Ok(Some([from, to]));
            }
        }
    }
    Ok(None)
}
