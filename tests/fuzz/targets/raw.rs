//! Any bytes as a RAW heightmap, behind any keys of its `[[source]]`. A zero byte parts the two.

#![no_main]

use std::fs;
use worldnav_fuzz::{import, mutate_text};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_text(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut parts = data.splitn(2, |&byte| byte == 0);
    let (keys, samples) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    // Without these no path can lead out of the folder.
    if keys.iter().any(|byte| b"/\\:".contains(byte)) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("world.toml");
    fs::write(folder.path().join("hills.raw"), samples).unwrap();
    fs::write(&config, [b"[[source]]\npath = 'hills.raw'\n", keys].concat()).unwrap();
    if let Some(level) = import(&config) {
        level.bake_into(&folder.path().join("world"), 32).ok();
    }
});
