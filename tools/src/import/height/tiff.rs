//! TIFF and GeoTIFF heightmaps, decoded one band of strips or tiles at a time.

use super::geo::GeoTags;
use super::{Format, Samples};
use crate::import::config::ByteOrder;
use crate::import::error::{ImportError, Result, ensure, fault};
use crate::import::image::{MAX_PIECE_BYTES, check_size};
use crate::import::load::Job;
use crate::import::raster::Dimensions;
use crate::import::text::open_file;
use std::fs::File;
use std::io::BufReader;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

type Tiff = Decoder<BufReader<File>>;

pub(super) fn load(job: &mut Job) -> Result<Samples> {
    let mut limits = Limits::default();
    limits.decoding_buffer_size = MAX_PIECE_BYTES;
    limits.intermediate_buffer_size = MAX_PIECE_BYTES;
    let file = BufReader::new(open_file(job.path)?);
    let mut tiff = Decoder::new(file).map_err(unreadable)?.with_limits(limits);
    let (width, height) = tiff.dimensions().map_err(unreadable)?;
    check_size(width, height)?;
    let ColorType::Gray(bits @ 8..) = tiff.colortype().map_err(unreadable)? else {
        return Err(fault!(
            "a TIFF heightmap must have one band of 8 bits or more; export it as greyscale"
        ));
    };
    ensure!(job.config.channel.is_none(), "`channel` is for PNG files");
    let sample_format = tiff.find_tag_unsigned_vec::<u16>(Tag::SampleFormat).map_err(unreadable)?;
    let (largest, is_unsigned) = match sample_format.as_deref() {
        Some([3, ..]) => (1.0, false),
        Some([2, ..]) => ((u64::MAX >> (65 - bits.min(64))) as f64, false),
        _ => ((u64::MAX >> (64 - bits.min(64))) as f64, true),
    };
    let tags = GeoTags::new(
        tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default(),
        tiff.get_tag_f64_vec(Tag::ModelPixelScaleTag).unwrap_or_default(),
        tiff.get_tag_f64_vec(Tag::ModelTiepointTag).unwrap_or_default(),
        tiff.get_tag_f64_vec(Tag::ModelTransformationTag).unwrap_or_default(),
    );
    let geo = tags.georeference(height)?;
    let no_data = tiff.get_tag_ascii_string(Tag::GdalNodata).ok();
    let no_data =
        no_data.and_then(|text| text.trim().parse::<f64>().ok()).map(|sample| sample as f32);

    let mut writer = job.store.writer(Dimensions { width, height, sample_bytes: 4 })?;
    read_rows(&mut tiff, width, height, |row| writer.push(row))?;
    let raster = writer.finish()?.flipped(job.config.flip());
    let unit = (geo.is_some() || !is_unsigned).then(|| tags.vertical_unit());
    Ok(Samples { raster, format: Format::Float(ByteOrder::Little), largest, unit, no_data, geo })
}

/// Gives each row as little-endian `f32`.
fn read_rows(
    tiff: &mut Tiff,
    width: u32,
    height: u32,
    mut visit: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let (piece_width, piece_height) = tiff.chunk_dimensions();
    ensure!(piece_width > 0 && piece_height > 0, "the TIFF's strips or tiles are empty");
    let across = width.div_ceil(piece_width);
    let mut row = Vec::new();
    for band in 0..height.div_ceil(piece_height) {
        let rows = piece_height.min(height - band * piece_height) as usize;
        if rows * width as usize > MAX_PIECE_BYTES / 2 {
            return Err(unreadable(TiffError::LimitsExceeded));
        }
        let mut pieces = Vec::new();
        for index in band * across..(band + 1) * across {
            let piece = tiff.read_chunk(index).map_err(unreadable)?;
            pieces.push((piece, tiff.chunk_data_dimensions(index).0 as usize));
        }
        for y in 0..rows {
            row.clear();
            for (piece, columns) in &pieces {
                append(piece, y * columns, *columns, &mut row);
            }
            visit(&row)?;
        }
    }
    Ok(())
}

fn append(piece: &DecodingResult, first: usize, count: usize, row: &mut Vec<u8>) {
    macro_rules! append {
        ($samples:expr) => {
            row.extend(
                $samples.skip(first).take(count).flat_map(|sample| (sample as f32).to_le_bytes()),
            )
        };
    }
    match piece {
        DecodingResult::U8(samples) => append!(samples.iter().copied()),
        DecodingResult::U16(samples) => append!(samples.iter().copied()),
        DecodingResult::U32(samples) => append!(samples.iter().copied()),
        DecodingResult::U64(samples) => append!(samples.iter().copied()),
        DecodingResult::I8(samples) => append!(samples.iter().copied()),
        DecodingResult::I16(samples) => append!(samples.iter().copied()),
        DecodingResult::I32(samples) => append!(samples.iter().copied()),
        DecodingResult::I64(samples) => append!(samples.iter().copied()),
        DecodingResult::F16(samples) => append!(samples.iter().map(|sample| sample.to_f64())),
        DecodingResult::F32(samples) => append!(samples.iter().copied()),
        DecodingResult::F64(samples) => append!(samples.iter().copied()),
    }
}

fn unreadable(error: TiffError) -> ImportError {
    let cure = match error {
        TiffError::LimitsExceeded => &format!(
            "a strip may take {} MB, at two bytes a pixel or more; save it in tiles or smaller strips",
            MAX_PIECE_BYTES >> 20
        ),
        TiffError::UnsupportedError(_) => {
            "save it with one band, uncompressed or with LZW or Deflate"
        }
        _ => "export it again",
    };
    fault!("the TIFF can't be read ({error}); {cure}")
}
