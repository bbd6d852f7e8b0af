//! Any bytes as a scenario and its patch file, which a zero byte parts. One that is accepted is
//! replayed on the sample world.

#![no_main]

use nav_hpa::Mode;
use std::fs;
use worldnav::scenario::Scenario;
use worldnav_fuzz::{mutate_text, sample_world};

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_text(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut parts = data.splitn(2, |&byte| byte == 0);
    let (text, patches) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    // Without these no path can lead out of the folder.
    if text.iter().any(|byte| b"/\\:".contains(byte)) {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.scen"), text).unwrap();
    fs::write(folder.path().join("a.patch"), patches).unwrap();
    if let Ok(scenario) = Scenario::open(&folder.path().join("a.scen")) {
        scenario.replay(&sample_world(), Default::default(), Mode::Full).ok();
    }
});
