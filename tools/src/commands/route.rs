use super::args::{ModeArg, WorldArgs, cell, numbers};
use super::output::{count, counted, list, row, save_png, time};
use crate::picture::{
    Canvas, Color, Floor, draw_mark, draw_route, draw_terrain, frame, line_width, picture_of_path,
};
use crate::script::{
    Answer, PathOp, Place, RouteOp, Router, Stopwatch, find_profile, path_reply, status_name,
};
use anyhow::{Result, ensure};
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
///
/// With a point (point:X,Y,Z) at either end, the answer is the path that a body walks: at any angle,
/// in the engine's coordinates, from exactly there.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav route city --from 3,4 --to 900,870 --png route.png
  worldnav route city --from -20,4 --to marker:harbour --profile cart --json
  worldnav route castle --from point:1.5,0,-7 --to point:30,12.5,8 --follow-ground")]
pub(super) struct Route {
    #[command(flatten)]
    world: WorldArgs,
    /// The start
    #[arg(long, value_name = "X,Y", value_parser = end, allow_hyphen_values = true)]
    from: End,
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = end, allow_hyphen_values = true)]
    to: End,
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
    /// Between points: add enough of them to stay within 0.25 m of the floor
    #[arg(long)]
    follow_ground: bool,
    /// Print the reply of the script op `route`, or between points that of `path`
    #[arg(long)]
    json: bool,
    /// Draw the route and the land round it
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

#[derive(Clone)]
enum End {
    Place(Place),
    Point([f64; 3]),
}

impl Route {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let world = self.world.open()?;
        let (End::Place(from), End::Place(to)) = (self.from.clone(), self.to.clone()) else {
            return self.between_points(&world, out);
        };
        ensure!(!self.follow_ground, "--follow-ground is for a path between points, point:X,Y,Z");
        let op = RouteOp {
            from,
            to: Some(to),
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

    fn between_points(self, world: &World, out: &mut dyn Write) -> Result<()> {
        ensure!(
            matches!(self.mode, ModeArg::Full),
            "--mode is for a route of cells, not of points"
        );
        let mut searcher = world.searcher();
        searcher.set_profile(find_profile(world.spec(), self.profile.as_deref())?)?;
        let mut point = |end: &End| match *end {
            End::Point(point) | End::Place(Place::Engine(point)) => anyhow::Ok(point),
            End::Place(ref place) => {
                let cell = Router::new(world).locate(place, &mut Stopwatch::default())?;
                Ok(searcher.position(cell)?)
            }
        };
        let (from, to) = (point(&self.from)?, point(&self.to)?);
        let (partial, follow_ground) = (Some(self.partial), Some(self.follow_ground));
        let op = PathOp { from, to, profile: self.profile, partial, follow_ground };
        let (mut router, mut spent) = (Router::new(world), Stopwatch::default());
        let path = router.path(&op, &mut spent)?;
        if let Some(file) = &self.png {
            save_png(&picture_of_path(&mut searcher, path, [from, to], PICTURE_SIDE)?, file)?;
        }
        if self.json {
            let reply = path_reply(path, |link| world.link(link).and_then(|link| link.name))?;
            return Ok(writeln!(out, "{}", reply.timed(spent.0))?);
        }
        row(out, "status", status_name(path.status())?)?;
        if path.status().has_route() {
            row(out, "length", format!("{:.3}", path.length()))?;
            row(out, "cost", format!("{:.3}", path.cost()))?;
        }
        row(out, "search", time(spent.0))?;
        Ok(list(out, "points", " ", path.points().iter().map(|point| format!("{point:.3?}")))?)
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
    searcher.read(|reader| draw_terrain(&mut canvas, reader, Floor::HighestPassable))?;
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

fn end(text: &str) -> Result<End, &'static str> {
    let position = |text| {
        let finite = numbers(text).filter(|axes: &Vec<f64>| axes.iter().all(|v| v.is_finite()));
        finite.and_then(|axes| axes.try_into().ok())
    };
    match text.split_once(':') {
        Some(("marker", name)) => Ok(End::Place(Place::Marker(name.to_owned()))),
        Some(("point", axes)) => position(axes).map(End::Point).ok_or("expected point:X,Y,Z"),
        Some(("engine", axes)) => {
            position(axes).map(Place::Engine).map(End::Place).ok_or("expected engine:X,Y,Z")
        }
        _ => cell(text).map(Place::Cell).map(End::Place).ok_or(
            "expected a cell as whole numbers X,Y or X,Y,LAYER, or point:X,Y,Z, engine:X,Y,Z or \
             marker:NAME",
        ),
    }
}
