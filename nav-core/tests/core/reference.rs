//! The movement rules as the manual states them, and a Dijkstra search over them.

use nav_core::{Cell, Path, Rect};
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

/// A world as plain data.
#[derive(Clone, Debug, Default)]
pub(crate) struct Model {
    pub(crate) area: Rect,
    /// The cells that a body of no width can stand on, with their cost and height.
    pub(crate) floor: HashMap<Cell, (f64, f64)>,
    /// Those of them that the body fits on.
    pub(crate) passable: HashMap<Cell, f64>,
    /// One entry for each direction.
    pub(crate) links: Vec<(Cell, Cell, f64)>,
    pub(crate) layers: u8,
    /// Whether surfaces are solid geometry, where the cells beside a diagonal must be joined too.
    pub(crate) solid: bool,
}

impl Model {
    /// Works out where a body of `radius` fits, on a world of one layer.
    pub(crate) fn fit(&mut self, radius: f64) {
        let reach = radius.ceil() as i32;
        let fits = |cell: Cell| {
            Rect::from(cell).grown(reach).cells().all(|other| {
                let gap = |a: i32, b: i32| (f64::from(a.abs_diff(b)) - 0.5).max(0.0);
                let distance = gap(cell.x, other.x).hypot(gap(cell.y, other.y));
                distance >= radius || self.floor.contains_key(&other)
            })
        };
        let cells = self.floor.iter().filter(|(cell, _)| fits(**cell));
        self.passable = cells.map(|(&cell, &(cost, _))| (cell, cost)).collect();
    }

    /// The surface that a step meets at 45 degrees or less. Floors are too far apart for two.
    fn meets(&self, from: Cell, dx: i32, dy: i32) -> Option<Cell> {
        let (height, run) = (self.floor.get(&from)?.1, f64::from(dx).hypot(dy.into()));
        (0..self.layers)
            .map(|layer| from.offset(dx, dy).on(layer))
            .find(|to| self.passable.contains_key(to) && (self.floor[to].1 - height).abs() <= run)
    }

    /// Where a step leads and what it costs, if it is allowed.
    pub(crate) fn step(&self, from: Cell, dx: i32, dy: i32) -> Option<(Cell, f64)> {
        let (here, to) = (self.passable.get(&from)?, self.meets(from, dx, dy)?);
        let passes = |x: i32, y: i32| match self.solid {
            true => self.meets(from, x, y).and_then(|c| self.meets(c, dx - x, dy - y)) == Some(to),
            false => self.passable.contains_key(&from.offset(x, y)),
        };
        let cost = f64::from(dx).hypot(dy.into()) * (here + self.passable[&to]) / 2.0;
        (dx == 0 || dy == 0 || passes(dx, 0) && passes(0, dy)).then_some((to, cost))
    }

    /// The cost of every cell that can be reached. With a fence, no links are taken.
    pub(crate) fn dijkstra(&self, from: Cell, fence: Option<Rect>) -> HashMap<Cell, f64> {
        let (mut done, mut open) = (HashMap::new(), BinaryHeap::from([Reverse((0u64, from))]));
        while let Some(Reverse((bits, cell))) = open.pop() {
            let inside = fence.is_none_or(|area| area.contains(cell));
            if !inside || done.contains_key(&cell) || !self.passable.contains_key(&cell) {
                continue;
            }
            let cost = f64::from_bits(bits);
            done.insert(cell, cost);
            let steps = (0..9).filter_map(|i| self.step(cell, i % 3 - 1, i / 3 - 1));
            let links = self.links.iter().filter(|link| fence.is_none() && link.0 == cell);
            for (to, more) in steps.chain(links.map(|link| (link.1, link.2))) {
                if !done.contains_key(&to) {
                    open.push(Reverse(((cost + more).to_bits(), to)));
                }
            }
        }
        done
    }

    pub(crate) fn link_cost(&self, from: Cell, to: Cell) -> f64 {
        let links = self.links.iter().filter(|link| (link.0, link.1) == (from, to));
        links.map(|link| link.2).reduce(f64::min).expect("no such link")
    }

    /// What `path` costs. Panics if it breaks a rule.
    pub(crate) fn walk(&self, path: &Path) -> f64 {
        let mut total = 0.0;
        assert!(self.passable.contains_key(&path.start().unwrap()));
        for &[from, to] in path.waypoints().array_windows() {
            assert!(self.passable.contains_key(&to.cell));
            if to.link.is_some() {
                total += self.link_cost(from.cell, to.cell);
                continue;
            }
            let (dx, dy) = ((to.cell.x - from.cell.x).signum(), (to.cell.y - from.cell.y).signum());
            let mut at = from.cell;
            for _ in 0..from.cell.steps_to(to.cell) {
                assert_eq!(at.layer, from.cell.layer);
                let (next, cost) = self.step(at, dx, dy).expect("an illegal step");
                (at, total) = (next, total + cost);
            }
            assert_eq!(at, to.cell);
        }
        total
    }
}

#[track_caller]
pub(crate) fn assert_close(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= 1e-6 * (1.0 + expected), "{actual} is not {expected}");
}
