//! PNG, PGM, BMP and TGA images, read a row at a time.

mod bitmap;
mod pgm;
mod png;

use super::config::Channel;
use super::error::{ImportError, Result, ensure, fault};
use super::job::Job;
use super::raster::{Dimensions, Raster};
use super::text::{ending, open_file};
use image::codecs::{bmp::BmpDecoder, tga::TgaDecoder};
use std::io::{BufRead, BufReader};
use std::path::Path;

/// The longest side of an image, in pixels. Terrain tools like one more than a power of two.
const MAX_IMAGE_SIDE: u32 = 32_769;
/// The most that is decoded in one piece: an interlaced PNG, or a band of a TIFF.
pub(super) const MAX_PIECE_BYTES: usize = 1 << 30;

pub(super) fn check_size(width: u32, height: u32) -> Result<()> {
    ensure!(width > 0 && height > 0, "the image has no pixels");
    ensure!(
        width.max(height) <= MAX_IMAGE_SIDE,
        "the image is {width} × {height} pixels, and the limit is {MAX_IMAGE_SIDE} on a side; split \
         it into tiles and place them in a world.toml"
    );
    Ok(())
}

/// Red, green, blue and alpha, each from 0 to [`Image::largest`].
pub(super) type Pixel = [u16; 4];

/// Gives an image's rows from the top.
trait Rows {
    fn next_row(&mut self, pixels: &mut [Pixel]) -> Result<()>;
}

/// An image whose header has been read.
pub(super) struct Image {
    width: u32,
    height: u32,
    /// The format's largest sample.
    pub(super) largest: u16,
    pub(super) has_alpha: bool,
    rows: Box<dyn Rows>,
}

impl Image {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::new(open_file(path)?);
        match file.fill_buf().map_err(ImportError::new)? {
            [0x89, b'P', b'N', b'G', ..] => png::open(file),
            [b'P', b'2' | b'3' | b'5' | b'6', ..] => pgm::open(file),
            [b'B', b'M', ..] => bitmap::open(BmpDecoder::new(file)),
            [] => Err(fault!("the file is empty")),
            _ if ending(path) == "tga" => bitmap::open(TgaDecoder::new(file)),
            _ => Err(fault!("this is no PNG or PGM image, nor a BMP or TGA; export it as a PNG")),
        }
    }

    /// Keeps the bytes that `convert` makes of each pixel.
    pub(super) fn convert<const N: usize>(
        mut self,
        job: &Job,
        mut convert: impl FnMut(Pixel) -> Result<[u8; N], String>,
    ) -> Result<Raster> {
        let Self { width, height, .. } = self;
        let mut writer = job.store.writer(Dimensions { width, height, sample_bytes: N })?;
        let mut pixels = vec![[0; 4]; width as usize];
        let mut row = vec![[0; N]; width as usize];
        for y in 0..height {
            self.rows.next_row(&mut pixels)?;
            for (x, (sample, &pixel)) in row.iter_mut().zip(&pixels).enumerate() {
                *sample = convert(pixel).map_err(|cause| fault!("the pixel [{x}, {y}] {cause}"))?;
            }
            writer.push(row.as_flattened())?;
        }
        Ok(writer.finish()?.flipped(job.config.flip()))
    }
}

/// Makes pixels of samples that have 1 to 4 `channels`.
fn spread<T: Copy>(
    samples: &[T],
    channels: usize,
    value: impl Fn(T) -> u16,
    opaque: u16,
    pixels: &mut [Pixel],
) {
    for (pixel, samples) in pixels.iter_mut().zip(samples.chunks_exact(channels)) {
        let of = |channel: usize| value(samples[channel]);
        *pixel = match channels {
            1 => [of(0), of(0), of(0), opaque],
            2 => [of(0), of(0), of(0), of(1)],
            3 => [of(0), of(1), of(2), opaque],
            _ => [of(0), of(1), of(2), of(3)],
        };
    }
}

/// One channel of `pixel`, or else its brightness.
pub(super) fn level(pixel: Pixel, channel: Option<Channel>) -> u16 {
    let [red, green, blue, _] = pixel.map(u32::from);
    match channel {
        Some(channel) => pixel[channel as usize],
        // The weights of Rec. 601, which add up to 256 so that grey stays as it is.
        None => ((77 * red + 150 * green + 29 * blue + 128) >> 8) as u16,
    }
}
