//! What thousands of links cost the work that has nothing to do with them.

use crate::maps::{self, Pair};
use crate::report::{self, no_slower, quantile};
use crate::{changes, routes};
use anyhow::Result;
use nav_core::{Cell, Rect};
use nav_hpa::{Mode, Status};
use nav_stream::{Change, Link, World};

pub(crate) fn run() -> Result<()> {
    let folder = maps::baked(&maps::mosaic(4096)?)?;
    let plain = World::open(&folder)?;

    let (home, abroad) = (Rect::new(0, 0, 799, 799), Rect::new(2048, 2048, 4063, 4063));
    let mut rng = fastrand::Rng::with_seed(1);
    let mut short_link = || {
        let from = Cell::new(rng.i32(abroad.x0..=abroad.x1), rng.i32(abroad.y0..=abroad.y1));
        (from, from.offset(rng.i32(5..30), rng.i32(-30..30)))
    };
    let far = linked(World::open(&folder)?, (0..20_000).map(|_| short_link()), 1.0)?;
    let is_local = |from: Cell, to| home.contains(from) && from.steps_to(to) <= 400;
    let pairs = maps::random_pairs(&plain, 200, is_local)?;
    let [with, without] =
        [&far, &plain].map(|it| routes::time(it, &pairs, Mode::Full, Status::Found));
    no_slower("a local route, with 20,000 cheap links far away", with?, without?, 1.25);

    let long = linked(World::open(&folder)?, maps::random_pairs(&plain, 4000, |_, _| true)?, 50.0)?;
    let blocks = changes::blocks(&plain, 500)?;
    let (mut with, mut without) =
        (changes::commit_each(&long, &blocks)?, changes::commit_each(&plain, &blocks)?);
    let [median, usual] = [&mut with, &mut without].map(|times| quantile(times, 0.5));
    no_slower("a 4×4 obstacle, with 4,000 long links", median, usual, 3.0);
    report::note("its 99th percentile", report::time(quantile(&mut with, 0.99)));
    Ok(())
}

fn linked(world: World, ends: impl IntoIterator<Item = Pair>, cost: f64) -> Result<World> {
    for (from, to) in ends {
        world.apply(Change::AddLink(Link::new(from, to, cost)))?;
    }
    world.commit()?;
    Ok(world)
}
