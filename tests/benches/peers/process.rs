//! Runs work in a process of its own, to learn its peak memory.

use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::process::{Command, ExitCode, Stdio};

/// Tells a copy of the benchmark what to be.
const ROLE: &str = "WORLDNAV_BENCH_ROLE";
const PEAK: &str = "VmHWM:";

/// Plays the role that this process was started for, if any, and then reports its peak memory.
pub(crate) fn serve() -> Option<ExitCode> {
    let status = match std::env::var(ROLE).ok()?.as_str() {
        "frame" => crate::agents::serve_frame(),
        _ => worldnav::commands::main(),
    };
    eprintln!("{}", std::fs::read_to_string("/proc/self/status").unwrap_or_default());
    Some(status)
}

/// Runs the `worldnav` command line, and returns its peak resident megabytes.
pub(crate) fn worldnav(arguments: &[&dyn AsRef<OsStr>]) -> Result<f64> {
    run("worldnav", arguments, Stdio::null())
}

pub(crate) fn run(role: &str, arguments: &[&dyn AsRef<OsStr>], stdout: Stdio) -> Result<f64> {
    let output = Command::new(std::env::current_exe()?)
        .env(ROLE, role)
        .args(arguments)
        .stdout(stdout)
        .output()?;
    let messages = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{messages}");
    let peak = messages.split(PEAK).nth(1).and_then(|rest| rest.split_whitespace().next());
    Ok(peak.context("peak memory is read from Linux's /proc")?.parse::<f64>()? / 1024.0)
}
