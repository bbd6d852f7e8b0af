//! Seeded randomness that can be read at any place, in any order.
//!
//! Only integer operations and the float operations that IEEE 754 defines exactly are used, so
//! every platform gets the same bits.

/// An endless table of random values over the plane.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise(u64);

impl Noise {
    pub(super) fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// An independent table for each `key`.
    pub(super) fn fork(self, key: u64) -> Self {
        Self(mix(self.0.wrapping_add(key)))
    }

    /// An independent table for each place.
    pub(super) fn at(self, x: i32, y: i32) -> Self {
        self.fork(u64::from(x.cast_unsigned()) << 32 | u64::from(y.cast_unsigned()))
    }

    /// The table's `key`th number, from `low` to `high`.
    pub(super) fn pick(self, key: u64, low: i32, high: i32) -> i32 {
        low + (self.fork(key).0 % u64::from(low.abs_diff(high) + 1)) as i32
    }

    /// Gradient noise of about -1 to 1, with features `1 << scale` cells wide.
    pub(super) fn smooth(self, x: i32, y: i32, scale: u32) -> f32 {
        let table = self.fork(scale.into());
        // Gradient noise is zero on its lattice; shifting each scale keeps that from showing.
        let (x, y) = (x + (table.0 & 0xffff) as i32, y + (table.0 >> 48) as i32);
        let fraction = |value: i32| (value & ((1 << scale) - 1)) as f32 / (1 << scale) as f32;
        let (u, v) = (fraction(x), fraction(y));
        let corner = |dx: i32, dy: i32| {
            let bits = table.at((x >> scale) + dx, (y >> scale) + dy).0;
            let (gx, gy) = (f32::from(bits as i8), f32::from((bits >> 8) as i8));
            gx * (u - dx as f32) + gy * (v - dy as f32)
        };
        let top = lerp(corner(0, 0), corner(1, 0), ease(u));
        let bottom = lerp(corner(0, 1), corner(1, 1), ease(u));
        lerp(top, bottom, ease(v)) / 64.0
    }

    /// The sum of `octaves` scales of [`smooth`](Self::smooth), each half as strong as the last.
    pub(super) fn fractal(self, x: i32, y: i32, scale: u32, octaves: u32) -> f32 {
        (0..octaves).map(|octave| self.smooth(x, y, scale - octave) / (1 << octave) as f32).sum()
    }
}

pub(super) fn lerp(a: f32, b: f32, t: f32) -> f32 {
    a + (b - a) * t
}

fn ease(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}

/// One step of SplitMix64.
fn mix(value: u64) -> u64 {
    let value = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}
