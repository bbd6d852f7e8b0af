//! OpenEXR heightmaps, as Godot, Blender and terrain generators write them.

use super::{FloatRows, Samples, Unit};
use crate::import::config::Channel;
use crate::import::error::{ImportError, Result, ensure, fault};
use crate::import::image::{MAX_PIECE_BYTES, check_size};
use crate::import::job::Job;
use crate::import::text::open_file;
use exr::block::lines::LineRef;
use exr::block::reader::ChunksReader;
use exr::meta::attribute::SampleType;
use exr::meta::header::Header;
use exr::prelude::{Vec2, f16};
use std::io::BufReader;

/// The channels that may hold heights, from the likeliest.
const HEIGHT_CHANNELS: [&str; 5] = ["height", "Y", "R", "V", "Z"];

pub(super) fn load(job: &mut Job) -> Result<Samples> {
    let reader =
        exr::block::read(BufReader::new(open_file(job.path)?), false).map_err(unreadable)?;
    let (part, channel, alpha) = choose_channel(job, reader.headers())?;
    let header = reader.headers()[part].clone();
    // The picture is the display window, and the data may cover less or more than that.
    let (picture, data) = (header.shared_attributes.display_window, header.data_window());
    for Vec2(width, height) in [picture.size, data.size] {
        check_size(width as u32, height as u32)?;
        ensure!(
            width * height <= MAX_PIECE_BYTES / 4,
            "an EXR is decoded whole, and the limit is {} MB of floats; split it into tiles",
            MAX_PIECE_BYTES >> 20
        );
    }
    let Vec2(width, height) = picture.size;
    let [left, top] =
        [(data.position.0, picture.position.0), (data.position.1, picture.position.1)]
            .map(|(data, picture)| i64::from(data) - i64::from(picture));
    let blocks =
        reader.filter_chunks(false, |_, _, block| block.layer == part && block.level == Vec2(0, 0));
    let (mut samples, mut shown) = (vec![0.0; width * height], vec![false; width * height]);
    for block in blocks.map_err(unreadable)?.sequential_decompressor(false) {
        let block = block.map_err(unreadable)?;
        let lines = |wanted| {
            block.lines(&header.channels).filter(move |line| Some(line.location.channel) == wanted)
        };
        for (wanted, is_alpha) in [(Some(channel), false), (alpha, true)] {
            for line in lines(wanted) {
                let Vec2(x, y) = line.location.position;
                let y = y as i64 + top;
                for (x, value) in (x as i64 + left..).zip(values(&header, line)?) {
                    if (0..width as i64).contains(&x) && (0..height as i64).contains(&y) {
                        let index = y as usize * width + x as usize;
                        shown[index] = !is_alpha || value >= 0.5;
                        samples[index] = if is_alpha { samples[index] } else { value };
                    }
                }
            }
        }
    }
    let mut rows = FloatRows::new(job, [width as u32, height as u32])?;
    for (row, shown) in samples.chunks_mut(width).zip(shown.chunks(width)) {
        row.iter_mut()
            .zip(shown)
            .filter(|(_, shown)| !**shown)
            .for_each(|(sample, _)| *sample = f32::NAN);
        rows.push(row)?;
    }
    Ok(Samples { unit: Some(Unit::METRE), ..rows.finish(job)? })
}

/// The part and the channel with the heights, and the channel that marks holes in them.
fn choose_channel(job: &mut Job, headers: &[Header]) -> Result<(usize, usize, Option<usize>)> {
    let parts = headers.iter().enumerate().filter(|(_, header)| !header.deep);
    let all: Vec<_> = parts
        .flat_map(|(part, header)| {
            let channels = header.channels.list.iter().enumerate();
            channels.map(move |(index, channel)| (part, index, channel.name.to_string()))
        })
        .collect();
    let asked = job.config.channel.map(|channel: Channel| [["R", "G", "B", "A"][channel as usize]]);
    // A name may begin with that of its layer, as in `ViewLayer.Combined.R`.
    let named = |wanted: &&str| {
        let fits = |name: &str| {
            name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case(wanted))
        };
        all.iter().filter(|(.., name)| fits(name)).min_by_key(|(.., name)| name.contains('.'))
    };
    let found = match &asked {
        Some(asked) => asked.iter().find_map(named),
        None => HEIGHT_CHANNELS.iter().find_map(named).or(all.first().filter(|_| all.len() == 1)),
    };
    let Some((part, index, name)) = found else {
        let names: Vec<_> = all.iter().map(|(.., name)| name).take(20).collect();
        return Err(fault!(
            "the EXR has the channels {names:?}; set `channel` to one of them, or export one as Y"
        ));
    };
    if asked.is_none() && all.len() > 1 {
        job.notes.push(format!("took the channel {name:?}; `channel` takes another"));
    }
    let alpha_name = format!("{}A", &name[..name.rfind('.').map_or(0, |dot| dot + 1)]);
    let alpha =
        all.iter().find(|other| other.0 == *part && other.1 != *index && other.2 == alpha_name);
    Ok((*part, *index, alpha.filter(|_| asked.is_none()).map(|&(_, index, _)| index)))
}

fn values(header: &Header, line: LineRef) -> Result<Vec<f32>> {
    let values: exr::error::Result<_> =
        match header.channels.list[line.location.channel].sample_type {
            SampleType::F16 => line.read_samples().map(|value| value.map(f16::to_f32)).collect(),
            SampleType::F32 => line.read_samples().collect(),
            SampleType::U32 => line.read_samples::<u32>().map(|value| Ok(value? as f32)).collect(),
        };
    values.map_err(unreadable)
}

fn unreadable(error: exr::error::Error) -> ImportError {
    fault!("the EXR can't be read ({error}); export it again, with ZIP compression")
}
