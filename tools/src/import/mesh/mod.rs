//! Triangle meshes: OBJ and glTF.

mod gltf;
mod mirror;
mod obj;
mod polygon;
mod scene;

pub(super) use scene::{Meshes, Scene};

use super::config::{List, Removable, SourceConfig};
use super::error::{ImportError, Result, ensure, fault};
use super::job::Job;
use super::names::{IGNORE, NameTable};
use super::text;
use nav_core::{Space, Transform, Up};
use nav_stream::geometry::{Facet, Vertex, cells_under, mark_solids, normal};
use std::collections::{BTreeMap, HashMap};

const MAX_TRIANGLES: usize = 1 << 26;

fn too_many_triangles() -> ImportError {
    fault!(
        "the limit is {MAX_TRIANGLES} triangles in a file; bake the collision mesh, or split the file"
    )
}

/// The triangles of one file.
#[derive(Debug, Default)]
pub(super) struct Mesh {
    vertices: Vec<Vertex>,
    /// Their terrains and parts are numbers in the next two.
    faces: Vec<Facet>,
    terrains: Vec<String>,
    removable: Vec<String>,
    /// glTF is in metres with Y up. OBJ is in whatever the engine uses.
    is_gltf: bool,
}

/// Collects the parts of a file as its reader finds them.
struct Builder<'a> {
    mesh: Mesh,
    parts: NameTable<'a>,
    default_terrain: &'a str,
    /// The name of the whole file if it is removable, and else the patterns of what is.
    whole: Option<String>,
    removable: NameTable<'a>,
    /// The number of each removable part so far.
    numbers: HashMap<String, u32>,
}

impl Builder<'_> {
    /// Whether `name` bears on what lies under the node that has it.
    fn is_wanted(&mut self, name: &str) -> bool {
        self.parts.terrain(&[name]).is_some() | self.removable.terrain(&[name]).is_some()
    }

    /// Adds a part that goes by `names`. The corners of `triangles` must be among `vertices`.
    fn add(
        &mut self,
        object: usize,
        names: &[&str],
        vertices: &[Vertex],
        triangles: &[[u32; 3]],
    ) -> Result<()> {
        let (mesh, name) =
            (&mut self.mesh, self.parts.terrain(names).unwrap_or(self.default_terrain));
        if name == IGNORE {
            return Ok(());
        }
        if mesh.faces.len() + triangles.len() > MAX_TRIANGLES
            || mesh.vertices.len() + vertices.len() > 3 * MAX_TRIANGLES
        {
            return Err(too_many_triangles());
        }
        let terrain = mesh.terrains.iter().position(|known| known == name).unwrap_or_else(|| {
            mesh.terrains.push(name.to_owned());
            mesh.terrains.len() - 1
        });
        let mut fitting = names.iter().filter(|name| self.removable.terrain(&[name]).is_some());
        let part = self.whole.as_deref().or(fitting.next().copied()).map_or(0, |name| {
            *self.numbers.entry(name.into()).or_insert_with(|| {
                mesh.removable.push(name.into());
                mesh.removable.len() as u32
            })
        });
        let first = mesh.vertices.len() as u32;
        mesh.vertices.extend_from_slice(vertices);
        mesh.faces.extend(triangles.iter().map(|corners| Facet {
            corners: corners.map(|corner| first + corner),
            object: object as u32,
            part,
            terrain: terrain as u16,
            solid: false,
        }));
        Ok(())
    }
}

pub(super) fn load(job: &mut Job) -> Result<Mesh> {
    let config = job.config;
    ensure!(config.scale.is_none_or(|scale| scale.0 > 0.0), "`scale` must be above 0");
    let stem = || job.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let (whole, patterns) = match &config.removable {
        Some(Removable::Whole) => (Some(config.name.clone().unwrap_or_else(stem)), BTreeMap::new()),
        Some(Removable::Named(all)) => {
            (None, all.iter().map(|it| (it.clone(), String::new())).collect())
        }
        None => (None, BTreeMap::new()),
    };
    let mut builder = Builder {
        whole,
        removable: NameTable::new(&patterns),
        numbers: HashMap::new(),
        mesh: Mesh::default(),
        parts: NameTable::new(&config.parts),
        default_terrain: config.terrain.as_deref().unwrap_or("ground"),
    };
    let bytes = text::read_bytes(job.path)?;
    let is_gltf =
        matches!(text::ending(job.path).as_str(), "gltf" | "glb") || bytes.starts_with(b"glTF");
    if is_gltf {
        gltf::read(job, &bytes, &mut builder)?;
    } else {
        obj::read(job, &bytes, &mut builder)?;
    }
    builder.parts.check_all_found("parts", &mut job.notes)?;
    builder.removable.check_all_found("removable", &mut job.notes)?;
    let mut mesh = Mesh { is_gltf, ..builder.mesh };
    ensure!(
        !mesh.faces.is_empty(),
        "there are no triangles; export the level's faces, not only points or lines"
    );
    if config.solid.unwrap_or(true) {
        mark_solids(&mesh.vertices, &mut mesh.faces, config.rooms.unwrap_or(true));
    }
    Ok(mesh)
}

impl Mesh {
    pub(super) fn terrains(&self) -> &[String] {
        &self.terrains
    }

    /// Stands the mesh upright in the engine's space, then scales, turns and moves it.
    pub(super) fn pose(&mut self, config: &SourceConfig, space: Space) {
        let (own_up, own_unit) =
            if self.is_gltf { (Up::Y, space.units_per_metre) } else { (space.up, 1.0) };
        let up = config.up.map_or(own_up, Up::from);
        let scale = own_unit * config.scale.map_or(1.0, |scale| scale.0);
        let (sin, cos) = libm::sincos(config.rotation.map_or(0.0, |angle| angle.0.to_radians()));
        let offset = config.offset.map_or([0.0; 3], List::numbers);
        let offset = config.position().map_or(offset, |at| [0, 1, 2].map(|it| at[it] + offset[it]));
        for vertex in &mut self.vertices {
            let [x, y, z] = *vertex;
            let [x, y, z] = if up == Up::Z { [x, y, z] } else { [x, -z, y] };
            let [x, y] = [x * cos - y * sin, x * sin + y * cos];
            let turned = if space.up == Up::Z { [x, y, z] } else { [x, z, -y] };
            *vertex = std::array::from_fn(|axis| turned[axis] * scale + offset[axis]);
        }
    }

    /// The least and the greatest coordinates of its faces.
    pub(super) fn bounds(&self) -> [Vertex; 2] {
        let corners = self.faces.iter().flat_map(|face| face.corners);
        extent(corners.map(|corner| self.vertices[corner as usize]))
    }

    /// The least column and row that it reaches into.
    pub(super) fn top_left(&self, transform: &Transform) -> [f64; 2] {
        let [a, b] = self.bounds().map(|corner| transform.to_point(corner));
        let cells = cells_under(extent([a, b].map(|it| [it.x, it.y, 0.0])));
        [cells.x0.into(), cells.y0.into()]
    }
}

fn extent(points: impl IntoIterator<Item = Vertex>) -> [Vertex; 2] {
    points.into_iter().fold([[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]], |[low, high], point| {
        [
            [0, 1, 2].map(|axis| low[axis].min(point[axis])),
            [0, 1, 2].map(|axis| high[axis].max(point[axis])),
        ]
    })
}

fn minus(a: Vertex, b: Vertex) -> Vertex {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn cross(a: Vertex, b: Vertex) -> Vertex {
    normal([[0.0; 3], a, b])
}

fn dot(a: Vertex, b: Vertex) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
