//! A seeded 3D level as an open-world game has it: hills, villages of two-storey houses, bridges,
//! fences, woods and roads. Y is up, and lengths are metres.

mod block;
mod files;
mod hills;
mod village;

pub use hills::Hills;
pub use village::{House, Village};

use super::noise::Noise;
use block::{Block, Frame};
use fastrand::Rng;
use std::f64::consts::TAU;
use std::ops::{Range, RangeInclusive};

/// The sides that a valley may have. The least holds one village.
pub const SIDES: RangeInclusive<u32> = 96..=8192;
/// Each village has a plot of about this width and depth to itself.
const PLOT: [f64; 2] = [341.0, 512.0];
/// The square metres for each tree or rock.
const AREA_PER_TREE: u32 = 130;

/// A point in the engine's coordinates.
pub type Spot = [f64; 3];

/// The level, which knows its true geometry and its named spots.
#[derive(Clone, Debug)]
pub struct Valley {
    /// The terrain, levelled under the villages.
    pub hills: Hills,
    /// In the order in which the road passes them.
    pub villages: Vec<Village>,
    seed: u64,
    blocks: Vec<Block>,
}

impl Valley {
    /// Settles `hills`, whose side must be among [`SIDES`].
    pub fn new(seed: u64, mut hills: Hills) -> Self {
        let (mut rng, mut blocks) = (Rng::with_seed(seed), Vec::new());
        let sites = sites(seed, &hills);
        let settle = |[x, z]: [f64; 2]| {
            let y = hills.level(x, z, village::RADIUS);
            Village::build([x, y, z], &mut rng, &mut blocks)
        };
        let villages = sites.into_iter().map(settle).collect();
        let mut valley = Self { hills, villages, seed, blocks };
        valley.plant(&mut rng);
        valley
    }

    /// All that stands on the terrain. Corners run anticlockwise as seen from outside.
    pub fn triangles(&self) -> impl Iterator<Item = [Spot; 3]> {
        self.blocks.iter().flat_map(|block| {
            let corners = block.corners();
            let halves = Block::FACES.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
            halves.map(move |triangle| triangle.map(|corner| corners[corner]))
        })
    }

    /// Trees and rocks, thick where the noise makes a wood.
    fn plant(&mut self, rng: &mut Rng) {
        let (side, woods) = (self.hills.side, Noise::new(self.seed).fork(1));
        let inland = 5.0..f64::from(side) - 6.0;
        let is_settled = |x: f64, z: f64| {
            let is_near = |[cx, _, cz]: Spot| libm::hypot(x - cx, z - cz) < village::RADIUS + 4.0;
            self.villages.iter().any(|village| is_near(village.square))
        };
        let mut left = side * side / AREA_PER_TREE;
        while left > 0 {
            let [x, z] = [(); 2].map(|()| between(rng, inland.clone()));
            let is_wood = woods.smooth(x as i32, z as i32, 7) > 0.35;
            if !is_wood && rng.u8(..5) > 0 {
                continue;
            }
            left -= 1;
            if is_settled(x, z) {
                continue;
            }
            let (widths, top) = if rng.u8(..5) == 0 { (1.0..3.0, 2.5) } else { (0.3..0.8, 8.0) };
            let [u, v] = [(); 2].map(|()| between(rng, widths.clone()) / 2.0);
            let frame = Frame::new([x, self.hills.height(x, z), z], between(rng, 0.0..TAU));
            self.blocks.push(frame.block(-u..u, -5.0..top, -v..v));
        }
    }

    /// The middle of the road, at every metre or less. It winds from village to village, or right
    /// across a valley that has only one.
    fn road(&self) -> impl Iterator<Item = [f64; 2]> {
        let mut stops: Vec<_> = self.villages.iter().map(|v| [v.square[0], v.square[2]]).collect();
        if let [only] = stops[..] {
            stops = vec![[0.0, only[1]], only, [f64::from(self.hills.side), only[1]]];
        }
        let legs: Vec<_> = stops.array_windows().copied().collect();
        legs.into_iter().flat_map(|[[x0, z0], [x1, z1]]| {
            let (dx, dz) = (x1 - x0, z1 - z0);
            let count = (2.0 * libm::hypot(dx, dz)) as u32;
            (0..count).map(move |index| {
                let along = f64::from(index) / f64::from(count);
                let aside = 0.06 * libm::sin(1.5 * TAU * along);
                [x0 + dx * along - dz * aside, z0 + dz * along + dx * aside]
            })
        })
    }
}

/// The gentlest of some places in each plot, to and fro along the rows.
fn sites(seed: u64, hills: &Hills) -> Vec<[f64; 2]> {
    let (mut rng, side) = (Rng::with_seed(!seed), f64::from(hills.side));
    let [columns, rows] = PLOT.map(|plot| (side / plot).round().max(1.0) as u32);
    let unevenness = |&[x, z]: &[f64; 2]| -> f64 {
        let rim = (0..8).map(|eighth| libm::sincos(f64::from(eighth) * TAU / 8.0));
        let rim = rim.map(|(sin, cos)| hills.height(x + 60.0 * cos, z + 60.0 * sin));
        rim.map(|height| (height - hills.height(x, z)).abs()).sum()
    };
    let mut within = |index: u32, count: u32| {
        let width = side / f64::from(count);
        let play = (width / 2.0 - 2.0 * village::RADIUS).max(0.0);
        (f64::from(index) + 0.5) * width + between(&mut rng, -play..play)
    };
    let mut sites = Vec::new();
    for row in 0..rows {
        for column in (0..columns).map(|n| if row % 2 == 0 { n } else { columns - 1 - n }) {
            let tried = (0..60).map(|_| [within(column, columns), within(row, rows)]);
            sites.extend(tried.min_by(|a, b| unevenness(a).total_cmp(&unevenness(b))));
        }
    }
    sites
}

fn between(rng: &mut Rng, range: Range<f64>) -> f64 {
    range.start + rng.f64() * (range.end - range.start)
}
