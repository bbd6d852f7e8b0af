//! From the pieces of geometry above one cell to the floors that lie between them.

use crate::import::error::{Result, ensure};
use nav_core::{Cell, MAX_LAYERS, Patch, Surface, Terrain};
use std::collections::HashMap;

/// Pieces nearer than this many metres above one another are one.
const TOUCHING: f32 = 1e-3;

/// What a triangle leaves in a cell.
#[derive(Clone, Copy, Debug)]
pub(super) enum Piece {
    /// It fills these heights, and its top may be stood on if it has a terrain.
    Span { bottom: f32, top: f32, floor: Option<Terrain> },
    /// The vertical line through the cell enters or leaves a solid on its way up.
    Crossing { height: f32, enters: bool },
}

/// What the least demanding profile asks of a floor. Each profile applies its own limits later.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    pub(super) headroom: f32,
    pub(super) step: f32,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    bottom: f32,
    top: f32,
    floor: Option<Floor>,
}

/// The highest face in a span that isn't too steep.
#[derive(Clone, Copy, Debug)]
struct Floor {
    height: f32,
    /// Of two faces at one height, the later counts.
    order: usize,
    surface: Surface,
}

/// What earlier meshes fill, for later ones with other sources in between. Floors alone don't tell
/// a wall from a shelf.
#[derive(Debug, Default)]
pub(crate) struct Solids(HashMap<Cell, Filling>);

#[derive(Debug)]
struct Filling {
    /// The height of the lowest floor that the meshes left.
    floor: Option<f32>,
    spans: Vec<[f32; 2]>,
}

impl Solids {
    /// Takes note of the `column` that was just built at `cell`.
    pub(super) fn keep(&mut self, patch: &Patch, cell: Cell, column: &Column) {
        let spans = column.spans.iter().map(|span| [span.bottom, span.top]).collect();
        self.0.insert(cell, Filling { floor: height_of(patch.get(cell)), spans });
    }

    /// Nothing, if a source since then has put the cell's floor elsewhere.
    pub(super) fn at(&self, patch: &Patch, cell: Cell) -> impl Iterator<Item = Piece> + use<'_> {
        let filling = self.0.get(&cell).filter(|it| it.floor == height_of(patch.get(cell)));
        let spans = filling.into_iter().flat_map(|filling| &filling.spans);
        spans.map(|&[bottom, top]| Piece::Span { bottom, top, floor: None })
    }
}

/// None where there is no surface. Ground without a height lies at zero.
fn height_of(surface: Surface) -> Option<f32> {
    surface.height.or((surface.terrain != Terrain::BLOCKED).then_some(0.0))
}

/// Scratch for one cell at a time.
#[derive(Debug, Default)]
pub(super) struct Column {
    spans: Vec<Span>,
    crossings: Vec<(f32, bool)>,
}

impl Column {
    /// Stands `pieces` on what `patch` has at `cell`, and writes the floors back from the lowest.
    pub(super) fn build(
        &mut self,
        patch: &mut Patch,
        cell: Cell,
        pieces: impl Iterator<Item = Piece>,
        limits: Limits,
    ) -> Result<()> {
        self.spans.clear();
        self.crossings.clear();
        for layer in 0..patch.layers() {
            self.add_surface(patch.get(cell.on(layer)), layer);
        }
        for piece in pieces {
            match piece {
                Piece::Span { bottom, top, floor } => {
                    let surface = |terrain| {
                        let mut surface = Surface::of(terrain);
                        surface.headroom = Some(f32::INFINITY);
                        surface
                    };
                    self.add_span(bottom, top, floor.map(surface));
                }
                Piece::Crossing { height, enters } => self.crossings.push((height, enters)),
            }
        }
        self.fill_solids();
        self.merge();
        let mut layers = 0..MAX_LAYERS;
        for (index, span) in self.spans.iter().enumerate() {
            let ceiling = self.spans.get(index + 1).map(|above| above.bottom);
            let Some(surface) = span.surface(ceiling, limits) else { continue };
            ensure!(
                !layers.is_empty(),
                "more than {MAX_LAYERS} floors lie above one another at the cell {cell}; keep some of \
                 them with clip = [low, high], or bake the building in parts"
            );
            patch.set(cell.on(layers.start), surface);
            layers.start += 1;
        }
        (layers.start..patch.layers())
            .for_each(|layer| patch.set(cell.on(layer), Surface::default()));
        Ok(())
    }

    /// Ground is solid all the way down.
    fn add_surface(&mut self, surface: Surface, layer: u8) {
        if let Some(top) = height_of(surface) {
            let is_terrain = layer == 0 && surface.headroom.is_none();
            self.add_span(if is_terrain { f32::NEG_INFINITY } else { top }, top, Some(surface));
        }
    }

    fn add_span(&mut self, bottom: f32, top: f32, surface: Option<Surface>) {
        let floor = surface.map(|surface| Floor { height: top, order: self.spans.len(), surface });
        self.spans.push(Span { bottom, top, floor });
    }

    fn fill_solids(&mut self) {
        self.crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut depth = 0;
        for &[(bottom, enters), (top, _)] in self.crossings.array_windows() {
            depth += if enters { 1 } else { -1 };
            if depth > 0 {
                self.spans.push(Span { bottom, top, floor: None });
            }
        }
    }

    fn merge(&mut self) {
        self.spans.sort_unstable_by(|a, b| a.bottom.total_cmp(&b.bottom));
        self.spans.dedup_by(|next, kept| {
            let touches = next.bottom <= kept.top + TOUCHING;
            if touches {
                kept.top = kept.top.max(next.top);
                let rank = |span: &Span| span.floor.map(|floor| (floor.height, floor.order));
                if rank(next) > rank(kept) {
                    kept.floor = next.floor;
                }
            }
            touches
        });
    }
}

impl Span {
    /// A steep face that rises no more than a step above a floor, such as a kerb's, can be stood on.
    fn surface(&self, ceiling: Option<f32>, limits: Limits) -> Option<Surface> {
        let Floor { height, mut surface, .. } = self.floor?;
        // Whole millimetres, so that a door of exactly a body's height lets it through.
        let above =
            ceiling.map_or(f32::INFINITY, |ceiling| ((ceiling - self.top) * 1e3).round() / 1e3);
        let headroom = above.min(surface.headroom.unwrap_or(f32::INFINITY));
        surface.height = Some(self.top);
        if ceiling.is_some() || self.top > height {
            surface.headroom = Some(headroom);
        }
        let fits = headroom >= limits.headroom && self.top - height <= limits.step + TOUCHING;
        (fits && surface.terrain != Terrain::BLOCKED).then_some(surface)
    }
}
