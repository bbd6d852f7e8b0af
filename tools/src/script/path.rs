//! The op `path`, which the command `route` shares for points in the engine's coordinates.

use super::Session;
use super::reply::{Reply, Stopwatch};
use super::route::{Router, status_name};
use anyhow::{Result, bail};
use nav_core::LinkId;
use nav_stream::{Filter, PathOptions, Query, WorldPath};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct PathFields {
    from: [f64; 3],
    to: Option<[f64; 3]>,
    goals: Option<Vec<[f64; 3]>>,
    profile: Option<String>,
    filter: Option<Filter>,
    partial: Option<bool>,
    follow_ground: Option<bool>,
    request: Option<String>,
}

/// What the command `route` asks for.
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
    let links = path
        .links()
        .iter()
        .map(|&(index, id)| with_kind(json!({ "index": index, "id": link_name(id) }), id));
    Ok(if path.links().is_empty() { reply } else { reply.with_each("links", links) })
}

/// `fields`, with the `kind` of a link that is a jump or a drop.
pub(super) fn with_kind(mut fields: serde_json::Value, link: LinkId) -> serde_json::Value {
    link.leap().into_iter().for_each(|leap| fields["kind"] = leap.name().into());
    fields
}

impl Session {
    pub(super) fn path(&mut self, op: PathFields) -> Result<Reply> {
        let (from, profile, mut options) = (op.from, op.profile.as_deref(), PathOptions::default());
        (options.partial, options.follow_ground) =
            (op.partial == Some(true), op.follow_ground == Some(true));
        let query = match (op.to, op.goals) {
            (Some(to), None) if op.request.is_none() => {
                let (filter, path) = (op.filter.unwrap_or_default(), &mut self.router.path);
                self.clock.time(|| {
                    self.nav.queries_for(profile, &filter)?.path_with(from, to, options, path)
                })?;
                return path_reply(path, |link| {
                    self.names.of_link(link, self.nav.navigator().world())
                });
            }
            (Some(to), None) => Query::Path { from, to, options },
            (None, Some(goals)) => Query::PathToAny { from, goals, options },
            (None, None) => bail!("missing field `to`"),
            (Some(_), Some(_)) => bail!("give `to` or `goals`, not both"),
        };
        self.ask(query, profile, op.filter, op.request)
    }
}
