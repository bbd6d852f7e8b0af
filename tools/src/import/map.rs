//! Moving AI `.map` files. One scan checks every row and notes where it begins.

use super::error::{ImportError, Place, Result, fault};
use super::flat::FlatData;
use super::raster::{BAND_ROWS, Backing, BlockHasher, Cursor, Dimensions, Raster};
use super::{parallel, text};
use fearless_simd::{Level, dispatch};
use nav_core::Terrain;
use nav_hpa::MAX_WORLD_SIDE;
use nav_stream::WorldSpec;
use std::fmt;
use std::path::Path;

const CHARACTERS: [u8; 7] = *b".GSW@OT";
const LONGEST_HEADER: usize = 4096;

/// What is wrong with a row of map characters. Its text gives the cause, without the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RowError {
    /// Where the fault lies, counted from 1.
    pub(crate) column: usize,
    cause: String,
}

impl fmt::Display for RowError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for RowError {}

/// The terrains of one row of a Moving AI map that is `width` cells wide.
///
/// # Errors
/// If a character is unknown or the row has another length. White space at its end doesn't count.
pub(crate) fn parse_map_row(line: &[u8], width: usize) -> Result<Vec<Terrain>, RowError> {
    let line = line.trim_ascii_end();
    let row: Vec<_> = line.iter().map_while(|&byte| Terrain::from_map_char(byte)).collect();
    let cause = if row.len() > width {
        format!("the row is longer than the width, {width}")
    } else if let Some(found) = String::from_utf8_lossy(&line[row.len()..]).chars().next() {
        format!("{found:?} is no map character; use . G S W @ O or T")
    } else if row.len() < width {
        format!("the row is short: it has {} characters, and the width is {width}", row.len())
    } else {
        return Ok(row);
    };
    Err(RowError { column: row.len().min(width) + 1, cause })
}

pub(super) fn load(path: &Path, threads: usize) -> Result<FlatData> {
    let mut backing = Backing::named(path)?;
    // UTF-16 can't be scanned in place.
    if Cursor::new(&backing, 0)?.peek(4)?.contains(&0) {
        backing = Backing::Memory(text::read_text(path)?.into());
    }
    let (dimensions, start) = read_header(&backing)?;
    let scanner = Scanner { backing: &backing, dimensions };
    let Band { rows, blocks, .. } =
        scanner.scan(start, threads).map_err(|stop| stop.locate(&backing))?;
    let names = WorldSpec::default().terrains;
    let legend = CHARACTERS.into_iter().filter_map(|character| {
        let terrain = Terrain::from_map_char(character)?;
        Some((character, names[usize::from(terrain.0)].clone()))
    });
    let advice = "in a .map, only . G and S are walkable by default";
    Ok(FlatData::new(Raster::new(dimensions, backing, rows, blocks), legend, advice))
}

/// The map's size, and the offset of the end of the line `map`.
fn read_header(backing: &Backing) -> Result<(Dimensions, u64)> {
    let mut cursor = Cursor::new(backing, 0)?;
    let bytes = cursor.peek(LONGEST_HEADER)?;
    let bom = encoding_rs::Encoding::for_bom(bytes).map_or(0, |(_, len)| len);
    let (mut start, mut width, mut height) = (bom, None, None);
    for line in bytes[bom..].split(|byte| b"\r\n".contains(byte)) {
        let place = Place::START.after(&bytes[bom..start]);
        let text = String::from_utf8_lossy(line).to_ascii_lowercase();
        let words: Vec<_> = text.split_whitespace().collect();
        match (words.as_slice(), width, height) {
            ([] | ["type", "octile"], ..) => {}
            (["type", other], ..) => {
                let error =
                    fault!("the type is {other:.30}; only `type octile`, a square grid, is read");
                return Err(error.at(place));
            }
            (["width", count], None, _) => {
                width = Some(side("width", count).map_err(|e| e.at(place))?)
            }
            (["height", count], _, None) => {
                height = Some(side("height", count).map_err(|e| e.at(place))?)
            }
            ([key @ ("width" | "height"), _], ..) => return Err(fault!("a second {key}").at(place)),
            (["map"], Some(width), Some(height)) => {
                let dimensions = Dimensions { width, height, sample_bytes: 1 };
                return Ok((dimensions, (start + line.len()) as u64));
            }
            (["map"], None, _) => return Err(fault!("the header gives no width").at(place)),
            (["map"], ..) => return Err(fault!("the header gives no height").at(place)),
            _ => {
                let found: String = String::from_utf8_lossy(line).chars().take(30).collect();
                let expected = "`type octile`, `height N`, `width N` or `map`";
                return Err(fault!("expected {expected} in the header, found {found:?}").at(place));
            }
        }
        start += line.len() + 1;
    }
    let cause = if bytes.is_empty() { "the file is empty" } else { "the header has no line `map`" };
    Err(ImportError::new(cause).at(Place::START.after(&bytes[bom..])))
}

fn side(name: &str, text: &str) -> Result<u32> {
    let side = text.parse().ok().filter(|side| (1..=MAX_WORLD_SIDE).contains(side));
    side.ok_or_else(|| {
        fault!("the {name} is {text}; use a whole number from 1 to {MAX_WORLD_SIDE}")
    })
}

