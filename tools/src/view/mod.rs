//! The viewer: a page and the server behind it. `render` draws the same [`Scene`].
//!
//! The page sends [`actions`]. Each becomes lines of a script, which a script session runs, so
//! whatever is seen can be replayed by `worldnav run`.

mod actions;
mod queries;
mod scene;
mod server;
mod state;
mod tape;

pub(crate) use scene::{Scene, backdrop};
pub(crate) use server::serve;

use anyhow::Result;
use serde_json::Value;
use std::collections::VecDeque;
use std::fs::File;
use tape::Tape;

/// A scene, and what the page has done to it.
pub(crate) struct Viewer {
    scene: Scene,
    tape: Tape,
    /// The lines of a script that are still to be replayed.
    replay: VecDeque<String>,
    /// The op of the route on show, which is asked again after each change, and its reply.
    route: Option<(Value, Value)>,
    /// The ops that were run.
    ops: usize,
}

impl Viewer {
    pub(crate) fn new(scene: Scene) -> Self {
        Self { scene, tape: Tape::default(), replay: VecDeque::new(), route: None, ops: 0 }
    }

    /// Also writes each op to `file` as it is run.
    pub(crate) fn record_to(&mut self, file: File) {
        self.tape.copy_to(file);
    }

    /// Has the page's frames come from `script`, for as long as it lasts.
    pub(crate) fn replay(&mut self, script: &str) {
        self.replay = tape::ops(script).map(|(_, op)| op.to_owned()).collect();
    }

    /// Records and runs one line of a script.
    fn run_line(&mut self, line: &str) -> Result<Value> {
        self.tape.push(line)?;
        self.ops += 1;
        let reply = self.scene.execute(line)?;
        let op: Value = serde_json::from_str(line)?;
        if op["op"] == "route" {
            self.route = Some((op, reply.clone()));
        }
        Ok(reply)
    }

    fn run(&mut self, op: Value) -> Result<Value> {
        self.run_line(&op.to_string())
    }
}
