//! Wavefront OBJ. Materials, normals and texture coordinates are never needed.

use super::{Builder, Vertex, polygon};
use crate::import::error::{ImportError, Place, Result, ensure, fault};
use std::fmt::Write;
use tobj::{LoadError, LoadOptions};

/// A run of faces, with the names of its object, group and material.
#[derive(Clone, Copy, Default)]
struct Part<'a> {
    object: usize,
    names: [&'a str; 3],
}

pub(super) fn read(text: String, builder: &mut Builder) -> Result<()> {
    let text = join_continued_lines(text);
    let (geometry, parts) = keep_geometry(&text)?;
    let options = LoadOptions { ignore_points: true, ignore_lines: true, ..LoadOptions::default() };
    let no_materials = |_: &std::path::Path| Err(LoadError::OpenFileFailed);
    let (models, _) = tobj::load_obj_buf(&mut geometry.as_bytes(), &options, no_materials)
        .map_err(ImportError::new)?;
    for tobj::Model { name, mesh } in models {
        let part = parts[name.parse().unwrap_or(0)];
        let vertices: &[Vertex] = mesh.positions.as_chunks().0;
        let (mut triangles, mut rest) = (Vec::new(), mesh.indices.as_slice());
        // The list is empty where every face is a triangle.
        for count in mesh.face_arities.iter().chain(std::iter::repeat(&3)) {
            let Some(corners) = rest.split_off(..*count as usize) else { break };
            polygon::triangulate(vertices, corners, &mut triangles);
        }
        builder.add(part.object, &part.names, vertices, &triangles)?;
    }
    Ok(())
}

/// Moves the rest of a line that ends with a backslash up to it. Later lines keep their numbers.
fn join_continued_lines(text: String) -> String {
    if !text.contains("\\\n") {
        return text;
    }
    let (mut joined, mut owed) = (String::with_capacity(text.len()), 0);
    for line in text.lines() {
        owed += 1;
        match line.strip_suffix('\\').filter(|_| !line.contains('#')) {
            Some(start) => joined.extend([start, " "]),
            None => joined.extend([line, &"\n".repeat(std::mem::take(&mut owed))]),
        }
    }
    joined
}

/// Checks the vertices and faces, because `tobj` tells no line and lets NaN pass, and drops all
/// else, which it would be strict about. Each part becomes an object that is named by its index.
fn keep_geometry(text: &str) -> Result<(String, Vec<Part<'_>>)> {
    let (mut geometry, mut parts, mut vertices) = (String::new(), vec![Part::default()], 0);
    for (number, line) in (1..).zip(text.lines()) {
        let line = line.split('#').next().unwrap_or_default().trim();
        let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let kept = match keyword {
            "v" | "V" => {
                vertices += 1;
                keep_vertex(rest, &mut geometry)
            }
            "f" | "F" | "fo" => keep_face(rest, vertices, &mut geometry),
            "o" | "g" | "usemtl" => {
                let mut part = parts[parts.len() - 1];
                match keyword {
                    "o" => (part.names[0], part.names[1]) = (rest.trim(), ""),
                    "g" => part.names[1] = rest.trim(),
                    _ => part.names[2] = rest.trim(),
                }
                part.object += usize::from(keyword != "usemtl");
                parts.push(part);
                writeln!(geometry, "o {}", parts.len() - 1).map_err(ImportError::new)
            }
            "surf" => Err(fault!("free-form surfaces aren't read; export the level as polygons")),
            _ => Ok(()),
        };
        kept.map_err(|error| error.at(Place::line(number)))?;
    }
    Ok((geometry, parts))
}

fn keep_vertex(values: &str, geometry: &mut String) -> Result<()> {
    let mut values = values.split_whitespace();
    geometry.push('v');
    for _ in 0..3 {
        let value = values.next().ok_or_else(|| fault!("a vertex needs three coordinates"))?;
        let cure = if value.contains(',') {
            "export with decimal points"
        } else {
            "repair or delete the vertex"
        };
        ensure!(
            value.parse().is_ok_and(f32::is_finite),
            "the vertex has the coordinate {value:?}, which is NaN or no finite number; {cure}"
        );
        geometry.extend([" ", value]);
    }
    geometry.push('\n');
    Ok(())
}

fn keep_face(corners: &str, vertices: u64, geometry: &mut String) -> Result<()> {
    let mut count = 0;
    geometry.push('f');
    for corner in corners.split_whitespace() {
        let index = corner.split('/').next().unwrap_or_default();
        ensure!(
            index.parse::<i64>().is_ok_and(|index| (1..=vertices).contains(&index.unsigned_abs())),
            "the face uses the vertex {index:?}, but there are {vertices} so far, counted from 1; \
             export the file again"
        );
        geometry.extend([" ", index]);
        count += 1;
    }
    ensure!(count >= 3, "a face needs three corners or more, and this has {count}");
    geometry.push('\n');
    Ok(())
}
