//! Builds and runs detour.cpp and detour_level.cpp.

use crate::maps::{Pair, scratch};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::process::Command;
use worldnav_tests::judge::Spot;

/// What became of one pair of points.
#[derive(Clone, Copy)]
pub(crate) struct Answer {
    /// On the map; none if the goal was not reached.
    pub(crate) length: Option<f64>,
    pub(crate) micros: f64,
}

/// The figures of its `routes` or `crowd` run, by name. Times are in microseconds.
pub(crate) fn run(mode: &str, map: &Path, pairs: &[Pair]) -> Result<HashMap<String, f64>> {
    let lines = pairs.iter().map(|(from, to)| format!("{} {} {} {}\n", from.x, from.y, to.x, to.y));
    let rows = execute("detour", &[&mode, &map], lines.collect())?;
    Ok(rows.into_iter().map(|(name, figures)| (name, figures[0])).collect())
}

/// The figures `bake`, `bytes` and `tile` of a 3D level, and an answer for each pair.
pub(crate) fn level(
    files: &[&dyn AsRef<OsStr>],
    pairs: &[[Spot; 2]],
) -> Result<(HashMap<String, f64>, Vec<Answer>)> {
    let lines = pairs.iter().map(|[[a, b, c], [x, y, z]]| format!("{a} {b} {c} {x} {y} {z}\n"));
    let (mut named, mut answers) = (HashMap::new(), Vec::new());
    for (name, figures) in execute("detour_level", files, lines.collect())? {
        if let [found, length, micros] = figures[..] {
            answers.push(Answer { length: (found > 0.0).then_some(length), micros });
        } else {
            named.insert(name, figures[0]);
        }
    }
    Ok((named, answers))
}

/// Each line that the program prints is a name and figures.
fn execute(
    name: &str,
    arguments: &[&dyn AsRef<OsStr>],
    input: String,
) -> Result<Vec<(String, Vec<f64>)>> {
    let (program, pairs) = (scratch(name), scratch("detour-pairs.txt"));
    let built = Command::new("c++")
        .args(["-std=c++17", "-O2", "-I/usr/include/recastnavigation", "-o"])
        .arg(&program)
        .arg(format!("{}/benches/peers/{name}.cpp", env!("CARGO_MANIFEST_DIR")))
        .args(["-lRecast", "-lDetour", "-lDetourCrowd"])
        .status();
    ensure!(built.is_ok_and(|status| status.success()), "Detour needs g++ and librecast-dev");
    std::fs::write(&pairs, input)?;
    let output = Command::new(program).args(arguments).stdin(File::open(pairs)?).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let row = |line: &str| {
        let (name, figures) = line.split_once(' ').context("a name and figures")?;
        Ok((name.to_owned(), figures.split(' ').map(str::parse).collect::<Result<_, _>>()?))
    };
    String::from_utf8(output.stdout)?.lines().map(row).collect()
}
