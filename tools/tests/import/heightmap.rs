//! Heightmaps with known slopes and steps.

use crate::support::{CENTIMETRES, Folder, Imported, grey_png, map_text, png, raw, source};
use nav_core::{Cell, Rect};
use std::io::Cursor;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

/// A strip of eight cells that runs along x.
fn strip(centimetres: impl Fn(u16) -> u16, keys: &str) -> Imported {
    let keys = format!("size = [8, 1]\n{CENTIMETRES}\n{keys}");
    Folder::new().write("a.r16", raw([8, 1], |x, _| centimetres(x))).source("a.r16", &keys)
}

#[test]
fn slopes_and_steps_are_walkable_up_to_their_limits() {
    let crosses = |level: Imported| level.cost([0, 0], [7, 0]) == Some(7.0);
    assert!(crosses(strip(|x| x * 100, "")));
    assert!(!crosses(strip(|x| x * 101, "")));
    let gentle = "[profile.default]\nmax_slope = 30";
    assert!(crosses(strip(|x| x * 57, gentle)));
    assert!(!crosses(strip(|x| x * 58, gentle)));
    let steps_only = "[profile.default]\nmax_slope = 0";
    assert!(crosses(strip(|x| 30_000 + x / 4 * 40, steps_only)));
    assert!(!crosses(strip(|x| 30_000 + x / 4 * 41, steps_only)));
    let folder = Folder::new();
    folder.write("a.raw", raw([2, 2], |x, y| x * 9000 + y * 20_000));
    folder.open("a.raw").assert_unwalkable("`height_range`");
}

#[test]
fn slope_can_add_cost() {
    assert_eq!(
        strip(|x| x * 50, "[profile.default]\nslope_cost = 2").cost([0, 0], [7, 0]),
        Some(14.0)
    );
}

#[test]
fn water_lies_level_below_its_height() {
    let level =
        strip(|x| x * 10, "water_level = 0.3\nno_data = 70\n[profile.boat]\ncosts = { water = 2 }");
    assert_eq!(level.rows(), ["WWW....@"]);
    assert_eq!([level.floors(0, 0), level.floors(4, 0)], [[30], [40]]);
    assert_eq!(level.cost([0, 0], [2, 0]), None);
    assert_eq!(level.cost_for("boat", Cell::new(0, 0), Cell::new(2, 0)), Some(4.0));
}

pub(crate) fn heights(level: &Imported) -> Vec<i32> {
    level.patch.rect().cells().flat_map(|cell| level.floors(cell.x, cell.y)).collect()
}

#[test]
fn every_format_gives_the_same_heights() {
    let samples = [0u16, 0x3333, 0x6666, 0xFFFF];
    let big: Vec<_> = samples.iter().flat_map(|sample| sample.to_be_bytes()).collect();
    let bytes = samples.map(|sample| sample as u8);
    let mut tiff = Cursor::new(Vec::new());
    TiffEncoder::new(&mut tiff).unwrap().write_image::<colortype::Gray16>(2, 2, &samples).unwrap();
    let folder = Folder::new();
    for (name, content, keys) in [
        ("a.RAW", samples.map(u16::to_le_bytes).concat(), ""),
        ("a.r16", big.clone(), "byte_order = 'big'"),
        ("a.raw", bytes.to_vec(), "bits = 8"),
        ("a.r32", [0.0, 0.2, 0.4, 1.0].map(f32::to_le_bytes).concat(), ""),
        (
            "a.raw",
            [3, 2, 1, 0].map(|at| samples[at].to_le_bytes()).concat(),
            "flip_x = true\nflip_y = true",
        ),
        ("a.png", png(2, png::ColorType::Grayscale, png::BitDepth::Sixteen, &big), ""),
        ("a.png", grey_png(2, &bytes), "kind = 'heightmap'"),
        ("a.pgm", [b"P5 2 2 65535\n", &big[..]].concat(), "kind = 'heightmap'"),
        ("a.pgm", b"P2 2 2 10 0 2 4 10".to_vec(), "kind = 'heightmap'"),
        ("a.tiff", tiff.into_inner(), ""),
    ] {
        let level =
            folder.write(name, content).source(name, &format!("height_range = [-10, 90]\n{keys}"));
        assert_eq!(heights(&level), [-1000, 1000, 3000, 9000], "{name} {keys}");
    }
    folder.open("a.RAW").assert_note("height_range = [0, 100]");
}

