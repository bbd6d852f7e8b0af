//! Worlds and saves in each format version, which every later build must read.

use nav_core::Cell;
use nav_hpa::{Mode, Route};
use nav_stream::{BakeOptions, Change, FORMAT_VERSION, Geometry, ProfileId, Source, World};
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};
use worldnav::script::Session;
use worldnav_tests::{Baked, Reference, sample};

const EXTRA: &[u8] = b"chapter 2";
const CAMP: Cell = Cell::new(-25, 0);
const YARD: Cell = Cell::new(97, 19);
const DECK: Cell = Cell::new(51, 9).on(1);

fn pinned(version: u16, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("pinned/version-{version}/{name}"))
}

/// A file of the level with hills, a barn with a loft, and three profiles.
fn hamlet(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("pinned/hamlet").join(name)
}

fn bake_hamlet(folder: &Path) {
    let (level, mut options) =
        (worldnav::import::open(hamlet("world.toml")).unwrap(), BakeOptions::default());
    options.chunk_size = 32;
    nav_stream::bake(&level.source, &level.spec, folder, &options).unwrap();
}

/// The parts of the replies to some of the hamlet's scripts that no better search may change.
fn answers(world: &World, scripts: &[&str]) -> Vec<Value> {
    let mut session = Session::new(world.clone(), 0).unwrap();
    let text: String =
        scripts.iter().map(|name| fs::read_to_string(hamlet(name)).unwrap()).collect();
    let answer = |line| {
        let mut reply: serde_json::Map<_, _> =
            serde_json::from_str(&session.execute(line).to_string()).unwrap();
        reply.retain(|key: &String, _| {
            ["status", "cost", "height", "terrain"].contains(&key.as_str())
        });
        Value::Object(reply)
    };
    text.lines().map(answer).collect()
}

const BEFORE_AND_AFTER: [&str; 3] = ["questions.jsonl", "changes.jsonl", "questions.jsonl"];

#[test]
fn the_hamlet_of_each_version_answers_as_it_did_before_and_after_changes() {
    for version in 1..=FORMAT_VERSION {
        let open = || World::open(pinned(version, "hamlet/world")).unwrap();
        let recorded = fs::read_to_string(pinned(version, "hamlet/answers.jsonl")).unwrap();
        let recorded: Vec<Value> =
            recorded.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        open().verify(1).unwrap();
        assert_eq!(answers(&open(), &BEFORE_AND_AFTER), recorded, "version {version}");

        let loaded = open();
        assert_eq!(
            loaded.load_changes(pinned(version, "hamlet/changes.navsave")).unwrap().misfits,
            []
        );
        loaded.commit().unwrap();
        assert!(recorded.ends_with(&answers(&loaded, &["questions.jsonl"])), "version {version}");
    }
}

#[test]
fn the_hamlets_save_of_each_version_loads_onto_a_new_bake() {
    let baked = Baked::default();
    bake_hamlet(baked.path());
    let expected = answers(&baked.open(), &BEFORE_AND_AFTER[1..]);
    for version in 1..=FORMAT_VERSION {
        let world = baked.open();
        assert_eq!(
            world.load_changes(pinned(version, "hamlet/changes.navsave")).unwrap().misfits,
            []
        );
        world.commit().unwrap();
        assert!(expected.ends_with(&answers(&world, &["questions.jsonl"])), "version {version}");
    }
}

/// The hamlet with drops and a removable wall. Its save has taken that away, and added a mesh and a
/// heightmap.
#[test]
fn the_fort_of_each_version_answers_as_it_did_before_and_after_its_save() {
    for version in 2..=FORMAT_VERSION {
        let world = World::open(pinned(version, "fort/world")).unwrap();
        world.verify(1).unwrap();
        let before = answers(&world, &["questions.jsonl"]);
        assert_eq!(
            world.load_changes(pinned(version, "fort/changes.navsave")).unwrap().misfits,
            []
        );
        world.commit().unwrap();
        let after = answers(&world, &["questions.jsonl"]);
        let recorded = fs::read_to_string(pinned(version, "fort/answers.json")).unwrap();
        assert_ne!(before, after);
        assert_eq!(serde_json::json!([before, after]), recorded.parse::<Value>().unwrap());
    }
}

