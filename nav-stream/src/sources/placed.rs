//! A source on the cells of one world.

use super::geometry::Form;
use super::{LONGEST_SIDE, Source};
use crate::error::require;
use crate::geometry::{
    Bodies, Heightmap, Lattice, TooManyFloors, Triangle, TriangleMesh, Vertex, cells_under, extent,
    normal, voxelise,
};
use crate::{Error, Geometry, WorldSpec};
use nav_core::{Cell, MAX_COORDINATE, MAX_LAYERS, Patch, Rect, Terrain, Up};
use std::convert::Infallible;
use std::sync::{Arc, OnceLock};

/// The greatest height of a vertex, in metres.
const MAX_HEIGHT: f64 = 1e6;

/// A source that has passed every check.
#[derive(Debug)]
pub(crate) struct Placed {
    pub(crate) source: Source,
    /// The cells that it covers.
    pub(crate) area: Rect,
    frame: Frame,
    /// By the geometry's own numbers.
    terrains: Vec<Option<Terrain>>,
    /// Of a heightfield that lies along the rows and columns. Any other is a mesh.
    heightmap: Option<Heightmap>,
    /// Made by the first worker that needs it.
    mesh: OnceLock<TriangleMesh>,
}

/// Where a geometry's origin lies in columns, rows and heights, and a step along each of its axes.
#[derive(Clone, Copy, Debug)]
struct Frame {
    origin: Vertex,
    axes: [Vertex; 3],
}

impl Frame {
    fn new(source: &Source, spec: &WorldSpec) -> Self {
        let in_cells = |space, column: usize| {
            let transform = nav_core::Transform::new(space, spec.cell_size);
            let position = source.transform.map(|row| row[column]);
            let point = transform.to_point(position);
            [point.x, point.y, transform.to_height(position)]
        };
        let mut unmoved = spec.space;
        unmoved.origin = [0.0; 3];
        let mut axes = [0, 1, 2].map(|axis| in_cells(unmoved, axis));
        let is_as_modelled = matches!(source.geometry.0.form, Form::Mesh { is_upright: false, .. });
        if spec.space.up == Up::Z && !is_as_modelled {
            axes.swap(1, 2);
            // That has mirrored it, which a cylinder's winding must not notice.
            if matches!(source.geometry.0.form, Form::Mesh { .. }) {
                axes[2] = axes[2].map(|it| -it);
            }
        }
        Self { origin: in_cells(spec.space, 3), axes }
    }

    fn place(&self, [x, y, z]: Vertex) -> Vertex {
        let [a, b, c] = self.axes;
        [0, 1, 2].map(|it| self.origin[it] + a[it] * x + b[it] * y + c[it] * z)
    }

    fn is_mirrored(&self) -> bool {
        let ([a, b, c], origin) = (self.axes, [0.0; 3]);
        normal([origin, a, b]).iter().zip(c).map(|(a, b)| a * b).sum::<f64>() < 0.0
    }

    /// The columns and the rows in a step along X and along the other level axis, if it is upright
    /// and not turned.
    fn strides(&self) -> Option<[f64; 2]> {
        let runs_along = |axis: Vertex, it: usize| {
            (0..3).all(|other| other == it || axis[other].abs() < 1e-6 * axis[it].abs())
        };
        let [x, up, along] = self.axes;
        (runs_along(x, 0) && runs_along(along, 1) && runs_along(up, 2)).then_some([x[0], along[1]])
    }
}

impl Placed {
    pub(crate) fn new(source: Source, spec: &WorldSpec) -> Result<Self, Error> {
        let numbers = source.transform.as_flattened().iter().chain(&source.water_level);
        require!(
            numbers.into_iter().all(|it| it.is_finite()),
            "a source's transform or water level isn't finite"
        );
        let (frame, terrains) = (Frame::new(&source, spec), terrains_of(&source, spec)?);
        let corners = match &source.geometry.0.form {
            Form::Mesh { vertices, triangles, .. } => {
                let used = triangles.iter().flat_map(|triangle| triangle.corners);
                used.map(|corner| frame.place(vertices[corner as usize])).collect()
            }
            Form::Heights { columns, spacing, heights } => {
                let known =
                    heights.iter().map(|&it| f32::from_bits(it)).filter(|it| it.is_finite());
                let highest = f64::from(known.fold(0.0, |most: f32, it| most.max(it.abs())));
                let rows = heights.len() as u32 / columns;
                box_corners(
                    &frame,
                    [
                        f64::from(columns - 1) * spacing[0],
                        highest,
                        f64::from(rows - 1) * spacing[1],
                    ],
                )
            }
            Form::Tiles { columns, side, tiles, .. } => {
                require!(
                    frame.strides().is_some(),
                    "tiles can be moved and scaled, but not turned"
                );
                let rows = tiles.len() as u32 / columns;
                box_corners(&frame, [f64::from(*columns) * side, 0.0, f64::from(rows) * side])
            }
        };
        let area = checked_area(&corners)?;
        let mut placed =
            Self { source, area, frame, terrains, heightmap: None, mesh: OnceLock::new() };
        placed.heightmap = placed.lay_heights(extent(&corners)[0], spec)?;
        Ok(placed)
    }

