//! One band of a TIFF image, decoded a row of strips or tiles at a time.
//!
//! The `tiff` crate reads the directories. Its own decoder fails on some valid LZW tiles and on
//! sparse files, and needs a C library for Zstandard, so the pieces are unpacked here.

use super::unreadable;
use crate::import::error::{Result, ensure, fault};
use crate::import::image::{MAX_PIECE_BYTES, check_size};
use crate::import::text::open_file;
use exr::prelude::f16;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use tiff::decoder::IfdDecoder;
use tiff::tags::Tag;
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions};

pub(super) const UNSIGNED: u64 = 1;
pub(super) const SIGNED: u64 = 2;
pub(super) const FLOAT: u64 = 3;
const DIFFERENCES: u64 = 2;
const FLOAT_DIFFERENCES: u64 = 3;
const JPEG: u64 = 7;
const Y_CB_CR: u64 = 6;
const CONVERT: &str = "convert it with `gdal_translate -ot Float32 -co COMPRESS=DEFLATE`";

/// How the samples of one image are stored.
pub(super) struct Layout {
    pub(super) size: [u32; 2],
    pub(super) bands: usize,
    pub(super) bits: usize,
    pub(super) format: u64,
    big_endian: bool,
    /// The bands in each piece: all, or one.
    interleaved: usize,
    predictor: u64,
    unpack: Unpack,
    piece: [usize; 2],
    offsets: Vec<u64>,
    lengths: Vec<u64>,
}

/// Gives at most as many bytes as it is told.
type Unpack = Box<dyn Fn(Vec<u8>, usize) -> io::Result<Vec<u8>>>;
type PlainUnpack = fn(Vec<u8>, usize) -> io::Result<Vec<u8>>;

/// The values of a tag; none if it is missing.
pub(super) fn numbers(tags: &mut IfdDecoder, tag: Tag) -> Result<Vec<u64>> {
    Ok(tags.find_tag_unsigned_vec(tag).map_err(unreadable)?.unwrap_or_default())
}

impl Layout {
    pub(super) fn read(tags: &mut IfdDecoder, big_endian: bool) -> Result<Self> {
        let mut first = |tag, default: u64| -> Result<u64> {
            Ok(numbers(tags, tag)?.first().copied().unwrap_or(default).min(u32::MAX.into()))
        };
        let size = [first(Tag::ImageWidth, 0)? as u32, first(Tag::ImageLength, 0)? as u32];
        check_size(size[0], size[1])?;
        let (bits, format) = (first(Tag::BitsPerSample, 1)?, first(Tag::SampleFormat, UNSIGNED)?);
        ensure!(
            matches!((format, bits), (UNSIGNED | SIGNED, 1..=16 | 32 | 64) | (FLOAT, 16 | 32 | 64)),
            "the TIFF's samples of {bits} bits are of a kind that isn't read; {CONVERT}"
        );
        let bands = first(Tag::SamplesPerPixel, 1)?.clamp(1, u16::MAX.into()) as usize;
        let interleaved = if first(Tag::PlanarConfiguration, 1)? == 2 { 1 } else { bands };
        let compression = first(Tag::Compression, 1)?;
        // As in libtiff, only the general compressions have a predictor.
        let predictor =
            if [1, JPEG, 32773].contains(&compression) { 1 } else { first(Tag::Predictor, 1)? };
        ensure!(
            predictor == 1 || predictor <= FLOAT_DIFFERENCES && bits % 8 == 0,
            "the TIFF's predictor {predictor} isn't read; {CONVERT}"
        );
        let tile = [first(Tag::TileWidth, 0)?, first(Tag::TileLength, 0)?];
        let strip = [size[0].into(), first(Tag::RowsPerStrip, u64::MAX)?.min(size[1].into())];
        let (piece, [offsets, lengths]) = match tile {
            [0, 0] => (strip, [Tag::StripOffsets, Tag::StripByteCounts]),
            _ => (tile, [Tag::TileOffsets, Tag::TileByteCounts]),
        };
        ensure!(!piece.contains(&0), "the TIFF's strips or tiles are empty; export it again");
        let pixel_bytes = (bits * interleaved as u64).div_ceil(8).max(2);
        let row_bytes = u64::from(size[0]).next_multiple_of(piece[0]) * pixel_bytes;
        ensure!(
            row_bytes.saturating_mul(piece[1]) <= MAX_PIECE_BYTES as u64,
            "a strip of a TIFF may take {} MB, at two bytes a pixel or more; save it in tiles or \
             smaller strips",
            MAX_PIECE_BYTES >> 20
        );
        let piece = piece.map(|side| side as usize);
        let unpack: Unpack = if compression == JPEG {
            ensure!(bits == 8, "the TIFF's JPEG of {bits} bits isn't read; {CONVERT}");
            let is_colour = numbers(tags, Tag::PhotometricInterpretation)? == [Y_CB_CR];
            let tables = tags.find_tag_unsigned_vec(Tag::JPEGTables).map_err(unreadable)?;
            let jpeg = Jpeg { tables: tables.unwrap_or_default(), piece, interleaved, is_colour };
            Box::new(move |packed, _| jpeg.unpack(&packed))
        } else {
            Box::new(unpacker(compression)?)
        };
        Ok(Self {
            size,
            bands,
            bits: bits as usize,
            format,
            big_endian,
            interleaved,
            predictor,
            unpack,
            piece,
            offsets: numbers(tags, offsets)?,
            lengths: numbers(tags, lengths)?,
        })
    }

