//! PNG of any colour type and depth.

use super::{Image, MAX_PIECE_BYTES, Pixel, Rows, check_size, spread};
use crate::import::error::{ImportError, Result, ensure, fault};
use png::{BitDepth, Decoder, Reader, Transformations};
use std::fs::File;
use std::io::BufReader;

struct PngRows {
    reader: Reader<BufReader<File>>,
    /// All rows of an interlaced image, none of which is complete before the last pass.
    whole: Vec<u8>,
    row: usize,
}

pub(super) fn open(file: BufReader<File>) -> Result<Image> {
    let mut decoder = Decoder::new(file);
    // Palettes become colours, and depths below 8 bits become 8.
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    check_size(width, height)?;
    let reader = decoder.read_info().map_err(damaged)?;
    ensure!(
        !reader.info().interlaced
            || reader.output_buffer_size().is_some_and(|len| len <= MAX_PIECE_BYTES),
        "an interlaced PNG is decoded whole, and the limit is {} MB; save it without interlacing",
        MAX_PIECE_BYTES >> 20
    );
    let largest = if reader.output_color_type().1 == BitDepth::Sixteen { u16::MAX } else { 255 };
    Ok(Image {
        width,
        height,
        largest,
        has_alpha: reader.output_color_type().0.samples() % 2 == 0,
        rows: Box::new(PngRows { reader, whole: Vec::new(), row: 0 }),
    })
}

impl Rows for PngRows {
    fn next_row(&mut self, pixels: &mut [Pixel]) -> Result<()> {
        let (color, depth) = self.reader.output_color_type();
        let (interlaced, height) = (self.reader.info().interlaced, self.reader.info().height);
        if interlaced && self.row == 0 {
            self.whole = vec![0; self.reader.output_buffer_size().unwrap_or(0)];
            self.reader.next_frame(&mut self.whole).map_err(damaged)?;
        }
        let bytes = if interlaced {
            self.whole.chunks(self.whole.len() / height as usize).nth(self.row)
        } else {
            self.reader.next_row().map_err(damaged)?.map(|row| row.data())
        };
        let bytes = bytes.ok_or_else(|| damaged("it ends early"))?;
        match depth {
            BitDepth::Sixteen => {
                spread(bytes.as_chunks().0, color.samples(), u16::from_be_bytes, u16::MAX, pixels)
            }
            _ => spread(bytes, color.samples(), u16::from, 255, pixels),
        }
        self.row += 1;
        if !interlaced && self.row == height as usize {
            // Reaching the end of the data is what checks its last checksum.
            self.reader.next_row().map_err(damaged)?;
        }
        Ok(())
    }
}

fn damaged(cause: impl std::fmt::Display) -> ImportError {
    fault!("the PNG is damaged or cut short ({cause}); export it again")
}
