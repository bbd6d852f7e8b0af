//! What a GeoTIFF says about where its samples lie on the Earth.

use super::gdal::{self, GeoTransform};
use super::{Tiff, units};
use crate::import::error::{Result, ensure};
use crate::import::job::Job;
use crate::import::text;
use tiff::tags::Tag;

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_SYSTEM: u16 = 2048;
const ANGULAR_UNITS: u16 = 2054;
const PROJECTED_SYSTEM: u16 = 3072;
const LINEAR_UNITS: u16 = 3076;
const LINEAR_UNIT_SIZE: u16 = 3077;
const VERTICAL_SYSTEM: u16 = 4096;
const VERTICAL_UNITS: u16 = 4099;

const GEOGRAPHIC: u16 = 2;
const PIXEL_IS_POINT: u16 = 2;
const GRADS: u16 = 9105;
/// Projections whose metres stretch towards the poles.
const MERCATORS: [u16; 4] = [3395, 3785, 3832, 3857];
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
    /// The EPSG code of those coordinates.
    system: Option<u16>,
}

impl Georeference {
    /// The side of a square of the same area as one sample covers.
    pub(crate) fn cell_size(&self) -> f64 {
        let [x, y] = self.spacing;
        if x == y { x } else { (x * y).sqrt() }
    }

    /// Where the first sample lies among those of `other`, if both have the same step and
    /// coordinate system.
    pub(crate) fn offset_from(&self, other: &Self) -> Option<[i64; 2]> {
        let alike = self.system.zip(other.system).is_none_or(|(own, other)| own == other)
            && (0..2).all(|axis| (self.step[axis] / other.step[axis] - 1.0).abs() < 1e-6);
        let along = |axis: usize| (self.corner[axis] - other.corner[axis]) / self.step[axis];
        alike.then(|| [0, 1].map(|axis| i64::from(along(axis).round() as i32)))
    }
}

/// The GeoTIFF tags of a file; each is empty if the file lacks it.
pub(super) struct GeoTags {
    keys: Vec<u16>,
    doubles: Vec<f64>,
    scale: Vec<f64>,
    tie_points: Vec<f64>,
    matrix: Vec<f64>,
}

impl GeoTags {
    pub(super) fn read(tiff: &mut Tiff) -> Self {
        let keys = tiff.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
        let tags = [
            Tag::GeoDoubleParamsTag,
            Tag::ModelPixelScaleTag,
            Tag::ModelTiepointTag,
            Tag::ModelTransformationTag,
        ];
        let [doubles, scale, tie_points, matrix] =
            tags.map(|tag| tiff.get_tag_f64_vec(tag).unwrap_or_default());
        Self { keys, doubles, scale, tie_points, matrix }
    }

    /// Metres in a unit of the map. GeoTIFF 1.1 gives only the code of the coordinate system.
    pub(super) fn linear_unit(&self) -> Option<f64> {
        let own = self
            .entry(LINEAR_UNIT_SIZE)
            .and_then(|(_, index)| self.doubles.get(usize::from(index)));
        let by_unit = self.key(LINEAR_UNITS).and_then(units::of_code).or(own.copied());
        by_unit.or_else(|| units::of_system(self.key(PROJECTED_SYSTEM)?))
    }

    /// Metres in a unit of height; negative where the samples are depths.
    pub(super) fn vertical_unit(&self) -> Option<f64> {
        let by_system = self.key(VERTICAL_SYSTEM).and_then(units::of_system);
        let by_unit = self.key(VERTICAL_UNITS).and_then(units::of_code);
        by_unit.map(|metres| metres.copysign(by_system.unwrap_or(1.0))).or(by_system)
    }

    pub(super) fn has_vertical_system(&self) -> bool {
        self.key(VERTICAL_SYSTEM).or(self.key(VERTICAL_UNITS)).is_some()
    }

    /// The scale and the offset of heights. Like GDAL, we believe them only with a vertical system.
    pub(super) fn vertical_scale(&self) -> Option<[f64; 2]> {
        let (&[_, _, scale, ..], &[_, _, sample, _, _, height, ..]) =
            (&self.scale[..], &self.tie_points[..])
        else {
            return None;
        };
        let offset = height - sample * scale;
        (self.has_vertical_system() && scale.is_normal() && offset.is_finite())
            .then_some([scale, offset])
    }

