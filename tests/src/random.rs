//! Seeded levels of many kinds.

use crate::Level;
use fastrand::Rng;
use nav_core::{Cell, Rect, Surface, Terrain};
use nav_stream::{Link, Profile};

/// The terrain that every random level adds to the built-in ones.
pub const ROAD: Terrain = Terrain(4);

/// What a random level looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landscape {
    /// Blocks and long walls on flat ground.
    Walls,
    /// Scattered blocked cells, up to where the ground falls apart.
    Noise,
    /// A grid of rooms or corridors, with doors in some walls.
    Rooms,
    /// Roads, swamps, lakes and surcharges, at costs that a game would use.
    Terrain,
    /// The same at costs from the least that is allowed to the most.
    Extremes,
    /// Hills and cliffs.
    Hills,
    /// Bridges at two heights, some too low to pass under.
    Floors,
}

/// A cell of `area` on layer 0.
pub fn cell(rng: &mut Rng, area: Rect) -> Cell {
    Cell::new(rng.i32(area.x0..=area.x1), rng.i32(area.y0..=area.y1))
}

/// A cell of `area` that is at most `reach` steps from `centre`, which must lie in it.
pub fn cell_near(rng: &mut Rng, area: Rect, centre: Cell, reach: i32) -> Cell {
    area.nearest(cell(rng, Rect::from(centre).grown(reach)))
}

/// A block or a long thin wall that begins in `area`.
pub fn block(rng: &mut Rng, area: Rect) -> Rect {
    let (long, short) = if rng.bool() { (1..24, 1..24) } else { (20..160, 1..4) };
    let (long, short) = (rng.u32(long), rng.u32(short));
    let (width, height) = if rng.bool() { (long, short) } else { (short, long) };
    Rect::sized(cell(rng, area), width, height)
}

/// A link inside `area`: long or short, free or dear, often one-way, now and then off or a ladder.
pub fn link(rng: &mut Rng, area: Rect) -> Option<Link> {
    let (from, reach) = (cell(rng, area), if rng.bool() { 20 } else { 400 });
    let to = cell_near(rng, area, from, reach);
    let mut link = Link::new(from, to, f64::from(rng.u32(..240).saturating_sub(20)) / 4.0);
    (link.two_way, link.enabled) = (rng.bool(), rng.u8(..8) > 0);
    link.kind = (rng.u8(..4) == 0).then(|| "ladder".into());
    (from != to).then_some(link)
}

/// A level of at most `largest` cells a side, somewhere round zero. It has the profile `default`
/// and one with another body, other costs and no ladders.
pub fn level(rng: &mut Rng, landscape: Landscape, largest: u32) -> Level {
    let corner = cell(rng, Rect::new(-600, -600, 100, 100));
    let mut side = || if rng.u8(..8) == 0 { rng.u32(1..40) } else { rng.u32(40..=largest) };
    let area = Rect::sized(corner, side(), side());
    let mut level = Level::meadow(area);
    assert_eq!(level.spec.add_terrain("road").ok(), Some(ROAD));
    level.spec.profiles.push(other_profile(rng, landscape));
    match landscape {
        Landscape::Walls => {}
        Landscape::Noise => {
            let share = rng.f32() * 0.42;
            for cell in area.cells().filter(|_| rng.f32() < share) {
                level.paint(cell, Terrain::BLOCKED);
            }
        }
        Landscape::Rooms => add_rooms(rng, &mut level),
        Landscape::Terrain => {
            add_terrain(rng, &mut level, [&[0.3, 0.5, 0.8], &[1.5, 4.0, 9.0, 60.0]])
        }
        Landscape::Extremes => add_terrain(rng, &mut level, [&[0.001, 0.02], &[700.0, 10_000.0]]),
        Landscape::Hills => add_hills(rng, &mut level),
        Landscape::Floors => add_bridges(rng, &mut level),
    }
    let sparseness = if landscape == Landscape::Walls { 400..2000 } else { 2000..9000 };
    for _ in 0..area.area() / rng.u64(sparseness) {
        level.paint(block(rng, area), Terrain::BLOCKED);
    }
    level
}

fn other_profile(rng: &mut Rng, landscape: Landscape) -> Profile {
    let mut profile = Profile::new("other");
    profile.link_kinds = Some(Vec::new());
    (profile.body.max_slope, profile.body.height) = (f64::from(rng.u8(15..45)), 3.5);
    profile.body.max_step = [0.0, 0.25, 0.875][rng.usize(..3)];
    if !matches!(landscape, Landscape::Floors | Landscape::Noise) {
        profile.body.radius = [0.5, 0.6, 0.75, 1.0, 1.5, 1.6, 2.5, 3.2][rng.usize(..8)];
    }
    profile
}

