//! What a bake writes, keeps, deletes and refuses.

use crate::support::*;
use fastrand::Rng;
use nav_core::{Cell, Patch, Rect, Surface, Terrain};
use nav_hpa::Status;
use nav_stream::{
    CellSource, Error, Link, Marker, Profile, ProfileId, SourceError, World, WorldSpec, bake,
};
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering};

const AREA: Rect = Rect::new(-70, -40, 529, 159);

/// A source made of closures.
struct Custom<Read> {
    areas: Vec<Rect>,
    read: Read,
    fingerprint: Option<u128>,
}

impl<Read: Fn(&mut Patch) -> Result<(), SourceError> + Sync> Custom<Read> {
    fn new(areas: &[Rect], read: Read) -> Self {
        Self { areas: areas.into(), read, fingerprint: None }
    }
}

impl<Read: Fn(&mut Patch) -> Result<(), SourceError> + Sync> CellSource for Custom<Read> {
    fn areas(&self) -> Vec<Rect> {
        self.areas.clone()
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        (self.read)(patch)
    }

    fn fingerprint(&self, _area: Rect) -> Option<u128> {
        self.fingerprint
    }
}

fn level(seed: u64) -> (Patch, WorldSpec) {
    let rng = &mut Rng::with_seed(seed);
    (wilderness(rng, AREA), rich_spec(rng, AREA))
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let ((patch, spec), folder) = (level(1), tempfile::tempdir().unwrap());
    let report = bake(&patch, &spec, folder.path(), &options(32, 5)).unwrap();
    let files = files_in(folder.path());
    assert!(files == files_in(baked(&patch, &spec, 32).path()));
    let inventory = World::open(&folder).unwrap().inventory().unwrap();
    let on_disk = (files.len() as u64, files.values().map(|bytes| bytes.len() as u64).sum());
    assert_eq!((report.files, report.bytes), on_disk);
    assert_eq!((inventory.files, inventory.bytes()), on_disk);
}

#[test]
fn a_rebake_computes_what_changed_and_equals_a_clean_bake() {
    let (mut patch, mut spec) = level(2);
    let folder = baked(&patch, &spec, 32);
    let rebake = |patch: &Patch, spec: &WorldSpec| {
        let report = bake_to(folder.path(), patch, spec).unwrap();
        assert!(files_in(folder.path()) == files_in(baked(patch, spec, 32).path()));
        report
    };
    let report = rebake(&patch, &spec);
    assert_eq!((report.chunks_computed, report.files_written), (0, 0));
    paint(&mut patch, Rect::new(10, 10, 20, 20), Terrain::WATER);
    assert_eq!(rebake(&patch, &spec).chunks_computed, 1);
    paint(&mut patch, Rect::new(447, 40, 447, 55), Terrain::BLOCKED);
    assert_eq!(rebake(&patch, &spec).chunks_computed, 2, "the neighbour's border changes too");
    spec.links.push(Link::new(Cell::new(0, 0), Cell::new(500, 100), 2.0));
    assert_eq!(rebake(&patch, &spec).chunks_computed, 2);
    spec.profiles[0].costs.insert("swamp".into(), 2.0);
    let report = rebake(&patch, &spec);
    assert_eq!(report.chunks_computed, report.chunks);

    let mut wider = meadow(Rect { x0: -300, ..AREA });
    patch.read(&mut wider).unwrap();
    let report = rebake(&wider, &spec);
    assert!(report.chunks_computed < report.chunks / 2);
    bake(&wider, &spec, folder.path(), &options(128, 1)).unwrap();
    assert!(files_in(folder.path()) == files_in(baked(&wider, &spec, 128).path()));
}

#[test]
fn a_rebake_reads_only_for_files_that_are_missing_or_damaged() {
    let ((patch, spec), reads) = (level(3), AtomicUsize::new(0));
    let read =
        |into: &mut Patch| patch.read(into).inspect(|()| _ = reads.fetch_add(1, Ordering::Relaxed));
    let source = Custom { fingerprint: Some(1), ..Custom::new(&[AREA], read) };
    let folder = baked(&source, &spec, 32);
    let clean = files_in(folder.path());
    reads.store(0, Ordering::Relaxed);
    bake_to(folder.path(), &source, &spec).unwrap();
    assert_eq!(reads.load(Ordering::Relaxed), 0);
    for kind in ["chunks", "graph", "index", "manifest"] {
        let (name, bytes) = clean.iter().find(|(name, _)| name.starts_with(kind)).unwrap();
        let (path, mut flipped) = (folder.path().join(name), bytes.clone());
        flipped[50] ^= 1;
        for damaged in [None, Some(&bytes[..0]), Some(&flipped[..])] {
            damaged
                .map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes))
                .unwrap();
            bake_to(folder.path(), &source, &spec).unwrap();
            assert!(files_in(folder.path()) == clean, "{name}");
        }
    }
}

