//! The cost of a commit, and of routes through a world that has changed much.

use crate::maps::{self, LARGE};
use crate::report::{self, faster, micros, no_slower, quantile};
use crate::{detour, rivals, routes};
use anyhow::Result;
use nav_core::Rect;
use nav_hpa::{Mode, Status};
use nav_stream::{Change, Obstacle, Shape, World};

/// Blocks of 4×4 cells, each on passable ground.
pub(crate) fn blocks(world: &World, count: usize) -> Result<Vec<Rect>> {
    let inner = world.bounds().grown(-4);
    let pairs = maps::random_pairs(world, count, |from, _| inner.contains(from))?;
    Ok(pairs.iter().map(|pair| Rect::sized(pair.0, 4, 4)).collect())
}

/// The microseconds that it takes to add each block and commit.
pub(crate) fn commit_each(world: &World, blocks: &[Rect]) -> Result<Vec<f64>> {
    let commit = |&block: &Rect| {
        micros(|| {
            world.apply(Change::AddObstacle(Obstacle::new(Shape::Rect(block))))?;
            Ok(world.commit()?)
        })
    };
    blocks.iter().map(commit).collect()
}

pub(crate) fn run() -> Result<()> {
    let mut base = 0.0;
    for name in LARGE {
        let world = maps::world(&maps::map(name))?;
        let blocks = blocks(&world, 500)?;
        base = quantile(&mut commit_each(&world, &blocks)?, 0.5);
        let mut map = rivals::Map::read(&maps::map(name))?;
        let mut hierarchy = map.hierarchy();
        let update = |&block: &Rect| {
            micros(|| {
                map.block(&mut hierarchy, block);
                Ok(())
            })
        };
        let mut theirs = blocks.iter().map(update).collect::<Result<Vec<_>>>()?;
        faster(
            &format!("{name}, 4×4: `hierarchical_pathfinding`"),
            base,
            quantile(&mut theirs, 0.5),
            10.0,
        );
        let corners: Vec<_> =
            blocks.iter().flat_map(|block| block.cells().next()).map(|cell| (cell, cell)).collect();
        let theirs = detour::run("routes", &maps::map(name), &corners)?["tile"];
        faster(&format!("{name}, 4×4: Recast's rebuild of a tile"), base, theirs, 15.0);
    }

    let folder = maps::baked(&maps::mosaic(16384)?)?;
    let (world, clean) = (World::open(&folder)?, World::open(&folder)?);
    let mut pairs = maps::crossings(&world, 500)?;
    let mut times = commit_each(&world, &blocks(&world, 10_000)?)?;
    no_slower(&format!("16384², 4×4, against {}", LARGE[1]), quantile(&mut times, 0.5), base, 5.0);
    report::note("16384², 4×4: 99th percentile", report::time(quantile(&mut times, 0.99)));
    let mut searcher = world.searcher();
    pairs.retain(|&(from, to)| searcher.is_reachable(from, to).is_ok_and(|yes| yes));
    let [changed, clean] =
        [&world, &clean].map(|world| routes::time(world, &pairs, Mode::Full, Status::Found));
    no_slower("`full` across 16384² after 10,000 changes", changed?, clean?, 1.5);
    report::note("what those changes hold", format!("{} MB", world.stats().edit_bytes >> 20));
    Ok(())
}
