use super::args::{ModeArg, WorldArgs, numbers};
use super::output::{count, message, save_png};
use crate::import::read_text;
use crate::picture::{
    Canvas, Color, Floor, Key, MAX_SIDE, add_legend, covered_key, draw_mark, draw_shapes,
    draw_tints, relief_keys, terrain_keys,
};
use crate::script::find_profile;
use crate::view::{Scene, backdrop};
use anyhow::{Result, ensure};
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use nav_agent::debug::{DrawOptions, Layer, Style};
use nav_core::{Cell, MAX_LAYERS, Rect};
use nav_hpa::{ClusterId, Mode, Status};
use serde_json::json;
use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;

/// Unless a level is given, it is the lowest whose clusters are this many pixels wide.
const CLUSTER_PIXELS: f64 = 64.0;

/// Draw a world, or a region of it, as a PNG with a legend
///
/// The layers lie on the terrain. If the route's goal is unreachable, the islands of its start and
/// its goal are shown.
#[derive(Args)]
#[command(after_help = "\
Examples:
  worldnav render city -o city.png
  worldnav render city -o graph.png --region 0,0,255,255 --layers portals,edges
  worldnav render city -o route.png --from 3,4 --to 900,870 --layers routes,search,chunks
  worldnav render castle -o bug.png --script bug.jsonl --cut 4.5 --profile cart")]
pub(super) struct Render {
    #[command(flatten)]
    world: WorldArgs,
    /// The picture to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    /// The first and last cell to show [default: the whole world]
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_parser = region, allow_hyphen_values = true)]
    region: Option<Rect>,
    /// The longest side in pixels, without the legend
    #[arg(long, value_name = "N", default_value = "1024", value_parser = size)]
    size: u32,
    /// What to draw on the terrain
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        value_parser = layer(),
        default_value = "obstacles,links,routes,agents"
    )]
    layers: Vec<Layer>,
    /// The one layer of surfaces to show [default: the highest passable one of each cell]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(..i64::from(MAX_LAYERS)))]
    floor: Option<u8>,
    /// Take away all floors above this height
    #[arg(long, value_name = "METRES", value_parser = height, allow_hyphen_values = true, conflicts_with = "floor")]
    cut: Option<f32>,
    /// The kind of agent [default: default]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// The level of portals and edges, from 0 [default: one that suits the scale]
    #[arg(long, value_name = "N")]
    level: Option<u8>,
    /// Run a script or recording first, and show how it ends
    #[arg(long, value_name = "FILE")]
    script: Option<PathBuf>,
    /// The start of a route to show, as X,Y or X,Y,LAYER
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true, requires = "to")]
    from: Option<Cell>,
    /// Its goal
    #[arg(long, value_name = "X,Y", value_parser = cell, allow_hyphen_values = true, requires = "from")]
    to: Option<Cell>,
    /// How much of it to work out
    #[arg(long, value_enum, default_value_t)]
    mode: ModeArg,
}

impl Render {
    pub(super) fn run(self, out: &mut dyn Write) -> Result<()> {
        let scene = self.stage()?;
        let mut options = self.options(&scene)?;
        let floor = self.floor.map(Floor::Layer).or(self.cut.map(Floor::Cut));
        let floor = floor.unwrap_or(Floor::HighestPassable);
        let (mut canvas, relief) = backdrop(scene.scenery(), &options, floor, self.size)?;
        let highest = relief.layers.saturating_sub(1);
        if let Some(floor) = self.floor.filter(|&floor| floor > highest) {
            message(format_args!(
                "warning: floor {floor} is empty; the highest in this picture is floor {highest}"
            ));
        }
        let is_wide = |&level: &u8| {
            f64::from(ClusterId { level, x: 0, y: 0 }.side()) * canvas.scale() >= CLUSTER_PIXELS
        };
        let top = scene.scenery().layout().top();
        options.level = self.level.or((0..top).find(is_wide)).unwrap_or(top - 1);
        ensure!(options.level <= top, "the world's levels are 0 to {top}");

        let mut keys = terrain_keys(scene.scenery().spec(), options.profile);
        keys.extend(relief_keys());
        keys.retain(|key| canvas.has(key.color));
        keys.extend(draw_layers(&mut canvas, &scene, &options, floor)?);
        if let Some(last) = scene.last_route() {
            draw_mark(&mut canvas, last.ends[0].centre(), Color::START);
            draw_mark(&mut canvas, last.ends[1].centre(), Color::ROUTE);
        }
        let caption = caption(&scene, &options, self.cut, canvas.scale());
        add_legend(&mut canvas, &caption, &keys);
        save_png(&canvas, &self.output)?;
        let [width, height] = canvas.size();
        Ok(writeln!(out, "wrote {}: {width} × {height} pixels", self.output.display())?)
    }

    fn stage(&self) -> Result<Scene> {
        let mut scene = Scene::open(&self.world.folder, self.world.memory_bytes())?;
        if let Some(path) = &self.script {
            let warn = |error| message(format_args!("warning: {}: {error:#}", path.display()));
            scene.execute_all(&read_text(path)?, warn);
        }
        if let Some(ends) = self.from.zip(self.to) {
            let [from, to] = [ends.0, ends.1].map(|cell| (cell.x, cell.y, cell.layer));
            let (mode, profile) = (Mode::from(self.mode), &self.profile);
            let op =
                json!({ "op": "route", "from": from, "to": to, "mode": mode, "profile": profile });
            scene.execute(&op.to_string())?;
        }
        scene.catch_up()?;
        Ok(scene)
    }

