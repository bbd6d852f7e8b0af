//! Each limit of the manual, at the last value that works and the first that is refused.
//!
//! The values are written out, so that changing a limit fails here and sends you to the manual.

use crate::process::isolated;
use nav_agent::{AgentOptions, FrameBudget, Navigator, NavigatorConfig, Request, Threads};
use nav_core::{Cell, Patch, Point, Rect, Terrain};
use nav_stream::{Applied, SourceError, WorldSpec, bake};
use nav_stream::{BakeOptions, CellSource, Change, Effect, Error, Link, Obstacle, Profile, Shape};
use std::fmt::{Debug, Display};
use worldnav::script::Session;
use worldnav_tests::{Baked, Level};

const YARD: Rect = Rect::new(0, 0, 39, 9);
const ORIGIN: Cell = Cell::new(0, 0);

/// The error for the second value must quote `named`.
#[track_caller]
fn limit<V: Copy + Debug, T, E: Display>(
    [last, beyond]: [V; 2],
    named: &str,
    mut attempt: impl FnMut(V) -> Result<T, E>,
) {
    if let Err(error) = attempt(last) {
        panic!("{last:?} is refused: {error}");
    }
    let Err(error) = attempt(beyond) else { panic!("{beyond:?} is accepted") };
    assert!(error.to_string().contains(named), "{beyond:?}: {error}");
}

/// Bakes a small level with a changed description, opens it and routes across it.
fn bake_with(change: impl FnOnce(&mut WorldSpec)) -> Result<(), Error> {
    let (mut level, baked) = (Level::meadow(YARD), Baked::default());
    change(&mut level.spec);
    level.bake_into(baked.path(), 32)?;
    baked.open().route(ORIGIN, Cell::new(39, 9)).map(drop)
}

/// Ground in some rectangles, and nothing between them.
pub(crate) struct Islands(pub(crate) Vec<Rect>);

impl CellSource for Islands {
    fn areas(&self) -> Vec<Rect> {
        self.0.clone()
    }

    fn read(&self, patch: &mut Patch) -> Result<(), SourceError> {
        let window = patch.rect();
        for part in self.0.iter().filter_map(|area| area.intersection(window)) {
            Level::meadow(part).cells.read(patch)?;
        }
        Ok(())
    }
}

/// A source too large to bake in a test. A bake that gets as far as reading it has accepted it.
struct Unread(Rect);

impl CellSource for Unread {
    fn areas(&self) -> Vec<Rect> {
        vec![self.0]
    }

    fn read(&self, _: &mut Patch) -> Result<(), SourceError> {
        Err("it was read".into())
    }
}

#[test]
fn sizes_of_worlds() {
    isolated(|| {
        let bake = |source: &dyn CellSource| {
            bake(source, &WorldSpec::default(), Baked::default().path(), &BakeOptions::default())
        };
        let islands = |cells: &[Cell]| bake(&Islands(cells.iter().map(|&it| it.into()).collect()));
        limit([2_147_000_000, 2_147_000_001], "2147000000", |x| islands(&[Cell::new(x, 0)]));
        limit([-2_147_000_000, -2_147_000_001], "2147000000", |y| islands(&[Cell::new(0, y)]));
        limit([4_194_303, 4_194_304], "4194304", |far| islands(&[ORIGIN, Cell::new(far, far)]));
        limit([2048, 2049], "4194304 chunks", |rows| {
            match bake(&Unread(Rect::sized(ORIGIN, 2048 * 256, rows * 256))) {
                Err(Error::Source(_)) => Ok(()),
                other => other.map(drop),
            }
        });
        for sizes in [[32, 16], [4096, 8192], [64, 96]] {
            limit(sizes, "32 to 4096", |it| {
                Level::meadow(YARD).bake_into(Baked::default().path(), it)
            });
        }
    });
}

