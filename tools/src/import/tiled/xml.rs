//! Checks a Tiled file and hands it on in the one form that the `tiled` crate reads safely.
//!
//! The crate lacks the XML encoding of layers, believes the sizes that a file claims, and reports
//! no lines. So layers are decoded and counted here, and passed on as plain Base64.

use super::MAX_TILES;
use crate::import::error::{ImportError, Place, Result, ensure, fault};
use crate::import::text;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use quick_xml::events::{BytesStart, BytesText, Event};
use quick_xml::{Reader, Writer};
use std::io::Read;
use std::path::Path;

/// Tiled may leave this flag of hexagonal maps set in others, where it means nothing.
const HEXAGONAL_FLAG: u32 = 1 << 28;
const MAX_TILESET: u64 = 1 << 20;
const MAX_DEPTH: usize = 64;
/// Tile coordinates up to this still fit a cell's when they are subdivided.
const MAX_CHUNK_OFFSET: u64 = 1 << 24;

pub(super) fn read(path: &Path) -> Result<Vec<u8>> {
    let text = text::read_text(path)?;
    ensure!(!text.trim().is_empty(), "the file is empty");
    ensure!(
        !text.trim_start().starts_with('{'),
        "Tiled's JSON format isn't read; save it as .tmx, .tsx or .tx"
    );
    let mut reader = Reader::from_str(&text);
    reader.expand_empty_elements(true);
    let mut rewriter = Rewriter { writer: Writer::new(Vec::new()), state: State::default() };
    loop {
        let start = reader.buffer_position();
        let done = match reader.read_event() {
            Ok(Event::Eof) if rewriter.state.depth == 0 => return Ok(rewriter.writer.into_inner()),
            Ok(Event::Eof) => Err(fault!("the file is cut short; save it again in Tiled")),
            Ok(event) => rewriter.take(event),
            Err(error) => Err(fault!("this is no valid XML ({error}); save it again in Tiled")),
        };
        done.map_err(|error| error.at(Place::of(&text, start)))?;
    }
}

struct Rewriter {
    writer: Writer<Vec<u8>>,
    state: State,
}

#[derive(Default)]
struct State {
    depth: usize,
    /// The depth to come back to, while in an element that is left out.
    skipping: Option<usize>,
    infinite: bool,
    tiles: u64,
    layer: Option<Layer>,
}

/// The tile layer that is being read.
#[derive(Default)]
struct Layer {
    name: String,
    /// That of the current chunk, in an infinite map.
    size: [u64; 2],
    has_data: bool,
    in_data: bool,
    encoding: Option<String>,
    compression: Option<String>,
    text: String,
    listed: Vec<u32>,
}

impl Rewriter {
    fn take(&mut self, event: Event) -> Result<()> {
        let state = &mut self.state;
        match &event {
            Event::Start(_) => state.depth += 1,
            Event::End(_) => state.depth = state.depth.saturating_sub(1),
            _ => {}
        }
        ensure!(state.depth <= MAX_DEPTH, "groups are nested more than {MAX_DEPTH} deep");
        if let Some(depth) = state.skipping {
            state.skipping = Some(depth).filter(|&depth| state.depth > depth);
            return Ok(());
        }
        let data = state.layer.as_mut().filter(|layer| layer.in_data);
        match (event, data) {
            (Event::Start(tag), _) => self.start(&tag),
            (Event::End(tag), _) => {
                self.end(tag.name().as_ref())?;
                self.write(Event::End(tag))
            }
            (Event::Text(text), Some(layer)) => {
                layer.text += &text.unescape().map_err(ImportError::new)?;
                Ok(())
            }
            (Event::CData(text), Some(layer)) => {
                layer.text += &String::from_utf8_lossy(&text);
                Ok(())
            }
            (event @ (Event::Text(_) | Event::CData(_)), None) => self.write(event),
            _ => Ok(()),
        }
    }

    fn start(&mut self, tag: &BytesStart) -> Result<()> {
        let state = &mut self.state;
        let size = || Ok::<_, ImportError>([number(tag, "width")?, number(tag, "height")?]);
        match (tag.name().as_ref(), &mut state.layer) {
            (b"map", _) => {
                let orientation = attribute(tag, "orientation")?.unwrap_or_default();
                ensure!(
                    orientation == "orthogonal",
                    "the map's orientation is {orientation:?}, and only \"orthogonal\" is supported; \
                     change it in Map Properties, or export the collision as a mask image"
                );
                ensure!(
                    number(tag, "tilewidth")? > 0 && number(tag, "tileheight")? > 0,
                    "the tiles have no size"
                );
                state.infinite = attribute(tag, "infinite")?.is_some_and(|flag| flag == "1");
            }
            // The crate would take the end tag of an external tileset for the end of the map.
            (b"tileset", _) if attribute(tag, "source")?.is_some() => {
                state.skipping = Some(state.depth - 1);
                return self.write(Event::Empty(with_forward_slashes(tag)?));
            }
            (b"tileset", _) if attribute(tag, "tilecount")?.is_some() => {
                ensure!(
                    number(tag, "tilecount")? <= MAX_TILESET,
                    "a tileset has more than {MAX_TILESET} tiles"
                );
            }
            (b"layer", layer) => {
                let name = attribute(tag, "name")?.unwrap_or_default();
                *layer = Some(Layer { name, size: size()?, ..Layer::default() });
            }
            (b"data", Some(layer)) => {
                (layer.has_data, layer.in_data) = (true, true);
                layer.encoding = attribute(tag, "encoding")?;
                layer.compression = attribute(tag, "compression")?.filter(|name| !name.is_empty());
                return self.write(Event::Start(
                    BytesStart::new("data").with_attributes([("encoding", "base64")]),
                ));
            }
            (b"chunk", Some(layer)) => {
                ensure!(
                    state.infinite,
                    "the map has chunks but isn't marked infinite; save it again in Tiled"
                );
                let offset = number(tag, "x")?.max(number(tag, "y")?);
                ensure!(
                    offset <= MAX_CHUNK_OFFSET,
                    "a chunk lies more than {MAX_CHUNK_OFFSET} tiles from zero"
                );
                layer.size = size()?;
            }
            (b"tile", Some(layer)) => {
                let gid = attribute(tag, "gid")?;
                layer.listed.push(gid.map_or(Ok(0), |gid| tile_id(&gid))?);
                state.skipping = Some(state.depth - 1);
                return Ok(());
            }
            // Tiled leaves out the size of an image that it couldn't find, which the crate needs.
            (b"image", _) if size().is_err() => {
                state.skipping = Some(state.depth - 1);
                return Ok(());
            }
            _ => {}
        }
        self.write(Event::Start(with_forward_slashes(tag)?))
    }

