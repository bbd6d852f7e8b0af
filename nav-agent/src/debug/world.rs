//! The layers that show a world: its cells, chunks, graph, obstacles and links.

use super::sheet::Sheet;
use super::{DrawOptions, Drawing, Layer, Style, Vertex, corners};
use nav_core::{Cell, Grid, Leaf, Pause, Point, Rect};
use nav_hpa::{ClusterId, Graph, island};
use nav_stream::{Effect, Error, Floors, Link, Obstacle, PageKey, PageState, Reader, World};

impl Drawing {
    /// Adds the layers cells, islands, chunks, edges, portals, obstacles and links.
    ///
    /// # Errors
    /// If the world has no such profile, or if [`DrawOptions::load`] is set and a file can't be
    /// loaded.
    pub fn add_world(&mut self, world: &World, options: &DrawOptions) -> Result<(), Error> {
        let Some(profile) = world.spec().profiles.get(options.profile.index()) else {
            return Err(Error::Invalid(format!("the world has no {:?}", options.profile)));
        };
        let mut sheet = Sheet::new(self, options);
        let inside = options.area.intersection(world.bounds());
        let shows_leaps = sheet.shows(Layer::Links) && profile.leaps();
        let reads = shows_leaps || options.layers.iter().any(|it| it <= Layer::Portals);
        if let Some(area) = inside.filter(|_| reads) {
            let mut reader = world.snapshot().reader(options.profile);
            reader.set_blocking(options.load);
            sheet.pages(world, &mut reader, area, shows_leaps)?;
        }
        if sheet.shows(Layer::Obstacles) {
            world.obstacles().iter().for_each(|(_, obstacle)| sheet.obstacle(obstacle));
        }
        if sheet.shows(Layer::Links) {
            world.links().iter().for_each(|(_, link)| sheet.link(link, profile.may_take(link)));
        }
        Ok(())
    }
}

