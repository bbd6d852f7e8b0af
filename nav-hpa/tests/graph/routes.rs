//! Statuses, legality, lengths, partial routes and slicing.

use crate::worlds::{self, dijkstra, random_cell, seeds};
use fastrand::Rng;
use nav_core::{Budget, Cell, CellCost, Cost, Grid, Patch, Path, Rect, Rules, Surface, Terrain};
use nav_hpa::{MemoryGraph, Mode, Planner, Route, RouteOptions, Status, island};
use std::collections::HashMap;

/// Calls `check` with a world, a passable start in it and the best costs from there.
fn for_each_world(mut check: impl FnMut(&mut Rng, &mut MemoryGraph, Cell, &HashMap<Cell, Cost>)) {
    for seed in seeds() {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let patch = worlds::patch(&mut rng, seed, if seed % 4 == 0 { 760 } else { 330 });
        let (area, links) = (patch.rect(), worlds::links(&mut rng, seed, patch.rect()));
        let mut graph = worlds::graph(patch, seed, &links);
        let mut starts = (0..200).map(|_| random_cell(&mut rng, area));
        if let Some(from) = starts.find(|&cell| graph.cost(cell).unwrap().is_some()) {
            let best = dijkstra(&mut graph, from);
            check(&mut rng, &mut graph, from, &best);
        }
    }
}

fn finish(planner: &mut Planner, graph: &mut MemoryGraph, route: &mut Route) -> Status {
    planner.step(graph, &mut Budget::unlimited(), route).unwrap()
}

fn plan(graph: &mut MemoryGraph, from: Cell, goals: &[Cell], options: RouteOptions) -> Route {
    let (mut planner, mut route) = (Planner::default(), Route::default());
    planner.start(from, goals, options);
    finish(&mut planner, graph, &mut route);
    route
}

fn assert_legal(graph: &mut MemoryGraph, path: &Path, from: Cell, route: &Route) {
    assert_eq!((path.start(), path.end()), (Some(from), Some(route.goal())));
    assert_eq!(path.cost(graph).unwrap().map(Cost::to_f64), Some(route.cost()));
}

#[test]
fn routes_are_legal_short_and_never_missed() {
    let mut excesses = Vec::new();
    for_each_world(|rng, graph, from, best| {
        for round in 0..120 {
            let to = random_cell(rng, graph.bounds()).on(u8::from(round % 8 == 7));
            let mode = if round % 20 == 0 { Mode::Exact } else { Mode::Full };
            let route = plan(graph, from, &[to], mode.into());
            let (mut planner, mut answer) = (Planner::default(), Route::default());
            planner.start_reachable(from, to);
            assert_eq!(finish(&mut planner, graph, &mut answer), route.status());
            let Some(optimum) = best.get(&to).map(|cost| cost.to_f64()) else {
                let blocked = graph.cost(to).unwrap().is_none();
                assert_eq!(
                    route.status(),
                    if blocked { Status::GoalBlocked } else { Status::Unreachable }
                );
                continue;
            };
            assert_eq!(route.status(), Status::Found, "{from} to {to}");
            assert_eq!(island(graph, from), island(graph, to));
            assert_legal(graph, route.path(), from, &route);
            assert!(route.cost() >= optimum && (mode == Mode::Full || route.cost() == optimum));
            excesses.push(route.cost() / optimum.max(1e-9) - 1.0);
        }
    });
    excesses.sort_by(f64::total_cmp);
    let mean = excesses.iter().sum::<f64>() / excesses.len() as f64;
    let tail = excesses[excesses.len() * 999 / 1000];
    println!("{} routes: mean {mean}, 99.9th percentile {tail}", excesses.len());
    assert!(mean < 0.01 && tail < 0.05);
}

#[test]
fn hops_lead_through_leaves_from_end_to_end() {
    for_each_world(|rng, graph, from, best| {
        let (mut planner, mut route) = (Planner::default(), Route::default());
        let near = Rect::from(from).grown(8).intersection(graph.bounds()).unwrap();
        for round in 0..40 {
            let to = random_cell(rng, if round < 10 { near } else { graph.bounds() });
            planner.start_hops(from, &[to], RouteOptions::default());
            let status = finish(&mut planner, graph, &mut route);
            assert_eq!(status == Status::Found, best.contains_key(&to), "{from} to {to}");
            let Some(optimum) = best.get(&to) else { continue };
            let mut at = from;
            for hop in route.hops() {
                assert_eq!((hop.cluster.level, hop.from, hop.to.leaf()), (0, at, at.leaf()));
                at = hop.next;
            }
            let sum: f64 = route.hops().iter().map(|hop| f64::from(hop.cost)).sum();
            assert_eq!((at, route.goal(), route.cost()), (to, to, sum));
            assert!(!route.hops().is_empty() && sum >= optimum.to_f64() * 0.999);
        }
    });
}

#[test]
fn refinement_does_not_search_the_land_that_a_link_skips() {
    let area = Rect::new(0, 0, 4095, 63);
    let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
    graph.fill(area, 0, Surface::of(Terrain::GROUND));
    graph.link(Cell::new(300, 9), Cell::new(3800, 50), Cost::ONE, false);
    let route = plan(&mut graph, Cell::new(0, 9), &[Cell::new(4095, 50)], Mode::Full.into());
    assert!(route.cost() < 610.0 && route.expanded() < 120, "{route:?}");
}

