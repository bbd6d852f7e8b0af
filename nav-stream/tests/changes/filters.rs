//! Filters close and weight what they name, at every level, and touch nothing else.

use crate::model;
use crate::support::{Baked, DEFAULT, at, block};
use fastrand::Rng;
use nav_core::{Cell, Rect};
use nav_hpa::{ClusterId, Graph};
use nav_stream::{Change, Effect, Filter, Link, Obstacle, Tag};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

fn area(rect: Rect, tag: &str) -> Obstacle {
    Obstacle::new(rect).with_effect(Effect::Area { tag: Tag::new(tag) })
}

/// The least cost between two cells of a flat map, where `cost` is infinite in a wall.
fn dijkstra(bounds: Rect, cost: impl Fn(Cell) -> f64, from: Cell, to: Cell) -> Option<f64> {
    let index = |cell: Cell| (cell.y * (bounds.x1 + 1) + cell.x) as usize;
    let costs: Vec<_> = bounds.cells().map(cost).collect();
    let cost = |cell| if bounds.contains(cell) { costs[index(cell)] } else { f64::INFINITY };
    let (mut open, mut done) = (BinaryHeap::from([Reverse((0, from))]), vec![false; costs.len()]);
    while let Some(Reverse((bits, cell))) = open.pop().filter(|_| cost(from).is_finite()) {
        if cell == to {
            return Some(f64::from_bits(bits));
        } else if std::mem::replace(&mut done[index(cell)], true) {
            continue;
        }
        for next in Rect::from(cell).grown(1).cells() {
            if [next, at(cell.x, next.y), at(next.x, cell.y)]
                .map(cost)
                .iter()
                .all(|it| it.is_finite())
            {
                let step = cell.centre().distance(next.centre()) * (cost(cell) + cost(next)) / 2.0;
                open.push(Reverse(((f64::from_bits(bits) + step).to_bits(), next)));
            }
        }
    }
    None
}

#[test]
fn routes_match_dijkstra_while_areas_come_and_go() {
    for seed in 0..4 {
        let (rng, mut world) = (&mut Rng::with_seed(seed), Baked::meadow(540, 40));
        world.reopen();
        let factors =
            [("gate", f64::INFINITY), ("camp", 8.0), ("fog", 1.5), ("road", 0.5), ("other", 1.0)];
        let weighted = factors[1..4]
            .iter()
            .fold(Filter::default(), |it, &(tag, factor)| it.weighting(tag, factor));
        let (filter, bounds, mut areas) = (weighted.closing("gate"), world.bounds(), Vec::new());
        for _ in 0..4 {
            for (tag, _) in factors.iter().cycle().take(20) {
                let rect = Rect::sized(model::cell(rng, bounds), rng.u32(1..30), rng.u32(1..25));
                areas.push((world.add(area(rect, tag)), rect, tag));
            }
            for _ in 0..8 {
                world
                    .apply(Change::RemoveObstacle(areas.swap_remove(rng.usize(..areas.len())).0))
                    .unwrap();
            }
            let profile = world.filtered(DEFAULT, &filter).unwrap();
            let cost = |cell| {
                let applies = |tag| areas.iter().any(|it| it.2 == tag && it.1.contains(cell));
                factors.iter().filter(|(tag, _)| applies(tag)).map(|it| it.1).product()
            };
            for _ in 0..3 {
                let [from, to] = [(); 2].map(|()| model::cell(rng, bounds));
                let (ours, theirs) =
                    (world.cost_for(profile, from, to), dijkstra(bounds, cost, from, to));
                assert_eq!(ours.is_some(), theirs.is_some(), "seed {seed}: {from} to {to}");
                assert!(
                    (ours.unwrap_or(0.0) - theirs.unwrap_or(0.0)).abs() < 0.01,
                    "seed {seed}: {ours:?}, {theirs:?}"
                );
                let plain = dijkstra(bounds, |_| 1.0, from, to).unwrap();
                assert!((world.cost(from, to).unwrap() - plain).abs() < 0.01);
            }
        }
    }
}

/// Outlines are skipped where they are thought to stay, so compare them with those of a new filter.
#[test]
fn a_repaired_filter_equals_a_new_one() {
    let (rng, world) = (&mut Rng::with_seed(1), Baked::meadow(1100, 140));
    let (bounds, layout) = (world.bounds(), world.layout());
    let scatter = |rng: &mut Rng| {
        let [width, height] = if rng.bool() { [rng.u32(1..70), 2] } else { [2, rng.u32(1..70)] };
        Rect::sized(model::cell(rng, bounds), width, height)
    };
    let mut ids: Vec<_> = (0..5).map(|_| world.add(area(scatter(rng), "gate"))).collect();
    world.add(area(Rect::new(0, 0, 0, 0), "gate"));
    let filter = Filter::default().closing("gate");
    let repaired = world.filtered(DEFAULT, &filter).unwrap();
    for round in 0..40 {
        for _ in 0..8 {
            match rng.u8(..12) {
                0 => ids.push(world.add(area(scatter(rng), "gate"))),
                1..4 => {
                    _ = world
                        .apply(Change::RemoveObstacle(ids.swap_remove(rng.usize(..ids.len()))))
                        .unwrap()
                }
                _ => ids.push(world.add(Obstacle::new(scatter(rng)))),
            }
            world.commit().unwrap();
        }
        // A tag that is closed has no cost, so this is the same filter under another name.
        let new = world
            .filtered(DEFAULT, &filter.clone().weighting("gate", f64::from(round + 2)))
            .unwrap();
        let [mut ours, mut theirs] = [repaired, new].map(|it| world.snapshot().reader(it));
        for level in 1..=layout.top() {
            let [columns, rows] = layout.span(level);
            for id in (0..rows).flat_map(|y| (0..columns).map(move |x| ClusterId { level, x, y })) {
                assert_eq!(
                    ours.cluster(id).unwrap(),
                    theirs.cluster(id).unwrap(),
                    "round {round}: {id:?}"
                );
            }
        }
    }
}

#[test]
fn each_of_a_hundred_keys_opens_its_own_door() {
    let world = Baked::meadow(400, 9);
    world.add(block(0, 4, 399, 4));
    let keys: Vec<_> = (0..100).map(|key| format!("key {key}")).collect();
    for (x, key) in (0..).step_by(4).zip(&keys) {
        let mut door = Link::new(at(x, 3), at(x, 5), 2.0);
        door.kind = Some(key.clone());
        world.add_link(door);
    }
    for held in [0, 63, 99] {
        let locked =
            keys.iter().filter(|&key| *key != keys[held]).fold(Filter::default(), Filter::closing);
        let profile = world.filtered(DEFAULT, &locked).unwrap();
        assert_eq!(world.cost_for(profile, at(0, 3), at(0, 5)), Some(2.0 + 8.0 * held as f64));
        assert_eq!(world.filtered(DEFAULT, &locked).unwrap(), profile);
    }
}

#[test]
fn a_bad_filter_is_refused_by_name() {
    let world = Baked::meadow(40, 40);
    world.add(area(Rect::new(5, 5, 9, 9), "camp"));
    for (filter, cause) in [
        (Filter::default().closing("cmap"), "cmap"),
        (Filter::default().weighting("camp", f64::NAN), "NaN"),
        (Filter::default().weighting("camp", 0.0), "0.01"),
    ] {
        let message = world.filtered(DEFAULT, &filter).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(world.snapshot().profile_ids().count(), 1);
}