/// Checked rows: their offsets and hashes, and the offset of whatever follows them.
#[derive(Default)]
struct Band {
    rows: Vec<u64>,
    blocks: Vec<u128>,
    end: u64,
}

/// Why a scan stopped, with the offset of the fault if the text is to blame.
struct Stop(ImportError, Option<u64>);

impl From<ImportError> for Stop {
    fn from(error: ImportError) -> Self {
        Self(error, None)
    }
}

impl Stop {
    /// Lines are counted only now, so that a good file doesn't pay for it.
    fn locate(self, backing: &Backing) -> ImportError {
        let place_of = |offset: u64| {
            let (mut cursor, mut place) = (Cursor::new(backing, 0).ok()?, Place::START);
            while cursor.offset() < offset {
                let count = (offset - cursor.offset()).min(1 << 16) as usize;
                place = place.after(cursor.peek(count).ok()?);
                cursor.advance(count);
            }
            Some(place)
        };
        self.0.at(self.1.and_then(place_of))
    }
}

struct Scanner<'a> {
    backing: &'a Backing,
    dimensions: Dimensions,
}

impl Scanner<'_> {
    /// Scans the bands at once, guessing that every line is as long as the first. A band that
    /// turns out to begin elsewhere is scanned again.
    fn scan(&self, header_end: u64, threads: usize) -> Result<Band, Stop> {
        let mut cursor = Cursor::new(self.backing, header_end)?;
        skip_space(&mut cursor)?;
        let start = cursor.offset();
        let stride = (self.band(start, 0, 1)?.end - start) * u64::from(BAND_ROWS);
        let (height, len) = (self.dimensions.height, self.backing.len());
        let band = |index: u32, start: u64| {
            let top = index * BAND_ROWS;
            self.band(start, top, BAND_ROWS.min(height - top))
        };
        let bands = height.div_ceil(BAND_ROWS);
        let guess = |index: u32| start + u64::from(index) * stride;
        let count = u64::from(bands).min(len / stride + 1) as usize;
        let threads = parallel::threads_for(len, threads);
        let guessed = parallel::map(count, threads, |i| band(i as u32, guess(i as u32)));

        let (mut all, mut guessed) = (Band { end: start, ..Band::default() }, guessed.into_iter());
        for index in 0..bands {
            let hit = guessed.next().filter(|_| guess(index) == all.end);
            let Band { rows, blocks, end } = hit.unwrap_or_else(|| band(index, all.end))?;
            all.rows.extend(rows);
            all.blocks.extend(blocks);
            all.end = end;
        }
        if all.end < len {
            return Err(Stop(
                fault!("there are more rows than the height, {height}"),
                Some(all.end),
            ));
        }
        Ok(all)
    }

    fn band(&self, start: u64, top: u32, count: u32) -> Result<Band, Stop> {
        let (width, height) = (self.dimensions.row_bytes(), self.dimensions.height);
        let mut cursor = Cursor::new(self.backing, start)?;
        let (mut rows, mut hasher) = (Vec::new(), BlockHasher::default());
        for y in top..top + count {
            let offset = cursor.offset();
            let row = cursor.peek(width)?;
            if row.is_empty() {
                let cause = fault!("the map ends after {y} rows, and the height is {height}");
                return Err(Stop(cause, Some(offset)));
            }
            if row.len() < width || !are_map_characters(row) {
                return Err(self.bad_row(offset)?);
            }
            hasher.add_row(row);
            rows.push(offset);
            cursor.advance(width);
            if !skip_space(&mut cursor)? {
                return Err(self.bad_row(offset)?);
            }
        }
        Ok(Band { rows, blocks: hasher.finish(), end: cursor.offset() })
    }

    fn bad_row(&self, offset: u64) -> Result<Stop> {
        let width = self.dimensions.row_bytes();
        let mut cursor = Cursor::new(self.backing, offset)?;
        let mut lines = cursor.peek(width + LONGEST_HEADER)?.split(|byte| b"\r\n".contains(byte));
        let (column, error) = match parse_map_row(lines.next().unwrap_or_default(), width) {
            Err(error) => (error.column, ImportError::new(error)),
            Ok(_) => (width + 1, fault!("there is more text after the row")),
        };
        Ok(Stop(error, Some(offset + column as u64 - 1)))
    }
}

/// This is most of the work of a rebake. Written with minima and maxima the compiler checks a vector
/// of characters at a time; written with comparisons it doesn't.
fn are_map_characters(row: &[u8]) -> bool {
    let mismatch =
        |byte: u8| CHARACTERS.iter().fold(u8::MAX, |least, known| least.min(byte ^ known));
    dispatch!(Level::new(), _ => {
        let mut worst = 0;
        for &byte in row {
            worst = mismatch(byte).max(worst);
        }
        worst == 0
    })
}

/// Skips white space and blank lines. False if the line goes on with something else.
fn skip_space(cursor: &mut Cursor) -> Result<bool> {
    let mut line_ended = false;
    loop {
        match cursor.peek(1)? {
            [] => return Ok(true),
            [b'\r' | b'\n'] => line_ended = true,
            [b' ' | b'\t'] => {}
            _ => return Ok(line_ended),
        }
        cursor.advance(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scan_knows_the_same_characters_as_the_runtime() {
        for byte in 0..=u8::MAX {
            assert_eq!(are_map_characters(&[byte]), Terrain::from_map_char(byte).is_some());
        }
    }
}
