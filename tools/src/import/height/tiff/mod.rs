//! TIFF and GeoTIFF heightmaps, read as GDAL reads them.

mod band;
mod gdal;
mod geo;
mod units;

pub(crate) use geo::Georeference;

use super::{FloatRows, Samples, Unit};
use crate::import::config::Channel;
use crate::import::error::{ImportError, Result, ensure, fault};
use crate::import::job::Job;
use crate::import::text;
use band::{Band, FLOAT, Layout, SIGNED, UNSIGNED, numbers};
use gdal::Metadata;
use geo::GeoTags;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

const GDAL_METADATA: Tag = Tag::Unknown(42112);
const WHITE_IS_ZERO: u64 = 0;
const RGB: u64 = 2;
/// The subfile type of a mask of the full image, as opposed to one of an overview.
const MASK: u64 = 4;
/// The images that are looked through for that mask.
const MAX_IMAGES: usize = 256;

type Tiff = Decoder<BufReader<File>>;

pub(super) fn load(job: &mut Job) -> Result<Samples> {
    let (path, config) = (job.path, job.config);
    let (mut tiff, layout) = open(path)?;
    let mut tag = |tag| numbers(&mut tiff.image_ifd(), tag);
    let colours = tag(Tag::PhotometricInterpretation)?;
    let extras = tag(Tag::ExtraSamples)?;
    let alpha = extras.iter().position(|kind| matches!(kind, 1 | 2));
    let alpha = alpha.and_then(|extra| (layout.bands + extra).checked_sub(extras.len()));
    if let [orientation @ 2..=8] = tag(Tag::Orientation)?[..] {
        job.notes.push(format!(
            "warning: its orientation tag ({orientation}) is left out, as in GDAL; `flip_x` and \
             `flip_y` mirror it"
        ));
    }
    let band = match config.channel {
        Some(Channel::Alpha) => alpha.unwrap_or(3),
        channel => channel.map_or(0, |channel| channel as usize),
    };
    ensure!(
        band < layout.bands,
        "`channel` asks for band {}, and the TIFF has {}",
        band + 1,
        layout.bands
    );
    let must_be_grey = config.channel.is_none() && colours == [RGB] && layout.bands >= 3;
    if config.channel.is_none() && !must_be_grey && layout.bands > 1 + usize::from(alpha.is_some())
    {
        job.notes
            .push(format!("took the first of its {} bands; `channel` takes another", layout.bands));
    }

    let [no_data, items] = [Tag::GdalNodata, GDAL_METADATA]
        .map(|tag| tiff.get_tag_ascii_string(tag).unwrap_or_default());
    let metadata = Metadata::read(path, band, &no_data, &items)?;
    let tags = GeoTags::read(&mut tiff);
    let geo = tags.georeference(job, metadata.transform, layout.size[1])?;
    let largest = match layout.format {
        FLOAT => 1.0,
        format => (u64::MAX >> (64 - layout.bits) >> u8::from(format == SIGNED)) as f64,
    };
    let has_heights = geo.is_some() || layout.format != UNSIGNED || metadata.scale.is_some();
    let unit = has_heights.then(|| unit_of(job, &tags, &metadata));

    let mask = find_mask(&mut tiff, path, layout.size)?;
    // Each band that marks holes, with the least value of a pixel that is none.
    let mut holes = Vec::new();
    if let Some((layout, path)) = &mask {
        holes.push((Band::new(layout, path, 0, 0.0)?, 1.0));
    }
    if let Some(alpha) = alpha.filter(|_| config.channel.is_none()) {
        let half = if layout.format == FLOAT { 0.5 } else { 128.0 };
        holes.push((Band::new(&layout, path, alpha, 0.0)?, half));
    }
    let unwritten = if metadata.no_data.is_some() { f32::NAN } else { 0.0 };
    let mut heights = Band::new(&layout, path, band, unwritten)?;
    let twins =
        (1..3).filter(|_| must_be_grey).map(|band| Band::new(&layout, path, band, unwritten));
    let mut twins = twins.collect::<Result<Vec<_>>>()?;
    let mut rows = FloatRows::new(job, layout.size)?;
    let [mut row, mut other] = [(); 2].map(|()| vec![0.0; layout.size[0] as usize]);
    for y in 0..layout.size[1] as usize {
        heights.read_row(y, &mut row)?;
        for (band, least) in &mut holes {
            band.read_row(y, &mut other)?;
            row.iter_mut()
                .zip(&other)
                .filter(|(_, mark)| **mark < *least)
                .for_each(|(height, _)| *height = f32::NAN);
        }
        for band in &mut twins {
            band.read_row(y, &mut other)?;
            ensure!(
                row.iter().zip(&other).all(|(height, twin)| height.is_nan() || height == twin),
                "the TIFF is coloured, and a heightmap is grey; export it as greyscale, or set `channel`"
            );
        }
        if colours == [WHITE_IS_ZERO] && !has_heights {
            row.iter_mut().for_each(|sample| *sample = largest as f32 - *sample);
        }
        rows.push(&row)?;
    }
    let no_data = metadata.no_data.map(|sample| sample as f32);
    Ok(Samples { largest, unit, no_data, geo, ..rows.finish(job)? })
}

