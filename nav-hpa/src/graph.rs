//! How searches and repairs reach clusters, wherever those are stored.

use crate::{Cluster, ClusterId, Layout};
use nav_core::{Cell, Grid, Pause};

/// The portal graph over a [`Grid`]. It must not change while a search runs.
///
/// Only worldnav's own crates implement it.
pub trait Graph: Grid {
    /// How the world is cut up.
    fn layout(&self) -> Layout;

    /// The version of the format that the clusters were built in, which a repair keeps to. Version 1
    /// has no crowded clusters, and thins borders without regard to the traffic along them.
    #[doc(hidden)]
    fn format_version(&self) -> u16 {
        2
    }

    /// One cluster; [`Cluster::EMPTY`] if the layout doesn't hold it.
    ///
    /// # Errors
    /// [`Pause::NotResident`] if it can't be had now.
    #[doc(hidden)]
    fn cluster(&mut self, id: ClusterId) -> Result<Cluster<'_>, Pause>;
}

/// The coarsest cluster at `cell`, from `id` down, that a search can go through.
#[cold]
pub(crate) fn uncrowded(
    graph: &mut dyn Graph,
    mut id: ClusterId,
    cell: Cell,
) -> Result<ClusterId, Pause> {
    while id.level > 0 && graph.cluster(id)?.is_crowded() {
        id = graph.layout().id(cell, id.level - 1);
    }
    Ok(id)
}

/// A graph that a [`Repair`](crate::Repair) can write to.
pub trait GraphMut: Graph {
    /// Stores `words` as the cluster `id`, which is above level 0.
    fn replace(&mut self, id: ClusterId, words: &[u32]) -> Result<(), Pause>;
}
