//! 3D levels, beside Recast and Detour on the same triangles.

mod filters;
pub(crate) mod growth;
pub(crate) mod play;
mod race;
mod site;

use crate::report::{Target, judge, micros, no_slower, quantile};
use crate::{baking, detour, maps};
use anyhow::{Context, Result};
use nav_core::{Grid, Point};
use nav_hpa::{Mode, Route, Status};
use nav_stream::{Change, Obstacle, PathOptions, Searcher, Shape, World, WorldPath};
use race::Race;
use site::{Errand, RELIEF, Site};
use worldnav_tests::judge::{self, Judge, Spot, Verdict, Walker};

const ERRANDS: [Errand; 6] = [
    Errand::Across,
    Errand::Within(100.0),
    Errand::Within(25.0),
    Errand::Room,
    Errand::Upstairs,
    Errand::Bridge,
];

pub(crate) fn run() -> Result<()> {
    let site = Site::new(1.0)?;
    let pairs = ERRANDS.map(|errand| site.pairs(errand));
    let (heights, props) = (site.folder.join("terrain.r16"), site.folder.join("props.obj"));
    let (recast, answers) =
        detour::level(&[&heights, &RELIEF.to_string(), &props], &pairs.concat())?;
    let ((plain, bytes), (full, full_bytes)) = (site.bake("plain")?, site.bake("world")?);
    let (plain, full) = (World::open(plain)?, World::open(full)?);
    let (mut walker, mut traveller) = (plain.searcher(), full.searcher());
    traveller.set_profile(full.spec().profile("traveller").context("the traveller")?)?;

    let (mut verdict, theirs) =
        (Verdict::default(), Vec::from_iter(answers.chunks(pairs[0].len())));
    let mut race = |searcher: &mut Searcher, errand: usize| {
        Race::run(searcher, &pairs[errand], theirs[errand], (&site.judge, &mut verdict))
    };
    let [across, far, near, room, upstairs, bridge] =
        std::array::from_fn(|it| race(&mut walker, it));
    let (across, far, near) = (across?, far?, near?);
    let indoors = [("into a room", room?), ("upstairs", upstairs?), ("onto a bridge", bridge?)];
    across.mean("across the level", 0.125);
    far.mean("within 100 m", 0.5);
    far.median("within 100 m", 3.0);
    near.median("within 25 m", 1.5);
    indoors.iter().for_each(|(work, race)| race.mean(work, 8.0));
    race(&mut traveller, 0)?.mean("with roads and slope costs, across", 0.5);
    race(&mut traveller, 1)?.mean("with roads and slope costs, within 100 m", 3.0);
    let commit = commit_obstacles(&plain, &pairs[2])?;
    no_slower("committing a 1 m obstacle, against a tile of 128", commit, recast["tile"], 0.02);
    filters::run(
        &plain,
        &[("across", &pairs[0]), ("within 100 m", &pairs[1])],
        &pairs[1..3].concat(),
    )?;
    let bake = baking::one_thread(&site.folder.join("plain.toml"), 3)?;
    no_slower("bake, one thread", bake, recast["bake"], 0.125);

    let further = (full_bytes - bytes) / (full.spec().profiles.len() - 1) as f64;
    for (work, ours) in [("bytes", bytes), ("bytes of each further profile", further)] {
        let measured = format!("{:.1} MB against {:.1} MB", ours / 1e6, recast["bytes"] / 1e6);
        judge(work, measured, ours / recast["bytes"], "×", Target::AtMost(0.75));
    }
    let indoors = Race(indoors.into_iter().flat_map(|(_, race)| race.0).collect());
    indoors.misses("rooms, upper floors and bridges not reached", |_| true);
    let all = Race([across.0, far.0, near.0, indoors.0].concat());
    all.misses("paths that only Detour finds", |theirs| theirs.length.is_some());
    all.lengths("length beyond Detour's");
    race::report("", &verdict);
    excess(&full, &mut traveller, &[&pairs[0][..20], &pairs[1][..100]].concat())
}

/// The usual valley, baked with one profile and no costs.
pub(crate) fn plain_folder() -> Result<std::path::PathBuf> {
    Ok(Site::new(1.0)?.bake("plain")?.0)
}

