//! Cuts a script into lines, in bounded memory and without waiting for more than one line.

use anyhow::{Context, bail};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use std::io::{self, BufRead, BufReader, Read};

/// The longest line of a script, in bytes.
pub const MAX_LINE_BYTES: usize = 16 << 20;

pub(super) struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    bytes: Vec<u8>,
}

impl<R: BufRead> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        let input = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        Self { input: BufReader::new(input), bytes: Vec::new() }
    }

    /// Moves to the next line; false at the end of the script.
    pub(super) fn advance(&mut self) -> io::Result<bool> {
        self.bytes.clear();
        let limit = MAX_LINE_BYTES as u64 + 1;
        let count = self.input.by_ref().take(limit).read_until(b'\n', &mut self.bytes)?;
        if self.bytes.pop_if(|last| *last == b'\n').is_none() && count > MAX_LINE_BYTES {
            self.input.skip_until(b'\n')?;
        }
        Ok(count > 0)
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
