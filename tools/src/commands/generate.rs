use super::bake::{Baker, summary};
use crate::generate::Generator;
use anyhow::Result;
use clap::Args;
use nav_hpa::MAX_WORLD_SIDE;
use std::io::Write;
use std::path::PathBuf;
use std::time::Instant;

/// Generate and bake a world with rivers, bridges, roads, swamps and towns
///
/// A seed gives the same world on every machine, and a smaller world is the top left corner of a
/// larger one. Roads and bridges cost 0.8, ground 1 and swamps 3.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav generate -o land
  worldnav generate -o land --size 16384x8192 --seed 7")]
pub(super) struct Generate {
    /// The folder to bake into
    #[arg(short, long, value_name = "WORLD")]
    output: PathBuf,
    #[command(flatten)]
    land: LandArgs,
    #[command(flatten)]
    baker: Baker,
}

impl Generate {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let (began, generator) = (Instant::now(), self.land.generator());
        let report = self.baker.bake(&generator, &generator.spec(), &self.output)?;
        Ok(writeln!(out, "{}", summary(&report, &self.output, began))?)
    }
}

#[derive(Args)]
pub(super) struct LandArgs {
    /// The side in cells, or WIDTHxHEIGHT
    #[arg(long, default_value = "4096", value_parser = size)]
    size: [u32; 2],
    /// Picks the world
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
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