    fn end(&mut self, name: &[u8]) -> Result<()> {
        let state = &mut self.state;
        let Some(layer) = &mut state.layer else { return Ok(()) };
        layer.in_data &= name != b"data";
        match name {
            b"layer" => {
                ensure!(
                    layer.has_data,
                    "the layer {:?} has no data; save the map again in Tiled",
                    layer.name
                );
                state.layer = None;
            }
            b"data" if state.infinite => {
                let is_spent = layer.text.trim().is_empty() && layer.listed.is_empty();
                ensure!(
                    is_spent,
                    "the map is marked infinite but has no chunks; save it again in Tiled"
                );
            }
            b"data" | b"chunk" => {
                let count = layer.size[0].saturating_mul(layer.size[1]);
                state.tiles = state.tiles.saturating_add(count);
                ensure!(
                    state.tiles <= MAX_TILES,
                    "the layers have more than {MAX_TILES} tiles; split the map"
                );
                let tiles = layer.take_tiles(count)?;
                let bytes: Vec<_> =
                    tiles.iter().flat_map(|tile| (tile & !HEXAGONAL_FLAG).to_le_bytes()).collect();
                return self.write(Event::Text(BytesText::from_escaped(STANDARD.encode(bytes))));
            }
            _ => {}
        }
        Ok(())
    }

    fn write(&mut self, event: Event) -> Result<()> {
        self.writer.write_event(event).map_err(ImportError::new)
    }
}

impl Layer {
    fn take_tiles(&mut self, count: u64) -> Result<Vec<u32>> {
        let (text, name) = (std::mem::take(&mut self.text), &self.name);
        let tiles = match self.encoding.as_deref() {
            None => std::mem::take(&mut self.listed),
            Some("csv") => {
                let ids = text.split([',', '\n']).map(str::trim).filter(|id| !id.is_empty());
                ids.map(tile_id).collect::<Result<_>>()?
            }
            Some("base64") => {
                let bytes = unpack(&text, self.compression.as_deref(), (count + 1) * 4);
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
        let ([width, height], found) = (self.size, tiles.len() as u64);
        let amount = if found < count { "fewer" } else { "more" };
        ensure!(
            found == count,
            "the layer {name:?} has {amount} tiles than {width} × {height}; save the map again in Tiled"
        );
        Ok(tiles)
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
        None => Box::new(packed.as_slice()),
        Some("zlib") => Box::new(flate2::read::ZlibDecoder::new(packed.as_slice())),
        Some("gzip") => Box::new(flate2::read::GzDecoder::new(packed.as_slice())),
        Some("zstd") => Box::new(zstd::Decoder::new(packed.as_slice())?),
        Some(other) => return Err(format!("unknown compression {other:?}").into()),
    };
    let mut bytes = Vec::new();
    reader.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn tile_id(text: &str) -> Result<u32> {
    text.parse()
        .map_err(|_| fault!("{:?} is no tile number", text.chars().take(20).collect::<String>()))
}

fn attribute(tag: &BytesStart, name: &str) -> Result<Option<String>> {
    let found = tag.try_get_attribute(name).map_err(ImportError::new)?;
    found
        .map(|found| found.unescape_value().map(String::from).map_err(ImportError::new))
        .transpose()
}

/// The size of a whole number, whatever its sign.
fn number(tag: &BytesStart, name: &str) -> Result<u64> {
    let number = attribute(tag, name)?.and_then(|text| text.parse::<i64>().ok());
    let element = String::from_utf8_lossy(tag.name().into_inner());
    number
        .map(i64::unsigned_abs)
        .ok_or_else(|| fault!("<{element}> needs a whole number as its `{name}`"))
}

fn with_forward_slashes(tag: &BytesStart) -> Result<BytesStart<'static>> {
    let mut copy = tag.to_owned();
    copy.clear_attributes();
    for attribute in tag.attributes() {
        let attribute = attribute.map_err(ImportError::new)?;
        let name = String::from_utf8_lossy(attribute.key.into_inner());
        let mut value = attribute.unescape_value().map_err(ImportError::new)?;
        if name == "source" || name == "template" {
            value = value.replace('\\', "/").into();
        }
        copy.push_attribute((&*name, &*value));
    }
    Ok(copy)
}
