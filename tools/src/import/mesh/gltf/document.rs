//! The parts of a glTF file that a bake reads. All else is skipped unchecked.

use super::physics::{Body, Shape, Shapes};
use crate::import::error::{Result, ensure, fault};
use crate::import::text;
use serde::Deserialize;
use serde_json::Value;
use std::fmt::Display;

/// Prefixes of the extensions that are read, or that change nothing about what is solid.
const KNOWN_EXTENSIONS: [&str; 26] = [
    "KHR_mesh_quantization",
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_",
    "KHR_implicit_shapes",
    "KHR_physics_rigid_bodies",
    "OMI_physics_",
    "OMI_collider",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "MSFT_lod",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "KHR_audio",
    "KHR_interactivity",
    "KHR_xmp",
    "EXT_mesh_features",
    "EXT_instance_features",
    "EXT_structural_metadata",
    "GODOT_single_root",
    "EPIC_",
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    pub(super) scene: Option<usize>,
    pub(super) scenes: Vec<Scene>,
    pub(super) nodes: Vec<Node>,
    pub(super) meshes: Vec<Mesh>,
    pub(super) skins: Vec<Skin>,
    pub(super) accessors: Vec<Accessor>,
    pub(super) buffer_views: Vec<View>,
    pub(super) buffers: Vec<Buffer>,
    pub(super) materials: Value,
    pub(super) extensions: RootExtensions,
    extensions_used: Vec<String>,
    extensions_required: Vec<String>,
    textures: Value,
    cameras: Value,
}

#[derive(Default, Deserialize)]
pub(super) struct RootExtensions {
    #[serde(rename = "OMI_physics_shape")]
    pub(super) omi_shapes: Option<Shapes>,
    #[serde(rename = "OMI_collider")]
    pub(super) old_omi_shapes: Option<Shapes>,
    #[serde(rename = "KHR_implicit_shapes")]
    pub(super) khr_shapes: Option<Shapes>,
}

#[derive(Deserialize)]
pub(super) struct Scene {
    pub(super) nodes: Option<Vec<usize>>,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub(super) name: Option<String>,
    pub(super) children: Option<Vec<usize>>,
    pub(super) mesh: Option<usize>,
    pub(super) skin: Option<usize>,
    pub(super) weights: Option<Vec<f64>>,
    pub(super) matrix: Option<[f64; 16]>,
    pub(super) translation: Option<[f64; 3]>,
    pub(super) rotation: Option<[f64; 4]>,
    pub(super) scale: Option<[f64; 3]>,
    #[serde(default)]
    pub(super) extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub(super) instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub(super) visibility: Option<Visibility>,
    #[serde(rename = "OMI_physics_body")]
    pub(super) omi_body: Option<Body>,
    #[serde(rename = "KHR_physics_rigid_bodies")]
    pub(super) khr_body: Option<Body>,
    /// Earlier drafts, which Godot wrote before 4.3.
    #[serde(rename = "OMI_physics_shape", alias = "OMI_collider")]
    pub(super) omi_shape: Option<Shape>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    #[serde(default)]
    pub(super) attributes: Attributes,
}

#[derive(Deserialize)]
pub(super) struct Visibility {
    pub(super) visible: Option<bool>,
}

/// Accessors by what they hold.
#[derive(Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) struct Attributes {
    pub(super) position: Option<usize>,
    pub(super) translation: Option<usize>,
    pub(super) rotation: Option<usize>,
    pub(super) scale: Option<usize>,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub(super) name: Option<String>,
    pub(super) weights: Option<Vec<f64>>,
    #[serde(default)]
    pub(super) primitives: Vec<Primitive>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub(super) attributes: Attributes,
    pub(super) indices: Option<usize>,
    pub(super) material: Value,
    pub(super) mode: Option<u32>,
    pub(super) targets: Option<Vec<Attributes>>,
    pub(super) extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub(super) draco: Option<Draco>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Draco {
    pub(super) buffer_view: usize,
    /// The ids of attributes in the compressed data.
    pub(super) attributes: Attributes,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Skin {
    pub(super) joints: Vec<usize>,
    pub(super) inverse_bind_matrices: Option<usize>,
}

/// The indices and the values of a sparse accessor have this form too.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Accessor {
    pub(super) buffer_view: Option<usize>,
    pub(super) byte_offset: usize,
    pub(super) component_type: u32,
    pub(super) normalized: bool,
    pub(super) count: u64,
    #[serde(rename = "type")]
    pub(super) shape: String,
    pub(super) sparse: Option<Box<Sparse>>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub(super) count: u64,
    pub(super) indices: Accessor,
    pub(super) values: Accessor,
}

