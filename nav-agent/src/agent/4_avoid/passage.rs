//! The shape of a passage: narrow ground with two mouths or more, and an apron of open ground before
//! each. The most crowded mouth is side 0, and all the others are side 1.
//!
//! It is found from the moves that cells allow, so a door, stairs and a bridge are all alike.

use super::tuning::{APRON, MAX_APRON, MAX_MOUTHS, MAX_PASSAGE};
use super::vector::{Spot, Vector};
use hashbrown::{HashMap, HashSet};
use nav_core::{Cell, Dir, Grid, Point};
use std::cmp::Reverse;

/// Straight steps come first, so that a flood's way back doesn't zigzag.
const STRAIGHT_FIRST: [usize; 8] = [0, 2, 4, 6, 1, 3, 5, 7];

/// Where a cell lies in a passage, whose sides are 0 and 1.
#[derive(Clone, Copy, Debug)]
pub(super) enum Part {
    /// `depth` steps before a mouth.
    Apron { mouth: usize, depth: u32 },
    /// So many steps from each side. `back` has the next cell towards each.
    Inside { depths: [u32; 2], back: [Cell; 2] },
}

impl Part {
    /// The steps by which it lies outside.
    pub(super) fn outside(self) -> u32 {
        if let Self::Apron { depth, .. } = self { depth } else { 0 }
    }