fn open(path: &Path) -> Result<(Tiff, Layout)> {
    let mut tiff = Decoder::new(BufReader::new(text::open_file(path)?)).map_err(unreadable)?;
    let big_endian = tiff.byte_order() == ByteOrder::BigEndian;
    let layout = Layout::read(&mut tiff.image_ifd(), big_endian)?;
    Ok((tiff, layout))
}

/// The mask of valid pixels, and its file: the TIFF itself, or a `.msk` beside it.
fn find_mask(tiff: &mut Tiff, path: &Path, size: [u32; 2]) -> Result<Option<(Layout, Box<Path>)>> {
    let big_endian = tiff.byte_order() == ByteOrder::BigEndian;
    let mut next = tiff.image_ifd().directory().next();
    for _ in 0..MAX_IMAGES {
        let Some(directory) = next.and_then(|next| tiff.read_directory(next).ok()) else { break };
        let mut tags = tiff.read_directory_tags(&directory);
        if numbers(&mut tags, Tag::NewSubfileType).is_ok_and(|kind| kind == [MASK]) {
            let layout = Layout::read(&mut tags, big_endian)?;
            if layout.size == size {
                return Ok(Some((layout, path.into())));
            }
        }
        next = directory.next();
    }
    let beside = path.with_added_extension("msk");
    if !beside.is_file() {
        return Ok(None);
    }
    let (_, layout) = open(&beside).map_err(|error| error.in_file(&beside))?;
    ensure!(layout.size == size, "the mask {} has another size; remove it", beside.display());
    Ok(Some((layout, beside.into())))
}

/// How samples become metres. Where the file leaves that open, the user is told.
fn unit_of(job: &mut Job, tags: &GeoTags, metadata: &Metadata) -> Unit {
    let by_name = metadata.unit.as_deref().and_then(units::of_name);
    let by_system = tags.vertical_unit();
    let stated = by_name.map(|metres| metres.copysign(by_system.unwrap_or(1.0))).or(by_system);
    let doubt = match (stated, &metadata.unit) {
        (Some(_), _) => None,
        (None, Some(name)) => Some(format!("the unit of its heights, {name:?}, is unknown")),
        _ if tags.has_vertical_system() => Some("the unit of its heights is unknown".into()),
        _ if tags.linear_unit().is_some_and(|metres| metres != 1.0) => {
            Some("its map is not in metres, and it names no unit for its heights".into())
        }
        _ => None,
    };
    if job.config.height_range.is_none() && job.config.height_scale.is_none() {
        job.notes.extend(
            doubt.map(|doubt| {
                format!("warning: {doubt}; if they are feet, set height_scale = 0.3048")
            }),
        );
    }
    let [scale, offset] = match (metadata.scale, metadata.offset) {
        (None, None) => tags.vertical_scale().unwrap_or([1.0, 0.0]),
        (scale, offset) => [scale.unwrap_or(1.0), offset.unwrap_or(0.0)],
    };
    Unit { scale, offset, metres: stated.unwrap_or(1.0) }
}

fn unreadable(error: impl std::fmt::Display) -> ImportError {
    fault!("the TIFF can't be read ({error}); export it again")
}
