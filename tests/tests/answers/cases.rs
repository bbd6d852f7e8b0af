//! Small worlds that other pathfinders got wrong, baked at the smallest chunk size and shifted
//! across its borders and corners. Those that need changes or agents are tested in their crates.

use nav_core::{Budget, Cell, Ray, Rect, Terrain};
use nav_hpa::{Mode, Route, RouteOptions, Status};
use nav_stream::{Link, ProfileId};
use worldnav_tests::{Baked, Level, Reference, is_thorough};

/// A level whose top left cell is anywhere in a chunk. Its methods count from that cell.
struct Case {
    level: Level,
    corner: Cell,
}

/// Every offset along each axis and the diagonal; in the long form, every pair of offsets.
fn shifted(width: u32, height: u32) -> impl Iterator<Item = Case> {
    let is_wanted = |at: &Cell| is_thorough() || at.x == 0 || at.y == 0 || at.x == at.y;
    let corners = Rect::new(-31, -31, 0, 0).cells().filter(is_wanted);
    corners.map(move |corner| Case {
        level: Level::meadow(Rect::sized(corner, width, height)),
        corner,
    })
}

impl Case {
    fn at(&self, [x, y]: [i32; 2]) -> Cell {
        self.corner.offset(x, y)
    }

    fn paint(&mut self, first: [i32; 2], last: [i32; 2], terrain: Terrain) {
        self.level.paint(Rect::spanning(self.at(first), self.at(last)), terrain);
    }

    fn block(&mut self, first: [i32; 2], last: [i32; 2]) {
        self.paint(first, last, Terrain::BLOCKED);
    }

    fn bake(&self) -> Baked {
        self.level.bake(32)
    }

    /// The route in each mode, from a world with nothing resident, judged by the reference.
    #[track_caller]
    fn routes(&self, from: [i32; 2], to: [i32; 2], partial: bool) -> [Route; 3] {
        let (from, to, baked) = (self.at(from), self.at(to), self.bake());
        let reference = Reference::new(&self.level, ProfileId::DEFAULT);
        let costs = reference.costs_from(from);
        [Mode::Exact, Mode::Full, Mode::FirstLeg].map(|mode| {
            let (mut options, mut route) = (RouteOptions::from(mode), Route::default());
            options.partial = partial;
            baked.open().searcher().route(from, to, options, &mut route).unwrap();
            let excess = reference.judge(&costs, to, options, &route).unwrap();
            assert!(excess.is_none_or(|it| it <= 0.05), "{from} to {to}, {mode:?}: {excess:?}");
            route
        })
    }

    /// The optimal cost, to thousandths.
    #[track_caller]
    fn cost(&self, from: [i32; 2], to: [i32; 2]) -> Option<f64> {
        let [exact, ..] = self.routes(from, to, false);
        exact.status().has_route().then(|| (exact.cost() * 1000.0).round() / 1000.0)
    }
}

#[test]
fn an_unloaded_chunk_is_not_open_ground() {
    for mut case in shifted(24, 8) {
        case.block([12, 0], [12, 6]);
        assert_eq!(case.cost([1, 1], [22, 1]), Some(25.971));
        case.block([12, 7], [12, 7]);
        assert_eq!(case.cost([1, 1], [22, 1]), None);
    }
}

#[test]
fn a_goal_that_is_cut_off_is_known_without_a_search() {
    for mut case in shifted(32, 32) {
        case.paint([16, 0], [16, 31], Terrain::WATER);
        for route in case.routes([2, 4], [29, 4], false) {
            assert_eq!((route.status(), route.expanded()), (Status::Unreachable, 0));
        }
        case.paint([16, 28], [16, 28], Terrain::GROUND);
        assert_eq!(case.cost([2, 4], [29, 4]), Some(60.355));
    }
}

#[test]
fn squares_that_meet_at_a_corner_are_apart_in_every_mode() {
    for mut case in shifted(16, 16) {
        case.block([8, 0], [15, 7]);
        case.block([0, 8], [7, 15]);
        assert_eq!(case.cost([2, 2], [13, 13]), None);
    }
}

