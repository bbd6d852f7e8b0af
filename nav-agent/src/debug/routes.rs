//! The layers that show one query.

use super::sheet::Sheet;
use super::{DrawOptions, Drawing, Layer, Style};
use nav_core::{Cell, Path, Rect, Visit};
use nav_hpa::{Planner, Route};

impl Drawing {
    /// Adds `route` to the layer routes: its refined part, and the part that is still coarse.
    pub fn add_route(&mut self, route: &Route, options: &DrawOptions) {
        if options.layers.contains(Layer::Routes) {
            Sheet::new(self, options).route(route);
        }
    }

    /// Adds to the layer search the portals and cells that `planner`'s last query has reached. A
    /// straight walk reaches none.
    pub fn add_search(&mut self, planner: &Planner, options: &DrawOptions) {
        if options.layers.contains(Layer::Search) {
            let mut sheet = Sheet::new(self, options);
            sheet.visits(planner.visited_cells());
            planner.open_portals().for_each(|(cell, _)| sheet.node(cell, false));
            planner.closed_portals().for_each(|(cell, _)| sheet.node(cell, true));
        }
    }

    /// Adds to the layer search the `visits` of an [`ExactSearch`](nav_core::ExactSearch) or an
    /// [`AStar`](nav_core::AStar): jump points as spots, and other cells as tinted areas.
    pub fn add_cell_search(&mut self, visits: impl Iterator<Item = Visit>, options: &DrawOptions) {
        if options.layers.contains(Layer::Search) {
            Sheet::new(self, options).visits(visits);
        }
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
            let (link, from, to) = (to.link, from.cell, to.cell);
            if link.is_some() {
                self.line(from, to, Style::RouteLink);
            } else if from.layer == to.layer || from.steps_to(to) <= 1 {
                self.line(from, to, Style::Route);
            } else {
                // A stretch stays on its first layer up to its last step.
                let brink = to.offset((from.x - to.x).signum(), (from.y - to.y).signum());
                self.polyline([from, brink.on(from.layer), to].into_iter(), Style::Route);
            }
        }
    }

    fn node(&mut self, cell: Cell, closed: bool) {
        self.quad(cell.into(), cell.layer, if closed { Style::Closed } else { Style::Open });
    }

    /// Cells that follow one another along a row share a quad.
    fn visits(&mut self, visits: impl Iterator<Item = Visit>) {
        let mut visits = visits.peekable();
        while let Some(Visit { cell, closed, is_jump_point, .. }) = visits.next() {
            if is_jump_point {
                self.node(cell, closed);
                continue;
            }
            let mut last = cell;
            while visits.next_if(|it| it.cell == last.offset(1, 0) && it.closed == closed).is_some()
            {
                last.x += 1;
            }
            let style = if closed { Style::ClosedCells } else { Style::OpenCells };
            self.quad(Rect::spanning(cell, last), cell.layer, style);
        }
    }
}
