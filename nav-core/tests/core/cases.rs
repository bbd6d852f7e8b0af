//! Small worlds that other pathfinders got wrong, each shifted across the borders of leaves.

use crate::searches::exact;
use crate::smoothing::smooth;
use crate::worlds::{Forgetful, sliced};
use nav_core::{
    Budget, Cell, Cost, ExactOptions, ExactSearch, FlatGrid, Outcome, Patch, Path, Rect, Rules,
    Surface, Terrain, line_of_sight,
};

/// A world whose top left cell is `origin`.
struct Case {
    grid: FlatGrid,
    origin: Cell,
}

/// The same world at every offset from a leaf's corner, along each axis.
fn shifted(width: u32, height: u32, is_wall: fn(i32, i32) -> bool) -> impl Iterator<Item = Case> {
    (0..64).map(move |shift| {
        let origin = Cell::new(-shift, if shift < 32 { -shift } else { shift * 7 % 32 });
        let mut patch = Patch::new(Rect::sized(origin, width, height));
        for cell in patch.rect().cells().filter(|c| !is_wall(c.x - origin.x, c.y - origin.y)) {
            patch.set(cell, Surface::of(Terrain::GROUND));
        }
        Case { grid: FlatGrid::new(patch, Rules::default()), origin }
    })
}

impl Case {
    fn at(&self, [x, y]: [i32; 2]) -> Cell {
        self.origin.offset(x, y)
    }

    fn block(&mut self, first: [i32; 2], last: [i32; 2]) {
        self.grid.fill(Rect::spanning(self.at(first), self.at(last)), 0, Surface::default());
    }

    /// Searches with nothing resident, one unit of work at a time.
    #[track_caller]
    fn expect(&mut self, from: [i32; 2], to: [i32; 2], expected: Option<f64>) {
        let (mut search, mut path) = (ExactSearch::default(), Path::default());
        search.start(self.at(from), &[self.at(to)], ExactOptions::default());
        let mut grid = Forgetful::new(&mut self.grid);
        match (sliced(|budget| search.step(&mut grid, budget, &mut path)).0, expected) {
            (Outcome::Found(cost), Some(right)) => assert!((cost.to_f64() - right).abs() < 1e-3),
            other => assert_eq!(other, (Outcome::Unreachable, None)),
        }
    }
}

#[test]
fn an_absent_leaf_is_not_open_ground() {
    for mut case in shifted(24, 8, |x, y| x == 12 && y != 7) {
        case.expect([1, 1], [22, 1], Some(25.971));
        case.block([12, 7], [12, 7]);
        case.expect([1, 1], [22, 1], None);
    }
}

#[test]
fn squares_that_meet_at_a_corner_are_apart() {
    for mut case in shifted(16, 16, |x, y| (x < 8) != (y < 8)) {
        case.expect([2, 2], [13, 13], None);
        let (from, to) = (case.at([2, 2]), case.at([13, 13]));
        assert_eq!(line_of_sight(&mut case.grid, from, to, 0.0), Ok(false));
    }
}

#[test]
fn a_jump_passes_over_no_hole() {
    shifted(9, 1, |x, _| x == 7).for_each(|mut case| case.expect([0, 0], [8, 0], None));
    shifted(1, 9, |_, y| y == 7).for_each(|mut case| case.expect([0, 0], [0, 8], None));
}

#[test]
fn a_long_path_is_not_cut_short() {
    for mut case in shifted(128, 127, |x, y| y % 2 == 1 && x != if y % 4 == 1 { 127 } else { 0 }) {
        case.expect([0, 0], [0, 126], Some(8254.0));
    }
}

#[test]
fn a_long_link_connects_one_way() {
    for mut case in shifted(40, 8, |x, _| (8..=31).contains(&x)) {
        case.grid.link(case.at([2, 4]), case.at([37, 4]), Cost::ONE.times(3), false);
        case.expect([0, 4], [39, 4], Some(7.0));
        case.expect([39, 4], [0, 4], None);
    }
}

#[test]
fn the_heuristic_hides_no_shortcut() {
    for mut case in shifted(32, 8, |_, _| false) {
        case.grid.link(case.at([1, 4]), case.at([30, 4]), Cost::ONE, false);
        case.expect([4, 4], [28, 4], Some(6.0));
    }
}

#[test]
fn smoothing_clips_no_corner() {
    for mut case in shifted(6, 4, |x, y| (x, y) == (2, 1)) {
        let (from, to) = (case.at([0, 0]), case.at([4, 1]));
        assert_eq!(line_of_sight(&mut case.grid, from, to, 0.0), Ok(false));
        let (_, path) = exact(&mut case.grid, from, to).unwrap();
        assert_eq!(smooth(&mut case.grid, &path, 0.0, 0.0).len(), 3);
    }
}

#[test]
fn bounds_keep_a_search_on_an_open_plain_small() {
    let row = ".".repeat(640);
    let mut plain = FlatGrid::from_rows(&vec![row.as_str(); 640]);
    plain.fill(Rect::new(305, 299, 305, 305), 0, Surface::default());
    let (mut search, mut path) = (ExactSearch::default(), Path::default());
    let (from, to) = (Cell::new(300, 300), Cell::new(310, 304));
    let mut run = |max_cost, max_bytes| {
        let (mut options, mut grid) = (ExactOptions::default(), Forgetful::new(&mut plain));
        (options.max_cost, options.max_bytes) = (max_cost, max_bytes);
        search.start(from, &[to], options);
        let (outcome, _) = sliced(|_| search.step(&mut grid, &mut Budget::unlimited(), &mut path));
        (outcome, grid.loads)
    };
    assert!(matches!(run(Cost::ONE.times(15), usize::MAX), (Outcome::Found(_), 1)));
    assert!(matches!(run(Cost::INFINITE, usize::MAX), (Outcome::Found(_), ..=9)));
    assert!(matches!(run(Cost::INFINITE, 1000), (Outcome::OverLimit, _)));
}
