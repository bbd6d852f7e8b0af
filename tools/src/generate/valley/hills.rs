//! The terrain.

use crate::generate::noise::Noise;

/// A square heightfield with a sample a metre. Sample `i`, `j` lies at x = `i`, z = `j`.
#[derive(Clone, Debug)]
pub struct Hills {
    /// The samples along a side.
    pub side: u32,
    /// The height of the largest sample that there can be.
    pub relief: f64,
    /// Row by row.
    pub samples: Vec<u16>,
}

impl Hills {
    /// Hills of noise. At a relief of 200 m, about a tenth is too steep to walk on.
    pub fn random(seed: u64, side: u32, relief: f64) -> Self {
        let noise = Noise::new(seed).fork(0);
        Self::of(side, relief, |x, z| {
            let height = noise.fractal(x as i32, z as i32, 8, 6);
            ((0.5 + 0.2 * height) * f32::from(u16::MAX)) as u16
        })
    }

    /// The little-endian samples of a square RAW file, mirrored as often as it takes to fill
    /// `side`. None if they are no square.
    pub fn mirrored(raw: &[u8], side: u32, relief: f64) -> Option<Self> {
        let (samples, width) = (raw.as_chunks().0, (raw.len() / 2).isqrt());
        let folded = |at: u32| (width - 1).abs_diff((at as usize + width - 1) % (2 * width - 2));
        (width > 1 && 2 * width * width == raw.len()).then(|| {
            Self::of(side, relief, |x, z| {
                u16::from_le_bytes(samples[folded(z) * width + folded(x)])
            })
        })
    }

    fn of(side: u32, relief: f64, sample: impl Fn(u32, u32) -> u16) -> Self {
        let samples = (0..side * side).map(|index| sample(index % side, index / side)).collect();
        Self { side, relief, samples }
    }

    /// The height at the nearest sample.
    pub(super) fn height(&self, x: f64, z: f64) -> f64 {
        f64::from(self.samples[self.index(x, z)]) * self.relief / f64::from(u16::MAX)
    }

    /// Makes a disc level, eases the land round it towards that, and returns its height.
    pub(super) fn level(&mut self, x: f64, z: f64, radius: f64) -> f64 {
        let (target, last) = (f64::from(self.samples[self.index(x, z)]), f64::from(self.side - 1));
        let near = |at: f64| (at - 2.0 * radius) as u32..=(at + 2.0 * radius).min(last) as u32;
        for (i, j) in near(z).flat_map(|j| near(x).map(move |i| (i, j))) {
            let out = libm::hypot(f64::from(i) - x, f64::from(j) - z) / radius - 1.0;
            let kept = (1.0 - libm::cos(out.clamp(0.0, 1.0) * std::f64::consts::PI)) / 2.0;
            let sample = &mut self.samples[(j * self.side + i) as usize];
            *sample = (target + (f64::from(*sample) - target) * kept).round() as u16;
        }
        self.height(x, z)
    }

    fn index(&self, x: f64, z: f64) -> usize {
        let [i, j] = [x, z].map(|at| (at.round() as u32).min(self.side - 1));
        (j * self.side + i) as usize
    }
}