    fn piece_row_bytes(&self) -> usize {
        (self.piece[0] * self.interleaved * self.bits).div_ceil(8)
    }

    /// Decodes the samples of `band` in one row of a piece.
    fn decode(&self, row: &mut [u8], band: usize, out: &mut [f32]) {
        let Self { bits, interleaved, .. } = *self;
        let (bytes, count) = (bits / 8, self.piece[0] * interleaved);
        let append = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        if self.predictor == FLOAT_DIFFERENCES {
            for at in interleaved..row.len() {
                row[at] = row[at].wrapping_add(row[at - interleaved]);
            }
        }
        let mut previous = 0u64;
        for (out, index) in out.iter_mut().zip((band % interleaved..).step_by(interleaved)) {
            let stored = if self.predictor == FLOAT_DIFFERENCES {
                // The first bytes of all samples come first, then their second bytes, and so on.
                row[index..].iter().step_by(count).fold(0, append)
            } else if bits % 8 != 0 {
                let (start, end) = (index * bits, (index + 1) * bits);
                row[start / 8..end.div_ceil(8)].iter().fold(0, append) >> (end.wrapping_neg() % 8)
            } else if self.big_endian {
                row[index * bytes..][..bytes].iter().fold(0, append)
            } else {
                row[index * bytes..][..bytes].iter().rfold(0, append)
            };
            previous =
                if self.predictor == DIFFERENCES { previous.wrapping_add(stored) } else { stored };
            let (top, spare) = (previous << (64 - bits), 64 - bits);
            *out = match (self.format, bits) {
                (FLOAT, 16) => f16::from_bits(previous as u16).to_f32(),
                (FLOAT, 32) => f32::from_bits(previous as u32),
                (FLOAT, _) => f64::from_bits(previous) as f32,
                (SIGNED, _) => (top.cast_signed() >> spare) as f32,
                _ => (top >> spare) as f32,
            };
        }
    }
}

pub(super) struct Band<'a> {
    layout: &'a Layout,
    file: File,
    index: usize,
    /// The value of the samples in pieces that a sparse file leaves out.
    unwritten: f32,
    pieces: Vec<Option<Vec<u8>>>,
}

impl<'a> Band<'a> {
    pub(super) fn new(
        layout: &'a Layout,
        path: &Path,
        index: usize,
        unwritten: f32,
    ) -> Result<Self> {
        Ok(Self { layout, file: open_file(path)?, index, unwritten, pieces: Vec::new() })
    }

    /// Rows must be read from the top, each once.
    pub(super) fn read_row(&mut self, y: usize, row: &mut [f32]) -> Result<()> {
        let layout = self.layout;
        let ([width, height], row_bytes) = (layout.piece, layout.piece_row_bytes());
        if y.is_multiple_of(height) {
            let (across, rows) = (row.len().div_ceil(width), layout.size[1] as usize);
            let plane = self.index / layout.interleaved;
            let first = (plane * rows.div_ceil(height) + y / height) * across;
            self.pieces.clear();
            for index in first..first + across {
                let piece = self.read_piece(index, height.min(rows - y) * row_bytes);
                self.pieces.push(piece.map_err(unreadable)?);
            }
        }
        for (piece, out) in self.pieces.iter_mut().zip(row.chunks_mut(width)) {
            match piece {
                Some(bytes) => layout.decode(
                    &mut bytes[y % height * row_bytes..][..row_bytes],
                    self.index,
                    out,
                ),
                None => out.fill(self.unwritten),
            }
        }
        Ok(())
    }

