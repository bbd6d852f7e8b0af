//! Heightmaps without a header, as Unity, Unreal and terrain generators write them.

use super::{Format, Samples};
use crate::import::config::ByteOrder;
use crate::import::error::{Result, ensure, fault};
use crate::import::job::Job;
use crate::import::raster::{Backing, Dimensions, Raster};
use crate::import::text;
use nav_hpa::MAX_WORLD_SIDE;

pub(super) fn load(job: &mut Job) -> Result<Samples> {
    let config = job.config;
    let backing = Backing::named(job.path)?;
    let header = Header::beside(job)?;
    let (size, order) =
        (config.size.map(|size| size.0).or(header.size), config.byte_order.or(header.order));
    let (is_order_known, order) = (order.is_some(), order.unwrap_or_default());
    let bits = config.bits.or(header.bits).unwrap_or(match text::ending(job.path).as_str() {
        "r8" => 8,
        "r32" => 32,
        _ => 16,
    });
    let (format, largest) = match bits {
        8 => (Format::Byte, 255.0),
        16 => (Format::Word(order), 65535.0),
        32 => (Format::Float(order), 1.0),
        _ => return Err(fault!("bits is {bits}; use 8, 16, or 32 for floats")),
    };
    let (len, sample_bytes) = (backing.len(), usize::from(bits / 8));
    ensure!(len > 0, "the file is empty");
    let side = (len / sample_bytes as u64).isqrt() as u32;
    let [width, height] = size.unwrap_or([side; 2]);
    ensure!(width.max(height) <= MAX_WORLD_SIDE, "the size is above {MAX_WORLD_SIDE} on a side");
    let dimensions = Dimensions { width, height, sample_bytes };
    let needed = dimensions.bytes();
    ensure!(
        len == needed || size.is_some(),
        "{len} bytes are no square of {bits}-bit samples ({side} × {side} would be {needed}); if the \
         file is whole, set size = [width, height] or `bits` in a world.toml"
    );
    ensure!(
        len == needed,
        "the file has {len} bytes, and {width} × {height} samples of {bits} bits take {needed}; \
         correct `size` or `bits`"
    );
    if size.is_none() {
        job.notes.push(format!(
            "assumed size = [{side}, {side}] and bits = {bits}, from the file's length"
        ));
    }
    if !is_order_known && bits > 8 {
        job.notes.push("assumed byte_order = \"little\"".into());
    }
    let raster = Raster::packed(dimensions, backing, job.threads)?.flipped(config.flip());
    Ok(Samples { no_data: header.no_data, ..Samples::new(raster, format, largest) })
}

/// What a file beside the samples says about them.
#[derive(Default)]
struct Header {
    size: Option<[u32; 2]>,
    bits: Option<u8>,
    order: Option<ByteOrder>,
    no_data: Option<f32>,
}

impl Header {
    /// A file of that name which gives no size is about something else.
    fn beside(job: &mut Job) -> Result<Self> {
        for (ending, parse) in [("json", Self::unreal as fn(&str) -> _), ("hdr", Self::envi)] {
            let Some(path) =
                text::sidecar(job.path, &[ending]).filter(|_| job.config.size.is_none())
            else {
                continue;
            };
            let Ok(text) = text::read_text(&path) else { continue };
            let header = parse(&text).map_err(|error| error.in_file(&path))?;
            if let Some(size) = header.size {
                job.notes.push(format!("took size = {size:?} from the .{ending} file beside it"));
                return Ok(header);
            }
        }
        Ok(Self::default())
    }

    fn unreal(text: &str) -> Result<Self> {
        let json = match serde_json::from_str::<serde_json::Value>(text) {
            Err(error) if text.contains("width") => {
                return Err(fault!("this is no valid JSON ({error})"));
            }
            json => json.unwrap_or_default(),
        };
        let number = |key: &str| {
            let (_, value) =
                json.as_object()?.iter().find(|(name, _)| name.eq_ignore_ascii_case(key))?;
            value
                .as_f64()
                .or_else(|| value.as_str()?.trim().parse().ok())
                .map(|number| number as u32)
        };
        // Unreal spells its key for the bits in a pixel so.
        let bits = number("bbp").or(number("bpp")).map(|bits| bits.min(255) as u8);
        Ok(Self {
            size: number("width").zip(number("height")).map(Into::into),
            bits,
            ..Self::default()
        })
    }

    /// As `gdal_translate -of ENVI` writes it, which is the usual way from a survey to Unity.
    fn envi(text: &str) -> Result<Self> {
        let pairs = || text.lines().filter_map(|line| line.split_once('='));
        let value =
            |key: &str| pairs().find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim());
        let number = |key: &str| value(key)?.parse::<u32>().ok();
        let bits = match number("data type") {
            None => None,
            Some(1) => Some(8),
            Some(12) => Some(16),
            Some(4) => Some(32),
            Some(other) => {
                return Err(fault!(
                    "data type {other} isn't read; export the heights as UInt16 or Float32, or as a GeoTIFF"
                ));
            }
        };
        Ok(Self {
            size: number("samples").zip(number("lines")).map(Into::into),
            bits,
            order: number("byte order")
                .map(|order| if order == 1 { ByteOrder::Big } else { ByteOrder::Little }),
            no_data: value("data ignore value").and_then(|value| value.parse().ok()),
        })
    }
}
