//! Meshes in their places. Triangles are binned once, and voxelised bin by bin when asked for.

use super::column::{Column, Limits, Piece, Solids};
use super::triangle::{SLACK, Triangle};
use super::{Mesh, Vertex, dot, extent, normal};
use crate::import::bins::Bins;
use crate::import::config::{List, SourceConfig};
use crate::import::error::{Result, ensure};
use crate::import::stack::{Digest, Source};
use nav_core::{Cell, MAX_COORDINATE, Patch, Rect, Terrain, Up};
use nav_stream::WorldSpec;
use std::path::{Path, PathBuf};

/// The longest side of one mesh, in cells.
const MAX_MESH_SIDE: f64 = 65_536.0;
/// The greatest height of a vertex, in metres.
const MAX_HEIGHT: f64 = 1e6;

type FaceBins = Bins<6>;

#[derive(Clone, Copy, Debug)]
struct Face {
    corners: [u32; 3],
    /// None if it is too steep to stand on, or the underside of a solid.
    floor: Option<Terrain>,
    solid: bool,
}

/// Stands on what lies beneath it, and ranks the floors of both from the lowest.
pub(crate) struct Scene {
    /// Columns and rows in cells, heights in metres.
    vertices: Vec<Vertex>,
    faces: Vec<Face>,
    bins: FaceBins,
    /// The cells round each mesh, and its file.
    meshes: Vec<(Rect, PathBuf)>,
    limits: Limits,
    /// Whether later meshes will stand on it.
    pub(crate) is_built_on: bool,
}

impl Scene {
    pub(crate) fn new(spec: &WorldSpec) -> Self {
        let bodies = spec.profiles.iter().map(|profile| profile.body);
        let limits = Limits {
            headroom: bodies.clone().map(|body| body.height).fold(f64::INFINITY, f64::min) as f32,
            step: bodies.map(|body| body.max_step).fold(0.0, f64::max) as f32,
        };
        Self {
            vertices: Vec::new(),
            faces: Vec::new(),
            bins: Bins::default(),
            meshes: Vec::new(),
            limits,
            is_built_on: false,
        }
    }

    /// `terrains` are those that [`Mesh::terrains`] names.
    pub(crate) fn add(
        &mut self,
        mesh: Mesh,
        terrains: &[Terrain],
        config: &SourceConfig,
        spec: &WorldSpec,
    ) -> Result<()> {
        ensure!(
            config.at.is_none_or(|at| at.0.layer == 0),
            "a mesh's layers follow from its heights; give `at` as [x, y]"
        );
        let (transform, [left, top]) = (spec.transform(), mesh.top_left(&spec.transform()));
        let shift =
            config.at.map_or([0.0; 2], |at| [f64::from(at.0.x) - left, f64::from(at.0.y) - top]);
        let to_cells = |position: Vertex| {
            let point = transform.to_point(position);
            [point.x + shift[0], point.y + shift[1], transform.to_height(position)]
        };
        let area = area_of(extent(mesh.bounds().map(to_cells)));
        self.meshes.push((area.map_err(|error| error.in_file(&config.path))?, config.path.clone()));
        let first = self.vertices.len() as u32;
        self.vertices.extend(mesh.vertices.into_iter().map(to_cells));

        let steepest =
            spec.profiles.iter().map(|profile| profile.body.max_slope).fold(0.0, f64::max);
        let max_slope = config.max_slope.map_or(steepest, |slope| slope.0);
        ensure!((0.0..=90.0).contains(&max_slope), "max_slope is {max_slope}; use 0 to 90");
        // The allowance covers the rounding of vertices in the file.
        let flattest = libm::cos((max_slope + 0.01).to_radians()).max(1e-6);
        let [lowest, highest] = config.clip.map_or([-MAX_HEIGHT, MAX_HEIGHT], List::numbers);
        ensure!(lowest <= highest, "`clip` must give the lower height first");
        // Columns, rows and heights are a mirror image of some engines' axes.
        let is_mirrored = (spec.space.up == Up::Y) != spec.space.flip_rows;
        for face in mesh.faces {
            let [a, b, c] = face.corners.map(|corner| first + corner);
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            let points = self.points(corners);
            let normal = normal(
                points.map(|[x, y, height]| [x * spec.cell_size, y * spec.cell_size, height]),
            );
            let length = dot(normal, normal).sqrt();
            let upward = if face.solid { normal[2] } else { normal[2].abs() };
            let [low, high] = extent(points);
            let is_floor = upward >= flattest * length && low[2] <= highest && high[2] >= lowest;
            if length > 0.0 {
                let floor = is_floor.then_some(terrains[usize::from(face.terrain)]);
                self.push(Face { corners, floor, solid: face.solid });
            }
        }
        Ok(())
    }

    fn push(&mut self, face: Face) {
        for band in Triangle::new(self.points(face.corners)).bands(FaceBins::SIDE) {
            self.bins.insert(band, self.faces.len() as u32);
        }
        self.faces.push(face);
    }

    fn file_at(&self, cell: Cell) -> &Path {
        let mesh = self.meshes.iter().rfind(|(area, _)| area.grown(1).contains(cell));
        mesh.map_or(Path::new(""), |(_, path)| path)
    }

    fn points(&self, corners: [u32; 3]) -> [Vertex; 3] {
        corners.map(|corner| self.vertices[corner as usize])
    }

