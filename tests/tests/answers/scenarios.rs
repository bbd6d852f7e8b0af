//! The public maps: their published lengths, nearby pairs, and terrain costs laid over them.

use crate::lengths::Excesses;
use fastrand::Rng;
use nav_core::{Cell, Patch, Rect, Terrain};
use nav_hpa::{Mode, Route, Status};
use nav_stream::{CellSource, Change, ProfileId, Searcher};
use std::fs;
use std::path::{Path, PathBuf};
use worldnav::scenario::{Query, Scenario, Step};
use worldnav_tests::{Level, Reference, is_thorough, random, shared_data};

/// Each Moving AI scenario, with its map. The name of the one begins with that of the other.
fn scenarios() -> Vec<(PathBuf, Level)> {
    let Some(folder) = shared_data("movingai") else { return Vec::new() };
    let mut files: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    files.sort();
    let ending_in = |ending| files.iter().filter(move |it| it.extension().unwrap() == ending);
    let with_map = |scenario: &PathBuf| {
        let mut maps = ending_in("map");
        let map = maps.find(|map| name(scenario).starts_with(name(map))).unwrap();
        (scenario.clone(), import(map))
    };
    let found: Vec<_> = ending_in("scen").map(with_map).collect();
    assert!(!found.is_empty());
    found
}

fn name(file: &Path) -> &str {
    file.file_stem().unwrap().to_str().unwrap()
}

fn import(map: &Path) -> Level {
    let level = worldnav::import::open(map).unwrap();
    let mut cells = Patch::new(level.source.areas()[0]);
    level.source.read(&mut cells).unwrap();
    Level { cells, spec: level.spec }
}

/// The cost of a route that the reference has walked from end to end; none if there is no route.
fn walked(searcher: &mut Searcher, on: &Reference, ends: [Cell; 2], mode: Mode) -> Option<f64> {
    let mut route = Route::default();
    (searcher.route(ends[0], ends[1], mode, &mut route).unwrap() == Status::Found).then(|| {
        let cost = on.walk(route.path()).unwrap();
        assert_eq!([route.path().start(), route.path().end()], ends.map(Some));
        assert!((cost - route.cost()).abs() <= 1e-8 * cost, "{ends:?} claims {}", route.cost());
        cost
    })
}

/// Asks in both modes, and gives the optimal cost.
fn compare(
    searcher: &mut Searcher,
    reference: &Reference,
    ends: [Cell; 2],
    excesses: &mut Excesses,
) -> Option<f64> {
    let [exact, full] = [Mode::Exact, Mode::Full].map(|it| walked(searcher, reference, ends, it));
    assert_eq!(exact.is_some(), full.is_some(), "{ends:?}");
    let (exact, full) = exact.zip(full)?;
    assert!(full >= exact * (1.0 - 1e-8), "{ends:?}");
    excesses.push(if exact > 0.0 { full / exact - 1.0 } else { full });
    Some(exact)
}

#[track_caller]
fn assert_published(query: &Query, found: Option<f64>) {
    let (Some(published), Some(found)) = (query.optimum, found) else {
        return assert_eq!(found, query.optimum, "{query:?}");
    };
    // Some files give two decimals, and some six digits.
    let is_coarse = (published * 100.0 - (published * 100.0).round()).abs() < 1e-6;
    let rounding = if is_coarse { 0.00501 } else { 1e-4_f64.max(published * 5.01e-6) };
    assert!((found - published).abs() <= rounding, "{found} for {query:?}");
}

#[test]
fn moving_ai_scenarios_give_their_published_lengths() {
    for (file, level) in scenarios() {
        let (baked, reference) = (level.bake(256), Reference::new(&level, ProfileId::DEFAULT));
        let (mut searcher, mut excesses) = (baked.open().searcher(), Excesses::default());
        let scenario = Scenario::open(&file).unwrap();
        let stride = if is_thorough() { 1 } else { scenario.steps.len().div_ceil(150) };
        for query in scenario.queries().step_by(stride) {
            let ends = [query.from, query.to];
            assert_published(query, compare(&mut searcher, &reference, ends, &mut excesses));
        }
        excesses.assert_within_bounds(name(&file));
    }
}

