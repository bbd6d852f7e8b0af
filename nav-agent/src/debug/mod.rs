//! Debug drawing: what the library knows of a region, as plain lines and quads.
//!
//! Nothing is kept or counted for it, so it costs nothing until a [`Drawing`] is filled.
//!
//! ```
//! # use nav_core::{Patch, Terrain};
//! use nav_agent::debug::{DrawOptions, Drawing, Layer};
//! use nav_core::Rect;
//!
//! # let mut cells = Patch::new(Rect::new(0, 0, 99, 9));
//! # (0..10).for_each(|y| cells.terrain_row_mut(y, 0).fill(Terrain::GROUND));
//! # let folder = tempfile::tempdir().unwrap();
//! # nav_stream::bake(&cells, &Default::default(), folder.path(), &Default::default())?;
//! # let world = nav_stream::World::open(&folder)?;
//! let mut options = DrawOptions::new(Rect::new(0, 0, 63, 63), [Layer::Cells, Layer::Portals]);
//! options.load = true;
//! let mut drawing = Drawing::default();
//! drawing.add_world(&world, &options)?;
//! for line in drawing.lines() {
//!     println!("{:?} to {:?} in {:?}", line.from.at, line.to.at, line.style.color());
//! }
//! assert!(!drawing.lines().is_empty() && !drawing.quads().is_empty());
//! # Ok::<(), nav_stream::Error>(())
//! ```

mod agents;
mod cells;
mod layer;
mod routes;
mod sheet;
mod style;
mod world;

pub use layer::{Layer, Layers};
pub use style::Style;

use nav_core::{Cell, Point, Rect};
use nav_stream::{ProfileId, World};

/// What to draw. Start from [`new`](Self::new) and set the fields that apply.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawOptions {
    /// The region. Quads are cut to it; lines that may cross it are kept whole.
    pub area: Rect,
    /// The layers that are on.
    pub layers: Layers,
    /// Whose cells and graph. Default: `default`. Agents of all profiles are drawn.
    pub profile: ProfileId,
    /// Only what is on this [`Cell::layer`]. Default none: every floor.
    pub floor: Option<u8>,
    /// The level of portals and edges: 0 for leaves, and cut to the world's top. Default 0.
    pub level: u8,
    /// A start and a goal: of all islands, draw only theirs. Default none.
    pub islands_of: Option<[Cell; 2]>,
    /// Whether to load the pages that aren't in memory, on this thread. Default false: what they
    /// hold is left out, and no file is read.
    pub load: bool,
    /// The most lines and quads in a drawing, and the most chunks, leaves or clusters that one
    /// layer looks at. Default 1,048,576.
    pub limit: usize,
}

impl DrawOptions {
    /// Draws `layers` in `area`.
    pub fn new(area: Rect, layers: impl IntoIterator<Item = Layer>) -> Self {
        Self {
            area,
            layers: layers.into_iter().collect(),
            profile: ProfileId::DEFAULT,
            floor: None,
            level: 0,
            islands_of: None,
            load: false,
            limit: 1 << 20,
        }
    }
}

/// An end of a [`Line`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// Where it is, in cells.
    pub at: Point,
    /// Its [`Cell::layer`].
    pub floor: u8,
    /// Metres above zero; 0 until the drawing is [draped](Drawing::drape).
    pub height: f32,
}

impl Vertex {
    fn new(at: Point, floor: u8) -> Self {
        Self { at, floor, height: 0.0 }
    }
}

impl From<Cell> for Vertex {
    fn from(cell: Cell) -> Self {
        Self::new(cell.centre(), cell.layer)
    }
}

/// A straight line.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Line {
    /// One end.
    pub from: Vertex,
    /// The other.
    pub to: Vertex,
    /// What it stands for, which gives its layer, colour and width.
    pub style: Style,
}

/// A filled, level rectangle of whole cells.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quad {
    /// The cells that it covers.
    pub rect: Rect,
    /// Its [`Cell::layer`].
    pub floor: u8,
    /// Metres above zero; 0 until the drawing is [draped](Drawing::drape).
    pub height: f32,
    /// What it stands for.
    pub style: Style,
    /// Red, green, blue and opacity: the style's colour, but each island has its own.
    pub color: [u8; 4],
}

impl Quad {
    /// Its corners in cells: top left, top right, bottom right, bottom left.
    pub fn corners(&self) -> [Point; 4] {
        corners(self.rect)
    }
}

/// Lines and quads for an engine to draw: first the quads, then the lines, each in order.
///
/// [`clear`](Self::clear) it, then add the world, the agents, and any routes and searches. Each
/// call adds only the layers that its options name. Keep it, as it reuses its memory.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    lines: Vec<Line>,
    quads: Vec<Quad>,
    truncated: bool,
}

impl Drawing {
    /// Empties it.
    pub fn clear(&mut self) {
        self.lines.clear();
        self.quads.clear();
        self.truncated = false;
    }

    /// The lines.
    pub fn lines(&self) -> &[Line] {
        &self.lines
    }

    /// The quads.
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// Whether [`DrawOptions::limit`] has left something out.
    pub fn is_truncated(&self) -> bool {
        self.truncated
    }

    /// Gives each line's ends, and each quad, the height of the ground there, for an engine that
    /// draws in 3D. It loads nothing: over a chunk that isn't in memory, heights stay 0.
    pub fn drape(&mut self, world: &World) {
        let mut reader = world.snapshot().reader(ProfileId::DEFAULT);
        reader.set_blocking(false);
        let mut height = |at: Point, floor| {
            reader.surface(at.cell().on(floor)).ok().and_then(|it| it.height).unwrap_or(0.0)
        };
        for end in self.lines.iter_mut().flat_map(|line| [&mut line.from, &mut line.to]) {
            end.height = height(end.at, end.floor);
        }
        for quad in &mut self.quads {
            let [first, _, last, _] = quad.corners();
            quad.height = height(first.towards(last, 0.5), quad.floor);
        }
    }
}

fn corners(rect: Rect) -> [Point; 4] {
    let [x0, y0] = [rect.x0, rect.y0].map(f64::from);
    let [x1, y1] = [rect.x1, rect.y1].map(|last| f64::from(last) + 1.0);
    [Point::new(x0, y0), Point::new(x1, y0), Point::new(x1, y1), Point::new(x0, y1)]
}
