//! Scripts that the viewer records, and that it replays.

use anyhow::{Context, Result, ensure};
use std::fs::File;
use std::io::Write;

/// The longest script that is kept in memory: about ten hours of play.
const MAX_BYTES: usize = 64 << 20;
const UNWRITABLE: &str = "the recording can't be written";

/// Every op that was run, in order.
pub(super) struct Tape {
    script: String,
    overflowed: bool,
    file: Option<File>,
}

impl Tape {
    pub(super) fn new(first_line: &str) -> Self {
        Self { script: first_line.to_owned(), overflowed: false, file: None }
    }

    pub(super) fn copy_to(&mut self, file: File) -> Result<()> {
        self.file.insert(file).write_all(self.script.as_bytes()).context(UNWRITABLE)
    }

    pub(super) fn has_copy(&self) -> bool {
        self.file.is_some()
    }

    pub(super) fn push(&mut self, op: &str) -> Result<()> {
        let line = format!("{op}\n");
        if let Some(file) = &mut self.file {
            file.write_all(line.as_bytes()).context(UNWRITABLE)?;
        }
        self.overflowed |= self.script.len() + line.len() > MAX_BYTES;
        if !self.overflowed {
            self.script.push_str(&line);
        }
        Ok(())
    }

    pub(super) fn script(&self) -> Result<&str> {
        ensure!(!self.overflowed, "the session is too long to download; use --record FILE");
        Ok(&self.script)
    }
}

/// The lines of `script` that aren't blank, each with its number.
pub(super) fn ops(script: &str) -> impl Iterator<Item = (usize, &str)> {
    (1..).zip(script.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
}
