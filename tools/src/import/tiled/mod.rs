//! Orthogonal and isometric Tiled maps. Their layers are drawn on one grid; no image is ever opened.

mod canvas;
mod data;
mod document;
mod layers;
mod outline;
mod properties;
mod tileset;

use super::error::{Result, ensure, fault};
use super::flat::FlatData;
use super::job::Job;
use super::xml::Element;
use canvas::Canvas;
use data::Block;
use nav_core::{Cell, Rect};
use outline::View;
use tileset::Tilesets;

/// The most cells of one map, and the most tiles in all its layers together.
const MAX_CELLS: u64 = 1 << 28;
const MAX_TILES: u64 = 1 << 26;
const MAX_SUBDIVIDE: u32 = 64;
/// The side of the chunks in which Tiled saves an infinite map by default.
const CHUNK_SIDE: i32 = 16;

struct Map {
    root: Element,
    view: View,
    is_infinite: bool,
    tilesets: Tilesets,
}

pub(super) fn load(job: &mut Job) -> Result<FlatData> {
    let root = document::read(job.path, "map")?;
    let view = view_of(&root).map_err(|error| root.blame(error))?;
    let is_infinite = matches!(root.get("infinite"), Some("1" | "true"));
    let map = Map { tilesets: Tilesets::of(&root)?, root, view, is_infinite };
    let subdivide = job.config.subdivide.unwrap_or(1);
    ensure!(
        (1..=MAX_SUBDIVIDE).contains(&subdivide),
        "subdivide is {subdivide}; use 1 to {MAX_SUBDIVIDE}"
    );
    let tiles = map.extent()?;
    let (width, height) = (tiles.width(), tiles.height());
    ensure!(
        tiles.area().saturating_mul(u64::from(subdivide * subdivide)) <= MAX_CELLS,
        "the map spans {width} × {height} tiles, and the limit is {MAX_CELLS} cells; split it, or \
         lower `subdivide`"
    );
    let mut canvas = Canvas::new(tiles, subdivide as i32, view.square());
    layers::draw(&map, job, &mut canvas)?;
    canvas.finish(job)
}

fn view_of(map: &Element) -> Result<View> {
    let orientation = map.get("orientation").filter(|_| map.name == "map");
    let orientation =
        orientation.ok_or_else(|| fault!("this is no Tiled map; save one as .tmx or .tmj"))?;
    ensure!(
        ["orthogonal", "isometric"].contains(&orientation),
        "the map's orientation is {orientation:?}, and only \"orthogonal\" and \"isometric\" are \
         square grids; export the collision as a mask image"
    );
    let tile: [u32; 2] = map.pair(["tilewidth", "tileheight"])?;
    ensure!(!tile.contains(&0), "the tiles have no size");
    Ok(View { tile: tile.map(f64::from), is_isometric: orientation == "isometric" })
}

impl Map {
    fn blocks<'a>(&self, layer: &'a Element) -> Result<Vec<Block<'a>>> {
        let mut blocks = data::blocks(layer)?;
        blocks.retain(|block| !(self.is_infinite && block.is_blank()));
        Ok(blocks)
    }

    /// The map's tiles. An infinite map reaches as far as the chunks that something is drawn in.
    /// A layer that can't be read is refused later, unless it is ignored.
    fn extent(&self) -> Result<Rect> {
        let (mut blocks, mut groups) = (Vec::new(), vec![&self.root]);
        while let Some(group) = groups.pop() {
            groups.extend(group.all("group"));
            blocks.extend(group.all("layer").flat_map(|layer| self.blocks(layer)).flatten());
        }
        let count = blocks.iter().map(Block::count).fold(0, u64::saturating_add);
        ensure!(count <= MAX_TILES, "the layers have more than {MAX_TILES} tiles; split the map");
        let no_tiles = fault!("the map has no tiles; draw some, or give it a fixed size");
        if !self.is_infinite {
            let [width, height]: [u32; 2] = self.root.pair(["width", "height"])?;
            ensure!(
                u64::from(width.max(height)) <= MAX_CELLS,
                "the map spans {width} × {height} tiles, and the limit is {MAX_CELLS} cells; split it"
            );
            return (width.min(height) > 0)
                .then(|| Rect::sized(Cell::default(), width, height))
                .ok_or(no_tiles);
        }
        let chunk = |(tile, _): (Cell, u32)| {
            let corner = Cell::new(tile.x & -CHUNK_SIDE, tile.y & -CHUNK_SIDE);
            Rect::sized(corner, CHUNK_SIDE as u32, CHUNK_SIDE as u32)
        };
        let extent = blocks.iter().flat_map(Block::tiles).flatten().map(chunk).reduce(Rect::union);
        extent
            .ok_or_else(|| blocks.iter().find_map(|block| block.tiles().err()).unwrap_or(no_tiles))
    }
}
