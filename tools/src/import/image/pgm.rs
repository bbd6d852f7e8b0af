//! Netpbm grey and colour maps, binary and plain.

use super::{Image, Pixel, Rows, check_size, spread};
use crate::import::error::{ImportError, Result, ensure, fault};
use image::codecs::pnm::{PnmDecoder, PnmSubtype, SampleEncoding};
use image::{ImageDecoder, ImageError};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

/// The decoder takes an image whole and rescales it. So each row is given to it as an image of its
/// own, whose header asks for no rescaling.
struct PgmRows {
    file: BufReader<File>,
    row_header: Vec<u8>,
    row: Vec<u8>,
    channels: usize,
    largest: u16,
}

pub(super) fn open(file: BufReader<File>) -> Result<Image> {
    let decoder = PnmDecoder::new(file).map_err(|error| {
        fault!("the PGM's header is damaged or past a limit ({error}); export it again")
    })?;
    let (mut file, header) = decoder.into_inner();
    let (width, height, subtype) = (header.width(), header.height(), header.subtype());
    check_size(width, height)?;
    let largest = header.maximal_sample() as u16;
    ensure!(largest > 0, "the PGM's largest sample is 0, not 1 to 65535");
    let is_binary = subtype.sample_encoding() == SampleEncoding::Binary;
    let (bytes, full) = if is_binary && largest <= 255 { (1, 255) } else { (2, u16::MAX) };
    let channels = if matches!(subtype, PnmSubtype::Pixmap(_)) { 3 } else { 1 };
    let row = vec![0; width as usize * channels * bytes];
    if is_binary {
        finish_crlf(&mut file, row.len() as u64 * u64::from(height)).map_err(ImportError::new)?;
    }
    let row_header = [subtype.magic_constant(), format!(" {width} 1 {full}\n").as_bytes()].concat();
    let rows = Box::new(PgmRows { file, row_header, row, channels, largest });
    Ok(Image { width, height, largest, has_alpha: false, rows })
}

/// One byte of white space ends the header. A CRLF counts as that if the length says so.
fn finish_crlf(file: &mut BufReader<File>, samples: u64) -> io::Result<()> {
    file.seek_relative(-1)?;
    let left = file.get_ref().metadata()?.len() - file.stream_position()?;
    let is_crlf = file.fill_buf()?.starts_with(b"\r\n") && left >= samples + 2;
    file.seek_relative(if is_crlf { 2 } else { 1 })
}

impl Rows for PgmRows {
    fn next_row(&mut self, pixels: &mut [Pixel]) -> Result<()> {
        let Self { channels, largest, .. } = *self;
        let damaged = |error: ImageError| {
            fault!(
                "the PGM is damaged or has fewer pixels than its header says ({error}); export it again"
            )
        };
        let ended = self.file.fill_buf().map_err(ImportError::new)?.is_empty();
        ensure!(!ended, "the PGM has fewer pixels than its header says; export it again");
        let decoder = PnmDecoder::new(self.row_header.as_slice().chain(&mut self.file));
        decoder.and_then(|decoder| decoder.read_image(&mut self.row)).map_err(damaged)?;
        if self.row.len() == pixels.len() * channels {
            spread(&self.row, channels, u16::from, largest, pixels);
        } else {
            spread(self.row.as_chunks().0, channels, u16::from_ne_bytes, largest, pixels);
        }
        let sample = pixels.as_flattened().iter().copied().max().unwrap_or(0);
        ensure!(
            sample <= largest,
            "the PGM has a sample of {sample}, above its largest, {largest}"
        );
        Ok(())
    }
}
