//! A world under a script, and how it is drawn.

use super::tape::ops;
use crate::picture::{Canvas, draw_terrain};
use crate::script::{LastRoute, Session};
use anyhow::{Context, Result, bail};
use nav_agent::Navigator;
use nav_agent::debug::{DrawOptions, Drawing, Layer};
use nav_stream::{Commit, Folder, StreamConfig, World};
use serde_json::Value;
use std::path::Path;

/// The scenery gets one part in this many of the memory budget.
const SCENERY_SHARE: usize = 4;

/// One world, opened twice. Looking at land loads it, so pictures read a copy of their own: then
/// the session's resident chunks, loads and times are those that a game would see.
pub(crate) struct Scene {
    session: Session,
    scenery: World,
    /// The session's changes as of its last commit, until the scenery has them.
    committed: Option<Vec<u8>>,
    /// What changed when the scenery last caught up.
    repair: Commit,
}

impl Scene {
    pub(crate) fn open(folder: &Path, memory_bytes: usize) -> Result<Self> {
        let open =
            |bytes| World::open_with(Folder::mapped(folder), StreamConfig::with_memory(bytes));
        let share = memory_bytes / SCENERY_SHARE;
        let session = Session::new(open(memory_bytes - share)?, 0)?;
        Ok(Self { session, scenery: open(share)?, committed: None, repair: Commit::default() })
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

    /// Runs a whole script, and hands each line that fails to `on_error`.
    pub(crate) fn execute_all(&mut self, script: &str, mut on_error: impl FnMut(anyhow::Error)) {
        for (number, op) in ops(script) {
            if let Err(error) = self.execute(op).with_context(|| format!("line {number}")) {
                on_error(error);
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

    /// Adds the layers of `options` but cells and islands, which are too many quads for one
    /// drawing. The last route comes with them if `with_route` is set.
    pub(crate) fn draw(
        &self,
        drawing: &mut Drawing,
        options: &DrawOptions,
        with_route: bool,
    ) -> Result<()> {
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
        drawing.add_world(
            navigator.world(),
            &only(&[Layer::Chunks, Layer::Obstacles, Layer::Links]),
        )?;
        drawing.add_agents(navigator.agents(), options);
        drawing.add_world(&self.scenery, &only(&[Layer::Edges, Layer::Portals]))?;
        self.scenery.trim();
        Ok(())
    }
}

/// The terrain in the area of `options`, at most `side` pixels a side, and the number of floors
/// that were met there.
pub(crate) fn backdrop(world: &World, options: &DrawOptions, side: u32) -> Result<(Canvas, u8)> {
    let (mut canvas, mut searcher) = (Canvas::new(options.area, side)?, world.searcher());
    searcher.set_profile(options.profile)?;
    let floors = searcher.read(|reader| draw_terrain(&mut canvas, reader, options.floor))?;
    Ok((canvas, floors))
}
