//! Decides what each layer, tile and object of a Tiled map means, and draws it.

use super::blocks;
use super::canvas::{Canvas, Ink, Over};
use super::outline::{self, Outline, Pixel};
use crate::import::error::Result;
use crate::import::load::Job;
use crate::import::names::{IGNORE, NameTable, matches};
use nav_core::Rect;
use std::collections::hash_map::{Entry, HashMap};
use tiled::{
    Layer, LayerTile, LayerType, Map, Object, ObjectShape, Properties, PropertyValue, Tile,
    TileLayer, TileRenderSize, Tileset,
};

const COLLISION_LAYERS: [&str; 9] = [
    "*collision*",
    "*collider*",
    "*obstacle*",
    "collide*",
    "collidable",
    "wall",
    "walls",
    "blocked",
    "solid",
];
const COLLISION_PROPERTIES: [&str; 7] =
    ["collides", "collide", "collision", "collidable", "collider", "solid", "blocked"];

/// What a layer hands down to what it holds.
#[derive(Clone, Copy, Default)]
struct Inherited {
    offset: Pixel,
    /// The terrain of all that it holds, and whether that may open blocked cells.
    stroke: Option<(Ink, Over)>,
}

const BLOCKS: (Ink, Over) = (Ink::BLOCKED, Over::Everything);

/// What the properties of a layer, tile or object say.
#[derive(Default)]
struct Said {
    collides: Option<bool>,
    terrain: Option<(Ink, Over)>,
}

/// What one tile or object draws.
struct Strokes {
    /// Over its whole outline.
    whole: Option<(Ink, Over)>,
    /// Whether its collision shapes block.
    shapes: bool,
}

struct Painter<'a> {
    map: &'a Map,
    canvas: &'a mut Canvas,
    layers: NameTable<'a>,
    properties: Vec<&'a str>,
    tile_shapes: bool,
    /// What blocked cells without being asked to, for the notes.
    reasons: Vec<String>,
    unknown_tile: Option<String>,
}

pub(super) fn draw(map: &Map, job: &mut Job, canvas: &mut Canvas) -> Result<()> {
    let config = job.config;
    let properties = config
        .collision_properties
        .as_ref()
        .map(|names| names.0.iter().map(String::as_str).collect());
    let mut painter = Painter {
        map,
        canvas,
        layers: NameTable::new(&config.layers),
        properties: properties.unwrap_or_else(|| COLLISION_PROPERTIES.into()),
        tile_shapes: config.tile_shapes.unwrap_or(true),
        reasons: Vec::new(),
        unknown_tile: None,
    };
    map.layers().try_for_each(|layer| painter.layer(layer, Inherited::default()))?;
    painter.layers.check_all_found("layers")?;
    if !painter.reasons.is_empty() {
        job.notes.push(format!("took collision from {}", painter.reasons.join(", ")));
    } else if config.layers.is_empty() {
        job.notes.push("found no collision; name the layers that block, as in layers = { Walls = \"blocked\" }".into());
    }
    job.notes.extend(painter.unknown_tile);
    Ok(())
}

