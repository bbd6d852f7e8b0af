//! What the end-to-end tests and the benchmarks share.

pub mod crowd_load;
pub mod frame_load;

pub mod dstar_load;
