//! Uses `Navigation` as a game would, on a level with a ramp, two storeys and a platform.

mod agents;
mod changes;
mod engines;
mod generator;
mod leaps;
mod level;
mod scripts;
mod sources;
mod tracking;

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/walk.rs"]
mod walk;

#[test]
fn the_example_in_the_readme_runs() {
    let source = include_str!("../../examples/walk.rs").replace("pub(crate) ", "");
    let shown = &source[source.find("use ").unwrap()..source.find("\nfn main").unwrap()];
    assert!(include_str!("../../../README.md").contains(shown));
    walk::walk(level::Level::new(0.5, &[]).world().to_str().unwrap()).unwrap();
}
