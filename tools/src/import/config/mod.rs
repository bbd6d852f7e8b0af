//! `world.toml`: its keys, and the defaults that a single level file gets.

mod placed;
mod source;
mod values;

pub(super) use placed::{Location, Placed, position};
pub(super) use source::{ByteOrder, Channel, Geometry, Kind, SourceConfig};
pub(super) use values::{Axis, CellSize, CellValue, Color, List, Number, Removable};

use super::error::{ImportError, Place, Result, ensure, fault};
use super::text;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use toml::Spanned;
use values::{Names, TerrainCost};

/// Terms of Rust and serde in the parser's messages, and what a designer would call them.
const PLAIN_WORDS: [(&str, &str); 11] = [
    ("unknown field", "unknown key"),
    ("missing field", "missing key"),
    ("unknown variant", "unknown value"),
    (
        "invalid type: map, expected a sequence",
        "expected a list, or a header in [[double brackets]]",
    ),
    ("invalid type: sequence,", "found a list,"),
    ("expected a sequence", "expected a list"),
    ("expected f64", "expected a number"),
    ("expected i64", "expected a whole number"),
    ("expected i32", "expected a whole number"),
    ("expected u32", "expected a whole number from 0 up"),
    ("expected u8", "expected a whole number from 0 to 255"),
];

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct WorldConfig {
    pub(super) name: Option<String>,
    pub(super) cell_size: Option<CellSize>,
    pub(super) up: Option<Axis>,
    pub(super) origin: Option<List<Number, 3>>,
    #[serde(alias = "units_per_meter")]
    pub(super) units_per_metre: Option<Number>,
    pub(super) flip_rows: bool,
    pub(super) extent: Option<List<List<Number, 2>, 2>>,
    pub(super) terrain: BTreeMap<String, TerrainCost>,
    pub(super) source: Vec<SourceConfig>,
    pub(super) profile: BTreeMap<String, ProfileConfig>,
    pub(super) volume: Vec<Spanned<VolumeConfig>>,
    pub(super) link: Vec<Spanned<LinkConfig>>,
    pub(super) marker: Vec<Spanned<MarkerConfig>>,
    #[serde(skip)]
    pub(super) path: PathBuf,
    /// None if the level is a single file.
    #[serde(skip)]
    text: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct ProfileConfig {
    pub(super) radius: Option<f64>,
    pub(super) height: Option<f64>,
    pub(super) max_slope: Option<f64>,
    pub(super) max_step: Option<f64>,
    pub(super) slope_cost: Option<f64>,
    pub(super) max_drop: Option<f64>,
    pub(super) max_jump: Option<f64>,
    pub(super) costs: BTreeMap<String, TerrainCost>,
    pub(super) link_kinds: Option<Names>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VolumeConfig {
    pub(super) rect: Option<Placed<List<i32, 4>, List<Number, 4>>>,
    pub(super) circle: Option<Placed<List<Number, 3>>>,
    pub(super) polygon: Option<Placed<Vec<List<Number, 2>>>>,
    #[serde(alias = "center")]
    pub(super) centre: Option<List<Number, 3>>,
    pub(super) size: Option<List<Number, 3>>,
    pub(super) degrees: Option<Number>,
    pub(super) terrain: Option<String>,
    pub(super) cost: Option<Number>,
    pub(super) layer: Option<u8>,
    pub(super) heights: Option<Placed<List<Number, 2>>>,
    #[serde(default)]
    pub(super) fill: bool,
    #[serde(default)]
    pub(super) hole: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LinkConfig {
    pub(super) from: Location,
    pub(super) to: Location,
    pub(super) cost: Option<Placed<f64>>,
    #[serde(default)]
    pub(super) two_way: bool,
    pub(super) kind: Option<String>,
    pub(super) name: Option<String>,
    pub(super) enabled: Option<bool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MarkerConfig {
    pub(super) name: String,
    pub(super) at: Location,
    #[serde(default)]
    pub(super) reachable_from: Names,
    pub(super) profiles: Option<Names>,
}

/// The keys that each source was given, to refuse those that its kind would ignore.
#[derive(Deserialize)]
struct GivenKeys {
    #[serde(default)]
    source: Vec<BTreeMap<Spanned<String>, IgnoredAny>>,
}

impl WorldConfig {
    /// Reads a `world.toml`, or makes up the one that holds just the level file at `path`.
    pub(super) fn read(path: &Path) -> Result<Self> {
        if text::ending(path) != "toml" {
            return Ok(Self::of(SourceConfig::of(path.to_owned())));
        }
        let text = forward_slashes(&text::read_text(path)?);
        text::check_toml_names(&text)?;
        let mut config: Self = parse(&text)?;
        ensure!(
            !config.source.is_empty() || config.extent.is_some(),
            "there is no source; add `[[source]]` with a `path`, or an `extent` to fill in play"
        );
        for (source, keys) in config.source.iter_mut().zip(parse::<GivenKeys>(&text)?.source) {
            source.path = text::resolve(path, &source.path.to_string_lossy());
            source.given = keys.into_keys().collect();
        }
        Ok(Self { path: path.to_owned(), text: Some(text), ..config })
    }

    /// One that holds just `source`.
    pub(super) fn of(source: SourceConfig) -> Self {
        Self { path: source.path.clone(), source: vec![source], ..Self::default() }
    }

    pub(super) fn is_single_file(&self) -> bool {
        self.text.is_none()
    }

    /// Blames the text at `offset`, unless the error names another file already.
    pub(super) fn blame(&self, error: ImportError, offset: usize) -> ImportError {
        let own = self.text.as_ref().filter(|_| error.path().as_os_str().is_empty());
        error.at(own.map(|text| Place::of(text, offset))).in_file(&self.path)
    }
}

fn parse<T: DeserializeOwned>(text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let message = PLAIN_WORDS
            .iter()
            .fold(error.message().trim_end().to_owned(), |message, (term, plain)| {
                message.replace(term, plain)
            });
        let start = text.floor_char_boundary(error.span().map_or(0, |span| span.start));
        let line_start = text[..start].rfind('\n').map_or(0, |end| end + 1);
        let line = text[line_start..].lines().next().unwrap_or_default().trim().chars().take(80);
        // A no-break space, as pasted from a web page, would look like any other.
        let line: String = line
            .map(|c| if c == '\u{A0}' { "<no-break space>".into() } else { c.to_string() })
            .collect();
        fault!("{message} (in `{line}`)").at(Place::of(text, start))
    })
}

/// Turns the backslashes of each `path = "…"` into slashes. TOML would refuse `"maps\city.map"`
/// and read a tab in `"maps\town.map"`; whoever writes them means a Windows path.
fn forward_slashes(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("path") {
        result.extend([before, "path"]);
        rest = after;
        let value = after.trim_start().strip_prefix('=').map(str::trim_start);
        let Some(value) = value.and_then(|value| value.strip_prefix('"')) else { continue };
        let end = value.find(['"', '\n']).unwrap_or(value.len());
        result.push_str(&after[..after.len() - value.len()]);
        for (index, part) in value[..end].split(r"\\").enumerate() {
            // The pair's length is kept, so that errors name the right column.
            result.push_str(if index > 0 { r"\\" } else { "" });
            result.extend(part.char_indices().map(|(at, character)| match character {
                '\\' if !is_unicode_escape(&part[at + 1..]) => '/',
                other => other,
            }));
        }
        rest = &value[end..];
    }
    result + rest
}

fn is_unicode_escape(after_backslash: &str) -> bool {
    let digits = after_backslash.strip_prefix('u').and_then(|rest| rest.get(..4));
    digits.is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_lone_backslashes_in_paths_become_slashes() {
        let text = r#"a = [{ path="maps\town\\caf\u00e9.map", name = "x\ty" }]"#;
        let expected = r#"a = [{ path="maps/town\\caf\u00e9.map", name = "x\ty" }]"#;
        assert_eq!(forward_slashes(text), expected);
    }
}
