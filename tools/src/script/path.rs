//! The op `path`, which the command `route` shares for points in the engine's coordinates.

use super::Session;
use super::reply::{Reply, Stopwatch};
use super::route::{Router, status_name};
use anyhow::Result;
use nav_core::LinkId;
use nav_stream::{PathOptions, WorldPath};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PathOp {
    pub(crate) from: [f64; 3],
    pub(crate) to: [f64; 3],
    pub(crate) profile: Option<String>,
    pub(crate) partial: Option<bool>,
    pub(crate) follow_ground: Option<bool>,
}

impl Router {
    pub(crate) fn path(&mut self, op: &PathOp, clock: &mut Stopwatch) -> Result<&WorldPath> {
        self.select(op.profile.as_deref())?;
        let mut options = PathOptions::default();
        (options.partial, options.follow_ground) =
            (op.partial == Some(true), op.follow_ground == Some(true));
        clock.time(|| self.searcher.path(op.from, op.to, options, &mut self.path))?;
        Ok(&self.path)
    }
}

pub(crate) fn path_reply(
    path: &WorldPath,
    link_name: impl Fn(LinkId) -> Option<String>,
) -> Result<Reply> {
    let found = |figure: f64| path.status().has_route().then_some(figure);
    let reply = Reply::new(status_name(path.status())?)
        .with("points", path.points())
        .with("length", found(path.length()))
        .with("cost", found(path.cost()));
    let links =
        path.links().iter().map(|&(index, id)| json!({ "index": index, "id": link_name(id) }));
    Ok(if path.links().is_empty() { reply } else { reply.with_each("links", links) })
}

impl Session {
    pub(super) fn path(&mut self, op: PathOp) -> Result<Reply> {
        let path = self.router.path(&op, &mut self.clock)?;
        path_reply(path, |link| self.names.of_link(link, self.navigator.world()))
    }
}