impl Painter<'_> {
    fn layer(&mut self, layer: Layer, parent: Inherited) -> Result<()> {
        let offset = [
            parent.offset[0] + f64::from(layer.offset_x),
            parent.offset[1] + f64::from(layer.offset_y),
        ];
        let stroke = match self.layers.terrain(&[&layer.name]) {
            Some(IGNORE) => return Ok(()),
            Some(terrain) => Some((self.canvas.ink(terrain)?, Over::Everything)),
            None => {
                let Said { collides, terrain } = self.by_properties(&layer.properties)?;
                let is_named = collides.is_none() && names_collision(&layer.name);
                if is_named {
                    self.blame(format!("the layer {:?}", layer.name));
                }
                match (collides, parent.stroke) {
                    _ if is_named => Some(BLOCKS),
                    (Some(true), _) | (None, Some((Ink::BLOCKED, _))) => Some(BLOCKS),
                    (_, Some((Ink::BLOCKED, _))) => terrain,
                    (_, inherited) => terrain.or(inherited),
                }
            }
        };
        let inherited = Inherited { offset, stroke };
        match layer.layer_type() {
            LayerType::Group(group) => {
                group.layers().try_for_each(|layer| self.layer(layer, inherited))
            }
            LayerType::Tiles(tiles) => self.tiles(&tiles, inherited),
            LayerType::Objects(objects) => {
                objects.objects().try_for_each(|object| self.object(object, inherited))
            }
            LayerType::Image(_) => Ok(()),
        }
    }

    fn by_properties(&mut self, properties: &Properties) -> Result<Said> {
        let said = self.properties.iter().filter_map(|&name| Some((name, flag(properties, name)?)));
        let walkable = flag(properties, "walkable").map(|walkable| ("walkable", !walkable));
        let collides = said.chain(walkable).max_by_key(|&(_, collides)| collides);
        let terrain = match (collides, property(properties, "terrain")) {
            (Some((name, true)), _) => {
                self.blame(format!("the property {name:?}"));
                None
            }
            (_, Some(PropertyValue::StringValue(terrain))) if !terrain.is_empty() => {
                Some((self.canvas.ink(terrain)?, Over::Walkable))
            }
            _ => None,
        };
        Ok(Said { collides: collides.map(|(_, collides)| collides), terrain })
    }

    /// The properties and class of an `object` go before those of its `tile`.
    fn strokes(
        &mut self,
        object: Option<&Object>,
        tile: Option<&Tile>,
        layer: Inherited,
    ) -> Result<Strokes> {
        // An entry in `layers` overrules a class, and a tile's counts only for an object without one.
        let is_overruled = matches!(layer.stroke, Some((_, Over::Everything)));
        let hands_down = object.is_some_and(|object| object.user_type.is_empty());
        let own = object.map(|object| (&object.properties, object.user_type.as_str()));
        let inherited =
            tile.map(|tile| (&tile.properties, if hands_down { &*tile.user_type } else { "" }));
        let mut said = Said::default();
        for (properties, class) in own.into_iter().chain(inherited) {
            let Said { collides, terrain } = self.by_properties(properties)?;
            said = Said { collides: said.collides.or(collides), terrain: said.terrain.or(terrain) };
            if said.collides.is_none() && !is_overruled && names_collision(class) {
                self.blame(format!("objects of the class {class:?}"));
                said.collides = Some(true);
            }
        }
        let whole = match (layer.stroke, said.collides) {
            (Some((Ink::BLOCKED, _)), _) | (_, Some(true)) => Some(BLOCKS),
            _ => said.terrain.or(layer.stroke),
        };
        let has_shapes = tile.is_some_and(|tile| {
            tile.collision.as_ref().is_some_and(|shapes| !shapes.object_data().is_empty())
        });
        let shapes = self.tile_shapes && has_shapes && said.collides != Some(false);
        if shapes {
            self.blame("the tiles' shapes".into());
        }
        Ok(Strokes { whole, shapes })
    }

    fn tiles(&mut self, tiles: &TileLayer, layer: Inherited) -> Result<()> {
        let grid = [self.map.tile_width, self.map.tile_height].map(f64::from);
        let shifted = |[x, y]: Pixel| [x + layer.offset[0], y + layer.offset[1]];
        let square =
            self.canvas.cover_tile(&outline::mapped(vec![outline::rectangle(grid)], shifted))?;
        let mut stamps = HashMap::new();
        for at in blocks(tiles).into_iter().flat_map(Rect::cells) {
            let Some(tile) = tiles.get_tile(at.x, at.y) else { continue };
            let (whole, shapes) = match stamps.entry((
                tile.tileset_index(),
                tile.id(),
                flips(&tile),
            )) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    if tile.get_tile().is_none() && tile.id() >= tile.get_tileset().tilecount {
                        let warning = format!(
                            "warning: the tile at {at} isn't in its tileset, so it has no collision"
                        );
                        self.unknown_tile.get_or_insert(warning);
                    }
                    let Strokes { whole, shapes } =
                        self.strokes(None, tile.get_tile().as_ref(), layer)?;
                    let shapes = if shapes { shapes_on_grid(&tile, grid) } else { Vec::new() };
                    new.insert((whole, self.canvas.cover_tile(&outline::mapped(shapes, shifted))?))
                }
            };
            let (ink, over) = whole.unwrap_or((Ink::GROUND, Over::Nothing));
            self.canvas.stamp(at, &square, ink, over);
            self.canvas.stamp(at, shapes, Ink::BLOCKED, Over::Everything);
        }
        Ok(())
    }

    fn object(&mut self, object: Object, layer: Inherited) -> Result<()> {
        let placed = object.get_tile();
        let tile = placed.as_ref().and_then(|placed| placed.get_tile());
        let strokes = self.strokes(Some(&object), tile.as_ref(), layer)?;
        let (whole, shapes) = match placed {
            Some(placed) => {
                let flips = [placed.flip_d, placed.flip_h, placed.flip_v];
                let shapes = tile.iter().flat_map(|tile| outline::of_tile(tile, flips)).collect();
                let place = place_tile_object(&object, placed.get_tileset(), tile.as_ref());
                (
                    outline::mapped(vec![outline::rectangle([1.0; 2])], &place),
                    outline::mapped(shapes, &place),
                )
            }
            None => (outline::of_object(&object), Vec::new()),
        };
        let blocks = strokes.shapes.then_some(BLOCKS);
        for (outlines, stroke) in [(whole, strokes.whole), (shapes, blocks)] {
            let Some((ink, over)) = stroke else { continue };
            let outlines =
                outline::mapped(outlines, |[x, y]| [x + layer.offset[0], y + layer.offset[1]]);
            self.canvas
                .cover(&outlines)?
                .into_iter()
                .for_each(|span| self.canvas.draw(span, ink, over));
        }
        Ok(())
    }

    fn blame(&mut self, reason: String) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }
}

