//! A 3D level, and a path from one of its streets to an upper floor.

use super::{PICTURE_SIDE, Stage};
use crate::commands::bake::Baker;
use crate::commands::generate::{VALLEY_RELIEF, write_valley};
use crate::commands::output::{bytes, counted, time};
use crate::generate::valley::{Hills, Valley};
use crate::import;
use crate::picture::picture_of_path;
use anyhow::{Result, ensure};
use nav_stream::{PathOptions, World, WorldPath};
use std::time::Instant;

/// In metres: one village, and the hills round it.
const SIDE: u32 = 192;

pub(super) fn play(stage: &mut Stage, baker: &Baker, seed: u64) -> Result<()> {
    let valley = Valley::new(seed, Hills::random(seed, SIDE, VALLEY_RELIEF));
    let (input, folder) =
        (write_valley(&valley, &stage.folder.join("level"))?, stage.folder.join("valley"));
    stage.title("A path from a street to an upper floor, in a village among hills")?;
    let began = Instant::now();
    let level = import::open(&input)?;
    let size = bytes(baker.bake(&level.source, &level.spec, &folder)?.bytes);
    stage.figure(
        "baked",
        format!("{} into {size}, in {}", input.display(), time(began.elapsed())),
    )?;

    let houses = &valley.villages[0].houses;
    let ends @ [from, to] = [houses[0].street, houses[1].upstairs];
    let (mut searcher, mut path) = (World::open(&folder)?.searcher(), WorldPath::default());
    let mut timed = || {
        let began = Instant::now();
        searcher.path(from, to, PathOptions::default(), &mut path).map(|_| time(began.elapsed()))
    };
    let (cold, warm) = (timed()?, timed()?);
    ensure!(path.status().has_route(), "there is no path from {from:.1?} to {to:.1?}");
    stage.figure("path", format!("{warm} ({cold} the first time)"))?;
    let points = counted(path.points().len() as u64, "point");
    stage.figure(
        "length",
        format!("{:.1} m in {points}, from {from:.1?} to {to:.1?}", path.length()),
    )?;
    stage.save(&picture_of_path(&mut searcher, &path, ends, PICTURE_SIDE)?, "upstairs.png")
}
