//! The product, through its mapped files, beside its peers. docs/benchmarks.md has the method.
//!
//! `cargo bench -p worldnav-tests` runs every part; names after `--` choose some.

mod agents;
mod armies;
mod baking;
mod changes;
mod detour;
mod lengths;
mod links;
mod maps;
mod process;
mod report;
mod rivals;
mod routes;
mod scale;
mod valley;

use anyhow::Result;
use std::process::ExitCode;

type Part = (&'static str, fn() -> Result<()>);

const PARTS: &[Part] = &[
    ("valley", valley::run),
    ("valley-10x", valley::growth::bake),
    ("valley-16x", valley::growth::setting_off),
    ("play", valley::play::houses),
    ("endless", valley::play::endless),
    ("meshes", valley::meshes),
    ("long", routes::long),
    ("short", routes::short),
    ("features", routes::features),
    ("lengths", lengths::run),
    ("scale", scale::run),
    ("bake", baking::flat),
    ("rebake", baking::again),
    ("levels", baking::levels),
    ("changes", changes::run),
    ("links", links::run),
    ("dstar", agents::dstar),
    ("frame", agents::frame),
    ("crowd", armies::crowd),
];

fn main() -> ExitCode {
    if let Some(status) = process::serve() {
        return status;
    }
    let names: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(unknown) = names.iter().find(|name| PARTS.iter().all(|part| part.0 != *name)) {
        let known: Vec<_> = PARTS.iter().map(|part| part.0).collect();
        eprintln!("no part is called {unknown:?}; there are {}", known.join(", "));
        return ExitCode::from(2);
    }
    let mut status = ExitCode::SUCCESS;
    for (name, run) in
        PARTS.iter().filter(|part| names.is_empty() || names.iter().any(|name| name == part.0))
    {
        report::heading(name);
        if let Err(error) = run() {
            eprintln!("{name}: {error:#}");
            status = ExitCode::FAILURE;
        }
    }
    status
}
