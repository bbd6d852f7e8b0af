//! A world and a save in format version 1, which every later build must read.

use nav_core::Cell;
use nav_hpa::{Mode, Route};
use nav_stream::{FORMAT_VERSION, ProfileId, World};
use std::path::{Path, PathBuf};
use worldnav_tests::{Reference, sample};

const EXTRA: &[u8] = b"chapter 2";
const CAMP: Cell = Cell::new(-25, 0);
const YARD: Cell = Cell::new(97, 19);
const DECK: Cell = Cell::new(51, 9).on(1);

fn pinned(version: u16, name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("pinned/version-{version}/{name}"))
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
    let folder = pinned(FORMAT_VERSION, "world");
    // A rebake would keep the old chunks.
    std::fs::remove_dir_all(&folder).ok();
    sample::level().bake_into(&folder, sample::CHUNK_SIZE).unwrap();
    let world = changed(World::open(folder).unwrap());
    world.save_changes(pinned(FORMAT_VERSION, "valley.navsave"), EXTRA).unwrap();
}
