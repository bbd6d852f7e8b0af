//! What is wrong with a level file, and where.

use std::fmt;
use std::path::{Path, PathBuf};

/// A level file that can't be used. Its text names the file, the place and the cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ImportError {
    path: PathBuf,
    place: Option<Place>,
    message: String,
}

impl ImportError {
    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The line and the column, counted from 1, if the fault lies at one place of a text file.
    pub fn place(&self) -> Option<(u64, u64)> {
        self.place.map(|place| (place.line, place.column))
    }

    /// An error whose file a caller further up fills in, with [`in_file`](Self::in_file).
    pub(super) fn new(message: impl fmt::Display) -> Self {
        Self { path: PathBuf::new(), place: None, message: message.to_string() }
    }

    pub(super) fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self { place: self.place.or(place.into()), ..self }
    }

    /// Names the file, unless one is named already.
    pub(super) fn in_file(mut self, path: &Path) -> Self {
        if self.path.as_os_str().is_empty() {
            self.path = path.to_owned();
        }
        self
    }
}

impl fmt::Display for ImportError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.as_os_str().is_empty() {
            write!(f, "{}: ", self.path.display())?;
        }
        if let Some(Place { line, column, .. }) = self.place {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ImportError {}

#[doc(hidden)]
impl From<nav_stream::Error> for ImportError {
    fn from(error: nav_stream::Error) -> Self {
        Self::new(error)
    }
}

/// A place in a text file, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Place {
    line: u64,
    column: u64,
    after_return: bool,
}

impl Place {
    pub(super) const START: Self = Self::line(1);

    pub(super) const fn line(line: u64) -> Self {
        Self { line, column: 1, after_return: false }
    }

    /// The place of the byte at `offset`.
    pub(super) fn of(text: &str, offset: usize) -> Self {
        Self::START.after(&text.as_bytes()[..offset.min(text.len())])
    }

    /// The place that follows `bytes` of UTF-8, in which lines end with LF, CRLF or CR.
    pub(super) fn after(self, bytes: &[u8]) -> Self {
        bytes.iter().fold(self, |Self { line, column, after_return }, &byte| match byte {
            b'\n' if after_return => Self::line(line),
            b'\n' | b'\r' => Self { after_return: byte == b'\r', ..Self::line(line + 1) },
            0x80..0xC0 => Self { line, column, after_return: false },
            _ => Self { line, column: column + 1, after_return: false },
        })
    }
}

pub(super) type Result<T, E = ImportError> = std::result::Result<T, E>;

/// An [`ImportError`] with a formatted message.
macro_rules! fault {
    ($($message:tt)+) => { $crate::import::ImportError::new(format_args!($($message)+)) };
}

/// Returns an [`ImportError`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::import::error::fault!($($message)+));
        }
    };
}

pub(super) use {ensure, fault};
