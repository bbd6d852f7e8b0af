//! Writes a navigator's commands to a script.

use nav_agent::{Command, Navigator};
use serde_json::{Value, json};
use std::fs::{self, File};
use std::io::{self, Write};
use std::sync::{Arc, OnceLock};

pub(crate) struct Recording {
    /// The failed write that has ended it.
    pub(crate) failure: Arc<OnceLock<String>>,
    is_reported: bool,
}

impl Recording {
    pub(crate) fn start(navigator: &mut Navigator, path: &str) -> io::Result<Self> {
        let mut file = File::create(path)?;
        let world = format!("{:032x}", navigator.world().checksum());
        write_line(
            &mut file,
            json!({"op": "configure", "config": navigator.config(), "world": world}),
        )?;
        let recording = Self { failure: Arc::default(), is_reported: false };
        let (failure, path) = (recording.failure.clone(), path.to_owned());
        navigator.set_recorder(move |command, _| {
            if failure.get().is_none()
                && let Err(error) = write_command(&mut file, command)
            {
                failure.get_or_init(|| format!("{path}: the recording has ended: {error}"));
            }
        });
        Ok(recording)
    }

    /// The failure, the first time that it is asked for.
    pub(crate) fn new_failure(&mut self) -> Option<&String> {
        self.failure.get().filter(|_| !std::mem::replace(&mut self.is_reported, true))
    }
}

fn write_command(file: &mut File, command: &Command) -> io::Result<()> {
    let command = match command {
        Command::Load(save) => &Command::LoadBytes(fs::read(save)?),
        other => other,
    };
    write_line(file, json!({"op": "command", "command": command}))
}

/// One write a line, so that the file holds everything up to a crash.
fn write_line(file: &mut File, line: Value) -> io::Result<()> {
    file.write_all(format!("{line}\n").as_bytes())
}
