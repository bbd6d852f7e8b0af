//! One way to add, replace and remove whatever stands for an engine's object.

use super::{Link, Navigation, Role, Volume};
use nav_agent::{AgentId, AnchorId, Error};
use nav_core::LinkId;
use nav_stream::{ObstacleId, Source, SourceId};
use serde::{Deserialize, Serialize};

/// What stays in the world until the game changes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Fixture {
    /// An anchor's place and radius.
    Anchor([f64; 3], f64),
    /// An obstacle, an area or ground.
    Volume(Volume, Role),
    /// A link, whose ends may be at any height.
    Link(Link),
    /// Geometry in play.
    Source(Source),
}

/// A handle of any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the variants' names say it all")]
pub enum Handle {
    Agent(AgentId),
    Anchor(AnchorId),
    Volume(ObstacleId),
    Link(LinkId),
    Source(SourceId),
}

/// Fixtures. Each method fails as the one for that kind does.
impl Navigation {
    /// Adds a fixture, or replaces the `old` one of its kind. A link may have to wait for the
    /// loaders: the answer is then none, so call this again after an update.
    pub fn try_put(&mut self, old: Option<Handle>, new: Fixture) -> Result<Option<Handle>, Error> {
        match (old, new) {
            (Some(Handle::Anchor(id)), Fixture::Anchor(at, radius)) => {
                self.move_anchor(id, at, radius).map(|()| old)
            }
            (_, Fixture::Anchor(at, radius)) => {
                self.add_anchor(at, radius).map(Handle::Anchor).map(Some)
            }
            (Some(Handle::Volume(id)), Fixture::Volume(volume, role)) => {
                self.set_volume(id, volume, role).map(|()| old)
            }
            (_, Fixture::Volume(volume, role)) => {
                self.add_volume(volume, role).map(Handle::Volume).map(Some)
            }
            (Some(Handle::Source(id)), Fixture::Source(source)) => {
                self.set_source(id, source).map(|()| old)
            }
            (_, Fixture::Source(source)) => self.add_source(source).map(Handle::Source).map(Some),
            (_, Fixture::Link(link)) => {
                let ends = self.try_ground(link.from)?.zip(self.try_ground(link.to)?);
                let Some((from, to)) = ends else { return Ok(None) };
                let link = Link { from, to, ..link };
                match old {
                    Some(Handle::Link(id)) => self.set_link(id, link).map(|()| old),
                    _ => self.add_link(link).map(Handle::Link).map(Some),
                }
            }
        }
    }

    /// Removes what a handle stands for.
    pub fn remove(&mut self, handle: Handle) -> Result<(), Error> {
        match handle {
            Handle::Agent(id) => self.remove_agent(id),
            Handle::Anchor(id) => self.remove_anchor(id),
            Handle::Volume(id) => self.remove_volume(id),
            Handle::Link(id) => self.remove_link(id),
            Handle::Source(id) => self.remove_source(id),
        }
    }

    /// A number that rises whenever the world changes.
    pub fn revision(&self) -> u64 {
        self.navigator.counters().commits
    }
}
