//! Heightmaps without a header, as Unity, Unreal and terrain generators write them.

use super::{Format, Samples};
use crate::import::error::{Result, ensure, fault};
use crate::import::load::Job;
use crate::import::raster::{Backing, Dimensions, Raster};
use crate::import::text;
use nav_hpa::MAX_WORLD_SIDE;

pub(super) fn load(job: &mut Job) -> Result<Samples> {
    let config = job.config;
    let backing = Backing::named(job.path)?;
    let order = config.byte_order.unwrap_or_default();
    let bits = config.bits.unwrap_or(if text::ending(job.path) == "r32" { 32 } else { 16 });
    let (format, largest) = match bits {
        8 => (Format::Byte, 255.0),
        16 => (Format::Word(order), 65535.0),
        32 => (Format::Float(order), 1.0),
        _ => return Err(fault!("bits is {bits}; use 8, 16, or 32 for floats")),
    };
    let (len, sample_bytes) = (backing.len(), usize::from(bits / 8));
    ensure!(len > 0, "the file is empty");
    let side = (len / sample_bytes as u64).isqrt() as u32;
    let [width, height] = config.size.map_or([side; 2], |size| size.0);
    ensure!(width.max(height) <= MAX_WORLD_SIDE, "the size is above {MAX_WORLD_SIDE} on a side");
    let dimensions = Dimensions { width, height, sample_bytes };
    let needed = dimensions.bytes();
    ensure!(
        len == needed || config.size.is_some(),
        "{len} bytes are no square of {bits}-bit samples ({side} × {side} would be {needed}); if the \
         file is whole, set size = [width, height] or `bits` in a world.toml"
    );
    ensure!(
        len == needed,
        "the file has {len} bytes, and {width} × {height} samples of {bits} bits take {needed}; \
         correct `size` or `bits`"
    );
    if config.size.is_none() {
        job.notes.push(format!(
            "assumed size = [{side}, {side}] and bits = {bits}, from the file's length"
        ));
    }
    if config.byte_order.is_none() && bits > 8 {
        job.notes.push("assumed byte_order = \"little\"".into());
    }
    let raster = Raster::packed(dimensions, backing, job.threads)?.flipped(config.flip());
    Ok(Samples::new(raster, format, largest))
}
