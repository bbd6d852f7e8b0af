//! ROS maps: a YAML file that gives an image its scale, place and thresholds, as Nav2's map server
//! reads them.

use super::config::List;
use super::error::{ImportError, Place, Result, ensure, fault};
use super::flat::FlatData;
use super::image::Image;
use super::job::{Job, MapFrame};
use super::{mask, text};
use std::collections::BTreeMap;
use yaml_rust2::parser::{Event, Parser};

const OCCUPIED: u8 = 0;
const UNKNOWN: u8 = 1;
const FREE: u8 = 2;

/// The values of each key of the top level, and where the key stands.
struct Keys(BTreeMap<String, (Place, Vec<String>)>);

impl Keys {
    fn parse(text: &str) -> Result<Self> {
        let (mut parser, mut keys) = (Parser::new_from_str(text), BTreeMap::new());
        let (mut depth, mut entry) = (0, None);
        loop {
            let (event, mark) = parser.next_token().map_err(|error| {
                let place = Place::line(error.marker().line() as u64);
                fault!("this is no valid YAML ({})", error.info()).at(place)
            })?;
            match (event, &mut entry) {
                (Event::DocumentEnd | Event::StreamEnd, _) => return Ok(Self(keys)),
                (Event::MappingStart(..) | Event::SequenceStart(..), _) => depth += 1,
                (Event::MappingEnd | Event::SequenceEnd, _) => depth -= 1,
                (Event::Scalar(key, ..), None) => {
                    entry = Some((key, (Place::line(mark.line() as u64), Vec::new())));
                    continue;
                }
                (Event::Scalar(value, ..), Some((_, (_, values)))) => values.push(value),
                _ => {}
            }
            if let Some((key, values)) = entry.take_if(|_| depth == 1) {
                keys.entry(key).or_insert(values);
            }
        }
    }

    /// What `read` makes of the values of `key`, which should be `expected`.
    fn get<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl Fn(&[String]) -> Option<T>,
    ) -> Result<T> {
        let Some((place, values)) = self.0.get(key) else {
            return Err(fault!("a ROS map needs the key `{key}`, with {expected}"));
        };
        let error = || fault!("`{key}` is \"{:.60}\"; it takes {expected}", values.join(", "));
        read(values).ok_or_else(|| error().at(*place))
    }

    fn word(&self, key: &str, words: &[&'static str]) -> Result<&'static str> {
        let known = |values: &[String]| {
            words.iter().copied().find(|word| word.eq_ignore_ascii_case(&values.concat()))
        };
        if self.0.contains_key(key) {
            self.get(key, &words.join(", "), known)
        } else {
            Ok(words[0])
        }
    }
}

fn numbers<const N: usize>(values: &[String]) -> Option<[f64; N]> {
    let number = |value: &String| value.parse().ok().filter(|&n: &f64| (n as f32).is_finite());
    values.iter().map(number).collect::<Option<Vec<_>>>()?.try_into().ok()
}

pub(super) fn load(job: &mut Job) -> Result<FlatData> {
    let config = job.config;
    ensure!(
        config.threshold.is_none() && config.grey_range.is_none() && config.channel.is_none(),
        "`threshold`, `grey_range` and `channel` are for plain images; a ROS map has its own thresholds"
    );
    let keys = Keys::parse(&text::read_text(job.path)?)?;
    let name = keys.get("image", "a file's name", |values| values.first().cloned())?;
    let positive = |values: &[String]| numbers(values).filter(|&[side]| side > 0.0);
    let [resolution] = keys.get("resolution", "metres a pixel, such as 0.05", positive)?;
    let [x, y, yaw] = keys.get("origin", "[x, y, yaw]", numbers)?;
    let share = |values: &[String]| numbers(values).filter(|[share]| (0.0..=1.0).contains(share));
    let [occupied] = keys.get("occupied_thresh", "a number from 0 to 1", share)?;
    let [free] = keys.get("free_thresh", "a number from 0 to 1", share)?;
    let negate = keys.word("negate", &["0", "1", "false", "true", "no", "yes"])?;
    let negate = ["1", "true", "yes"].contains(&negate);
    let mode = keys.word("mode", &["trinary", "scale", "raw"])?;

    let path = text::resolve(job.path, &name);
    let unreadable =
        |error: ImportError| fault!("its image can't be read ({})", error.in_file(&path));
    let image = Image::open(&path).map_err(unreadable)?;
    let (largest, mut is_graded) = (image.largest, false);
    let classify = |[red, green, blue, alpha]: [u16; 4]| {
        let sum = u32::from(red) + u32::from(green) + u32::from(blue);
        let shade = f64::from(sum) / 3.0 / f64::from(largest);
        let (occupancy, percent) =
            (if negate { shade } else { 1.0 - shade }, (shade * 255.0).round() as u8);
        let (class, graded) = match mode {
            "raw" if percent == 100 => (OCCUPIED, false),
            "raw" if percent > 100 => (UNKNOWN, false),
            "raw" => (FREE, percent > 0),
            _ if alpha < largest => (UNKNOWN, false),
            _ if occupancy >= occupied => (OCCUPIED, false),
            _ if occupancy <= free => (FREE, false),
            "scale" => (FREE, true),
            _ => (UNKNOWN, false),
        };
        is_graded |= graded;
        Ok([class])
    };
    let raster = image.convert(job, classify).map_err(unreadable)?;

    if config.grey.is_none() {
        job.notes.push("assumed grey = \"blocked\": unknown cells aren't walkable".into());
    }
    if is_graded {
        job.notes.push(format!(
            "in mode {mode}, cells between free and occupied are plain ground; to grade their cost, \
             add the image with kind = \"cost\""
        ));
    }
    if yaw != 0.0 {
        job.notes.push(format!(
            "warning: the yaw of its origin, {yaw}, is left out, as in Nav2's costmaps"
        ));
    }
    let top_left = [x, y + f64::from(raster.size()[1]) * resolution];
    job.frame = Some(MapFrame { resolution, top_left });
    let legend = [
        (OCCUPIED, config.dark.as_deref().unwrap_or("blocked")),
        (UNKNOWN, config.grey.as_deref().unwrap_or("blocked")),
        (FREE, config.light.as_deref().unwrap_or("ground")),
    ];
    let advice = "no pixel of the ROS map is free: check `negate` and `free_thresh`";
    let data = FlatData::new(raster, legend.map(|(class, name)| (class, name.to_owned())), advice);
    Ok(mask::spaced(data, Some(config.spacing.map_or([resolution; 2], List::numbers))))
}
