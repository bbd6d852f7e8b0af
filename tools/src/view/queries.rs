//! What the page reads: tiles of terrain, shapes, and single cells. None of it is recorded.

use super::{Viewer, backdrop};
use crate::picture::draw_tints;
use anyhow::{Context, Result, ensure};
use nav_agent::debug::{DrawOptions, Drawing, Layer, Style};
use nav_core::{Cell, Grid, Rect};
use nav_stream::{ProfileId, World};
use serde::Deserialize;
use serde_json::{Value, json};

/// The side of a tile, in pixels.
const TILE_SIDE: u32 = 256;
/// The most cells along a tile that has the layer cells or islands, which read every one of them.
const MAX_TINTED_SIDE: u32 = 32 * TILE_SIDE;
/// The most shapes in a reply.
const MAX_SHAPES: usize = 60_000;

/// A region, and how to look at it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Lens {
    area: Rect,
    layers: Vec<String>,
    profile: ProfileId,
    floor: Option<u8>,
    #[serde(default)]
    level: u8,
    islands_of: Option<[Cell; 2]>,
}

impl Lens {
    fn options(&self) -> Result<DrawOptions> {
        let layer =
            |name: &String| Layer::named(name).with_context(|| format!("no layer {name:?}"));
        let layers = self.layers.iter().map(layer).collect::<Result<Vec<_>>>()?;
        let mut options = DrawOptions::new(self.area, layers);
        (options.profile, options.floor, options.level) = (self.profile, self.floor, self.level);
        (options.islands_of, options.load, options.limit) = (self.islands_of, true, MAX_SHAPES);
        Ok(options)
    }
}

/// A PNG of the terrain, under the layers cells and islands.
pub(super) fn tile(world: &World, lens: &Lens) -> Result<Vec<u8>> {
    let (options, side) = (lens.options()?, lens.area.width().max(lens.area.height()));
    let fits = lens.layers.is_empty() || side <= MAX_TINTED_SIDE;
    ensure!(fits, "a tile with layers is at most {MAX_TINTED_SIDE} cells a side");
    let (mut canvas, mut png) = (backdrop(world, &options, TILE_SIDE)?.0, Vec::new());
    draw_tints(&mut canvas, world, &options)?;
    world.trim();
    canvas.write_png(&mut png)?;
    Ok(png)
}

/// A column of cells, and which floor of it is meant: with none, the highest passable one.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Probe {
    x: i32,
    y: i32,
    floor: Option<u8>,
    profile: ProfileId,
    /// If it is impassable, take the nearest passable cell within this many.
    snap: u8,
}

pub(super) fn cell(world: &World, probe: &Probe) -> Result<Value> {
    let (column, mut searcher) = (Cell::new(probe.x, probe.y), world.searcher());
    searcher.set_profile(probe.profile)?;
    let floors: Vec<u8> = searcher.read(|reader| {
        let tile = reader.tile(column.leaf())?;
        Ok((0..tile.layers()).filter(|&floor| tile.is_open(column.on(floor))).collect())
    })?;
    let cell = column.on(probe.floor.or(floors.last().copied()).unwrap_or(0));
    let cell = match probe.snap {
        0 => cell,
        reach => searcher.nearest_passable(cell, reach.into())?.unwrap_or(cell),
    };
    let (cost, surface) =
        searcher.read(|reader| Ok((reader.cost(cell)?, reader.surface(cell)?)))?;
    Ok(json!({
        "cell": cell,
        "floors": floors,
        "terrain": world.spec().terrains.get(usize::from(surface.terrain.0)),
        "cost": cost.map(|cost| cost.to_f64()),
        "height": surface.height,
    }))
}

impl Viewer {
    /// For each style, the ends of its lines and the corners of its quads, as x, y, x, y.
    pub(super) fn shapes(&self, lens: &Lens) -> Result<Value> {
        let mut drawing = Drawing::default();
        self.scene.draw(&mut drawing, &lens.options()?, self.route.is_some())?;
        let per_style = || vec![Vec::new(); Style::ALL.len()];
        let (mut lines, mut quads) = (per_style(), per_style());
        for line in drawing.lines() {
            let (from, to) = (line.from.at, line.to.at);
            lines[line.style as usize].extend([from.x, from.y, to.x, to.y]);
        }
        for quad in drawing.quads() {
            let [first, _, last, _] = quad.corners();
            quads[quad.style as usize].extend([first.x, first.y, last.x, last.y]);
        }
        Ok(json!({ "lines": lines, "quads": quads, "truncated": drawing.is_truncated() }))
    }
}
