//! Long runs, killed processes, limits and files of earlier versions.

mod extremes;
mod kill;
mod limits;
mod pinned;
mod process;
mod soak;
