//! What the end-to-end tests, the fuzz targets and the benchmarks share.

pub mod army_load;
pub mod crowd_load;
pub mod dstar_load;
pub mod frame_load;
pub mod judge;
mod level;
mod manual;
pub mod random;
mod reference;
pub mod sample;
mod shared;

pub use level::{Baked, Level};
pub use reference::{Costs, Reference};
pub use shared::{is_thorough, shared_data};
