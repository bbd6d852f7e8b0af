//! Decides what each layer, tile and object of a Tiled map means, and draws it.

use super::canvas::{Canvas, Ink, Over};
use super::outline::{self, Outline, Pixel, View};
use super::properties::{Properties, Said, class_of, name_collides};
use super::tileset::{Tile, Tilesets};
use super::{Map, document};
use crate::import::error::{Result, fault};
use crate::import::job::Job;
use crate::import::names::{IGNORE, NameTable};
use crate::import::text;
use crate::import::xml::Element;
use nav_core::Rect;
use std::collections::BTreeSet;
use std::collections::hash_map::{Entry, HashMap};
use std::rc::Rc;

type Stroke = (Ink, Over);

const BLOCKS: Stroke = (Ink::BLOCKED, Over::Everything);

/// What a layer hands down to what it holds.
#[derive(Clone, Copy, Default)]
struct Inherited {
    /// On the screen.
    offset: Pixel,
    /// The terrain of all that it holds, and whether that may open blocked cells.
    stroke: Option<Stroke>,
}

/// What one tile or object draws.
struct Strokes {
    /// Over its whole outline.
    whole: Option<Stroke>,
    /// Whether its collision shapes block.
    shapes: bool,
}

struct Painter<'a> {
    map: &'a Map,
    canvas: &'a mut Canvas,
    layers: NameTable<'a>,
    properties: Properties<'a>,
    tile_shapes: bool,
    /// Each template's object and tileset.
    templates: HashMap<String, Rc<(Element, Tilesets)>>,
    /// What blocked cells without being asked to, for the notes.
    reasons: Vec<String>,
    undefined_classes: BTreeSet<String>,
    warning: Option<String>,
}

pub(super) fn draw(map: &Map, job: &mut Job, canvas: &mut Canvas) -> Result<()> {
    let config = job.config;
    let mut painter = Painter {
        map,
        canvas,
        layers: NameTable::new(&config.layers),
        properties: Properties::new(job),
        tile_shapes: config.tile_shapes.unwrap_or(true),
        templates: HashMap::new(),
        reasons: Vec::new(),
        undefined_classes: BTreeSet::new(),
        warning: None,
    };
    painter.group(&map.root, Inherited::default())?;
    painter.layers.check_all_found("layers", &mut job.notes)?;
    if !painter.reasons.is_empty() {
        job.notes.push(format!("took collision from {}", painter.reasons.join(", ")));
    } else if config.layers.is_empty() {
        job.notes.push("found no collision; name the layers that block, as in layers = { Walls = \"blocked\" }".into());
    }
    if painter.properties.project.is_none() && !painter.undefined_classes.is_empty() {
        let classes: Vec<_> = painter.undefined_classes.iter().take(20).collect();
        job.notes.push(format!(
            "found no .tiled-project in its folder or above, so the classes {classes:?} have no default properties"
        ));
    }
    job.notes.extend(painter.warning);
    Ok(())
}