/// The compressed data of a view has this form too, with the last three fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct View {
    pub(super) buffer: usize,
    pub(super) byte_offset: usize,
    pub(super) byte_length: usize,
    pub(super) byte_stride: Option<usize>,
    pub(super) extensions: ViewExtensions,
    pub(super) count: usize,
    pub(super) mode: String,
    pub(super) filter: Option<String>,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub(super) meshopt: Option<Box<View>>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub(super) uri: Option<String>,
}

pub(super) fn item<'a, T>(items: &'a [T], index: usize, name: &str) -> Result<&'a T> {
    items.get(index).ok_or_else(|| fault!("there is no {name} {index}; export the file again"))
}

impl Root {
    /// Also returns the binary chunk of a GLB.
    pub(super) fn parse(bytes: &[u8]) -> Result<(Self, Option<&[u8]>)> {
        let (json, blob) =
            if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        // Some writers pad the JSON with zeros.
        let invalid =
            |cause: &dyn Display| fault!("this is no valid glTF 2.0 ({cause}); export it again");
        let json = serde_json::from_str(text::decode(json)?.trim_end_matches('\0'));
        let mut json: Value = json.map_err(|error| invalid(&error))?;
        tidy(&mut json);
        Ok((serde_path_to_error::deserialize(json).map_err(|error| invalid(&error))?, blob))
    }

    /// An unknown extension is refused if the file requires it, and else noted, unless it belongs
    /// to how things look.
    pub(super) fn check_extensions(&self, notes: &mut Vec<String>) -> Result<()> {
        let looks = [&self.materials, &self.textures, &self.cameras];
        let is_unknown = |name: &&String| {
            !KNOWN_EXTENSIONS.iter().any(|prefix| name.starts_with(prefix))
                && !looks.iter().any(|looks| has_key(looks, name))
        };
        if let Some(name) = self.extensions_required.iter().find(is_unknown) {
            return Err(fault!(
                "the file requires the extension {name}, which isn't supported; export it without that extension"
            ));
        }
        notes.extend(self.extensions_used.iter().filter(is_unknown).map(|name| {
            format!(
                "warning: the extension {name} isn't read, so whatever it adds or moves is left out"
            )
        }));
        Ok(())
    }
}

/// The specification lets a whole number be written as `3.0`, and some writers put null for what
/// they leave out.
fn tidy(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(tidy),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(tidy);
        }
        _ => {
            let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < 1e15;
            if let Some(whole) = value.as_f64().filter(is_whole) {
                *value = (whole as i64).into();
            }
        }
    }
}

fn has_key(value: &Value, key: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| has_key(item, key)),
        Value::Object(fields) => {
            fields.iter().any(|(name, field)| name == key || has_key(field, key))
        }
        _ => false,
    }
}

/// A GLB is a header, then chunks of a length, a type and data.
fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word =
        |at: usize| bytes.get(at..)?.first_chunk().map(|&word| u32::from_le_bytes(word) as usize);
    let (version, len, found) = (word(4).unwrap_or(2), word(8).unwrap_or(0), bytes.len());
    ensure!(version == 2, "this is a GLB of version {version}; export it again as glTF 2.0");
    ensure!(
        (20..=found).contains(&len),
        "the GLB has {found} bytes and claims {len}; export it again"
    );
    let (mut json, mut blob, mut at) = (None, None, 12);
    while at + 8 <= len {
        let data = word(at).and_then(|size| bytes[at + 8..len].get(..size));
        let data =
            data.ok_or_else(|| fault!("a chunk of the GLB is cut short; export it again"))?;
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(data)),
            b"BIN\0" => blob = blob.or(Some(data)),
            _ => {}
        }
        at += 8 + data.len();
    }
    Ok((json.unwrap_or_default(), blob))
}
