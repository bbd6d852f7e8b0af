//! Chooses the steps across a leaf's borders that become portals.
//!
//! The choice looks only at a strip two cells deep on each side of a border, always from the west
//! or north, so the two leaves make it alike without knowing of each other. An entrance is a set of
//! crossings that are connected inside both strips: any one of them serves for all.

use super::sets::Sets;
use crate::{Portal, sweep};
use nav_core::{Cell, CellCost, Dir, Field, LEAF_SIDE};

/// An entrance gets a portal for each so many cells of its length.
const SPACING: i32 = 16;
/// A detour to a portal costs more on dear terrain, which gets twice as many from this cost on.
const DEAR: u32 = 2 * CellCost::GROUND.thousandths();
/// An entrance is split at a wall that is longer than this.
const LONGEST_GAP: i32 = 3;
/// An entrance is split where its costs differ by this ratio. Where that would make more than
/// [`MOST_PIECES`], as on noisy graded costs, the ratio is squared until it doesn't.
const COST_RATIO: f32 = 1.2;
const MOST_PIECES: usize = 8;
/// Crossings that are this many times cheaper than their entrance's mean are a road's.
const ROAD_RATIO: f32 = 1.5;
/// A road that covers more crossings than this runs along the border.
const ROAD_WIDTH: usize = 3;
/// A diagonal step is a shortcut if the cells beside it are this many times dearer than its own on
/// average, as along a thin, slanted road. Without a portal there, each border would add to its cost.
const SHORTCUT_RATIO: f32 = 1.75;

/// A step from the west or north side of a border to the other.
#[derive(Clone, Copy, Debug)]
struct Crossing {
    /// The parts of the two strips that it joins.
    entrance: [u16; 2],
    along: i32,
    /// Of the cell before the border, and of the one behind it.
    layers: [u8; 2],
    dir: Dir,
    /// Of the same two cells, in thousandths.
    costs: [u32; 2],
}

impl Crossing {
    fn cost(&self) -> u32 {
        self.costs[0] + self.costs[1]
    }
}

/// The border that a step in `dir`, east or south, crosses from `first` and the 31 cells after it.
#[derive(Clone, Copy)]
struct Border {
    first: Cell,
    dir: Dir,
}

impl Border {
    /// `depth` is -1 and 0 on the near side, 1 and 2 on the far one.
    fn cell(self, along: i32, depth: i32) -> Cell {
        let (dx, dy) = (self.dir.dx(), self.dir.dy());
        self.first.offset(dx * depth + dy * along, dy * depth + dx * along)
    }

    /// The inverse of [`cell`](Self::cell), inside the two strips.
    fn locate(self, cell: Cell) -> Option<(i32, i32)> {
        let (x, y) = (cell.x - self.first.x, cell.y - self.first.y);
        let (along, depth) = if self.dir == Dir::East { (y, x) } else { (x, y) };
        ((0..LEAF_SIDE).contains(&along) && (-1..=2).contains(&depth)).then_some((along, depth))
    }
}

/// Scratch for [`Entrances::portals`].
#[derive(Debug, Default)]
pub(super) struct Entrances {
    crossings: Vec<Crossing>,
    parts: Sets,
}

impl Entrances {
    /// Appends the portals on all four borders of `field`'s leaf, some of them twice.
    pub(super) fn portals(&mut self, field: &Field, is_version_1: bool, out: &mut Vec<Portal>) {
        let origin = field.leaf().origin();
        for dir in [Dir::East, Dir::South] {
            for depth in [-1, LEAF_SIDE - 1] {
                let border =
                    Border { first: origin.offset(dir.dx() * depth, dir.dy() * depth), dir };
                self.crossings.clear();
                if field.may_be_rough() {
                    self.find_rough(field, border);
                } else {
                    self.find_level(field, border);
                }
                self.find_shortcuts(field, border);
                let together = |a: &Crossing, b: &Crossing| {
                    a.entrance == b.entrance && b.along - a.along <= LONGEST_GAP + 1
                };
                for entrance in self.crossings.chunk_by(together) {
                    let mut keep = |crossing: &Crossing| {
                        let [from_layer, to_layer] = crossing.layers;
                        let from = border.cell(crossing.along, 0).on(from_layer);
                        let portal =
                            portal(field, from, from.step(crossing.dir).on(to_layer), crossing.dir);
                        out.push(if depth < 0 { portal.mirrored() } else { portal });
                    };
                    choose(entrance, &mut keep);
                    if !is_version_1 {
                        choose_roads(entrance, &mut keep);
                    }
                }
            }
        }
        corners(field, out);
    }

