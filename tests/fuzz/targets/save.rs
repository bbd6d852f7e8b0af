//! A save that is damaged under a valid checksum is refused, or else it can be committed, and
//! saving it again gives a save that loads.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use std::sync::LazyLock;
use worldnav_fuzz::{change, damage, query, sample_world, seal};
use worldnav_tests::sample;

static SAVE: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let world = sample_world();
    for change in sample::changes() {
        world.apply(change).unwrap();
    }
    world.changes_to_bytes(b"extra").unwrap()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    run(&mut Unstructured::new(data)).ok();
});

fn run(input: &mut Unstructured) -> Result<()> {
    let mut save = SAVE.clone();
    for _ in 0..input.int_in_range(1..=8)? {
        damage(input, &mut save)?;
    }
    seal(&mut save);
    let world = sample_world();
    if world.changes_from_bytes(&save).is_err() {
        assert!(!world.has_uncommitted(), "a save that was refused has changed the world");
        return Ok(());
    }
    world.commit().unwrap();
    change(input, &world)?;
    query(input, &world)?;
    let again = sample_world();
    again.changes_from_bytes(&world.changes_to_bytes(&[]).unwrap()).unwrap();
    assert_eq!((again.obstacles(), again.links()), (world.obstacles(), world.links()));
    Ok(())
}
