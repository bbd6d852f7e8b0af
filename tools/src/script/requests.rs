//! Ops for routes that ticks work out, and for the anchors that keep chunks warm.

use super::names::Handle;
use super::route::{describe, route_options, status_name};
use super::values::{JsonCell, JsonPoint};
use super::{IdOp, Reply, Session, find_profile};
use anyhow::{Result, bail};
use nav_agent::{Anchor, Command, Priority, Request, RequestState};
use nav_hpa::Mode;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RequestOp {
    id: String,
    from: JsonCell,
    to: JsonCell,
    mode: Option<Mode>,
    profile: Option<String>,
    partial: Option<bool>,
    priority: Option<Priority>,
    shared: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct AnchorOp {
    id: String,
    at: JsonPoint,
    radius: f64,
}

impl Session {
    pub(super) fn request(&mut self, op: RequestOp) -> Result<Reply> {
        let earlier = match self.names.find(&op.id) {
            Some(Handle::Request(earlier)) => Some(earlier),
            Some(other) => return Err(other.in_the_way(&op.id)),
            None => None,
        };
        let mut request = Request::new(op.from.0, op.to.0);
        request.profile = find_profile(self.nav.navigator().world().spec(), op.profile.as_deref())?;
        request.options = route_options(op.mode, op.partial);
        request.priority = op.priority.unwrap_or_default();
        request.shared = op.shared.unwrap_or(request.shared);
        if let Some(earlier) = earlier {
            self.apply(Command::Release(earlier))?;
            self.names.forget(&op.id);
        }
        self.create(op.id, Command::Request(request))
    }

    pub(super) fn poll(&mut self, op: IdOp) -> Result<Reply> {
        let request = match self.names.get(&op.id)? {
            Handle::Request(request) => request,
            Handle::Query(query) => return self.poll_query(query),
            _ => bail!("the id {:?} names no request", op.id),
        };
        match self.clock.time(|| self.nav.navigator().poll(request))? {
            RequestState::Ready(route) => {
                let link_name = |link| self.names.of_link(link, self.nav.navigator().world());
                let reply = Reply::new(status_name(route.status())?);
                Ok(describe(reply, route, !route.is_complete(), link_name))
            }
            RequestState::Failed(cause) => Err(cause.clone().into()),
            _ => Ok(Reply::new("pending")),
        }
    }

    pub(super) fn anchor(&mut self, op: AnchorOp) -> Result<Reply> {
        let anchor = Anchor::new(op.at.0, op.radius);
        let command = match self.names.find(&op.id) {
            None => Command::AddAnchor(anchor),
            Some(Handle::Anchor(id)) => Command::MoveAnchor(id, anchor),
            Some(other) => return Err(other.in_the_way(&op.id)),
        };
        self.create(op.id, command)
    }
}
