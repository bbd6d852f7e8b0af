//! Draws the ground as one profile sees it.

use super::{Canvas, Color, Floor, Key, for_each_surface};
use nav_core::{Cell, CellCost, Dir, Grid, Obstruction, Pause, Rules, Terrain};
use nav_stream::{ProfileId, Reader, WorldSpec};
use serde::Serialize;

/// Ground that is nearer to a wall or an edge than the profile's radius.
const TOO_NARROW: Color = Color([150, 146, 140]);
const TOO_STEEP: Color = Color([168, 128, 118]);
const TOO_LOW: Color = Color([112, 124, 146]);
/// The inside of something solid that the cut goes through.
const ABOVE_CUT: Color = Color([92, 98, 92]);
const SHADOW: Color = Color([60, 105, 55]);
const DEAR: Color = Color([150, 110, 60]);
/// Mixed into every floor that lies above another.
const UPPER_FLOOR: [u8; 4] = [170, 140, 245, 120];
/// Mixed into ground that can't be left to every side, which outlines ledges and steep slopes.
const BRINK: [u8; 4] = [74, 72, 78, 70];
/// The shades of cost, and of slope to either side of level. Few, to keep the palette small.
const SHADES: f64 = 4.0;

/// What a picture's land has beyond a flat map.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Relief {
    /// The most layers in a column.
    pub(crate) layers: u8,
    has_heights: bool,
    /// Whether some upper layer has no height, so that no cut can take it away.
    has_flat_floors: bool,
}

/// Paints all of `canvas` by terrain and cost, lit from the top left where there are heights.
///
/// # Errors
/// As for any read through `reader`.
pub(crate) fn draw_terrain(
    canvas: &mut Canvas,
    reader: &mut Reader,
    floor: Floor,
) -> Result<Relief, Pause> {
    let palette = Palette::new(reader.snapshot().spec(), reader.profile());
    let (mut relief, mut last) = (Relief::default(), None);
    canvas.paint(|column| match last {
        Some((cell, color)) if cell == column => Ok(color),
        _ => {
            relief.note(reader, column)?;
            Ok(last.insert((column, palette.color(reader, floor, column)?)).1)
        }
    })?;
    Ok(relief)
}

/// What the colours of [`draw_terrain`] mean on a flat map, with a profile's costs.
pub(crate) fn terrain_keys(spec: &WorldSpec, profile: ProfileId) -> Vec<Key> {
    let palette = Palette::new(spec, profile);
    let terrains = (0..=u8::MAX).map(Terrain).zip(&spec.terrains).map(|(terrain, name)| {
        let cost = palette.rules.cost(terrain);
        let label = match cost {
            Some(cost) => format!("{name}, cost {}", cost.to_f64()),
            None if terrain == Terrain::BLOCKED => name.clone(),
            None => format!("{name}, impassable"),
        };
        Key::area(&label, palette.flat_color(terrain, cost))
    });
    let others = [
        Key::area("made dearer", by_cost(Color::GROUND, 3.0)),
        Key::area("too near a wall or edge", TOO_NARROW),
    ];
    terrains.chain(others).collect()
}

/// What the colours mean that come with heights and floors.
pub(crate) fn relief_keys() -> [Key; 7] {
    [
        Key::area("too steep", TOO_STEEP),
        Key::area("ceiling too low", TOO_LOW),
        Key::area("brink", Color::GROUND.under(BRINK)),
        Key::area("slope facing top left", lit(Color::GROUND, 0.5)),
        Key::area("slope facing away", lit(Color::GROUND, -0.5)),
        Key::area("upper floor", Color::GROUND.under(UPPER_FLOOR)),
        Key::area("above the cut", ABOVE_CUT),
    ]
}

