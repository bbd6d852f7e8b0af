//! Cuts a script into lines, in bounded memory and without waiting for more than one line.

use anyhow::{Context, bail};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, BufRead, BufReader};

/// The longest line of a script, in bytes.
pub const MAX_LINE_BYTES: usize = 16 << 20;

pub(super) struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    bytes: Vec<u8>,
    /// Whether the last line ended with a CR, which an LF may follow.
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        Self { input: BufReader::new(input), bytes: Vec::new(), after_return: false }
    }

    /// Moves to the next line; false at the end of the script.
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        loop {
            let ready = match self.input.fill_buf() {
                Ok([]) => return Ok(!self.bytes.is_empty()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                ready => ready?,
            };
            if std::mem::take(&mut self.after_return) && ready[0] == b'\n' {
                self.input.consume(1);
                continue;
            }
            let len = ready.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(ready.len());
            let (room, end) = (MAX_LINE_BYTES + 1 - self.bytes.len(), ready.get(len).copied());
            self.bytes.extend_from_slice(&ready[..len.min(room)]);
            self.input.consume(len + usize::from(end.is_some()));
            if let Some(end) = end {
                self.after_return = end == b'\r';
                return Ok(true);
            }
        }
    }

    /// The line without the space round it. Any line may begin with a byte order mark, since
    /// scripts get joined end to end.
    pub(super) fn text(&self) -> anyhow::Result<&str> {
        if self.bytes.len() > MAX_LINE_BYTES {
            bail!("the line is longer than {} MB", MAX_LINE_BYTES >> 20);
        }
        if self.bytes.iter().take(4).any(|&byte| byte == 0) {
            bail!("the line is UTF-16 or binary; save the script as UTF-8");
        }
        let text = str::from_utf8(&self.bytes)
            .context("the line is not UTF-8; save the script as UTF-8")?;
        Ok(text.trim_start_matches('\u{feff}').trim())
    }
}
