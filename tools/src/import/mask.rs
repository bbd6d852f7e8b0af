//! Images that say where one can walk, on what, or at what cost.

use super::config::{Channel, Color, List};
use super::error::{Result, ensure};
use super::flat::{FlatData, KEEP};
use super::image::{Image, Pixel, level};
use super::job::Job;
use super::raster::{Raster, window};
use super::stack::{Digest, Source, Underlay};
use super::text;
use nav_core::{Cell, Patch, Rect, Terrain};

/// The highest factor that a cell's surcharge can hold.
const MAX_FACTOR: f64 = 650.0;
const DEFAULT_GREY: [u8; 2] = [64, 229];
const DEFAULT_COSTS: [f64; 2] = [10.0, 1.0];

/// The percentage by which a cost is raised to `factor` times itself.
pub(super) fn surcharge(factor: f64) -> Result<u16> {
    ensure!(
        (1.0..=MAX_FACTOR).contains(&factor),
        "a cost factor of {factor} is outside 1 to {MAX_FACTOR}; for cheaper ground, use a terrain \
         with a cost below 1"
    );
    Ok(((factor - 1.0) * 100.0).round() as u16)
}

/// Gives the pixels of a mask their size in metres.
pub(super) fn spaced(mut data: FlatData, spacing: Option<[f64; 2]>) -> FlatData {
    let walls = data.legend.iter().filter(|(_, name)| name == "blocked").map(|&(class, _)| class);
    data.raster = data.raster.spaced(spacing, walls.collect());
    data
}

/// An image with the way to read its pixels as values from 0 to 255.
struct Shades {
    largest: u16,
    bytes: Vec<u8>,
    channel: Option<Channel>,
}

impl Shades {
    fn open(job: &Job) -> Result<(Image, Self)> {
        let image = Image::open(job.path)?;
        let largest = u32::from(image.largest);
        let bytes = (0..=largest).map(|sample| ((sample * 255 + largest / 2) / largest) as u8);
        let shades =
            Self { largest: image.largest, bytes: bytes.collect(), channel: job.config.channel };
        Ok((image, shades))
    }

    /// None for a pixel that is more than half transparent, unless a channel was chosen: then the
    /// image packs several masks, and alpha is just one of them.
    fn of(&self, pixel: Pixel) -> Option<u8> {
        let shows = self.channel.is_some() || pixel[3] > self.largest / 2;
        shows.then(|| self.bytes[usize::from(level(pixel, self.channel))])
    }
}

pub(super) fn load_occupancy(job: &mut Job) -> Result<FlatData> {
    const DARK: u8 = 0;
    const GREY: u8 = 1;
    const LIGHT: u8 = 2;
    const TRANSPARENT: u8 = 3;
    let config = job.config;
    let threshold = config.threshold.unwrap_or(128);
    let [darkest, lightest] = config.grey_range.map_or(DEFAULT_GREY, |range| range.0);
    ensure!(darkest <= lightest, "grey_range must give the darker value first");
    ensure!(
        config.grey.is_some() || config.grey_range.is_none(),
        "grey_range needs `grey`, a terrain or \"blocked\""
    );
    let classes: [u8; 256] = std::array::from_fn(|shade| match shade as u8 {
        shade if config.grey.is_some() && (darkest..=lightest).contains(&shade) => GREY,
        shade if shade < threshold => DARK,
        _ => LIGHT,
    });
    let (image, shades) = Shades::open(job)?;
    let mut has_holes = false;
    let raster = image.convert(job, |pixel| {
        let class = shades.of(pixel).map_or(TRANSPARENT, |shade| classes[usize::from(shade)]);
        has_holes |= class == TRANSPARENT;
        Ok([class])
    })?;
    if config.threshold.is_none() && config.grey.is_none() && config.dark.is_none() {
        job.notes.push(
            "assumed threshold = 128: darker pixels are blocked, and `grey` isn't set apart".into(),
        );
    }
    if let Some(yaml) = text::sidecar(job.path, &["yaml", "yml"]).filter(|_| config.grey.is_none())
    {
        let yaml = yaml.file_name().unwrap_or_default().display();
        job.notes.push(format!(
            "if this is a ROS map, bake {yaml} instead, which has its scale and thresholds"
        ));
    }
    if has_holes && config.transparent.is_none() {
        job.notes.push(
            "assumed transparent = \"keep\": such pixels stay as they were, or blocked".into(),
        );
    }
    let legend = [
        (DARK, config.dark.as_deref().unwrap_or("blocked")),
        (GREY, config.grey.as_deref().unwrap_or(KEEP)),
        (LIGHT, config.light.as_deref().unwrap_or("ground")),
        (TRANSPARENT, config.transparent.as_deref().unwrap_or(KEEP)),
    ];
    let advice = "in an occupancy mask, dark and transparent pixels aren't walkable: set `threshold`, \
                  `dark` or `transparent`, or kind = \"heightmap\" if the image holds heights";
    let data = FlatData::new(raster, legend.map(|(class, name)| (class, name.to_owned())), advice);
    Ok(spaced(data, config.spacing.map(List::numbers)))
}

