//! A world's description, from `world.toml` and from what the files say about their scale.

use crate::import::config::{CellSize, ProfileConfig, WorldConfig};
use crate::import::error::{ImportError, Result, ensure};
use crate::import::flat::KEEP;
use crate::import::load::{Content, LoadedFile};
use crate::import::mesh::Mesh;
use nav_core::{Point, Terrain, Up};
use nav_stream::{Profile, WorldSpec};

/// Fine enough for stairs and doors, and a round fraction of a metre.
const MESH_CELL_SIZE: f64 = 0.25;
/// A lone mesh gets larger cells rather than more than this many on a side.
const MESH_SIDE: f64 = 8192.0;

/// The scale, the engine's space and the bodies: all that placing the sources depends on.
/// Meshes are brought into the engine's space on the way.
pub(super) fn begin(
    config: &WorldConfig,
    files: &mut [LoadedFile],
    notes: &mut Vec<String>,
) -> Result<WorldSpec> {
    let stem = config.path.file_stem().unwrap_or_default().to_string_lossy();
    let mut spec = WorldSpec::new(config.name.as_deref().unwrap_or(&stem));
    let first_up = config.source.iter().find_map(|source| source.up);
    spec.space.up = config.up.or(first_up).map_or(Up::Y, Up::from);
    spec.space.flip_rows = config.flip_rows;
    spec.space.units_per_metre = config.units_per_metre.map_or(1.0, |units| units.0);
    spec.space.origin = config.origin.map_or([0.0; 3], |origin| origin.numbers());
    for file in files.iter_mut() {
        if let Content::Mesh(mesh) = &mut file.content {
            mesh.pose(&config.source[file.source], spec.space);
        }
    }
    spec.cell_size = cell_size(config, files, notes);
    let defaults = ProfileConfig::default();
    let default = ("default", config.profile.get("default").unwrap_or(&defaults));
    let named = config.profile.iter().map(|(name, profile)| (name.as_str(), profile));
    let profiles = std::iter::once(default).chain(named.filter(|(name, _)| *name != "default"));
    spec.profiles = profiles.map(|(name, profile)| profile_of(name, profile)).collect();
    spec.validate().map_err(ImportError::new)?;
    for name in config.terrain.keys() {
        terrain(&mut spec, name)?;
    }
    if config.origin.is_none() {
        choose_origin(config, files, &mut spec, notes);
    }
    note_bodies(config, files, &spec, notes);
    Ok(spec)
}

/// Costs may refer to any terrain that the sources and volumes brought.
pub(super) fn add_costs(config: &WorldConfig, spec: &mut WorldSpec, notes: &mut Vec<String>) {
    for profile in &mut spec.profiles {
        let own = config.profile.get(&profile.name).into_iter().flat_map(|own| &own.costs);
        let costs = config.terrain.iter().chain(own);
        profile.costs.extend(costs.map(|(name, cost)| (name.clone(), cost.0)));
    }
    for name in &spec.terrains[usize::from(Terrain::WATER.0) + 1..] {
        if !spec.profiles.iter().any(|profile| profile.costs.contains_key(name)) {
            notes.push(format!("assumed a cost of 1 for the terrain {name:?}"));
        }
    }
}

fn mesh_of(file: &LoadedFile) -> Option<&Mesh> {
    if let Content::Mesh(mesh) = &file.content { Some(mesh) } else { None }
}

fn cell_size(config: &WorldConfig, files: &[LoadedFile], notes: &mut Vec<String>) -> f64 {
    if let Some(CellSize::Metres(size)) = config.cell_size {
        return size;
    }
    let geo = files.iter().find_map(|file| match &file.content {
        Content::Heights(data) => data.geo,
        _ => None,
    });
    let (size, reason) = match (geo, files.iter().find_map(mesh_of)) {
        (Some(geo), _) => (geo.cell_size(), ", from the GeoTIFF"),
        (None, Some(mesh)) if config.is_single_file() => {
            let [low, high] = mesh.bounds();
            let side = (high[0] - low[0]).max(high[2] - low[2]);
            let doublings = (side / MESH_CELL_SIZE / MESH_SIDE).clamp(1.0, 1024.0).ceil() as u32;
            (
                MESH_CELL_SIZE * f64::from(doublings.next_power_of_two()),
                ", for a mesh in metres with Y up",
            )
        }
        (None, Some(_)) => (1.0, ", which is too coarse for most stairs and doors"),
        (None, None) if config.is_single_file() => (1.0, ""),
        (None, None) => return 1.0,
    };
    notes.push(format!("assumed cell_size = {} m{reason}", size as f32));
    size
}

/// A level that begins with a mesh has that mesh's top left corner at the cell `at`, like any
/// other source. The grid moves rather than the mesh, so that its coordinates stay the engine's.
/// So it does for any first source with a position, whose samples then lie on the cells.
fn choose_origin(
    config: &WorldConfig,
    files: &[LoadedFile],
    spec: &mut WorldSpec,
    notes: &mut Vec<String>,
) {
    let (Some(source), Some(file)) = (config.source.first(), files.first()) else { return };
    let meshes = files.iter().take_while(|file| file.source == 0).filter_map(mesh_of);
    let corners = meshes.map(|mesh| mesh.top_left(&spec.transform()));
    let at = source.cell().unwrap_or_default();
    let corner = match corners.reduce(|a, b| [a[0].min(b[0]), a[1].min(b[1])]) {
        Some([x, y]) => Point::new(x - f64::from(at.x), y - f64::from(at.y)),
        None => {
            let Some(position) = source.position() else { return };
            let inset = if matches!(file.content, Content::Heights(_)) { 0.5 } else { 0.0 };
            let Point { x, y } = spec.transform().to_point(position);
            Point::new(x - inset, y - inset)
        }
    };
    spec.space.origin = spec.transform().to_engine(corner, 0.0);
    notes.push(format!(
        "assumed origin = {:?}, the position of the corner of cell [0, 0]",
        spec.space.origin
    ));
}

fn note_bodies(
    config: &WorldConfig,
    files: &[LoadedFile],
    spec: &WorldSpec,
    notes: &mut Vec<String>,
) {
    let has_heights =
        |file: &LoadedFile| matches!(file.content, Content::Heights(_) | Content::Mesh(_));
    if config.profile.is_empty() && files.iter().any(has_heights) {
        let body = spec.profiles[0].body;
        notes.push(format!(
            "assumed one profile: max_slope = {}, max_step = {}, height = {}, radius = {}",
            body.max_slope, body.max_step, body.height, body.radius
        ));
    }
}

fn profile_of(name: &str, config: &ProfileConfig) -> Profile {
    let mut profile = Profile::new(name);
    let body = &mut profile.body;
    body.radius = config.radius.unwrap_or(body.radius);
    body.height = config.height.unwrap_or(body.height);
    body.max_slope = config.max_slope.unwrap_or(body.max_slope);
    body.max_step = config.max_step.unwrap_or(body.max_step);
    body.slope_cost = config.slope_cost.unwrap_or(body.slope_cost);
    body.max_drop = config.max_drop.unwrap_or(body.max_drop);
    body.max_jump = config.max_jump.unwrap_or(body.max_jump);
    profile.link_kinds = config.link_kinds.clone().map(|kinds| kinds.0);
    profile
}

/// The terrain called `name`, which is added to the world if it is new.
pub(super) fn terrain(spec: &mut WorldSpec, name: &str) -> Result<Terrain> {
    ensure!(name != KEEP, "\"{KEEP}\" can't stand here; name a terrain");
    spec.add_terrain(name).map_err(ImportError::new)
}
