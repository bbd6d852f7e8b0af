//! A slow and plain account of what changes should do to cells, and random changes to feed it.

use fastrand::Rng;
use nav_core::{Cell, LinkId, Patch, Point, Rect, Surface, Terrain};
use nav_stream::{Applied, Change, Effect, Floors, Link, Obstacle, ObstacleId, Profile};
use nav_stream::{Filter, Shape, Tag, World, WorldSpec};
use std::collections::BTreeMap;

/// Those of areas, of which the last is a kind of link too.
pub(crate) const TAGS: [&str; 3] = ["vault", "camp", "ladder"];

#[derive(Clone)]
pub(crate) struct Model {
    pub(crate) baked: Patch,
    pub(crate) spec: WorldSpec,
    edits: BTreeMap<Cell, Terrain>,
    obstacles: BTreeMap<ObstacleId, Obstacle>,
    pub(crate) links: BTreeMap<LinkId, Link>,
}

impl Model {
    /// Rocks, ponds and roads. With `floors`, it all lies on a slope, under a deck with a ramp.
    pub(crate) fn random(rng: &mut Rng, size: [u32; 2], floors: bool) -> Self {
        let bounds = Rect::sized(Cell::new(rng.i32(-70..9), rng.i32(-70..9)), size[0], size[1]);
        let mut spec = WorldSpec::default();
        spec.add_terrain("road").unwrap();
        let mut cart = Profile::new("cart");
        (cart.body.radius, cart.link_kinds) = (1.5, Some(vec!["ferry".into()]));
        cart.costs = [("water".into(), 4.0), ("road".into(), 0.5)].into();
        spec.profiles.push(cart);

        let mut baked = Patch::new(bounds);
        let mut lay = |rect: Rect, layer, terrain, height: &dyn Fn(i32) -> f32| {
            for cell in rect.cells() {
                let mut surface = Surface::of(terrain);
                surface.height = floors.then(|| height(cell.x - bounds.x0));
                baked.set(cell.on(layer), surface);
            }
        };
        let slope = |x: i32| x as f32 / 64.0;
        lay(bounds, 0, Terrain::GROUND, &slope);
        for _ in 0..bounds.area() / 250 {
            lay(rect(rng, bounds), 0, Terrain(rng.u8(..5) * rng.u8(..2)), &slope);
        }
        if floors {
            let deck = Rect { x0: bounds.x0 + 9, y1: bounds.y0 + 35, ..bounds.grown(-5) };
            lay(deck, 1, Terrain::GROUND, &|x| (slope(x) + (x - 8) as f32 / 4.0).min(6.0));
        }
        spec.links = (0..3).map(|_| link(rng, bounds)).collect();
        let links = (0..).map(LinkId).zip(spec.links.clone()).collect();
        Self { baked, spec, edits: BTreeMap::new(), obstacles: BTreeMap::new(), links }
    }

    /// Makes one random change to both `world` and the model.
    pub(crate) fn change(&mut self, world: &World, rng: &mut Rng) {
        let change = self.random_change(rng);
        self.note(change.clone(), world.apply(change).unwrap());
    }

    fn random_change(&self, rng: &mut Rng) -> Change {
        let (bounds, layers) = (self.baked.rect(), self.baked.layers());
        let (area, layer, terrain) = (rect(rng, bounds), rng.u8(..layers), Terrain(rng.u8(..5)));
        let obstacle_id = rng.choice(self.obstacles.keys().copied());
        let link_id = rng.choice(self.links.keys().copied()).unwrap();
        let is_added = link_id.0 >= self.spec.links.len() as u64;
        match (rng.u8(..40), obstacle_id) {
            (0..4, _) => {
                let row =
                    |_| (0..rng.u32(1..=area.width())).map(|_| Terrain(rng.u8(..5))).collect();
                let rows = (0..area.height()).map(row).collect();
                Change::Edit { at: Cell::new(area.x0, area.y0).on(layer), rows }
            }
            (4..8, _) => Change::Fill { rect: area, layer, terrain },
            (8..10, _) => Change::Revert { rect: area.grown(20) },
            (10..14, Some(id)) => Change::MoveObstacle { id, shape: shape(rng, bounds) },
            (14..16, Some(id)) => Change::SetObstacle { id, obstacle: obstacle(rng, &self.baked) },
            (16..21, Some(id)) => Change::RemoveObstacle(id),
            (21..24, _) => Change::AddLink(link(rng, bounds)),
            (24..26, _) if is_added => Change::SetLink { id: link_id, link: link(rng, bounds) },
            (26..28, _) if is_added => Change::RemoveLink(link_id),
            (24..30, _) => Change::SwitchLink { id: link_id, enabled: rng.bool() },
            (30, _) if rng.u8(..4) == 0 => Change::Reset,
            _ => Change::AddObstacle(obstacle(rng, &self.baked)),
        }
    }

