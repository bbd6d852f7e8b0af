//! A world whose files are damaged under valid checksums is opened, queried, changed and verified.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use worldnav_fuzz::{SAMPLE, change, damage, forge, open, query};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    run(&mut Unstructured::new(data)).ok();
});

fn run(input: &mut Unstructured) -> Result<()> {
    let mut files = SAMPLE.clone();
    for _ in 0..input.int_in_range(1..=3)? {
        let chosen = files.iter().nth(input.choose_index(files.len())?);
        let (name, mut file) = chosen.map(|(name, file)| (name.clone(), file.clone())).unwrap();
        for _ in 0..input.int_in_range(1..=4)? {
            damage(input, &mut file)?;
        }
        forge(&mut files, &name, file);
    }
    let Ok(world) = open(files) else { return Ok(()) };
    query(input, &world)?;
    if input.arbitrary()? {
        change(input, &world)?;
    }
    query(input, &world)?;
    if input.arbitrary::<u8>()? == 1 {
        world.verify(1).ok();
        world.survey(Default::default()).ok();
    }
    Ok(())
}
