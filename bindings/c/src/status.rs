//! How every call ends: a status, and a message if it has failed.

use nav_agent::AgentError;
use std::cell::{Cell, RefCell};
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Changes when a program that was built against the header no longer fits the library.
pub const VERSION_MAJOR: u32 = 1;
/// Rises when functions, values or the last fields of growing structs are added.
pub const VERSION_MINOR: u32 = 1;

/// How a call has ended. For all but success, `worldnav_last_error` has a message.
#[repr(i32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Success. That there is no route is no failure.
    Ok = 0,
    /// A pointer that is needed is null.
    NullPointer = 1,
    /// What the handle named was destroyed or removed, or never was.
    StaleHandle = 2,
    /// The buffer holds what fitted, and the count says how much there is.
    ShortBuffer = 3,
    /// A path or name is not UTF-8.
    NotUtf8 = 4,
    /// A value breaks a rule.
    InvalidArgument = 5,
    /// The world has nothing of that name, or no such cell or floor is in reach.
    NotFound = 6,
    /// A file can't be read or written. Trying again may work.
    Io = 7,
    /// A file is damaged, of another kind, or another world's.
    BadFile = 8,
    /// A file, the header or a struct is of a version that the library doesn't know.
    Version = 9,
    /// Too many requests are held.
    QueueFull = 10,
    /// A callback has called the library.
    InCallback = 11,
    /// The library has met a bug of its own. Destroy the world or searcher.
    Panic = 12,
}

#[derive(Debug)]
pub(crate) struct Failure {
    pub(crate) status: Status,
    pub(crate) message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl Status {
    #[cold]
    pub(crate) fn because(self, message: impl Display) -> Failure {
        Failure { status: self, message: message.to_string() }
    }
}

impl From<nav_stream::Error> for Failure {
    fn from(error: nav_stream::Error) -> Self {
        use nav_stream::Error::*;
        let status = match error {
            Io { .. } => Status::Io,
            Damaged { .. } | Foreign { .. } | OtherWorld { .. } => Status::BadFile,
            Version { .. } => Status::Version,
            StaleHandle { .. } => Status::StaleHandle,
            _ => Status::InvalidArgument,
        };
        status.because(error)
    }
}

impl From<nav_agent::Error> for Failure {
    fn from(error: nav_agent::Error) -> Self {
        use nav_agent::Error::*;
        let status = match error {
            World(error) => return error.into(),
            Agent(AgentError::Stale(_))
            | StaleRequest(_)
            | StaleAnchor(_)
            | StaleQuery(_)
            | StaleField(_) => Status::StaleHandle,
            Agent(AgentError::NoFloor(_)) => Status::NotFound,
            QueueFull(_) => Status::QueueFull,
            Stalled { .. } | Thread(_) | Unreadable(_) => Status::Io,
            Panicked(_) => Status::Panic,
            _ => Status::InvalidArgument,
        };
        status.because(error)
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Runs the body of an exported function.
pub(crate) fn call(body: impl FnOnce() -> Outcome) -> Status {
    call_anywhere(|| match IN_CALLBACK.get() {
        // The thread may hold the very lock that this call would wait for.
        true => Err(Status::InCallback.because("a callback must not call worldnav")),
        false => body(),
    })
}

/// The same for one that takes no turn on a world or searcher, and so may be called from a callback.
pub(crate) fn call_anywhere(body: impl FnOnce() -> Outcome) -> Status {
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|panic| {
        let formatted = panic.downcast_ref::<String>().map(String::as_str);
        let message = formatted.or(panic.downcast_ref::<&str>().copied());
        Err(Status::Panic.because(message.unwrap_or("a panic without a message")))
    });
    let Err(failure) = outcome else { return Status::Ok };
    // A thread that is ending may have lost its storage already.
    _ = LAST_ERROR.try_with(|last| last.replace(c_string(&failure.message)));
    failure.status
}

/// Runs code of the host.
pub(crate) fn call_back<T>(callback: impl FnOnce() -> T) -> T {
    let outer = IN_CALLBACK.replace(true);
    let result = callback();
    IN_CALLBACK.set(outer);
    result
}

pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// Checks that the library fits the header. Pass `WORLDNAV_VERSION_MAJOR` and
/// `WORLDNAV_VERSION_MINOR`, before any other call.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_check_version(major: u32, minor: u32) -> Status {
    call(|| match major == VERSION_MAJOR && (0..=VERSION_MINOR).contains(&minor) {
        true => Ok(()),
        false => Err(Status::Version.because(format_args!(
            "the program was built for worldnav {major}.{minor}, \
             but the library is {VERSION_MAJOR}.{VERSION_MINOR}"
        ))),
    })
}

/// The message of this thread's last failed call; empty before the first. The library owns it, and
/// it lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn worldnav_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_message() {
        assert_eq!(call(|| panic!("lost {}", "count")), Status::Panic);
        LAST_ERROR.with_borrow(|last| assert_eq!(last.as_c_str(), c"lost count"));
    }
}