impl Sheet<'_> {
    fn pages(
        &mut self,
        world: &World,
        reader: &mut Reader,
        area: Rect,
        shows_leaps: bool,
    ) -> Result<(), Error> {
        // Chunk by chunk, so that a budget smaller than a row of chunks loads each only once.
        let leaves = || {
            let chunks = world.chunks_in(area).filter_map(|key| world.page_rect(key));
            chunks.filter_map(move |chunk| chunk.intersection(area)).flat_map(Rect::leaves)
        };
        if self.shows(Layer::Cells) {
            self.each(leaves(), |sheet, leaf| read(reader, |it| sheet.cells(it, leaf)).map(drop))?;
        }
        if self.shows(Layer::Islands) {
            let mut island_of = |cell| read(reader, |it| island(it, cell)).map(Option::flatten);
            let ends = match self.options.islands_of {
                Some([start, goal]) => Some([island_of(start)?, island_of(goal)?]),
                None => None,
            };
            self.each(leaves(), |sheet, leaf| {
                read(reader, |reader| sheet.islands(reader, leaf, ends)).map(drop)
            })?;
        }
        if self.shows(Layer::Edges) || self.shows(Layer::Portals) {
            let layout = world.layout();
            let level = self.options.level.min(layout.top());
            let [first, last] = [(area.x0, area.y0), (area.x1, area.y1)]
                .map(|(x, y)| layout.id(Cell::new(x, y), level));
            let row = |y| (first.x..=last.x).map(move |x| ClusterId { level, x, y });
            self.each((first.y..=last.y).flat_map(row), |sheet, id| {
                read(reader, |reader| sheet.cluster(reader, id)).map(drop)
            })?;
        }
        if shows_leaps {
            self.each(leaves(), |sheet, leaf| read(reader, |it| sheet.leaps(it, leaf)).map(drop))?;
        }
        // Last, so that it tells of what the other layers have loaded.
        if self.shows(Layer::Chunks) {
            self.each(world.chunks_in(area), |sheet, key| {
                sheet.chunk(world, key, reader.snapshot().is_changed(key));
                Ok::<_, Error>(())
            })?;
        }
        Ok(())
    }

    fn chunk(&mut self, world: &World, key: PageKey, is_changed: bool) {
        let style = match world.page_state(key) {
            _ if is_changed => Style::Changed,
            PageState::Resident => Style::Resident,
            PageState::OnDisk => Style::OnDisk,
            _ => return,
        };
        if let Some(rect) = world.page_rect(key).and_then(|it| it.intersection(world.bounds())) {
            self.quad(rect, self.floor(), style);
            self.border(rect, Style::ChunkBorder);
        }
    }

    fn cluster(&mut self, reader: &mut Reader, id: ClusterId) -> Result<(), Pause> {
        let layout = reader.layout();
        let (cluster, origin) = (reader.cluster(id)?, layout.origin(id));
        if self.shows(Layer::Portals) {
            self.border(layout.rect(id), Style::ClusterBorder);
        }
        for (index, portal) in cluster.portals(origin).enumerate() {
            if self.shows(Layer::Portals) {
                // A link's far end has a portal of its own, and the link has a layer of its own.
                let beyond = if portal.link.is_some() { portal.cell } else { portal.beyond };
                self.line(portal.cell, beyond, Style::Portal);
            }
            for other in if self.shows(Layer::Edges) { 0..index } else { 0..0 } {
                if cluster.distance(index, other).or(cluster.distance(other, index)).is_some() {
                    self.line(portal.cell, cluster.portal(other, origin).cell, Style::Edge);
                }
            }
        }
        Ok(())
    }

    /// The left and top sides. The neighbours draw the other two.
    fn border(&mut self, rect: Rect, style: Style) {
        let ([top_left, top_right, _, bottom_left], floor) = (corners(rect), self.floor());
        let sides = [bottom_left, top_left, top_right].map(|at| Vertex::new(at, floor));
        self.polyline(sides.into_iter(), style);
    }

    fn obstacle(&mut self, obstacle: &Obstacle) {
        let floor = if let Floors::Layer(only) = obstacle.floors { only } else { self.floor() };
        let (floor, style) = match obstacle.effect {
            Effect::Ground { layer, .. } => (layer, Style::GroundVolume),
            Effect::Cost { .. } => (floor, Style::CostVolume),
            _ => (floor, Style::Obstacle),
        };
        if obstacle.shape.bounds().intersection(self.options.area).is_some() {
            self.outline(&obstacle.shape.outline(), floor, style);
        }
    }

    /// A line with an arrow's head at each end that it leads to.
    fn leaps(&mut self, reader: &mut Reader, leaf: Leaf) -> Result<(), Pause> {
        for end in reader.tile(leaf)?.links().filter(|end| end.leaves && end.id.leap().is_some()) {
            self.link(&Link::new(end.here, end.there, end.cost.to_f64()), true);
        }
        Ok(())
    }

    fn link(&mut self, link: &Link, is_open: bool) {
        let style = if is_open { Style::Link } else { Style::ClosedLink };
        self.line(link.from, link.to, style);
        let ways = [(link.from, link.to), (link.to, link.from)];
        for &(from, to) in &ways[..1 + usize::from(link.two_way)] {
            let (tail, tip) = (from.centre(), to.centre());
            let length = tail.distance(tip).max(1.0);
            let base = tip.towards(tail, (0.4 / length).max(0.05));
            let (dx, dy) = ((tip.y - base.y) / 2.0, (base.x - tip.x) / 2.0);
            let barb = |side: f64| Point::new(base.x + side * dx, base.y + side * dy);
            let head = [barb(1.0), tip, barb(-1.0)].map(|at| Vertex::new(at, to.layer));
            self.polyline(head.into_iter(), style);
        }
    }
}

/// Runs `query`. A page that isn't in memory gives none; one that failed to load, its error.
fn read<T>(
    reader: &mut Reader,
    query: impl FnOnce(&mut Reader) -> Result<T, Pause>,
) -> Result<Option<T>, Error> {
    let value = query(reader).ok();
    reader.take_error().map_or(Ok(value), Err)
}
