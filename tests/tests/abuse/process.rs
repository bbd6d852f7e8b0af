//! Runs a test in a process of its own, to cap, measure or kill it.

use std::env;
use std::ffi::{OsStr, OsString};
use std::process::Command;
use worldnav_tests::is_thorough;

const ERRAND: &str = "WORLDNAV_TEST_ERRAND";
const MEMORY_CAP_KIB: u32 = 1 << 20;

/// What [`child`] has passed to this process; none in the one that the user started.
pub(crate) fn errand() -> Option<OsString> {
    env::var_os(ERRAND)
}

/// A command that runs the calling test again, alone. On Linux it gets 1 GiB of memory, and so
/// much processor time that only a hang uses it up.
pub(crate) fn child(errand: impl AsRef<OsStr>) -> Command {
    let this = env::current_exe().unwrap();
    let mut command = Command::new(&this);
    if cfg!(target_os = "linux") {
        let seconds = if is_thorough() { 3600 } else { 120 };
        let script = format!(r#"ulimit -d {MEMORY_CAP_KIB} && ulimit -t {seconds} && exec "$@""#);
        command = Command::new("sh");
        command.args(["-c", &script, "sh"]).arg(this);
    }
    let thread = std::thread::current();
    command.args([thread.name().unwrap(), "--exact", "--nocapture"]).env(ERRAND, errand);
    command
}

/// Runs `test`, which must be all that the calling test does, in a [`child`].
pub(crate) fn isolated(test: impl FnOnce()) {
    if errand().is_some() {
        return test();
    }
    let output = child("isolated").output().unwrap();
    let [out, err] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    print!("{out}");
    assert!(output.status.success() && out.contains("1 passed"), "{}\n{err}", output.status);
}
