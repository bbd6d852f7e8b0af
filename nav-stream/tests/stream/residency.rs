//! What is loaded when, by whom, and what is evicted.

use crate::support::*;
use fastrand::Rng;
use nav_core::{Budget, Cell, Pause, Rect};
use nav_hpa::{Mode, Planner, Route};
use nav_stream::{Folder, PageKey, ProfileId, Share, StreamConfig, World, WorldSpec};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{fs, thread};
use tempfile::TempDir;

const AREA: Rect = Rect::new(-200, -100, 299, 199);

fn level() -> TempDir {
    baked(&wilderness(&mut Rng::with_seed(7), AREA), &WorldSpec::default(), 32)
}

/// A world whose storage calls `on_read` with each file's name.
fn watched(
    folder: &TempDir,
    memory_bytes: usize,
    on_read: impl Fn(&str) + Send + Sync + 'static,
) -> World {
    let path = folder.path().to_owned();
    let read = move |name: &str| {
        on_read(name);
        fs::read(path.join(name))
    };
    World::open_with(read, StreamConfig::with_memory(memory_bytes)).unwrap()
}

#[test]
fn a_reader_that_does_not_block_never_reads_and_gets_on_with_no_memory() {
    let (folder, reads) = (level(), Arc::new(AtomicUsize::new(0)));
    let counter = reads.clone();
    let world = watched(&folder, 0, move |_| _ = counter.fetch_add(1, Ordering::Relaxed));
    assert_eq!(reads.load(Ordering::Relaxed), 1, "opening reads the manifest alone");
    let (mut reader, rng) = (world.snapshot().reader(ProfileId::DEFAULT), &mut Rng::with_seed(1));
    reader.set_blocking(false);
    let (mut planner, mut route) = (Planner::default(), Route::default());
    for _ in 0..20 {
        let (from, to) = (any_cell(rng, AREA), any_cell(rng, AREA));
        planner.start(from, &[to], Mode::Full.into());
        loop {
            let before = (reads.load(Ordering::Relaxed), world.stats().evictions);
            let answer = planner.step(&mut reader, &mut Budget::unlimited(), &mut route);
            assert_eq!((reads.load(Ordering::Relaxed), world.stats().evictions), before);
            if answer != Err(Pause::NotResident) {
                break;
            }
            reader.adopt(world.load(reader.missing().unwrap()).unwrap());
        }
        assert_eq!(route.path(), world.route(from, to).unwrap().path());
    }
    assert!(world.stats().evictions > 100);
}

#[test]
fn the_least_recently_used_file_goes_and_a_pinned_one_stays() {
    let (folder, mut config) = (level(), StreamConfig::default());
    config.max_files = 4;
    let world = World::open_with(Folder::mapped(folder.path()), config).unwrap();
    let chunks: Vec<PageKey> = world.chunks_in(Rect::new(0, 0, 127, 0)).collect();
    let pinned = world.load(chunks[0]).unwrap();
    for used in [1, 2, 1, 3] {
        world.load(chunks[used]).unwrap();
    }
    let resident = chunks.iter().map(|&key| world.try_pin(key).is_some());
    assert_eq!(Vec::from_iter(resident), [true, true, false, true]);
    let stats = world.stats();
    assert_eq!((stats.mappings, stats.resident_chunks, stats.loads, stats.evictions), (4, 3, 5, 1));

    world.charge(Share::Searches, config.memory_bytes);
    assert!(world.is_over_budget() && world.stats().evictions == 1);
    world.trim();
    assert!(world.is_over_budget() && world.stats().chunk_bytes == pinned.bytes());
    drop(pinned);
    world.trim();
    assert!(!world.is_over_budget() && world.stats().resident_bytes() == 0);
}

#[test]
fn many_threads_get_the_same_routes_while_evicting_each_other() {
    let (folder, rng) = (level(), &mut Rng::with_seed(2));
    let (roomy, tight) = (World::open(&folder).unwrap(), open_within(&folder, 64 << 10));
    let pairs = (0..40).map(|_| (any_cell(rng, AREA), any_cell(rng, AREA)));
    let cases: Vec<_> =
        pairs.map(|(from, to)| (from, to, roomy.route(from, to).unwrap())).collect();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let (mut searcher, mut route) = (tight.searcher(), Route::default());
                for (from, to, expected) in &cases {
                    searcher.route(*from, *to, Mode::Full, &mut route).unwrap();
                    assert_eq!(
                        (route.status(), route.path()),
                        (expected.status(), expected.path())
                    );
                }
            });
        }
    });
    tight.trim();
    let stats = tight.stats();
    assert!(stats.total_bytes() <= 64 << 10 && stats.evictions > 100);
    assert_eq!(stats.loads - stats.evictions, stats.resident_files as u64);
}

#[test]
fn a_stalled_read_holds_up_nobody_else() {
    let (folder, (stalled, has_stalled)) = (level(), mpsc::channel());
    let world = watched(&folder, 1 << 20, move |name| {
        if name.starts_with("chunks") && thread::current().name() == Some("slow") {
            let (resume, wait) = mpsc::channel::<()>();
            stalled.send(resume).unwrap();
            wait.recv().ok();
        }
    });
    let key = world.chunk_at(Cell::new(0, 0)).unwrap();
    thread::scope(|scope| {
        let slow =
            thread::Builder::new().name("slow".into()).spawn_scoped(scope, || world.load(key));
        let resume = has_stalled.recv().unwrap();
        assert!(world.try_pin(key).is_none());
        world.load(key).unwrap();
        drop(resume);
        slow.unwrap().join().unwrap().unwrap();
    });
    assert_eq!(world.stats().resident_chunks, 1);
}

/// The other tests name their folders in full, so the working directory means nothing to them.
#[test]
fn a_relative_folder_stays_the_same_when_the_working_directory_changes() {
    let (folder, before) = (level(), std::env::current_dir().unwrap());
    std::env::set_current_dir(folder.path()).unwrap();
    let world = World::open(".").unwrap();
    std::env::set_current_dir(before).unwrap();
    let mut searcher = world.searcher();
    searcher.surface(Cell::new(world.bounds().x0, world.bounds().y0)).unwrap();
    assert_eq!(searcher.chunks_loaded(), 1);
}
