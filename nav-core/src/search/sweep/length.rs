//! The two kinds of number that sweeps count in.

use crate::{CellCost, Cost, Dir};
use fearless_simd::{f64x8, prelude::*, u32x16};
use std::fmt::Debug;
use std::ops::{Add, Deref, DerefMut, Mul};

/// Entries before the first row and after the last, so that a load may overhang.
const PADDING: usize = 16;

/// A distance. It is always a whole number, so every instruction set adds alike.
pub(in crate::search) trait Length:
    Copy + Debug + Default + PartialOrd + From<u32> + Add<Output = Self> + Mul<Output = Self>
{
    /// The most columns and rows that a sweep covers.
    const SIDE: usize;
    const STRAIGHT: u32;
    const DIAGONAL: u32;
    /// The distance of a cell that no walk has reached.
    const FAR: Self;
    type Lanes<S: Simd>: SimdBase<S, Element = Self>;
    /// One for each cell, by [`slot`](Self::slot).
    type Cells: Debug + Default + DerefMut<Target = [Self]>;

    #[inline(always)]
    fn slot(x: usize, y: usize) -> usize {
        PADDING + y % Self::SIDE * Self::SIDE + x % Self::SIDE
    }

    /// The length of a step, to be multiplied by the sum of two costs in thousandths.
    #[inline(always)]
    fn stride(dir: Dir) -> Self {
        Self::from(if dir.is_diagonal() { Self::DIAGONAL } else { Self::STRAIGHT })
    }
}

/// Quick, for boxes: the ratio of the steps is √2 to within 0.002%.
impl Length for u32 {
    const SIDE: usize = 64;
    const STRAIGHT: u32 = 169;
    const DIAGONAL: u32 = 239;
    const FAR: Self = 1 << 31;
    type Lanes<S: Simd> = u32x16<S>;
    type Cells = Cells<Self, { 64 * 64 + 2 * PADDING }>;
}

/// Exact, for leaves: the raw value of a [`Cost`], as long as that is below 2^53.
impl Length for f64 {
    const SIDE: usize = 32;
    const STRAIGHT: u32 = Cost::step(Dir::East, CellCost(1), CellCost(0)).to_raw() as u32;
    const DIAGONAL: u32 = Cost::step(Dir::SouthEast, CellCost(1), CellCost(0)).to_raw() as u32;
    const FAR: Self = Self::INFINITY;
    type Lanes<S: Simd> = f64x8<S>;
    type Cells = Cells<Self, { 32 * 32 + 2 * PADDING }>;
}

#[derive(Debug)]
#[repr(align(64))]
pub(in crate::search) struct Cells<T, const LEN: usize>([T; LEN]);

impl<T: Copy + Default, const LEN: usize> Default for Cells<T, LEN> {
    fn default() -> Self {
        Self([T::default(); LEN])
    }
}

impl<T, const LEN: usize> Deref for Cells<T, LEN> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T, const LEN: usize> DerefMut for Cells<T, LEN> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}