#[test]
fn the_dynamic_scenario_gives_its_published_lengths() {
    let Some(file) = shared_data("gppc/dao_arena2.scen") else { return };
    let scenario = Scenario::open(&file).unwrap();
    let mut level = Level::meadow(scenario.bounds());
    let baked = level.bake(32);
    let (world, mut excesses) = (baked.open_within(0), Excesses::default());
    let mut searcher = world.searcher();
    for step in &scenario.steps {
        match step {
            Step::Patch { at, rows } => {
                for cell in Rect::sized(*at, rows[0].len() as u32, rows.len() as u32).cells() {
                    level.paint(cell, rows[(cell.y - at.y) as usize][(cell.x - at.x) as usize]);
                }
                world.apply(Change::Edit { at: *at, rows: rows.to_vec() }).unwrap();
                world.commit().unwrap();
            }
            Step::Query(query) if is_thorough() || query.line.is_multiple_of(8) => {
                let reference = Reference::new(&level, ProfileId::DEFAULT);
                let ends = [query.from, query.to];
                assert_published(query, compare(&mut searcher, &reference, ends, &mut excesses));
            }
            Step::Query(_) => {}
        }
    }
    excesses.assert_within_bounds(name(&file));
}

/// Scenario files hide the worst cases, which are short routes that bend to a portal.
fn check_random_pairs(what: &str, level: &Level, reach: i32, count: usize) {
    let (baked, reference) = (level.bake(256), Reference::new(level, ProfileId::DEFAULT));
    let (mut searcher, mut excesses) = (baked.open().searcher(), Excesses::default());
    let (rng, area) = (&mut Rng::with_seed(7), level.cells.rect());
    let pairs = std::iter::repeat_with(|| {
        let (from, reach) = (random::cell(rng, area), rng.i32(8..reach));
        [from, random::cell_near(rng, area, from, reach)]
    });
    let open = pairs.filter(|ends| ends.iter().all(|&end| reference.is_open(end)));
    for ends in open.take(if is_thorough() { 20 * count } else { count }) {
        compare(&mut searcher, &reference, ends, &mut excesses);
    }
    excesses.assert_within_bounds(what);
}

#[test]
fn nearby_pairs_keep_the_bounds() {
    for (file, level) in scenarios() {
        check_random_pairs(name(&file), &level, 200, 400);
    }
}

#[test]
fn routes_over_terrain_costs_keep_the_bounds() {
    for map in ["swampofsorrows", "Aftershock", "den520d"] {
        let Some(file) = shared_data(&format!("movingai/{map}.map")) else { return };
        let (mut level, rng) = (import(&file), &mut Rng::with_seed(3));
        let (area, road) = (level.cells.rect(), level.spec.add_terrain("road").unwrap());
        let costs = [("road", 0.5), ("swamp", 4.0), ("water", 9.0)];
        level.spec.profiles[0].costs.extend(costs.map(|(name, cost)| (name.into(), cost)));
        for terrain in [road, Terrain::SWAMP].repeat(area.area() as usize / 2000) {
            for cell in random::block(rng, area).cells() {
                if level.cells.get(cell).terrain == Terrain::GROUND {
                    level.paint(cell, terrain);
                }
            }
        }
        check_random_pairs(map, &level, 400, 300);
    }
}

#[test]
fn thin_slanted_roads_and_ditches_keep_the_bounds() {
    let mut level = Level::meadow(Rect::new(0, 0, 511, 511));
    let is_on_line = |&Cell { x, y, .. }: &Cell| {
        (x + y) % 97 < 2 || (2 * x - y).rem_euclid(131) < 2 || y % 77 == 5
    };
    level
        .cells
        .rect()
        .cells()
        .filter(is_on_line)
        .for_each(|cell| level.paint(cell, Terrain::SWAMP));
    for cost in [0.1, 0.25, 200.0] {
        level.spec.profiles[0].costs.insert("swamp".into(), cost);
        check_random_pairs(&format!("lines of cost {cost}"), &level, 1000, 200);
    }
}
