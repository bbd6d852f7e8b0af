//! Wavefront OBJ. Materials, normals and texture coordinates are never needed.

use super::{Builder, Vertex, polygon};
use crate::import::error::{ImportError, Place, Result, ensure, fault};
use crate::import::job::Job;
use crate::import::names::IGNORE;
use crate::import::text;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// A run of faces, with the names of its object, groups and material as they were written.
#[derive(Default)]
struct Part {
    object: usize,
    names: [String; 3],
    /// The corners of all faces, as indices into the file's vertices.
    corners: Vec<u32>,
    /// The line of each face, and its number of corners.
    faces: Vec<(u64, usize)>,
    /// The first thing that is wrong with it, which matters only if it is baked.
    fault: Option<ImportError>,
}

#[derive(Default)]
struct Obj {
    vertices: Vec<Vertex>,
    /// What is wrong with some of the vertices, which matters only if a face uses them.
    faults: BTreeMap<u32, ImportError>,
    parts: Vec<Part>,
    part: Part,
}

pub(super) fn read(job: &mut Job, bytes: &[u8], builder: &mut Builder) -> Result<()> {
    ensure!(job.config.geometry.is_none(), "`geometry` is for glTF files");
    let mut obj = Obj::default();
    for (number, line) in statements(&text::decode(bytes)?) {
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        let values = rest.split('#').next().unwrap_or_default();
        match keyword {
            "v" | "V" => obj.add_vertex(values, number),
            "f" | "F" | "fo" => obj.add_face(values, number),
            "o" | "g" | "usemtl" => obj.begin_part(keyword, rest.trim()),
            "surf" => obj.fail(
                fault!("free-form surfaces aren't read; export the level as polygons"),
                number,
            ),
            "call" => job.notes.push(format!(
                "warning: line {number} calls another file, which isn't read; add it as a source"
            )),
            _ => {}
        }
    }
    obj.parts.push(std::mem::take(&mut obj.part));
    if let (Some(fault), true) =
        (obj.faults.values().next(), obj.parts.iter().all(|part| part.faces.is_empty()))
    {
        return Err(fault.clone());
    }
    let mirror = super::mirror::axis(job, false);
    let mut local = vec![u32::MAX; obj.vertices.len()];
    for part in obj.parts.iter().filter(|part| !part.faces.is_empty() || part.fault.is_some()) {
        let names = part.names();
        if builder.parts.terrain(&names) == Some(IGNORE) {
            continue;
        }
        let (mut vertices, mut triangles) = obj.triangulate(part, &mut local)?;
        if let Some(axis) = mirror {
            vertices.iter_mut().for_each(|vertex| vertex[axis] = -vertex[axis]);
            triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        builder.add(part.object, &names, &vertices, &triangles)?;
    }
    Ok(())
}

/// The lines with their numbers. One that ends with a backslash goes on in the next. In a name that
/// counts only after a space, since letters of Shift-JIS and paths of Windows can end in that byte.
fn statements(text: &str) -> impl Iterator<Item = (u64, Cow<'_, str>)> {
    let goes_on = |line: &str| {
        let is_geometry =
            matches!(line.split_whitespace().next(), Some("v" | "V" | "f" | "F" | "fo"));
        !line.contains('#') && (is_geometry || line.ends_with(" \\") || line.ends_with("\t\\"))
    };
    let mut lines = (1..).zip(text.lines().map(str::trim));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut line = Cow::from(first);
        let is_continued = first.ends_with('\\') && goes_on(first);
        while is_continued && line.ends_with('\\') {
            line.to_mut().pop();
            line.to_mut().extend([" ", lines.next().map_or("", |(_, next)| next)]);
        }
        Some((number, line))
    })
}

impl Part {
    /// A `#` may begin a comment or belong to a name, and a space may part two groups or belong to
    /// one's name. The part answers to each reading.
    fn names(&self) -> Vec<&str> {
        let plain =
            self.names.each_ref().map(|name| name.split(" #").next().unwrap_or_default().trim());
        let whole = self.names.iter().map(String::as_str);
        whole.chain(plain).chain(plain[1].split_whitespace()).collect()
    }
}

