//! How many links lead out of each cluster above the leaves.
//!
//! Each of them is a portal that no level thins, and a cluster's table of distances grows with the
//! square of its portals.

use super::{Link, MAX_CLUSTER_LINKS};
use crate::Error;
use crate::error::require;
use hashbrown::HashMap;
use nav_core::Cell;
use nav_hpa::{ClusterId, Layout};

#[derive(Debug)]
pub(crate) struct LinkExits {
    layout: Layout,
    counts: HashMap<ClusterId, usize>,
}

impl LinkExits {
    pub(crate) fn of<'a>(links: impl IntoIterator<Item = &'a Link>, layout: Layout) -> Self {
        let mut exits = Self { layout, counts: HashMap::new() };
        links.into_iter().for_each(|link| exits.add(link));
        exits
    }

    pub(crate) fn add(&mut self, link: &Link) {
        for (cluster, _) in left_by(link, self.layout) {
            *self.counts.entry(cluster).or_insert(0) += 1;
        }
    }

    /// Takes back an [`add`](Self::add).
    pub(crate) fn remove(&mut self, link: &Link) {
        for (cluster, _) in left_by(link, self.layout) {
            self.counts
                .entry(cluster)
                .and_replace_entry_with(|_, count| (count > 1).then(|| count - 1));
        }
    }

    /// Checks that no cluster which `link` leaves has too many, with `link` among those counted.
    pub(crate) fn validate(&self, link: &Link) -> Result<(), Error> {
        for (cluster, end) in left_by(link, self.layout) {
            let side = cluster.side();
            require!(
                self.counts[&cluster] <= MAX_CLUSTER_LINKS,
                "more than {MAX_CLUSTER_LINKS} links lead into or out of the {side} × {side} cells \
                 round {end}; use fewer long links"
            );
        }
        Ok(())
    }
}

/// The clusters that hold just one end of `link`, each with that end.
fn left_by(link: &Link, layout: Layout) -> impl Iterator<Item = (ClusterId, Cell)> + use<> {
    let ends = [link.from, link.to];
    let levels = (1..layout.top()).map(move |level| ends.map(|end| (layout.id(end, level), end)));
    levels.take_while(|[from, to]| from.0 != to.0).flatten()
}
