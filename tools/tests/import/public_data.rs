//! Real levels that other people made. They lie outside the repository.

use crate::support::Imported;
use std::path::{Path, PathBuf};

fn data() -> Option<PathBuf> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    if !data.is_dir() {
        assert!(std::env::var_os("CI").is_none(), "{} is missing", data.display());
        eprintln!("skipped: {} is missing", data.display());
        return None;
    }
    Some(data)
}

#[test]
fn every_kind_of_level_imports_alone() {
    let Some(data) = data() else { return };
    for (file, size, cell_size, layers) in [
        ("movingai/den520d.map", [256, 257], 1.0, 1),
        ("heightmap/StrideTerrain/Heightmap.png", [512, 512], 1.0, 1),
        ("heightmap/Terrain-Topology-Algorithms/Heights.raw", [1024, 1024], 1.0, 1),
        ("heightmap/whitebox-python/DEM.tif", [237, 188], 90.0, 1),
        ("occupancy/navigation2/depot.pgm", [604, 307], 1.0, 1),
        ("occupancy/navigation2/depot_speed.pgm", [604, 307], 1.0, 1),
        ("tiled/rs-tiled/assets/tiled_base64_zlib_infinite.tmx", [48, 48], 1.0, 1),
        ("tiled/bevy_ecs_tiled/assets/maps/orthogonal/infinite.tmx", [32, 32], 1.0, 1),
        (
            "tiled/bevy_ecs_tiled/assets/maps/orthogonal/multiple_layers_with_colliders.tmx",
            [20, 20],
            1.0,
            1,
        ),
        ("geometry/recastnavigation/nav_test.obj", [366, 311], 0.25, 3),
        ("geometry/recastnavigation/undulating.obj", [396, 398], 0.25, 2),
        ("geometry/navcat/bridges.glb", [112, 57], 0.25, 1),
    ] {
        let Imported { level, patch } = Imported::open(&data.join(file));
        let found = (
            [patch.rect().width(), patch.rect().height()],
            (level.spec.cell_size * 100.0).round() / 100.0,
            patch.layers(),
        );
        assert_eq!(found, (size, cell_size, layers), "{file}");
        assert!(!level.notes.iter().any(|note| note.contains("warning")), "{:?}", level.notes);
    }
}

#[test]
fn the_five_encodings_of_a_tiled_map_give_the_same_cells() {
    let Some(data) = data() else { return };
    let folder = crate::support::Folder::new();
    let encodings = ["csv", "base64_external", "base64_gzip", "base64_zlib", "base64_zstandard"];
    let levels = encodings.map(|encoding| {
        let path = data.join(format!("tiled/rs-tiled/assets/tiled_{encoding}.tmx"));
        let level = folder.source(path.to_str().unwrap(), "layers = { 'Tile Layer 1' = 'swamp' }");
        (level.rows(), level.fingerprint(level.patch.rect()))
    });
    assert!(levels[0].0[0].starts_with("SSSSSSSSSSS."));
    assert!(levels.iter().all(|level| *level == levels[0]));
}
