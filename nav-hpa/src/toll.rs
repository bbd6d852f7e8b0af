//! Coarse costs: `f32` in searches, and 16-bit floats in clusters.
//!
//! Six bits of exponent and ten of mantissa hold anything from a road's single step to a maze of
//! the dearest terrain to within 0.05%, so nothing saturates and no cluster needs a scale. Only
//! additions, multiplications and comparisons are used, which give the same bits on every CPU.

/// Costs from here up mean that there is no way.
pub(crate) const FAR: f32 = (1u64 << 48) as f32;
/// The packed cost of no way at all. It unpacks to more than [`FAR`].
pub(crate) const NO_WAY: u16 = u16::MAX;
pub(crate) const SHIFT: u32 = 13;
/// The bits of the smallest cost, 2⁻¹⁴, which stands in for zero.
pub(crate) const BIAS: u32 = (127 - 14) << 23;

#[inline]
pub(crate) fn pack(cost: f32) -> u16 {
    if cost >= FAR {
        return NO_WAY;
    }
    ((cost.to_bits() + (1 << (SHIFT - 1))).saturating_sub(BIAS) >> SHIFT) as u16
}

#[inline(always)]
pub(crate) fn unpack(code: u16) -> f32 {
    f32::from_bits((u32::from(code) << SHIFT) + BIAS)
}

/// The cost, if there is a way.
#[inline(always)]
pub(crate) fn way(code: u16) -> Option<f32> {
    Some(unpack(code)).filter(|&cost| cost < FAR)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn costs_keep_three_digits_over_the_whole_range() {
        for cost in std::iter::successors(Some(0.001f32), |cost| Some(cost * 1.37)).take(120) {
            assert!((unpack(pack(cost)) / cost - 1.0).abs() < 0.0005, "{cost}");
        }
        assert!(unpack(pack(0.0)) < 0.0001);
        assert!(unpack(pack(f32::INFINITY)) > FAR);
    }
}