/// The public meshes that Recast's own samples use.
pub(crate) fn meshes() -> Result<()> {
    for name in ["nav_test", "undulating"] {
        let mesh = maps::shared(&format!("data/geometry/recastnavigation/{name}.obj"));
        let (truth, mut rng) =
            (Judge::new(None, judge::read_obj(&mesh)), fastrand::Rng::with_seed(1));
        let pair = |_| [(); 2].map(|()| truth.on_mesh(&mut rng, Walker::PERSON));
        let pairs: Vec<_> = (0..500).map(pair).collect();
        let (level, path) = (maps::scratch(&format!("{name}.toml")), serde_json::to_string(&mesh)?);
        let profile = Walker::PERSON.profile();
        std::fs::write(&level, format!("cell_size = 0.25\n[[source]]\npath = {path}\n{profile}"))?;
        let (mut searcher, mut verdict) = (maps::world(&level)?.searcher(), Verdict::default());
        let theirs = detour::level(&[&mesh], &pairs)?.1;
        let race = Race::run(&mut searcher, &pairs, &theirs, (&truth, &mut verdict))?;
        race.misses(&format!("{name}: paths that only Detour finds"), |it| it.length.is_some());
        race.lengths(&format!("{name}: length beyond Detour's"));
        race::report(&format!("{name}: "), &verdict);
    }
    Ok(())
}

/// The median microseconds for a box of 1 m at the start of each pair.
fn commit_obstacles(world: &World, pairs: &[[Spot; 2]]) -> Result<f64> {
    let (transform, side) = (world.spec().transform(), 1.0 / world.spec().cell_size);
    let commit = |&[spot, _]: &[Spot; 2]| {
        let shape = Shape::Box { centre: transform.to_point(spot), size: [side; 2], angle: 0.5 };
        micros(|| {
            world.apply(Change::AddObstacle(Obstacle::new(shape)))?;
            Ok(world.commit()?)
        })
    };
    Ok(quantile(&mut pairs.iter().map(commit).collect::<Result<Vec<_>>>()?, 0.5))
}

/// How much dearer `path` is than the smoothed optimal route, between the same cells' centres.
fn excess(world: &World, searcher: &mut Searcher, pairs: &[[Spot; 2]]) -> Result<()> {
    let (mut route, mut corners, mut path) = (Route::default(), Vec::new(), WorldPath::default());
    let (transform, mut ratios) = (world.spec().transform(), Vec::new());
    for ends in pairs {
        let [from, to] = ends.map(|end| searcher.snap(end, 4)?.context("a floor"));
        let (from, to) = (from?, to?);
        if from == to || searcher.route(from, to, Mode::Exact, &mut route)? != Status::Found {
            continue;
        }
        searcher.smooth(route.path(), &mut corners)?;
        let (from, to) = (searcher.position(from)?, searcher.position(to)?);
        searcher.path(from, to, PathOptions::default(), &mut path)?;
        let ours = path.points().iter().map(|&point| transform.to_point(point)).collect();
        let best = corners.iter().map(|corner| corner.at).collect();
        ratios.push(cost_along(searcher, ours)? / cost_along(searcher, best)?);
    }
    let mean = 100.0 * (ratios.iter().sum::<f64>() / ratios.len() as f64 - 1.0);
    let worst = format!("{:.1}% at worst", 100.0 * (quantile(&mut ratios, 1.0) - 1.0));
    judge(
        "with costs: beyond the smoothed `exact` route, mean",
        worst,
        mean,
        "%",
        Target::AtMost(1.0),
    );
    Ok(())
}

/// The cost of the ground under a line, sampled four times a cell.
fn cost_along(searcher: &mut Searcher, line: Vec<Point>) -> Result<f64> {
    let (mut total, mut cost) = (0.0, 1.0);
    searcher.read(|grid| {
        for &[from, to] in line.array_windows() {
            let samples = (4.0 * from.distance(to)).ceil();
            for sample in 0..samples as u32 {
                let at = from.towards(to, (f64::from(sample) + 0.5) / samples);
                // A line may graze a closed cell, and pays there what it paid before.
                cost = grid.cost(at.cell())?.map_or(cost, |cost| cost.to_f64());
                total += cost * from.distance(to) / samples;
            }
        }
        Ok(())
    })?;
    Ok(total)
}
