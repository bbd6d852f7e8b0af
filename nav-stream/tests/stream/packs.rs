//! A world in one file.

use crate::support::{baked, files_in, rich_spec, wilderness};
use fastrand::Rng;
use nav_core::Rect;
use nav_stream::{Error, World};
use rawzip::{CompressionMethod, ZipArchiveWriter};
use std::fs;
use std::io::Write;
use std::path::PathBuf;
use tempfile::TempDir;

/// The world's folder, another, and its pack in that.
fn packed() -> (TempDir, TempDir, PathBuf) {
    let (mut rng, area) = (Rng::with_seed(1), Rect::new(0, 0, 69, 39));
    let folder = baked(&wilderness(&mut rng, area), &rich_spec(&mut rng, area), 32);
    let out = tempfile::tempdir().unwrap();
    let pack = out.path().join("world.zip");
    World::open(&folder).unwrap().pack(&pack).unwrap();
    (folder, out, pack)
}

#[test]
fn a_pack_is_the_same_world_and_packs_to_the_same_bytes() {
    let (folder, out, pack) = packed();
    let world = World::open(&pack).unwrap();
    assert_eq!(world.checksum(), World::open(&folder).unwrap().checksum());
    assert_eq!(world.stats().loads, 0);
    world.verify(2).unwrap();
    world.pack(out.path().join("again.zip")).unwrap();
    assert!(fs::read(pack).unwrap() == fs::read(out.path().join("again.zip")).unwrap());
}

#[test]
fn a_pack_or_a_folder_opens_inside_an_archive_unless_it_is_compressed() {
    let (folder, out, pack) = packed();
    let mut archive = ZipArchiveWriter::new(Vec::new());
    let mut add = |name: &str, method, bytes: &[u8]| {
        let (mut entry, config) =
            archive.new_file(name).compression_method(method).start().unwrap();
        let mut content = config.wrap(&mut entry);
        content.write_all(bytes).unwrap();
        let (_, descriptor) = content.finish().unwrap();
        entry.finish(descriptor).unwrap();
    };
    add("assets/squeezed.zip", CompressionMethod::DEFLATE, b"odd");
    add("assets/world.zip", CompressionMethod::STORE, &fs::read(pack).unwrap());
    for (name, bytes) in files_in(folder.path()) {
        add(&format!("assets/world/{name}"), CompressionMethod::STORE, &bytes);
    }
    fs::create_dir(out.path().join("go!")).unwrap();
    fs::write(out.path().join("go!/base.apk"), archive.finish().unwrap()).unwrap();

    let open = |name| World::open(format!("{}/go!/base.apk!/assets/{name}", out.path().display()));
    open("world.zip").unwrap().verify(1).unwrap();
    open("world").unwrap().verify(1).unwrap();
    for (name, cause) in [("squeezed.zip", "it is compressed"), ("wor", "no such file")] {
        let error = open(name).unwrap_err().to_string();
        assert!(error.contains(name) && error.contains(cause), "{error}");
    }
}

#[test]
fn a_damaged_pack_is_an_error_or_the_same_world() {
    let (folder, _out, pack) = packed();
    let (whole, mut rng, mut errors) = (fs::read(&pack).unwrap(), Rng::with_seed(2), 0);
    for round in 0..200 {
        let mut bytes = whole.clone();
        // The list of contents is at the end.
        let at = bytes.len() - 1 - rng.usize(..if round % 2 == 0 { 900 } else { bytes.len() });
        if round % 10 == 0 {
            bytes.truncate(at)
        } else {
            bytes[at] ^= rng.u8(1..)
        }
        fs::write(&pack, bytes).unwrap();
        let copy = folder.path().join("copy.zip");
        match World::open(&pack).and_then(|world| world.pack(&copy)) {
            Ok(()) => assert!(fs::read(copy).unwrap() == whole, "round {round}"),
            Err(error) => {
                assert!(error.to_string().contains("world.zip"), "{error}");
                errors += 1;
            }
        }
    }
    assert!(errors > 100, "{errors}");
}

#[test]
fn a_damaged_world_leaves_the_earlier_pack() {
    let (folder, _out, pack) = packed();
    let before = fs::read(&pack).unwrap();
    let chunk = fs::read_dir(folder.path().join("chunks")).unwrap().next().unwrap().unwrap();
    let bytes = fs::read(chunk.path()).unwrap();
    fs::write(chunk.path(), &bytes[..bytes.len() - 4]).unwrap();
    let error = World::open(&folder).unwrap().pack(&pack).unwrap_err();
    assert!(matches!(&error, Error::Damaged { path, .. } if *path == chunk.path()), "{error}");
    assert!(fs::read(pack).unwrap() == before);
}