#[test]
fn a_world_that_is_open_during_a_rebake_gives_old_data_or_an_error() {
    let ((old, spec), (new, _)) = (level(4), level(5));
    let folder = baked(&old, &spec, 32);
    let mut searcher = World::open(&folder).unwrap().searcher();
    searcher.surface(Cell::new(0, 0)).unwrap();
    bake_to(folder.path(), &new, &spec).unwrap();
    for cell in Rect::new(0, 0, 31, 31).cells() {
        assert_eq!(searcher.surface(cell).unwrap(), old.get(cell));
    }
    let error = searcher.surface(Cell::new(200, 50)).unwrap_err().to_string();
    assert!(error.contains("chunks") && error.contains("open it again"), "{error}");
}

#[test]
fn a_failed_bake_leaves_things_as_they_were() {
    let ((old, spec), (new, _)) = (level(6), level(7));
    let failing = Custom::new(&[AREA], |patch: &mut Patch| match patch.rect().y0 {
        ..100 => new.read(patch),
        _ => Err("the disk is on fire".into()),
    });
    let folder = baked(&old, &spec, 32);
    let before = files_in(folder.path());
    let error = bake(&failing, &spec, folder.path(), &options(32, 3)).unwrap_err();
    assert_eq!(error.to_string(), "the disk is on fire");
    assert!(files_in(folder.path()) == before);
    bake_to(&folder.path().join("new/world"), &failing, &spec).unwrap_err();
    assert!(!folder.path().join("new").exists());
}

#[test]
fn a_bake_deletes_only_what_bakes_wrote() {
    let ((old, spec), (new, _)) = (level(8), level(9));
    let folder = baked(&old, &spec, 32);
    let chunk = files_in(folder.path()).into_values().next().unwrap();
    let lookalike = format!("graph/{}.bin", "a".repeat(32));
    let theirs = ["notes.txt", "chunks/backup.bin", &lookalike];
    theirs.iter().for_each(|name| fs::write(folder.path().join(name), &chunk).unwrap());
    bake_to(folder.path(), &new, &spec).unwrap();
    let mut expected = files_in(baked(&new, &spec, 32).path());
    expected.extend(theirs.map(|name| (name.into(), chunk.clone())));
    assert!(files_in(folder.path()) == expected);

    let other = tempfile::tempdir().unwrap();
    fs::write(other.path().join("manifest.bin"), "another program's").unwrap();
    let error = bake_to(other.path(), &new, &spec).unwrap_err().to_string();
    assert!(error.contains("manifest.bin") && error.contains("not worldnav's"), "{error}");
    assert_eq!(Vec::from_iter(files_in(other.path()).into_values()), [b"another program's"]);
}

#[test]
fn two_bakes_cannot_share_a_folder() {
    let (folder, spec) = (tempfile::tempdir().unwrap(), WorldSpec::default());
    let cells = meadow(Rect::new(0, 0, 9, 9));
    let source = Custom::new(&[cells.rect()], |patch: &mut Patch| {
        assert!(matches!(bake_to(folder.path(), &cells, &spec), Err(Error::Locked { .. })));
        cells.read(patch)
    });
    bake_to(folder.path(), &source, &spec).unwrap();
    World::open(&folder).unwrap().verify(1).unwrap();
}

#[test]
fn far_islands_cost_only_their_own_chunks_and_uniform_chunks_share_a_file() {
    let islands =
        [Rect::new(0, 0, 639, 639), Rect::new(4_000_000, -3_000_000, 4_000_009, -2_999_991)];
    let source = Custom::new(&islands, |patch: &mut Patch| {
        islands.iter().try_for_each(|&island| meadow(island).read(patch))
    });
    let (mut spec, far) = (WorldSpec::default(), Cell::new(4_000_000, -3_000_000));
    spec.links.push(Link::new(Cell::new(5, 0), far, 1.0));
    let folder = baked(&source, &spec, 64);
    let world = World::open(&folder).unwrap();
    assert_eq!(world.inventory().unwrap().chunks.len(), 101);
    assert_eq!(fs::read_dir(folder.path().join("chunks")).unwrap().count(), 101 - 63);
    assert_eq!(world.route(Cell::new(0, 0), far.offset(9, 0)).unwrap().cost(), 15.0);
    assert_eq!(world.route(far, Cell::new(0, 0)).unwrap().status(), Status::Unreachable);
    assert_eq!(world.route(far, Cell::new(99_999, -5)).unwrap().status(), Status::GoalBlocked);
    world.verify(2).unwrap();
}