impl Obj {
    fn fail(&mut self, error: ImportError, line: u64) {
        self.part.fault.get_or_insert(error.at(Place::line(line)));
    }

    fn begin_part(&mut self, keyword: &str, name: &str) {
        let Part { object, ref names, .. } = self.part;
        let object = object + usize::from(keyword != "usemtl");
        let mut part = Part { object, names: names.clone(), ..Part::default() };
        match keyword {
            "o" => (part.names[0], part.names[1]) = (name.into(), String::new()),
            "g" => part.names[1] = name.into(),
            _ => part.names[2] = name.into(),
        }
        self.parts.push(std::mem::replace(&mut self.part, part));
    }

    fn add_vertex(&mut self, values: &str, line: u64) {
        let mut values = values.split_whitespace();
        let vertex = [(); 3].map(|()| {
            coordinate(values.next()).unwrap_or_else(|error| {
                self.faults
                    .entry(self.vertices.len() as u32)
                    .or_insert(error.at(Place::line(line)));
                0.0
            })
        });
        self.vertices.push(vertex);
    }

    fn add_face(&mut self, corners: &str, line: u64) {
        let first = self.part.corners.len();
        for corner in corners.split_whitespace() {
            let (written, count) =
                (corner.split('/').next().unwrap_or_default(), self.vertices.len());
            let index = match written.parse::<i32>() {
                Ok(index @ ..=-1) => count.checked_sub(index.unsigned_abs() as usize),
                Ok(index @ 1..) => Some(index as usize - 1),
                _ => None,
            };
            match index {
                Some(index) => self.part.corners.push(index as u32),
                None => self.fail(no_vertex(written, count), line),
            }
        }
        self.part.faces.push((line, self.part.corners.len() - first));
    }

    /// The vertices that `part` uses, and its triangles. `local` is scratch, all `u32::MAX`.
    fn triangulate(&self, part: &Part, local: &mut [u32]) -> Result<(Vec<Vertex>, Vec<[u32; 3]>)> {
        if let Some(fault) = &part.fault {
            return Err(fault.clone());
        }
        let (mut vertices, mut triangles, mut corners) = (Vec::new(), Vec::new(), Vec::new());
        let mut rest = part.corners.as_slice();
        for &(line, count) in &part.faces {
            // A face of two corners is a loose edge, as some exporters write one.
            let Some(face) = rest.split_off(..count).filter(|_| count >= 3) else { continue };
            corners.clear();
            for &index in face {
                let Some(slot) = local.get_mut(index as usize) else {
                    return Err(no_vertex(&(index + 1).to_string(), self.vertices.len())
                        .at(Place::line(line)));
                };
                if *slot == u32::MAX {
                    if let Some(fault) = self.faults.get(&index) {
                        return Err(fault.clone());
                    }
                    *slot = vertices.len() as u32;
                    vertices.push(self.vertices[index as usize]);
                }
                corners.push(*slot);
            }
            polygon::triangulate(&vertices, &corners, &mut triangles);
        }
        for &index in &part.corners {
            if let Some(slot) = local.get_mut(index as usize) {
                *slot = u32::MAX;
            }
        }
        Ok((vertices, triangles))
    }
}

fn coordinate(value: Option<&str>) -> Result<f64> {
    let value = value.ok_or_else(|| fault!("a vertex needs three coordinates"))?;
    value.parse().ok().filter(|&number: &f64| (number as f32).is_finite()).ok_or_else(|| {
        let cure = if value.contains(',') { "export with decimal points" } else { "repair or delete the vertex" };
        fault!("the vertex has the coordinate \"{value:.40}\", which is NaN or no finite number; {cure}")
    })
}

fn no_vertex(written: &str, count: usize) -> ImportError {
    fault!(
        "the face uses the vertex \"{written:.40}\", but there are {count}, counted from 1; export the file again"
    )
}
