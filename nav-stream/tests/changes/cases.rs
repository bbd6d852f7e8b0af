//! Small worlds that other pathfinders got wrong, shifted across a chunk's borders and corners.

use crate::support::{Baked, DEFAULT, ground, paint};
use nav_core::{Cell, LinkId, Patch, Rect, Terrain};
use nav_hpa::{Mode, Status};
use nav_stream::{Change, Link, Obstacle, WorldSpec};

#[derive(Clone, Copy)]
struct Shift(i32, i32);

impl Shift {
    /// Every offset along each axis, on both sides of zero.
    fn all() -> impl Iterator<Item = Self> {
        (-32..=0).map(|x| Self(x, x * 13 % 32))
    }

    fn at(self, x: i32, y: i32) -> Cell {
        Cell::new(x + self.0, y + self.1)
    }

    fn rect(self, x0: i32, y0: i32, x1: i32, y1: i32) -> Rect {
        Rect::spanning(self.at(x0, y0), self.at(x1, y1))
    }

    fn ground(self, width: i32, height: i32) -> Patch {
        ground(self.rect(0, 0, width - 1, height - 1))
    }
}

fn cold(cells: &Patch) -> Baked {
    let mut world = Baked::new(cells, &WorldSpec::default());
    world.reopen();
    world
}

#[test]
fn the_only_gap_closes_in_an_unloaded_chunk() {
    for s in Shift::all() {
        let mut cells = s.ground(24, 8);
        paint(&mut cells, s.rect(12, 0, 12, 6), Terrain::BLOCKED);
        let world = cold(&cells);
        assert_eq!(world.cost(s.at(1, 1), s.at(22, 1)), Some(25.971));
        world.fill(s.at(12, 7), Terrain::BLOCKED);
        assert_eq!(world.cost(s.at(1, 1), s.at(22, 1)), None);
    }
}

#[test]
fn a_fence_survives_eviction_and_a_save() {
    for s in Shift::all() {
        let mut world = cold(&s.ground(24, 8));
        let fence = ["@@@@@", "@...@", "@...@", "@...@", "@@@@@"];
        world.apply(Change::from_map_rows(s.at(18, 2), &fence).unwrap()).unwrap();
        world.commit().unwrap();
        assert_eq!(world.stats().resident_chunks, 0);
        assert_eq!(world.cost(s.at(20, 4), s.at(1, 4)), None);

        let save = world.changes_to_bytes(&[]).unwrap();
        world.reopen();
        world.changes_from_bytes(&save).unwrap();
        assert_eq!(world.cost(s.at(20, 4), s.at(1, 4)), None);
        world.fill(s.at(18, 4), Terrain::GROUND);
        assert_eq!(world.cost(s.at(20, 4), s.at(1, 4)), Some(19.0));
    }
}

#[test]
fn bridges_fall_one_after_the_other() {
    for s in Shift::all() {
        let mut cells = s.ground(32, 32);
        paint(&mut cells, s.rect(16, 0, 16, 31), Terrain::WATER);
        [4, 28].into_iter().for_each(|y| paint(&mut cells, s.at(16, y), Terrain::GROUND));
        let (world, from, to) = (cold(&cells), s.at(2, 4), s.at(29, 4));
        assert_eq!(world.cost(from, to), Some(27.0));
        world.fill(s.at(16, 4), Terrain::WATER);
        assert_eq!(world.cost(from, to), Some(60.355));
        world.fill(s.at(16, 28), Terrain::WATER);
        world.commit().unwrap();
        let route = world.plan(DEFAULT, from, to, Mode::Full);
        assert_eq!((route.status(), route.expanded()), (Status::Unreachable, 0));
    }
}

#[test]
fn rooms_cut_down_to_a_shared_corner_are_parted() {
    for s in Shift::all().chain([Shift(24, 24)]) {
        let world = cold(&s.ground(16, 16));
        world.add(Obstacle::new(s.rect(8, 0, 15, 7)));
        world.add(Obstacle::new(s.rect(0, 8, 7, 15)));
        assert_eq!(world.cost(s.at(2, 2), s.at(13, 13)), None);
    }
}

#[test]
fn a_fully_covered_chunk_is_blocked_until_the_obstacle_goes() {
    for s in Shift::all() {
        let world = cold(&s.ground(96, 32));
        let id = world.add(Obstacle::new(s.rect(32, 0, 63, 31)));
        assert_eq!(world.cost(s.at(1, 4), s.at(94, 4)), None);
        world.apply(Change::RemoveObstacle(id)).unwrap();
        assert_eq!(world.cost(s.at(1, 4), s.at(94, 4)), Some(93.0));
        assert_eq!(world.stats().edit_bytes, 0);
    }
}

#[test]
fn a_long_link_leads_one_way_over_a_chasm() {
    for s in Shift::all() {
        let mut cells = s.ground(40, 8);
        paint(&mut cells, s.rect(8, 0, 31, 7), Terrain::BLOCKED);
        let world = cold(&cells);
        let id = world.add_link(Link::new(s.at(2, 4), s.at(37, 4), 3.0));
        assert_eq!(world.cost(s.at(0, 4), s.at(39, 4)), Some(7.0));
        assert_eq!(world.cost(s.at(39, 4), s.at(0, 4)), None);
        let route = world.plan(DEFAULT, s.at(0, 4), s.at(39, 4), Mode::Full);
        let links: Vec<_> = route.path().waypoints().iter().map(|at| at.link).collect();
        assert_eq!(links, [None, None, Some(id), None]);
        world.fill(s.at(37, 4), Terrain::BLOCKED);
        assert_eq!(world.cost(s.at(0, 4), s.at(39, 4)), None);
    }
}

#[test]
fn the_heuristic_knows_of_a_shortcut_while_it_is_on() {
    for s in Shift::all() {
        let (mut spec, mut link) = (WorldSpec::default(), Link::new(s.at(1, 4), s.at(30, 4), 1.0));
        let added = link.clone();
        link.enabled = false;
        spec.links.push(link);
        let (world, from, to) = (Baked::new(&s.ground(32, 8), &spec), s.at(4, 4), s.at(28, 4));
        assert_eq!(world.cost(from, to), Some(24.0));
        let id = world.add_link(added);
        assert_eq!(world.cost(from, to), Some(6.0));
        world.apply(Change::SwitchLink { id: LinkId(0), enabled: true }).unwrap();
        assert_eq!(world.cost(from, to), Some(6.0));
        world.apply(Change::RemoveLink(id)).unwrap();
        assert_eq!(world.cost(from, to), Some(6.0));
        world.apply(Change::SwitchLink { id: LinkId(0), enabled: false }).unwrap();
        assert_eq!(world.cost(from, to), Some(24.0));
    }
}
