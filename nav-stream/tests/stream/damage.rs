//! Files that are missing, damaged, foreign, newer or forged.

use crate::support::*;
use fastrand::Rng;
use nav_core::{Cell, Rect};
use nav_hpa::{Mode, Route, RouteOptions};
use nav_stream::{Error, StreamConfig, World, WorldSpec};
use std::{fs, io};
use twox_hash::XxHash3_128;

const AREA: Rect = Rect::new(0, 0, 199, 99);
const MANIFEST: &str = "manifest.bin";
/// Where the header keeps the checksum. The body follows it.
const CHECKSUM: std::ops::Range<usize> = 20..36;

fn level() -> Files {
    let rng = &mut Rng::with_seed(1);
    let mut patch = wilderness(rng, AREA);
    add_deck(rng, &mut patch);
    files_in(baked(&patch, &rich_spec(rng, AREA), 64).path())
}

fn open(files: Files) -> Result<World, Error> {
    let read = move |name: &str| files.get(name).cloned().ok_or(io::ErrorKind::NotFound.into());
    World::open_with(read, StreamConfig::default())
}

/// Every error that opening the world and loading all its pages gives.
fn errors(files: Files) -> Vec<Error> {
    match open(files) {
        Ok(world) => world.pages_in(AREA).filter_map(|key| world.load(key).err()).collect(),
        Err(error) => vec![error],
    }
}

/// Alters a file, and makes its checksum and all that refer to it valid again.
fn forge(files: &mut Files, name: &str, alter: &dyn Fn(&mut [u8])) {
    let mut file = files.remove(name).unwrap();
    let old = file[CHECKSUM].to_vec();
    alter(&mut file);
    let new = XxHash3_128::oneshot_with_seed(1 << 8 | u64::from(file[10]), &file[CHECKSUM.end..]);
    file[CHECKSUM].copy_from_slice(&new.to_le_bytes());
    let find = |file: &[u8]| file.windows(16).position(|bytes| bytes == old);
    let parent = files.iter().find(|(_, file)| find(file).is_some()).map(|(name, _)| name.clone());
    let folder = name.split_once('/').map(|(folder, _)| folder);
    files.insert(folder.map_or(name.into(), |folder| format!("{folder}/{new:032x}.bin")), file);
    if let Some(parent) = parent {
        forge(files, &parent, &|file| {
            let at = find(file).unwrap();
            file[at..at + 16].copy_from_slice(&new.to_le_bytes());
        });
    }
}

#[test]
fn any_damage_to_any_file_is_an_error_that_names_it() {
    let (clean, rng) = (level(), &mut Rng::with_seed(2));
    assert!(errors(clean.clone()).is_empty());
    for (name, bytes) in &clean {
        let flip = |at: usize| [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat();
        let another = clean.values().rfind(|other| *other != bytes && other[10] != 1).unwrap();
        let mut variants = vec![None, Some([bytes, &[0][..]].concat()), Some(another.clone())];
        for at in [0, 8, 10, 12, 19, 20, 36, rng.usize(..bytes.len()), bytes.len() - 1] {
            variants.extend([Some(bytes[..at].to_vec()), Some(flip(at))]);
        }
        for variant in variants {
            let mut files = clean.clone();
            files.remove(name);
            files.extend(variant.map(|bytes| (name.clone(), bytes)));
            let mut found = errors(files.clone());
            assert!(!found.is_empty(), "{name}");
            found.extend(open(files).into_iter().flat_map(|world| world.verify(1).unwrap_err()));
            assert!(found.iter().all(|error| error.to_string().starts_with(name)), "{found:?}");
        }
    }
}

#[test]
fn foreign_and_newer_files_are_told_from_damaged_ones() {
    let mut files = level();
    files.get_mut(MANIFEST).unwrap()[8] = 3;
    assert!(matches!(open(files.clone()), Err(Error::Version { found: 3, supported: 2, .. })));
    files.insert(MANIFEST.into(), b"\x89PNG".into());
    assert!(matches!(open(files), Err(Error::Foreign { .. })));
}

#[test]
fn a_missing_chunk_fails_only_the_routes_through_it_until_it_is_back() {
    let folder = baked(&meadow(Rect::new(0, 0, 63, 9)), &WorldSpec::default(), 32);
    let (name, bytes) = files_in(folder.path()).pop_first().unwrap();
    fs::remove_file(folder.path().join(&name)).unwrap();
    let (mut searcher, mut route) = (World::open(&folder).unwrap().searcher(), Route::default());
    let mut cost = |from, to| {
        let status = searcher.route(Cell::new(from, 5), Cell::new(to, 5), Mode::Full, &mut route);
        status.map(|_| route.cost())
    };
    assert!(cost(0, 63).unwrap_err().to_string().contains(&name));
    assert_eq!(Vec::from_iter(cost(0, 9).into_iter().chain(cost(54, 63))), [9.0]);
    fs::write(folder.path().join(&name), bytes).unwrap();
    assert_eq!(cost(0, 63).unwrap(), 63.0);
}

#[test]
fn forged_files_with_valid_checksums_never_panic_and_verifying_finds_them() {
    let clean = level();
    let (mut refused, mut exposed) = (0, 0);
    for seed in 0..400 {
        let rng = &mut Rng::with_seed(seed);
        let (name, bytes) = rng.choice(&clean).unwrap();
        // Lengths and tables are near the front.
        let end = if rng.bool() { bytes.len() } else { bytes.len().min(400) };
        let at = 4 * rng.usize(CHECKSUM.end / 4..end / 4);
        let was = u32::from_le_bytes(*bytes[at..].first_chunk().unwrap());
        let word = [0, u32::MAX, rng.u32(..), was.wrapping_add(1), was ^ 1 << rng.u32(..32)]
            [rng.usize(..5)];
        let mut files = clean.clone();
        forge(&mut files, name, &|file| file[at..at + 4].copy_from_slice(&word.to_le_bytes()));
        if !errors(files.clone()).is_empty() {
            refused += 1;
            continue;
        }
        let world = open(files).unwrap();
        let (mut searcher, mut route) = (world.searcher(), Route::default());
        for mode in [Mode::Full, Mode::FirstLeg, Mode::Exact].repeat(3) {
            let mut options = RouteOptions::from(mode);
            options.partial = rng.bool();
            searcher
                .set_profile(rng.choice(Vec::from_iter(world.spec().profile_ids())).unwrap())
                .unwrap();
            searcher.route(any_cell(rng, AREA), any_cell(rng, AREA), options, &mut route).unwrap();
        }
        if seed % 2 == 0 && word != was && name.starts_with("graph") {
            assert!(world.verify(1).is_err(), "seed {seed}");
            exposed += 1;
        }
    }
    assert!(refused > 50 && exposed > 5, "{refused} were refused and {exposed} exposed");
}
