//! What the page reads: tiles of terrain, shapes, and single cells. None of it is recorded.

use super::{Viewer, backdrop};
use crate::picture::{Exposure, Floor, Relief, draw_tints, for_each_surface, stands_on};
use anyhow::{Context, Result, ensure};
use nav_agent::debug::{DrawOptions, Layer, Style};
use nav_core::{Cell, Grid, Obstruction, Rect};
use nav_stream::{Effect, Obstacle, ProfileId, World};
use serde::Deserialize;
use serde_json::{Value, json};

/// The side of a tile, in pixels.
const TILE_SIDE: u32 = 256;
/// The most cells along a tile that has the layer cells or islands, which read every one of them.
const MAX_TINTED_SIDE: u32 = 32 * TILE_SIDE;
/// The most shapes in a reply.
const MAX_SHAPES: usize = 60_000;
/// The most pins in view whose floor is looked up. Each may read a chunk.
const MAX_PINS: usize = 256;

/// What the page means by a layer or a cut. With neither it looks from the sky.
pub(super) fn floor_of(layer: Option<u8>, cut: Option<f32>) -> Floor {
    layer.map(Floor::Layer).or(cut.map(Floor::Cut)).unwrap_or(Floor::TOP)
}

/// A region, and how to look at it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(super) struct Lens {
    area: Rect,
    layers: Vec<String>,
    profile: ProfileId,
    floor: Option<u8>,
    cut: Option<f32>,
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
pub(super) fn tile(world: &World, lens: &Lens) -> Result<(Vec<u8>, Relief)> {
    let (options, side) = (lens.options()?, lens.area.width().max(lens.area.height()));
    let fits = lens.layers.is_empty() || side <= MAX_TINTED_SIDE;
    ensure!(fits, "a tile with layers is at most {MAX_TINTED_SIDE} cells a side");
    let (floor, mut png) = (floor_of(lens.floor, lens.cut), Vec::new());
    let (mut canvas, relief) = backdrop(world, &options, floor, TILE_SIDE)?;
    draw_tints(&mut canvas, world, &options, floor)?;
    world.trim();
    canvas.write_png(&mut png)?;
    Ok((png, relief))
}

/// A column of cells, and which floor of it is meant.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Probe {
    x: i32,
    y: i32,
    floor: Option<u8>,
    cut: Option<f32>,
    profile: ProfileId,
    /// If it is impassable, take the nearest passable cell of its floor within this many.
    snap: u8,
}

pub(super) fn cell(world: &World, probe: &Probe) -> Result<Value> {
    let (column, mut searcher) = (Cell::new(probe.x, probe.y), world.searcher());
    searcher.set_profile(probe.profile)?;
    let facts = searcher.read(|reader| {
        let mut cell = floor_of(probe.floor, probe.cut).shown(reader, column)?;
        if probe.snap > 0 {
            cell = reader.nearest_on_floor(cell, cell.centre(), probe.snap.into())?.unwrap_or(cell);
        }
        let (surface, mut heights) = (reader.surface(cell)?, Vec::new());
        for_each_surface(reader, cell, |_, height| heights.extend(height))?;
        let blocks = |(_, obstacle): &(_, Obstacle)| {
            let mut covers = false;
            obstacle.shape.spans(cell.into(), |_| covers = true);
            covers
                && obstacle.effect == Effect::Block
                && stands_on(obstacle, cell.layer, surface.height)
        };
        let obstruction = reader.obstruction(cell)?.map(|cause| match cause {
            _ if world.obstacles().iter().any(blocks) => "under an obstacle",
            Obstruction::Terrain => "the profile has no cost for this terrain",
            Obstruction::Steep => "too steep",
            Obstruction::Low => "the ceiling is too low",
            Obstruction::Wall => "too near a wall",
            _ if surface.height.is_none() => "too near impassable ground",
            _ => "too near a ledge, a steep face or impassable ground",
        });
        Ok(json!({
            "cell": cell,
            "terrain": world.spec().terrains.get(usize::from(surface.terrain.0)),
            "cost": reader.cost(cell)?.map(|cost| cost.to_f64()),
            "obstruction": obstruction,
            "height": surface.height,
            "heights": heights,
        }))
    });
    Ok(facts?)
}

impl Viewer {
    /// For each style, the ends of its lines and the corners of its quads, as x, y, x, y.
    pub(super) fn shapes(&self, lens: &Lens) -> Result<Value> {
        let floor = floor_of(lens.floor, lens.cut);
        let shapes = self.scene.draw(&lens.options()?, floor, self.route.is_some())?;
        let [mut lines, mut covered, mut quads] =
            [(); 3].map(|()| vec![Vec::new(); Style::ALL.len()]);
        for segment in &shapes.segments {
            let [from, to] = segment.ends;
            let list = if segment.is_covered { &mut covered } else { &mut lines };
            list[segment.style as usize].extend([from.x, from.y, to.x, to.y]);
        }
        for quad in &shapes.quads {
            let [first, _, last, _] = quad.corners();
            quads[quad.style as usize].extend([first.x, first.y, last.x, last.y]);
        }
        Ok(json!({
            "lines": lines, "covered": covered, "quads": quads, "truncated": shapes.is_truncated,
            "pinsElsewhere": self.pins_elsewhere(lens.area, floor)?,
        }))
    }

    /// The markers and the route's ends in `area` that aren't on the floor in view.
    fn pins_elsewhere(&self, area: Rect, floor: Floor) -> Result<Vec<Cell>> {
        let (world, mut found) = (self.scene.scenery(), Vec::new());
        let ends = self.scene.last_route().into_iter().flat_map(|last| last.ends);
        let pins = ends.chain(world.spec().markers.iter().map(|marker| marker.at));
        world.searcher().read(|reader| {
            for pin in pins.filter(|&pin| area.contains(pin)).take(MAX_PINS) {
                found.extend((floor.exposure(reader, pin)? != Exposure::Seen).then_some(pin));
            }
            Ok(())
        })?;
        Ok(found)
    }
}
