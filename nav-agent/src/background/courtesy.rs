//! Keeps the navigator's threads from taking the game's core.

/// Has the calling thread wait for a free core when it wakes, where the system allows that.
///
/// Linux would otherwise often run a woken thread at once on the core of the thread that woke it,
/// which is the game's in the middle of its frame.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "the standard library has no scheduling policies")]
pub(super) fn wake_without_preempting() {
    // SAFETY: `sched_param` is plain integers, for which zeros are valid; the call only reads it.
    // If it fails, the thread keeps the policy that it had.
    unsafe { libc::sched_setscheduler(0, libc::SCHED_BATCH, &std::mem::zeroed()) };
}

#[cfg(not(target_os = "linux"))]
pub(super) fn wake_without_preempting() {}
