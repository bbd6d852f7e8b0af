//! Walking the set bits of a word.

/// The numbers of the set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The first and the last bit of each run of set bits, lowest first.
#[inline(always)]
pub(crate) fn runs(bits: u32) -> impl Iterator<Item = (usize, usize)> {
    ones(bits & !(bits << 1)).zip(ones(bits & !(bits >> 1)))
}
