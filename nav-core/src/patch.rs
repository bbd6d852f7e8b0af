//! Cells as designers made them, before any profile is applied.

use crate::{Cell, MAX_LAYERS, Rect};
use serde::{Deserialize, Serialize};

/// A class of ground. Each profile gives it a cost or finds it impassable.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Terrain(pub u8);

impl Terrain {
    /// Nothing to stand on, for any profile.
    pub const BLOCKED: Self = Self(0);
    /// Costs 1 by default.
    pub const GROUND: Self = Self(1);
    /// Costs 1 by default.
    pub const SWAMP: Self = Self(2);
    /// Impassable by default.
    pub const WATER: Self = Self(3);

    /// The terrain that a character of a Moving AI map stands for.
    #[inline]
    pub const fn from_map_char(character: u8) -> Option<Self> {
        match character {
            b'.' | b'G' => Some(Self::GROUND),
            b'S' => Some(Self::SWAMP),
            b'W' => Some(Self::WATER),
            b'@' | b'O' | b'T' => Some(Self::BLOCKED),
            _ => None,
        }
    }
}

/// What one cell is made of. Start from [`Surface::of`] and set the fields that apply.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Surface {
    /// Its class.
    pub terrain: Terrain,
    /// Raises the terrain's cost by this many percent.
    pub surcharge: u16,
    /// Metres above zero. Surfaces with heights join their neighbours on any layer that slope and
    /// step allow; one without joins its neighbours on the same layer.
    pub height: Option<f32>,
    /// Metres of free space above, infinite under open sky, for a surface of solid geometry.
    /// Wide bodies keep away from the walls and ledges round such a surface, as they do from
    /// impassable cells. None for heightmaps and flat maps.
    pub headroom: Option<f32>,
}

impl Surface {
    /// Flat ground of a terrain.
    pub const fn of(terrain: Terrain) -> Self {
        Self { terrain, surcharge: 0, height: None, headroom: None }
    }
}

impl Default for Surface {
    fn default() -> Self {
        Self::of(Terrain::BLOCKED)
    }
}

/// The surfaces of a rectangle of the world, on any number of layers. All is blocked at first.
///
/// Each property has its own array, which exists only once some cell needs it.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    rect: Rect,
    layers: u8,
    pub(crate) terrain: Vec<Terrain>,
    pub(crate) surcharge: Vec<u16>,
    /// NaN stands for none, here and in `headroom`.
    pub(crate) height: Vec<f32>,
    pub(crate) headroom: Vec<f32>,
}

impl Patch {
    /// A blocked rectangle.
    pub fn new(rect: Rect) -> Self {
        let mut patch = Self::default();
        patch.reset(rect);
        patch
    }

    /// Becomes a blocked `rect` with one layer, keeping its memory.
    pub fn reset(&mut self, rect: Rect) {
        (self.rect, self.layers) = (rect, 0);
        self.terrain.clear();
        self.surcharge.clear();
        self.height.clear();
        self.headroom.clear();
        self.reach_layer(0);
    }

    /// The cells that the patch covers.
    #[inline]
    pub fn rect(&self) -> Rect {
        self.rect
    }

    /// One more than the highest layer that was written to.
    #[inline]
    pub fn layers(&self) -> u8 {
        self.layers
    }

    /// False if the cells differ by terrain alone: no surcharge, height or headroom was set.
    #[inline]
    pub fn has_details(&self) -> bool {
        !self.surcharge.is_empty() || self.has_heights()
    }

    /// False if no height or headroom was set.
    #[inline]
    pub fn has_heights(&self) -> bool {
        !(self.height.is_empty() && self.headroom.is_empty())
    }

    /// The surface of `cell`; blocked outside the patch.
    #[inline]
    pub fn get(&self, cell: Cell) -> Surface {
        let Some(index) = self.index(cell) else { return Surface::default() };
        let known = |values: &[f32]| values.get(index).copied().filter(|value| !value.is_nan());
        Surface {
            terrain: self.terrain[index],
            surcharge: self.surcharge.get(index).copied().unwrap_or(0),
            height: known(&self.height),
            headroom: known(&self.headroom),
        }
    }

    /// Overwrites `cell`. Cells outside the patch, or on layer [`MAX_LAYERS`] and up, are skipped.
    #[inline]
    pub fn set(&mut self, cell: Cell, surface: Surface) {
        if !self.rect.contains(cell) || cell.layer >= MAX_LAYERS {
            return;
        }
        self.reach_layer(cell.layer);
        let Some(index) = self.index(cell) else { return };
        let len = self.terrain.len();
        self.terrain[index] = surface.terrain;
        let surcharge = Some(surface.surcharge).filter(|&percent| percent > 0);
        store(&mut self.surcharge, len, index, surcharge, 0);
        store(&mut self.height, len, index, surface.height, f32::NAN);
        store(&mut self.headroom, len, index, surface.headroom, f32::NAN);
    }

    /// The terrains of row `y`, from the patch's first column; empty outside the patch.
    #[inline]
    pub fn terrain_row(&self, y: i32, layer: u8) -> &[Terrain] {
        match self.index(Cell { x: self.rect.x0, y, layer }) {
            Some(first) => &self.terrain[first..][..self.rect.width() as usize],
            None => &[],
        }
    }

    /// The quick way to fill a flat map: [`terrain_row`](Self::terrain_row), to write to.
    #[inline]
    pub fn terrain_row_mut(&mut self, y: i32, layer: u8) -> &mut [Terrain] {
        self.reach_layer(layer.min(MAX_LAYERS - 1));
        match self.index(Cell { x: self.rect.x0, y, layer }) {
            Some(first) => &mut self.terrain[first..][..self.rect.width() as usize],
            None => &mut [],
        }
    }

    #[inline]
    pub(crate) fn index(&self, cell: Cell) -> Option<usize> {
        (self.rect.contains(cell) && cell.layer < self.layers).then(|| {
            let row = usize::from(cell.layer) * self.rect.height() as usize
                + (cell.y - self.rect.y0) as usize;
            row * self.rect.width() as usize + (cell.x - self.rect.x0) as usize
        })
    }

    #[inline]
    fn reach_layer(&mut self, layer: u8) {
        if layer < self.layers {
            return;
        }
        self.layers = layer + 1;
        let len = self.rect.area() as usize * usize::from(self.layers);
        self.terrain.resize(len, Terrain::BLOCKED);
        if !self.surcharge.is_empty() {
            self.surcharge.resize(len, 0);
        }
        for values in [&mut self.height, &mut self.headroom] {
            if !values.is_empty() {
                values.resize(len, f32::NAN);
            }
        }
    }
}

#[inline]
fn store<T: Copy>(values: &mut Vec<T>, len: usize, index: usize, value: Option<T>, none: T) {
    if value.is_some() && values.is_empty() {
        values.resize(len, none);
    }
    if let Some(slot) = values.get_mut(index) {
        *slot = value.unwrap_or(none);
    }
}
