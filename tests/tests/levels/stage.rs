//! Small levels of boxes, quads and terrain, and paths through them that the judge has passed.

use fastrand::Rng;
use nav_hpa::Status;
use nav_stream::{BakeOptions, PathOptions, Searcher, World, WorldPath};
use std::fmt::Write;
use std::ops::Range;
use std::path::Path;
use worldnav_tests::judge::{Heightfield, Judge, Spot, Verdict, Walker};
use worldnav_tests::{Baked, is_thorough};

/// A generator for each of some seeds; the long form has twenty times as many.
pub(crate) fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    (0..if is_thorough() { 20 * count } else { count }).map(|seed| {
        println!("seed {seed}");
        Rng::with_seed(seed)
    })
}

pub(crate) fn between(rng: &mut Rng, range: Range<f64>) -> f64 {
    range.start + rng.f64() * (range.end - range.start)
}

/// Geometry, given in coordinates of its own, which are turned and shifted against the cells.
#[derive(Clone, Default)]
pub(crate) struct Set {
    pub(crate) radians: f64,
    pub(crate) origin: [f64; 2],
    pub(crate) triangles: Vec<[Spot; 3]>,
    pub(crate) terrain: Option<Heightfield>,
}

impl Set {
    /// At any angle, a quarter of the time along the grid or its diagonal, and near 12, 12.
    pub(crate) fn anywhere(rng: &mut Rng) -> Self {
        let eighths = if rng.u8(..4) == 0 { rng.u8(..8).into() } else { between(rng, 0.0..8.0) };
        let origin = [(); 2].map(|()| between(rng, 11.0..13.0));
        Self { radians: eighths * std::f64::consts::FRAC_PI_4, origin, ..Self::default() }
    }

    pub(crate) fn spot(&self, [u, y, v]: Spot) -> Spot {
        let (sin, cos) = self.radians.sin_cos();
        [self.origin[0] + u * cos - v * sin, y, self.origin[1] + u * sin + v * cos]
    }

    pub(crate) fn quad(&mut self, corners: [Spot; 4]) {
        let [a, b, c, d] = corners.map(|corner| self.spot(corner));
        self.triangles.extend([[a, b, c], [a, c, d]]);
    }

    /// A closed box that faces outward.
    pub(crate) fn block(&mut self, u: Range<f64>, y: Range<f64>, v: Range<f64>) {
        let ring = |y| {
            [[u.start, y, v.start], [u.start, y, v.end], [u.end, y, v.end], [u.end, y, v.start]]
        };
        let (mut low, high) = (ring(y.start), ring(y.end));
        for (here, next) in [(0, 1), (1, 2), (2, 3), (3, 0)] {
            self.quad([low[here], low[next], high[next], high[here]]);
        }
        low.reverse();
        self.quad(low);
        self.quad(high);
    }

    /// Terrain from 0, 0 to 24, 24, with `height` of each u and v.
    pub(crate) fn land(&mut self, spacing: f64, height: impl Fn(f64, f64) -> f64) {
        let ((sin, cos), width) = (self.radians.sin_cos(), (24.0 / spacing) as usize + 1);
        let sample = |index: usize| {
            let [i, j] = [index % width, index / width].map(|at| at as f64 * spacing);
            let (x, z) = (i - self.origin[0], j - self.origin[1]);
            height(x * cos + z * sin, z * cos - x * sin)
        };
        let heights = (0..width * width).map(sample).collect();
        self.terrain = Some(Heightfield { width, spacing, heights });
    }

    /// `tables` are more of `world.toml`.
    pub(crate) fn bake(&self, cell_size: f64, walker: Walker, tables: &str) -> Stage {
        let (folder, mut sources) = (Baked::default(), String::new());
        if let Some(Heightfield { spacing, heights, .. }) = &self.terrain {
            let bytes = heights.iter().flat_map(|&height| (height as f32).to_le_bytes());
            std::fs::write(folder.path().join("land.r32"), bytes.collect::<Vec<_>>()).unwrap();
            sources += &heightmap(Path::new("land.r32"), *spacing, 1.0);
        }
        if !self.triangles.is_empty() {
            let mut obj = String::new();
            for triangle in &self.triangles {
                triangle.iter().for_each(|[x, y, z]| writeln!(obj, "v {x} {y} {z}").unwrap());
                obj += "f -3 -2 -1\n";
            }
            std::fs::write(folder.path().join("set.obj"), obj).unwrap();
            sources += "[[source]]\npath = 'set.obj'\n";
        }
        let judge = Judge::new(self.terrain.clone(), self.triangles.clone());
        Stage::of_sources(folder, cell_size, &(sources + tables), judge, walker)
    }
}

/// The source of a heightmap whose first sample lies at the engine's origin.
pub(crate) fn heightmap(path: &Path, spacing: f64, relief: f64) -> String {
    format!(
        "[[source]]\npath = '{}'\nheight_range = [0, {relief}]\nspacing = [{spacing}, {spacing}]\n",
        path.display()
    )
}

/// A baked level beside its true geometry.
pub(crate) struct Stage {
    pub(crate) world: World,
    pub(crate) searcher: Searcher,
    pub(crate) judge: Judge,
    pub(crate) walker: Walker,
    pub(crate) options: PathOptions,
    /// Of all paths so far.
    pub(crate) verdict: Verdict,
    _folder: Baked,
}

impl Stage {
    pub(crate) fn of_sources(
        folder: Baked,
        cell_size: f64,
        sources: &str,
        judge: Judge,
        walker: Walker,
    ) -> Self {
        let (corner, profile) = (-cell_size / 2.0, walker.profile());
        let text = format!(
            "cell_size = {cell_size}\norigin = [{corner}, 0, {corner}]\n{sources}\n{profile}"
        );
        std::fs::write(folder.path().join("world.toml"), text).unwrap();
        Self::open(folder, judge, walker)
    }

    /// Bakes the `world.toml` in `folder`.
    pub(crate) fn open(folder: Baked, judge: Judge, walker: Walker) -> Self {
        let level = worldnav::import::open(folder.path().join("world.toml")).unwrap();
        let baked = folder.path().join("world");
        nav_stream::bake(&level.source, &level.spec, &baked, &BakeOptions::default()).unwrap();
        let (world, (options, verdict)) = (World::open(baked).unwrap(), Default::default());
        Self { searcher: world.searcher(), world, judge, walker, options, verdict, _folder: folder }
    }

    /// The points of the path between two spots where the body fits, if there is one.
    pub(crate) fn path(&mut self, from: Spot, to: Spot) -> Option<Vec<Spot>> {
        let mut path = WorldPath::default();
        let status = self.searcher.path(from, to, self.options, &mut path).unwrap();
        let points = (status == Status::Found).then(|| path.points().to_vec())?;
        self.judge.walk(self.walker, &points, &mut self.verdict);
        // The share of steep ground is judged over all paths, at the end.
        let fault = Verdict { steep: 0.0, ..self.verdict }.fault(self.walker);
        assert_eq!(fault, None, "from {from:?} to {to:?}: {points:.2?}");
        Some(points)
    }

    /// The length on the map of a path that must exist, and begin and end exactly where it is told.
    #[track_caller]
    pub(crate) fn walk(&mut self, from: Spot, to: Spot) -> f64 {
        let before = self.verdict.length;
        let points =
            self.path(from, to).unwrap_or_else(|| panic!("no path from {from:?} to {to:?}"));
        assert_eq!([points[0], points[points.len() - 1]], [from, to]);
        self.verdict.length - before
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.verdict.fault(self.walker), None);
        }
    }
}