    /// Grows from side 0 to side 1.
    pub(super) fn along(self) -> i64 {
        match self {
            Self::Apron { mouth: 0, depth } => -i64::from(depth),
            Self::Inside { depths, .. } => depths[0].into(),
            Self::Apron { depth, .. } => MAX_PASSAGE as i64 + i64::from(depth),
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Mouth {
    /// The middle of the last cells inside.
    pub spot: Spot,
    /// Of length 1.
    pub outward: Vector,
    /// From the middle to the farthest of those cells.
    pub half_width: f32,
}

#[derive(Debug)]
pub(super) struct Shape {
    pub parts: Vec<(Cell, Part)>,
    pub mouths: Vec<Mouth>,
    /// In steps.
    pub length: u32,
}

/// A cell that a flood has reached, the cell that it came from, and its steps from the start.
type Reached = (Cell, Cell, u32);

/// Reads the ground round a jam. A cell that isn't resident counts as a dead end.
pub(super) struct Survey<'a> {
    pub grid: &'a mut dyn Grid,
    /// Ground of up to this many cells across is narrow.
    pub width: u32,
    /// Whether that may be along a diagonal, which takes in the corners of rooms up to that width.
    pub has_diagonals: bool,
}

impl Survey<'_> {
    /// The narrow cells that hang together with `seed`. Beyond [`MAX_PASSAGE`], only some of them.
    pub(super) fn narrows(&mut self, seed: Cell) -> Vec<Cell> {
        if !self.is_narrow(seed) {
            return Vec::new();
        }
        let found = self.flood(&[seed], u32::MAX, Self::is_narrow);
        found.into_iter().map(|(cell, ..)| cell).collect()
    }

    /// None unless the `narrows` have mouths with room to wait, and no short way between those.
    /// `throng` counts the bodies on some cells.
    pub(super) fn shape(
        &mut self,
        narrows: &[Cell],
        scale: u32,
        throng: impl Fn(&HashSet<Cell>) -> usize,
    ) -> Option<Shape> {
        if narrows.len() >= MAX_PASSAGE {
            return None;
        }
        let inside = HashSet::<Cell>::from_iter(narrows.iter().copied());
        let mut edge = Vec::new();
        for &cell in narrows {
            let outside = self.neighbours(cell).filter(|next| !inside.contains(next));
            edge.extend(outside.map(|next| (cell, next)));
        }
        let (mut openings, mut seen) = (Vec::new(), HashSet::<Cell>::new());
        while let Some(&(_, first)) = edge.first() {
            let rest = HashSet::<Cell>::from_iter(edge.iter().map(|&(_, outside)| outside));
            let rim = self.flood(&[first], u32::MAX, |_, cell| rest.contains(&cell));
            let rim = Vec::from_iter(rim.into_iter().map(|(cell, ..)| cell));
            let ends = edge.extract_if(.., |(_, outside)| rim.contains(outside));
            let ends = Vec::from_iter(ends.map(|(cell, _)| cell));
            let spot = middle(ends.iter().copied());
            let apron = self.flood(&rim, APRON * scale, |_, cell| !inside.contains(&cell));
            if rim.iter().any(|cell| seen.contains(cell)) || openings.len() == MAX_MOUTHS {
                return None;
            }
            // A room too small to wait in is no way in.
            if apron.len() >= (APRON * scale).pow(2) as usize / 2 {
                let cells = HashSet::from_iter(apron.iter().map(|it| it.0));
                seen.extend(&cells);
                let outward = spot.to(middle(apron.iter().map(|it| it.0))).direction();
                let gaps = ends.iter().map(|end| end.centre().distance(spot.point()) as f32);
                let mouth = Mouth { spot, outward, half_width: gaps.fold(0.0, f32::max) };
                openings.push((mouth, rim, throng(&cells)));
            }
        }
        openings.sort_by_key(|&(.., throng)| Reverse(throng));

        let (first, others) = openings.split_first().filter(|it| !it.1.is_empty())?;
        let rims = [first.1.clone(), others.iter().flat_map(|it| it.1.iter().copied()).collect()];
        let ways = rims.map(|rim| {
            let way = self.flood(&rim, u32::MAX, |_, cell| inside.contains(&cell));
            HashMap::<_, _>::from_iter(way.into_iter().map(|it| (it.0, (it.1, it.2))))
        });
        let (mut parts, mut length) = (Vec::new(), 0);
        // The aprons take in the whole crowd, or those behind would press on those who wait.
        let reach = (first.2 as u32 / 3).clamp(APRON, MAX_APRON) * scale;
        let rims = openings
            .iter()
            .enumerate()
            .flat_map(|(mouth, it)| it.1.iter().map(move |&it| (it, mouth)));
        let (starts, mut mouths) =
            (Vec::from_iter(rims.clone().map(|it| it.0)), HashMap::<_, _>::from_iter(rims));
        for (cell, from, steps) in self.flood(&starts, reach, |_, cell| !inside.contains(&cell)) {
            let mouth = mouths[&from];
            mouths.insert(cell, mouth);
            parts.push((cell, Part::Apron { mouth, depth: steps + 1 }));
        }
        for cell in narrows {
            let (first, second) = (ways[0].get(cell)?, ways[1].get(cell)?);
            parts.push((
                *cell,
                Part::Inside { depths: [first.1, second.1], back: [first.0, second.0] },
            ));
            length = length.max(first.1);
        }
        Some(Shape { parts, mouths: openings.iter().map(|it| it.0).collect(), length })
    }

    /// Whether some straight line through `cell` ends soon both ways.
    fn is_narrow(&mut self, cell: Cell) -> bool {
        Dir::ALL[..4].iter().step_by(if self.has_diagonals { 1 } else { 2 }).any(|&dir| {
            let mut across = 1;
            for dir in [dir, dir.reversed()] {
                let mut at = cell;
                while across <= self.width
                    && let Ok(tile) = self.grid.tile(at.leaf())
                    && let Some(next) = tile.moves(at).step(at, dir)
                {
                    (at, across) = (next, across + 1);
                }
            }
            across <= self.width
        })
    }

    fn neighbours(&mut self, cell: Cell) -> impl Iterator<Item = Cell> + use<> {
        let moves = self.grid.tile(cell.leaf()).ok().map(|tile| tile.moves(cell));
        STRAIGHT_FIRST.into_iter().filter_map(move |dir| moves?.step(cell, Dir::ALL[dir]))
    }

    /// The `starts`, and the cells that `admits` up to `reach` steps from them, the nearest first.
    fn flood(
        &mut self,
        starts: &[Cell],
        reach: u32,
        admits: impl Fn(&mut Self, Cell) -> bool,
    ) -> Vec<Reached> {
        let mut seen = HashSet::<Cell>::new();
        let mut found =
            Vec::from_iter(starts.iter().filter(|&&it| seen.insert(it)).map(|&it| (it, it, 0)));
        let most = found.len() + if reach == u32::MAX { MAX_PASSAGE } else { 4 * MAX_PASSAGE };
        let mut next = 0;
        while let Some(&(cell, _, steps)) = found.get(next)
            && steps < reach
            && found.len() < most
        {
            for neighbour in self.neighbours(cell) {
                if seen.insert(neighbour) && admits(self, neighbour) {
                    found.push((neighbour, cell, steps + 1));
                }
            }
            next += 1;
        }
        found
    }
}

fn middle(cells: impl Iterator<Item = Cell>) -> Spot {
    let add = |mean: Point, (cell, count): (Cell, u32)| {
        mean.towards(cell.centre(), 1.0 / f64::from(count))
    };
    Spot::new(cells.zip(1..).fold(Point::default(), add), 0)
}
