//! Moves an upright cylinder along a path through true geometry, as a character controller would.
//!
//! It knows nothing of cells, and shares no code with the bake. Y is up, and lengths are metres.

mod heightfield;
mod triangle;

pub use heightfield::Heightfield;

use fastrand::Rng;
use std::collections::HashMap;
use std::path::Path;
use triangle::Triangle;
use worldnav::generate::valley::Valley;

/// A point: x, y, z.
pub type Spot = [f64; 3];

/// The body moves this far between two looks at the geometry.
const STRIDE: f64 = 0.06;
/// What a controller forgives: on a step's height, and round the point that must have support.
const SKIN: f64 = 0.05;
/// The degrees by which ground may be over the limit before it counts as steep.
const SLOPE_SLACK: f64 = 3.0;
/// The side of the squares that triangles are sorted into.
const BIN: f64 = 2.0;

/// Who walks.
#[derive(Clone, Copy, Debug)]
pub struct Walker {
    /// Of the cylinder.
    pub radius: f64,
    /// Of the cylinder.
    pub height: f64,
    /// The highest upright edge that it climbs.
    pub step: f64,
    /// The steepest face that it stands on, in degrees.
    pub slope: f64,
}

impl Walker {
    /// The valley's profiles `default` and `traveller`.
    pub const PERSON: Self = Self { radius: 0.3, height: 1.8, step: 0.4, slope: 40.0 };
    /// The valley's profile `cart`.
    pub const CART: Self = Self { radius: 1.0, height: 2.5, step: 0.1, slope: 25.0 };

    /// The table of `world.toml` that makes it the default profile.
    pub fn profile(self) -> String {
        let Self { radius, height, step, slope } = self;
        format!(
            "[profile.default]\nradius = {radius}\nheight = {height}\nmax_step = {step}\n\
             max_slope = {slope}\n"
        )
    }
}

/// The largest of some measure, and where it was met.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    /// How much.
    pub metres: f64,
    /// Where.
    pub at: Spot,
}

impl Worst {
    fn note(&mut self, metres: f64, at: Spot) {
        if metres > self.metres {
            *self = Self { metres, at };
        }
    }
}

/// What a body met along one path or many. Lengths are measured on the map.
#[derive(Clone, Copy, Debug, Default)]
pub struct Verdict {
    /// How far it went.
    pub length: f64,
    /// The part of that on ground too steep for it.
    pub steep: f64,
    /// How deep it entered something.
    pub overlap: Worst,
    /// How far it dropped; infinite where there was no floor at all.
    pub fall: Worst,
    /// How far a point of a path was from the floor that the body was on.
    pub off_floor: Worst,
    /// The same for the lines between the points.
    pub stray: Worst,
}

impl Verdict {
    /// The first limit that is broken, of those that every path must keep.
    pub fn fault(&self, walker: Walker) -> Option<String> {
        let limits = [
            ("is inside something by", self.overlap, 0.1),
            ("falls", self.fall, walker.step + SKIN),
            ("is off the floor by", self.off_floor, 0.25),
        ];
        let broken = limits.into_iter().find(|(_, worst, limit)| worst.metres > *limit);
        let steep = || format!("{:.2} of {:.0} m are on steep ground", self.steep, self.length);
        broken
            .map(|(what, Worst { metres, at }, _)| format!("{what} {metres:.3} m at {at:.3?}"))
            .or_else(|| (self.steep > 0.002 * self.length).then(steep))
    }
}

/// A surface that a vertical line meets.
#[derive(Clone, Copy, Debug)]
struct Floor {
    height: f64,
    degrees: f64,
    /// From the lowest corner of its face to the highest.
    rise: f64,
}

/// The true geometry of a level.
#[derive(Debug, Default)]
pub struct Judge {
    terrain: Option<Heightfield>,
    triangles: Vec<Triangle>,
    bins: HashMap<[i32; 2], Vec<u32>>,
}

