//! Timing, and the rows of the Markdown table that the benchmark prints.

use anyhow::Result;
use std::fmt::Display;
use std::time::Instant;

/// What a figure should be.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    AtLeast(f64),
    AtMost(f64),
}

pub(crate) fn heading(name: &str) {
    println!("\n### {name}\n\n| work | measured | figure | target |\n|---|---|---|---|");
}

/// A figure with no target.
pub(crate) fn note(work: &str, measured: impl Display) {
    println!("| {work} | {measured} | | |");
}

pub(crate) fn judge(work: &str, measured: impl Display, figure: f64, unit: &str, target: Target) {
    let (sign, limit, met) = match target {
        Target::AtLeast(limit) => ('≥', limit, figure >= limit),
        Target::AtMost(limit) => ('≤', limit, figure <= limit),
    };
    let verdict = if met { "" } else { " **missed**" };
    println!("| {work} | {measured} | {}{unit} | {sign} {limit}{unit}{verdict} |", digits(figure));
}

/// How many times faster `ours` is than `theirs`, both in microseconds.
pub(crate) fn faster(work: &str, ours: f64, theirs: f64, target: f64) {
    let measured = format!("{} against {}", time(ours), time(theirs));
    judge(work, measured, theirs / ours, "×", Target::AtLeast(target));
}

/// How many times as long `ours` takes as `base`.
pub(crate) fn no_slower(work: &str, ours: f64, base: f64, target: f64) {
    let measured = format!("{} against {}", time(ours), time(base));
    judge(work, measured, ours / base, "×", Target::AtMost(target));
}

pub(crate) fn time(micros: f64) -> String {
    match micros {
        ..1e3 => format!("{} µs", digits(micros)),
        ..1e6 => format!("{} ms", digits(micros / 1e3)),
        _ => format!("{} s", digits(micros / 1e6)),
    }
}

/// About three significant digits.
pub(crate) fn digits(value: f64) -> String {
    let decimals = [100.0, 10.0, 0.1].iter().filter(|&&step| value.abs() < step).count();
    format!("{value:.decimals$}")
}

pub(crate) fn micros<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    std::hint::black_box(work()?);
    Ok(start.elapsed().as_secs_f64() * 1e6)
}

/// The mean microseconds for one of `items`, in the quickest of `rounds` over them all.
pub(crate) fn mean<I, T>(
    rounds: usize,
    items: &[I],
    mut work: impl FnMut(&I) -> Result<T>,
) -> Result<f64> {
    let mut best = f64::INFINITY;
    for _ in 0..rounds {
        let round = || {
            items
                .iter()
                .try_for_each(|item| work(item).map(|done| drop(std::hint::black_box(done))))
        };
        best = best.min(micros(round)?);
    }
    Ok(best / items.len() as f64)
}

/// The value that a `share` of `values` stay below.
pub(crate) fn quantile(values: &mut [f64], share: f64) -> f64 {
    values.sort_by(f64::total_cmp);
    values[((values.len() - 1) as f64 * share).round() as usize]
}
