//! The speed of routes on the public maps.

use crate::maps::{self, LARGE, Pair, WITH_SCENARIOS};
use crate::report::{self, Target, faster, mean, no_slower};
use crate::{detour, rivals};
use anyhow::{Result, ensure};
use nav_core::{AStar, Budget, ExactOptions, Path};
use nav_hpa::{Mode, Route, Status};
use nav_stream::{ProfileId, World};

/// The slow peers take one query in so many, evenly spread over the lengths.
const SAMPLE: usize = 16;

/// The warm mean for one of `pairs`, in microseconds.
pub(crate) fn time(world: &World, pairs: &[Pair], mode: Mode, expected: Status) -> Result<f64> {
    let (mut searcher, mut route) = (world.searcher(), Route::default());
    mean(4, pairs, |&(from, to)| {
        let status = searcher.route(from, to, mode, &mut route)?;
        ensure!(status == expected, "{from} to {to} is {status:?}");
        Ok(())
    })
}

pub(crate) fn long() -> Result<()> {
    for (name, against_detour) in LARGE.into_iter().zip([5.0, 1.0]) {
        let (world, pairs) = (maps::world(&maps::map(name))?, maps::long_pairs(name)?);
        let ours = time(&world, &pairs, Mode::Full, Status::Found)?;
        let sample: Vec<Pair> = pairs.iter().copied().step_by(SAMPLE).collect();
        let map = rivals::Map::read(&maps::map(name))?;
        faster(
            &format!("{name}: `pathfinding`"),
            ours,
            mean(1, &sample, |&pair| map.astar(pair))?,
            700.0,
        );
        let hierarchy = map.hierarchy();
        let theirs = mean(2, &sample, |&pair| map.route(&hierarchy, pair))?;
        faster(&format!("{name}: `hierarchical_pathfinding`"), ours, theirs, 12.0);
        let theirs = detour::run("routes", &maps::map(name), &pairs)?["route"];
        faster(&format!("{name}: Detour"), ours, theirs, against_detour);
        let others =
            [Mode::FirstLeg, Mode::Exact].map(|mode| time(&world, &pairs, mode, Status::Found));
        let [first_leg, exact] = others;
        let measured = format!("{}, {}", report::time(first_leg?), report::time(exact?));
        report::note(&format!("{name}: `first_leg`, `exact`"), measured);
        let cut_off =
            time(&world, &cut_off_pairs(&world, &pairs)?, Mode::Full, Status::Unreachable)?;
        no_slower(&format!("{name}: an unreachable goal"), cut_off, ours, 0.1);
    }
    Ok(())
}

/// From the starts of `pairs` to passable cells on other islands.
fn cut_off_pairs(world: &World, pairs: &[Pair]) -> Result<Vec<Pair>> {
    let (mut searcher, mut route, mut goals) = (world.searcher(), Route::default(), Vec::new());
    for cell in world.bounds().cells().step_by(37) {
        let is_cut_off = !searcher.is_reachable(pairs[0].0, cell)?;
        if is_cut_off
            && searcher.route(pairs[0].0, cell, Mode::Full, &mut route)? == Status::Unreachable
        {
            goals.push(cell);
        }
    }
    let pairs = pairs.iter().map(|pair| pair.0).zip(goals.into_iter().cycle());
    Ok(pairs.filter(|&(from, to)| searcher.is_reachable(from, to).is_ok_and(|yes| !yes)).collect())
}

pub(crate) fn short() -> Result<()> {
    for name in WITH_SCENARIOS {
        let (world, queries) = (maps::world(&maps::map(name))?, maps::queries(name)?);
        let pairs: Vec<Pair> =
            queries.iter().filter(|query| query.1 < 100.0).map(|query| query.0).collect();
        let mut grid = world.snapshot().reader(ProfileId::DEFAULT);
        let (mut astar, mut path) = (AStar::default(), Path::default());
        let flat = mean(4, &pairs, |&(from, to)| {
            astar.start(from, &[to], ExactOptions::default());
            Ok(astar.step(&mut grid, &mut Budget::unlimited(), &mut path)?)
        })?;
        let ours = time(&world, &pairs, Mode::Full, Status::Found)?;
        faster(&format!("{name}: under 100 steps, our flat A*"), ours, flat, 1.0);
    }
    Ok(())
}

/// What profiles, floors and terrain cost a world that uses them, and one that doesn't.
pub(crate) fn features() -> Result<()> {
    let (name, manifest) = (LARGE[1], maps::scratch("features.toml"));
    let pairs = maps::long_pairs(name)?;
    let plain = time(&maps::world(&maps::map(name))?, &pairs, Mode::Full, Status::Found)?;
    let source = serde_json::to_string(&maps::map(name))?;
    std::fs::write(
        &manifest,
        format!("[[source]]\npath = {source}\n[profile.cart]\nradius = 1.5\n"),
    )?;
    let beside = time(&maps::world(&manifest)?, &pairs, Mode::Full, Status::Found)?;
    no_slower(&format!("{name}: with a second profile baked beside"), beside, plain, 1.1);

    let folder = maps::fresh("generated")?;
    crate::process::worldnav(&[&"generate", &"--size", &"4096", &"-o", &folder])?;
    let hills = maps::shared("data/heightmap/StrideTerrain/Heightmap.png");
    for (name, world) in [
        ("generated 4096², with roads and swamps", World::open(folder)?),
        ("a 512² heightmap", maps::world(&hills)?),
    ] {
        let pairs = maps::crossings(&world, 200)?;
        let [full, leg] =
            [Mode::Full, Mode::FirstLeg].map(|mode| time(&world, &pairs, mode, Status::Found));
        report::note(
            &format!("{name}: `full`, `first_leg`"),
            format!("{}, {}", report::time(full?), report::time(leg?)),
        );
    }
    let bytes = maps::bake(&maps::map(name), &maps::fresh("size")?, 1)?.bytes as f64;
    report::judge(
        &format!("{name}: bytes a cell"),
        "",
        bytes / f64::from(1 << 20),
        "",
        Target::AtMost(1.0),
    );
    Ok(())
}