#[test]
fn tiles_join_without_seams() {
    let (folder, hill) = (Folder::new(), |x: u16, y: u16| x * x + 3 * y);
    for (side, step) in [(5, 4), (4, 4)] {
        let whole = 2 * step + side;
        folder.write("whole.raw", raw([whole, whole], hill));
        for (x, y) in (0..9).map(|tile| (tile % 3, tile / 3)) {
            let tile = raw([side, side], |u, v| hill(x * step + u, y * step + v));
            folder.write(&format!("t{side}_x{}_y{y:02}.raw", x + 9), tile);
        }
        let resampled = if side == 5 { "spacing = [2.5, 0.5]" } else { "" };
        for keys in ["at = [-3, 4]", "flip_y = true", resampled]
            .map(|keys| format!("{CENTIMETRES}\n{keys}"))
        {
            let tiled = folder.source(&format!("t{side}_x{{x}}_y{{y}}.raw"), &keys);
            let whole = folder.source("whole.raw", &keys);
            assert_eq!(
                (tiled.patch.rect(), heights(&tiled)),
                (whole.patch.rect(), heights(&whole)),
                "{keys}"
            );
        }
    }
}

#[test]
fn spacing_resamples_to_the_cell_size() {
    let level = strip(|x| x * 100, "spacing = [4, 4]");
    assert_eq!(heights(&level), (0..=28).map(|x| x * 25).collect::<Vec<_>>());
}

#[test]
fn a_flat_source_keeps_the_heights_beneath_unless_it_has_its_own() {
    let folder = Folder::new();
    folder.write("hill.raw", raw([3, 1], |x, _| x * 50)).write("a.map", map_text(&["S@."]));
    let hill = source("hill.raw", &format!("size = [3, 1]\n{CENTIMETRES}"));
    let draped = folder.world(&(hill.clone() + &source("a.map", "")));
    assert_eq!((draped.rows(), heights(&draped)), (vec!["S@.".into()], vec![0, 50, 100]));
    assert_eq!(heights(&folder.world(&(hill + &source("a.map", "height = 2")))), [200; 3]);
}

/// Two rows of two samples, one of which is missing. `model` is 1 for metres and 2 for degrees.
pub(crate) fn geotiff(model: u16, step: f64, [x, y]: [f64; 2]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<colortype::GrayI16>(2, 2).unwrap();
    let tags = image.encoder();
    tags.write_tag(Tag::GeoKeyDirectoryTag, &[1, 1, 0, 1, 1024, 0, 1, model][..]).unwrap();
    tags.write_tag(Tag::ModelPixelScaleTag, &[step, step, 0.0][..]).unwrap();
    tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..]).unwrap();
    tags.write_tag(Tag::GdalNodata, "-9999").unwrap();
    image.write_data(&[-5, 12, -9999, 30]).unwrap();
    bytes.into_inner()
}

#[test]
fn a_geotiff_brings_its_heights_holes_cell_size_and_place() {
    let folder = Folder::new();
    let level = folder.write("a.tif", geotiff(1, 30.0, [600.0, 900.0])).open("a.tif");
    assert_eq!((level.level.spec.cell_size, heights(&level)), (30.0, vec![-500, 1200, 3000]));
    assert_eq!(level.rows(), ["..", "@."]);
    folder.write("b.tif", geotiff(1, 30.0, [660.0, 930.0]));
    assert_eq!(
        folder.world(&(source("a.tif", "") + &source("b.tif", ""))).patch.rect(),
        Rect::new(0, -1, 3, 1)
    );

    let second = 1.0 / 3600.0;
    let at_equator = folder.write("a.tif", geotiff(2, second, [10.0, 0.0])).open("a.tif");
    assert!((at_equator.level.spec.cell_size - 30.82).abs() < 0.01);
    folder
        .write("a.tif", geotiff(2, second, [10.0, 60.0]))
        .open("a.tif")
        .assert_note("15.50 × 30.95 m");
}

#[test]
fn geotiffs_that_are_flipped_or_resampled_find_their_places_too() {
    let folder = Folder::new();
    folder.write("a.tif", geotiff(1, 30.0, [600.0, 900.0]));
    let both = |keys: &str| source("a.tif", keys) + &source("b.tif", keys);
    let finer = format!("cell_size = 10\n{}", both("spacing = [30, 30]"));

    folder.write("b.tif", geotiff(1, 30.0, [660.0, 930.0]));
    assert_eq!(folder.world(&both("flip_y = true")).patch.rect(), Rect::new(0, 0, 3, 2));
    folder.refuses_world(&finer, &["seam", "merge"]);
    folder.write("b.tif", geotiff(1, 30.0, [630.0, 900.0]));
    assert_eq!(folder.world(&finer).rows()[0], ".......");
    folder.write("b.tif", geotiff(1, 10.0, [660.0, 900.0]));
    folder.world(&both("")).assert_note("give it an `at`");
}