    fn note(&mut self, change: Change, applied: Applied) {
        match (change, applied) {
            (Change::Edit { at, rows }, _) => {
                for (dy, row) in (0..).zip(rows) {
                    self.edits.extend((0..).map(|dx| at.offset(dx, dy)).zip(row));
                }
            }
            (Change::Fill { rect, layer, terrain }, _) => {
                self.edits.extend(rect.cells().map(|cell| (cell.on(layer), terrain)));
            }
            (Change::Revert { rect }, _) => self.edits.retain(|&cell, _| !rect.contains(cell)),
            (Change::AddObstacle(obstacle), Applied::Obstacle(id))
            | (Change::SetObstacle { id, obstacle }, _) => _ = self.obstacles.insert(id, obstacle),
            (Change::MoveObstacle { id, shape }, _) => {
                self.obstacles.get_mut(&id).unwrap().shape = shape;
            }
            (Change::RemoveObstacle(id), _) => _ = self.obstacles.remove(&id),
            (Change::AddLink(link), Applied::Link(id)) | (Change::SetLink { id, link }, _) => {
                self.links.insert(id, link);
            }
            (Change::SwitchLink { id, enabled }, _) => {
                self.links.get_mut(&id).unwrap().enabled = enabled;
            }
            (Change::RemoveLink(id), _) => _ = self.links.remove(&id),
            (Change::Reset, _) => {
                self.edits.clear();
                self.obstacles.clear();
                self.links = (0..).map(LinkId).zip(self.spec.links.clone()).collect();
            }
            unknown => panic!("{unknown:?}"),
        }
    }

    /// The same world with obstacles for the areas that `filter` closes, and without its links.
    pub(crate) fn closed_by(&self, filter: &Filter) -> Self {
        let mut closed = self.clone();
        for name in &filter.closed {
            let areas = closed
                .obstacles
                .values_mut()
                .filter(|it| it.effect == Effect::Area { tag: Tag::new(name) });
            areas.for_each(|area| area.effect = Effect::Block);
            let links = closed.links.values_mut().filter(|it| it.kind.as_ref() == Some(name));
            links.for_each(|link| link.enabled = false);
        }
        closed
    }

    /// The cells and the description that a designer would bake to get the changed world.
    pub(crate) fn level(&self) -> (Patch, WorldSpec) {
        let (mut cells, mut spec) = (self.baked.clone(), self.spec.clone());
        spec.links = self.links.values().cloned().collect();
        for (&cell, &terrain) in &self.edits {
            let mut surface = cells.get(cell);
            surface.terrain = terrain;
            cells.set(cell, surface);
        }
        let near = |it: &Obstacle, cell| it.shape.bounds().grown(2).contains(cell);
        for square in self.baked.rect().cells() {
            let all = self.obstacles.values();
            let here: Vec<_> =
                all.filter(|it| near(it, square) && covers(&it.shape, square)).collect();
            for cell in (0..3).map(|layer| square.on(layer)).filter(|_| !here.is_empty()) {
                cells.set(cell, under(&here, cell.layer, cells.get(cell)));
            }
        }
        (cells, spec)
    }
}

/// What a surface becomes under `obstacles`.
fn under(obstacles: &[&Obstacle], on: u8, mut surface: Surface) -> Surface {
    let grounds = obstacles.iter().filter_map(|it| match it.effect {
        Effect::Ground { terrain, layer, height } if layer == on => Some((height, terrain)),
        _ => None,
    });
    if let Some((height, terrain)) = grounds.max_by(|a, b| a.partial_cmp(b).unwrap()) {
        surface = Surface::of(terrain);
        surface.height = height;
    }
    for obstacle in obstacles {
        let height = surface.height.unwrap_or(0.0);
        match (obstacle.floors, obstacle.effect) {
            (Floors::Layer(layer), _) if layer != on => {}
            (Floors::Heights { min, max }, _) if height < min || height > max => {}
            (_, Effect::Block) => surface.terrain = Terrain::BLOCKED,
            (_, Effect::Cost { factor }) => surface.surcharge += (factor * 100.0) as u16 - 100,
            _ => {}
        }
    }
    surface
}

