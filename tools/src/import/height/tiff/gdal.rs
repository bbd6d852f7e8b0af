//! What GDAL keeps outside the GeoTIFF standard: in tags of its own, and in files beside the TIFF.

use crate::import::error::{Result, fault};
use crate::import::text;
use crate::import::xml::Element;
use std::path::Path;

/// X at the first pixel's corner, its steps along a row and down a column, and the same for Y.
pub(super) type GeoTransform = [f64; 6];

#[derive(Default)]
pub(super) struct Metadata {
    pub(super) no_data: Option<f64>,
    /// A height is its sample times `scale`, plus `offset`, in `unit`.
    pub(super) scale: Option<f64>,
    pub(super) offset: Option<f64>,
    pub(super) unit: Option<String>,
    pub(super) transform: Option<GeoTransform>,
}

impl Metadata {
    /// `no_data` and `items` are the texts of GDAL's tags. An `.aux.xml` overrules them.
    pub(super) fn read(path: &Path, band: usize, no_data: &str, items: &str) -> Result<Self> {
        let mut metadata = Self { no_data: no_data.trim().parse().ok(), ..Self::default() };
        if items.contains("role=") {
            let root = Element::parse(items, path)?;
            let is_own = |item: &&Element| item.get("sample") == Some(&band.to_string());
            for item in root.all("Item").filter(is_own) {
                metadata.set(item.get("role").unwrap_or_default(), &item.text);
            }
        }
        let aux = path.with_added_extension("aux.xml");
        if aux.is_file() {
            let root = Element::parse(&text::read_text(&aux)?, &aux)?;
            let is_own = |item: &&Element| item.get("band") == Some(&(band + 1).to_string());
            for item in root.all("PAMRasterBand").filter(is_own).flat_map(|band| &band.children) {
                metadata.set(&item.name.to_lowercase(), &item.text);
            }
            metadata.transform = root.child("GeoTransform").and_then(|it| six_numbers(&it.text));
        }
        Ok(metadata)
    }

    fn set(&mut self, role: &str, value: &str) {
        let number = value.trim().parse::<f64>().ok();
        match role {
            "nodatavalue" => self.no_data = number,
            "scale" => self.scale = number.filter(|scale| scale.is_normal()),
            "offset" => self.offset = number.filter(|offset| offset.is_finite()),
            "unittype" if !value.trim().is_empty() => self.unit = Some(value.trim().into()),
            _ => {}
        }
    }
}

/// A world file gives the centre of the first pixel, after the steps.
pub(super) fn world_file(tiff: &Path) -> Result<Option<GeoTransform>> {
    let Some(path) = text::sidecar(tiff, &["tfw", "tifw", "tiffw", "wld"]) else { return Ok(None) };
    let [dx, skew_y, skew_x, dy, x, y] =
        six_numbers(&text::read_text(&path)?).ok_or_else(|| {
            fault!("a world file holds six numbers, with decimal points").in_file(&path)
        })?;
    Ok(Some([x - dx / 2.0, dx, skew_x, y - dy / 2.0, skew_y, dy]))
}

fn six_numbers(text: &str) -> Option<[f64; 6]> {
    let words = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|word| !word.is_empty());
    words.map(|word| word.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
}
