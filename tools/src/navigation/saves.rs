//! Saves of the changes and the agents, by position and height.
//!
//! They are the world's own saves. What this layer adds leads the game's bytes: [`MARK`], a line of
//! JSON, and a line feed.

use super::{Navigation, invalid, variant};
use nav_agent::{AgentId, Applied, Command, Error, SavedAgents};
use nav_core::LinkId;
use nav_stream::{Change, Effect, Misfit};
use serde::{Deserialize, Serialize};
use std::path::Path;

const MARK: &[u8] = b"\0worldnav navigation\n";

#[derive(Default, Serialize, Deserialize)]
struct Kept {
    /// The checksum of the bake that it was saved from.
    bake: String,
    /// The ends of each added link.
    links: Vec<(LinkId, [[f64; 3]; 2])>,
    agents: Option<SavedAgents>,
}

/// What loading a save gives back.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Loaded {
    /// The bytes that the game saved with it.
    pub extra: Vec<u8>,
    /// The changes that don't fit this bake.
    pub misfits: Vec<Misfit>,
    /// Whether the save has replaced the agents.
    pub has_agents: bool,
    /// The saved agents that this bake has no place for, each with the cause.
    pub lost_agents: Vec<(AgentId, String)>,
}

/// Saves. A failure or crash while one is written leaves the earlier file as it was.
impl Navigation {
    /// Writes every change, and every agent with its pose, options and order. `extra` rides along
    /// unread: keep the game's names for its handles there, or pass `&[]`.
    ///
    /// # Errors
    /// If the file can't be written, or a chunk can't be read.
    pub fn save(&mut self, file: impl AsRef<Path>, extra: &[u8]) -> Result<(), Error> {
        let extra = self.wrap(true, extra)?;
        Ok(self.navigator.world().save_changes(file, &extra)?)
    }

    /// Like [`save`](Self::save), without the agents.
    pub fn save_changes(&mut self, file: impl AsRef<Path>, extra: &[u8]) -> Result<(), Error> {
        let extra = self.wrap(false, extra)?;
        Ok(self.navigator.world().save_changes(file, &extra)?)
    }

    /// What [`save`](Self::save) would write, for a game's own save system.
    pub fn save_to_bytes(&mut self, extra: &[u8]) -> Result<Vec<u8>, Error> {
        let extra = self.wrap(true, extra)?;
        Ok(self.navigator.world().changes_to_bytes(&extra)?)
    }

    /// Replaces every change with those of a save, commits, and replaces the agents if it has any.
    /// The saved handles are valid again, and the agents walk on. On a later bake, with other cells
    /// or a new floor, everything is where it was in the engine's coordinates.
    ///
    /// # Errors
    /// If the file can't be read, is damaged or is another world's; nothing has then changed. Or if
    /// a chunk can't be read, and then load again.
    pub fn load(&mut self, file: impl AsRef<Path>) -> Result<Loaded, Error> {
        let file = file.as_ref();
        let moved = self.navigator.world().regridded_file(file)?;
        self.restore(moved.map_or_else(|| Command::Load(file.into()), Command::LoadBytes))
    }

    /// [`load`](Self::load) from memory.
    pub fn load_from_bytes(&mut self, save: &[u8]) -> Result<Loaded, Error> {
        let moved = self.navigator.world().regridded(save);
        self.restore(Command::LoadBytes(moved.unwrap_or_else(|| save.to_vec())))
    }

    fn wrap(&mut self, with_agents: bool, extra: &[u8]) -> Result<Vec<u8>, Error> {
        let world = self.navigator.world();
        let mut kept = Kept { bake: super::recording::checksum(world), ..Kept::default() };
        for (id, link) in world.links().into_iter().skip(world.spec().links.len()) {
            kept.links
                .push((id, [self.searcher.position(link.from)?, self.searcher.position(link.to)?]));
        }
        kept.agents = with_agents.then(|| self.navigator.save_agents()).transpose()?;
        let json = serde_json::to_vec(&kept).map_err(|cause| invalid(cause.to_string()))?;
        Ok([MARK, &json, b"\n", extra].concat())
    }

    fn restore(&mut self, load: Command) -> Result<Loaded, Error> {
        let saved = variant!(Applied::Loaded, self.navigator.apply(load))?;
        let mut loaded = Loaded { extra: saved.extra, misfits: saved.misfits, ..Loaded::default() };
        let Some(rest) = loaded.extra.strip_prefix(MARK) else {
            return self.commit().map(|()| loaded);
        };
        let mut parts = rest.splitn(2, |&byte| byte == b'\n');
        let kept: Kept = serde_json::from_slice(parts.next().unwrap_or_default())
            .map_err(|cause| invalid(format!("the save's agents can't be read: {cause}")))?;
        loaded.extra = parts.next().unwrap_or_default().to_vec();
        if kept.bake != super::recording::checksum(self.navigator.world()) {
            self.find_floors(&kept, &mut loaded.misfits)?;
        }
        self.commit()?;
        if let Some(agents) = kept.agents {
            let restored = self.navigator.apply(Command::RestoreAgents(agents));
            (loaded.has_agents, loaded.lost_agents) =
                (true, variant!(Applied::Restored, restored)?);
        }
        Ok(loaded)
    }

    /// Another bake numbers its floors otherwise, so ground and links find theirs again.
    fn find_floors(&mut self, kept: &Kept, misfits: &mut Vec<Misfit>) -> Result<(), Error> {
        for (id, obstacle) in self.navigator.world().obstacles() {
            if let Effect::Ground { terrain, height: Some(height), .. } = obstacle.effect {
                let effect = self.ground(obstacle.shape.bounds(), terrain, height, Some(id))?;
                self.order(Change::SetObstacle { id, obstacle: obstacle.with_effect(effect) })?;
            }
        }
        self.commit()?;
        let transform = self.spec().transform();
        for &(id, points) in &kept.links {
            let Some(mut link) = self.navigator.world().link(id) else { continue };
            for (end, mut point) in [&mut link.from, &mut link.to].into_iter().zip(points) {
                if self.searcher.surface(end.on(0))?.height.is_none() {
                    continue;
                } else if transform.to_point(point).cell() != end.on(0) {
                    point = transform.to_engine(end.centre(), transform.to_height(point));
                }
                match self.cell_at(point) {
                    Ok(cell) => {
                        let old = std::mem::replace(end, cell);
                        misfits.retain(|it| *it != Misfit::LinkWithoutGround { id, at: old });
                    }
                    Err(Error::Agent(_)) => {}
                    Err(error) => return Err(error),
                }
            }
            self.order(Change::SetLink { id, link })?;
        }
        Ok(())
    }
}
