//! Where a world's messages go.

use crate::status::{c_string, call_back};
use std::ffi::{c_char, c_void};
use std::fmt::Display;

/// How grave a message is.
#[repr(u8)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogLevel {
    /// A call on the world has failed, for another cause than a short buffer.
    Error,
    /// Something has failed that no call reports: a read, a recording, a part of a save.
    Warning,
    /// A save was written or loaded.
    Info,
}

/// Takes one message, which lasts for the call.
pub type LogCallback =
    Option<unsafe extern "C" fn(user: *mut c_void, level: LogLevel, message: *const c_char)>;

#[derive(Default)]
pub(crate) struct Log {
    pub(crate) callback: LogCallback,
    pub(crate) user: *mut c_void,
}

// SAFETY: the host promises that the callback suits every thread that it calls the world from.
unsafe impl Send for Log {}

impl Log {
    pub(crate) fn write(&self, level: LogLevel, message: impl Display) {
        if let Some(callback) = self.callback {
            let message = c_string(&message.to_string());
            // SAFETY: the host's function gets its own pointer, and a string that outlives the call.
            call_back(|| unsafe { callback(self.user, level, message.as_ptr()) });
        }
    }
}
