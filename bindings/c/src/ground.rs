//! The heights of agents, which the navigator moves in two dimensions.

use nav_agent::AgentId;
use nav_core::{Cell, Grid, Point, Terrain};
use nav_stream::{ProfileId, Reader, World};
use slotmap::SecondaryMap;

/// The ground under one quarter of a cell.
#[derive(Clone, Copy, Debug)]
struct Quarter {
    cell: Cell,
    /// Which way the quarter lies from the cell's centre along each axis: 1 or -1.
    side: [i32; 2],
    revision: u64,
    /// Of the cell, the next in x, the next in y, and the one across the corner. None on a surface
    /// without heights.
    heights: Option<[f64; 4]>,
}

impl Quarter {
    #[inline]
    fn holds(&self, at: Point, layer: u8) -> bool {
        let centre = self.cell.centre();
        let within = |offset: f64, side: i32| (0.0..=0.5).contains(&(offset * f64::from(side)));
        let is_above =
            within(at.x - centre.x, self.side[0]) && within(at.y - centre.y, self.side[1]);
        layer == self.cell.layer && is_above
    }

    #[inline]
    fn height(&self, at: Point) -> f64 {
        let Some([own, in_x, in_y, across]) = self.heights else { return 0.0 };
        let centre = self.cell.centre();
        let mix = |a: f64, b: f64, offset: f64| a + (b - a) * offset.abs().min(0.5);
        let along = at.x - centre.x;
        mix(mix(own, in_x, along), mix(in_y, across, along), at.y - centre.y)
    }
}

/// Reads heights from the chunks that are in memory; in lockstep it waits for the others.
pub(crate) struct Ground {
    reader: Reader,
    /// Neighbours that differ by more metres are beyond a ledge, and don't count.
    ledge: f64,
    /// Where each agent was last seen, since most stay there for many frames.
    underfoot: SecondaryMap<AgentId, Quarter>,
    revision: u64,
}

impl Ground {
    pub(crate) fn new(world: &World, lockstep: bool) -> Self {
        let (snapshot, spec) = (world.snapshot(), world.spec());
        let mut reader = snapshot.reader(ProfileId::DEFAULT);
        reader.set_blocking(lockstep);
        let ledge = (2.0 * spec.cell_size).max(spec.profiles[0].body.max_step);
        Self { reader, ledge, underfoot: SecondaryMap::new(), revision: snapshot.revision() }
    }

    /// Turns to the last commit, and lets go of the chunks that were read.
    pub(crate) fn refresh(&mut self, world: &World) {
        let snapshot = world.snapshot();
        self.reader.release();
        self.reader.rebind(&snapshot, ProfileId::DEFAULT);
        self.revision = snapshot.revision();
    }

    /// An agent's height in metres. Where its chunk is not in memory, that is the last one known.
    #[inline]
    pub(crate) fn under(&mut self, agent: AgentId, at: Point, layer: u8) -> Option<f64> {
        match self.underfoot.get(agent) {
            Some(known) if known.revision == self.revision && known.holds(at, layer) => {
                Some(known.height(at))
            }
            _ => {
                if let Some(quarter) = self.quarter(at, layer) {
                    self.underfoot.insert(agent, quarter);
                }
                self.underfoot.get(agent).map(|known| known.height(at))
            }
        }
    }

    /// The height at a point in metres, if its chunk is in memory.
    pub(crate) fn at(&mut self, at: Point, layer: u8) -> Option<f64> {
        self.quarter(at, layer).map(|quarter| quarter.height(at))
    }

    /// The layer whose surface is nearest to `height`, if that can be told.
    pub(crate) fn layer_at(&mut self, at: Point, height: f64) -> Option<u8> {
        let column = at.cell();
        let layers = 0..self.reader.tile(column.leaf()).ok()?.layers();
        let gaps = layers
            .filter_map(|layer| Some(((self.floor(column.on(layer))? - height).abs(), layer)));
        gaps.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, layer)| layer)
    }

    fn floor(&mut self, cell: Cell) -> Option<f64> {
        let surface = self.reader.surface(cell).ok()?;
        surface.height.filter(|_| surface.terrain != Terrain::BLOCKED).map(f64::from)
    }

    fn quarter(&mut self, at: Point, layer: u8) -> Option<Quarter> {
        let cell = at.cell().on(layer);
        let centre = cell.centre();
        let side =
            [at.x < centre.x, at.y < centre.y].map(|is_before| if is_before { -1 } else { 1 });
        let heights = self.reader.surface(cell).ok()?.height.map(f64::from).map(|own| {
            let ledge = self.ledge;
            let mut beside = |dx, dy| {
                let height = self.floor(cell.offset(dx, dy));
                height.filter(|height| (height - own).abs() <= ledge).unwrap_or(own)
            };
            [own, beside(side[0], 0), beside(0, side[1]), beside(side[0], side[1])]
        });
        Some(Quarter { cell, side, revision: self.revision, heights })
    }
}
