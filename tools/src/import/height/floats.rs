//! Keeps the decoded samples of a TIFF or an EXR.

use super::{Format, Samples};
use crate::import::config::ByteOrder;
use crate::import::error::Result;
use crate::import::job::Job;
use crate::import::raster::{Dimensions, RasterWriter};

/// Takes rows of floats from the top. NaN stands for a hole.
pub(super) struct FloatRows<'a> {
    writer: RasterWriter<'a>,
    extent: [f32; 2],
    bytes: Vec<[u8; 4]>,
}

impl<'a> FloatRows<'a> {
    pub(super) fn new(job: &Job<'a>, [width, height]: [u32; 2]) -> Result<Self> {
        let writer = job.store.writer(Dimensions { width, height, sample_bytes: 4 })?;
        Ok(Self { writer, extent: [f32::INFINITY, f32::NEG_INFINITY], bytes: Vec::new() })
    }

    pub(super) fn push(&mut self, row: &[f32]) -> Result<()> {
        self.extent = row.iter().fold(self.extent, |[low, high], &it| [low.min(it), high.max(it)]);
        self.bytes.clear();
        self.bytes.extend(row.iter().map(|sample| sample.to_le_bytes()));
        self.writer.push(self.bytes.as_flattened())
    }

    pub(super) fn finish(self, job: &Job) -> Result<Samples> {
        let raster = self.writer.finish()?.flipped(job.config.flip());
        let samples = Samples::new(raster, Format::Float(ByteOrder::Little), 1.0);
        Ok(Samples { extent: Some(self.extent), ..samples })
    }
}