fn regenerate_fort() {
    let file = |name| pinned(FORMAT_VERSION, "fort").join(name);
    fs::remove_dir_all(file("")).ok();
    let level = worldnav::import::open(hamlet("fort.toml")).unwrap();
    nav_stream::bake(&level.source, &level.spec, &file("world"), &BakeOptions::default()).unwrap();
    let world = World::open(file("world")).unwrap();
    let before = answers(&world, &["questions.jsonl"]);
    let mound = Geometry::heightfield(&[1.0, 1.2, 1.1, 1.3], 2, [3.0; 2]).unwrap();
    let tower = Source::new(Geometry::cylinder(2.0, 30.0).unwrap()).at([8.0, 0.0, 15.0]);
    for change in [
        Change::SwitchPart { name: "wall".into(), present: false },
        Change::AddSource(Source::new(mound).at([18.0, 0.0, 2.0])),
        Change::AddSource(tower),
    ] {
        world.apply(change).unwrap();
    }
    world.commit().unwrap();
    let both = serde_json::json!([before, answers(&world, &["questions.jsonl"])]);
    fs::write(file("answers.json"), format!("{both}\n")).unwrap();
    world.save_changes(file("changes.navsave"), &[]).unwrap();
}

fn changed(world: World) -> World {
    for change in sample::changes() {
        world.apply(change).unwrap();
    }
    world.commit().unwrap();
    world
}

#[test]
fn the_world_of_version_1_holds_the_sample_and_routes_over_it() {
    let (world, level) = (World::open(pinned(1, "world")).unwrap(), sample::level());
    assert_eq!((world.spec(), world.bounds()), (&level.spec, sample::AREA));
    world.verify(1).unwrap();
    let (mut searcher, mut route) = (world.searcher(), Route::default());
    let cells = || sample::AREA.cells().flat_map(|cell| [cell, cell.on(1)]);
    for cell in cells() {
        assert_eq!(searcher.surface(cell).unwrap(), level.cells.get(cell), "{cell}");
    }
    for profile in level.spec.profile_ids() {
        searcher.set_profile(profile).unwrap();
        let reference = Reference::new(&level, profile);
        let costs = reference.costs_from(CAMP);
        // The reference can't judge a wide body near the footbridge.
        let can_judge = |to: &Cell| profile == ProfileId::DEFAULT || to.x < 40;
        for to in cells().step_by(46).chain([YARD, DECK]).filter(can_judge) {
            for mode in [Mode::Exact, Mode::Full] {
                searcher.route(CAMP, to, mode, &mut route).unwrap();
                reference.judge(&costs, to, mode.into(), &route).unwrap();
            }
        }
    }
}

#[test]
fn the_save_of_version_1_gives_the_sample_its_changes() {
    let baked = sample::level().bake(sample::CHUNK_SIZE);
    let expected = changed(baked.open());
    for world in [World::open(pinned(1, "world")).unwrap(), baked.open()] {
        assert!(!world.searcher().is_reachable(YARD, CAMP).unwrap());
        let loaded = world.load_changes(pinned(1, "valley.navsave")).unwrap();
        assert_eq!((&loaded.extra[..], &loaded.misfits[..]), (EXTRA, &[][..]));
        world.commit().unwrap();
        assert_eq!((world.obstacles(), world.links()), (expected.obstacles(), expected.links()));
        let [mut found, mut wanted] = [&world, &expected].map(World::searcher);
        for cell in sample::AREA.cells() {
            assert_eq!(found.surface(cell).unwrap(), wanted.surface(cell).unwrap(), "{cell}");
        }
        assert!(found.is_reachable(YARD, CAMP).unwrap());
        found.set_profile(ProfileId(1)).unwrap();
        assert!(!found.is_reachable(CAMP, Cell::new(40, 9)).unwrap());
    }
}

#[test]
#[ignore = "writes tests/pinned: cargo test -p worldnav-tests --test abuse -- --ignored regenerate"]
fn regenerate() {
    let file = |name| pinned(FORMAT_VERSION, name);
    regenerate_fort();
    // A rebake would keep the old chunks.
    fs::remove_dir_all(file("hamlet")).ok();
    bake_hamlet(&file("hamlet/world"));
    let world = World::open(file("hamlet/world")).unwrap();
    let lines: String =
        answers(&world, &BEFORE_AND_AFTER).iter().map(|it| format!("{it}\n")).collect();
    fs::write(file("hamlet/answers.jsonl"), lines).unwrap();
    world.save_changes(file("hamlet/changes.navsave"), &[]).unwrap();
}
