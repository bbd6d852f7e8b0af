//! Bakes and saves that are killed at random moments leave the old state or the new one.

use crate::process::{child, errand};
use fastrand::Rng;
use nav_stream::World;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};
use worldnav_tests::random::{self, Landscape};
use worldnav_tests::{Baked, is_thorough, sample};

/// In the child: writes version 0, then 1, then 0 and so on, and says how long the first took.
fn write_in_turn(mut write: impl FnMut(usize)) {
    let began = Instant::now();
    write(0);
    println!("\nwrote in {}", began.elapsed().as_micros());
    // The end is for a child whose parent has died.
    (1..10_000).for_each(|turn| write(turn % 2));
}

/// In the parent: kills one child after another within a few writes, and calls `check` after each.
fn kill_repeatedly(target: &Path, mut check: impl FnMut()) {
    let rng = &mut Rng::with_seed(9);
    for _ in 0..if is_thorough() { 200 } else { 12 } {
        let mut child = child(target).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let micros = lines.find_map(|line| line.strip_prefix("wrote in ")?.parse::<u64>().ok());
        std::thread::sleep(Duration::from_micros(rng.u64(..=3 * micros.unwrap_or(0))));
        let was_running = child.try_wait().unwrap().is_none();
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(micros.is_some() && was_running, "the child ended by itself");
        check();
    }
}

#[test]
fn a_killed_bake_leaves_a_whole_world_and_the_next_one_clears_up() {
    let levels = [1, 2].map(|seed| random::level(&mut Rng::with_seed(seed), Landscape::Walls, 200));
    if let Some(folder) = errand() {
        return write_in_turn(|turn| drop(levels[turn].bake_into(folder.as_ref(), 32).unwrap()));
    }
    let clean = levels.each_ref().map(|level| level.bake(32));
    let (checksums, baked) = (clean.each_ref().map(|it| it.open().checksum()), Baked::default());
    let (file_counts, mut interrupted) = (clean.each_ref().map(|it| it.files().len()), 0);
    kill_repeatedly(baked.path(), || {
        let world = baked.open();
        assert!(checksums.contains(&world.checksum()));
        world.verify(1).unwrap();
        interrupted += usize::from(!file_counts.contains(&baked.files().len()));
    });
    println!("{interrupted} bakes were killed with files of both worlds in the folder");
    levels[1].bake_into(baked.path(), 32).unwrap();
    assert_eq!(Vec::from_iter(baked.files().keys()), Vec::from_iter(clean[1].files().keys()));
    assert!(baked.files() == clean[1].files());
}

#[test]
fn a_killed_save_leaves_a_whole_save() {
    let extras = [vec![1; 300_000], vec![2; 700_000]];
    let save = |folder: &Path| folder.join("slot.navsave");
    if let Some(folder) = errand() {
        let world = World::open(&folder).unwrap();
        for change in sample::changes() {
            world.apply(change).unwrap();
        }
        let file = save(folder.as_ref());
        return write_in_turn(|turn| world.save_changes(&file, &extras[turn]).unwrap());
    }
    let baked = sample::level().bake(sample::CHUNK_SIZE);
    kill_repeatedly(baked.path(), || {
        let world = baked.open();
        assert!(extras.contains(&world.load_changes(save(baked.path())).unwrap().extra));
        assert_eq!(world.obstacles().len(), 4);
    });
}