    fn options(&self, scene: &Scene) -> Result<DrawOptions> {
        let (world, bounds) = (scene.scenery(), scene.scenery().bounds());
        let (area, Rect { x0, y0, x1, y1 }) = (self.region.unwrap_or(bounds), bounds);
        let is_inside = area.intersection(bounds).is_some();
        ensure!(is_inside, "the region lies outside the world, which is {x0},{y0},{x1},{y1}");
        let cut_off = scene.last_route().filter(|last| last.route.status() == Status::Unreachable);
        let layers = self.layers.iter().copied().chain(cut_off.as_ref().map(|_| Layer::Islands));
        let mut options = DrawOptions::new(area, layers);
        options.profile = match (&self.profile, scene.last_route()) {
            (None, Some(last)) => last.profile,
            (name, _) => find_profile(world.spec(), name.as_deref())?,
        };
        (options.floor, options.load) = (self.floor, true);
        options.islands_of = cut_off.map(|last| last.ends);
        Ok(options)
    }
}

/// Draws each layer over the one before, and returns their entries for the legend.
fn draw_layers(
    canvas: &mut Canvas,
    scene: &Scene,
    options: &DrawOptions,
    floor: Floor,
) -> Result<Vec<Key>> {
    let styles = || Style::ALL.iter().copied().filter(|it| options.layers.contains(it.layer()));
    canvas.reserve(styles().map(|style| Key::from(style).color));
    canvas.reserve([covered_key().color, Color::WHITE, Color::START, Color::ROUTE]);
    draw_tints(canvas, scene.scenery(), options, floor)?;
    let is_tint = |style: &Style| match style.layer() {
        Layer::Islands => (*style == Style::Island) == options.islands_of.is_none(),
        layer => layer == Layer::Cells,
    };
    let mut used: BTreeSet<_> = styles().filter(is_tint).collect();
    let (mut part, mut has_covered) = (*options, false);
    for layer in options.layers.iter() {
        part.layers = [layer].into_iter().collect();
        let shapes = scene.draw(&part, floor, true)?;
        if shapes.is_truncated {
            let name = layer.name();
            message(format_args!("warning: the layer {name} is cut short; draw a smaller region"));
        }
        draw_shapes(canvas, &shapes);
        used.extend(shapes.quads.iter().map(|quad| quad.style));
        used.extend(shapes.segments.iter().map(|segment| segment.style));
        has_covered |= shapes.segments.iter().any(|segment| segment.is_covered);
    }
    Ok(used.into_iter().map(Key::from).chain(has_covered.then(covered_key)).collect())
}

fn caption(scene: &Scene, options: &DrawOptions, cut: Option<f32>, scale: f64) -> Vec<String> {
    let (spec, Rect { x0, y0, x1, y1 }) = (scene.scenery().spec(), options.area);
    let scale = match scale {
        1.0.. => format!("{scale} px a cell"),
        _ => format!("{:.0} cells a px", 1.0 / scale),
    };
    let mut title = format!("{:.40}: [{x0}, {y0}] to [{x1}, {y1}], {scale}", spec.name);
    if options.profile.index() > 0 {
        title += &format!(", profile {:.24}", spec.profiles[options.profile.index()].name);
    }
    title.extend(options.floor.map(|floor| format!(", floor {floor}")));
    title.extend(cut.map(|cut| format!(", cut at {cut} m")));
    if options.layers.contains(Layer::Portals) || options.layers.contains(Layer::Edges) {
        title += &format!(", level {}", options.level);
    }
    let route = scene.last_route().map(|last| {
        let (route, [from, to]) = (last.route, last.ends);
        let outcome = match route.status() {
            _ if !route.is_complete() => format!("estimated cost {:.0}", route.cost()),
            status if status.has_route() => format!("cost {:.1}", route.cost()),
            status => json!(status).as_str().unwrap_or_default().replace('_', " "),
        };
        format!("route {from} to {to}: {outcome}, {} expanded", count(route.expanded()))
    });
    [title].into_iter().chain(route).collect()
}

fn layer() -> impl TypedValueParser<Value = Layer> {
    PossibleValuesParser::new(Layer::ALL.iter().map(|layer| layer.name()))
        .try_map(|name| Layer::named(&name).ok_or("no such layer"))
}

fn region(text: &str) -> Result<Rect, &'static str> {
    match numbers(text).as_deref() {
        Some(&[x0, y0, x1, y1]) => Ok(Rect::spanning(Cell::new(x0, y0), Cell::new(x1, y1))),
        _ => Err("expected two corners as whole numbers X0,Y0,X1,Y1"),
    }
}

fn cell(text: &str) -> Result<Cell, &'static str> {
    super::args::cell(text).ok_or("expected a cell as whole numbers X,Y or X,Y,LAYER")
}

fn height(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|height: &f32| height.is_finite()).ok_or("expected a height in metres")
}

fn size(text: &str) -> Result<u32, String> {
    let side = text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    side.ok_or_else(|| format!("a picture's side must be from 1 to {MAX_SIDE} pixels"))
}
