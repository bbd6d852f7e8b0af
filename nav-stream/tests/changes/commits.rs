//! Batches: what merges, what a query sees, what a failure leaves, and what it all costs.

use crate::support::{Baked, DEFAULT, at, block, ground};
use nav_core::{Budget, Grid, Pause, Rect, Terrain};
use nav_stream::{Change, Error, Link, StreamConfig, World, WorldSpec};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

fn counted_commit(world: &World) -> u64 {
    let mut budget = Budget::unlimited();
    world.step_commit(&mut world.snapshot().reader(DEFAULT), &mut budget).unwrap();
    budget.spent()
}

#[test]
fn cancelling_changes_load_nothing_and_keep_the_revision() {
    let world = Baked::meadow(96, 96);
    let (id, link) =
        (world.add(block(1, 1, 70, 70)), world.add_link(Link::new(at(1, 1), at(90, 9), 1.0)));
    world.fill(Rect::new(20, 20, 40, 40), Terrain::WATER);
    assert!(world.has_uncommitted());
    let revert = Change::Revert { rect: world.bounds() };
    for change in [Change::RemoveObstacle(id), Change::RemoveLink(link), revert] {
        world.apply(change).unwrap();
    }
    assert!(!world.has_uncommitted() && world.commit().unwrap().is_empty());
    assert_eq!(world.stats().loads, 0);

    world.fill(at(5, 5), Terrain::GROUND);
    let commit = world.commit().unwrap();
    assert_eq!((commit.is_empty(), commit.revision()), (true, 0));
}

#[test]
fn a_commit_costs_what_its_last_changes_cost() {
    let work = |side: i32, earlier: i32, moves: i32| {
        let world = Baked::meadow(side, side);
        (0..earlier).for_each(|n| _ = world.add(block(130 + n % 300, n / 3, 130 + n % 300, n / 3)));
        world.commit().unwrap();
        let id = world.add(block(40, 40, 43, 43));
        for x in (0..moves).rev() {
            world
                .apply(Change::MoveObstacle { id, shape: Rect::new(40 + x, 40, 43 + x, 43).into() })
                .unwrap();
        }
        counted_commit(&world)
    };
    let alone = work(200, 0, 0);
    assert_eq!(work(512, 1000, 0), alone);
    assert!(work(200, 0, 100) <= 2 * alone);
}

#[test]
fn counted_work_ignores_what_is_resident() {
    let mut world = Baked::meadow(200, 200);
    world.add(block(20, 60, 170, 66));
    let warm = counted_commit(&world);
    world.reopen();
    world.add(block(20, 60, 170, 66));
    let (mut reader, mut budget) = (world.snapshot().reader(DEFAULT), Budget::unlimited());
    reader.set_blocking(false);
    while world.step_commit(&mut reader, &mut budget).is_err() {
        reader.adopt(world.load(reader.missing().unwrap()).unwrap());
    }
    assert_eq!(budget.spent(), warm);
}

#[test]
fn a_suspended_commit_shows_nothing_and_leaves_later_changes_for_the_next() {
    let world = Baked::meadow(96, 32);
    let (before, wall) = (world.snapshot(), world.add(block(0, 9, 95, 9)));
    let mut reader = before.reader(DEFAULT);
    let mut step = || world.step_commit(&mut reader, &mut Budget::new(1));
    assert_eq!(step().unwrap_err(), Pause::Budget);
    world.apply(Change::MoveObstacle { id: wall, shape: Rect::new(0, 20, 95, 20).into() }).unwrap();
    let open = || [at(0, 9), at(95, 9), at(95, 20)].map(|cell| world.cell_cost(cell).is_some());
    while step().is_err() {
        assert_eq!(open(), [true; 3]);
    }
    assert_eq!((open(), world.has_uncommitted()), ([false, false, true], true));
    world.commit().unwrap();
    assert_eq!(open(), [true, true, false]);
    assert!(before.reader(DEFAULT).cost(at(95, 20)).unwrap().is_some());
}

#[test]
fn other_threads_see_a_wall_whole_or_not_at_all() {
    let (world, done) = (Baked::meadow(200, 32), AtomicBool::new(false));
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(Ordering::Relaxed) {
                let mut reader = world.snapshot().reader(DEFAULT);
                let open = (0..200).filter(|&x| reader.cost(at(x, 9)).unwrap().is_some()).count();
                assert_eq!(open, if reader.snapshot().revision() % 2 == 1 { 0 } else { 200 });
            }
        });
        for change in
            [Change::AddObstacle(block(0, 9, 199, 9)), Change::Reset].iter().cycle().take(200)
        {
            world.apply(change.clone()).unwrap();
            world.commit().unwrap();
        }
        done.store(true, Ordering::Relaxed);
    });
}

#[test]
fn a_commit_that_meets_a_damaged_chunk_loses_nothing() {
    let mut cells = ground(Rect::new(0, 0, 199, 31));
    crate::support::paint(&mut cells, at(180, 3), Terrain::BLOCKED);
    let mut world = Baked::new(&cells, &WorldSpec::default());
    let damaged = Arc::new(AtomicBool::new(false));
    let (folder, is_damaged) = (world.folder.path().to_owned(), damaged.clone());
    let storage = move |name: &str| {
        let mut bytes = std::fs::read(folder.join(name))?;
        *bytes.last_mut().unwrap() ^= u8::from(is_damaged.load(Ordering::Relaxed));
        Ok(bytes)
    };
    world.world = World::open_with(storage, StreamConfig::default()).unwrap();
    world.add(block(5, 5, 6, 6));
    world.commit().unwrap();

    damaged.store(true, Ordering::Relaxed);
    world.add(block(9, 9, 9, 9));
    let far = world.add(block(175, 9, 175, 9));
    assert!(matches!(world.commit(), Err(Error::Damaged { .. })));
    assert_eq!(world.cell_cost(at(9, 9)), Some(1.0));
    world.apply(Change::RemoveObstacle(far)).unwrap();
    world.commit().unwrap();
    assert_eq!(world.cell_cost(at(9, 9)), None);

    world.add(block(175, 9, 175, 9));
    assert!(world.commit().is_err());
    damaged.store(false, Ordering::Relaxed);
    world.commit().unwrap();
    assert_eq!(world.cell_cost(at(175, 9)), None);
}

#[test]
fn memory_stays_flat_while_obstacles_and_links_come_and_go() {
    let world = Baked::meadow(64, 64);
    let churn = |rounds: i32, corner: i32| {
        for round in 0..rounds {
            let near = corner + round % 50;
            let id = world.add(block(near, near, near + 3, near + 3));
            let link =
                (corner < 64).then(|| world.add_link(Link::new(at(near, 0), at(0, 63), 1.0)));
            world.commit().unwrap();
            world.apply(Change::RemoveObstacle(id)).unwrap();
            link.map(|id| world.apply(Change::RemoveLink(id)).unwrap());
            world.commit().unwrap();
        }
    };
    churn(100, 0);
    let growth = allocation_counter::measure(|| {
        churn(1000, 0);
        churn(100_000, 100);
    });
    assert!(growth.bytes_current < 1024, "{growth:?}");
    assert_eq!((world.obstacles().len(), world.stats().edit_bytes), (0, 0));
}
