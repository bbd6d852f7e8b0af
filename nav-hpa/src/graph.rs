//! How searches and repairs reach clusters, wherever those are stored.

use crate::{Cluster, ClusterId, Layout};
use nav_core::{Grid, Pause};

/// The portal graph over a [`Grid`]. It must not change while a search runs.
///
/// Only worldnav's own crates implement it.
pub trait Graph: Grid {
    /// How the world is cut up.
    fn layout(&self) -> Layout;

    /// One cluster; [`Cluster::EMPTY`] if the layout doesn't hold it.
    ///
    /// # Errors
    /// [`Pause::NotResident`] if it can't be had now.
    #[doc(hidden)]
    fn cluster(&mut self, id: ClusterId) -> Result<Cluster<'_>, Pause>;
}

/// A graph that a [`Repair`](crate::Repair) can write to.
pub trait GraphMut: Graph {
    /// Stores `words` as the cluster `id`, which is above level 0.
    fn replace(&mut self, id: ClusterId, words: &[u32]) -> Result<(), Pause>;
}