impl Relief {
    fn note(&mut self, reader: &mut Reader, column: Cell) -> Result<(), Pause> {
        // A picture from afar samples few columns, and might miss a narrow bridge.
        self.layers = self.layers.max(reader.tile(column.leaf())?.layers());
        for_each_surface(reader, column, |layer, height| {
            self.layers = self.layers.max(layer + 1);
            self.has_heights |= height.is_some();
            self.has_flat_floors |= height.is_none() && layer > 0;
        })
    }
}

struct Palette {
    rules: Rules,
    /// By [`Terrain`].
    colors: Vec<Option<Color>>,
    cell_size: f64,
}

impl Palette {
    fn new(spec: &WorldSpec, profile: ProfileId) -> Self {
        let rules = spec.rules(&spec.profiles[profile.index()]);
        let colors = spec.terrains.iter().map(|name| Color::of_terrain(name)).collect();
        Self { rules, colors, cell_size: spec.cell_size }
    }

    fn color(&self, reader: &mut Reader, floor: Floor, column: Cell) -> Result<Color, Pause> {
        let cell = floor.shown(reader, column)?;
        let (surface, cost) = (reader.surface(cell)?, reader.cost(cell)?);
        // The open land of a heightmap is never cut, or a plan of a house would lose its hills.
        if floor.cuts_off(surface.height) && surface.headroom.is_some() {
            return Ok(if cost.is_some() { ABOVE_CUT } else { Color::BLOCKED });
        }
        let color = self.flat_color(surface.terrain, cost);
        match reader.obstruction(cell)? {
            None => {}
            Some(Obstruction::Terrain) => return Ok(color),
            Some(Obstruction::Steep) => return Ok(TOO_STEEP),
            Some(Obstruction::Low) => return Ok(TOO_LOW),
            Some(_) => return Ok(TOO_NARROW),
        }
        let moves = reader.tile(cell.leaf())?.moves(cell);
        // Over a wall, an upper floor is the only surface of its column.
        let is_upper = cell.layer > 0 || moves.steps(cell).any(|(_, next)| next.layer > 0);
        let color = if is_upper { color.under(UPPER_FLOOR) } else { color };
        let Some(height) = surface.height else { return Ok(color) };
        // A cliff's cells may be passable but have no moves, and should not look like open ground.
        if moves.steps(cell).next().is_none() {
            return Ok(TOO_STEEP);
        }
        let mut rise = 0.0;
        for dir in Dir::STRAIGHT {
            let Some(next) = moves.step(cell, dir) else { return Ok(color.under(BRINK)) };
            let other = reader.surface(next)?.height.unwrap_or(height);
            rise += f64::from(dir.dx() + dir.dy()) * f64::from(other - height) / 2.0;
        }
        Ok(lit(color, rise / self.cell_size))
    }

    /// That of a terrain at a cost, or with none of one that the profile can't enter.
    fn flat_color(&self, terrain: Terrain, cost: Option<CellCost>) -> Color {
        let named = self.colors.get(usize::from(terrain.0)).copied().flatten();
        let (Some(usual), Some(cost)) = (self.rules.cost(terrain), cost) else {
            return named.filter(|&color| color != Color::GROUND).unwrap_or(Color::BLOCKED);
        };
        // A terrain with a colour of its own is shaded only for what comes on top of its cost.
        let ratio = cost.to_f64() / named.map_or(1.0, |_| usual.to_f64());
        by_cost(named.unwrap_or(Color::GROUND), ratio)
    }
}

fn by_cost(color: Color, ratio: f64) -> Color {
    let shade = (ratio.max(1.0 / ratio).log2().ceil() / SHADES).min(1.0);
    color.mixed(if ratio > 1.0 { DEAR } else { Color::WHITE }, 0.8 * shade)
}

/// `color` on ground that rises by `gradient` towards the bottom right.
fn lit(color: Color, gradient: f64) -> Color {
    let light = (gradient.clamp(-1.0, 1.0) * SHADES).round() / SHADES;
    color.mixed(if light > 0.0 { Color::WHITE } else { SHADOW }, 0.6 * light.abs())
}
