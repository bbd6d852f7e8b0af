//! Saves, which know each node by its path from the world node.

use crate::hub::Hub;
use crate::walker::Errand;
use godot::prelude::*;
use serde::{Deserialize, Serialize};
use std::error::Error;
use worldnav::{AgentId, Handle};

#[derive(Serialize, Deserialize)]
struct Entry {
    path: String,
    handle: Handle,
    errand: Errand,
}

type Restored<A> = (Gd<A>, AgentId, Errand);

/// `errand_of` knows the agent nodes.
pub(crate) fn save(
    hub: &mut Hub,
    world: &Node,
    errand_of: impl Fn(Gd<Node>) -> Option<Errand>,
) -> Result<Vec<u8>, Box<dyn Error>> {
    let mut entries = Vec::new();
    for (&node, &handle) in hub.members.iter().filter(|it| !matches!(it.1, Handle::Anchor(_))) {
        let node = Gd::<Node>::try_from_instance_id(node)?;
        let path = world.get_path_to(&node).to_string();
        // Another run has other instance ids.
        let errand = match errand_of(node).unwrap_or_default() {
            Errand::Chase(_) => Errand::Led,
            errand => errand,
        };
        entries.push(Entry { path, handle, errand });
    }
    Ok(hub.nav.save_to_bytes(&serde_json::to_vec(&entries)?)?)
}

/// Gives the saved agents whose nodes are there. All other nodes add themselves anew, as they are.
pub(crate) fn load<A: Inherits<Node>>(
    hub: &mut Hub,
    world: &Node,
    save: &[u8],
) -> Result<Vec<Restored<A>>, Box<dyn Error>> {
    let loaded = hub.nav.load_from_bytes(save)?;
    hub.members.retain(|_, handle| matches!(handle, Handle::Anchor(_)));
    let mut agents = Vec::new();
    for Entry { path, handle, errand } in serde_json::from_slice::<Vec<_>>(&loaded.extra)? {
        match (handle, world.try_get_node_as::<A>(path.as_str())) {
            (Handle::Agent(id), Some(node)) if hub.nav.pose(id).is_ok() => {
                hub.members.insert(node.instance_id(), handle);
                agents.push((node, id, errand));
            }
            // It is stale only if this bake has no place for it.
            _ => _ = hub.nav.remove(handle),
        }
    }
    Ok(agents)
}
