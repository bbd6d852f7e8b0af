//! Baking the scene round a world node.

use crate::collect::{self, Collect};
use crate::dimension::Dimension;
use crate::engine;
use crate::member::Frame;
use godot::classes::Os;
use godot::prelude::*;
use std::error::Error;
use worldnav::Level;
use worldnav::nav_stream::{Profile, WorldSpec};

/// The name of a world that lies in its parent's coordinates begins so.
const SCENE: &str = "scene:";

/// A kind of body that a world is baked for.
///
/// The defaults suit a CharacterBody3D with Godot's capsule that `move_and_slide` moves. An agent that moves its parent by itself can take higher steps.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub(crate) struct WorldNavProfile {
    /// What an agent's `profile` calls it.
    #[export]
    #[init(val = "default".into())]
    name: GString,
    /// The room that it keeps from walls and ledges.
    #[export]
    #[init(val = 0.5)]
    radius: f64,
    /// The headroom that it needs.
    #[export]
    #[init(val = 2.0)]
    height: f64,
    /// The steepest face that it stands on, in degrees.
    #[export(range = (0.0, 90.0))]
    #[init(val = 45.0)]
    max_slope: f64,
    /// The highest edge that it climbs. A sliding capsule manages a quarter of its radius.
    #[export]
    #[init(val = 0.125)]
    max_step: f64,
    /// The highest ledge that it jumps down, by a link that the bake makes.
    #[export]
    max_drop: f64,
    /// The widest gap that it jumps across, by a link that the bake makes.
    #[export]
    max_jump: f64,
    /// By terrain, what a metre costs; INF is impassable. A node's metadata `worldnav_terrain` names its terrain.
    #[export]
    terrain_costs: VarDictionary,
}

impl WorldNavProfile {
    fn profile(&self) -> Profile {
        let mut it = Profile::new(self.name.to_string());
        (it.body.radius, it.body.height) = (self.radius, self.height);
        (it.body.max_slope, it.body.max_step) = (self.max_slope, self.max_step);
        (it.body.max_drop, it.body.max_jump) = (self.max_drop, self.max_jump);
        it.costs = engine::numbers(&self.terrain_costs);
        it
    }
}

pub(crate) struct Settings {
    pub(crate) collect: Collect,
    pub(crate) collision_mask: u32,
    pub(crate) cell_size: f64,
    pub(crate) profiles: Vec<Gd<WorldNavProfile>>,
    pub(crate) extent: Aabb,
}

pub(crate) fn is_of_scene(spec: &WorldSpec) -> bool {
    spec.name.starts_with(SCENE)
}

/// `res://level.worldnav` for a node that `res://level.tscn` holds.
pub(crate) fn folder_beside(world: &Node) -> Option<String> {
    let file = world.get_owner()?.get_scene_file_path().to_string();
    Some(format!("{}.worldnav", file.rsplit_once('.')?.0))
}

/// Gives the folder, which it chooses if `folder` is empty.
pub(crate) fn bake(
    world: &Node,
    folder: &str,
    settings: &Settings,
) -> Result<String, Box<dyn Error>> {
    let root = world.get_parent().filter(|_| world.is_inside_tree());
    let root = root.ok_or("it can bake only while it is in the tree")?;
    let is_exported = !Os::singleton().has_feature("editor");
    let folder = match folder_beside(world) {
        _ if is_exported && folder.starts_with("res://") => {
            return Err("an exported game can't write to res://; choose a folder in user://".into());
        }
        _ if !folder.is_empty() => folder.into(),
        Some(beside) if !is_exported => beside,
        None if engine::is_editor() => {
            return Err("save the scene first, or choose a folder".into());
        }
        _ => format!("user://{}.worldnav", root.get_name().to_string().replace('@', "")),
    };
    let mut level = Level::new(spec(&folder, settings)?);
    let mut frame = Frame::UNMOVED;
    if let Ok(root) = root.clone().try_cast::<Node3D>() {
        // The world follows the root's position and rotation, so its scale is baked in.
        frame.edges =
            Vector3::ONE.edges(&root).map(|it| Vector3::placement(&root).inverse().vector(it));
    }
    for (terrain, nodes) in collect::scenery(&root) {
        let geometry = collect::geometry(&root, &nodes, settings.collect, settings.collision_mask)?;
        level.sources.extend(geometry.map(|it| frame.source(it).of(terrain)));
    }
    let corners = [settings.extent.position, settings.extent.end()];
    level.extent =
        settings.extent.has_surface().then(|| corners.map(|it| [it.x, it.z].map(f64::from)));
    if level.sources.is_empty() && level.extent.is_none() {
        return Err(format!(
            "there is nothing to bake under \"{}\"; add static colliders, turn on a CSG shape's \
             use_collision, or have `collect` take meshes",
            root.get_name()
        )
        .into());
    }
    level.bake(engine::on_disk(&folder))?;
    Ok(folder)
}

fn spec(folder: &str, settings: &Settings) -> Result<WorldSpec, Box<dyn Error>> {
    let mut spec = WorldSpec::new(format!("{SCENE}{folder}"));
    spec.cell_size = settings.cell_size;
    spec.profiles = settings.profiles.iter().map(|it| it.bind().profile()).collect();
    if spec.profile("default").is_none() {
        spec.profiles.push(WorldNavProfile::new_gd().bind().profile());
    }
    spec.profiles.sort_by_key(|profile| profile.name != "default");
    // Geometry that is added in play may be the first of its terrain.
    for terrain in Vec::from_iter(spec.profiles.iter().flat_map(|it| it.costs.keys().cloned())) {
        spec.add_terrain(&terrain)?;
    }
    Ok(spec)
}
