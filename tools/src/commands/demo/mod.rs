//! A tour that needs no data: each scene prints its figures and leaves a picture.

mod bridge;
mod crowd;
mod routes;
mod upstairs;

use super::bake::{Baker, summary};
use super::generate::LandArgs;
use super::output::{percentile, row, save_png, time};
use super::view::PortArgs;
use crate::picture::{Canvas, Floor, draw_terrain};
use crate::view::{Scene, Viewer};
use anyhow::Result;
use clap::Args;
use nav_agent::{AgentEventKind, Event, FrameBudget, Navigator, NavigatorConfig, Threads};
use nav_core::Rect;
use nav_stream::{StreamConfig, World};
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, Instant};

const PICTURE_SIDE: u32 = 1024;
/// The length of a frame, in seconds.
const FRAME: f64 = 1.0 / 30.0;

/// Generate a world, route across it, move a crowd, drop a bridge, and go upstairs in a 3D village
///
/// It prints what each took, and leaves the world and a picture of each scene in a folder.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav demo
  worldnav demo --view
  worldnav demo --size 16384 --seed 7 -o big-demo")]
pub(super) struct Demo {
    /// The folder for the world and the pictures
    #[arg(short, long, value_name = "FOLDER", default_value = "worldnav-demo")]
    output: PathBuf,
    #[command(flatten)]
    land: LandArgs,
    #[command(flatten)]
    baker: Baker,
    /// Then serve the viewer on the demo's world
    #[arg(long)]
    view: bool,
    #[command(flatten)]
    port: PortArgs,
}

impl Demo {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let listener = self.view.then(|| self.port.listen()).transpose()?;
        let (began, generator) = (Instant::now(), self.land.generator());
        let folder = self.output.join("world");
        let report = self.baker.bake(&generator, &generator.spec(), &folder)?;
        writeln!(out, "{}", summary(&report, &folder, began))?;

        let began = Instant::now();
        let world = World::open(&folder)?;
        writeln!(out, "opened it in {}", time(began.elapsed()))?;

        let towns: Vec<_> = generator.towns(world.bounds()).collect();
        let mut stage = Stage { world, out, folder: self.output };
        let route = routes::play(&mut stage, &towns)?;
        crowd::play(&mut stage, route.goal())?;
        bridge::play(&mut stage, route.path())?;
        upstairs::play(&mut stage, &self.baker, self.land.seed)?;
        let Some(listener) = listener else {
            return Ok(writeln!(stage.out, "\nNext, try: worldnav view {}", folder.display())?);
        };
        writeln!(stage.out)?;
        let scene = Scene::open(&folder, StreamConfig::default().memory_bytes)?;
        super::view::serve(listener, Viewer::new(scene), stage.out)
    }
}

/// What the scenes share.
struct Stage<'a> {
    world: World,
    out: &'a mut dyn Write,
    folder: PathBuf,
}

impl Stage<'_> {
    fn title(&mut self, title: impl std::fmt::Display) -> Result<()> {
        Ok(writeln!(self.out, "\n{title}")?)
    }

    fn figure(&mut self, label: &str, value: impl std::fmt::Display) -> Result<()> {
        Ok(row(self.out, &format!("  {label}"), value)?)
    }

    /// The land in `area`, as it is now.
    fn backdrop(&self, area: Rect) -> Result<Canvas> {
        let mut canvas = Canvas::new(area, PICTURE_SIDE)?;
        self.world
            .searcher()
            .read(|reader| draw_terrain(&mut canvas, reader, Floor::HighestPassable))?;
        Ok(canvas)
    }

    fn save(&mut self, canvas: &Canvas, name: &str) -> Result<()> {
        let path = self.folder.join(name);
        save_png(canvas, &path)?;
        self.figure("picture", path.display())
    }
}

/// A game loop in lockstep, so that the demo is the same each time.
struct Game {
    navigator: Navigator,
    frame_times: Vec<Duration>,
}

impl Game {
    fn new(world: &World) -> Result<Self> {
        let navigator = Navigator::new(world.clone(), NavigatorConfig::lockstep(Threads::None))?;
        Ok(Self { navigator, frame_times: Vec::new() })
    }

    /// Runs one frame, and returns what happened to agents in it.
    fn frame(&mut self) -> Result<Vec<AgentEventKind>> {
        let began = Instant::now();
        let events = self.navigator.update(FRAME, FrameBudget::default())?;
        self.frame_times.push(began.elapsed());
        let kinds = events.iter().filter_map(|event| match event {
            Event::Agent(event) => Some(event.kind),
            _ => None,
        });
        Ok(kinds.collect())
    }

    /// The game's time so far, in seconds.
    fn clock(&self) -> f64 {
        self.frame_times.len() as f64 * FRAME
    }
}

fn median_and_tail(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let [median, tail] = [0.5, 0.99].map(|share| percentile(&times, share).unwrap_or_default());
    format!("median {}, p99 {}", time(median), time(tail))
}