#[test]
fn a_jump_passes_over_no_hole() {
    for [x, y] in [[1, 0], [0, 1]] {
        for mut case in shifted(1 + 8 * x as u32, 1 + 8 * y as u32) {
            case.block([7 * x, 7 * y], [7 * x, 7 * y]);
            assert_eq!(case.cost([0, 0], [8 * x, 8 * y]), None);
            assert_eq!(case.cost([8 * x, 8 * y], [0, 0]), None);
        }
    }
}

#[test]
fn a_long_path_is_not_cut_short_and_a_spent_budget_is_no_answer() {
    for mut case in shifted(128, 127) {
        for y in (1..127).step_by(2) {
            let gap_is_left = i32::from(y % 4 == 3);
            case.block([gap_is_left, y], [126 + gap_is_left, y]);
        }
        let baked = case.bake();
        let (mut searcher, mut route) = (baked.open().searcher(), Route::default());
        for mode in [Mode::Exact, Mode::Full] {
            searcher.start(case.at([0, 0]), &[case.at([0, 126])], mode);
            let slices = std::iter::repeat_with(|| searcher.step(&mut Budget::new(50), &mut route));
            assert!(slices.take_while(|answer| answer.as_ref().unwrap().is_none()).count() > 1);
            assert_eq!((route.status(), route.cost()), (Status::Found, 8254.0));
        }
    }
}

#[test]
fn a_long_link_connects_one_way_in_every_load_order() {
    for mut case in shifted(40, 8) {
        case.block([8, 0], [31, 7]);
        case.level.spec.links.push(Link::new(case.at([2, 4]), case.at([37, 4]), 3.0));
        assert_eq!(case.cost([0, 4], [39, 4]), Some(7.0));
        assert_eq!(case.cost([39, 4], [0, 4]), None);
        let baked = case.bake();
        for order in [&[0][..], &[39], &[0, 39], &[39, 0], &[20, 39, 0]] {
            let world = baked.open();
            for &x in order {
                world.load(world.chunk_at(case.at([x, 4])).unwrap()).unwrap();
            }
            assert_eq!(world.route(case.at([0, 4]), case.at([39, 4])).unwrap().cost(), 7.0);
        }
    }
}

#[test]
fn the_heuristic_hides_no_shortcut() {
    for mut case in shifted(32, 8) {
        case.level.spec.links.push(Link::new(case.at([1, 4]), case.at([30, 4]), 1.0));
        assert_eq!(case.cost([4, 4], [28, 4]), Some(6.0));
    }
}

#[test]
fn a_partial_path_ends_at_the_near_one_of_tied_cells() {
    for mut case in shifted(9, 9) {
        case.block([3, 3], [5, 5]);
        for (from, end) in [([8, 4], [6, 4]), ([4, 0], [4, 2])] {
            for route in case.routes(from, [4, 4], true) {
                assert_eq!((route.status(), route.goal()), (Status::Partial, case.at(end)));
            }
        }
    }
}

#[test]
fn smoothing_clips_no_corner() {
    for mut case in shifted(6, 4) {
        case.block([2, 1], [2, 1]);
        let (baked, from, to) = (case.bake(), case.at([0, 0]), case.at([4, 1]));
        let (world, mut corners) = (baked.open(), Vec::new());
        let mut searcher = world.searcher();
        assert!(!searcher.raycast(Ray::new(from.centre(), 0, to.centre(), 0.0)).unwrap().clear);
        searcher.smooth(world.route(from, to).unwrap().path(), &mut corners).unwrap();
        assert!(corners.len() > 2, "{corners:?}");
    }
}

#[test]
fn ties_over_open_ground_are_not_lost_to_rounding() {
    for mut case in shifted(32, 16) {
        case.block([15, 8], [15, 8]);
        assert_eq!(case.cost([1, 1], [30, 14]), Some(34.385));
        case.block([15, 0], [15, 14]);
        assert_eq!(case.cost([1, 1], [30, 14]), Some(35.799));
    }
}
