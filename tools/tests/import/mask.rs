//! Occupancy, cost and terrain masks.

use crate::support::{Folder, grey_png, map_text, png, source};
use nav_core::{Patch, Rect, Terrain};
use nav_stream::CellSource;
use png::BitDepth::{Eight, One};
use png::ColorType::{Grayscale, GrayscaleAlpha, Indexed, Rgb, Rgba};
use std::io::Write;

/// A PNG with any header, whose filtered rows are `rows`.
fn crafted_png(mut info: png::Info, color: png::ColorType, rows: &[u8]) -> Vec<u8> {
    info.color_type = color;
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(rows).unwrap();
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::with_info(&mut bytes, info).unwrap().write_header().unwrap();
    writer.write_chunk(png::chunk::IDAT, &packed.finish().unwrap()).unwrap();
    drop(writer);
    bytes
}

#[test]
fn every_kind_of_image_gives_the_same_occupancy() {
    let grey = [255, 0, 127, 128];
    let (mut palette, mut interlaced) = (png::Info::with_size(2, 2), png::Info::with_size(2, 2));
    palette.palette = Some(vec![250, 250, 200, 90, 0, 0].into());
    interlaced.interlaced = true;
    let folder = Folder::new();
    for (name, bytes) in [
        ("grey.PNG", grey_png(2, &grey)),
        ("bits.png", png(2, Grayscale, One, &[0x80, 0x40])),
        ("alpha.png", png(2, GrayscaleAlpha, Eight, &grey.map(|g| [g, 255]).concat())),
        ("rgb.png", png(2, Rgb, Eight, &grey.map(|g| [g; 3]).concat())),
        ("rgba.png", png(2, Rgba, Eight, &grey.map(|g| [g, g, g, 200]).concat())),
        ("palette.png", crafted_png(palette, Indexed, &[0, 0, 1, 0, 1, 0])),
        ("adam7.png", crafted_png(interlaced, Grayscale, &[0, 255, 0, 0, 0, 127, 128])),
        ("binary.pgm", [b"P5\n# a comment\n2 2\n255\n", &grey[..]].concat()),
        ("crlf.pgm", [b"P5\r\n2 2\r\n255\r\n", &grey[..]].concat()),
        ("colour.ppm", [b"P6 2 2 255\n", &grey.map(|g| [g; 3]).concat()[..]].concat()),
        (
            "upward.tga",
            vec![0, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 2, 0, 8, 0, 127, 128, 255, 0],
        ),
        ("plain.pgm", b"P2\n2 2\n1\n1 0\n0 1".to_vec()),
    ] {
        assert_eq!(folder.write(name, bytes).open(name).rows(), [".@", "@."], "{name}");
    }
}

#[test]
fn grey_dark_and_light_are_settable() {
    let folder = Folder::new();
    folder
        .write("a.png", grey_png(5, &[0, 100, 205, 230, 255]))
        .write("a.map", map_text(&["SSSS@"]));
    for (keys, row) in [
        ("", "@@..."),
        ("threshold = 230", "@@@.."),
        ("grey = 'blocked'", "@@@.."),
        ("gray = 'swamp'\ngrey_range = [200, 210]", "@@S.."),
        ("dark = 'ground'\nlight = 'water'", "..WWW"),
    ] {
        assert_eq!(folder.source("a.png", keys).rows(), [row], "{keys}");
    }
    assert_eq!(
        folder.world(&(source("a.map", "") + &source("a.png", "light = 'keep'"))).rows(),
        ["@@SS@"]
    );
}

#[test]
fn colours_become_terrains_and_transparent_pixels_keep_theirs() {
    let folder = Folder::new();
    let pixels = [[128, 128, 128, 255], [0, 0, 255, 255], [1, 2, 3, 0], [1, 2, 3, 255]];
    folder
        .write("a.png", png(4, Rgba, Eight, &pixels.concat()))
        .write("a.map", map_text(&["SSSS"]));
    let colors = "kind = 'terrain'\ncolors = { '#808080' = 'road', '#0000FF' = 'water' }";
    let world = source("a.map", "") + &source("a.png", colors);
    folder.refuses_world(&world, &["a.png", "[3, 0]", "#010203", "`other`"]);
    let level = folder.world(&(world + "other = 'blocked'\n[terrain]\nroad = 0.5"));
    assert_eq!(level.rows(), ["rWS@"]);
}

