use super::args::WorldArgs;
use super::output::bytes;
use anyhow::Result;
use clap::Args;
use std::io::Write;
use std::path::PathBuf;

/// Put a baked world into one file, which opens wherever its folder does
#[derive(Args)]
#[command(after_help = "\
Example:
  worldnav pack city -o city.zip")]
pub(super) struct Pack {
    #[command(flatten)]
    world: WorldArgs,
    /// The file to write: a zip archive without compression
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Pack {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        self.world.open()?.pack(&self.output)?;
        let size = bytes(self.output.metadata()?.len());
        Ok(writeln!(out, "packed {}: {size}", self.output.display())?)
    }
}
