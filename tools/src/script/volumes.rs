//! Ops in world units that change the world.

use super::names::Handle;
use super::{Reply, Session};
use crate::{Link, Role, Volume};
use anyhow::{Result, bail};
use serde::Deserialize;

/// The fields of `volume`, and of `area`, which must have a `tag`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct VolumeOp {
    id: String,
    #[serde(alias = "center")]
    centre: Option<[f64; 3]>,
    size: Option<[f64; 3]>,
    degrees: Option<f64>,
    radius: Option<f64>,
    base: Option<Vec<[f64; 3]>>,
    height: Option<f64>,
    tag: Option<String>,
    cost: Option<f64>,
    ground: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ConnectOp {
    id: String,
    from: [f64; 3],
    to: [f64; 3],
    cost: Option<f64>,
    two_way: Option<bool>,
    tag: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct WatchOp {
    id: String,
    at: [f64; 3],
    radius: f64,
}

impl Session {
    pub(super) fn area(&mut self, op: VolumeOp) -> Result<Reply> {
        if op.tag.is_some() { self.volume(op) } else { bail!("missing field `tag`") }
    }

    pub(super) fn volume(&mut self, op: VolumeOp) -> Result<Reply> {
        let volume = match (op.centre, op.size, op.degrees, op.radius, op.base, op.height) {
            (Some(centre), Some(size), degrees, None, None, None) => {
                Volume::Cuboid { centre, size, degrees: degrees.unwrap_or(0.0) }
            }
            (Some(centre), None, None, Some(radius), None, Some(height)) => {
                Volume::Cylinder { centre, radius, height }
            }
            (None, None, None, None, Some(base), Some(height)) => Volume::Prism { base, height },
            _ => bail!(
                "give `centre` and `size`; or `centre`, `radius` and `height`; or `base` and `height`"
            ),
        };
        let role = match (op.tag, op.cost, op.ground) {
            (None, None, None) => Role::Obstacle,
            (Some(tag), None, None) => Role::Area(tag),
            (None, Some(factor), None) => Role::Cost(factor),
            (None, None, Some(terrain)) => Role::Ground(terrain),
            _ => bail!("give at most one of `tag`, `cost` and `ground`"),
        };
        let Self { nav, clock, names, .. } = self;
        match names.find(&op.id) {
            None => {
                names.insert(op.id, Handle::Obstacle(clock.time(|| nav.add_volume(volume, role))?))
            }
            Some(Handle::Obstacle(id)) => clock.time(|| nav.set_volume(id, volume, role))?,
            Some(other) => return Err(other.in_the_way(&op.id)),
        }
        Ok(Reply::ok())
    }

    pub(super) fn connect(&mut self, op: ConnectOp) -> Result<Reply> {
        let two_way = op.two_way == Some(true);
        let link = Link { from: op.from, to: op.to, cost: op.cost, two_way, tag: op.tag };
        let Self { nav, clock, names, .. } = self;
        match names.find(&op.id) {
            None => names.insert(op.id, Handle::Link(clock.time(|| nav.add_link(link))?)),
            Some(Handle::Link(id)) => clock.time(|| nav.set_link(id, link))?,
            Some(other) => return Err(other.in_the_way(&op.id)),
        }
        Ok(Reply::ok())
    }

    pub(super) fn watch(&mut self, WatchOp { id, at, radius }: WatchOp) -> Result<Reply> {
        let Self { nav, clock, names, .. } = self;
        match names.find(&id) {
            None => names.insert(id, Handle::Anchor(clock.time(|| nav.add_anchor(at, radius))?)),
            Some(Handle::Anchor(anchor)) => clock.time(|| nav.move_anchor(anchor, at, radius))?,
            Some(other) => return Err(other.in_the_way(&id)),
        }
        Ok(Reply::ok())
    }
}
