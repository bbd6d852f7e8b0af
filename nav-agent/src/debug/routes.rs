//! The layers that show one query.

use super::sheet::Sheet;
use super::{DrawOptions, Drawing, Layer, Style};
use nav_core::{AStar, Cell, Path};
use nav_hpa::{Planner, Route};

impl Drawing {
    /// Adds `route` to the layer routes: its refined part, and the part that is still coarse.
    pub fn add_route(&mut self, route: &Route, options: &DrawOptions) {
        if options.layers.contains(Layer::Routes) {
            Sheet::new(self, options).route(route);
        }
    }

    /// Adds to the layer search the portals that `planner`'s last coarse search has reached. A
    /// query that was answered without the graph has none.
    pub fn add_search(&mut self, planner: &Planner, options: &DrawOptions) {
        let open = planner.open_portals().map(|(cell, _)| (cell, false));
        let closed = planner.closed_portals().map(|(cell, _)| (cell, true));
        Sheet::new(self, options).visits(open.chain(closed));
    }

    /// Adds to the layer search the cells that `search` has reached.
    pub fn add_cell_search(&mut self, search: &AStar, options: &DrawOptions) {
        Sheet::new(self, options).visits(search.visits().map(|visit| (visit.cell, visit.closed)));
    }
}

impl Sheet<'_> {
    pub(super) fn route(&mut self, route: &Route) {
        let refined = route.path().waypoints().len();
        self.polyline(route.waypoints().skip(refined.saturating_sub(1)), Style::CoarseRoute);
        self.path(route.path());
    }

    pub(super) fn path(&mut self, path: &Path) {
        for [from, to] in path.waypoints().array_windows() {
            let style = if to.link.is_some() { Style::RouteLink } else { Style::Route };
            self.line(from.cell, to.cell, style);
        }
    }

    fn visits(&mut self, visits: impl Iterator<Item = (Cell, bool)>) {
        if self.shows(Layer::Search) {
            for (cell, closed) in visits {
                self.quad(
                    cell.into(),
                    cell.layer,
                    if closed { Style::Closed } else { Style::Open },
                );
            }
        }
    }
}
