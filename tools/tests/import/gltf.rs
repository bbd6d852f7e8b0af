//! glTF and GLB.

use crate::support::{Folder, Imported};
use base64::Engine;
use serde_json::{Value, json};

/// A level square of 1 m as a strip of four vertices, then the indices of its two triangles.
fn buffer(first_height: f32) -> Vec<u8> {
    let positions = [[0.0, first_height, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0]];
    let positions = positions.as_flattened().iter().flat_map(|value| value.to_le_bytes());
    positions.chain([0u16, 1, 2, 2, 1, 3].into_iter().flat_map(u16::to_le_bytes)).collect()
}

/// The square twice: scaled to 4 × 2, and within that at half the size, turned and raised by 3.
fn document() -> Value {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [
            { "mesh": 0, "matrix": [4,0,0,0, 0,1,0,0, 0,0,2,0, 10,0,0,1], "children": [1] },
            { "mesh": 0, "name": "Deck", "translation": [0.5, 3, 1], "rotation": [0, half, 0, half], "scale": [0.5, 1, 0.5] },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" },
            { "bufferView": 0, "byteOffset": 48, "componentType": 5123, "count": 6, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 60 }],
        "buffers": [{ "byteLength": 60, "uri": "the%20data.bin" }],
    })
}

fn changed(key: &str, value: Value) -> String {
    let mut document = document();
    let (parent, key) = key.rsplit_once('/').unwrap();
    document.pointer_mut(parent).unwrap()[key] = value;
    document.to_string()
}

pub(crate) fn glb() -> Vec<u8> {
    let mut json = changed("/buffers/0/uri", Value::Null).into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + 60), word(json.len()), *b"JSON"];
    [header.as_flattened(), &json, &word(60), b"BIN\0", &buffer(0.0)].concat()
}

fn layers(level: &Imported) -> Vec<usize> {
    level.patch.rect().cells().map(|cell| level.floors(cell.x, cell.y).len()).collect()
}

#[test]
fn every_packaging_gives_the_same_transformed_cells() {
    let embedded = base64::engine::general_purpose::STANDARD.encode(buffer(0.0));
    let strip = json!([{ "attributes": { "POSITION": 0 }, "mode": 5 }]);
    let folder = Folder::new();
    folder.write("the data.bin", buffer(0.0));
    for (name, content) in [
        ("a.gltf", format!("\u{FEFF}{}", document()).into_bytes()),
        (
            "a.gltf",
            changed(
                "/buffers/0/uri",
                json!(format!("data:application/gltf-buffer;base64,{embedded}")),
            )
            .into(),
        ),
        ("a.gltf", changed("/meshes/0/primitives", strip).into()),
        ("a.gltf", changed("/extensionsRequired", json!(["KHR_texture_basisu"])).into()),
        ("A.GLB", glb()),
    ] {
        let level = folder.write(name, content).source(name, "");
        assert_eq!(layers(&level), [1, 1, 1, 1, 1, 1, 2, 2]);
        assert_eq!(
            (level.level.spec.space.origin, level.floors(3, 1)),
            ([10.0, 0.0, 0.0], vec![0, 300])
        );
    }
    assert_eq!(layers(&folder.source("A.GLB", "parts = { Deck = 'ignore' }")), [1; 8]);
}

#[test]
fn bad_files_are_refused_with_a_cure() {
    let folder = Folder::new();
    folder.write("the data.bin", buffer(0.0)).write("nan.bin", buffer(f32::NAN));
    for (key, value, words) in [
        (
            "/extensionsRequired",
            json!(["KHR_draco_mesh_compression"]),
            ["KHR_draco_mesh_compression", "export it without"],
        ),
        ("/buffers/0/uri", json!("gone.bin"), ["gone.bin", "put that file back"]),
        ("/buffers/0/uri", json!("nan.bin"), ["NaN", "repair"]),
        ("/nodes/1/children", json!([0]), ["node 0", "export"]),
        ("/nodes/1/mesh", json!(7), ["no mesh 7", "export"]),
        ("/accessors/0/count", json!(9), ["cut short", "export"]),
        ("/accessors/0/count", json!(3), ["vertex 3 of 3", "export"]),
        ("/accessors/0/count", json!(u64::MAX), ["67108864 triangles", "split"]),
        ("/accessors/0/type", json!("VEC2"), ["accessor 0", "export"]),
    ] {
        folder.write("a.gltf", changed(key, value)).refuses("a.gltf", &words);
    }
    let whole = glb();
    for len in (0..whole.len()).step_by(7) {
        folder.write("a.glb", &whole[..len]).refuses("a.glb", &["a.glb", "export it again"]);
    }
}
