//! What the page can do to a scene. No action names a file.

use super::Viewer;
use anyhow::{Context, Result, ensure};
use nav_agent::{AgentCommand, AgentId, Command};
use nav_core::{Cell, Grid, Point, Rect};
use nav_hpa::Mode;
use nav_stream::{Change, ProfileId, Searcher};
use serde::Deserialize;
use serde_json::{Value, json};

/// The length of a frame, in seconds.
const FRAME: f64 = 1.0 / 60.0;
const MAX_FRAMES: u32 = 120;
const MAX_STROKE_POINTS: usize = 512;
const MAX_BRUSH: f64 = 256.0;
const MAX_SPAWNS: usize = 500;
/// How far from a click, in cells, places for new agents are looked for.
const SPAWN_REACH: i32 = 64;
const MAX_REPLAYED_LINES: usize = 10_000;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Action {
    /// Only asks for the state.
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
        cost: Option<f64>,
    },
    /// Removes the obstacles and agents that a stroke touches.
    Erase {
        stroke: Stroke,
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
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Stroke {
    points: Vec<Point>,
    /// In cells.
    width: f64,
}

impl Stroke {
    /// Each piece's ends. A click is one piece of no length.
    fn pieces(&self) -> Result<Vec<[Point; 2]>> {
        let Self { points, width } = self;
        ensure!(
            points.len() <= MAX_STROKE_POINTS,
            "a stroke has at most {MAX_STROKE_POINTS} points"
        );
        ensure!((1.0..=MAX_BRUSH).contains(width), "a brush is 1 to {MAX_BRUSH} cells wide");
        Ok(match points[..] {
            [only] => vec![[only; 2]],
            _ => points.array_windows().copied().collect(),
        })
    }
}

impl Viewer {
    /// Returns the replies that tell of commits and frames.
    pub(super) fn act(&mut self, action: Action) -> Result<Vec<Value>> {
        match action {
            Action::Look => {}
            Action::Route { from, to, mode, partial, profile } => {
                self.run(json!({
                    "op": "route", "from": spell(from), "to": spell(to), "mode": mode,
                    "partial": partial, "profile": self.profile_name(profile)?,
                }))?;
            }
            Action::HideRoute => self.route = None,
            Action::Paint { stroke, floor, cost } => {
                return self.change(|viewer| viewer.paint(&stroke, floor, cost));
            }
            Action::Erase { stroke } => return self.change(|viewer| viewer.erase(&stroke)),
            Action::Spawn { at, to, count, speed, profile } => {
                let agents = self.spawn(at, count, speed, profile)?;
                to.map(|to| self.command(AgentCommand::SendGroup { agents, to })).transpose()?;
            }
            Action::Send { to } => {
                self.command(AgentCommand::SendGroup { agents: self.agents(), to })?;
            }
            Action::Tick { frames } => return self.tick(frames),
            Action::Clear => {
                for agent in self.agents() {
                    self.command(AgentCommand::Remove(agent))?;
                }
                return self.change(|viewer| viewer.command(Change::Reset));
            }
        }
        Ok(Vec::new())
    }

    /// Commits what `edit` does, even if it fails half way, and asks for the route on show again.
    fn change(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Value>> {
        let edited = edit(self);
        let commit = self.run(json!({ "op": "commit" }))?;
        if let Some((op, _)) = self.route.take() {
            self.run(op)?;
        }
        edited.map(|()| vec![commit])
    }

    fn paint(&mut self, stroke: &Stroke, floor: Option<u8>, cost: Option<f64>) -> Result<()> {
        for [from, to] in stroke.pieces()? {
            let centre = from.towards(to, 0.5);
            let shape = json!({
                "centre": [centre.x, centre.y],
                "size": [from.distance(to) + stroke.width, stroke.width],
                "degrees": (to.y - from.y).atan2(to.x - from.x).to_degrees(),
            });
            let id = self.new_id("wall");
            self.run(
                json!({ "op": "obstacle", "id": id, "box": shape, "layer": floor, "cost": cost }),
            )?;
        }
        Ok(())
    }

    fn erase(&mut self, stroke: &Stroke) -> Result<()> {
        let reach = (stroke.width / 2.0) as i32;
        let swept = |[from, to]: [Point; 2]| Rect::spanning(from.cell(), to.cell()).grown(reach);
        let areas: Vec<_> = stroke.pieces()?.into_iter().map(swept).collect();
        let navigator = self.scene.navigator();
        let mut doomed: Vec<Command> = Vec::new();
        for (id, obstacle) in navigator.world().obstacles() {
            let mut is_touched = false;
            areas.iter().for_each(|&area| obstacle.shape.spans(area, |_| is_touched = true));
            doomed.extend(is_touched.then(|| Change::RemoveObstacle(id).into()));
        }
        for (id, agent) in navigator.agents().iter() {
            let is_touched = areas.iter().any(|area| area.contains(agent.position.cell()));
            doomed.extend(is_touched.then(|| AgentCommand::Remove(id).into()));
        }
        doomed.into_iter().try_for_each(|command| self.command(command))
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
        if self.replay.is_empty() {
            return Ok(vec![self.run(json!({ "op": "tick", "dt": FRAME, "count": frames }))?]);
        }
        let mut replies = Vec::new();
        for _ in 0..MAX_REPLAYED_LINES {
            let next = (replies.len() < frames as usize).then(|| self.replay.pop_front());
            let Some(line) = next.flatten() else { break };
            let reply = self.run_line(&line)?;
            if reply.get("events").or(reply.get("path")).is_some() {
                replies.push(reply);
            }
        }
        Ok(replies)
    }

    /// For what has no id of ours: a replayed recording knows its agents and obstacles by handle.
    fn command(&mut self, command: impl Into<Command>) -> Result<()> {
        let command: Command = command.into();
        self.run(json!({ "op": "command", "command": command })).map(drop)
    }

    fn agents(&self) -> Vec<AgentId> {
        self.scene.navigator().agents().iter().map(|(agent, _)| agent).collect()
    }

    /// An id that a replayed script hasn't used, even if an earlier viewer recorded it: that had
    /// run fewer ops when it gave out any of its own.
    fn new_id(&self, kind: &str) -> String {
        format!("{kind}-{}", self.ops + self.replay.len())
    }

    fn profile_name(&self, profile: ProfileId) -> Result<String> {
        let profiles = &self.scene.scenery().spec().profiles;
        Ok(profiles.get(profile.index()).context("the world has no such profile")?.name.clone())
    }
}

/// Up to `count` cells that can be reached from `centre`, a cell apart, the nearest first.
fn places_round(searcher: &mut Searcher, centre: Cell, count: usize) -> Result<Vec<Cell>> {
    let is_open = searcher.read(|reader| reader.cost(centre))?.is_some();
    ensure!(is_open, "an agent can't stand on {centre}");
    let mut offsets: Vec<_> = Rect::from(Cell::new(0, 0)).grown(SPAWN_REACH / 2).cells().collect();
    offsets.sort_by_key(|offset| offset.x * offset.x + offset.y * offset.y);
    let mut places = Vec::new();
    for place in offsets.iter().map(|offset| centre.offset(2 * offset.x, 2 * offset.y)) {
        if places.len() < count && searcher.is_reachable(centre, place)? {
            places.push(place);
        }
    }
    Ok(places)
}

/// A cell as scripts write it.
fn spell(Cell { x, y, layer }: Cell) -> Value {
    if layer == 0 { json!([x, y]) } else { json!([x, y, layer]) }
}
