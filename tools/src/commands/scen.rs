use super::args::{ModeArg, WorldArgs};
use super::output::{count, list, message, percentile, row, time};
use crate::scenario::{Query, Scenario, Tally};
use crate::script::{find_profile, micros};
use anyhow::{Context, Result, ensure};
use clap::Args;
use nav_core::Rect;
use nav_stream::{BakeOptions, ProfileId, World, WorldSpec};
use serde_json::{Value, json};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

/// How many wrong answers of each kind are spelt out.
const LISTED: usize = 10;

/// Replay a Moving AI or GPPC scenario: legality, length against the optimum, and times
///
/// The exit status is 1 if a path is illegal or a route is missed. A GPPC dynamic scenario begins
/// on an open map; if WORLD is not that map, a temporary one with WORLD's chunk size stands in.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav scen berlin Berlin_0_1024.map.scen
  worldnav scen berlin Berlin_0_1024.map.scen --mode exact --json")]
pub(super) struct Scen {
    #[command(flatten)]
    world: WorldArgs,
    /// The scenario
    #[arg(value_name = "FILE.scen")]
    file: PathBuf,
    /// How much of each route to work out, and how well
    #[arg(long, value_enum, default_value_t)]
    mode: ModeArg,
    /// The kind of agent [default: default]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Scen {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let mut tally = self.replay(&self.world.open()?, &Scenario::open(&self.file)?)?;
        tally.ratios.sort_unstable_by(f64::total_cmp);
        tally.query_times.sort_unstable();
        tally.commit_times.sort_unstable();
        let blame = |query: &Query, fault: &str| {
            let (file, Query { line, from, to, .. }) = (self.file.display(), query);
            message(format_args!("{file}: line {line}: from {from} to {to}: {fault}"));
        };
        tally.illegal.iter().take(LISTED).for_each(|(query, flaw)| blame(query, flaw));
        for (query, status) in tally.missed.iter().take(LISTED) {
            blame(query, &format!("no route, but {}", json!(status)));
        }
        if self.json {
            writeln!(out, "{}", to_json(&tally))?;
        } else {
            print(out, &tally)?;
        }
        let wrong = tally.illegal.len() + tally.missed.len();
        ensure!(wrong == 0, "{wrong} of the answers are wrong; is the scenario for this world?");
        Ok(())
    }

    fn replay(&self, world: &World, scenario: &Scenario) -> Result<Tally> {
        let profile = find_profile(world.spec(), self.profile.as_deref())?;
        let ([width, height], bounds) = (scenario.size, world.bounds());
        if scenario.dynamic && !scenario.begins_with(world, profile)? {
            message(format_args!(
                "the scenario begins on an open map of {width}×{height}, which {} is not; \
                 replaying it on a temporary one",
                self.world.folder.display()
            ));
            let folder = tempfile::tempdir().context("can't make a temporary folder")?;
            let mut options = BakeOptions::default();
            options.chunk_size = world.chunk_size();
            nav_stream::bake(&scenario.open_map(), &WorldSpec::default(), folder.path(), &options)?;
            let stand_in = self.world.open_at(folder.path())?;
            return Ok(scenario.replay(&stand_in, ProfileId::DEFAULT, self.mode.into())?);
        }
        if bounds != scenario.bounds() {
            let Rect { x0, y0, x1, y1 } = bounds;
            let mismatch = format!(
                "{}: the scenario is for a map of {width}×{height}, and the world reaches from \
                 [{x0}, {y0}] to [{x1}, {y1}]",
                self.file.display()
            );
            let fits = |query: &Query| bounds.contains(query.from) && bounds.contains(query.to);
            ensure!(scenario.queries().all(fits), mismatch);
            message(format_args!("warning: {mismatch}"));
        }
        Ok(scenario.replay(world, profile, self.mode.into())?)
    }
}

/// The mean and the percentiles of sorted values, by name.
fn spread(sorted: &[f64]) -> impl Iterator<Item = (&'static str, f64)> {
    let mean = (!sorted.is_empty()).then(|| sorted.iter().sum::<f64>() / sorted.len() as f64);
    let shares = [("median", 0.5), ("p99", 0.99), ("p99.9", 0.999), ("max", 1.0)];
    let values = shares.map(|(name, share)| (name, percentile(sorted, share)));
    [("mean", mean)].into_iter().chain(values).filter_map(|(name, value)| Some((name, value?)))
}

fn in_micros(times: &[Duration]) -> Vec<f64> {
    times.iter().copied().map(micros).collect()
}

fn to_json(tally: &Tally) -> Value {
    json!({
        "queries": tally.query_times.len(),
        "legal": tally.ratios.len(),
        "optimal": tally.optimal,
        "unreachable": tally.unreachable,
        "illegal": tally.illegal.len(),
        "missed": tally.missed.len(),
        "commits": tally.commit_times.len(),
        "length_ratio": Value::from_iter(spread(&tally.ratios)),
        "query_micros": Value::from_iter(spread(&in_micros(&tally.query_times))),
        "commit_micros": Value::from_iter(spread(&in_micros(&tally.commit_times))),
    })
}

fn print(out: &mut dyn Write, tally: &Tally) -> io::Result<()> {
    let number = |number: usize| count(number as u64);
    row(out, "queries", number(tally.query_times.len()))?;
    row(
        out,
        "legal",
        format!("{}, of which {} optimal", number(tally.ratios.len()), number(tally.optimal)),
    )?;
    row(out, "illegal", number(tally.illegal.len()))?;
    row(out, "missed", number(tally.missed.len()))?;
    if tally.unreachable > 0 {
        row(out, "unreachable", format!("{}, as published", number(tally.unreachable)))?;
    }
    let ratios = spread(&tally.ratios).map(|(name, ratio)| format!("{name} {ratio:.4}"));
    list(out, "length/optimum", ", ", ratios)?;
    for (label, times) in [("query time", &tally.query_times), ("commit time", &tally.commit_times)]
    {
        let show = |(name, micros): (_, f64)| {
            format!("{name} {}", time(Duration::from_secs_f64(micros / 1e6)))
        };
        list(out, label, ", ", spread(&in_micros(times)).map(show))?;
    }
    Ok(())
}
