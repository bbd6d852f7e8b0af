//! What the page can do to a scene. No action names a file.

use super::Viewer;
use super::brush::Stroke;
use super::queries::floor_of;
use crate::picture::level_with;
use anyhow::{Context, Result, ensure};
use nav_agent::{AgentCommand, AgentId};
use nav_core::{Cell, Grid, Rect};
use nav_hpa::Mode;
use nav_stream::{Change, ProfileId, Searcher};
use serde::Deserialize;
use serde_json::{Value, json};

/// The length of a frame, in seconds.
const FRAME: f64 = 1.0 / 60.0;
const MAX_FRAMES: u32 = 120;
const MAX_SPAWNS: usize = 500;
/// How far from a click, in cells, places for new agents are looked for.
const SPAWN_REACH: i32 = 64;
const MAX_REPLAYED_LINES: usize = 10_000;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Action {
    /// Asks for the state, of a new bake if there is one.
    Look,
    Route {
        from: Cell,
        to: Cell,
        mode: Mode,
        partial: bool,
        profile: ProfileId,
    },
    HideRoute,
    /// Lays obstacles along a stroke, or with `cost` makes the ground there dearer.
    Paint {
        stroke: Stroke,
        floor: Option<u8>,
        cut: Option<f32>,
        cost: Option<f64>,
    },
    /// Removes the obstacles and agents that a stroke touches.
    Erase {
        stroke: Stroke,
        floor: Option<u8>,
        cut: Option<f32>,
    },
    Spawn {
        at: Cell,
        to: Option<Cell>,
        count: usize,
        speed: f64,
        profile: ProfileId,
    },
    /// Sends every agent.
    Send {
        to: Cell,
    },
    Tick {
        frames: u32,
    },
    /// Takes back every change, and removes every agent.
    Clear,
    Undo,
}

impl Viewer {
    /// Returns the replies that tell of commits and frames.
    pub(super) fn act(&mut self, action: Action) -> Result<Vec<Value>> {
        match action {
            Action::Look => self.follow_bake(),
            Action::Route { from, to, mode, partial, profile } => {
                self.run(json!({
                    "op": "route", "from": spell(from), "to": spell(to), "mode": mode,
                    "partial": partial, "profile": self.profile_name(profile)?,
                }))?;
            }
            Action::HideRoute => self.route = None,
            Action::Paint { stroke, floor, cut, cost } => {
                return self.edit(|viewer| viewer.paint(&stroke, floor_of(floor, cut), cost));
            }
            Action::Erase { stroke, floor, cut } => {
                return self.edit(|viewer| viewer.erase(&stroke, floor_of(floor, cut)));
            }
            Action::Spawn { at, to, count, speed, profile } => self.undoably(|viewer| {
                let agents = viewer.spawn(at, count, speed, profile)?;
                to.map_or(Ok(()), |to| viewer.command(AgentCommand::SendGroup { agents, to }))
            })?,
            Action::Send { to } => {
                self.command(AgentCommand::SendGroup { agents: self.agents(), to })?;
            }
            Action::Tick { frames } => return self.tick(frames),
            Action::Clear => return self.edit(Self::clear),
            Action::Undo => return self.change(Self::undo),
        }
        Ok(Vec::new())
    }

    /// A change that can be taken back.
    fn edit(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Value>> {
        self.change(|viewer| viewer.undoably(edit))
    }

    fn clear(&mut self) -> Result<()> {
        for agent in self.agents() {
            self.command(AgentCommand::Remove(agent))?;
        }
        self.command(Change::Reset)
    }

    fn spawn(
        &mut self,
        at: Cell,
        count: usize,
        speed: f64,
        profile: ProfileId,
    ) -> Result<Vec<AgentId>> {
        ensure!((1..=MAX_SPAWNS).contains(&count), "spawn 1 to {MAX_SPAWNS} agents at a time");
        let (name, mut searcher) = (self.profile_name(profile)?, self.scene.scenery().searcher());
        searcher.set_profile(profile)?;
        let places = places_round(&mut searcher, at, count)?;
        let before = self.agents();
        for place in places {
            let id = self.new_id("agent");
            self.run(json!({
                "op": "spawn", "id": id, "at": spell(place), "speed": speed, "profile": name,
            }))?;
        }
        Ok(self.agents().into_iter().filter(|agent| !before.contains(agent)).collect())
    }

    /// Runs frames. While a script is being replayed, they are its next ticks and routes.
    fn tick(&mut self, frames: u32) -> Result<Vec<Value>> {
        ensure!(frames <= MAX_FRAMES, "step at most {MAX_FRAMES} frames at a time");
        if self.replay_left() == 0 {
            return Ok(vec![self.run(json!({ "op": "tick", "dt": FRAME, "count": frames }))?]);
        }
        let mut replies = Vec::new();
        for _ in 0..self.replay_left().min(MAX_REPLAYED_LINES) {
            if replies.len() == frames as usize {
                break;
            }
            let line = self.script[self.replayed].clone();
            self.replayed += 1;
            let reply = self.run_line(&line)?;
            if reply.get("events").or(reply.get("path")).is_some() {
                replies.push(reply);
            }
        }
        Ok(replies)
    }

    fn profile_name(&self, profile: ProfileId) -> Result<String> {
        let profiles = &self.scene.scenery().spec().profiles;
        Ok(profiles.get(profile.index()).context("the world has no such profile")?.name.clone())
    }
}

/// Up to `count` cells on the floor of `centre` that can be reached from it, a cell apart, the nearest first.
fn places_round(searcher: &mut Searcher, centre: Cell, count: usize) -> Result<Vec<Cell>> {
    let is_open = searcher.read(|reader| reader.cost(centre))?.is_some();
    ensure!(is_open, "an agent can't stand on {centre}");
    let mut offsets: Vec<_> = Rect::from(Cell::new(0, 0)).grown(SPAWN_REACH / 2).cells().collect();
    offsets.sort_by_key(|offset| offset.x * offset.x + offset.y * offset.y);
    let (mut places, height) = (Vec::new(), searcher.surface(centre)?.height);
    for column in offsets.iter().map(|offset| centre.offset(2 * offset.x, 2 * offset.y)) {
        if places.len() == count {
            break;
        }
        let (place, _) = searcher.read(|reader| level_with(reader, column, height))?;
        places.extend(searcher.is_reachable(centre, place)?.then_some(place));
    }
    Ok(places)
}

/// A cell as scripts write it.
fn spell(Cell { x, y, layer }: Cell) -> Value {
    if layer == 0 { json!([x, y]) } else { json!([x, y, layer]) }
}
