//! Lays GeoTIFFs beside one another as they lie on the Earth.

use crate::import::config::SourceConfig;
use crate::import::error::{Result, ensure};
use crate::import::height::Georeference;
use nav_stream::geometry::Lattice;

/// A GeoTIFF on the cells.
#[derive(Clone, Copy)]
pub(super) struct Sheet {
    pub(super) geo: Georeference,
    pub(super) lattice: [Lattice; 2],
    /// In samples.
    pub(super) size: [u32; 2],
}

impl Sheet {
    /// Whether the two are neighbours with cells between them that neither covers.
    fn leaves_seam(&self, other: &Self) -> bool {
        let gap = |[a, b]: [[i64; 2]; 2]| (b[0] - a[1]).max(a[0] - b[1]);
        let samples = |axis: usize| {
            gap([self, other].map(|sheet| {
                let first = sheet.lattice[axis].first;
                [first, first + i64::from(sheet.size[axis]) - 1]
            }))
        };
        let cells = |axis: usize| {
            gap([self, other].map(|sheet| sheet.lattice[axis].cells(sheet.size[axis])))
        };
        [0, 1]
            .into_iter()
            .any(|axis| samples(axis) == 1 && samples(1 - axis) <= 0 && cells(axis) > 1)
    }
}

/// The first GeoTIFF, and those that were placed by it.
#[derive(Default)]
pub(super) struct Survey {
    sheets: Vec<Sheet>,
    flip: [bool; 2],
}

impl Survey {
    /// Where `sheet` goes: unless it has an `at`, where it belongs beside the first.
    pub(super) fn place(
        &mut self,
        mut sheet: Sheet,
        config: &SourceConfig,
        notes: &mut Vec<String>,
    ) -> Result<[Lattice; 2]> {
        let Some(&first) = self.sheets.first() else {
            (self.sheets, self.flip) = (vec![sheet], config.flip());
            return Ok(sheet.lattice);
        };
        if config.at.is_some() {
            return Ok(sheet.lattice);
        }
        let strides = |sheet: &Sheet| sheet.lattice.map(|axis| axis.stride);
        let is_alike = config.flip() == self.flip && strides(&sheet) == strides(&first);
        let Some(offset) = sheet.geo.offset_from(&first.geo).filter(|_| is_alike) else {
            notes.push(
                "warning: its pixels, coordinate system, `spacing` or flips differ from the first \
                 GeoTIFF's, so it can't be placed by its georeference and lies at [0, 0]; give it an `at`"
                    .into(),
            );
            return Ok(sheet.lattice);
        };
        for (axis, offset) in offset.into_iter().enumerate() {
            let mirrored = i64::from(first.size[axis]) - i64::from(sheet.size[axis]) - offset;
            let start = if self.flip[axis] { mirrored } else { offset };
            sheet.lattice[axis] = Lattice { first: start, ..first.lattice[axis] };
        }
        ensure!(
            !self.sheets.iter().any(|other| sheet.leaves_seam(other)),
            "GeoTIFFs with a `spacing` must share the samples along their edges, or a seam would \
             part them; merge them into one file"
        );
        let [x, y] = [0, 1].map(|axis| sheet.lattice[axis].cells(sheet.size[axis])[0]);
        if [x, y] != [0, 0] {
            notes.push(format!("assumed at = [{x}, {y}], from its georeference"));
        }
        self.sheets.push(sheet);
        Ok(sheet.lattice)
    }
}
