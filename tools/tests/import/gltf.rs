//! glTF and GLB.

use crate::support::{Folder, Imported, fixture, source};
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
            json!(["ACME_compression"]),
            ["ACME_compression", "export it without"],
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

/// One level: a floor of 8 × 4 m, and one deck placed three times. Draco 1.5 and gltfpack 1.3
/// compressed it, the second with quantisation and instancing.
pub(crate) const COMPRESSED: [&str; 3] = ["draco.glb", "meshopt.glb", "meshopt-v1.glb"];

#[test]
fn compressed_and_instanced_meshes_are_read() {
    let folder = Folder::new();
    for name in COMPRESSED {
        let level = folder.source(fixture(name).to_str().unwrap(), "");
        let cells = level.patch.rect().cells();
        let decks: Vec<_> = cells
            .filter(|cell| level.floors(cell.x, cell.y) == [0, 300])
            .map(|cell| [cell.x, cell.y])
            .collect();
        assert_eq!(decks, [[6, 0], [7, 0], [1, 1], [2, 1], [4, 1], [4, 2]], "{name}");
        assert_eq!(level.rows(), ["........"; 4], "{name}");
    }
}

fn open(document: impl AsRef<[u8]>, world: &str, keys: &str) -> Imported {
    let folder = Folder::new();
    folder.write("the data.bin", buffer(0.0)).write("a.gltf", document);
    folder.world(&format!("{world}\n{}", source("a.gltf", keys)))
}

#[test]
fn what_is_not_baked_is_not_refused() {
    for (key, value) in [
        ("/scenes", json!([{ "name": "empty" }, { "nodes": [0] }])),
        ("/animations", json!([{ "channels": [{ "target": { "path": "pointer" } }] }])),
        ("/accessors/1/count", json!(6.0)),
        ("/materials", json!([{ "name": 5, "alphaMode": [] }])),
        ("/meshes/0/primitives/0/attributes/NORMAL", json!(99)),
        ("/extensionsRequired", json!(["KHR_node_visibility", "KHR_animation_pointer"])),
    ] {
        assert_eq!(layers(&open(changed(key, value), "", "")), [1, 1, 1, 1, 1, 1, 2, 2], "{key}");
    }
    let broken = changed("/nodes/1/scale", json!([1e308, 1e308, 1e308]));
    assert_eq!(layers(&open(broken, "", "parts = { Deck = 'ignore' }")), [1; 8]);
    open(changed("/extensionsUsed", json!(["ACME_terrain"])), "", "").assert_note("ACME_terrain");
}

#[test]
fn hidden_meshes_are_left_out_unless_they_are_named() {
    let hidden =
        changed("/nodes/1/extensions", json!({ "KHR_node_visibility": { "visible": false } }));
    let level = open(&hidden, "", "");
    assert_eq!(layers(&level), [1; 8]);
    level.assert_note("hidden nodes, unless `parts` names them (node 1 \"Deck\")");
    assert_eq!(open(&hidden, "", "parts = { Deck = 'ground' }").floors(3, 1), [0, 300]);
}

#[test]
fn morph_weights_and_joints_move_a_mesh() {
    let mut doubled = document();
    doubled["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }]);
    doubled["meshes"][0]["weights"] = json!([1]);
    doubled["nodes"][0]["children"] = json!([]);
    assert_eq!(open(doubled.to_string(), "", "").rows(), ["........"; 4]);
    let mut skinned = document();
    (skinned["skins"], skinned["nodes"][1]["skin"]) = (json!([{ "joints": [0] }]), json!(0));
    assert_eq!(layers(&open(skinned.to_string(), "", "")), [1; 8]);
}

#[test]
fn static_colliders_are_solid() {
    let with = |shape: &Value, body: Value, keys| {
        let mut document = document();
        document["scenes"][0]["nodes"] = json!([0, 1]);
        document["extensions"] = json!({ "OMI_physics_shape": { "shapes": [shape] }, "KHR_implicit_shapes": { "shapes": [shape] } });
        document["nodes"][0]["children"] = json!([]);
        document["nodes"][1] = json!({ "translation": [12, 0.5, 1], "extensions": body });
        open(document.to_string(), "cell_size = 0.125\norigin = [10, 0, 0]", keys).floors(16, 8)
    };
    let collider = json!({ "OMI_physics_body": { "collider": { "shape": 0 } } });
    let block = json!({ "type": "box", "box": { "size": [1, 6, 1] } });
    for (shape, top) in [
        (&block, 350),
        (&json!({ "type": "cylinder", "cylinder": { "radius": 1, "height": 6 } }), 350),
        (&json!({ "type": "capsule", "capsule": { "radius": 1, "height": 6 } }), 350),
        (
            &json!({ "type": "capsule", "capsule": { "radiusBottom": 1, "radiusTop": 1, "height": 6 } }),
            450,
        ),
        (&json!({ "type": "sphere", "sphere": { "radius": 2 } }), 250),
        (&json!({ "type": "trimesh", "trimesh": { "mesh": 0 } }), 50),
    ] {
        let floors = with(shape, collider.clone(), "");
        assert!(matches!(floors[..], [height] if (height - top).abs() <= 3), "{shape}: {floors:?}");
    }
    let khronos =
        json!({ "KHR_physics_rigid_bodies": { "collider": { "geometry": { "shape": 0 } } } });
    assert_eq!(with(&block, khronos, ""), [350]);
    assert_eq!(with(&block, collider, "geometry = 'meshes'"), [0]);
    for body in [
        json!({ "trigger": { "shape": 0 } }),
        json!({ "motion": { "type": "dynamic" }, "collider": { "shape": 0 } }),
    ] {
        assert_eq!(with(&block, json!({ "OMI_physics_body": body }), ""), [0]);
    }
}

#[test]
fn a_left_handed_engine_has_the_level_mirrored() {
    let unreal = "up = 'z'\nunits_per_metre = 100";
    for (world, keys, deck) in [
        (unreal, "", [1350.0, 150.0, 300.0]),
        (unreal, "mirror = false", [1350.0, -150.0, 300.0]),
        ("up = 'z'", "", [13.5, -1.5, 3.0]),
        ("", "mirror = true", [-13.5, 3.0, 1.5]),
    ] {
        let level = open(document().to_string(), world, keys);
        let point = level.level.spec.transform().to_point(deck);
        assert_eq!(level.floors(point.x as i32, point.y as i32), [0, 300], "{world} {keys}");
    }
}
