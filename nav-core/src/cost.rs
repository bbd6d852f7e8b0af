//! Costs, as integers, so that sums and ties are the same on every machine.

use crate::{Cell, Dir};
use serde::{Deserialize, Serialize};
use std::ops::{Add, AddAssign, Sub};

/// Step lengths. Their ratio is √2 to within 4e-10.
const STRAIGHT: u64 = 33_461;
const DIAGONAL: u64 = 47_321;
/// The [`Cost`] of a straight step over ground: its length times the sum of two cell costs.
const UNIT: u64 = STRAIGHT * 2 * CellCost::GROUND.0 as u64;

/// What a passable cell costs per unit of length, kept to thousandths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CellCost(pub(crate) u32);

impl CellCost {
    /// The cheapest: 0.001.
    pub const MIN: Self = Self(1);
    /// Plain ground: 1.
    pub const GROUND: Self = Self(1000);
    /// The dearest: 10,000.
    pub const MAX: Self = Self(10_000_000);

    /// Rounds to thousandths. None outside [`MIN`](Self::MIN) to [`MAX`](Self::MAX).
    pub fn new(cost: f64) -> Option<Self> {
        let range = Self::MIN.to_f64()..=Self::MAX.to_f64();
        range.contains(&cost).then(|| Self((cost * 1000.0).round() as u32))
    }

    /// The cost in thousandths of plain ground.
    #[inline]
    pub const fn thousandths(self) -> u32 {
        self.0
    }

    /// The cost, with plain ground as 1.
    #[inline]
    pub fn to_f64(self) -> f64 {
        f64::from(self.0) / 1000.0
    }
}

/// The cost of a step, link or path. Sums saturate at [`Cost::INFINITE`].
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Cost(u64);

impl Cost {
    /// Nothing.
    pub const ZERO: Self = Self(0);
    /// One straight step over plain ground.
    pub const ONE: Self = Self(UNIT);
    /// More than any path costs.
    pub const INFINITE: Self = Self(u64::MAX);

    /// One step: its length times the mean cost of its two cells.
    #[inline]
    pub const fn step(dir: Dir, a: CellCost, b: CellCost) -> Self {
        let length = if dir.is_diagonal() { DIAGONAL } else { STRAIGHT };
        Self(length * (a.0 as u64 + b.0 as u64))
    }

    /// The cheapest way from `a` to `b` if nothing is in the way and every cell costs `rate`.
    #[inline]
    pub fn octile(a: Cell, b: Cell, rate: CellCost) -> Self {
        let (dx, dy) = (u64::from(a.x.abs_diff(b.x)), u64::from(a.y.abs_diff(b.y)));
        let length = dx.max(dy) * STRAIGHT + dx.min(dy) * (DIAGONAL - STRAIGHT);
        Self(length.saturating_mul(2 * u64::from(rate.0)))
    }

    /// `count` times this cost.
    #[inline]
    pub const fn times(self, count: u64) -> Self {
        Self(self.0.saturating_mul(count))
    }

    /// From a number of straight steps over plain ground. Negative values and NaN give zero.
    #[inline]
    pub fn from_f64(cost: f64) -> Self {
        Self((cost * UNIT as f64).round() as u64)
    }

    /// As a number of straight steps over plain ground.
    #[inline]
    pub fn to_f64(self) -> f64 {
        self.0 as f64 / UNIT as f64
    }

    /// From the integer that [`to_raw`](Self::to_raw) gave.
    #[inline]
    pub(crate) const fn from_raw(raw: u64) -> Self {
        Self(raw)
    }

    /// The integer inside, for keys and files.
    #[inline]
    pub(crate) const fn to_raw(self) -> u64 {
        self.0
    }
}

impl Add for Cost {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Cost {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Cost {
    type Output = Self;

    /// Stops at zero.
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
