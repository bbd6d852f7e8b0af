use super::args::{ModeArg, WorldArgs, cell, numbers};
use super::output::{count, counted, list, row, save_png, time};
use crate::picture::{Canvas, Color, draw_mark, draw_route, draw_terrain, frame, line_width};
use crate::script::{Answer, Place, RouteOp, Router, Stopwatch};
use anyhow::Result;
use clap::Args;
use nav_stream::World;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

const PICTURE_SIDE: u32 = 1536;

/// Find one route
///
/// A place is a cell (X,Y or X,Y,LAYER), a position in the engine's coordinates (engine:X,Y,Z),
/// or one of the world's markers (marker:NAME).
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav route city --from 3,4 --to 900,870 --png route.png
  worldnav route city --from -20,4 --to marker:harbour --profile cart --json
  worldnav route castle --from engine:1.5,0,-7 --to engine:30,12.5,8 --smooth")]
pub(super) struct Route {
    #[command(flatten)]
    world: WorldArgs,
    /// The start
    #[arg(long, value_name = "X,Y", value_parser = place, allow_hyphen_values = true)]
    from: Place,
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = place, allow_hyphen_values = true)]
    to: Place,
    /// How much of the route to work out, and how well
    #[arg(long, value_enum, default_value_t)]
    mode: ModeArg,
    /// The kind of agent [default: default]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// If the goal can't be reached, go to the nearest cell that can
    #[arg(long)]
    partial: bool,
    /// Also give the any-angle path
    #[arg(long)]
    smooth: bool,
    /// Also give the path in the engine's coordinates, as an engine:X,Y,Z place does
    #[arg(long)]
    engine: bool,
    /// Print the reply of the script op `route`
    #[arg(long)]
    json: bool,
    /// Draw the route and the land round it
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

impl Route {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let world = self.world.open()?;
        let op = RouteOp {
            from: self.from,
            to: Some(self.to),
            goals: None,
            mode: Some(self.mode.into()),
            profile: self.profile,
            partial: Some(self.partial),
            smooth: Some(self.smooth),
            engine: Some(self.engine),
        };
        let (mut router, mut spent) = (Router::new(&world), Stopwatch::default());
        let answer = router.route(&op, &mut spent)?;
        if let Some(path) = &self.png {
            save_png(&draw(&world, &answer)?, path)?;
        }
        if self.json {
            let name = |link| world.link(link).and_then(|link| link.name);
            writeln!(out, "{}", answer.reply(name).timed(spent.0))?;
        } else {
            print(out, &answer, spent.0)?;
        }
        Ok(())
    }
}

fn print(out: &mut dyn Write, answer: &Answer, spent: Duration) -> io::Result<()> {
    let (route, path) = (answer.route, answer.route.path());
    row(out, "status", answer.status)?;
    if route.status().has_route() {
        let kind = if route.is_complete() { "" } else { " (estimated)" };
        row(out, "cost", format!("{:.3}{kind}", route.cost()))?;
        row(out, "steps", count(path.steps()))?;
    }
    let (expanded, chunks) = (count(route.expanded()), counted(answer.chunks_loaded, "chunk"));
    row(out, "search", format!("{}, {expanded} expanded, {chunks} loaded", time(spent)))?;
    let stretches = path.waypoints().iter().map(|waypoint| match waypoint.link {
        Some(_) => format!("link {}", waypoint.cell),
        None => waypoint.cell.to_string(),
    });
    list(out, "path", " ", stretches)?;
    if !route.is_complete() {
        list(out, "waypoints", " ", route.waypoints().map(|cell| cell.to_string()))?;
    }
    let corners = answer.corners.into_iter().flatten();
    list(out, "points", " ", corners.map(|corner| format!("[{}, {}]", corner.at.x, corner.at.y)))?;
    let positions = answer.positions.into_iter().flatten();
    list(out, "positions", " ", positions.map(|[x, y, z]| format!("[{x:.3}, {y:.3}, {z:.3}]")))
}

fn draw(world: &World, answer: &Answer) -> Result<Canvas> {
    let cells = answer.route.waypoints().chain([answer.from, answer.to]);
    let mut canvas = Canvas::new(frame(cells, world.bounds()), PICTURE_SIDE)?;
    let mut searcher = world.searcher();
    searcher.set_profile(answer.profile)?;
    searcher.read(|reader| draw_terrain(&mut canvas, reader, None))?;
    match answer.corners {
        Some(corners) if answer.route.is_complete() => {
            canvas.polyline(
                corners.iter().map(|corner| corner.at),
                line_width(&canvas),
                Color::ROUTE,
            );
        }
        _ => draw_route(&mut canvas, answer.route),
    }
    draw_mark(&mut canvas, answer.from.centre(), Color::START);
    draw_mark(&mut canvas, answer.to.centre(), Color::ROUTE);
    Ok(canvas)
}

fn place(text: &str) -> Result<Place, &'static str> {
    if let Some(name) = text.strip_prefix("marker:") {
        return Ok(Place::Marker(name.to_owned()));
    }
    if let Some(position) = text.strip_prefix("engine:") {
        let finite = numbers(position).filter(|axes: &Vec<f64>| axes.iter().all(|v| v.is_finite()));
        let position = finite.and_then(|axes| axes.try_into().ok());
        return position.map(Place::Engine).ok_or("expected engine:X,Y,Z");
    }
    let expected =
        "expected a cell as whole numbers X,Y or X,Y,LAYER, or engine:X,Y,Z, or marker:NAME";
    cell(text).map(Place::Cell).ok_or(expected)
}