#[test]
fn a_cost_mask_grades_costs_and_opens_no_wall() {
    let folder = Folder::new();
    folder.write("a.png", grey_png(4, &[255, 170, 0, 255])).write("a.map", map_text(&["...@"]));
    let mask = source("a.png", "kind = 'cost'\ncost_range = [4, 1]");
    assert_eq!(folder.world(&mask).cost([0, 0], [3, 0]), Some(1.5 + 3.0 + 2.5));
    let over_map = folder.world(&(source("a.map", "") + &mask));
    assert_eq!(
        (over_map.cost([0, 0], [2, 0]), over_map.at(3, 0).terrain),
        (Some(4.5), Terrain::BLOCKED)
    );
    folder.refuses_world(&mask.replace("[4, 1]", "[4, 0.5]"), &["0.5", "terrain"]);
}

#[test]
fn tiles_of_a_cost_mask_charge_what_they_share_once() {
    let folder = Folder::new();
    for name in ["c_0_0.png", "c_1_0.png", "c_0_1.png", "c_1_1.png"] {
        folder.write(name, grey_png(3, &[0; 9]));
    }
    let level = folder.source("c_{x}_{y}.png", "kind = 'cost'\ncost_range = [3, 1]\noverlap = 1");
    assert_eq!(level.cost([0, 2], [4, 2]), Some(12.0));
}

#[test]
fn an_image_too_large_for_memory_is_read_back_from_disk() {
    let side = 8200;
    let mut bytes = format!("P5 {side} {side} 255\n").into_bytes();
    bytes.resize(bytes.len() + side * side - 2, 255);
    bytes.extend([0, 255]);
    let folder = Folder::new();
    let level = worldnav::import::open(folder.write("a.pgm", bytes).path("a.pgm")).unwrap();
    let mut patch = Patch::new(Rect::new(8197, 8199, 8199, 8199));
    level.source.read(&mut patch).unwrap();
    assert_eq!(patch.terrain_row(8199, 0), [Terrain::GROUND, Terrain::BLOCKED, Terrain::GROUND]);
}

#[test]
fn damaged_and_oversized_images_are_refused() {
    let folder = Folder::new();
    let huge = crafted_png(png::Info::with_size(100_000, 100_000), Grayscale, &[0]);
    folder.write("a.png", huge).refuses("a.png", &["100000 × 100000", "32769", "tiles"]);
    let short = crafted_png(png::Info::with_size(30_000, 30_000), Grayscale, &[0]);
    folder.write("a.png", short).refuses("a.png", &["damaged"]);
    let whole = grey_png(2, &[1, 2, 3, 4]);
    folder.write("a.png", &whole[..whole.len() - 20]).refuses("a.png", &["a.png", "damaged"]);
    folder.write("a.png", "JFIF").refuses("a.png", &["no PNG or PGM"]);
    folder.write("a.pgm", "P5 3 3 255\nabc").refuses("a.pgm", &["fewer pixels"]);
    folder.write("a.pgm", "P2 1 1 9 10").refuses("a.pgm", &["above its largest"]);
    folder.write("a.pgm", "P5 99999999999999 1 255\n").refuses("a.pgm", &["limit"]);
}

#[test]
fn spacing_gives_a_pixel_its_size() {
    let folder = Folder::new();
    folder.write("a.png", grey_png(3, &[255, 0, 255, 0, 255, 255]));
    assert_eq!(folder.source("a.png", "spacing = [2, 1.5]").rows(), ["..@@..", "@@....", "@@...."]);
    assert_eq!(folder.source("a.png", "spacing = [2, 1]\nflip_x = true").rows()[1], "....@@");
    let costs = folder.source("a.png", "kind = 'cost'\ncost_range = [2, 1]\nspacing = [3, 3]");
    assert_eq!([2, 3, 5, 6].map(|x| costs.at(x, 2).surcharge), [0, 100, 100, 0]);
    let [wide, narrow] = ["[2, 2]", "[3, 2]"].map(|spacing| {
        folder.source("a.png", &format!("spacing = {spacing}")).fingerprint(Rect::new(0, 0, 1, 1))
    });
    assert_ne!(wide, narrow);

    folder
        .write("t_0.png", grey_png(3, &[255, 0, 255]))
        .write("t_1.png", grey_png(3, &[255, 255, 0]));
    assert_eq!(folder.source("t_{x}.png", "spacing = [1.5, 1]").rows(), [".@@....@@"]);
}

#[test]
fn a_wall_thinner_than_a_cell_still_blocks_it() {
    let folder = Folder::new();
    for wall in 0..8 {
        let pixels: Vec<_> =
            (0..32).map(|at| if at == 8 * (wall % 4) + wall { 0 } else { 255 }).collect();
        let level =
            folder.write("a.png", grey_png(8, &pixels)).source("a.png", "spacing = [0.25, 0.25]");
        assert_eq!(level.rows(), [if wall < 4 { "@." } else { ".@" }]);
    }
}
