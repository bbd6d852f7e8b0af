//! What the environment gives a test run.

use std::env;
use std::path::{Path, PathBuf};

/// The file or folder `name` of the public test data, which lies beside the workspace in
/// `shared/data`. Where it is absent this says that the test skips, and gives none.
///
/// # Panics
/// If it is absent and `CI` is set.
pub fn shared_data(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data").join(name);
    if !path.exists() {
        assert!(env::var_os("CI").is_none(), "{} is missing", path.display());
        eprintln!("skipped: {} is missing", path.display());
        return None;
    }
    Some(path)
}

/// Whether `WORLDNAV_THOROUGH` asks for the long form of the tests.
pub fn is_thorough() -> bool {
    env::var_os("WORLDNAV_THOROUGH").is_some_and(|value| !value.is_empty() && value != "0")
}
