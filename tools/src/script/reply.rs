//! The answer to one op.

use serde::Serialize;
use std::fmt;
use std::time::{Duration, Instant};

/// A JSON object that begins with `status`. It is kept as text, since a long trace would take many
/// times the memory as a tree of values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reply {
    status: &'static str,
    /// Each further field, with a comma before it.
    fields: String,
}

impl Reply {
    pub(crate) fn new(status: &'static str) -> Self {
        Self { status, fields: String::new() }
    }

    pub(crate) fn ok() -> Self {
        Self::new("ok")
    }

    pub(crate) fn error(message: impl fmt::Display) -> Self {
        Self::new("error").with("message", message.to_string())
    }

    pub(crate) fn with(mut self, name: &'static str, value: impl Serialize) -> Self {
        let value = serde_json::to_string(&value).expect("replies hold only maps with string keys");
        self.fields.extend([",\"", name, "\":", &value]);
        self
    }

    pub(crate) fn with_each(
        self,
        name: &'static str,
        items: impl Iterator<Item: Serialize>,
    ) -> Self {
        self.with(name, items.collect::<Vec<_>>())
    }

    /// Adds `micros`, which ends every reply.
    pub(crate) fn timed(self, spent: Duration) -> Self {
        self.with("micros", micros(spent))
    }

    /// Whether the op failed. A route that finds nothing has not failed.
    pub fn is_error(&self) -> bool {
        self.status == "error"
    }
}

/// One line of JSON, without a line end.
impl fmt::Display for Reply {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{{\"status\":\"{}\"{}}}", self.status, self.fields)
    }
}

/// Adds up the time of library calls, so that reading an op and writing its reply don't count.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stopwatch(pub(crate) Duration);

impl Stopwatch {
    pub(crate) fn time<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = call();
        self.0 += began.elapsed();
        result
    }
}

pub(crate) fn micros(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1000.0
}
