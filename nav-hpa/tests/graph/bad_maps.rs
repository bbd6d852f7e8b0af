//! A seeded search for maps that mislead the hierarchy.
//!
//! A route goes wrong where the coarse graph overprices the best way, since any rival that costs
//! less than that price wins. So a map is judged by the price itself, which is the worst that any
//! rival could do, and by the refined route.

use fastrand::Rng;
use nav_core::{Budget, Cell, CellCost, Patch, Rect, Rules, Surface, Terrain};
use nav_hpa::{MemoryGraph, Mode, Planner, Route, Status};

const LENGTH: i32 = 1500;
/// The land on each side of the lane's middle.
const VERGE: i32 = 72;
const LANE: Terrain = Terrain(4);

/// What makes the land beside the lane the worse way.
#[derive(Clone, Copy, Debug)]
enum Land {
    Even,
    /// Blocks of other costs.
    Patchy,
    /// Scattered rocks.
    Rocky,
    /// Walls that reach out from the lane.
    Ribbed,
}

/// A lane that winds through worse land.
#[derive(Clone, Copy, Debug)]
struct Map {
    land: Land,
    is_transposed: bool,
    /// Where the lane's middle begins, and how it moves with each row.
    middle: f64,
    slant: f64,
    swing: f64,
    period: f64,
    phase: f64,
    width: i32,
    /// The land costs 1.
    cost: f64,
    seed: u64,
}

impl Map {
    fn random(rng: &mut Rng) -> Self {
        let between = |rng: &mut Rng, low: f64, high: f64| low + rng.f64() * (high - low);
        let (period, land) = (20.0 * 1.5f64.powi(rng.i32(0..8)), rng.usize(..5) % 4);
        Self {
            land: [Land::Even, Land::Patchy, Land::Rocky, Land::Ribbed][land],
            is_transposed: rng.bool(),
            middle: [128.0, 512.0, 512.0][rng.usize(..3)] + between(rng, -10.0, 10.0),
            slant: [0.0, 0.0, 0.0, 0.02, 1.0, -0.25][rng.usize(..6)],
            swing: between(rng, 2.0, (period / 2.5).min(50.0)),
            period: [period, 2f64.powf(period.log2().round())][rng.usize(..2)],
            phase: rng.f64(),
            width: rng.i32(1..5),
            cost: if land >= 2 && rng.bool() { 1.0 } else { between(rng, 0.05, 0.8) },
            seed: rng.u64(..),
        }
    }

    /// The same, with one of its traits drawn again.
    fn mutated(mut self, rng: &mut Rng) -> Self {
        let other = Self::random(rng);
        match rng.u32(..6) {
            0 => self.middle += rng.f64() * 12.0 - 6.0,
            1 => self.swing = (self.swing * (0.7 + rng.f64() * 0.6)).min(50.0),
            2 => self.period = other.period,
            3 => self.phase = other.phase,
            4 => self.width = other.width,
            _ => self.cost = other.cost,
        }
        self
    }

    fn cell(&self, across: i32, along: i32) -> Cell {
        if self.is_transposed { Cell::new(along, across) } else { Cell::new(across, along) }
    }

    fn middle(&self, along: i32) -> i32 {
        (self.middle + self.slant * f64::from(along)).max(VERGE.into()) as i32
    }

    fn lane(&self, along: i32) -> i32 {
        let turn = (f64::from(along) / self.period + self.phase) * std::f64::consts::TAU;
        self.middle(along) + (self.swing * turn.sin()) as i32
    }

    fn graph(&self) -> MemoryGraph {
        let corner = self.cell(self.middle(0).max(self.middle(LENGTH)) + VERGE, LENGTH);
        let mut patch = Patch::new(Rect::spanning(Cell::new(0, 0), corner));
        let (mut rng, mut rules) = (Rng::with_seed(self.seed), Rules::default());
        let blocks: Vec<u8> = (0..4099).map(|_| rng.u8(5..9)).collect();
        for along in 0..LENGTH {
            let near = [-1, 0, 1].map(|step| self.lane(along + step));
            let lane =
                near[0].min(near[1]).min(near[2])..near[0].max(near[1]).max(near[2]) + self.width;
            for across in self.middle(along) - VERGE..self.middle(along) + VERGE {
                let is_rib = along % 12 == 0 && (across - near[1]).abs() < 24;
                let terrain = match self.land {
                    _ if lane.contains(&across) => LANE,
                    Land::Patchy => Terrain(blocks[(along / 4 * 331 + across / 4) as usize % 4099]),
                    Land::Rocky if rng.f32() < 0.25 => Terrain::BLOCKED,
                    Land::Ribbed if is_rib => Terrain::BLOCKED,
                    _ => Terrain::GROUND,
                };
                patch.set(self.cell(across, along), Surface::of(terrain));
            }
        }
        for (terrain, cost) in (4..).zip([self.cost, 1.0, 1.2, 1.5, 1.8]) {
            rules.set_cost(Terrain(terrain), CellCost::new(cost));
        }
        MemoryGraph::new(patch, rules)
    }

    /// The most that a route along the lane, or its price, is above the optimum: 0.1 for 10%.
    fn worst_excess(&self) -> f64 {
        let (mut graph, mut planner, mut route) =
            (self.graph(), Planner::default(), Route::default());
        let excess = |rows: [i32; 2]| {
            let [from, to] = rows.map(|along| self.cell(self.lane(along), along));
            let [optimum, full, price] = [Mode::Exact, Mode::Full, Mode::FirstLeg].map(|mode| {
                planner.start(from, &[to], mode.into());
                let status = planner.step(&mut graph, &mut Budget::unlimited(), &mut route);
                assert_eq!(status, Ok(Status::Found), "{self:?}");
                route.cost()
            });
            full.max(price) / optimum - 1.0
        };
        [[10, 1490], [1200, 340], [590, 1060], [450, 60]]
            .map(excess)
            .into_iter()
            .fold(0.0, f64::max)
    }
}

/// The worst of some random maps, after some tries at making it worse.
fn search(seed: u64, maps: usize, mutations: usize) -> (f64, Map) {
    let mut rng = Rng::with_seed(seed);
    let judged = |map: Map| (map.worst_excess(), map);
    let mut worst = judged(Map::random(&mut rng));
    for round in 1..maps + mutations {
        let map = if round < maps { Map::random(&mut rng) } else { worst.1.mutated(&mut rng) };
        worst = std::cmp::max_by(worst, judged(map), |a, b| a.0.total_cmp(&b.0));
    }
    worst
}

#[test]
fn no_map_that_a_search_finds_misleads_a_route_by_a_tenth() {
    for seed in crate::worlds::seeds().step_by(15) {
        let (excess, map) = search(seed, 12, 8);
        println!("seed {seed}: {:.1}% on {map:?}", excess * 100.0);
        assert!(excess <= 0.1);
    }
}

#[test]
fn a_road_that_winds_along_a_border_keeps_its_price() {
    for (cost, middle, is_transposed) in [(0.5, 507.0, false), (0.1, 515.0, true)] {
        let (land, swing, period, width) = (Land::Even, 12.0, 56.0, 2);
        let (slant, phase, seed) = (0.0, 0.3, 0);
        let map =
            Map { land, is_transposed, middle, slant, swing, period, phase, width, cost, seed };
        assert!(map.worst_excess() < 0.05, "{map:?}");
    }
}