fn names_collision(name: &str) -> bool {
    COLLISION_LAYERS.iter().any(|pattern| matches(pattern, name))
}

fn flips(tile: &LayerTile) -> [bool; 3] {
    [tile.flip_d, tile.flip_h, tile.flip_v]
}

/// A tile's image stands on the bottom left corner of its square, and may be larger than it.
fn shapes_on_grid(placed: &LayerTile, grid: Pixel) -> Vec<Outline> {
    let Some(tile) = placed.get_tile() else { return Vec::new() };
    let (tileset, [across, down]) =
        (tile.tileset(), outline::tile_size(tile.tileset(), Some(&tile)));
    let [width, height] = match tileset.tile_render_size {
        TileRenderSize::Grid => grid,
        _ if placed.flip_d => [down, across],
        _ => [across, down],
    };
    let [left, top] = [f64::from(tileset.offset_x), f64::from(tileset.offset_y) + grid[1] - height];
    outline::mapped(outline::of_tile(&tile, flips(placed)), |[x, y]| {
        [left + x * width, top + y * height]
    })
}

/// From shares of a tile object's image to pixels of its layer.
fn place_tile_object(
    object: &Object,
    tileset: &Tileset,
    tile: Option<&Tile>,
) -> impl Fn(Pixel) -> Pixel + use<> {
    let image = outline::tile_size(tileset, tile);
    let size = match object.shape {
        ObjectShape::Rect { width, height } if width > 0.0 && height > 0.0 => {
            [width, height].map(f64::from)
        }
        _ => image,
    };
    let anchor = outline::anchor(tileset.object_alignment);
    let offset = [tileset.offset_x, tileset.offset_y].map(f64::from);
    let place = outline::place(object);
    move |share| {
        place(
            [0, 1]
                .map(|axis| (share[axis] - anchor[axis] + offset[axis] / image[axis]) * size[axis]),
        )
    }
}

/// Of properties that differ only in case, the first in the alphabet counts.
fn property<'a>(properties: &'a Properties, name: &str) -> Option<&'a PropertyValue> {
    let named = properties.iter().filter(|(key, _)| key.eq_ignore_ascii_case(name));
    named.min_by_key(|(key, _)| *key).map(|(_, value)| value)
}

fn flag(properties: &Properties, name: &str) -> Option<bool> {
    match property(properties, name)? {
        PropertyValue::BoolValue(flag) => Some(*flag),
        PropertyValue::IntValue(number) => Some(*number != 0),
        PropertyValue::StringValue(word) => {
            Some(!["false", "no", "0"].contains(&word.to_lowercase().as_str()))
        }
        _ => None,
    }
}
