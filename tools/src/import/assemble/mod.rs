//! Puts the loaded files in their places, and the level together.

mod placement;
mod places;
mod spec;
mod survey;

use super::config::{List, SourceConfig, WorldConfig};
use super::error::{Result, ensure};
use super::flat::Flat;
use super::height::{HeightData, Heightmap};
use super::hole::Hole;
use super::level::Level;
use super::load::{Content, LoadedFile};
use super::mask::CostMask;
use super::mesh::{Mesh, Meshes, Scene};
use super::stack::LevelSource;
use super::volume::Volume;
use nav_core::Cell;
use nav_stream::geometry::{self, Bodies, Lattice};
use nav_stream::{CellSource, WorldSpec};
use placement::{TileSet, area_between, area_of};
use spec::terrain;
use std::sync::Arc;
use survey::{Sheet, Survey};

pub(super) fn assemble(
    config: &WorldConfig,
    mut files: Vec<LoadedFile>,
    threads: usize,
) -> Result<Level> {
    let mut notes = Vec::new();
    let spec = spec::begin(config, &mut files, &mut notes)?;
    let meshes_left = files.iter().filter(|file| matches!(file.content, Content::Mesh(_))).count();
    let holes = Hole::all_in(config, &spec)?;
    let (stack, survey, scene, standing) = Default::default();
    let mut assembly = Assembly { spec, stack, notes, scene, standing, meshes_left, holes, survey };
    let mut files = files.into_iter().peekable();
    for (index, source) in config.source.iter().enumerate() {
        let own = std::iter::from_fn(|| files.next_if(|file| file.source == index)).collect();
        assembly
            .add_source(source, own)
            .map_err(|error| config.blame(error, source.text_offset()))?;
    }
    assembly.end_scene();
    let extent =
        config.extent.map(|corners| assembly.spec.cells_between(corners.0.map(List::numbers)));
    assembly.stack.extent = extent.transpose()?;
    assembly.stack.standing = assembly.standing;
    let bounds =
        placement::bounds(assembly.stack.areas().into_iter().chain(assembly.stack.extent))?;
    for volume in config.volume.iter().filter(|volume| !volume.get_ref().hole) {
        let (offset, volume) = (volume.span().start, volume.get_ref());
        let terrain = volume.terrain.as_ref().map(|name| terrain(&mut assembly.spec, name));
        let volume = terrain
            .transpose()
            .and_then(|terrain| Volume::new(volume, terrain, bounds, &assembly.spec));
        assembly.stack.push(volume.map_err(|error| config.blame(error, offset))?);
    }
    let Assembly { mut spec, stack, mut notes, .. } = assembly;
    spec::add_costs(config, &mut spec, &mut notes);
    let site = places::Site { source: &stack, bounds, has_meshes: meshes_left > 0, threads };
    places::add(config, &site, &mut spec, &mut notes)?;
    Ok(Level { spec, source: stack, notes, has_meshes: meshes_left > 0 })
}

/// The one source of `config`, whose `files` these are, for the world `spec`.
pub(super) fn in_play(
    config: &WorldConfig,
    mut files: Vec<LoadedFile>,
    spec: &WorldSpec,
) -> Result<nav_stream::Source> {
    for file in &mut files {
        if let Content::Mesh(mesh) = &mut file.content {
            mesh.pose(&config.source[0], spec.space);
        }
    }
    let ((stack, notes, scene, standing, holes, survey), meshes_left) =
        (Default::default(), files.len());
    let mut assembly =
        Assembly { spec: spec.clone(), stack, notes, scene, standing, meshes_left, holes, survey };
    assembly.add_source(&config.source[0], files)?;
    assembly.end_scene();
    assembly.stack.only()?.in_memory(&assembly.spec)
}

struct Assembly {
    spec: WorldSpec,
    stack: LevelSource,
    notes: Vec<String>,
    /// Meshes that follow one another are voxelised together.
    scene: Option<Meshes>,
    /// The earlier ones that no heightmap has replaced.
    standing: Vec<Arc<Meshes>>,
    meshes_left: usize,
    holes: Vec<Hole>,
    survey: Survey,
}