#[test]
fn descriptions() {
    isolated(|| {
        limit([32, 33], "32", |count| {
            bake_with(|spec| {
                spec.profiles.extend((1..count).map(|n| Profile::new(format!("p{n}"))))
            })
        });
        limit([256, 257], "256", |count| {
            bake_with(|spec| spec.terrains.extend((4..count).map(|n| format!("t{n}"))))
        });
        for costs in [[0.001, 0.0009], [10_000.0, 10_000.1], [f64::INFINITY, f64::NAN]] {
            limit(costs, "0.001 to 10000", |cost| {
                bake_with(|spec| spec.profiles[0].costs.extend([("ground".into(), cost)]))
            });
        }
        limit([32.0, 32.01], "0 to 32", |it| bake_with(|spec| spec.profiles[0].body.radius = it));
        for sizes in [[1e-6, 0.9e-6], [1e6, 1.1e6]] {
            limit(sizes, "cell_size", |size| bake_with(|spec| spec.cell_size = size));
        }
    });
}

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

#[test]
fn changes_and_saves() {
    isolated(|| {
        let baked = Level::meadow(YARD).bake(32);
        let world = baked.open();
        let add =
            |obstacle| world.apply(Change::AddObstacle(obstacle)).and_then(|_| world.commit());
        let block = |width, height| add(Obstacle::new(Rect::sized(ORIGIN, width, height)));
        limit([8192, 8193], "8193", |width| block(width, 8192));
        limit([262_144, 262_145], "262145", |width| block(width, 1));
        limit([1024, 1025], "1024", |corners| {
            let parabola = (0..corners).map(|x| Point::new(x.into(), f64::from(x * x) / 1024.0));
            add(Obstacle::new(Shape::Polygon(parabola.collect())))
        });
        for factors in [[1.0, 0.99], [650.0, 650.1]] {
            limit(factors, "1 to 650", |factor| {
                add(Obstacle::new(YARD).with_effect(Effect::Cost { factor }))
            });
        }
        limit([14, 15], "15", |layer| {
            world.apply(Change::Fill { rect: YARD, layer, terrain: Terrain::GROUND })?;
            world.commit()
        });

        let room = (128 << 20) - world.changes_to_bytes(&[]).unwrap().len();
        limit([room, room + 1], "134217728", |extra| {
            let loaded = world.changes_from_bytes(&world.changes_to_bytes(&vec![7; extra])?);
            loaded.map(|loaded| assert_eq!(loaded.extra.len(), extra))
        });
    });
}

#[test]
fn navigators() {
    isolated(|| {
        let baked = Level::meadow(YARD).bake(32);
        let start = |config| Navigator::new(baked.open(), config);
        let plain = NavigatorConfig::lockstep(Threads::None);
        limit([4096, 4097], "full", |count| {
            let mut navigator = start(plain)?;
            (0..count).try_for_each(|_| navigator.request(Request::new(ORIGIN, ORIGIN)).map(drop))
        });
        limit([4096, 4097], "4096", |routes| {
            let mut config = plain;
            config.cache_routes = routes;
            start(config)
        });
        limit([256, 257], "256", |workers| {
            start(NavigatorConfig::lockstep(Threads::pool(workers)))
        });

        let walk = |speed, radius, dt| {
            let (mut navigator, mut options) = (start(plain)?, AgentOptions::with_speed(speed));
            options.radius = radius;
            for y in [2, 3] {
                let agent = navigator.spawn(Cell::new(0, y), options.clone())?;
                navigator.send(agent, Cell::new(39, 9 - y))?;
            }
            (0..3).try_for_each(|_| navigator.update(dt, FrameBudget::default()).map(drop))
        };
        limit([1e6, 1.1e6], "speed", |speed| walk(speed, 0.4, 0.1));
        limit([32.0, 32.1], "radius", |radius| walk(1.0, radius, 0.1));
        limit([1e6, 1.1e6], "time step", |dt| walk(1e6, 0.4, dt));
    });
}

#[test]
fn scripts() {
    isolated(|| {
        let baked = Level::meadow(YARD).bake(32);
        let run = |script: String| {
            let (mut session, mut replies) = (Session::new(baked.open(), 0).unwrap(), Vec::new());
            let failures = session.run(script.as_bytes(), &mut replies).unwrap();
            if failures == 0 { Ok(()) } else { Err(String::from_utf8(replies).unwrap()) }
        };
        let op = r#"{"op":"stats"}"#;
        limit([16 << 20, (16 << 20) + 1], "16 M", |bytes| {
            run(" ".repeat(bytes - op.len()) + op + "\n")
        });
        limit([1_000_000, 1_000_001], "1000000", |count| {
            run(format!(r#"{{"op":"tick","dt":0.1,"count":{count}}}"#))
        });
    });
}