    /// What [`find_rough`](Self::find_rough) would find, from passability bits.
    fn find_level(&mut self, field: &Field, border: Border) {
        let origin = field.leaf().origin();
        let (x, y) = (border.first.x - origin.x, border.first.y - origin.y);
        let [behind, near, far, beyond] = [-1, 0, 1, 2].map(|depth| match border.dir {
            Dir::South => (field.row(y + depth, 0) >> Field::MARGIN) as u32,
            _ => field.column(x + depth),
        });
        let joined = |a: u32, b: u32| a & a << 1 | b & b << 1;
        let breaks = !(joined(behind, near) & joined(far, beyond));
        let mut entrance = 0;
        for along in 0..LEAF_SIDE {
            entrance += (breaks >> along) as u16 & 1;
            if (near & far) >> along & 1 == 1 {
                let costs = costs(field, border.cell(along, 0), border.cell(along, 1));
                let (entrance, dir) = ([entrance; 2], border.dir);
                self.crossings.push(Crossing { entrance, along, layers: [0; 2], dir, costs });
            }
        }
    }

    fn find_rough(&mut self, field: &Field, border: Border) {
        let member = |(along, depth): (i32, i32), cell: Cell| {
            usize::from(cell.layer) * 128 + (along * 4 + depth + 1) as usize
        };
        self.parts.reset(usize::from(field.depth()) * 128);
        for layer in 0..field.depth() {
            for place in (0..LEAF_SIDE).flat_map(|along| (-1..=2).map(move |depth| (along, depth)))
            {
                let from = border.cell(place.0, place.1).on(layer);
                for (dir, to) in field.moves(from).steps(from) {
                    let Some(target) = border.locate(to) else { continue };
                    let entrance = [member(place, from), member(target, to)];
                    if (place.1 > 0) == (target.1 > 0) {
                        self.parts.join(entrance[0], entrance[1]);
                    } else if place.1 == 0 && detour(field, from, to, dir).is_none() {
                        self.crossings.push(Crossing {
                            entrance: entrance.map(|member| member as u16),
                            along: place.0,
                            layers: [layer, to.layer],
                            dir,
                            costs: costs(field, from, to),
                        });
                    }
                }
            }
        }
        for crossing in &mut self.crossings {
            crossing.entrance =
                crossing.entrance.map(|member| self.parts.find(member.into()) as u16);
        }
        self.crossings.sort_unstable_by_key(|c| (c.entrance, c.along, c.layers, c.dir));
    }

    /// Appends the diagonal shortcuts beside the straight crossings, as entrances of their own.
    fn find_shortcuts(&mut self, field: &Field, border: Border) {
        // One of the two straight steps beside a shortcut leads from its cheaper cell to a dear one.
        let is_uneven = |&Crossing { costs: [near, far], .. }: &Crossing| {
            is_shortcut([near.min(far); 2], near.max(far))
        };
        if !self.crossings.iter().any(is_uneven) {
            return;
        }
        let first = self.crossings.len();
        for index in 0..first {
            let Crossing { along, layers: [layer, _], dir, .. } = self.crossings[index];
            if dir != border.dir {
                continue;
            }
            let from = border.cell(along, 0).on(layer);
            for dir in [-1, 1].map(|turn| dir.turned(turn)) {
                if let Some(to) = field.moves(from).step(from, dir)
                    && border.locate(to).is_some()
                    && let Some(beside) = detour(field, from, to, dir)
                    && is_shortcut(costs(field, from, to), beside)
                {
                    let (layers, costs) = ([layer, to.layer], costs(field, from, to));
                    let entrance = layers.map(|layer| u16::MAX - u16::from(layer));
                    self.crossings.push(Crossing { entrance, along, layers, dir, costs });
                }
            }
        }
        self.crossings[first..].sort_unstable_by_key(|c| (c.entrance, c.along, c.dir));
    }
}

#[inline]
fn costs(field: &Field, from: Cell, to: Cell) -> [u32; 2] {
    [from, to].map(|cell| field.cost(cell).map_or(0, CellCost::thousandths))
}

fn portal(field: &Field, from: Cell, to: Cell, dir: Dir) -> Portal {
    Portal {
        cell: from,
        beyond: to,
        link: None,
        toll: Some(sweep::step(dir, costs(field, from, to).iter().sum())),
    }
}

