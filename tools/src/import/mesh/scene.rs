//! Meshes in their places. They are voxelised patch by patch, when the bake asks for it.

use super::{Mesh, Vertex, dot, extent, normal};
use crate::import::config::{List, SourceConfig};
use crate::import::error::{Result, ensure, fault};
use crate::import::stack::{Digest, Source, Underlay};
use nav_core::{Cell, MAX_COORDINATE, MAX_LAYERS, Patch, Point, Rect, Surface, Terrain, Up};
use nav_stream::geometry::{Bodies, TooManyFloors, Triangle, TriangleMesh, cells_under, voxelise};
use nav_stream::{Geometry, WorldSpec};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// The longest side of one mesh, in cells.
const MAX_MESH_SIDE: f64 = 65_536.0;
/// The greatest height of a vertex, in metres.
const MAX_HEIGHT: f64 = 1e6;

/// Meshes that follow one another among the sources.
#[derive(Default)]
pub(crate) struct Meshes {
    pub(crate) triangles: TriangleMesh,
    /// The cells round each mesh, and its file.
    files: Vec<(Rect, PathBuf)>,
}

/// Stands meshes on what lies beneath them, and ranks the floors of both from the lowest.
#[derive(Debug)]
pub(crate) struct Scene {
    /// Its own come last, after those earlier ones that no heightmap has replaced.
    pub(crate) meshes: Vec<Arc<Meshes>>,
    pub(crate) bodies: Bodies,
    /// Whether later meshes will stand on it.
    pub(crate) is_built_on: bool,
}

impl Meshes {
    /// Whether any of them reaches into `area`.
    pub(crate) fn overlaps(&self, area: Rect) -> bool {
        self.files.iter().any(|(own, _)| own.intersection(area).is_some())
    }

    /// `terrains` are those that [`Mesh::terrains`] names. Its removable parts join those of the
    /// same names in `parts`.
    pub(crate) fn add(
        &mut self,
        mesh: Mesh,
        terrains: &[Terrain],
        config: &SourceConfig,
        spec: &WorldSpec,
        parts: &mut Vec<(String, Rect)>,
    ) -> Result<()> {
        ensure!(
            config.cell().is_none_or(|at| at.layer == 0),
            "a mesh's layers follow from its heights; give `at` as [x, y]"
        );
        let (transform, [left, top]) = (spec.transform(), mesh.top_left(&spec.transform()));
        let shift =
            config.cell().map_or([0.0; 2], |at| [f64::from(at.x) - left, f64::from(at.y) - top]);
        let to_cells = |position: Vertex| {
            let point = transform.to_point(position);
            [point.x + shift[0], point.y + shift[1], transform.to_height(position)]
        };
        let area = area_of(extent(mesh.bounds().map(to_cells)));
        let whole = area.map_err(|error| error.in_file(&config.path))?;
        self.files.push((whole, config.path.clone()));
        let first = self.triangles.vertices.len() as u32;
        self.triangles.vertices.extend(mesh.vertices.into_iter().map(to_cells));

        let max_slope = config.max_slope.map_or(90.0, |slope| slope.0);
        ensure!((0.0..=90.0).contains(&max_slope), "max_slope is {max_slope}; use 0 to 90");
        // The allowance covers the rounding of vertices in the file.
        let flattest = libm::cos((max_slope + 0.01).to_radians());
        let [lowest, highest] = config.clip.map_or([-MAX_HEIGHT, MAX_HEIGHT], List::numbers);
        ensure!(lowest <= highest, "`clip` must give the lower height first");
        let mut numbers = vec![None; mesh.removable.len()];
        for face in mesh.faces {
            let corners = wound(face.corners.map(|corner| first + corner), spec);
            let points = corners.map(|corner| self.triangles.vertices[corner as usize]);
            let normal = normal(
                points.map(|[x, y, height]| [x * spec.cell_size, y * spec.cell_size, height]),
            );
            let [low, high] = extent(points);
            let is_clipped = low[2] > highest || high[2] < lowest;
            let part = face.part.checked_sub(1).map_or(0, |own| {
                let (name, area) = (&mesh.removable[own as usize], cells_under([low, high]));
                // An upright face on the mesh's far edge lies just outside its cells.
                let corner = |x, y| whole.nearest(Cell::new(x, y));
                let area = Rect::spanning(corner(area.x0, area.y0), corner(area.x1, area.y1));
                let index = *numbers[own as usize].get_or_insert_with(|| {
                    parts.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
                        parts.push((name.clone(), area));
                        parts.len() - 1
                    })
                });
                parts[index].1 = parts[index].1.union(area);
                index as u32 + 1
            });
            self.triangles.push(Triangle {
                part,
                corners,
                terrain: (!is_clipped).then_some(terrains[usize::from(face.terrain)]),
                is_solid: face.solid,
                is_wall: normal[2].abs() < flattest * dot(normal, normal).sqrt(),
            });
        }
        Ok(())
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
    Ok(cells_under([low, high]))
}

