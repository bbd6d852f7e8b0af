//! A repaired graph equals one that is built afresh.

use crate::worlds::{self, random_area, random_cell};
use fastrand::Rng;
use nav_core::{Budget, Cell, Cost, Grid, Patch, Rect, Rules, Surface, Terrain, Tile};
use nav_hpa::{
    Cluster, ClusterId, Graph, MemoryGraph, Mode, ParentBuilder, Planner, Route, Status,
};

#[test]
fn any_sequence_of_changes_leaves_a_fresh_graph() {
    for seed in 0..15 {
        let mut rng = Rng::with_seed(seed);
        let patch = worlds::patch(&mut rng, seed, if seed % 5 < 3 { 700 } else { 250 });
        let (area, links) = (patch.rect(), worlds::links(&mut rng, seed, patch.rect()));
        let mut repaired = worlds::graph(patch, seed, &links);
        for round in 0..40 {
            let corner = random_cell(&mut rng, area).leaf().origin();
            let change = if round % 2 == 0 {
                Rect::from(corner).grown(rng.i32(0..4))
            } else {
                random_area(&mut rng, area)
            };
            repaired.fill(change, 0, Surface::of(Terrain(rng.u8(..5))));
        }
        let mut fresh = worlds::graph(repaired.patch().clone(), seed, &links);
        for leaf in area.leaves() {
            let tile = fresh.tile(leaf).unwrap();
            assert_eq!(Tile::check(tile.words()), Ok(repaired.tile(leaf).unwrap()));
        }
        let layout = fresh.layout();
        for level in 0..=layout.top() {
            let [columns, rows] = layout.span(level);
            for id in
                (0..columns * rows).map(|i| ClusterId { level, x: i % columns, y: i / columns })
            {
                let cluster = Cluster::check(fresh.cluster(id).unwrap().words(), level);
                assert_eq!(cluster, Ok(repaired.cluster(id).unwrap()), "seed {seed}, {id:?}");
            }
        }
    }
}

/// Open ground of 1024 × 512 cells, with links from its left half to its right.
fn linked_halves(links: i32) -> MemoryGraph {
    let area = Rect::new(0, 0, 1023, 511);
    let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
    graph.fill(area, 0, Surface::of(Terrain::GROUND));
    for from in (0..links).map(|link| Cell::new(link % 20 * 25, link / 20 * 25)) {
        graph.link(from, from.offset(512, 0), Cost::ONE, true);
    }
    graph
}

const LEFT_HALF: ClusterId = ClusterId { level: 2, x: 0, y: 0 };

#[test]
fn the_work_on_a_cluster_does_not_grow_with_the_square_of_its_links() {
    let [few, many] = [0, 400].map(|links| {
        let (mut builder, mut budget) = (ParentBuilder::default(), Budget::unlimited());
        builder.start(LEFT_HALF);
        builder.step(&mut linked_halves(links), &mut budget, &mut Vec::new()).unwrap();
        budget.spent()
    });
    assert!(many < 6 * few, "{many} against {few}");
}

#[test]
fn a_cluster_is_built_in_slices_to_the_same_words() {
    let (mut graph, mut builder) = (linked_halves(60), ParentBuilder::default());
    let (mut words, mut slices) = (Vec::new(), Vec::new());
    builder.start(LEFT_HALF);
    while {
        let mut budget = Budget::new(20);
        let is_paused = builder.step(&mut graph, &mut budget, &mut words).is_err();
        slices.push(budget.spent());
        is_paused
    } {}
    assert_eq!(words, graph.cluster(LEFT_HALF).unwrap().words());
    assert!(slices.len() > 20 && slices[1..].iter().all(|&spent| spent < 80), "{slices:?}");
}

#[test]
fn a_route_whose_way_is_shut_turns_stale() {
    let area = Rect::new(0, 0, 899, 39);
    let mut graph = MemoryGraph::new(Patch::new(area), Rules::default());
    graph.fill(area, 0, Surface::of(Terrain::GROUND));
    let (mut planner, mut route) = (Planner::default(), Route::default());
    planner.start(Cell::new(0, 20), &[Cell::new(899, 20)], Mode::FirstLeg.into());
    assert_eq!(planner.step(&mut graph, &mut Budget::unlimited(), &mut route), Ok(Status::Found));
    graph.fill(Rect::new(600, 0, 600, 39), 0, Surface::default());
    planner.start_extending(u64::MAX);
    assert_eq!(planner.step(&mut graph, &mut Budget::unlimited(), &mut route), Ok(Status::Stale));
}
