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

    let end = |walls| walk::walk(level::Level::new(0.5, walls).world().to_str().unwrap()).unwrap();
    assert!(matches!(end(&[]), worldnav::Event::Arrived(_)));
    let across = [[[6.0, 0.0, 0.0], [6.5, 3.0, 40.0]]];
    assert!(matches!(end(&across), worldnav::Event::Unreachable(_)));
}
