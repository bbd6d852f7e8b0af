//! What the end-to-end tests and the benchmarks share.

pub mod frame_load;
