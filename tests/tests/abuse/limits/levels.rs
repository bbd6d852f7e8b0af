//! Level files.

use super::{as_far_as, limit};
use crate::process::isolated;
use serde_json::json;
use std::fs;
use worldnav::import::{ImportError, Level, open};

/// Imports the file `name`, with further `lines` of a `world.toml` behind its source.
fn import(name: &str, content: impl AsRef<[u8]>, lines: &str) -> Result<Level, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    let config = folder.path().join("world.toml");
    fs::write(folder.path().join(name), content).unwrap();
    fs::write(&config, format!("[[source]]\npath = '{name}'\n{lines}")).unwrap();
    open(config)
}

/// Tests a limit on the width, and the same on the height.
#[track_caller]
fn side(most: u32, import: impl Fn(u32, u32) -> Result<Level, ImportError>) {
    limit([most, most + 1], &most.to_string(), |width| import(width, 1));
    limit([most, most + 1], &most.to_string(), |height| import(1, height));
}

fn samples(width: u32, height: u32) -> Vec<u8> {
    vec![255; (width * height) as usize]
}

#[test]
fn maps_and_raw_heightmaps() {
    isolated(|| {
        side(4_194_304, |width, height| {
            let rows = (".".repeat(width as usize) + "\n").repeat(height as usize);
            import("a.map", format!("type octile\nheight {height}\nwidth {width}\nmap\n{rows}"), "")
        });
        side(4_194_304, |width, height| {
            let keys = format!("size = [{width}, {height}]\nbits = 8");
            import("a.raw", samples(width, height), &keys)
        });
    });
}

/// A grey TIFF of one strip, which is `samples`.
fn tiff(width: u32, height: u32, bits: u32, samples: &[u8]) -> Vec<u8> {
    const LONG: u32 = 4;
    let (black_is_zero, start, bytes) = (1, 8 + 2 + 7 * 12 + 4, width * height * (bits / 8));
    let tags = [
        (256, width),
        (257, height),
        (258, bits),
        (262, black_is_zero),
        (273, start),
        (278, height),
        (279, bytes),
    ];
    let tags = tags.map(|(tag, value)| [LONG << 16 | tag, 1, value].map(u32::to_le_bytes));
    [b"II*\0\x08\0\0\0\x07\0", tags.as_flattened().as_flattened(), &[0; 4], samples].concat()
}

#[test]
fn images() {
    isolated(|| {
        side(32_769, |width, height| {
            let mut file = Vec::new();
            let writer = png::Encoder::new(&mut file, width, height).write_header();
            writer.unwrap().write_image_data(&samples(width, height)).unwrap();
            import("a.png", file, "")
        });
        side(32_769, |width, height| {
            let header = format!("P5 {width} {height} 255\n");
            import("a.pgm", [header.into(), samples(width, height)].concat(), "")
        });
        side(32_769, |width, height| {
            import("a.tif", tiff(width, height, 8, &samples(width, height)), "")
        });
    });
}

/// The decoders reserve more than the cap on memory allows, but find no pixels to fill it with.
#[test]
#[cfg(target_pointer_width = "64")]
fn images_that_are_decoded_in_one_piece() {
    limit([32_768, 32_769], "1024 MB", |height| {
        let (mut info, mut file) = (png::Info::with_size(32_768, height), Vec::new());
        info.interlaced = true;
        let writer = png::Encoder::with_info(&mut file, info).unwrap().write_header();
        writer.unwrap().write_chunk(png::chunk::IDAT, &[0; 8]).unwrap();
        as_far_as("damaged", import("a.png", file, ""))
    });
    for (bits, rows) in [(8, 16_384), (16, 16_384), (32, 8192)] {
        limit([rows, rows + 1], "1024 MB", |height| {
            as_far_as("export it again", import("a.tif", tiff(32_768, height, bits, &[]), ""))
        });
    }
}

#[test]
fn tiled_maps() {
    isolated(|| {
        let tiled = |width: u32, height: u32, layers: &str, subdivide: u32| {
            let map = format!(
                "<map version='1.10' orientation='orthogonal' width='{width}' height='{height}' \
                 tilewidth='8' tileheight='8'>{layers}</map>"
            );
            import("a.tmx", map, &format!("subdivide = {subdivide}"))
        };
        let layer = |width: u32, height: u32| {
            format!(
                "<layer width='{width}' height='{height}'><data encoding='csv'>0</data></layer>"
            )
        };
        let ground = "<objectgroup><object id='1' x='0' y='0' width='8' height='8'/></objectgroup>";
        for factors in [[1, 0], [64, 65]] {
            limit(factors, "1 to 64", |subdivide| tiled(2, 2, ground, subdivide));
        }
        limit([256, 257], "268435456 cells", |width| tiled(width, 256, ground, 64));
        limit([(1 << 26) - 1, 1 << 26], "67108864 tiles", |tiles| {
            as_far_as("fewer", tiled(1, 1, &(layer(1, 1) + &layer(tiles, 1)), 1))
        });
    });
}

#[test]
fn meshes() {
    isolated(|| {
        side(65_536, |x, z| {
            import("a.obj", format!("v 0 0 0\nv 0 0 {z}\nv {x} 0 0\nf 1 2 3\n"), "")
        });
        limit([1 << 26, (1 << 26) + 1], "67108864 triangles", |triangles: u32| {
            let corners = json!({ "bufferView": 0, "componentType": 5126, "count": 3 * triangles, "type": "VEC3" });
            let file = json!({
                "asset": { "version": "2.0" },
                "scenes": [{ "nodes": [0] }],
                "nodes": [{ "mesh": 0 }],
                "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
                "accessors": [corners],
                "bufferViews": [{ "buffer": 0, "byteLength": 3 }],
                "buffers": [{ "byteLength": 3, "uri": "data:application/octet-stream;base64,AAAA" }],
            });
            as_far_as("cut short", import("a.gltf", file.to_string(), ""))
        });
    });
}

#[test]
fn volumes() {
    isolated(|| {
        let volume = |shape: String| {
            import("a.pgm", "P2 1 1 1 1", &format!("[[volume]]\nterrain = 'swamp'\n{shape}"))
        };
        limit([4096.0, 4096.5], "67108864", |radius| volume(format!("circle = [0, 0, {radius}]")));
        limit([262_144, 262_145], "262144", |x| {
            volume(format!("polygon = [[0, 0], [{x}, 0], [0, 1]]"))
        });
        limit([1024, 1025], "1024", |corners| {
            let parabola = (0..corners).map(|x| [x.into(), f64::from(x * x) / 1024.0]);
            volume(format!("polygon = {:?}", parabola.collect::<Vec<_>>()))
        });
    });
}
