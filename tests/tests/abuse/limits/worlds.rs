//! The size of a world, and the numbers in its description.

use super::{Islands, ORIGIN, YARD, as_far_as, bake_with, limit};
use crate::process::isolated;
use nav_core::{Cell, Patch, Rect};
use nav_stream::{BakeOptions, CellSource, Profile, SourceError, WorldSpec, bake};
use worldnav_tests::{Baked, Level, is_thorough};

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
            as_far_as("it was read", bake(&Unread(Rect::sized(ORIGIN, 2048 * 256, rows * 256))))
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

/// A bake holds several copies of the description, which is more than the cap on memory allows.
#[test]
fn manifests() {
    if !is_thorough() {
        return println!("skipped: only the long form bakes a manifest of 256 MiB");
    }
    let mut level = Level::meadow(YARD);
    let rest = level.bake(32).files()["manifest.bin"].len() - level.spec.name.len();
    let baked = Baked::default();
    limit([256 << 20, (256 << 20) + 1], "256 MB", |bytes| {
        level.spec.name = "n".repeat(bytes - rest);
        level.bake_into(baked.path(), 32)
    });
    assert_eq!(baked.open().spec().name.len(), (256 << 20) - rest);
}