    /// Its triangles; none if it is ground.
    pub(crate) fn mesh(&self) -> Option<&TriangleMesh> {
        let is_ground = self.heightmap.is_some() || matches!(self.form(), Form::Tiles { .. });
        (!is_ground).then(|| self.mesh.get_or_init(|| self.triangulate()))
    }

    /// Paints it if it is ground. Tiles leave the `spared` areas alone.
    fn paint_ground(&self, patch: &mut Patch, spared: &[Rect]) {
        match (self.form(), &self.heightmap) {
            (Form::Heights { heights, .. }, Some(heightmap)) => {
                let read = |window: Rect, out: &mut [f32]| {
                    self.read_heights(heights, heightmap.size, window, out);
                    Ok::<(), Infallible>(())
                };
                let Ok(()) = heightmap.paint(patch, &read);
            }
            (&Form::Tiles { columns, side, ref tiles, layer, is_raised }, _) => {
                let (Frame { origin, axes }, rows) = (self.frame, tiles.len() / columns as usize);
                let height = is_raised.then_some(origin[2] as f32);
                let cells = self.area.intersection(patch.rect()).into_iter().flat_map(Rect::cells);
                for cell in cells.filter(|&cell| !spared.iter().any(|area| area.contains(cell))) {
                    let x = ((cell.centre().x - origin[0]) / axes[0][0] / side) as usize;
                    let y = ((cell.centre().y - origin[1]) / axes[2][1] / side) as usize;
                    let tile =
                        tiles[y.min(rows - 1) * columns as usize + x.min(columns as usize - 1)];
                    if let Some(&Some(terrain)) = self.terrains.get(usize::from(tile)) {
                        patch.paint(cell.on(layer), terrain, height);
                    }
                }
            }
            _ => {}
        }
    }

    fn form(&self) -> &Form {
        &self.source.geometry.0.form
    }

    /// `corner` is its least column and row.
    fn lay_heights(&self, corner: Vertex, spec: &WorldSpec) -> Result<Option<Heightmap>, Error> {
        let (Form::Heights { columns, spacing, heights }, Some(strides)) =
            (self.form(), self.frame.strides())
        else {
            return Ok(None);
        };
        let size = [*columns, heights.len() as u32 / columns];
        let lattice = [0, 1].map(|axis| Lattice {
            // Rounding must not take a sample off the centre that it was meant for.
            origin: ((corner[axis] - 0.5) * 1e6).round() / 1e6,
            first: 0,
            stride: (strides[axis] * spacing[axis]).abs(),
        });
        let [[x0, x1], [y0, y1]] = [0, 1].map(|it| lattice[it].cells(size[it]).map(|it| it as i32));
        require!(x0 <= x1 && y0 <= y1, "the heightfield is smaller than one cell");
        require!(
            lattice.iter().all(|it| it.stride >= 1e-3),
            "the heightfield's spacing is too small for the cells"
        );
        let level = |level: f64| spec.transform().to_height([level; 3]) as f32;
        Ok(Some(Heightmap {
            size,
            area: Rect::new(x0, y0, x1, y1),
            lattice,
            terrain: self.terrains[0].unwrap_or_default(),
            water_level: self.source.water_level.map_or(f32::NEG_INFINITY, level),
            bodies: Bodies::of(spec),
        }))
    }

    fn read_heights(
        &self,
        heights: &[u32],
        [columns, rows]: [u32; 2],
        window: Rect,
        out: &mut [f32],
    ) {
        let Frame { origin, axes } = self.frame;
        let counted = |at: i32, count: u32, stride: f64| if stride < 0.0 { count as i32 - 1 - at } else { at } as usize;
        for (Cell { x, y, .. }, out) in window.cells().zip(out) {
            let index =
                counted(y, rows, axes[2][1]) * columns as usize + counted(x, columns, axes[0][0]);
            let height = f32::from_bits(heights[index]);
            *out = if height == Geometry::HOLE {
                f32::NAN
            } else {
                (origin[2] + f64::from(height) * axes[1][2]) as f32
            };
        }
    }

