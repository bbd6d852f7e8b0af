//! Small palette PNGs of any region of a world, in bounded memory.

mod canvas;
mod color;
mod layers;
mod legend;
mod route;
mod terrain;

pub use canvas::{Canvas, CanvasError, MAX_SIDE};
pub use color::Color;
pub use layers::{draw_shapes, draw_tints};
pub use legend::{Key, add_legend};
pub use route::{draw_mark, draw_route, frame, line_width};
pub use terrain::{draw_terrain, terrain_keys};
