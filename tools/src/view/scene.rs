//! A world under a script, and how it is drawn.

use super::tape::ops;
use crate::picture::{Canvas, Floor, Projector, Relief, Shapes, draw_terrain};
use crate::script::{LastRoute, Session};
use anyhow::{Result, anyhow, bail};
use nav_agent::Navigator;
use nav_agent::debug::{DrawOptions, Drawing, Layer};
use nav_stream::{Commit, StreamConfig, World};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The scenery gets one part in this many of the memory budget.
const SCENERY_SHARE: usize = 4;

/// One world, opened twice. Looking at land loads it, so pictures read a copy of their own: then
/// the session's resident chunks, loads and times are those that a game would see.
pub(crate) struct Scene {
    folder: PathBuf,
    memory_bytes: usize,
    session: Session,
    scenery: World,
    /// The session's changes as of its last commit, until the scenery has them.
    committed: Option<Vec<u8>>,
    /// What changed when the scenery last caught up.
    repair: Commit,
}

impl Scene {
    pub(crate) fn open(folder: &Path, memory_bytes: usize) -> Result<Self> {
        let open = |bytes| World::open_at(folder, StreamConfig::with_memory(bytes));
        let share = memory_bytes / SCENERY_SHARE;
        let session = Session::new(open(memory_bytes - share)?, 0)?;
        let (folder, scenery, repair) = (folder.to_owned(), open(share)?, Commit::default());
        Ok(Self { folder, memory_bytes, session, scenery, committed: None, repair })
    }

    /// A fresh scene, if the folder holds another bake by now, and a whole one.
    pub(super) fn rebaked(&self) -> Option<Self> {
        let is_new = World::open(&self.folder).ok()?.checksum() != self.scenery.checksum();
        let scene = is_new.then(|| Self::open(&self.folder, self.memory_bytes))?.ok()?;
        (scene.scenery.checksum() == scene.navigator().world().checksum()).then_some(scene)
    }

    pub(crate) fn navigator(&self) -> &Navigator {
        self.session.navigator()
    }

    /// The copy to make pictures from.
    pub(crate) fn scenery(&self) -> &World {
        &self.scenery
    }

    pub(super) fn repair(&self) -> &Commit {
        &self.repair
    }

    pub(crate) fn last_route(&self) -> Option<LastRoute<'_>> {
        self.session.last_route()
    }

    /// Runs one op, and gives its reply unless that is an error.
    pub(crate) fn execute(&mut self, op: &str) -> Result<Value> {
        let world = self.navigator().world().clone();
        let revision = world.snapshot().revision();
        let reply: Value = serde_json::from_str(&self.session.execute(op).to_string())?;
        if world.snapshot().revision() != revision {
            self.committed = Some(world.changes_to_bytes(&[])?);
        }
        if reply["status"] == "error" {
            bail!("{}", reply["message"].as_str().unwrap_or_default());
        }
        Ok(reply)
    }

    /// Runs a whole script, and hands each failure or warning to `on_error`.
    pub(crate) fn execute_all(&mut self, script: &str, mut on_error: impl FnMut(anyhow::Error)) {
        for (number, op) in ops(script) {
            let warning = |reply: Value| Some(anyhow!("{}", reply["warning"].as_str()?));
            if let Some(error) = self.execute(op).map_or_else(Some, warning) {
                on_error(error.context(format!("line {number}")));
            }
        }
    }

    /// Gives the scenery the session's changes, if there was a commit since the last call.
    pub(crate) fn catch_up(&mut self) -> Result<()> {
        if let Some(changes) = &self.committed {
            self.scenery.changes_from_bytes(changes)?;
            let commit = self.scenery.commit()?;
            if !commit.is_empty() {
                self.repair = commit;
            }
            self.committed = None;
        }
        Ok(())
    }

    /// The layers of `options` but cells and islands, which are too many quads for one
    /// drawing. The last route comes with them if `with_route` is set.
    pub(crate) fn draw(
        &self,
        options: &DrawOptions,
        floor: Floor,
        with_route: bool,
    ) -> Result<Shapes> {
        let mut drawing = Drawing::default();
        let only = |layers: &[Layer]| {
            let mut part = *options;
            part.layers = options.layers.iter().filter(|it| layers.contains(it)).collect();
            part
        };
        let navigator = self.navigator();
        if let Some(last) = self.last_route().filter(|_| with_route) {
            drawing.add_route(last.route, options);
            drawing.add_search(last.planner, options);
        }
        drawing.add_world(navigator.world(), &only(&[Layer::Chunks, Layer::Links]))?;
        drawing.add_agents(navigator.agents(), options);
        drawing.add_world(&self.scenery, &only(&[Layer::Edges, Layer::Portals]))?;
        let mut searcher = self.scenery.searcher();
        searcher.set_profile(options.profile)?;
        let shapes = searcher.read(|reader| {
            let mut projector = Projector::new(reader, floor, options.area);
            if options.layers.contains(Layer::Obstacles) {
                let obstacles = navigator.world().obstacles().into_iter().map(|(_, it)| it);
                projector.obstacles(&Vec::from_iter(obstacles))?;
            }
            projector.finish(&drawing)
        })?;
        drop(searcher);
        self.scenery.trim();
        Ok(shapes)
    }
}

/// The terrain in the area of `options`, at most `side` pixels a side, and what was met there.
pub(crate) fn backdrop(
    world: &World,
    options: &DrawOptions,
    floor: Floor,
    side: u32,
) -> Result<(Canvas, Relief)> {
    let (mut canvas, mut searcher) = (Canvas::new(options.area, side)?, world.searcher());
    searcher.set_profile(options.profile)?;
    let relief = searcher.read(|reader| draw_terrain(&mut canvas, reader, floor))?;
    Ok((canvas, relief))
}
