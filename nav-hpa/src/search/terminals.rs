//! Joins a search's start and goals to the portals of their clusters.

use super::heuristic::Metric;
use crate::sweep::Sweep;
use crate::toll::FAR;
use crate::{ClusterId, Graph};
use nav_core::{Cell, Pause};

/// The work of one sweep of a leaf, in units of a budget.
const SWEEP_WORK: u64 = 120;

/// Which end of a way through a cluster a cell is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    Start,
    Goal,
}

/// Scratch for [`Terminals::measure`].
#[derive(Debug, Default)]
pub(super) struct Terminals {
    sweep: Sweep,
    targets: Vec<Cell>,
    /// What [`measure`](Self::measure) found.
    pub(super) costs: Vec<f32>,
}

impl Terminals {
    /// Finds the costs between `cell` and each portal of its cluster `id`, and after those the
    /// costs to `others` in it. Above level 0, only portals' cells have any. Returns the work done.
    pub(super) fn measure(
        &mut self,
        graph: &mut dyn Graph,
        id: ClusterId,
        (end, cell): (End, Cell),
        others: impl Iterator<Item = Cell> + Clone,
        metric: Metric,
    ) -> Result<u64, Pause> {
        let origin = graph.layout().origin(id);
        let cluster = graph.cluster(id)?;
        let on_portal = |cell| cluster.find_on(cell, origin);
        let portal = on_portal(cell);
        self.costs.clear();
        if id.level > 0
            || portal.is_some() && others.clone().all(|other| on_portal(other).is_some())
        {
            let cost = |other: Option<usize>| match end {
                End::Start => cluster.distance(portal?, other?),
                End::Goal => cluster.distance(other?, portal?),
            };
            let targets = (0..cluster.len()).map(Some).chain(others.map(on_portal));
            self.costs.extend(targets.map(|other| cost(other).unwrap_or(FAR)));
            return Ok(2);
        }
        self.targets.clear();
        self.targets.extend(cluster.portals(origin).map(|portal| portal.cell).chain(others));
        let tile = graph.tile(cell.leaf())?;
        match metric {
            Metric::Steps => self.sweep.distances(tile, &[cell], &self.targets, &mut self.costs),
            Metric::AnyAngle => self.sweep.estimates(tile, cell, &self.targets, &mut self.costs),
        }
        Ok(SWEEP_WORK)
    }

    pub(super) fn heap_bytes(&self) -> usize {
        self.sweep.heap_bytes()
    }
}
