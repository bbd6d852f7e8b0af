//! Small palette PNGs of any region of a world, in bounded memory.

mod canvas;
mod color;
mod route;
mod terrain;

pub use canvas::{Canvas, CanvasError, MAX_SIDE};
pub use color::Color;
pub use route::{draw_mark, draw_route, frame, line_width};
pub use terrain::draw_terrain;
