//! The ids that a script gives to the library's handles.

use crate::Loaded;
use anyhow::{Context, Result, anyhow, bail};
use nav_agent::{AgentId, AnchorId, Applied, FieldId, Navigator, QueryId, RequestId};
use nav_core::LinkId;
use nav_stream::{ObstacleId, SourceId, World};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Handle {
    Obstacle(ObstacleId),
    Link(LinkId),
    Agent(AgentId),
    Request(RequestId),
    Anchor(AnchorId),
    Query(QueryId),
    Source(SourceId),
    Field(FieldId),
}

impl Handle {
    /// The error for an op that needs `id` to name something else, or nothing.
    pub(super) fn in_the_way(self, id: &str) -> anyhow::Error {
        let kind = match self {
            Self::Obstacle(_) => "an obstacle",
            Self::Link(_) => "a link",
            Self::Agent(_) => "an agent",
            Self::Request(_) | Self::Query(_) => "a request",
            Self::Anchor(_) => "an anchor",
            Self::Source(_) => "a source",
            Self::Field(_) => "a field",
        };
        anyhow!("the id {id:?} already names {kind}")
    }

    /// Whether a save holds it.
    fn is_saved(self, with_agents: bool) -> bool {
        matches!(self, Self::Obstacle(_) | Self::Link(_) | Self::Source(_))
            || with_agents && matches!(self, Self::Agent(_))
    }
}

/// Ids of all kinds share one namespace, since `remove` takes any.
#[derive(Debug, Default)]
pub(super) struct Names {
    handles: BTreeMap<String, Handle>,
    ids: BTreeMap<Handle, String>,
}

/// What a script keeps in a save, beside the changes.
#[derive(Default, Serialize, Deserialize)]
struct Saved {
    script_ids: BTreeMap<String, Handle>,
}

impl Names {
    pub(super) fn is_empty(&self) -> bool {
        self.handles.is_empty()
    }

    pub(super) fn find(&self, id: &str) -> Option<Handle> {
        self.handles.get(id).copied()
    }

    pub(super) fn get(&self, id: &str) -> Result<Handle> {
        self.find(id).with_context(|| format!("unknown id {id:?}"))
    }

    pub(super) fn agent(&self, id: &str) -> Result<AgentId> {
        match self.get(id)? {
            Handle::Agent(agent) => Ok(agent),
            _ => bail!("the id {id:?} names no agent"),
        }
    }

    /// The id of `handle`. One that the op `command` made has none, and is spelt out instead.
    pub(super) fn of(&self, handle: Handle) -> String {
        self.ids.get(&handle).cloned().unwrap_or_else(|| match handle {
            Handle::Obstacle(handle) => format!("{handle:?}"),
            Handle::Link(handle) => format!("{handle:?}"),
            Handle::Agent(handle) => format!("{handle:?}"),
            Handle::Request(handle) => format!("{handle:?}"),
            Handle::Anchor(handle) => format!("{handle:?}"),
            Handle::Field(handle) => format!("{handle:?}"),
            Handle::Query(handle) => format!("{handle:?}"),
            Handle::Source(handle) => format!("{handle:?}"),
        })
    }

    /// The id of an added link, or the name of a baked one.
    pub(super) fn of_link(&self, link: LinkId, world: &World) -> Option<String> {
        self.ids.get(&Handle::Link(link)).cloned().or_else(|| world.link(link)?.name)
    }

    /// Gives `id` to the handle in `applied`, if there is one.
    pub(super) fn adopt(&mut self, id: String, applied: &Applied) {
        let handle = match *applied {
            Applied::Obstacle(handle) => Handle::Obstacle(handle),
            Applied::Link(handle) => Handle::Link(handle),
            Applied::Agent(handle) => Handle::Agent(handle),
            Applied::Request(handle) => Handle::Request(handle),
            Applied::Anchor(handle) => Handle::Anchor(handle),
            _ => return,
        };
        self.insert(id, handle);
    }

    pub(super) fn insert(&mut self, id: String, handle: Handle) {
        self.ids.insert(handle, id.clone());
        self.handles.insert(id, handle);
    }

    pub(super) fn forget(&mut self, id: &str) {
        if let Some(handle) = self.handles.remove(id) {
            self.ids.remove(&handle);
        }
    }

    pub(super) fn retain(&mut self, keeps: impl Fn(Handle) -> bool) {
        self.handles.retain(|_, handle| keeps(*handle));
        self.ids.retain(|handle, _| keeps(*handle));
    }

    /// The ids of what a save holds, to keep in it.
    pub(super) fn to_bytes(&self, with_agents: bool) -> Result<Vec<u8>> {
        let mut script_ids = self.handles.clone();
        script_ids.retain(|_, handle| handle.is_saved(with_agents));
        Ok(serde_json::to_vec(&Saved { script_ids })?)
    }

    /// Replaces the ids of what a save has replaced with the save's own, and
    /// returns a line for each that is lost or taken. A game's own save has no ids.
    pub(super) fn restore(&mut self, loaded: &Loaded, navigator: &Navigator) -> Vec<String> {
        let world = navigator.world();
        self.retain(|handle| !handle.is_saved(loaded.has_agents));
        let saved: Saved = serde_json::from_slice(&loaded.extra).unwrap_or_default();
        let mut taken = Vec::new();
        for (id, handle) in saved.script_ids {
            let survives = match handle {
                Handle::Obstacle(obstacle) => world.obstacle(obstacle).is_some(),
                Handle::Link(link) => world.link(link).is_some(),
                Handle::Source(source) => world.source(source).is_some(),
                Handle::Agent(agent) => {
                    loaded.has_agents && navigator.agents().status(agent).is_some()
                }
                _ => false,
            };
            let lost = loaded.lost_agents.iter().find(|(lost, _)| handle == Handle::Agent(*lost));
            taken.extend(lost.map(|(_, cause)| format!("removed the agent {id:?}: {cause}")));
            match self.find(&id) {
                Some(other) => taken.push(other.in_the_way(&id).to_string()),
                None if survives => self.insert(id, handle),
                None => {}
            }
        }
        taken
    }
}