impl Judge {
    /// The triangles may be wound either way.
    pub fn new(
        terrain: Option<Heightfield>,
        triangles: impl IntoIterator<Item = [Spot; 3]>,
    ) -> Self {
        let triangles: Vec<_> = triangles.into_iter().filter_map(Triangle::new).collect();
        let mut bins = HashMap::<_, Vec<_>>::new();
        for (index, triangle) in (0..).zip(&triangles) {
            let [low, high] = triangle.bounds;
            for bin in bins_between([low[0], low[2]], [high[0], high[2]]) {
                bins.entry(bin).or_default().push(index);
            }
        }
        Self { terrain, triangles, bins }
    }

    /// The geometry of a generated level.
    pub fn of(valley: &Valley) -> Self {
        let hills = &valley.hills;
        let terrain = Heightfield::of_samples(&hills.samples, 1.0, hills.relief);
        Self::new(Some(terrain), valley.triangles())
    }

    /// Walks along `points`, from the floor at the first, and adds what it meets to `verdict`.
    pub fn walk(&self, walker: Walker, points: &[Spot], verdict: &mut Verdict) {
        let Some(&[_, mut y, _]) = points.first() else { return };
        // The height at which the body left gentle ground.
        let mut foot_of_slope = y;
        for &[from, to] in points.array_windows() {
            let length = (to[0] - from[0]).hypot(to[2] - from[2]);
            let strides = (length / STRIDE).ceil().max(1.0);
            for stride in 1..=strides as u32 {
                let share = f64::from(stride) / strides;
                let at = [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share);
                let Some(floor) = self.floor([at[0], y + walker.step + SKIN, at[2]]) else {
                    return verdict.fall.note(f64::INFINITY, at);
                };
                verdict.fall.note(y - floor.height, at);
                y = floor.height;
                verdict.overlap.note(self.overlap(walker, [at[0], y, at[2]]), at);
                verdict.stray.note(self.off_floor(at, y), at);
                if floor.degrees <= walker.slope + SLOPE_SLACK {
                    foot_of_slope = y;
                } else if floor.rise.max((y - foot_of_slope).abs()) > walker.step + SKIN {
                    verdict.steep += length / strides;
                }
            }
            verdict.off_floor.note(self.off_floor(to, y), to);
            verdict.length += length;
        }
    }

    /// A random spot of the terrain, at most `reach` from `around` along each level axis, that is
    /// gentle and has nothing on or over it for a metre and more.
    pub fn outdoors(&self, rng: &mut Rng, around: Spot, reach: f64) -> Spot {
        let terrain = self.terrain.as_ref().expect("the level has terrain");
        loop {
            let [x, z] = [0, 2].map(|axis| around[axis] + (2.0 * rng.f64() - 1.0) * reach);
            let is_gentle =
                |(dx, dz)| terrain.floor(x + dx, z + dz).is_some_and(|f| f.degrees < 30.0);
            let offsets = [-1.0, 0.0, 1.0];
            let is_near = |triangle: &Triangle| triangle.gap(x, z, f64::MIN, f64::MAX) < 1.4;
            if offsets.into_iter().flat_map(|dx| offsets.map(|dz| (dx, dz))).all(is_gentle)
                && !self.near(x, z, 1.4).any(is_near)
                && let Some(floor) = terrain.floor(x, z)
            {
                return [x, floor.height, z];
            }
        }
    }

    /// A random spot on a triangle that faces up, where a body as wide as `walker` has gentle
    /// floor all round and touches nothing.
    pub fn on_mesh(&self, rng: &mut Rng, walker: Walker) -> Spot {
        let total: f64 = self.triangles.iter().map(Triangle::area_from_above).sum();
        loop {
            let mut left = rng.f64() * total;
            let chosen = self.triangles.iter().find(|triangle| {
                left -= triangle.area_from_above();
                left < 0.0
            });
            let Some([x, y, z]) = chosen.map(|triangle| triangle.random_spot(rng)) else {
                continue;
            };
            let has_floor = |[dx, dz]: [f64; 2]| {
                let floor = self.floor([x + dx, y + walker.step, z + dz]);
                floor.is_some_and(|f| f.degrees < walker.slope && f.height > y - walker.step)
            };
            let is_top =
                self.floor([x, y + walker.step + SKIN, z]).is_some_and(|f| f.height < y + SKIN);
            if is_top
                && cross(walker.radius).all(has_floor)
                && self.overlap(walker, [x, y, z]) <= 0.0
            {
                return [x, y, z];
            }
        }
    }

