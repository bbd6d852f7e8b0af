//! The commands of the `worldnav` binary.
//!
//! Results go to standard output, and messages and progress to standard error.

mod args;
mod bake;
mod completions;
mod demo;
mod generate;
mod info;
mod output;
mod pack;
mod render;
mod route;
mod run;
mod scen;
mod trace;
mod verify;
mod view;

use anyhow::Result;
use clap::{Parser, Subcommand};
use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

/// Bakes, queries and inspects navigation worlds.
#[derive(Parser)]
#[command(
    name = "worldnav",
    version,
    after_help = "\
Examples:
  worldnav demo
  worldnav bake city.map -o city
  worldnav route city --from 3,4 --to 900,870 --png route.png

Exit status: 0 done (\"unreachable\" is an answer), 1 an error, 2 wrong usage."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Write a trace of the run, for ui.perfetto.dev or chrome://tracing
    #[arg(long, global = true, value_name = "FILE", display_order = 100)]
    trace: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Demo),
    Bake(bake::Bake),
    Generate(generate::Generate),
    Route(route::Route),
    Run(run::Run),
    Scen(scen::Scen),
    Verify(verify::Verify),
    Pack(pack::Pack),
    Info(info::Info),
    Render(render::Render),
    View(view::View),
    Completions(completions::Completions),
}

/// Runs the command that the process's arguments name. Wrong usage ends the process with status 2.
pub fn main() -> ExitCode {
    let Err(error) = Cli::parse().run() else { return ExitCode::SUCCESS };
    // Whoever closed our output, as `head` does, wants to hear no more.
    let kind = error.downcast_ref().map(io::Error::kind);
    if kind != Some(ErrorKind::BrokenPipe) {
        output::message(format_args!("error: {error:#}"));
    }
    ExitCode::FAILURE
}

impl Cli {
    fn run(self) -> Result<()> {
        match self.trace {
            Some(path) => trace::record(&path, || self.command.run()),
            None => self.command.run(),
        }
    }
}

impl Command {
    fn run(self) -> Result<()> {
        let out = &mut io::stdout();
        match self {
            Command::Demo(command) => command.run(out),
            Command::Bake(command) => command.run(out),
            Command::Generate(command) => command.run(out),
            Command::Route(command) => command.run(out),
            Command::Run(command) => command.run(out),
            Command::Scen(command) => command.run(out),
            Command::Verify(command) => command.run(out),
            Command::Pack(command) => command.run(out),
            Command::Info(command) => command.run(out),
            Command::Render(command) => command.run(out),
            Command::View(command) => command.run(out),
            Command::Completions(command) => command.run(out),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::CommandFactory;

    #[test]
    fn every_command_has_examples_that_parse() {
        Cli::command().debug_assert();
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> =
                help.lines().filter(|line| line.starts_with("  worldnav ")).collect();
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            for example in examples {
                let words = example.split_whitespace().take_while(|&word| word != ">");
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
