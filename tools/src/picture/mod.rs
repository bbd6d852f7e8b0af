//! Small palette PNGs of any region of a world, in bounded memory.

mod canvas;
mod color;
mod layers;
mod legend;
mod route;
mod terrain;

pub(crate) use canvas::{Canvas, MAX_SIDE};
pub use color::Color;
pub(crate) use layers::{draw_shapes, draw_tints};
pub(crate) use legend::{Key, add_legend};
pub(crate) use route::{draw_mark, draw_route, frame, line_width, picture_of_path};
pub(crate) use terrain::{draw_terrain, terrain_keys};
