//! What the latest replies have told. The server keeps it, so every tab shows the same.

use serde::Serialize;
use serde_json::Value;

const MAX_EVENTS: usize = 50;
const MAX_FRAMES: usize = 180;

/// Each list has the newest last.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Log {
    /// Those of scripts, each with its `frame`.
    events: Vec<Value>,
    frame_micros: Vec<Value>,
    commit_micros: Value,
    pub(super) warning: Option<String>,
}

impl Log {
    /// Notes the reply to `op`, after which `frames` have run in all.
    pub(super) fn note(&mut self, op: &Value, reply: &Value, frames: u64) {
        if op["op"] == "commit" {
            self.commit_micros = reply["micros"].clone();
        }
        if let Some(warning) = reply["warning"].as_str() {
            self.warning = Some(warning.to_owned());
        }
        let Some(events) = reply["events"].as_array() else { return };
        // A recorded frame is one tick, and has no list of times.
        let times = reply["tick_micros"].as_array().cloned();
        let times = times.unwrap_or_else(|| vec![reply["micros"].clone()]);
        let first = (frames + 1).saturating_sub(times.len() as u64);
        for mut event in events.iter().cloned() {
            event["frame"] = (first + event["tick"].as_u64().unwrap_or(0)).into();
            self.events.push(event);
        }
        self.frame_micros.extend(times);
        for (list, most) in [(&mut self.events, MAX_EVENTS), (&mut self.frame_micros, MAX_FRAMES)] {
            list.drain(..list.len().saturating_sub(most));
        }
    }
}