pub(super) fn load_terrain(job: &mut Job) -> Result<FlatData> {
    const OTHER: u8 = 254;
    const TRANSPARENT: u8 = 255;
    let config = job.config;
    let colors: Vec<_> = config.colors.keys().copied().collect();
    ensure!(
        (1..=usize::from(OTHER)).contains(&colors.len()),
        "a terrain mask needs 1 to {OTHER} `colors`, such as {{ \"#808080\" = \"road\" }}"
    );
    let (image, shades) = Shades::open(job)?;
    let raster = image.convert(job, |pixel| {
        let color = Color([0, 1, 2].map(|channel| shades.bytes[usize::from(pixel[channel])]));
        match colors.binary_search(&color) {
            _ if shades.of(pixel).is_none() => Ok([TRANSPARENT]),
            Ok(index) => Ok([index as u8]),
            Err(_) if config.other.is_some() => Ok([OTHER]),
            Err(_) => Err(format!(
                "is {color}; add it to `colors`, or set `other` to a terrain or \"keep\""
            )),
        }
    })?;
    let special = [(OTHER, &config.other), (TRANSPARENT, &config.transparent)];
    let special = special.into_iter().filter_map(|(class, name)| Some((class, name.clone()?)));
    let legend = (0..OTHER).zip(config.colors.values().cloned()).chain(special);
    let advice = "a terrain mask paints only what `colors` and `other` name";
    Ok(spaced(FlatData::new(raster, legend, advice), config.spacing.map(List::numbers)))
}

/// A surcharge for each pixel, in two bytes.
pub(super) fn load_costs(job: &mut Job) -> Result<Raster> {
    let [black, white] = job.config.cost_range.map_or(DEFAULT_COSTS, List::numbers);
    if job.config.cost_range.is_none() {
        job.notes.push(format!("assumed cost_range = [{black}, {white}], at black and at white"));
    }
    let (least, most) = (black.min(white), black.max(white));
    surcharge(least).and(surcharge(most))?;
    let factor =
        |shade: u8| (black + (white - black) * f64::from(shade) / 255.0).clamp(least, most);
    let percents =
        (0..=u8::MAX).map(|shade| surcharge(factor(shade))).collect::<Result<Vec<_>>>()?;
    let (image, shades) = Shades::open(job)?;
    let raster = image.convert(job, |pixel| {
        Ok(shades.of(pixel).map_or(0, |shade| percents[usize::from(shade)]).to_le_bytes())
    })?;
    Ok(raster.spaced(job.config.spacing.map(List::numbers), Vec::new()))
}

/// Raises the cost of the cells beneath it on one layer, and opens none of them.
#[derive(Debug)]
pub(super) struct CostMask {
    raster: Raster,
    area: Rect,
    /// Where earlier tiles of its set have raised the cost already.
    shared: Vec<Rect>,
    layer: u8,
    lays_ground: bool,
    settings: u128,
}

impl CostMask {
    /// A mask with nothing beneath it `lays_ground` of its own.
    pub(super) fn new(
        raster: Raster,
        area: Rect,
        shared: Vec<Rect>,
        layer: u8,
        lays_ground: bool,
    ) -> Self {
        let settings = Digest::of_settings(("costs", area, &shared, layer, lays_ground));
        Self { raster, area, shared, layer, lays_ground, settings }
    }
}

impl Source for CostMask {
    fn areas(&self) -> Vec<Rect> {
        vec![self.area]
    }

    fn paint(&self, patch: &mut Patch, _: &mut Underlay) -> Result<()> {
        let Some((cells, samples)) = window(self.area, patch.rect()) else { return Ok(()) };
        self.raster.read(samples, |y, row| {
            for (x, &percent) in (cells.x0..).zip(row.as_chunks().0) {
                let cell = Cell::new(x, self.area.y0 + y).on(self.layer);
                if self.shared.iter().any(|area| area.contains(cell)) {
                    continue;
                }
                let mut surface = patch.get(cell);
                if self.lays_ground {
                    surface.terrain = Terrain::GROUND;
                }
                surface.surcharge = surface.surcharge.saturating_add(u16::from_le_bytes(percent));
                patch.set(cell, surface);
            }
        })
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        if let Some((_, samples)) = window(self.area, area) {
            digest.add(self.settings);
            self.raster.digest(samples, digest);
        }
    }

    fn advice(&self) -> &'static str {
        "a cost mask opens no blocked cell"
    }
}
