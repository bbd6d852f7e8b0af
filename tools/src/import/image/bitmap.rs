//! BMP and TGA. Their rows may run from the bottom, so they are decoded whole.

use super::{Image, MAX_PIECE_BYTES, Pixel, Rows, check_size, spread};
use crate::import::error::{Result, ensure, fault};
use image::{ImageDecoder, ImageError, ImageResult};

struct BitmapRows {
    bytes: Vec<u8>,
    channels: usize,
    read: usize,
}

pub(super) fn open(decoder: ImageResult<impl ImageDecoder>) -> Result<Image> {
    let damaged =
        |error: ImageError| fault!("the image can't be read ({error}); export it as a PNG");
    let decoder = decoder.map_err(damaged)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    check_size(width, height)?;
    ensure!(
        decoder.total_bytes() <= MAX_PIECE_BYTES as u64,
        "a BMP or TGA is decoded whole, and the limit is {} MB; export it as a PNG",
        MAX_PIECE_BYTES >> 20
    );
    let mut bytes = vec![0; decoder.total_bytes() as usize];
    decoder.read_image(&mut bytes).map_err(damaged)?;
    let rows = Box::new(BitmapRows { bytes, channels: color.channel_count().into(), read: 0 });
    Ok(Image { width, height, largest: 255, has_alpha: color.has_alpha(), rows })
}

impl Rows for BitmapRows {
    fn next_row(&mut self, pixels: &mut [Pixel]) -> Result<()> {
        spread(&self.bytes[self.read..], self.channels, u16::from, 255, pixels);
        self.read += pixels.len() * self.channels;
        Ok(())
    }
}
