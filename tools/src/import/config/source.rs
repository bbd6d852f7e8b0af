//! The keys of a `[[source]]`, and which kinds of source take each.

use super::placed::Location;
use super::values::{Axis, Color, List, Names, Number, Removable};
use serde::Deserialize;
use std::collections::BTreeMap;
use std::path::PathBuf;
use toml::Spanned;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    Map,
    Heightmap,
    Occupancy,
    Cost,
    Terrain,
    Tiled,
    Mesh,
}

impl Kind {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The kinds that take `key`; none are listed for a key that all take.
    pub(crate) fn taking(key: &str) -> &'static [Self] {
        use Kind::{Cost, Heightmap, Map, Mesh, Occupancy, Terrain, Tiled};
        match key {
            "flip_x" | "flip_y" | "overlap" => &[Heightmap, Map, Occupancy, Cost, Terrain],
            "height" => &[Map, Occupancy, Terrain, Tiled],
            "channel" => &[Heightmap, Occupancy, Cost],
            "terrain" => &[Heightmap, Mesh],
            "spacing" => &[Heightmap, Occupancy, Cost, Terrain],
            "height_range" | "height_scale" | "water_level" | "no_data" | "size" | "bits"
            | "byte_order" => &[Heightmap],
            "threshold" | "dark" | "light" | "grey" | "gray" | "grey_range" | "gray_range" => {
                &[Occupancy]
            }
            "transparent" => &[Occupancy, Terrain],
            "cost_range" => &[Cost],
            "colors" | "colours" | "other" => &[Terrain],
            "layers" | "collision_properties" | "tile_shapes" | "subdivide" | "empty" => &[Tiled],
            "up" | "scale" | "rotation" | "offset" | "parts" | "solid" | "rooms" | "max_slope"
            | "clip" | "mirror" | "geometry" | "removable" | "name" => &[Mesh],
            _ => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum ByteOrder {
    #[default]
    Little,
    Big,
}

/// In the order of a pixel's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
}

/// What is baked of a glTF file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Geometry {
    Meshes,
    Colliders,
    Both,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SourceConfig {
    pub(crate) path: PathBuf,
    pub(crate) kind: Option<Kind>,
    pub(crate) at: Option<Location>,
    pub(crate) terrain: Option<String>,
    pub(crate) height: Option<Number>,
    #[serde(default)]
    pub(crate) flip_x: bool,
    #[serde(default)]
    pub(crate) flip_y: bool,
    pub(crate) overlap: Option<u32>,
    pub(crate) channel: Option<Channel>,

    pub(crate) height_range: Option<List<Number, 2>>,
    pub(crate) height_scale: Option<Number>,
    pub(crate) water_level: Option<Number>,
    pub(crate) no_data: Option<Number>,
    pub(crate) spacing: Option<List<Number, 2>>,
    pub(crate) size: Option<List<u32, 2>>,
    pub(crate) bits: Option<u8>,
    pub(crate) byte_order: Option<ByteOrder>,

    pub(crate) threshold: Option<u8>,
    pub(crate) dark: Option<String>,
    pub(crate) light: Option<String>,
    #[serde(alias = "gray")]
    pub(crate) grey: Option<String>,
    #[serde(alias = "gray_range")]
    pub(crate) grey_range: Option<List<u8, 2>>,
    pub(crate) transparent: Option<String>,
    pub(crate) cost_range: Option<List<Number, 2>>,
    #[serde(default, alias = "colours")]
    pub(crate) colors: BTreeMap<Color, String>,
    pub(crate) other: Option<String>,

    #[serde(default)]
    pub(crate) layers: BTreeMap<String, String>,
    pub(crate) collision_properties: Option<Names>,
    pub(crate) tile_shapes: Option<bool>,
    pub(crate) subdivide: Option<u32>,
    pub(crate) empty: Option<String>,

    pub(crate) up: Option<Axis>,
    pub(crate) mirror: Option<bool>,
    pub(crate) geometry: Option<Geometry>,
    pub(crate) scale: Option<Number>,
    pub(crate) rotation: Option<Number>,
    pub(crate) offset: Option<List<Number, 3>>,
    #[serde(default)]
    pub(crate) parts: BTreeMap<String, String>,
    pub(crate) solid: Option<bool>,
    pub(crate) rooms: Option<bool>,
    pub(crate) max_slope: Option<Number>,
    pub(crate) clip: Option<List<Number, 2>>,
    pub(crate) removable: Option<Removable>,
    pub(crate) name: Option<String>,

    /// The keys that were written, with their places.
    #[serde(skip)]
    pub(crate) given: Vec<Spanned<String>>,
}

impl SourceConfig {
    pub(super) fn of(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }

    /// Its `at`, if that is a cell.
    pub(crate) fn cell(&self) -> Option<nav_core::Cell> {
        self.at?.cell()
    }

    /// Its `at`, if that is in the engine's coordinates.
    pub(crate) fn position(&self) -> Option<[f64; 3]> {
        self.at?.position()
    }

    pub(crate) fn flip(&self) -> [bool; 2] {
        [self.flip_x, self.flip_y]
    }

    /// Where the source's first key stands in `world.toml`.
    pub(crate) fn text_offset(&self) -> usize {
        self.given.iter().map(|key| key.span().start).min().unwrap_or(0)
    }
}