#[test]
fn impossible_files_are_refused_with_a_cure() {
    let folder = Folder::new();
    folder.write("a.raw", [0; 1000]).refuses("a.raw", &["1000 bytes", "size = [width, height]"]);
    folder.refuses_world(&source("a.raw", "size = [30, 30]"), &["a.raw", "1800"]);
    folder.refuses_world(&source("a.raw", "size = [4294967295, 4294967295]"), &["above"]);
    folder.write("a.r16", []).refuses("a.r16", &["empty"]);
    folder.write("a.tif", &geotiff(1, 1.0, [0.0; 2])[..60]).refuses("a.tif", &["export it again"]);
    folder.write("a.png", png(1, png::ColorType::Rgb, png::BitDepth::Eight, &[9, 0, 0]));
    folder.refuses_world(
        &source("a.png", "kind = 'heightmap'"),
        &["[0, 0]", "coloured", "`channel`"],
    );
    folder.refuses_world(&source("t{x}.raw", ""), &["no file"]);
}

#[test]
fn a_raw_file_takes_its_form_from_its_ending_or_a_file_beside_it() {
    let folder = Folder::new();
    let envi = "ENVI\nsamples = 4\nlines   = 1\ndata type = 1\nbyte order = 0\n";
    for (name, beside, text, width) in [
        ("a.r8", "a.json", "{\"guid\": 5}", 2),
        ("b.raw", "b.json", "{\"width\": 4, \"height\": 1, \"bbp\": 8}", 4),
        ("c.raw", "c.hdr", envi, 4),
    ] {
        let level = folder.write(name, [0, 51, 102, 255]).write(beside, text).open(name);
        assert_eq!(
            (level.patch.rect().width(), heights(&level)),
            (width, vec![0, 2000, 4000, 10_000])
        );
        level.assert_note("at = { engine");
    }
}

#[test]
fn transparent_pixels_are_holes() {
    let pixels = [[51, 51, 51, 255], [9, 0, 0, 0]].concat();
    let folder = Folder::new();
    folder.write("a.png", png(2, png::ColorType::Rgba, png::BitDepth::Eight, &pixels));
    let level = folder.source("a.png", "kind = 'heightmap'");
    assert_eq!((level.rows(), heights(&level)), (vec![".@".into()], vec![2000]));
    assert_eq!(folder.source("a.png", "kind = 'heightmap'\nchannel = 'green'").rows(), [".."]);
}

/// Two rows of two samples in each channel, in a picture that is `width` wide.
pub(crate) fn exr(channels: &[(&str, [f32; 4])], width: usize) -> Vec<u8> {
    use exr::prelude::*;
    let channel = |&(name, samples): &(&str, [f32; 4])| {
        AnyChannel::new(name, FlatSamples::F32(samples.into()))
    };
    let channels = AnyChannels::sort(channels.iter().map(channel).collect());
    let mut image = Image::from_encoded_channels((2, 2), Encoding::SMALL_LOSSLESS, channels);
    image.attributes.display_window = IntegerBounds::new((2 - width as i32, 0), (width, 2));
    let mut bytes = Cursor::new(Vec::new());
    image.write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

#[test]
fn an_exr_holds_metres_in_its_likeliest_channel() {
    let (folder, land, other) = (Folder::new(), [-1.5, 0.0, 2.25, 300.0], [0.0, 0.5, 1.0, 1.0]);
    for channels in [
        &[("Y", land)][..],
        &[("G", other), ("R", land)],
        &[("View.Combined.R", land)],
        &[("h", land)],
    ] {
        assert_eq!(
            heights(&folder.write("a.exr", exr(channels, 2)).open("a.exr")),
            [-150, 0, 225, 30_000]
        );
    }
    folder.write("a.exr", exr(&[("R", land), ("A", other)], 3));
    assert_eq!(folder.open("a.exr").rows(), ["@@.", "@.."]);
    let ranged = folder.source("a.exr", "channel = 'alpha'\nheight_range = [0, 10]");
    assert_eq!(heights(&ranged), [0, 500, 1000, 1000]);
    folder.source("a.exr", "channel = 'alpha'").assert_note("from 0 to 1");
}