    fn rasterise(&self, faces: &[u32], pieces: &mut Pieces) {
        for face in faces.iter().map(|&index| self.faces[index as usize]) {
            let triangle = Triangle::new(self.points(face.corners));
            triangle.rasterise(pieces.area, |cell, [bottom, top]| {
                pieces.push(
                    cell,
                    Piece::Span { bottom: bottom as f32, top: top as f32, floor: face.floor },
                );
                if face.solid
                    && let Some(height) = triangle.crossing(cell)
                {
                    pieces.push(
                        cell,
                        Piece::Crossing { height: height as f32, enters: !triangle.faces_up() },
                    );
                }
            });
        }
    }
}

fn area_of([low, high]: [Vertex; 2]) -> Result<Rect> {
    let (width, height) = (high[0] - low[0], high[1] - low[1]);
    ensure!(
        width.max(height) <= MAX_MESH_SIDE,
        "the mesh spans {width:.3e} × {height:.3e} cells, and the limit is {MAX_MESH_SIDE} on a side; \
         set `scale` if it isn't in metres, raise `cell_size`, or delete stray vertices"
    );
    let reach = |axis: usize| low[axis].abs().max(high[axis].abs());
    ensure!(
        reach(0).max(reach(1)) <= MAX_COORDINATE.into() && reach(2) <= MAX_HEIGHT,
        "the mesh lies too far from the origin; set `origin` or `offset`, or delete stray vertices"
    );
    let [x0, y0] = [0, 1].map(|axis| (low[axis] + SLACK).floor() as i32);
    let [x1, y1] = [0, 1].map(|axis| (high[axis] - SLACK).floor() as i32);
    Ok(Rect::new(x0, y0, x1.max(x0), y1.max(y0)))
}

impl Source for Scene {
    fn areas(&self) -> Vec<Rect> {
        self.meshes.iter().map(|&(area, _)| area).collect()
    }

    fn paint(&self, patch: &mut Patch, solids: &mut Solids) -> Result<()> {
        let (mut pieces, mut column) = (Pieces::default(), Column::default());
        let reach = patch.rect().grown(1);
        for (bin, faces) in self.bins.touching(reach) {
            let Some(area) = bin.intersection(reach) else { continue };
            pieces.reset(area);
            self.rasterise(faces, &mut pieces);
            for cell in area.grown(1).intersection(patch.rect()).into_iter().flat_map(Rect::cells) {
                if pieces.has(cell) {
                    let all = solids.at(patch, cell).chain(pieces.of(cell));
                    let built = column.build(patch, cell, all, self.limits);
                    built.map_err(|error| error.in_file(self.file_at(cell)))?;
                    if self.is_built_on {
                        solids.keep(patch, cell, &column);
                    }
                } else {
                    level_beside(patch, cell, &pieces);
                }
            }
        }
        Ok(())
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        let reach = area.grown(1);
        let mut limits = Some([self.limits.headroom, self.limits.step].map(f32::to_le_bytes));
        for &index in self.bins.touching(reach).flat_map(|(_, faces)| faces) {
            let face = self.faces[index as usize];
            let points = self.points(face.corners);
            if Triangle::new(points).bounds().intersection(reach).is_none() {
                continue;
            }
            if let Some(limits) = limits.take() {
                digest.add_bytes(limits.as_flattened());
            }
            let bytes = points.map(|point| point.map(f64::to_le_bytes));
            digest.add_bytes(bytes.as_flattened().as_flattened());
            let terrain = face.floor.unwrap_or_default();
            digest.add_bytes(&[face.floor.is_some().into(), terrain.0, face.solid.into()]);
        }
    }

    fn advice(&self) -> &'static str {
        "a mesh has no face that is flat enough and has room above it: check `up`, `scale`, and the \
         profiles' `max_slope` and `height`"
    }
}

impl std::fmt::Debug for Scene {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Scene").field("meshes", &self.meshes).finish_non_exhaustive()
    }
}

/// Ground without a height joins whatever lies beside it on its layer, even the top of a wall. So
/// next to geometry it gets the height of zero that it has under geometry.
fn level_beside(patch: &mut Patch, cell: Cell, pieces: &Pieces) {
    let mut surface = patch.get(cell);
    let is_flat = surface.terrain != Terrain::BLOCKED && surface.height.is_none();
    if is_flat && Rect::from(cell).grown(1).cells().any(|other| pieces.has(other)) {
        surface.height = Some(0.0);
        patch.set(cell, surface);
    }
}

/// The pieces in each cell of one bin, in the order of their faces.
#[derive(Default)]
struct Pieces {
    area: Rect,
    cells: Vec<Vec<Piece>>,
}

impl Pieces {
    fn reset(&mut self, area: Rect) {
        self.area = area;
        self.cells.resize_with(self.cells.len().max(area.area() as usize), Vec::new);
        self.cells.iter_mut().for_each(Vec::clear);
    }

    fn index(&self, cell: Cell) -> usize {
        (cell.y - self.area.y0) as usize * self.area.width() as usize
            + (cell.x - self.area.x0) as usize
    }

    fn push(&mut self, cell: Cell, piece: Piece) {
        let index = self.index(cell);
        self.cells[index].push(piece);
    }

    fn has(&self, cell: Cell) -> bool {
        self.area.contains(cell) && !self.cells[self.index(cell)].is_empty()
    }

    fn of(&self, cell: Cell) -> impl Iterator<Item = Piece> {
        self.cells[self.index(cell)].iter().copied()
    }
}
