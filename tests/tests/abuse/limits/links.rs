//! The cost and the number of links, baked or added.

use super::{ORIGIN, bake_with, limit};
use crate::process::isolated;
use nav_core::{Cell, Rect, Terrain};
use nav_stream::{Applied, Change, Link};
use worldnav_tests::{Baked, Level};

/// Link number `n` of many. A leaf of [`LINKED`] has room for the ends of 128.
fn short_link(n: i32, per_leaf: i32) -> Link {
    let (leaf, place) = (n / per_leaf, n % per_leaf);
    let from = Cell::new(leaf % 64 * 32 + place % 32, leaf / 64 * 32 + place / 32 * 2);
    Link::new(from, from.offset(0, 1), 5.0)
}

const LINKED: Rect = Rect::new(0, 0, 2047, 2079);

#[test]
fn links() {
    isolated(|| {
        let linked = |to, cost| bake_with(|spec| spec.links.push(Link::new(ORIGIN, to, cost)));
        for costs in [[0.0, -0.1], [1e9, 1.1e9]] {
            limit(costs, "0 to 1000000000", |cost| linked(Cell::new(39, 9), cost));
        }
        limit([14, 15], "highest layer", |layer| linked(ORIGIN.on(layer), 1.0));

        for (counts, per_leaf, named) in [([128, 129], 129, "256"), ([65_536, 65_537], 16, "65536")]
        {
            let (mut level, baked) = (Level::meadow(LINKED), Baked::default());
            limit(counts, named, |count| {
                level.spec.links = (0..count).map(|n| short_link(n, per_leaf)).collect();
                level.bake_into(baked.path(), 256)
            });
            let (world, extra) = (baked.open(), short_link(counts[0], per_leaf));
            assert!(world.route(ORIGIN, Cell::new(2000, 2000)).unwrap().status().has_route());
            assert!(world.apply(Change::AddLink(extra)).unwrap_err().to_string().contains(named));
        }
    });
}

#[test]
fn long_links() {
    isolated(|| {
        // Islands of one cell keep the tables small, which a level of open ground would not.
        let (mut level, baked) = (Level::meadow(Rect::new(0, 0, 1023, 511)), Baked::default());
        level.paint(level.cells.rect(), Terrain::BLOCKED);
        let long_link = |n: i32| {
            let from = Cell::new(n % 64 * 8, n / 64 * 6);
            Link::new(from, from.offset(512, 0), 5.0)
        };
        for link in (0..=4096).map(long_link) {
            [link.from, link.to].into_iter().for_each(|end| level.paint(end, Terrain::GROUND));
        }
        limit([4096, 4097], "4096", |count| {
            level.spec.links = (0..count).map(long_link).collect();
            level.bake_into(baked.path(), 256)
        });
        assert!(baked.open().apply(Change::AddLink(long_link(4096))).is_err());

        level.spec.links.truncate(4095);
        let baked = level.bake(256);
        let (world, last) = (baked.open(), long_link(4096));
        let Ok(Applied::Link(id)) = world.apply(Change::AddLink(long_link(4095))) else {
            panic!("the last link is refused");
        };
        assert!(world.apply(Change::AddLink(last.clone())).is_err());
        world.apply(Change::SetLink { id, link: last.clone() }).unwrap();
        assert_eq!(
            world.changes_from_bytes(&world.changes_to_bytes(&[]).unwrap()).unwrap().misfits,
            []
        );
        world.apply(Change::RemoveLink(id)).unwrap();
        world.apply(Change::AddLink(last.clone())).and_then(|_| world.commit()).unwrap();
        assert_eq!(world.route(last.from, last.to).unwrap().cost(), 5.0);
    });
}