fn add_rooms(rng: &mut Rng, level: &mut Level) {
    let (area, pitch) = (level.cells.rect(), rng.i32(3..34));
    let is_corner = |at: &Cell| at.x.rem_euclid(pitch) == 0 && at.y.rem_euclid(pitch) == 0;
    for corner in area.grown(pitch).cells().filter(is_corner) {
        for (dx, dy) in [(1, 0), (0, 1)] {
            let along = |steps: i32| corner.offset(dx * steps, dy * steps);
            level.paint(Rect::spanning(corner, along(pitch)), Terrain::BLOCKED);
            if rng.u8(..3) > 0 {
                let door = rng.i32(1..pitch);
                let end = (door + rng.i32(0..7)).min(pitch - 1);
                level.paint(Rect::spanning(along(door), along(end)), Terrain::GROUND);
            }
        }
    }
}

fn add_terrain(rng: &mut Rng, level: &mut Level, [cheap, dear]: [&[f64]; 2]) {
    for profile in &mut level.spec.profiles {
        let terrains = [("road", cheap), ("swamp", dear), ("water", dear)];
        for (name, costs) in terrains.into_iter().take(rng.usize(2..=3)) {
            profile.costs.insert(name.into(), costs[rng.usize(..costs.len())]);
        }
    }
    let area = level.cells.rect();
    for _ in 0..1 + area.area() / rng.u64(400..2000) {
        match (rng.usize(..8), block(rng, area)) {
            (0, block) => {
                for cell in block.cells() {
                    level.alter(cell, |surface| surface.surcharge = rng.u16(..300));
                }
            }
            (pick, block) => level.paint(block, [ROAD, Terrain::SWAMP, Terrain::WATER][pick % 3]),
        }
    }
}

/// Heights are in eighths of a metre, so that many moves are exactly at a profile's limit.
fn add_hills(rng: &mut Rng, level: &mut Level) {
    let area = level.cells.rect();
    let wave = |at: i32, period: i32| (at.rem_euclid(2 * period) - period).abs();
    let (first, second, bumps) = (rng.i32(9..60), rng.i32(9..60), rng.i32(0..5));
    let (east, slant) = (rng.i32(0..7), rng.i32(0..3));
    for cell in area.cells() {
        let eighths = wave(cell.x, first) * east + wave(cell.x + 2 * cell.y, second) * slant;
        let height = (eighths + rng.i32(0..=bumps)) as f32 / 8.0;
        level.alter(cell, |surface| surface.height = Some(height));
    }
    for _ in 0..area.area() / 2000 {
        let lift = rng.i32(-12..12) as f32 / 8.0;
        for cell in block(rng, area).cells() {
            level.alter(cell, |surface| surface.height = surface.height.map(|it| it + lift));
        }
    }
}

/// Each bridge has solid ramps at both ends, and a deck on the lowest free layer.
fn add_bridges(rng: &mut Rng, level: &mut Level) {
    let area = level.cells.rect();
    let floor = |height: f32| {
        let mut surface = Surface::of(Terrain::GROUND);
        (surface.height, surface.headroom) = (Some(height), Some(f32::INFINITY));
        surface
    };
    area.cells().for_each(|cell| level.cells.set(cell, floor(0.0)));
    for top in [3.25, 8.0] {
        for _ in 0..1 + area.area() / 5000 {
            let (start, length, width) = (cell(rng, area), rng.i32(20..140), rng.i32(1..9));
            let runs_east = rng.bool();
            for Cell { x: along, y: across, .. } in Rect::new(0, 0, length, width - 1).cells() {
                let (dx, dy) = if runs_east { (along, across) } else { (across, along) };
                let height = (0.25 * along.min(length - along) as f32).min(top);
                stack(level, start.offset(dx, dy), floor(height));
            }
        }
    }
}

/// Lays `surface` above all that lies at least 3 m below it, and in place of the rest.
fn stack(level: &mut Level, at: Cell, surface: Surface) {
    let room_above = |below: Surface| Some(surface.height? - below.height?).filter(|&it| it >= 3.0);
    let kept = (0..3).take_while(|&layer| room_above(level.cells.get(at.on(layer))).is_some());
    let layer = kept.count() as u8;
    if layer > 0 {
        level.alter(at.on(layer - 1), |below| below.headroom = room_above(*below));
    }
    (layer..level.cells.layers())
        .for_each(|above| level.cells.set(at.on(above), Surface::default()));
    level.cells.set(at.on(layer), surface);
}
