//! Debug drawing in the engine's coordinates.

use super::Navigation;
use nav_agent::Error;
use nav_agent::debug::{self, DrawOptions, Layer};
use nav_stream::World;

/// The most lines and quads in a drawing, which is about what an engine draws in a frame.
const LIMIT: usize = 1 << 16;

/// What to render: first the quads, then the lines. They lie on the floor, so lift them a little.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Drawing {
    /// Outlines, links, routes and bodies.
    pub lines: Vec<DebugLine>,
    /// Tinted cells and chunks.
    pub quads: Vec<DebugQuad>,
    /// Whether there was too much to draw, and something was left out.
    pub is_truncated: bool,
}

/// A straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugLine {
    /// One end.
    pub from: [f64; 3],
    /// The other.
    pub to: [f64; 3],
    /// Red, green, blue and opacity.
    pub color: [u8; 4],
    /// Its width on the screen.
    pub pixels: f32,
}

/// A filled, level rectangle along the axes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DebugQuad {
    /// In order round it. Which way round depends on the world's axes, so draw both faces.
    pub corners: [[f64; 3]; 4],
    /// Red, green, blue and opacity.
    pub color: [u8; 4],
}

impl Drawing {
    /// Lays a drawing that was made in cells on the floors of `world`.
    pub fn of(in_cells: &mut debug::Drawing, world: &World) -> Self {
        in_cells.drape(world);
        let transform = world.spec().transform();
        let place = |at, height: f32| transform.to_engine(at, height.into());
        let lines = in_cells.lines().iter().map(|line| DebugLine {
            from: place(line.from.at, line.from.height),
            to: place(line.to.at, line.to.height),
            color: line.style.color(),
            pixels: line.style.pixels(),
        });
        let quads = in_cells.quads().iter().map(|quad| DebugQuad {
            corners: quad.corners().map(|at| place(at, quad.height)),
            color: quad.color,
        });
        let is_truncated = in_cells.is_truncated();
        Self { lines: lines.collect(), quads: quads.collect(), is_truncated }
    }
}

/// Debug drawing.
impl Navigation {
    /// Draws `layers` for the default profile, in the square that reaches `radius` from `around`.
    /// It reads no file: land that isn't in memory is left out.
    ///
    /// # Errors
    /// For a NaN or a negative radius.
    pub fn draw(
        &self,
        around: [f64; 3],
        radius: f64,
        layers: impl IntoIterator<Item = Layer>,
    ) -> Result<Drawing, Error> {
        let mut options = DrawOptions::new(self.cells_around(around, radius)?, layers);
        options.limit = LIMIT;
        self.draw_with(&options)
    }

    /// Like [`draw`](Self::draw), with a region in [cells](Self::cells_around), another profile, or
    /// land that is loaded for it.
    ///
    /// # Errors
    /// For an unknown profile, or a file that can't be read.
    pub fn draw_with(&self, options: &DrawOptions) -> Result<Drawing, Error> {
        let (world, mut in_cells) = (self.navigator.world(), debug::Drawing::default());
        in_cells.add_world(world, options)?;
        in_cells.add_agents(self.navigator.agents(), options);
        Ok(Drawing::of(&mut in_cells, world))
    }
}
