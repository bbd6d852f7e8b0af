//! Tilesets, and the tiles that global ids stand for.

use super::document;
use super::outline::{self, Outline, Pixel, View};
use crate::import::error::Result;
use crate::import::xml::Element;
use std::collections::BTreeMap;

/// The top bits of a global id are flips. The fourth is for hexagonal maps, and may be left set.
const ID_BITS: u32 = (1 << 28) - 1;

/// By their first global ids. One that can't be read is an error only if a tile of it is used.
pub(super) struct Tilesets(BTreeMap<u32, Result<Tileset>>);

struct Tileset {
    element: Element,
    /// The tiles that it has something to say about.
    tiles: BTreeMap<u32, Element>,
}

/// A tile as it is placed.
#[derive(Clone, Copy)]
pub(super) struct Tile<'a> {
    set: &'a Element,
    pub(super) element: Option<&'a Element>,
    id: u32,
    /// Diagonal, horizontal and vertical, which apply in that order.
    flips: [bool; 3],
}

impl Tilesets {
    /// Those of a map or a template.
    pub(super) fn of(owner: &Element) -> Result<Self> {
        let entry =
            |entry: &Element| Ok((entry.number("firstgid")?.unwrap_or(1), Tileset::read(entry)));
        owner.all("tileset").map(entry).collect::<Result<_>>().map(Self)
    }

    pub(super) fn tile(&self, global_id: u32) -> Result<Option<Tile<'_>>> {
        let Some((first, set)) = self.0.range(..=global_id & ID_BITS).next_back() else {
            return Ok(None);
        };
        let (set, id) = (set.as_ref().map_err(Clone::clone)?, (global_id & ID_BITS) - first);
        let flips = [29, 31, 30].map(|bit| global_id >> bit & 1 == 1);
        Ok(Some(Tile { set: &set.element, element: set.tiles.get(&id), id, flips }))
    }
}

impl Tileset {
    fn read(entry: &Element) -> Result<Self> {
        let mut element = match entry.get("source") {
            Some(_) => document::read_named(entry, "source", "tileset")?,
            None => entry.clone(),
        };
        let mut tiles = BTreeMap::<u32, Element>::new();
        for mut tile in element.children.extract_if(.., |child| child.name == "tile") {
            let id = tile.number("id")?.unwrap_or(0);
            if let Some(earlier) = tiles.remove(&id) {
                tile.attributes.extend(earlier.attributes);
                tile.children.extend(earlier.children);
            }
            tiles.insert(id, tile);
        }
        Ok(Self { element, tiles })
    }
}

impl Tile<'_> {
    /// Older tilesets don't say how many tiles they have.
    pub(super) fn is_in_its_set(&self) -> bool {
        self.element.is_some()
            || self.set.number("tilecount").ok().flatten().is_none_or(|count: u32| self.id < count)
    }

    /// The size of its image, which in a collection may be a part of a file.
    pub(super) fn size(&self) -> Result<Pixel> {
        let own =
            self.element.into_iter().flat_map(|tile| [Some(tile), tile.child("image")]).flatten();
        for element in own {
            let size: Pixel = element.pair(["width", "height"])?;
            if size.iter().all(|&side| side > 0.0) {
                return Ok(size);
            }
        }
        Ok(self.set.pair(["tilewidth", "tileheight"])?.map(|side: f64| side.max(1.0)))
    }

    /// How far it is drawn from its place, in pixels of its image.
    pub(super) fn offset(&self) -> Result<Pixel> {
        self.set.child("tileoffset").map_or(Ok([0.0; 2]), |offset| offset.pair(["x", "y"]))
    }

    /// The top left corner and the size of its image on a tile layer, from the top left corner
    /// of a `grid` cell's bounds. An image stands on the bottom left one, and may be larger.
    pub(super) fn frame_on_layer(&self, grid: Pixel) -> Result<[Pixel; 2]> {
        let (image @ [across, down], offset) = (self.size()?, self.offset()?);
        let fits_grid = self.set.get("tilerendersize") == Some("grid");
        let size = if fits_grid {
            grid
        } else if self.flips[0] {
            [down, across]
        } else {
            image
        };
        let [x, y] = [0, 1]
            .map(|axis| offset[axis] * if fits_grid { grid[axis] / image[axis] } else { 1.0 });
        Ok([[x, y + grid[1] - size[1]], size])
    }

    /// The point of its image that a tile object's position refers to, as shares of the image.
    pub(super) fn anchor(&self, view: View) -> Pixel {
        let alignment = match self.set.get("objectalignment") {
            None | Some("unspecified") if view.is_isometric => "bottom",
            None | Some("unspecified") => "bottomleft",
            Some(alignment) => alignment,
        };
        [["left", "right"], ["top", "bottom"]].map(|ends| {
            ends.iter().position(|end| alignment.contains(end)).map_or(0.5, |end| end as f64)
        })
    }

    pub(super) fn has_shapes(&self) -> bool {
        self.shape_objects().next().is_some()
    }

    fn shape_objects(&self) -> impl Iterator<Item = &Element> {
        self.element
            .into_iter()
            .flat_map(|tile| tile.all("objectgroup"))
            .flat_map(|group| group.all("object"))
    }

    /// Its collision shapes after its flips, as shares of its image.
    pub(super) fn shapes(&self) -> Result<Vec<Outline>> {
        let ([width, height], [diagonal, horizontal, vertical]) = (self.size()?, self.flips);
        // With an isometric grid, shapes are drawn on a diamond at the foot of the image.
        let (view, [left, top]) = match self
            .set
            .child("grid")
            .filter(|grid| grid.get("orientation") == Some("isometric"))
        {
            Some(grid) => {
                let tile = grid.pair(["width", "height"])?.map(|side: f64| side.max(1.0));
                (View { tile, is_isometric: true }, [tile[0] / 2.0, height - tile[1]])
            }
            None => (View { tile: [width, height], is_isometric: false }, [0.0; 2]),
        };
        let outlines = self.shape_objects().map(|object| outline::of_object(object, view));
        Ok(outline::mapped(outlines.collect::<Result<Vec<_>>>()?.concat(), |[x, y]| {
            let [x, y] = [(x + left) / width, (y + top) / height];
            let [x, y] = if diagonal { [y, x] } else { [x, y] };
            [if horizontal { 1.0 - x } else { x }, if vertical { 1.0 - y } else { y }]
        }))
    }
}
