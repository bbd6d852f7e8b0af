//! GeoTIFFs as GDAL writes them.

use crate::heightmap::heights;
use crate::support::{Folder, Imported, fixture};
use std::io::Cursor;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

/// `gdal_translate` 3.6 wrote these from one grid of 20 × 18, with the options that their names
/// tell. It has holes at 1, 1 and from x = 16 on.
pub(crate) const WRITTEN_BY_GDAL: [&str; 5] = [
    "lzw-big-endian.tif",
    "zstd-sparse.tif",
    "mask-12-bits.tif",
    "alpha-packbits.tif",
    "scaled.tif",
];

#[test]
fn every_way_of_storing_heights_and_holes_gives_the_same_land() {
    for name in WRITTEN_BY_GDAL {
        let level = Imported::open(&fixture(name));
        for cell in level.patch.rect().cells() {
            let is_hole = cell.x >= 16 || [cell.x, cell.y] == [1, 1];
            let expected = (!is_hole).then_some(100 * (20 + cell.x + 3 * cell.y));
            assert_eq!(level.floors(cell.x, cell.y), Vec::from_iter(expected), "{name} {cell}");
        }
        assert_eq!((level.patch.rect().area(), level.level.spec.cell_size), (360, 2.0));
        assert!(!level.level.notes.concat().contains("warning"), "{:?}", level.level.notes);
    }
}

/// `gdal_translate` 3.6 wrote these from 32 × 32 samples, which are 40 in the top left square of 16
/// and rise by 40 from square to square.
pub(crate) const JPEGS: [&str; 2] = ["jpeg-strips.tif", "jpeg-tiles.tif"];

#[test]
fn jpeg_strips_and_tiles_are_read() {
    for name in JPEGS {
        let level = Imported::open(&fixture(name));
        assert_eq!(level.patch.rect().area(), 32 * 32);
        for cell in level.patch.rect().cells() {
            let expected = 4000 * (1 + cell.x / 16 + cell.y / 16 * 2);
            assert_eq!(level.floors(cell.x, cell.y), [expected], "{name} {cell}");
        }
    }
}

/// Two samples, 100 and 200, with these GeoTIFF keys. With any, pixels measure 2 × `down`.
fn with_keys(keys: &[[u16; 2]], down: f64) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<colortype::Gray16>(2, 1).unwrap();
    if !keys.is_empty() {
        let entries = keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let directory: Vec<_> = [1, 1, 1, keys.len() as u16].into_iter().chain(entries).collect();
        image.encoder().write_tag(Tag::GeoKeyDirectoryTag, &directory[..]).unwrap();
        image.encoder().write_tag(Tag::ModelPixelScaleTag, &[2.0, down, 0.0][..]).unwrap();
    }
    image.write_data(&[100, 200]).unwrap();
    bytes.into_inner()
}

#[test]
fn units_come_from_the_codes_of_coordinate_systems() {
    let folder = Folder::new();
    for (keys, cell_size, height, note) in [
        (&[[3072, 2227], [4096, 6360]][..], 0.6096, 3048, "0.3048006"),
        (&[[3072, 25832], [4096, 5715]], 2.0, -10_000, "× -1 m"),
        (&[[3072, 2222]], 0.6096, 10_000, "height_scale = 0.3048"),
        (&[[3072, 32767]], 2.0, 10_000, "unit of its pixels is unknown"),
        (&[[3072, 32767], [3076, 9002], [4099, 9002]], 0.6096, 3048, "0.3048 m"),
    ] {
        let level = folder.write("a.tif", with_keys(keys, 2.0)).open("a.tif");
        assert!((level.level.spec.cell_size - cell_size).abs() < 1e-4, "{keys:?}");
        assert_eq!(heights(&level)[0], height, "{keys:?}");
        level.assert_note(note);
    }
    assert_eq!(heights(&folder.source("a.tif", "height_scale = 0.1")), [1000, 2000]);
    folder.write("a.tif", with_keys(&[[3072, 25832]], -2.0)).open("a.tif").assert_note("flip_y");
}

#[test]
fn files_beside_a_tiff_give_its_scale_and_holes() {
    let folder = Folder::new();
    folder
        .write("a.tif", with_keys(&[], 0.0))
        .write("a.tfw", "5\r\n0\r\n0\r\n-5\r\n900\r\n900\r\n");
    folder.write(
        "a.tif.aux.xml",
        "<PAMDataset><PAMRasterBand band='1'><NoDataValue>2.0E+02</NoDataValue><Offset>20</Offset>
         <UnitType>cm</UnitType></PAMRasterBand></PAMDataset>",
    );
    let level = folder.open("a.tif");
    assert_eq!((level.level.spec.cell_size, heights(&level)), (5.0, vec![120]));
}

/// A decoder that stops where the picture ends, inside the padding of a tile, can lose its place.
#[test]
fn a_padded_lzw_tile_is_read_at_any_width() {
    let folder = Folder::new();
    for width in (150..230u32).step_by(7) {
        let sample = |at: u32| if at % 256 < width && at < 4 * 256 { 100i16 } else { -9999 };
        let tile: Vec<_> = (0..256 * 256).flat_map(|at| sample(at).to_le_bytes()).collect();
        let packed = weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8)
            .encode(&tile)
            .unwrap();
        let tags = [
            (256, width),
            (257, 256),
            (258, 16),
            (259, 5),
            (262, 1),
            (322, 256),
            (323, 256),
            (324, 134),
            (325, packed.len() as u32),
            (339, 2),
        ];
        let tags = tags.map(|(tag, value)| [4 << 16 | tag, 1, value].map(u32::to_le_bytes));
        let file = [b"II*\0\x08\0\0\0\x0A\0", tags.as_flattened().as_flattened(), &[0; 4], &packed]
            .concat();
        let level = folder.write("a.tif", file).source("a.tif", "no_data = -9999");
        assert_eq!(heights(&level), vec![10_000; 4 * width as usize]);
    }
}
