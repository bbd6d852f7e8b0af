//! Asks the processor for memory before it is needed.
//!
//! A game does so much between two updates that each one finds the caches cold. Waiting for every
//! agent's memory in turn would then take several times as long as moving it.

const LINE: usize = 64;
/// A loop asks for an item this many turns before its own.
pub(crate) const AHEAD: usize = 8;

/// Starts loading `value`, and doesn't wait for it.
#[inline(always)]
pub(crate) fn warm<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let skew = start.addr() % LINE;
    for offset in (0..skew + size_of_val(value)).step_by(LINE) {
        warm_line(start.wrapping_add(offset).wrapping_sub(skew));
    }
}

#[inline(always)]
#[allow(unsafe_code, reason = "the standard library has no safe prefetch")]
fn warm_line(_line: *const u8) {
    // SAFETY: a prefetch reads nothing and faults on no address, and every x86-64 has it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_line.cast());
    }
    // SAFETY: likewise, and it writes no register.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) _line, options(nostack, readonly, preserves_flags));
    }
}
