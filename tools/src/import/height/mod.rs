//! Heightmaps: RAW, PNG, PGM and TIFF.

mod geo;
mod raw;
mod source;
mod tiff;

pub(super) use geo::Georeference;
pub(super) use source::{Heightmap, Lattice};

use super::config::{ByteOrder, List};
use super::error::{Result, ensure};
use super::image::{Image, level};
use super::load::Job;
use super::raster::Raster;
use super::text;

const DEFAULT_RANGE: [f64; 2] = [0.0, 100.0];

/// How a sample is stored.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Format {
    Byte,
    Word(ByteOrder),
    Float(ByteOrder),
}

impl Format {
    fn decode(self, bytes: &[u8], samples: &mut [f32]) {
        fn each<const N: usize>(bytes: &[u8], out: &mut [f32], read: impl Fn([u8; N]) -> f32) {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, &bytes)| *out = read(bytes));
        }
        match self {
            Self::Byte => each(bytes, samples, |[byte]| byte.into()),
            Self::Word(ByteOrder::Little) => each(bytes, samples, |b| u16::from_le_bytes(b).into()),
            Self::Word(ByteOrder::Big) => each(bytes, samples, |b| u16::from_be_bytes(b).into()),
            Self::Float(ByteOrder::Little) => each(bytes, samples, f32::from_le_bytes),
            Self::Float(ByteOrder::Big) => each(bytes, samples, f32::from_be_bytes),
        }
    }
}

/// The samples of a file, and what the file itself says about them.
struct Samples {
    raster: Raster,
    format: Format,
    /// The format's largest sample: 1 for floats.
    largest: f64,
    /// Metres per unit, where the samples are heights already.
    unit: Option<f64>,
    no_data: Option<f32>,
    geo: Option<Georeference>,
}

impl Samples {
    fn new(raster: Raster, format: Format, largest: f64) -> Self {
        Self { raster, format, largest, unit: None, no_data: None, geo: None }
    }
}

/// How the stored samples become metres.
#[derive(Clone, Copy, Debug)]
struct Scale {
    format: Format,
    low: f64,
    per_sample: f64,
    no_data: Option<f32>,
}

impl Scale {
    /// NaN stands for no data.
    fn decode(self, bytes: &[u8], heights: &mut [f32]) {
        self.format.decode(bytes, heights);
        for height in heights {
            // Float files mark holes with the lowest `f32`, which their tags often round.
            let known = Some(*height) != self.no_data && height.abs() < 1e30;
            *height = if known {
                (self.low + f64::from(*height) * self.per_sample) as f32
            } else {
                f32::NAN
            };
        }
    }
}

/// A heightmap that has no place yet.
#[derive(Debug)]
pub(super) struct HeightData {
    pub(super) raster: Raster,
    pub(super) geo: Option<Georeference>,
    scale: Scale,
}

pub(super) fn load(job: &mut Job) -> Result<HeightData> {
    let config = job.config;
    let ending = text::ending(job.path);
    let is_raw = !["png", "pgm", "tif", "tiff"].contains(&ending.as_str());
    ensure!(
        is_raw || config.size.is_none() && config.bits.is_none() && config.byte_order.is_none(),
        "`size`, `bits` and `byte_order` are for RAW files; this one tells them itself"
    );
    let samples = match ending.as_str() {
        "png" | "pgm" => load_image(job)?,
        "tif" | "tiff" => tiff::load(job)?,
        _ => raw::load(job)?,
    };
    let ranged = |[low, high]: [f64; 2]| (low, (high - low) / samples.largest);
    let (low, per_sample) = match (config.height_range.map(List::numbers), samples.unit) {
        (Some(range), _) => ranged(range),
        (None, Some(unit)) => {
            let name = if unit == 1.0 { "metres" } else { "feet" };
            job.notes.push(format!(
                "took the samples for heights in {name}, as there is no height_range"
            ));
            (0.0, unit)
        }
        (None, None) => {
            let ([low, high], largest) = (DEFAULT_RANGE, samples.largest);
            job.notes.push(format!(
                "assumed height_range = [{low}, {high}], metres at sample 0 and {largest}"
            ));
            ranged(DEFAULT_RANGE)
        }
    };
    let no_data = config.no_data.map(|sample| sample.0 as f32).or(samples.no_data);
    let scale = Scale { format: samples.format, low, per_sample, no_data };
    Ok(HeightData { raster: samples.raster, geo: samples.geo, scale })
}

fn load_image(job: &Job) -> Result<Samples> {
    let (image, channel) = (Image::open(job.path)?, job.config.channel);
    let largest = image.largest.into();
    let raster = image.convert(job, |pixel @ [red, green, blue, _]| {
        if channel.is_none() && (red != green || green != blue) {
            return Err(
                "is coloured, and a heightmap is grey; export it as greyscale, or set `channel`"
                    .into(),
            );
        }
        Ok(level(pixel, channel).to_le_bytes())
    })?;
    Ok(Samples::new(raster, Format::Word(ByteOrder::Little), largest))
}
