//! The viewer: a page and the server behind it. `render` draws the same [`Scene`].
//!
//! The page sends [`actions`]. Each becomes lines of a script, which a script session runs, so
//! whatever is seen can be replayed by `worldnav run`.

mod actions;
mod brush;
mod history;
mod log;
mod queries;
mod scene;
mod server;
mod state;
mod tape;

pub(crate) use scene::{Scene, backdrop};
pub(crate) use server::serve;

use anyhow::Result;
use history::Edit;
use log::Log;
use nav_agent::{AgentId, Command};
use nav_stream::Change;
use serde_json::{Value, json};
use std::fs::File;
use std::time::{SystemTime, UNIX_EPOCH};
use tape::Tape;

/// A scene, and what the page has done to it.
pub(crate) struct Viewer {
    scene: Scene,
    /// Tells this run on this bake from every other. A page that knows another loads again.
    session: String,
    tape: Tape,
    log: Log,
    edits: Vec<Edit>,
    /// The lines of a script to replay, and how many of them have run.
    script: Vec<String>,
    replayed: usize,
    /// The op of the route on show, which is asked again after each change, and its reply.
    route: Option<(Value, Value)>,
    /// The ops that were run.
    ops: usize,
}

impl Viewer {
    pub(crate) fn new(scene: Scene) -> Self {
        Self {
            session: format!(
                "{:?}",
                SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
            ),
            tape: Tape::new(&crate::script::first_line(scene.navigator())),
            scene,
            log: Log::default(),
            edits: Vec::new(),
            script: Vec::new(),
            replayed: 0,
            route: None,
            ops: 0,
        }
    }

    /// Also writes each op to `file` as it is run.
    pub(crate) fn record_to(&mut self, file: File) -> Result<()> {
        self.tape.copy_to(file)
    }

    /// Has the page's frames come from `script`, for as long as it lasts.
    pub(crate) fn replay(&mut self, script: &str) {
        self.script = tape::ops(script).map(|(_, op)| op.to_owned()).collect();
    }

    /// Starts again if the folder holds another bake by now. A script is replayed from its start;
    /// without one, the obstacles and the route are carried over as far as they fit.
    fn follow_bake(&mut self) {
        let Some(scene) = self.scene.rebaked() else { return };
        let old = std::mem::replace(self, Self::new(scene));
        if old.tape.has_copy() {
            self.log.warning = Some("the world was baked again, so --record has ended".into());
        }
        self.script = old.script;
        if self.script.is_empty() {
            self.route = old.route;
            let mut obstacles = old.scene.navigator().world().obstacles().into_iter();
            let carried = self.change(|viewer| {
                obstacles.try_for_each(|(_, it)| viewer.command(Change::AddObstacle(it)))
            });
            if let Err(error) = carried {
                self.log.warning = Some(format!("not all fits the new bake: {error:#}"));
            }
        }
    }

    /// Commits what `edit` does, even if it fails half way, and asks for the route on show again.
    /// Returns the commit's reply.
    fn change(&mut self, edit: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Value>> {
        let edited = edit(self);
        let commit = self.run(json!({ "op": "commit" }))?;
        if let Some((op, _)) = self.route.take() {
            self.run(op)?;
        }
        edited.map(|()| vec![commit])
    }

    /// Records and runs one line of a script.
    fn run_line(&mut self, line: &str) -> Result<Value> {
        self.tape.push(line)?;
        self.ops += 1;
        let reply = self.scene.execute(line)?;
        let op: Value = serde_json::from_str(line)?;
        self.log.note(&op, &reply, self.scene.navigator().counters().frames);
        if op["op"] == "route" {
            self.route = Some((op, reply.clone()));
        }
        Ok(reply)
    }

    fn run(&mut self, op: Value) -> Result<Value> {
        self.run_line(&op.to_string())
    }

    /// For what has no id of ours: a replayed recording knows its agents and obstacles by handle.
    fn command(&mut self, command: impl Into<Command>) -> Result<()> {
        let command: Command = command.into();
        self.run(json!({ "op": "command", "command": command })).map(drop)
    }

    fn agents(&self) -> Vec<AgentId> {
        self.scene.navigator().agents().iter().map(|(agent, _)| agent).collect()
    }

    /// The lines of the script that are still to be replayed.
    fn replay_left(&self) -> usize {
        self.script.len() - self.replayed
    }

    /// An id that a replayed script hasn't used, even if an earlier viewer recorded it: that had
    /// run fewer ops when it gave out any of its own.
    fn new_id(&self, kind: &str) -> String {
        format!("{kind}-{}", self.ops + self.replay_left())
    }
}
