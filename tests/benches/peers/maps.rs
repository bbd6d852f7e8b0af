//! The maps, worlds and queries that the parts share.

use anyhow::{Context, Result, ensure};
use nav_core::Cell;
use nav_stream::{BakeOptions, BakeReport, World};
use std::path::{Path, PathBuf};
use std::process::Command;
use worldnav::import::{self, ImportOptions};
use worldnav::scenario::Scenario;

pub(crate) const LARGE: [&str; 2] = ["TheFrozenSea", "Berlin_0_1024"];
pub(crate) const WITH_SCENARIOS: [&str; 9] = [
    "TheFrozenSea",
    "Berlin_0_1024",
    "16room_000",
    "AR0011SR",
    "Aftershock",
    "den520d",
    "maze512-8-0",
    "orz900d",
    "random512-20-0",
];

pub(crate) type Pair = (Cell, Cell);

pub(crate) fn shared(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared").join(path)
}

/// A place under `target` for files that the benchmark makes.
pub(crate) fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

/// As [`scratch`], with whatever an earlier run left there removed.
pub(crate) fn fresh(name: &str) -> Result<PathBuf> {
    let folder = scratch(name);
    if folder.exists() {
        std::fs::remove_dir_all(&folder)?;
    }
    Ok(folder)
}

pub(crate) fn map(name: &str) -> PathBuf {
    shared(&format!("data/movingai/{name}.map"))
}

/// City maps tiled to `side` cells.
pub(crate) fn mosaic(side: u32) -> Result<PathBuf> {
    let (path, partial) = (scratch(&format!("mosaic{side}.map")), scratch("mosaic.partial"));
    if !path.exists() {
        let status =
            Command::new(shared("bin/mosaic")).arg(side.to_string()).arg(&partial).status();
        ensure!(status.context("../shared/bin/mosaic")?.success(), "the mosaic was not made");
        std::fs::rename(partial, &path)?;
    }
    Ok(path)
}

/// Reads and bakes `input`, as `worldnav bake` does.
pub(crate) fn bake(input: &Path, folder: &Path, threads: usize) -> Result<BakeReport> {
    let (mut reading, mut baking) = (ImportOptions::default(), BakeOptions::default());
    (reading.threads, baking.threads) = (threads, threads);
    let level = import::open_with(input, &reading)?;
    Ok(nav_stream::bake(&level.source, &level.spec, folder, &baking)?)
}

/// The folder of `input`'s world, baked by this build.
pub(crate) fn baked(input: &Path) -> Result<PathBuf> {
    let folder = fresh(&input.file_stem().context("a file name")?.to_string_lossy())?;
    bake(input, &folder, 2)?;
    Ok(folder)
}

pub(crate) fn world(input: &Path) -> Result<World> {
    Ok(World::open(baked(input)?)?)
}

/// A map's published queries with their optimal lengths, shortest first.
pub(crate) fn queries(name: &str) -> Result<Vec<(Pair, f64)>> {
    let scenario = Scenario::open(&map(name).with_extension("map.scen"))?;
    let queries =
        scenario.queries().filter_map(|query| Some(((query.from, query.to), query.optimum?)));
    let mut queries: Vec<_> = queries.collect();
    queries.sort_by(|a, b| a.1.total_cmp(&b.1));
    Ok(queries)
}

/// The longest quarter of them.
pub(crate) fn long_pairs(name: &str) -> Result<Vec<Pair>> {
    let queries = queries(name)?;
    Ok(queries[queries.len() * 3 / 4..].iter().map(|query| query.0).collect())
}

/// Seeded pairs of different cells with a route between them, for which `keep` holds.
pub(crate) fn random_pairs(
    world: &World,
    count: usize,
    keep: impl Fn(Cell, Cell) -> bool,
) -> Result<Vec<Pair>> {
    let (mut rng, bounds, mut searcher) =
        (fastrand::Rng::with_seed(count as u64), world.bounds(), world.searcher());
    let mut pairs = Vec::new();
    while pairs.len() < count {
        let [from, to] = [(); 2]
            .map(|()| Cell::new(rng.i32(bounds.x0..=bounds.x1), rng.i32(bounds.y0..=bounds.y1)));
        if from != to && keep(from, to) && searcher.is_reachable(from, to)? {
            pairs.push((from, to));
        }
    }
    Ok(pairs)
}

/// Pairs at least three quarters of the world's side apart.
pub(crate) fn crossings(world: &World, count: usize) -> Result<Vec<Pair>> {
    random_pairs(world, count, |from, to| from.steps_to(to) >= world.bounds().width() * 3 / 4)
}
