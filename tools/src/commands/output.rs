//! How commands speak to people.

use crate::picture::Canvas;
use anyhow::{Context, Result};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

/// Writes a line to standard error. If nobody listens there, the command still goes on.
pub(super) fn message(text: impl Display) {
    let _ = writeln!(io::stderr(), "{text}");
}

/// Writes one line of a two-column report.
pub(super) fn row(out: &mut dyn Write, label: &str, value: impl Display) -> io::Result<()> {
    writeln!(out, "{label:<14} {value}")
}

/// Writes a [`row`] of `items`, unless there are none.
pub(super) fn list(
    out: &mut dyn Write,
    label: &str,
    separator: &str,
    items: impl Iterator<Item = String>,
) -> io::Result<()> {
    let items: Vec<_> = items.collect();
    if items.is_empty() { Ok(()) } else { row(out, label, items.join(separator)) }
}

/// As `1,234,567`.
pub(super) fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// As `1 chunk` or `2 chunks`.
pub(super) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

pub(super) fn bytes(bytes: u64) -> String {
    match bytes.max(1).ilog2() / 10 {
        0 => format!("{bytes} bytes"),
        1 => format!("{:.1} KB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MB", bytes as f64 / f64::from(1 << 20)),
    }
}

pub(super) fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 1e-3.. => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{:.1} µs", seconds * 1e6),
    }
}

/// The least of the `sorted` values that `share` of them are at or below.
pub(super) fn percentile<T: Copy>(sorted: &[T], share: f64) -> Option<T> {
    let rank = (share * sorted.len() as f64).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied()
}

pub(super) fn save_png(canvas: &Canvas, path: &Path) -> Result<()> {
    let mut png = Vec::new();
    canvas.write_png(&mut png)?;
    std::fs::write(path, png).with_context(|| path.display().to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_are_written_for_people() {
        assert_eq!([count(999), count(1_002_030)], ["999", "1,002,030"]);
        assert_eq!([counted(1, "file"), counted(0, "file")], ["1 file", "0 files"]);
        assert_eq!([bytes(0), bytes(1536), bytes(3 << 20)], ["0 bytes", "1.5 KB", "3.0 MB"]);
        let times = [250, 2_500, 2_500_000].map(Duration::from_micros).map(time);
        assert_eq!(times, ["250.0 µs", "2.50 ms", "2.50 s"]);
    }
}
