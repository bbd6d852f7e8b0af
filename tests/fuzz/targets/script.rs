//! Any bytes as a script on the sample world. Every reply is JSON with a status.

#![no_main]

use serde_json::{Value, json};
use std::path::Path;
use worldnav::script::Session;
use worldnav_fuzz::{mutate_text, sample_world};

/// More ticks than this in one op only take longer.
const MAX_TICKS: f64 = 40.0;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    mutate_text(data, size, max_size, seed)
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("slot.navsave");
    let lines = data.split(|&byte| byte == b'\n' || byte == b'\r');
    let script = lines.filter_map(|line| confined(line, &save)).collect::<Vec<_>>().join(&b'\n');
    let mut replies = Vec::new();
    if Session::new(sample_world(), 0).unwrap().run(&script[..], &mut replies).is_ok() {
        for reply in str::from_utf8(&replies).unwrap().lines() {
            assert!(serde_json::from_str::<Value>(reply).unwrap()["status"].is_string(), "{reply}");
        }
    }
});

/// The lines `save` and `load` stand for those ops on one file. No other line may name a file,
/// in any encoding or behind an escape.
fn confined(line: &[u8], save: &Path) -> Option<Vec<u8>> {
    let text = String::from_utf8_lossy(line).replace('\0', "").to_lowercase();
    if text == "save" || text == "load" {
        return Some(json!({ "op": text, "file": save }).to_string().into());
    }
    let names_file =
        ["file", "load", "\\u"].iter().any(|word| text.replace("profile", "").contains(word));
    let ticks = serde_json::from_str::<Value>(&text).ok().and_then(|op| op["count"].as_f64());
    (!names_file && ticks.is_none_or(|ticks| ticks <= MAX_TICKS)).then(|| line.into())
}
