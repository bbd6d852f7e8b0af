use super::args::{WorldArgs, threads};
use super::output::{bytes, counted, message};
use anyhow::{Result, bail};
use clap::Args;
use std::io::Write;

/// Check every file and invariant of a world, and that its markers can be reached
#[derive(Args)]
#[command(after_help = "\
Example:
  worldnav verify city")]
pub(super) struct Verify {
    #[command(flatten)]
    world: WorldArgs,
    /// The threads to work on, or 0 for one a core
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = threads)]
    threads: usize,
}

impl Verify {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let (world, folder) = (self.world.open()?, self.world.folder.display());
        if let Err(faults) = world.verify(self.threads) {
            faults.iter().for_each(|fault| message(format_args!("error: {fault}")));
            bail!("{folder} has {}", counted(faults.len() as u64, "fault"));
        }
        let inventory = world.inventory()?;
        let (files, size) = (counted(inventory.files, "file"), bytes(inventory.bytes()));
        Ok(writeln!(out, "{folder} is ok: {files}, {size}")?)
    }
}
