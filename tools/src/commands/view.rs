use super::args::WorldArgs;
use super::output::message;
use crate::import::read_text;
use crate::view::{self, Scene, Viewer};
use anyhow::{Context, Result, anyhow};
use clap::Args;
use std::fs::File;
use std::io::{ErrorKind, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

/// Explore a world in the browser: routes, obstacles, agents and streaming
///
/// It serves a page on 127.0.0.1 and prints its address. The world's files are never changed.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav view city
  worldnav view city --port 0 --record session.jsonl
  worldnav view city --script bug.jsonl")]
pub(super) struct View {
    #[command(flatten)]
    world: WorldArgs,
    #[command(flatten)]
    port: PortArgs,
    /// A script or recording to replay with Play and Step
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// Write all that is done to a new file, as a script for `worldnav run`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
}

impl View {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let mut viewer = Viewer::new(Scene::open(&self.world.folder, self.world.memory_bytes())?);
        if let Some(path) = &self.script {
            viewer.replay(&read_text(path)?);
        }
        let listener = self.port.listen()?;
        if let Some(path) = &self.record {
            viewer
                .record_to(File::create_new(path).with_context(|| path.display().to_string())?)?;
        }
        serve(listener, viewer, out)
    }
}

#[derive(Args)]
pub(super) struct PortArgs {
    /// The viewer's port on 127.0.0.1, or 0 for any that is free
    #[arg(long, value_name = "N", default_value_t = 8642)]
    port: u16,
}

impl PortArgs {
    pub(super) fn listen(&self) -> Result<TcpListener> {
        let port = self.port;
        TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| match error.kind() {
            ErrorKind::AddrInUse => {
                anyhow!(
                    "port {port} is in use; give another with --port, or 0 for any that is free"
                )
            }
            _ => anyhow!("can't listen on port {port}: {error}"),
        })
    }
}

pub(super) fn serve(listener: TcpListener, viewer: Viewer, out: &mut dyn Write) -> Result<()> {
    writeln!(out, "http://{}/", listener.local_addr()?)?;
    out.flush()?;
    message("Open that address in a browser. Ctrl+C stops the viewer.");
    view::serve(listener, viewer)
}
