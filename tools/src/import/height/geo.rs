//! What a GeoTIFF says about where its samples lie on the Earth.

use crate::import::error::{Result, ensure};

const MODEL_TYPE: u16 = 1024;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const VERTICAL_UNITS: u16 = 4099;
const GEOGRAPHIC: u16 = 2;
const WEB_MERCATOR: u16 = 3857;
/// The equatorial radius and the squared eccentricity of WGS 84.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY: f64 = 0.006_694_379_990_14;

/// Where a heightmap's samples lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Georeference {
    /// Metres from one sample to the next, along a row and down a column.
    pub(crate) spacing: [f64; 2],
    /// The first sample and the step to the next, in the file's own coordinates.
    corner: [f64; 2],
    step: [f64; 2],
}

impl Georeference {
    /// The side of a square of the same area as one sample covers.
    pub(crate) fn cell_size(&self) -> f64 {
        let [x, y] = self.spacing;
        if x == y { x } else { (x * y).sqrt() }
    }

    /// Where the first sample lies among those of `other`, if both have the same step.
    pub(crate) fn offset_from(&self, other: &Self) -> Option<[i64; 2]> {
        let alike = (0..2).all(|axis| (self.step[axis] / other.step[axis] - 1.0).abs() < 1e-6);
        let along = |axis: usize| (self.corner[axis] - other.corner[axis]) / self.step[axis];
        alike.then(|| [0, 1].map(|axis| i64::from(along(axis).round() as i32)))
    }
}

/// The GeoTIFF tags of a file; each is empty if the file lacks it.
pub(super) struct GeoTags {
    keys: Vec<u16>,
    scale: Vec<f64>,
    tie_point: Vec<f64>,
    matrix: Vec<f64>,
}

impl GeoTags {
    pub(super) fn new(
        keys: Vec<u16>,
        scale: Vec<f64>,
        tie_point: Vec<f64>,
        matrix: Vec<f64>,
    ) -> Self {
        Self { keys, scale, tie_point, matrix }
    }

    /// Metres in a unit of height.
    pub(super) fn vertical_unit(&self) -> f64 {
        self.unit(VERTICAL_UNITS)
    }

    pub(super) fn georeference(&self, rows: u32) -> Result<Option<Georeference>> {
        let (corner, step) = match (&self.scale[..], &self.tie_point[..], &self.matrix[..]) {
            (&[dx, dy, ..], &[column, row, _, x, y, ..], _) => {
                ([x - column * dx, y + row * dy], [dx, -dy])
            }
            (&[dx, dy, ..], ..) => ([0.0; 2], [dx, -dy]),
            (_, _, &[dx, skew_x, _, x, skew_y, dy, _, y, ..]) => {
                ensure!(
                    skew_x == 0.0 && skew_y == 0.0,
                    "the GeoTIFF is rotated; warp it so that north is up"
                );
                ([x, y], [dx, dy])
            }
            _ => return Ok(None),
        };
        let middle = corner[1] + step[1] * f64::from(rows) / 2.0;
        // Some writers leave the model out. No survey has samples under a centimetre apart there.
        let looks_like_degrees =
            step[0].abs() < 0.01 && corner[0].abs() <= 360.0 && middle.abs() <= 90.0;
        let metres = if self.key(MODEL_TYPE).map_or(looks_like_degrees, |model| model == GEOGRAPHIC)
        {
            metres_per_degree(middle)
        } else if self.key(PROJECTED_SYSTEM) == Some(WEB_MERCATOR) {
            [1.0 / libm::cosh(middle / RADIUS); 2]
        } else {
            [self.unit(LINEAR_UNITS); 2]
        };
        let spacing = [0, 1].map(|axis| step[axis].abs() * metres[axis]);
        ensure!(
            spacing.iter().all(|side| side.is_finite() && *side > 0.0),
            "the GeoTIFF's pixels measure {spacing:?} m; correct its georeference"
        );
        Ok(Some(Georeference { spacing, corner, step }))
    }

    /// The directory is a header, then entries of a key, a location, a count and a value.
    fn key(&self, wanted: u16) -> Option<u16> {
        let mut entries = self.keys.as_chunks().0.iter().skip(1);
        entries.find_map(|&[key, location, _, value]| {
            (key == wanted && location == 0).then_some(value)
        })
    }

    fn unit(&self, key: u16) -> f64 {
        match self.key(key) {
            Some(9002) => 0.3048,
            Some(9003) => 1200.0 / 3937.0,
            _ => 1.0,
        }
    }
}

/// Along a parallel and along a meridian.
fn metres_per_degree(latitude: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(latitude.to_radians());
    let flattening = 1.0 - ECCENTRICITY * sin * sin;
    let normal = RADIUS / flattening.sqrt();
    [normal * cos, normal * (1.0 - ECCENTRICITY) / flattening].map(f64::to_radians)
}
