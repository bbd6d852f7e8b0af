//! Builds and runs detour.cpp.

use crate::maps::{Pair, scratch};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::fs::File;
use std::path::Path;
use std::process::Command;

/// The figures of its `routes` or `crowd` run, by name. Times are in microseconds.
pub(crate) fn run(mode: &str, map: &Path, pairs: &[Pair]) -> Result<HashMap<String, f64>> {
    let (program, input) = (scratch("detour"), scratch("detour-pairs.txt"));
    let built = Command::new("c++")
        .args(["-std=c++17", "-O2", "-I/usr/include/recastnavigation", "-o"])
        .arg(&program)
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/detour.cpp"))
        .args(["-lRecast", "-lDetour", "-lDetourCrowd"])
        .status();
    ensure!(built.is_ok_and(|status| status.success()), "Detour needs g++ and librecast-dev");
    let lines = pairs.iter().map(|(from, to)| format!("{} {} {} {}\n", from.x, from.y, to.x, to.y));
    std::fs::write(&input, lines.collect::<String>())?;
    let output = Command::new(program).arg(mode).arg(map).stdin(File::open(input)?).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let figure = |line: &str| {
        let (name, value) = line.split_once(' ').context("a name and a figure")?;
        Ok((name.to_owned(), value.parse()?))
    };
    String::from_utf8(output.stdout)?.lines().map(figure).collect()
}