#[test]
fn absurd_sizes_and_broken_specs_are_refused_before_anything_is_read() {
    let (parent, small) = (tempfile::tempdir().unwrap(), Rect::new(0, 0, 9, 9));
    let refusal = |area: Rect, chunk_size, alter: fn(&mut WorldSpec)| {
        let (mut spec, source) =
            (WorldSpec::default(), Custom::new(&[area], |_: &mut Patch| panic!()));
        alter(&mut spec);
        let result = bake(&source, &spec, &parent.path().join("world"), &options(chunk_size, 1));
        assert_eq!(fs::read_dir(&parent).unwrap().count(), 0);
        result.unwrap_err().to_string()
    };
    const ORIGIN: Cell = Cell::new(0, 0);
    for (text, expected) in [
        (refusal(Rect::new(i32::MIN, 0, i32::MAX, 0), 256, |_| {}), "no cell may lie beyond"),
        (refusal(Rect::new(0, 0, 5_000_000, 0), 256, |_| {}), "a side may be at most"),
        (refusal(Rect::new(0, 0, 999_999, 999_999), 256, |_| {}), "use larger chunks"),
        (refusal(Rect::new(0, 0, -1, 5), 256, |_| {}), "no cells"),
        (refusal(small, 100, |_| {}), "power of two"),
        (refusal(small, 32, |spec| spec.cell_size = f64::NAN), "cell_size is NaN"),
        (refusal(small, 32, |spec| spec.profiles[0].body.radius = 33.0), "radius is 33"),
        (refusal(small, 32, |spec| _ = spec.profiles[0].costs.insert("lava".into(), 1.0)), "lava"),
        (
            refusal(small, 32, |spec| _ = spec.profiles[0].costs.insert("swamp".into(), 0.0)),
            "costs 0",
        ),
        (refusal(small, 32, |spec| spec.profiles.push(Profile::default())), "two profiles"),
        (refusal(small, 32, |spec| spec.markers.push(Marker::new("inn", Cell::new(10, 0)))), "inn"),
        (
            refusal(small, 32, |spec| spec.links.push(Link::new(ORIGIN, ORIGIN.on(15), 1.0))),
            "layer",
        ),
        (
            refusal(small, 32, |spec| spec.links = vec![Link::new(ORIGIN, ORIGIN.on(1), 1.0); 129]),
            "more than 256",
        ),
    ] {
        assert!(text.contains(expected), "{text}");
    }
}

#[test]
fn a_bake_with_nothing_walkable_says_why() {
    let reason = |terrain, radius, headroom, rise: f32| {
        let (mut patch, mut spec) = (Patch::new(Rect::new(0, 0, 3, 3)), WorldSpec::default());
        spec.profiles[0].body.radius = radius;
        for cell in patch.rect().cells() {
            let mut surface = Surface::of(terrain);
            (surface.height, surface.headroom) =
                (Some((cell.x + 4 * cell.y) as f32 * rise), headroom);
            patch.set(cell, surface);
        }
        let folder = tempfile::tempdir().unwrap();
        let report = bake_to(folder.path(), &patch, &spec).unwrap();
        World::open(&folder).unwrap().verify(1).unwrap();
        report.unwalkable.into_iter().map(|(_, reason)| reason).collect::<String>()
    };
    assert!(reason(Terrain::BLOCKED, 0.0, None, 0.0).contains("is blocked"));
    assert!(reason(Terrain::WATER, 0.0, None, 0.0).contains("give water a cost"));
    assert!(reason(Terrain::GROUND, 0.0, Some(1.0), 0.0).contains("headroom"));
    assert!(reason(Terrain::GROUND, 3.0, None, 0.0).contains("radius of 3 m"));
    assert!(reason(Terrain::GROUND, 0.0, None, 2.0).contains("max_slope"));
    assert_eq!(reason(Terrain::GROUND, 0.0, None, 0.1), "");
}

#[test]
fn verifying_names_a_marker_that_is_cut_off_and_a_survey_counts_the_islands() {
    let (mut patch, mut spec) = (meadow(Rect::new(0, 0, 99, 9)), WorldSpec::default());
    paint(&mut patch, Rect::new(70, 0, 79, 9), Terrain::WATER);
    for (name, x) in [("spawn", 0), ("mill", 60), ("keep", 90)] {
        let mut marker = Marker::new(name, Cell::new(x, 5));
        marker.reachable_from.push("spawn".into());
        spec.markers.push(marker);
    }
    let folder = baked(&patch, &spec, 32);
    let world = World::open(&folder).unwrap();
    let faults = world.verify(1).unwrap_err();
    assert!(
        matches!(&faults[..], [Error::CutOff { marker, .. }] if marker == "keep"),
        "{faults:?}"
    );
    let survey = world.survey(ProfileId::DEFAULT).unwrap();
    assert_eq!(
        (survey.walkable_share, survey.layers, survey.islands),
        (0.9, vec![900], vec![700, 200])
    );
}