    fn triangulate(&self) -> TriangleMesh {
        let mut mesh = TriangleMesh::default();
        match self.form() {
            Form::Mesh { vertices, triangles, .. } => {
                mesh.vertices.extend(vertices.iter().map(|&vertex| self.frame.place(vertex)));
                let is_mirrored = self.frame.is_mirrored();
                for &triangle @ Triangle { corners: [a, b, c], terrain, .. } in triangles {
                    let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
                    let terrain = terrain.and_then(|it| *self.terrains.get(usize::from(it.0))?);
                    mesh.push(Triangle { corners, terrain, part: 0, ..triangle });
                }
            }
            &Form::Heights { columns, spacing, ref heights } => {
                mesh.vertices.extend((0..).zip(heights).map(|(index, &height)| {
                    let [x, y] = [index % columns, index / columns].map(f64::from);
                    self.frame.place([
                        x * spacing[0],
                        f32::from_bits(height).into(),
                        y * spacing[1],
                    ])
                }));
                for a in (0..heights.len() as u32 - columns).filter(|it| (it + 1) % columns != 0) {
                    for corners in [[a, a + columns, a + 1], [a + 1, a + columns, a + columns + 1]]
                    {
                        if corners
                            .iter()
                            .all(|&it| heights[it as usize] != Geometry::HOLE.to_bits())
                        {
                            let terrain = self.terrains[0];
                            mesh.push(Triangle {
                                corners,
                                terrain,
                                is_solid: false,
                                is_wall: false,
                                part: 0,
                            });
                        }
                    }
                }
            }
            Form::Tiles { .. } => {}
        }
        mesh
    }
}

fn terrains_of(source: &Source, spec: &WorldSpec) -> Result<Vec<Option<Terrain>>, Error> {
    let own = &source.geometry.0.terrains;
    let names = if own.is_empty() { std::slice::from_ref(&source.terrain) } else { own };
    let find = |name: &String| {
        let known = spec.terrain(name);
        require!(
            known.is_some() || name.is_empty() && !own.is_empty(),
            "the world has no terrain {name:?}, only {:?}",
            spec.terrains
        );
        Ok(known)
    };
    names.iter().map(find).collect()
}

/// Of a box that stands on the origin's corner, and reaches as far down as up.
fn box_corners(frame: &Frame, [x, y, z]: Vertex) -> Vec<Vertex> {
    let corner = |it: usize| [[0.0, x][it & 1], [-y, y][it >> 1 & 1], [0.0, z][it >> 2]];
    (0..8).map(|it| frame.place(corner(it))).collect()
}

fn checked_area(corners: &[Vertex]) -> Result<Rect, Error> {
    let limits = [MAX_COORDINATE.into(), MAX_COORDINATE.into(), MAX_HEIGHT];
    require!(
        corners.iter().all(|corner| corner.iter().zip(limits).all(|(it, most)| it.abs() <= most)),
        "the source lies over {MAX_COORDINATE} cells from the origin, or {MAX_HEIGHT} m over or under it"
    );
    let [low, high] = extent(corners);
    let (width, height) = (high[0] - low[0], high[1] - low[1]);
    require!(
        width.max(height) <= LONGEST_SIDE,
        "the source spans {width:.0} × {height:.0} cells; the most is {LONGEST_SIDE} on a side"
    );
    Ok(cells_under([low, high]))
}

/// Paints the ground of `sources` over `patch`, and stands `baked` and their meshes on it. Returns
/// all those meshes.
pub(crate) fn paint<'a>(
    patch: &mut Patch,
    baked: Option<&'a TriangleMesh>,
    sources: &'a [Arc<Placed>],
    bodies: &Bodies,
) -> Result<Vec<&'a TriangleMesh>, Error> {
    let reach = patch.rect().grown(bodies.influence() + 1);
    let near = || sources.iter().filter(|source| source.area.intersection(reach).is_some());
    near().for_each(|source| source.paint_ground(patch, &[]));
    let meshes: Vec<_> =
        baked.into_iter().chain(near().filter_map(|source| source.mesh())).collect();
    voxelise(patch, &meshes, bodies).map_err(|TooManyFloors(cell)| {
        Error::Invalid(format!(
            "more than {MAX_LAYERS} floors lie above one another at the cell {cell}"
        ))
    })?;
    // Tiles also paint the floors of the meshes before them.
    let near: Vec<_> = near().filter(|_| !meshes.is_empty()).collect();
    for (index, tiles) in
        near.iter().enumerate().filter(|(_, it)| matches!(it.form(), Form::Tiles { .. }))
    {
        let later = near[index + 1..].iter().map(|it| it.area);
        tiles.paint_ground(patch, &Vec::from_iter(later));
    }
    Ok(meshes)
}