impl Assembly {
    fn add_source(&mut self, config: &SourceConfig, files: Vec<LoadedFile>) -> Result<()> {
        let mut notes = Vec::new();
        let tiles = TileSet::new(config, &files, &mut notes)?;
        let at = placement::first_cell(config, &self.spec.transform());
        let mut charged = Vec::new();
        for file in files {
            notes.extend(file.notes);
            let offset = tiles.offset(file.tile);
            if !matches!(file.content, Content::Mesh(_)) {
                self.end_scene();
            }
            match file.content {
                Content::Flat(mut data) => {
                    let offset = [
                        offset[0] + i64::from(data.corner.x),
                        offset[1] + i64::from(data.corner.y),
                    ];
                    let offset = data.raster.fit(offset, self.spec.cell_size)?;
                    let area = area_of(at, offset, data.raster.size())?;
                    let height = config.height.map(|height| height.0 as f32);
                    let named = |name: &str| terrain(&mut self.spec, name);
                    self.stack.push(Flat::new(data, area, at.layer, height, named)?);
                }
                Content::Costs(mut raster) => {
                    let offset = raster.fit(offset, self.spec.cell_size)?;
                    let area = area_of(at, offset, raster.size())?;
                    let lays_ground = !self.stack.overlaps(area.grown(-tiles.overlap()));
                    let shared =
                        charged.iter().filter_map(|&tile| area.intersection(tile)).collect();
                    self.stack.push(CostMask::new(raster, area, shared, at.layer, lays_ground));
                    charged.push(area);
                }
                Content::Heights(data) => {
                    let offset = file.tile.map(|_| offset);
                    self.add_heightmap(config, data, at, offset, &mut notes)?;
                }
                Content::Mesh(mesh) => self.add_mesh(config, mesh)?,
            }
        }
        let name = config.path.file_name().unwrap_or_default().display();
        for (index, note) in notes.iter().enumerate() {
            if !notes[..index].contains(note) {
                self.notes.push(format!("{name}: {note}"));
            }
        }
        Ok(())
    }

    /// `offset` is that of a tile in its set, in samples.
    fn add_heightmap(
        &mut self,
        config: &SourceConfig,
        mut data: HeightData,
        at: Cell,
        offset: Option<[i64; 2]>,
        notes: &mut Vec<String>,
    ) -> Result<()> {
        ensure!(at.layer == 0, "a heightmap is the lowest layer; give `at` as [x, y]");
        let cell_size = self.spec.cell_size;
        let spacing = config.spacing.map(|spacing| spacing.numbers());
        if let (Some(geo), None) = (data.geo, spacing) {
            let [x, y] = geo.spacing;
            if geo.spacing.iter().any(|side| (side / cell_size - 1.0).abs() > 0.02) {
                notes.push(format!(
                    "warning: the samples lie {x:.2} × {y:.2} m apart and each becomes a cell of \
                     {cell_size:.2} m, which distorts slopes; spacing = [{x:.2}, {y:.2}] resamples them"
                ));
            }
        }
        let strides = spacing.map_or([1.0; 2], |sides| sides.map(|side| side / cell_size));
        ensure!(
            strides.iter().all(|&stride| stride >= 1e-3),
            "`spacing` is too small for the cell size"
        );
        let (origin, rise) = placement::first_sample(config, &self.spec.transform());
        data.raise(rise);
        let first = offset.unwrap_or_default();
        let mut lattice = [0, 1].map(|axis| Lattice {
            origin: origin[axis],
            first: first[axis],
            stride: strides[axis],
        });
        let size = data.raster.size();
        if let (Some(geo), None) = (data.geo, offset) {
            lattice = self.survey.place(Sheet { geo, lattice, size }, config, notes)?;
        }
        let area = area_between([0, 1].map(|axis| lattice[axis].cells(size[axis])))?;
        let terrain = terrain(&mut self.spec, config.terrain.as_deref().unwrap_or("ground"))?;
        let water_level = config.water_level.map_or(f32::NEG_INFINITY, |level| level.0 as f32);
        let bodies = Bodies::of(&self.spec);
        let map = geometry::Heightmap { size, area, lattice, terrain, water_level, bodies };
        self.stack.push(Heightmap::new(data, map));
        self.stack.buried += self.standing.extract_if(.., |meshes| meshes.overlaps(area)).count();
        for hole in self.holes.iter().filter_map(|hole| hole.within(area)) {
            self.stack.push(hole);
        }
        Ok(())
    }

    fn add_mesh(&mut self, config: &SourceConfig, mesh: Mesh) -> Result<()> {
        let terrains = mesh.terrains().iter().map(|name| terrain(&mut self.spec, name));
        let terrains = terrains.collect::<Result<Vec<_>>>()?;
        self.meshes_left -= 1;
        self.scene.get_or_insert_default().add(
            mesh,
            &terrains,
            config,
            &self.spec,
            &mut self.stack.parts,
        )
    }

    fn end_scene(&mut self) {
        if let Some(meshes) = self.scene.take() {
            self.standing.push(Arc::new(meshes));
            let (meshes, bodies) = (self.standing.clone(), Bodies::of(&self.spec));
            self.stack.push(Scene { meshes, bodies, is_built_on: self.meshes_left > 0 });
        }
    }
}
