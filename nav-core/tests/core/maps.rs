//! The Moving AI benchmark maps, where they are at hand in `../shared`.

use crate::searches::exact;
use crate::smoothing::smooth;
use nav_core::{Cell, FlatGrid};
use std::{env, fs, path::PathBuf};

struct Scenario {
    name: String,
    grid: FlatGrid,
    /// The ends and the published length, as it was written.
    queries: Vec<(Cell, Cell, String)>,
}

/// The scenarios whose names hold `part`.
fn scenarios(part: &str) -> impl Iterator<Item = Scenario> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../shared/data/movingai");
    if !folder.is_dir() {
        assert!(env::var_os("CI").is_none(), "{} is missing", folder.display());
        eprintln!("skipped: {} is missing", folder.display());
    }
    let files = fs::read_dir(&folder).into_iter().flatten().map(|entry| entry.unwrap().file_name());
    let names = files.map(|name| name.into_string().unwrap());
    names.filter(move |name| name.ends_with(".scen") && name.contains(part)).map(move |name| {
        let text = fs::read_to_string(folder.join(&name)).unwrap();
        let lines = text.lines().skip(1).map(|line| line.split_whitespace().collect::<Vec<_>>());
        let lines: Vec<_> = lines.filter(|fields| fields.len() == 9).collect();
        let map = fs::read_to_string(folder.join(lines[0][1].rsplit('/').next().unwrap())).unwrap();
        let grid = FlatGrid::from_rows(&map.lines().skip(4).collect::<Vec<_>>());
        let cell = |x: &str, y: &str| Cell::new(x.parse().unwrap(), y.parse().unwrap());
        let queries = lines.iter().map(|f| (cell(f[4], f[5]), cell(f[6], f[7]), f[8].to_owned()));
        Scenario { name, grid, queries: queries.collect() }
    })
}

/// Set `EVERY_QUERY` to replay whole files.
#[test]
fn exact_search_gives_the_published_lengths() {
    let stride = if env::var_os("EVERY_QUERY").is_some() { 1 } else { 41 };
    for Scenario { name, mut grid, queries } in scenarios("") {
        for (from, to, text) in queries.into_iter().step_by(stride) {
            let decimals = text.split_once('.').map_or(2, |(_, decimals)| decimals.len());
            let (published, rounding) =
                (text.parse::<f64>().unwrap(), 0.1f64.powi(decimals as i32));
            let (cost, _) = exact(&mut grid, from, to).unwrap();
            assert!((cost - published).abs() <= rounding.max(1e-4), "{name}: {cost} for {text}");
        }
    }
}

#[test]
fn smoothing_shortens_long_city_routes() {
    for Scenario { mut grid, queries, .. } in scenarios("Berlin") {
        for radius in [0.0, 0.5] {
            let (mut before, mut after) = (0.0, 0.0);
            for &(from, to, _) in queries[queries.len() * 3 / 4..].iter().step_by(16) {
                let (cost, path) = exact(&mut grid, from, to).unwrap();
                let corners = smooth(&mut grid, &path, radius, 0.0);
                before += cost;
                after += corners.array_windows().map(|[a, b]| a.at.distance(b.at)).sum::<f64>();
            }
            println!("radius {radius}: {:.2}% shorter", 100.0 * (1.0 - after / before));
            assert!(after < 0.96 * before);
        }
    }
}
