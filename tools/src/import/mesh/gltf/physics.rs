//! The physics extensions, as they stand in a file.

use serde::Deserialize;

#[derive(Deserialize)]
pub(super) struct Shapes {
    #[serde(default, alias = "colliders")]
    pub(super) shapes: Vec<Shape>,
}

/// The drafts differ: the measures stand beside the type or in an object named after it, and a
/// node holds a shape or the index of one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Shape {
    #[serde(alias = "collider")]
    pub(super) shape: Option<i64>,
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    #[serde(
        rename = "box",
        alias = "sphere",
        alias = "capsule",
        alias = "cylinder",
        alias = "convex",
        alias = "trimesh"
    )]
    pub(super) measures: Option<Box<Shape>>,
    pub(super) geometry: Option<Box<Shape>>,
    pub(super) size: Option<[f64; 3]>,
    pub(super) radius: Option<f64>,
    pub(super) radius_bottom: Option<f64>,
    pub(super) radius_top: Option<f64>,
    pub(super) height: Option<f64>,
    pub(super) mesh: Option<i64>,
    pub(super) node: Option<usize>,
    pub(super) convex_hull: Option<bool>,
    pub(super) is_trigger: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Body {
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    pub(super) motion: Option<Box<Body>>,
    pub(super) collider: Option<Shape>,
}
