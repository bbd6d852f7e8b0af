//! Files with random damage: each is read, or refused by name. None may panic.

use crate::support::{Folder, fixture, grey_png, map_text, source};
use crate::{geotiff, gltf, heightmap, mesh, ros, tiled, tiled_json};
use nav_core::{Cell, Patch, Rect};
use nav_stream::CellSource;

#[test]
fn no_damage_makes_an_importer_panic() {
    let objects = "<objectgroup name='Walls' offsetx='1'><object x='3' y='2' width='9' height='9' \
                   gid='3'/><object x='1' y='1'><polygon points='0,0 9,9 0,9'/></object></objectgroup>";
    let tmx = tiled::map([2, 1], &(tiled::layer("a", [2, 1], "3,2") + objects));
    let keys = "at = [1, 2]\nheight_range = [0, 9]\nspacing = [2, 2]\n[[volume]]\ncircle = [1, 2, 3]\ncost = 2";
    let samples = [
        ("a.map", map_text(&["..@", "S.W"]).into_bytes()),
        ("a.png", grey_png(2, &[0, 90, 180, 255])),
        ("a.pgm", b"P2 2 2 255 0 90 180 255".to_vec()),
        ("a.tif", heightmap::geotiff(2, 0.001, [10.0, 50.0])),
        ("a.tmx", tmx.into_bytes()),
        ("a.tmj", tiled_json::document(serde_json::json!({ "source": "sets/t.tsx" })).into_bytes()),
        ("a.yaml", ros::YAML.into()),
        ("a.exr", heightmap::exr(&[("Y", [0.0, 1.0, 2.0, 3.0])], 2)),
        ("a.obj", mesh::block([0.0; 3], [2.0; 3]).into_bytes()),
        ("a.glb", gltf::glb()),
        ("a.toml", source("b.raw", keys).into_bytes()),
    ];
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(5));
    folder.write("sets/t.tsx", tiled::TILESET).write("b.raw", [0; 18]);
    folder.write("scan.pgm", ros::SCAN);
    let written =
        gltf::COMPRESSED.into_iter().chain(geotiff::WRITTEN_BY_GDAL).chain(geotiff::JPEGS);
    for (name, whole) in
        samples.into_iter().chain(written.map(|name| (name, std::fs::read(fixture(name)).unwrap())))
    {
        let mut accepted = 0;
        for _ in 0..500 {
            let mut bytes = whole.clone();
            for _ in 0..random.u8(1..3) {
                let at = random.usize(..bytes.len());
                match random.u8(..4) {
                    0 => bytes[at] = random.u8(..),
                    1 => bytes[at] = random.choice(*b"0123456789-").unwrap(),
                    2 => bytes.insert(at, random.choice(*b"0123456789-").unwrap()),
                    _ => drop(bytes.remove(at)),
                }
            }
            match worldnav::import::open(folder.write(name, bytes).path(name)) {
                Ok(level) => {
                    let Rect { x0, y0, .. } = level.source.areas()[0];
                    let area = Rect::sized(Cell::new(x0, y0), 16, 16);
                    level.source.read(&mut Patch::new(area)).unwrap();
                    accepted += usize::from(level.source.fingerprint(area).is_some());
                }
                Err(error) => assert!(error.path().file_name().is_some(), "{error}"),
            }
        }
        assert!((1..500).contains(&accepted), "{name}: {accepted}");
    }
}
