//! Random levels, baked at every chunk size and read under any budget, against the reference.

use crate::lengths::Excesses;
use fastrand::Rng;
use nav_core::Cell;
use nav_hpa::{Mode, Route, RouteOptions, Status};
use nav_stream::{ProfileId, Searcher};
use worldnav_tests::random::{self, Landscape};
use worldnav_tests::{Costs, Level, Reference, is_thorough};

const CHUNK_SIZES: [u32; 8] = [32, 64, 128, 256, 512, 1024, 2048, 4096];

/// Queries from one start, for one profile.
struct Trial<'a> {
    reference: &'a Reference<'a>,
    costs: Costs,
    from: Cell,
    searcher: &'a mut Searcher,
    /// On the same files, with no memory to keep them in.
    starved: &'a mut Searcher,
}

impl Trial<'_> {
    /// Asks both worlds, and gives the excess of a complete route.
    fn route(&mut self, to: Cell, options: RouteOptions) -> Option<f64> {
        let (mut route, mut again) = (Route::default(), Route::default());
        self.searcher.route(self.from, to, options, &mut route).unwrap();
        self.starved.route(self.from, to, options, &mut again).unwrap();
        assert_eq!(outline(&route), outline(&again), "{} to {to} depends on memory", self.from);
        let excess = self.reference.judge(&self.costs, to, options, &route).unwrap();
        if excess.is_some() || !route.status().has_route() {
            return excess;
        }
        self.searcher.extend(&mut route, u64::MAX).unwrap();
        let mut whole = options;
        whole.mode = Mode::Full;
        self.reference.judge(&self.costs, to, whole, &route).unwrap()
    }

    fn reachable(&mut self, to: Cell) {
        let answer = self.searcher.is_reachable(self.from, to).unwrap();
        assert_eq!(answer, self.costs.to(to).is_some(), "{} to {to}", self.from);
    }

    fn cheapest_of(&mut self, goals: &[Cell]) {
        let mut route = Route::default();
        let status = self.searcher.route_to_any(self.from, goals, Mode::Exact, &mut route).unwrap();
        let best = goals.iter().filter_map(|&goal| self.costs.to(goal)).reduce(f64::min);
        assert_eq!(status == Status::Found, best.is_some(), "{} to {goals:?}", self.from);
        if let Some(best) = best {
            self.reference.judge(&self.costs, route.goal(), Mode::Exact.into(), &route).unwrap();
            assert!(goals.contains(&route.goal()) && route.cost() <= best * (1.0 + 1e-8) + 1e-6);
        }
    }

    fn run(&mut self, rng: &mut Rng, level: &Level, excesses: &mut Excesses) {
        for round in 0..100 {
            let area = level.cells.rect().grown(if round % 16 == 0 { 40 } else { 0 });
            let reach = [12, 60, 150, 4000][rng.usize(..4)];
            let near = random::cell_near(rng, area, self.from, reach);
            let to = any_floor(rng, level, near);
            let mode = match rng.u8(..12) {
                0 => Mode::Exact,
                1 | 2 => Mode::FirstLeg,
                _ => Mode::Full,
            };
            let mut options = RouteOptions::from(mode);
            options.partial = rng.u8(..10) == 0;
            if let Some(excess) = self.route(to, options).filter(|_| mode != Mode::Exact) {
                if excess > 0.05 {
                    println!("  {} to {to}, {mode:?}: {:.1}% dearer", self.from, excess * 100.0);
                }
                excesses.push(excess);
            }
            self.reachable(to);
        }
        let goals = (0..rng.u32(2..20)).map(|_| random::cell(rng, level.cells.rect()));
        self.cheapest_of(&goals.collect::<Vec<_>>());
    }
}

fn outline(route: &Route) -> (Status, f64, Vec<Cell>) {
    (route.status(), route.cost(), route.waypoints().collect())
}

fn any_floor(rng: &mut Rng, level: &Level, cell: Cell) -> Cell {
    let above = cell.on(rng.u8(..level.cells.layers()));
    if level.cells.get(above).height.is_some() { above } else { cell }
}

fn check_level(seed: u64, landscape: Landscape, excesses: &mut Excesses) {
    let rng = &mut Rng::with_seed(seed * 8 + landscape as u64);
    let mut level = random::level(rng, landscape, if seed % 5 == 4 { 600 } else { 230 });
    let area = level.cells.rect();
    for _ in 0..[0, 0, rng.u32(1..40)][seed as usize % 3] {
        let Some(mut link) = random::link(rng, area) else { continue };
        (link.from, link.to) = (any_floor(rng, &level, link.from), any_floor(rng, &level, link.to));
        level.spec.links.push(link);
    }
    let chunk_size = CHUNK_SIZES[(seed as usize + landscape as usize) % CHUNK_SIZES.len()];
    println!("seed {seed}: {area:?}, chunks of {chunk_size}, {} links", level.spec.links.len());
    let baked = level.bake(chunk_size);
    let (world, starved) = (baked.open(), baked.open_within(0));
    let (searcher, starved_searcher) = (&mut world.searcher(), &mut starved.searcher());
    for profile in [ProfileId(0), ProfileId(1)] {
        let reference = &Reference::new(&level, profile);
        searcher.set_profile(profile).unwrap();
        starved_searcher.set_profile(profile).unwrap();
        for tries in [1, 50] {
            let starts = (0..tries).map(|_| random::cell(rng, area));
            let from = starts.max_by_key(|&cell| reference.is_open(cell)).unwrap();
            let from = any_floor(rng, &level, from);
            let costs = reference.costs_from(from);
            Trial { reference, costs, from, searcher, starved: starved_searcher }
                .run(rng, &level, excesses);
        }
    }
    let stats = starved.stats();
    assert!(stats.evictions + 3 >= stats.loads, "too little was evicted: {stats:?}");
}

fn check(landscape: Landscape) {
    let mut excesses = Excesses::default();
    for seed in 0..if is_thorough() { 200 } else { 8 } {
        check_level(seed, landscape, &mut excesses);
    }
    excesses.assert_within_bounds(&format!("{landscape:?}"));
}

#[test]
fn walls() {
    check(Landscape::Walls);
}

#[test]
fn noise() {
    check(Landscape::Noise);
}

#[test]
fn rooms() {
    check(Landscape::Rooms);
}

#[test]
fn terrain() {
    check(Landscape::Terrain);
}

#[test]
fn extreme_costs() {
    check(Landscape::Extremes);
}

#[test]
fn hills() {
    check(Landscape::Hills);
}

#[test]
fn floors() {
    check(Landscape::Floors);
}