    fn read_piece(&mut self, index: usize, needed: usize) -> io::Result<Option<Vec<u8>>> {
        let layout = self.layout;
        let (Some(&offset), Some(&length)) = (layout.offsets.get(index), layout.lengths.get(index))
        else {
            return Err(io::Error::other("a strip or tile is missing"));
        };
        if offset == 0 && length == 0 {
            return Ok(None);
        }
        let mut packed = Vec::new();
        self.file.seek(SeekFrom::Start(offset))?;
        (&self.file).take(length).read_to_end(&mut packed)?;
        // Asking for one byte more reaches the end of the data, where its checksum is.
        let bytes = (layout.unpack)(packed, layout.piece_row_bytes() * layout.piece[1] + 1)?;
        if bytes.len() < needed {
            return Err(io::Error::other("a strip or tile is cut short"));
        }
        Ok(Some(bytes))
    }
}

fn unpacker(compression: u64) -> Result<PlainUnpack> {
    fn drain(reader: impl Read, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        reader.take(most as u64).read_to_end(&mut bytes).map(|_| bytes)
    }
    let name = match compression {
        1 => return Ok(|packed, _| Ok(packed)),
        5 => return Ok(unpack_lzw),
        8 | 32946 => {
            return Ok(|packed, most| drain(flate2::read::ZlibDecoder::new(&*packed), most));
        }
        32773 => return Ok(unpack_runs),
        50000 => {
            return Ok(|packed, most| {
                drain(
                    ruzstd::decoding::StreamingDecoder::new(&*packed).map_err(io::Error::other)?,
                    most,
                )
            });
        }
        6 => "the obsolete kind of JPEG".into(),
        34887 => "LERC".into(),
        34925 => "LZMA".into(),
        50001 => "WebP".into(),
        other => format!("number {other}"),
    };
    Err(fault!("the TIFF's compression is {name}, which isn't read; {CONVERT}"))
}

/// What the JPEG pieces of an image share.
struct Jpeg {
    /// A JPEG without pixels, or nothing if each piece has its own tables.
    tables: Vec<u8>,
    piece: [usize; 2],
    interleaved: usize,
    /// Whether luma and chroma are to become red, green and blue.
    is_colour: bool,
}

impl Jpeg {
    fn unpack(&self, packed: &[u8]) -> io::Result<Vec<u8>> {
        // The mark at the end of the tables goes, and so does the one at the start of the piece.
        let whole = match (self.tables.split_last_chunk::<2>(), packed.get(2..)) {
            (Some((tables, _)), Some(pixels)) => &[tables, pixels].concat(),
            _ => packed,
        };
        let [width, height] = self.piece;
        let options = DecoderOptions::default().set_max_width(width).set_max_height(height);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(whole), options);
        decoder.decode_headers().map_err(io::Error::other)?;
        let stored = decoder.input_colorspace().unwrap_or(ColorSpace::Luma);
        let colours = if self.is_colour { ColorSpace::RGB } else { stored };
        let own_width = decoder.info().map(|info| usize::from(info.width));
        if own_width != Some(width) || colours.num_components() != self.interleaved {
            return Err(io::Error::other("a JPEG doesn't fit its strip or tile"));
        }
        decoder.set_options(options.set_strict_mode(true).jpeg_set_out_colorspace(colours));
        decoder.decode().map_err(io::Error::other)
    }
}

/// Damage shows as a result that is too short.
fn unpack_lzw(packed: Vec<u8>, most: usize) -> io::Result<Vec<u8>> {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let (mut bytes, mut read, mut written) = (vec![0; most], 0, 0);
    loop {
        let step = decoder.decode_bytes(&packed[read..], &mut bytes[written..]);
        (read, written) = (read + step.consumed_in, written + step.consumed_out);
        if step.status.is_err() || step.consumed_in + step.consumed_out == 0 || written == most {
            bytes.truncate(written);
            return Ok(bytes);
        }
    }
}

/// PackBits: a count, then that many bytes or one byte to repeat.
fn unpack_runs(packed: Vec<u8>, most: usize) -> io::Result<Vec<u8>> {
    let (mut bytes, mut packed) = (Vec::new(), packed.into_iter());
    while let Some(count) = packed.next().filter(|_| bytes.len() < most).map(usize::from) {
        match count {
            0..128 => bytes.extend(packed.by_ref().take(count + 1)),
            128 => {}
            _ => bytes.extend(packed.next().into_iter().cycle().take(257 - count)),
        }
    }
    Ok(bytes)
}
