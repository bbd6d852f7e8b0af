//! What a larger valley costs.

use super::site::{Errand, Site};
use crate::baking;
use crate::report::{mean, no_slower};
use anyhow::{Context, Result};
use nav_hpa::{Mode, Route};
use nav_stream::{Folder, StreamConfig, World};

pub(crate) fn bake() -> Result<()> {
    let [small, large] = [Site::new(1.0)?, Site::new(10.0)?].map(|it| it.folder.join("plain.toml"));
    let times = (baking::one_thread(&large, 1)?, baking::one_thread(&small, 3)?);
    no_slower("bake of 10 times the area, one thread", times.0, times.1, 12.0);
    baking::peak("bake of 10 times the area", &large, 512.0)
}

/// Snapping both ends and the first leg, with the loads that so small a budget brings.
pub(crate) fn setting_off() -> Result<()> {
    let time = |times| {
        let site = Site::new(times)?;
        let budget = StreamConfig::with_memory(32 << 20);
        let world = World::open_with(Folder::mapped(site.bake("plain")?.0), budget)?;
        let (mut searcher, mut route) = (world.searcher(), Route::default());
        mean(3, &site.pairs(Errand::Across), |ends| {
            let [from, to] = ends.map(|end| searcher.snap(end, 4)?.context("a floor"));
            Ok(searcher.route(from?, to?, Mode::FirstLeg, &mut route)?)
        })
    };
    no_slower("`first_leg` across 16 times the area, in 32 MB", time(16.0)?, time(1.0)?, 3.0);
    Ok(())
}
