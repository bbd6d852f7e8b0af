//! The layers that show agents.

use super::cells::cover;
use super::sheet::Sheet;
use super::{DrawOptions, Drawing, Layer, Style, Vertex};
use crate::{AgentId, AgentState, AgentStatus, Agents};
use nav_core::{DStar, Dir, MAX_LAYERS, Point, Rect};
use std::collections::BTreeMap;
use std::f64::consts::FRAC_1_SQRT_2;

/// The seconds of movement that a velocity's line stands for.
const VELOCITY_SECONDS: f64 = 0.5;

impl Drawing {
    /// Adds the layers agents and repair, each agent's way to routes, and to chunks those that are
    /// active.
    pub fn add_agents(&mut self, agents: &Agents, options: &DrawOptions) {
        let mut sheet = Sheet::new(self, options);
        if sheet.shows(Layer::Chunks) {
            let active = agents.iter().flat_map(|(agent, _)| agents.active_chunks_of(agent));
            for chunk in distinct(active) {
                sheet.quad(chunk, sheet.floor(), Style::Active);
            }
        }
        if sheet.shows(Layer::Repair) {
            let searches = || agents.iter().filter_map(|(agent, _)| agents.search(agent));
            for leaf in distinct(searches().flat_map(DStar::window).map(|leaf| leaf.rect())) {
                sheet.quad(leaf, sheet.floor(), Style::Window);
            }
            sheet.repaired(searches());
        }
        if sheet.shows(Layer::Routes) {
            agents.iter().for_each(|(agent, status)| sheet.way(agents, agent, &status));
        }
        if sheet.shows(Layer::Agents) {
            for (agent, status) in agents.iter() {
                sheet.body(&status, agents.options(agent).map_or(0.0, |options| options.radius));
            }
        }
    }
}

impl Sheet<'_> {
    /// Searches overlap, so their cells are gathered first, and each is tinted once.
    fn repaired<'a>(&mut self, searches: impl Iterator<Item = &'a DStar>) {
        let mut leaves = BTreeMap::<_, [u32; 32]>::new();
        for search in searches {
            let visible = search.repaired().and_then(|rect| rect.intersection(self.options.area));
            let columns = visible.into_iter().flat_map(Rect::cells);
            let cells = columns.flat_map(|it| (0..MAX_LAYERS).map(move |floor| it.on(floor)));
            for cell in cells.filter(|&cell| search.cost_from(cell).is_some()) {
                let rows = leaves.entry((cell.leaf(), cell.layer)).or_default();
                rows[cell.index() / 32] |= 1 << (cell.index() % 32);
            }
        }
        for ((leaf, floor), rows) in leaves {
            cover(leaf, &rows, |rect| self.quad(rect, floor, Style::Repaired));
        }
    }

    fn way(&mut self, agents: &Agents, agent: AgentId, status: &AgentStatus) {
        if let Some((leg, route)) = agents.route(agent).filter(|_| status.remaining.is_some()) {
            self.route(route);
            self.path(leg);
        }
        let corners = agents.corners(agent).map(|corner| Vertex::new(corner.at, corner.layer));
        let here = Vertex::new(status.position, status.layer);
        self.polyline([here].into_iter().chain(corners), Style::Corners);
    }

    fn body(&mut self, status: &AgentStatus, radius: f64) {
        let style = match status.state {
            AgentState::Moving => Style::Moving,
            AgentState::Waiting => Style::Waiting,
            AgentState::Arrived => Style::Arrived,
            AgentState::Unreachable => Style::Unreachable,
        };
        let AgentStatus { position, layer, velocity, .. } = *status;
        let offset = |x: f64, y: f64, by: f64| Point::new(position.x + x * by, position.y + y * by);
        let octagon = Dir::ALL.map(|dir| {
            let length = if dir.dx() * dir.dy() == 0 { radius } else { radius * FRAC_1_SQRT_2 };
            offset(dir.dx().into(), dir.dy().into(), length)
        });
        self.outline(&octagon, layer, style);
        if velocity != Point::default() {
            let ahead = offset(velocity.x, velocity.y, VELOCITY_SECONDS);
            self.line(Vertex::new(position, layer), Vertex::new(ahead, layer), Style::Velocity);
        }
    }
}

/// Many agents share a chunk or a leaf, and its tint must not build up.
fn distinct(rects: impl Iterator<Item = Rect>) -> Vec<Rect> {
    let mut rects: Vec<_> = rects.collect();
    rects.sort_unstable();
    rects.dedup();
    rects
}
