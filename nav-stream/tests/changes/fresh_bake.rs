//! However a world came to be as it is, it equals a fresh bake of its cells, word for word.

use crate::model::{self, Model};
use crate::support::{Baked, DEFAULT};
use fastrand::Rng;
use nav_core::{Budget, Grid, Pause};
use nav_hpa::{ClusterId, Graph, island};
use nav_stream::{Change, Filter};
use std::collections::BTreeSet;

/// `filter` only closes, since a bake has no way to say what its weights do.
#[track_caller]
fn assert_equals_bake(world: &Baked, model: &Model, filter: &Filter, context: &str) {
    let model = &model.closed_by(filter);
    let (cells, spec) = model.level();
    let fresh = Baked::with_chunks(&cells, &spec, world.chunk_size());
    // A fresh bake numbers the added links, in the same order. Nothing else may differ.
    let halves = |id: u64| [id as u32, (id >> 32) as u32];
    let ids =
        model.links.keys().zip(0..).map(|(id, index)| halves(id.0).into_iter().zip(halves(index)));
    let renumbered: Vec<_> = ids.flatten().collect();
    let same = |a: &[u32], b: &[u32]| {
        a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| a == b || renumbered.contains(&(a, b)))
    };
    let layout = world.layout();
    for profile in spec.profile_ids() {
        let filtered = world.filtered(profile, filter).unwrap();
        let (mut ours, mut theirs) =
            (world.snapshot().reader(filtered), fresh.snapshot().reader(profile));
        // A closed link still counts in the estimate, which only makes that more modest.
        assert!(!filter.is_empty() || ours.shortcuts() == theirs.shortcuts(), "{context}");
        for leaf in world.bounds().leaves() {
            let [a, b] = [&mut ours, &mut theirs].map(|it| it.tile(leaf).unwrap().words());
            assert!(same(a, b), "{context}: {leaf:?} of {profile:?}\n{a:?}\n{b:?}");
        }
        // Higher up, a filter has outlines, which must tell the same islands apart.
        let mut islands = BTreeSet::new();
        for cell in world.bounds().cells().step_by(29).filter(|_| !filter.is_empty()) {
            islands.insert([&mut ours, &mut theirs].map(|it| island(it, cell).unwrap()));
        }
        for side in 0..2 {
            assert_eq!(
                BTreeSet::from_iter(islands.iter().map(|it| it[side])).len(),
                islands.len(),
                "{context}"
            );
        }
        for level in 0..=if filter.is_empty() { layout.top() } else { 1 } {
            let [columns, rows] = layout.span(level);
            for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
                let id = ClusterId { level, x, y };
                let [a, b] = [&mut ours, &mut theirs].map(|it| it.cluster(id).unwrap().words());
                assert!(same(a, b), "{context}: {id:?} of {profile:?}\n{a:?}\n{b:?}");
            }
        }
    }
}

/// Commits in thin slices, with a reader that never loads, while more changes come in. Gives the
/// model of what was committed.
fn commit_in_slices(world: &Baked, model: &mut Model, rng: &mut Rng) -> Model {
    let (mut reader, mut batch) = (world.snapshot().reader(DEFAULT), model.clone());
    reader.set_blocking(false);
    let mut interruptions = 4;
    while let Err(pause) = world.step_commit(&mut reader, &mut Budget::new(rng.u64(1..900))) {
        if pause == Pause::NotResident {
            let pin = world.load(reader.missing().unwrap()).unwrap();
            reader.adopt(pin);
        }
        if interruptions > 0 && rng.u8(..6) == 0 {
            interruptions -= 1;
            model.change(world, rng);
            if rng.u8(..3) == 0 {
                world.abort_commit();
                batch = model.clone();
            }
        }
    }
    batch
}

fn check_history(seed: u64, size: [u32; 2], floors: bool) {
    let rng = &mut Rng::with_seed(seed);
    let mut model = Model::random(rng, size, floors);
    let mut world = Baked::with_chunks(&model.baked, &model.spec, 32 << rng.u8(..3));
    let mut saved = (world.changes_to_bytes(&[]).unwrap(), model.clone());
    let filter = Filter::default().closing(model::TAGS[0]).closing(model::TAGS[2]);
    for round in 0..6 {
        for _ in 0..rng.u8(1..20) {
            model.change(&world, rng);
            if rng.bool() {
                world.commit().unwrap();
            }
        }
        match rng.u8(..6) {
            0 | 1 => saved = (world.changes_to_bytes(&[]).unwrap(), model.clone()),
            2 => {
                assert_eq!(world.changes_from_bytes(&saved.0).unwrap().misfits, []);
                model = saved.1.clone();
            }
            3 => {
                let save = world.changes_to_bytes(&[]).unwrap();
                world.reopen();
                world.changes_from_bytes(&save).unwrap();
                assert_eq!(world.changes_to_bytes(&[]).unwrap(), save);
            }
            _ => {}
        }
        let committed = commit_in_slices(&world, &mut model, rng);
        let context = format!("seed {seed}, round {round}");
        assert_equals_bake(&world, &committed, &Filter::default(), &context);
        // Once its tags are known, the filter is built, and from then on repaired.
        if seed.is_multiple_of(2) && world.filtered(DEFAULT, &filter).is_ok() {
            assert_equals_bake(&world, &committed, &filter, &format!("{context}, filtered"));
        }
        let [from, to] = [(); 2].map(|()| model::cell(rng, world.bounds()));
        world.cost(from, to);
    }
    world.apply(Change::Reset).unwrap();
    world.commit().unwrap();
    let closes_baked_link = seed.is_multiple_of(2)
        && model
            .spec
            .links
            .iter()
            .any(|link| link.kind.as_ref().is_some_and(|kind| filter.closed.contains(kind)));
    assert!(
        closes_baked_link || world.stats().edit_bytes == 0,
        "seed {seed}: what equals the bake takes no room"
    );
}

#[test]
fn flat_worlds() {
    (0..12).for_each(|seed| check_history(seed, [170, 150], false));
}

#[test]
fn long_worlds_with_three_levels() {
    (100..108).for_each(|seed| check_history(seed, [600, 50], false));
}

#[test]
fn worlds_with_floors() {
    (200..206).for_each(|seed| check_history(seed, [140, 60], true));
}
