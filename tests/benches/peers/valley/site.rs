//! A valley on public terrain, and the errands that people run in it.

use crate::maps;
use anyhow::{Context, Result};
use fastrand::Rng;
use std::path::PathBuf;
use worldnav::generate::valley::{Hills, Valley};
use worldnav_tests::judge::{Judge, Spot};

pub(super) const RELIEF: f64 = 200.0;
const CELL_SIZE: f64 = 0.25;
const PAIRS: usize = 200;

/// A class of pairs of points.
#[derive(Clone, Copy, Debug)]
pub(super) enum Errand {
    /// At least three quarters of the side apart, along one axis.
    Across,
    /// At most so many metres apart, along each axis.
    Within(f64),
    /// From near its front door.
    Room,
    Upstairs,
    /// From near the square under it.
    Bridge,
}

pub(super) struct Site {
    pub(super) valley: Valley,
    pub(super) judge: Judge,
    /// Of the level's files.
    pub(super) folder: PathBuf,
}

impl Site {
    /// It has `times` the area of the usual one, whose side is 1,024 m or `WORLDNAV_VALLEY_SIDE`.
    pub(super) fn new(times: f64) -> Result<Self> {
        let usual = std::env::var("WORLDNAV_VALLEY_SIDE").map_or(Ok(1024.0), |side| side.parse());
        let side = (usual.context("WORLDNAV_VALLEY_SIDE")? * times.sqrt()).round() as u32;
        let raw =
            std::fs::read(maps::shared("data/heightmap/Terrain-Topology-Algorithms/Heights.raw"))?;
        let valley = Valley::new(1, Hills::mirrored(&raw, side, RELIEF).context("square heights")?);
        let folder = maps::fresh(&format!("valley-{times}x"))?;
        valley.write(&folder, CELL_SIZE)?;
        Ok(Self { judge: Judge::of(&valley), valley, folder })
    }

    /// Bakes one of its levels, and returns the world's folder and bytes.
    pub(super) fn bake(&self, level: &str) -> Result<(PathBuf, f64)> {
        let world = self.folder.join(level);
        let bytes = maps::bake(&world.with_extension("toml"), &world, 2)?.bytes;
        Ok((world, bytes as f64))
    }

    pub(super) fn pairs(&self, errand: Errand) -> Vec<[Spot; 2]> {
        let (mut rng, half) = (Rng::with_seed(1), f64::from(self.valley.hills.side) / 2.0);
        let mut near = |spot, reach| self.judge.outdoors(&mut rng, spot, reach);
        let (middle, villages) = ([half, 0.0, half], &self.valley.villages);
        let houses: Vec<_> = villages.iter().flat_map(|village| &village.houses).collect();
        let pair = |index: usize| {
            let (house, village) =
                (houses[index % houses.len()], &villages[index % villages.len()]);
            match errand {
                Errand::Across => loop {
                    let [from, to] = [(); 2].map(|()| near(middle, half));
                    if (from[0] - to[0]).abs().max((from[2] - to[2]).abs()) >= 1.5 * half {
                        break [from, to];
                    }
                },
                Errand::Within(reach) => {
                    let from = near(middle, half);
                    [from, near(from, reach)]
                }
                Errand::Room => [near(house.street, 5.0), house.room],
                Errand::Upstairs => [near(house.street, 5.0), house.upstairs],
                Errand::Bridge => [near(village.square, 10.0), village.deck],
            }
        };
        (0..PAIRS).map(pair).collect()
    }
}
