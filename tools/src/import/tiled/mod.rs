//! Orthogonal Tiled maps. Their layers are drawn on one grid; no image is ever opened.

mod canvas;
mod layers;
mod outline;
mod xml;

use super::error::{ImportError, Result, ensure, fault};
use super::flat::FlatData;
use super::load::Job;
use super::text;
use canvas::Canvas;
use nav_core::{Cell, Rect};
use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Cursor;
use std::path::Path;
use tiled::{ChunkData, Layer, LayerType, Map, TileLayer};

/// The most cells of one map, and the most tiles in all its layers together.
const MAX_CELLS: u64 = 1 << 28;
const MAX_TILES: u64 = 1 << 26;
const MAX_SUBDIVIDE: u32 = 64;

pub(super) fn load(job: &mut Job) -> Result<FlatData> {
    let map = parse(job.path)?;
    let subdivide = job.config.subdivide.unwrap_or(1);
    ensure!(
        (1..=MAX_SUBDIVIDE).contains(&subdivide),
        "subdivide is {subdivide}; use 1 to {MAX_SUBDIVIDE}"
    );
    let tiles = extent(&map)
        .ok_or_else(|| fault!("the map has no tiles; draw some, or give it a fixed size"))?;
    let (width, height) = (tiles.width(), tiles.height());
    ensure!(
        tiles.area().saturating_mul(u64::from(subdivide * subdivide)) <= MAX_CELLS,
        "the map spans {width} × {height} tiles, and the limit is {MAX_CELLS} cells; split it, or \
         lower `subdivide`"
    );
    let mut canvas = Canvas::new(tiles, subdivide as i32, [map.tile_width, map.tile_height]);
    layers::draw(&map, job, &mut canvas)?;
    canvas.finish(job)
}

fn parse(path: &Path) -> Result<Map> {
    let reads = RefCell::new(HashMap::new());
    let read = |path: &Path| {
        // The crate reads a file once for each way of writing its path, or for ever in a cycle.
        let mut reads = reads.borrow_mut();
        let count = reads.entry(path.canonicalize().ok()).or_insert(0);
        *count += 1;
        let xml = if *count > 16 {
            Err(fault!("it refers to itself"))
        } else {
            xml::read(&text::in_its_case(path))
        };
        xml.map(Cursor::new).map_err(|error| error.in_file(path))
    };
    tiled::Loader::with_reader(read).load_tmx_map(path).map_err(|error| match error {
        tiled::Error::ResourceLoadingError { path: other, err } => match err.downcast::<ImportError>() {
            Ok(error) if other == path => *error,
            Ok(error) => fault!(
                "a tileset or template that it uses can't be read ({error}); put that file in its \
                 place, or embed the tileset in the map"
            ),
            Err(error) => ImportError::new(error),
        },
        error => fault!("this is no valid Tiled map ({error}); save it again in Tiled"),
    })
}

/// The map's tiles. An infinite map reaches as far as the chunks that something is drawn in.
fn extent(map: &Map) -> Option<Rect> {
    if map.infinite() {
        return map.layers().filter_map(layer_extent).reduce(Rect::union);
    }
    Some(Rect::sized(Cell::default(), map.width, map.height)).filter(|rect| rect.area() > 0)
}

fn layer_extent(layer: Layer) -> Option<Rect> {
    match layer.layer_type() {
        LayerType::Group(group) => group.layers().filter_map(layer_extent).reduce(Rect::union),
        LayerType::Tiles(tiles) => {
            let is_used =
                |block: &Rect| block.cells().any(|cell| tiles.get_tile(cell.x, cell.y).is_some());
            blocks(&tiles).into_iter().filter(is_used).reduce(Rect::union)
        }
        _ => None,
    }
}

/// Rectangles that hold a layer's tiles, in a fixed order.
fn blocks(layer: &TileLayer) -> Vec<Rect> {
    let block = |x, y, width, height| Rect::sized(Cell::new(x, y), width, height);
    match layer {
        TileLayer::Finite(layer) => vec![block(0, 0, layer.width(), layer.height())],
        TileLayer::Infinite(layer) => {
            let side = ChunkData::WIDTH;
            let chunks = layer
                .chunk_data()
                .map(|((x, y), _)| block(x * side as i32, y * side as i32, side, side));
            let mut chunks: Vec<_> = chunks.collect();
            chunks.sort_unstable();
            chunks
        }
    }
}
