//! The land before anyone built on it: rivers, lakes, swamps, forests and mountains.

use super::FOREST;
use super::noise::{Noise, lerp};
use nav_core::{Cell, Patch, Rect, Terrain};

/// Noise is dear, so it is sampled at every `STEP`th cell and blended in between.
const STEP: i32 = 8;
/// The mean distance between two rivers, in cells.
const RIVER_SPACING: i32 = 1024;
/// How far a stream reaches from the river that it feeds, in cells.
const STREAM_REACH: f32 = 300.0;
const LAKE_LEVEL: f32 = -0.72;
const ROCK_LEVEL: f32 = 0.62;

/// What decides the terrain of one place. Every field blends linearly between samples.
#[derive(Clone, Copy)]
struct Sample {
    elevation: f32,
    /// Swamp where positive.
    wetness: f32,
    /// Forest where positive.
    growth: f32,
    /// The signed distance to the middle of the nearest river, in cells.
    river: f32,
    /// The same for streams, roughly.
    stream: f32,
}

impl Sample {
    fn blend(self, other: Self, t: f32) -> Self {
        Self {
            elevation: lerp(self.elevation, other.elevation, t),
            wetness: lerp(self.wetness, other.wetness, t),
            growth: lerp(self.growth, other.growth, t),
            river: lerp(self.river, other.river, t),
            stream: lerp(self.stream, other.stream, t),
        }
    }

    fn terrain(self) -> Terrain {
        let to_river = self.river.abs();
        let in_river = to_river < 7.0 - 5.0 * self.elevation;
        let in_stream = self.stream.abs() < 4.0 * (1.0 - to_river / STREAM_REACH);
        if in_river || in_stream || self.elevation < LAKE_LEVEL {
            Terrain::WATER
        } else if self.elevation > ROCK_LEVEL {
            Terrain::BLOCKED
        } else if self.wetness > 0.0 {
            Terrain::SWAMP
        } else if self.growth > 0.0 {
            FOREST
        } else {
            Terrain::GROUND
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Land(pub(super) Noise);

impl Land {
    /// Whether `cell` is neither in a lake nor in the mountains.
    pub(super) fn carries_road(self, cell: Cell) -> bool {
        (LAKE_LEVEL..ROCK_LEVEL).contains(&self.sample(cell.x, cell.y).elevation)
    }

    /// Whether a town of `radius` round `centre` would stand on dry, level land.
    pub(super) fn carries_town(self, centre: Cell, radius: i32) -> bool {
        let sample = self.sample(centre.x, centre.y);
        let clearance = radius as f32 * 1.5;
        (LAKE_LEVEL + 0.2..ROCK_LEVEL - 0.1).contains(&sample.elevation)
            && sample.river.abs() > clearance
            && (sample.stream.abs() > clearance || sample.river.abs() > STREAM_REACH)
    }

    /// Fills `area`, which lies inside `patch`.
    pub(super) fn paint(self, area: Rect, patch: &mut Patch) {
        let floor = |value: i32| value - value.rem_euclid(STEP);
        let (left, top) = (floor(area.x0), floor(area.y0));
        let samples = |y: i32| -> Vec<Sample> {
            (left..=area.x1 + STEP).step_by(STEP as usize).map(|x| self.sample(x, y)).collect()
        };
        let share = |offset: i32| offset as f32 / STEP as f32;
        let (skipped, width) = ((area.x0 - left) as usize, area.width() as usize);
        let first = (area.x0 - patch.rect().x0) as usize;

        let mut row = Vec::new();
        let mut above = samples(top);
        for band in (top..=area.y1).step_by(STEP as usize) {
            let below = samples(band + STEP);
            for y in band.max(area.y0)..=area.y1.min(band + STEP - 1) {
                row.clear();
                for (upper, lower) in above.array_windows::<2>().zip(below.array_windows::<2>()) {
                    let [west, east] = [0, 1].map(|i| upper[i].blend(lower[i], share(y - band)));
                    row.extend((0..STEP).map(|x| west.blend(east, share(x)).terrain()));
                }
                patch.terrain_row_mut(y, 0)[first..][..width]
                    .copy_from_slice(&row[skipped..][..width]);
            }
            above = below;
        }
    }

    fn sample(self, x: i32, y: i32) -> Sample {
        let noise =
            |key: u64, scale: u32, octaves: u32| self.0.fork(key).fractal(x, y, scale, octaves);
        let bends = noise(0, 8, 2);
        let river = zigzag(
            x + y / 4 - RIVER_SPACING / 2,
            150.0 * noise(1, 10, 2) + 55.0 * bends,
            RIVER_SPACING,
        );
        let stream = zigzag(y - x / 3, 90.0 * noise(2, 9, 3) - 20.0 * bends, RIVER_SPACING * 5 / 8);
        let valley = (1.0 - river.abs() / 200.0).max(0.0);
        let relief = noise(3, 9, 5);
        let elevation = lerp(relief, relief.min(0.0) - 0.15, valley);
        let patches = noise(4, 5, 2);
        Sample {
            elevation,
            wetness: 0.5 * noise(5, 8, 3) + 0.06 * patches - elevation - 0.55,
            growth: noise(6, 8, 2).min(0.6) + 0.55 * patches - 0.3 * valley - 0.5,
            river,
            stream,
        }
    }
}

/// The signed distance from `position + shift` to the nearest multiple of `spacing`. Its sign
/// alternates from one multiple to the next, so it has no jumps that would blend into zeros.
fn zigzag(position: i32, shift: f32, spacing: i32) -> f32 {
    let period = 2.0 * spacing as f32;
    let turns = (position.rem_euclid(2 * spacing) as f32 + shift) / period + 4.25;
    let phase = turns - (turns as i32) as f32;
    (0.25 - (phase - 0.5).abs()) * period
}
