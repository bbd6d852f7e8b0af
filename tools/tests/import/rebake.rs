//! Baking a level again after one of its files has changed.

use crate::mesh::block;
use crate::support::{CENTIMETRES, Folder, grey_png, map_text, raw, source};

#[test]
fn a_rebake_computes_the_touched_chunks_and_equals_a_clean_bake() {
    let folder = Folder::new();
    folder.write("land.raw", raw([192, 192], |x, y| x + y));
    folder.write("town.map", map_text(&["..", ".."])).write("mud.png", grey_png(1, &[9]));
    folder.write("hut.obj", block([150.0, 0.0, 150.0], [155.0, 9.0, 155.0]));
    let world = source("land.raw", CENTIMETRES)
        + &source("town.map", "at = [63, 20]")
        + &source("mud.png", "kind = 'cost'\nat = [20, 150]")
        + &source("hut.obj", "");
    let bake = |name: &str| {
        let report = folder.world(&world).bake(&folder.path(name));
        let manifest = std::fs::read(folder.path(name).join("manifest.bin")).unwrap();
        (report.chunks_computed, manifest)
    };
    assert_eq!([bake("kept").0, bake("kept").0], [9, 0]);
    for (name, content, chunks) in [
        ("town.map", map_text(&["@.", ".."]).into_bytes(), 2..=2),
        ("mud.png", grey_png(1, &[200]), 1..=1),
        ("hut.obj", block([150.0, 0.0, 150.0], [156.0, 9.0, 155.0]).into_bytes(), 1..=1),
    ] {
        folder.write(name, content);
        let (computed, manifest) = bake("kept");
        assert!(chunks.contains(&computed), "{name}: {computed}");
        assert_eq!(manifest, bake(&format!("clean {name}")).1, "{name}");
    }
}
