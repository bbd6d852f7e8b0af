//! Reads one `[[source]]` into memory, to be added to a world in play.

use super::config::{Axis, Number, SourceConfig, WorldConfig};
use super::error::{ImportError, Result, ensure};
use super::{assemble, load};
use nav_core::{Point, Up};
use nav_stream::{Geometry, Source, WorldSpec};
use serde_json::{Map, Value};
use toml::Spanned;

/// Reads the file that `table` names, and places it as a bake of the world `spec` would. `table` has
/// the keys of a `[[source]]`.
///
/// # Errors
/// If a key or the file is at fault, or it is a cost mask or a set of several heightmaps or masks.
pub fn source(table: &Map<String, Value>, spec: &WorldSpec) -> Result<Source, ImportError> {
    let config = serde_path_to_error::deserialize(table);
    let mut config: SourceConfig = config.map_err(ImportError::new)?;
    config.given = table.keys().map(|key| Spanned::new(0..0, key.clone())).collect();
    let mut world = WorldConfig::of(config);
    world.up = Some(if spec.space.up == Up::Y { Axis::Y } else { Axis::Z });
    world.units_per_metre = Some(Number(spec.space.units_per_metre));
    let read = || {
        ensure!(
            world.source[0].removable.is_none(),
            "`removable` is for a bake; in play, any source can go"
        );
        assemble::in_play(&world, load::load_all(&world, 1)?, spec)
    };
    read().map_err(|error| error.in_file(&world.path))
}

/// `geometry`, whose level axes count in cells and whose heights are metres, with its origin `at`
/// a position and a `height`.
pub(super) fn on_cells(geometry: Geometry, at: Point, height: f64, spec: &WorldSpec) -> Source {
    let mut source = Source::new(geometry).at(spec.transform().to_engine(at, height));
    let (up, units) = (up_axis(spec), spec.space.units_per_metre);
    let side = spec.cell_size * units;
    (source.transform[0][0], source.transform[up][up]) = (side, units);
    source.transform[3 - up][3 - up] = if spec.space.flip_rows { -side } else { side };
    source
}

pub(super) fn up_axis(spec: &WorldSpec) -> usize {
    if spec.space.up == Up::Y { 1 } else { 2 }
}
