//! The surfaces of one leaf as designers made them, which repairs derive tiles from again.
//!
//! One word holds the number of layers, and from bit 8 which details are stored. Each layer then
//! has a plane of terrains, and one for each stored detail.

use nav_core::plane::{self, Plane};
use nav_core::{Cell, LEAF_CELLS, Leaf, MAX_LAYERS, Malformed, Patch, Surface, Terrain};

/// Stands for no height or headroom. As a float it is NaN.
const NONE: u32 = u32::MAX;
/// The terrain, surcharge, height and headroom of a blocked cell with no height.
const BLOCKED: Values = [0, 0, NONE, NONE];

type Values = [u32; 4];

/// A view of a leaf's stored surfaces.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cells<'a> {
    shape: u32,
    planes: &'a [u32],
}

impl<'a> Cells<'a> {
    pub(super) fn new(words: &'a [u32]) -> Self {
        let (&shape, planes) = words.split_first().unwrap_or((&0, &[]));
        Self { shape, planes }
    }

    pub(super) fn check(self) -> Result<(), Malformed> {
        (0..self.layers())
            .try_fold(self.planes, |words, _| Ok(self.split_layer(words)?.1))
            .map(drop)
    }

    /// One more than the highest layer with a cell that has a terrain or a height.
    pub(super) fn layers(self) -> u8 {
        self.shape as u8 & MAX_LAYERS
    }

    pub(super) fn surface(self, cell: Cell) -> Surface {
        let layer = self.each_layer().nth(cell.layer.into());
        layer.map_or_else(Surface::default, |layer| surface_at(&layer, cell.index()))
    }

    /// Writes the cells to the part of `patch` that `leaf` covers, which must be blocked.
    pub(super) fn copy_into(self, leaf: Leaf, patch: &mut Patch) {
        let Some(shared) = leaf.rect().intersection(patch.rect()) else { return };
        let (from, to) = (shared.x0 as usize % 32, (shared.x0 - patch.rect().x0) as usize);
        for (layer, planes) in (0..).zip(self.each_layer()) {
            if let [Some(terrains), None, None, None] = planes {
                for y in shared.y0..=shared.y1 {
                    let values = terrains.row(y as usize % 32);
                    let row = &mut patch.terrain_row_mut(y, layer)[to..];
                    for (terrain, &value) in row.iter_mut().zip(&values[from..]) {
                        *terrain = Terrain(value as u8);
                    }
                }
            } else {
                for cell in shared.cells() {
                    patch.set(cell.on(layer), surface_at(&planes, cell.index()));
                }
            }
        }
    }

    fn each_layer(self) -> impl Iterator<Item = Layer<'a>> {
        (0..self.layers()).scan(self.planes, move |words, _| {
            let (layer, rest) = self.split_layer(words).ok()?;
            *words = rest;
            Some(layer)
        })
    }

    fn split_layer(self, mut words: &'a [u32]) -> Result<(Layer<'a>, &'a [u32]), Malformed> {
        let mut layer = [None; 4];
        for property in stored(self.shape) {
            let (plane, rest) = Plane::split(words)?;
            (layer[property], words) = (Some(plane), rest);
        }
        Ok((layer, words))
    }
}

/// The planes of one layer, in the order of [`Values`].
type Layer<'a> = [Option<Plane<'a>>; 4];

/// The properties that have planes. The terrain always does.
fn stored(shape: u32) -> impl Iterator<Item = usize> {
    (0..4).filter(move |property| (shape >> 7 | 1) >> property & 1 == 1)
}

fn surface_at(layer: &Layer, index: usize) -> Surface {
    let value =
        |property: usize| layer[property].map_or(BLOCKED[property], |plane| plane.get(index));
    let length = |property| Some(f32::from_bits(value(property))).filter(|metres| !metres.is_nan());
    let mut surface = Surface::of(Terrain(value(0) as u8));
    (surface.surcharge, surface.height, surface.headroom) = (value(1) as u16, length(2), length(3));
    surface
}

/// A surface as it is stored. A blocked one keeps its height alone, for when an edit opens it.
#[inline]
pub(crate) fn values_of(surface: Surface) -> Values {
    let bits = |metres: Option<f32>| metres.map_or(NONE, f32::to_bits);
    if surface.terrain == Terrain::BLOCKED {
        return [0, 0, bits(surface.height), NONE];
    }
    [
        surface.terrain.0.into(),
        surface.surcharge.into(),
        bits(surface.height),
        bits(surface.headroom),
    ]
}

/// Scratch for storing a leaf's surfaces. Equal surfaces give equal words, whichever layers and
/// arrays their patch happens to have.
#[derive(Debug, Default)]
pub(super) struct CellsWriter {
    layers: Vec<[[u32; LEAF_CELLS]; 4]>,
    shape: u32,
}

impl CellsWriter {
    /// Takes `leaf` from `patch`, and says whether any of its cells has a terrain or a height.
    pub(super) fn gather(&mut self, patch: &Patch, leaf: Leaf) -> bool {
        let count = usize::from(patch.layers());
        if self.layers.len() < count {
            self.layers.resize(count, [[0; LEAF_CELLS]; 4]);
        }
        let (mut layers, mut details) = (0, 0);
        for (layer, planes) in (0..patch.layers()).zip(&mut self.layers) {
            let used = if patch.has_details() {
                gather_details(patch, leaf, layer, planes)
            } else {
                gather_terrains(patch, leaf, layer, &mut planes[0]);
                0
            };
            details |= used;
            if planes[0].iter().fold(used, |any, terrain| any | terrain) != 0 {
                layers = layer + 1;
            }
        }
        self.shape = u32::from(layers) | details << 8;
        layers > 0
    }

    /// Appends what was gathered last.
    pub(super) fn write(&self, out: &mut Vec<u32>) {
        out.push(self.shape);
        for planes in &self.layers[..usize::from(self.shape as u8)] {
            stored(self.shape).for_each(|property| plane::write(&planes[property], out));
        }
    }
}

fn gather_terrains(patch: &Patch, leaf: Leaf, layer: u8, plane: &mut [u32; LEAF_CELLS]) {
    let shared = leaf.rect().intersection(patch.rect());
    if shared != Some(leaf.rect()) {
        plane.fill(0);
    }
    let Some(shared) = shared else { return };
    let (from, width) = ((shared.x0 - patch.rect().x0) as usize, shared.width() as usize);
    for y in shared.y0..=shared.y1 {
        let values = &mut plane[Cell::new(shared.x0, y).index()..][..width];
        for (value, terrain) in values.iter_mut().zip(&patch.terrain_row(y, layer)[from..]) {
            *value = terrain.0.into();
        }
    }
}

/// Returns a bit for each detail that some cell has.
fn gather_details(
    patch: &Patch,
    leaf: Leaf,
    layer: u8,
    planes: &mut [[u32; LEAF_CELLS]; 4],
) -> u32 {
    for index in 0..LEAF_CELLS {
        let values = values_of(patch.get(leaf.cell(index, layer)));
        planes.iter_mut().zip(values).for_each(|(plane, value)| plane[index] = value);
    }
    let used = |property: usize| planes[property].iter().any(|&value| value != BLOCKED[property]);
    (1..4).fold(0, |details, property| details | u32::from(used(property)) << (property - 1))
}
