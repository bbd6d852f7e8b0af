use super::args::{WorldArgs, threads};
use crate::script::Session;
use anyhow::{Context, Result, ensure};
use clap::Args;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::PathBuf;

/// Run a script or a recording: one JSON op a line, one JSON reply to each
///
/// Each reply is flushed at once, so another program can drive the library through pipes. A bad
/// line gets an error reply and the script goes on; the exit status is then 1.
#[derive(Args)]
#[command(after_help = r#"Examples:
  worldnav run city bug.jsonl --memory-mb 32
  echo '{"op":"route","from":[3,4],"to":[900,870]}' | worldnav run city"#)]
pub(super) struct Run {
    #[command(flatten)]
    world: WorldArgs,
    /// The script [default: standard input]
    script: Option<PathBuf>,
    /// The workers that answer requests, or 0 for no background thread; replies never depend on it
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = threads)]
    threads: usize,
}

impl Run {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let mut session = Session::new(self.world.open()?, self.threads)?;
        let input: Box<dyn BufRead> = match self.script.filter(|path| path != "-") {
            Some(path) => {
                ensure!(!path.is_dir(), "{}: this is a folder, not a script", path.display());
                let file = File::open(&path).with_context(|| path.display().to_string())?;
                Box::new(BufReader::new(file))
            }
            None => Box::new(io::stdin().lock()),
        };
        let failures = session.run(input, out)?;
        ensure!(failures == 0, "{failures} of the script's lines failed; their replies say why");
        Ok(())
    }
}
