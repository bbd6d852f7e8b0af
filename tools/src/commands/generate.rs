use super::bake::{Baker, summary};
use crate::generate::Generator;
use crate::generate::valley::{self, Hills, Valley};
use anyhow::{Context, Result, ensure};
use clap::Args;
use nav_hpa::MAX_WORLD_SIDE;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

/// The side of a valley's cells, in metres.
pub(super) const VALLEY_CELL: f64 = 0.25;
/// The height of a valley's largest sample, in metres.
pub(super) const VALLEY_RELIEF: f64 = 200.0;

/// Generate and bake a world with rivers, bridges, roads, swamps and towns
///
/// A seed gives the same world on every machine, and a smaller world is the top left corner of a
/// larger one. Roads and bridges cost 0.8, ground 1 and swamps 3.
///
/// With --valley it is a 3D level in cells of 0.25 m: hills, two-storey houses, bridges, fences,
/// woods and roads, for the profiles default, traveller and cart.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav generate -o land
  worldnav generate -o land --size 16384x8192 --seed 7
  worldnav generate -o valley --valley valley-level")]
pub(super) struct Generate {
    /// The folder to bake into
    #[arg(short, long, value_name = "WORLD")]
    output: PathBuf,
    #[command(flatten)]
    land: LandArgs,
    /// Make a 3D level, and leave its heightmap, mesh, mask and world.toml in this folder
    #[arg(long, value_name = "LEVEL")]
    valley: Option<PathBuf>,
    /// The valley's terrain, in place of noise: a square 16-bit RAW file with a sample a metre
    #[arg(long, value_name = "FILE", requires = "valley")]
    heights: Option<PathBuf>,
    /// The height of the terrain's largest sample
    #[arg(long, value_name = "METRES", requires = "valley", default_value_t = VALLEY_RELIEF,
          value_parser = relief)]
    relief: f64,
    #[command(flatten)]
    baker: Baker,
}

impl Generate {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        if let Some(folder) = &self.valley {
            let level = write_valley(&Valley::new(self.land.seed, self.hills()?), folder)?;
            return self.baker.bake_level(&level, &self.output, out);
        }
        let (began, generator) = (Instant::now(), self.land.generator());
        let report = self.baker.bake(&generator, &generator.spec(), &self.output)?;
        Ok(writeln!(out, "{}", summary(&report, &self.output, began))?)
    }

    fn hills(&self) -> Result<Hills> {
        let ([width, height], cells) = (self.land.size, (1.0 / VALLEY_CELL) as u32);
        let [side, least, most] = [width / cells, *valley::SIDES.start(), *valley::SIDES.end()];
        ensure!(
            width == height && valley::SIDES.contains(&side),
            "a valley is square, with a --size from {} to {}",
            least * cells,
            most * cells
        );
        let Some(path) = &self.heights else {
            return Ok(Hills::random(self.land.seed, side, self.relief));
        };
        let raw = std::fs::read(path).with_context(|| path.display().to_string())?;
        Hills::mirrored(&raw, side, self.relief).with_context(|| {
            format!("{}: {} bytes are no square of 16-bit samples", path.display(), raw.len())
        })
    }
}

/// Returns the path of its world.toml.
pub(super) fn write_valley(valley: &Valley, folder: &Path) -> Result<PathBuf> {
    valley.write(folder, VALLEY_CELL).with_context(|| folder.display().to_string())?;
    Ok(folder.join("world.toml"))
}

#[derive(Args)]
pub(super) struct LandArgs {
    /// The side in cells, or WIDTHxHEIGHT
    #[arg(long, default_value = "4096", value_parser = size)]
    size: [u32; 2],
    /// Picks the world
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u64,
}

impl LandArgs {
    pub(super) fn generator(&self) -> Generator {
        Generator::new(self.seed, self.size[0], self.size[1])
    }
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let (width, height) = text.split_once(['x', 'X', '×', ',']).unwrap_or((text, text));
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_WORLD_SIDE).contains(side));
    let size = side(width).zip(side(height)).map(Into::into);
    size.ok_or_else(|| format!("expected a side from 1 to {MAX_WORLD_SIDE}, or two as in 640x480"))
}

fn relief(text: &str) -> Result<f64, &'static str> {
    let metres = text.parse().ok().filter(|metres| (1.0..=10_000.0).contains(metres));
    metres.ok_or("expected a height from 1 to 10000")
}