/// Columns, rows and heights are a mirror image of some engines' axes.
fn wound([a, b, c]: [u32; 3], spec: &WorldSpec) -> [u32; 3] {
    if (spec.space.up == Up::Y) != spec.space.flip_rows { [a, c, b] } else { [a, b, c] }
}

impl Scene {
    fn own(&self) -> impl Iterator<Item = &Meshes> {
        self.meshes.last().into_iter().map(Arc::as_ref)
    }

    fn file_at(&self, cell: Cell) -> &Path {
        let mut files = self.meshes.iter().flat_map(|meshes| &meshes.files);
        files
            .rfind(|(area, _)| area.grown(1).contains(cell))
            .map_or(Path::new(""), |(_, path)| path)
    }
}

impl Source for Scene {
    fn areas(&self) -> Vec<Rect> {
        self.own().flat_map(|meshes| &meshes.files).map(|&(area, _)| area).collect()
    }

    fn reach(&self) -> i32 {
        self.bodies.margin().max(self.bodies.influence())
    }

    fn paint(&self, patch: &mut Patch, underlay: &mut Underlay) -> Result<()> {
        // Earlier meshes are measured again together with these, since either may bridge the other.
        let earlier = underlay.take().filter(|_| self.meshes.len() > 1);
        let repainted = earlier.map(|[before, after]| undo_meshes(&before, &after, patch));
        let before = self.is_built_on.then(|| patch.clone());
        let triangles: Vec<_> = self.meshes.iter().map(|meshes| &meshes.triangles).collect();
        voxelise(patch, &triangles, &self.bodies).map_err(|TooManyFloors(cell)| {
            let error = fault!(
                "more than {MAX_LAYERS} floors lie above one another at the cell {cell}; keep some of \
                 them with clip = [low, high], or bake the building in parts"
            );
            error.in_file(self.file_at(cell))
        })?;
        *underlay = before.map(|before| [before, patch.clone()]);
        for (column, painted) in repainted.into_iter().flatten() {
            let mut floors = (0..patch.layers()).map(|layer| column.on(layer));
            if let Some(cell) = floors.find(|&cell| patch.get(cell).height == painted.height) {
                let mut surface = patch.get(cell);
                (surface.terrain, surface.surcharge) = (painted.terrain, painted.surcharge);
                patch.set(cell, surface);
            }
        }
        Ok(())
    }

    fn digest(&self, area: Rect, digest: &mut Digest) {
        for mesh in self.own().map(|meshes| &meshes.triangles) {
            for triangle in mesh.near(area.grown(self.bodies.influence() + 1)) {
                let bytes = mesh.corners(triangle).map(|point| point.map(f64::to_le_bytes));
                digest.add_bytes(bytes.as_flattened().as_flattened());
                let Triangle { terrain, is_solid, is_wall, part, .. } = *triangle;
                digest.add_bytes(&part.to_le_bytes());
                digest.add_bytes(&[terrain.is_some(), is_solid, is_wall].map(u8::from));
                digest.add_bytes(&[terrain.unwrap_or_default().0]);
            }
        }
    }

    fn is_scene(&self) -> bool {
        true
    }

    fn in_memory(&self, spec: &WorldSpec) -> Result<nav_stream::Source> {
        let (mesh, transform) = (&self.meshes[0].triangles, spec.transform());
        let vertices = mesh
            .vertices
            .iter()
            .map(|&[x, y, height]| transform.to_engine(Point::new(x, y), height));
        let triangles =
            mesh.triangles().iter().map(|&it| Triangle { corners: wound(it.corners, spec), ..it });
        Ok(Geometry::of_triangles(vertices.collect(), triangles.collect(), spec.terrains.clone())?
            .into())
    }

    fn advice(&self) -> &'static str {
        "a mesh has no face that is flat enough and has room above it: check `up`, `scale`, and the \
         profiles' `max_slope` and `height`"
    }
}

impl std::fmt::Debug for Meshes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Meshes").field("files", &self.files).finish_non_exhaustive()
    }
}

/// Puts back the ground that meshes had turned from `before` into `after`, except where a source
/// since then has given it another height. Returns the floors that such sources have repainted.
fn undo_meshes(before: &Patch, after: &Patch, patch: &mut Patch) -> Vec<(Cell, Surface)> {
    let mut repainted = Vec::new();
    for column in patch.rect().cells() {
        let is_untouched = after.get(column) == before.get(column)
            && (0..after.profiles()).all(|it| after.fit(it, column) == before.fit(it, column));
        if is_untouched || patch.get(column).height != after.get(column).height {
            continue;
        }
        for cell in (0..patch.layers()).map(|layer| column.on(layer)) {
            repainted
                .extend(Some((column, patch.get(cell))).filter(|(_, it)| *it != after.get(cell)));
            patch.set(cell, before.get(cell));
            patch.set_gradient(cell, before.gradient(cell));
            (0..patch.profiles()).for_each(|it| patch.refit(it, cell, |_| before.fit(it, cell)));
        }
    }
    repainted
}