#[test]
fn hops_over_open_ground_keep_near_the_straight_line() {
    let area = Rect::new(0, 0, 399, 399);
    let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
    graph.fill(area, 0, Surface::of(Terrain::GROUND));
    let (mut planner, mut route) = (Planner::default(), Route::default());
    planner.start_hops(Cell::new(0, 0), &[Cell::new(390, 195)], RouteOptions::default());
    assert_eq!(finish(&mut planner, &mut graph, &mut route), Status::Found);
    // A chain of the same cost on the grid can be 97 rows off.
    assert!(route.hops().iter().all(|hop| (hop.to.y - hop.to.x / 2).abs() < 40), "{route:?}");
}

/// The link lies in a dead end that the levels above leave out, beyond a border of every level.
#[test]
fn a_one_way_link_in_a_pocket_is_not_taken_backwards() {
    let area = Rect::new(-512, 0, 39, 7);
    let (outside, before, behind) = (Cell::new(-200, 1), Cell::new(1, 1), Cell::new(30, 1));
    for inward in [true, false] {
        let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
        graph.fill(area, 0, Surface::of(Terrain::GROUND));
        graph.fill(Rect::new(20, 0, 20, 7), 0, Surface::default());
        let (from, to) = if inward { (before, behind) } else { (behind, before) };
        graph.link(from, to, Cost::ZERO, false);
        let mut reaches = |from, to| {
            let mut planner = Planner::default();
            planner.start_reachable(from, to);
            finish(&mut planner, &mut graph, &mut Route::default()) == Status::Found
        };
        for start in [outside, before] {
            assert_eq!((reaches(start, behind), reaches(behind, start)), (inward, !inward));
        }
    }
}

#[test]
fn partial_routes_end_on_the_nearest_reachable_cell() {
    for_each_world(|rng, graph, from, best| {
        let mut options = RouteOptions::default();
        options.partial = true;
        for _ in 0..16 {
            let to = random_cell(rng, graph.bounds().grown(40));
            let route = plan(graph, from, &[to], options);
            assert_eq!(
                route.status(),
                if best.contains_key(&to) { Status::Found } else { Status::Partial }
            );
            assert_legal(graph, route.path(), from, &route);
            let distance = |cell: &Cell| (cell.x - to.x).pow(2) + (cell.y - to.y).pow(2);
            let rank = |(cell, &cost)| (distance(cell), cost);
            let (nearest, cheapest) = best.iter().map(rank).min().unwrap();
            assert_eq!(distance(&route.goal()), nearest, "{from} to {to}");
            assert!(
                best[&route.goal()] == cheapest || route.path().steps() > 1024,
                "{from} to {to}"
            );
        }
    });
}

#[test]
fn the_nearest_of_several_goals_is_chosen() {
    for_each_world(|rng, graph, from, best| {
        let goals: Vec<_> = (0..rng.u32(2..30)).map(|_| random_cell(rng, graph.bounds())).collect();
        let optimum =
            goals.iter().filter_map(|goal| best.get(goal)).min().map(|cost| cost.to_f64());
        for (mode, slack) in [(Mode::Exact, 1.0), (Mode::Full, 1.05)] {
            let route = plan(graph, from, &goals, mode.into());
            assert_eq!(route.status() == Status::Found, optimum.is_some());
            assert!(optimum.is_none_or(
                |optimum| route.cost() <= optimum * slack && goals.contains(&route.goal())
            ));
        }
    });
}

#[test]
fn slicing_and_extending_change_nothing() {
    for_each_world(|rng, graph, from, _| {
        let (mut planner, mut route) = (Planner::default(), Route::default());
        for _ in 0..10 {
            let (to, mut options) = (random_cell(rng, graph.bounds()), RouteOptions::default());
            options.partial = true;
            let (mut whole, mut budget) = (Route::default(), Budget::unlimited());
            planner.start(from, &[to], options);
            planner.step(graph, &mut budget, &mut whole).unwrap();

            planner.start(from, &[to], options);
            let mut spent = 0;
            while {
                let mut slice = Budget::new(rng.u64(1..40));
                let paused = planner.step(graph, &mut slice, &mut route).is_err();
                spent += slice.spent();
                paused
            } {}
            assert_eq!(
                (route.path(), route.expanded(), spent),
                (whole.path(), whole.expanded(), budget.spent())
            );

            options.mode = Mode::FirstLeg;
            planner.start(from, &[to], options);
            assert_eq!(finish(&mut planner, graph, &mut route), whole.status());
            assert!(route.is_complete() || route.path().steps() >= 32);
            assert_eq!(route.waypoints().last(), Some(route.goal()));
            let mut walked = Path::default();
            while !route.is_complete() {
                route.take_front(u64::MAX, &mut walked);
                planner.start_extending(20);
                assert_eq!(finish(&mut planner, graph, &mut route), whole.status());
            }
            route.take_front(u64::MAX, &mut walked);
            assert_legal(graph, &walked, from, &route);
        }
    });
}

#[test]
fn a_free_straight_walk_is_taken_at_any_distance() {
    let area = Rect::new(0, 0, 1499, 299);
    let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
    graph.fill(area, 0, Surface::of(Terrain::GROUND));
    graph.fill(Rect::new(100, 100, 110, 110), 0, Surface::default());
    for (to, turns) in [(Cell::new(199, 0), 0), (Cell::new(1499, 0), 0), (Cell::new(1400, 299), 1)]
    {
        let route = plan(&mut graph, Cell::new(0, 0), &[to], Mode::Full.into());
        assert_eq!(route.cost(), Cost::octile(Cell::new(0, 0), to, CellCost::GROUND).to_f64());
        assert_eq!((route.path().waypoints().len(), route.expanded()), (turns + 2, 0));
    }
}
