//! Small palette PNGs of any region of a world, in bounded memory.

mod canvas;
mod color;
mod floor;
mod layers;
mod legend;
mod route;
mod shapes;
mod terrain;

pub(crate) use canvas::{Canvas, MAX_SIDE};
pub use color::Color;
pub(crate) use floor::{Exposure, Floor, for_each_surface, level_with, stands_on};
pub(crate) use layers::{covered_key, draw_shapes, draw_tints};
pub(crate) use legend::{Key, add_legend};
pub(crate) use route::{draw_mark, draw_route, frame, line_width, picture_of_path};
pub(crate) use shapes::{Projector, Segment, Shapes};
pub(crate) use terrain::{Relief, draw_terrain, relief_keys, terrain_keys};