impl Painter<'_> {
    fn group(&mut self, group: &Element, inherited: Inherited) -> Result<()> {
        let is_layer = |child: &&Element| {
            ["layer", "objectgroup", "group", "imagelayer"].contains(&child.name.as_str())
        };
        let mut layers = group.children.iter().filter(is_layer);
        layers
            .try_for_each(|layer| self.layer(layer, inherited).map_err(|error| layer.blame(error)))
    }

    fn layer(&mut self, layer: &Element, parent: Inherited) -> Result<()> {
        let name = layer.get("name").unwrap_or_default();
        let stroke = match self.layers.terrain(&[name]) {
            Some(IGNORE) => return Ok(()),
            _ if layer.name == "imagelayer" => {
                if name_collides(name) == Some(true) {
                    self.warning.get_or_insert(format!(
                        "warning: the layer {name:?} is an image, which isn't opened; add it as a mask"
                    ));
                }
                return Ok(());
            }
            Some(terrain) => Some((self.canvas.ink(terrain)?, Over::Everything)),
            None => {
                let class = class_of(layer);
                let said = self.properties.of(layer).or(self.defaults_of(class));
                let named = name_collides(name).or(name_collides(class));
                let guess = named.map(|collides| (collides, format!("the layer {name:?}")));
                let (collides, terrain) = self.settle(said, guess)?;
                match (collides, parent.stroke) {
                    (Some(true), _) | (None, Some((Ink::BLOCKED, _))) => Some(BLOCKS),
                    (_, Some((Ink::BLOCKED, _))) => terrain,
                    (_, inherited) => terrain.or(inherited),
                }
            }
        };
        let [x, y]: Pixel = layer.pair(["offsetx", "offsety"])?;
        let inherited = Inherited { offset: [parent.offset[0] + x, parent.offset[1] + y], stroke };
        match layer.name.as_str() {
            "group" => self.group(layer, inherited),
            "layer" => self.tiles(layer, inherited),
            _ => layer.all("object").try_for_each(|object| {
                self.object(object, inherited).map_err(|error| object.blame(error))
            }),
        }
    }

    fn defaults_of(&mut self, class: &str) -> Said {
        let defaults = self.properties.of_class(class);
        if defaults.is_none() && !class.is_empty() && name_collides(class).is_none() {
            self.undefined_classes.insert(class.into());
        }
        defaults.unwrap_or_default()
    }

    /// Whether something collides, and its terrain. Where `said` leaves the first open, a name's
    /// `guess` decides.
    fn settle(
        &mut self,
        said: Said,
        guess: Option<(bool, String)>,
    ) -> Result<(Option<bool>, Option<Stroke>)> {
        match said
            .collides
            .map(|(collides, name)| (collides, format!("the property {name:?}")))
            .or(guess)
        {
            Some((true, reason)) => {
                self.blame(reason);
                Ok((Some(true), None))
            }
            verdict => {
                if let Some(terrain) = said.terrain.as_deref().filter(|name| text::is_garbled(name))
                {
                    return Err(fault!("the terrain {terrain:?} {}", text::NOT_UTF8));
                }
                let ink = said.terrain.map(|terrain| self.canvas.ink(&terrain)).transpose()?;
                Ok((verdict.map(|_| false), ink.map(|ink| (ink, Over::Walkable))))
            }
        }
    }

    /// As in Tiled, an object's properties go before its tile's, and those before its class's. An
    /// object without a class has its tile's.
    fn strokes(
        &mut self,
        object: Option<&Element>,
        tile: Option<Tile>,
        layer: Inherited,
    ) -> Result<Strokes> {
        let owners = [object, tile.and_then(|tile| tile.element)];
        let [own_class, tile_class] = owners.map(|owner| owner.map_or("", class_of));
        let [own, mut of_tile] =
            owners.map(|owner| owner.map(|it| self.properties.of(it)).unwrap_or_default());
        let class = if own_class.is_empty() { tile_class } else { own_class };
        let defaults = self.defaults_of(class);
        // An entry in `layers` overrules the name of a class.
        let is_overruled = matches!(layer.stroke, Some((_, Over::Everything)));
        let guess = name_collides(class).filter(|_| !is_overruled && defaults.collides.is_none());
        if guess.is_some() && !own_class.is_empty() {
            of_tile.collides = None;
        }
        let guess = guess.map(|collides| (collides, format!("the class {class:?}")));
        let (collides, terrain) = self.settle(own.or(of_tile).or(defaults), guess)?;
        let whole = match (layer.stroke, collides) {
            (Some((Ink::BLOCKED, _)), _) | (_, Some(true)) => Some(BLOCKS),
            _ => terrain.or(layer.stroke),
        };
        let shapes = self.tile_shapes
            && collides != Some(false)
            && tile.is_some_and(|tile| tile.has_shapes());
        if shapes {
            self.blame("the tiles' shapes".into());
        }
        Ok(Strokes { whole, shapes })
    }

    fn tiles(&mut self, element: &Element, layer: Inherited) -> Result<()> {
        let mut stamps = HashMap::new();
        for block in self.map.blocks(element)? {
            for (at, id) in block.tiles()? {
                let (whole, footprint, shapes) = match stamps.entry(id) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let tile = self.map.tilesets.tile(id)?;
                        if !tile.is_some_and(|tile| tile.is_in_its_set()) {
                            let warning = format!(
                                "warning: the tile at {at} isn't in its tileset, so it has no collision"
                            );
                            self.warning.get_or_insert(warning);
                        }
                        new.insert(self.stamp(tile, layer)?)
                    }
                };
                let (ink, over) = whole.unwrap_or((Ink::GROUND, Over::Nothing));
                self.canvas.stamp(at, footprint, ink, over);
                self.canvas.stamp(at, shapes, Ink::BLOCKED, Over::Everything);
            }
        }
        Ok(())
    }

    /// What `tile` draws at tile 0, 0: a stroke, the cells of that stroke, and those of its shapes.
    fn stamp(
        &mut self,
        tile: Option<Tile>,
        layer: Inherited,
    ) -> Result<(Option<Stroke>, Vec<Rect>, Vec<Rect>)> {
        let view @ View { tile: grid, .. } = self.map.view;
        let Strokes { whole, shapes } = self.strokes(None, tile, layer)?;
        let [corner, size] = tile.map_or(Ok([[0.0; 2], grid]), |tile| tile.frame_on_layer(grid))?;
        let footprint = view.footprint_on_layer([corner, size], self.canvas.cell_size());
        let shapes = tile.filter(|_| shapes).map_or(Ok(Vec::new()), |tile| tile.shapes())?;
        let left = if view.is_isometric { corner[0] - grid[0] / 2.0 } else { corner[0] };
        let shapes =
            outline::mapped(shapes, |[x, y]| [left + x * size[0], corner[1] + y * size[1]]);
        let [footprint, shapes] =
            [vec![footprint], shapes].map(|it| self.canvas.cover_tile(&self.on_grid(it, layer)));
        Ok((whole, footprint?, shapes?))
    }

    fn object(&mut self, own: &Element, layer: Inherited) -> Result<()> {
        let template = own.get("template").map(|_| self.template(own)).transpose()?;
        let merged = template.as_deref().map(|(template, _)| {
            let mut merged = own.clone();
            merged.attributes.extend_from_slice(&template.attributes);
            merged.children.extend_from_slice(&template.children);
            merged
        });
        let (object, map) = (merged.as_ref().unwrap_or(own), self.map);
        let tilesets = template
            .as_deref()
            .filter(|_| own.get("gid").is_none())
            .map_or(&map.tilesets, |it| &it.1);
        let tile = object.number("gid")?.map(|id| tilesets.tile(id)).transpose()?.flatten();
        let strokes = self.strokes(Some(object), tile, layer)?;
        for (stroke, is_whole) in [(strokes.whole, true), (strokes.shapes.then_some(BLOCKS), false)]
        {
            let Some((ink, over)) = stroke else { continue };
            let outlines = match tile {
                None => outline::of_object(object, map.view)?,
                Some(tile) => of_tile_object(object, tile, map.view, is_whole)?,
            };
            for span in self.canvas.cover(&self.on_grid(outlines, layer))? {
                self.canvas.draw(span, ink, over);
            }
        }
        Ok(())
    }

    fn template(&mut self, object: &Element) -> Result<Rc<(Element, Tilesets)>> {
        Ok(Rc::clone(
            match self.templates.entry(object.get("template").unwrap_or_default().into()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let root = document::read_named(object, "template", "template")?;
                    let inner =
                        root.child("object").filter(|inner| inner.get("template").is_none());
                    let error = || {
                        root.blame(fault!(
                            "the template has no object, or refers to itself or another"
                        ))
                    };
                    new.insert(Rc::new((inner.ok_or_else(error)?.clone(), Tilesets::of(&root)?)))
                }
            },
        ))
    }

    fn on_grid(
        &self,
        on_screen: Vec<Outline>,
        Inherited { offset, .. }: Inherited,
    ) -> Vec<Outline> {
        outline::mapped(on_screen, |[x, y]| self.map.view.to_grid([x + offset[0], y + offset[1]]))
    }

    fn blame(&mut self, reason: String) {
        if !self.reasons.contains(&reason) {
            self.reasons.push(reason);
        }
    }
}

/// The ground that a tile object stands on, or else its collision shapes, on the screen.
fn of_tile_object(
    object: &Element,
    tile: Tile,
    view: View,
    is_whole: bool,
) -> Result<Vec<Outline>> {
    let (image, offset, anchor) = (tile.size()?, tile.offset()?, tile.anchor(view));
    let size: Pixel = object.pair(["width", "height"])?;
    let size = if size.iter().all(|&side| side > 0.0) { size } else { image };
    let corner = [0, 1].map(|axis| (offset[axis] / image[axis] - anchor[axis]) * size[axis]);
    let outlines = if is_whole {
        vec![view.footprint([corner, size])]
    } else {
        outline::mapped(tile.shapes()?, |share| {
            [0, 1].map(|axis| corner[axis] + share[axis] * size[axis])
        })
    };
    Ok(outline::mapped(outlines, outline::place(object, view)?))
}
