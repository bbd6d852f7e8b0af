//! `--trace FILE`.

use anyhow::{Context, Result};
use std::path::Path;
use tracing_chrome::{ChromeLayerBuilder, FlushGuard};
use tracing_subscriber::layer::SubscriberExt;

/// Records the spans of all threads. The file is complete once the guard is dropped.
pub(super) fn start(path: &Path) -> Result<FlushGuard> {
    let file = std::fs::File::create(path).with_context(|| path.display().to_string())?;
    let (layer, guard) = ChromeLayerBuilder::new().writer(file).include_args(true).build();
    tracing::subscriber::set_global_default(tracing_subscriber::registry().with(layer))?;
    Ok(guard)
}
