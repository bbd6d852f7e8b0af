//! `--trace FILE`.

use anyhow::{Context, Result};
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::sync::mpsc::{self, Sender};
use tracing_chrome::ChromeLayerBuilder;
use tracing_subscriber::layer::SubscriberExt;

/// Records the spans of all threads while `work` runs.
pub(super) fn record(path: &Path, work: impl FnOnce() -> Result<()>) -> Result<()> {
    let name = || path.display().to_string();
    let (errors, failure) = mpsc::channel();
    let output = Output { file: Some(File::create(path).with_context(name)?), errors };
    let (layer, guard) = ChromeLayerBuilder::new().writer(output).include_args(true).build();
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))?;
    work()?;
    drop(guard);
    failure.try_recv().map_or(Ok(()), Err).with_context(name)
}

/// `tracing-chrome` panics when a write fails. This sends the error on, and discards the rest.
struct Output {
    file: Option<File>,
    errors: Sender<io::Error>,
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(Err(error)) = self.file.as_mut().map(|file| file.write_all(bytes)) {
            self.file = None;
            _ = self.errors.send(error);
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
