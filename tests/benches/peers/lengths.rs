//! How much longer `full` routes are than the optimum.

use crate::maps::{self, Pair, WITH_SCENARIOS};
use crate::report::{self, Target, digits, judge, mean, quantile};
use anyhow::Result;
use nav_hpa::{Mode, Route, RouteOptions};
use nav_stream::World;

/// Random pairs on each map, half of them nearby: over 100,000 in all.
const PAIRS: usize = 11_200;
const NEARBY: u32 = 300;

pub(crate) fn run() -> Result<()> {
    let (mut all, usual) = (Vec::new(), RouteOptions::default());
    for name in WITH_SCENARIOS {
        let world = maps::world(&maps::map(name))?;
        let published: Vec<Pair> = maps::queries(name)?.iter().map(|query| query.0).collect();
        summarise(
            &format!("{name}: mean over its scenario"),
            &mut excesses(&world, &published, usual)?,
        );
        let mut pairs = maps::random_pairs(&world, PAIRS / 2, |_, _| true)?;
        pairs
            .extend(maps::random_pairs(&world, PAIRS / 2, |from, to| from.steps_to(to) <= NEARBY)?);
        all.extend(excesses(&world, &pairs, usual)?);
    }
    let work = format!("{} random pairs", all.len());
    summarise(&format!("{work}: mean"), &mut all);
    judge(&format!("{work}: the worst"), "", quantile(&mut all, 1.0), "%", Target::AtMost(10.0));

    let world = maps::world(&maps::mosaic(4096)?)?;
    let (pairs, mut careful) = (maps::crossings(&world, 300)?, usual);
    careful.weight = 1.0;
    for options in [usual, careful] {
        let (mut searcher, mut route) = (world.searcher(), Route::default());
        let time =
            mean(3, &pairs, |&(from, to)| Ok(searcher.route(from, to, options, &mut route)?))?;
        let work = format!(
            "across the 4096² mosaic, `weight` {} ({}): mean",
            options.weight,
            report::time(time)
        );
        summarise(&work, &mut excesses(&world, &pairs, options)?);
    }

    let manifest = maps::scratch("swamps.toml");
    let source = serde_json::to_string(&maps::map("swampofsorrows"))?;
    let costs = "[profile.default]\ncosts = { swamp = 4.0, water = 9.0 }";
    std::fs::write(&manifest, format!("[[source]]\npath = {source}\n{costs}\n"))?;
    let world = maps::world(&manifest)?;
    let pairs = maps::random_pairs(&world, 3000, |_, _| true)?;
    summarise(
        "swampofsorrows with swamp 4 and water 9: mean",
        &mut excesses(&world, &pairs, usual)?,
    );
    Ok(())
}

/// In percent.
fn excesses(world: &World, pairs: &[Pair], options: RouteOptions) -> Result<Vec<f64>> {
    let (mut searcher, mut route) = (world.searcher(), Route::default());
    let mut cost = |(from, to): Pair, options| {
        searcher.route(from, to, options, &mut route).map(|_| route.cost())
    };
    let pairs = pairs.iter().filter(|(from, to)| from != to);
    pairs
        .map(|&pair| Ok((cost(pair, options)? / cost(pair, Mode::Exact.into())? - 1.0) * 100.0))
        .collect()
}

fn summarise(work: &str, excesses: &mut [f64]) {
    let mean = excesses.iter().sum::<f64>() / excesses.len() as f64;
    let tail = format!("99.9th percentile {}%", digits(quantile(excesses, 0.999)));
    judge(work, tail, mean, "%", Target::AtMost(0.5));
}
