//! What the page is told of the world, and after each action.

use super::Viewer;
use crate::picture::{Key, relief_keys, terrain_keys};
use nav_agent::debug::{Layer, Style};
use nav_core::{Point, Rect};
use serde_json::{Value, json};

/// The most rebuilt clusters that are listed for the page to flash.
const MAX_CLUSTERS: usize = 2000;

/// All that stays the same for one bake. It reads no chunk.
pub(super) fn describe(viewer: &Viewer) -> Value {
    let world = viewer.scene.scenery();
    let spec = world.spec();
    let style = |style: &Style| {
        json!({
            "name": format!("{style:?}"), "layer": style.layer().name(), "label": style.label(),
            "color": style.color(), "pixels": style.pixels(),
        })
    };
    let key = |key: Key| json!({ "label": key.label, "color": key.color.0 });
    let terrains = |profile| list(terrain_keys(spec, profile).into_iter().map(key));
    let axes = [[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
        .map(|[x, y, height]| spec.transform().to_engine(Point::new(x, y), height));
    json!({
        "session": viewer.session,
        "cellSize": spec.cell_size,
        "axes": axes,
        "name": spec.name,
        "bounds": world.bounds(),
        "chunkSize": world.chunk_size(),
        "topLevel": world.layout().top(),
        "profiles": list(spec.profiles.iter().map(|profile| json!(profile.name))),
        "markers": list(spec.markers.iter().map(|it| json!({ "name": it.name, "at": it.at }))),
        "layers": list(Layer::ALL.iter().map(|layer| json!(layer.name()))),
        "styles": list(Style::ALL.iter().map(style)),
        "terrains": list(spec.profile_ids().map(terrains)),
        "relief": list(relief_keys().into_iter().map(key)),
    })
}

impl Viewer {
    pub(super) fn state(&self) -> Value {
        let (navigator, scenery) = (self.scene.navigator(), self.scene.scenery());
        let (game, pictures) = (navigator.world().stats(), scenery.stats());
        json!({
            "session": self.session,
            "ops": self.ops,
            "canUndo": !self.edits.is_empty(),
            "log": self.log,
            "revision": scenery.snapshot().revision(),
            "repair": self.repair(),
            "route": self.route(),
            "agents": navigator.agents().len(),
            "firstAgent": navigator.agents().iter().next().map(|(_, agent)| agent.position),
            "frames": navigator.counters().frames,
            "replayLeft": self.replay_left(),
            "memory": {
                "game": game.total_bytes(),
                "pictures": pictures.total_bytes(),
                "budget": game.budget_bytes + pictures.budget_bytes,
                "residentChunks": game.resident_chunks,
                "loads": game.chunk_loads,
                "evictions": game.evictions,
                "pictureLoads": pictures.chunk_loads,
            },
        })
    }

    fn route(&self) -> Option<Value> {
        let ((op, reply), last) = self.route.as_ref().zip(self.scene.last_route())?;
        let mut searcher = self.scene.scenery().searcher();
        let heights = last.ends.map(|end| searcher.surface(end).ok()?.height);
        Some(json!({
            "heights": heights,
            "mode": op["mode"].as_str().unwrap_or("full"),
            "partial": op["partial"] == true,
            "ends": last.ends,
            "profile": last.profile,
            "status": reply["status"],
            "cost": reply["cost"],
            "isEstimate": !last.route.is_complete(),
            "micros": reply["micros"],
            "expanded": reply["expanded"],
            "chunksLoaded": reply["chunks_loaded"],
        }))
    }

    /// The cells that the last commit changed, and the clusters that it rebuilt.
    fn repair(&self) -> Value {
        let (commit, world) = (self.scene.repair(), self.scene.scenery());
        let profiles = || world.spec().profile_ids();
        let area = profiles().flat_map(|it| commit.areas(it)).copied().reduce(Rect::union);
        let mut clusters: Vec<_> = profiles().flat_map(|it| commit.clusters(it)).collect();
        clusters.sort_unstable();
        clusters.dedup();
        let leaves = clusters.iter().filter(|id| id.level == 0).take(MAX_CLUSTERS);
        let leaves = list(leaves.map(|&&id| json!(world.layout().rect(id))));
        json!({ "area": area, "clusters": clusters.len(), "leaves": leaves })
    }
}

fn list(items: impl Iterator<Item = Value>) -> Value {
    items.collect()
}
