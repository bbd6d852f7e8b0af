//! Worlds among Bevy's assets.

use crate::Navigation;
use bevy_asset::{AssetPath, AssetServer, AssetServerMode};
use std::io;
use std::path::PathBuf;
use worldnav::nav_stream::{Blob, Storage, StreamConfig, World};
use worldnav::{Config, Error};

/// A baked folder in any of Bevy's asset sources, for [`World::open_with`]. The loaders wait for
/// each read, which a browser doesn't allow.
pub struct AssetFolder {
    server: AssetServer,
    folder: AssetPath<'static>,
}

impl AssetFolder {
    /// The folder that `server` finds at `path`.
    pub fn new<'a>(server: &AssetServer, path: impl Into<AssetPath<'a>>) -> Self {
        Self { server: server.clone(), folder: path.into().into_owned() }
    }
}

impl Storage for AssetFolder {
    fn read(&self, name: &str, _limit: u64) -> io::Result<Blob> {
        let source = self.server.get_source(self.folder.source()).map_err(io::Error::other)?;
        let reader = match self.server.mode() {
            AssetServerMode::Unprocessed => source.reader(),
            AssetServerMode::Processed => source.processed_reader().map_err(io::Error::other)?,
        };
        let (path, mut bytes) = (self.folder.path().join(name), Vec::new());
        bevy_tasks::block_on(async {
            let file = reader.read(&path).await;
            let mut file = file.map_err(io::Error::other)?;
            file.read_to_end(&mut bytes).await
        })?;
        Ok(Blob::copy_of(&bytes))
    }

    fn path(&self, name: &str) -> PathBuf {
        format!("{}/{name}", self.folder).into()
    }
}

impl Navigation {
    /// Opens a baked folder where Bevy finds its assets, such as `"worlds/overworld"`. It reads the
    /// manifest now, and the chunks on its loader threads.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn from_assets<'a>(
        server: &AssetServer,
        path: impl Into<AssetPath<'a>>,
    ) -> Result<Self, Error> {
        let world = World::open_with(AssetFolder::new(server, path), StreamConfig::default())?;
        worldnav::Navigation::new(world, Config::default()).map(Self::from)
    }
}