    /// The highest floor at or under a spot that holds a body up.
    fn floor(&self, spot: Spot) -> Option<Floor> {
        self.floor_within(SKIN, spot)
    }

    fn floor_within(&self, reach: f64, [x, y, z]: Spot) -> Option<Floor> {
        let ground = self.terrain.as_ref().and_then(|terrain| terrain.floor(x, z));
        let built = self.near(x, z, reach).filter_map(|triangle| triangle.floor(x, z, reach));
        let floors = built.chain(ground).filter(|floor| floor.height <= y);
        floors.max_by(|a, b| a.height.total_cmp(&b.height))
    }

    /// How far a spot is from the floor of a body whose feet are at `feet`. Just beside the step
    /// that holds the body up, the ground right under the spot counts too.
    fn off_floor(&self, [x, y, z]: Spot, feet: f64) -> f64 {
        let under = self.floor_within(0.0, [x, feet + SKIN, z]).map_or(feet, |floor| floor.height);
        (y - y.clamp(under.min(feet), feet)).abs()
    }

    /// How deep a body with its feet at a spot is in the triangles. It steps over what is low, and
    /// a slope that it can climb may rise further under its rim.
    fn overlap(&self, walker: Walker, [x, y, z]: Spot) -> f64 {
        let depth = |triangle: &Triangle| {
            let is_ramp = triangle.degrees <= walker.slope + SLOPE_SLACK;
            let ramp =
                if is_ramp { walker.radius * triangle.degrees.to_radians().tan() } else { 0.0 };
            walker.radius
                - triangle.gap(x, z, y + walker.step + SKIN + ramp, y + walker.height - SKIN)
        };
        self.near(x, z, walker.radius).map(depth).fold(0.0, f64::max)
    }

    /// The triangles whose bounds are within `reach` of a vertical line; some come twice.
    fn near(&self, x: f64, z: f64, reach: f64) -> impl Iterator<Item = &Triangle> {
        let bins = bins_between([x - reach, z - reach], [x + reach, z + reach]);
        let indices = bins.filter_map(|bin| self.bins.get(&bin)).flatten();
        indices.map(|&index| &self.triangles[index as usize]).filter(move |triangle| {
            let [low, high] = triangle.bounds;
            (low[0] - x).max(x - high[0]).max(low[2] - z).max(z - high[2]) <= reach
        })
    }
}

/// The triangles of an OBJ file whose faces are convex, and count their corners from the first.
///
/// # Panics
/// If it is anything else.
pub fn read_obj(path: &Path) -> Vec<[Spot; 3]> {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for line in std::fs::read_to_string(path).expect("a mesh").lines() {
        let words = line.split_whitespace().skip(1).filter_map(|word| word.split('/').next());
        let numbers = || words.map(|word| word.parse().expect("a number")).collect::<Vec<f64>>();
        if line.starts_with("v ") {
            vertices.push(numbers().try_into().expect("a vertex"));
        } else if line.starts_with("f ") {
            let face: Vec<Spot> = numbers().iter().map(|&at| vertices[at as usize - 1]).collect();
            triangles.extend(face[1..].array_windows().map(|&[b, c]| [face[0], b, c]));
        }
    }
    triangles
}

fn bins_between(low: [f64; 2], high: [f64; 2]) -> impl Iterator<Item = [i32; 2]> {
    let [[x0, z0], [x1, z1]] = [low, high].map(|corner| corner.map(|at| (at / BIN).floor() as i32));
    (z0..=z1).flat_map(move |z| (x0..=x1).map(move |x| [x, z]))
}

/// The middle and the four ends of a cross.
fn cross(arm: f64) -> impl Iterator<Item = [f64; 2]> {
    [[0.0, 0.0], [arm, 0.0], [-arm, 0.0], [0.0, arm], [0.0, -arm]].into_iter()
}
