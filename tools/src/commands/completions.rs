use super::Cli;
use anyhow::Result;
use clap::{Args, CommandFactory};
use clap_complete::Shell;
use std::io::Write;

/// Print a completion script for a shell
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav completions bash > ~/.local/share/bash-completion/completions/worldnav
  worldnav completions fish > ~/.config/fish/completions/worldnav.fish")]
pub(super) struct Completions {
    shell: Shell,
}

impl Completions {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        // clap_complete panics if a write fails, so it gets a buffer.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "worldnav", &mut script);
        Ok(out.write_all(&script)?)
    }
}
