//! Small palette PNGs of any region of a world, in bounded memory.

mod canvas;
mod color;

pub use canvas::{Canvas, CanvasError, MAX_SIDE};
pub use color::Color;
