//! The tiles of a tile layer, in each of Tiled's encodings.

use crate::import::error::{Result, ensure, fault};
use crate::import::xml::Element;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use nav_core::{Cell, Rect};
use std::io::Read;

/// Tile coordinates up to this still fit a cell's when they are subdivided.
const MAX_OFFSET: u32 = 1 << 24;

/// A whole layer, or one chunk of an infinite one.
pub(super) struct Block<'a> {
    layer: &'a Element,
    data: &'a Element,
    /// The element that holds the tiles.
    content: &'a Element,
    corner: [i32; 2],
    size: [u32; 2],
}

pub(super) fn blocks(layer: &Element) -> Result<Vec<Block<'_>>> {
    let name = layer.get("name").unwrap_or_default();
    let no_data =
        || layer.blame(fault!("the layer {name:?} has no data; save the map again in Tiled"));
    let data = layer.child("data").ok_or_else(no_data)?;
    let block = |content, sized: &Element| {
        let (corner, size) = (sized.pair::<i32>(["x", "y"])?, sized.pair(["width", "height"])?);
        if corner.iter().any(|offset| offset.unsigned_abs() > MAX_OFFSET) {
            return Err(sized.blame(fault!("tiles lie more than {} from zero", MAX_OFFSET)));
        }
        Ok(Block { layer, data, content, corner, size })
    };
    match data.child("chunk") {
        Some(_) => data.all("chunk").map(|chunk| block(chunk, chunk)).collect(),
        None => Ok(vec![block(data, layer)?]),
    }
}

impl Block<'_> {
    pub(super) fn count(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }

    /// An empty layer of an infinite map has no chunks, and nothing in their place.
    pub(super) fn is_blank(&self) -> bool {
        self.content.text.trim().is_empty() && self.content.children.is_empty()
    }

    /// The places that have a tile, with its global id and flips.
    pub(super) fn tiles(&self) -> Result<impl Iterator<Item = (Cell, u32)> + use<>> {
        let ids = self.ids().map_err(|error| self.content.blame(error))?;
        let ([x, y], [width, height]) = (self.corner, self.size);
        let area = (!ids.is_empty()).then(|| Rect::sized(Cell::new(x, y), width, height));
        Ok(area.into_iter().flat_map(Rect::cells).zip(ids).filter(|&(_, id)| id != 0))
    }

    fn ids(&self) -> Result<Vec<u32>> {
        let (text, name) = (&self.content.text, self.layer.get("name").unwrap_or_default());
        let ids: Vec<_> = match self.data.get("encoding") {
            None => self
                .content
                .all("tile")
                .map(|tile| tile.get("gid").map_or(Ok(0), tile_id))
                .collect::<Result<_>>()?,
            Some("csv") => {
                let ids = text.split([',', '\n']).map(str::trim).filter(|id| !id.is_empty());
                ids.map(tile_id).collect::<Result<_>>()?
            }
            Some("base64") => {
                let bytes = unpack(text, self.data.get("compression"), (self.count() + 1) * 4);
                let bytes = bytes.map_err(|cause| {
                    fault!("the layer {name:?} is damaged ({cause}); save the map again in Tiled")
                })?;
                bytes.as_chunks().0.iter().map(|&id| u32::from_le_bytes(id)).collect()
            }
            Some(other) => {
                return Err(fault!(
                    "the layer {name:?} has the unknown encoding {other:?}; use CSV or Base64"
                ));
            }
        };
        let ([width, height], found) = (self.size, ids.len() as u64);
        let amount = if found < self.count() { "fewer" } else { "more" };
        ensure!(
            found == self.count(),
            "the layer {name:?} has {amount} tiles than {width} × {height}; save the map again in Tiled"
        );
        Ok(ids)
    }
}

/// At most `limit` bytes, however far the data would expand.
fn unpack(
    text: &str,
    compression: Option<&str>,
    limit: u64,
) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let packed = STANDARD.decode(text.split_whitespace().collect::<String>())?;
    let reader: Box<dyn Read> = match compression {
        None | Some("") => Box::new(packed.as_slice()),
        Some("zlib") => Box::new(flate2::read::ZlibDecoder::new(packed.as_slice())),
        Some("gzip") => Box::new(flate2::read::GzDecoder::new(packed.as_slice())),
        Some("zstd") => Box::new(ruzstd::decoding::StreamingDecoder::new(packed.as_slice())?),
        Some(other) => return Err(format!("unknown compression {other:?}").into()),
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn tile_id(text: &str) -> Result<u32> {
    text.trim_end_matches(".0").parse().map_err(|_| fault!("\"{text:.20}\" is no tile number"))
}