/// Whether a shape and a cell overlap with some area, found by clipping the one to the other.
pub(crate) fn covers(shape: &Shape, cell: Cell) -> bool {
    let local = |point: Point| [point.x - f64::from(cell.x), point.y - f64::from(cell.y)];
    let mut corners: Vec<_> = match *shape {
        Shape::Rect(rect) => return rect.contains(cell),
        Shape::Circle { centre, radius } => {
            let [dx, dy] = local(centre).map(|axis| axis - axis.clamp(0.0, 1.0));
            return dx * dx + dy * dy < radius * radius;
        }
        Shape::Box { centre, size: [width, height], angle } => {
            let ((sin, cos), [x, y]) = (angle.sin_cos(), local(centre));
            let corners = [[-width, -height], [width, -height], [width, height], [-width, height]];
            corners
                .map(|[u, v]| [x + (u * cos - v * sin) / 2.0, y + (u * sin + v * cos) / 2.0])
                .into()
        }
        Shape::Polygon(ref points) => points.iter().copied().map(local).collect(),
        ref unknown => panic!("{unknown:?}"),
    };
    let edges = |all: &[[f64; 2]]| -> Vec<_> {
        (0..all.len()).map(|index| (all[index], all[(index + 1) % all.len()])).collect()
    };
    for (axis, side, inward) in [(0, 0.0, 1.0), (0, 1.0, -1.0), (1, 0.0, 1.0), (1, 1.0, -1.0)] {
        for (a, b) in edges(&std::mem::take(&mut corners)) {
            let [deep_a, deep_b] = [a, b].map(|corner| (corner[axis] - side) * inward);
            corners.extend((deep_a >= 0.0).then_some(a));
            if deep_a * deep_b < 0.0 {
                corners.push([0, 1].map(|i| a[i] + (b[i] - a[i]) * deep_a / (deep_a - deep_b)));
            }
        }
    }
    edges(&corners).iter().map(|(a, b)| a[0] * b[1] - a[1] * b[0]).sum::<f64>().abs() > 1e-12
}

/// A cell of `bounds`, whose coordinates are each as likely as not to be next to a border.
pub(crate) fn cell(rng: &mut Rng, bounds: Rect) -> Cell {
    let mut along = |first: i32, last: i32| match rng.i32(first..=last) {
        any if rng.bool() => any,
        any => ((any + 16) & !31) + rng.i32(-4..4),
    };
    bounds.nearest(Cell::new(along(bounds.x0, bounds.x1), along(bounds.y0, bounds.y1)))
}

fn rect(rng: &mut Rng, bounds: Rect) -> Rect {
    let (corner, reach) = (cell(rng, bounds), if rng.u8(..8) == 0 { 45 } else { 5 });
    let far = corner.offset(rng.i32(-reach..=reach), rng.i32(-5..=5));
    Rect::spanning(corner, bounds.nearest(far))
}

/// Lengths come in quarters of a cell, so that many edges fall exactly between cells.
pub(crate) fn shape(rng: &mut Rng, bounds: Rect) -> Shape {
    let quarters = |rng: &mut Rng, most: i32| f64::from(rng.i32(1..=4 * most)) / 4.0;
    let corner = cell(rng, bounds.grown(6));
    let [x, y] = [corner.x, corner.y].map(|axis| f64::from(axis) + quarters(rng, 1));
    let centre = Point::new(x, y);
    match rng.u8(..4) {
        0 => Shape::Rect(rect(rng, bounds.grown(6))),
        1 => Shape::Circle { centre, radius: quarters(rng, 8) },
        2 => {
            let turns = if rng.bool() { rng.f64() } else { f64::from(rng.u8(..4)) / 4.0 };
            let size = [quarters(rng, 50), quarters(rng, 4)];
            Shape::Box { centre, size, angle: turns * std::f64::consts::TAU }
        }
        _ => {
            let spokes = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
            let star = spokes.map(|(dx, dy)| {
                let length = quarters(rng, 7);
                Point::new(x + f64::from(dx) * length, y + f64::from(dy) * length)
            });
            Shape::Polygon(star.into())
        }
    }
}

fn obstacle(rng: &mut Rng, baked: &Patch) -> Obstacle {
    let has_floors = baked.layers() > 1;
    let effect = match rng.u8(..7) {
        5.. => Effect::Area { tag: Tag::new(TAGS[rng.usize(..TAGS.len())]) },
        0 => Effect::Cost { factor: f64::from(rng.u8(4..40)) / 4.0 },
        1 => Effect::Ground {
            terrain: Terrain(rng.u8(1..5)),
            layer: if has_floors { rng.u8(..3) } else { 0 },
            height: has_floors.then(|| f32::from(rng.u8(..13)) / 2.0),
        },
        _ => Effect::Block,
    };
    let heights = Floors::Heights { min: f32::from(rng.u8(..2)), max: f32::from(rng.u8(1..8)) };
    let floors = [Floors::All, Floors::All, Floors::Layer(rng.u8(..2)), heights][rng.usize(..4)];
    Obstacle::new(shape(rng, baked.rect())).with_effect(effect).on(floors)
}

fn link(rng: &mut Rng, bounds: Rect) -> Link {
    let from = cell(rng, bounds);
    let to = std::iter::repeat_with(|| cell(rng, bounds)).find(|&to| to != from).unwrap();
    let mut link = Link::new(from, to, f64::from(rng.u8(..90)));
    (link.two_way, link.enabled) = (rng.bool(), rng.u8(..4) > 0);
    link.kind = [None, Some("ferry"), Some("ladder")][rng.usize(..3)].map(String::from);
    link
}