    fn transform(&self) -> Option<GeoTransform> {
        let mut transform = match (&self.scale[..], &self.tie_points[..], &self.matrix[..]) {
            (&[dx, dy, ..], &[column, row, _, x, y, ..], _) => {
                [x - column * dx, dx, 0.0, y + row * dy, 0.0, -dy]
            }
            (&[dx, dy, ..], ..) => [0.0, dx, 0.0, 0.0, 0.0, -dy],
            (_, _, &[dx, skew_x, _, x, skew_y, dy, _, y, ..]) => [x, dx, skew_x, y, skew_y, dy],
            _ => return None,
        };
        if self.key(RASTER_TYPE) == Some(PIXEL_IS_POINT) {
            transform[0] -= transform[1] / 2.0;
            transform[3] -= transform[5] / 2.0;
        }
        Some(transform)
    }

    /// `overruling` is the transform of an `.aux.xml`.
    pub(super) fn georeference(
        &self,
        job: &mut Job,
        overruling: Option<GeoTransform>,
        rows: u32,
    ) -> Result<Option<Georeference>> {
        let transform = match overruling.or(self.transform()) {
            None => gdal::world_file(job.path)?,
            found => found,
        };
        let Some([x, dx, skew_x, y, skew_y, dy]) = transform else {
            if !self.tie_points.is_empty() {
                job.notes.push(
                    "warning: its ground control points are left out; apply them with `gdalwarp`"
                        .into(),
                );
            }
            return Ok(None);
        };
        ensure!(
            skew_x.abs().max(skew_y.abs()) <= 1e-9 * dx.abs(),
            "the GeoTIFF is rotated; warp it so that north is up"
        );
        let (corner, step, middle) = ([x, y], [dx, dy], y + dy * f64::from(rows) / 2.0);
        // Some writers leave the model out. No survey has samples under a centimetre apart there.
        let looks_like_degrees = dx.abs() < 0.01 && x.abs() <= 360.0 && middle.abs() <= 90.0;
        let metres = if self.key(MODEL_TYPE).map_or(looks_like_degrees, |model| model == GEOGRAPHIC)
        {
            let degrees = if self.key(ANGULAR_UNITS) == Some(GRADS) { 0.9 } else { 1.0 };
            metres_per_degree(middle * degrees).map(|metres| metres * degrees)
        } else if self.key(PROJECTED_SYSTEM).is_some_and(|system| MERCATORS.contains(&system)) {
            [1.0 / libm::cosh(middle / RADIUS); 2]
        } else {
            if self.linear_unit().is_none() && job.config.spacing.is_none() {
                // The text of a coordinate system, in an `.aux.xml` or a `.prj`, isn't read.
                let is_named = self.key(PROJECTED_SYSTEM).or(self.key(LINEAR_UNITS)).is_some()
                    || overruling.is_some()
                    || text::sidecar(job.path, &["prj"]).is_some();
                let doubt = if is_named {
                    "warning: the unit of its pixels is unknown"
                } else {
                    "it names no unit for its pixels"
                };
                job.notes
                    .push(format!("{doubt}, so metres are assumed; `spacing` gives their size"));
            }
            [self.linear_unit().unwrap_or(1.0); 2]
        };
        let spacing = [0, 1].map(|axis| step[axis].abs() * metres[axis]);
        ensure!(
            spacing.iter().all(|side| side.is_finite() && *side > 0.0),
            "the GeoTIFF's pixels measure {spacing:?} m; correct its georeference"
        );
        for (is_mirrored, way, key) in [
            (dx < 0.0 && !job.config.flip_x, "columns run from east to west", "flip_x"),
            (dy > 0.0 && !job.config.flip_y, "rows run from south to north", "flip_y"),
        ] {
            if is_mirrored {
                job.notes
                    .push(format!("warning: its {way}, so the land is mirrored; set {key} = true"));
            }
        }
        let system = self.key(PROJECTED_SYSTEM).or(self.key(GEOGRAPHIC_SYSTEM));
        Ok(Some(Georeference { spacing, corner, step, system }))
    }

    /// The directory is a header, then entries of a key, a location, a count and a value. Returns
    /// the location, which is 0 for a value that stands in the entry, and the value.
    fn entry(&self, wanted: u16) -> Option<(u16, u16)> {
        let mut entries = self.keys.as_chunks().0.iter().skip(1);
        entries.find_map(|&[key, location, _, value]| (key == wanted).then_some((location, value)))
    }

    fn key(&self, wanted: u16) -> Option<u16> {
        self.entry(wanted).filter(|&(location, _)| location == 0).map(|(_, value)| value)
    }
}

/// Along a parallel and along a meridian.
fn metres_per_degree(latitude: f64) -> [f64; 2] {
    let (sin, cos) = libm::sincos(latitude.to_radians());
    let flattening = 1.0 - ECCENTRICITY * sin * sin;
    let normal = RADIUS / flattening.sqrt();
    [normal * cos, normal * (1.0 - ECCENTRICITY) / flattening].map(f64::to_radians)
}