/// The cost of the cheaper cell by which two straight steps can stand in for a diagonal one. On a
/// steep slope there is none.
fn detour(field: &Field, from: Cell, to: Cell, dir: Dir) -> Option<u32> {
    if !dir.is_diagonal() {
        return None;
    }
    let step = |cell: Cell, turn| field.moves(cell).step(cell, dir.turned(turn));
    let via = |turn: i32| step(from, turn).filter(|&side| step(side, -turn) == Some(to));
    [1, -1].into_iter().filter_map(|turn| field.cost(via(turn)?)).min().map(CellCost::thousandths)
}

fn is_shortcut([from, to]: [u32; 2], beside: u32) -> bool {
    (2 * beside) as f32 >= (from + to) as f32 * SHORTCUT_RATIO
}

/// The steps from the leaf's corners into the leaves that only touch it there.
fn corners(field: &Field, out: &mut Vec<Portal>) {
    for dir in Dir::ALL.into_iter().filter(|dir| dir.is_diagonal()) {
        let corner = field.leaf().origin().offset(dir.dx().max(0) * 31, dir.dy().max(0) * 31);
        for from in (0..field.depth()).map(|layer| corner.on(layer)) {
            if let Some(to) = field.moves(from).step(from, dir)
                && detour(field, from, to, dir)
                    .is_none_or(|beside| is_shortcut(costs(field, from, to), beside))
            {
                out.push(portal(field, from, to, dir));
            }
        }
    }
}

/// Spreads portals evenly over each piece of an entrance, on its cheaper crossings.
fn choose(entrance: &[Crossing], mut keep: impl FnMut(&Crossing)) {
    let mut ratio = COST_RATIO;
    while pieces(entrance, ratio).nth(MOST_PIECES).is_some() {
        ratio *= ratio;
    }
    for piece in pieces(entrance, ratio) {
        let first = piece[0].along;
        let length = piece[piece.len() - 1].along - first + 1;
        let spacing = if piece[0].cost() >= 2 * DEAR { SPACING / 2 } else { SPACING };
        let count = (length + spacing - 1) / spacing;
        let mut rest = piece;
        for share in 0..count {
            let end = first + (share + 1) * length / count;
            let middle = first + (2 * share + 1) * length / (2 * count);
            let (mine, later) = rest.split_at(rest.partition_point(|c| c.along < end));
            let cheap = mine.iter().map(|c| c.cost() + c.cost() / 8).min().unwrap_or(0);
            let best = mine.iter().min_by_key(|c| (c.cost() > cheap, (c.along - middle).abs()));
            best.into_iter().for_each(&mut keep);
            rest = later;
        }
    }
}

/// Gives every road a portal, however noisy the land round it is. One that runs along the border
/// gets a portal at each end, where it turns off.
fn choose_roads(entrance: &[Crossing], mut keep: impl FnMut(&Crossing)) {
    let total: u64 = entrance.iter().map(|crossing| u64::from(crossing.cost())).sum();
    let most = total as f32 / (entrance.len() as f32 * ROAD_RATIO);
    let is_road = |crossing: &Crossing| crossing.cost() as f32 <= most;
    for run in entrance.chunk_by(|a, b| is_road(a) == is_road(b)).filter(|run| is_road(&run[0])) {
        let cheap = run.iter().map(|c| c.cost() + c.cost() / 8).min().unwrap_or(0);
        let mut paved = run.iter().filter(|crossing| crossing.cost() <= cheap);
        match paved.clone().count() {
            count @ ..=ROAD_WIDTH => paved.nth(count / 2).into_iter().for_each(&mut keep),
            _ => paved.next().into_iter().chain(paved.next_back()).for_each(&mut keep),
        }
    }
}

/// Cuts an entrance into the longest runs whose costs stay within `ratio` of one another.
fn pieces(mut rest: &[Crossing], ratio: f32) -> impl Iterator<Item = &[Crossing]> {
    std::iter::from_fn(move || {
        let (mut min, mut max) = (rest.first()?.cost(), 0);
        if rest.iter().fold(true, |even, crossing| even & (crossing.cost() == min)) {
            return Some(std::mem::take(&mut rest));
        }
        let fits = |crossing: &&Crossing| {
            (min, max) = (min.min(crossing.cost()), max.max(crossing.cost()));
            max as f32 <= min as f32 * ratio
        };
        rest.split_off(..rest.iter().take_while(fits).count())
    })
}
