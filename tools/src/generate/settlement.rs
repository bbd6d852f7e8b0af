//! Towns, and the roads and bridges between them.
//!
//! The plane is cut into districts. Each has one site, a town or a bare crossroads, from which
//! roads may lead to the sites east and south of it.

use super::land::Land;
use super::noise::Noise;
use super::{BRIDGE, BUILDING, ROAD};
use nav_core::{Cell, Patch, Rect, Surface, Terrain};

const DISTRICT: i32 = 320;
/// Keeps a site's town inside its district.
const SITE_MARGIN: i32 = 60;
/// A road is bent by halving it this many times, which leaves stretches of about ten cells.
const ROAD_HALVINGS: u32 = 5;
/// The distance from one street of a town to the next.
const BLOCK: i32 = 14;

#[derive(Clone, Copy, Debug)]
pub(super) struct Settlements {
    pub(super) noise: Noise,
    pub(super) land: Land,
}

/// A town with a grid of streets, a ring road and, if it is large, a wall with
/// gates to the north and south.
#[derive(Clone, Copy)]
pub(super) struct Town {
    pub(super) centre: Cell,
    radius: i32,
    noise: Noise,
}

impl Settlements {
    /// The towns of the districts that `area` touches.
    pub(super) fn towns(self, area: Rect) -> impl Iterator<Item = Town> {
        districts(area).cells().filter_map(move |district| {
            let noise = self.noise.at(district.x, district.y);
            let town = Town { centre: self.site(district), radius: noise.pick(2, 22, 52), noise };
            let settled = noise.pick(3, 0, 3) > 0;
            (settled && self.land.carries_town(town.centre, town.radius)).then_some(town)
        })
    }

    /// Builds on the land in `area`, which lies inside `patch`.
    pub(super) fn paint(self, area: Rect, patch: &mut Patch) {
        let mut road = Vec::new();
        for district in districts(area).grown(1).cells() {
            for (key, neighbour) in [(4, district.offset(1, 0)), (5, district.offset(0, 1))] {
                let noise = self.noise.at(district.x, district.y).fork(key);
                let (from, to) = (self.site(district), self.site(neighbour));
                road.clear();
                road.push(from);
                bend(noise, from, to, ROAD_HALVINGS, &mut road);
                let near = road.iter().any(|&cell| area.grown(32).contains(cell));
                let planned = near && noise.pick(0, 0, 7) > 0;
                if planned && road.iter().all(|&cell| self.land.carries_road(cell)) {
                    road.array_windows().for_each(|&[a, b]| pave(a, b, area, patch));
                }
            }
        }
        self.towns(area).for_each(|town| town.paint(area, patch));
    }

    fn site(self, district: Cell) -> Cell {
        let noise = self.noise.at(district.x, district.y);
        let place = |key| noise.pick(key, SITE_MARGIN, DISTRICT - SITE_MARGIN);
        Cell::new(district.x * DISTRICT + place(0), district.y * DISTRICT + place(1))
    }
}

impl Town {
    fn paint(self, area: Rect, patch: &mut Patch) {
        let outline = Rect::from(self.centre).grown(self.radius + 2);
        for cell in outline.intersection(area).into_iter().flat_map(Rect::cells) {
            let (x, y) = (cell.x - self.centre.x, cell.y - self.centre.y);
            let terrain = match (x * x + y * y).isqrt() - self.radius {
                ..-5 => self.inside(x, y),
                -5..-2 => ROAD,
                // Where a road comes in, it stays and makes a gate.
                _ if matches!(patch.get(cell).terrain, ROAD | BRIDGE) => continue,
                0..2 if self.radius > 38 && !(-2..4).contains(&x) => BUILDING,
                -2..2 => Terrain::GROUND,
                _ => continue,
            };
            patch.set(cell, Surface::of(terrain));
        }
    }

    /// The terrain at `x`, `y` from the centre, within the ring road.
    fn inside(self, x: i32, y: i32) -> Terrain {
        let (across, down) = (x.rem_euclid(BLOCK), y.rem_euclid(BLOCK));
        if across < 2 || down < 2 || x.abs().max(y.abs()) < 8 {
            return ROAD;
        }
        // Four plots to a block, each with a house of its own size or a yard.
        let (across, down) = ((across - 2) % 6, (down - 2) % 6);
        let (left, top) = (x - across, y - down);
        let plot = self.noise.at(left, top);
        let fits = ((left + 3).pow(2) + (top + 3).pow(2)).isqrt() < self.radius - 8;
        let built = fits && plot.pick(0, 0, 5) > 0;
        let on_house =
            (1..=plot.pick(1, 3, 5)).contains(&across) && (1..=plot.pick(2, 3, 5)).contains(&down);
        if built && on_house { BUILDING } else { Terrain::GROUND }
    }
}

fn districts(area: Rect) -> Rect {
    let [x0, y0, x1, y1] = [area.x0, area.y0, area.x1, area.y1].map(|v| v.div_euclid(DISTRICT));
    Rect::new(x0, y0, x1, y1)
}

/// Appends the corners of a winding line after `from`, up to and with `to`.
fn bend(noise: Noise, from: Cell, to: Cell, halvings: u32, corners: &mut Vec<Cell>) {
    if halvings == 0 {
        return corners.push(to);
    }
    let (dx, dy) = (to.x - from.x, to.y - from.y);
    let percent = noise.pick(1, -14, 14);
    let middle = from.offset(dx / 2 - dy * percent / 100, dy / 2 + dx * percent / 100);
    bend(noise.fork(2), from, middle, halvings - 1, corners);
    bend(noise.fork(3), middle, to, halvings - 1, corners);
}

/// Lays a stretch of road three cells wide, as a bridge where it meets water.
fn pave(from: Cell, to: Cell, area: Rect, patch: &mut Patch) {
    let steps = from.steps_to(to).max(1) as i32;
    for step in 0..=steps {
        let at = from.offset((to.x - from.x) * step / steps, (to.y - from.y) * step / steps);
        for cell in Rect::from(at).grown(1).intersection(area).into_iter().flat_map(Rect::cells) {
            let over_water = matches!(patch.get(cell).terrain, Terrain::WATER | BRIDGE);
            patch.set(cell, Surface::of(if over_water { BRIDGE } else { ROAD }));
        }
    }
}
