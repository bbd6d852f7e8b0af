//! Heightmaps: RAW, PNG, PGM, TIFF and EXR.

mod exr;
mod floats;
mod raw;
mod source;
mod tiff;

pub(super) use source::Heightmap;
pub(super) use tiff::Georeference;

use super::config::{ByteOrder, List};
use super::error::{Result, ensure};
use super::image::{Image, level};
use super::job::Job;
use super::raster::Raster;
use super::text;
use floats::FloatRows;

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

/// A height is its sample times `scale`, plus `offset`, in a unit of so many `metres`.
#[derive(Clone, Copy, PartialEq)]
struct Unit {
    scale: f64,
    offset: f64,
    metres: f64,
}

impl Unit {
    const METRE: Self = Self { scale: 1.0, offset: 0.0, metres: 1.0 };
}

/// The samples of a file, and what the file itself says about them.
struct Samples {
    raster: Raster,
    format: Format,
    /// The format's largest sample: 1 for floats.
    largest: f64,
    /// Where the samples are heights already.
    unit: Option<Unit>,
    /// The lowest and the highest sample, if they were looked at.
    extent: Option<[f32; 2]>,
    no_data: Option<f32>,
    geo: Option<Georeference>,
}

impl Samples {
    fn new(raster: Raster, format: Format, largest: f64) -> Self {
        Self { raster, format, largest, unit: None, extent: None, no_data: None, geo: None }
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

impl HeightData {
    pub(super) fn raise(&mut self, metres: f64) {
        self.scale.low += metres;
    }
}

pub(super) fn load(job: &mut Job) -> Result<HeightData> {
    let config = job.config;
    let ending = text::ending(job.path);
    let read: fn(&mut Job) -> Result<Samples> = match ending.as_str() {
        "png" | "pgm" | "ppm" | "bmp" | "tga" => load_image,
        "tif" | "tiff" => tiff::load,
        "exr" => exr::load,
        _ => return raw::load(job).and_then(|samples| in_metres(job, samples)),
    };
    ensure!(
        config.size.is_none() && config.bits.is_none() && config.byte_order.is_none(),
        "`size`, `bits` and `byte_order` are for RAW files; this one tells them itself"
    );
    read(job).and_then(|samples| in_metres(job, samples))
}

fn in_metres(job: &mut Job, samples: Samples) -> Result<HeightData> {
    let config = job.config;
    ensure!(
        config.height_range.is_none() || config.height_scale.is_none(),
        "give `height_range` or `height_scale`, not both"
    );
    let ranged = |[low, high]: [f64; 2]| (low, (high - low) / samples.largest);
    let by_unit = |unit: Unit| (unit.offset * unit.metres, unit.scale * unit.metres);
    let (low, per_sample) = match (
        config.height_range.map(List::numbers),
        config.height_scale,
        samples.unit,
    ) {
        (Some(range), ..) => ranged(range),
        (_, Some(metres), unit) => {
            by_unit(Unit { metres: metres.0, ..unit.unwrap_or(Unit::METRE) })
        }
        (.., Some(unit)) => {
            let (low, per_sample) = by_unit(unit);
            let is_share = samples.geo.is_none()
                && samples
                    .extent
                    .is_some_and(|[low, high]| 0.0 <= low && low < high && high <= 1.0);
            job.notes.push(match unit {
                Unit::METRE if is_share => "warning: all samples lie from 0 to 1, and were taken for metres; if they are shares of a range, set height_range".into(),
                Unit::METRE => "took the samples for heights in metres, as there is no height_range".into(),
                _ => format!("took a height to be {} m + its sample × {} m, as the file says", low as f32 + 0.0, per_sample as f32),
            });
            (low, per_sample)
        }
        (.., None) => {
            let ([low, high], largest) = (DEFAULT_RANGE, samples.largest);
            job.notes.push(format!(
                "assumed height_range = [{low}, {high}], metres at sample 0 and {largest}"
            ));
            ranged(DEFAULT_RANGE)
        }
    };
    let no_data = config.no_data.map(|sample| sample.0 as f32).or(samples.no_data);
    if let (None, Some([hole @ (-9999.0 | -32767.0 | -32768.0), _])) = (no_data, samples.extent) {
        job.notes.push(format!(
            "warning: its lowest sample is {hole}; if that marks holes, set no_data = {hole}"
        ));
    }
    if samples.geo.is_none() && job.world.origin.is_none() && job.config.position().is_none() {
        job.notes.push(
            "assumed that the first sample lies at the centre of its cell; Unity and Unreal have it \
             on the terrain's corner, so for them give the terrain's position as at = { engine = [x, y, z] }, \
             or set `origin` half a cell before that corner"
                .into(),
        );
    }
    let scale = Scale { format: samples.format, low, per_sample, no_data };
    Ok(HeightData { raster: samples.raster, geo: samples.geo, scale })
}

fn load_image(job: &mut Job) -> Result<Samples> {
    let (image, channel) = (Image::open(job.path)?, job.config.channel);
    let largest = image.largest;
    let sample = |pixel @ [red, green, blue, _]: [u16; 4]| {
        let is_plain = channel.is_some() || red == green && green == blue;
        is_plain.then(|| level(pixel, channel)).ok_or_else(|| {
            "is coloured, and a heightmap is grey; export it as greyscale, or set `channel`"
                .to_owned()
        })
    };
    // With a `channel`, the image packs several maps, and alpha is just one of them.
    if !image.has_alpha || channel.is_some() {
        let raster = image.convert(job, |pixel| Ok(sample(pixel)?.to_le_bytes()))?;
        return Ok(Samples::new(raster, Format::Word(ByteOrder::Little), largest.into()));
    }
    let mut has_holes = false;
    let raster = image.convert(job, |pixel| {
        let is_hole = pixel[3] <= largest / 2;
        has_holes |= is_hole;
        Ok(if is_hole { f32::NAN } else { sample(pixel)?.into() }.to_le_bytes())
    })?;
    if has_holes {
        job.notes.push("took its transparent pixels for holes".into());
    }
    Ok(Samples::new(raster, Format::Float(ByteOrder::Little), largest.into()))
}
