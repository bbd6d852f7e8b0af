//! Wall time, where there is any.

use std::time::{Duration, Instant};

/// Whether this is a browser, which has neither a clock nor threads that `std` could reach.
pub(crate) const IS_BARE: bool = cfg!(all(target_family = "wasm", target_os = "unknown"));

/// Tells the time since it was made. Without a system clock it stands still.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock(Option<Instant>);

impl Clock {
    pub(crate) fn start() -> Self {
        Self((!IS_BARE).then(Instant::now))
    }

    pub(crate) fn elapsed(self) -> Duration {
        self.0.map_or(Duration::ZERO, |start| start.elapsed())
    }
}
