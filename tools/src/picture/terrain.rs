//! Draws the ground as one profile sees it.

use super::{Canvas, Color, Key};
use nav_core::{Cell, CellCost, Grid, MAX_LAYERS, Pause, Rules, Terrain};
use nav_stream::{Reader, WorldSpec};

/// Ground that only a profile's size or climbing rules out.
const OUT_OF_REACH: Color = Color([150, 146, 140]);
const DEAR: Color = Color([150, 110, 60]);
/// Mixed into every floor that lies above another.
const UPPER_FLOOR: [u8; 4] = [120, 110, 200, 90];
/// Mixed into ground that can't be left to every side, which outlines ledges and steep slopes.
const BRINK: [u8; 4] = [74, 72, 78, 70];
/// The shades of cost, and of slope to either side of level. Few, to keep the palette small.
const SHADES: f64 = 4.0;

/// Paints all of `canvas` by terrain and cost, lit from the top left where there are heights.
///
/// It shows one `layer`, or with none the highest passable surface of each column. It returns
/// the most layers that any leaf in the picture has.
///
/// # Errors
/// As for any read through `reader`.
pub(crate) fn draw_terrain(
    canvas: &mut Canvas,
    reader: &mut Reader,
    layer: Option<u8>,
) -> Result<u8, Pause> {
    let mut painter = Painter::new(reader, layer);
    canvas.paint(|column| painter.color(reader, column))?;
    Ok(painter.layers_met)
}

/// As [`draw_terrain`], with whatever is built above `ceiling` metres lifted off, as in a floor plan.
pub(crate) fn draw_cutaway(
    canvas: &mut Canvas,
    reader: &mut Reader,
    ceiling: f64,
) -> Result<(), Pause> {
    let mut painter = Painter { is_cutaway: true, ..Painter::new(reader, None) };
    canvas.paint(|column| {
        let (mut floor, mut top) = (None, f32::NEG_INFINITY);
        for layer in 0..MAX_LAYERS {
            let surface = reader.surface(column.on(layer))?;
            let (height, is_terrain) = (surface.height.unwrap_or(0.0), surface.headroom.is_none());
            if surface.terrain == Terrain::BLOCKED {
                break;
            } else if height > top
                && (f64::from(height) <= ceiling || is_terrain && floor.is_none())
            {
                (floor, top) = (Some(layer), height);
            }
        }
        painter.layer = floor;
        let color = painter.color(reader, column)?;
        Ok(if floor.is_some() { color } else { color.mixed(Color::BLOCKED, 0.7) })
    })
}

/// What the colours of [`draw_terrain`] mean in a world, shades apart.
pub(crate) fn terrain_keys(spec: &WorldSpec) -> Vec<Key> {
    let named = spec.terrains.iter().filter_map(|it| Some(Key::area(it, Color::of_terrain(it)?)));
    let others = [
        Key::area("too narrow or steep", OUT_OF_REACH),
        Key::area("upper floor", Color::GROUND.under(UPPER_FLOOR)),
        Key::area("brink", Color::GROUND.under(BRINK)),
    ];
    named.chain(others).collect()
}

struct Painter {
    rules: Rules,
    /// By [`Terrain`].
    colors: Vec<Option<Color>>,
    cell_size: f64,
    layer: Option<u8>,
    layers_met: u8,
    /// Whether floors under a roof are tinted, rather than upper layers.
    is_cutaway: bool,
}

impl Painter {
    fn new(reader: &Reader, layer: Option<u8>) -> Self {
        let spec = reader.snapshot().spec();
        let rules = spec.rules(&spec.profiles[reader.profile().index()]);
        let colors = spec.terrains.iter().map(|name| Color::of_terrain(name)).collect();
        Self { rules, colors, cell_size: spec.cell_size, layer, layers_met: 0, is_cutaway: false }
    }

    fn color(&mut self, reader: &mut Reader, column: Cell) -> Result<Color, Pause> {
        let tile = reader.tile(column.leaf())?;
        self.layers_met = self.layers_met.max(tile.layers());
        let highest = || (0..tile.layers()).rfind(|&layer| tile.is_open(column.on(layer)));
        let cell = column.on(self.layer.or_else(highest).unwrap_or(0));
        let (cost, moves) = (tile.cost(cell), tile.moves(cell));
        let step = moves.steps(cell).next();
        let sides = moves.steps(cell).filter(|(dir, _)| dir.dx() == 0 || dir.dy() == 0).count();
        let surface = reader.surface(cell)?;
        let mut color = self.flat_color(surface.terrain, cost);
        let is_indoors = surface.headroom.is_some_and(f32::is_finite);
        if cost.is_some() && if self.is_cutaway { is_indoors } else { cell.layer > 0 } {
            color = color.under(UPPER_FLOOR);
        }
        let Some(height) = surface.height else { return Ok(color) };
        // A cliff's cells are passable but have no moves, and should not look like open ground.
        let Some((dir, next)) = step else { return Ok(self.flat_color(surface.terrain, None)) };
        if sides < 4 {
            return Ok(color.under(BRINK));
        }
        let rise = reader.surface(next)?.height.map_or(0.0, |other| f64::from(other - height));
        let facing = f64::from((dir.dx() + dir.dy()).signum()) * rise / self.cell_size;
        let light = (facing.clamp(-1.0, 1.0) * SHADES).round() / SHADES;
        Ok(color.mixed(if light > 0.0 { Color::WHITE } else { Color::BLOCKED }, 0.6 * light.abs()))
    }

    fn flat_color(&self, terrain: Terrain, cost: Option<CellCost>) -> Color {
        let named = self.colors.get(usize::from(terrain.0)).copied().flatten();
        let (Some(usual), Some(cost)) = (self.rules.cost(terrain), cost) else {
            return match self.rules.cost(terrain) {
                Some(_) => OUT_OF_REACH,
                None => named.filter(|&color| color != Color::GROUND).unwrap_or(Color::BLOCKED),
            };
        };
        // A terrain with a colour of its own is shaded only for what comes on top of its cost.
        let ratio = cost.to_f64() / named.map_or(1.0, |_| usual.to_f64());
        let shade = (ratio.max(1.0 / ratio).log2().ceil() / SHADES).min(1.0);
        named
            .unwrap_or(Color::GROUND)
            .mixed(if ratio > 1.0 { DEAR } else { Color::WHITE }, 0.8 * shade)
    }
}
